/* The options of a context. */
#ifndef LOOM_BASE_OPTIONS_H
#define LOOM_BASE_OPTIONS_H

#include <polyloom/options.h>

#include <stdbool.h>

struct options {
    bool atomic_upper_bound;
    bool prefer_pdiv;
    bool detect_min_max;
    bool exploit_nested_bounds;
    bool group_coscheduled;
    bool implicit_separation_bounds;
    bool scale_strides;
    bool allow_else;
    bool allow_or;
    int parameter_width;
    /* The caller lowers the width on overflow, and needs nests without guards between the loops. */
    bool is_width_negotiable;
    enum loom_favor favor;

    /* Printing. */
    bool always_print_block;
    bool omit_outermost_block;
    bool print_macro_once;
    char iterator_type[64]; /* empty for the default */
};

#define DEFAULT_OPTIONS                                                                            \
    {                                                                                              \
        .atomic_upper_bound = true, .prefer_pdiv = true, .detect_min_max = true,                   \
        .exploit_nested_bounds = true, .scale_strides = true, .allow_else = true,                  \
        .allow_or = true, .parameter_width = 32                                                    \
    }

#endif
