/* Sets, relations and functions. */
#include "import.h"

#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

#include "rows.h"

/* The state of isl's nested traversals. */
struct walk {
    struct reader reader;
    loom_rows header; /* of the set, map or function at hand */
    isl_aff *value;   /* of the piece at hand */
    bool may_widen;   /* whether the domain of the only piece is of no interest */
};

static isl_stat note(struct walk *walk, isl_stat stat)
{
    walk->reader.has_failed |= stat < 0;
    return walk->reader.has_failed ? isl_stat_error : isl_stat_ok;
}

/* Takes space. */
static void enter_space(struct walk *walk, isl_space *space)
{
    walk->header = read_space(&walk->reader, space);
    isl_space_free(space);
}

static isl_stat visit_basic_set(isl_basic_set *set, void *data)
{
    struct walk *walk = data;
    add_basic_set(&walk->reader, &walk->header, set);
    isl_basic_set_free(set);
    return note(walk, isl_stat_ok);
}

static isl_stat visit_set(isl_set *set, void *data)
{
    struct walk *walk = data;
    enter_space(walk, isl_set_get_space(set));
    if (isl_set_plain_is_universe(set) > 0)
        add_universe(&walk->reader, &walk->header);
    else if (isl_set_n_basic_set(set) == 0)
        add_nothing(&walk->reader, &walk->header);
    else
        note(walk, isl_set_foreach_basic_set(set, visit_basic_set, walk));
    isl_set_free(set);
    return note(walk, isl_stat_ok);
}

static loom_set *finish_set(struct walk *walk)
{
    struct reader *reader = &walk->reader;
    loom_set *set = reader->has_failed
                        ? NULL
                        : loom_set_from_rows(reader->bridge->loom, reader->rows, reader->n);
    reader_clear(reader);
    return set;
}

loom_set *import_set(struct bridge *bridge, isl_set *set)
{
    struct walk walk = {.reader.bridge = bridge};
    visit_set(set, &walk);
    return finish_set(&walk);
}

loom_set *import_union_set(struct bridge *bridge, isl_union_set *set)
{
    struct walk walk = {.reader.bridge = bridge};
    note(&walk, isl_union_set_foreach_set(set, visit_set, &walk));
    /* An empty domain still declares the parameters that its tree uses. */
    if (set && walk.reader.n == 0)
        visit_set(isl_set_empty(isl_union_set_get_space(set)), &walk);
    isl_union_set_free(set);
    return finish_set(&walk);
}

static isl_stat visit_basic_map(isl_basic_map *map, void *data)
{
    struct walk *walk = data;
    add_basic_map(&walk->reader, &walk->header, map);
    isl_basic_map_free(map);
    return note(walk, isl_stat_ok);
}

static isl_stat visit_map(isl_map *map, void *data)
{
    struct walk *walk = data;
    enter_space(walk, isl_map_get_space(map));
    const isl_stat stat = isl_map_foreach_basic_map(map, visit_basic_map, walk);
    isl_map_free(map);
    return note(walk, stat);
}

loom_union_map *import_union_map(struct bridge *bridge, isl_union_map *map)
{
    struct walk walk = {.reader.bridge = bridge};
    loom_union_map *result = NULL;
    if (note(&walk, isl_union_map_foreach_map(map, visit_map, &walk)) == isl_stat_ok)
        result = loom_union_map_from_rows(bridge->loom, walk.reader.rows, walk.reader.n);
    reader_clear(&walk.reader);
    isl_union_map_free(map);
    return result;
}

static isl_stat visit_region(isl_basic_set *domain, void *data)
{
    struct walk *walk = data;
    add_piece(&walk->reader, &walk->header, domain, walk->value);
    isl_basic_set_free(domain);
    return note(walk, isl_stat_ok);
}

static isl_stat visit_piece(isl_set *domain, isl_aff *value, void *data)
{
    struct walk *walk = data;
    walk->value = value;
    if (walk->may_widen || isl_set_plain_is_universe(domain) > 0) {
        add_piece(&walk->reader, &walk->header, NULL, value);
    } else {
        if (isl_set_n_basic_set(domain) > 1)
            domain = isl_set_make_disjoint(domain);
        note(walk, isl_set_foreach_basic_set(domain, visit_region, walk));
    }
    isl_set_free(domain);
    isl_aff_free(value);
    return note(walk, isl_stat_ok);
}

static isl_stat visit_pw_aff(isl_pw_aff *function, void *data)
{
    struct walk *walk = data;
    enter_space(walk, isl_pw_aff_get_space(function));
    if (isl_pw_aff_n_piece(function) == 0)
        add_piece(&walk->reader, &walk->header, NULL, NULL);
    const isl_stat stat = isl_pw_aff_foreach_piece(function, visit_piece, walk);
    isl_pw_aff_free(function);
    return note(walk, stat);
}

/* Takes space, that of the whole function. visit reads one of its members. */
static loom_pw_aff *import_members(struct bridge *bridge, isl_space *space, void *function,
                                   void (*visit)(struct walk *walk, void *function, int member))
{
    struct reader reader = {.bridge = bridge};
    const loom_tuple *out = read_tuple(&reader, space, isl_dim_out);
    loom_pw_aff **members = out && !reader.has_failed
                                ? isl_calloc_array(bridge->object.ctx, loom_pw_aff *, out->n + 1)
                                : NULL;
    bool is_whole = members != NULL;
    for (size_t k = 0; is_whole && k < out->n; k++) {
        struct walk walk = {.reader.bridge = bridge};
        visit(&walk, function, (int)k);
        if (!walk.reader.has_failed)
            members[k] = loom_pw_aff_from_rows(bridge->loom, walk.reader.rows, walk.reader.n);
        is_whole = members[k] != NULL;
        reader_clear(&walk.reader);
    }
    loom_pw_aff *result = members ? loom_pw_aff_from_members(bridge->loom, out, members) : NULL;
    free(members);
    reader_clear(&reader);
    isl_space_free(space);
    return result;
}

static void visit_band_member(struct walk *walk, void *members, int member)
{
    isl_union_pw_aff *function = isl_multi_union_pw_aff_get_at(members, member);
    note(walk, isl_union_pw_aff_foreach_pw_aff(function, visit_pw_aff, walk));
    isl_union_pw_aff_free(function);
}

loom_pw_aff *import_band_members(struct bridge *bridge, isl_multi_union_pw_aff *members)
{
    loom_pw_aff *result = import_members(bridge, isl_multi_union_pw_aff_get_space(members), members,
                                         visit_band_member);
    isl_multi_union_pw_aff_free(members);
    return result;
}

static void visit_output(struct walk *walk, void *function, int member)
{
    isl_pw_aff *output = isl_multi_pw_aff_get_at(function, member);
    walk->may_widen = isl_pw_aff_n_piece(output) == 1;
    visit_pw_aff(output, walk);
}

loom_pw_aff *import_function(struct bridge *bridge, isl_multi_pw_aff *function)
{
    loom_pw_aff *result =
        import_members(bridge, isl_multi_pw_aff_get_space(function), function, visit_output);
    isl_multi_pw_aff_free(function);
    return result;
}
