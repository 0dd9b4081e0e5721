#include "optimize/cpu/assemble.h"

#include "kernel/hint.h"
#include "optimize/cpu/buffer.h"
#include "optimize/cpu/layout.h"

struct assembly {
    struct builder builder;
    const struct model *model;
    struct params params;
    bool with_buffers;
};

/* The band members around a step, innermost first. */
struct path {
    struct row member;
    size_t depth;
    const struct path *outer;
};

static const struct tree *assemble(struct assembly *assembly, const struct step *step,
                                   const struct path *path, const struct staged *staged);

static const struct tree *filtered(loom_ctx *ctx, const struct relation *filter,
                                   const struct tree *tree)
{
    return tree_above(ctx, (struct tree){TREE_FILTER, .relation = filter}, tree);
}

static const struct tree *assemble_loop(struct assembly *assembly, const struct step *step,
                                        const struct path *outer, const struct staged *staged)
{
    loom_ctx *ctx = assembly->builder.ctx;
    const struct cluster *cluster = &step->cluster;
    const struct path path = {row_make(ctx, cluster), outer ? outer->depth + 1 : 1, outer};
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const struct aff value = aff_floor(ctx, step->row.values[v], step->size);
        path.member.values[v] = step->period ? aff_mod(ctx, value, step->period) : value;
    }
    struct member *member = NULL;
    const struct band *band =
        band_from_rows(ctx, cluster, &path.member, 1, assembly->params, &member);
    /* Pieces of a loop over tiles would each get a copy of all that is inside. */
    member->type = step->style == STYLE_UNROLLED ? LOOP_UNROLL
                   : step->size > 1 || step->style == STYLE_THREADS || step->style == STYLE_WHOLE
                       ? LOOP_ATOMIC
                       : LOOP_DEFAULT;
    const struct tree *tree = tree_above(ctx, (struct tree){TREE_BAND, .band = band},
                                         assemble(assembly, step->children.at[0], &path, staged));
    if (step->style == STYLE_VECTOR || step->style == STYLE_THREADS)
        return tree_hinted(ctx, tree, step->style == STYLE_VECTOR ? HINT_SIMD : HINT_PARALLEL,
                           (struct place){0});
    return tree;
}

static const struct tree *assemble_sequence(struct assembly *assembly, const struct step *step,
                                            const struct path *path, const struct staged *staged)
{
    loom_ctx *ctx = assembly->builder.ctx;
    const size_t n = step->children.n;
    const struct tree **children = SCRATCH(ctx, const struct tree *, n);
    for (size_t i = 0; i < n; i++) {
        const struct step *child = step->children.at[i];
        children[i] =
            filtered(ctx, cluster_instances(ctx, &child->cluster, &step->cluster, assembly->params),
                     assemble(assembly, child, path, staged));
    }
    return tree_make(ctx, (struct tree){TREE_SEQUENCE, .n_children = n, .children = children});
}

/* The filter and the loops of the statement that copies. */
static const struct tree *copy_loops(const struct assembly *assembly, const struct step *step,
                                     const struct tuple *tuple)
{
    loom_ctx *ctx = assembly->builder.ctx;
    const struct vertex vertex = {tuple, set_universe(ctx), 0};
    const struct cluster copy = cluster_start(ctx, &vertex, 1);
    const index_list coordinates = buffer_coordinates(ctx, step);
    const struct tree *tree = tree_leaf(ctx);
    for (size_t k = coordinates.n; k-- > 0;) {
        const struct row row = row_make(ctx, &copy);
        const struct level *level =
            narrowest_level(step->cluster.outer, step->buffer.vertex, coordinates.at[k]);
        row.values[0] = level ? extent_in_level(ctx, level, step->buffer.vertex).index
                              : aff_var(ctx, var_local(ctx, coordinates.at[k]));
        struct member *member = NULL;
        const struct band *band = band_from_rows(ctx, &copy, &row, 1, assembly->params, &member);
        tree = tree_above(ctx, (struct tree){TREE_BAND, .band = band}, tree);
    }
    return filtered(ctx, cluster_instances(ctx, &copy, NULL, assembly->params), tree);
}

static const struct tree *assemble_buffer(struct assembly *assembly, const struct step *step,
                                          const struct path *path, const struct staged *outer)
{
    loom_ctx *ctx = assembly->builder.ctx;
    struct staged staged = buffer_declare(&assembly->builder, assembly->model, step);
    staged.outer = outer;
    const size_t depth = path ? path->depth : 0;
    struct aff *members = SCRATCH(ctx, struct aff, depth);
    for (const struct path *at = path; at; at = at->outer)
        members[at->depth - 1] = at->member.values[step->buffer.vertex];
    const size_t n_copies = step->buffer.reference->is_written ? 2 : 1;
    struct relation_part copies[2];
    const struct tree *children[3];
    for (size_t k = 0; k < n_copies; k++) {
        copies[k] = buffer_add_copy(&assembly->builder, step, &staged, members, depth, k == 0);
        children[2 * k] = copy_loops(assembly, step, copies[k].out);
    }
    children[1] =
        filtered(ctx, cluster_instances(ctx, &step->cluster, &step->cluster, assembly->params),
                 assemble(assembly, step->children.at[0], path, &staged));
    const struct tree sequence = {TREE_SEQUENCE, .n_children = n_copies + 1, .children = children};
    const struct relation *extension = relation_make(ctx, copies, n_copies, assembly->params);
    return tree_above(ctx, (struct tree){TREE_EXTENSION, .relation = extension},
                      tree_make(ctx, sequence));
}

/* Where buffers serve the statement, one that uses them takes its place. */
static const struct tree *assemble_leaf(struct assembly *assembly, const struct step *step,
                                        const struct staged *staged)
{
    loom_ctx *ctx = assembly->builder.ctx;
    const struct tuple *user = buffer_add_user(&assembly->builder, step, staged);
    if (!user)
        return tree_leaf(ctx);
    const struct tuple *own = step->cluster.vertices[step->cluster.members.at[0]].tuple;
    const struct aff *locals = aff_variables(ctx, LEVEL_LOCAL, 2 * own->n);
    const struct set *same = where_equal(ctx, set_universe(ctx), locals, locals + own->n, own->n);
    const struct tree expansion = {
        TREE_EXPANSION,
        .relation =
            relation_make(ctx, &(struct relation_part){own, user, same}, 1, assembly->params),
        .contraction =
            relation_make(ctx, &(struct relation_part){user, own, same}, 1, assembly->params)};
    return tree_above(ctx, expansion, tree_leaf(ctx));
}

static const struct tree *assemble(struct assembly *assembly, const struct step *step,
                                   const struct path *path, const struct staged *staged)
{
    switch (step->kind) {
    case STEP_LOOP:
        return assemble_loop(assembly, step, path, staged);
    case STEP_SEQUENCE:
        return assemble_sequence(assembly, step, path, staged);
    case STEP_BUFFER:
        return assembly->with_buffers ? assemble_buffer(assembly, step, path, staged)
                                      : assemble(assembly, step->children.at[0], path, staged);
    default:
        return assemble_leaf(assembly, step, staged);
    }
}

bool step_has_buffers(const struct step *step)
{
    bool found = step->kind == STEP_BUFFER;
    for (size_t i = 0; !found && i < step->children.n; i++)
        found = step_has_buffers(step->children.at[i]);
    return found;
}

loom_kernel *assemble_kernel(loom_ctx *ctx, const struct model *model, const loom_kernel *kernel,
                             const struct step *root, bool with_buffers)
{
    struct assembly assembly = {builder_from(ctx, kernel), model, kernel->signature.params,
                                with_buffers};
    const struct tree domain = {
        TREE_DOMAIN, .relation = cluster_instances(ctx, &model->all, NULL, assembly.params),
        .place = kernel->schedule->place};
    const struct tree *tree = assemble(&assembly, root, NULL, NULL);
    const struct tree *top = kernel->schedule->children[0];
    if (top->kind == TREE_CONTEXT)
        tree = tree_above(ctx, *top, tree);
    tree = tree_above(ctx, domain, tree);
    return builder_finish(&assembly.builder, tree);
}
