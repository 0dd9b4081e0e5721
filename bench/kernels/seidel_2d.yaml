# A five-point Gauss-Seidel stencil in skewed tiles, which run in wavefronts. Short rows let the
# processor overlap their chains of dependent operations.
# sizes: steps=16 n=900
function: void seidel_2d(int steps, int n, double A[n][n])
statements:
  S[t, i, j]: A[i][j] = 0.2 * (A[i][j] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j] + A[i][j - 1]);
schedule:
  domain: "[steps, n] -> { S[t, i, j] : 0 <= t < steps and 0 < i, j < n - 1 }"
  child:
    schedule: "{ S[t, i, j] -> [floor(t/16), floor((t + i)/32) + floor((t + j)/4),
                                floor((t + i)/32)] }"
    child:
      schedule: "{ S[t, i, j] -> [t, t + i, t + j] }"
      permutable: 1
