/* Writing schedule trees in block YAML that both we and isl read. */
#ifndef LOOM_TEXT_WRITE_TREE_H
#define LOOM_TEXT_WRITE_TREE_H

#include "text/write_set.h"

/* Of a struct tree. */
text_writer write_tree;
/* As the value of a key, from the end of its line on. */
void write_indented_tree(struct writer *writer, const struct tree *root, size_t indent);

#endif
