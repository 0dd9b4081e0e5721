# Shortest paths, in blocks: the pivot block, its rows, its columns, and the four corners around
# them. That is not the order of the plain loops, but with no negative cycle the result is theirs.
# sizes: n=700
function: void floyd_warshall(int n, int D[n][n])
statements:
  S[k, i, j]: "D[i][j] = D[i][k] + D[k][j] < D[i][j] ? D[i][k] + D[k][j] : D[i][j];"
schedule:
  domain: "[n] -> { S[k, i, j] : 0 <= k, i, j < n }"
  child:
    schedule: "{ S[k, i, j] -> [floor(k/32)] }"
    child:
      sequence:
      - filter: "{ S[k, i, j] : floor(i/32) = floor(j/32) = floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [k, i, j] }"
      - filter: "{ S[k, i, j] : floor(i/32) = floor(k/32) and floor(j/32) != floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [floor(j/32)] }"
          child:
            schedule: "{ S[k, i, j] -> [k, i, j] }"
      - filter: "{ S[k, i, j] : floor(i/32) != floor(k/32) and floor(j/32) = floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [i, k, j] }"
      - filter: "{ S[k, i, j] : floor(i/32) < floor(k/32) and floor(j/32) < floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ S[k, i, j] -> [i, k, j] }"
            permutable: 1
      - filter: "{ S[k, i, j] : floor(i/32) < floor(k/32) and floor(j/32) > floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ S[k, i, j] -> [i, k, j] }"
            permutable: 1
      - filter: "{ S[k, i, j] : floor(i/32) > floor(k/32) and floor(j/32) < floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ S[k, i, j] -> [i, k, j] }"
            permutable: 1
      - filter: "{ S[k, i, j] : floor(i/32) > floor(k/32) and floor(j/32) > floor(k/32) }"
        child:
          schedule: "{ S[k, i, j] -> [floor(i/32), floor(j/32)] }"
          child:
            schedule: "{ S[k, i, j] -> [i, k, j] }"
            permutable: 1
