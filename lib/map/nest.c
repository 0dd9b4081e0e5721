#include "map/nest.h"

#include "analysis/example.h"
#include "analysis/footprint.h"
#include "base/call.h"
#include "gen/generate.h"
#include "gen/piecewise.h"
#include "kernel/shape.h"
#include "map/iterations.h"
#include "set/project.h"

struct generation {
    const loom_kernel *kernel;
    struct sharing sharing;
    enum analysis analysis;
    /* Of the running callback. */
    loom_ast_build *build;
    loom_ast_node *loop;
    unsigned hints; /* for the next loop */
};

static const struct draft *draft_operand(loom_ctx *ctx, const struct scope *scope,
                                         const struct operand *operand,
                                         const struct mapping *instance)
{
    const struct mapping *values = mapping_pullback(ctx, operand->mapping, instance);
    draft_list parts = {0};
    if (operand->array)
        LIST_PUSH(ctx, parts, draft_id(ctx, operand->array->id));
    for (size_t k = 0; k < values->out->n; k++)
        LIST_PUSH(ctx, parts, draft_function(ctx, scope, &values->parts[0].functions[k]));
    return parts.n == 1 ? parts.at[0] : draft_op(ctx, loom_ast_expr_op_access, parts.at, parts.n);
}

static void *place_statement(loom_ctx *ctx, const void *data)
{
    const struct generation *generation = data;
    const struct mapping *instance = build_instance(ctx, generation->build);
    const struct statement *statement = kernel_statement(generation->kernel, instance->out);
    if (!statement)
        place_fail(ctx, generation->kernel->schedule->place, "the statement '%s' has no body",
                   tuple_name(instance->out));
    const struct scope *scope = &generation->build->scope;
    draft_list parts = {0};
    LIST_PUSH(ctx, parts, draft_id(ctx, statement->tuple->id));
    for (size_t i = 0; i < statement->n_operands; i++)
        LIST_PUSH(ctx, parts, draft_operand(ctx, scope, &statement->operands[i], instance));
    loom_ast_node *node = loom_ast_node_user_from_expr(
        draft_finish(ctx, scope->known, draft_op(ctx, loom_ast_expr_op_call, parts.at, parts.n)));
    return loom_ast_node_set_annotation(node, loom_id_alloc(ctx, NULL, (void *)statement));
}

static loom_ast_node *at_each_domain(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct generation *generation = user;
    generation->build = build;
    loom_ast_node_free(node);
    return ctx_call(build->ctx, NULL, place_statement, generation);
}

bool has_variable(variable_list list, const struct argument *variable)
{
    for (size_t i = 0; i < list.n; i++)
        if (list.at[i] == variable)
            return true;
    return false;
}

/* The loops between a node and the one at which a walk began. */
struct way {
    const struct parallelism *loop;
    const struct way *outer;
};

static void add_free_locals(loom_ctx *ctx, const loom_ast_node *node, const struct way *way,
                            variable_list *list)
{
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    for (size_t i = 0; statement && i < statement->n_operands; i++) {
        const struct argument *variable = statement->operands[i].array;
        bool is_known =
            !variable || variable->origin != ORIGIN_LOCAL || has_variable(*list, variable);
        for (const struct way *step = way; step && !is_known; step = step->outer)
            is_known = has_variable(step->loop->locals, variable);
        if (!is_known)
            LIST_PUSH(ctx, *list, variable);
    }
    const struct way inner = {node->type == loom_ast_node_for ? nest_parallelism(node) : NULL, way};
    for (size_t i = 0; i < node->n_children; i++)
        add_free_locals(ctx, node->children[i], inner.loop ? &inner : way, list);
}

variable_list nest_free_locals(loom_ctx *ctx, const loom_ast_node *node)
{
    variable_list list = {0};
    add_free_locals(ctx, node, NULL, &list);
    return list;
}

/* Whether all that node does with the variable is that reduction. */
static bool only_reduces(loom_ctx *ctx, const loom_kernel *kernel, const loom_ast_node *node,
                         struct reduced reduced)
{
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    const enum reduction *reductions = statement ? reductions_of(ctx, kernel, statement) : NULL;
    for (size_t i = 0; statement && i < statement->n_operands; i++)
        if (statement->operands[i].array == reduced.variable && reductions[i] != reduced.reduction)
            return false;
    for (size_t i = 0; i < node->n_children; i++)
        if (!only_reduces(ctx, kernel, node->children[i], reduced))
            return false;
    return true;
}

/*
 * A reduction clause updates the whole declared array, and a caller may pass less than that. So the
 * kernel must write its last row in every call that writes any.
 */
static bool has_declared_size(loom_ctx *ctx, const loom_kernel *kernel,
                              const struct argument *variable)
{
    if (!variable_is_pointer(variable))
        return true;
    const struct set *written = footprint(ctx, kernel, kernel->instances, variable, USE_WRITE);
    const struct aff next_row = aff_shift(ctx, aff_var(ctx, var_local(ctx, 0)), 1);
    const struct set *last = set_intersect(
        ctx, written, where_at_most(ctx, next_row, array_extent(ctx, variable, 0), -1));
    return set_is_subset(ctx, written, set_project(ctx, last, LEVEL_LOCAL));
}

/* shared has the locals of which all iterations have one copy. */
static void judge_conflicts(loom_ctx *ctx, const struct generation *generation,
                            const struct iterations *loop, variable_list shared)
{
    struct parallelism *facts = generation->loop->annotation->user;
    LIST(struct reduced) reduced = {0};
    variable_list excused = {0};
    for (size_t i = 0; i < 2 * generation->sharing.conflicts.n; i++) {
        const struct meeting *meeting = &generation->sharing.conflicts.at[i / 2];
        const struct reduced own = {meeting->ends[0].operand->array, meeting->ends[0].reduction};
        if ((own.variable->origin == ORIGIN_LOCAL && !has_variable(shared, own.variable)) ||
            has_variable(excused, own.variable))
            continue;
        const struct set *carried = iterations_carry(ctx, loop, meeting, i % 2);
        if (!carried)
            continue;
        const bool reduces = own.reduction && reduction_fits_thread(ctx, own.variable) &&
                             only_reduces(ctx, generation->kernel, generation->loop, own) &&
                             has_declared_size(ctx, generation->kernel, own.variable);
        if (generation->analysis == ANALYSIS_EXPLAINED && (!reduces || !facts->conflict))
            facts->conflict = meeting_example(
                ctx, &(const struct meeting){{meeting->ends[0], meeting->ends[1]}, carried}, i % 2);
        if (!reduces)
            return;
        LIST_PUSH(ctx, reduced, own);
        LIST_PUSH(ctx, excused, own.variable);
    }
    facts->is_parallel = reduced.n == 0;
    facts->n_reduced = reduced.n;
    facts->reduced = STORE_LIST(ctx, reduced);
}

static void judge_loop(loom_ctx *ctx, void *data)
{
    const struct generation *generation = data;
    const loom_kernel *kernel = generation->kernel;
    const loom_ast_build build = build_executed(generation->build);
    struct parallelism *facts = generation->loop->annotation->user;
    facts->scope = store_copy(ctx, &build.scope, sizeof build.scope);
    const bool is_judged = generation->analysis != ANALYSIS_NONE || (facts->hints & HINT_SIMD);
    const variable_list undeclared =
        kernel->n_locals ? nest_free_locals(ctx, generation->loop) : (variable_list){0};
    if (!is_judged && undeclared.n == 0)
        return;
    const struct iterations loop = iterations_of(ctx, &build);
    variable_list own = {0};
    variable_list shared = {0};
    for (size_t i = 0; i < undeclared.n; i++)
        if (iterations_enclose(ctx, &loop, &generation->sharing, undeclared.at[i]))
            LIST_PUSH(ctx, own, undeclared.at[i]);
        else
            LIST_PUSH(ctx, shared, undeclared.at[i]);
    facts->locals = (variable_list){STORE_LIST(ctx, own), own.n, own.n};
    if (is_judged)
        judge_conflicts(ctx, generation, &loop, shared);
}

static void *open_record(loom_ctx *ctx, const void *data)
{
    struct parallelism *record = STORE(ctx, struct parallelism, 1);
    *record = (struct parallelism){.hints = *(const unsigned *)data};
    return loom_id_alloc(ctx, NULL, record);
}

static loom_id *before_each_for(loom_ast_build *build, void *user)
{
    struct generation *generation = user;
    const unsigned hints = generation->hints;
    generation->hints = 0;
    return ctx_call(build->ctx, NULL, open_record, &hints);
}

static loom_ast_node *after_each_for(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct generation *generation = user;
    generation->build = build;
    generation->loop = node;
    generation->hints = nest_parallelism(node)->hints;
    return ctx_try(build->ctx, judge_loop, generation) ? node : loom_ast_node_free(node);
}

static loom_stat before_each_mark(loom_id *mark, loom_ast_build *build, void *user)
{
    (void)build;
    ((struct generation *)user)->hints |= hint_of(mark);
    return loom_stat_ok;
}

static loom_ast_node *after_each_mark(loom_ast_node *node, loom_ast_build *build, void *user)
{
    (void)build;
    ((struct generation *)user)->hints &= ~hint_of(node->mark);
    return node;
}

/* Iterators avoid the names of parameters, so this declares every variable as one. */
static struct params names_of(loom_ctx *ctx, const loom_kernel *kernel)
{
    const size_t n = kernel->signature.n;
    const struct var **vars = STORE(ctx, const struct var *, n + kernel->n_locals);
    for (size_t i = 0; i < n + kernel->n_locals; i++)
        vars[i] =
            param_var(ctx, i < n ? kernel->signature.arguments[i].id : kernel->locals[i - n]->id);
    return (struct params){n + kernel->n_locals, vars};
}

static void *generate(loom_ctx *ctx, const void *data)
{
    struct generation generation = *(const struct generation *)data;
    const loom_kernel *kernel = generation.kernel;
    loom_ast_build build = build_blank(ctx);
    build.must_end = true;
    build.scope.params = names_of(ctx, kernel);
    build.hooks.at_each_domain = (struct node_hook){at_each_domain, &generation};
    build.hooks.before_each_for = before_each_for;
    build.hooks.after_each_for = (struct node_hook){after_each_for, &generation};
    build.hooks.before_each_mark = before_each_mark;
    build.hooks.after_each_mark = (struct node_hook){after_each_mark, &generation};
    build.hooks.before_each_for_user = build.hooks.before_each_mark_user = &generation;
    generation.sharing = sharing_of(ctx, kernel,
                                    generation.analysis != ANALYSIS_NONE ||
                                        (tree_hints(kernel->schedule) & HINT_SIMD));
    loom_ast_node *root = generate_tree(ctx, &build, kernel->schedule);
    return loom_ast_node_copy(root);
}

loom_ast_node *nest_generate(loom_ctx *ctx, const loom_kernel *kernel, enum analysis analysis)
{
    struct options options = ctx->options;
    /* Iterations can be shared out only if one comparison ends the loop. */
    options.atomic_upper_bound |= analysis != ANALYSIS_NONE;
    const struct generation generation = {.kernel = kernel, .analysis = analysis};
    return nest_hold(ctx, ctx_call_with(ctx, NULL, options, generate, &generation));
}

loom_ast_node *nest_generate_plain(loom_ctx *ctx, const loom_kernel *kernel, loom_ast_build build)
{
    struct generation generation = {.kernel = kernel};
    build.must_end = true;
    build.hooks.at_each_domain = (struct node_hook){at_each_domain, &generation};
    return generate_tree(ctx, &build, kernel->schedule);
}

void nest_release(void *node)
{
    loom_ast_node_free(node);
}

loom_ast_node *nest_hold(loom_ctx *ctx, loom_ast_node *node)
{
    return ctx_defer(ctx, node, nest_release);
}

const struct statement *nest_statement(const loom_ast_node *user)
{
    return user->annotation->user;
}

const struct parallelism *nest_parallelism(const loom_ast_node *loop)
{
    return loop->annotation->user;
}

static bool repeats(const loom_ast_node *node)
{
    return node->type == loom_ast_node_for && !node_is_degenerate(node);
}

bool nest_has_loop(const loom_ast_node *node)
{
    bool found = repeats(node);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = nest_has_loop(node->children[i]);
    return found;
}

bool expr_mentions(const loom_ast_expr *expr, const loom_id *id)
{
    bool found = expr && expr->type == loom_ast_expr_id && expr->id == id;
    for (unsigned i = 0; expr && !found && i < expr->n_args; i++)
        found = expr_mentions(expr->args[i], id);
    return found;
}

static bool header_mentions(const loom_ast_node *node, const loom_id *id)
{
    return expr_mentions(node->init, id) || expr_mentions(node->expr, id);
}

bool nest_mentions(const loom_ast_node *node, const loom_id *id)
{
    bool found = node->type != loom_ast_node_user && header_mentions(node, id);
    for (unsigned i = 1; node->type == loom_ast_node_user && i < node->expr->n_args; i++)
        found = found || expr_mentions(node->expr->args[i], id);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = nest_mentions(node->children[i], id);
    return found;
}

static bool has_plain_end(const loom_ast_node *node)
{
    const loom_ast_expr *test = node->expr;
    return (test->op == loom_ast_expr_op_le || test->op == loom_ast_expr_op_lt) &&
           test->args[0]->type == loom_ast_expr_id && test->args[0]->id == node->iterator->id;
}

bool nest_can_share(const loom_ast_node *node)
{
    return repeats(node) && nest_parallelism(node)->is_parallel && has_plain_end(node);
}

bool nest_can_reduce(const loom_ast_node *node)
{
    return repeats(node) && nest_parallelism(node)->n_reduced > 0 && has_plain_end(node);
}

size_t nest_box_depth(const loom_ast_node *node)
{
    size_t depth = 0;
    for (const loom_ast_node *inner = node; nest_can_share(inner); inner = inner->children[0]) {
        for (const loom_ast_node *outer = node; outer != inner; outer = outer->children[0])
            if (header_mentions(inner, outer->iterator->id) ||
                nest_parallelism(outer)->locals.n > 0)
                return depth;
        depth++;
    }
    return depth;
}
