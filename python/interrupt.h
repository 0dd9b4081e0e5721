/*
 * Python's handler of SIGINT only sets a flag, which nothing looks at during a call. So while the
 * main thread is in the library, another handler stands before that one, and cancels the work.
 */
#ifndef LOOM_PYTHON_INTERRUPT_H
#define LOOM_PYTHON_INTERRUPT_H

#include <polyloom/ctx.h>

/* Only for the main thread. Calls for different contexts nest. */
void interrupt_watch(loom_ctx *ctx);
/* Lets ctx work again. Does nothing if it is not watched. */
void interrupt_unwatch(loom_ctx *ctx);

#endif
