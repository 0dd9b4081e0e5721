/*
 * The grammar of expressions and conditions. One grammar covers both, so a parenthesis needs no
 * lookahead.
 *
 * An existential is a local above those in use. It stays in the condition, where "and" and "or"
 * do not disturb it, until a negation or the end of the whole condition forces its projection.
 */
#ifndef LOOM_TEXT_FORMULA_H
#define LOOM_TEXT_FORMULA_H

#include "text/value.h"

/* The names in scope, innermost first. */
struct binding {
    const struct binding *outer;
    const char *name;
    size_t length;
    struct value value;
};

struct parser {
    struct lexer lexer;
    const struct binding *scope;
    size_t n_coordinates, n_locals; /* in use; the coordinates are the first locals */
    const char *opened;             /* the token after the latest '(' */
    unsigned nesting;
    unsigned warned; /* a bit for each surprise that has had its warning */
    /* Release 0.1.0 grouped the current factor otherwise, which matters once it is rounded. */
    bool is_regrouped;
};

struct operand {
    bool is_condition;
    const char *at;
    union {
        struct value value;
        struct condition condition;
    };
};

/* Binds the current token, a name, and moves past it. The caller fills in the value. */
struct binding *parser_new_binding(struct parser *parser);
/* What the current token, a name, stands for; NULL if nothing. */
const struct value *parser_lookup(const struct parser *parser);
/* Whether the current token is NaN, and nothing in scope has that name. */
bool parser_at_nan(const struct parser *parser);
/* Every recursion of the grammar lies between these two. */
void parser_enter(struct parser *parser);

static inline void parser_leave(struct parser *parser)
{
    parser->nesting--;
}

/* Both stop at a comma. The result has no existentials. */
void parse_operand(struct parser *parser, struct operand *result);
struct value parse_value(struct parser *parser);
/* Reads the rest of "value : condition; value : condition ...", after the first condition. */
void parse_more_pieces(struct parser *parser, struct value *value, const struct operand *first,
                       bool lists);
/* Reads a condition, and returns its intersection with known, which is used up. */
const struct set *parse_constraints(struct parser *parser, struct condition *known);

#endif
