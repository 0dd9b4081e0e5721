# A matrix product in tiles of 32 by 32.
domain: "[n] -> { Init[i, j] : 0 <= i, j < n; Update[i, j, k] : 0 <= i, j, k < n }"
child:
  schedule: "[{ Init[i, j] -> [floor(i/32)]; Update[i, j, k] -> [floor(i/32)] }, { Init[i, j] -> [floor(j/32)]; Update[i, j, k] -> [floor(j/32)] }]"
  permutable: 1
  coincident: [1, 1]
  child:
    mark: "tile"
    child:
      schedule: "[{ Init[i, j] -> [i]; Update[i, j, k] -> [i] }, { Init[i, j] -> [j]; Update[i, j, k] -> [j] }]"
      child:
        sequence:
        - filter: "{ Init[i, j] }"
        - filter: "{ Update[i, j, k] }"
          child:
            schedule: "[{ Update[i, j, k] -> [k] }]"
