# An array of each kind that the key "arrays" knows. places.c calls it.
function: void places(int n, int m, double **R, const double *const *Q, double D[n][m], double P[n][m])
arrays:
  R[n][m]: host
  Q[n][m]: host
  D: device
  P: present
  double Kept[8][8]: device
  extern double Moved[8]: host
statements:
  S[i, j]:
    R[i][j] += Q[i][j - 1] + D[i][j] + P[i][j] + Moved[j];
    Kept[i][j] = R[i][j]; D[i][j] *= 2; P[i][j] *= 3;
  T[]: Moved[0] = Kept[1][1];
schedule:
  domain: "[n, m] -> { S[i, j] : 0 < i < n and i % 2 = 1 and 0 < j < m; T[] }"
  child:
    sequence:
    - filter: "{ S[i, j] }"
      child: {schedule: "{ S[i, j] -> [i, j] }"}
    - filter: "{ T[] }"
