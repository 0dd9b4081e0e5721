# Maxwell's equations on a staggered grid, in skewed tiles, which run in wavefronts
# sizes: steps=32 n=700 m=700
function: void fdtd_2d(int steps, int n, int m, double Ex[n][m], double Ey[n][m], double Hz[n][m])
statements:
  E[t, i, j]:
    Ey[i][j] -= 0.5 * (Hz[i][j] - Hz[i - 1][j]);
    Ex[i][j] -= 0.5 * (Hz[i][j] - Hz[i][j - 1]);
  H[t, i, j]: Hz[i][j] -= 0.7 * (Ex[i][j + 1] - Ex[i][j] + Ey[i + 1][j] - Ey[i][j]);
schedule:
  domain: "[steps, n, m] -> { E[t, i, j] : 0 <= t < steps and 0 < i < n and 0 < j < m;
                              H[t, i, j] : 0 <= t < steps and 0 <= i < n - 1 and 0 <= j < m - 1 }"
  child:
    schedule: "{ E[t, i, j] -> [floor(t/16), floor((t + i)/16) + floor((t + j)/64),
                                floor((t + i)/16)];
                 H[t, i, j] -> [floor(t/16), floor((t + i + 1)/16) + floor((t + j + 1)/64),
                                floor((t + i + 1)/16)] }"
    child:
      schedule: "{ E[t, i, j] -> [t, t + i]; H[t, i, j] -> [t, t + i + 1] }"
      permutable: 1
      child:
        sequence:
        - filter: "{ E[t, i, j] }"
          child:
            schedule: "{ E[t, i, j] -> [t + j] }"
        - filter: "{ H[t, i, j] }"
          child:
            schedule: "{ H[t, i, j] -> [t + j + 1] }"
