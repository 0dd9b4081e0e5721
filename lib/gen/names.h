/* The names of iterators. */
#ifndef LOOM_GEN_NAMES_H
#define LOOM_GEN_NAMES_H

#include "gen/build.h"

/* In scratch memory. */
struct names {
    loom_id_list *given;      /* may be NULL */
    size_t first_given;       /* the depth of the first of them */
    LIST(const char *) taken; /* the names in use that look like those of iterators */
    loom_id **chosen;         /* by depth; NULL until asked for */
};

struct names names_make(loom_ctx *ctx, const loom_ast_build *build, struct params params,
                        plan_list plans);
/* Held by the store. */
loom_id *names_iterator(loom_ctx *ctx, struct names *names, size_t depth);
/* Fails if the client has named the innermost loop of scope like something that it would hide. */
void names_check(loom_ctx *ctx, const struct names *names, const struct scope *scope,
                 const struct plan *loop);

#endif
