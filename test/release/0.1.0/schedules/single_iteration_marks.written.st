domain: "[n] -> { A[i0, i1] : i0 = 0 and i1 >= 0 and i1 <= n - 1; B[i0] : 3i0 >= n and 3i0 <= n + 2; C[i0] : 5i0 >= n and 5i0 <= n + 4 }"
child:
  sequence:
  - filter: "{ A[i0, i1] }"
    child:
      mark: "parallel"
      child:
        schedule: "[{ A[i0, i1] -> [(i0)] }]"
        child:
          mark: "vector"
          child:
            schedule: "[{ A[i0, i1] -> [(i1)] }]"
  - filter: "{ B[i0] }"
    child:
      schedule: "[{ B[i0] -> [(i0)] }]"
  - filter: "{ C[i0] }"
    child:
      schedule: "[{ C[i0] -> [(i0)] }]"

