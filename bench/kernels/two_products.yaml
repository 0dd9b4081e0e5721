# T = A B, then D += T C, in single precision. Each strip of T is used as soon as it is ready.
# sizes: n=500 m=500
function: void two_products(int n, int m, float T[n][m], float D[n][m], const float A[n][m], const float B[m][m], const float C[m][m])
statements:
  Clear[i, j]: T[i][j] = 0;
  First[i, j, k]: T[i][j] += A[i][k] * B[k][j];
  Second[i, j, k]: D[i][j] += T[i][k] * C[k][j];
schedule:
  domain: "[n, m] -> { Clear[i, j] : 0 <= i < n and 0 <= j < m;
                       First[i, j, k] : 0 <= i < n and 0 <= j, k < m;
                       Second[i, j, k] : 0 <= i < n and 0 <= j, k < m }"
  child:
    schedule: "{ Clear[i, j] -> [floor(i/32)]; First[i, j, k] -> [floor(i/32)];
                 Second[i, j, k] -> [floor(i/32)] }"
    child:
      sequence:
      - filter: "{ Clear[i, j] }"
        child:
          schedule: "{ Clear[i, j] -> [i, j] }"
      - filter: "{ First[i, j, k] }"
        child:
          schedule: "{ First[i, j, k] -> [floor(j/64), floor(k/32)] }"
          child:
            schedule: "{ First[i, j, k] -> [i, k, j] }"
            permutable: 1
      - filter: "{ Second[i, j, k] }"
        child:
          schedule: "{ Second[i, j, k] -> [floor(j/64), floor(k/32)] }"
          child:
            schedule: "{ Second[i, j, k] -> [i, k, j] }"
            permutable: 1
