# A = U' U in the upper triangle. Each step finishes a diagonal block and the strip of rows beside
# it, and then updates the rest.
# sizes: n=1100
function: void cholesky(int n, double A[n][n])
statements:
  Root[k]: A[k][k] = sqrt(A[k][k]);
  Divide[k, j]: A[k][j] /= A[k][k];
  Update[k, i, j]: A[i][j] -= A[k][i] * A[k][j];
schedule:
  domain: "[n] -> { Root[k] : 0 <= k < n; Divide[k, j] : 0 <= k < j < n;
                    Update[k, i, j] : 0 <= k < i <= j < n }"
  child:
    schedule: "{ Root[k] -> [floor(k/32)]; Divide[k, j] -> [floor(k/32)];
                 Update[k, i, j] -> [floor(k/32)] }"
    child:
      sequence:
      - filter: "{ Root[k]; Divide[k, j] : floor(j/32) = floor(k/32);
                   Update[k, i, j] : floor(j/32) = floor(k/32) }"
        child:
          schedule: "{ Root[k] -> [k, k, k]; Divide[k, j] -> [k, k, j];
                       Update[k, i, j] -> [i, k, j] }"
      - filter: "{ Divide[k, j] : floor(j/32) > floor(k/32);
                   Update[k, i, j] : floor(i/32) = floor(k/32) < floor(j/32) }"
        child:
          schedule: "{ Divide[k, j] -> [floor(j/32)]; Update[k, i, j] -> [floor(j/32)] }"
          child:
            schedule: "{ Divide[k, j] -> [k, k, j]; Update[k, i, j] -> [i, k, j] }"
      - filter: "{ Update[k, i, j] : floor(i/32) > floor(k/32) }"
        child:
          schedule: "{ Update[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ Update[k, i, j] -> [i, k, j] }"
            permutable: 1
