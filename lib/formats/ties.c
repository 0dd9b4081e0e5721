/*
 * A scop's schedule. Instances with one scattering go on through their iterators, position by
 * position. Where a statement has no more of them, a constant rank keeps it in its place in the
 * file, between the loops of the deeper ones.
 */
#include <string.h>

#include "formats/scop.h"
#include "schedule/algebra.h"

struct entry {
    const struct set *set; /* over the locals: time, then the iterators */
    size_t depth;
    size_t rank;            /* at the current position */
    LIST(struct aff) after; /* the coordinates that follow the time */
};

struct ties {
    loom_ctx *ctx;
    struct entry *entries;
    size_t n, n_time, max_depth;
    LIST(const char *) names;
};

/* Pads a short scattering with zeros. */
static const struct set *timed_instances(loom_ctx *ctx, const struct scop_statement *statement,
                                         size_t n_time)
{
    const size_t own = statement->scattering.n_out;
    const size_t depth = statement->domain.n_out;
    const struct aff *iterators = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n_time, depth);
    const struct set *set = statement->scattering.set;
    if (own < n_time)
        set = set_substitute(ctx, set, subst_levels(LEVEL_LOCAL + (uint32_t)own, depth, iterators));
    for (size_t k = own; k < n_time; k++)
        set = set_intersect(ctx, set, set_from_con(ctx, con_eq(aff_var(ctx, var_local(ctx, k)))));
    return set_intersect(ctx, set, locals_raise(ctx, statement->domain.set, n_time));
}

/* Whether they have instances that agree in time and in all coordinates so far. */
static bool meet(const struct ties *ties, const struct entry *a, const struct entry *b)
{
    ctx_spend(ties->ctx, 1);
    for (size_t k = 0; k < a->after.n; k++)
        if (!aff_equal(a->after.at[k], b->after.at[k]))
            return false;
    /* a ends here, so the further iterators of b are free. */
    return !set_is_empty(ties->ctx, set_intersect(ties->ctx, a->set, b->set));
}

/* Deeper statements have even ranks, which they share until a shallow one has to come between. */
static void rank_by_depth(const struct ties *ties, size_t position)
{
    size_t shared = 2;
    for (size_t i = 0; i < ties->n; i++) {
        struct entry *entry = &ties->entries[i];
        entry->rank = entry->depth < position ? 0 : shared;
        if (entry->depth != position)
            continue;
        bool follows = false;
        bool parts = false;
        for (size_t k = 0; k < i && !follows; k++)
            follows = ties->entries[k].rank >= shared && meet(ties, entry, &ties->entries[k]);
        for (size_t k = i + 1; k < ties->n && follows && !parts; k++)
            parts = ties->entries[k].depth > position && meet(ties, entry, &ties->entries[k]);
        entry->rank = follows ? shared + 1 : shared - 1;
        shared += parts ? 2 : 0;
    }
}

static void rank_by_number(const struct ties *ties)
{
    for (size_t i = 0; i < ties->n; i++)
        ties->entries[i].rank = i + 1;
}

static void append_ranks(struct ties *ties)
{
    loom_ctx *ctx = ties->ctx;
    for (size_t i = 0; i < ties->n; i++)
        LIST_PUSH(ctx, ties->entries[i].after,
                  aff_constant(ctx, num_from_int(ctx, (int64_t)ties->entries[i].rank)));
    LIST_PUSH(ctx, ties->names, NULL);
}

static void append_iterators(struct ties *ties, size_t position, const char *name)
{
    loom_ctx *ctx = ties->ctx;
    const struct aff iterator = aff_var(ctx, var_local(ctx, ties->n_time + position));
    ctx_spend(ctx, ties->n);
    for (size_t i = 0; i < ties->n; i++)
        LIST_PUSH(ctx, ties->entries[i].after,
                  position < ties->entries[i].depth ? iterator : aff_constant(ctx, 0));
    LIST_PUSH(ctx, ties->names, name);
}

static bool some_end_at(const struct ties *ties, size_t position)
{
    for (size_t i = 0; i < ties->n; i++)
        if (ties->entries[i].depth == position)
            return true;
    return false;
}

/* The statements share their first n_fused iterators. */
static void break_ties(struct ties *ties, const struct scop *scop, size_t n_fused)
{
    for (size_t k = 0; k <= ties->max_depth; k++) {
        if (k == n_fused && ties->n > 1) {
            rank_by_number(ties);
            append_ranks(ties);
        } else if (k < n_fused && some_end_at(ties, k)) {
            rank_by_depth(ties, k);
            append_ranks(ties);
        }
        if (k < ties->max_depth)
            append_iterators(ties, k,
                             k < scop->n_iterator_names ? scop->iterator_names[k]
                                                        : scop_default_name(scop, 'i', k));
    }
}

static struct relation_part scheduled(const struct ties *ties, const struct entry *entry,
                                      const char *name)
{
    loom_ctx *ctx = ties->ctx;
    const struct tuple *in = tuple_flat(ctx, id_in_store(ctx, name, strlen(name)), entry->depth);
    const struct tuple *out = tuple_flat(ctx, NULL, ties->names.n);
    const size_t first = ties->n_time + entry->depth;
    struct con *cons = SCRATCH(ctx, struct con, entry->after.n);
    for (size_t k = 0; k < entry->after.n; k++)
        cons[k] = con_eq(aff_sub(ctx, aff_var(ctx, var_local(ctx, first + k)), entry->after.at[k]));
    const struct set *set = set_restrict(ctx, entry->set, conj_make(ctx, cons, entry->after.n));
    return (struct relation_part){in, out, locals_swap(ctx, set, ties->n_time, entry->depth)};
}

struct relation *scop_schedule(struct scop *scop, int last_depth)
{
    loom_ctx *ctx = scop->ctx;
    const struct scop_statement *statements = scop->statements.at;
    struct ties ties = {ctx, SCRATCH(ctx, struct entry, scop->statements.n),
                        .n = scop->statements.n};
    for (size_t i = 0; i < ties.n; i++) {
        if (statements[i].scattering.n_out > ties.n_time)
            ties.n_time = statements[i].scattering.n_out;
        if (statements[i].domain.n_out > ties.max_depth)
            ties.max_depth = statements[i].domain.n_out;
    }
    for (size_t i = 0; i < ties.n; i++)
        ties.entries[i] = (struct entry){.set = timed_instances(ctx, &statements[i], ties.n_time),
                                         .depth = statements[i].domain.n_out};
    for (size_t k = 0; k < ties.n_time; k++)
        LIST_PUSH(ctx, ties.names,
                  k < scop->n_time_names ? scop->time_names[k]
                                         : scop_numbered_name(scop, 'c', k + 1));
    size_t n_fused = ties.max_depth;
    if (last_depth >= 0 && (size_t)last_depth < ties.n_time + ties.max_depth)
        n_fused = (size_t)last_depth > ties.n_time ? (size_t)last_depth - ties.n_time : 0;
    break_ties(&ties, scop, n_fused);

    const char **names = SCOP_ARRAY(scop, const char *, ties.names.n);
    for (size_t k = 0; k < ties.names.n; k++)
        names[k] = ties.names.at[k];
    scop->notes.dimensions = names;
    scop->notes.n_dimensions = ties.names.n;
    scop->notes.n_scattering = ties.n_time;

    struct relation_part *parts = SCRATCH(ctx, struct relation_part, ties.n);
    for (size_t i = 0; i < ties.n; i++)
        parts[i] = scheduled(&ties, &ties.entries[i], scop_numbered_name(scop, 'S', i + 1));
    return relation_make(ctx, parts, ties.n, scop->columns.named);
}
