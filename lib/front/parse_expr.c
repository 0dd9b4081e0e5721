#include "front/parse_expr.h"

#include "base/limits.h"
#include "front/widen.h"

/* The functions with this mark are kept out of the recursion, whose frames should stay small. */
#define OUTLINED __attribute__((noinline)) static

const struct typed *typed_both(loom_ctx *ctx, const struct typed *a, const struct typed *b)
{
    return a && b ? typed_binary(ctx, OP_AND, a, b) : a ? a : b;
}

const struct typed *typed_not(loom_ctx *ctx, const struct typed *condition)
{
    return typed_apply(ctx, OP_NOT, &condition, 1, condition->offset);
}

const struct typed *typed_truth(loom_ctx *ctx, const struct typed *condition)
{
    if (condition->op == OP_NOT || (condition->op >= OP_LT && condition->op <= OP_OR))
        return condition;
    return typed_binary(ctx, OP_NE, condition, typed_integer(ctx, 0));
}

static const struct typed *checked(const struct parser *parser, const struct typed *expr)
{
    if (expr->depth > LIMIT_BODY_DEPTH)
        c_fail_limit(&parser->lexer, "the expression", LIMIT_BODY_DEPTH, "levels");
    return expr;
}

void parser_nest(struct parser *parser)
{
    if (parser->nesting++ >= LIMIT_NESTING)
        c_fail_limit(&parser->lexer, "the nesting", LIMIT_NESTING, "levels");
}

size_t parser_coordinate(const struct parser *parser, const loom_id *id)
{
    size_t position = 0;
    while (position < parser->coordinates.n && parser->coordinates.at[position] != id)
        position++;
    return position;
}

static const struct argument *find_variable(const struct parser *parser, const loom_id *name)
{
    for (size_t i = parser->scope.n; i-- > 0;)
        if (parser->scope.at[i].name == name)
            return parser->scope.at[i].variable;
    for (size_t i = 0; parser->builder && i < parser->builder->n_shared; i++)
        if (parser->builder->locals.at[i]->id == name)
            return parser->builder->locals.at[i];
    return signature_find(parser->signature, name);
}

/* A variable may have the name of a type such as size_t. */
bool parser_at_type(const struct parser *parser)
{
    struct lexer ahead = parser->lexer;
    if (ahead.token != TOKEN_NAME)
        return false;
    const loom_id *name = id_in_store(ahead.ctx, ahead.at, lexer_length(&ahead));
    if (find_variable(parser, name) || parser_coordinate(parser, name) < parser->coordinates.n)
        return false;
    return c_is(&ahead, "const") || c_read_type(&ahead, &(enum scalar_type){TYPE_INT});
}

enum scalar_type parse_type(struct parser *parser, bool *is_const)
{
    enum scalar_type type = TYPE_INT;
    *is_const = c_accept(&parser->lexer, "const");
    if (!c_read_type(&parser->lexer, &type))
        lexer_fail_expected(&parser->lexer, "an integer type, float or double");
    *is_const |= c_accept(&parser->lexer, "const");
    return type;
}

/* Side effects. */

void parser_add_effect(struct parser *parser, struct assignment assignment)
{
    assignment.condition = typed_both(parser->lexer.ctx, parser->guard, assignment.condition);
    LIST_PUSH(parser->lexer.ctx, parser->effects, assignment);
}

const struct typed *parser_temporary(struct parser *parser, const char *hint, enum scalar_type type)
{
    loom_id *name = builder_fresh_name(parser->builder, hint);
    const struct argument *variable = builder_add_local(parser->builder, name, type, 0, NULL);
    return typed_make(parser->lexer.ctx, (struct typed){OP_ELEMENT, type, .argument = variable,
                                                        .offset = c_offset(&parser->lexer)});
}

const struct typed *parser_save_truth(struct parser *parser, const struct typed *condition)
{
    loom_ctx *ctx = parser->lexer.ctx;
    const struct typed *flag = parser_temporary(parser, "holds", TYPE_INT);
    const struct typed *value = typed_truth(ctx, typed_both(ctx, parser->guard, condition));
    LIST_PUSH(ctx, parser->effects, assignment_plain(ctx, flag, value));
    return flag;
}

static const struct typed *save_value(struct parser *parser, const struct typed *value)
{
    const struct typed *copy = parser_temporary(parser, "saved", value->type);
    parser_add_effect(parser, assignment_plain(parser->lexer.ctx, copy, value));
    return copy;
}

/*
 * For a condition that decides whether the effects from first on take place. If there are any, it
 * is evaluated before them. Those from otherwise on take place if it fails.
 */
OUTLINED const struct typed *guard_effects(struct parser *parser, const struct typed *condition,
                                           size_t first, size_t otherwise)
{
    loom_ctx *ctx = parser->lexer.ctx;
    const size_t end = parser->effects.n;
    if (first == end)
        return condition;
    const struct typed *flag = parser_save_truth(parser, condition);
    struct assignment *effects = parser->effects.at;
    const struct assignment saving = effects[end];
    for (size_t i = end; i-- > first;) {
        effects[i + 1] = effects[i];
        effects[i + 1].condition =
            typed_both(ctx, i < otherwise ? flag : typed_not(ctx, flag), effects[i].condition);
    }
    effects[first] = saving;
    return flag;
}

static void check_integers(const struct parser *parser, size_t offset, enum typed_op op,
                           const struct typed *a, const struct typed *b)
{
    const bool needs_integers =
        op == OP_REM || op == OP_COMPLEMENT || (op >= OP_SHIFT_LEFT && op <= OP_BIT_OR);
    if (needs_integers && !(type_is_integer(a->type) && type_is_integer(b->type)))
        c_fail(&parser->lexer, offset, "the operands of '%s' must be integers", typed_symbol(op));
}

static void check_target(const struct parser *parser, const struct typed *target)
{
    if (target->op != OP_ELEMENT || !parser->builder)
        c_fail(&parser->lexer, target->offset,
               "only an array element or a local variable can be assigned to");
    if (target->argument->is_const)
        c_fail(&parser->lexer, target->offset,
               "the array '%.40s' is const, so it cannot be written", target->argument->id->name);
}

/* op is N_TYPED_OPS for a plain assignment. Returns the value of the assignment. */
OUTLINED const struct typed *assign(struct parser *parser, const struct typed *target,
                                    enum typed_op op, const struct typed *value)
{
    loom_ctx *ctx = parser->lexer.ctx;
    check_target(parser, target);
    check_integers(parser, target->offset, op, target, value);
    const struct assignment assignment = op == N_TYPED_OPS
                                             ? assignment_plain(ctx, target, value)
                                             : assignment_compound(ctx, target, op, value);
    for (size_t k = 0; k < target->n; k++)
        if (typed_has(target->args[k], OP_ELEMENT, target->argument)) {
            /* Afterwards, the target may name another element. */
            const struct typed *result = save_value(parser, assignment_result(ctx, assignment));
            parser_add_effect(parser, assignment_plain(ctx, target, result));
            return result;
        }
    parser_add_effect(parser, assignment);
    return target;
}

static bool at_step(const struct lexer *lexer)
{
    return c_is(lexer, "++") || c_is(lexer, "--");
}

OUTLINED const struct typed *parse_postfix(struct parser *parser, const struct typed *target,
                                           size_t offset)
{
    struct lexer *lexer = &parser->lexer;
    const enum typed_op op = c_is(lexer, "++") ? OP_ADD : OP_SUB;
    check_target(parser, target);
    c_advance(lexer);
    const bool is_unused = parser->unused == lexer->begin + offset &&
                           (lexer->token == TOKEN_END || strchr(";,)}", *lexer->at));
    const struct typed *before = is_unused ? target : save_value(parser, target);
    assign(parser, target, op, typed_integer(lexer->ctx, 1));
    return before;
}

/* Operands. */

const struct typed *parse_size(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    const struct typed *expr = parse_expr(parser);
    c_expect(lexer, "]");
    /* A size that wraps around is of no use. */
    const struct widened wide = widen(lexer->ctx, expr, ADDRESS_BYTES);
    if (wide.culprit)
        c_fail(lexer, wide.culprit->offset, "the size is not affine: it %s", wide.cause);
    if (typed_has(expr, OP_COORDINATE, NULL))
        c_fail(lexer, expr->offset, "the size depends on a coordinate");
    return wide.expr;
}

OUTLINED const struct typed *make_call(struct parser *parser, struct typed call,
                                       const struct typed **args)
{
    struct lexer *lexer = &parser->lexer;
    const struct callee callee = parser->builder
                                     ? kernel_callee(&parser->builder->kernel, call.text)
                                     : library_callee(call.text);
    const bool is_floord = !callee.name && !parser->is_function && !strcmp(call.text, "floord");
    if (!callee.name && !is_floord)
        c_fail(lexer, call.offset,
               parser->is_function
                   ? "'%.40s' may have side effects: it is neither of <math.h> nor declared const"
                   : "unknown function '%.40s'; it is neither of <math.h> nor under 'declare'",
               call.text);
    const size_t n_args = is_floord ? 2 : callee.n_args;
    if (call.n != n_args)
        c_fail(lexer, call.offset, "'%s' takes %zu argument%s, not %zu", call.text, n_args,
               n_args == 1 ? "" : "s", call.n);
    if (is_floord) {
        if (!type_is_integer(args[0]->type) || args[1]->op != OP_CONSTANT || args[1]->value <= 0)
            c_fail(lexer, call.offset, "floord divides an integer by a positive constant");
        return typed_apply(lexer->ctx, OP_FLOOR_DIV, args, 2, call.offset);
    }
    for (size_t k = 0; k < call.n; k++)
        if (!callee.is_generic)
            args[k] = typed_convert(lexer->ctx, args[k], callee.args[k]);
        else if (type_is_integer(args[k]->type))
            args[k] = typed_cast(lexer->ctx, args[k], TYPE_DOUBLE);
    call.type = callee.type;
    call.args = args;
    return typed_make(lexer->ctx, call);
}

static const struct typed *parse_call(struct parser *parser, const loom_id *name, size_t offset)
{
    struct lexer *lexer = &parser->lexer;
    LIST(const struct typed *) args = {0};
    while (!c_accept(lexer, ")")) {
        if (args.n > 0 && !c_accept(lexer, ","))
            lexer_fail_expected(lexer, "',' or ')'");
        LIST_PUSH(lexer->ctx, args, parse_assignment(parser));
    }
    return make_call(parser,
                     (struct typed){OP_CALL, .text = name->name, .offset = offset, .n = args.n},
                     args.at);
}

static const struct typed *parse_variable(struct parser *parser, const loom_id *name,
                                          struct typed node)
{
    struct lexer *lexer = &parser->lexer;
    const size_t rank = node.argument ? node.argument->rank : 0;
    LIST(const struct typed *) subscripts = {0};
    if (node.argument && node.argument->is_reference)
        LIST_PUSH(lexer->ctx, subscripts, typed_integer(lexer->ctx, 0));
    while (c_accept(lexer, "[")) {
        const struct typed *subscript = parse_expr(parser);
        if (!type_is_integer(subscript->type))
            c_fail(lexer, subscript->offset, "the subscript has a floating-point value");
        c_expect(lexer, "]");
        LIST_PUSH(lexer->ctx, subscripts, subscript);
    }
    if (rank == 0 && subscripts.n > 0)
        c_fail(lexer, node.offset, "'%.40s' is not an array", name->name);
    if (subscripts.n != rank)
        c_fail(lexer, node.offset, "the array '%.40s' has rank %zu, but is given %zu subscript%s",
               name->name, rank, subscripts.n, subscripts.n == 1 ? "" : "s");
    node.n = rank;
    node.args = subscripts.at;
    return typed_make(lexer->ctx, node);
}

OUTLINED const struct typed *named_constant(const struct lexer *lexer, const loom_id *name,
                                            size_t offset)
{
    const bool is_float = strcmp(name->name, "INFINITY") == 0 || strcmp(name->name, "NAN") == 0;
    if (!is_float && strcmp(name->name, "HUGE_VAL") != 0)
        c_fail(lexer, offset, "unknown name '%.40s'", name->name);
    return typed_make(lexer->ctx, (struct typed){OP_CONSTANT, is_float ? TYPE_FLOAT : TYPE_DOUBLE,
                                                 .text = name->name, .offset = offset});
}

static const struct typed *parse_name(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct typed node = {OP_COORDINATE, TYPE_LONG, .offset = c_offset(lexer)};
    const loom_id *name = c_read_name(lexer, "an expression");
    node.position = parser_coordinate(parser, name);
    node.argument = find_variable(parser, name);
    const bool is_variable = node.argument || node.position < parser->coordinates.n;
    if (c_accept(lexer, "(")) {
        if (is_variable)
            c_fail(lexer, node.offset, "'%.40s' is a variable, not a function", name->name);
        return parse_call(parser, name, node.offset);
    }
    if (!is_variable)
        return named_constant(lexer, name, node.offset);
    if (node.argument) {
        const bool is_element = node.argument->rank || node.argument->origin == ORIGIN_LOCAL;
        node.op = is_element ? OP_ELEMENT : OP_SCALAR;
        node.type = node.argument->type;
    }
    return parse_variable(parser, name, node);
}

/* Operators. */

static const struct typed *parse_unary(struct parser *parser);

/* What follows an opening parenthesis. */
static const struct typed *parse_enclosed(struct parser *parser, size_t offset)
{
    struct lexer *lexer = &parser->lexer;
    struct typed cast = {.op = OP_CAST, .offset = offset, .n = 1};
    const struct typed *inner = parser_at_type(parser) ? NULL : parse_expr(parser);
    if (!inner)
        cast.type = parse_type(parser, &(bool){false});
    c_expect(lexer, ")");
    if (inner)
        return inner;
    const struct typed *arg = parse_unary(parser);
    cast.args = &arg;
    return typed_make(lexer->ctx, cast);
}

static const struct typed *parse_unary(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    const size_t offset = c_offset(lexer);
    const struct typed *expr = NULL;
    parser_nest(parser);
    enum typed_op op = OP_NEGATE;
    while (op <= OP_COMPLEMENT && !c_accept(lexer, typed_symbol(op)))
        op++;
    if (op <= OP_COMPLEMENT) {
        expr = parse_unary(parser);
        check_integers(parser, offset, op, expr, expr);
        expr = typed_apply(lexer->ctx, op, &expr, 1, offset);
    } else if (at_step(lexer)) {
        op = c_is(lexer, "++") ? OP_ADD : OP_SUB;
        c_advance(lexer);
        expr = parse_unary(parser);
        expr = assign(parser, expr, op, typed_integer(lexer->ctx, 1));
    } else if (c_accept(lexer, "+")) {
        expr = parse_unary(parser);
    } else if (c_accept(lexer, "(")) {
        expr = parse_enclosed(parser, offset);
    } else if (c_is(lexer, "'")) {
        expr = c_read_character(lexer);
    } else {
        expr = lexer->token == TOKEN_NUMBER ? c_read_constant(lexer) : parse_name(parser);
    }
    if (at_step(lexer))
        expr = parse_postfix(parser, expr, offset);
    parser->nesting--;
    return checked(parser, expr);
}

/* Reads the binary operators that bind at least as tightly as loosest. */
static const struct typed *parse_binary(struct parser *parser, enum precedence loosest)
{
    struct lexer *lexer = &parser->lexer;
    const struct typed *left = parse_unary(parser);
    for (;;) {
        enum typed_op op = OP_MUL;
        while (op <= OP_OR && !c_is(lexer, typed_symbol(op)))
            op++;
        if (op > OP_OR || typed_precedence(op) < loosest)
            return left;
        const size_t symbol = c_offset(lexer);
        const size_t first = parser->effects.n;
        c_advance(lexer);
        const struct typed *args[] = {left, parse_binary(parser, typed_precedence(op) + 1)};
        check_integers(parser, symbol, op, args[0], args[1]);
        if (op >= OP_AND)
            args[0] = guard_effects(parser, left, first, op == OP_OR ? first : SIZE_MAX);
        left = checked(parser, typed_apply(lexer->ctx, op, args, 2, left->offset));
    }
}

static const struct typed *parse_choice(struct parser *parser)
{
    const struct typed *args[3] = {parse_binary(parser, PRECEDENCE_OR)};
    if (!c_accept(&parser->lexer, "?"))
        return args[0];
    const size_t offset = args[0]->offset;
    const size_t first = parser->effects.n;
    parser_nest(parser);
    args[1] = parse_expr(parser);
    c_expect(&parser->lexer, ":");
    const size_t otherwise = parser->effects.n;
    args[2] = parse_choice(parser);
    parser->nesting--;
    args[0] = guard_effects(parser, args[0], first, otherwise);
    return checked(parser, typed_apply(parser->lexer.ctx, OP_CHOICE, args, 3, offset));
}

/* The operator of a compound assignment at the current token, or N_TYPED_OPS. */
static enum typed_op compound_at(const struct lexer *lexer)
{
    const size_t length = lexer_length(lexer);
    for (enum typed_op op = OP_MUL; length > 1 && lexer->next[-1] == '=' && op <= OP_BIT_OR; op++)
        if (strlen(typed_symbol(op)) == length - 1 &&
            memcmp(typed_symbol(op), lexer->at, length - 1) == 0)
            return op;
    return N_TYPED_OPS;
}

const struct typed *parse_assignment(struct parser *parser)
{
    const struct typed *left = parse_choice(parser);
    const enum typed_op op = compound_at(&parser->lexer);
    if (op == N_TYPED_OPS && !c_is(&parser->lexer, "="))
        return left;
    check_target(parser, left);
    c_advance(&parser->lexer);
    /* Only a chain of assignments counts as nesting. */
    const unsigned nesting = parser->nesting;
    if (parser->unused != parser->lexer.begin + left->offset)
        parser_nest(parser);
    const struct typed *value = parse_assignment(parser);
    parser->nesting = nesting;
    return assign(parser, left, op, value);
}

const struct typed *parse_expr(struct parser *parser)
{
    const struct typed *value = parse_assignment(parser);
    while (c_accept(&parser->lexer, ","))
        value = parse_assignment(parser);
    return value;
}

void parse_effects(struct parser *parser)
{
    do {
        parser->unused = parser->lexer.at;
        parse_assignment(parser);
    } while (c_accept(&parser->lexer, ","));
}
