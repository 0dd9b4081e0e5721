/* Reading C expressions. Their side effects are taken out, as assignments that come first. */
#ifndef LOOM_FRONT_PARSE_EXPR_H
#define LOOM_FRONT_PARSE_EXPR_H

#include "front/c_lexer.h"
#include "kernel/builder.h"

typedef LIST(struct assignment) assignment_list;

struct binding {
    loom_id *name; /* as it is written; the variable's own is unique in the kernel */
    const struct argument *variable;
};

struct parser {
    struct lexer lexer;
    const struct signature *signature;
    struct builder *builder; /* NULL in a kernel file's prototype */
    bool is_function;        /* the text is a C function, not part of a kernel file */
    LIST(loom_id *) coordinates;
    LIST(struct binding) scope; /* innermost last */
    assignment_list effects;
    const struct typed *guard; /* NULL, or what must hold for the next effect to take place */
    const char *unused;        /* where the latest expression starts whose value is not needed */
    unsigned nesting, n_loops;
};

/* Without a comma at its top. */
const struct typed *parse_assignment(struct parser *parser);
const struct typed *parse_expr(struct parser *parser);
/* For an expression that is there for its effects. */
void parse_effects(struct parser *parser);
/* Reads up to and including the ']'. Fails unless it is affine in the parameters. */
const struct typed *parse_size(struct parser *parser);

bool parser_at_type(const struct parser *parser);
enum scalar_type parse_type(struct parser *parser, bool *is_const);

/* The position of the coordinate, or their number if there is none of that name. */
size_t parser_coordinate(const struct parser *parser, const loom_id *id);
void parser_nest(struct parser *parser);
/* Puts it under the parser's guard. */
void parser_add_effect(struct parser *parser, struct assignment assignment);
const struct typed *parser_temporary(struct parser *parser, const char *hint,
                                     enum scalar_type type);
/* A new variable that is 1 if the guard and the condition hold now, and otherwise 0. */
const struct typed *parser_save_truth(struct parser *parser, const struct typed *condition);

/* a && b, where NULL stands for true. */
const struct typed *typed_both(loom_ctx *ctx, const struct typed *a, const struct typed *b);
const struct typed *typed_not(loom_ctx *ctx, const struct typed *condition);
/* The same, as 1 or 0. */
const struct typed *typed_truth(loom_ctx *ctx, const struct typed *condition);

#endif
