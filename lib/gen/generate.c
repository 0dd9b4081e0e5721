#include "gen/generate.h"

#include "gen/emit.h"
#include "gen/planner.h"
#include "schedule/doubts.h"

static struct job job_of(loom_ctx *ctx, const loom_ast_build *build, struct place place)
{
    size_t *n_copies = SCRATCH(ctx, size_t, 1);
    *n_copies = 0;
    return (struct job){.first_depth = build->depth,
                        .has_custom_leaves = build->hooks.create_leaf != NULL,
                        .n_copies = n_copies,
                        .place = place,
                        .options = build->options && build->options->n > 0 ? build->options : NULL,
                        .outer = scope_iterators(ctx, &build->scope),
                        .n_outer = scope_n_loops(&build->scope)};
}

static struct site site_of(loom_ctx *ctx, const loom_ast_build *build, const struct job *job,
                           const struct relation *root)
{
    return (struct site){.job = job,
                         .domain = build->scope.generated,
                         .depth = job->first_depth,
                         .params = params_merge(ctx, build->scope.params, relation_params(root))};
}

static loom_ast_node *finish(loom_ctx *ctx, const loom_ast_build *build, const struct site *site,
                             plan_list plans)
{
    struct scope scope = build->scope;
    scope.params = site->params;
    return emit(ctx, build, &scope, site->job->place, plans);
}

loom_ast_node *generate_tree(loom_ctx *ctx, const loom_ast_build *build, const struct tree *root)
{
    const struct params outer = build->scope.params;
    tree_check_shape(ctx, root,
                     &(const struct relation){.n_params = outer.n, .params = outer.vars});
    doubt_isolated_types(ctx, root);
    const struct job job = job_of(ctx, build, root->place);
    const struct site site = site_of(ctx, build, &job, root->relation);
    return finish(ctx, build, &site, plan_tree(ctx, &site, root));
}

loom_ast_node *generate_map(loom_ctx *ctx, const loom_ast_build *build,
                            const struct relation *schedule)
{
    const struct job job = job_of(ctx, build, schedule->place);
    for (size_t p = 0; p < schedule->n && job.n_outer > 0; p++) {
        const struct tuple *outer = schedule->parts[p].out->domain;
        if (!outer || outer->n != job.n_outer)
            place_fail(ctx, schedule->place,
                       "the context has %zu dimensions, so the schedule of %s must have the range "
                       "[[those dimensions] -> [its own]]",
                       job.n_outer, tuple_name(schedule->parts[p].in));
    }
    struct site site = site_of(ctx, build, &job, schedule);
    if (job.options)
        site.params = params_merge(ctx, site.params, relation_params(job.options));
    return finish(ctx, build, &site, plan_map(ctx, &site, schedule));
}
