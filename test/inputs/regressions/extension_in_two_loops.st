# options: atomic_upper_bound=0 prefer_pdiv=0 exploit_nested_bounds=0 group_coscheduled=1 separation_bounds=0 scale_strides=0 allow_else=1
domain: "[n] -> { A[i] : -1 <= i <= n; B[] : true; C[i, j] : -3 <= i <= -2 and 0 <= j <= 3 and floor((floor((n)/3))/4) >= 2 }"
child:
  extension: "[n] -> { [] -> E0[x] : true and 0 <= x - (floor((n)/4)) <= 2 }"
  child:
    set:
    - filter: "[n] -> { A[i] }"
      child:
        mark: "m"
        child:
          schedule: "[n] -> [{ A[i] -> [(i)] }, { A[i] -> [(4*(i))] }]"
          options: "[n] -> { separate[1] }"
          child:
            schedule: "[n] -> [{ A[i] -> [(i)] }]"
    - filter: "[n] -> { B[] }"
      child:
        schedule: "[]"
        child:
          schedule: "[n] -> [{ B[] -> [(4*(n) + 2)] }]"
          options: "[n] -> { isolate[[] -> [t0]] : t0 - 3 < 1 and t0 >= 2; [isolate[] -> atomic[0]] }"
          child:
            guard: "[n] -> { [t0] : (t0) mod 4 = 2 }"
            child:
              extension: "[n] -> { [t0] -> E1[a0, x] : true and a0 = t0 and 0 <= x - (0) <= 0 }"
    - filter: "[n] -> { C[i, j]; E0[x] }"
      child:
        filter: "[n] -> { C[i, j] : i != 0 or not (i != 0); E0[x] : (2*x + n + 3 = 2 and x < n) or not ((2*x + n + 3 = 2 and x < n)) }"
        child:
          schedule: "[n] -> [{ C[i, j] -> [(floor((2*j)/4))]; E0[x] -> [(x)] }]"
          child:
            guard: "[n] -> { [t0] : ((3*t0 - n) mod 3) - t0 <= 1 }"
            child:
              schedule: "[n] -> [{ C[i, j] -> [(j)]; E0[x] -> [(floor((x + 2*n + 1)/3))] }, { C[i, j] -> [(3)]; E0[x] -> [(0)] }, { C[i, j] -> [(j)]; E0[x] -> [(x)] }, { C[i, j] -> [(3*(3))]; E0[x] -> [(3*(x))] }]"
              options: "[n] -> { isolate[[t0] -> [t1, t2, t3, t4]] : floor((t3 - t4)/4) - 3*t1 = 4 and t1 >= 1; unroll[1]; [isolate[] -> unroll[1]]; separate[2]; [isolate[] -> separate[3]] }"
