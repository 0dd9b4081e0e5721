/*
 * The solver's latest answers. Most systems are asked about again soon or never, so the answers
 * are all forgotten whenever they fill a fixed amount of memory.
 */
#ifndef LOOM_SET_ANSWERS_H
#define LOOM_SET_ANSWERS_H

#include "set/conj.h"
#include "solve/integer.h"

struct answer {
    bool is_known;
    enum effort effort;
    enum verdict verdict;
    num bound;
};

/*
 * Where the answer for these constraints and this objective, which may be NULL, is kept. It is
 * not known at first, and lasts until the next call.
 */
struct answer *answer_for(loom_ctx *ctx, const struct con *cons, size_t n,
                          const struct form *objective);

#endif
