#include "gen/build.h"

#include "gen/known.h"
#include "schedule/import.h"
#include "set/lattice.h"
#include "set/project.h"

loom_ast_build build_blank(loom_ctx *ctx)
{
    const struct conj *universe = conj_universe(ctx);
    return (loom_ast_build){.ctx = ctx, .scope.generated.hull = universe, .domain = universe};
}

loom_ast_build *build_clone(const loom_ast_build *model)
{
    loom_ast_build *build = ctx_malloc(model->ctx, sizeof *build);
    if (!build)
        return NULL;
    *build = *model;
    build->refs = 1;
    build->iterators = loom_id_list_copy(model->iterators);
    ctx_handle_cloned(build->ctx, &build->hold, &model->hold);
    return build;
}

loom_ast_build *loom_ast_build_copy(loom_ast_build *build)
{
    if (build)
        build->refs++;
    return build;
}

loom_ast_build *loom_ast_build_free(loom_ast_build *build)
{
    if (!build || --build->refs > 0)
        return NULL;
    loom_ctx *ctx = build->ctx;
    loom_id_list_free(build->iterators);
    ctx_handle_closed(ctx, &build->hold);
    ctx_mfree(ctx, build, sizeof *build);
    return NULL;
}

loom_ast_build *build_own(loom_ast_build *build)
{
    if (!build || build->refs == 1)
        return build;
    loom_ast_build *own = build_clone(build);
    loom_ast_build_free(build);
    return own;
}

loom_ast_build build_executed(const loom_ast_build *build)
{
    loom_ast_build view = *build;
    if (build->executed) {
        view.instances = build->executed;
        view.n_instances = build->n_executed;
    }
    return view;
}

static const struct open_loop *import_loops(struct source_store from, const struct open_loop *loop)
{
    IMPORTS_ALL_OF(struct open_loop, 7);
    if (!loop)
        return NULL;
    struct open_loop *copy = STORE(from.ctx, struct open_loop, 1);
    *copy = *loop;
    copy->outer = import_loops(from, loop->outer);
    copy->dim = var_at(from.ctx, loop->dim->level);
    copy->iterator = id_keep_in_store(from.ctx, loop->iterator);
    copy->stride.step = num_import(from.ctx, loop->stride.step);
    copy->stride.offset = import_aff(from, loop->stride.offset);
    return copy;
}

static const struct instances *import_instances(struct source_store from,
                                                const struct instances *all, size_t n)
{
    IMPORTS_ALL_OF(struct instances, 11);
    struct instances *copies = all ? STORE(from.ctx, struct instances, n) : NULL;
    for (size_t i = 0; all && i < n; i++) {
        copies[i] = all[i];
        copies[i].statement = import_tuple(from, all[i].statement);
        copies[i].set = import_set(from, all[i].set);
        copies[i].args = import_affs(from, all[i].args, instances_count_args(&all[i]));
        copies[i].hidden = import_params(from, all[i].hidden);
        copies[i].floors = NULL;
        copies[i].shift = num_import(from.ctx, all[i].shift);
    }
    return copies;
}

loom_ast_build build_import(loom_ctx *ctx, const loom_ast_build *build)
{
    IMPORTS_ALL_OF(struct loom_ast_build, 33);
    loom_ast_build copy = *build;
    copy.hold = (struct hold){0};
    if (store_continues(ctx, &build->hold))
        return copy;
    const struct source_store from = import_from(ctx, &build->hold);
    struct scope *scope = &copy.scope;
    scope->params = import_params(from, scope->params);
    if (build->depth > 0)
        var_dim(ctx, build->depth - 1);
    scope->generated.hull = import_conj(from, scope->generated.hull);
    if (scope->generated.hull->has_lattice)
        scope->generated.hull = lattice_triangulate(ctx, scope->generated.hull);
    scope->generated.cases = import_set(from, scope->generated.cases);
    scope->loops = import_loops(from, scope->loops);
    scope->known = known_import(ctx, scope->known);
    copy.domain = import_conj(from, build->domain);
    copy.instances = import_instances(from, build->instances, build->n_instances);
    copy.executed = import_instances(from, build->executed, build->n_executed);
    copy.options = import_relation(from, build->options);
    return copy;
}

/* The pairs of an instance and the iterators, as locals in that order. */
static const struct set *scheduled(loom_ctx *ctx, const loom_ast_build *build,
                                   struct instances instances)
{
    const size_t n_in = instances.statement->n;
    const uint32_t hidden = LEVEL_LOCAL + (uint32_t)(n_in + scope_n_loops(&build->scope));
    instances.set = set_restrict(ctx, instances.set, build->domain);
    instances = instances_substitute(ctx, instances,
                                     subst_levels(LEVEL_LOCAL, instances.n_locals,
                                                  aff_variables(ctx, hidden, instances.n_locals)));

    const size_t n_dims = var_count_dims(ctx);
    struct aff *dims = aff_variables(ctx, hidden + (uint32_t)instances.n_locals, n_dims);
    for (const struct open_loop *loop = build->scope.loops; loop; loop = loop->outer)
        dims[loop->dim->level - LEVEL_DIM] = aff_var(ctx, var_local(ctx, n_in + loop->position));
    instances = instances_substitute(ctx, instances, subst_levels(LEVEL_DIM, n_dims, dims));

    struct con *coordinates = SCRATCH(ctx, struct con, n_in);
    for (size_t i = 0; i < n_in; i++)
        coordinates[i] = con_eq(aff_sub(ctx, instances.args[i], aff_var(ctx, var_local(ctx, i))));
    return set_project(ctx, set_restrict(ctx, instances.set, conj_make(ctx, coordinates, n_in)),
                       hidden);
}

const struct relation *build_schedule(loom_ctx *ctx, const loom_ast_build *build)
{
    const struct tuple *iterators = tuple_flat(ctx, NULL, scope_n_loops(&build->scope));
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, build->n_instances);
    for (size_t i = 0; i < build->n_instances; i++)
        parts[i] = (struct relation_part){build->instances[i].statement, iterators,
                                          scheduled(ctx, build, build->instances[i])};
    return relation_make_declaring(ctx, parts, build->n_instances, build->scope.params);
}

const struct mapping *build_instance(loom_ctx *ctx, const loom_ast_build *build)
{
    const size_t depth = scope_depth(&build->scope);
    const struct instances *instances = build->instances;
    bool is_function = build->n_instances == 1;
    for (size_t i = 0; is_function && i < instances->statement->n; i++)
        is_function = instances->args[i].form->level < LEVEL_DIM + depth;
    if (!is_function)
        ctx_fail(ctx, loom_error_invalid,
                 "the iterators of this build do not determine one statement instance");

    struct aff *dims = aff_variables(ctx, LEVEL_DIM, depth);
    for (const struct open_loop *loop = build->scope.loops; loop; loop = loop->outer)
        dims[loop->dim->level - LEVEL_DIM] = aff_var(ctx, var_local(ctx, loop->position));
    const struct tuple *in = tuple_flat(ctx, NULL, scope_n_loops(&build->scope));
    const size_t n = instances->statement->n;
    struct piece *pieces = STORE(ctx, struct piece, n);
    struct function *functions = STORE(ctx, struct function, n);
    for (size_t i = 0; i < n; i++) {
        pieces[i].domain = set_universe(ctx);
        pieces[i].value =
            aff_substitute(ctx, instances->args[i], subst_levels(LEVEL_DIM, depth, dims));
        functions[i] = (struct function){.in = in, .n = 1, .pieces = &pieces[i]};
    }
    struct mapping_part *part = STORE(ctx, struct mapping_part, 1);
    struct mapping *mapping = STORE(ctx, struct mapping, 1);
    *part = (struct mapping_part){in, functions, set_universe(ctx)};
    *mapping = (struct mapping){instances->statement, 1, part, build->scope.params};
    return mapping;
}

/* The instances, with the innermost iterator, all inside it and the locals moved to *first on. */
static struct instances set_apart(loom_ctx *ctx, const loom_ast_build *build,
                                  struct instances instances, uint32_t *first, struct aff *iterator)
{
    const uint32_t level = build->scope.loops->dim->level;
    const size_t n_dims = var_count_dims(ctx) - (level - LEVEL_DIM);
    const struct aff *fresh = aff_variables(ctx, *first, n_dims + instances.n_locals);
    instances.set = set_restrict(ctx, instances.set, build->domain);
    instances = instances_substitute(ctx, instances,
                                     subst_levels(LEVEL_LOCAL, instances.n_locals, fresh + n_dims));
    *iterator = fresh[0];
    *first += (uint32_t)(n_dims + instances.n_locals);
    return instances_substitute(ctx, instances, subst_levels(level, n_dims, fresh));
}

static bool carries(loom_ctx *ctx, const loom_ast_build *build, const struct instances *ends[2],
                    const struct set *pairs)
{
    const struct set *both = set_universe(ctx);
    LIST(struct aff) coordinates = {0};
    struct aff iterators[2];
    uint32_t first = LEVEL_LOCAL;
    for (size_t k = 0; k < 2; k++) {
        const struct instances end = set_apart(ctx, build, *ends[k], &first, &iterators[k]);
        both = set_intersect(ctx, both, end.set);
        for (size_t i = 0; i < end.statement->n; i++)
            LIST_PUSH(ctx, coordinates, end.args[i]);
    }
    pairs = set_substitute(ctx, pairs, subst_levels(LEVEL_LOCAL, coordinates.n, coordinates.at));
    const struct set *same = set_from_con(ctx, con_eq(aff_sub(ctx, iterators[0], iterators[1])));
    both = facts_restrict(ctx, build->scope.generated, set_intersect(ctx, both, pairs));
    return !set_is_subset(ctx, both, same);
}

bool build_loop_carries(loom_ctx *ctx, const loom_ast_build *build, const struct relation *pairs)
{
    if (!build->scope.loops)
        ctx_fail(ctx, loom_error_invalid, "the build is not inside a loop");
    const loom_ast_build view = build_executed(build);
    instance_list all = {0};
    for (size_t i = 0; i < view.n_instances; i++)
        LIST_PUSH(ctx, all, view.instances[i]);
    /* The pairs may also be of statements that an expansion replaces. */
    for (size_t i = 0; build->has_expansions && i < build->n_instances; i++) {
        size_t k = 0;
        while (k < view.n_instances && view.instances[k].statement != build->instances[i].statement)
            k++;
        if (k == view.n_instances)
            LIST_PUSH(ctx, all, build->instances[i]);
    }
    for (size_t i = 0; i < all.n; i++) {
        for (size_t j = 0; j < all.n; j++) {
            const struct instances *ends[2] = {&all.at[i], &all.at[j]};
            const struct set *set = relation_find(pairs, ends[0]->statement, ends[1]->statement);
            if (set && carries(ctx, build, ends, set))
                return true;
        }
    }
    return false;
}
