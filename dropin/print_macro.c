/* The spelling of operators, and the macros for those that C lacks. */
#include <string.h>

#include "print.h"

static const struct {
    const char *name, *c;
} operators[N_OPERATORS] = {
#define OPERATOR(name, c) [isl_ast_expr_op_##name] = {#name, c}
    OPERATOR(and, "&&"),     OPERATOR(and_then, "&&"),  OPERATOR(or, "||"),
    OPERATOR(or_else, "||"), OPERATOR(max, "max"),      OPERATOR(min, "min"),
    OPERATOR(minus, "-"),    OPERATOR(add, "+"),        OPERATOR(sub, "-"),
    OPERATOR(mul, "*"),      OPERATOR(div, "/"),        OPERATOR(fdiv_q, "floord"),
    OPERATOR(pdiv_q, "/"),   OPERATOR(pdiv_r, "%"),     OPERATOR(zdiv_r, "%"),
    OPERATOR(cond, "?"),     OPERATOR(select, "?"),     OPERATOR(eq, "=="),
    OPERATOR(le, "<="),      OPERATOR(lt, "<"),         OPERATOR(ge, ">="),
    OPERATOR(gt, ">"),       OPERATOR(call, ""),        OPERATOR(access, ""),
    OPERATOR(member, "."),   OPERATOR(address_of, "&"),
};

static const struct {
    enum isl_ast_expr_op_type op;
    const char *definition;
} macros[] = {
    {isl_ast_expr_op_min, "(a, b) ((a) < (b) ? (a) : (b))"},
    {isl_ast_expr_op_max, "(a, b) ((a) > (b) ? (a) : (b))"},
    {isl_ast_expr_op_fdiv_q, "(n, d) ((n) / (d) - ((n) % (d) < 0))"},
};

enum { N_MACROS = sizeof macros / sizeof *macros };

const char *operator_name(enum isl_ast_expr_op_type op)
{
    return operators[op].name;
}

const char *spell(const struct spelling *spelling, enum isl_ast_expr_op_type op)
{
    return spelling && spelling->names[op] ? spelling->names[op] : operators[op].c;
}

static isl_id *note_key(isl_ctx *ctx)
{
    return isl_id_alloc(ctx, "polyloom spelling", NULL);
}

static struct spelling *find_spelling(isl_printer *p)
{
    isl_id *key = p ? note_key(isl_printer_get_ctx(p)) : NULL;
    isl_id *note =
        key && isl_printer_has_note(p, key) > 0 ? isl_printer_get_note(p, isl_id_copy(key)) : NULL;
    struct spelling *spelling = isl_id_get_user(note);
    isl_id_free(note);
    isl_id_free(key);
    return spelling;
}

const struct spelling *spelling_of(isl_printer *p)
{
    return find_spelling(p);
}

static void free_spelling(void *data)
{
    struct spelling *spelling = data;
    for (int op = 0; op < N_OPERATORS; op++)
        free(spelling->names[op]);
    free(spelling);
}

/* Gives the printer a spelling if it has none. Frees the printer if the result is NULL. */
static struct spelling *need_spelling(isl_printer **p)
{
    struct spelling *spelling = find_spelling(*p);
    if (spelling || !*p)
        return spelling;
    isl_ctx *ctx = isl_printer_get_ctx(*p);
    spelling = isl_calloc_type(ctx, struct spelling);
    isl_id *note = spelling ? isl_id_alloc(ctx, NULL, spelling) : NULL;
    if (!note)
        free(spelling);
    *p = isl_printer_set_note(*p, note_key(ctx), isl_id_set_free_user(note, free_spelling));
    return *p && note ? spelling : NULL;
}

isl_printer *isl_ast_expr_op_type_set_print_name(isl_printer *p, enum isl_ast_expr_op_type type,
                                                 const char *name)
{
    struct spelling *spelling = need_spelling(&p);
    if (!spelling || !name)
        return isl_printer_free(p);
    if (type < 0 || (int)type >= N_OPERATORS) {
        (void)FAIL(isl_printer_get_ctx(p), isl_error_invalid, "there is no such operator");
        return isl_printer_free(p);
    }
    free(spelling->names[type]);
    spelling->names[type] = strdup(name);
    return spelling->names[type] ? p : isl_printer_free(p);
}

isl_printer *isl_ast_expr_op_type_print_macro(enum isl_ast_expr_op_type type, isl_printer *p)
{
    int macro = 0;
    while (macro < N_MACROS && macros[macro].op != type)
        macro++;
    struct spelling *spelling = macro < N_MACROS ? need_spelling(&p) : NULL;
    if (!spelling)
        return p;
    if (isl_options_get_ast_print_macro_once(isl_printer_get_ctx(p))) {
        if (spelling->is_defined[type])
            return p;
        spelling->is_defined[type] = true;
    }
    p = isl_printer_print_str(isl_printer_start_line(p), "#define ");
    p = p ? isl_printer_print_str(p, spell(spelling, type)) : NULL;
    return isl_printer_end_line(isl_printer_print_str(p, macros[macro].definition));
}

/* Sets of operators, with bit 1 << op for each. */
static unsigned expr_operators(const isl_ast_expr *expr)
{
    unsigned found = expr && expr->type == isl_ast_expr_op ? 1U << expr->op : 0;
    for (int i = 0; expr && i < expr->n_args; i++)
        found |= expr_operators(expr->args[i]);
    return found;
}

static unsigned node_operators(const isl_ast_node *node)
{
    unsigned found = 0;
    for (int i = 0; i < N_PARTS; i++)
        found |= expr_operators(node->parts[i]);
    for (int i = 0; i < node->n_children; i++)
        found |= node_operators(node->children[i]);
    return found;
}

/* As in isl, only the operators that need a macro are visited. */
static isl_stat foreach_macro(unsigned found, operator_visitor *fn, void *user)
{
    for (int i = 0; i < N_MACROS; i++)
        if ((found >> macros[i].op & 1) && fn(macros[i].op, user) < 0)
            return isl_stat_error;
    return isl_stat_ok;
}

isl_stat isl_ast_expr_foreach_ast_expr_op_type(isl_ast_expr *expr, operator_visitor *fn, void *user)
{
    return expr ? foreach_macro(expr_operators(expr), fn, user) : isl_stat_error;
}

isl_stat isl_ast_node_foreach_ast_expr_op_type(isl_ast_node *node, operator_visitor *fn, void *user)
{
    return node ? foreach_macro(node_operators(node), fn, user) : isl_stat_error;
}

static isl_stat define_macro(enum isl_ast_expr_op_type type, void *data)
{
    isl_printer **p = data;
    *p = isl_ast_expr_op_type_print_macro(type, *p);
    return isl_stat_ok;
}

isl_printer *isl_ast_expr_print_macros(isl_ast_expr *expr, isl_printer *p)
{
    const isl_stat stat = isl_ast_expr_foreach_ast_expr_op_type(expr, define_macro, &p);
    return stat < 0 ? isl_printer_free(p) : p;
}

isl_printer *isl_ast_node_print_macros(isl_ast_node *node, isl_printer *p)
{
    const isl_stat stat = isl_ast_node_foreach_ast_expr_op_type(node, define_macro, &p);
    return stat < 0 ? isl_printer_free(p) : p;
}
