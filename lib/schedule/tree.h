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

/* The name of the option; not for LOOP_DEFAULT. */
const char *loop_type_name(enum loop_type type);
/* The type that an option such as unroll[x] asks for; LOOP_DEFAULT for any other tuple. */
enum loop_type loop_type_of_option(const struct tuple *option);

struct member {
    size_t n_functions;
    const struct function *functions; /* one for each statement */
    enum loop_type type, isolated_type;
    bool coincident;
};

/* NULL if it has none for in. */
const struct function *member_function(const struct member *member, const struct tuple *in);

struct band {
    size_t n;
    const struct member *members;
    bool permutable;
    /* Over locals: n_isolate_outer outer band members, then this band's. NULL if none. */
    const struct set *isolate;
    size_t n_isolate_outer;
    struct params params;             /* all that the members and isolate may use */
    loom_id *id;                      /* of the tuple of members; may be NULL */
    const struct tuple *stray_option; /* an option that was read and means nothing, or NULL */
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
    unsigned height; /* 0 for a leaf; at most LIMIT_TREE_DEPTH */
};

/* Its key in YAML, except that a band is called "band". */
const char *tree_kind_name(enum tree_kind kind);

const struct tree *tree_leaf(loom_ctx *ctx);
/* Copies node and its array of children into the store, and sets the height. */
const struct tree *tree_make(loom_ctx *ctx, struct tree node);
/* The same for a node with one child. */
const struct tree *tree_above(loom_ctx *ctx, struct tree node, const struct tree *child);

/* A new band with default options. Both it and *members may still be changed. */
struct band *band_from_mapping(loom_ctx *ctx, const struct mapping *mapping,
                               struct member **members);

/*
 * Fails unless the tree is fit to generate from, by checks that need no set algebra: the root,
 * and only the root, is a domain; sequences and sets hold filters; contexts, guards, extensions
 * and isolate sets have the dimension of the outer bands; every parameter is declared by the
 * root, by a context node above, or by outer, which may be NULL.
 */
void tree_check_shape(loom_ctx *ctx, const struct tree *root, const struct relation *outer);

#endif
