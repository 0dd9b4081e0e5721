/* Tarjan's algorithm, with an explicit stack. */
#include "gen/graph.h"

#include <string.h>

struct vertex {
    size_t index, low; /* index is 0 before the visit */
    size_t next;       /* the edge to try next */
    size_t parent;
    bool is_done;
};

/* Moves the open nodes from root on into a new component. */
static void close_component(struct components *result, struct vertex *vertices, const size_t *open,
                            size_t *n_open, size_t root)
{
    const size_t start = result->starts[result->n];
    size_t end = start;
    for (size_t node = SIZE_MAX; node != root; end++) {
        node = open[--*n_open];
        vertices[node].is_done = true;
        size_t at = end;
        for (; at > start && result->nodes[at - 1] > node; at--)
            result->nodes[at] = result->nodes[at - 1];
        result->nodes[at] = node;
    }
    result->starts[++result->n] = end;
}

struct components graph_components(loom_ctx *ctx, size_t n,
                                   bool (*follows)(loom_ctx *ctx, size_t a, size_t b,
                                                   const void *data),
                                   const void *data)
{
    struct components result = {0, SCRATCH(ctx, size_t, n + 1), SCRATCH(ctx, size_t, n)};
    struct vertex *vertices = memset(SCRATCH(ctx, struct vertex, n), 0, n * sizeof *vertices);
    size_t *open = SCRATCH(ctx, size_t, n);
    size_t n_open = 0;
    size_t visited = 0;
    result.starts[0] = 0;
    for (size_t root = 0; root < n; root++) {
        if (vertices[root].index != 0)
            continue;
        vertices[root].parent = SIZE_MAX;
        for (size_t at = root; at != SIZE_MAX;) {
            struct vertex *vertex = &vertices[at];
            if (vertex->index == 0) {
                vertex->index = vertex->low = ++visited;
                open[n_open++] = at;
            }
            if (vertex->next == n) {
                if (vertex->low == vertex->index)
                    close_component(&result, vertices, open, &n_open, at);
                at = vertex->parent;
                if (at != SIZE_MAX && vertex->low < vertices[at].low)
                    vertices[at].low = vertex->low;
                continue;
            }
            const size_t other = vertex->next++;
            struct vertex *target = &vertices[other];
            if (other == at || target->is_done || target->index >= vertex->low)
                continue;
            const struct arena_mark mark = arena_mark(&ctx->scratch);
            ctx_spend(ctx, 1);
            const bool has_edge = follows(ctx, at, other, data);
            arena_release(&ctx->scratch, mark);
            if (has_edge && target->index != 0) {
                vertex->low = target->index;
            } else if (has_edge) {
                target->parent = at;
                at = other;
            }
        }
    }
    return result;
}
