#include "variables.h"

#include <strings.h>

#include "liveness.h"

typedef bool node_test(const struct node *node, const struct declaration *declaration);

enum side { INSIDE = 1, OUTSIDE = 2, ANYWHERE = 3 };

static bool occurs_below(const struct node *node, const struct region *region, enum side side,
                         node_test *test, const struct declaration *declaration)
{
    bool found =
        (side & (region_has(region, node->begin) ? INSIDE : OUTSIDE)) && test(node, declaration);
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = occurs_below(node->children.at[i], region, side, test, declaration);
    return found;
}

static bool occurs(const struct region *region, enum side side, node_test *test,
                   const struct declaration *declaration)
{
    return occurs_below(region->function->root, region, side, test, declaration);
}

static bool names(const struct node *node, const struct declaration *declaration)
{
    return node->declaration == declaration && node->kind != CXCursor_VarDecl;
}

static bool assigns(const struct node *node, const struct declaration *declaration)
{
    return node_variable(node_target(node)) == declaration;
}

/* An operand of asm may be written too. */
static bool takes_address(const struct node *node, const struct declaration *declaration)
{
    const bool takes = node->unary == CXUnaryOperator_AddrOf || node->kind == CXCursor_GCCAsmStmt;
    for (size_t i = 0; takes && i < node->children.n; i++)
        if (node_bare(node->children.at[i])->declaration == declaration)
            return true;
    return false;
}

/* Whether node may make another variable of the same name, or one that hides it. */
static bool declares_namesake(const struct node *node, const struct declaration *declaration)
{
    return node->kind == CXCursor_VarDecl && node->declaration != declaration &&
           node->declaration->offset > declaration->offset &&
           strcmp(node->declaration->name, declaration->name) == 0;
}

static bool may_change(const struct region *region, const struct declaration *declaration)
{
    return declaration->storage == STORAGE_STATIC ||
           occurs(region, ANYWHERE, assigns, declaration) ||
           occurs(region, ANYWHERE, takes_address, declaration);
}

bool is_constant_at(const struct region *region, const struct declaration *declaration)
{
    return !region_has(region, declaration->offset) && !may_change(region, declaration) &&
           !occurs(region, ANYWHERE, declares_namesake, declaration);
}

bool is_object(const struct declaration *declaration)
{
    return declaration->type.is_array && declaration->storage != STORAGE_PARAMETER &&
           !declaration->whole;
}

/* A pointer that is computed from a restrict one may reach the same elements. */
bool is_restricted(const struct region *region, const struct declaration *declaration)
{
    bool result = declaration->type.is_restrict;
    for (size_t i = 0; result && i < region->variables.n; i++) {
        const struct declaration *other = region->variables.at[i]->declaration;
        const enum role role = region->variables.at[i]->role;
        if (!other)
            continue;
        const bool is_part = other->whole && role != ROLE_MENTIONED;
        other = is_part && role != ROLE_ARRAY ? other->whole : other;
        if ((role == ROLE_ARRAY || is_part) && !other->type.is_restrict && !is_object(other))
            result = other->storage == STORAGE_PARAMETER && !may_change(region, other);
    }
    return result;
}

/* The keywords of sets, and names that mean something in a kernel. */
static bool is_reserved(const char *name)
{
    static const char *const words[] = {
        "and",    "or",    "not",    "mod",     "min",  "max",    "floor",   "ceil",
        "floord", "ceild", "exists", "implies", "true", "false",  "infty",   "infinity",
        "nan",    "rat",   "linux",  "unix",    "asm",  "typeof", "huge_val"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    return false;
}

/* Variables that are declared in the region keep their scopes, so they may share a name. */
static const char *free_name(struct unit *unit, const struct region *region, const char *hint,
                             bool is_inner)
{
    char *name = unit_format(unit, "%s", hint);
    char *end = name;
    /* The signs in p->n and sizes[0] become one underscore. */
    for (const char *at = name; *at; at++)
        if (!strchr("->.[]*", *at))
            *end++ = (char)(is_name_character(*at) ? *at : 'u');
        else if (!strchr(">]*", *at))
            *end++ = '_';
    *end = '\0';
    if (is_reserved(name))
        name = unit_format(unit, "%s_", name);
    for (size_t i = 0; i < region->variables.n; i++) {
        const struct variable *other = region->variables.at[i];
        const bool is_namesake = is_inner && other->role == ROLE_INNER && other->declaration &&
                                 strcmp(other->declaration->name, hint) == 0;
        if (is_namesake)
            return other->name;
        if (other->role != ROLE_MENTIONED && strcmp(other->name, name) == 0)
            return free_name(unit, region, unit_format(unit, "%s_", name), is_inner);
    }
    return name;
}

static struct variable *find_or_add(struct unit *unit, struct region *region,
                                    const struct declaration *declaration)
{
    for (size_t i = 0; declaration && i < region->variables.n; i++)
        if (region->variables.at[i]->declaration == declaration)
            return region->variables.at[i];
    struct variable *variable = unit_alloc(unit, sizeof *variable);
    *variable = (struct variable){declaration, .outside = declaration ? declaration->name : NULL};
    LIST_PUSH(unit, region->variables, variable);
    return variable;
}

void region_mention(struct unit *unit, struct region *region, const struct declaration *declaration)
{
    find_or_add(unit, region, declaration);
}

struct variable *region_invent(struct unit *unit, struct region *region, const char *hint,
                               enum role role)
{
    struct variable *variable = find_or_add(unit, region, NULL);
    variable->name = free_name(unit, region, hint, false);
    variable->role = role;
    return variable;
}

static void check_type(struct unit *unit, const struct declaration *declaration,
                       struct position position)
{
    const struct type *type = &declaration->type;
    const size_t n_inner_pointers = type->n_pointers - (type->axes.n > 0 && !type->is_array);
    if (declaration->storage == STORAGE_FUNCTION)
        unit_fail(unit, position, "the function '%s' is used as a value", declaration->name);
    if (!type->element || (n_inner_pointers > 0 && type->axes.n != 2))
        unit_fail(unit, position, "'%s' has the type %s, which is not supported", declaration->name,
                  type->spelling);
    if (type->is_volatile)
        unit_fail(unit, position, "'%s' is volatile, so its accesses cannot be reordered",
                  declaration->name);
}

static enum role role_of_inner(struct unit *unit, struct region *region, struct variable *variable)
{
    const struct declaration *declaration = variable->declaration;
    const struct type *type = &declaration->type;
    variable->is_exported = occurs(region, OUTSIDE, names, declaration);
    if (declaration->storage == STORAGE_STATIC && (!type->is_const || !declaration->init))
        unit_fail(unit, declaration->position,
                  "'%s' is static or extern; declare it before the region", declaration->name);
    if (type->n_pointers > 0 && (type->is_array || !declaration->init))
        unit_fail(unit, declaration->position,
                  "the pointer '%s' needs its one value where it is declared", declaration->name);
    if (!variable->is_exported)
        return type->n_pointers ? ROLE_ALIAS : ROLE_INNER;
    bool is_movable = type->n_pointers == 0 && declaration->storage != STORAGE_STATIC &&
                      !declaration->is_register;
    for (size_t k = 0; k < type->axes.n; k++)
        is_movable = is_movable && type->axes.at[k].size > 0;
    if (!is_movable)
        unit_fail(unit, declaration->position,
                  "'%s' is used after the region; declare it before the region", declaration->name);
    variable->is_written = true;
    return type->axes.n ? ROLE_ARRAY : ROLE_REFERENCE;
}

static bool has_constant_sizes(const struct region *region, const struct declaration *array)
{
    for (size_t k = 0; k < array->type.axes.n; k++) {
        const struct axis axis = array->type.axes.at[k];
        const struct declaration *size = node_variable(axis.expr);
        if (axis.size == VARIABLE_SIZE ? !size || !is_constant_at(region, size) : axis.size <= 0)
            return false;
    }
    return true;
}

static enum role role_of_outer(struct region *region, struct variable *variable)
{
    const struct declaration *declaration = variable->declaration;
    const bool is_unseen = declaration->storage == STORAGE_AUTOMATIC && !declaration->init &&
                           !occurs(region, OUTSIDE, names, declaration) &&
                           !region_may_repeat(region, declaration);
    if (declaration->type.axes.n > 0)
        return is_unseen && is_object(declaration) && !declaration->type.n_pointers &&
                       has_constant_sizes(region, declaration)
                   ? ROLE_LOCAL
                   : ROLE_ARRAY;
    variable->is_written = occurs(region, INSIDE, assigns, declaration);
    variable->has_address = declaration->storage == STORAGE_STATIC ||
                            occurs(region, ANYWHERE, takes_address, declaration);
    if (!variable->is_written)
        return ROLE_VALUE;
    if (is_unseen || (!variable->has_address && !is_live_around(region, declaration)))
        return ROLE_LOCAL;

    return ROLE_REFERENCE;
}

struct variable *region_variable(struct unit *unit, struct region *region,
                                 const struct declaration *declaration, struct position position)
{
    struct variable *variable = find_or_add(unit, region, declaration);
    if (variable->role != ROLE_MENTIONED)
        return variable;
    check_type(unit, declaration, position);
    const enum role role = region_has(region, declaration->offset)
                               ? role_of_inner(unit, region, variable)
                               : role_of_outer(region, variable);
    variable->name = free_name(unit, region, declaration->name, role == ROLE_INNER);
    variable->role = role;
    return variable;
}

/* The variable that an element or a pointer belongs to, or NULL. */
static const struct declaration *array_of(const struct node *node)
{
    const struct declaration *array = node_variable(node);
    for (size_t i = 0; node && !array && i < node->children.n; i++)
        if (node->children.at[i]->type.axes.n > 0 || node->type.axes.n > 0 ||
            node->kind == CXCursor_ParenExpr)
            array = array_of(node->children.at[i]);
    return array && array->type.axes.n > 0 ? array : NULL;
}

static bool may_write_element(const struct node *node, const struct declaration *array)
{
    const bool is_pointer = node->kind == CXCursor_VarDecl && node->declaration->type.n_pointers;
    return array_of(is_pointer ? node->declaration->init : node_target(node)) == array;
}

/* Whether it stands in a loop's header or, if those count, in a subscript. */
static bool serves_as_size(const struct region *region, const struct node *node,
                           bool counts_subscripts)
{
    for (; node->parent && region_has(region, node->parent->begin); node = node->parent) {
        if (node->parent->kind == CXCursor_ForStmt)
            return node != node->parent->children.at[node->parent->children.n - 1];
        if (node->parent->kind == CXCursor_ArraySubscriptExpr && counts_subscripts)
            return true;
    }
    return false;
}

const struct declaration *region_size_element(struct unit *unit, const struct region *region,
                                              const struct node *node)
{
    const struct declaration *array = node_variable(node->children.at[0]);
    const struct node *subscript = node->unary ? NULL : node_bare(node->children.at[1]);
    if (!array || array->type.axes.n != 1 || region_has(region, array->offset) ||
        !type_is_integer(&node->type) ||
        (subscript && subscript->kind != (enum CXCursorKind)NODE_LITERAL))
        return NULL;
    const char *name = subscript ? unit_format(unit, "%s[%s]", array->name, subscript->text)
                                 : unit_format(unit, "*%s", array->name);
    for (size_t i = 0; i < region->variables.n; i++) {
        const struct declaration *known = region->variables.at[i]->declaration;
        if (known && known->whole == array && strcmp(known->name, name) == 0)
            return known;
    }
    const bool is_size = serves_as_size(region, node, !subscript) &&
                         !occurs(region, INSIDE, may_write_element, array);
    return is_size ? part_make(unit, array, name, node) : NULL;
}
