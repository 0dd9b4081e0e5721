/* isl_ast_build: the client's settings, which each call applies to a build of polyloom's. */
#ifndef LOOM_DROPIN_BUILD_H
#define LOOM_DROPIN_BUILD_H

#include <isl/ast_build.h>

#include "bridge.h"

typedef isl_ast_node *node_fn(isl_ast_node *node, isl_ast_build *build, void *user);
typedef isl_id *loop_fn(isl_ast_build *build, void *user);
typedef isl_stat mark_fn(isl_id *mark, isl_ast_build *build, void *user);
typedef isl_ast_node *leaf_fn(isl_ast_build *build, void *user);

struct callbacks {
    node_fn *at_each_domain, *after_each_for, *after_each_mark;
    loop_fn *before_each_for;
    mark_fn *before_each_mark;
    leaf_fn *create_leaf;
    void *at_each_domain_user, *after_each_for_user, *after_each_mark_user;
    void *before_each_for_user, *before_each_mark_user, *create_leaf_user;
};

struct isl_ast_build {
    struct object object;
    /* A callback's build has a place in the code. Any other has a context. */
    struct bridge *bridge;
    loom_ast_build *place;
    isl_set *context;
    /* What the client has set since. Each may be NULL. */
    isl_set_list *restrictions;
    isl_union_map *options;
    isl_id_list *iterators;
    struct callbacks callbacks;
};

/* The build that a callback sees. Keeps all. */
isl_ast_build *build_at(struct bridge *bridge, loom_ast_build *place,
                        const struct callbacks *callbacks);

/* One use of the generator. The client's quota is paused from call_start to call_end. */
struct call {
    struct bridge *bridge;
    loom_ast_build *build;
    unsigned long quota;
};

/* If this is false there is no call to end. Otherwise call->build may still be NULL. */
bool call_start(struct call *call, isl_ast_build *build);
void call_end(struct call *call);

#endif
