/*
 * Runs through the function, knowing which integers are expressions in the iterators and the
 * parameters. Those expressions take their place, so that int k = i + 1 keeps A[k] affine.
 */
#include "front/lower.h"
#include "front/progression.h"

/* Larger expressions stay in their variables, or repeated assignments could double them. */
enum { MAX_KNOWN_NODES = 256 };

/* The latest comes first. */
struct fact {
    const struct argument *variable;
    const struct typed *value; /* NULL if it is not known */
    const struct fact *next;
    /* NULL, or the loop that it has just left as the iterator, and its value as that loop's
     * coordinate. */
    const struct loop *loop;
    const struct set *exit;
};

/* A scalar that has no value yet. */
struct unset {
    const struct argument *variable;
    const struct loop *loop; /* in which it is declared */
};

struct walk {
    struct lowering *lowering;
    const struct lexer *lexer;
    const struct fact *facts;
    LIST(struct unset) unset;
    loom_id *label; /* for the next item */
};

/* When a statement runs. */
struct flow {
    const struct loop *loop;
    const struct set *domain;
    const struct typed *guard; /* NULL, or a condition on data */
};

static void lower(struct walk *walk, const struct syntax *node, struct flow flow);

static const struct fact *fact_about(const struct fact *fact, const struct argument *variable)
{
    while (fact && fact->variable != variable)
        fact = fact->next;
    return fact;
}

static const struct typed *known_value(const struct fact *facts, const struct argument *variable)
{
    const struct fact *fact = fact_about(facts, variable);
    return fact ? fact->value : NULL;
}

static size_t count_nodes(const struct typed *expr)
{
    size_t n = 1;
    for (size_t i = 0; i < expr->n; i++)
        n += count_nodes(expr->args[i]);
    return n;
}

static struct fact *learn(struct walk *walk, const struct argument *variable,
                          const struct typed *value)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const bool is_usable =
        value && !typed_has(value, OP_ELEMENT, NULL) && count_nodes(value) <= MAX_KNOWN_NODES;
    struct fact *fact = SCRATCH(ctx, struct fact, 1);
    *fact = (struct fact){variable, is_usable ? typed_cast(ctx, value, variable->type) : NULL,
                          .next = walk->facts};
    walk->facts = fact;
    return fact;
}

static const struct typed *put_known(loom_ctx *ctx, const struct typed *expr, void *walk)
{
    const struct typed *value =
        expr->op == OP_ELEMENT ? known_value(((struct walk *)walk)->facts, expr->argument) : NULL;
    if (!value)
        return expr;
    struct typed node = *value;
    node.offset = expr->offset;
    return typed_make(ctx, node);
}

static const struct typed *with_facts(struct walk *walk, const struct typed *expr)
{
    return expr ? typed_rewrite(walk->lexer->ctx, expr, put_known, walk) : NULL;
}

static bool is_scalar(const struct argument *variable)
{
    return variable->rank == 0 || variable->is_reference;
}

/* Whether the variable has no value before this assignment. It has one afterwards. */
static bool take_unset(struct walk *walk, const struct argument *variable, const struct loop *loop)
{
    for (size_t i = 0; i < walk->unset.n; i++)
        if (walk->unset.at[i].variable == variable) {
            walk->unset.at[i].variable = NULL;
            return walk->unset.at[i].loop == loop;
        }
    return false;
}

static struct assignment lower_assignment(struct walk *walk, struct assignment given,
                                          struct flow flow)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct argument *variable = given.target->argument;
    struct assignment assignment = given;
    if (!is_scalar(variable))
        assignment.target = with_facts(walk, given.target);
    else if (known_value(walk->facts, variable))
        assignment = assignment_plain(ctx, given.target, assignment_result(ctx, given));
    assignment.value = with_facts(walk, assignment.value);
    assignment.condition = typed_both(ctx, flow.guard, with_facts(walk, given.condition));
    if (is_scalar(variable) && type_is_integer(variable->type))
        learn(walk, variable, given.condition || assignment.is_compound ? NULL : assignment.value);
    /* Written in every iteration, it is seen to carry no value from one to the next. */
    if (take_unset(walk, variable, flow.loop) && assignment.condition && !assignment.is_compound) {
        const struct typed *args[] = {assignment.condition,
                                      typed_cast(ctx, assignment.value, variable->type),
                                      typed_integer(ctx, 0)};
        return assignment_plain(ctx, given.target, typed_apply(ctx, OP_CHOICE, args, 3, 0));
    }
    return assignment;
}

/* The first value of iterator, which may be NULL, is only noted. */
static void lower_effects(struct walk *walk, const struct syntax *node, struct flow flow,
                          const struct argument *iterator)
{
    loom_ctx *ctx = walk->lexer->ctx;
    struct item item = {flow.loop, .domain = flow.domain, .offset = node->offset};
    if (node->kind == SYNTAX_DECLARATION && node->variable->rank == 0)
        LIST_PUSH(ctx, walk->unset, (struct unset){node->variable, flow.loop});
    for (size_t i = 0; i < node->effects.n; i++) {
        const struct assignment assignment = lower_assignment(walk, node->effects.at[i], flow);
        if (assignment.target->argument != iterator || !known_value(walk->facts, iterator))
            LIST_PUSH(ctx, item.assignments, assignment);
    }
    if (item.assignments.n > 0) {
        item.label = walk->label;
        walk->label = NULL;
        LIST_PUSH(ctx, walk->lowering->items, item);
    }
}

/* Conditions. */

struct split {
    const struct set *holds, *fails; /* of the parts that are affine */
    const struct typed *rest;        /* NULL, or the others, joined by && */
};

static void split_condition(struct walk *walk, const struct typed *condition, struct split *split)
{
    loom_ctx *ctx = walk->lexer->ctx;
    if (condition->op == OP_AND) {
        split_condition(walk, condition->args[0], split);
        split_condition(walk, condition->args[1], split);
        return;
    }
    const struct widened wide = widen(ctx, condition, ALL_BYTES);
    if (wide.culprit ||
        !assumptions_add(ctx, &walk->lowering->assumptions, split->holds, wide.wraps)) {
        split->rest = typed_both(ctx, split->rest, condition);
        return;
    }
    assume_bounded(wide.expr);
    const struct outcomes outcomes = affine_outcomes(ctx, wide.expr);
    split->fails = set_union(ctx, split->fails, set_intersect(ctx, split->holds, outcomes.fails));
    split->holds = set_intersect(ctx, split->holds, outcomes.holds);
}

static const struct assignment *only_assignment(const struct syntax *node)
{
    while (node->kind == SYNTAX_BLOCK && node->children.n == 1)
        node = node->children.at[0];
    const bool is_one = node->kind == SYNTAX_EFFECTS && node->effects.n == 1 && !node->label;
    return is_one && !node->effects.at[0].condition ? &node->effects.at[0] : NULL;
}

/* If both branches assign to one place, that is certain to be written. */
static bool lower_as_choice(struct walk *walk, const struct syntax *node, struct flow flow)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct assignment *a = only_assignment(node->children.at[0]);
    const struct assignment *b =
        node->children.n > 1 ? only_assignment(node->children.at[1]) : NULL;
    if (!a || !b || a->is_compound || b->is_compound || !typed_is_same(a->target, b->target))
        return false;
    const struct typed *args[] = {node->condition, typed_cast(ctx, a->value, a->target->type),
                                  typed_cast(ctx, b->value, a->target->type)};
    struct syntax choice = {SYNTAX_EFFECTS, .offset = node->offset};
    LIST_PUSH(ctx, choice.effects,
              assignment_plain(ctx, a->target, typed_apply(ctx, OP_CHOICE, args, 3, node->offset)));
    lower_effects(walk, &choice, flow, NULL);
    return true;
}

static void merge_facts(struct walk *walk, const struct typed *condition,
                        const struct fact *const ends[2])
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct fact *start = walk->facts;
    for (size_t k = 0; k < 2; k++)
        for (const struct fact *fact = ends[k]; fact != start; fact = fact->next) {
            const struct fact *merged = walk->facts;
            while (merged != start && merged->variable != fact->variable)
                merged = merged->next;
            if (merged != start)
                continue;
            const struct typed *args[] = {condition, known_value(ends[0], fact->variable),
                                          known_value(ends[1], fact->variable)};
            learn(walk, fact->variable,
                  args[1] && args[2] ? typed_apply(ctx, OP_CHOICE, args, 3, 0) : NULL);
        }
}

static void lower_if(struct walk *walk, const struct syntax *node, struct flow flow)
{
    loom_ctx *ctx = walk->lexer->ctx;
    lower_effects(walk, node, flow, NULL);
    const struct typed *condition = with_facts(walk, node->condition);
    struct split split = {flow.domain, set_empty(ctx), NULL};
    split_condition(walk, condition, &split);
    if (split.rest && lower_as_choice(walk, node, flow))
        return;
    struct flow branches[] = {flow, flow};
    branches[0].domain = set_simplify(ctx, split.holds);
    if (split.rest) {
        /* The else runs where any part fails, so it needs the whole condition. */
        const bool has_else = node->children.n > 1;
        const struct typed *test = has_else ? condition : split.rest;
        const struct typed *both = typed_both(ctx, flow.guard, test);
        if (syntax_spoils_condition(node) && typed_has(test, OP_ELEMENT, NULL)) {
            struct item item = {flow.loop, .domain = branches[has_else].domain,
                                .offset = node->offset};
            test = parser_temporary(walk->lowering->parser, "holds", TYPE_INT);
            LIST_PUSH(ctx, item.assignments, assignment_plain(ctx, test, typed_truth(ctx, both)));
            LIST_PUSH(ctx, walk->lowering->items, item);
            both = test;
        }
        branches[0].guard = both;
        branches[1].guard = typed_both(ctx, flow.guard, typed_not(ctx, test));
    } else if (node->children.n > 1) {
        branches[1].domain = set_simplify(ctx, split.fails);
    }
    const struct fact *start = walk->facts;
    const struct fact *ends[] = {start, start};
    for (size_t k = 0; k < node->children.n; k++) {
        lower(walk, node->children.at[k], branches[k]);
        ends[k] = walk->facts;
        walk->facts = start;
    }
    merge_facts(walk, condition, ends);
}

/* Loops. */

static struct widened affine_part(struct walk *walk, const struct typed *expr, const char *what)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct widened wide = widen(ctx, name_invariants(walk->lowering, expr, true), ALL_BYTES);
    if (wide.culprit && wide.culprit->op == OP_ELEMENT && is_scalar(wide.culprit->argument))
        c_fail(walk->lexer, wide.culprit->offset,
               "the loop's %s is not affine: it reads '%.40s', which the region changes", what,
               wide.culprit->argument->id->name);
    if (wide.culprit)
        c_fail(walk->lexer, wide.culprit->offset, "the loop's %s is not affine: it %s", what,
               wide.cause);
    assume_bounded(wide.expr);
    return wide;
}

static void require(struct walk *walk, const struct syntax *node, const struct set *domain,
                    const struct set *wraps)
{
    loom_ctx *ctx = walk->lexer->ctx;
    if (assumptions_add(ctx, &walk->lowering->assumptions, domain, wraps))
        return;
    assumptions_force(ctx, &walk->lowering->assumptions, set_intersect(ctx, domain, wraps));
    place_warn(ctx, c_place(walk->lexer, node->offset),
               "a value wraps around in the loop over '%.40s', so the original loops will run",
               node->loop.iterator->name);
}

/* The iterator's first value, as the coordinate of the loop. */
static const struct set *find_start(struct walk *walk, const struct syntax *node, struct flow flow)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct argument *iterator = node->loop.step.target->argument;
    const struct fact *fact = fact_about(walk->facts, iterator);
    /* A loop that counted down may have left an unsigned iterator wrapped around. */
    if (fact && fact->exit && fact->loop->outer == flow.loop &&
        !(fact->loop->descends && type_is_unsigned(iterator->type)))
        return fact->exit;
    const struct typed *start = fact ? fact->value : NULL;
    const size_t n = walk->lowering->items.n;
    if (!start && n > 0) {
        const assignment_list list = walk->lowering->items.at[n - 1].assignments;
        const struct assignment last = list.at[list.n - 1];
        /* This is only for the message. */
        if (last.target->argument == iterator && typed_has(last.value, OP_ELEMENT, NULL))
            start = last.value;
    }
    if (!start)
        c_fail(walk->lexer, node->offset,
               "the first value of '%.40s' is not known; set it in the loop's first clause",
               node->loop.iterator->name);
    const struct widened wide = affine_part(walk, start, "start");
    require(walk, node, flow.domain, wide.wraps);
    const struct affine value = affine_value(ctx, wide.expr);
    const struct function function = {.n = value.pieces.n, .pieces = value.pieces.at};
    return function_graph(ctx, &function, aff_var(ctx, var_local(ctx, loop_count(flow.loop))));
}

static num find_step(struct walk *walk, const struct syntax *node, size_t depth)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct assignment step = node->loop.step;
    const struct widened next =
        widen(ctx, with_facts(walk, assignment_result(ctx, step)), type_bytes(step.target->type));
    if (!next.culprit && next.wraps->n == 0) {
        const struct affine value = affine_value(ctx, next.expr);
        const struct aff distance =
            aff_sub(ctx, value.pieces.at[0].value, aff_var(ctx, var_local(ctx, depth)));
        if (value.pieces.n == 1 && aff_is_constant(distance) && distance.constant != 0 &&
            num_abs(distance.constant) <= INT32_MAX)
            return distance.constant;
    }
    c_fail(walk->lexer, step.target->offset, "the step of '%.40s' is not a constant other than 0",
           node->loop.iterator->name);
}

static void forget_written(struct walk *walk, const struct syntax *node)
{
    for (const struct fact *fact = walk->facts; fact; fact = fact->next)
        if ((fact->value || fact->exit) && fact_about(walk->facts, fact->variable) == fact &&
            syntax_writes(node, fact->variable))
            learn(walk, fact->variable, NULL);
}

/* If an unsigned i-- ends with i < n or i != -1, that means i >= 0 too. Else returns NULL. */
static const struct typed *wrapping_test(loom_ctx *ctx, const struct typed *test,
                                         const struct typed *coordinate)
{
    const bool is_left = test->op != OP_GT;
    if ((test->op != OP_LT && test->op != OP_GT && test->op != OP_NE) ||
        !type_is_unsigned(coordinate->type) || !typed_is_same(test->args[!is_left], coordinate) ||
        typed_has(test->args[is_left], OP_COORDINATE, NULL))
        return NULL;
    const struct typed *in_range = typed_binary(
        ctx, OP_GE, typed_coordinate(ctx, coordinate->position), typed_integer(ctx, 0));
    if (test->op != OP_NE)
        return typed_both(ctx, in_range, test);
    const struct widened limit = widen(ctx, test->args[1], type_bytes(coordinate->type));
    const struct affine value = limit.culprit ? (struct affine){0} : affine_value(ctx, limit.expr);
    const num top =
        type_bytes(coordinate->type) == type_bytes(TYPE_UINT) ? num_from_int(ctx, UINT32_MAX) : -1;
    const bool is_top =
        value.pieces.n == 1 && aff_is_constant(value.pieces.at[0].value) &&
        (value.pieces.at[0].value.constant == -1 || value.pieces.at[0].value.constant == top);
    return is_top ? in_range : NULL;
}

/* Leaves the iterator known as the coordinate. */
static struct loop_values lower_header(struct walk *walk, const struct syntax *node,
                                       struct flow flow, struct loop *loop)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct loop_header *header = &node->loop;
    const enum scalar_type type = header->step.target->type;
    struct progression progression = {flow.domain, loop->depth,
                                      .first = find_start(walk, node, flow)};
    forget_written(walk, node->children.at[1]);
    const struct typed *coordinate =
        typed_make(ctx, (struct typed){OP_COORDINATE, type, .position = loop->depth});
    learn(walk, header->step.target->argument, coordinate);
    progression.step = find_step(walk, node, loop->depth);
    loop->descends = progression.step < 0;
    const struct var *var = var_local(ctx, loop->depth);
    const struct aff previous = aff_shift(ctx, aff_var(ctx, var), -progression.step);
    if (header->steps_first)
        progression.first = set_substitute(ctx, progression.first, subst_var(var, &previous));
    if (header->before_step)
        learn(walk, header->before_step->argument,
              typed_binary(ctx, OP_SUB, coordinate, typed_integer(ctx, progression.step)));
    const struct typed *condition = with_facts(walk, node->condition);
    const struct typed *wrapping =
        progression.step == -1 ? wrapping_test(ctx, condition, coordinate) : NULL;
    const struct widened test = affine_part(walk, wrapping ? wrapping : condition, "condition");
    progression.condition = affine_outcomes(ctx, test.expr);

    const struct loop_values values = progression_values(ctx, &progression);
    const struct set *tested = set_union(ctx, values.inside, values.exit);
    /* A signed overflow has no meaning in C, so it needs no test. */
    const bool may_wrap =
        type_is_unsigned(type) || assignment_result(ctx, header->step)->op == OP_CONVERT;
    if (!may_wrap && test.wraps->n == 0 &&
        !assumptions_add(ctx, &walk->lowering->assumptions, flow.domain, values.endless))
        c_fail(walk->lexer, node->offset, "the loop over '%.40s' never ends",
               header->iterator->name);
    require(walk, node, flow.domain, values.endless);
    require(walk, node, tested, test.wraps);
    if (may_wrap)
        require(walk, node, header->before_step || wrapping ? values.inside : tested,
                where_outside(ctx, affine_value(ctx, coordinate), type));
    return values;
}

static void lower_first_clause(struct walk *walk, const struct syntax *node, struct flow flow,
                               const struct argument *iterator)
{
    lower_effects(walk, node, flow, iterator);
    for (size_t i = 0; i < node->children.n; i++)
        lower_first_clause(walk, node->children.at[i], flow, iterator);
}

static void lower_for(struct walk *walk, const struct syntax *node, struct flow flow)
{
    loom_ctx *ctx = walk->lexer->ctx;
    const struct typed *iterator = node->loop.step.target;
    const char *name = node->loop.iterator->name;
    if (!type_is_integer(iterator->type) || iterator->type == TYPE_BOOL)
        c_fail(walk->lexer, node->offset, "the iterator '%.40s' is not an integer", name);
    if (syntax_writes(node->children.at[1], iterator->argument))
        c_fail(walk->lexer, node->offset, "the loop's body changes its iterator '%.40s'", name);
    struct loop *loop = SCRATCH(ctx, struct loop, 1);
    *loop =
        (struct loop){flow.loop, loop_count(flow.loop), {node->loop.iterator, walk->label}, false};
    walk->label = NULL;

    lower_first_clause(walk, node->children.at[0], flow, iterator->argument);
    const struct fact *before = walk->facts;
    const struct loop_values iterations = lower_header(walk, node, flow, loop);
    lower(walk, node->children.at[1], (struct flow){loop, iterations.inside, flow.guard});
    walk->facts = before;
    forget_written(walk, node->children.at[1]);
    struct fact *left = learn(walk, iterator->argument, NULL);
    left->loop = loop;
    left->exit = node->loop.before_step ? NULL : iterations.exit;

    struct item exit = {flow.loop, node->loop.iterator, iterations.exit, .offset = node->offset};
    struct assignment store = assignment_plain(ctx, iterator, typed_coordinate(ctx, loop->depth));
    store.condition = flow.guard;
    LIST_PUSH(ctx, exit.assignments, store);
    LIST_PUSH(ctx, walk->lowering->items, exit);
}

static void lower(struct walk *walk, const struct syntax *node, struct flow flow)
{
    walk->label = node->label ? node->label : walk->label;
    if (node->kind == SYNTAX_FOR)
        lower_for(walk, node, flow);
    else if (node->kind == SYNTAX_IF)
        lower_if(walk, node, flow);
    else if (node->kind != SYNTAX_BLOCK)
        lower_effects(walk, node, flow, NULL);
    for (size_t i = 0; node->kind == SYNTAX_BLOCK && i < node->children.n; i++)
        lower(walk, node->children.at[i], flow);
    walk->label = node->label ? NULL : walk->label;
}

void lower_control(struct lowering *lowering, const struct syntax *body)
{
    struct walk walk = {lowering, .lexer = &lowering->parser->lexer};
    lower(&walk, body, (struct flow){.domain = set_universe(walk.lexer->ctx)});
}
