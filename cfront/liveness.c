#include "liveness.h"

static bool has_jump(const struct node *node)
{
    bool found = node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt;
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = has_jump(node->children.at[i]);
    return found;
}

/* The first offset that control may go back to after the region, or else the region's end. */
static size_t resumption(const struct region *region, const struct declaration *declaration)
{
    if (has_jump(region->function->root))
        return 0;
    size_t offset = region->end;
    for (const struct node *node = region->statements.at[0]->parent; node; node = node->parent)
        if (node_is_loop(node) && node->children.n > 0) {
            const struct node *body =
                node->children.at[node->kind == CXCursor_DoStmt ? 0 : node->children.n - 1];
            if (declaration->offset < body->begin)
                offset = node->begin;
        }
    return offset;
}

bool region_may_repeat(const struct region *region, const struct declaration *declaration)
{
    return resumption(region, declaration) < region->end;
}

struct search {
    const struct region *region;
    const struct declaration *scalar;
    size_t resumption;
    bool has_jumps;
    bool is_live;
};

/*
 * is_set says that the scalar has certainly been assigned since control last crossed an end of the
 * region. Returns the same for after node.
 */
static bool search_node(struct search *search, const struct node *node, bool is_set);

static bool search_child(struct search *search, const struct node *node, size_t i, bool is_set)
{
    const struct node *child = node->children.at[i];
    const size_t last = i ? node->children.at[i - 1]->begin : node->begin;
    const size_t ends[] = {search->region->begin, search->region->end};
    for (size_t k = 0; k < 2; k++)
        is_set = is_set && (last < ends[k]) == (child->begin < ends[k]);
    return search_node(search, child, is_set);
}

static bool search_node(struct search *search, const struct node *node, bool is_set)
{
    const struct region *region = search->region;
    const bool is_around = node->begin < region->begin && node->end > region->begin;
    if (node->kind == CXCursor_DeclRefExpr && node->declaration == search->scalar && !is_set)
        search->is_live |= node->begin >= search->resumption || region_has(region, node->begin);
    if (node_is_binary(node, "=") && node_variable(node->children.at[0]) == search->scalar) {
        search_node(search, node->children.at[1], is_set);
        return true;
    }
    if (node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt ||
        (node->kind == CXCursor_LabelStmt && search->has_jumps) ||
        (is_around && node_is_loop(node)))
        is_set = false;
    /* Of any other node, only the first child is certain to run. */
    const bool is_sequence = node->kind == CXCursor_CompoundStmt ||
                             node->kind == CXCursor_LabelStmt || node_is_binary(node, ",");
    const bool has_first = node->kind == CXCursor_IfStmt || node->kind == CXCursor_ParenExpr ||
                           node->kind == CXCursor_UnexposedExpr || node_is_binary(node, "=") ||
                           (node->kind == CXCursor_ForStmt && node->children.n >= 3 && !is_around &&
                            (node->children.n == 4 || node_is_binary(node->children.at[0], "=")));
    size_t n_setting = 0;
    for (size_t i = 0; i < node->children.n; i++) {
        const bool after = search_child(search, node, i, is_set);
        if (is_sequence || (i == 0 && has_first && !node_is_binary(node, "=")))
            is_set = after;
        n_setting += (i > 0 && after);
        if (i == 1 && node_is_binary(node, "="))
            is_set = after;
    }
    const bool may_be_entered = search->has_jumps || node->kind == CXCursor_SwitchStmt;
    if (is_around || (may_be_entered && !is_sequence && node->kind >= CXCursor_FirstStmt))
        return false;
    return is_set || (node->kind == CXCursor_IfStmt && n_setting == 2);
}

bool is_live_around(const struct region *region, const struct declaration *scalar)
{
    struct search search = {region, scalar, resumption(region, scalar),
                            .has_jumps = has_jump(region->function->root)};
    search_node(&search, region->function->root, false);
    return search.is_live;
}
