/* The command line. */
#ifndef LOOM_TOOLS_ARGUMENTS_H
#define LOOM_TOOLS_ARGUMENTS_H

#include <polyloom/polyloom.h>

#include <stdbool.h>

enum { EXIT_USAGE = 2, N_SWITCHES = 8, MAX_TILE_SIZES = 256 };

enum { N_DEVICE_SIZES = loom_device_strip + 1, MAX_DEVICE_SIZES = 3 };

enum format { FORMAT_STATEMENTS, FORMAT_PROGRAM, FORMAT_JSON, FORMAT_ISL, FORMAT_KERNEL };
enum choice { CHOICE_DEFAULT, CHOICE_OFF, CHOICE_ON };

struct parameter {
    const char *name;
    int64_t value;
};

/* Each is NULL if it is not given. */
struct spirv_flags {
    const char *api; /* the name of the target, if that is vulkan or opencl */
    const char *triple, *capabilities, *extensions, *module;
};

struct kernel_flags {
    struct spirv_flags spirv;
    enum loom_target target;
    int64_t tile_sizes[MAX_TILE_SIZES]; /* the last one given fills the rest; all 0 if none is */
    int64_t unroll;                     /* 0 if not given */
    const char *script, *schedule;      /* the steps, and the file of a tree; each may be NULL */
    struct loom_machine machine;
    bool optimize;
    bool reassociate;
    int64_t device_sizes[N_DEVICE_SIZES][MAX_DEVICE_SIZES]; /* each list ends at a 0 */
    bool explain;
    bool data_plan, kernel_file; /* in place of the code */
};

struct c_flags {
    const char **compiler; /* each -I and -D, followed by its value; for free() */
    size_t n_compiler;
    char *device_file; /* OUT.cu, if there is one input and the output is OUT.c; for free() */
    uint64_t region;   /* 0 for all */
    bool keeps_refused;
};

static inline bool targets_device(const struct kernel_flags *flags)
{
    return flags->spirv.api || flags->target >= loom_target_openmp_target;
}

struct picture_flags {
    bool is_wanted; /* in place of the code, of a schedule or of a kernel */
    enum loom_coloring coloring;
    const char *slice, *dependences; /* each may be NULL */
};

struct arguments {
    char *const *files; /* at least one; "-" is standard input */
    size_t n_files;
    const char *output; /* NULL for standard output */
    enum format format;
    const char *iterator_type;    /* NULL for the default */
    uint64_t parameter_width;     /* 0 for the default */
    struct parameter *parameters; /* for free() */
    size_t n_parameters;
    enum choice switches[N_SWITCHES];
    enum choice implicit_separation_bounds;
    int favor;
    struct kernel_flags kernel;
    struct c_flags c;
    struct picture_flags picture;
    bool validate;
    bool full_tiles;
    uint64_t max_steps, max_memory, threads; /* 0 if not given */
};

/* Returns false if there is nothing more to do, and then sets the exit status. */
bool read_arguments(int argc, char **argv, struct arguments *arguments, int *status);
loom_stat configure(loom_ctx *ctx, const struct arguments *arguments);

#endif
