/*
 * The part of CLooG's interface that Pluto uses, served by polyloom. It is compatible in source
 * only: compile with `pkg-config --cflags --libs polyloom-cloog`.
 *
 * Nothing here exits or writes to standard error. A bad input gives a tree without loops, for which
 * clast_pprint prints the cause as an #error line. A call returns NULL only when out of memory, and
 * every call accepts that NULL.
 */
#ifndef POLYLOOM_CLOOG_H
#define POLYLOOM_CLOOG_H

/* Callers rely on getting these. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLOOG_LANGUAGE_C 0
#define CLOOG_LANGUAGE_FORTRAN 1

typedef struct cloogstate CloogState;
typedef struct clooginput CloogInput;
struct clast_stmt;
struct osl_scop;

/* Depths count from 1, and -1 is infinity. */
typedef struct cloogoptions {
    CloogState *state;
    int f; /* from this depth on, loops are split into pieces with fixed statements */
    int l; /* below this depth, statements that tie run one after the other */
    /* f and l for each of the first fs_ls_size statements, or -1. Freed with the options. */
    int *fs, *ls;
    int fs_ls_size;
    int first_unroll; /* from this depth on, loops with a constant bound are unrolled */
    int language;     /* cloog_input_read sets it */
    char *name;       /* of the input, for messages; stays the caller's */
    /* The rest may be set, and changes nothing. */
    int strides, esp, backtrack, sh, quiet, compilable, callable;
    int stop, fsp, otl, block, override, openscop, save_domains;
    int leaks, structure, noblocks, noscalars, nosimplify;
    float time;
    struct osl_scop *scop;
} CloogOptions;

#define CLAST_PARALLEL_NOT 0
#define CLAST_PARALLEL_OMP 1
#define CLAST_PARALLEL_MPI 2 /* ignored */
#define CLAST_PARALLEL_VEC 4
#define CLAST_PARALLEL_USER 8

enum clast_unroll_type { clast_no_unroll = 0, clast_unroll = 1, clast_unroll_and_jam = 2 };

/* A loop of the tree. The caller may set all but iterator; the tree frees the three texts. */
struct clast_for {
    const char *iterator;
    int parallel; /* a sum of CLAST_PARALLEL_ flags */
    char *private_vars;
    char *reduction_vars; /* what stands inside reduction(...) */
    char *user_directive; /* with CLAST_PARALLEL_USER, in place of "omp parallel for" */
    unsigned ufactor;
    int unroll_type; /* an enum clast_unroll_type; an int, so that C++ can add to it */
};

/* Whether the statements of a loop are those of the filter, or only among them. */
typedef enum filterType { exact, subset } ClastFilterType;

/* With iter or stmts_filter NULL, any name or any statements match. */
typedef struct clastFilter {
    const char *iter;
    const int *stmts_filter; /* numbers from 1 */
    int nstmts_filter;
    ClastFilterType filter_type;
} ClastFilter;

CloogState *cloog_state_malloc(void);
void cloog_state_free(CloogState *state);
CloogOptions *cloog_options_malloc(CloogState *state);
void cloog_options_free(CloogOptions *options);

/* Reads the rest of the file, in the .cloog or the OpenScop format. */
CloogInput *cloog_input_read(FILE *file, CloogOptions *options);
void cloog_input_free(CloogInput *input);

/* Takes over the input. */
struct clast_stmt *cloog_clast_create_from_input(CloogInput *input, CloogOptions *options);
void cloog_clast_free(struct clast_stmt *root);

/*
 * Finds the loops that match, in the order of the code, and lists the numbers of all statements in
 * the tree. The caller passes both arrays to free.
 */
void clast_filter(struct clast_stmt *root, ClastFilter filter, struct clast_for ***loops,
                  int *n_loops, int **statements, int *n_statements);
/*
 * Unrolls and jams, by its ufactor, each loop that has clast_unroll_and_jam and whose variable is
 * in no inner bound or guard. The caller vouches that it is permutable with the loops inside it.
 * Mark the parallel loops first: those inside are repeated whole.
 */
void clast_unroll_jam(struct clast_stmt *root);
void clast_pprint(FILE *file, struct clast_stmt *root, int indent, CloogOptions *options);

#ifdef __cplusplus
}
#endif

#endif
