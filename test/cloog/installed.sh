#!/bin/sh
# Builds the client that calls as Pluto does, in C and in C++, with only what pkg-config says.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
here=$(dirname "$0")
export PKG_CONFIG_PATH="${libdir:?}/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
export LD_LIBRARY_PATH="$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# Here it would hide a real CLooG's header.
test ! -e "$(pkg-config --variable=includedir polyloom-cloog)/cloog/cloog.h"
"${bindir:?}/polyloom-cloog" -l 0 "$here/inputs/triangle.cloog" | grep -c 'S[12](' >"$work/wanted"

try() {
    # shellcheck disable=SC2046
    "$@" -Wall -Werror $(pkg-config --cflags polyloom-cloog) "$here/pluto_client.c" -o "$work/client" \
        $(pkg-config --libs polyloom-cloog)
    "$work/client" "$here/inputs/triangle.cloog" omp t:1,2 lbv,ubv >"$work/code"
    grep -q '^ *#pragma omp parallel for private(lbv,ubv)$' "$work/code"
    grep -c 'S[12](' "$work/code" | diff - "$work/wanted"
}
# shellcheck disable=SC2086
try $CC $CFLAGS
if command -v c++ >/dev/null; then
    try c++ -std=c++11 -pedantic -x c++
else
    echo "$0: there is no C++ compiler, so that client is skipped" >&2
fi
