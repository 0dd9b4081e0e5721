#!/bin/sh
# Builds the example programs against the installed package, and runs what they write.
set -eu
examples=$(cd "$(dirname "$0")/../examples" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PKG_CONFIG_PATH="${libdir:?}/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
export LD_LIBRARY_PATH="$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

compile() {
    # shellcheck disable=SC2086
    $CC $CFLAGS -std=c99 -pedantic -Wall -Werror -Wno-unknown-pragmas "$@"
}
static=
[ -f "$libdir/libpolyloom.so" ] || static=--static
for name in optimizer nested interpreter; do
    # shellcheck disable=SC2046
    compile "$examples/$name.c" -o "$name" $(pkg-config --cflags --libs $static polyloom)
done

# The loop over tiles of k carries the sum, so the second loop is the parallel one.
./optimizer >product.inc
[ "$(grep -c pragma product.inc)" = 1 ]
grep -A1 'pragma omp parallel for' product.inc | grep -q 'for (int c1 '
cat >product.c <<'EOF2'
#include <stdint.h>
enum { n = 70 };
static long A[n][n], B[n][n], C[n][n];

int main(void)
{
    for (int i = 0; i < n * n; i++)
        A[i / n][i % n] = i % 13 + 1, B[i / n][i % n] = i % 17 + 1;
#include "product.inc"
    for (int i = 0; i < n * n; i++) {
        for (int k = 0; k < n; k++)
            C[i / n][i % n] -= A[i / n][k] * B[k][i % n];
        if (C[i / n][i % n] != 0)
            return 1;
    }
    return 0;
}
EOF2
compile product.c -o product
./product

./nested >tiles.inc
cat >tiles.c <<'EOF2'
#include <stdint.h>
#include <stdio.h>
#define S(i, j) printf("S(%d, %d)\n", i, j)

int main(void)
{
    const int n = 19;
#include "tiles.inc"
    return 0;
}
EOF2
compile tiles.c -o tiles
awk 'BEGIN { for (a = 0; a < 19; a += 8) for (b = 0; b <= a; b += 8)
    for (j = b; j < b + 8; j++) for (i = a; i < a + 8; i++)
        if (j <= i && i < 19) printf "S(%d, %d)\n", i, j }' >expected
./tiles | diff expected -

# The interpreter and the installed driver run the same schedule in one piece.
schedule='[n] -> { S[i, j] -> [floor(i/8), floor(j/8), j, i] : 0 <= j <= i < n }'
./interpreter "$schedule" 19 | diff expected -
echo "$schedule" | "${bindir:?}/polyloom" --program -p n=19 -o driven.c
compile driven.c -o driven
./driven | diff expected -

schedule='[n] -> { A[i] -> [i] : n <= i <= 1 and i mod 2 = 0; B[] -> [5] : n > 0; C[] -> [5] : n <= 0 }'
[ "$(./interpreter "$schedule" -3 | tr -d '\n')" = 'A(-2)A(0)C()' ]
