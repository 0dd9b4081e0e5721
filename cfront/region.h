/* The regions of a unit, and the steps that each goes through. */
#ifndef LOOM_CFRONT_REGION_H
#define LOOM_CFRONT_REGION_H

#include "tree.h"

enum role {
    ROLE_MENTIONED, /* the kernel does without it */
    ROLE_VALUE,     /* a scalar that the region only reads */
    ROLE_REFERENCE, /* a scalar that it writes, and whose value comes in or goes out */
    ROLE_ARRAY,
    ROLE_LOCAL, /* it has no value before the region, and none is needed after it */
    ROLE_INNER, /* the same, and it is declared in the region */
    ROLE_ALIAS  /* a pointer that is declared in the region */
};

/* An element, or with the last subscript as an offset, a pointer. */
struct access {
    struct variable *array;
    name_list subscripts;
};

struct variable {
    const struct declaration *declaration; /* NULL for a size that only sizeof can tell */
    const char *name;                      /* in the kernel */
    const char *outside;                   /* the expression for it at the region */
    enum role role;
    bool is_written;
    bool is_exported; /* declared in the region, and used after it */
    bool has_address; /* a scalar that a pointer may reach */
    struct access alias;
};

struct region {
    size_t begin, end; /* of the text between the lines of the two pragmas */
    struct position position;
    bool has_directives;
    text script;                 /* its #pragma polyloom lines, at their own lines and columns */
    struct position shared_work; /* of an OpenMP directive that binds to threads outside */
    const struct function *function;
    LIST(const struct node *) statements;
    const char *name; /* of the kernel's function */
    LIST(struct variable *) variables;
    const char *kernel; /* for loom_kernel_read_function; NULL if failure says why not */
    struct failure failure;
    const char *code, *guard; /* NULL unless it is to be replaced */
};

/* regions.c: sets the unit's regions and macros. */
void find_regions(struct parsed *parsed);
/* normalize.c: sets the statements, the variables and the kernel. */
void region_normalize(struct unit *unit, struct region *region);
/* splice.c */
text unit_spliced(struct unit *unit);

static inline bool region_has(const struct region *region, size_t offset)
{
    return offset >= region->begin && offset < region->end;
}

static inline bool variable_is_argument(const struct variable *variable)
{
    return variable->role >= ROLE_VALUE && variable->role <= ROLE_ARRAY;
}

#endif
