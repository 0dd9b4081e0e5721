/* Kernels as SPIR-V, for Vulkan and OpenCL. Targets and programs are immutable. */
#ifndef POLYLOOM_SPIRV_H
#define POLYLOOM_SPIRV_H

#include <polyloom/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a module may use. A version is 10 * major + minor. */
typedef struct loom_spirv_target loom_spirv_target;

enum loom_spirv_property {
    loom_spirv_is_kernel,    /* 1 for Kernel, which is OpenCL; 0 for Shader, which is Vulkan */
    loom_spirv_is_physical,  /* 1 for physical addressing, 0 for logical */
    loom_spirv_pointer_bits, /* 32 or 64; with logical addressing, the 32 bits of an index */
    loom_spirv_version,
    loom_spirv_api_version, /* of Vulkan or OpenCL */
    loom_spirv_is_embedded  /* 1 for OpenCL's embedded profile */
};

enum loom_spirv_feature { loom_spirv_capability, loom_spirv_extension, loom_spirv_instruction_set };

/*
 * Reads spirv[32|64][[v]1.N]-VENDOR-API[-PROFILE]. API is vulkan or opencl, perhaps with a version;
 * unknown means opencl. PROFILE is compute for Vulkan, and full or embedded for OpenCL.
 */
LOOM_API LOOM_GIVE loom_spirv_target *loom_spirv_target_from_triple(loom_ctx *ctx,
                                                                    const char *triple);
LOOM_API LOOM_GIVE loom_spirv_target *loom_spirv_target_copy(LOOM_KEEP loom_spirv_target *target);
LOOM_API LOOM_NULL loom_spirv_target *loom_spirv_target_free(LOOM_TAKE loom_spirv_target *target);
/*
 * Replaces the optional capabilities, or the extensions, by those named, with commas or blanks in
 * between. The text is copied. The instruction set follows from the environment.
 */
LOOM_API LOOM_GIVE loom_spirv_target *
loom_spirv_target_set_allowed(LOOM_TAKE loom_spirv_target *target, enum loom_spirv_feature kind,
                              const char *names);

/* -1 after an error. */
LOOM_API int loom_spirv_target_get(LOOM_KEEP loom_spirv_target *target,
                                   enum loom_spirv_property property);
LOOM_API loom_bool loom_spirv_target_allows_version(LOOM_KEEP loom_spirv_target *target,
                                                    int version);
/* name is spelled as in the specification: Float64, SPV_KHR_float_controls, GLSL.std.450. */
LOOM_API loom_bool loom_spirv_target_allows(LOOM_KEEP loom_spirv_target *target,
                                            enum loom_spirv_feature kind, const char *name);

/* One module, and the host's part: moving the data and dispatching the entry points. */
typedef struct loom_spirv_program loom_spirv_program;

/* If the target lacks something, the error names that and the statement that needs it. */
LOOM_API LOOM_GIVE loom_spirv_program *loom_kernel_to_spirv(LOOM_KEEP loom_kernel *kernel,
                                                            LOOM_KEEP loom_spirv_target *target);
LOOM_API LOOM_NULL loom_spirv_program *
loom_spirv_program_free(LOOM_TAKE loom_spirv_program *program);
/* The module, which the program owns. Sets *n_words, to 0 for a NULL program. */
LOOM_API const uint32_t *loom_spirv_program_get_words(LOOM_KEEP loom_spirv_program *program,
                                                      size_t *n_words);
/* Lines that say how the kernel is mapped to the device. The program owns them. */
LOOM_API const char *loom_spirv_program_get_notes(LOOM_KEEP loom_spirv_program *program);
/* For free(): a C file that defines the function by the calls of <polyloom/runtime.h>. */
LOOM_API LOOM_GIVE char *loom_spirv_program_to_source(LOOM_KEEP loom_spirv_program *program);
/* For free(): one line of JSON with what other host code must know to run the module. */
LOOM_API LOOM_GIVE char *loom_spirv_program_to_json(LOOM_KEEP loom_spirv_program *program);

#ifdef __cplusplus
}
#endif

#endif
