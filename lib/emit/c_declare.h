/* The declarations that C files and kernel files share. Nothing here jumps. */
#ifndef LOOM_EMIT_C_DECLARE_H
#define LOOM_EMIT_C_DECLARE_H

#include "emit/c_body.h"

void put_undef(loom_printer *p, const char *macro);
/* As an argument or a local, with all the sizes that it has. */
void put_variable(loom_printer *p, const struct argument *variable, const struct c_view *view);
/* A kernel file has the arguments that a C file computes, too. */
void put_prototype(loom_printer *p, const struct signature *signature, const struct c_view *view);
/* With the end of its line. */
void put_callee(loom_printer *p, const struct callee *callee);
/* The headers and the prototypes that the bodies need. */
void put_callee_declarations(loom_printer *p, const loom_kernel *kernel);

#endif
