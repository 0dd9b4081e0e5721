/* Writing kernel files. */
#ifndef LOOM_EMIT_KERNEL_FILE_H
#define LOOM_EMIT_KERNEL_FILE_H

#include "text/write_set.h"

/* Of a loom_kernel. */
text_writer write_kernel_file;

#endif
