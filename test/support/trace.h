/* Values of parameters, and the statement instances that code runs for them. */
#ifndef LOOM_TEST_TRACE_H
#define LOOM_TEST_TRACE_H

#include <stdint.h>

#include "support/texts.h"

__extension__ typedef __int128 wide;

enum { MAX_PARAMS = 64, MAX_ARGS = 16 };

struct params {
    int n;
    const char *names[MAX_PARAMS];
    int64_t values[MAX_PARAMS];
};

struct call {
    const char *name;
    int n_args;
    int64_t args[MAX_ARGS];
};

struct trace {
    struct call *calls;
    size_t n;
};

#endif
