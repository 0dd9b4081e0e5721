/* Spaces and relations. */
#include <isl/map.h>
#include <isl/mat.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <limits.h>

#include "export.h"

struct listing {
    struct bridge *bridge;
    isl_space *space;
    isl_union_map *map;
};

static isl_space *export_params(struct bridge *bridge, const loom_rows *rows)
{
    isl_space *space = isl_space_params_alloc(bridge->object.ctx, (unsigned)rows->n_params);
    for (unsigned i = 0; i < rows->n_params; i++)
        space = isl_space_set_dim_id(space, isl_dim_param, i, export_id(bridge, rows->params[i]));
    return space;
}

static isl_space *export_pair(struct bridge *bridge, isl_space *params, const loom_tuple *in,
                              const loom_tuple *out);

/* Keeps params. */
static isl_space *export_tuple(struct bridge *bridge, isl_space *params, const loom_tuple *tuple)
{
    isl_space *space =
        tuple->domain ? isl_space_wrap(export_pair(bridge, params, tuple->domain, tuple->range))
                      : isl_space_add_unnamed_tuple_ui(isl_space_copy(params), (unsigned)tuple->n);
    return tuple->id ? isl_space_set_tuple_id(space, isl_dim_set, export_id(bridge, tuple->id))
                     : space;
}

static isl_space *export_pair(struct bridge *bridge, isl_space *params, const loom_tuple *in,
                              const loom_tuple *out)
{
    return isl_space_map_from_domain_and_range(export_tuple(bridge, params, in),
                                               export_tuple(bridge, params, out));
}

static loom_stat note_space(const loom_rows *rows, void *data)
{
    struct listing *listing = data;
    isl_space *params = export_params(listing->bridge, rows);
    isl_space_free(listing->space);
    listing->space = export_tuple(listing->bridge, params, rows->out);
    isl_space_free(params);
    return loom_stat_ok;
}

isl_space *export_space(struct bridge *bridge, loom_set *set)
{
    struct listing listing = {.bridge = bridge};
    const loom_stat stat = loom_set_foreach_rows(set, note_space, &listing);
    loom_set_free(set);
    return stat < 0 ? isl_space_free(listing.space) : listing.space;
}

static isl_val *entry_val(struct bridge *bridge, const loom_matrix *matrix, size_t at)
{
    if (matrix->big && matrix->big[at])
        return export_val(bridge, matrix->big[at]);
    const int64_t value = matrix->small[at];
    const uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    isl_val *val = isl_val_int_from_chunks(bridge->object.ctx, 1, sizeof magnitude, &magnitude);
    return value < 0 ? isl_val_neg(val) : val;
}

/* An isl_mat with the rows of matrix, and extra more that are not yet set. */
static isl_mat *export_matrix(struct bridge *bridge, const loom_matrix *matrix, int width,
                              size_t extra)
{
    isl_mat *mat =
        isl_mat_alloc(bridge->object.ctx, (unsigned)(matrix->n_rows + extra), (unsigned)width);
    size_t at = 0;
    for (int r = 0; r < (int)matrix->n_rows; r++) {
        for (int c = 0; c < width; c++, at++) {
            const int64_t value = matrix->small[at];
            if (!matrix->big && value >= INT_MIN && value <= INT_MAX)
                mat = isl_mat_set_element_si(mat, r, c, (int)value);
            else
                mat = isl_mat_set_element_val(mat, r, c, entry_val(bridge, matrix, at));
        }
    }
    return mat;
}

/* q = floor(e / d) is e - d q >= 0 and d q - e + d - 1 >= 0, in which isl sees the floor again. */
static isl_mat *define_floor(struct bridge *bridge, isl_mat *mat, const loom_rows *rows, int width,
                             int local)
{
    const int row = (int)rows->inequalities.n_rows + 2 * local;
    const int own = width - (int)rows->locals.n_rows + local;
    const size_t start = (size_t)local * (size_t)(width + 1);
    isl_val *divisor = entry_val(bridge, &rows->locals, start + (size_t)width);
    for (int c = 0; c < width; c++) {
        isl_val *lower = c == own ? isl_val_neg(isl_val_copy(divisor))
                                  : entry_val(bridge, &rows->locals, start + (size_t)c);
        isl_val *upper = isl_val_neg(isl_val_copy(lower));
        if (c == 0)
            upper = isl_val_sub_ui(isl_val_add(upper, isl_val_copy(divisor)), 1);
        mat = isl_mat_set_element_val(mat, row, c, lower);
        mat = isl_mat_set_element_val(mat, row + 1, c, upper);
    }
    isl_val_free(divisor);
    return mat;
}

static loom_stat add_conjunction(const loom_rows *rows, void *data)
{
    struct listing *listing = data;
    struct bridge *bridge = listing->bridge;
    const size_t n_locals = rows->locals.n_rows;
    const int width = (int)(1 + rows->n_params + rows->in->n + rows->out->n + n_locals);
    isl_mat *equalities = export_matrix(bridge, &rows->equalities, width, 0);
    isl_mat *inequalities = export_matrix(bridge, &rows->inequalities, width, 2 * n_locals);
    for (int local = 0; local < (int)n_locals; local++)
        inequalities = define_floor(bridge, inequalities, rows, width, local);
    if (!listing->space)
        listing->space = export_params(bridge, rows);
    isl_basic_map *conjunction = isl_basic_map_from_constraint_matrices(
        export_pair(bridge, listing->space, rows->in, rows->out), equalities, inequalities,
        isl_dim_cst, isl_dim_param, isl_dim_in, isl_dim_out, isl_dim_div);
    listing->map = isl_union_map_add_map(listing->map, isl_map_from_basic_map(conjunction));
    return listing->map ? loom_stat_ok : loom_stat_error;
}

isl_union_map *export_union_map(struct bridge *bridge, loom_union_map *map, isl_space *space)
{
    struct listing listing = {.bridge = bridge, .map = isl_union_map_empty(space)};
    const loom_stat stat = loom_union_map_foreach_rows(map, add_conjunction, &listing);
    loom_union_map_free(map);
    isl_space_free(listing.space);
    return stat < 0 ? isl_union_map_free(listing.map) : listing.map;
}
