#!/bin/sh
# Builds a client against each installed library with only what pkg-config says, and runs it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PKG_CONFIG_PATH="${libdir:?}/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"

cat >"$work/client.c" <<'EOF'
#include <polyloom/polyloom.h>
#include <stdlib.h>

/* The library has a function of this name, which must not clash with a client's. */
int ctx_malloc;

int main(void)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_build *build = loom_ast_build_alloc(ctx);
    loom_ast_node *ast = loom_ast_build_node_from_schedule(
        build, loom_schedule_read_from_str(ctx, "domain: \"{ S[7] }\""));
    char *code = loom_ast_node_to_C_str(ast);
    fputs(code ? code : loom_ctx_last_error_msg(ctx), stdout);
    free(code);
    loom_ast_node_free(ast);
    loom_ast_build_free(build);
    loom_ctx_free(ctx);
    return 0;
}
EOF

try() {
    # shellcheck disable=SC2046,SC2086
    $CC $CFLAGS -std=c99 $(pkg-config --cflags polyloom) "$work/client.c" -o "$work/client" $1
    LD_LIBRARY_PATH=$libdir "$work/client" >"$work/code"
    echo 'S(7);' | diff - "$work/code"
}
try "$(pkg-config --libs polyloom)"
if [ -f "$libdir/libpolyloom.a" ]; then
    try "$(pkg-config --libs --static polyloom | sed 's/-lpolyloom/-l:libpolyloom.a/')"
fi

# A C++ client finds the same names.
if command -v c++ >/dev/null; then
    # shellcheck disable=SC2046
    c++ -std=c++11 -pedantic -Wall -Werror $(pkg-config --cflags polyloom) -x c++ -c "$work/client.c" -o "$work/client.o"
    $NM -u "$work/client.o" | grep -q ' loom_ast_build_alloc$'
fi
