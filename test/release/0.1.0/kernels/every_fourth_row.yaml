# Writes every fourth row of A, so only those rows come back from a device.
function: void spread(int n, int m, double A[4 * n][m], const double B[n][m])
statements:
  S[i, j]: A[4 * i][j] = 2 * B[i][j];
schedule:
  domain: "[n, m] -> { S[i, j] : 0 <= i < n and 0 <= j < m }"
  child:
    schedule: "{ S[i, j] -> [i, j] }"
