/* Why code cannot be printed as C, and what would help. */
#ifndef LOOM_TEXT_C_REFUSAL_H
#define LOOM_TEXT_C_REFUSAL_H

#include "text/printer.h"

void c_refuse(loom_printer *p, const loom_ast_expr *part);

/* Follows the measuring of part, and fails the printer if C would get it wrong. */
static inline bool c_accepts(loom_printer *p, const loom_ast_expr *part)
{
    if (!p->failed && (p->ranges.failed || p->ranges.excess || p->ranges.confused))
        c_refuse(p, part);
    return !p->failed;
}

#endif
