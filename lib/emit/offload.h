/* The loops and statements of the targets openmp-target and openacc. Nothing here jumps. */
#ifndef LOOM_EMIT_OFFLOAD_H
#define LOOM_EMIT_OFFLOAD_H

#include "emit/data_region.h"
#include "map/tile_cache.h"

enum construct { CONSTRUCT_NONE, CONSTRUCT_SERIAL, CONSTRUCT_PARALLEL };

struct host_loop {
    const loom_id *iterator;
    const struct host_loop *outer;
};

/* What the directives around a node have done. */
struct offload_state {
    enum construct construct;
    const struct host_loop *host_loops;
    size_t collapsed; /* how many loops, from this one on, belong to a directive further out */
    const struct cached_section *cached;
    bool is_guarded; /* the loop just around stands in braces of its own */
};

struct offload {
    struct data_region region;
    struct offload_state state; /* all zero outside any loop */
};

static inline bool target_offloads(enum loom_target target)
{
    return target == loom_target_openmp_target || target == loom_target_openacc;
}

/* Defines the macros that the loops or the bounds of a section may use. Takes p. */
loom_printer *print_offload_macros(loom_printer *p);
/* As the hooks of loom_ast_print_options. */
loom_printer *print_offloaded_loop(loom_printer *p, loom_ast_print_options *options,
                                   loom_ast_node *loop, struct offload *offload);
loom_printer *print_offloaded_statement(loom_printer *p, loom_ast_print_options *options,
                                        loom_ast_node *node, void *offload);

#endif
