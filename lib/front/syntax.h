/* C statements, as they are read. In scratch memory. */
#ifndef LOOM_FRONT_SYNTAX_H
#define LOOM_FRONT_SYNTAX_H

#include "front/parse_expr.h"

enum syntax_kind {
    SYNTAX_BLOCK,       /* children */
    SYNTAX_EFFECTS,     /* effects */
    SYNTAX_DECLARATION, /* variable, and the effects of its initializer */
    SYNTAX_IF,          /* effects, then condition; one or two children */
    SYNTAX_FOR,         /* loop and condition; the children are the first clause and the body */
    SYNTAX_CONTINUE     /* only while the loop around it is being read */
};

struct loop_header {
    loom_id *iterator;
    struct assignment step;          /* its target is the iterator */
    bool steps_first;                /* the condition takes the step, as in i-- > 0 */
    const struct typed *before_step; /* NULL, or the variable by which the condition sees i there */
};

struct syntax {
    enum syntax_kind kind;
    size_t offset;
    loom_id *label;
    assignment_list effects;
    const struct typed *condition;
    const struct argument *variable;
    struct loop_header loop;
    LIST(struct syntax *) children;
};

/* Loops are for a function alone. */
struct syntax *parse_syntax(struct parser *parser);
/* Of functions and of local variables for all bodies, up to the end or to a void function. */
void parse_declarations(struct parser *parser);

bool syntax_writes(const struct syntax *node, const struct argument *variable);
/* Whether the condition of an if must be saved, and not be tested again for each assignment. */
bool syntax_spoils_condition(const struct syntax *node);

#endif
