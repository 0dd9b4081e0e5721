#include "base/limits.h"
#include "front/parse.h"
#include "front/syntax.h"
#include "front/widen.h"

static const struct tuple *parse_head(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    if (lexer->token != TOKEN_NAME)
        lexer_fail_expected(lexer, "a statement such as S[i, j]");
    loom_id *name = id_in_store(lexer->ctx, lexer->at, lexer_length(lexer));
    c_advance(lexer);
    c_expect(lexer, "[");
    while (!c_accept(lexer, "]")) {
        if (parser->coordinates.n > 0 && !c_accept(lexer, ","))
            lexer_fail_expected(lexer, "',' or ']'");
        if (parser->coordinates.n == LIMIT_DIMENSIONS)
            lexer_fail_limit(lexer, "the statement", LIMIT_DIMENSIONS, "coordinates");
        const char *at = lexer->at;
        loom_id *id = c_read_name(lexer, "the name of a coordinate");
        if (signature_find(parser->signature, id))
            lexer_fail(lexer, at, "'%.40s' is already an argument of the function", id->name);
        if (builder_find(parser->builder, id))
            lexer_fail(lexer, at, "'%.40s' is already a local variable", id->name);
        if (parser_coordinate(parser, id) < parser->coordinates.n)
            lexer_fail(lexer, at, "two coordinates have the name '%.40s'", id->name);
        LIST_PUSH(lexer->ctx, parser->coordinates, id);
    }
    if (lexer->token != TOKEN_END)
        lexer_fail_expected(lexer, "nothing more");
    return tuple_flat(lexer->ctx, name, parser->coordinates.n);
}

/* Appends the assignments of node to the parser's effects. */
static void flatten(struct parser *parser, const struct syntax *node)
{
    loom_ctx *ctx = parser->lexer.ctx;
    for (size_t i = 0; i < node->effects.n; i++)
        parser_add_effect(parser, node->effects.at[i]);
    if (node->kind != SYNTAX_IF) {
        for (size_t i = 0; i < node->children.n; i++)
            flatten(parser, node->children.at[i]);
        return;
    }
    const struct typed *outer = parser->guard;
    const struct typed *condition = syntax_spoils_condition(node)
                                        ? parser_save_truth(parser, node->condition)
                                        : node->condition;
    for (size_t i = 0; i < node->children.n; i++) {
        parser->guard = typed_both(ctx, outer, i ? typed_not(ctx, condition) : condition);
        flatten(parser, node->children.at[i]);
    }
    parser->guard = outer;
}

static const struct typed *widen_subscripts(loom_ctx *ctx, const struct typed *expr,
                                            void *assumptions)
{
    if (expr->op != OP_ELEMENT)
        return expr;
    const struct typed **subscripts = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t k = 0; k < expr->n; k++) {
        subscripts[k] = expr->args[k];
        if (!affine_value(ctx, subscripts[k]).culprit)
            continue;
        const struct widened wide = widen(ctx, subscripts[k], ADDRESS_BYTES);
        if (!wide.culprit && assumptions_exclude(ctx, assumptions, wide.wraps))
            subscripts[k] = wide.expr;
    }
    return typed_with_args(ctx, expr, subscripts);
}

struct statement parse_statement(struct builder *builder, struct lexer head, struct lexer body)
{
    loom_ctx *ctx = head.ctx;
    struct parser parser = {head, &builder->kernel.signature, .builder = builder};
    struct statement statement = {.tuple = parse_head(&parser), .place = head.scalar};
    parser.lexer = body;
    struct syntax block = {.kind = SYNTAX_BLOCK};
    while (parser.lexer.token != TOKEN_END)
        LIST_PUSH(ctx, block.children, parse_syntax(&parser));
    flatten(&parser, &block);
    if (parser.effects.n == 0)
        lexer_fail(&head, head.at, "the statement '%.40s' has no body",
                   tuple_name(statement.tuple));
    statement.n_assignments = parser.effects.n;
    statement.assignments = parser.effects.at;
    struct loop_name *names = SCRATCH(ctx, struct loop_name, parser.coordinates.n);
    for (size_t k = 0; k < parser.coordinates.n; k++)
        names[k] = (struct loop_name){parser.coordinates.at[k], NULL};
    statement.names = names;
    struct assumptions assumptions = assumptions_start(ctx, parser.signature, 64);
    return statement_rewrite(ctx, statement, widen_subscripts, &assumptions);
}
