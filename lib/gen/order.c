#include "gen/order.h"

#include "gen/blocks.h"
#include "set/coalesce.h"
#include "set/pool.h"
#include "set/project.h"
#include "set/query.h"

enum {
    SHORT_LIST = 32,
    /* The steps for ordering a longer one. The members that are left then share a loop. */
    BASE_STEPS = 1 << 20,
    STEPS_PER_MEMBER = 256
};

/* b with the first local for its dimension, and the condition that the dimension is past it. */
static const struct conj *left_behind(loom_ctx *ctx, const struct conj *b, size_t depth)
{
    const struct var *dim = var_dim(ctx, depth);
    const struct memo_key key = {MEMO_RENAME, b, dim};
    const struct conj *known = memo_find(ctx, key);
    if (known)
        return known;
    const struct aff other = aff_var(ctx, var_local(ctx, 0));
    const struct aff gap = aff_shift(ctx, aff_sub(ctx, aff_var(ctx, dim), other), -1);
    return memo_keep(ctx, key,
                     conj_add(ctx, conj_substitute(ctx, b, subst_var(dim, &other)), con_ge(gap)));
}

const struct conj *order_pairs(loom_ctx *ctx, const struct conj *a, const struct conj *b,
                               size_t depth)
{
    return conj_intersect(ctx, a, left_behind(ctx, b, depth));
}

bool order_follows(loom_ctx *ctx, const struct conj *a, const struct conj *b, size_t depth,
                   struct facts domain)
{
    return !facts_exclude(ctx, domain, order_pairs(ctx, a, b, depth));
}

enum relative { NEVER_FOLLOWS, TIES, FOLLOWS };

static enum relative compare_at(loom_ctx *ctx, const struct instances *a, const struct instances *b,
                                size_t depth, struct facts domain)
{
    const uint32_t inner = LEVEL_DIM + (uint32_t)depth + 1;
    num at_a = 0;
    num at_b = 0;
    if (instances_fixed_at(a, depth, &at_a) && instances_fixed_at(b, depth, &at_b) &&
        !num_less(at_b, at_a))
        return at_a == at_b ? TIES : NEVER_FOLLOWS;
    enum relative result = NEVER_FOLLOWS;
    for (size_t i = 0; i < a->set->n; i++) {
        const struct conj *left = conj_project(ctx, a->set->parts[i], inner);
        for (size_t j = 0; j < b->set->n; j++) {
            const struct conj *right = conj_project(ctx, b->set->parts[j], inner);
            /* Those with the same loop are taken to interleave, which is safe and mostly true. */
            if ((left == right && !conj_lattice_at(left, inner - 1)) ||
                order_follows(ctx, left, right, depth, domain))
                return FOLLOWS;
            if (result != TIES && !facts_exclude(ctx, domain, conj_intersect(ctx, left, right)))
                result = TIES;
        }
    }
    return result;
}

static bool follows_in_tree(loom_ctx *ctx, instance_list a, instance_list b,
                            const struct tree *node, size_t depth, struct facts domain);

/* Over the dimensions from depth to end, and then in the subtree, if there is one. */
static bool follows_from(loom_ctx *ctx, const struct instances *a, const struct instances *b,
                         size_t depth, size_t end, const struct tree *below, struct facts domain)
{
    for (; depth < end; depth++) {
        const enum relative relative = compare_at(ctx, a, b, depth, domain);
        if (relative != TIES)
            return relative == FOLLOWS;
    }
    if (!below)
        return ctx->options.group_coscheduled;
    return follows_in_tree(ctx, instances_single(a), instances_single(b), below, end, domain);
}

static bool follows_in_band(loom_ctx *ctx, instance_list a, instance_list b,
                            const struct tree *node, size_t depth, struct facts domain)
{
    /* Whether a partial band is total where it is reached depends on contexts and guards. */
    if (!instances_plainly_scheduled(a, node->band) || !instances_plainly_scheduled(b, node->band))
        return true;
    a = instances_schedule(ctx, a, node, depth, domain);
    b = instances_schedule(ctx, b, node, depth, domain);
    for (size_t i = 0; i < a.n; i++)
        for (size_t j = 0; j < b.n; j++)
            if (follows_from(ctx, &a.at[i], &b.at[j], depth, depth + node->band->n,
                             node->children[0], domain))
                return true;
    return false;
}

static bool follows_in_children(loom_ctx *ctx, instance_list a, instance_list b,
                                const struct tree *node, size_t depth, struct facts domain)
{
    bool has_passed_b = false;
    for (size_t k = 0; k < node->n_children; k++) {
        const struct tree *filter = node->children[k];
        ctx_spend(ctx, 1);
        const instance_list own_a = instances_filter(ctx, a, filter->relation, domain);
        if (own_a.n > 0 && has_passed_b)
            return true;
        const instance_list own_b = instances_filter(ctx, b, filter->relation, domain);
        if (follows_in_tree(ctx, own_a, own_b, filter->children[0], depth, domain))
            return true;
        has_passed_b |= own_b.n > 0 && node->kind == TREE_SEQUENCE;
    }
    return false;
}

static bool follows_in_tree(loom_ctx *ctx, instance_list a, instance_list b,
                            const struct tree *node, size_t depth, struct facts domain)
{
    for (; a.n > 0 && b.n > 0; node = node->children[0]) {
        switch (node->kind) {
        case TREE_LEAF:
            return ctx->options.group_coscheduled;
        case TREE_BAND:
            return follows_in_band(ctx, a, b, node, depth, domain);
        case TREE_SEQUENCE:
        case TREE_SET:
            return follows_in_children(ctx, a, b, node, depth, domain);
        case TREE_FILTER:
            a = instances_filter(ctx, a, node->relation, domain);
            b = instances_filter(ctx, b, node->relation, domain);
            break;
        case TREE_EXTENSION:
        case TREE_EXPANSION:
            return true;
        default:
            break;
        }
    }
    return false;
}

/* Constant bounds on the dimension, which settle most pairs in a long list at no cost. */
struct span {
    bool has_low, has_high;
    num low, high;
};

static struct span find_span(loom_ctx *ctx, const struct site *site,
                             const struct instances *instances)
{
    const struct set *shadows =
        instances_shadow(ctx, instances_single(instances), site->depth, site->domain);
    const struct conj *hull =
        conj_intersect(ctx, set_hull(ctx, shadows, site->domain.hull), site->domain.hull);
    const struct aff dim = aff_var(ctx, var_dim(ctx, site->depth));
    struct span span = {0};
    span.has_low = conj_lower_bound(ctx, hull, dim, &span.low) == EXTENT_FINITE;
    span.has_high = conj_lower_bound(ctx, hull, aff_neg(dim), &span.high) == EXTENT_FINITE;
    span.high = -span.high;
    return span;
}

static bool lies_before(const struct span *a, const struct span *b)
{
    return a->has_high && b->has_low && num_less(a->high, b->low);
}

struct ordering {
    const struct site *site;
    instance_list list;
    const struct span *spans; /* NULL for a short list */
    uint64_t deadline;
};

static bool member_follows(loom_ctx *ctx, size_t a, size_t b, const void *data)
{
    const struct ordering *ordering = data;
    const struct site *site = ordering->site;
    const struct span *spans = ordering->spans;
    if (spans && (lies_before(&spans[a], &spans[b]) || lies_before(&spans[b], &spans[a])))
        return lies_before(&spans[b], &spans[a]);
    if (ctx->steps > ordering->deadline)
        return true;
    return follows_from(ctx, &ordering->list.at[a], &ordering->list.at[b], site->depth, site->end,
                        site->band ? site->band->children[0] : NULL, site->domain);
}

static struct components order_block(loom_ctx *ctx, const struct site *site, instance_list list)
{
    struct ordering ordering = {site, list, NULL, UINT64_MAX};
    if (list.n > SHORT_LIST) {
        struct span *spans = SCRATCH(ctx, struct span, list.n);
        for (size_t i = 0; i < list.n; i++)
            spans[i] = find_span(ctx, site, &list.at[i]);
        ordering.spans = spans;
        ordering.deadline = ctx->steps + BASE_STEPS + STEPS_PER_MEMBER * list.n;
    }
    return graph_components(ctx, list.n, member_follows, &ordering);
}

struct components order_instances(loom_ctx *ctx, const struct site *site, instance_list list)
{
    if (list.n <= SHORT_LIST)
        return order_block(ctx, site, list);
    const struct components blocks = blocks_find(ctx, site, list);
    struct components all = {0, SCRATCH(ctx, size_t, list.n + 1), SCRATCH(ctx, size_t, list.n)};
    all.starts[0] = 0;
    for (size_t b = 0; b < blocks.n; b++) {
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        const size_t first = blocks.starts[b];
        instance_list block = {0};
        for (size_t i = first; i < blocks.starts[b + 1]; i++)
            LIST_PUSH(ctx, block, list.at[blocks.nodes[i]]);
        const struct components groups = order_block(ctx, site, block);
        for (size_t i = 0; i < block.n; i++)
            all.nodes[first + i] = blocks.nodes[first + groups.nodes[i]];
        for (size_t k = 1; k <= groups.n; k++)
            all.starts[++all.n] = first + groups.starts[k];
        arena_release(&ctx->scratch, mark);
    }
    return all;
}
