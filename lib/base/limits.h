/* The stated limits. Exceeding one is loom_error_limit, with a message that names it. */
#ifndef LOOM_BASE_LIMITS_H
#define LOOM_BASE_LIMITS_H

enum {
    LIMIT_LOOP_DEPTH = 256, /* schedule dimensions, with those added for unordered instances */
    LIMIT_UNROLL = 65536,   /* copies of the body of one loop */
    LIMIT_DISJUNCTS = 16384 /* conjunctions in one set */
};

#endif
