/* Printing ASTs through an isl_printer. Each function takes p, and gives it or NULL. */
#ifndef LOOM_DROPIN_PRINT_H
#define LOOM_DROPIN_PRINT_H

#include "ast.h"

typedef isl_stat operator_visitor(enum isl_ast_expr_op_type type, void *user);

/* What a printer remembers between calls. */
struct spelling {
    char *names[N_OPERATORS]; /* NULL where the operator has its usual spelling */
    bool is_defined[N_OPERATORS];
};

/* NULL if the printer has nothing to remember yet. The printer owns the result. */
const struct spelling *spelling_of(isl_printer *p);
/* spelling may be NULL. */
const char *spell(const struct spelling *spelling, enum isl_ast_expr_op_type op);

isl_printer *print_c_expr(isl_printer *p, isl_ast_expr *expr);
isl_printer *print_integer(isl_printer *p, isl_ast_expr *expr);

#endif
