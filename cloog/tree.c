#include "tree.h"

struct clast_stmt *tree_open(void)
{
    struct clast_stmt *tree = calloc(1, sizeof *tree);
    if (tree && (tree->ctx = loom_ctx_alloc()))
        return tree;
    free(tree);
    return NULL;
}

void tree_free(struct clast_stmt *tree)
{
    if (!tree)
        return;
    while (tree->newest) {
        struct node *node = tree->newest;
        tree->newest = node->older;
        free(node->marks.private_vars);
        free(node->marks.reduction_vars);
        free(node->marks.user_directive);
        loom_ast_expr_free(node->first);
        loom_ast_expr_free(node->last);
        loom_ast_build_free(node->build);
        free(node);
    }
    for (size_t i = 0; i < tree->n_variables; i++) {
        loom_id_free(tree->variables[i].id);
        free(tree->variables[i].name);
    }
    free(tree->variables);
    free(tree->depths);
    loom_scop_free(tree->scop);
    loom_ctx_free(tree->ctx);
    free(tree);
}

bool tree_fail(struct clast_stmt *tree, const char *cause)
{
    if (!cause && loom_ctx_last_error(tree->ctx) != loom_error_none)
        cause = loom_ctx_last_error_msg(tree->ctx);
    if (!*tree->failure)
        snprintf(tree->failure, sizeof tree->failure, "%s", cause ? cause : "out of memory");
    return false;
}

struct node *tree_add_node(struct clast_stmt *tree, enum node_kind kind)
{
    struct node *node = calloc(1, sizeof *node);
    if (!node) {
        tree_fail(tree, NULL);
        return NULL;
    }
    node->kind = kind;
    node->older = tree->newest;
    return tree->newest = node;
}

size_t tree_find_variable(const struct clast_stmt *tree, const loom_id *id)
{
    size_t i = 0;
    while (i < tree->n_variables && tree->variables[i].id != id)
        i++;
    return i;
}

bool nodes_contain(const struct node *list, bool (*test)(const struct node *node, const void *data),
                   const void *data)
{
    for (; list; list = list->next)
        if (test(list, data) || nodes_contain(list->body, test, data))
            return true;
    return false;
}

static bool calls(const struct node *node, const void *statement)
{
    return node->kind == NODE_CALL && node->statement == *(const int *)statement;
}

static bool calls_another(const struct node *node, const void *data)
{
    const ClastFilter *filter = data;
    for (int i = 0; i < filter->nstmts_filter; i++)
        if (calls(node, &filter->stmts_filter[i]))
            return false;
    return node->kind == NODE_CALL;
}

static bool matches(const struct node *loop, const ClastFilter *filter)
{
    if (filter->iter && strcmp(filter->iter, loop->marks.iterator) != 0)
        return false;
    if (!filter->stmts_filter)
        return true;
    for (int i = 0; filter->filter_type == exact && i < filter->nstmts_filter; i++)
        if (!nodes_contain(loop->body, calls, &filter->stmts_filter[i]))
            return false;
    return !nodes_contain(loop->body, calls_another, filter);
}

void tree_filter(struct node *list, const ClastFilter *filter,
                 void (*visit)(struct clast_for *loop, void *data), void *data)
{
    for (; list; list = list->next) {
        if (list->kind == NODE_LOOP && matches(list, filter))
            visit(&list->marks, data);
        tree_filter(list->body, filter, visit, data);
    }
}
