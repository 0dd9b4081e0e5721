/* For tests of the shape of generated code. */
#ifndef LOOM_TEST_SHAPES_H
#define LOOM_TEST_SHAPES_H

#include <string.h>

#include "support/harness.h"
#include "support/verify.h"

/* The C code for an input, once it has been run and found right. The caller frees it. */
static inline char *checked_code(const char *text)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, text);
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    struct verification v = {0};
    const char *fault = verify_ast(&v, ast, text);
    ck_assert_msg(!fault, "%s", fault);
    ck_assert_uint_gt(v.instances, 0);
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_ptr_nonnull(code);
    texts_free(&v.texts);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    return code;
}

static inline int count(const char *code, const char *part)
{
    int n = 0;
    for (const char *at = code; (at = strstr(at, part)); at++)
        n++;
    return n;
}

#endif
