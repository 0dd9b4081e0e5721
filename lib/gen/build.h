/* The build: counted, and copied when a holder that shares it changes it. */
#ifndef LOOM_GEN_BUILD_H
#define LOOM_GEN_BUILD_H

#include <polyloom/ast_build.h>

#include "gen/scope.h"

struct node_hook {
    loom_ast_node *(*fn)(loom_ast_node *node, loom_ast_build *build, void *user);
    void *user;
};

struct hooks {
    struct node_hook at_each_domain, after_each_for, after_each_mark;
    loom_id *(*before_each_for)(loom_ast_build *build, void *user);
    loom_stat (*before_each_mark)(loom_id *mark, loom_ast_build *build, void *user);
    loom_ast_node *(*create_leaf)(loom_ast_build *build, void *user);
    void *before_each_for_user, *before_each_mark_user, *create_leaf_user;
};

/* All but the list of iterators is in the store, which each build keeps alive. A new field
 * that points there needs a line in build_import. */
struct loom_ast_build {
    loom_ctx *ctx;
    size_t refs;
    struct scope scope;        /* the generated set, and the loops with their strides and offsets */
    size_t depth;              /* the next dimension; eliminated ones count */
    const struct conj *domain; /* also what is pending: assumed here, and enforced further in */
    const struct instances *instances; /* those inside; only their part in domain runs */
    size_t n_instances;
    /*
     * If nodes further down may add, replace or suppress instances: those that the leaves inside
     * really run. Otherwise NULL.
     */
    const struct instances *executed;
    size_t n_executed;
    bool has_expansions;            /* further down */
    const struct relation *options; /* may be NULL */
    loom_id_list *iterators;        /* may be NULL */
    size_t first_iterator;          /* the depth that the first of them names */
    bool must_end;                  /* a loop without an upper bound is an error, not a warning */
    struct hooks hooks;
    struct hold hold;
};

/* Gives a build with the fields of model. NULL, with the error recorded, on failure. */
loom_ast_build *build_clone(const loom_ast_build *model);
/* Takes build, and gives one with no other holder. */
loom_ast_build *build_own(loom_ast_build *build);

/* A copy that holds no reference, with what really runs inside as its instances. */
loom_ast_build build_executed(const loom_ast_build *build);

/* The rest needs a boundary. */

/* A model that knows nothing, and holds no reference. */
loom_ast_build build_blank(loom_ctx *ctx);

/* A copy that holds no reference, with all its values in the current store. */
loom_ast_build build_import(loom_ctx *ctx, const loom_ast_build *build);
/* From the instances inside to the iterators of the loops around. */
const struct relation *build_schedule(loom_ctx *ctx, const loom_ast_build *build);
/* From those iterators to the instance. Fails unless the build is that of one call. */
const struct mapping *build_instance(loom_ctx *ctx, const loom_ast_build *build);
/* Whether a pair lies in one run of the innermost loop, in different iterations. Exact. */
bool build_loop_carries(loom_ctx *ctx, const loom_ast_build *build, const struct relation *pairs);

#endif
