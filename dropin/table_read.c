/* Reads a table as isl prints it: {a: { op: minus, args: [ { id: n } ] }, b: { val: 1 }} */
#include <isl/stream.h>
#include <string.h>

#include "ast.h"

/* Takes the next token if it is a word, and gives it as an id. */
static isl_id *read_word(isl_stream *s)
{
    isl_ctx *ctx = isl_stream_get_ctx(s);
    struct isl_token *token = isl_stream_next_token(s);
    const bool is_word = token && isl_token_get_type(token) != ISL_TOKEN_VALUE &&
                         isl_token_get_type(token) > ISL_TOKEN_UNKNOWN;
    char *word = is_word ? isl_token_get_str(ctx, token) : NULL;
    isl_id *id = word ? isl_id_alloc(ctx, word, NULL) : NULL;
    free(word);
    isl_token_free(token);
    return id;
}

/* The position of the next word among n names, or -1. */
static int read_choice(isl_stream *s, const char *(*name)(int position), int n)
{
    isl_id *word = read_word(s);
    int position = word ? n - 1 : -1;
    while (position >= 0 && strcmp(name(position), isl_id_get_name(word)) != 0)
        position--;
    isl_id_free(word);
    return position;
}

enum { KEY_ARGS = isl_ast_expr_int + 1, N_KEYS };

static const char *key_name(int key)
{
    static const char *const names[] = {[isl_ast_expr_op] = "op",
                                        [isl_ast_expr_id] = "id",
                                        [isl_ast_expr_int] = "val",
                                        [KEY_ARGS] = "args"};
    return names[key];
}

static const char *op_name(int op)
{
    return operator_name((enum isl_ast_expr_op_type)op);
}

static bool eat(isl_stream *s, int type)
{
    return isl_stream_eat_if_available(s, type) > 0;
}

static int read_key(isl_stream *s)
{
    const int key = read_choice(s, key_name, N_KEYS);
    return eat(s, ':') ? key : -1;
}

static bool takes(enum isl_ast_expr_op_type op, int n)
{
    switch (op) {
    case isl_ast_expr_op_minus:
    case isl_ast_expr_op_address_of:
        return n == 1;
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select:
        return n == 3;
    case isl_ast_expr_op_min:
    case isl_ast_expr_op_max:
    case isl_ast_expr_op_call:
    case isl_ast_expr_op_access:
        return n >= 1;
    default:
        return n == 2;
    }
}

static isl_ast_expr *read_expr(isl_stream *s);

static isl_ast_expr *read_operation(isl_stream *s)
{
    isl_ctx *ctx = isl_stream_get_ctx(s);
    const enum isl_ast_expr_op_type op = read_choice(s, op_name, N_OPERATORS);
    if (op < 0 || !eat(s, ',') || read_key(s) != KEY_ARGS || !eat(s, '['))
        return NULL;
    isl_ast_expr_list *args = isl_ast_expr_list_alloc(ctx, 2);
    do
        args = isl_ast_expr_list_add(args, read_expr(s));
    while (args && eat(s, ','));
    const isl_size n = isl_ast_expr_list_size(args);
    isl_ast_expr *expr = takes(op, n) && eat(s, ']') ? expr_start(ctx, op, n) : NULL;
    for (int i = 0; expr && i < n; i++)
        expr->args[i] = isl_ast_expr_list_get_at(args, i);
    isl_ast_expr_list_free(args);
    return expr;
}

static isl_ast_expr *read_expr(isl_stream *s)
{
    const int key = eat(s, '{') ? read_key(s) : -1;
    isl_ast_expr *expr = NULL;
    if (key == isl_ast_expr_op)
        expr = read_operation(s);
    else if (key == isl_ast_expr_id)
        expr = isl_ast_expr_from_id(read_word(s));
    else if (key == isl_ast_expr_int)
        expr = isl_ast_expr_from_val(isl_stream_read_val(s));
    return eat(s, '}') ? expr : isl_ast_expr_free(expr);
}

isl_id_to_ast_expr *isl_id_to_ast_expr_read_from_str(isl_ctx *ctx, const char *str)
{
    isl_stream *s = ctx && str ? isl_stream_new_str(ctx, str) : NULL;
    if (!s)
        return NULL;
    isl_id_to_ast_expr *table = eat(s, '{') ? isl_id_to_ast_expr_alloc(ctx, 0) : NULL;
    if (table && !eat(s, '}')) {
        do {
            isl_id *key = read_word(s);
            table = isl_id_to_ast_expr_set(table, key, eat(s, ':') ? read_expr(s) : NULL);
        } while (table && eat(s, ','));
        table = eat(s, '}') ? table : isl_id_to_ast_expr_free(table);
    }
    isl_stream_free(s);
    return table ? table : FAIL(ctx, isl_error_invalid, "the text is not a table of expressions");
}
