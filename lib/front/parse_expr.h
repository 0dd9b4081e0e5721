/* Reading C expressions. */
#ifndef LOOM_FRONT_PARSE_EXPR_H
#define LOOM_FRONT_PARSE_EXPR_H

#include "front/c_lexer.h"
#include "kernel/affine.h"

struct parser {
    struct lexer lexer;
    const struct signature *signature;
    LIST(loom_id *) coordinates;
    unsigned nesting;
};

const struct typed *parse_expr(struct parser *parser);
/* Reads up to and including the ']'. Fails unless it is affine; what names it in the message. */
const struct typed *parse_subscript(struct parser *parser, const char *what);
/* The position of the coordinate, or their number if there is none of that name. */
size_t parser_coordinate(const struct parser *parser, const loom_id *id);

#endif
