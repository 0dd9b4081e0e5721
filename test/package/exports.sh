#!/bin/sh
# Each library that is installed exports the functions that the public headers declare, and no more.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat "${srcdir:?}"/include/polyloom/*.h | $CC -E -P -I"$srcdir/include" - | tr '\n;' ' \n' |
    sed -n 's/.*visibility("default")))[^(]*\(loom_[A-Za-z0-9_]*\) *(.*/\1/p' |
    sort -u >"$work/declared"
test -s "$work/declared"

checked=0
check() {
    test -f "$1" || return 0
    # Names that start with an underscore belong to the compiler and the linker, and
    # POLYLOOM_ starts the name of a version.
    $NM "$2" --defined-only "$1" |
        awk 'NF == 3 && $3 !~ /^(_|POLYLOOM_)/ { sub(/@.*/, "", $3); print $3 }' | sort -u >"$work/exported"
    diff -u --label declared --label "$1" "$work/declared" "$work/exported"
    checked=$((checked + 1))
}
check .libs/libpolyloom.so -D
check sealed/libpolyloom.a -g
test $checked -gt 0

if test -f sealed/libpolyloom-c.a; then
    $NM -g --defined-only sealed/libpolyloom-c.a |
        awk 'NF == 3 && $3 !~ /^(_|loom_c_source_)/ { print "exported: " $3; found = 1 } END { exit found }'
fi
