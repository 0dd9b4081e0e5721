#include "gen/header.h"

#include "gen/sum.h"
#include "set/floors.h"
#include "set/query.h"

typedef LIST(struct aff) aff_list;

/* The values of the bounds, without those that can never be the tightest. */
static aff_list bound_values(loom_ctx *ctx, const struct scope *scope, const struct conj *bounds,
                             struct stride stride, num sign)
{
    const struct conj *facts = scope->generated.hull;
    aff_list values = {0};
    for (size_t i = 0; i < bounds->n; i++)
        LIST_PUSH(ctx, values,
                  aff_simplify_floors(ctx, bound_value(ctx, bounds->cons[i], stride), facts));
    for (size_t i = values.n; values.n > 1 && i-- > 0;) {
        size_t j = 0;
        for (; j < values.n; j++) {
            const struct aff excess = aff_combine(ctx, sign, values.at[j], -sign, values.at[i]);
            if (j != i && conj_implies(ctx, facts, con_normalize(ctx, con_ge(excess))))
                break;
        }
        if (j == values.n)
            continue;
        for (j = i, values.n--; j < values.n; j++)
            values.at[j] = values.at[j + 1];
    }
    return values;
}

static draft_list draft_all(loom_ctx *ctx, const struct scope *scope, aff_list values, num shift)
{
    draft_list drafts = {0};
    for (size_t i = 0; i < values.n; i++)
        LIST_PUSH(ctx, drafts, draft_aff(ctx, scope, aff_shift(ctx, values.at[i], shift)));
    return drafts;
}

/* One bound that covers every case. */
static const struct draft *draft_cases(loom_ctx *ctx, const struct scope *scope,
                                       const struct set *cases, struct stride stride, num sign)
{
    const enum loom_ast_expr_op_type tightest =
        sign > 0 ? loom_ast_expr_op_max : loom_ast_expr_op_min;
    const enum loom_ast_expr_op_type loosest =
        sign > 0 ? loom_ast_expr_op_min : loom_ast_expr_op_max;
    draft_list each = {0};
    for (size_t i = 0; i < cases->n; i++) {
        const aff_list values = bound_values(ctx, scope, cases->parts[i], stride, sign);
        LIST_PUSH(ctx, each, draft_extremum(ctx, tightest, draft_all(ctx, scope, values, 0)));
    }
    return draft_extremum(ctx, loosest, each);
}

static size_t total_size(draft_list list)
{
    size_t size = 0;
    for (size_t i = 0; i < list.n; i++)
        size += draft_size(list.at[i]);
    return size;
}

/* upper: the bounds; strict: the same plus one, or empty. */
static const struct draft *draft_test(loom_ctx *ctx, const struct draft *iterator, draft_list upper,
                                      draft_list strict)
{
    if (upper.n == 0)
        return draft_int(ctx, 1);
    if (ctx->options.atomic_upper_bound) {
        const bool is_strict = strict.n > 0 && total_size(strict) < total_size(upper);
        return draft_binary(ctx, is_strict ? loom_ast_expr_op_lt : loom_ast_expr_op_le, iterator,
                            draft_extremum(ctx, loom_ast_expr_op_min, is_strict ? strict : upper));
    }
    const struct draft *test = NULL;
    for (size_t i = 0; i < upper.n; i++) {
        const bool is_strict = strict.n > 0 && draft_size(strict.at[i]) < draft_size(upper.at[i]);
        test = draft_binary(ctx, loom_ast_expr_op_and, test,
                            draft_binary(ctx, is_strict ? loom_ast_expr_op_lt : loom_ast_expr_op_le,
                                         iterator, is_strict ? strict.at[i] : upper.at[i]));
    }
    return test;
}

static bool may_be_strict(aff_list values)
{
    for (size_t i = 0; i < values.n; i++)
        if (values.at[i].constant == -1 && !aff_is_constant(values.at[i]))
            return true;
    return false;
}

static void count_trips(loom_ctx *ctx, const struct scope *scope, struct aff first, struct aff last,
                        num step, struct header *header)
{
    const struct aff steps = aff_floor(ctx, aff_sub(ctx, last, first), step);
    const struct aff simple = aff_simplify_floors(ctx, steps, scope->generated.hull);
    header->has_trip_count = aff_is_constant(simple);
    header->trip_count = num_max(num_add(ctx, simple.constant, 1), 0);
}

struct header header_write(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                           loom_id *iterator)
{
    const struct stride unit = {1, aff_constant(ctx, 0)};
    const aff_list starts =
        bound_values(ctx, scope, bounds_on(ctx, loop->bounds, loop->depth, 1), loop->stride, 1);
    struct header header = {0};
    header.lower = draft_all(ctx, scope, starts, 0);
    if (loop->lower_cases)
        LIST_PUSH(ctx, header.lower, draft_cases(ctx, scope, loop->lower_cases, loop->stride, 1));
    if (loop->is_degenerate)
        return header;

    const aff_list ends =
        bound_values(ctx, scope, bounds_on(ctx, loop->bounds, loop->depth, -1), unit, -1);
    header.upper = draft_all(ctx, scope, ends, 0);
    if (loop->upper_cases)
        LIST_PUSH(ctx, header.upper, draft_cases(ctx, scope, loop->upper_cases, unit, -1));
    const draft_list strict = !loop->upper_cases && may_be_strict(ends)
                                  ? draft_all(ctx, scope, ends, 1)
                                  : (draft_list){0};
    header.condition = draft_test(ctx, draft_id(ctx, iterator), header.upper, strict);
    if (header.lower.n == 1 && starts.n == 1 && header.upper.n == 1 && ends.n == 1)
        count_trips(ctx, scope, starts.at[0], ends.at[0], loop->stride.step, &header);
    return header;
}
