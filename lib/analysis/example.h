/* One point of a set, in words for a message. The texts are in the store. */
#ifndef LOOM_ANALYSIS_EXAMPLE_H
#define LOOM_ANALYSIS_EXAMPLE_H

#include "analysis/access.h"
#include "base/format.h"

/* As in "S[0] writes A[0] and T[1] reads it, with n = 2". The set must not be empty. */
const char *meeting_example(loom_ctx *ctx, const struct meeting *meeting, size_t first_end);
/* As in "S[0] writes A[0], with n = 2". */
const char *access_example(loom_ctx *ctx, const struct access *access);

#endif
