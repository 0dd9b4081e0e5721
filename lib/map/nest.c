#include "map/nest.h"

#include "analysis/conflict.h"
#include "base/call.h"
#include "gen/generate.h"
#include "gen/piecewise.h"
#include "schedule/algebra.h"
#include "set/query.h"

struct generation {
    const loom_kernel *kernel;
    const struct relation *conflicts;
    enum analysis analysis;
    loop_note *note;
    /* Of the running callback. */
    loom_ast_build *build;
    struct parallelism *loop;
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

/* The parts go from instances to the iterators, the last of which is the loop's own. */
static const char *carried_example(loom_ctx *ctx, const loom_kernel *kernel,
                                   const struct relation_part *a, const struct relation_part *b)
{
    const size_t depth = a->out->n;
    const size_t n_first = a->in->n + depth;
    const struct aff *first = aff_variables(ctx, LEVEL_LOCAL, n_first + b->in->n + depth);
    const struct aff *second = first + n_first;
    const struct set *set = set_intersect(ctx, a->set, locals_raise(ctx, b->set, n_first));
    set = where_equal(ctx, set, first + a->in->n, second + b->in->n, depth - 1);
    const struct aff distance = aff_sub(ctx, second[b->in->n + depth - 1], first[n_first - 1]);
    set = set_intersect(ctx, set, set_from_con(ctx, con_ge(aff_shift(ctx, distance, -1))));
    return conflict_example(ctx, kernel, set, (struct instance[]){{a->in, first}, {b->in, second}});
}

static bool is_short(loom_ctx *ctx, const loom_ast_build *build)
{
    const struct open_loop *loop = build->scope.loops;
    const num reach = num_mul(ctx, loop->stride.step, num_from_int(ctx, SHORT_LOOP_ITERATIONS));
    const struct aff later = aff_shift(ctx, aff_var(ctx, loop->dim), reach);
    const struct conj *inside = build->scope.generated.hull;
    return conj_is_empty(
        ctx,
        conj_intersect(ctx, inside, conj_substitute(ctx, inside, subst_var(loop->dim, &later))));
}

static void judge_loop(loom_ctx *ctx, void *data)
{
    const struct generation *generation = data;
    const loom_kernel *kernel = generation->kernel;
    const loom_ast_build build = build_executed(generation->build);
    struct parallelism *facts = generation->loop;
    facts->is_parallel = !build_loop_carries(ctx, &build, generation->conflicts);
    facts->is_short = facts->is_parallel && is_short(ctx, &build);
    facts->note = generation->note ? generation->note(ctx, kernel, &build) : NULL;
    if (!facts->is_parallel && generation->analysis == ANALYSIS_EXPLAINED) {
        const struct relation *inside = build_schedule(ctx, &build);
        for (size_t i = 0; !facts->conflict && i < inside->n * inside->n; i++)
            facts->conflict = carried_example(ctx, kernel, &inside->parts[i / inside->n],
                                              &inside->parts[i % inside->n]);
    }
}

static void *open_record(loom_ctx *ctx, const void *unused)
{
    (void)unused;
    struct parallelism *record = STORE(ctx, struct parallelism, 1);
    *record = (struct parallelism){0};
    return loom_id_alloc(ctx, NULL, record);
}

static loom_id *before_each_for(loom_ast_build *build, void *user)
{
    return ctx_call(build->ctx, NULL, open_record, user);
}

static loom_ast_node *after_each_for(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct generation *generation = user;
    generation->build = build;
    generation->loop = node->annotation->user;
    return ctx_try(build->ctx, judge_loop, generation) ? node : loom_ast_node_free(node);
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
    if (generation.analysis != ANALYSIS_NONE) {
        generation.conflicts = conflicts_derive(ctx, kernel);
        build.hooks.before_each_for = before_each_for;
        build.hooks.after_each_for = (struct node_hook){after_each_for, &generation};
    }
    loom_ast_node *root = generate_tree(ctx, &build, kernel->schedule);
    return loom_ast_node_copy(root);
}

loom_ast_node *nest_generate(loom_ctx *ctx, const loom_kernel *kernel, enum analysis analysis)
{
    return nest_generate_noting(ctx, kernel, analysis, NULL);
}

loom_ast_node *nest_generate_noting(loom_ctx *ctx, const loom_kernel *kernel,
                                    enum analysis analysis, loop_note *note)
{
    struct options options = ctx->options;
    /* Iterations can be shared out only if one comparison ends the loop. */
    options.atomic_upper_bound |= analysis != ANALYSIS_NONE;
    const struct generation generation = {.kernel = kernel, .analysis = analysis, .note = note};
    return nest_hold(ctx, ctx_call_with(ctx, NULL, options, generate, &generation));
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

static bool expr_mentions(const loom_ast_expr *expr, const loom_id *id)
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

bool nest_can_share(const loom_ast_node *node)
{
    if (!repeats(node) || !nest_parallelism(node)->is_parallel)
        return false;
    const loom_ast_expr *test = node->expr;
    return (test->op == loom_ast_expr_op_le || test->op == loom_ast_expr_op_lt) &&
           test->args[0]->type == loom_ast_expr_id && test->args[0]->id == node->iterator->id;
}

size_t nest_box_depth(const loom_ast_node *node)
{
    size_t depth = 0;
    for (const loom_ast_node *inner = node; nest_can_share(inner); inner = inner->children[0]) {
        for (const loom_ast_node *outer = node; outer != inner; outer = outer->children[0])
            if (header_mentions(inner, outer->iterator->id))
                return depth;
        depth++;
    }
    return depth;
}
