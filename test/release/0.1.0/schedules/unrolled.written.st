domain: "[n] -> { S[i0] : i0 >= 0 and i0 <= n - 1 }"
child:
  schedule: "[n] -> [{ S[i0] -> [(floor((i0)/4))] }, { S[i0] -> [(i0 - 4*floor((i0)/4))] }]"
  options: "[n] -> { [isolate[] -> unroll[i0]] : i0 = 1; isolate[[] -> [i0, i1]] : i0 >= 0 and 4i0 <= n - 4 }"

