/* Shorter forms of tests that divide variables with only a few values, such as a thread's number.
 */
#ifndef LOOM_GEN_TABULATE_H
#define LOOM_GEN_TABULATE_H

#include "gen/facts.h"

/* Equal to guard wherever the facts hold: the guard itself, or one case for each value. */
const struct set *tabulate_guard(loom_ctx *ctx, struct facts facts, const struct set *guard);

#endif
