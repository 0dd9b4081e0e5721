# LU factorization without pivoting. Each step finishes a diagonal block, the strips of rows and
# of columns beside it, and then updates the rest.
# sizes: n=900
function: void lu(int n, double A[n][n])
statements:
  Divide[k, i]: A[i][k] /= A[k][k];
  Update[k, i, j]: A[i][j] -= A[i][k] * A[k][j];
schedule:
  domain: "[n] -> { Divide[k, i] : 0 <= k < i < n; Update[k, i, j] : 0 <= k < i, j < n }"
  child:
    schedule: "{ Divide[k, i] -> [floor(k/32)]; Update[k, i, j] -> [floor(k/32)] }"
    child:
      sequence:
      - filter: "{ Divide[k, i] : floor(i/32) = floor(k/32);
                   Update[k, i, j] : floor(i/32) = floor(j/32) = floor(k/32) }"
        child:
          schedule: "{ Divide[k, i] -> [i, k, k]; Update[k, i, j] -> [i, k, j] }"
      - filter: "{ Update[k, i, j] : floor(i/32) = floor(k/32) < floor(j/32) }"
        child:
          schedule: "{ Update[k, i, j] -> [floor(j/32)] }"
          child:
            schedule: "{ Update[k, i, j] -> [i, k, j] }"
      - filter: "{ Divide[k, i] : floor(i/32) > floor(k/32);
                   Update[k, i, j] : floor(i/32) > floor(j/32) = floor(k/32) }"
        child:
          schedule: "{ Divide[k, i] -> [i, k, k]; Update[k, i, j] -> [i, k, j] }"
      - filter: "{ Update[k, i, j] : floor(i/32) > floor(k/32) and floor(j/32) > floor(k/32) }"
        child:
          schedule: "{ Update[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ Update[k, i, j] -> [i, k, j] }"
            permutable: 1
