#include "optimize/localize.h"

#include "analysis/carried.h"
#include "analysis/footprint.h"
#include "analysis/precedence.h"
#include "kernel/builder.h"
#include "schedule/transform.h"

/* A new statement that runs right after some instances of another, with the same coordinates. */
struct follower {
    const struct tuple *leader, *tuple;
    const struct set *instances;
};

static const struct relation *with_part(loom_ctx *ctx, const struct relation *relation,
                                        const struct tuple *tuple, const struct set *set)
{
    part_list parts = {0};
    for (size_t i = 0; i < relation->n; i++)
        LIST_PUSH(ctx, parts, relation->parts[i]);
    LIST_PUSH(ctx, parts, (struct relation_part){NULL, tuple, set});
    return relation_make_declaring(ctx, parts.at, parts.n, relation_params(relation));
}

static const struct band *band_with(loom_ctx *ctx, const struct band *band,
                                    struct follower follower)
{
    struct member *members = NULL;
    const struct band *copy = band_copy(ctx, band, &members);
    for (size_t k = 0; k < band->n; k++) {
        const struct function *own = member_function(&members[k], follower.leader);
        if (!own)
            continue;
        const size_t n = members[k].n_functions++;
        struct function *functions =
            memcpy(STORE(ctx, struct function, n + 1), members[k].functions, n * sizeof *own);
        functions[n] = *own;
        functions[n].in = follower.tuple;
        members[k].functions = functions;
    }
    return copy;
}

/* statements has all that may reach node, the follower aside. */
static const struct tree *tree_with(loom_ctx *ctx, const struct tree *node,
                                    struct follower follower, const struct relation *statements)
{
    if (node->kind == TREE_LEAF) {
        const struct relation_part own = {NULL, follower.tuple, set_universe(ctx)};
        const struct tree *const children[] = {
            tree_above(ctx, (struct tree){TREE_FILTER, .relation = statements}, node),
            tree_above(ctx,
                       (struct tree){TREE_FILTER,
                                     .relation = relation_make(ctx, &own, 1, (struct params){0})},
                       node)};
        return tree_make(ctx, (struct tree){TREE_SEQUENCE, 2, .children = children});
    }
    struct tree copy = *node;
    if (node->kind == TREE_DOMAIN || node->kind == TREE_FILTER) {
        const struct set *passing = relation_find(node->relation, NULL, follower.leader);
        if (!passing)
            return node;
        statements = node->relation;
        copy.relation = with_part(ctx, statements, follower.tuple,
                                  node->kind == TREE_DOMAIN ? follower.instances : passing);
    }
    if (node->band)
        copy.band = band_with(ctx, node->band, follower);
    const struct tree **children = SCRATCH(ctx, const struct tree *, node->n_children);
    for (size_t i = 0; i < node->n_children; i++)
        children[i] = tree_with(ctx, node->children[i], follower, statements);
    copy.children = children;
    return tree_make(ctx, copy);
}

/* One past the last subscript that is written, where a single expression gives it. */
static const struct typed *first_size(loom_ctx *ctx, const loom_kernel *kernel,
                                      const struct argument *array)
{
    const struct set *written = footprint(ctx, kernel, kernel->instances, array, USE_WRITE);
    const struct set *negative =
        set_from_con(ctx, con_ge(aff_shift(ctx, aff_neg(aff_var(ctx, var_local(ctx, 0))), -1)));
    struct section section;
    if (!set_is_empty(ctx, set_intersect(ctx, written, negative)))
        return NULL;
    if (section_around(ctx, written, array->rank, set_universe(ctx), &section) &&
        section.axes[0].high.n == 1)
        return typed_from_aff(ctx, &kernel->signature,
                              aff_shift(ctx, section.axes[0].high.at[0].value, 1));
    return array->sizes[0];
}

struct renaming {
    const struct argument *from, *to;
};

static const struct typed *rename_element(loom_ctx *ctx, const struct typed *expr, void *user)
{
    const struct renaming *renaming = user;
    return expr->op == OP_ELEMENT && expr->argument == renaming->from
               ? typed_variable(ctx, renaming->to, expr->args)
               : expr;
}

static const struct argument *add_twin(struct builder *builder, const loom_kernel *kernel,
                                       const struct argument *array)
{
    loom_ctx *ctx = builder->ctx;
    const struct typed **sizes = SCRATCH(ctx, const struct typed *, array->rank);
    for (size_t k = 0; k < array->rank; k++)
        if (!(sizes[k] = k ? array->sizes[k] : first_size(ctx, kernel, array)))
            return NULL;
    return builder_add_local(builder, builder_fresh_name(builder, array->id->name), array->type,
                             array->rank, sizes);
}

const loom_kernel *kernel_localize_array(loom_ctx *ctx, const loom_kernel *kernel,
                                         const struct argument *array)
{
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    const struct usage *usage = usage_find(usages, array);
    if (!usage || array->origin == ORIGIN_LOCAL || array->has_row_pointers ||
        tree_adds_instances(kernel->schedule) ||
        dataflow_of(ctx, usage, FLOW_BY_DEPTH).live_in.n > 0)
        return NULL;
    const access_list finals = final_writes_of(ctx, usage);
    for (size_t i = 0; i < finals.n; i++)
        if (finals.at[i].operand->is_opaque)
            return NULL;
    struct builder builder = builder_from(ctx, kernel);
    struct renaming renaming = {array, add_twin(&builder, kernel, array)};
    if (!renaming.to)
        return NULL;
    for (size_t i = 0; i < kernel->n_statements; i++)
        builder_set_statement(
            &builder, statement_rewrite(ctx, kernel->statements[i], rename_element, &renaming));
    const struct tree *tree = kernel->schedule;
    for (size_t i = 0; i < finals.n; i++) {
        const struct statement *leader = finals.at[i].statement;
        const struct typed *element = leader->assignments[finals.at[i].operand->assignment].target;
        const struct assignment copy =
            assignment_plain(ctx, element, rename_element(ctx, element, &renaming));
        const struct follower follower = {
            leader->tuple,
            tuple_flat(ctx, builder_fresh_name(&builder, "copy_out"), leader->tuple->n),
            finals.at[i].run.set};
        builder_set_statement(&builder, (struct statement){follower.tuple, leader->place,
                                                           leader->names, 1, .assignments = &copy});
        tree = tree_with(ctx, tree, follower, NULL);
    }
    return builder_finish(&builder, tree);
}

/* Whether some write leaves a coordinate out of its subscripts, as scratch data does. */
static bool may_be_scratch(loom_ctx *ctx, const struct usage *usage)
{
    for (size_t i = 0; usage->variable->origin != ORIGIN_LOCAL && i < usage->accesses.n; i++) {
        const struct access *access = &usage->accesses.at[i];
        for (size_t c = 0; access->is_written && !access->is_read && c < access->run.n_locals;
             c++) {
            size_t k = 0;
            while (k < usage->variable->rank &&
                   !form_involves(access->subscripts[k].form, var_local(ctx, c)))
                k++;
            if (k == usage->variable->rank)
                return true;
        }
    }
    return false;
}

/* Whether the outermost loop around some access that could be parallel needs the usage private. */
static bool is_in_the_way(loom_ctx *ctx, const struct survey *survey, size_t position)
{
    const access_list accesses = survey->usages.at[position].accesses;
    for (size_t i = 0; i < accesses.n; i++) {
        struct tree_loop loop = {&accesses.at[i].run, 0};
        const size_t n_loops = run_depth_at(loop.run, loop.run->n_moments);
        while (loop.depth < n_loops && survey_obstacle(ctx, survey, loop))
            loop.depth++;
        if (loop.depth < n_loops && survey_carried(ctx, survey, position, loop))
            return true;
    }
    return false;
}

const loom_kernel *kernel_localize(loom_ctx *ctx, const loom_kernel *kernel)
{
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    struct survey survey = {0};
    for (size_t i = 0; i < usages.n; i++) {
        if (!may_be_scratch(ctx, &usages.at[i]))
            continue;
        if (!survey.dependences)
            survey = survey_make(ctx, usages);
        const loom_kernel *changed = is_in_the_way(ctx, &survey, i)
                                         ? kernel_localize_array(ctx, kernel, usages.at[i].variable)
                                         : NULL;
        kernel = changed ? changed : kernel;
    }
    return kernel;
}
