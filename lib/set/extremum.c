#include "set/extremum.h"

static bool reaches(loom_ctx *ctx, const struct conj *conj, struct aff aff, num limit)
{
    return !conj_is_empty(ctx, conj_add(ctx, conj, con_ge(aff_shift(ctx, aff_neg(aff), limit))));
}

enum extent conj_minimum(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *minimum)
{
    num low = 0;
    if (conj_is_empty(ctx, conj))
        return EXTENT_EMPTY;
    if (conj_rational_minimum(ctx, conj, aff, &low) != EXTENT_FINITE)
        return EXTENT_UNBOUNDED;

    /* Gallop up from the rational bound, then bisect. No value is below low. */
    num high = low;
    for (num step = 1; !reaches(ctx, conj, aff, high); step = num_mul(ctx, step, 2)) {
        low = num_add(ctx, high, 1);
        high = num_add(ctx, high, step);
    }
    while (low != high) {
        const num middle = num_floor_div(ctx, num_add(ctx, low, high), 2);
        if (reaches(ctx, conj, aff, middle))
            high = middle;
        else
            low = num_add(ctx, middle, 1);
    }
    *minimum = low;
    return EXTENT_FINITE;
}

enum extent set_minimum(loom_ctx *ctx, const struct set *set, struct aff aff, num *minimum)
{
    enum extent result = EXTENT_EMPTY;
    for (size_t i = 0; i < set->n; i++) {
        num value = 0;
        const enum extent extent = conj_minimum(ctx, set->parts[i], aff, &value);
        if (extent == EXTENT_UNBOUNDED)
            return extent;
        if (extent == EXTENT_FINITE) {
            *minimum = result == EXTENT_EMPTY ? value : num_min(*minimum, value);
            result = extent;
        }
    }
    return result;
}

bool set_sample(loom_ctx *ctx, const struct set *set, const struct aff *affs, size_t n, num *values)
{
    size_t part = 0;
    while (part < set->n && conj_is_empty(ctx, set->parts[part]))
        part++;
    if (part == set->n)
        return false;
    const struct conj *conj = set->parts[part];
    for (size_t i = 0; i < n; i++) {
        const struct conj *positive = conj_add(ctx, conj, con_ge(affs[i]));
        if (conj_minimum(ctx, positive, affs[i], &values[i]) != EXTENT_FINITE) {
            const struct aff negated = aff_neg(affs[i]);
            conj_minimum(ctx, conj_add(ctx, conj, con_ge(negated)), negated, &values[i]);
            values[i] = -values[i];
        }
        conj = conj_add(ctx, conj, con_eq(aff_shift(ctx, affs[i], -values[i])));
    }
    return true;
}
