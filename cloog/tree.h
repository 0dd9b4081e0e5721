/* Generated code in CLooG's terms: named variables, loops that can be marked, and no else. */
#ifndef LOOM_CLOOG_TREE_H
#define LOOM_CLOOG_TREE_H

#include <cloog/cloog.h>
#include <polyloom/polyloom.h>

#include <stdbool.h>

enum { FAILURE_BYTES = 1024 };

/* The first variables of a tree are those of the schedule's dimensions, in order. */
struct variable {
    loom_id *id;
    char *name;
    bool is_local; /* the caller cannot know of it, so the code declares it */
};

enum node_kind {
    NODE_LOOP,   /* variable from first to last by step; last is NULL if there is no end */
    NODE_ASSIGN, /* variable = first, for the body */
    NODE_GUARD,  /* the body, if first holds */
    NODE_CALL,   /* first is the call of statement */
    NODE_COPIES  /* the body count times, with variable larger by step each time */
};

struct node {
    struct clast_for marks; /* of a loop */
    enum node_kind kind;
    struct node *next, *body;
    size_t variable;
    loom_ast_expr *first, *last;
    int64_t step;
    unsigned count;
    bool is_jammed;        /* its body has several iterations */
    bool is_remainder;     /* it goes on from where the loop before it has stopped */
    int statement;         /* from 1 */
    loom_ast_build *build; /* of a call, for asking which instances it runs */
    struct node *older;    /* in the list of all nodes */
};

/* The public name of a whole tree. */
struct clast_stmt {
    loom_ctx *ctx;
    const loom_scop *scop;
    struct variable *variables;
    size_t n_variables;
    size_t *depths; /* of each statement */
    struct node *code, *newest;
    char failure[FAILURE_BYTES]; /* empty, or why the tree is of no use */
};

/* Empty, with a context of its own. NULL when out of memory. */
struct clast_stmt *tree_open(void);
void tree_free(struct clast_stmt *tree);

/* Records the first failure; with NULL, that of the context. Returns false. */
bool tree_fail(struct clast_stmt *tree, const char *cause);
/* A node that the tree owns, or NULL after tree_fail. */
struct node *tree_add_node(struct clast_stmt *tree, enum node_kind kind);
/* n_variables if the id is no variable. */
size_t tree_find_variable(const struct clast_stmt *tree, const loom_id *id);

/* Whether test holds for a node of the list, or for one below. */
bool nodes_contain(const struct node *list, bool (*test)(const struct node *node, const void *data),
                   const void *data);

/* Visits the loops that match, in the order of the code. */
void tree_filter(struct node *list, const ClastFilter *filter,
                 void (*visit)(struct clast_for *loop, void *data), void *data);

#endif
