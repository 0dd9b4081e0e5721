/* Nodes inside a tree, found by the position of the child at each step down. */
#include "api/handles.h"

loom_schedule *loom_schedule_get_at(loom_schedule *schedule, const int *path, size_t n)
{
    loom_schedule *node = loom_schedule_copy(schedule);
    for (size_t k = 0; node && k < n; k++) {
        loom_schedule *child = loom_schedule_get_child(node, path[k]);
        loom_schedule_free(node);
        node = child;
    }
    return node;
}

loom_schedule *loom_schedule_set_at(loom_schedule *schedule, const int *path, size_t n,
                                    loom_schedule *node)
{
    if (schedule && n > 0) {
        loom_schedule *child = loom_schedule_get_child(schedule, *path);
        return loom_schedule_set_child(schedule, *path,
                                       loom_schedule_set_at(child, path + 1, n - 1, node));
    }
    const bool has_both =
        handle_shared_ctx(loom_schedule_get_ctx(schedule), loom_schedule_get_ctx(node));
    loom_schedule_free(schedule);
    return has_both ? node : loom_schedule_free(node);
}
