/* The data region of the targets openmp-target and openacc. */
#ifndef LOOM_EMIT_DATA_REGION_H
#define LOOM_EMIT_DATA_REGION_H

#include "analysis/data_plan.h"
#include "ast/node.h"
#include "text/printer.h"

struct local {
    const loom_ast_expr *name, *value;
};

/* A loop over one axis of a section. */
struct sweep {
    const loom_ast_expr *counter, *subscript;
};

struct mapped_array {
    struct array_plan plan;     /* in terms of the locals */
    const struct sweep *sweeps; /* for each axis */
};

/* In scratch memory. */
struct data_region {
    bool is_openacc;
    LIST(struct local) locals;
    LIST(struct mapped_array) arrays; /* those that are touched */
};

/* Needs a boundary. The rest does not jump. */
struct data_region data_region_make(loom_ctx *ctx, struct data_plan plan, bool is_openacc);

/* Whole lines. What stands between the two is indented further. */
void put_region_start(loom_printer *p, const struct data_region *region);
void put_region_end(loom_printer *p, const struct data_region *region);

/* The first ends a line and indents. The second starts a line, and goes on with rest. */
void open_brace(loom_printer *p);
void close_brace(loom_printer *p, const char *rest);
/* Starts a line with the directive of the region's language. */
void put_pragma(loom_printer *p, const struct data_region *region, const char *openmp,
                const char *openacc);
/* Ends the directive of a construct that runs node on the device. */
void put_construct_clauses(loom_printer *p, const struct data_region *region,
                           const loom_ast_node *node);
/* [offset:count]. The offset may be NULL for 0, and the count for 1. */
void put_range(loom_printer *p, const loom_ast_expr *offset, const loom_ast_expr *count);

#endif
