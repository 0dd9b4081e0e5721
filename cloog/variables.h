/* The names of a tree's variables. */
#ifndef LOOM_CLOOG_VARIABLES_H
#define LOOM_CLOOG_VARIABLES_H

#include "tree.h"

/*
 * Makes a variable for each dimension, and returns their ids. One whose name would stand for
 * something else too gets another, and is local. See tree_generate for knows_iterators.
 */
loom_id_list *name_dimensions(struct clast_stmt *tree, bool knows_iterators);
/* What the code calls the scattering's dimension with this name. */
const char *dimension_name(const struct clast_stmt *tree, const char *name);
/* Takes id, and makes a local variable if it has none. May call tree_fail. */
size_t variable_of(struct clast_stmt *tree, loom_id *id);

/* 3 for S3. */
static inline int statement_number(loom_id *statement)
{
    return (int)strtol(loom_id_get_name(statement) + 1, NULL, 10);
}

#endif
