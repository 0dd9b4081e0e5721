/* Schedule trees. One isl_schedule_node moves through the tree, which saves copying its path. */
#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/union_map.h>

#include "import.h"

struct cursor {
    struct bridge *bridge;
    isl_schedule_node *node;
    loom_schedule *leaf;
};

static loom_schedule *import_node(struct cursor *cursor);

static loom_schedule *import_child(struct cursor *cursor, int position)
{
    cursor->node = isl_schedule_node_child(cursor->node, position);
    loom_schedule *child = import_node(cursor);
    cursor->node = isl_schedule_node_parent(cursor->node);
    return child;
}

static loom_schedule *import_children(struct cursor *cursor, bool is_ordered)
{
    const isl_size n = isl_schedule_node_n_children(cursor->node);
    loom_schedule **children =
        n < 0 ? NULL : isl_calloc_array(cursor->bridge->object.ctx, loom_schedule *, (size_t)n + 1);
    if (!children)
        return NULL;
    for (int i = 0; i < n && (i == 0 || children[i - 1]); i++)
        children[i] = import_child(cursor, i);
    loom_schedule *parent = (is_ordered ? loom_schedule_sequence : loom_schedule_set)(
        cursor->bridge->loom, children, (size_t)n);
    free(children);
    return parent;
}

/* Takes band. */
static loom_schedule *import_isolate(struct bridge *bridge, isl_schedule_node *node,
                                     loom_schedule *band)
{
    isl_set *option = isl_schedule_node_band_get_ast_isolate_option(node);
    if (isl_set_plain_is_empty(option) > 0) {
        isl_set_free(option);
        return band;
    }
    return loom_schedule_band_set_isolate(
        band, import_union_map(bridge, isl_union_map_from_map(isl_set_unwrap(option))));
}

_Static_assert((int)isl_ast_loop_atomic == (int)loom_ast_loop_atomic &&
                   (int)isl_ast_loop_unroll == (int)loom_ast_loop_unroll &&
                   (int)isl_ast_loop_separate == (int)loom_ast_loop_separate,
               "the loop types correspond");

/* Takes child. Generation has no use for the permutable and coincident flags. */
static loom_schedule *import_band(struct bridge *bridge, isl_schedule_node *node,
                                  loom_schedule *child)
{
    const isl_size n = isl_schedule_node_band_n_member(node);
    if (n == 0)
        return child;
    loom_schedule *band = loom_schedule_band(
        import_band_members(bridge, isl_schedule_node_band_get_partial_schedule(node)), child);
    for (int i = 0; i < n; i++) {
        const int type = isl_schedule_node_band_member_get_ast_loop_type(node, i);
        const int isolated = isl_schedule_node_band_member_get_isolate_ast_loop_type(node, i);
        if (type != isl_ast_loop_default)
            band = loom_schedule_band_set_loop_type(band, i, type);
        if (isolated != isl_ast_loop_default)
            band = loom_schedule_band_set_isolate_loop_type(band, i, isolated);
    }
    /* An isolate option anchors its band, and asking for the option is slow. */
    return isl_schedule_node_is_subtree_anchored(node) ? import_isolate(bridge, node, band) : band;
}

/* Takes child. */
static loom_schedule *import_parent(struct bridge *bridge, isl_schedule_node *node,
                                    loom_schedule *child)
{
    loom_union_map *map = NULL;
    switch (isl_schedule_node_get_type(node)) {
    case isl_schedule_node_band:
        return import_band(bridge, node, child);
    case isl_schedule_node_domain:
        return loom_schedule_domain(
            import_union_set(bridge, isl_schedule_node_domain_get_domain(node)), child);
    case isl_schedule_node_filter:
        return loom_schedule_filter(
            import_union_set(bridge, isl_schedule_node_filter_get_filter(node)), child);
    case isl_schedule_node_context:
        return loom_schedule_context(
            import_set(bridge, isl_schedule_node_context_get_context(node)), child);
    case isl_schedule_node_guard:
        return loom_schedule_guard(import_set(bridge, isl_schedule_node_guard_get_guard(node)),
                                   child);
    case isl_schedule_node_mark:
        return loom_schedule_mark(
            loom_id_copy(import_id(bridge, isl_schedule_node_mark_get_id(node))), child);
    case isl_schedule_node_extension:
        return loom_schedule_extension(
            import_union_map(bridge, isl_schedule_node_extension_get_extension(node)), child);
    case isl_schedule_node_expansion:
        map = import_union_map(bridge, isl_schedule_node_expansion_get_expansion(node));
        return loom_schedule_expansion(loom_union_map_reverse(loom_union_map_copy(map)), map,
                                       child);
    default:
        return loom_schedule_free(child);
    }
}

static loom_schedule *import_node(struct cursor *cursor)
{
    const enum isl_schedule_node_type type = isl_schedule_node_get_type(cursor->node);
    if (type == isl_schedule_node_error)
        return NULL;
    if (type == isl_schedule_node_leaf)
        return loom_schedule_copy(cursor->leaf);
    if (type == isl_schedule_node_sequence || type == isl_schedule_node_set)
        return import_children(cursor, type == isl_schedule_node_sequence);
    loom_schedule *child = import_child(cursor, 0);
    return child ? import_parent(cursor->bridge, cursor->node, child) : NULL;
}

loom_schedule *import_schedule(struct bridge *bridge, isl_schedule *schedule)
{
    struct cursor cursor = {bridge, isl_schedule_get_root(schedule),
                            loom_schedule_leaf(bridge->loom)};
    loom_schedule *root = import_node(&cursor);
    loom_schedule_free(cursor.leaf);
    isl_schedule_node_free(cursor.node);
    isl_schedule_free(schedule);
    return root;
}
