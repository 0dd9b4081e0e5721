#include "include/polyloom/c_source.h"

#include <stdio.h>
#include <stdlib.h>

#include "region.h"

struct loom_c_source {
    loom_ctx *ctx;
    struct unit unit;
    loom_kernel **kernels; /* for each region; NULL until it is asked for */
};

/* Makes it the context's error, through the #error that a kernel's function may consist of. */
static void report(loom_ctx *ctx, const char *file, struct failure failure)
{
    char text[1024];
    (void)snprintf(text, sizeof text, "@%u:%u #error %s", failure.position.line,
                   failure.position.column, failure.cause);
    loom_kernel_read_function(ctx, text, strlen(text), failure.file ? failure.file : file);
}

static bool run(loom_c_source *source, void (*work)(struct unit *unit, void *data), void *data)
{
    const bool done = unit_try(&source->unit, work, data);
    if (!done)
        report(source->ctx, source->unit.file, source->unit.failure);
    return done;
}

struct reading {
    loom_c_source *source;
    const char *const *flags;
    size_t n_flags;
    struct parsed parsed;
};

static void normalize(struct unit *unit, void *region)
{
    region_normalize(unit, region);
}

static void read_unit(struct unit *unit, void *data)
{
    struct reading *reading = data;
    if (!unit->text || memchr(unit->text, '\0', unit->length))
        unit_fail(unit, (struct position){0}, "the text is NULL, or has a zero byte");
    unit->text = memcpy(unit_alloc(unit, unit->length + 1), unit->text, unit->length);
    unit->file = unit_format(unit, "%s", unit->file);
    parsed_open(&reading->parsed, reading->flags, reading->n_flags);
    find_regions(&reading->parsed);
    for (size_t i = 0; i < unit->regions.n; i++)
        if (!unit_try(unit, normalize, &unit->regions.at[i]))
            unit->regions.at[i].failure = unit->failure;
    reading->source->kernels = unit_alloc(unit, unit->regions.n * sizeof(loom_kernel *));
}

loom_c_source *loom_c_source_read(loom_ctx *ctx, const char *text, size_t length, const char *file,
                                  const char *const *flags, size_t n_flags)
{
    loom_c_source *source = ctx ? malloc(sizeof *source) : NULL;
    if (!source) {
        report(ctx, file, (struct failure){.cause = "out of memory"});
        return NULL;
    }
    *source = (loom_c_source){ctx, .unit = {file ? file : "<string>", text, .length = length}};
    struct reading reading = {source, flags, n_flags, {.unit = &source->unit}};
    const bool done = run(source, read_unit, &reading);
    parsed_close(&reading.parsed);
    return done ? source : loom_c_source_free(source);
}

loom_c_source *loom_c_source_free(loom_c_source *source)
{
    for (size_t i = 0; source && source->kernels && i < source->unit.regions.n; i++)
        loom_kernel_free(source->kernels[i]);
    if (source)
        unit_free(&source->unit);
    free(source);
    return NULL;
}

loom_size loom_c_source_n_regions(loom_c_source *source)
{
    return source ? (loom_size)source->unit.regions.n : -1;
}

/* As it is written. */
static loom_kernel *read_region(loom_c_source *source, int region)
{
    if (!source)
        return NULL;
    const struct unit *unit = &source->unit;
    if (region < 0 || (size_t)region >= unit->regions.n) {
        report(source->ctx, unit->file,
               (struct failure){.cause = "there is no region of that number"});
        return NULL;
    }
    const char *text = unit->regions.at[region].kernel;
    if (!text)
        report(source->ctx, unit->file, unit->regions.at[region].failure);
    else if (!source->kernels[region])
        source->kernels[region] =
            loom_kernel_read_function(source->ctx, text, strlen(text), unit->file);
    return loom_kernel_copy(source->kernels[region]);
}

loom_kernel *loom_c_source_get_kernel(loom_c_source *source, int region)
{
    loom_kernel *kernel = read_region(source, region);
    const text script = kernel ? source->unit.regions.at[region].script : (text){0};
    return script.n ? loom_kernel_transform(kernel, script.at, script.n, source->unit.file)
                    : kernel;
}

struct replacement {
    int region;
    const char *code, *guard;
};

static void replace(struct unit *unit, void *data)
{
    const struct replacement *replacement = data;
    struct region *region = &unit->regions.at[replacement->region];
    region->guard = unit_format(unit, "%s", replacement->guard);
    region->code = unit_format(unit, "%s", replacement->code);
}

loom_stat loom_c_source_replace(loom_c_source *source, int region, const char *code)
{
    loom_kernel *kernel = code ? read_region(source, region) : NULL;
    char *guard = loom_kernel_to_guard(kernel);
    const bool done = guard && run(source, replace, &(struct replacement){region, code, guard});
    free(guard);
    loom_kernel_free(kernel);
    return done ? loom_stat_ok : loom_stat_error;
}

static void splice(struct unit *unit, void *data)
{
    char **result = data;
    *result = strdup(unit_spliced(unit).at);
    if (!*result)
        unit_fail(unit, (struct position){0}, "out of memory");
}

char *loom_c_source_to_str(loom_c_source *source)
{
    char *result = NULL;
    return source && run(source, splice, (void *)&result) ? result : NULL;
}
