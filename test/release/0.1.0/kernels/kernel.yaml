# Uses all of the runtimes' interface: each type of input, row pointers, a section with gaps, and
# a loop on the host. call.c calls it.
function: void mix(int n, long steps, float f, double d, double A[4 * n][6], const int **R, long L[n])
arrays:
  R[n][6]: host
statements:
  S[t, i, j]: A[4 * i + 1][j] += f * R[i][5 - j] + d * L[i];
  T[t, i]: L[i] += (long)A[4 * i + 1][2] % 7 + t;
schedule:
  domain: "[n, steps] -> { S[t, i, j] : 0 <= t < steps and 0 <= i < n and 1 <= j < 5; T[t, i] : 0 <= t < steps and 0 <= i < n }"
  child:
    context: "[steps] -> { [] : 0 <= steps < 100 }"
    child:
      schedule: "{ S[t, i, j] -> [t]; T[t, i] -> [t] }"
      child:
        sequence:
        - filter: "{ S[t, i, j] }"
          child: {schedule: "{ S[t, i, j] -> [i, j] }", permutable: 1}
        - filter: "{ T[t, i] }"
          child: {schedule: "{ T[t, i] -> [i] }"}
