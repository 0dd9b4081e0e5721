# C = beta C + alpha A B
# sizes: n=500 m=500 p=500
function: void gemm(int n, int m, int p, double alpha, double beta, double C[n][m], const double A[n][p], const double B[p][m])
statements:
  Scale[i, j]: C[i][j] *= beta;
  Add[i, j, k]: C[i][j] += alpha * A[i][k] * B[k][j];
schedule:
  domain: "[n, m, p] -> { Scale[i, j] : 0 <= i < n and 0 <= j < m;
                          Add[i, j, k] : 0 <= i < n and 0 <= j < m and 0 <= k < p }"
  child:
    sequence:
    - filter: "{ Scale[i, j] }"
      child:
        schedule: "{ Scale[i, j] -> [i, j] }"
    - filter: "{ Add[i, j, k] }"
      child:
        schedule: "{ Add[i, j, k] -> [floor(i/32), floor(j/32), floor(k/32)] }"
        child:
          schedule: "{ Add[i, j, k] -> [i, k, j] }"
          permutable: 1
