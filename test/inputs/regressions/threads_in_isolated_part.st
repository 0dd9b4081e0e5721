# Away from the barriers, each thread must keep to its own instances in every version of a loop.
domain: "[n, m] -> { B[i] : i = 0 or i = n; A[i, j] : 0 <= i <= n and 0 <= j < m; C[i, j] : 0 <= i <= n and 0 <= j < m }"
child:
  context: "[n, m, t] -> { [] : 0 <= t <= 3 and n >= 1 }"
  child:
    filter: "[n, t] -> { B[i]; A[i, j] : t = 0; C[i, j] : (j - t) mod 4 = 0 }"
    child:
      schedule: "[n] -> [{ B[i] -> [(i)]; A[i, j] -> [(i)]; C[i, j] -> [(i)] }]"
      options: "[n] -> { isolate[[] -> [i]] : 0 < i < n }"
      child:
        schedule: "[{ B[i] -> [(-1)]; A[i, j] -> [(j)]; C[i, j] -> [(j)] }]"
