#include "gen/condition.h"

#include <string.h>

#include "gen/plan.h"
#include "gen/sum.h"
#include "gen/wide.h"
#include "set/query.h"

/* In a long union, the search for a common factor, or for the other side of a !=, tries a few
 * parts. */
enum { LONG_UNION = 64, FEW_PARTS = 8 };

static const struct draft *draft_congruence(loom_ctx *ctx, const struct scope *scope,
                                            struct con con)
{
    const struct draft *modulus = draft_int(ctx, con.modulus);
    for (num sign = 1; con.aff.constant != 0 && ctx->options.prefer_pdiv && sign >= -1; sign -= 2) {
        const struct aff terms = aff_scale(ctx, (struct aff){con.aff.form, 0}, sign);
        if (!conj_implies(ctx, scope->generated.hull, con_normalize(ctx, con_ge(terms))))
            continue;
        const struct draft *remainder =
            draft_binary(ctx, loom_ast_expr_op_pdiv_r, draft_aff(ctx, scope, terms), modulus);
        return draft_binary(ctx, loom_ast_expr_op_eq, remainder,
                            draft_int(ctx, num_mod(ctx, -sign * con.aff.constant, con.modulus)));
    }
    con.aff.constant = num_centred_mod(ctx, con.aff.constant, con.modulus);
    const struct draft *remainder =
        draft_binary(ctx, loom_ast_expr_op_zdiv_r, draft_aff(ctx, scope, con.aff), modulus);
    return draft_binary(ctx, loom_ast_expr_op_eq, remainder, draft_int(ctx, 0));
}

/* How a constraint is spread over the two sides, where that differs from the most readable way. */
struct sides {
    size_t crossing; /* the term that stands on the other side, negated; or SIZE_MAX */
    bool moves_constant;
};

static const struct draft *draft_comparison(loom_ctx *ctx, const struct scope *scope,
                                            struct sum sum, bool is_equality, struct sides sides)
{
    struct sum more = {0};
    struct sum less = {0};
    bool is_upper = false;
    for (size_t i = 0; i < sum.terms.n; i++) {
        const struct summand term = sum.terms.at[i];
        /* The innermost variable stands on the left, as in a loop's condition. */
        is_upper = (term.coef < 0) != (i == sides.crossing);
        struct sum *side = is_upper ? &less : &more;
        LIST_PUSH(ctx, side->terms, {is_upper ? -term.coef : term.coef, term.factor});
    }
    const bool has_both = more.terms.n > 0 && less.terms.n > 0;
    const bool is_strict = !is_equality && has_both &&
                           (sum.constant == -1 || (sides.moves_constant && sum.constant < 0));
    const num constant = num_add(ctx, sum.constant, is_strict);
    if (more.terms.n == 0 || (has_both && (constant > 0) != sides.moves_constant))
        more.constant = constant;
    else
        less.constant = -constant;

    const struct draft *high = sum_draft(ctx, scope, more);
    const struct draft *low = sum_draft(ctx, scope, less);
    enum loom_ast_expr_op_type op = loom_ast_expr_op_eq;
    if (!is_equality && is_upper)
        op = is_strict ? loom_ast_expr_op_lt : loom_ast_expr_op_le;
    else if (!is_equality)
        op = is_strict ? loom_ast_expr_op_gt : loom_ast_expr_op_ge;
    return draft_binary(ctx, op, is_upper ? low : high, is_upper ? high : low);
}

static const struct draft *draft_constraint(loom_ctx *ctx, struct scope scope, struct con con)
{
    if (con.modulus > 0)
        return draft_congruence(ctx, &scope, con);
    const struct sum sum = sum_from_aff(ctx, &scope, con.aff);
    const bool is_equality = con.modulus == CON_EQ;
    struct safest best =
        safest_of(ctx, &scope,
                  draft_comparison(ctx, &scope, sum, is_equality, (struct sides){SIZE_MAX, false}));
    for (size_t k = 1; k < 2 * sum.terms.n + 2 && best.excess > 0; k++) {
        const struct sides sides = {k < 2 ? SIZE_MAX : sum.terms.n - k / 2, k % 2};
        safest_try(ctx, &scope, &best, draft_comparison(ctx, &scope, sum, is_equality, sides));
    }
    return best.draft;
}

/* The AST has no !=, but the printer writes it for x < y || x > y. */
static const struct draft *draft_unequal(loom_ctx *ctx, const struct scope *scope, struct con side)
{
    const struct con equality = con_normalize(ctx, con_eq(aff_shift(ctx, side.aff, 1)));
    const struct draft *equal = draft_constraint(ctx, *scope, equality);
    const struct draft *less =
        draft_binary(ctx, loom_ast_expr_op_lt, equal->args[0], equal->args[1]);
    return draft_binary(ctx, loom_ast_expr_op_or, less,
                        draft_binary(ctx, loom_ast_expr_op_gt, equal->args[0], equal->args[1]));
}

/* Divisions come last, where the plain constraints may have settled their signs. */
static const struct draft *draft_conj(loom_ctx *ctx, struct scope scope, const struct conj *conj)
{
    const struct draft *result = NULL;
    con_list plain = {0};
    for (enum test_rank rank = 0; rank < N_RANKS; rank++) {
        if (rank == RANK_DIVISION && conj->floored)
            scope.generated.hull =
                conj_intersect(ctx, scope.generated.hull, conj_from_normal(ctx, plain.at, plain.n));
        for (size_t i = 0; i < conj->n; i++) {
            const struct con con = conj->cons[i];
            if (test_rank(con) != rank)
                continue;
            result =
                draft_binary(ctx, loom_ast_expr_op_and, result, draft_constraint(ctx, scope, con));
            if (con.modulus <= 0)
                LIST_PUSH(ctx, plain, con);
        }
    }
    return result ? result : draft_int(ctx, 1);
}

static bool has_constraint(const struct conj *conj, struct con con, size_t *position)
{
    for (*position = 0; *position < conj->n; ++*position)
        if (con_equal(conj->cons[*position], con))
            return true;
    return false;
}

/* The constraint that most parts have, if two have any. */
static bool find_factor(const struct set *set, struct con *factor)
{
    size_t most = 1;
    for (size_t p = 0; p < set->n && (p < FEW_PARTS || set->n <= LONG_UNION); p++) {
        for (size_t i = 0; i < set->parts[p]->n; i++) {
            size_t count = 1;
            size_t position = 0;
            for (size_t other = p + 1; other < set->n; other++)
                count += has_constraint(set->parts[other], set->parts[p]->cons[i], &position);
            if (count > most) {
                most = count;
                *factor = set->parts[p]->cons[i];
            }
        }
    }
    return most > 1;
}

/* Balanced, so that a long list stays shallow. */
static const struct draft *draft_any(loom_ctx *ctx, const struct draft *const *drafts, size_t n)
{
    if (n == 1)
        return drafts[0];
    const size_t split = n <= 32 ? n - 1 : n / 2;
    const struct draft *left = draft_any(ctx, drafts, split);
    return draft_binary(ctx, loom_ast_expr_op_or, left, draft_any(ctx, drafts + split, n - split));
}

/* A part that excludes one value together with the part at i; or i itself. */
static size_t other_side(loom_ctx *ctx, const struct set *set, size_t i)
{
    const struct conj *own = set->parts[i];
    for (size_t j = i + 1;
         own->n == 1 && j < set->n && (j <= i + FEW_PARTS || set->n <= LONG_UNION); j++)
        if (set->parts[j]->n == 1 && cons_exclude_one(ctx, own->cons[0], set->parts[j]->cons[0]))
            return j;
    return i;
}

/* Of parts that have no factor in common. */
static const struct draft *draft_union(loom_ctx *ctx, const struct scope *scope,
                                       const struct set *set)
{
    bool *is_written = memset(SCRATCH(ctx, bool, set->n), 0, set->n);
    const struct draft **drafts = SCRATCH(ctx, const struct draft *, set->n);
    size_t n = 0;
    for (size_t i = 0; i < set->n; i++) {
        if (is_written[i])
            continue;
        const size_t other = other_side(ctx, set, i);
        is_written[other] = true;
        drafts[n++] = other == i ? draft_conj(ctx, *scope, set->parts[i])
                                 : draft_unequal(ctx, scope, set->parts[i]->cons[0]);
    }
    return draft_any(ctx, drafts, n);
}

/* The parts that have con, without it; and the other parts. */
static const struct set *divide(loom_ctx *ctx, const struct set *set, struct con con,
                                const struct set **others)
{
    conj_list with = {0};
    conj_list without = {0};
    for (size_t p = 0; p < set->n; p++) {
        size_t position = 0;
        if (has_constraint(set->parts[p], con, &position))
            LIST_PUSH(ctx, with, conj_without(ctx, set->parts[p], position));
        else
            LIST_PUSH(ctx, without, set->parts[p]);
    }
    *others = set_make(ctx, without.at, without.n);
    return set_make(ctx, with.at, with.n);
}

const struct draft *draft_condition(loom_ctx *ctx, const struct scope *scope, const struct set *set)
{
    struct con factor;
    if (set->n == 0)
        return draft_int(ctx, 0);
    if (!find_factor(set, &factor))
        return draft_union(ctx, scope, set);

    /* (a && rest) || (b && rest) is (a || b) && rest. */
    const struct set *others = NULL;
    const struct set *rest = divide(ctx, set, factor, &others);
    const struct set *any = set_from_con(ctx, factor);
    struct scope inner = *scope;
    inner.generated.hull = conj_add(ctx, scope->generated.hull, factor);
    for (size_t i = 0; others->n > 0 && i < others->parts[0]->n; i++) {
        const struct con twin = others->parts[0]->cons[i];
        const struct set *fewer = NULL;
        if (!set_is_plain_equal(rest, divide(ctx, others, twin, &fewer)))
            continue;
        any = set_union(ctx, any, set_from_con(ctx, twin));
        inner = *scope;
        others = fewer;
        i = SIZE_MAX;
    }
    const struct draft *result = draft_union(ctx, scope, any);
    if (!set_is_plain_universe(rest))
        result =
            draft_binary(ctx, loom_ast_expr_op_and, result, draft_condition(ctx, &inner, rest));
    if (others->n == 0)
        return result;
    return draft_binary(ctx, loom_ast_expr_op_or, result, draft_condition(ctx, scope, others));
}
