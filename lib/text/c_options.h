/* The hooks of the C printer. */
#ifndef LOOM_TEXT_C_OPTIONS_H
#define LOOM_TEXT_C_OPTIONS_H

#include <polyloom/print.h>

struct print_hook {
    loom_ast_print_hook *print; /* NULL if there is none */
    void *user;
};

struct loom_ast_print_options {
    loom_ctx *ctx;
    size_t refs;
    struct print_hook statement, loop;
};

#endif
