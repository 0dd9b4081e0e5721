#include "spirv.h"

#include <stdlib.h>
#include <string.h>

#include "files.h"

static loom_spirv_target *describe_target(struct input *input, const struct spirv_flags *flags)
{
    const bool is_opencl = strcmp(flags->api, "opencl") == 0;
    const char *usual = is_opencl ? "spirv64-unknown-opencl" : "spirv-unknown-vulkan";
    loom_spirv_target *target =
        loom_spirv_target_from_triple(input->ctx, flags->triple ? flags->triple : usual);
    if (target && loom_spirv_target_get(target, loom_spirv_is_kernel) != is_opencl) {
        report(input, ERROR, "the triple '%s' is not for --target=%s", flags->triple, flags->api);
        return loom_spirv_target_free(target);
    }
    if (flags->capabilities)
        target = loom_spirv_target_set_allowed(target, loom_spirv_capability, flags->capabilities);
    if (flags->extensions)
        target = loom_spirv_target_set_allowed(target, loom_spirv_extension, flags->extensions);
    return target;
}

/* Returns the JSON, and leaves the module to be written with it. */
static char *split_off_module(struct input *input, loom_spirv_program *program, const char *path)
{
    size_t n_words = 0;
    const uint32_t *words = loom_spirv_program_get_words(program, &n_words);
    char *json = loom_spirv_program_to_json(program);
    if (!json)
        return NULL;
    const size_t n_bytes = n_words * sizeof *words;
    char *line = NULL;
    *input->side = (struct side_file){path, malloc(n_bytes), n_bytes};
    if (input->side->bytes && asprintf(&line, "%s\n", json) >= 0) {
        memcpy(input->side->bytes, words, n_bytes);
    } else {
        report(input, ERROR, "out of memory");
        line = NULL;
    }
    free(json);
    return line;
}

/* Takes source, and puts the notes in front of it as comments. */
static char *explained(struct input *input, char *source, const char *notes)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = source ? open_memstream(&text, &length) : NULL;
    for (const char *line = notes; out && *line; line += strcspn(line, "\n") + 1)
        fprintf(out, "// %.*s\n", (int)strcspn(line, "\n"), line);
    if (source && (!out || (fputs(source, out) < 0) | fclose(out))) {
        report(input, ERROR, "out of memory");
        free(text);
        text = NULL;
    }
    free(source);
    return text;
}

char *translate_to_spirv(struct input *input, loom_kernel *kernel)
{
    const struct spirv_flags *flags = &input->arguments->kernel.spirv;
    loom_spirv_target *target = kernel ? describe_target(input, flags) : NULL;
    loom_spirv_program *program = loom_kernel_to_spirv(kernel, target);
    char *text = flags->module ? split_off_module(input, program, flags->module)
                               : loom_spirv_program_to_source(program);
    if (input->arguments->kernel.explain)
        text = explained(input, text, loom_spirv_program_get_notes(program));
    loom_spirv_program_free(program);
    loom_spirv_target_free(target);
    return text;
}
