#include "map/tile_cache.h"

#include "analysis/footprint.h"
#include "analysis/plan_expr.h"
#include "gen/build.h"
#include "schedule/algebra.h"
#include "set/extremum.h"
#include "set/project.h"

/* For all sections together. As doubles they take 32 KiB, which any GPU has for a gang. */
enum { MAX_ELEMENTS = 4096 };

static const struct relation *instances_inside(loom_ctx *ctx, const loom_ast_build *build)
{
    const struct relation *schedule = build_schedule(ctx, build);
    const struct aff *iterators = scope_iterators(ctx, &build->scope);
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, schedule->n);
    for (size_t i = 0; i < schedule->n; i++) {
        const struct relation_part part = schedule->parts[i];
        const struct subst subst =
            subst_levels(LEVEL_LOCAL + (uint32_t)part.in->n, part.out->n, iterators);
        parts[i] = (struct relation_part){NULL, part.in, set_substitute(ctx, part.set, subst)};
    }
    return relation_make(ctx, parts, schedule->n, relation_params(schedule));
}

/* The most elements that the box around the set ever has, or MAX_ELEMENTS + 1 if that is less. */
static int64_t box_size(loom_ctx *ctx, const struct set *elements, size_t rank)
{
    elements = set_simplify(ctx, set_project(ctx, elements, LEVEL_LOCAL + (uint32_t)rank));
    const struct set *pairs = set_intersect(ctx, elements, locals_raise(ctx, elements, rank));
    const struct aff *both = aff_variables(ctx, LEVEL_LOCAL, 2 * rank);
    int64_t size = 1;
    for (size_t k = 0; k < rank; k++) {
        num least = 0;
        int64_t distance = 0;
        if (set_minimum(ctx, pairs, aff_sub(ctx, both[k], both[rank + k]), &least) !=
                EXTENT_FINITE ||
            !num_to_int(-least, &distance) || distance >= MAX_ELEMENTS / size)
            return MAX_ELEMENTS + 1;
        size *= distance + 1;
    }
    return size;
}

/* GCC refuses a subarray if its constant bounds show that it is not contiguous. */
static bool shows_gaps(loom_ctx *ctx, const struct argument *array, const struct axis_plan *axes)
{
    bool has_rows = false;
    for (size_t k = 0; k < array->rank; k++) {
        const struct axis_plan axis = axes[k];
        if (has_rows && axis.offset->type == loom_ast_expr_int && axis.offset->small != 0)
            return true;
        if (has_rows && axis.count->type == loom_ast_expr_int) {
            const piece_list extent = array_extent(ctx, array, k);
            const piece_list count = pieces_constant(ctx, num_from_int(ctx, axis.count->small));
            if (aff_is_constant(extent.at[0].value) && !pieces_agree(ctx, extent, count))
                return true;
        }
        has_rows |= !expr_is_int(axis.count, 1);
    }
    return false;
}

/* NULL if there is no way to write it. */
static const struct axis_plan *write_box(loom_ctx *ctx, const struct scope *scope,
                                         const struct argument *array, const struct set *elements)
{
    struct section section;
    if (!section_around(ctx, elements, array->rank, array_shape(ctx, array), &section))
        return NULL;
    struct axis_plan *axes = STORE(ctx, struct axis_plan, array->rank);
    for (size_t k = 0; k < array->rank; k++) {
        const struct axis *axis = &section.axes[k];
        axes[k] = (struct axis_plan){.offset = plan_function(ctx, scope, axis->low)};
        axes[k].count = plan_function_or_0(ctx, scope, axis_count(ctx, axis, 1));
    }
    return shows_gaps(ctx, array, axes) ? NULL : axes;
}

const void *tile_cache_find(loom_ctx *ctx, const loom_kernel *kernel, const loom_ast_build *build)
{
    const struct relation *instances = instances_inside(ctx, build);
    const struct cached_section *list = NULL;
    int64_t room = MAX_ELEMENTS;
    for (size_t i = kernel->signature.n; i-- > 0;) {
        const struct argument *array = &kernel->signature.arguments[i];
        if (array->rank == 0 || array->has_row_pointers ||
            !set_is_empty(ctx, footprint(ctx, kernel, instances, array, USE_WRITE)) ||
            !footprint_is_reused(ctx, kernel, instances, array))
            continue;
        const struct set *elements = footprint(ctx, kernel, instances, array, USE_READ);
        const int64_t size = box_size(ctx, elements, array->rank);
        const struct axis_plan *axes =
            size > 1 && size <= room ? write_box(ctx, &build->scope, array, elements) : NULL;
        if (!axes)
            continue;
        room -= size;
        const struct cached_section section = {array, axes, list};
        list = store_copy(ctx, &section, sizeof section);
    }
    return list;
}
