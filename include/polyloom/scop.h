/*
 * CLooG's two input formats, .cloog and OpenScop, with the names, bodies and marks that
 * loom_read_input leaves out.
 */
#ifndef POLYLOOM_SCOP_H
#define POLYLOOM_SCOP_H

#include <polyloom/set.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_scop_statement {
    const char *body; /* NULL if the file has none */
    /* What the body calls the statement's first coordinates. */
    size_t n_iterators;
    const char *const *iterators;
} loom_scop_statement;

/* An entry of OpenScop's <loop>. */
typedef struct loom_scop_loop {
    const char *name;
    size_t n_statements;
    const int *statements;     /* their numbers, from 1 */
    const char *private_names; /* as the file lists them, or NULL */
    const char *directive;     /* in place of "omp parallel for", or NULL */
    int is_parallel, is_vector;
} loom_scop_loop;

/* It owns all that it points to. Only the library makes one, and may add fields at the end. */
typedef struct loom_scop {
    int is_openscop, is_fortran;
    /* From the statements S1, S2... to the scattering, followed by what breaks its ties. */
    loom_union_map *schedule;
    loom_set *context;
    /*
     * A name for each coordinate of the schedule's range; they need not differ. The first
     * n_scattering are the file's. Of the others, those that are NULL are constant in each
     * statement, and the rest are the statements' iterators, by position.
     */
    size_t n_dimensions, n_scattering;
    const char *const *dimensions;
    size_t n_params;
    const char *const *params;
    size_t n_statements;
    const loom_scop_statement *statements;
    size_t n_loops;
    const loom_scop_loop *loops;
    /*
     * OpenScop's <coordinates>; source is NULL without them. Lines and columns count from 1, with
     * column 0 for 1, and the end is not part of the region.
     */
    const char *source;
    int start_line, start_column, end_line, end_column, indentation;
} loom_scop;

/*
 * file names the text in messages, and may be NULL. Statements that tie share the loops over their
 * iterators down to last_depth, which counts the scattering too, and below it run one after the
 * other. A negative last_depth is no limit.
 */
LOOM_API LOOM_GIVE const loom_scop *loom_scop_read(loom_ctx *ctx, const char *text, size_t length,
                                                   const char *file, int last_depth);
LOOM_API LOOM_NULL const loom_scop *loom_scop_free(LOOM_TAKE const loom_scop *scop);

#ifdef __cplusplus
}
#endif

#endif
