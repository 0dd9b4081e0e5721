/*
 * An interpreter of ASTs. It generates the loops for a schedule map with one parameter, n, and
 * runs them, printing each call. Values must fit 64 bits.
 *
 *   cc interpreter.c $(pkg-config --cflags --libs polyloom)
 *   ./a.out '[n] -> { S[i, j] -> [i + j, j] : 0 <= j <= i < n }' 3
 */
#include <polyloom/polyloom.h>

#include <inttypes.h>
#include <stdlib.h>

/* Ids are compared by address. */
struct binding {
    loom_id *id;
    int64_t value;
    const struct binding *outer;
};

static int64_t look_up(loom_id *id, const struct binding *scope)
{
    while (scope && scope->id != id)
        scope = scope->outer;
    if (!scope) {
        fprintf(stderr, "%s has no value\n", loom_id_get_name(id));
        exit(EXIT_FAILURE);
    }
    loom_id_free(id);
    return scope->value;
}

static int64_t apply(enum loom_ast_expr_op_type op, int64_t a, int64_t b)
{
    switch (op) {
    case loom_ast_expr_op_and:
    case loom_ast_expr_op_and_then:
        return a && b;
    case loom_ast_expr_op_or:
    case loom_ast_expr_op_or_else:
        return a || b;
    case loom_ast_expr_op_max:
        return a > b ? a : b;
    case loom_ast_expr_op_min:
        return a < b ? a : b;
    case loom_ast_expr_op_add:
        return a + b;
    case loom_ast_expr_op_sub:
        return a - b;
    case loom_ast_expr_op_mul:
        return a * b;
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_pdiv_q:
    case loom_ast_expr_op_fdiv_q:
        return a / b - (a % b < 0);
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        return a % b;
    case loom_ast_expr_op_eq:
        return a == b;
    case loom_ast_expr_op_le:
        return a <= b;
    case loom_ast_expr_op_lt:
        return a < b;
    case loom_ast_expr_op_ge:
        return a >= b;
    case loom_ast_expr_op_gt:
        return a > b;
    default:
        abort(); /* no other binary operator occurs in bounds, conditions and arguments */
    }
}

/* Each function from here on takes its expression or node. */
static int64_t evaluate(loom_ast_expr *expr, const struct binding *scope)
{
    int64_t value = 0;
    if (loom_ast_expr_get_type(expr) == loom_ast_expr_id) {
        value = look_up(loom_ast_expr_id_get_id(expr), scope);
    } else if (loom_ast_expr_get_type(expr) == loom_ast_expr_int) {
        loom_val *val = loom_ast_expr_int_get_val(expr);
        value = loom_val_get_num_si(val);
        loom_val_free(val);
    } else {
        const enum loom_ast_expr_op_type op = loom_ast_expr_op_get_type(expr);
        value = evaluate(loom_ast_expr_op_get_arg(expr, 0), scope);
        if (op == loom_ast_expr_op_minus)
            value = -value;
        else if (op == loom_ast_expr_op_cond || op == loom_ast_expr_op_select)
            value = evaluate(loom_ast_expr_op_get_arg(expr, value ? 1 : 2), scope);
        else
            for (int i = 1; i < loom_ast_expr_op_get_n_arg(expr); i++)
                value = apply(op, value, evaluate(loom_ast_expr_op_get_arg(expr, i), scope));
    }
    loom_ast_expr_free(expr);
    return value;
}

static loom_id *id_of(loom_ast_expr *expr)
{
    loom_id *id = loom_ast_expr_id_get_id(expr);
    loom_ast_expr_free(expr);
    return id;
}

static void print_call(loom_ast_expr *call, const struct binding *scope)
{
    loom_id *statement = id_of(loom_ast_expr_op_get_arg(call, 0));
    printf("%s(", loom_id_get_name(statement));
    for (int i = 1; i < loom_ast_expr_op_get_n_arg(call); i++)
        printf("%s%" PRId64, i > 1 ? ", " : "", evaluate(loom_ast_expr_op_get_arg(call, i), scope));
    puts(")");
    loom_id_free(statement);
    loom_ast_expr_free(call);
}

static void run(loom_ast_node *node, const struct binding *scope)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);
    if (type == loom_ast_node_for) {
        struct binding loop = {id_of(loom_ast_node_for_get_iterator(node)),
                               evaluate(loom_ast_node_for_get_init(node), scope), scope};
        const int64_t stride = evaluate(loom_ast_node_for_get_inc(node), scope);
        for (; evaluate(loom_ast_node_for_get_cond(node), &loop); loop.value += stride)
            run(loom_ast_node_for_get_body(node), &loop);
        loom_id_free(loop.id);
    } else if (type == loom_ast_node_if) {
        if (evaluate(loom_ast_node_if_get_cond(node), scope))
            run(loom_ast_node_if_get_then_node(node), scope);
        else if (loom_ast_node_if_has_else_node(node))
            run(loom_ast_node_if_get_else_node(node), scope);
    } else if (type == loom_ast_node_block) {
        loom_ast_node_list *children = loom_ast_node_block_get_children(node);
        for (int i = 0; i < loom_ast_node_list_size(children); i++)
            run(loom_ast_node_list_get_at(children, i), scope);
        loom_ast_node_list_free(children);
    } else if (type == loom_ast_node_mark) {
        run(loom_ast_node_mark_get_node(node), scope);
    } else if (type == loom_ast_node_user) {
        print_call(loom_ast_node_user_get_expr(node), scope);
    }
    loom_ast_node_free(node);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const int64_t value = argc == 3 ? strtoll(argv[2], &end, 10) : 0;
    if (!end || end == argv[2] || *end) {
        fprintf(stderr, "usage: %s SCHEDULE-MAP N\n", argv[0]);
        return EXIT_FAILURE;
    }
    loom_ctx *ctx = loom_ctx_alloc();
    const struct binding n = {loom_id_alloc(ctx, "n", NULL), value, NULL};
    loom_ast_build *build = loom_ast_build_alloc(ctx);
    run(loom_ast_build_node_from_schedule_map(build, loom_union_map_read_from_str(ctx, argv[1])),
        &n);

    const int status = loom_ctx_last_error(ctx) == loom_error_none ? EXIT_SUCCESS : EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "%s\n", ctx ? loom_ctx_last_error_msg(ctx) : "out of memory");
    loom_ast_build_free(build);
    loom_id_free(n.id);
    loom_ctx_free(ctx);
    return status;
}
