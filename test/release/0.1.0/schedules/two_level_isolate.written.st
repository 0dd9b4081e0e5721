domain: "[n, m, p] -> { S[i0, i1, i2] : i0 >= 0 and i0 <= n - 1 and i1 >= 0 and i1 <= m - 1 and i2 >= 0 and i2 <= p - 1 }"
child:
  schedule: "[n, m, p] -> [{ S[i0, i1, i2] -> [(floor((i0)/8))] }, { S[i0, i1, i2] -> [(floor((i1)/8))] }, { S[i0, i1, i2] -> [(floor((i2)/8))] }]"
  options: "[n, m, p] -> { isolate[[] -> [i0, i1, i2]] : i0 >= 0 and 8i0 <= n - 8 and i1 >= 0 and 8i1 <= m - 8 and i2 >= 0 and 8i2 <= p - 8 }"
  child:
    schedule: "[n, m, p] -> [{ S[i0, i1, i2] -> [(floor((i0)/2))] }, { S[i0, i1, i2] -> [(floor((i1)/4))] }, { S[i0, i1, i2] -> [(i2)] }]"
    options: "[n, m] -> { isolate[[i0, i1, i2] -> [i3, i4, i5]] : i3 >= 0 and 2i3 <= n - 2 and i4 >= 0 and 4i4 <= m - 4 }"
    child:
      schedule: "[{ S[i0, i1, i2] -> [(i0)] }, { S[i0, i1, i2] -> [(i1)] }]"
      options: "{ unroll[i0] : i0 = 0 or i0 = 1 }"

