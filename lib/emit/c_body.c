#include "emit/c_body.h"

#include "text/c_expr.h"
#include "text/c_name.h"

static const struct typed *as_written(const struct typed *expr)
{
    return expr->op == OP_CONVERT ? expr->args[0] : expr;
}

static bool is_comparison(enum precedence precedence)
{
    return precedence == PRECEDENCE_EQUALITY || precedence == PRECEDENCE_ORDER;
}

static bool needs_parentheses(const struct typed *parent, size_t position)
{
    const enum typed_op op = as_written(parent->args[position])->op;
    const enum precedence outer = typed_precedence(parent->op);
    const enum precedence inner = typed_precedence(op);
    /* C needs none of these, but compilers warn without them. */
    if ((is_comparison(outer) && (is_comparison(inner) || op == OP_NOT)) ||
        (outer == PRECEDENCE_OR && inner == PRECEDENCE_AND))
        return true;
    if (inner != outer && inner < PRECEDENCE_PREFIX && parent->op >= OP_SHIFT_LEFT &&
        parent->op <= OP_BIT_OR)
        return true;
    if (inner != outer)
        return inner < outer;
    if (outer == PRECEDENCE_PREFIX)
        return op == parent->op && op == OP_NEGATE;
    return outer == PRECEDENCE_CHOICE ? position < 2 : position > 0;
}

static void put_argument(loom_printer *p, const struct typed *parent, size_t position,
                         const loom_ast_node *user)
{
    const bool enclosed = needs_parentheses(parent, position);
    put_text(p, enclosed ? "(" : "");
    put_c_typed(p, parent->args[position], user);
    put_text(p, enclosed ? ")" : "");
}

static void put_cast(loom_printer *p, enum scalar_type type)
{
    put_char(p, '(');
    put_text(p, type_name(type));
    put_char(p, ')');
}

/* The cast gives it the same type wherever the statement stands. */
static void put_coordinate(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    const loom_ast_expr *value = nest_operand(user, expr);
    put_cast(p, expr->type);
    put_text(p, value->n_args ? "(" : "");
    put_c_expr(p, value);
    put_text(p, value->n_args ? ")" : "");
}

static void put_element(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    const struct operand *operand = &nest_statement(user)->operands[expr->operand];
    const loom_ast_expr *access = nest_operand(user, expr);
    put_c_name(p, expr->argument->id);
    for (size_t k = 0; k < expr->n; k++) {
        put_char(p, '[');
        if (operand_is_opaque(operand, k))
            put_c_typed(p, expr->args[k], user);
        else
            put_c_expr(p, access->args[1 + k]);
        put_char(p, ']');
    }
}

static void put_call(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    put_text(p, expr->op == OP_CALL ? expr->text : "floord");
    for (size_t i = 0; i < expr->n; i++) {
        put_text(p, i ? ", " : "(");
        put_c_typed(p, expr->args[i], user);
    }
    put_char(p, ')');
}

static void put_operation(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    if (expr->op == OP_CAST)
        put_cast(p, expr->type);
    if (expr->n == 1)
        put_text(p, typed_symbol(expr->op));
    put_argument(p, expr, 0, user);
    for (size_t i = 1; i < expr->n; i++) {
        put_char(p, ' ');
        put_text(p, i == 1 ? typed_symbol(expr->op) : ":");
        put_char(p, ' ');
        put_argument(p, expr, i, user);
    }
}

void put_c_typed(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    expr = as_written(expr);
    switch (expr->op) {
    case OP_CONSTANT:
        put_text(p, expr->text);
        break;
    case OP_SCALAR:
        /* The loops have it as an int64_t. */
        if (user && type_is_integer(expr->type) && expr->type != TYPE_LONG)
            put_cast(p, expr->type);
        put_c_name(p, expr->argument->id);
        break;
    case OP_COORDINATE:
        put_coordinate(p, expr, user);
        break;
    case OP_ELEMENT:
        put_element(p, expr, user);
        break;
    case OP_CALL:
    case OP_FLOOR_DIV:
        put_call(p, expr, user);
        break;
    default:
        put_operation(p, expr, user);
    }
}

void put_c_body(loom_printer *p, const loom_ast_node *user)
{
    const struct statement *statement = nest_statement(user);
    const bool is_block = statement->n_assignments > 1 || statement->assignments[0].condition;
    if (is_block) {
        put_indent(p);
        put_text(p, "{\n");
    }
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        put_indent(p);
        put_text(p, is_block ? "  " : "");
        if (assignment->condition) {
            put_text(p, "if (");
            put_c_typed(p, assignment->condition, user);
            put_text(p, ") ");
        }
        put_c_typed(p, assignment->target, user);
        put_char(p, ' ');
        put_text(p, assignment->is_compound ? typed_symbol(assignment->op) : "");
        put_text(p, "= ");
        put_c_typed(p, assignment->value, user);
        put_text(p, ";\n");
    }
    if (is_block) {
        put_indent(p);
        put_text(p, "}\n");
    }
}
