function: void sections(int n, int A[2 * n][2 * n], const int **rows, int D[n][n])
arrays:
  rows[n][n]: host
  D: device
statements:
  S[i, j]: A[2 * i + 1][j + 1] += rows[i][j] + D[j][i];
schedule:
  domain: "[n] -> { S[i, j] : 0 <= i, j < n }"
  child:
    schedule: "{ S[i, j] -> [i, j] }"
