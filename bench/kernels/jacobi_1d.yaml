# A three-point Jacobi stencil in diamond tiles, all of one row of which can start at once
# sizes: steps=1024 n=100000
function: void jacobi_1d(int steps, int n, double A[2][n])
statements:
  S[t, i]: A[(t + 1) % 2][i] = 0.25 * (A[t % 2][i - 1] + A[t % 2][i + 1]) + 0.5 * A[t % 2][i];
schedule:
  domain: "[steps, n] -> { S[t, i] : 0 <= t < steps and 0 < i < n - 1 }"
  child:
    schedule: "{ S[t, i] -> [floor((t + i)/256) + floor((t - i)/256), floor((t + i)/256)] }"
    child:
      schedule: "{ S[t, i] -> [t, i] }"
