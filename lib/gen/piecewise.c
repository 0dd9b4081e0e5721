#include "gen/piecewise.h"

#include "gen/condition.h"
#include "gen/sum.h"

/* On domain, the function is the least (sign 1) or greatest (sign -1) of the values. */
struct branch {
    const struct set *domain;
    LIST(struct aff) values;
    num sign;
};

typedef LIST(struct piece) piece_list;

static bool holds_on(loom_ctx *ctx, struct facts facts, const struct set *set, struct con con)
{
    con = con_normalize(ctx, con);
    for (size_t i = 0; i < set->n; i++)
        if (!facts_imply(ctx, facts_add(ctx, facts, set->parts[i]), con))
            return false;
    return true;
}

/* Merges the piece with an earlier one if one value suits both domains. */
static void add_piece(loom_ctx *ctx, struct facts facts, piece_list *pieces, struct piece piece)
{
    for (size_t i = 0; i < pieces->n; i++) {
        struct piece *other = &pieces->at[i];
        const struct con agree = con_eq(aff_sub(ctx, other->value, piece.value));
        if (holds_on(ctx, facts, piece.domain, agree))
            piece.value = other->value;
        else if (!holds_on(ctx, facts, other->domain, agree))
            continue;
        *other = (struct piece){set_union(ctx, other->domain, piece.domain), piece.value};
        return;
    }
    LIST_PUSH(ctx, *pieces, piece);
}

/* Whether each of the n pieces is the least (sign 1) or greatest on its own domain. */
static bool is_extremum(loom_ctx *ctx, struct facts facts, const struct piece *pieces, size_t n,
                        num sign)
{
    const struct piece last = pieces[n - 1];
    for (size_t i = 0; i + 1 < n; i++) {
        const struct aff excess = aff_combine(ctx, sign, last.value, -sign, pieces[i].value);
        if (!holds_on(ctx, facts, pieces[i].domain, con_ge(excess)) ||
            !holds_on(ctx, facts, last.domain, con_ge(aff_neg(excess))))
            return false;
    }
    return true;
}

static struct branch take_branch(loom_ctx *ctx, struct facts facts, const struct piece *pieces,
                                 size_t n)
{
    struct branch branch = {.domain = set_empty(ctx), .sign = 1};
    size_t longest = 1;
    for (num sign = 1; sign >= -1 && ctx->options.detect_min_max; sign -= 2) {
        size_t length = 1;
        while (length < n && is_extremum(ctx, facts, pieces, length + 1, sign))
            length++;
        if (length > longest) {
            longest = length;
            branch.sign = sign;
        }
    }
    for (size_t i = 0; i < longest; i++) {
        branch.domain = set_union(ctx, branch.domain, pieces[i].domain);
        LIST_PUSH(ctx, branch.values, pieces[i].value);
    }
    return branch;
}

static const struct draft *draft_branch(loom_ctx *ctx, struct scope scope, struct branch branch)
{
    draft_list values = {0};
    scope.generated = facts_add_set(ctx, scope.generated, branch.domain);
    for (size_t i = 0; i < branch.values.n; i++)
        LIST_PUSH(ctx, values, draft_aff(ctx, &scope, branch.values.at[i]));
    return draft_extremum(ctx, branch.sign > 0 ? loom_ast_expr_op_min : loom_ast_expr_op_max,
                          values);
}

const struct draft *draft_function(loom_ctx *ctx, const struct scope *outer,
                                   const struct function *function)
{
    struct scope scope = *outer;
    const struct subst to_loops =
        subst_levels(LEVEL_LOCAL, tuple_size(function->in), scope_iterators(ctx, &scope));
    piece_list pieces = {0};
    for (size_t i = 0; i < function->n; i++) {
        const struct piece given = function->pieces[i];
        const struct set *domain =
            facts_gist(ctx, scope.generated, set_substitute(ctx, given.domain, to_loops));
        if (domain->n > 0)
            add_piece(ctx, scope.generated, &pieces,
                      (struct piece){domain, aff_substitute(ctx, given.value, to_loops)});
    }
    if (pieces.n == 0)
        return draft_aff(ctx, &scope, aff_substitute(ctx, function->pieces[0].value, to_loops));

    /* Pairs of a condition and a value; the last value needs no test. */
    draft_list chain = {0};
    for (size_t done = 0; done < pieces.n;) {
        const struct branch branch =
            take_branch(ctx, scope.generated, pieces.at + done, pieces.n - done);
        done += branch.values.n;
        if (done < pieces.n)
            LIST_PUSH(
                ctx, chain,
                draft_condition(ctx, &scope, facts_gist(ctx, scope.generated, branch.domain)));
        LIST_PUSH(ctx, chain, draft_branch(ctx, scope, branch));
        if (done < pieces.n)
            scope.generated = facts_deny(ctx, scope.generated, branch.domain);
    }
    for (; chain.n > 1; chain.n -= 2)
        chain.at[chain.n - 3] = draft_op(ctx, loom_ast_expr_op_select, chain.at + chain.n - 3, 3);
    return chain.at[0];
}
