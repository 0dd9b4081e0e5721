/* What any correct code for an input must run. Uses isl's sets, and never its generator. */
#ifndef LOOM_TEST_ORACLE_H
#define LOOM_TEST_ORACLE_H

#include <stdbool.h>

#include "support/input.h"
#include "support/rng.h"
#include "support/trace.h"

struct oracle;

/* Where to look for values of the parameters. */
struct range {
    int low, high;
    bool needs_work; /* prefer values for which the domain is not empty */
};

/* NULL if isl cannot read the input. */
struct oracle *oracle_new(const struct input *input);
void oracle_free(struct oracle *oracle);

/* The names of the parameters, with the values chosen last. */
const struct params *oracle_params(const struct oracle *oracle);
/*
 * Chooses values that the contexts allow, near the range, and lists the instances for them.
 * False if there are no such values, they were chosen before, or the instances are too many.
 */
bool oracle_choose(struct oracle *oracle, struct rng *rng, struct range range);
/* NULL if the trace is right for the values chosen last. Call it once for each choice. */
const char *oracle_judge(struct oracle *oracle, const struct trace *trace, struct texts *texts);

#endif
