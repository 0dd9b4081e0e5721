function: void gemm(int n, int m, double alpha, double C[n][m], const double A[n][n], const double B[n][m])
statements:
  S[i, j, k]: C[i][j] += alpha * A[i][k] * B[k][j];
schedule:
  domain: "[n, m] -> { S[i, j, k] : 0 <= i < n and 0 <= j < m and 0 <= k < n }"
  child:
    schedule: "{ S[i, j, k] -> [i, k, j] }"
    permutable: 1
