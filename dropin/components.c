/* Tarjan's algorithm, without recursion: a list may be long. */
#include "components.h"

#include <stdint.h>

#include "ast.h"

#define VISITED SIZE_MAX

struct vertex {
    size_t height; /* its place on the stack, from 1; 0 before, and VISITED after */
    size_t lowest; /* the least height that it reaches */
    size_t next;   /* the first vertex not yet tried as a neighbour */
    struct vertex *parent;
};

struct search {
    struct vertex *vertices;
    size_t *stack;
    size_t height;
};

static struct vertex *enter(struct search *search, size_t position, struct vertex *parent)
{
    search->stack[search->height++] = position;
    search->vertices[position] = (struct vertex){search->height, search->height, 0, parent};
    return &search->vertices[position];
}

isl_stat foreach_component(isl_ctx *ctx, size_t n,
                           isl_bool (*follows)(size_t a, size_t b, void *user),
                           isl_stat (*visit)(const size_t *members, size_t n, void *user),
                           void *user)
{
    struct search search = {isl_calloc_array(ctx, struct vertex, n + 1),
                            isl_calloc_array(ctx, size_t, n + 1), 0};
    bool is_ok = search.vertices && search.stack;
    for (size_t root = 0; is_ok && root < n; root++) {
        struct vertex *at = search.vertices[root].height ? NULL : enter(&search, root, NULL);
        while (is_ok && at) {
            if (at->next < n) {
                const size_t other = at->next++;
                const size_t height = search.vertices[other].height;
                const isl_bool is_edge = height < at->lowest
                                             ? follows((size_t)(at - search.vertices), other, user)
                                             : isl_bool_false;
                is_ok = is_edge >= 0;
                if (is_edge > 0 && height == 0)
                    at = enter(&search, other, at);
                else if (is_edge > 0)
                    at->lowest = height;
                continue;
            }
            if (at->lowest == at->height) {
                const size_t first = at->height - 1;
                is_ok = visit(search.stack + first, search.height - first, user) >= 0;
                while (search.height > first)
                    search.vertices[search.stack[--search.height]].height = VISITED;
            } else if (at->parent && at->lowest < at->parent->lowest) {
                at->parent->lowest = at->lowest;
            }
            at = at->parent;
        }
    }
    free(search.vertices);
    free(search.stack);
    return is_ok ? isl_stat_ok : isl_stat_error;
}
