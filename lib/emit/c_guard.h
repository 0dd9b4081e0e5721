/* The C function that tests what a kernel assumes of its arguments. */
#ifndef LOOM_EMIT_C_GUARD_H
#define LOOM_EMIT_C_GUARD_H

#include "text/write_set.h"

/* Of a loom_kernel. Writes nothing if there is nothing to test. */
text_writer write_guard;

#endif
