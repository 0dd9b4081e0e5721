/* The properties and transformations of band nodes. */
#include "api/handles.h"
#include "schedule/full_tiles.h"
#include "schedule/transform.h"

_Static_assert((int)loom_ast_loop_default == (int)LOOP_DEFAULT &&
                   (int)loom_ast_loop_unroll == (int)LOOP_UNROLL &&
                   (int)loom_ast_loop_separate == (int)LOOP_SEPARATE,
               "the public loop types are the internal ones");

/* Both return NULL, with an error unless schedule is NULL, if there is no such thing. */
static const struct band *band_of(const loom_schedule *schedule)
{
    if (schedule && !schedule->root->band)
        ctx_error(schedule->ctx, loom_error_invalid, "expected a band, found a %s node",
                  tree_kind_name(schedule->root->kind));
    return schedule ? schedule->root->band : NULL;
}

static const struct member *member_of(const loom_schedule *schedule, int member)
{
    const struct band *band = band_of(schedule);
    if (band && member >= 0 && (size_t)member < band->n)
        return &band->members[member];
    if (band)
        ctx_error(schedule->ctx, loom_error_invalid, "the band has no member %d", member);
    return NULL;
}

loom_size loom_schedule_band_n_member(loom_schedule *band)
{
    return band_of(band) ? (loom_size)band->root->band->n : -1;
}

loom_bool loom_schedule_band_get_permutable(loom_schedule *band)
{
    return band_of(band) ? (loom_bool)band->root->band->permutable : loom_bool_error;
}

loom_bool loom_schedule_band_get_coincident(loom_schedule *band, int member)
{
    const struct member *found = member_of(band, member);
    return found ? (loom_bool)found->coincident : loom_bool_error;
}

enum loom_ast_loop_type loom_schedule_band_get_loop_type(loom_schedule *band, int member)
{
    const struct member *found = member_of(band, member);
    return found ? (enum loom_ast_loop_type)found->type : loom_ast_loop_error;
}

enum loom_ast_loop_type loom_schedule_band_get_isolate_loop_type(loom_schedule *band, int member)
{
    const struct member *found = member_of(band, member);
    return found ? (enum loom_ast_loop_type)found->isolated_type : loom_ast_loop_error;
}

static void *members_as_function(loom_ctx *ctx, const void *band)
{
    return wrap_pw_aff(ctx, band_to_mapping(ctx, band));
}

loom_pw_aff *loom_schedule_band_get_members(loom_schedule *band)
{
    return band_of(band)
               ? handle_call(band->ctx, &band->hold, members_as_function, band->root->band)
               : NULL;
}

static void *isolate_as_map(loom_ctx *ctx, const void *args)
{
    const struct band *band = args;
    const struct relation_part part = {tuple_flat(ctx, NULL, band->n_isolate_outer),
                                       tuple_flat(ctx, NULL, band->n), band->isolate};
    return wrap_union_map(ctx, relation_make(ctx, &part, band->isolate ? 1 : 0, band->params));
}

loom_union_map *loom_schedule_band_get_isolate(loom_schedule *band)
{
    return band_of(band) ? handle_call(band->ctx, &band->hold, isolate_as_map, band->root->band)
                         : NULL;
}

enum property { PERMUTABLE, COINCIDENT, LOOP_TYPE, ISOLATED_LOOP_TYPE };

/* The arguments of any change to a band. */
struct change {
    const struct tree *(*apply)(loom_ctx *ctx, const struct change *change);
    const loom_schedule *schedule;
    enum property property;
    int position, value;
    const int64_t *numbers;
    const int *order;
    size_t n;
    const loom_union_map *isolate;
    const loom_pw_aff *shift;
};

static void *apply_change(loom_ctx *ctx, const void *args)
{
    struct change change = *(const struct change *)args;
    const loom_schedule here = {.ctx = ctx, .root = tree_of(ctx, change.schedule)};
    change.schedule = &here;
    return wrap_schedule(ctx, change.apply(ctx, &change));
}

/* Takes band. */
static loom_schedule *change_band(loom_schedule *band, struct change change)
{
    change.schedule = band;
    loom_schedule *result =
        band_of(band) ? handle_call(band->ctx, HOLD_VALUE(band), apply_change, &change) : NULL;
    loom_schedule_free(band);
    return result;
}

static const struct tree *set_property(loom_ctx *ctx, const struct change *change)
{
    if (change->property != PERMUTABLE && !member_of(change->schedule, change->position))
        ctx_unwind(ctx);
    if (change->value < LOOP_DEFAULT || change->value > LOOP_SEPARATE)
        ctx_fail(ctx, loom_error_invalid, "%d is not a loop type", change->value);
    struct member *members = NULL;
    struct band *band = band_copy(ctx, change->schedule->root->band, &members);
    if (change->property == PERMUTABLE)
        band->permutable = change->value;
    else if (change->property == COINCIDENT)
        members[change->position].coincident = change->value;
    else if (change->property == LOOP_TYPE)
        members[change->position].type = (enum loop_type)change->value;
    else
        members[change->position].isolated_type = (enum loop_type)change->value;
    return tree_with_band(ctx, change->schedule->root, band);
}

static loom_schedule *change_property(loom_schedule *band, enum property property, int member,
                                      int value)
{
    const struct change change = {
        .apply = set_property, .property = property, .position = member, .value = value};
    return change_band(band, change);
}

loom_schedule *loom_schedule_band_set_permutable(loom_schedule *band, int permutable)
{
    return change_property(band, PERMUTABLE, 0, permutable != 0);
}

loom_schedule *loom_schedule_band_set_coincident(loom_schedule *band, int member, int coincident)
{
    return change_property(band, COINCIDENT, member, coincident != 0);
}

loom_schedule *loom_schedule_band_set_loop_type(loom_schedule *band, int member,
                                                enum loom_ast_loop_type type)
{
    return change_property(band, LOOP_TYPE, member, type);
}

loom_schedule *loom_schedule_band_set_isolate_loop_type(loom_schedule *band, int member,
                                                        enum loom_ast_loop_type type)
{
    return change_property(band, ISOLATED_LOOP_TYPE, member, type);
}

static void check_count(loom_ctx *ctx, const struct change *change, size_t n, const char *what)
{
    const size_t n_members = change->schedule->root->band->n;
    if (n != n_members)
        ctx_fail(ctx, loom_error_invalid, "the band has %zu members, but there are %zu %s",
                 n_members, n, what);
}

static const struct tree *set_isolate(loom_ctx *ctx, const struct change *change)
{
    if (!change->isolate || !handle_shared_ctx(ctx, change->isolate->ctx))
        ctx_unwind(ctx);
    const struct relation *part = relation_of_map(ctx, change->isolate);
    if (part->n > 1)
        ctx_fail(ctx, loom_error_invalid, "the isolated part must relate one pair of tuples");
    if (part->n)
        check_count(ctx, change, part->parts[0].out->n, "in the isolated part");
    struct member *members = NULL;
    struct band *band = band_copy(ctx, change->schedule->root->band, &members);
    band->isolate = part->n ? part->parts[0].set : NULL;
    band->n_isolate_outer = part->n ? part->parts[0].in->n : 0;
    band->params = params_merge(ctx, band->params, relation_params(part));
    return tree_with_band(ctx, change->schedule->root, band);
}

loom_schedule *loom_schedule_band_set_isolate(loom_schedule *band, loom_union_map *part)
{
    band = change_band(band, (struct change){.apply = set_isolate, .isolate = part});
    loom_union_map_free(part);
    return band;
}

static const num *member_numbers(loom_ctx *ctx, const struct change *change, const char *what,
                                 bool may_be_negative)
{
    check_count(ctx, change, change->numbers ? change->n : 0, what);
    const size_t n = change->schedule->root->band->n;
    num *numbers = SCRATCH(ctx, num, n);
    for (size_t k = 0; change->numbers && k < n; k++) {
        numbers[k] = num_from_int(ctx, change->numbers[k]);
        if (numbers[k] == 0 || (numbers[k] < 0 && !may_be_negative))
            ctx_fail(ctx, loom_error_invalid, "%s cannot be %s", what,
                     num_to_string(ctx, numbers[k]));
    }
    return numbers;
}

static const struct tree *tile(loom_ctx *ctx, const struct change *change)
{
    return tree_tile(ctx, change->schedule->root, member_numbers(ctx, change, "tile sizes", false));
}

loom_schedule *loom_schedule_band_tile(loom_schedule *band, const int64_t *sizes, size_t n)
{
    return change_band(band, (struct change){.apply = tile, .numbers = sizes, .n = n});
}

static const struct tree *scale(loom_ctx *ctx, const struct change *change)
{
    return tree_scale(ctx, change->schedule->root, member_numbers(ctx, change, "factors", true));
}

loom_schedule *loom_schedule_band_scale(loom_schedule *band, const int64_t *factors, size_t n)
{
    return change_band(band, (struct change){.apply = scale, .numbers = factors, .n = n});
}

static const struct tree *interchange(loom_ctx *ctx, const struct change *change)
{
    const size_t n = change->order ? change->n : 0;
    check_count(ctx, change, n, "in the order");
    for (size_t k = 0; k < n; k++) {
        if (!member_of(change->schedule, change->order[k]))
            ctx_unwind(ctx);
        for (size_t j = 0; j < k; j++)
            if (change->order[j] == change->order[k])
                ctx_fail(ctx, loom_error_invalid, "the order has member %d twice",
                         change->order[k]);
    }
    return tree_interchange(ctx, change->schedule->root, change->order);
}

loom_schedule *loom_schedule_band_interchange(loom_schedule *band, const int *order, size_t n)
{
    return change_band(band, (struct change){.apply = interchange, .order = order, .n = n});
}

static const struct tree *add_shift(loom_ctx *ctx, const struct change *change)
{
    if (!change->shift || !handle_shared_ctx(ctx, change->shift->ctx))
        ctx_unwind(ctx);
    check_count(ctx, change, change->shift->mapping->out->n, "in the shift");
    return tree_shift(ctx, change->schedule->root, mapping_of(ctx, change->shift));
}

loom_schedule *loom_schedule_band_shift(loom_schedule *band, loom_pw_aff *shift)
{
    band = change_band(band, (struct change){.apply = add_shift, .shift = shift});
    loom_pw_aff_free(shift);
    return band;
}

static const struct tree *split(loom_ctx *ctx, const struct change *change)
{
    const struct tree *node = change->schedule->root;
    if (change->position < 0 || (size_t)change->position > node->band->n)
        ctx_fail(ctx, loom_error_invalid, "a band of %zu members cannot be split at %d",
                 node->band->n, change->position);
    return tree_split(ctx, node, (size_t)change->position);
}

loom_schedule *loom_schedule_band_split(loom_schedule *band, int position)
{
    return change_band(band, (struct change){.apply = split, .position = position});
}

static void *isolate_full_tiles(loom_ctx *ctx, const void *args)
{
    const struct tree *root = tree_of(ctx, args);
    if (root->kind != TREE_DOMAIN)
        ctx_fail(
            ctx, loom_error_invalid,
            "full tiles depend on the domain, so the root must be a domain node, not a %s node",
            tree_kind_name(root->kind));
    return wrap_schedule(ctx, tree_isolate_full_tiles(ctx, root));
}

loom_schedule *loom_schedule_isolate_full_tiles(loom_schedule *schedule)
{
    loom_schedule *result =
        schedule ? handle_call(schedule->ctx, HOLD_VALUE(schedule), isolate_full_tiles, schedule)
                 : NULL;
    loom_schedule_free(schedule);
    return result;
}
