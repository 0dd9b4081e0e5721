#include "optimize/cpu/tune.h"

#include "base/limits.h"
#include "optimize/cpu/buffer.h"
#include "optimize/cpu/fusion.h"

static size_t count_levels(const struct cluster *cluster)
{
    size_t n = 0;
    for (const struct level *level = cluster->outer; level; level = level->outer)
        n++;
    return n;
}

/* Inside a sequential loop, a lone loop is too short to pay for starting threads. */
static bool suits_threads(loom_ctx *ctx, const struct chain *chain, struct strip strip)
{
    const struct cluster *cluster = &chain->cluster;
    if (!wants_threads(chain->model, chain->situation) || chain->situation.is_remainder)
        return false;
    const struct outlook outlook = outlook_start(ctx, chain->model, cluster);
    return outlook.depth >= (cluster->outer ? 2 : 1) &&
           row_is_parallel(ctx, cluster, row_strips(ctx, cluster, strip.row, strip.size));
}

void chain_add(loom_ctx *ctx, struct chain *chain, struct strip strip, enum loop_style style)
{
    const struct cluster *cluster = &chain->cluster;
    if (count_levels(cluster) >= LIMIT_LOOP_DEPTH / 2)
        ctx_fail(ctx, loom_error_limit, "the new order needs too many loops");
    if (style != STYLE_UNROLLED && suits_threads(ctx, chain, strip)) {
        const size_t leader = outlook_start(ctx, chain->model, cluster).leader;
        model_note(ctx, chain->model, leader, "threads share %s%s",
                   strip.size > 1 ? "the tiles of " : "",
                   model_loop_name(chain->model, leader, strip.row));
        style = STYLE_THREADS;
        chain->situation.is_threaded = true;
    }
    for (size_t i = 0; style == STYLE_VECTOR && i < cluster->members.n; i++) {
        struct profile *profile = &chain->model->profiles[cluster->members.at[i]];
        if (profile->vector_coordinate == NO_LEAD || chain->situation.is_in_full_block)
            profile->vector_coordinate = strip.row.leads[cluster->members.at[i]];
    }
    struct step *step = step_make(
        ctx,
        (struct step){STEP_LOOP, *cluster, .row = strip.row, .size = strip.size, .style = style},
        NULL);
    if (chain->last)
        LIST_PUSH(ctx, chain->last->children, step);
    else
        chain->first = step;
    chain->last = step;
    chain->cluster = cluster_enter(ctx, cluster, strip.row, strip.size);
}

void chain_add_points(loom_ctx *ctx, struct chain *chain, struct strip strip, enum loop_style style)
{
    chain_add(ctx, chain, (struct strip){strip.row, 1}, style);
    chain->last->period = strip.size;
}

const struct step *chain_close(loom_ctx *ctx, struct chain *chain, const struct step *body)
{
    if (!chain->last)
        return body;
    LIST_PUSH(ctx, chain->last->children, body);
    return chain->first;
}

const struct step *chain_finish(loom_ctx *ctx, struct chain *chain)
{
    return chain_close(ctx, chain, tune(ctx, chain->model, &chain->cluster, chain->situation));
}

const struct step *step_sequence(loom_ctx *ctx, const struct cluster *cluster,
                                 const struct step *const *steps, size_t n)
{
    struct step *sequence = step_make(ctx, (struct step){STEP_SEQUENCE, .cluster = *cluster}, NULL);
    for (size_t i = 0; i < n; i++)
        if (steps[i])
            LIST_PUSH(ctx, sequence->children, steps[i]);
    if (sequence->children.n > 1)
        return sequence;
    return sequence->children.n ? sequence->children.at[0] : NULL;
}

const struct step *keep_sums_local(loom_ctx *ctx, struct model *model, const struct step *body,
                                   const struct strip *strips, size_t n)
{
    const struct cluster *cluster = &body->cluster;
    uint64_t *spanned =
        memset(SCRATCH(ctx, uint64_t, cluster->members.n), 0, cluster->members.n * sizeof *spanned);
    for (size_t k = 0; k < n; k++) {
        if (!row_is_parallel(ctx, cluster, strips[k].row))
            return body;
        for (size_t i = 0; i < cluster->members.n; i++)
            if (strips[k].row.leads[cluster->members.at[i]] != NO_LEAD)
                spanned[i] |= coordinate_bit((size_t)strips[k].row.leads[cluster->members.at[i]]);
    }
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const uint64_t free = vertex_free(&cluster->vertices[v]);
        for (size_t r = 0; r < model->profiles[v].references.n; r++) {
            const struct reference *reference = &model->profiles[v].references.at[r];
            if (reference->is_written && (reference->uses & free) == spanned[i] &&
                free != spanned[i] && !(reference->temporary && reference->temporary->is_tied))
                body =
                    buffer_around(ctx, model, body,
                                  (struct buffer){v, reference, strips[n - 1].row.leads[v], true});
        }
    }
    return body;
}

static void note_strip(loom_ctx *ctx, struct model *model, const struct design *design,
                       struct strip strip, struct situation situation)
{
    const size_t leader = design->outlook.leader;
    const struct vertex *vertex = &design->outlook.cluster.vertices[leader];
    const char *name = model_loop_name(model, leader, strip.row);
    const int lead = strip.row.leads[leader];
    const bool is_skewed =
        count_bits(form_coordinates(ctx, strip.row.values[leader].form, vertex->tuple->n)) > 1;
    if (strip.size > 1)
        model_note(ctx, model, leader, "%s is %scut into %stiles of %d", name,
                   is_skewed ? "skewed and " : "", design->is_time_tile ? "time " : "",
                   (int)strip.size);
    else if (lead != NO_LEAD && !design->is_time_tile && !situation.is_remainder &&
             (open_coordinates(model, &design->outlook.cluster, leader) &
              first_coordinates((size_t)lead)))
        model_note(ctx, model, leader, "%s is moved outward", name);
    if (!situation.is_remainder && design->outlook.axes.n == 0 &&
        design->outlook.cluster.members.n > 1)
        model_note(ctx, model, leader, "shares %s with its neighbours, which touch the same data",
                   name);
}

static const struct step *tune_loops(loom_ctx *ctx, struct model *model,
                                     const struct design *design, struct situation situation)
{
    const struct cluster *cluster = &design->outlook.cluster;
    const struct strip *strips = design->strips.at;
    struct chain chain = chain_start(model, cluster, situation);
    chain.situation.is_in_time_tile |= design->is_time_tile;
    size_t done = 0;
    if (design->method == METHOD_WAVEFRONT) {
        const struct row front =
            row_skew(ctx, cluster, row_strips(ctx, cluster, strips[0].row, strips[0].size), 1,
                     row_strips(ctx, cluster, strips[1].row, strips[1].size));
        model_note(ctx, model, design->outlook.leader, "the tiles of %s and %s run as a wavefront",
                   model_loop_name(model, design->outlook.leader, strips[0].row),
                   model_loop_name(model, design->outlook.leader, strips[1].row));
        chain_add(ctx, &chain, (struct strip){front, 1}, STYLE_WHOLE);
        chain_add(ctx, &chain, strips[1], STYLE_PLAIN);
        chain_add(ctx, &chain, strips[0], STYLE_PLAIN);
        done = 2;
    }
    for (size_t k = 0; k < design->strips.n; k++) {
        note_strip(ctx, model, design, strips[k], situation);
        const bool is_tiny = design->outlook.depth == 0;
        if (k >= done)
            chain_add(ctx, &chain, strips[k],
                      is_tiny && situation.is_interior ? STYLE_UNROLLED
                      : design->is_time_tile           ? STYLE_WHOLE
                                                       : STYLE_PLAIN);
    }
    return chain_finish(ctx, &chain);
}

static void note_innermost(loom_ctx *ctx, struct model *model, const struct design *design,
                           struct row row)
{
    const struct outlook *outlook = &design->outlook;
    const char *name = model_loop_name(model, outlook->leader, row);
    if (design->is_vector) {
        model_note(ctx, model, outlook->leader, "%s is the vector loop", name);
        return;
    }
    const struct edge *edge = find_recurrence(ctx, &outlook->cluster, outlook->heavy, row);
    if (outlook_call(model, outlook))
        model_note(ctx, model, outlook->leader, "%s is no vector loop, since it calls %s", name,
                   outlook_call(model, outlook));
    else if (edge)
        model_note(ctx, model, outlook->leader,
                   "%s is no vector loop, since each iteration waits for another through %s", name,
                   edge->cause);
}

/* A vector loop is cut where the tiny loops in it are clipped, or a subscript has another case. */
static const struct step *tune_innermost(loom_ctx *ctx, struct model *model,
                                         const struct design *design, struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    const struct strip strip = design->strips.at[0];
    const uint64_t tiny = model->profiles[outlook->leader].tiny;
    if (!situation.is_remainder)
        note_innermost(ctx, model, design, strip.row);
    struct split split = {.parts[INSIDE] = outlook->cluster};
    if ((tiny || model->profiles[outlook->leader].usual->n) && design->is_vector &&
        !situation.is_remainder)
        split = split_interior(ctx, model, &outlook->cluster, outlook->leader, strip.row, NULL, 0,
                               tiny);
    const struct step *parts[N_PARTS] = {0};
    for (size_t part = 0; part < N_PARTS; part++) {
        if (split.parts[part].members.n == 0)
            continue;
        struct chain chain = chain_start(model, &split.parts[part], situation);
        chain.situation.is_interior =
            part == INSIDE && design->is_vector && !situation.is_remainder;
        if (part != INSIDE)
            model_note(ctx, model, outlook->leader, "the borders of %s are split off",
                       model_loop_name(model, outlook->leader, strip.row));
        chain_add(ctx, &chain, strip,
                  design->is_vector && (chain.situation.is_interior || !tiny) ? STYLE_VECTOR
                                                                              : STYLE_PLAIN);
        parts[part] = chain_finish(ctx, &chain);
    }
    return step_sequence(ctx, &outlook->cluster, parts, N_PARTS);
}

static bool has_level(const struct cluster *cluster, struct strip strip)
{
    for (const struct level *level = cluster->outer; level; level = level->outer) {
        bool is_same = level->size == strip.size;
        for (size_t i = 0; is_same && i < cluster->members.n; i++)
            is_same = aff_equal(level->row.values[cluster->members.at[i]],
                                strip.row.values[cluster->members.at[i]]);
        if (is_same)
            return true;
    }
    return false;
}

static const struct step *tune_jam(loom_ctx *ctx, struct model *model, const struct design *design,
                                   struct situation situation)
{
    const size_t leader = design->outlook.leader;
    const struct strip strip = design->strips.at[0];
    struct chain outer = chain_start(model, &design->outlook.cluster, situation);
    if (!has_level(&outer.cluster, strip))
        chain_add(ctx, &outer, strip, STYLE_PLAIN);
    note_innermost(ctx, model, design, design->inner);
    model_note(ctx, model, leader, "%d iterations of %s run side by side within %s",
               (int)strip.size, model_loop_name(model, leader, strip.row),
               model_loop_name(model, leader, design->inner));
    const struct split split =
        split_interior(ctx, model, &outer.cluster, leader, design->inner, &strip, 1,
                       coordinate_bit((size_t)strip.row.leads[leader]));
    const struct step *parts[N_PARTS] = {0};
    for (size_t part = 0; part < N_PARTS; part++) {
        if (split.parts[part].members.n == 0)
            continue;
        struct chain chain = chain_start(model, &split.parts[part], outer.situation);
        chain.situation.is_remainder = true;
        chain.situation.is_interior = part == INSIDE;
        if (part == INSIDE) {
            chain_add(ctx, &chain, (struct strip){design->inner, 1},
                      design->is_vector ? STYLE_VECTOR : STYLE_PLAIN);
            chain_add_points(ctx, &chain, strip, STYLE_UNROLLED);
            parts[part] = keep_sums_local(ctx, model, chain_finish(ctx, &chain), &strip, 1);
        } else {
            chain_add(ctx, &chain, (struct strip){strip.row, 1}, STYLE_WHOLE);
            parts[part] = chain_finish(ctx, &chain);
        }
    }
    return chain_close(ctx, &outer, step_sequence(ctx, &outer.cluster, parts, N_PARTS));
}

static const struct step *tune_split(loom_ctx *ctx, struct model *model,
                                     const struct design *design, struct situation situation)
{
    const size_t leader = design->outlook.leader;
    model_note(ctx, model, leader, "%s is split at the one iteration that the others depend on",
               model_loop_name(model, leader, design->outlook.axes.at[0].row));
    const struct step *parts[N_PARTS];
    for (size_t part = 0; part < N_PARTS; part++)
        parts[part] = tune(ctx, model, &design->split.parts[part], situation);
    return step_sequence(ctx, &design->outlook.cluster, parts, N_PARTS);
}

static const struct step *carry_out(loom_ctx *ctx, struct model *model, const struct design *design,
                                    struct situation situation)
{
    const struct cluster *cluster = &design->outlook.cluster;
    switch (design->method) {
    case METHOD_SPLIT:
        return tune_split(ctx, model, design, situation);
    case METHOD_INNERMOST:
        return tune_innermost(ctx, model, design, situation);
    case METHOD_JAM:
        return tune_jam(ctx, model, design, situation);
    case METHOD_BLOCK:
        return tune_block(ctx, model, design, situation);
    default:
        if (design->strips.n > 0)
            return tune_loops(ctx, model, design, situation);
    }
    const struct vertex *vertex = &cluster->vertices[cluster->members.at[0]];
    if (cluster->members.n > 1 || cluster->edges.n > 0 || vertex_free(vertex))
        ctx_fail(ctx, loom_error_limit, "no loop was found that respects the dependences of '%s'",
                 tuple_name(vertex->tuple));
    return step_make(
        ctx, (struct step){STEP_LEAF, *cluster, .is_in_full_block = situation.is_in_full_block},
        NULL);
}

const struct step *tune(loom_ctx *ctx, struct model *model, const struct cluster *cluster,
                        struct situation situation)
{
    if (cluster->members.n == 0)
        return NULL;
    const design_list designs = fusion_designs(ctx, model, cluster, situation);
    const struct step **steps = SCRATCH(ctx, const struct step *, designs.n);
    for (size_t i = 0; i < designs.n; i++)
        steps[i] = carry_out(ctx, model, &designs.at[i], situation);
    return step_sequence(ctx, cluster, steps, designs.n);
}
