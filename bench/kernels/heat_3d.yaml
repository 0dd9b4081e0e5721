# The heat equation on a seven-point stencil, in skewed tiles, which run in wavefronts
# sizes: steps=16 n=110
function: void heat_3d(int steps, int n, double A[2][n][n][n])
statements:
  S[t, i, j, k]:
    A[(t + 1) % 2][i][j][k] = 0.25 * A[t % 2][i][j][k]
                              + 0.125 * (A[t % 2][i - 1][j][k] + A[t % 2][i + 1][j][k]
                                         + A[t % 2][i][j - 1][k] + A[t % 2][i][j + 1][k]
                                         + A[t % 2][i][j][k - 1] + A[t % 2][i][j][k + 1]);
schedule:
  domain: "[steps, n] -> { S[t, i, j, k] : 0 <= t < steps and 0 < i, j, k < n - 1 }"
  child:
    schedule: "{ S[t, i, j, k] -> [floor(t/8), floor((t + i)/8) + floor((t + j)/8),
                                   floor((t + i)/8)] }"
    child:
      schedule: "{ S[t, i, j, k] -> [t, t + i, t + j, t + k] }"
      permutable: 1
