/* Reading the C in a kernel file. */
#ifndef LOOM_FRONT_PARSE_H
#define LOOM_FRONT_PARSE_H

#include "front/parse_expr.h"

/* There must be room for it. */
const struct argument *signature_add(loom_ctx *ctx, struct signature *signature,
                                     struct argument argument);
/* Fills the parser's signature, with room for n_extra more arguments. Returns where it ends. */
const char *parse_prototype(struct parser *parser, struct signature *signature, size_t n_extra);
/* Leaves room for n_extra arrays at file scope. */
struct signature parse_signature(struct lexer lexer, size_t n_extra);
struct argument parse_argument(struct parser *parser);
void parse_sizes(struct parser *parser, struct argument *argument, bool is_pointer);

struct array_entry {
    struct lexer head, memory;
};

/* Completes the signature, which was read from function. */
void parse_arrays(struct signature *signature, struct lexer function,
                  const struct array_entry *entries, size_t n);

/* head is at text such as S[i, j]. The result is for builder_set_statement. */
struct statement parse_statement(struct builder *builder, struct lexer head, struct lexer body);

#endif
