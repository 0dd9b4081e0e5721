#include "inlining.h"

enum { MAX_CALL_DEPTH = 8, MAX_STATEMENTS = 64, MAX_INLINED_BYTES = 1 << 16 };

/* The latest comes first. */
struct binding {
    const struct declaration *variable;
    const char *value;
    const struct binding *next;
};

/* Which functions qualify. */

static bool is_simple_function(const struct declaration *callee, unsigned depth);

static bool is_own_scalar(const struct declaration *variable)
{
    return variable && type_is_scalar(&variable->type) &&
           (variable->storage == STORAGE_PARAMETER || variable->storage == STORAGE_AUTOMATIC);
}

static bool has_effects(const struct node *node)
{
    bool found = node_target(node);
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = has_effects(node->children.at[i]);
    return found;
}

static bool is_simple_value(const struct node *node, unsigned depth)
{
    const struct declaration *named = node->kind == CXCursor_DeclRefExpr ? node->declaration : NULL;
    bool result = !node_target(node);
    if (named && named->storage == STORAGE_FUNCTION)
        result = named->is_const || !named->is_users || is_simple_function(named, depth + 1);
    else if (named)
        result = is_own_scalar(named);
    for (size_t i = 0; result && i < node->children.n; i++)
        result = is_simple_value(node->children.at[i], depth);
    return result;
}

static bool is_simple_statement(const struct node *node, unsigned depth, size_t *count)
{
    const struct node *const *children = node->children.at;
    if (++*count > MAX_STATEMENTS)
        return false;
    if (node->kind == CXCursor_ReturnStmt)
        return node->children.n == 1 && is_simple_value(children[0], depth);
    if (node->kind == CXCursor_VarDecl)
        return is_own_scalar(node->declaration) &&
               (!node->declaration->init || is_simple_value(node->declaration->init, depth));
    if (node_target(node) && !node->unary)
        return is_own_scalar(node_variable(children[0])) && is_simple_value(children[1], depth);
    const bool is_if = node->kind == CXCursor_IfStmt;
    bool result = is_if ? is_simple_value(children[0], depth)
                        : node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt;
    for (size_t i = is_if; result && i < node->children.n; i++)
        result = is_simple_statement(children[i], depth, count);
    return result;
}

static bool is_simple_function(const struct declaration *callee, unsigned depth)
{
    return callee->init && depth < MAX_CALL_DEPTH &&
           is_simple_statement(callee->init, depth, &(size_t){0});
}

bool can_inline(const struct node *call, const struct declaration *callee)
{
    return call->children.n == 1 + callee->parameters.n && !has_effects(call) &&
           is_simple_function(callee, 0);
}

/* Writing the result. */

/* The statements that are still to run: the children of node from next on, and then those of outer.
 */
struct remainder {
    const struct node *node;
    size_t next;
    const struct remainder *outer;
};

const char *inlined_value(const struct inlining *inlining, const struct declaration *variable)
{
    const struct binding *binding = inlining->bindings;
    while (binding && binding->variable != variable)
        binding = binding->next;
    return binding ? binding->value : "0";
}

static const char *checked(const struct writer *writer, struct position position, const char *value)
{
    if (strlen(value) > MAX_INLINED_BYTES)
        unit_fail(writer->unit, position, "this call is too large to be inlined");
    return value;
}

static void bind_value(struct writer *writer, struct inlining *inlining,
                       const struct declaration *variable, const char *value)
{
    struct binding *binding = unit_alloc(writer->unit, sizeof *binding);
    *binding =
        (struct binding){variable, checked(writer, inlining->position, value), inlining->bindings};
    inlining->bindings = binding;
}

static void bind_assigned(struct writer *writer, struct inlining *inlining, const struct node *node)
{
    const struct declaration *variable = node_variable(node->children.at[0]);
    const struct node *value = node->children.at[1];
    bind_value(writer, inlining, variable,
               node_is_binary(node, "=")
                   ? write_converted(writer, value, &variable->type)
                   : unit_format(writer->unit, "((%s)(%s %.*s (%s)))", variable->type.element,
                                 inlined_value(inlining, variable), (int)strlen(node->text) - 1,
                                 node->text, write_expr(writer, value)));
}

/* What the function returns after node, which may be NULL, and rest. Bindings end with the path. */
static const char *write_result(struct writer *writer, struct inlining inlining,
                                const struct node *node, const struct remainder *rest)
{
    writer->inlining = &inlining;
    if (!node && !rest)
        unit_fail(writer->unit, inlining.position, "'%s' may end without a value",
                  inlining.callee->name);
    const char *result = NULL;
    if (!node && rest->next == rest->node->children.n) {
        result = write_result(writer, inlining, NULL, rest->outer);
    } else if (!node) {
        result = write_result(writer, inlining, rest->node->children.at[rest->next],
                              &(struct remainder){rest->node, rest->next + 1, rest->outer});
    } else if (node->kind == CXCursor_ReturnStmt) {
        result = write_converted(writer, node->children.at[0], &inlining.callee->type);
    } else if (node->kind == CXCursor_IfStmt) {
        const char *test = write_expr(writer, node->children.at[0]);
        const char *first = write_result(writer, inlining, node->children.at[1], rest);
        const char *second = write_result(writer, inlining,
                                          node->children.n > 2 ? node->children.at[2] : NULL, rest);
        result = unit_format(writer->unit, "((%s) ? %s : %s)", test, first, second);
    } else if (node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt) {
        result = write_result(writer, inlining, NULL, &(struct remainder){node, 0, rest});
    } else {
        const struct declaration *declared = node->declaration;
        if (!declared)
            bind_assigned(writer, &inlining, node);
        else if (declared->init)
            bind_value(writer, &inlining, declared,
                       write_converted(writer, declared->init, &declared->type));
        result = write_result(writer, inlining, NULL, rest);
    }
    writer->inlining = NULL;
    return checked(writer, inlining.position, result);
}

const char *write_inlined(struct writer *writer, const struct node *call,
                          const struct declaration *callee)
{
    const struct inlining *outer = writer->inlining;
    struct inlining inlining = {outer ? outer->position : call->position, callee, NULL};
    for (size_t k = 0; k < callee->parameters.n; k++) {
        const struct declaration *parameter = callee->parameters.at[k];
        bind_value(writer, &inlining, parameter,
                   write_converted(writer, call->children.at[1 + k], &parameter->type));
    }
    const char *result = write_result(writer, inlining, callee->init, NULL);
    writer->inlining = outer;
    return result;
}
