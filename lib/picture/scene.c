#include "picture/scene.h"

#include <stdlib.h>
#include <string.h>

#include "schedule/algebra.h"
#include "set/extremum.h"

enum { USUAL_SIZE = 8 };

static int64_t to_int(loom_ctx *ctx, num value)
{
    int64_t result = 0;
    if (!num_to_int(value, &result))
        ctx_fail(ctx, loom_error_overflow, "a picture cannot show values beyond 64 bits");
    return result;
}

static const struct set *at_least(loom_ctx *ctx, const struct set *set, struct aff x, num least)
{
    return set_intersect(ctx, set, set_from_con(ctx, con_ge(aff_shift(ctx, x, -least))));
}

static const struct set *with_value(loom_ctx *ctx, const struct set *set, const struct var *var,
                                    num value)
{
    const struct aff constant = aff_constant(ctx, value);
    return set_substitute(ctx, set, subst_var(var, &constant));
}

/* Values for which something runs, if there are any. */
static const int64_t *choose_values(loom_ctx *ctx, struct params params,
                                    const struct relation *schedule)
{
    const struct set *allowed = relation_project_to_params(ctx, schedule)->parts[0].set;
    int64_t *values = SCRATCH(ctx, int64_t, params.n);
    for (size_t i = 0; i < params.n; i++) {
        const struct aff x = aff_var(ctx, params.vars[i]);
        num value = 0;
        if (set_minimum(ctx, at_least(ctx, allowed, x, USUAL_SIZE), x, &value) != EXTENT_FINITE) {
            set_minimum(ctx, allowed, aff_neg(x), &value);
            value = -value;
        }
        values[i] = to_int(ctx, value);
        allowed = with_value(ctx, allowed, params.vars[i], value);
    }
    return values;
}

static const struct relation *with_values(loom_ctx *ctx, const struct scene *scene,
                                          const struct relation *relation)
{
    part_list parts = {0};
    for (size_t i = 0; i < relation->n; i++) {
        struct relation_part part = relation->parts[i];
        for (size_t k = 0; k < scene->params.n; k++)
            part.set = with_value(ctx, part.set, scene->params.vars[k],
                                  num_from_int(ctx, scene->values[k]));
        LIST_PUSH(ctx, parts, part);
    }
    return relation_make(ctx, parts.at, parts.n, (struct params){0});
}

struct listing {
    const struct relation_part *part;
    const char *what;
    size_t n_before, limit; /* of the points of all parts */
    int64_t *point;
    LIST(const int64_t *) points;
};

/* Lists the points of set, whose first locals have been replaced by those of listing->point. */
static void list_from(loom_ctx *ctx, struct listing *listing, const struct set *set,
                      size_t position)
{
    const size_t n = listing->part->in->n + listing->part->out->n;
    if (position == n) {
        if (set_is_empty(ctx, set))
            return;
        if (listing->n_before + listing->points.n == listing->limit)
            ctx_fail(ctx, loom_error_limit,
                     "a picture has at most %zu %s; choose smaller parameters, or a slice",
                     listing->limit, listing->what);
        LIST_PUSH(ctx, listing->points,
                  memcpy(SCRATCH(ctx, int64_t, n + 1), listing->point, n * sizeof(int64_t)));
        return;
    }
    const struct var *var = var_local(ctx, position);
    const struct aff x = aff_var(ctx, var);
    num value = 0;
    enum extent extent = set_minimum(ctx, set, x, &value);
    for (; extent == EXTENT_FINITE;
         extent = set_minimum(ctx, at_least(ctx, set, x, num_add(ctx, value, 1)), x, &value)) {
        listing->point[position] = to_int(ctx, value);
        list_from(ctx, listing, with_value(ctx, set, var, value), position + 1);
    }
    if (extent == EXTENT_UNBOUNDED)
        ctx_fail(ctx, loom_error_invalid, "the statement '%s' has no first instance or time",
                 tuple_name(listing->part->in));
}

static struct listing list_points(loom_ctx *ctx, struct listing listing)
{
    listing.point = SCRATCH(ctx, int64_t, listing.part->in->n + listing.part->out->n + 1);
    list_from(ctx, &listing, listing.part->set, 0);
    return listing;
}

/* The number of statements if it is none of them. */
static size_t find_statement(const struct scene *scene, const struct tuple *tuple)
{
    size_t position = 0;
    while (position < scene->statements.n && scene->statements.at[position].tuple != tuple)
        position++;
    return position;
}

static void add_dots(loom_ctx *ctx, struct scene *scene, const struct relation_part *part,
                     struct naming_index names)
{
    const struct listing listing = list_points(
        ctx, (struct listing){part, "instances", scene->dots.n, .limit = SCENE_MAX_DOTS});
    const size_t statement = find_statement(scene, part->in);
    if (listing.points.n > 0 && statement == scene->statements.n)
        LIST_PUSH(ctx, scene->statements,
                  (struct scene_statement){.tuple = part->in,
                                           .names = naming_find(names, part->in, ROLE_INPUT)});
    for (size_t i = 0; i < listing.points.n; i++)
        LIST_PUSH(ctx, scene->dots,
                  (struct dot){statement, part->in->n, part->out->n, listing.points.at[i],
                               .time = listing.points.at[i] + part->in->n});
}

static size_t n_equal(const int64_t *a, const int64_t *b, size_t n)
{
    size_t k = 0;
    while (k < n && a[k] == b[k])
        k++;
    return k;
}

static int compare_points(const int64_t *a, const int64_t *b, size_t n)
{
    const size_t k = n_equal(a, b, n);
    return k == n ? 0 : a[k] < b[k] ? -1 : 1;
}

static size_t shorter_time(const struct dot *a, const struct dot *b)
{
    return a->n_times < b->n_times ? a->n_times : b->n_times;
}

static size_t shared_time(const struct dot *a, const struct dot *b)
{
    return n_equal(a->time, b->time, shorter_time(a, b));
}

static int compare_instances(const void *first, const void *second)
{
    const struct dot *a = first;
    const struct dot *b = second;
    if (a->statement != b->statement)
        return a->statement < b->statement ? -1 : 1;
    return compare_points(a->coordinates, b->coordinates, a->n_coordinates);
}

static int compare_times(const void *first, const void *second)
{
    const struct dot *a = first;
    const struct dot *b = second;
    const int order = compare_points(a->time, b->time, shorter_time(a, b));
    if (order || a->n_times == b->n_times)
        return order ? order : compare_instances(a, b);
    return a->n_times < b->n_times ? -1 : 1;
}

static bool varies(const struct scene *scene, size_t statement, size_t coordinate)
{
    const struct dot *first = NULL;
    for (const struct dot *dot = scene->dots.at; dot < scene->dots.at + scene->dots.n; dot++) {
        if (dot->statement != statement)
            continue;
        first = first ? first : dot;
        if (dot->coordinates[coordinate] != first->coordinates[coordinate])
            return true;
    }
    return false;
}

static void choose_axes(loom_ctx *ctx, struct scene *scene, size_t position)
{
    struct scene_statement *statement = &scene->statements.at[position];
    for (size_t k = 0; k < statement->tuple->n; k++) {
        if (statement->tuple->n > N_AXES && !varies(scene, position, k))
            continue;
        if (statement->n_axes == N_AXES)
            ctx_fail(ctx, loom_error_invalid,
                     "more than two coordinates of the statement '%s' vary; take a slice that "
                     "fixes the others",
                     tuple_name(statement->tuple));
        statement->axes[statement->n_axes++] = k;
    }
}

static void place_dots(loom_ctx *ctx, struct scene *scene)
{
    for (size_t axis = 0; axis < N_AXES; axis++) {
        int64_t least = INT64_MAX;
        int64_t most = INT64_MIN;
        for (struct dot *dot = scene->dots.at; dot < scene->dots.at + scene->dots.n; dot++) {
            const struct scene_statement *statement = &scene->statements.at[dot->statement];
            if (axis >= statement->n_axes)
                continue;
            dot->at[axis] = dot->coordinates[statement->axes[axis]];
            least = dot->at[axis] < least ? dot->at[axis] : least;
            most = dot->at[axis] > most ? dot->at[axis] : most;
        }
        scene->least[axis] = least <= most ? least : 0;
        scene->most[axis] = least <= most ? most : 0;
        if ((uint64_t)scene->most[axis] - (uint64_t)scene->least[axis] >= SCENE_MAX_SPAN)
            ctx_fail(ctx, loom_error_limit,
                     "a picture spans at most %d values of a coordinate; take a slice",
                     SCENE_MAX_SPAN);
        for (struct dot *dot = scene->dots.at; dot < scene->dots.at + scene->dots.n; dot++)
            if (axis >= scene->statements.at[dot->statement].n_axes)
                dot->at[axis] = scene->least[axis];
    }
}

/* Whether the statement's dots span nothing, a line or the plane, at most, within one time prefix.
 */
static int rank_within(const struct scene *scene, size_t statement, size_t prefix)
{
    int rank = 0;
    const struct dot *first = NULL;
    int64_t along[N_AXES] = {0};
    for (const struct dot *dot = scene->dots.at; dot < scene->dots.at + scene->dots.n; dot++) {
        if (dot->statement != statement)
            continue;
        if (!first || shared_time(first, dot) < prefix) {
            first = dot;
            along[0] = along[1] = 0;
        }
        const int64_t offset[N_AXES] = {dot->at[0] - first->at[0], dot->at[1] - first->at[1]};
        if (offset[0] * along[1] != offset[1] * along[0])
            return 2;
        if (offset[0] || offset[1]) {
            memcpy(along, offset, sizeof along);
            rank = 1;
        }
    }
    return rank;
}

/*
 * A tile is as thick as the statement, and a point loop takes one dimension away. So the longest
 * prefix of the time that leaves the rank as it is names the tile, however that is written.
 */
static size_t tile_depth(const struct scene *scene, size_t statement)
{
    const int rank = rank_within(scene, statement, 0);
    size_t depth = 0;
    while (rank > 0 && rank_within(scene, statement, depth + 1) == rank)
        depth++;
    return depth;
}

static void number_dots(loom_ctx *ctx, struct scene *scene)
{
    size_t *depths = SCRATCH(ctx, size_t, scene->statements.n);
    const struct dot **firsts = SCRATCH(ctx, const struct dot *, scene->statements.n);
    for (size_t s = 0; s < scene->statements.n; s++) {
        depths[s] = tile_depth(scene, s);
        firsts[s] = NULL;
    }
    for (struct dot *dot = scene->dots.at; dot < scene->dots.at + scene->dots.n; dot++) {
        const struct dot **first = &firsts[dot->statement];
        *first = *first ? *first : dot;
        scene->is_tiled |= shared_time(*first, dot) < depths[dot->statement];
        if (dot == scene->dots.at)
            continue;
        const struct dot *last = dot - 1;
        const size_t shared = shared_time(last, dot);
        const size_t own = depths[dot->statement];
        const size_t depth = own > depths[last->statement] ? own : depths[last->statement];
        dot->step = last->step + (shared < shorter_time(last, dot));
        dot->tile = last->tile + (shared < depth);
        dot->outer = last->outer + (shared <= depth && dot->step > last->step);
    }
}

/* An instance that runs several times counts with its first execution. */
static const struct dot *find_dot(const struct scene *scene, const struct tuple *tuple,
                                  const int64_t *coordinates)
{
    const struct dot wanted = {find_statement(scene, tuple), tuple->n, .coordinates = coordinates};
    const struct dot *dot = scene->dots.at;
    while (compare_instances(dot, &wanted) != 0)
        dot++;
    return dot;
}

static void add_arrows(loom_ctx *ctx, struct scene *scene, const struct relation_part *part)
{
    const struct listing listing = list_points(
        ctx, (struct listing){part, "dependences", scene->arrows.n, .limit = SCENE_MAX_ARROWS});
    for (size_t i = 0; i < listing.points.n; i++) {
        const int64_t *pair = listing.points.at[i];
        const struct arrow arrow = {find_dot(scene, part->in, pair),
                                    find_dot(scene, part->out, pair + part->in->n)};
        if (arrow.source != arrow.sink)
            LIST_PUSH(ctx, scene->arrows, arrow);
    }
}

struct scene scene_make(loom_ctx *ctx, const struct relation *schedule,
                        const struct relation *dependences)
{
    struct scene scene = {
        .params = params_merge(ctx, relation_params(schedule), relation_params(dependences))};
    const struct naming_index names =
        naming_index_make(ctx, schedule->namings, schedule->n_namings);
    scene.values = choose_values(ctx, scene.params, schedule);
    schedule = with_values(ctx, &scene, schedule);
    for (size_t i = 0; i < schedule->n; i++)
        add_dots(ctx, &scene, &schedule->parts[i], names);
    if (scene.dots.n == 0)
        ctx_fail(ctx, loom_error_invalid, "there is nothing to draw: no instance runs");
    qsort(scene.dots.at, scene.dots.n, sizeof *scene.dots.at, compare_times);
    for (size_t s = 0; s < scene.statements.n; s++)
        choose_axes(ctx, &scene, s);
    place_dots(ctx, &scene);
    number_dots(ctx, &scene);

    const struct relation *instances = relation_domain(ctx, schedule);
    dependences = relation_intersect_domain(ctx, with_values(ctx, &scene, dependences), instances);
    dependences = relation_intersect_range(ctx, dependences, instances);
    for (size_t i = 0; i < dependences->n; i++)
        add_arrows(ctx, &scene, &dependences->parts[i]);
    return scene;
}
