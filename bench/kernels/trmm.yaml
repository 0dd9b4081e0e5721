# B = A B in place, where A is upper triangular with a unit diagonal
# sizes: n=900 m=500
function: void trmm(int n, int m, const double A[n][n], double B[n][m])
statements:
  S[i, j, k]: B[i][j] += A[i][k] * B[k][j];
schedule:
  domain: "[n, m] -> { S[i, j, k] : 0 <= i < k < n and 0 <= j < m }"
  child:
    schedule: "{ S[i, j, k] -> [floor(j/32), floor(i/32), floor(k/32)] }"
    child:
      schedule: "{ S[i, j, k] -> [i, k, j] }"
      permutable: 1
