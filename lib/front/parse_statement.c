#include "base/limits.h"
#include "front/parse.h"
#include "front/parse_expr.h"
#include "kernel/builder.h"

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
        if (parser_coordinate(parser, id) < parser->coordinates.n)
            lexer_fail(lexer, at, "two coordinates have the name '%.40s'", id->name);
        LIST_PUSH(lexer->ctx, parser->coordinates, id);
    }
    if (lexer->token != TOKEN_END)
        lexer_fail_expected(lexer, "nothing more");
    return tuple_flat(lexer->ctx, name, parser->coordinates.n);
}

static struct assignment parse_assignment(struct parser *parser)
{
    static const struct {
        char symbol[3];
        enum typed_op op;
    } compounds[] = {{"+=", OP_ADD}, {"-=", OP_SUB}, {"*=", OP_MUL}, {"/=", OP_DIV}};
    struct lexer *lexer = &parser->lexer;
    const char *at = lexer->at;
    if (lexer->token != TOKEN_NAME)
        lexer_fail_expected(lexer, "an assignment to an array element");
    const struct typed *target = parse_expr(parser);
    if (target->op != OP_ELEMENT)
        lexer_fail(lexer, at, "only an array element can be assigned to");
    if (target->argument->is_const)
        lexer_fail(lexer, at, "the array '%.40s' is const, so it cannot be written",
                   target->argument->id->name);

    for (size_t i = 0; i < sizeof compounds / sizeof *compounds; i++)
        if (c_accept(lexer, compounds[i].symbol))
            return assignment_compound(lexer->ctx, target, compounds[i].op, parse_expr(parser));
    if (!c_accept(lexer, "="))
        lexer_fail_expected(lexer, "=, +=, -=, *= or /=");
    return assignment_plain(lexer->ctx, target, parse_expr(parser));
}

struct statement parse_statement(const struct signature *signature, struct lexer head,
                                 struct lexer body)
{
    loom_ctx *ctx = head.ctx;
    struct parser parser = {.lexer = head, .signature = signature};
    struct statement statement = {.tuple = parse_head(&parser), .place = head.scalar};
    if (body.token == TOKEN_END)
        lexer_fail(&head, head.at, "the statement '%.40s' has no body",
                   tuple_name(statement.tuple));
    parser.lexer = body;
    const bool has_braces = c_accept(&parser.lexer, "{");
    LIST(struct assignment) assignments = {0};
    do
        LIST_PUSH(ctx, assignments, parse_assignment(&parser));
    while (c_accept(&parser.lexer, ";") && parser.lexer.token != TOKEN_END &&
           !c_is(&parser.lexer, "}"));
    if (has_braces)
        c_expect(&parser.lexer, "}");
    if (parser.lexer.token != TOKEN_END)
        lexer_fail_expected(&parser.lexer, "an operator or ';'");
    statement.n_assignments = assignments.n;
    statement.assignments = assignments.at;
    struct loop_name *names = SCRATCH(ctx, struct loop_name, parser.coordinates.n);
    for (size_t k = 0; k < parser.coordinates.n; k++)
        names[k] = (struct loop_name){parser.coordinates.at[k], NULL};
    statement.names = names;
    return statement;
}
