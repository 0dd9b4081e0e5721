/* The lists of expressions and of nodes. */
#include <string.h>

#include "ast.h"
#include "components.h"

#define ELEMENT ast_expr
#include "list_template.h"
#undef ELEMENT

#define ELEMENT ast_node
#include "list_template.h" /* NOLINT(readability-duplicate-include) */
