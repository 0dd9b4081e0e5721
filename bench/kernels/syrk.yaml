# The lower triangle of C += alpha A' A
# sizes: n=900 m=400
function: void syrk(int n, int m, double alpha, double C[n][n], const double A[m][n])
statements:
  S[i, j, k]: C[i][j] += alpha * A[k][i] * A[k][j];
schedule:
  domain: "[n, m] -> { S[i, j, k] : 0 <= j <= i < n and 0 <= k < m }"
  child:
    schedule: "{ S[i, j, k] -> [floor(i/32), floor(j/32), floor(k/32)] }"
    child:
      schedule: "{ S[i, j, k] -> [i, k, j] }"
      permutable: 1
