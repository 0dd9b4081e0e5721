#include "expression.h"

#include "inlining.h"
#include "variables.h"

const char *write_mark(const struct writer *writer, const struct node *node)
{
    return writer->inlining
               ? ""
               : unit_format(writer->unit, "@%u:%u ", node->position.line, node->position.column);
}

static struct position position_for(const struct writer *writer, const struct node *node)
{
    return writer->inlining ? writer->inlining->position : node->position;
}

#define REFUSE(writer, node, ...) unit_fail((writer)->unit, position_for(writer, node), __VA_ARGS__)

void refuse_node(const struct writer *writer, const struct node *node)
{
    static const struct {
        enum CXCursorKind kind;
        const char *what;
    } kinds[] = {
        {CXCursor_WhileStmt, "a while loop"},
        {CXCursor_DoStmt, "a do loop"},
        {CXCursor_SwitchStmt, "a switch"},
        {CXCursor_CaseStmt, "a case label"},
        {CXCursor_DefaultStmt, "a default label"},
        {CXCursor_BreakStmt, "break"},
        {CXCursor_ReturnStmt, "return"},
        {CXCursor_GotoStmt, "goto"},
        {CXCursor_IndirectGotoStmt, "goto"},
        {CXCursor_GCCAsmStmt, "asm"},
        {CXCursor_MemberRefExpr, "a bit-field, or a member of a struct that is no variable,"},
        {CXCursor_StringLiteral, "a string"},
        {CXCursor_CompoundLiteralExpr, "a compound literal"},
        {CXCursor_StmtExpr, "a statement in an expression"},
        {CXCursor_UnaryExpr, "the size of an array of variable length"},
        {CXCursor_GenericSelectionExpr, "_Generic"},
        {CXCursor_InitListExpr, "this initializer"}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (kinds[i].kind == node->kind)
            REFUSE(writer, node, "%s cannot be modelled", kinds[i].what);
    REFUSE(writer, node, "this construct cannot be modelled");
}

/* Pointers and elements. */

static struct access with_subscripts(struct writer *writer, struct variable *array, name_list first,
                                     const char *last)
{
    struct access access = {.array = array};
    for (size_t k = 0; k < first.n; k++)
        LIST_PUSH(writer->unit, access.subscripts, first.at[k]);
    if (last)
        LIST_PUSH(writer->unit, access.subscripts, last);
    return access;
}

/* One of the two operands is a pointer, and the other an integer. */
static struct access write_sum(struct writer *writer, const struct node *node, bool subtracts)
{
    const size_t pointer = node->children.at[0]->type.axes.n ? 0 : 1;
    const struct access access = write_pointer(writer, node->children.at[pointer]);
    const char *offset = write_expr(writer, node->children.at[1 - pointer]);
    const char **last = &access.subscripts.at[access.subscripts.n - 1];
    *last = !**last && !subtracts
                ? offset
                : unit_format(writer->unit, "(long)(%s) %c (long)(%s)", **last ? *last : "0",
                              subtracts ? '-' : '+', offset);
    return access;
}

static bool is_access(const struct node *node)
{
    return node->kind == CXCursor_ArraySubscriptExpr || node->unary == CXUnaryOperator_Deref;
}

static struct access write_access(struct writer *writer, const struct node *node)
{
    return node->kind == CXCursor_ArraySubscriptExpr ? write_sum(writer, node, false)
                                                     : write_pointer(writer, node->children.at[0]);
}

struct access write_pointer(struct writer *writer, const struct node *node)
{
    node = node_bare(node);
    if (node_variable(node)) {
        struct variable *variable = region_variable(writer->unit, writer->region, node->declaration,
                                                    position_for(writer, node));
        if (variable->role == ROLE_ALIAS && !variable->alias.array)
            REFUSE(writer, node, "the pointer '%s' has no value yet", node->declaration->name);
        return variable->role == ROLE_ALIAS ? with_subscripts(writer, variable->alias.array,
                                                              variable->alias.subscripts, NULL)
                                            : with_subscripts(writer, variable, (name_list){0}, "");
    }
    if (is_access(node)) {
        const struct access row = write_access(writer, node);
        return with_subscripts(writer, row.array, row.subscripts, "");
    }
    if (node_is_binary(node, "+") || node_is_binary(node, "-"))
        return write_sum(writer, node, *node->text == '-');
    if (node->unary == CXUnaryOperator_AddrOf && is_access(node_bare(node->children.at[0])))
        return write_access(writer, node_bare(node->children.at[0]));
    if (node_target(node))
        REFUSE(writer, node, "this changes a pointer; use subscripts");
    if (node->kind == CXCursor_CStyleCastExpr || node->kind == CXCursor_ConditionalOperator ||
        node->kind == CXCursor_CallExpr || node->unary)
        REFUSE(writer, node, "it is not known which array this points into");
    refuse_node(writer, node);
}

static const char *write_element(struct writer *writer, const struct node *node)
{
    const struct declaration *size = region_size_element(writer->unit, writer->region, node);
    if (size)
        return region_variable(writer->unit, writer->region, size, node->position)->name;
    const struct access access = write_access(writer, node);
    const struct node *user = node->parent;
    while (user && user->kind == CXCursor_ParenExpr)
        user = user->parent;
    access.array->is_written |= user && node_target(user) && node_bare(node_target(user)) == node;
    text element = {0};
    text_print(writer->unit, &element, "%s", access.array->name);
    for (size_t k = 0; k < access.subscripts.n; k++)
        text_print(writer->unit, &element, "[%s]",
                   *access.subscripts.at[k] ? access.subscripts.at[k] : "0");
    return element.at;
}

/* Calls. */

static const struct node *argument_at(const struct node *call, size_t k)
{
    return call->children.at[1 + k];
}

const char *write_converted(struct writer *writer, const struct node *node, const struct type *type)
{
    const char *value = write_expr(writer, node);
    const char *element = node_bare(node)->type.element;
    return element && strcmp(element, type->element) == 0
               ? unit_format(writer->unit, "(%s)", value)
               : unit_format(writer->unit, "((%s)(%s))", type->element, value);
}

static void declare(struct writer *writer, const struct declaration *callee)
{
    text line = {0};
    text_print(writer->unit, &line, "%s %s(", callee->type.element, callee->name);
    for (size_t k = 0; k < callee->parameters.n; k++)
        text_print(writer->unit, &line, "%s%s", k ? ", " : "",
                   callee->parameters.at[k]->type.element);
    text_print(writer->unit, &writer->prototypes, "%s);\n", line.at);
}

/* libpolyloom knows the functions of <math.h>, and refuses those that are not declared to it. */
static const char *write_call(struct writer *writer, const struct node *call)
{
    static const char builtin[] = "__builtin_";
    const struct declaration *callee = node_variable(call->children.at[0]);
    const size_t n = call->children.n - 1;
    if (!callee || callee->storage != STORAGE_FUNCTION)
        REFUSE(writer, call, "a call through a pointer cannot be modelled");
    const bool is_builtin = strncmp(callee->name, builtin, strlen(builtin)) == 0;
    const char *name = callee->name + (is_builtin ? strlen(builtin) : 0);
    if (is_builtin && strcmp(name, "expect") == 0)
        return write_converted(writer, argument_at(call, 0), &call->type);
    const bool is_of_scalars = takes_scalars(callee) && callee->parameters.n == n;
    if (!is_builtin && can_inline(call, callee))
        return write_inlined(writer, call, callee);
    if (!is_builtin && !is_of_scalars &&
        (callee->is_const || strstr(callee->type.spelling, "long double")))
        REFUSE(writer, call, "'%s' takes or returns a type that is not supported", name);
    if (!is_builtin && !callee->is_const && (callee->is_users || !is_of_scalars))
        REFUSE(writer, call,
               "'%s' may have side effects: it is neither of <math.h> nor declared const", name);
    if (!is_builtin && callee->is_const)
        declare(writer, callee);
    text result = {0};
    text_print(writer->unit, &result, "%s(",
               is_builtin && strcmp(name, "isinf_sign") == 0 ? "isinf" : name);
    for (size_t k = 0; k < n; k++)
        text_print(writer->unit, &result, "%s%s", k ? ", " : "",
                   write_expr(writer, argument_at(call, k)));
    text_print(writer->unit, &result, ")");
    return result.at;
}

/* The rest. */

static const char *write_unary(struct writer *writer, const struct node *node)
{
    static const char *const symbols[] = {
        [CXUnaryOperator_PostInc] = "++", [CXUnaryOperator_PostDec] = "--",
        [CXUnaryOperator_PreInc] = "++",  [CXUnaryOperator_PreDec] = "--",
        [CXUnaryOperator_Plus] = "+ ",    [CXUnaryOperator_Minus] = "- ",
        [CXUnaryOperator_Not] = "~",      [CXUnaryOperator_LNot] = "!",
        [CXUnaryOperator_Extension] = ""};
    if (node->unary >= sizeof symbols / sizeof *symbols || !symbols[node->unary])
        refuse_node(writer, node);
    const char *operand = write_expr(writer, node->children.at[0]);
    const bool is_postfix = node->unary <= CXUnaryOperator_PostDec;
    return unit_format(writer->unit, "%s%s", is_postfix ? operand : symbols[node->unary],
                       is_postfix ? symbols[node->unary] : operand);
}

static const char *write_unmarked(struct writer *writer, const struct node *node)
{
    const struct node *const *children = node->children.at;
    const char *parts[3] = {0};
    switch (node->kind) {
    case NODE_LITERAL:
        return node->text;
    case CXCursor_DeclRefExpr:
        if (writer->inlining)
            return inlined_value(writer->inlining, node->declaration);
        return region_variable(writer->unit, writer->region, node->declaration, node->position)
            ->name;
    case CXCursor_ParenExpr:
        return unit_format(writer->unit, "(%s)", write_expr(writer, children[0]));
    case CXCursor_CStyleCastExpr:
        return unit_format(writer->unit, "(%s)%s", node->type.element,
                           write_expr(writer, children[node->children.n - 1]));
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_UnaryOperator:
        return is_access(node) ? write_element(writer, node) : write_unary(writer, node);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ConditionalOperator:
        for (size_t i = 0; i < node->children.n; i++)
            parts[i] = write_expr(writer, children[i]);
        return parts[2] ? unit_format(writer->unit, "%s ? %s : %s", parts[0], parts[1], parts[2])
                        : unit_format(writer->unit, "%s %s %s", parts[0], node->text, parts[1]);
    default:
        refuse_node(writer, node);
    }
}

const char *write_expr(struct writer *writer, const struct node *node)
{
    while (node->kind == CXCursor_UnexposedExpr && node->children.n == 1 &&
           type_is_scalar(&node->children.at[0]->type))
        node = node->children.at[0];
    if (node->kind == CXCursor_CallExpr)
        return unit_format(writer->unit, "%s%s", write_mark(writer, node),
                           write_call(writer, node));
    if (node->type.axes.n > 0) {
        write_pointer(writer, node);
        REFUSE(writer, node, "a pointer is used as a value");
    }
    if (node_bare(node)->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_StmtExpr)
        refuse_node(writer, node_bare(node));
    if (!node->type.element)
        REFUSE(writer, node, "the type %s is not supported", node->type.spelling);
    if (node->kind == CXCursor_UnexposedExpr && node->children.n == 1)
        return write_expr(writer, node->children.at[0]);
    const char *unmarked = write_unmarked(writer, node);
    return *unmarked == '@' ? unmarked
                            : unit_format(writer->unit, "%s%s", write_mark(writer, node), unmarked);
}
