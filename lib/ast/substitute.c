/* Tables from ids to expressions, and substitution by them. */
#include "ast/expr.h"
#include "base/list.h"

/* A table is a list in which each id, as an expression, is followed by its replacement. */
static struct list *entries(loom_id_to_ast_expr *table)
{
    return (struct list *)table;
}

/* The position of the replacement, or 0 if there is none. */
static size_t find(const struct list *list, const loom_id *id)
{
    for (size_t i = 0; i < list->n; i += 2)
        if (((const loom_ast_expr *)list->at[i])->id == id)
            return i + 1;
    return 0;
}

loom_id_to_ast_expr *loom_id_to_ast_expr_alloc(loom_ctx *ctx, int capacity)
{
    return (loom_id_to_ast_expr *)loom_ast_expr_list_alloc(ctx, capacity);
}

loom_id_to_ast_expr *loom_id_to_ast_expr_copy(loom_id_to_ast_expr *table)
{
    return (loom_id_to_ast_expr *)list_copy(entries(table));
}

loom_id_to_ast_expr *loom_id_to_ast_expr_free(loom_id_to_ast_expr *table)
{
    return (loom_id_to_ast_expr *)list_free(entries(table));
}

loom_id_to_ast_expr *loom_id_to_ast_expr_set(loom_id_to_ast_expr *table, loom_id *id,
                                             loom_ast_expr *expr)
{
    const size_t position = table && expr ? find(entries(table), id) : 0;
    if (!position) {
        loom_ast_expr_list *list =
            loom_ast_expr_list_add((loom_ast_expr_list *)table, loom_ast_expr_from_id(id));
        return (loom_id_to_ast_expr *)loom_ast_expr_list_add(list, expr);
    }
    loom_id_free(id);
    struct list *list = list_own(entries(table), 0);
    loom_ast_expr_free(list ? list->at[position] : expr);
    if (list)
        list->at[position] = expr;
    return (loom_id_to_ast_expr *)list;
}

loom_bool loom_id_to_ast_expr_has(loom_id_to_ast_expr *table, loom_id *id)
{
    return table && id ? (loom_bool)(find(entries(table), id) != 0) : loom_bool_error;
}

loom_ast_expr *loom_id_to_ast_expr_get(loom_id_to_ast_expr *table, loom_id *id)
{
    const size_t position = table ? find(entries(table), id) : 0;
    if (table && id && !position)
        ctx_error(id->ctx, loom_error_invalid, "the table has no entry for '%s'",
                  id->name ? id->name : "");
    loom_id_free(id);
    return position ? loom_ast_expr_copy(entries(table)->at[position]) : NULL;
}

static loom_ast_expr *substituted(loom_ast_expr *expr, const struct list *list)
{
    if (expr->type != loom_ast_expr_op) {
        const size_t position = expr->type == loom_ast_expr_id ? find(list, expr->id) : 0;
        return loom_ast_expr_copy(position ? list->at[position] : expr);
    }
    loom_ast_expr *result = expr_start(expr->ctx, expr->op, expr->n_args);
    for (unsigned i = 0; result && i < expr->n_args; i++)
        result->args[i] = substituted(expr->args[i], list);
    return expr_finish(result);
}

loom_ast_expr *loom_ast_expr_substitute_ids(loom_ast_expr *expr, loom_id_to_ast_expr *replacements)
{
    loom_ast_expr *result = expr && replacements ? substituted(expr, entries(replacements)) : NULL;
    loom_ast_expr_free(expr);
    loom_id_to_ast_expr_free(replacements);
    return result;
}
