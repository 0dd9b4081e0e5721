#include "kernel/timetable.h"

#include "schedule/algebra.h"
#include "set/project.h"

static const struct set *substitute_locals(loom_ctx *ctx, const struct set *set,
                                           const struct aff *values, size_t n)
{
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, n, values));
}

static struct run with_moment(loom_ctx *ctx, struct run run, enum moment_kind kind,
                              struct aff value)
{
    struct moment *moments = SCRATCH(ctx, struct moment, run.n_moments + 1);
    for (size_t k = 0; k < run.n_moments; k++)
        moments[k] = run.moments[k];
    moments[run.n_moments++] = (struct moment){kind, value};
    run.moments = moments;
    return run;
}

/* Appends the part of run that is in set, which is over the given values. */
static void add_within(loom_ctx *ctx, timetable *runs, struct run run, const struct set *set,
                       const struct aff *values, size_t n)
{
    ctx_spend(ctx, 1);
    if (!set)
        return;
    run.set = set_intersect(ctx, run.set, substitute_locals(ctx, set, values, n));
    if (set_is_plain_universe(set) || !set_is_empty(ctx, run.set))
        LIST_PUSH(ctx, *runs, run);
}

static timetable apply_member(loom_ctx *ctx, timetable runs, const struct member *member)
{
    timetable result = {0};
    for (size_t i = 0; i < runs.n; i++) {
        const struct instance instance = runs.at[i].instance;
        const size_t n = instance.statement->n;
        const struct function *function = member_function(member, instance.statement);
        for (size_t j = 0; function && j < function->n; j++) {
            const struct aff value = aff_substitute(
                ctx, function->pieces[j].value, subst_levels(LEVEL_LOCAL, n, instance.coordinates));
            add_within(ctx, &result, with_moment(ctx, runs.at[i], MOMENT_MEMBER, value),
                       function->pieces[j].domain, instance.coordinates, n);
        }
    }
    return result;
}

typedef LIST(struct aff) aff_list;

static aff_list members_of(loom_ctx *ctx, const struct run *run)
{
    aff_list members = {0};
    for (size_t k = 0; k < run->n_moments; k++)
        if (run->moments[k].kind == MOMENT_MEMBER)
            LIST_PUSH(ctx, members, run->moments[k].value);
    return members;
}

/* Appends the new instances that part gives to the values in sources, which are those of run. */
static void add_images(loom_ctx *ctx, timetable *runs, struct run run, const struct tree *node,
                       const struct relation_part *part, const struct aff *sources)
{
    const size_t n_in = tuple_size(part->in);
    const size_t n = n_in + part->out->n;
    struct aff *values = SCRATCH(ctx, struct aff, n);
    for (size_t k = 0; k < n; k++)
        values[k] = k < n_in ? sources[k] : aff_var(ctx, var_local(ctx, run.n_locals++));
    run.instance = (struct instance){part->out, values + n_in};
    run.place = node->place;
    add_within(ctx, runs, run, part->set, values, n);
}

static void add_successors(loom_ctx *ctx, timetable *runs, struct run run, const struct tree *node)
{
    const struct relation *relation = node->relation;
    const struct instance instance = run.instance;
    if (node->kind == TREE_FILTER) {
        add_within(ctx, runs, run, relation_find(relation, NULL, instance.statement),
                   instance.coordinates, instance.statement->n);
        return;
    }
    for (size_t i = 0; i < relation->n; i++) {
        const struct relation_part *part = &relation->parts[i];
        if (node->kind != TREE_EXPANSION)
            add_within(ctx, runs, run, part->set, members_of(ctx, &run).at, tuple_size(part->out));
        else if (part->in == instance.statement)
            add_images(ctx, runs, run, node, part, instance.coordinates);
    }
}

/* The runs that reach a node, and the way there: a run of no statement, with locals as members. */
struct stage {
    timetable runs;
    struct run path;
};

/* Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static const struct stage *pass(loom_ctx *ctx, const struct stage *above,
                                                          const struct tree *node, size_t child)
{
    struct stage *stage = SCRATCH(ctx, struct stage, 1);
    struct run *path = &stage->path;
    *stage = (struct stage){.path = above->path};
    const bool adds = node->kind == TREE_DOMAIN || node->kind == TREE_EXTENSION;
    const bool branches = node->kind == TREE_SEQUENCE || node->kind == TREE_SET;
    const enum moment_kind kind = node->kind == TREE_SET ? MOMENT_SET : MOMENT_SEQUENCE;
    const struct aff position = aff_constant(ctx, num_from_int(ctx, (int64_t)child));
    for (size_t i = 0; i < above->runs.n; i++) {
        const struct run run = above->runs.at[i];
        if (node->relation && !adds)
            add_successors(ctx, &stage->runs, run, node);
        else if (!branches)
            LIST_PUSH(ctx, stage->runs, run);
        else if (relation_find(node->children[child]->relation, NULL, run.instance.statement))
            LIST_PUSH(ctx, stage->runs, with_moment(ctx, run, kind, position));
    }
    if (branches)
        *path = with_moment(ctx, *path, kind, position);
    for (size_t i = 0; adds && i < node->relation->n; i++)
        if (node->relation->parts[i].out)
            add_images(ctx, &stage->runs, *path, node, &node->relation->parts[i],
                       members_of(ctx, path).at);
    for (size_t k = 0; node->band && k < node->band->n; k++) {
        stage->runs = apply_member(ctx, stage->runs, &node->band->members[k]);
        const struct aff member = aff_var(ctx, var_local(ctx, path->n_locals++));
        *path = with_moment(ctx, *path, MOMENT_MEMBER, member);
    }
    return stage;
}

static void descend(loom_ctx *ctx, const struct stage *stage, const struct tree *node,
                    timetable *result)
{
    for (size_t i = 0; node->kind == TREE_LEAF && i < stage->runs.n; i++)
        LIST_PUSH(ctx, *result, stage->runs.at[i]);
    for (size_t i = 0; i < node->n_children; i++)
        descend(ctx, pass(ctx, stage, node, i), node->children[i], result);
}

timetable timetable_make(loom_ctx *ctx, const struct tree *root)
{
    timetable result = {0};
    descend(ctx, &(const struct stage){.path.set = set_universe(ctx)}, root, &result);
    return result;
}

struct run run_substitute(loom_ctx *ctx, struct run run, struct subst subst)
{
    struct aff *coordinates = SCRATCH(ctx, struct aff, run.instance.statement->n);
    struct moment *moments = SCRATCH(ctx, struct moment, run.n_moments);
    for (size_t k = 0; k < run.instance.statement->n; k++)
        coordinates[k] = aff_substitute(ctx, run.instance.coordinates[k], subst);
    for (size_t k = 0; k < run.n_moments; k++)
        moments[k] =
            (struct moment){run.moments[k].kind, aff_substitute(ctx, run.moments[k].value, subst)};
    run.instance.coordinates = coordinates;
    run.moments = moments;
    run.set = set_substitute(ctx, run.set, subst);
    return run;
}

struct run run_move(loom_ctx *ctx, struct run run, size_t *first)
{
    const struct aff *moved = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)*first, run.n_locals);
    run = run_substitute(ctx, run, subst_levels(LEVEL_LOCAL, run.n_locals, moved));
    run.n_locals = *first += run.n_locals;
    return run;
}

bool tree_adds_instances(const struct tree *node)
{
    bool found = node->kind == TREE_EXTENSION || node->kind == TREE_EXPANSION;
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = tree_adds_instances(node->children[i]);
    return found;
}

const struct relation *timetable_times(loom_ctx *ctx, timetable runs, struct params params,
                                       size_t length)
{
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, runs.n);
    struct aff *values = SCRATCH(ctx, struct aff, length);
    for (size_t i = 0; i < runs.n; i++) {
        const struct tuple *statement = runs.at[i].instance.statement;
        const size_t n = statement->n + length;
        const struct aff *locals = aff_variables(ctx, LEVEL_LOCAL, n);
        const struct run run = run_move(ctx, runs.at[i], &(size_t){n});
        for (size_t k = 0; k < length; k++)
            values[k] = k < run.n_moments ? run.moments[k].value : aff_constant(ctx, 0);
        const struct set *set = where_equal(
            ctx, where_equal(ctx, run.set, run.instance.coordinates, locals, statement->n), values,
            locals + statement->n, length);
        parts[i] = (struct relation_part){statement, tuple_flat(ctx, NULL, length),
                                          set_project(ctx, set, LEVEL_LOCAL + (uint32_t)n)};
    }
    return relation_make_declaring(ctx, parts, runs.n, params);
}

const struct relation *timetable_instances(loom_ctx *ctx, timetable runs, struct params params)
{
    return relation_domain(ctx, timetable_times(ctx, runs, params, 0));
}
