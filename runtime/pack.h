/* Copying between an array and its packed section. */
#ifndef LOOM_RUNTIME_PACK_H
#define LOOM_RUNTIME_PACK_H

#include "run.h"

/* The bytes from start to end of packed, which are whole elements. Many get several threads. */
void pack(const struct loom_run_section *section, void *packed, size_t start, size_t end,
          bool is_inward);

#endif
