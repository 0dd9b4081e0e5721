domain: "[n] -> { G[i0] : i0 >= 0 and 2i0 <= n - 1; B[i0] : i0 >= 0 and (i0) mod 3 = 0 and i0 <= n - 1; C[] : n >= 10; D[] : n <= 9 }"
child:
  context: "[n] -> { [] : n >= 0 }"
  child:
    sequence:
    - filter: "{ G[i0]; B[i0] }"
      child:
        schedule: "[{ G[i0] -> [(2i0)]; B[i0] -> [(i0)] }]"
        permutable: 1
        coincident: [ 1 ]
        options: "{ atomic[i0] : i0 = 0 }"
        child:
          extension: "[n] -> { [i0] -> X[i1] : n >= 7 and i0 = 6 and i1 = i0 }"
          child:
            sequence:
            - filter: "{ X[i0] }"
            - filter: "{ B[i0] }"
              child:
                mark: "a mark"
                child: { leaf }
            - filter: "{ G[i0] }"
              child:
                contraction: "{ A[i0] -> G[(floor((i0)/2))] }"
                expansion: "[n] -> { G[i0] -> A[i1] : i1 >= 2i0 and i1 <= 2i0 + 1 and i1 <= n - 1 }"
                child:
                  schedule: "[{ A[i0] -> [(-i0)] }]"
    - filter: "{ C[]; D[] }"
      child:
        guard: "[n] -> { [] : n >= 3 }"
        child:
          set:
          - filter: "{ C[] }"
          - filter: "{ D[] }"

