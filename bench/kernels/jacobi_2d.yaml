# A five-point Jacobi stencil in skewed tiles, which run in wavefronts
# sizes: steps=32 n=1200
function: void jacobi_2d(int steps, int n, double A[2][n][n])
statements:
  S[t, i, j]:
    A[(t + 1) % 2][i][j] = 0.2 * (A[t % 2][i][j] + A[t % 2][i][j - 1] + A[t % 2][i][j + 1]
                                  + A[t % 2][i - 1][j] + A[t % 2][i + 1][j]);
schedule:
  domain: "[steps, n] -> { S[t, i, j] : 0 <= t < steps and 0 < i, j < n - 1 }"
  child:
    schedule: "{ S[t, i, j] -> [floor(t/16), floor((t + i)/32) + floor((t + j)/64),
                                floor((t + i)/32)] }"
    child:
      schedule: "{ S[t, i, j] -> [t, t + i, t + j] }"
      permutable: 1
