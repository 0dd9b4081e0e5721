domain: "{ A[i] : 0 <= i < 3;" # the set goes on
          "B[i] : 0 <= i < 2 }"
"child":
  schedule: "[{ A[i] -> [(i)];"
              # and so does this one
              "B[i] -> [(i)] }, " "{ A[i] -> [(0)]; B[i] -> [(1)] }]"
