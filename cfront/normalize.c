/* Writes a region as a C function that needs no preprocessor, and whose arguments are its
 * variables. */
#include <stdint.h>

#include "expression.h"
#include "variables.h"

enum { MAX_INITIALIZED = 1024 };

/* Finding the statements. */

static bool is_label(const struct node *node)
{
    return node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
           node->kind == CXCursor_DefaultStmt;
}

static const struct node *holder_of(const struct node *node)
{
    do
        node = node->parent;
    while (is_label(node));
    return node;
}

static void collect_statements(struct unit *unit, struct region *region, const struct node *node)
{
    for (size_t i = 0; i < node->children.n; i++) {
        const struct node *child = node->children.at[i];
        if (region_has(region, child->begin) && child->end <= region->end)
            LIST_PUSH(unit, region->statements, child);
        else if (region_has(region, child->begin) ||
                 (child->kind == CXCursor_CompoundStmt && child->begin < region->begin &&
                  child->end > region->begin && child->end <= region->end))
            unit_fail(unit, child->position,
                      "this statement lies partly in the region and partly outside");
        else if (child->begin < region->begin && child->end >= region->begin &&
                 child->end != SIZE_MAX)
            collect_statements(unit, region, child);
        else if (child->begin == SIZE_MAX && region->has_directives &&
                 node->kind == CXCursor_CompoundStmt)
            unit_fail(unit, region->position,
                      "statements from an included file cannot be modelled");
    }
}

static void find_statements(struct unit *unit, struct region *region)
{
    collect_statements(unit, region, region->function->root);
    for (size_t i = 0; i < region->statements.n; i++) {
        const struct node *statement = region->statements.at[i];
        const struct node *holder = holder_of(statement);
        const bool is_body =
            (holder->kind == CXCursor_IfStmt && statement != holder->children.at[0]) ||
            (node_is_loop(holder) &&
             statement ==
                 holder->children.at[holder->kind == CXCursor_DoStmt ? 0 : holder->children.n - 1]);
        if (holder != holder_of(region->statements.at[0]) ||
            (holder->kind != CXCursor_CompoundStmt && (i > 0 || !is_body)))
            unit_fail(unit, statement->position,
                      "the region must consist of whole statements of one block");
    }
}

static const struct node *find_kind(const struct node *node, enum CXCursorKind kind,
                                    const char *text)
{
    const struct node *found =
        node->kind == kind && (!text || strcmp(node->text, text) == 0) ? node : NULL;
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = find_kind(node->children.at[i], kind, text);
    return found;
}

static void mention_all(struct writer *writer, const struct node *node)
{
    const struct declaration *named = node->declaration;
    /* A compiler warns only of what the file itself declares, and of a function's typedefs. */
    if (named && named->offset < writer->region->begin &&
        (named->storage != STORAGE_FUNCTION || named->is_users) &&
        (named->storage != STORAGE_TYPEDEF ||
         named->offset > writer->region->function->root->begin))
        region_mention(writer->unit, writer->region, named);
    for (size_t i = 0; i < node->children.n; i++)
        mention_all(writer, node->children.at[i]);
}

/* Declarations. */

static bool is_literal(const struct node *node)
{
    node = node_bare(node);
    return node->kind == (enum CXCursorKind)NODE_LITERAL ||
           (node->kind == CXCursor_BinaryOperator && is_literal(node->children.at[0]) &&
            is_literal(node->children.at[1]));
}

/* Whether it is affine in variables that still have the values that gave the array its size. */
static bool is_plain_size(const struct region *region, const struct node *node)
{
    if (!node || !type_is_integer(&node->type))
        return false;
    const struct node *const *children = node->children.at;
    if (node->kind == CXCursor_ParenExpr || node->kind == CXCursor_UnexposedExpr)
        return node->children.n == 1 && is_plain_size(region, children[0]);
    if (node->kind != CXCursor_BinaryOperator)
        return is_literal(node) ||
               (node_variable(node) && is_constant_at(region, node->declaration));
    const bool is_linear =
        node_is_binary(node, "+") || node_is_binary(node, "-") ||
        (node_is_binary(node, "*") && (is_literal(children[0]) || is_literal(children[1]))) ||
        (node_is_binary(node, "/") && is_literal(children[1]));
    return is_linear && is_plain_size(region, children[0]) && is_plain_size(region, children[1]);
}

static const char *write_size(struct writer *writer, const struct variable *array, size_t k)
{
    struct unit *unit = writer->unit;
    const struct declaration *declaration = array->declaration;
    const struct axis axis = declaration->type.axes.at[k];
    if (axis.size != VARIABLE_SIZE)
        return axis.size > 0 ? unit_format(unit, "%lld", axis.size) : "";
    if (is_plain_size(writer->region, axis.expr) || (array->role == ROLE_INNER && axis.expr))
        return write_expr(writer, axis.expr);
    if (array->role == ROLE_INNER)
        unit_fail(unit, declaration->position, "the size of '%s' must stand in its declaration",
                  declaration->name);
    if (k == 0 && !is_object(declaration))
        return "";
    const char *part = declaration->name;
    for (size_t i = 0; i < k; i++)
        part = unit_format(unit, "%s[0]", part);
    struct variable *size = region_invent(
        unit, writer->region, unit_format(unit, "%s_size%zu", array->name, k), ROLE_VALUE);
    size->outside = unit_format(unit, "(long)(sizeof %s / sizeof %s[0])", part, part);
    return size->name;
}

static const char *write_declarator(struct writer *writer, const struct variable *variable,
                                    const char *qualifier)
{
    text result = {0};
    text_print(writer->unit, &result, "%s %s", variable->declaration->type.element, variable->name);
    for (size_t k = 0; k < variable->declaration->type.axes.n; k++)
        text_print(writer->unit, &result, "[%s%s]", k ? "" : qualifier,
                   write_size(writer, variable, k));
    return result.at;
}

/* list is NULL for zeros. */
static void write_initializer(struct writer *writer, text *out, const struct declaration *array,
                              const char *element, size_t k, const struct node *list)
{
    const struct type *type = &array->type;
    if (k == type->axes.n) {
        text_print(writer->unit, out, "%s = %s, ", element, list ? write_expr(writer, list) : "0");
        return;
    }
    const bool is_zero = list && list->kind == CXCursor_InitListExpr && list->children.n == 1 &&
                         is_literal(list->children.at[0]) &&
                         strcmp(node_bare(list->children.at[0])->text, "0") == 0;
    if (list && list->kind != CXCursor_InitListExpr)
        unit_fail(writer->unit, list->position,
                  "this initializer cannot be modelled; give each row its braces");
    for (size_t i = 0; i < (size_t)type->axes.at[k].size; i++) {
        const struct node *part =
            list && !is_zero && i < list->children.n ? list->children.at[i] : NULL;
        if (part && part->kind == CXCursor_UnexposedExpr && part->children.n != 1)
            refuse_node(writer, list);
        write_initializer(writer, out, array, unit_format(writer->unit, "%s[%zu]", element, i),
                          k + 1, part);
    }
}

/* Its subscripts are computed here, since their variables may change before it is used. */
static void write_alias(struct writer *writer, text *out, struct variable *pointer)
{
    struct unit *unit = writer->unit;
    const struct declaration *declaration = pointer->declaration;
    const struct access access = write_pointer(writer, declaration->init);
    const struct type *whole = &access.array->declaration->type;
    if (strcmp(whole->element, declaration->type.element) != 0 ||
        whole->axes.n + 1 != access.subscripts.n + declaration->type.axes.n)
        unit_fail(unit, declaration->position, "'%s' has another type than what it points into",
                  declaration->name);
    bool is_start = access.subscripts.n > 1;
    for (size_t k = 0; k < access.subscripts.n; k++) {
        const char **subscript = &access.subscripts.at[k];
        const char *space = strchr(*subscript, ' ');
        is_start = is_start && (!**subscript || (space && strcmp(space, " 0") == 0));
        if (!**subscript)
            continue;
        const char *name = region_invent(unit, writer->region,
                                         unit_format(unit, "%s_at", pointer->name), ROLE_INNER)
                               ->name;
        text_print(unit, out, "long %s = %s; ", name, *subscript);
        *subscript = name;
    }
    if (is_start && whole->n_pointers + whole->is_array < 2)
        unit_fail(unit, declaration->position, "'%s' may run across the rows of '%s'",
                  declaration->name, access.array->declaration->name);
    pointer->alias = access;
}

static void write_declaration(struct writer *writer, text *out, const struct node *node)
{
    struct unit *unit = writer->unit;
    const struct declaration *declaration = node->declaration;
    struct variable *variable = region_variable(unit, writer->region, declaration, node->position);
    if (!region_has(writer->region, declaration->offset))
        unit_fail(unit, node->position, "'%s' is static or extern; declare it before the region",
                  declaration->name);
    if (variable->role == ROLE_ALIAS) {
        write_alias(writer, out, variable);
        return;
    }
    if (!variable->is_exported)
        text_print(unit, out, "%s; ", write_declarator(writer, variable, ""));
    if (!declaration->init)
        return;
    long long n_elements = 1;
    for (size_t k = 0; k < declaration->type.axes.n; k++)
        if (declaration->type.axes.at[k].size <= 0 ||
            declaration->type.axes.at[k].size > MAX_INITIALIZED ||
            (n_elements *= declaration->type.axes.at[k].size) > MAX_INITIALIZED)
            unit_fail(unit, declaration->position,
                      "an array with an initializer may have at most %d elements in a region",
                      MAX_INITIALIZED);
    write_initializer(writer, out, declaration, variable->name, 0, declaration->init);
    out->n -= strlen(", ");
    text_print(unit, out, "; ");
}

/* Statements. */

static void write_statement(struct writer *writer, text *out, const struct node *node);

static const char *write_effects(struct writer *writer, const struct node *node)
{
    node = node_bare(node);
    if (node_is_binary(node, ",")) {
        const char *first = write_effects(writer, node->children.at[0]);
        return unit_format(writer->unit, "%s, %s", first,
                           write_effects(writer, node->children.at[1]));
    }
    if (node->kind != CXCursor_CStyleCastExpr || strcmp(node->type.spelling, "void") != 0)
        return write_expr(writer, node);
    node = node->children.at[node->children.n - 1];
    return node_variable(node) ? "0" : write_effects(writer, node);
}

static bool is_test(const struct node *node)
{
    node = node_bare(node);
    return node->kind == CXCursor_BinaryOperator && strpbrk(node->text, "<>!&|") != NULL;
}

/* libclang leaves out the clauses that are empty, so their forms must tell which those are. */
static void write_for(struct writer *writer, text *out, const struct node *node)
{
    struct unit *unit = writer->unit;
    const struct node *const *clauses = node->children.at;
    const size_t n = node->children.n - 1;
    size_t test = n == 3 ? 1 : 0;
    while (n < 3 && test < n && !is_test(clauses[test]))
        test++;
    if (test == n || test > 1 || n - test > 2)
        unit_fail(unit, node->position, "the loop has no condition that compares its iterator");
    /* Declarations become several statements, so they stand before the loop, in a block. */
    const bool declares = test > 0 && clauses[0]->kind == CXCursor_DeclStmt;
    const char *first = test > 0 && !declares ? write_effects(writer, clauses[0]) : "";
    if (declares) {
        text_print(unit, out, "{ ");
        write_statement(writer, out, clauses[0]);
    }
    const struct node *label = node->parent->kind == CXCursor_LabelStmt ? node->parent : NULL;
    if (label && declares)
        text_print(unit, out, "%s: ", label->text);
    text_print(unit, out, "%sfor (%s; %s; ", write_mark(writer, node), first,
               write_expr(writer, clauses[test]));
    text_print(unit, out, "%s)\n", test + 1 < n ? write_effects(writer, clauses[test + 1]) : "");
    write_statement(writer, out, clauses[n]);
    text_print(unit, out, "%s", declares ? "}\n" : "");
}

static void write_labelled(struct writer *writer, text *out, const struct node *node)
{
    const struct node *jump =
        find_kind(writer->region->function->root, CXCursor_LabelRef, node->text);
    const struct node *statement = node->children.at[node->children.n - 1];
    if (jump)
        unit_fail(writer->unit, jump->position, "a jump into the region cannot be modelled");
    if (statement->kind != CXCursor_ForStmt || statement->children.at[0]->kind != CXCursor_DeclStmt)
        text_print(writer->unit, out, "%s: ", node->text);
    write_statement(writer, out, statement);
}

/* As in macros. */
static bool runs_once(const struct node *loop)
{
    const struct node *test = node_bare(loop->children.at[1]);
    return test->kind == (enum CXCursorKind)NODE_LITERAL && strcmp(test->text, "0") == 0 &&
           !find_kind(loop, CXCursor_ContinueStmt, NULL);
}

static void write_statement(struct writer *writer, text *out, const struct node *node)
{
    struct unit *unit = writer->unit;
    const struct node *const *children = node->children.at;
    text_print(unit, out, "%s", write_mark(writer, node));
    switch (node->kind) {
    case CXCursor_CompoundStmt:
        text_print(unit, out, "{\n");
        for (size_t i = 0; i < node->children.n; i++)
            write_statement(writer, out, children[i]);
        text_print(unit, out, "}\n");
        break;
    case CXCursor_DeclStmt:
        for (size_t i = 0; i < node->children.n; i++)
            if (children[i]->kind == CXCursor_VarDecl)
                write_declaration(writer, out, children[i]);
            else if (holder_of(node) == holder_of(writer->region->statements.at[0]))
                unit_fail(unit, children[i]->position,
                          "declare this type or function before the region");
        break;
    case CXCursor_IfStmt:
        text_print(unit, out, "if (%s)\n", write_expr(writer, children[0]));
        for (size_t i = 1; i < node->children.n; i++) {
            text_print(unit, out, "%s{", i > 1 ? "else " : "");
            write_statement(writer, out, children[i]);
            text_print(unit, out, "}\n");
        }
        break;
    case CXCursor_ForStmt:
        write_for(writer, out, node);
        break;
    case CXCursor_LabelStmt:
        write_labelled(writer, out, node);
        break;
    case CXCursor_NullStmt:
    case CXCursor_ContinueStmt:
        text_print(unit, out, "%s;\n", node->kind == CXCursor_ContinueStmt ? "continue" : "");
        break;
    case CXCursor_UnexposedStmt: /* one with an attribute, as from #pragma unroll */
    case CXCursor_DoStmt:
        if (node->kind == CXCursor_DoStmt ? !runs_once(node) : node->children.n != 1)
            refuse_node(writer, node);
        write_statement(writer, out, children[0]);
        break;
    default:
        if (!node->type.spelling)
            refuse_node(writer, node);
        text_print(unit, out, "%s;\n", write_effects(writer, node));
    }
}

/* The function. */

static const char *write_argument(struct writer *writer, const struct variable *variable)
{
    const struct declaration *declaration = variable->declaration;
    if (!declaration)
        return unit_format(writer->unit, "long %s", variable->name);
    const char *element = declaration->type.element;
    if (declaration->whole && variable->role != ROLE_ARRAY)
        return unit_format(writer->unit, variable->role == ROLE_VALUE ? "aliased %s %s" : "%s &%s",
                           element, variable->name);
    if (variable->role == ROLE_VALUE)
        return unit_format(writer->unit, "%s%s %s", variable->has_address ? "extern " : "", element,
                           variable->name);
    if (variable->role == ROLE_REFERENCE)
        return unit_format(writer->unit,
                           variable->has_address ? "extern %s &%s" : "%s &restrict %s", element,
                           variable->name);
    const char *constness = variable->is_written ? "" : "const ";
    if (declaration->type.n_pointers + declaration->type.is_array > 1)
        return unit_format(writer->unit, "%s%s **%s", constness, element, variable->name);
    const bool is_apart = variable->is_exported || is_restricted(writer->region, declaration);
    return unit_format(writer->unit, "%s%s%s", is_object(declaration) ? "extern " : "", constness,
                       write_declarator(writer, variable, is_apart ? "restrict " : ""));
}

static void check_exports(struct unit *unit, const struct region *region)
{
    for (size_t i = 0; i < region->variables.n; i++)
        for (size_t k = 0; region->variables.at[i]->is_exported && k < region->variables.n; k++) {
            const struct declaration *exported = region->variables.at[i]->declaration;
            const struct declaration *other = region->variables.at[k]->declaration;
            if (other && !region_has(region, other->offset) &&
                strcmp(other->name, exported->name) == 0)
                unit_fail(unit, exported->position,
                          "the region uses two variables '%s', and this one outlives it",
                          other->name);
        }
}

void region_normalize(struct unit *unit, struct region *region)
{
    if (!region->function)
        unit_fail(unit, region->position, "the region does not lie within one function");
    if (region->shared_work.line)
        unit_fail(unit, region->shared_work, "this OpenMP directive cannot be modelled");
    find_statements(unit, region);
    struct writer writer = {.unit = unit, .region = region};
    text body = {0};
    text locals = {0};
    text arguments[2] = {0}; /* the values come first, since sizes refer to them */
    for (size_t i = 0; i < region->statements.n; i++) {
        mention_all(&writer, region->statements.at[i]);
        write_statement(&writer, &body, region->statements.at[i]);
    }
    check_exports(unit, region);
    /* Sizes add variables, which may have been mentioned already; so the values are listed last. */
    for (size_t group = 2; group-- > 0;)
        for (size_t i = 0; i < region->variables.n; i++) {
            const struct variable *variable = region->variables.at[i];
            if (variable->role == ROLE_LOCAL && group)
                text_print(unit, &locals, "%s;\n", write_declarator(&writer, variable, ""));
            if (variable_is_argument(variable) && group == (variable->role != ROLE_VALUE))
                text_print(unit, &arguments[group], ", %s", write_argument(&writer, variable));
        }
    text_print(unit, &arguments[0], "%s", arguments[1].at ? arguments[1].at : "");
    region->kernel =
        unit_format(unit, "@%u:%u %svoid %s(%s)\n{\n%s%s}\n", region->position.line,
                    region->position.column, writer.prototypes.at ? writer.prototypes.at : "",
                    region->name, arguments[0].at + (arguments[0].n ? strlen(", ") : 0),
                    locals.at ? locals.at : "", body.at ? body.at : "");
}
