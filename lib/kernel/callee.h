/* The functions that bodies may call. None has side effects. */
#ifndef LOOM_KERNEL_CALLEE_H
#define LOOM_KERNEL_CALLEE_H

#include "kernel/typed.h"

enum { MAX_CALLEE_ARGS = 16 };

struct callee {
    const char *name;
    const char *header; /* of the C library; NULL if the kernel declares it */
    enum scalar_type type;
    bool is_generic; /* a macro such as isnan, which takes its arguments as they are */
    size_t n_args;
    enum scalar_type args[MAX_CALLEE_ARGS];
};

/* Its name is the given one, or NULL if the C library has no such function. */
struct callee library_callee(const char *name);
/* Whether a kernel may not define the name, even if it calls no such function. */
bool is_reserved_function(const char *name);

#endif
