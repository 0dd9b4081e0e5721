# A stencil over time, skewed so that it may be tiled. doc/picture.md draws it.
function: void smooth(int steps, int n, double A[n])
statements:
  S[i, t]: A[i] = (A[i - 1] + A[i] + A[i + 1]) / 3;
schedule:
  domain: "[steps, n] -> { S[i, t] : 0 < i < n - 1 and 0 <= t < steps }"
  child:
    schedule: "{ S[i, t] -> [t, t + i] }"
    permutable: 1
