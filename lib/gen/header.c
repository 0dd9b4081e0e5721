#include "gen/header.h"

#include "gen/condition.h"
#include "gen/known.h"
#include "gen/sum.h"
#include "gen/wide.h"
#include "set/floors.h"
#include "set/project.h"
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

/* The min or max of the values plus shift. min(a + 2, b) may overflow where min(a, b - 2) + 2 does
 * not. */
static struct safest draft_tightest(loom_ctx *ctx, const struct scope *scope,
                                    enum loom_ast_expr_op_type op, aff_list values, num shift,
                                    draft_list drafts)
{
    struct safest best = safest_of(ctx, scope, draft_extremum(ctx, op, drafts));
    for (size_t i = 0; i < values.n && values.n > 1 && values.n == drafts.n && best.excess > 0;
         i++) {
        const num outside = num_add(ctx, values.at[i].constant, shift);
        /* Only then does the result lie between values that fit. */
        if (op == loom_ast_expr_op_min ? outside <= 0 : outside >= 0)
            continue;
        const draft_list moved = draft_all(ctx, scope, values, -values.at[i].constant);
        safest_try(ctx, scope, &best,
                   draft_binary(ctx, outside > 0 ? loom_ast_expr_op_add : loom_ast_expr_op_sub,
                                draft_extremum(ctx, op, moved), draft_int(ctx, num_abs(outside))));
    }
    return best;
}

static bool may_be_strict(aff_list values)
{
    for (size_t i = 0; i < values.n; i++)
        if (values.at[i].constant == -1 && !aff_is_constant(values.at[i]))
            return true;
    return false;
}

/* Adds a test against the least of the bounds to the condition. They are the drafts of ends. */
static void add_test(loom_ctx *ctx, const struct scope *scope, loom_id *iterator, aff_list ends,
                     draft_list bounds, bool tries_strict, struct header *header)
{
    struct safest best = draft_tightest(ctx, scope, loom_ast_expr_op_min, ends, 0, bounds);
    enum loom_ast_expr_op_type op = loom_ast_expr_op_le;
    if (ends.n == bounds.n && (tries_strict || best.excess > 0)) {
        const struct safest strict = draft_tightest(ctx, scope, loom_ast_expr_op_min, ends, 1,
                                                    draft_all(ctx, scope, ends, 1));
        if (strict.excess != best.excess ? strict.excess < best.excess
                                         : draft_size(strict.draft) < draft_size(best.draft)) {
            best = strict;
            op = loom_ast_expr_op_lt;
        }
    }
    header->excess += best.excess;
    header->condition = draft_binary(ctx, loom_ast_expr_op_and, header->condition,
                                     draft_binary(ctx, op, draft_id(ctx, iterator), best.draft));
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
    const struct safest start =
        draft_tightest(ctx, scope, loom_ast_expr_op_max, starts, 0, header.lower);
    header.start = start.draft;
    header.excess = start.excess;
    if (loop->is_degenerate)
        return header;

    const aff_list ends =
        bound_values(ctx, scope, bounds_on(ctx, loop->bounds, loop->depth, -1), unit, -1);
    header.upper = draft_all(ctx, scope, ends, 0);
    if (loop->upper_cases)
        LIST_PUSH(ctx, header.upper, draft_cases(ctx, scope, loop->upper_cases, unit, -1));
    const bool tries_strict = !loop->upper_cases && may_be_strict(ends);
    if (header.upper.n == 0)
        header.condition = draft_int(ctx, 1);
    else if (ctx->options.atomic_upper_bound)
        add_test(ctx, scope, iterator, ends, header.upper, tries_strict, &header);
    for (size_t i = 0; i < header.upper.n && !ctx->options.atomic_upper_bound; i++)
        add_test(ctx, scope, iterator, i < ends.n ? (aff_list){&ends.at[i], 1, 1} : (aff_list){0},
                 (draft_list){&header.upper.at[i], 1, 1}, tries_strict, &header);
    if (header.lower.n == 1 && starts.n == 1 && header.upper.n == 1 && ends.n == 1)
        count_trips(ctx, scope, starts.at[0], ends.at[0], loop->stride.step, &header);
    return header;
}

static bool can_test(loom_ctx *ctx, const struct scope *scope, struct con con)
{
    return wide_excess(ctx, scope, draft_condition(ctx, scope, set_from_con(ctx, con))) == 0;
}

static size_t excess_given(loom_ctx *ctx, struct scope scope, const struct conj *guard,
                           const struct loop *loop, loom_id *iterator)
{
    scope.generated = facts_add(ctx, scope.generated, guard);
    return scope.generated.hull->is_false ? 0 : header_write(ctx, &scope, loop, iterator).excess;
}

const struct conj *header_guard(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                                loom_id *iterator)
{
    const struct conj *guard = conj_universe(ctx);
    size_t excess =
        known_has_wide(ctx, scope->known) ? excess_given(ctx, *scope, guard, loop, iterator) : 0;
    if (excess == 0)
        return guard;
    const struct conj *needed = facts_gist_conj(
        ctx, scope->generated, conj_project(ctx, loop->bounds, LEVEL_DIM + (uint32_t)loop->depth));
    for (size_t i = 0; i < needed->n && excess > 0; i++) {
        struct con con = needed->cons[i];
        /* m < n is safe where m + 2 <= n is not, and may be enough. */
        if (con.modulus == CON_GE && con.aff.constant < -1 && !can_test(ctx, scope, con))
            con.aff.constant = -1;
        const struct conj *more = conj_add(ctx, guard, con);
        const size_t left =
            can_test(ctx, scope, con) ? excess_given(ctx, *scope, more, loop, iterator) : excess;
        guard = left < excess ? more : guard;
        excess = left < excess ? left : excess;
    }
    return guard;
}
