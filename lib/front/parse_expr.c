#include "front/parse_expr.h"

#include "base/limits.h"

static const struct typed *checked(const struct parser *parser, const struct typed *expr)
{
    if (expr->depth > LIMIT_BODY_DEPTH)
        lexer_fail_limit(&parser->lexer, "the expression", LIMIT_BODY_DEPTH, "levels");
    return expr;
}

static void enter(struct parser *parser)
{
    if (parser->nesting++ >= LIMIT_NESTING)
        lexer_fail_limit(&parser->lexer, "the nesting", LIMIT_NESTING, "levels");
}

size_t parser_coordinate(const struct parser *parser, const loom_id *id)
{
    size_t position = 0;
    while (position < parser->coordinates.n && parser->coordinates.at[position] != id)
        position++;
    return position;
}

const struct typed *parse_subscript(struct parser *parser, const char *what)
{
    struct lexer *lexer = &parser->lexer;
    const struct typed *expr = parse_expr(parser);
    c_expect(lexer, "]");
    const struct affine affine = affine_value(lexer->ctx, expr);
    if (affine.culprit)
        lexer_fail(lexer, lexer->begin + affine.culprit->offset, "the %s is not affine: it %s",
                   what, affine.cause);
    return expr;
}

static const struct typed *parse_call(struct parser *parser, const loom_id *name, size_t offset)
{
    struct lexer *lexer = &parser->lexer;
    const size_t position = math_function_find(name->name);
    if (position == N_MATH_FUNCTIONS)
        lexer_fail(lexer, lexer->begin + offset,
                   "unknown function '%.40s'; there are sqrt, fabs, exp, log, pow, fmin, fmax "
                   "and their float forms",
                   name->name);
    const struct math_function *function = math_function_at(position);
    LIST(const struct typed *) args = {0};
    while (!c_accept(lexer, ")")) {
        if (args.n > 0 && !c_accept(lexer, ","))
            lexer_fail_expected(lexer, "',' or ')'");
        LIST_PUSH(lexer->ctx, args, typed_convert(lexer->ctx, parse_expr(parser), function->type));
    }
    if (args.n != function->n_args)
        lexer_fail(lexer, lexer->begin + offset, "'%s' takes %u argument%s, not %zu", name->name,
                   function->n_args, function->n_args > 1 ? "s" : "", args.n);
    return typed_make(lexer->ctx, (struct typed){OP_CALL, function->type, .text = function->name,
                                                 .offset = offset, .n = args.n, .args = args.at});
}

static const struct typed *parse_variable(struct parser *parser, const loom_id *name,
                                          struct typed node)
{
    struct lexer *lexer = &parser->lexer;
    const size_t rank = node.argument ? node.argument->rank : 0;
    LIST(const struct typed *) subscripts = {0};
    while (c_accept(lexer, "["))
        LIST_PUSH(lexer->ctx, subscripts, parse_subscript(parser, "subscript"));
    if (rank == 0 && subscripts.n > 0)
        lexer_fail(lexer, lexer->begin + node.offset, "'%.40s' is not an array", name->name);
    if (subscripts.n != rank)
        lexer_fail(lexer, lexer->begin + node.offset,
                   "the array '%.40s' has rank %zu, but is given %zu subscript%s", name->name, rank,
                   subscripts.n, subscripts.n == 1 ? "" : "s");
    node.n = rank;
    node.args = subscripts.at;
    return typed_make(lexer->ctx, node);
}

static const struct typed *parse_name(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct typed node = {OP_COORDINATE, TYPE_LONG, .offset = c_offset(lexer)};
    const loom_id *name = c_read_name(lexer, "an expression");
    node.position = parser_coordinate(parser, name);
    node.argument = signature_find(parser->signature, name);
    const bool is_variable = node.argument || node.position < parser->coordinates.n;
    if (c_accept(lexer, "(")) {
        if (is_variable)
            lexer_fail(lexer, lexer->begin + node.offset, "'%.40s' is a variable, not a function",
                       name->name);
        return parse_call(parser, name, node.offset);
    }
    if (!is_variable)
        lexer_fail(lexer, lexer->begin + node.offset, "unknown name '%.40s'", name->name);
    if (node.argument) {
        node.op = node.argument->rank ? OP_ELEMENT : OP_SCALAR;
        node.type = node.argument->type;
    }
    return parse_variable(parser, name, node);
}

static const struct typed *parse_unary(struct parser *parser);

/* What follows an opening parenthesis. */
static const struct typed *parse_enclosed(struct parser *parser, size_t offset)
{
    struct lexer *lexer = &parser->lexer;
    struct typed cast = {.op = OP_CAST, .offset = offset, .n = 1};
    const struct typed *inner = c_read_type(lexer, &cast.type) ? NULL : parse_expr(parser);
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
    enter(parser);
    if (c_is(lexer, "-") || c_is(lexer, "!")) {
        const enum typed_op op = c_is(lexer, "-") ? OP_NEGATE : OP_NOT;
        c_advance(lexer);
        expr = parse_unary(parser);
        expr = typed_apply(lexer->ctx, op, &expr, 1, offset);
    } else if (c_accept(lexer, "+")) {
        expr = parse_unary(parser);
    } else if (c_accept(lexer, "(")) {
        expr = parse_enclosed(parser, offset);
    } else {
        expr = lexer->token == TOKEN_NUMBER ? c_read_constant(lexer) : parse_name(parser);
    }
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
        const char *symbol = lexer->at;
        c_advance(lexer);
        const struct typed *args[] = {left, parse_binary(parser, typed_precedence(op) + 1)};
        left = checked(parser, typed_apply(lexer->ctx, op, args, 2, left->offset));
        if (op == OP_REM && !type_is_integer(left->type))
            lexer_fail(lexer, symbol, "the operands of '%%' must be integers");
    }
}

const struct typed *parse_expr(struct parser *parser)
{
    const struct typed *args[3] = {parse_binary(parser, PRECEDENCE_OR)};
    if (!c_accept(&parser->lexer, "?"))
        return args[0];
    enter(parser);
    args[1] = parse_expr(parser);
    c_expect(&parser->lexer, ":");
    args[2] = parse_expr(parser);
    parser->nesting--;
    return checked(parser, typed_apply(parser->lexer.ctx, OP_CHOICE, args, 3, args[0]->offset));
}
