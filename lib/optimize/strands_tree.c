/* From strands back to a schedule tree. */
#include "optimize/strands.h"

#include "kernel/hint.h"
#include "schedule/full_tiles.h"

struct assembly {
    struct params params;
    strand_list strands;
    bool unrolls;
};

/* Whether no other strand of stretch has the statement of the one at position. */
static bool is_alone(strand_list strands, struct stretch stretch, size_t position)
{
    for (size_t i = stretch.first; i < stretch.end; i++)
        if (i != position && strands.at[i].statement == strands.at[position].statement)
            return false;
    return true;
}

static struct member member_of(loom_ctx *ctx, strand_list strands, struct stretch loop)
{
    LIST(struct function) functions = {0};
    for (size_t i = loop.first; i < loop.end; i++) {
        const struct tuple *tuple = strands.at[i].statement->tuple;
        if (member_function(
                &(const struct member){.n_functions = functions.n, .functions = functions.at},
                tuple))
            continue;
        LIST(struct piece) pieces = {0};
        bool is_uniform = true;
        for (size_t k = i; k < loop.end; k++)
            if (strands.at[k].statement->tuple == tuple) {
                LIST_PUSH(ctx, pieces,
                          (struct piece){strands.at[k].instances,
                                         strands.at[k].rungs.at[loop.depth].value});
                is_uniform =
                    is_uniform && aff_equal(pieces.at[0].value, pieces.at[pieces.n - 1].value);
            }
        pieces.n = is_uniform ? 1 : pieces.n;
        pieces.at[0].domain = is_uniform ? set_universe(ctx) : pieces.at[0].domain;
        LIST_PUSH(ctx, functions,
                  (struct function){tuple, pieces.n, STORE_LIST(ctx, pieces), NULL});
    }
    const enum loop_type type = strands.at[loop.first].rungs.at[loop.depth].loop->type;
    return (struct member){functions.n, STORE_LIST(ctx, functions), .type = type};
}

/* Whether the next loop joins the band. Tiles get a band of their own, which can be isolated. */
static bool continues_band(strand_list strands, struct stretch loop)
{
    const struct strand *first = &strands.at[loop.first];
    if (loop.depth + 1 >= first->rungs.n ||
        strands_group_end(strands, loop.first, loop.depth + 1) != loop.end)
        return false;
    const struct rung *own = &first->rungs.at[loop.depth];
    return !own[1].loop->is_parallel && !own[1].loop->is_simd &&
           !own[0].value.form->floored == !own[1].value.form->floored;
}

static const struct tree *body_tree(loom_ctx *ctx, struct assembly *assembly, struct stretch body);

static const struct tree *group_tree(loom_ctx *ctx, struct assembly *assembly, struct stretch group)
{
    const struct strand *first = &assembly->strands.at[group.first];
    if (group.depth == first->rungs.n)
        return tree_leaf(ctx);
    const struct shared_loop *outermost = first->rungs.at[group.depth].loop;
    LIST(struct member) members = {0};
    for (bool continues = true; continues; group.depth++) {
        LIST_PUSH(ctx, members, member_of(ctx, assembly->strands, group));
        assembly->unrolls |= members.at[members.n - 1].type == LOOP_UNROLL;
        continues = continues_band(assembly->strands, group);
    }
    const struct band band = {
        .n = members.n, .members = STORE_LIST(ctx, members), .params = assembly->params};
    const struct tree *node =
        tree_above(ctx, (struct tree){TREE_BAND, .band = store_copy(ctx, &band, sizeof band)},
                   body_tree(ctx, assembly, group));
    node = outermost->is_simd ? tree_hinted(ctx, node, HINT_SIMD, outermost->asked) : node;
    return outermost->is_parallel ? tree_hinted(ctx, node, HINT_PARALLEL, outermost->asked) : node;
}

static const struct tree *body_tree(loom_ctx *ctx, struct assembly *assembly, struct stretch body)
{
    const strand_list strands = assembly->strands;
    LIST(const struct tree *) children = {0};
    for (struct stretch group = body; group.first < body.end; group.first = group.end) {
        group.end = strands_group_end(strands, group.first, body.depth);
        const struct tree *child = group_tree(ctx, assembly, group);
        if (group.first == body.first && group.end == body.end)
            return child;
        part_list parts = {0};
        for (size_t i = group.first; i < group.end; i++)
            LIST_PUSH(ctx, parts,
                      (struct relation_part){NULL, strands.at[i].statement->tuple,
                                             is_alone(strands, body, i) ? set_universe(ctx)
                                                                        : strands.at[i].instances});
        const struct tree filter = {
            TREE_FILTER, .relation = relation_make(ctx, parts.at, parts.n, assembly->params)};
        LIST_PUSH(ctx, children, tree_above(ctx, filter, child));
    }
    return children.n
               ? tree_make(ctx, (struct tree){TREE_SEQUENCE, children.n, .children = children.at})
               : tree_leaf(ctx);
}

/* The root of former, and the contexts right below it, above body. */
static const struct tree *with_root(loom_ctx *ctx, const struct tree *former,
                                    const struct tree *body)
{
    const struct tree *child = former->children[0];
    return tree_above(ctx, *former,
                      child->kind == TREE_CONTEXT ? with_root(ctx, child, body) : body);
}

const struct tree *strands_to_tree(loom_ctx *ctx, const loom_kernel *kernel, strand_list strands)
{
    struct assembly assembly = {.params = kernel->signature.params, .strands = strands};
    struct tree root = *with_root(ctx, kernel->schedule,
                                  body_tree(ctx, &assembly, (struct stretch){0, strands.n, 0}));
    root.relation =
        relation_make(ctx, kernel->instances->parts, kernel->instances->n, assembly.params);
    const struct tree *tree = tree_make(ctx, root);
    /* Full strips are isolated, or each copy of a body would test whether it is to run. */
    return assembly.unrolls ? tree_isolate_full_tiles(ctx, tree) : tree;
}
