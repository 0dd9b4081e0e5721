/* Work for the tests of budgets and of failing memory. Each job touches many public calls. */
#ifndef LOOM_TEST_WORKLOAD_H
#define LOOM_TEST_WORKLOAD_H

#include <polyloom/ctx.h>

enum { N_WORKLOADS = 8 };

/* Returns text for free(), or NULL if any step fails. It holds nothing afterwards. */
char *workload_run(loom_ctx *ctx, int which);

#endif
