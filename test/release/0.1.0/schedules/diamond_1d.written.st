domain: "[T, n] -> { A[i0, i1] : i0 >= 0 and i0 <= T - 1 and i1 >= 1 and i1 <= n - 2; B[i0, i1] : i0 >= 0 and i0 <= T - 1 and i1 >= 1 and i1 <= n - 2 }"
child:
  schedule: "[{ A[i0, i1] -> [(floor((2i0 + i1)/8) - floor((-2i0 + i1 + 7)/8))]; B[i0, i1] -> [(floor((2i0 + i1 + 1)/8) - floor((-2i0 + i1 + 6)/8))] }, { A[i0, i1] -> [(-floor((-2i0 + i1 + 7)/8))]; B[i0, i1] -> [(-floor((-2i0 + i1 + 6)/8))] }]"
  child:
    schedule: "[{ A[i0, i1] -> [(2i0)]; B[i0, i1] -> [(2i0 + 1)] }, { A[i0, i1] -> [(i1)]; B[i0, i1] -> [(i1)] }]"

