/* The host's part of a device program. */
#include <stdlib.h>

#include "analysis/plan_expr.h"
#include "ast/ranges.h"
#include "map/assembly.h"
#include "map/widths.h"
#include "optimize/localize.h"

/* Every device takes this many groups along an axis. */
enum { MAX_GROUPS = 65535 };
/* The effort after which the search for a mapping is given up. */
enum { BASE_STEPS = 10000000, STEPS_PER_STATEMENT = 1000000 };

struct host {
    loom_ctx *ctx;
    struct partition partition;
    const struct launch *models; /* for each stage */
    LIST(const struct launch *) launches;
};

/* The call of a stage. Its coordinates, and its operands, are the values of the host's loops. */
static struct strand call_of(loom_ctx *ctx, const struct stage *stage, size_t number)
{
    struct strand strand = {.domain = stage_where(ctx, stage)};
    size_t n = 0;
    for (size_t k = 0; k < stage->place.n; k++) {
        struct aff value = stage->place.at[k];
        if (!aff_is_constant(value)) {
            const struct var *param = value.form->terms[0].var;
            value = aff_var(ctx, var_local(ctx, n++));
            strand.domain = set_substitute(ctx, strand.domain, subst_var(param, &value));
        }
        strand.order = affs_add(ctx, strand.order, value);
    }
    const char *name = text_format(ctx, "%zu", number);
    const struct tuple *tuple = tuple_flat(ctx, id_in_store(ctx, name, strlen(name)), n);
    struct operand *operands = STORE(ctx, struct operand, n);
    for (size_t k = 0; k < n; k++) {
        fraction_list pieces = {0};
        LIST_PUSH(ctx, pieces,
                  (struct fraction_piece){tuple, 0, set_universe(ctx),
                                          aff_var(ctx, var_local(ctx, k)), 1});
        operands[k] =
            (struct operand){.mapping = mapping_make(ctx, tuple_flat(ctx, NULL, 1), pieces,
                                                     (struct params){0}, (struct place){0})};
    }
    const struct statement statement = {tuple, stage->strands.at[0].statement->place,
                                        .n_operands = n, .operands = operands};
    strand.statement = store_copy(ctx, &statement, sizeof statement);
    return strand;
}

/* expr with the values that the call gives to the parameters in the place. */
static loom_ast_expr *at_call(loom_ctx *ctx, loom_ast_expr *expr, struct affs place,
                              const loom_ast_node *call)
{
    loom_id_to_ast_expr *table = loom_id_to_ast_expr_alloc(ctx, 1);
    for (size_t k = 0, n = 0; k < place.n; k++)
        if (!aff_is_constant(place.at[k]))
            table = loom_id_to_ast_expr_set(table, loom_id_copy(name_of_number(ctx, place.at[k])),
                                            loom_ast_expr_copy(call->expr->args[++n]));
    return plan_keep(ctx, loom_ast_expr_substitute_ids(loom_ast_expr_copy(expr), table));
}

/* The store holds the result, of whose range nothing is claimed. */
static loom_ast_expr *joined(loom_ast_expr *a, enum loom_ast_expr_op_type op, loom_ast_expr *b)
{
    return expr_is_int(b, 0)
               ? a
               : plan_keep(a->ctx, expr_binary(op, loom_ast_expr_copy(a), loom_ast_expr_copy(b)));
}

/* Inputs are written in the iterators around a call, so each call has a launch of its own. */
static loom_ast_node *launching(struct host *host, const loom_ast_node *call)
{
    loom_ctx *ctx = host->ctx;
    const size_t stage = strtoul(tuple_name(nest_statement(call)->tuple), NULL, 10);
    const struct affs place = host->partition.stages.at[stage].place;
    struct launch *launch = store_copy(ctx, &host->models[stage], sizeof *launch);
    launch->number = host->launches.n;
    launch->name = text_format(ctx, "dispatch_%zu", launch->number);
    launch->notes = text_format(ctx, "%s runs %s", launch->name, launch->notes);
    LIST_PUSH(ctx, host->launches, launch);
    LIST(struct input) inputs = {0};
    loom_ast_expr *args[1 + GRID_AXES];
    loom_ast_expr *counts[GRID_AXES];
    for (size_t along = 0; along < GRID_AXES; along++) {
        const size_t n = launch_axes_along(launch, along);
        const struct grid_axis *axes = n ? launch->axes + along : NULL;
        loom_ast_expr *count = plan_number(ctx, 1);
        for (size_t k = 0; k < n; k++)
            count =
                plan_binary(loom_ast_expr_op_mul, count, at_call(ctx, axes[k].count, place, call));
        counts[along] = count;
        if (n > 0 && launch->is_cooperative) {
            loom_ast_expr *done =
                plan_keep(ctx, loom_ast_expr_from_id(loom_id_copy(launch->starts[along])));
            loom_ast_expr *start =
                n > 1 ? done
                      : joined(done, loom_ast_expr_op_add, at_call(ctx, axes->low, place, call));
            LIST_PUSH(ctx, inputs,
                      (struct input){done->id, n > 1 ? TYPE_LONG : axes->type, .value = start});
            count = joined(joined(count, loom_ast_expr_op_sub, done), loom_ast_expr_op_min,
                           plan_number(ctx, num_from_int(ctx, MAX_GROUPS)));
        }
        args[1 + along] = plan_binary(
            loom_ast_expr_op_mul,
            plan_number(ctx,
                        num_from_int(ctx, launch->is_cooperative ? launch->group_size[along] : 1)),
            count);
    }
    for (size_t i = 0; i < launch->n_inputs; i++) {
        struct input input = launch->inputs[i];
        input.value = input.value ? at_call(ctx, input.value, place, call) : NULL;
        LIST_PUSH(ctx, inputs, input);
    }
    launch->n_inputs = inputs.n;
    launch->inputs = STORE_LIST(ctx, inputs);

    for (size_t along = 0; along < GRID_AXES; along++)
        loom_ast_expr_copy(args[1 + along]);
    args[0] = loom_ast_expr_from_id(loom_id_alloc(ctx, launch->name, launch));
    loom_ast_node *node = loom_ast_node_user_from_expr(
        loom_ast_expr_alloc_op(ctx, loom_ast_expr_op_call, 1 + GRID_AXES, args));
    node = loom_ast_node_set_annotation(node, loom_id_copy(call->annotation));
    for (size_t along = 0; along < GRID_AXES && launch->starts[along]; along++)
        node =
            loop_up_to(launch->starts[along], loom_ast_expr_copy(counts[along]), MAX_GROUPS, node);
    return nest_hold(ctx, node);
}

/* The boundary holds the result. */
static loom_ast_node *with_launches(struct host *host, loom_ast_node *node)
{
    if (node->type == loom_ast_node_user)
        return launching(host, node);
    /* In the JSON of a module, each of these loops has an annotation. */
    if (node->type == loom_ast_node_for)
        node = nest_hold(host->ctx,
                         loom_ast_node_set_annotation(loom_ast_node_copy(node),
                                                      loom_id_alloc(host->ctx, NULL, NULL)));
    for (size_t i = 0; i < node->n_children; i++) {
        loom_ast_node *child = loom_ast_node_copy(with_launches(host, node->children[i]));
        node = nest_hold(host->ctx, node_set_child(loom_ast_node_copy(node), i, child));
    }
    return node;
}

static bool has_sequential_loop(const loom_ast_node *node)
{
    bool found =
        node->type == loom_ast_node_for && !node_is_degenerate(node) && !loop_is_over_points(node);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = has_sequential_loop(node->children[i]);
    return found;
}

static bool fills_shared(const struct launch *launch, const loom_ast_node *node)
{
    while (node->type != loom_ast_node_user)
        node = node->children[0];
    for (size_t i = 0; i < launch->n_variables; i++)
        if (launch->variables[i].variable->id ==
            nest_statement(node)->assignments->target->argument->id)
            return launch->variables[i].is_shared;
    return false;
}

/* A copy keeps an address in registers for each element that it has in flight. */
int loop_unrolling(const struct launch *launch, const loom_ast_node *loop)
{
    enum { LOADS_IN_FLIGHT = 8, COPIES_IN_FLIGHT = 4, LONGEST_STRIP = 32 };
    const loom_ast_node *body = loop->children[0];
    if (loop_is_over_points(loop))
        return fills_shared(launch, loop) ? COPIES_IN_FLIGHT : UNROLL_FULLY;
    if (!launch->is_cooperative || node_is_degenerate(loop) || has_sequential_loop(body))
        return 1;
    const loom_ast_expr *end = loop->expr->args[1];
    if (expr_is_int(loop->init, 0) && end->type == loom_ast_expr_int && !end->big &&
        end->small <= LONGEST_STRIP)
        return UNROLL_FULLY;
    return body->type == loom_ast_node_user ? LOADS_IN_FLIGHT : 1;
}

struct device_program device_program_make(loom_ctx *ctx, const loom_kernel *kernel,
                                          struct device_traits traits)
{
    kernel = traits.is_serial ? kernel : kernel_localize(ctx, kernel);
    const struct signature *signature = &kernel->signature;
    struct host host = {ctx, .partition = partition_make(ctx, kernel, traits.is_serial)};
    const stage_list stages = host.partition.stages;
    struct device_program program = {kernel, ctx->options.parameter_width,
                                     .plan =
                                         plan_with_locals(ctx, kernel, host.partition.is_buffer)};
    bool *is_limited = memset(STORE(ctx, bool, signature->n), 0, signature->n);
    struct launch *models = SCRATCH(ctx, struct launch, stages.n);
    strand_list calls = {0};
    for (size_t i = 0; i < stages.n; i++) {
        models[i] = launch_make(ctx, &host.partition, &stages.at[i],
                                (struct bindings){traits, .plan = program.plan}, is_limited);
        LIST_PUSH(ctx, calls, call_of(ctx, &stages.at[i], i));
    }
    host.models = models;
    program.host = with_launches(
        &host, strands_generate(ctx, calls, (struct scope){.params = signature->params},
                                conj_universe(ctx)));
    ctx_store_own(ctx, loom_ast_node_copy(program.host), nest_release);
    program.n_launches = host.launches.n;
    program.launches = STORE_LIST(ctx, host.launches);
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        const int bits = 8 * (int)type_bytes(argument->type) + type_is_unsigned(argument->type);
        is_limited[i] =
            (is_limited[i] || (argument->rank == 0 && nest_mentions(program.host, argument->id))) &&
            bits > program.parameter_width && program.parameter_width < WIDE_BITS;
    }
    program.is_limited = is_limited;
    return program;
}

void *device_call(const loom_kernel *kernel, struct options options, int widest, int narrowest,
                  ctx_work *work, const void *args, bool *is_serial)
{
    loom_ctx *ctx = kernel->ctx;
    const uint64_t spent = ctx->steps;
    const uint64_t budget = ctx->max_steps;
    const uint64_t effort = BASE_STEPS + STEPS_PER_STATEMENT * kernel->n_statements;
    if (!budget || budget > spent + effort) {
        /* Counted from 0, or earlier calls would decide when the work turns thrifty. */
        ctx->steps = 0;
        ctx->max_steps = effort;
        void *result = call_at_widest(ctx, &kernel->hold, options, widest, narrowest, work, args);
        ctx->steps += spent;
        ctx->max_steps = budget;
        if (result || ctx->error != loom_error_steps)
            return result;
        loom_ctx_reset_error(ctx);
        place_warn(ctx, kernel->schedule->place,
                   "the schedule is too intricate to map, so one thread of the device runs it");
        *is_serial = true;
    }
    return call_at_widest(ctx, &kernel->hold, options, widest, narrowest, work, args);
}
