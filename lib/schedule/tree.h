/* Schedule trees. Immutable, in the store. */
#ifndef LOOM_SCHEDULE_TREE_H
#define LOOM_SCHEDULE_TREE_H

#include "schedule/relation.h"

enum tree_kind {
    TREE_LEAF,
    TREE_DOMAIN,    /* relation: the instances */
    TREE_BAND,      /* band */
    TREE_SEQUENCE,  /* children, all filters */
    TREE_SET,       /* children, all filters */
    TREE_FILTER,    /* relation: the instances that pass */
    TREE_CONTEXT,   /* relation: at most one part, over the outer band members or no tuple */
    TREE_GUARD,     /* relation: as for a context */
    TREE_MARK,      /* mark */
    TREE_EXTENSION, /* relation: from the outer band members to new instances */
    TREE_EXPANSION  /* relation: from instances to those that replace them; contraction */
};

enum loop_type { LOOP_DEFAULT, LOOP_ATOMIC, LOOP_UNROLL, LOOP_SEPARATE };

struct member {
    size_t n_functions;
    const struct function *functions; /* one for each statement */
    enum loop_type type, isolated_type;
    bool coincident;
};

struct band {
    size_t n;
    const struct member *members;
    bool permutable;
    /* Over locals: n_isolate_outer outer band members, then this band's. NULL if none. */
    const struct set *isolate;
    size_t n_isolate_outer;
};

/* Where a node stands in the text that it was read from. line is 0 for a node built by calls. */
struct place {
    const char *file; /* may be NULL */
    unsigned line, column;
};

/* A leaf has no child, a sequence or set any number, and every other node one. */
struct tree {
    enum tree_kind kind;
    size_t n_children;
    const struct tree *const *children;
    const struct relation *relation, *contraction;
    const struct band *band;
    loom_id *mark; /* the store holds a reference */
    struct place place;
};

/* Fails with loom_error_invalid and a message that starts with the place, if there is one. */
_Noreturn void place_fail(loom_ctx *ctx, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);

/*
 * Fails unless the tree is fit to generate from, by checks that need no set algebra: the root,
 * and only the root, is a domain; sequences and sets hold filters; contexts, guards, extensions
 * and isolate sets have the dimension of the outer bands; every parameter is declared by the
 * root, by a context node above, or by outer, which may be NULL.
 */
void tree_check_shape(loom_ctx *ctx, const struct tree *root, const struct relation *outer);

#endif
