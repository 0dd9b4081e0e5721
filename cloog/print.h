/* Trees as C or Fortran, by CLooG's conventions. */
#ifndef LOOM_CLOOG_PRINT_H
#define LOOM_CLOOG_PRINT_H

#include "tree.h"

struct style {
    bool is_fortran;
    bool uses_bodies; /* in place of S1(...), where the file has them */
    int indent;
};

/* Returns false when out of memory. */
bool print_code(FILE *out, const struct clast_stmt *tree, struct style style);
/* Declares, in C, what the code assigns or makes private and does not declare itself. */
void print_declarations(FILE *out, const struct clast_stmt *tree, int indent);

#endif
