/* Expressions as C or Fortran. */
#ifndef LOOM_CLOOG_PRINT_EXPR_H
#define LOOM_CLOOG_PRINT_EXPR_H

#include "tree.h"

struct writer {
    FILE *out;
    const struct clast_stmt *tree;
    bool is_fortran;
    int64_t *offsets; /* what is added to each variable, in this copy of a jammed body */
    bool failed;
};

/* A bound, which the caller's floord may make a double. */
void print_bound(struct writer *writer, loom_ast_expr *expr);
void print_condition(struct writer *writer, loom_ast_expr *expr);
/* An integer. With is_enclosed, in parentheses unless it is one name or number. */
void print_argument(struct writer *writer, loom_ast_expr *expr, bool is_enclosed);

#endif
