# Strips of four. The full strips are isolated and unrolled, and a loop does the rest.
domain: "[n] -> { S[i] : 0 <= i < n }"
child:
  schedule: "[{ S[i] -> [floor(i/4)] }, { S[i] -> [i mod 4] }]"
  options: "[n] -> { isolate[[] -> [strip, offset]] : 0 <= 4strip <= n - 4; [isolate[] -> unroll[1]] }"
