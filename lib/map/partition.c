#include "map/partition.h"

#include "analysis/dependence.h"
#include "gen/graph.h"
#include "kernel/shape.h"
#include "map/names.h"

enum {
    MAX_PRIVATE_BYTES = 4096,
    MAX_TRIALS = 512 /* of members for the statements of a component, for one axis */
};

#define NO_LOCAL SIZE_MAX

/*
 * A small local has two kinds of edges. While each thread has its own, only the flow of values
 * counts, and ties its ends to one thread. Once it is a buffer, all its dependences count.
 */
struct edge {
    size_t source, sink, local;
    bool is_flow;
    const struct set *pairs;
};

typedef LIST(struct edge) edge_list;

/* Some statements, within one iteration of the host's loops around them. */
struct region {
    LIST(size_t) members;
    struct strand *strands; /* by number; only those of the members count */
    edge_list edges;        /* between members */
    struct affs place;
};

struct search {
    loom_ctx *ctx;
    const loom_kernel *kernel;
    bool *is_buffer;
    size_t trials;
};

static bool counts(const struct search *s, const struct edge *edge)
{
    return edge->local == NO_LOCAL || edge->is_flow != s->is_buffer[edge->local];
}

static struct aff distance(loom_ctx *ctx, const struct strand *strands, const struct edge *edge,
                           struct aff at_source, struct aff at_sink)
{
    return aff_sub(ctx,
                   aff_raise(ctx, at_sink, strand_rank(&strands[edge->sink]),
                             strand_rank(&strands[edge->source])),
                   at_source);
}

static bool may_be_negative(loom_ctx *ctx, const struct edge *edge, struct aff value)
{
    const struct con negative = con_ge(aff_shift(ctx, aff_neg(value), -1));
    return !set_is_empty(ctx, set_intersect(ctx, edge->pairs, set_from_con(ctx, negative)));
}

static bool is_zero(loom_ctx *ctx, const struct edge *edge, struct aff value)
{
    return !may_be_negative(ctx, edge, aff_neg(value)) && !may_be_negative(ctx, edge, value);
}

static struct aff distance_at(loom_ctx *ctx, const struct region *r, const struct edge *edge,
                              size_t position)
{
    return distance(ctx, r->strands, edge,
                    strand_order_at(ctx, &r->strands[edge->source], position),
                    strand_order_at(ctx, &r->strands[edge->sink], position));
}

const struct strand *strands_deepest(strand_list strands)
{
    const struct strand *deepest = strands.at;
    for (size_t i = 1; i < strands.n; i++)
        if (strand_rank(&strands.at[i]) > strand_rank(deepest))
            deepest = &strands.at[i];
    return deepest;
}

static strand_list strands_of(loom_ctx *ctx, const struct region *r)
{
    strand_list strands = {0};
    for (size_t i = 0; i < r->members.n; i++)
        LIST_PUSH(ctx, strands, r->strands[r->members.at[i]]);
    return strands;
}

static size_t number_of(const struct search *s, const struct strand *strand)
{
    return (size_t)(strand->statement - s->kernel->statements);
}

static size_t deepest_member(const struct search *s, const struct region *r)
{
    return number_of(s, strands_deepest(strands_of(s->ctx, r)));
}

/* Axes. In a choice, a statement that has no value yet has a NULL form. */

static bool is_repeated(struct affs order, size_t position)
{
    for (size_t k = position + 1; k < order.n; k++)
        if (aff_equal(order.at[k], order.at[position]))
            return true;
    return false;
}

/* Gives the statement the value, and all others a member that keeps each edge within a thread. */
static bool choose(struct search *s, const struct region *r, struct aff *choice, size_t number,
                   struct aff value)
{
    size_t next = SIZE_MAX;
    bool fits = s->trials++ < MAX_TRIALS + r->members.n * r->members.n;
    choice[number] = value;
    for (size_t i = 0; fits && i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        const struct aff a = choice[edge->source];
        const struct aff b = choice[edge->sink];
        if (!counts(s, edge))
            continue;
        if (!a.form != !b.form)
            next = a.form ? edge->sink : edge->source;
        else if (a.form && (edge->source == number || edge->sink == number))
            fits = is_zero(s->ctx, edge, distance(s->ctx, r->strands, edge, a, b));
    }
    if (fits && next == SIZE_MAX)
        return true;
    for (size_t k = fits ? r->strands[next].order.n : 0; k-- > 0;)
        if (!is_repeated(r->strands[next].order, k) &&
            choose(s, r, choice, next, r->strands[next].order.at[k]))
            return true;
    choice[number].form = NULL;
    return false;
}

/* For a component. The coordinates come last in an order, and are tried first. */
static void find_axes(struct search *s, struct region *r)
{
    loom_ctx *ctx = s->ctx;
    const size_t number = deepest_member(s, r);
    const struct strand *lead = &r->strands[number];
    struct aff *choice = SCRATCH(ctx, struct aff, s->kernel->n_statements);
    for (size_t i = 0; i < r->members.n; i++)
        r->strands[r->members.at[i]].axes = (struct affs){0};
    for (size_t k = lead->order.n; k-- > 0;) {
        const struct aff value = lead->order.at[k];
        if (aff_is_constant(value) || is_repeated(lead->order, k) ||
            strand_extent(ctx, lead, lead->axes, value) == 1)
            continue;
        memset(choice, 0, s->kernel->n_statements * sizeof *choice);
        s->trials = 0;
        if (!choose(s, r, choice, number, value))
            continue;
        for (size_t i = 0; i < r->members.n; i++) {
            struct strand *strand = &r->strands[r->members.at[i]];
            strand->axes = affs_add(ctx, strand->axes, choice[r->members.at[i]]);
        }
    }
}

/* How many axes could fill a device, in the launch whose statements are deepest. */
static size_t count_long_axes(loom_ctx *ctx, stage_list stages)
{
    size_t most = 0;
    size_t rank = 0;
    for (size_t i = 0; i < stages.n; i++) {
        const struct strand *lead = strands_deepest(stages.at[i].strands);
        size_t n = 0;
        for (size_t k = 0; k < lead->axes.n; k++)
            n += strand_extent(ctx, lead, (struct affs){0}, lead->axes.at[k]) > SHORT_EXTENT;
        if (strand_rank(lead) > rank || (strand_rank(lead) == rank && n > most))
            most = n;
        rank = strand_rank(lead) > rank ? strand_rank(lead) : rank;
    }
    return most;
}

/* Loops on the host. */

static stage_list split(struct search *s, const struct region *r);

/* The first position of the order, from first on, at which an edge has a distance; or SIZE_MAX. */
static size_t carrying_position(const struct search *s, const struct region *r, size_t first)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        for (size_t k = first; counts(s, edge) && k < found && k < r->strands[edge->source].order.n;
             k++)
            if (!is_zero(s->ctx, edge, distance_at(s->ctx, r, edge, k)))
                found = k;
    }
    return found;
}

static struct region region_copy(const struct search *s, const struct region *r)
{
    struct region copy = *r;
    const size_t n = s->kernel->n_statements;
    copy.strands = memcpy(SCRATCH(s->ctx, struct strand, n), r->strands, n * sizeof *r->strands);
    return copy;
}

/* The host runs a loop over the sum of the members at n positions. */
static stage_list split_within(struct search *s, const struct region *r, const size_t *positions,
                               size_t n)
{
    loom_ctx *ctx = s->ctx;
    const struct strand *lead = &r->strands[deepest_member(s, r)];
    struct names_in_use names = names_of_host(ctx, s->kernel, r->place);
    const char *hint =
        n > 1 ? "wave" : strand_name_of(lead, strand_order_at(ctx, lead, *positions), "step");
    const struct aff iterator = names_add_number(ctx, &names, hint, "");
    struct region inner = region_copy(s, r);
    inner.place = affs_add(ctx, r->place, iterator);
    inner.edges = (edge_list){0};
    for (size_t i = 0; i < r->members.n; i++) {
        struct strand *strand = &inner.strands[r->members.at[i]];
        struct aff rest = iterator;
        for (size_t k = 0; k < n; k++)
            rest = aff_sub(ctx, rest, strand_order_at(ctx, strand, positions[k]));
        strand->domain = set_intersect(ctx, strand->domain, set_from_con(ctx, con_eq(rest)));
    }
    for (size_t i = 0; i < r->edges.n; i++) {
        struct edge edge = r->edges.at[i];
        struct aff sum = aff_constant(ctx, 0);
        for (size_t k = 0; k < n; k++)
            sum = aff_add(ctx, sum, distance_at(ctx, r, &edge, positions[k]));
        edge.pairs = set_intersect(ctx, edge.pairs, set_from_con(ctx, con_eq(sum)));
        if (!set_is_empty(ctx, edge.pairs))
            LIST_PUSH(ctx, inner.edges, edge);
    }
    return split(s, &inner);
}

/* Whether no edge goes back at the position, and no value of a private local moves along it. */
static bool can_join_wave(const struct search *s, const struct region *r, size_t position)
{
    for (size_t i = 0; i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        const struct aff value = distance_at(s->ctx, r, edge, position);
        if (counts(s, edge) &&
            (edge->is_flow ? !is_zero(s->ctx, edge, value) : may_be_negative(s->ctx, edge, value)))
            return false;
    }
    return true;
}

static stage_list split_by_wave(struct search *s, const struct region *r, size_t position)
{
    const size_t second = carrying_position(s, r, position + 1);
    const strand_list strands = strands_of(s->ctx, r);
    if (second == SIZE_MAX || strands_are_sequenced(strands, position) ||
        strands_are_sequenced(strands, second) || !can_join_wave(s, r, position) ||
        !can_join_wave(s, r, second))
        return (stage_list){0};
    return split_within(s, r, (const size_t[]){position, second}, 2);
}

/* Makes buffers of the private locals whose values move along the position. */
static bool share_locals(const struct search *s, const struct region *r, size_t position)
{
    bool found = false;
    for (size_t i = 0; i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        if (edge->is_flow && counts(s, edge) &&
            !is_zero(s->ctx, edge, distance_at(s->ctx, r, edge, position)))
            found = s->is_buffer[edge->local] = true;
    }
    return found;
}

/* One launch for the component, unless the host can give its launches more axes. */
static stage_list split_component(struct search *s, struct region *r)
{
    loom_ctx *ctx = s->ctx;
    find_axes(s, r);
    stage_list whole = {0};
    LIST_PUSH(ctx, whole, (struct stage){strands_of(ctx, r), r->place});
    const size_t n_long = count_long_axes(ctx, whole);
    /* Two axes mostly fill a device, so then it takes two more to pay for the launches. */
    const size_t wanted = n_long + (n_long < 2 ? 1 : 2);
    const bool has_room = strand_rank(strands_deepest(whole.at->strands)) >= wanted;
    const size_t position = has_room ? carrying_position(s, r, 0) : SIZE_MAX;
    if (position == SIZE_MAX)
        return whole;
    const size_t n_locals = s->kernel->n_locals;
    const bool *former = memcpy(SCRATCH(ctx, bool, n_locals), s->is_buffer, n_locals);
    stage_list parts = {0};
    if (!share_locals(s, r, position))
        parts = split_within(s, r, &position, 1);
    else if (n_long == 0)
        parts = split(s, r);
    if (count_long_axes(ctx, parts) <= n_long && n_long == 0) {
        memcpy(s->is_buffer, former, n_locals);
        parts = split_by_wave(s, r, position);
    }
    if (count_long_axes(ctx, parts) >= wanted)
        return parts;
    memcpy(s->is_buffer, former, n_locals);
    return whole;
}

/* Fusion. */

static bool has_long_loop(loom_ctx *ctx, strand_list strands)
{
    for (size_t i = 0; i < strands.n; i++)
        for (size_t k = 0; k < strand_rank(&strands.at[i]); k++)
            if (strand_extent(ctx, &strands.at[i], strands.at[i].axes,
                              aff_var(ctx, var_local(ctx, k))) > SHORT_EXTENT)
                return true;
    return false;
}

static const struct strand *find_strand(const struct search *s, strand_list strands, size_t number)
{
    for (size_t i = 0; i < strands.n; i++)
        if (number_of(s, &strands.at[i]) == number)
            return &strands.at[i];
    return NULL;
}

/* Whether there are edges from first to second, and all keep to one value of the two axes. */
static bool axes_match(const struct search *s, const struct region *r, strand_list first,
                       size_t of_first, strand_list second, size_t of_second)
{
    bool found = false;
    for (size_t i = 0; i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        const struct strand *a = find_strand(s, first, edge->source);
        const struct strand *b = find_strand(s, second, edge->sink);
        if (!a || !b || !counts(s, edge))
            continue;
        if (!is_zero(
                s->ctx, edge,
                distance(s->ctx, r->strands, edge, a->axes.at[of_first], b->axes.at[of_second])))
            return false;
        found = true;
    }
    return found;
}

/* Lines the axes of second up with those of first, if one launch for both loses nothing. */
static bool align(const struct search *s, const struct region *r, strand_list first,
                  strand_list second)
{
    loom_ctx *ctx = s->ctx;
    const size_t n = first.at[0].axes.n;
    if (second.at[0].axes.n != n ||
        (n > 0 && has_long_loop(ctx, first) && has_long_loop(ctx, second)))
        return false;
    for (size_t k = 0; k < n; k++) {
        size_t match = k;
        while (match < n && !axes_match(s, r, first, k, second, match))
            match++;
        if (match == n)
            return false;
        for (size_t i = 0; i < second.n; i++) {
            struct aff *axes =
                memcpy(SCRATCH(ctx, struct aff, n), second.at[i].axes.at, n * sizeof *axes);
            axes[k] = second.at[i].axes.at[match];
            axes[match] = second.at[i].axes.at[k];
            second.at[i].axes.at = axes;
        }
    }
    return true;
}

struct graph {
    size_t n;
    const size_t *members;
    const bool *follows; /* by the numbers of sink and source */
};

static bool follows(loom_ctx *ctx, size_t a, size_t b, const void *data)
{
    const struct graph *graph = data;
    (void)ctx;
    return graph->follows[graph->members[a] * graph->n + graph->members[b]];
}

static struct components components_of(const struct search *s, const struct region *r)
{
    const size_t n = s->kernel->n_statements;
    bool *matrix = memset(SCRATCH(s->ctx, bool, n *n), 0, n * n);
    for (size_t i = 0; i < r->edges.n; i++) {
        const struct edge *edge = &r->edges.at[i];
        matrix[edge->sink * n + edge->source] |= counts(s, edge);
        matrix[edge->source * n + edge->sink] |= counts(s, edge) && edge->is_flow;
    }
    return graph_components(s->ctx, r->members.n, follows,
                            &(const struct graph){n, r->members.at, matrix});
}

static struct region component_region(const struct search *s, const struct region *r,
                                      struct components components, size_t k)
{
    loom_ctx *ctx = s->ctx;
    const size_t n = s->kernel->n_statements;
    struct region part = {.strands = r->strands, .place = affs_add_int(ctx, r->place, (int64_t)k)};
    bool *is_member = memset(SCRATCH(ctx, bool, n), 0, n);
    for (size_t i = components.starts[k]; i < components.starts[k + 1]; i++) {
        LIST_PUSH(ctx, part.members, r->members.at[components.nodes[i]]);
        is_member[r->members.at[components.nodes[i]]] = true;
    }
    for (size_t i = 0; i < r->edges.n; i++)
        if (is_member[r->edges.at[i].source] && is_member[r->edges.at[i].sink])
            LIST_PUSH(ctx, part.edges, r->edges.at[i]);
    return part;
}

static stage_list split(struct search *s, const struct region *r)
{
    loom_ctx *ctx = s->ctx;
    const struct components components = components_of(s, r);
    stage_list stages = {0};
    for (size_t k = 0; k < components.n; k++) {
        struct region part = component_region(s, r, components, k);
        const stage_list own = split_component(s, &part);
        if (own.at[0].place.n > part.place.n) {
            for (size_t i = 0; i < own.n; i++)
                LIST_PUSH(ctx, stages, own.at[i]);
            continue;
        }
        /* Within a launch, each thread runs one component after the other. */
        const strand_list strands = own.at[0].strands;
        for (size_t i = 0; i < strands.n; i++)
            strands.at[i].order = affs_join(ctx, affs_add_int(ctx, (struct affs){0}, (int64_t)k),
                                            strands.at[i].order);
        struct stage *last = stages.n ? &stages.at[stages.n - 1] : NULL;
        if (!last || last->place.n > part.place.n || !align(s, r, last->strands, strands))
            LIST_PUSH(ctx, stages, own.at[0]);
        else
            for (size_t i = 0; i < strands.n; i++)
                LIST_PUSH(ctx, last->strands, strands.at[i]);
    }
    return stages;
}

static void add_edges(const struct search *s, edge_list *edges, const struct usage *usage)
{
    loom_ctx *ctx = s->ctx;
    const loom_kernel *kernel = s->kernel;
    size_t local = NO_LOCAL;
    for (size_t i = 0; i < kernel->n_locals; i++)
        if (kernel->locals[i] == usage->variable && !s->is_buffer[i])
            local = i;
    dependence_list list = {0};
    dependences_add(ctx, usage, &list);
    for (size_t i = 0; i < list.n; i++)
        LIST_PUSH(ctx, *edges,
                  (struct edge){(size_t)(list.at[i].source - kernel->statements),
                                (size_t)(list.at[i].sink - kernel->statements), local, false,
                                list.at[i].pairs});
    if (local == NO_LOCAL)
        return;
    const struct dataflow dataflow = dataflow_of(ctx, usage, FLOW_BY_DEPTH);
    for (size_t i = 0; i < dataflow.flows.n; i++) {
        const struct meeting *meeting = &dataflow.flows.at[i].meeting;
        LIST_PUSH(ctx, *edges,
                  (struct edge){meeting->ends[1].run_number, meeting->ends[0].run_number, local,
                                true, meeting_pairs(ctx, meeting, 1)});
    }
}

static bool keeps_order(loom_ctx *ctx, const struct region *r, struct edge edge)
{
    for (size_t k = 0; k < r->strands[edge.source].order.n && edge.pairs->n > 0; k++) {
        const struct aff value = distance_at(ctx, r, &edge, k);
        if (may_be_negative(ctx, &edge, value))
            return false;
        edge.pairs = set_intersect(ctx, edge.pairs, set_from_con(ctx, con_eq(value)));
    }
    return true;
}

static bool is_legal(loom_ctx *ctx, const struct region *r)
{
    for (size_t i = 0; i < r->edges.n; i++)
        if (!keeps_order(ctx, r, r->edges.at[i]))
            return false;
    return true;
}

/* Statements run as they are written, by their coordinates. The first few are loops around all. */
static struct region by_coordinates(const struct search *s, const struct region *r, size_t n_shared)
{
    loom_ctx *ctx = s->ctx;
    const struct region plain = region_copy(s, r);
    const size_t deepest = strand_rank(&r->strands[deepest_member(s, r)]);
    for (size_t i = 0; i < r->members.n; i++) {
        struct strand *strand = &plain.strands[r->members.at[i]];
        struct affs all = affs_of_locals(ctx, 0, strand_rank(strand));
        while (all.n < deepest)
            all = affs_add_int(ctx, all, 0);
        const size_t turn = strand->statement->place.line * r->members.n + i;
        strand->order =
            affs_join(ctx, affs_add_int(ctx, (struct affs){n_shared, all.at}, (int64_t)turn),
                      affs_from(all, n_shared));
    }
    return plain;
}

/*
 * Tiles for a CPU's caches would make small launches, with intricate bounds. They go, if the loops
 * within them will do, or else the statements' own coordinates.
 */
static struct region without_tiles(const struct search *s, struct region r)
{
    loom_ctx *ctx = s->ctx;
    struct region plain = region_copy(s, &r);
    bool differs = false;
    for (size_t i = 0; i < s->kernel->n_statements; i++) {
        const struct affs order = r.strands[i].order;
        struct aff *values = SCRATCH(ctx, struct aff, order.n);
        for (size_t k = 0; k < order.n; k++) {
            values[k] = order.at[k].form->floored ? aff_constant(ctx, 0) : order.at[k];
            differs |= order.at[k].form->floored != 0;
        }
        plain.strands[i].order.at = values;
    }
    if (!differs || r.members.n == 0)
        return r;
    for (size_t n_shared = 0; !is_legal(ctx, &plain); n_shared++) {
        if (n_shared > strand_rank(&r.strands[deepest_member(s, &r)]))
            return r;
        plain = by_coordinates(s, &r, n_shared);
    }
    return plain;
}

struct partition partition_make(loom_ctx *ctx, const loom_kernel *kernel, bool is_serial)
{
    const size_t n_locals = kernel->n_locals;
    struct partition result = {.is_buffer = SCRATCH(ctx, bool, n_locals)};
    const timetable runs = strands_flatten(ctx, kernel, &result.kernel);
    struct search s = {ctx, &result.kernel, result.is_buffer, 0};
    for (size_t i = 0; i < n_locals; i++) {
        const int64_t count = array_constant_count(ctx, kernel->locals[i]);
        s.is_buffer[i] =
            count < 0 || count > MAX_PRIVATE_BYTES / (int64_t)type_bytes(kernel->locals[i]->type);
    }
    struct region all = {.strands = SCRATCH(ctx, struct strand, runs.n)};
    for (size_t i = 0; i < runs.n; i++) {
        all.strands[i] = (struct strand){&s.kernel->statements[i], .domain = runs.at[i].set};
        for (size_t k = 0; k < runs.at[i].n_moments; k++)
            all.strands[i].order = affs_add(ctx, all.strands[i].order, runs.at[i].moments[k].value);
        if (!set_is_empty(ctx, runs.at[i].set))
            LIST_PUSH(ctx, all.members, i);
    }
    if (is_serial && all.members.n > 0)
        LIST_PUSH(ctx, result.stages,
                  (struct stage){strands_of(ctx, &all), affs_add_int(ctx, all.place, 0)});
    if (is_serial)
        return result;
    const usage_list usages = usages_of(ctx, s.kernel, runs);
    for (size_t i = 0; i < usages.n; i++)
        add_edges(&s, &all.edges, &usages.at[i]);
    all = without_tiles(&s, all);
    /* A local that becomes a buffer brings edges that earlier choices have not seen. */
    bool *former = SCRATCH(ctx, bool, n_locals);
    do {
        memcpy(former, s.is_buffer, n_locals);
        result.stages = split(&s, &all);
    } while (memcmp(former, s.is_buffer, n_locals) != 0);
    return result;
}
