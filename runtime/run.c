#include "run.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pack.h"

/* The host packs one piece of a section while the one before is on its way. */
enum { HEADER_WORDS = 5, PIECE_BYTES = 32 << 20, WORD_BYTES = 8 };

/* Known by its words, since the library that had them may be unloaded and its address used again.
 */
struct known_module {
    struct known_module *next;
    struct compiled *compiled;
    uint32_t n_words, n_sections;
    uint32_t words[];
};

static _Thread_local char message[512];
static _Thread_local char latest_device[NAME_BYTES];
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

const char *run_device(void)
{
    return *latest_device ? latest_device : NULL;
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

static void free_sections(struct call *call)
{
    for (size_t i = 0; i < call->n_sections; i++)
        if (call->sections[i].buffer)
            device_free_section(&call->sections[i]);
    free(call->sections);
    *call = (struct call){0};
}

static void close_device(void)
{
    free_sections(&state.call);
    while (state.modules) {
        struct known_module *known = state.modules;
        state.modules = known->next;
        device_free_compiled(known->compiled);
        free(known);
    }
    device_close();
    state.is_open = false;
}

static bool open_device(bool has_source)
{
    if (state.is_open && !device_suits(has_source))
        close_device();
    state.is_open = state.is_open || device_open(has_source);
    snprintf(latest_device, sizeof latest_device, "%s", state.is_open ? device_name() : "");
    return state.is_open;
}

static struct compiled *compile(const struct loom_run_module *module, const char *const *source)
{
    const size_t bytes = module->n_words * sizeof *module->words;
    for (const struct known_module *known = state.modules; known; known = known->next)
        if (known->n_words == module->n_words && known->n_sections == module->n_sections &&
            memcmp(known->words, module->words, bytes) == 0)
            return known->compiled;
    struct known_module *known = run_allocate(1, sizeof *known + bytes);
    if (known && device_compile(module, source, &known->compiled)) {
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
    return (fits && *bytes <= SIZE_MAX / 2) ||
           run_fail("an array's section has more bytes than the host can address");
}

/* Moves a buffer of the former call to the section, if one is large enough and not much more. */
static void take_buffer(struct call *former, struct section *section)
{
    section->capacity =
        section->bytes ? (section->bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES : WORD_BYTES;
    for (size_t i = 0; !section->buffer && i < former->n_sections; i++) {
        struct section *kept = &former->sections[i];
        if (!kept->buffer || kept->capacity < section->capacity ||
            kept->capacity / 2 >= section->capacity)
            continue;
        kept->bytes = section->bytes;
        *section = *kept;
        kept->buffer = NULL;
    }
}

static bool make_sections(struct compiled *compiled, size_t n)
{
    struct call former = state.call;
    struct call *call = &state.call;
    *call = (struct call){compiled, .sections = run_allocate(n, sizeof *call->sections)};
    call->n_sections = call->sections ? n : 0;
    for (size_t i = 0; i < call->n_sections; i++)
        if (measure(&state.sections[i], &call->sections[i].bytes) &&
            device_can_address(compiled, call->sections[i].bytes))
            take_buffer(&former, &call->sections[i]);
    free_sections(&former);
    for (size_t i = 0; !run_error() && i < call->n_sections; i++)
        if (!call->sections[i].buffer)
            device_allocate(&call->sections[i]);
    return !run_error();
}

static bool moves(size_t number, enum loom_run_flag direction)
{
    return state.call.sections[number].bytes && (state.sections[number].flags & direction);
}

static void copy_in(size_t number)
{
    const struct section *section = &state.call.sections[number];
    for (size_t start = 0; !run_error() && start < section->bytes; start += PIECE_BYTES) {
        const size_t bytes =
            section->bytes - start < PIECE_BYTES ? section->bytes - start : PIECE_BYTES;
        pack(&state.sections[number], section->staging, start, start + bytes, true);
        device_copy(section, start, bytes, true);
    }
}

void run_begin(const struct loom_run_module *module, const char *const *source,
               const struct loom_run_section *sections)
{
    pthread_mutex_lock(&lock);
    *message = '\0';
    state.sections = sections;
    struct compiled *compiled = open_device(source != NULL) ? compile(module, source) : NULL;
    if (!compiled || !make_sections(compiled, module->n_sections) || !device_start(&state.call))
        return;
    for (size_t i = 0; i < state.call.n_sections; i++)
        if (moves(i, loom_run_copy_in))
            copy_in(i);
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

/* All results are back before the first reaches its array, so a call that fails changes none. */
void run_end(void)
{
    const struct section *sections = state.call.sections;
    for (size_t i = 0; !run_error() && i < state.call.n_sections; i++)
        if (moves(i, loom_run_copy_out))
            device_copy(&sections[i], 0, sections[i].bytes, false);
    if (state.is_open)
        device_finish();
    for (size_t i = 0; !run_error() && i < state.call.n_sections; i++)
        if (moves(i, loom_run_copy_out))
            pack(&state.sections[i], sections[i].staging, 0, sections[i].bytes, false);
    /* The device may be lost, so the next call starts afresh. */
    if (run_error())
        close_device();
    pthread_mutex_unlock(&lock);
}

void run_release(void)
{
    pthread_mutex_lock(&lock);
    close_device();
    pthread_mutex_unlock(&lock);
}
