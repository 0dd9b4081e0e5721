/* Matching the values on the command line with the parameters of an input. */
#ifndef LOOM_TOOLS_PARAMETERS_H
#define LOOM_TOOLS_PARAMETERS_H

#include "input.h"

/*
 * The parameters that the code uses. Returns NULL if one has no value, a value is for no
 * parameter of the input, or the values contradict the context.
 */
loom_id_list *checked_parameters(struct input *input, loom_ast_node *ast);
/* NULL if the command line has no value for it. */
const struct parameter *find_parameter(const struct arguments *arguments, const char *name);

#endif
