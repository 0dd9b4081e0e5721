# options:
domain: "[n, m] -> { A[] : ((exists e : 0 <= m - 2 - 4e <= 0) or n + 1 != 2); B[i, j] : 0 <= i <= n and 0 <= j <= m }"
child:
  schedule: "[n, m] -> [{ A[] -> [((1) mod 3)]; B[i, j] -> [((i) mod 3)] }, { A[] -> [(3)]; B[i, j] -> [(j + 2*j + n + 1)] }]"
  permutable: 1
  coincident: [ 1, 0 ]
  child:
    schedule: "[n, m] -> [{ A[] -> [(n)] : n + 2*m + 2 != 4; A[] -> [(floor((floor((m + 1)/4))/4))] : not (n + 2*m + 2 != 4); B[i, j] -> [(i)] : ((i = 4 or ((floor((i - i + 2*n)/3) + i) mod 4 = 0 and (i + 3 <= 0 or (exists e, f : floor((i - 2)/4) + j = 3e + f and 0 <= f <= 1 and 0 <= e <= n)))) or floor((floor((((j - j) mod 2))/4) - 2*j)/4) + i != m); B[i, j] -> [(j - 2)] : not (((i = 4 or ((floor((i - i + 2*n)/3) + i) mod 4 = 0 and (i + 3 <= 0 or (exists e, f : floor((i - 2)/4) + j = 3e + f and 0 <= f <= 1 and 0 <= e <= n)))) or floor((floor((((j - j) mod 2))/4) - 2*j)/4) + i != m)) }, { A[] -> [(m + m)]; B[i, j] -> [(j + 1)] }, { A[] -> [(3*(1) + 1)]; B[i, j] -> [(3*(j + 2) + 2)] }]"
    options: "[n, m] -> { atomic[1] }"
    child:
      guard: "[n, m] -> { [t0, t1, t2, t3, t4] : (t2 + n + 1) mod 4 = 3 }"
      child:
        context: "[n, m] -> { [t0, t1, t2, t3, t4] : (t2 + n + 1) mod 4 = 3 }"
