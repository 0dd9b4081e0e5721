#include "emit/c_body.h"

#include "text/c_expr.h"
#include "text/c_name.h"

static const struct typed *as_written(const struct typed *expr)
{
    return expr->op == OP_CONVERT ? expr->args[0] : expr;
}

static bool needs_parentheses(const struct typed *parent, size_t position)
{
    const enum typed_op op = as_written(parent->args[position])->op;
    const enum precedence outer = typed_precedence(parent->op);
    const enum precedence inner = typed_precedence(op);
    /* C needs none of these, but compilers warn without them. */
    if ((precedence_compares(outer) && (precedence_compares(inner) || op == OP_NOT)) ||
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
                         const struct c_view *view)
{
    const bool enclosed = needs_parentheses(parent, position);
    put_text(p, enclosed ? "(" : "");
    put_c_viewed(p, parent->args[position], view);
    put_text(p, enclosed ? ")" : "");
}

static void put_cast(loom_printer *p, enum scalar_type type)
{
    put_char(p, '(');
    put_text(p, type_name(type));
    put_char(p, ')');
}

void put_viewed_name(loom_printer *p, const loom_id *name, const struct c_view *view)
{
    if (view->is_kernel_file)
        put_text(p, name->name);
    else
        put_c_name(p, name);
}

/* The cast gives it the same type wherever the statement stands. */
static void put_coordinate(loom_printer *p, const struct typed *expr, enum scalar_type type,
                           const struct c_view *view)
{
    if (!view->user) {
        put_text(p, view->coordinates ? view->coordinates[expr->position] : "");
        return;
    }
    const loom_ast_expr *value = nest_operand(view->user, expr);
    put_cast(p, type);
    put_text(p, value->n_args ? "(" : "");
    put_c_expr(p, value);
    put_text(p, value->n_args ? ")" : "");
}

static void put_element(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    const loom_ast_node *user = view->user;
    put_viewed_name(p, expr->argument->id, view);
    for (size_t k = 0; k < expr->n; k++) {
        put_char(p, '[');
        if (!user || operand_is_opaque(&nest_statement(user)->operands[expr->operand], k))
            put_c_viewed(p, expr->args[k], view);
        else
            put_c_expr(p, nest_operand(user, expr)->args[1 + k]);
        put_char(p, ']');
    }
}

/* Written out, so that it needs no macro. */
static void put_floor(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    for (size_t k = 0; k < 2; k++) {
        put_text(p, "((");
        put_c_viewed(p, expr->args[0], view);
        put_text(p, k ? ") % " : ") / ");
        put_c_viewed(p, expr->args[1], view);
        put_text(p, k ? " < 0))" : " - ");
    }
}

static void put_call(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    if (expr->op == OP_FLOOR_DIV && !view->is_kernel_file) {
        put_floor(p, expr, view);
        return;
    }
    put_text(p, expr->op == OP_CALL ? expr->text : "floord");
    for (size_t i = 0; i < expr->n; i++) {
        put_text(p, i ? ", " : "(");
        put_c_viewed(p, expr->args[i], view);
    }
    put_char(p, ')');
}

static void put_operation(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    if (expr->op == OP_CAST && view->user && expr->args[0]->op == OP_COORDINATE) {
        put_coordinate(p, expr->args[0], expr->type, view);
        return;
    }
    if (expr->op == OP_CAST)
        put_cast(p, expr->type);
    if (expr->n == 1)
        put_text(p, typed_symbol(expr->op));
    put_argument(p, expr, 0, view);
    for (size_t i = 1; i < expr->n; i++) {
        put_char(p, ' ');
        put_text(p, i == 1 ? typed_symbol(expr->op) : ":");
        put_char(p, ' ');
        put_argument(p, expr, i, view);
    }
}

static void put_scalar(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    if (view->is_in_prototype && expr->argument->value) {
        put_text(p, "(int64_t)(");
        put_c_viewed(p, expr->argument->value, &(const struct c_view){.has_wide_scalars = true});
        put_char(p, ')');
        return;
    }
    if (view->has_wide_scalars && type_is_integer(expr->type) && expr->type != TYPE_LONG)
        put_cast(p, expr->type);
    put_viewed_name(p, expr->argument->id, view);
}

void put_c_viewed(loom_printer *p, const struct typed *expr, const struct c_view *view)
{
    expr = as_written(expr);
    switch (expr->op) {
    case OP_CONSTANT:
        put_text(p, expr->text);
        break;
    case OP_SCALAR:
        put_scalar(p, expr, view);
        break;
    case OP_COORDINATE:
        put_coordinate(p, expr, expr->type, view);
        break;
    case OP_ELEMENT:
        put_element(p, expr, view);
        break;
    case OP_CALL:
    case OP_FLOOR_DIV:
        put_call(p, expr, view);
        break;
    default:
        put_operation(p, expr, view);
    }
}

void put_c_typed(loom_printer *p, const struct typed *expr, const loom_ast_node *user)
{
    put_c_viewed(p, expr, &(const struct c_view){user, .has_wide_scalars = user != NULL});
}

void put_c_assignment(loom_printer *p, const struct assignment *assignment,
                      const struct c_view *view)
{
    if (assignment->condition) {
        put_text(p, "if (");
        put_c_viewed(p, assignment->condition, view);
        put_text(p, ") ");
    }
    put_c_viewed(p, assignment->target, view);
    put_char(p, ' ');
    put_text(p, assignment->is_compound ? typed_symbol(assignment->op) : "");
    put_text(p, "= ");
    put_c_viewed(p, assignment->value, view);
    put_text(p, ";\n");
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
        put_indent(p);
        put_text(p, is_block ? "  " : "");
        put_c_assignment(p, &statement->assignments[i],
                         &(const struct c_view){user, .has_wide_scalars = true});
    }
    if (is_block) {
        put_indent(p);
        put_text(p, "}\n");
    }
}
