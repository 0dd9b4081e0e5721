/*
 * What the two libraries share. Each has run.c and one file with the device_ functions, which are
 * called under a lock. Those that return false have called run_fail.
 */
#ifndef LOOM_RUNTIME_RUN_H
#define LOOM_RUNTIME_RUN_H

#pragma GCC visibility push(default)
#include <polyloom/runtime.h>
#pragma GCC visibility pop

#include <stdbool.h>
#include <stddef.h>

/* No grid has more groups along an axis. Every device takes this many. */
enum { AXES = 3, MAX_GROUPS = 65535, NAME_BYTES = 256 };

/* Records the message unless the call has already failed. Returns false. */
__attribute__((format(printf, 1, 2))) bool run_fail(const char *format, ...);
/* Zeroed, for free(). NULL after run_fail. */
void *run_allocate(size_t count, size_t size);
/* The operands of the module's instruction at *position, or NULL past the last. Advances. */
const uint32_t *run_next_instruction(const struct loom_run_module *module, size_t *position,
                                     uint32_t *opcode);

bool run_accepts(const char *name, int64_t value, int bits);
/* source may be NULL. */
void run_begin(const struct loom_run_module *module, const char *const *source,
               const struct loom_run_section *sections);
void run_dispatch(const struct loom_run_dispatch *dispatch);
void run_end(void);
const char *run_error(void);
const char *run_device(void);
void run_release(void);

#define DEFINE_PUBLIC_CALLS(API)                                                                   \
    const char *loom_##API##_error(void)                                                           \
    {                                                                                              \
        return run_error();                                                                        \
    }                                                                                              \
    const char *loom_##API##_device(void)                                                          \
    {                                                                                              \
        return run_device();                                                                       \
    }                                                                                              \
    void loom_##API##_release(void)                                                                \
    {                                                                                              \
        run_release();                                                                             \
    }                                                                                              \
    int loom_##API##_accepts(const char *name, int64_t value, int bits)                            \
    {                                                                                              \
        return run_accepts(name, value, bits);                                                     \
    }                                                                                              \
    void loom_##API##_begin(const struct loom_run_module *module,                                  \
                            const struct loom_run_section *sections)                               \
    {                                                                                              \
        run_begin(module, NULL, sections);                                                         \
    }                                                                                              \
    void loom_##API##_dispatch(const struct loom_run_dispatch *dispatch)                           \
    {                                                                                              \
        run_dispatch(dispatch);                                                                    \
    }                                                                                              \
    void loom_##API##_end(void)                                                                    \
    {                                                                                              \
        run_end();                                                                                 \
    }

/* Buffers outlast their call, and serve the next one that has a section of about their size. */
struct section {
    size_t bytes, capacity; /* bytes may be 0; capacity is a positive multiple of 8 */
    char *staging;          /* pinned on the host; the copies go through it */
    struct buffer *buffer;  /* the device's file defines this */
};

struct call {
    struct compiled *compiled; /* and this */
    size_t n_sections;
    struct section *sections;
};

/* has_source says whether a device that takes no SPIR-V will do. */
bool device_open(bool has_source);
/* Whether the open device is the one for such a call. */
bool device_suits(bool has_source);
const char *device_name(void);
/* Also after an opening that failed. */
void device_close(void);

/* Sets *compiled, perhaps even if it fails. source may be NULL. */
bool device_compile(const struct loom_run_module *module, const char *const *source,
                    struct compiled **compiled);
void device_free_compiled(struct compiled *compiled);

/* Sets the staging memory and the buffer, perhaps even if it fails. */
bool device_allocate(struct section *section);
/* Whether the module can reach all of a section of this size. */
bool device_can_address(const struct compiled *compiled, size_t bytes);
void device_free_section(struct section *section);

/* These take effect in order, and at the latest in device_finish. */
bool device_start(const struct call *call);
/* Starts at once. */
bool device_copy(const struct section *section, size_t start, size_t bytes, bool is_inward);
bool device_dispatch(const struct call *call, const struct loom_run_dispatch *dispatch,
                     const uint32_t groups[AXES]);
/* Waits. Also after a failure. */
bool device_finish(void);

#endif
