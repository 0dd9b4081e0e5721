/* What a .cloog or OpenScop file holds. */
#ifndef LOOM_FORMATS_SCOP_H
#define LOOM_FORMATS_SCOP_H

#include <polyloom/scop.h>

#include "formats/matrices.h"

struct scop_statement {
    struct polyhedra domain, scattering;
};

/* What is not in arena is in scratch memory. */
struct scop {
    loom_ctx *ctx;
    struct arena *arena; /* holds all that notes points to */
    loom_scop notes;     /* without its two handles */
    struct columns columns;
    const struct relation *context;
    LIST(struct scop_statement) statements;
    /* The first names of the scattering's dimensions and of the iterators; defaults follow. */
    size_t n_time_names, n_iterator_names;
    const char *const *time_names, *const *iterator_names;
};

/* Moves to the next <OpenScop> that starts a line, if any. What comes before it may be any text. */
bool find_openscop(struct span *text);
/* These fill in a scop that has only ctx and arena. text starts where the format does. */
void read_cloog_file(struct scop *scop, struct span text);
void read_openscop(struct scop *scop, struct span text);

/* The schedule, with CLooG's order for ties; see loom_scop_read. Names its dimensions in notes. */
struct relation *scop_schedule(struct scop *scop, int last_depth);

/* For the readers. */

#define SCOP_ARRAY(scop, type, count)                                                              \
    ((type *)arena_alloc((scop)->ctx, (scop)->arena, sizeof(type) * (count)))

const char *scop_keep_text(const struct scop *scop, struct span text);
/* The first n words, which must be identifiers. whose is what they name, in the plural. */
const char *const *scop_read_names(const struct scop *scop, struct span *words, size_t n,
                                   const char *whose);
/* Names the parameters from words, or by default if that is NULL, and sets the context. */
void scop_set_context(struct scop *scop, struct polyhedra context, struct span *words);
/* The letter first + position while that is a letter, and then first and a number. */
const char *scop_default_name(const struct scop *scop, char first, size_t position);
const char *scop_numbered_name(const struct scop *scop, char letter, size_t number);

#endif
