# A padded convolution of stride 2. The unrolled taps have bounds that the statement has not.
domain: "[Q, W] -> { S[q, s] : 0 <= q < Q and 0 <= s <= 2 and 0 <= 2q + s - 1 < W }"
child:
  schedule: "[{ S[q, s] -> [(q)] }, { S[q, s] -> [(s)] }]"
  options: "{ separate[0]; unroll[1] }"
