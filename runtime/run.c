#include "run.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5 };

/* Known by its words, since the library that had them may be unloaded and its address used again.
 */
struct known_module {
    struct known_module *next;
    struct compiled *compiled;
    uint32_t n_words, n_sections;
    uint32_t words[];
};

static _Thread_local char message[512];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Under the lock. */
static struct {
    bool is_open;
    struct known_module *modules;
    struct call call;
    const struct loom_run_section *sections;
} state;

bool run_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!*message)
        vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return false;
}

const char *run_error(void)
{
    return *message ? message : NULL;
}

void *run_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        run_fail("the host is out of memory");
    return memory;
}

const uint32_t *run_next_instruction(const struct loom_run_module *module, size_t *position,
                                     uint32_t *opcode)
{
    if (HEADER_WORDS + *position >= module->n_words)
        return NULL;
    const uint32_t *instruction = module->words + HEADER_WORDS + *position;
    *opcode = *instruction & UINT16_MAX;
    *position += *instruction >> 16;
    return *instruction >> 16 ? instruction + 1 : NULL;
}

bool run_accepts(const char *name, int64_t value, int bits)
{
    const int64_t most = INT64_MAX >> (64 - bits);
    *message = '\0';
    return (value <= most && value >= -most - 1) ||
           run_fail("%s is %" PRId64 ", but the code holds only for values of %d bits", name, value,
                    bits);
}

static bool open_device(void)
{
    state.is_open = state.is_open || device_open();
    if (!state.is_open)
        device_close();
    return state.is_open;
}

static struct compiled *compile(const struct loom_run_module *module)
{
    const size_t bytes = module->n_words * sizeof *module->words;
    for (const struct known_module *known = state.modules; known; known = known->next)
        if (known->n_words == module->n_words && known->n_sections == module->n_sections &&
            memcmp(known->words, module->words, bytes) == 0)
            return known->compiled;
    struct known_module *known = run_allocate(1, sizeof *known + bytes);
    if (known && device_compile(module, &known->compiled)) {
        known->next = state.modules;
        known->n_words = module->n_words;
        known->n_sections = module->n_sections;
        memcpy(known->words, module->words, bytes);
        state.modules = known;
        return known->compiled;
    }
    if (known && known->compiled)
        device_free_compiled(known->compiled);
    free(known);
    return NULL;
}

static bool measure(const struct loom_run_section *section, size_t *bytes)
{
    bool fits = true;
    *bytes = section->element_bytes;
    for (uint32_t k = 0; k < section->rank; k++) {
        if (section->axes[k].count <= 0) {
            *bytes = 0;
            return true;
        }
        fits &= !__builtin_mul_overflow(*bytes, section->axes[k].count, bytes);
    }
    return fits || run_fail("an array's section has more bytes than the host can address");
}

/* Copies the part of the section from axis k on, and returns the end of the packed elements. */
static char *transfer(const struct loom_run_section *section, uint32_t k, char *array, char *packed,
                      bool is_inward)
{
    const struct loom_run_axis *axis = &section->axes[k];
    const bool is_last = k + 1 == section->rank;
    const int64_t run = is_last && axis->stride == 1 ? axis->count : 1;
    const size_t run_bytes = (size_t)run * section->element_bytes;
    int64_t pitch = section->element_bytes;
    for (uint32_t inner = k + 1; inner < section->rank; inner++)
        pitch *= section->axes[inner].extent;
    for (int64_t i = 0; i < axis->count; i += run) {
        const int64_t subscript = axis->offset + i * axis->stride;
        char *part = !is_last && (section->flags & loom_run_row_pointers)
                         ? ((char **)array)[subscript]
                         : array + subscript * pitch;
        if (is_last)
            memcpy(is_inward ? packed : part, is_inward ? part : packed, run_bytes);
        packed = is_last ? packed + run_bytes : transfer(section, k + 1, part, packed, is_inward);
    }
    return packed;
}

static bool moves(size_t number, enum loom_run_flag direction)
{
    return state.call.sections[number].bytes && (state.sections[number].flags & direction);
}

static void transfer_all(enum loom_run_flag direction)
{
    for (size_t i = 0; i < state.call.n_sections; i++)
        if (moves(i, direction))
            transfer(&state.sections[i], 0, (char *)state.sections[i].array,
                     state.call.sections[i].staging, direction == loom_run_copy_in);
}

static void copy_all(enum loom_run_flag direction)
{
    for (size_t i = 0; !run_error() && i < state.call.n_sections; i++)
        if (moves(i, direction))
            device_copy(&state.call.sections[i], direction == loom_run_copy_in);
}

void run_begin(const struct loom_run_module *module, const struct loom_run_section *sections)
{
    pthread_mutex_lock(&lock);
    *message = '\0';
    struct call *call = &state.call;
    state.sections = sections;
    *call = (struct call){.compiled = open_device() ? compile(module) : NULL};
    if (call->compiled)
        call->sections = run_allocate(module->n_sections, sizeof *call->sections);
    if (!call->sections)
        return;
    call->n_sections = module->n_sections;
    for (size_t i = 0; i < call->n_sections; i++)
        if (!measure(&sections[i], &call->sections[i].bytes) ||
            !device_allocate(call, &call->sections[i]))
            return;
    transfer_all(loom_run_copy_in);
    if (device_start(call))
        copy_all(loom_run_copy_in);
}

void run_dispatch(const struct loom_run_dispatch *dispatch)
{
    uint32_t groups[AXES];
    for (size_t axis = 0; axis < AXES; axis++) {
        if (dispatch->invocations[axis] <= 0)
            return;
        /* The invocations of a smaller grid take several iterations each. */
        const int64_t wanted = (dispatch->invocations[axis] - 1) / dispatch->group_size[axis] + 1;
        groups[axis] = wanted < MAX_GROUPS ? (uint32_t)wanted : MAX_GROUPS;
    }
    if (!run_error())
        device_dispatch(&state.call, dispatch, groups);
}

void run_end(void)
{
    copy_all(loom_run_copy_out);
    if (state.is_open && device_finish() && !run_error())
        transfer_all(loom_run_copy_out);
    for (size_t i = 0; i < state.call.n_sections; i++)
        if (state.call.sections[i].buffer)
            device_free_section(&state.call.sections[i]);
    free(state.call.sections);
    pthread_mutex_unlock(&lock);
}

void run_release(void)
{
    pthread_mutex_lock(&lock);
    while (state.modules) {
        struct known_module *known = state.modules;
        state.modules = known->next;
        device_free_compiled(known->compiled);
        free(known);
    }
    device_close();
    state.is_open = false;
    pthread_mutex_unlock(&lock);
}
