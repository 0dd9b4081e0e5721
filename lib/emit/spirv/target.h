/* The target description. Like its handle, it lives in the store. */
#ifndef LOOM_EMIT_SPIRV_TARGET_H
#define LOOM_EMIT_SPIRV_TARGET_H

#include <polyloom/spirv.h>

#include "base/ctx.h"

#define PHYSICAL_BUFFER_EXTENSION "SPV_KHR_physical_storage_buffer"

struct loom_spirv_target {
    loom_ctx *ctx;
    bool is_kernel, is_physical, is_embedded;
    int pointer_bits, version, api_version;
    const char *capabilities, *extensions; /* lists of names */
    struct hold hold;
};

/* In the store. */
loom_spirv_target *target_from_triple(loom_ctx *ctx, const char *text);
/* Warns of each name in the list of this kind that no module uses. */
void target_doubt_names(const loom_spirv_target *target, enum loom_spirv_feature kind);
bool target_allows(const loom_spirv_target *target, enum loom_spirv_feature kind, const char *name);

static inline const char *target_instruction_set(const loom_spirv_target *target)
{
    return target->is_kernel ? "OpenCL.std" : "GLSL.std.450";
}

static inline const char *target_api(const loom_spirv_target *target)
{
    return target->is_kernel ? "opencl" : "vulkan";
}

/* Whether a shader reaches its arrays by device addresses, and not by descriptors. */
static inline bool target_has_buffer_addresses(const loom_spirv_target *target)
{
    return target->is_physical && !target->is_kernel;
}

#endif
