# Every kind of node, in one order.
domain: "[n] -> { G[g] : 0 <= 2g < n; B[i] : exists a : i = 3a and 0 <= i < n; C[] : n > 9; D[] : n <= 9 }"
child:
  context: "[n] -> { [] : n >= 0 }"
  child:
    sequence:
    - filter: "{ G[g]; B[i] }"
      child:
        schedule: "[{ G[g] -> [2g]; B[i] -> [i] }]"
        permutable: 1
        coincident: [1]
        options: "{ atomic[0] }"
        child:
          extension: "[n] -> { [t] -> X[t] : t = 6 and n > 6 }"
          child:
            sequence:
            - filter: "{ X[t] }"
            - filter: "{ B[i] }"
              child: {mark: "a mark"}
            - filter: "{ G[g] }"
              child:
                contraction: "{ A[i] -> G[floor(i/2)] }"
                expansion: "[n] -> { G[g] -> A[i] : 2g <= i <= 2g + 1 and i < n }"
                child: {schedule: "[{ A[i] -> [-i] }]"}
    - filter: "{ C[]; D[] }"
      child:
        guard: "[n] -> { [] : n > 2 }"
        child:
          set:
          - filter: "{ C[] }"
          - filter: "{ D[] }"
