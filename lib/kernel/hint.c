#include "kernel/hint.h"

#include <string.h>

static const char names[][sizeof "parallel"] = {[HINT_PARALLEL] = "parallel", [HINT_SIMD] = "simd"};

unsigned hint_of(const loom_id *mark)
{
    for (unsigned hint = HINT_PARALLEL; mark && mark->name && hint <= HINT_SIMD; hint *= 2)
        if (strcmp(mark->name, names[hint]) == 0)
            return hint;
    return 0;
}

unsigned tree_hints(const struct tree *node)
{
    unsigned hints = hint_of(node->mark);
    for (size_t i = 0; i < node->n_children; i++)
        hints |= tree_hints(node->children[i]);
    return hints;
}

const struct tree *tree_hinted(loom_ctx *ctx, const struct tree *node, unsigned hint,
                               struct place place)
{
    loom_id *mark = id_in_store(ctx, names[hint], strlen(names[hint]));
    return tree_above(ctx, (struct tree){TREE_MARK, .mark = mark, .place = place}, node);
}
