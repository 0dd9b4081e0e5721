# options:
domain: "[n, m, p] -> { A[i, j] : 0 <= i <= p and 1 <= j <= n and i = p; B[i, j] : 0 <= i <= p and i + 2 <= j <= m - 1; C[i] : ((0 <= i <= m) or (0 <= i <= n and (((floor((i + 3)/4)) mod 3)) mod 3 = 0)); D[i] : 0 <= i <= p }"
child:
  schedule: "[n, m, p] -> [{ A[i, j] -> [(i - 2)]; B[i, j] -> [(i - j)]; C[i] -> [(i)]; D[i] -> [(i)] }, { A[i, j] -> [(j - i - 2)]; B[i, j] -> [(j)]; C[i] -> [(i - 2)]; D[i] -> [(p)] }]"
  options: "[n, m, p] -> { atomic[0]; separate[1] }"
  child:
    schedule: "[n, m, p] -> [{ A[i, j] -> [((i) mod 3)]; B[i, j] -> [((0) mod 3)]; C[i] -> [((i + 3) mod 3)]; D[i] -> [((i) mod 3)] }]"
    permutable: 1
    coincident: [ 0 ]
    options: "[n, m, p] -> { atomic[0] }"
    child:
      context: "[n, m, p] -> { [t0, t1, t2] : 0 <= t2 < 3 }"
      child:
        extension: "[n, m, p] -> { [t0, t1, t2] -> E0[a0, a1, a2, x] : true and a0 = t0 and a1 = t1 and a2 = t2 and 0 <= x - (2*t2 + t2) <= 1 and a1 + x + 2 >= 2 }"
        child:
          mark: "m"
          child:
            schedule: "[n, m, p] -> [{ A[i, j] -> [(2*(0) + 1)]; B[i, j] -> [(2*(3*j))]; C[i] -> [(2*(3) + 2)]; D[i] -> [(2*(i + 3*m - 3) + 2)]; E0[a0, a1, a2, x] -> [(2*(2*a2 + a2) + 2)] }, { A[i, j] -> [(j - i)]; B[i, j] -> [(3)]; C[i] -> [(3)]; D[i] -> [(n)]; E0[a0, a1, a2, x] -> [(-a0)] }]"
            permutable: 1
            coincident: [ 1, 0 ]
