/* Run-time checks, parallel loops, and builds that are kept until after generation. */
#include "client.h"

static const char schedule_text[] =
    "domain: \"[n, m] -> { S[i, j] : 0 <= i < n and 0 <= j < m + 4; T[i] : 0 < i < n and i mod 2 = "
    "1 }\"\n"
    "child:\n"
    "  schedule: \"[{ S[i, j] -> [i]; T[i] -> [i] }]\"\n"
    "  child:\n"
    "    sequence:\n"
    "    - filter: \"{ S[i, j] }\"\n"
    "      child: { mark: SIMD, child: { schedule: \"[{ S[i, j] -> [j - i] }]\" } }\n"
    "    - filter: \"{ T[i] }\"\n";

/* A box, so that each annotation has a pointer of its own. */
static void free_kept(void *kept)
{
    isl_ast_build_free(*(isl_ast_build **)kept);
    free(kept);
}

static isl_id *keep(isl_ast_build *build, const char *name)
{
    isl_ctx *ctx = isl_ast_build_get_ctx(build);
    isl_ast_build **kept = isl_alloc_type(ctx, isl_ast_build *);
    *kept = isl_ast_build_copy(build);
    return isl_id_set_free_user(isl_id_alloc(ctx, name, kept), free_kept);
}

static isl_id *before_for(isl_ast_build *build, void *user)
{
    (void)user;
    return keep(build, is_parallel(build, "{ S[i, j] -> S[i + 1, j] }") ? "parallel" : "serial");
}

static isl_ast_node *at_domain(isl_ast_node *node, isl_ast_build *build, void *user)
{
    (void)user;
    return isl_ast_node_set_annotation(node, keep(build, "statement"));
}

static isl_printer *print_for(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                              void *user)
{
    isl_id *annotation = isl_ast_node_get_annotation(node);
    (void)user;
    printf("{ const char *loop = \"%s\";\n", isl_id_get_name(annotation));
    isl_id_free(annotation);
    return isl_printer_print_str(isl_ast_node_for_print(node, p, options), "}\n");
}

/* Takes expr. */
static isl_printer *print_value(isl_printer *p, const char *name, isl_ast_expr *expr)
{
    return print_trace(p, name, isl_ast_expr_neg(expr), 0);
}

static isl_printer *print_user(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                               void *user)
{
    isl_id *annotation = isl_ast_node_get_annotation(node);
    isl_ast_build *build = *(isl_ast_build **)isl_id_get_user(annotation);
    isl_pw_multi_aff *instance = instance_at(build);
    isl_pw_aff *first = isl_pw_multi_aff_get_pw_aff(instance, 0);
    isl_val *three = isl_val_int_from_si(isl_printer_get_ctx(p), 3);
    isl_pw_aff *residue = isl_pw_aff_mod_val(isl_pw_aff_neg(first), three);

    p = print_call(isl_printer_print_str(p, "{ trace(loop);\n"), options, node, user);
    p = print_value(p, "residue", isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_copy(residue)));
    p = print_value(p, "is_zero", isl_ast_build_expr_from_set(build, isl_pw_aff_zero_set(residue)));
    p = print_trace(
        p, "call",
        isl_ast_build_call_from_multi_pw_aff(build, isl_multi_pw_aff_from_pw_multi_aff(instance)),
        1);
    isl_id_free(annotation);
    return isl_printer_print_str(p, "}\n");
}

static isl_printer *print_check(isl_printer *p, isl_ast_build *build)
{
    isl_ctx *ctx = isl_printer_get_ctx(p);
    isl_set *assumed = isl_set_read_from_str(ctx, "[m, n] -> { : n + m < 9 or n mod 3 = 1 }");
    isl_pw_aff *extent = isl_set_dim_max(
        isl_set_read_from_str(ctx, "[n, m] -> { [i] : 2i <= n and i <= m + 1 or i = 0 }"), 0);
    isl_ast_expr *is_small = isl_ast_expr_le(isl_ast_build_expr_from_pw_aff(build, extent),
                                             isl_ast_expr_from_val(isl_val_one(ctx)));
    return print_value(
        p, "check",
        isl_ast_expr_and_then(isl_ast_build_expr_from_set(build, assumed),
                              isl_ast_expr_eq(is_small, isl_ast_expr_from_val(isl_val_zero(ctx)))));
}

void act_as_polly(isl_ctx *ctx)
{
    isl_ast_build *build =
        isl_ast_build_from_context(isl_set_read_from_str(ctx, "[n, m] -> { : m >= -3 }"));
    build = isl_ast_build_set_before_each_for(build, before_for, NULL);
    build = isl_ast_build_set_at_each_domain(build, at_domain, NULL);
    isl_printer *p = c_printer(ctx);
    for (int op = isl_ast_op_and; op <= isl_ast_op_address_of; op++)
        p = isl_ast_op_type_print_macro(op, p);
    p = print_check(p, build);
    isl_ast_node *tree =
        isl_ast_build_node_from_schedule(build, isl_schedule_read_from_str(ctx, schedule_text));
    isl_ast_build_free(build);

    isl_ast_print_options *options = isl_ast_print_options_alloc(ctx);
    options = isl_ast_print_options_set_print_for(options, print_for, NULL);
    options = isl_ast_print_options_set_print_user(options, print_user, NULL);
    p = isl_ast_node_print(tree, p, options);
    REQUIRE(p != NULL);
    isl_printer_free(p);
    isl_ast_node_free(tree);
}
