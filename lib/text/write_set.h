/* Writing sets, relations and functions in the notation that both we and isl read. */
#ifndef LOOM_TEXT_WRITE_SET_H
#define LOOM_TEXT_WRITE_SET_H

#include "schedule/naming.h"
#include "schedule/tree.h"
#include "text/printer.h"

struct spelling {
    const loom_id *id;
    const char *name;
};

/*
 * Within one writer, different ids get different names, and all names are identifiers. It grows
 * in scratch memory, so none may be released while it is in use.
 */
struct writer {
    loom_ctx *ctx;
    loom_printer *out;
    LIST(struct spelling) spellings;
    size_t n_params; /* of what is being written */
    const char **param_names;
    /* For tuples that lack names. Unless given, those of the first set: in a tree, the domain. */
    struct naming_index domain_names;
    LIST(const char *) coordinates; /* of the current part */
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
