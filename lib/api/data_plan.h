/* A data plan as clients see it. Immutable, in the store, which each reference keeps alive. */
#ifndef LOOM_API_DATA_PLAN_H
#define LOOM_API_DATA_PLAN_H

#include <polyloom/data_plan.h>

#include "analysis/data_plan.h"
#include "ast/ranges.h"
#include "base/call.h"

enum {
    N_ARRAY_TEXTS = loom_array_element_type + 1,
    N_ARRAY_VALUES = loom_array_bytes_from + 1,
    N_BOUNDS = loom_bound_extent + 1
};

struct dimension_entry {
    loom_ast_expr *bounds[N_BOUNDS];
};

struct plan_entry {
    const struct argument *array;
    const char *texts[N_ARRAY_TEXTS];
    enum loom_map_type map_type;
    int flags;
    loom_ast_expr *values[N_ARRAY_VALUES];
    const struct dimension_entry *dimensions;
};

struct loom_data_plan {
    loom_ctx *ctx;
    size_t n;
    const struct plan_entry *entries;
    struct hold hold;
};

/* A plan's expressions hold for all values by their own casts, whatever the context says. */
static inline struct options plan_options(const loom_ctx *ctx)
{
    struct options options = ctx->options;
    options.parameter_width = NARROW_BITS;
    return options;
}

#endif
