#include "generate.h"

#include "loop_types.h"
#include "variables.h"

CloogOptions default_options(void)
{
    return (CloogOptions){
        .f = 1, .l = -1, .stop = -1, .first_unroll = -1, .esp = 1, .fsp = 1, .otl = 1};
}

static int last_depth(const CloogOptions *options)
{
    int depth = options->ls && options->fs_ls_size > 0 ? 0 : options->l;
    for (int i = 0; options->ls && i < options->fs_ls_size && depth >= 0; i++) {
        const int own = options->ls[i] == -1 ? options->l : options->ls[i];
        depth = own < 0 || own > depth ? own : depth;
    }
    /* As in CLooG, a later first depth makes the scattering's length the last. */
    return options->f > 1 || options->f < 0 ? 0 : depth;
}

bool tree_read(struct clast_stmt *tree, const char *text, size_t length,
               const CloogOptions *options)
{
    loom_scop_free(tree->scop);
    tree->scop = loom_scop_read(tree->ctx, text, length, options->name, last_depth(options));
    return tree->scop || tree_fail(tree, NULL);
}

static bool fits_64_bits(loom_ast_expr *expr)
{
    if (loom_ast_expr_get_type(expr) == loom_ast_expr_int) {
        loom_val *value = loom_ast_expr_int_get_val(expr);
        const bool fits =
            loom_val_fits_si(value) == loom_bool_true && loom_val_get_num_si(value) != INT64_MIN;
        loom_val_free(value);
        return fits;
    }
    bool fits = true;
    if (loom_ast_expr_get_type(expr) == loom_ast_expr_op)
        for (int i = 0; fits && i < loom_ast_expr_op_get_n_arg(expr); i++) {
            loom_ast_expr *arg = loom_ast_expr_op_get_arg(expr, i);
            fits = fits_64_bits(arg);
            loom_ast_expr_free(arg);
        }
    return fits;
}

/* Returns expr, after tree_fail if it cannot be printed. */
static loom_ast_expr *checked(struct clast_stmt *tree, loom_ast_expr *expr)
{
    if (!expr)
        tree_fail(tree, NULL);
    else if (!fits_64_bits(expr))
        tree_fail(tree, "the code needs a constant that does not fit 64 bits");
    return expr;
}

/* Takes expr, which is an id. */
static loom_id *id_of(loom_ast_expr *expr)
{
    loom_id *id = loom_ast_expr_id_get_id(expr);
    loom_ast_expr_free(expr);
    return id;
}

/* Takes expr. */
static int64_t value_of(loom_ast_expr *expr)
{
    loom_val *value = loom_ast_expr_int_get_val(expr);
    const int64_t result = loom_val_get_num_si(value);
    loom_val_free(value);
    loom_ast_expr_free(expr);
    return result;
}

static loom_ast_expr *last_value(struct clast_stmt *tree, loom_ast_node *loop)
{
    loom_ast_expr_list *bounds = loom_ast_node_for_get_upper_bounds(loop);
    const int n = loom_ast_expr_list_size(bounds);
    loom_ast_expr **args = n > 1 ? calloc((size_t)n, sizeof(loom_ast_expr *)) : NULL;
    loom_ast_expr *last = n == 1 ? loom_ast_expr_list_get_at(bounds, 0) : NULL;
    for (int i = 0; args && i < n; i++)
        args[i] = loom_ast_expr_list_get_at(bounds, i);
    if (args)
        last = loom_ast_expr_alloc_op(tree->ctx, loom_ast_expr_op_min, n, args);
    free(args);
    loom_ast_expr_list_free(bounds);
    return n == 0 ? NULL : checked(tree, last);
}

static struct node **convert(struct clast_stmt *tree, loom_ast_node *ast, struct node **link);

static void convert_loop(struct clast_stmt *tree, loom_ast_node *ast, struct node *node)
{
    node->variable = variable_of(tree, id_of(loom_ast_node_for_get_iterator(ast)));
    if (*tree->failure)
        return;
    node->marks.iterator = tree->variables[node->variable].name;
    node->first = checked(tree, loom_ast_node_for_get_init(ast));
    if (loom_ast_node_for_is_degenerate(ast) == loom_bool_true) {
        node->kind = NODE_ASSIGN;
    } else {
        node->last = last_value(tree, ast);
        node->step = value_of(checked(tree, loom_ast_node_for_get_inc(ast)));
    }
    convert(tree, loom_ast_node_for_get_body(ast), &node->body);
}

static void convert_call(struct clast_stmt *tree, loom_ast_node *ast, struct node *node)
{
    node->first = checked(tree, loom_ast_node_user_get_expr(ast));
    loom_id *name = id_of(loom_ast_expr_op_get_arg(node->first, 0));
    loom_id *annotation = loom_ast_node_get_annotation(ast);
    if (name && annotation) {
        node->statement = statement_number(name);
        node->build = loom_ast_build_copy(*(loom_ast_build **)loom_id_get_user(annotation));
    } else {
        tree_fail(tree, NULL);
    }
    loom_id_free(name);
    loom_id_free(annotation);
}

static struct node **convert_block(struct clast_stmt *tree, loom_ast_node *ast, struct node **link)
{
    loom_ast_node_list *children = loom_ast_node_block_get_children(ast);
    if (!children)
        tree_fail(tree, NULL);
    for (int i = 0; i < loom_ast_node_list_size(children); i++)
        link = convert(tree, loom_ast_node_list_get_at(children, i), link);
    loom_ast_node_list_free(children);
    return link;
}

/* Takes ast, and appends its nodes at link. Returns the link after them. */
static struct node **convert(struct clast_stmt *tree, loom_ast_node *ast, struct node **link)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(ast);
    if (!ast || *tree->failure) {
        tree_fail(tree, NULL);
    } else if (type == loom_ast_node_block) {
        link = convert_block(tree, ast, link);
    } else if ((*link = tree_add_node(tree, type == loom_ast_node_for  ? NODE_LOOP
                                            : type == loom_ast_node_if ? NODE_GUARD
                                                                       : NODE_CALL))) {
        struct node *node = *link;
        link = &node->next;
        if (node->kind == NODE_LOOP) {
            convert_loop(tree, ast, node);
        } else if (node->kind == NODE_CALL) {
            convert_call(tree, ast, node);
        } else {
            node->first = checked(tree, loom_ast_node_if_get_cond(ast));
            convert(tree, loom_ast_node_if_get_then_node(ast), &node->body);
        }
    }
    loom_ast_node_free(ast);
    return link;
}

static void free_build(void *cell)
{
    loom_ast_build_free(*(loom_ast_build **)cell);
    free(cell);
}

static loom_ast_node *keep_build(loom_ast_node *call, loom_ast_build *build, void *user)
{
    (void)user;
    /* Calls may share a build, and ids with one pointer would be one object. */
    loom_ast_build **cell = malloc(sizeof(loom_ast_build *));
    loom_id *id = cell ? loom_id_alloc(loom_ast_build_get_ctx(build), NULL, cell) : NULL;
    if (id)
        *cell = loom_ast_build_copy(build);
    else
        free(cell);
    return loom_ast_node_set_annotation(call, loom_id_set_free_user(id, free_build));
}

struct marking {
    struct clast_stmt *tree;
    const loom_scop_loop *entry;
};

static void mark_loop(struct clast_for *loop, void *data)
{
    const struct marking *marking = data;
    const loom_scop_loop *entry = marking->entry;
    loop->parallel |= (entry->is_parallel ? CLAST_PARALLEL_OMP : 0) |
                      (entry->is_vector ? CLAST_PARALLEL_VEC : 0) |
                      (entry->directive ? CLAST_PARALLEL_USER : 0);
    if (entry->private_names && !loop->private_vars &&
        !(loop->private_vars = strdup(entry->private_names)))
        tree_fail(marking->tree, NULL);
    if (entry->directive && !loop->user_directive &&
        !(loop->user_directive = strdup(entry->directive)))
        tree_fail(marking->tree, NULL);
}

static bool has_chosen_depths(const CloogOptions *options)
{
    for (int i = 0; options->fs && i < options->fs_ls_size; i++)
        if (options->fs[i] != -1)
            return true;
    return options->f > 1;
}

bool tree_generate(struct clast_stmt *tree, const CloogOptions *options, bool knows_iterators)
{
    const loom_scop *scop = tree->scop;
    loom_options_set_ast_build_allow_else(tree->ctx, 0);
    loom_options_set_ast_build_allow_or(tree->ctx, 0);
    /*
     * Inside tiles it pays to split loops also where only inner bounds leave a statement out. From
     * the outermost loop on, that would multiply the code.
     */
    if (has_chosen_depths(options))
        loom_options_set_ast_build_separation_bounds(tree->ctx,
                                                     LOOM_AST_BUILD_SEPARATION_BOUNDS_IMPLICIT);
    /* A marked loop must run over the values of its dimension. */
    loom_options_set_ast_build_scale_strides(tree->ctx, 0);
    loom_ast_build *build = loom_ast_build_from_context(loom_set_copy(scop->context));
    build = loom_ast_build_set_iterators(build, name_dimensions(tree, knows_iterators));
    build = loom_ast_build_set_at_each_domain(build, keep_build, NULL);
    convert(tree, build ? generate_with_depths(tree, build, options) : NULL, &tree->code);
    loom_ast_build_free(build);

    for (size_t i = 0; i < scop->n_loops && !*tree->failure; i++) {
        struct marking marking = {tree, &scop->loops[i]};
        const ClastFilter filter = {dimension_name(tree, marking.entry->name),
                                    marking.entry->statements, (int)marking.entry->n_statements,
                                    subset};
        tree_filter(tree->code, &filter, mark_loop, &marking);
    }
    return !*tree->failure;
}
