# options:
domain: "[n, m] -> { A[i] : -2 <= i <= n; B[i, j] : n - 1 <= i <= n and i - 1 <= j <= i; C[i] : n + 2 <= i <= m }"
child:
  contraction: "[n, m] -> { A[i] -> A[i]; B[i, j] -> B[i, j]; X0[b0, b1] -> C[b0]; X1[b0, b1] -> C[b0] }"
  expansion: "[n, m] -> { A[i] -> A[i]; B[i, j] -> B[i, j]; C[i] -> X0[b0, b1] : 0 <= b1 < 1 and i = b0 and b1 >= m; C[i] -> X1[b0, b1] : 0 <= b1 < 3 and i = b0 and (b1 + b0 - n + 3) mod 2 = 1 }"
  child:
    schedule: "[n, m] -> [{ A[i] -> [((i) mod 3)]; B[i, j] -> [((i) mod 3)]; X0[b0, b1] -> [((b0) mod 3)]; X1[b0, b1] -> [((b0) mod 3)] }, { A[i] -> [(2*(i) + 1 + m)]; B[i, j] -> [(2*(j) + 1 + n)]; X0[b0, b1] -> [(2*(b1) + 2 - m)]; X1[b0, b1] -> [(2*(b1 + b0) + n)] }]"
    options: "[n, m] -> { separate[0] }"
    child:
      context: "[n, m] -> { [t0, t1] : (m >= 0 or m - 1 <= 5) }"
      child:
        schedule: "[n, m] -> [{ A[i] -> [(i)]; B[i, j] -> [(i)]; X0[b0, b1] -> [(0)]; X1[b0, b1] -> [(0)] }, { A[i] -> [(0)]; B[i, j] -> [(3)]; X0[b0, b1] -> [(1)]; X1[b0, b1] -> [(0)] }]"
        options: "[n, m] -> { isolate[[t0, t1] -> [t2, t3]] : t2 >= n; atomic[0]; [isolate[] -> atomic[0]]; unroll[1] }"
        child:
          extension: "[n, m] -> { [t0, t1, t2, t3] -> E2[a0, a1, a2, a3, x] : true and a0 = t0 and a1 = t1 and a2 = t2 and a3 = t3 and 0 <= x - (t1) <= 2 }"
          child:
            sequence:
            - filter: "[n, m] -> { A[i]; X0[b0, b1]; E2[a0, a1, a2, a3, x] : not ((a0 - m) mod 2 = 0) }"
            - filter: "[n, m] -> { X1[b0, b1] }"
            - filter: "[n, m] -> { B[i, j]; E2[a0, a1, a2, a3, x] : (a0 - m) mod 2 = 0 }"
