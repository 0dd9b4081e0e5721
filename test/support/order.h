/* Compares a trace with a partial order of statement instances. */
#ifndef LOOM_TEST_ORDER_H
#define LOOM_TEST_ORDER_H

#include <stdbool.h>

#include "support/trace.h"

enum { MAX_STEPS = 32 };
enum step_kind { STEP_BAND, STEP_SEQUENCE, STEP_SET };

/* The value of each band member, and the child taken at each sequence or set, from the root. */
struct time {
    int n;
    unsigned char kinds[MAX_STEPS];
    wide values[MAX_STEPS];
};

struct event {
    struct call call;
    struct time time;
};

int call_compare(const struct call *a, const struct call *b);

/*
 * NULL if the trace runs each event once, and none before an earlier one. A call that matches
 * no event is a fault, unless is_spare is set at its position.
 */
const char *order_fault(const struct event *events, size_t n, const struct trace *trace,
                        const bool *is_spare, struct texts *texts);

#endif
