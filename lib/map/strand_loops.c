#include "map/strand_loops.h"

#include "base/call.h"
#include "gen/generate.h"

static const struct tree *subtree(loom_ctx *ctx, strand_list strands, size_t position);

static void release_id(void *id)
{
    loom_id_free(id);
}

static const struct tree *above(loom_ctx *ctx, enum tree_kind kind,
                                const struct relation_part *parts, size_t n,
                                const struct tree *child)
{
    const struct relation *relation = relation_make_declaring(ctx, parts, n, (struct params){0});
    return tree_above(ctx, (struct tree){kind, .relation = relation}, child);
}

static const struct tree *selecting(loom_ctx *ctx, enum tree_kind kind, strand_list strands,
                                    bool is_exact, const struct tree *child)
{
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, strands.n);
    for (size_t i = 0; i < strands.n; i++)
        parts[i] = (struct relation_part){NULL, strands.at[i].statement->tuple,
                                          is_exact ? strands.at[i].domain : set_universe(ctx)};
    return above(ctx, kind, parts, strands.n, child);
}

static const struct tree *assuming(loom_ctx *ctx, const struct conj *context,
                                   const struct tree *child)
{
    return above(ctx, TREE_CONTEXT,
                 &(const struct relation_part){.set = set_from_conj(ctx, context)}, 1, child);
}

/* A mark, which becomes the loops, and below it the one instance of their iteration. */
static const struct tree *point_tree(loom_ctx *ctx, const struct strand *strand)
{
    const struct conj *ranges = conj_universe(ctx);
    const struct conj *chosen = conj_universe(ctx);
    for (size_t k = 0; k < strand->n_points; k++) {
        const struct point_loop loop = strand->points[k];
        const struct aff value = aff_var(ctx, param_var(ctx, loop.name));
        ranges = conj_add(ctx, ranges, con_ge(value));
        ranges = conj_add(
            ctx, ranges, con_ge(aff_shift(ctx, aff_neg(value), num_from_int(ctx, loop.count - 1))));
        chosen =
            conj_add(ctx, chosen,
                     con_eq(aff_sub(ctx, value, aff_var(ctx, var_local(ctx, loop.coordinate)))));
    }
    const struct relation_part part = {NULL, strand->statement->tuple, set_from_conj(ctx, chosen)};
    loom_id *mark = id_keep_in_store(
        ctx, ctx_defer(ctx, loom_id_alloc(ctx, "points", (void *)strand), release_id));
    return tree_above(ctx, (struct tree){TREE_MARK, .mark = mark},
                      assuming(ctx, ranges, above(ctx, TREE_FILTER, &part, 1, tree_leaf(ctx))));
}

static const struct tree *with_fast_path(loom_ctx *ctx, strand_list strands)
{
    const struct fast_path *fast_path = strands.at[0].fast_path;
    for (size_t i = 0; i < strands.n; i++)
        strands.at[i].fast_path = NULL;
    const struct tree *body = subtree(ctx, strands, fast_path->position);
    const struct set *holds = set_from_conj(ctx, fast_path->condition);
    const struct tree *copies[2];
    for (size_t i = 0; i < 2; i++) {
        const struct relation_part part = {NULL, tuple_flat(ctx, NULL, fast_path->n_outer),
                                           i ? set_complement(ctx, holds) : holds};
        copies[i] =
            selecting(ctx, TREE_FILTER, strands, false, above(ctx, TREE_GUARD, &part, 1, body));
    }
    return tree_make(ctx, (struct tree){TREE_SEQUENCE, .n_children = 2, .children = copies});
}

static const struct band *band_at(loom_ctx *ctx, strand_list strands, size_t position)
{
    struct function *functions = STORE(ctx, struct function, strands.n);
    struct params params = {0};
    for (size_t i = 0; i < strands.n; i++) {
        const struct piece piece = {set_universe(ctx),
                                    strand_order_at(ctx, &strands.at[i], position)};
        functions[i] = (struct function){strands.at[i].statement->tuple, 1,
                                         store_copy(ctx, &piece, sizeof piece), NULL};
        params = params_add_aff(ctx, params, piece.value);
    }
    const struct member member = {strands.n, functions, .type = LOOP_ATOMIC};
    const struct band band = {1, store_copy(ctx, &member, sizeof member), .params = params};
    return store_copy(ctx, &band, sizeof band);
}

static const struct tree *subtree(loom_ctx *ctx, strand_list strands, size_t position)
{
    const struct strand *first = &strands.at[0];
    if (first->fast_path && first->fast_path->position == position)
        return with_fast_path(ctx, strands);
    if (strands.n == 1 && position >= first->order.n)
        return first->n_points ? point_tree(ctx, first) : tree_leaf(ctx);
    if (!strands_are_sequenced(strands, position))
        return tree_above(ctx, (struct tree){TREE_BAND, .band = band_at(ctx, strands, position)},
                          subtree(ctx, strands, position + 1));
    LIST(const struct tree *) children = {0};
    while (strands.n > 0) {
        const strand_list child = strands_take_first(ctx, &strands, position);
        LIST_PUSH(ctx, children,
                  selecting(ctx, TREE_FILTER, child, false, subtree(ctx, child, position + 1)));
    }
    if (children.n == 1)
        return children.at[0]->children[0];
    return tree_make(
        ctx, (struct tree){TREE_SEQUENCE, .n_children = children.n, .children = children.at});
}

loom_ast_node *loop_up_to(loom_id *iterator, loom_ast_expr *end, int64_t step, loom_ast_node *body)
{
    loom_ctx *ctx = iterator->ctx;
    loom_ast_expr *goes_on =
        expr_binary(loom_ast_expr_op_lt, loom_ast_expr_from_id(loom_id_copy(iterator)), end);
    return loom_ast_node_alloc_for(loom_id_copy(iterator), loom_ast_expr_from_si(ctx, 0), goes_on,
                                   loom_ast_expr_from_si(ctx, step), body);
}

static loom_ast_node *write_point_loops(loom_ast_node *mark, loom_ast_build *build, void *unused)
{
    (void)unused;
    loom_ctx *ctx = build->ctx;
    const struct strand *strand = mark->mark->user;
    loom_ast_node *node = loom_ast_node_copy(mark->children[0]);
    loom_ast_node_free(mark);
    for (size_t k = 0; k < strand->n_points; k++) {
        const struct point_loop loop = strand->points[k];
        node = loop_up_to(loop.name, loom_ast_expr_from_si(ctx, loop.count), 1, node);
        node = loom_ast_node_set_annotation(node, loom_id_copy(loop.name));
    }
    return node;
}

struct request {
    strand_list strands;
    struct scope scope;
    const struct conj *context;
};

static void *generate(loom_ctx *ctx, const void *data)
{
    const struct request *request = data;
    const strand_list strands = request->strands;
    struct statement *statements = STORE(ctx, struct statement, strands.n);
    for (size_t i = 0; i < strands.n; i++)
        statements[i] = *strands.at[i].statement;
    const struct tree *tree = strands.n ? subtree(ctx, strands, 0) : tree_leaf(ctx);
    tree = assuming(ctx, request->context, selecting(ctx, TREE_FILTER, strands, true, tree));
    const loom_kernel kernel = {ctx, .n_statements = strands.n, .statements = statements,
                                .schedule = selecting(ctx, TREE_DOMAIN, strands, false, tree)};
    loom_ast_build build = build_blank(ctx);
    build.scope.params = request->scope.params;
    build.scope.known = request->scope.known;
    build.hooks.after_each_mark.fn = write_point_loops;
    return loom_ast_node_copy(nest_generate_plain(ctx, &kernel, build));
}

loom_ast_node *strands_generate(loom_ctx *ctx, strand_list strands, struct scope scope,
                                const struct conj *context)
{
    struct options options = ctx->options;
    options.atomic_upper_bound = true;
    loom_ast_node *root = ctx_call_with(ctx, NULL, options, generate,
                                        &(const struct request){strands, scope, context});
    if (!root)
        ctx_unwind(ctx);
    ctx_store_own(ctx, root, nest_release);
    return root;
}
