domain: "[n] -> { Init[i0, i1] : i0 >= 0 and i0 <= n - 1 and i1 >= 0 and i1 <= n - 1; Update[i0, i1, i2] : i0 >= 0 and i0 <= n - 1 and i1 >= 0 and i1 <= n - 1 and i2 >= 0 and i2 <= n - 1 }"
child:
  schedule: "[{ Init[i0, i1] -> [(floor((i0)/32))]; Update[i0, i1, i2] -> [(floor((i0)/32))] }, { Init[i0, i1] -> [(floor((i1)/32))]; Update[i0, i1, i2] -> [(floor((i1)/32))] }]"
  permutable: 1
  coincident: [ 1, 1 ]
  child:
    mark: "tile"
    child:
      schedule: "[{ Init[i0, i1] -> [(i0)]; Update[i0, i1, i2] -> [(i0)] }, { Init[i0, i1] -> [(i1)]; Update[i0, i1, i2] -> [(i1)] }]"
      child:
        sequence:
        - filter: "{ Init[i0, i1] }"
        - filter: "{ Update[i0, i1, i2] }"
          child:
            schedule: "[{ Update[i0, i1, i2] -> [(i2)] }]"

