#include "emit/spirv/target.h"

#include "kernel/kernel.h"

#define SEPARATORS ", \t\r\n"
/* All that a module asks for only if the target allows them. */
#define OPTIONAL_CAPABILITIES "Int64, Float64"

/* The releases of each API in order, with the latest SPIR-V that they take. */
static const struct release {
    bool is_kernel;
    int api_version, version;
} releases[] = {{false, 10, 10}, {false, 11, 13}, {false, 12, 15}, {false, 13, 16},
                {false, 14, 16}, {true, 12, 10},  {true, 20, 10},  {true, 21, 10},
                {true, 22, 12},  {true, 30, 16},  {true, 31, 16}};

struct triple {
    loom_ctx *ctx;
    const char *text, *at;
};

static _Noreturn void refuse(const struct triple *triple, const char *cause)
{
    ctx_fail(triple->ctx, loom_error_invalid, "the triple '%.80s' %s", triple->text, cause);
}

static bool skip(struct triple *triple, const char *word)
{
    const bool found = strncmp(triple->at, word, strlen(word)) == 0;
    triple->at += found ? strlen(word) : 0;
    return found;
}

/* 0 if there is none. */
static int read_version(struct triple *triple)
{
    const char *at = triple->at;
    if (at[0] < '1' || at[0] > '9' || at[1] != '.' || at[2] < '0' || at[2] > '9')
        return 0;
    triple->at += 3;
    return 10 * (at[0] - '0') + at[2] - '0';
}

static void read_architecture(struct triple *triple, loom_spirv_target *target)
{
    const bool is_spirv = skip(triple, "spirv");
    const bool is_wide = skip(triple, "64");
    target->is_physical = is_wide || skip(triple, "32");
    target->pointer_bits = is_wide ? 64 : 32;
    const bool has_v = skip(triple, "v");
    target->version = read_version(triple);
    if (!is_spirv || (has_v && !target->version) || !skip(triple, "-"))
        refuse(triple, "must start like spirv-, spirv1.5-, spirv32- or spirv64v1.2-");
    if (target->version > 16)
        refuse(triple, "has a SPIR-V version that is not from 1.0 to 1.6");
}

static void read_system(struct triple *triple, loom_spirv_target *target)
{
    target->is_kernel = !skip(triple, "-vulkan");
    if (target->is_kernel && !skip(triple, "-opencl") && !skip(triple, "-unknown"))
        refuse(triple, "needs vulkan or opencl as its third part");
    target->api_version = read_version(triple);
    target->is_embedded = target->is_kernel && skip(triple, "-embedded");
    if (!target->is_embedded)
        skip(triple, target->is_kernel ? "-full" : "-compute");
    if (*triple->at)
        refuse(triple, target->is_kernel
                           ? "must end like opencl, opencl2.2, opencl-full or opencl1.2-embedded"
                           : "must end like vulkan, vulkan1.2 or vulkan1.2-compute");
}

/* Fills in the versions that the triple leaves open. */
static void choose_release(const struct triple *triple, loom_spirv_target *target)
{
    const int usual_api = target_has_buffer_addresses(target) ? 12 : 10;
    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++) {
        const struct release *release = &releases[i];
        const bool suits = target->api_version ? release->api_version == target->api_version
                                               : release->api_version >= usual_api &&
                                                     release->version >= target->version;
        if (release->is_kernel != target->is_kernel || !suits)
            continue;
        if (target->version > release->version)
            refuse(triple, "has a later SPIR-V than its version of the API takes");
        if (release->api_version < usual_api)
            refuse(triple, "has physical addressing, which needs Vulkan 1.2");
        target->api_version = release->api_version;
        /* OpenCL leaves anything after 1.0 to the device. */
        if (!target->version)
            target->version = target->is_kernel ? 10 : release->version;
        return;
    }
    refuse(triple, target->is_kernel ? "has an OpenCL other than 1.2, 2.0, 2.1, 2.2, 3.0 and 3.1"
                                     : "has a Vulkan version that is not from 1.0 to 1.4");
}

loom_spirv_target *target_from_triple(loom_ctx *ctx, const char *text)
{
    if (!text)
        ctx_fail(ctx, loom_error_invalid, "the triple is NULL");
    struct triple triple = {ctx, text, text};
    loom_spirv_target target = {.ctx = ctx};
    read_architecture(&triple, &target);
    triple.at += strcspn(triple.at, "-");
    read_system(&triple, &target);
    if (target.is_kernel && !target.is_physical)
        refuse(&triple, "has logical addressing, but OpenCL needs spirv32 or spirv64");
    if (target_has_buffer_addresses(&target) && target.pointer_bits == 32)
        refuse(&triple, "has 32-bit pointers, but Vulkan needs spirv or spirv64");
    choose_release(&triple, &target);
    target.capabilities = target.is_embedded ? "" : "Int64,Float64";
    target.extensions = target_has_buffer_addresses(&target) ? PHYSICAL_BUFFER_EXTENSION : "";
    return store_copy(ctx, &target, sizeof target);
}

static bool is_listed(const char *list, const char *name)
{
    while (*(list += strspn(list, SEPARATORS))) {
        const size_t length = strcspn(list, SEPARATORS);
        if (strncmp(list, name, length) == 0 && !name[length])
            return true;
        list += length;
    }
    return false;
}

static const char *basic_capabilities(const loom_spirv_target *target)
{
    if (target->is_kernel)
        return "Kernel,Addresses,Int8,Int16";
    return target->is_physical ? "Shader,PhysicalStorageBufferAddresses" : "Shader";
}

void target_doubt_names(const loom_spirv_target *target, enum loom_spirv_feature kind)
{
    loom_ctx *ctx = target->ctx;
    const bool are_extensions = kind == loom_spirv_extension;
    const char *list = are_extensions ? target->extensions : target->capabilities;
    const char *known = are_extensions ? PHYSICAL_BUFFER_EXTENSION : OPTIONAL_CAPABILITIES;
    char *name = SCRATCH(ctx, char, strlen(list) + 1);
    while (*(list += strspn(list, SEPARATORS))) {
        const size_t length = strcspn(list, SEPARATORS);
        *(char *)mempcpy(name, list, length) = '\0';
        list += length;
        if (!is_listed(known, name) &&
            (are_extensions || !is_listed(basic_capabilities(target), name)))
            place_warn(ctx, (struct place){0},
                       "the %s '%.80s' is unknown to polyloom, and has no effect; it can use %s",
                       are_extensions ? "extension" : "capability", name, known);
    }
}

bool target_allows(const loom_spirv_target *target, enum loom_spirv_feature kind, const char *name)
{
    if (kind == loom_spirv_instruction_set)
        return strcmp(name, target_instruction_set(target)) == 0;
    if (kind == loom_spirv_extension)
        return is_listed(target->extensions, name);
    return is_listed(basic_capabilities(target), name) || is_listed(target->capabilities, name);
}
