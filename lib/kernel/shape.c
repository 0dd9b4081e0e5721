#include "kernel/shape.h"

#include "kernel/affine.h"

const struct set *where_at_most(loom_ctx *ctx, struct aff value, piece_list function, num sign)
{
    const struct set *set = set_empty(ctx);
    for (size_t i = 0; i < function.n; i++) {
        const struct aff room = aff_combine(ctx, sign, function.at[i].value, -sign, value);
        set = set_union(ctx, set,
                        set_intersect(ctx, function.at[i].domain, set_from_con(ctx, con_ge(room))));
    }
    return set;
}

piece_list array_extent(loom_ctx *ctx, const struct argument *array, size_t position)
{
    const struct affine size = affine_value(ctx, array->sizes[position]);
    return (piece_list){size.pieces.at, size.pieces.n, size.pieces.capacity};
}

const struct set *array_shape(loom_ctx *ctx, const struct argument *array)
{
    const struct set *shape = set_universe(ctx);
    for (size_t k = array->rank && array->sizes[0] ? 0 : 1; k < array->rank; k++) {
        const struct aff x = aff_var(ctx, var_local(ctx, k));
        const struct set *below =
            where_at_most(ctx, aff_shift(ctx, x, 1), array_extent(ctx, array, k), 1);
        shape = set_intersect(ctx, set_intersect(ctx, shape, below), set_from_con(ctx, con_ge(x)));
    }
    return shape;
}

int64_t array_constant_count(loom_ctx *ctx, const struct argument *array)
{
    num count = 1;
    for (size_t k = 0; k < array->rank; k++) {
        const piece_list extent = array->sizes[k] ? array_extent(ctx, array, k) : (piece_list){0};
        if (extent.n != 1 || !aff_is_constant(extent.at[0].value) ||
            extent.at[0].value.constant < 0)
            return -1;
        count = num_mul(ctx, count, extent.at[0].value.constant);
    }
    int64_t small = 0;
    return num_to_int(count, &small) && small >> 62 == 0 ? small : -1;
}
