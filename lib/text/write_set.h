/* Writing sets, relations and functions in the notation that both we and isl read. */
#ifndef LOOM_TEXT_WRITE_SET_H
#define LOOM_TEXT_WRITE_SET_H

#include "schedule/tree.h"
#include "text/printer.h"

struct spelling {
    const loom_id *id;
    const char *name;
};

/* For the coordinates of a statement. They must differ from the parameters. */
struct coordinate_names {
    const struct tuple *tuple;
    const char *const *names;
};

/*
 * Within one writer, different ids get different names, and all names are identifiers. It grows
 * in scratch memory, so none may be released while it is in use.
 */
struct writer {
    loom_ctx *ctx;
    loom_printer *out;
    LIST(struct spelling) spellings;
    LIST(struct coordinate_names) named;
    const char *const *names; /* in the part that is being written; may be NULL */
    size_t n_underscores;     /* coordinates are i0, i1, ... or, if a parameter is, i_0, i_1, ... */
};

typedef void text_writer(struct writer *writer, const void *object);

/* Opens a boundary of its own. Returns text for free(), or NULL on failure. */
char *write_to_text(loom_ctx *ctx, const struct hold *subject, text_writer *write,
                    const void *object);

/* Of a struct relation and of a struct mapping. */
text_writer write_relation, write_mapping;
/* A relation that is a function, with expressions for its outputs. */
void write_relation_as_function(struct writer *writer, const struct relation *relation);
void write_band_members(struct writer *writer, const struct band *band);

#endif
