#include "print_expr.h"

#include <inttypes.h>

/* From the loosest to the tightest. */
enum binding { BIND_ANY, BIND_LOGIC, BIND_COMPARE, BIND_SUM, BIND_PRODUCT, BIND_ATOM };

/* Where an expression stands. */
struct slot {
    enum binding least;    /* anything looser needs parentheses */
    bool follows_operator; /* so it must not start with a minus */
    bool is_integer;       /* some callers define floord by floor(), which gives a double */
};

static const struct {
    const char *c, *fortran;
    enum binding binding;
} infixes[] = {
    [loom_ast_expr_op_and] = {" && ", " .AND. ", BIND_LOGIC},
    [loom_ast_expr_op_and_then] = {" && ", " .AND. ", BIND_LOGIC},
    [loom_ast_expr_op_or] = {" || ", " .OR. ", BIND_LOGIC},
    [loom_ast_expr_op_or_else] = {" || ", " .OR. ", BIND_LOGIC},
    [loom_ast_expr_op_add] = {"+", "+", BIND_SUM},
    [loom_ast_expr_op_sub] = {"-", "-", BIND_SUM},
    [loom_ast_expr_op_mul] = {"*", "*", BIND_PRODUCT},
    [loom_ast_expr_op_div] = {"/", "/", BIND_PRODUCT},
    [loom_ast_expr_op_pdiv_q] = {"/", "/", BIND_PRODUCT},
    [loom_ast_expr_op_pdiv_r] = {"%", NULL, BIND_PRODUCT},
    [loom_ast_expr_op_zdiv_r] = {"%", NULL, BIND_PRODUCT},
    [loom_ast_expr_op_eq] = {" == ", " == ", BIND_COMPARE},
    [loom_ast_expr_op_le] = {" <= ", " <= ", BIND_COMPARE},
    [loom_ast_expr_op_lt] = {" < ", " < ", BIND_COMPARE},
    [loom_ast_expr_op_ge] = {" >= ", " >= ", BIND_COMPARE},
    [loom_ast_expr_op_gt] = {" > ", " > ", BIND_COMPARE},
};

static void put_expr(struct writer *writer, loom_ast_expr *expr, struct slot slot);

static void put_arg(struct writer *writer, loom_ast_expr *expr, int position, struct slot slot)
{
    loom_ast_expr *arg = loom_ast_expr_op_get_arg(expr, position);
    put_expr(writer, arg, slot);
    loom_ast_expr_free(arg);
}

static void put_if(const struct writer *writer, bool condition, char c)
{
    if (condition)
        fputc(c, writer->out);
}

static void put_int(struct writer *writer, loom_ast_expr *expr, struct slot slot)
{
    loom_val *val = loom_ast_expr_int_get_val(expr);
    const int64_t value = loom_val_get_num_si(val);
    writer->failed |= !val;
    loom_val_free(val);
    const bool is_enclosed = value < 0 && slot.follows_operator;
    put_if(writer, is_enclosed, '(');
    fprintf(writer->out, "%" PRId64 "%s", value,
            writer->is_fortran && imaxabs(value) > INT32_MAX ? "_8" : "");
    put_if(writer, is_enclosed, ')');
}

static void put_id(const struct writer *writer, loom_ast_expr *expr, struct slot slot)
{
    const struct clast_stmt *tree = writer->tree;
    loom_id *id = loom_ast_expr_id_get_id(expr);
    const size_t variable = tree_find_variable(tree, id);
    if (variable == tree->n_variables)
        fputs(loom_id_get_name(id), writer->out);
    else if (writer->offsets[variable] == 0)
        fputs(tree->variables[variable].name, writer->out);
    else
        fprintf(writer->out, slot.least > BIND_SUM ? "(%s+%" PRId64 ")" : "%s+%" PRId64,
                tree->variables[variable].name, writer->offsets[variable]);
    loom_id_free(id);
}

/* In halves, since a macro writes each argument twice. */
static void put_extremum(struct writer *writer, loom_ast_expr *expr, int first, int n,
                         bool is_integer)
{
    if (n == 1) {
        put_arg(writer, expr, first, (struct slot){.is_integer = is_integer});
        return;
    }
    const bool is_min = loom_ast_expr_op_get_type(expr) == loom_ast_expr_op_min;
    fputs(writer->is_fortran ? (is_min ? "MIN(" : "MAX(") : (is_min ? "min(" : "max("),
          writer->out);
    put_extremum(writer, expr, first, n - n / 2, is_integer);
    fputc(',', writer->out);
    put_extremum(writer, expr, first + n - n / 2, n / 2, is_integer);
    fputc(')', writer->out);
}

/* In the pattern, @1 is argument 1 where it stands alone, and $1 where it is an operand. */
static void put_pattern(struct writer *writer, loom_ast_expr *expr, const char *pattern,
                        bool is_integer)
{
    for (; *pattern; pattern++) {
        if (*pattern != '@' && *pattern != '$') {
            fputc(*pattern, writer->out);
            continue;
        }
        const bool is_operand = *pattern++ == '$';
        put_arg(writer, expr, *pattern - '0',
                (struct slot){is_operand ? BIND_ATOM : BIND_ANY, is_operand, is_integer});
    }
}

static void put_infix(struct writer *writer, loom_ast_expr *expr, struct slot slot)
{
    const enum loom_ast_expr_op_type op = loom_ast_expr_op_get_type(expr);
    const enum binding binding = infixes[op].binding;
    const bool is_enclosed = binding < slot.least;
    struct slot left = {binding, slot.follows_operator && !is_enclosed,
                        slot.is_integer || (binding == BIND_PRODUCT && op != loom_ast_expr_op_mul)};
    struct slot right = {binding + 1, binding >= BIND_SUM, slot.is_integer};
    if (binding == BIND_LOGIC) {
        loom_ast_expr *first = loom_ast_expr_op_get_arg(expr, 0);
        const bool is_chain = loom_ast_expr_get_type(first) == loom_ast_expr_op &&
                              loom_ast_expr_op_get_type(first) == op;
        loom_ast_expr_free(first);
        right.least = BIND_SUM;
        left.least = is_chain ? BIND_LOGIC : BIND_SUM;
    }
    put_if(writer, is_enclosed, '(');
    put_arg(writer, expr, 0, left);
    fputs(writer->is_fortran ? infixes[op].fortran : infixes[op].c, writer->out);
    put_arg(writer, expr, 1, right);
    put_if(writer, is_enclosed, ')');
}

/* NULL for an infix operator. */
static const char *pattern_of(enum loom_ast_expr_op_type op, bool is_fortran, struct slot slot)
{
    switch (op) {
    case loom_ast_expr_op_minus:
        return slot.follows_operator || slot.least > BIND_SUM ? "(-$0)" : "-$0";
    case loom_ast_expr_op_fdiv_q:
        if (is_fortran)
            return "(($0-MODULO(@0,@1))/$1)";
        return slot.is_integer ? "($0/$1-($0%$1<0))" : "floord(@0,@1)";
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        return is_fortran ? "MOD(@0,@1)" : NULL;
    case loom_ast_expr_op_cond:
    case loom_ast_expr_op_select:
        return is_fortran ? "MERGE(@1,@2,@0)" : "($0 ? $1 : $2)";
    default:
        return NULL;
    }
}

static void put_expr(struct writer *writer, loom_ast_expr *expr, struct slot slot)
{
    const enum loom_ast_expr_type type = loom_ast_expr_get_type(expr);
    if (type != loom_ast_expr_op) {
        if (type == loom_ast_expr_id)
            put_id(writer, expr, slot);
        else
            put_int(writer, expr, slot);
        return;
    }
    const enum loom_ast_expr_op_type op = loom_ast_expr_op_get_type(expr);
    const char *pattern = pattern_of(op, writer->is_fortran, slot);
    if (pattern)
        put_pattern(writer, expr, pattern, slot.is_integer);
    else if (op == loom_ast_expr_op_min || op == loom_ast_expr_op_max)
        put_extremum(writer, expr, 0, loom_ast_expr_op_get_n_arg(expr), slot.is_integer);
    else
        put_infix(writer, expr, slot);
}

void print_bound(struct writer *writer, loom_ast_expr *expr)
{
    put_expr(writer, expr, (struct slot){BIND_SUM, false, false});
}

void print_condition(struct writer *writer, loom_ast_expr *expr)
{
    put_expr(writer, expr, (struct slot){BIND_ANY, false, false});
    if (loom_ast_expr_get_type(expr) == loom_ast_expr_int && writer->is_fortran)
        fputs(" /= 0", writer->out);
}

void print_argument(struct writer *writer, loom_ast_expr *expr, bool is_enclosed)
{
    put_expr(writer, expr, (struct slot){is_enclosed ? BIND_ATOM : BIND_SUM, is_enclosed, true});
}
