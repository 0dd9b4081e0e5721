/* The schedule is walked once, with symbolic parameters; each choice of them lists its leaves. */
#include "support/oracle.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/point.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>

#include "support/order.h"

enum { MAX_EVENTS = 4000 };

struct leaf {
    const char *name;
    int n_args;
    struct time path;
    isl_set *points; /* the arguments, then the values of the band members */
    /* An extension may also run at iterations that have no original instance. */
    bool is_optional;
    bool has_one_time; /* whether the arguments determine the rest of an optional point */
};

/* The values of the outer band members that reach a context node, and those that it allows. */
struct promise {
    isl_union_set *reached, *allowed;
};

struct oracle {
    isl_ctx *ctx;
    struct texts texts;
    isl_set *valid, *busy, *values; /* parameters: allowed, with work too, and chosen */
    struct params params;
    struct params *earlier;
    struct leaf *leaves;
    struct promise *promises;
    struct event *events;
    size_t n_earlier, n_leaves, n_promises, n_events;
};

/* ---- Walking the schedule ---- */

/* Each maps the instances that reach a node to the values of the outer band members. */
struct flow {
    isl_union_map *required, *optional;
};

struct place {
    struct oracle *oracle;
    struct time path;
    bool is_optional;
};

static void add_step(struct time *path, enum step_kind kind, int value)
{
    if (path->n == MAX_STEPS)
        abort();
    path->kinds[path->n] = (unsigned char)kind;
    path->values[path->n++] = value;
}

static void note_params(struct oracle *o, isl_space *space)
{
    o->valid = isl_set_align_params(o->valid, space);
}

static isl_stat add_leaf(isl_map *times, void *user)
{
    const struct place *place = user;
    struct oracle *o = place->oracle;
    const char *name = isl_map_get_tuple_name(times, isl_dim_in);
    struct leaf leaf = {.name = text_of(&o->texts, "%s", name ? name : ""),
                        .n_args = isl_map_dim(times, isl_dim_in),
                        .path = place->path,
                        .is_optional = place->is_optional};

    if (leaf.n_args > MAX_ARGS)
        abort();
    note_params(o, isl_map_get_space(times));
    leaf.has_one_time = leaf.is_optional && isl_map_is_single_valued(times) == isl_bool_true;
    leaf.points = isl_set_flatten(isl_map_wrap(times));
    APPEND(o->leaves, o->n_leaves, leaf);
    return isl_stat_ok;
}

static isl_union_set *outer_values(isl_set *set)
{
    return isl_union_set_from_set(isl_set_is_params(set) ? isl_set_from_params(set) : set);
}

/* What filters, guards, expansions and bands do to instances. */
static isl_union_map *pass_through(isl_schedule_node *node, isl_union_map *times)
{
    switch (isl_schedule_node_get_type(node)) {
    case isl_schedule_node_filter:
        return isl_union_map_intersect_domain(times, isl_schedule_node_filter_get_filter(node));
    case isl_schedule_node_guard:
        return isl_union_map_intersect_range(times,
                                             outer_values(isl_schedule_node_guard_get_guard(node)));
    case isl_schedule_node_expansion:
        return isl_union_map_apply_domain(times, isl_schedule_node_expansion_get_expansion(node));
    case isl_schedule_node_band:
        if (isl_schedule_node_band_n_member(node) == 0)
            return times;
        return isl_union_map_flat_range_product(
            times, isl_schedule_node_band_get_partial_schedule_union_map(node));
    default:
        return times;
    }
}

/* A context that only repeats the guard above it promises nothing. */
static bool follows_from_guard(isl_schedule_node *node, isl_set *context)
{
    isl_schedule_node *parent = isl_schedule_node_parent(isl_schedule_node_copy(node));
    bool follows = false;

    if (isl_schedule_node_get_type(parent) == isl_schedule_node_guard) {
        isl_set *guard = isl_schedule_node_guard_get_guard(parent);
        follows = isl_set_is_subset(guard, context) == isl_bool_true;
        isl_set_free(guard);
    }
    isl_schedule_node_free(parent);
    return follows;
}

static void add_promise(struct oracle *o, isl_schedule_node *node, struct flow flow)
{
    isl_set *context = isl_schedule_node_context_get_context(node);

    if (!follows_from_guard(node, context)) {
        o->valid = isl_set_intersect(o->valid, isl_set_params(isl_set_copy(context)));
        if (isl_set_dim(context, isl_dim_set) > 0)
            APPEND(o->promises, o->n_promises,
                   {isl_union_map_range(isl_union_map_copy(flow.required)),
                    outer_values(isl_set_copy(context))});
    }
    isl_set_free(context);
}

static struct flow extend(isl_schedule_node *node, struct flow flow)
{
    isl_union_map *added = isl_union_map_reverse(isl_schedule_node_extension_get_extension(node));
    isl_union_set *reached = isl_union_map_range(isl_union_map_copy(flow.required));

    flow.optional = isl_union_map_union(flow.optional, isl_union_map_copy(added));
    flow.required =
        isl_union_map_union(flow.required, isl_union_map_intersect_range(added, reached));
    return flow;
}

static void walk(struct place place, isl_schedule_node *node, struct flow flow)
{
    const enum isl_schedule_node_type type = isl_schedule_node_get_type(node);

    flow.required = pass_through(node, flow.required);
    flow.optional = pass_through(node, flow.optional);
    note_params(place.oracle, isl_union_map_get_space(flow.required));
    if (type == isl_schedule_node_context) {
        add_promise(place.oracle, node, flow);
    } else if (type == isl_schedule_node_extension) {
        flow = extend(node, flow);
    } else if (type == isl_schedule_node_band) {
        for (int i = 0; i < isl_schedule_node_band_n_member(node); i++)
            add_step(&place.path, STEP_BAND, 0);
    } else if (type == isl_schedule_node_leaf) {
        isl_union_map_foreach_map(flow.required, add_leaf, &place);
        place.is_optional = true;
        isl_union_map_foreach_map(flow.optional, add_leaf, &place);
    }

    for (int i = 0; i < isl_schedule_node_n_children(node); i++) {
        struct place below = place;
        if (type == isl_schedule_node_sequence || type == isl_schedule_node_set)
            add_step(&below.path, type == isl_schedule_node_set ? STEP_SET : STEP_SEQUENCE, i);
        walk(below, isl_schedule_node_get_child(node, i),
             (struct flow){isl_union_map_copy(flow.required), isl_union_map_copy(flow.optional)});
    }
    isl_union_map_free(flow.required);
    isl_union_map_free(flow.optional);
    isl_schedule_node_free(node);
}

/* Returns the domain. */
static isl_union_set *read_tree(struct oracle *o, const char *text)
{
    isl_schedule *tree = isl_schedule_read_from_str(o->ctx, text);
    if (!tree)
        return NULL;
    isl_union_set *domain = isl_schedule_get_domain(tree);
    const struct flow flow = {isl_union_map_from_domain(isl_union_set_copy(domain)),
                              isl_union_map_empty_ctx(o->ctx)};

    o->valid = isl_set_universe(isl_union_set_get_space(domain));
    walk((struct place){.oracle = o}, isl_schedule_get_root(tree), flow);
    isl_schedule_free(tree);
    return domain;
}

/* Times in different spaces are not ordered with respect to each other. */
static void add_time_space(struct oracle *o, isl_union_map *schedule, isl_set *space, int index)
{
    struct place place = {.oracle = o};

    add_step(&place.path, STEP_SET, index);
    for (int i = 0; i < isl_set_dim(space, isl_dim_set); i++)
        add_step(&place.path, STEP_BAND, 0);
    isl_union_map *part =
        isl_union_map_intersect_range(isl_union_map_copy(schedule), isl_union_set_from_set(space));
    isl_union_map_foreach_map(part, add_leaf, &place);
    isl_union_map_free(part);
}

/* Returns the domain. */
static isl_union_set *read_map(struct oracle *o, char *const parts[3])
{
    if (!parts[2])
        return NULL;
    isl_union_map *schedule = isl_union_map_read_from_str(o->ctx, parts[0]);
    isl_union_map *options = isl_union_map_read_from_str(o->ctx, parts[2]);
    isl_union_set *range =
        isl_union_map_range(isl_union_map_universe(isl_union_map_copy(schedule)));
    isl_set_list *spaces = isl_union_set_get_set_list(range);

    o->valid = isl_set_params(isl_set_read_from_str(o->ctx, parts[1]));
    note_params(o, isl_union_map_get_space(schedule));
    note_params(o, isl_union_map_get_space(options));
    for (int i = 0; i < isl_set_list_size(spaces); i++)
        add_time_space(o, schedule, isl_set_list_get_at(spaces, i), i);
    isl_set_list_free(spaces);
    isl_union_set_free(range);
    isl_union_map_free(options);
    return isl_union_map_domain(schedule);
}

struct oracle *oracle_new(const struct input *input)
{
    struct oracle *o = calloc(1, sizeof *o);
    if (!o)
        abort();
    o->ctx = isl_ctx_alloc();
    isl_union_set *domain = input->tree ? read_tree(o, input->tree) : read_map(o, input->parts);
    o->busy = isl_set_intersect(isl_set_copy(o->valid), isl_union_set_params(domain));
    o->params.n = isl_set_dim(o->valid, isl_dim_param);
    if (!o->busy || o->params.n > MAX_PARAMS) {
        oracle_free(o);
        return NULL;
    }
    for (int i = 0; i < o->params.n; i++)
        o->params.names[i] = isl_set_get_dim_name(o->valid, isl_dim_param, (unsigned)i);
    return o;
}

void oracle_free(struct oracle *o)
{
    for (size_t i = 0; i < o->n_leaves; i++)
        isl_set_free(o->leaves[i].points);
    for (size_t i = 0; i < o->n_promises; i++) {
        isl_union_set_free(o->promises[i].reached);
        isl_union_set_free(o->promises[i].allowed);
    }
    isl_set_free(o->valid);
    isl_set_free(o->busy);
    isl_set_free(o->values);
    isl_ctx_free(o->ctx);
    texts_free(&o->texts);
    free(o->earlier);
    free(o->leaves);
    free(o->promises);
    free(o->events);
    free(o);
}

/* ---- Choosing parameters ---- */

const struct params *oracle_params(const struct oracle *o)
{
    return &o->params;
}

/* The least value of a dimension from target on, or else its greatest. */
static isl_val *value_near(isl_set *set, int position, int target)
{
    isl_set *above =
        isl_set_lower_bound_si(isl_set_copy(set), isl_dim_set, (unsigned)position, target);
    isl_val *value = isl_set_dim_min_val(above, position);

    if (isl_val_is_int(value) == isl_bool_true)
        return value;
    isl_val_free(value);
    return isl_set_dim_max_val(isl_set_copy(set), position);
}

static bool choose_values(struct oracle *o, isl_set *allowed, struct rng *rng, struct range range)
{
    isl_set *set = isl_set_align_params(isl_set_copy(allowed), isl_set_get_space(o->valid));
    bool found = isl_set_is_empty(set) == isl_bool_false;

    set = isl_set_move_dims(isl_set_from_params(set), isl_dim_set, 0, isl_dim_param, 0,
                            (unsigned)o->params.n);
    isl_set_free(o->values);
    o->values = isl_set_universe(isl_set_get_space(o->valid));
    for (int i = 0; found && i < o->params.n; i++) {
        isl_val *value = value_near(set, i, rng_between(rng, range.low, range.high));

        found = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, INT32_MIN) >= 0 &&
                isl_val_cmp_si(value, INT32_MAX) <= 0;
        if (found) {
            const int chosen = (int)isl_val_get_num_si(value);
            o->params.values[i] = chosen;
            o->values = isl_set_fix_si(o->values, isl_dim_param, (unsigned)i, chosen);
            set = isl_set_fix_si(set, isl_dim_set, (unsigned)i, chosen);
        }
        isl_val_free(value);
    }
    /* isl 0.25 can give a wrong extremum for a union. */
    found = found && isl_set_is_empty(set) == isl_bool_false;
    isl_set_free(set);
    return found;
}

static bool is_new_choice(struct oracle *o)
{
    for (size_t i = 0; i < o->n_earlier; i++)
        if (memcmp(o->earlier[i].values, o->params.values, sizeof o->params.values) == 0)
            return false;
    APPEND(o->earlier, o->n_earlier, o->params);
    return true;
}

static bool keeps_promises(const struct oracle *o)
{
    bool keeps = true;
    for (size_t i = 0; i < o->n_promises && keeps; i++) {
        isl_union_set *reached = isl_union_set_intersect_params(
            isl_union_set_copy(o->promises[i].reached), isl_set_copy(o->values));
        keeps = isl_union_set_is_subset(reached, o->promises[i].allowed) == isl_bool_true;
        isl_union_set_free(reached);
    }
    return keeps;
}

/* ---- Listing instances ---- */

static wide coordinate(isl_point *point, int position)
{
    isl_val *value = isl_point_get_coordinate_val(point, isl_dim_set, position);
    uint64_t chunks[2] = {0};

    if (isl_val_n_abs_num_chunks(value, sizeof *chunks) > 2)
        abort();
    isl_val_get_abs_num_chunks(value, sizeof *chunks, chunks);
    const wide result = ((wide)chunks[1] << 64 | chunks[0]) * isl_val_sgn(value);
    isl_val_free(value);
    return result;
}

struct listing {
    struct oracle *oracle;
    const struct leaf *leaf;
    size_t max_events;
};

static isl_stat add_event(isl_point *point, void *user)
{
    const struct listing *listing = user;
    const struct leaf *leaf = listing->leaf;
    struct oracle *o = listing->oracle;
    struct event event = {{.name = leaf->name, .n_args = leaf->n_args}, leaf->path};
    int position = 0;

    for (; position < leaf->n_args; position++)
        event.call.args[position] = (int64_t)coordinate(point, position);
    for (int i = 0; i < event.time.n; i++)
        if (event.time.kinds[i] == STEP_BAND)
            event.time.values[i] = coordinate(point, position++);
    isl_point_free(point);
    APPEND(o->events, o->n_events, event);
    return o->n_events < listing->max_events ? isl_stat_ok : isl_stat_error;
}

static isl_set *points_now(const struct oracle *o, const struct leaf *leaf)
{
    isl_set *set = isl_set_intersect_params(isl_set_copy(leaf->points), isl_set_copy(o->values));
    return isl_set_project_out(set, isl_dim_param, 0, (unsigned)isl_set_dim(set, isl_dim_param));
}

static bool list_required(struct oracle *o)
{
    bool is_complete = true;

    o->n_events = 0;
    for (size_t i = 0; i < o->n_leaves && is_complete; i++) {
        if (o->leaves[i].is_optional)
            continue;
        struct listing listing = {o, &o->leaves[i], MAX_EVENTS};
        isl_set *points = points_now(o, listing.leaf);
        if (isl_set_is_empty(points) != isl_bool_true)
            is_complete = isl_set_foreach_point(points, add_event, &listing) == isl_stat_ok;
        isl_set_free(points);
    }
    return is_complete;
}

bool oracle_choose(struct oracle *o, struct rng *rng, struct range range)
{
    const bool found = (range.needs_work && choose_values(o, o->busy, rng, range)) ||
                       choose_values(o, o->valid, rng, range);
    return found && is_new_choice(o) && keeps_promises(o) && list_required(o);
}

static bool is_listed(const struct oracle *o, const struct call *call)
{
    for (size_t i = 0; i < o->n_events; i++)
        if (call_compare(&o->events[i].call, call) == 0)
            return true;
    return false;
}

/* Lists call if leaf may run it. Returns true, instead, if it may do so at several times. */
static bool admit(struct oracle *o, const struct leaf *leaf, const struct call *call)
{
    if (!leaf->is_optional || leaf->n_args != call->n_args || strcmp(leaf->name, call->name) != 0 ||
        (leaf->has_one_time && is_listed(o, call)))
        return false;

    isl_set *points = points_now(o, leaf);
    for (int i = 0; i < call->n_args; i++)
        points = isl_set_fix_val(points, isl_dim_set, (unsigned)i,
                                 isl_val_int_from_si(o->ctx, call->args[i]));
    isl_point *point = isl_set_sample_point(points);
    const bool exists = isl_point_is_void(point) == isl_bool_false;
    if (exists && leaf->has_one_time)
        add_event(point, &(struct listing){o, leaf, SIZE_MAX});
    else
        isl_point_free(point);
    return exists && !leaf->has_one_time;
}

const char *oracle_judge(struct oracle *o, const struct trace *trace, struct texts *texts)
{
    bool *is_spare = calloc(trace->n + 1, sizeof *is_spare);
    if (!is_spare)
        abort();
    for (size_t i = 0; i < trace->n; i++)
        for (size_t j = 0; j < o->n_leaves; j++)
            is_spare[i] |= admit(o, &o->leaves[j], &trace->calls[i]);
    const char *fault = order_fault(o->events, o->n_events, trace, is_spare, texts);
    free(is_spare);
    return fault;
}
