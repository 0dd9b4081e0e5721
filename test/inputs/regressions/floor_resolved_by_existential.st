# options:
domain: "[n] -> { A[i, j] : 3 <= i <= 4 and -1 <= j <= 1 and (((j - 2*i - 1) mod 4)) mod 4 = 2; B[i] : 0 <= i <= n; C[i] : -2 <= i <= 1 }"
child:
  sequence:
  - filter: "[n] -> { A[i, j]; B[i] : (exists e : 0 <= i - n - 1 - 5e <= 1); C[i] }"
    child:
      sequence:
      - filter: "[n] -> { A[i, j]; B[i] }"
        child:
          schedule: "[n] -> [{ A[i, j] -> [(floor((i + 1)/2))]; B[i] -> [(floor((i)/2))] }, { A[i, j] -> [((i + 1) mod 2)]; B[i] -> [((i) mod 2)] }]"
          options: "[n] -> { atomic[1] }"
          child:
            context: "[n, q0] -> { [t0, t1] : 0 <= q0 < 3 }"
            child:
              filter: "[n, q0] -> { A[i, j] : (3*j - q0) mod 3 = 0; B[i] : (2*i - 2 - q0) mod 3 = 0 }"
              child:
                extension: "[n, q0] -> { [t0, t1] -> E1[a0, a1, x] : true and a0 = t0 and a1 = t1 and 0 <= x - (t0 + 3) <= 1 and (a0 < n or a0 + 3*n >= 3) }"
      - filter: "[n] -> { C[i] }"
        child:
          sequence:
          - filter: "[n] -> { C[i] : floor((2*i - n)/2) <= 2 }"
            child:
              schedule: "[n] -> [{ C[i] -> [(i)] }]"
          - filter: "[n] -> { C[i] : not (floor((2*i - n)/2) <= 2) }"
            child:
              schedule: "[n] -> [{ C[i] -> [(i)] }]"
              child:
                guard: "[n] -> { [t0] : t0 > 1 and (((exists e, f : t0 = 4e + f and 0 <= f <= 0 and 0 <= e <= n) or ((exists e, f : t0 = 4e + f and 0 <= f <= 1 and 0 <= e <= n) and (floor((((t0 + 2) mod 2) - t0)/3)) mod 4 = 0)) and t0 <= n) }"
                child:
                  context: "[n] -> { [t0] : t0 > 1 }"
  - filter: "[n] -> { B[i] : not ((exists e : 0 <= i - n - 1 - 5e <= 1)) }"
    child:
      schedule: "[n] -> [{ B[i] -> [(i)] }, { B[i] -> [(i + 2)] }]"
      child:
        schedule: "[n] -> [{ B[i] -> [(i)] }]"
        options: "[n] -> { isolate[[t0, t1] -> [t2]] : (t0 - n) mod 3 = 0 and t2 >= 0; [isolate[] -> separate[0]] }"
