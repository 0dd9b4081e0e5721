# options: atomic_upper_bound=1 detect_min_max=0 exploit_nested_bounds=1 scale_strides=1 allow_or=1
domain: "[n] -> { A[i, j] : 2 <= i <= 2 and n - 2 <= j <= n; B[i, j] : ((0 <= i <= 0 and 3 <= j <= i - 1) or (n <= 3*i <= n + 2 and -1 <= j <= 2)) }"
child:
  extension: "[n] -> { [] -> E0[x] : true and 0 <= x - (floor((floor((n - 1)/2))/4)) <= 0 and x + 2 > 1 }"
  child:
    sequence:
    - filter: "[n] -> { A[i, j] : not ((4*j + 2*i + 2) mod 3 = 0); B[i, j]; E0[x] : not (floor((floor((x - 3)/4))/2) <= n) }"
      child:
        set:
        - filter: "[n] -> { A[i, j]; B[i, j]; E0[x] }"
          child:
            mark: "m"
            child:
              schedule: "[n] -> [{ A[i, j] -> [(2*floor((i)/2))]; B[i, j] -> [(2*floor((floor((i)/3))/2))]; E0[x] -> [(2*floor((x)/2))] }, { A[i, j] -> [(i)]; B[i, j] -> [(floor((i)/3))]; E0[x] -> [(x)] }]"
              options: "[n] -> { isolate[[] -> [t0, t1]] : t1 > 5 and t0 >= 0; atomic[0]; [isolate[] -> separate[0]]; unroll[1] }"
              child:
                schedule: "[n] -> [{ A[i, j] -> [(j)]; B[i, j] -> [(1)]; E0[x] -> [(((x) mod 3))] }]"
    - filter: "[n] -> { A[i, j] : (4*j + 2*i + 2) mod 3 = 0; E0[x] : floor((floor((x - 3)/4))/2) <= n }"
      child:
        schedule: "[n] -> [{ A[i, j] -> [(j + i - n)] : floor((i + j - n - 1)/2) >= 2; A[i, j] -> [(4*i + i - 1)] : not (floor((i + j - n - 1)/2) >= 2); E0[x] -> [(x - n)] : x <= 4; E0[x] -> [(x)] : not (x <= 4) }, { A[i, j] -> [(4*(j))]; E0[x] -> [(4*(floor((x + n)/2)) + 1)] }, { A[i, j] -> [(1)]; E0[x] -> [(1)] }, { A[i, j] -> [(j + i)]; E0[x] -> [(n)] }]"
        options: "[n] -> { isolate[[] -> [t0, t1, t2, t3]] : (exists e, f : 2*t1 + t3 + n = 3e + f and 0 <= f <= 0 and 0 <= e <= n); atomic[0]; atomic[1]; atomic[3] }"
