#include "map/work.h"

#include "analysis/plan_expr.h"
#include "set/project.h"
#include "set/query.h"

enum {
    CALL_OPERATIONS = 16,
    UNKNOWN_ITERATIONS = 1024,
    MAX_CONSTANT_LENGTH = 4096 /* a larger bound may be no more than the range of a parameter */
};

static int64_t times(int64_t a, int64_t b)
{
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t operations(const struct typed *expr)
{
    int64_t count = expr->op == OP_CALL ? CALL_OPERATIONS : expr->op == OP_ELEMENT;
    for (size_t i = 0; expr->op != OP_ELEMENT && i < expr->n; i++)
        count += operations(expr->args[i]);
    return count;
}

/*
 * A bound on the iterations of loop, in terms of the variables outside level: a constant if there
 * is a small one, and otherwise the shortest expression. Out of line, to keep the recursion's
 * frames small.
 */
__attribute__((noinline)) static struct aff length_of(loom_ctx *ctx, const loom_ast_node *loop,
                                                      uint32_t level)
{
    const struct scope *scope = nest_parallelism(loop)->scope;
    const struct var *own = scope->loops->dim;
    /* The distance between two iterations takes the place of the variable at level. */
    const size_t n = own->level - level + 1;
    const struct conj *inside = conj_substitute(
        ctx, scope->generated.hull, subst_levels(level, n, aff_variables(ctx, level + 1, n)));
    const struct var *moved = var_at(ctx, own->level + 1);
    const struct var *distance = var_at(ctx, level);
    const struct aff later =
        aff_combine(ctx, 1, aff_var(ctx, moved), scope->loops->stride.step, aff_var(ctx, distance));
    const struct conj *bounds = conj_shadow(
        ctx, conj_intersect(ctx, inside, conj_substitute(ctx, inside, subst_var(moved, &later))),
        level);
    num least = 0;
    if (conj_lower_bound(ctx, bounds, aff_neg(aff_var(ctx, distance)), &least) == EXTENT_FINITE &&
        num_less(-least, num_from_int(ctx, MAX_CONSTANT_LENGTH)))
        return aff_constant(ctx, num_sub(ctx, 1, least));
    struct aff best = {0};
    for (size_t i = 0; i < bounds->n; i++) {
        const struct con con = bounds->cons[i];
        const num coef = form_coef(con.aff.form, distance);
        if (coef == 0 || (coef > 0 && con.modulus != CON_EQ))
            continue;
        const struct aff rest = aff_without(ctx, coef < 0 ? con.aff : aff_neg(con.aff), distance);
        const struct aff length = aff_shift(ctx, aff_floor(ctx, rest, num_abs(coef)), 1);
        if (!best.form || aff_is_constant(best) ||
            (!aff_is_constant(length) && length.form->n < best.form->n))
            best = length;
    }
    return best.form ? best : aff_constant(ctx, num_from_int(ctx, UNKNOWN_ITERATIONS));
}

struct estimate {
    int64_t constant;
    LIST(struct aff) factors;
};

static struct estimate estimate(loom_ctx *ctx, const loom_ast_node *node, uint32_t level)
{
    struct estimate total = {0};
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    for (size_t i = 0; statement && i < statement->n_assignments; i++)
        total.constant += 1 + operations(statement->assignments[i].value);
    for (size_t i = 0; i < node->n_children; i++) {
        const struct estimate part = estimate(ctx, node->children[i], level);
        if (part.factors.n > total.factors.n)
            total = part;
        else if (part.factors.n == total.factors.n &&
                 __builtin_add_overflow(total.constant, part.constant, &total.constant))
            total.constant = INT64_MAX;
    }
    if (node->type != loom_ast_node_for || node_is_degenerate(node))
        return total;
    const struct aff length = length_of(ctx, node, level);
    int64_t count = INT64_MAX;
    if (!aff_is_constant(length))
        LIST_PUSH(ctx, total.factors, length);
    else
        total.constant =
            times(total.constant, num_to_int(length.constant, &count) ? count : INT64_MAX);
    return total;
}

struct work work_of(loom_ctx *ctx, const loom_ast_node *loop)
{
    const struct scope *scope = nest_parallelism(loop)->scope;
    const struct estimate found = estimate(ctx, loop, scope->loops->dim->level);
    /* Nothing of the loop itself may be assumed, since it may not run at all. */
    const struct scope outside = {.generated.hull = conj_universe(ctx),
                                  .loops = scope->loops->outer,
                                  .params = scope->params};
    struct work work = {.constant = found.constant};
    for (size_t i = found.factors.n; i-- > 0;) {
        struct piece piece = {set_universe(ctx), found.factors.at[i]};
        LIST_PUSH(ctx, work.factors, plan_function(ctx, &outside, (piece_list){&piece, 1, 1}));
    }
    return work;
}

static bool varies_with(loom_ctx *ctx, const loom_ast_node *node, const struct var *dim)
{
    bool varies = node->type == loom_ast_node_for && !node_is_degenerate(node) &&
                  form_involves(length_of(ctx, node, dim->level + 1).form, dim);
    for (size_t i = 0; !varies && i < node->n_children; i++)
        varies = varies_with(ctx, node->children[i], dim);
    return varies;
}

bool work_is_uneven(loom_ctx *ctx, const loom_ast_node *loop)
{
    return varies_with(ctx, loop->children[0], nest_parallelism(loop)->scope->loops->dim);
}
