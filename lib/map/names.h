/* The names within one launch. In scratch memory. */
#ifndef LOOM_MAP_NAMES_H
#define LOOM_MAP_NAMES_H

#include "base/format.h"
#include "map/strand.h"

/* The kernel's variables, then all that the mapping adds. A number counts as a long. */
struct names_in_use {
    LIST(struct argument) all;
};

/* Those of the kernel, and the parameters in the place of a stage. */
struct names_in_use names_of_host(loom_ctx *ctx, const loom_kernel *kernel, struct affs place);
/* The stem and the suffix, with a number if that name is in use. */
loom_id *names_add(loom_ctx *ctx, struct names_in_use *names, const char *stem, const char *suffix);
/* The same as a parameter. */
struct aff names_add_number(loom_ctx *ctx, struct names_in_use *names, const char *stem,
                            const char *suffix);
/* For a subscript. */
const struct typed *names_typed(loom_ctx *ctx, const struct names_in_use *names, struct aff aff);

/* number must be just a parameter. */
static inline loom_id *name_of_number(loom_ctx *ctx, struct aff number)
{
    return param_id(ctx, number.form->terms[0].var);
}

#endif
