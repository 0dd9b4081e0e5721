#include "front/syntax.h"

#include "front/parse.h"

bool syntax_writes(const struct syntax *node, const struct argument *variable)
{
    bool found = node->kind == SYNTAX_FOR && node->loop.step.target->argument == variable;
    for (size_t i = 0; !found && i < node->effects.n; i++)
        found = node->effects.at[i].target->argument == variable;
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = syntax_writes(node->children.at[i], variable);
    return found;
}

/* A loop counts as many. */
static size_t count_effects(const struct syntax *node)
{
    size_t n = node->effects.n + (node->kind == SYNTAX_FOR ? 3 : 0);
    for (size_t i = 0; i < node->children.n; i++)
        n += count_effects(node->children.at[i]);
    return n;
}

static bool changes(const struct syntax *node, const struct typed *expr)
{
    bool found = expr->op == OP_ELEMENT && syntax_writes(node, expr->argument);
    for (size_t i = 0; !found && i < expr->n; i++)
        found = changes(node, expr->args[i]);
    return found;
}

bool syntax_spoils_condition(const struct syntax *node)
{
    struct syntax branches = *node;
    branches.effects.n = 0;
    const size_t n = count_effects(&branches);
    /* It also pays to save a condition that is costly, or that many assignments depend on. */
    const bool is_costly = typed_has(node->condition, OP_CALL, NULL) ||
                           (n > 2 && typed_has(node->condition, OP_ELEMENT, NULL));
    return n > 1 && (is_costly || changes(&branches, node->condition));
}

static struct syntax *make(const struct parser *parser, enum syntax_kind kind)
{
    struct syntax *node = SCRATCH(parser->lexer.ctx, struct syntax, 1);
    *node = (struct syntax){kind, .offset = c_offset(&parser->lexer)};
    return node;
}

static assignment_list take_effects(struct parser *parser)
{
    const assignment_list effects = parser->effects;
    parser->effects = (assignment_list){0};
    return effects;
}

static void expect_end(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    if (!c_accept(lexer, ";") && lexer->token != TOKEN_END && !c_is(lexer, "}"))
        lexer_fail_expected(lexer, "an operator or ';'");
}

/* Declarations. */

static void parse_callee(struct parser *parser, enum scalar_type type, const loom_id *name)
{
    struct lexer *lexer = &parser->lexer;
    struct callee callee = {name->name, .type = type};
    if (!c_is(lexer, ")") && !c_accept(lexer, "void"))
        do {
            if (callee.n_args == MAX_CALLEE_ARGS)
                c_fail_limit(lexer, "the function", MAX_CALLEE_ARGS, "arguments");
            callee.args[callee.n_args++] = parse_type(parser, &(bool){false});
            if (lexer->token == TOKEN_NAME)
                c_advance(lexer);
        } while (c_accept(lexer, ","));
    c_expect(lexer, ")");
    loom_kernel *kernel = &parser->builder->kernel;
    const struct callee known = kernel_callee(kernel, callee.name);
    if (known.name && known.type == type && known.n_args == callee.n_args &&
        memcmp(known.args, callee.args, sizeof known.args) == 0)
        return;
    struct callee *callees = STORE(lexer->ctx, struct callee, kernel->n_callees + 1);
    for (size_t i = 0; i < kernel->n_callees; i++)
        callees[i] = kernel->callees[i];
    callees[kernel->n_callees++] = callee;
    kernel->callees = callees;
}

static const struct argument *parse_local(struct parser *parser, enum scalar_type type,
                                          loom_id *name)
{
    struct argument shape = {.origin = ORIGIN_LOCAL};
    parse_sizes(parser, &shape, false);
    return builder_add_local(parser->builder, name, type, shape.rank, shape.sizes);
}

void parse_declarations(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    while (lexer->token != TOKEN_END && !(parser->is_function && c_is(lexer, "void"))) {
        const enum scalar_type type = parse_type(parser, &(bool){false});
        do {
            const size_t offset = c_offset(lexer);
            loom_id *name = c_read_name(lexer, "the name of a variable or a function");
            if (builder_find(parser->builder, name) || name == parser->signature->name)
                c_fail(lexer, offset, "'%.40s' is already declared", name->name);
            if (c_accept(lexer, "("))
                parse_callee(parser, type, name);
            else if (parser->is_function)
                lexer_fail_expected(lexer, "'('");
            else
                parse_local(parser, type, name);
        } while (c_accept(lexer, ","));
        if (lexer->token != TOKEN_END)
            c_expect(lexer, ";");
    }
    parser->builder->n_shared = parser->builder->locals.n;
}

static struct syntax *parse_declaration(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct syntax *block = make(parser, SYNTAX_BLOCK);
    const enum scalar_type type = parse_type(parser, &(bool){false});
    do {
        struct syntax *node = make(parser, SYNTAX_DECLARATION);
        loom_id *name = c_read_name(lexer, "the name of a variable");
        node->variable = parse_local(parser, type, builder_fresh_name(parser->builder, name->name));
        LIST_PUSH(lexer->ctx, parser->scope, (struct binding){name, node->variable});
        if (node->variable->rank == 0 && c_accept(lexer, "=")) {
            const struct typed *target = typed_variable(lexer->ctx, node->variable, NULL);
            parser_add_effect(parser,
                              assignment_plain(lexer->ctx, target, parse_assignment(parser)));
        }
        node->effects = take_effects(parser);
        LIST_PUSH(lexer->ctx, block->children, node);
    } while (c_accept(lexer, ","));
    expect_end(parser);
    return block;
}

static struct syntax *parse_simple(struct parser *parser)
{
    if (parser_at_type(parser))
        return parse_declaration(parser);
    struct syntax *node = make(parser, SYNTAX_EFFECTS);
    if (c_accept(&parser->lexer, ";"))
        return node;
    parse_effects(parser);
    node->effects = take_effects(parser);
    if (node->effects.n == 0 && !parser->is_function)
        lexer_fail_expected(&parser->lexer, "an assignment, with = or an operator such as +=");
    expect_end(parser);
    return node;
}

/* Doing without continue. */

static bool may_continue(const struct syntax *node)
{
    bool found = node->kind == SYNTAX_CONTINUE;
    for (size_t i = 0; !found && i < node->children.n; i++)
        found = may_continue(node->children.at[i]);
    return found;
}

static bool always_continues(const struct syntax *node)
{
    size_t n = 0;
    for (size_t i = 0; i < node->children.n; i++)
        n += always_continues(node->children.at[i]);
    return node->kind == SYNTAX_CONTINUE || n >= (node->kind == SYNTAX_IF ? 2 : 1);
}

static struct syntax *set_flag(struct parser *parser, const struct typed *flag, int value)
{
    loom_ctx *ctx = parser->lexer.ctx;
    struct syntax *node = make(parser, SYNTAX_EFFECTS);
    LIST_PUSH(ctx, node->effects, assignment_plain(ctx, flag, typed_integer(ctx, value)));
    return node;
}

/* Makes the statements of rest follow node, on the paths through it that do not continue. */
static struct syntax *follow(struct parser *parser, struct syntax *node, struct syntax *rest,
                             const struct typed *goes_on)
{
    loom_ctx *ctx = parser->lexer.ctx;
    if (always_continues(node))
        return node;
    for (size_t k = 0; node->kind == SYNTAX_IF && k < node->children.n; k++)
        if (always_continues(node->children.at[k])) {
            if (node->children.n == 1)
                LIST_PUSH(ctx, node->children, make(parser, SYNTAX_BLOCK));
            node->children.at[1 - k] = follow(parser, node->children.at[1 - k], rest, goes_on);
            return node;
        }
    struct syntax *next = rest;
    if (may_continue(node)) {
        next = make(parser, SYNTAX_IF);
        next->offset = node->offset;
        next->condition = goes_on;
        LIST_PUSH(ctx, next->children, rest);
    }
    struct syntax *both = make(parser, SYNTAX_BLOCK);
    LIST_PUSH(ctx, both->children, node);
    LIST_PUSH(ctx, both->children, next);
    return both;
}

/* Afterwards, each continue is either last on its path, or followed by a test of goes_on. */
static void nest_continues(struct parser *parser, struct syntax *node, const struct typed *goes_on)
{
    for (size_t i = node->children.n; i-- > 0;) {
        struct syntax *child = node->children.at[i];
        if (!may_continue(child))
            continue;
        nest_continues(parser, child, goes_on);
        if (node->kind != SYNTAX_BLOCK || i + 1 == node->children.n)
            continue;
        struct syntax *rest = make(parser, SYNTAX_BLOCK);
        for (size_t k = i + 1; k < node->children.n; k++)
            LIST_PUSH(parser->lexer.ctx, rest->children, node->children.at[k]);
        node->children.at[i] = follow(parser, child, rest, goes_on);
        node->children.n = i + 1;
    }
}

static void replace_continues(struct syntax *node, const struct syntax *stop)
{
    if (node->kind == SYNTAX_CONTINUE) {
        node->kind = stop->kind;
        node->effects = stop->effects;
    }
    for (size_t i = 0; i < node->children.n; i++)
        replace_continues(node->children.at[i], stop);
}

/* Loops. */

static struct syntax *parse_body(struct parser *parser)
{
    loom_ctx *ctx = parser->lexer.ctx;
    struct syntax *block = make(parser, SYNTAX_BLOCK);
    parser->n_loops++;
    struct syntax *body = parse_syntax(parser);
    parser->n_loops--;
    if (may_continue(body)) {
        const struct typed *goes_on = parser_temporary(parser, "goes_on", TYPE_INT);
        nest_continues(parser, body, goes_on);
        replace_continues(body, set_flag(parser, goes_on, 0));
        LIST_PUSH(ctx, block->children, set_flag(parser, goes_on, 1));
        block->children.at[0]->offset = body->offset;
    }
    LIST_PUSH(ctx, block->children, body);
    return block;
}

static bool is_step(struct assignment effect, const struct typed *condition)
{
    const struct argument *variable = effect.target->argument;
    return !effect.condition && (variable->rank == 0 || variable->is_reference) &&
           (!condition || typed_has(condition, OP_ELEMENT, variable));
}

/* Takes the iterator's step out of the effects of the condition or of the third clause. */
static struct loop_header find_step(const struct parser *parser, const struct syntax *node,
                                    assignment_list tests, assignment_list *steps)
{
    struct loop_header loop = {.steps_first = tests.n > 0};
    size_t k = 0;
    while (k < steps->n && !is_step(steps->at[k], node->condition))
        k++;
    if (tests.n > 0) {
        loop.step = tests.at[tests.n - 1];
        loop.before_step = tests.n == 2 ? tests.at[0].target : NULL;
        if (tests.n > 2 || !is_step(loop.step, NULL) ||
            (tests.n == 2 &&
             (loop.before_step->n || !typed_is_same(tests.at[0].value, loop.step.target))))
            c_fail(&parser->lexer, node->offset, "the loop's condition has side effects");
    } else if (k < steps->n) {
        loop.step = steps->at[k];
        for (size_t i = k + 1; i < steps->n; i++)
            if (typed_has(steps->at[i].value, OP_ELEMENT, loop.step.target->argument) ||
                steps->at[i].target->n > steps->at[i].target->argument->is_reference ||
                steps->at[i].condition)
                c_fail(&parser->lexer, steps->at[i].target->offset,
                       "this may use the iterator after its step; let the step come last");
        memmove(steps->at + k, steps->at + k + 1, (--steps->n - k) * sizeof *steps->at);
    } else {
        c_fail(&parser->lexer, node->offset,
               "the loop has no iterator: its third clause changes no variable of its condition");
    }
    const struct argument *variable = loop.step.target->argument;
    loop.iterator = variable->id;
    for (size_t i = 0; i < parser->scope.n; i++)
        if (parser->scope.at[i].variable == variable)
            loop.iterator = parser->scope.at[i].name;
    return loop;
}

static void parse_for(struct parser *parser, struct syntax *node)
{
    struct lexer *lexer = &parser->lexer;
    node->kind = SYNTAX_FOR;
    c_expect(lexer, "(");
    LIST_PUSH(lexer->ctx, node->children, parse_simple(parser));
    if (c_is(lexer, ";"))
        c_fail(lexer, node->offset, "the loop has no condition");
    node->condition = parse_expr(parser);
    const assignment_list tests = take_effects(parser);
    c_expect(lexer, ";");
    struct syntax *steps = make(parser, SYNTAX_EFFECTS);
    if (!c_is(lexer, ")"))
        parse_effects(parser);
    steps->effects = take_effects(parser);
    c_expect(lexer, ")");
    node->loop = find_step(parser, node, tests, &steps->effects);
    struct syntax *body = parse_body(parser);
    LIST_PUSH(lexer->ctx, body->children, steps);
    LIST_PUSH(lexer->ctx, node->children, body);
}

/* Statements. */

static void parse_if(struct parser *parser, struct syntax *node)
{
    struct lexer *lexer = &parser->lexer;
    node->kind = SYNTAX_IF;
    c_expect(lexer, "(");
    node->condition = parse_expr(parser);
    node->effects = take_effects(parser);
    c_expect(lexer, ")");
    LIST_PUSH(lexer->ctx, node->children, parse_syntax(parser));
    if (c_accept(lexer, "else"))
        LIST_PUSH(lexer->ctx, node->children, parse_syntax(parser));
}

static loom_id *parse_label(struct parser *parser)
{
    if (!parser->is_function || parser->lexer.token != TOKEN_NAME)
        return NULL;
    struct lexer ahead = parser->lexer;
    c_advance(&ahead);
    if (!c_accept(&ahead, ":"))
        return NULL;
    loom_id *label = id_in_store(ahead.ctx, parser->lexer.at, lexer_length(&parser->lexer));
    parser->lexer = ahead;
    return label;
}

struct syntax *parse_syntax(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    loom_id *label = NULL;
    for (loom_id *next; (next = parse_label(parser));)
        label = next;
    struct syntax *node = make(parser, SYNTAX_BLOCK);
    const size_t n_bindings = parser->scope.n;
    const bool is_loop = parser->is_function && c_is(lexer, "for");
    if (is_loop || c_is(lexer, "if") || c_is(lexer, "{")) {
        parser_nest(parser);
        if (c_accept(lexer, "for"))
            parse_for(parser, node);
        else if (c_accept(lexer, "if"))
            parse_if(parser, node);
        else
            for (c_advance(lexer); !c_accept(lexer, "}");)
                if (lexer->token == TOKEN_END)
                    c_expect(lexer, "}");
                else
                    LIST_PUSH(lexer->ctx, node->children, parse_syntax(parser));
        parser->nesting--;
        parser->scope.n = n_bindings;
    } else if (parser->is_function && c_accept(lexer, "continue")) {
        if (!parser->n_loops)
            c_fail(lexer, node->offset, "this continue leaves the region");
        node->kind = SYNTAX_CONTINUE;
        expect_end(parser);
    } else {
        node = parse_simple(parser);
    }
    node->label = label;
    return node;
}
