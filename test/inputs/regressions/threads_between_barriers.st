# Away from the barriers, each thread must keep to its own instances in every version of a loop.
domain: "[n, m] -> { B1[]; B2[]; A[i, j] : 1 <= i <= n and 0 <= j < m; C[i, j] : 1 <= i <= n and 0 <= j < m }"
child:
  context: "[n, m, t] -> { [] : 0 <= t <= 3 and n >= 1 }"
  child:
    filter: "[t] -> { B1[]; B2[]; A[i, j] : t = 0; C[i, j] : (j - t) mod 4 = 0 }"
    child:
      schedule: "[n] -> [{ B1[] -> [(0)]; B2[] -> [(n + 1)]; A[i, j] -> [(i)]; C[i, j] -> [(i)] }]"
      child:
        schedule: "[{ B1[] -> [(0)]; B2[] -> [(0)]; A[i, j] -> [(j)]; C[i, j] -> [(j)] }]"
