/* isl finds the components, in a list of the positions. So their order is isl's too. */
#include "components.h"

#include <isl/val.h>
#include <stdlib.h>

struct search {
    isl_bool (*follows)(size_t a, size_t b, void *user);
    isl_stat (*visit)(const size_t *members, size_t n, void *user);
    void *user;
    size_t *members;
};

static isl_bool position_follows(isl_val *a, isl_val *b, void *data)
{
    const struct search *search = data;
    return search->follows((size_t)isl_val_get_num_si(a), (size_t)isl_val_get_num_si(b),
                           search->user);
}

static isl_stat visit_positions(isl_val_list *positions, void *data)
{
    const struct search *search = data;
    const isl_size n = isl_val_list_size(positions);
    for (int i = 0; i < n; i++) {
        isl_val *position = isl_val_list_get_at(positions, i);
        search->members[i] = (size_t)isl_val_get_num_si(position);
        isl_val_free(position);
    }
    isl_val_list_free(positions);
    return n < 0 ? isl_stat_error : search->visit(search->members, (size_t)n, search->user);
}

isl_stat foreach_component(isl_ctx *ctx, size_t n,
                           isl_bool (*follows)(size_t a, size_t b, void *user),
                           isl_stat (*visit)(const size_t *members, size_t n, void *user),
                           void *user)
{
    struct search search = {follows, visit, user, isl_calloc_array(ctx, size_t, n + 1)};
    isl_val_list *positions = search.members ? isl_val_list_alloc(ctx, (int)n) : NULL;
    for (size_t i = 0; i < n; i++)
        positions = isl_val_list_add(positions, isl_val_int_from_ui(ctx, i));
    const isl_stat status =
        isl_val_list_foreach_scc(positions, position_follows, &search, visit_positions, &search);
    isl_val_list_free(positions);
    free(search.members);
    return status;
}
