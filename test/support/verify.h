/* Generated code against enumeration. */
#ifndef LOOM_TEST_VERIFY_H
#define LOOM_TEST_VERIFY_H

#include <polyloom/polyloom.h>

#include "support/oracle.h"

struct build_option {
    const char *name;
    loom_stat (*set)(loom_ctx *ctx, int value);
};

enum { N_BUILD_OPTIONS = 9 };
extern const struct build_option build_options[N_BUILD_OPTIONS];

/* Obeys a comment such as "# options: allow_or=0 allow_else=0". */
void set_options_from_text(loom_ctx *ctx, const char *text);
/* Obeys that comment. NULL after an error in ctx. */
loom_ast_node *generate_from_text(loom_ctx *ctx, const char *text);

struct verification {
    bool is_thorough;   /* more and larger parameters, and values of up to 127 bits */
    struct texts texts; /* the caller frees these, and the faults with them */
    size_t samples, instances;
};

/* NULL if ast is right code for the input in text; otherwise the first fault. */
const char *verify_ast(struct verification *v, loom_ast_node *ast, const char *text);
/* The same for the code that the library generates. */
const char *verify_text(struct verification *v, const char *text);
/* Adds the values of the parameters to a fault. */
const char *fault_at(struct texts *texts, const char *fault, const struct params *params);

#endif
