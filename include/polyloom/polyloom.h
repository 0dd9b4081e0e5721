/* polyloom turns polyhedral schedules into loops. This includes all but gmp.h and runtime.h. */
#ifndef POLYLOOM_POLYLOOM_H
#define POLYLOOM_POLYLOOM_H

#include <polyloom/ast.h>
#include <polyloom/ast_build.h>
#include <polyloom/ctx.h>
#include <polyloom/data_plan.h>
#include <polyloom/device.h>
#include <polyloom/id.h>
#include <polyloom/kernel.h>
#include <polyloom/optimize.h>
#include <polyloom/options.h>
#include <polyloom/picture.h>
#include <polyloom/print.h>
#include <polyloom/range.h>
#include <polyloom/schedule.h>
#include <polyloom/scop.h>
#include <polyloom/set.h>
#include <polyloom/spirv.h>
#include <polyloom/val.h>

/* The version of these headers. */
#define LOOM_VERSION_MAJOR 0
#define LOOM_VERSION_MINOR 2
#define LOOM_VERSION_PATCH 0
#define LOOM_VERSION_STRING "0.2.0"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library in use, such as "1.2.3". The text is static. */
LOOM_API const char *loom_version(void);

#ifdef __cplusplus
}
#endif

#endif
