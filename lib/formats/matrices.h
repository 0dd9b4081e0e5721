/* The unions of constraint matrices in .cloog and OpenScop files. */
#ifndef LOOM_FORMATS_MATRICES_H
#define LOOM_FORMATS_MATRICES_H

#include "formats/lines.h"
#include "schedule/relation.h"

struct polyhedra {
    const struct set *set; /* over the locals: the outputs, then the inputs */
    size_t n_out, n_in;
    struct span start;
};

/* The parameters of a file. */
struct columns {
    struct params named;    /* by position */
    struct params notation; /* as a context in isl's notation calls them, if there is one */
};

/* The parameters have no names yet, so they are the outputs. Sets columns->notation. */
struct polyhedra read_context(struct span *text, struct columns *columns);
struct polyhedra read_domain(struct span *text, const struct columns *columns);
/* From the depth iterators of a statement to time. */
struct polyhedra read_scattering(struct span *text, const struct columns *columns, size_t depth);
/* Checks only the form of a union that nothing uses. */
void skip_union(struct span *text);

#endif
