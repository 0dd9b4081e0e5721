/* Reading the C in a kernel file. */
#ifndef LOOM_KERNEL_PARSE_H
#define LOOM_KERNEL_PARSE_H

#include "kernel/c_lexer.h"
#include "kernel/kernel.h"

struct signature parse_signature(struct lexer lexer);
/* head is at text such as S[i, j]. */
struct statement parse_statement(const struct signature *signature, struct lexer head,
                                 struct lexer body);

#endif
