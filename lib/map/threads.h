/* For a CPU: the loops that start threads or run as vectors, and where the locals live. */
#ifndef LOOM_MAP_THREADS_H
#define LOOM_MAP_THREADS_H

#include "map/work.h"

/* Below this many operations, starting threads and waiting for them costs more than it gains. */
enum { MIN_PARALLEL_WORK = 200000 };

/* In scratch memory. */
struct directive {
    bool forks, is_simd;
    variable_list variables; /* to be declared at the top of the body */
    /* The rest is for a loop that forks. */
    size_t depth; /* of the box of loops that is shared out */
    bool is_uneven;
    struct work work;
    variable_list per_thread; /* on the heap: each thread takes them once, before the loop */
    /*
     * There is a plain copy for little work. Even a team of one thread is slow to start, and
     * updates all of a reduced array, which may be NULL in a call that does not use it.
     */
    bool has_twin;
    bool is_in_branch; /* of an if, and in no braces there */
};

struct threading {
    variable_list variables; /* to be declared at the top of the function */
    bool has_threshold;      /* some loop tests its work */
    bool may_divide;         /* that work, or the size of a local */
    variable_list on_heap;
};

/* For code that starts no threads: warns of each mark "parallel" that a user has written. */
void warn_of_idle_marks(loom_ctx *ctx, const struct tree *node, bool has_threads);
/* Gives each loop its directive. Without threads, only the hints make vector loops. */
struct threading threads_choose(loom_ctx *ctx, const loom_ast_node *root, bool has_threads);
/* Whether it is too large for a stack, or may be. */
bool local_is_on_heap(loom_ctx *ctx, const struct argument *local);

#endif
