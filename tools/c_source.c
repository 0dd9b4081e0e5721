#include "c_source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

bool has_kernel_keys(const char *text)
{
    return strstr(text, "function") && strstr(text, "statements") && strstr(text, "domain");
}

bool is_c_file(const char *path, const char *text)
{
    const char *suffix = strrchr(path, '.');
    const bool has_keys = has_kernel_keys(text);
    const bool has_region = strstr(text, "endscop");
    return suffix && strcmp(suffix, ".c") == 0 ? has_region || !has_keys : has_region && !has_keys;
}

#ifdef HAVE_C_SOURCE
#include <polyloom/c_source.h>

/* Returns false if the failure is to end the work. */
static bool excuse_failure(struct input *input)
{
    const char *message = loom_ctx_last_error_msg(input->ctx);
    if (!input->arguments->c.keeps_refused || input->refused || !message)
        return false;
    const size_t length = strlen(input->name);
    const bool has_place = strncmp(message, input->name, length) == 0 && message[length] == ':';
    const char *cause = has_place ? strchr(message + length, ' ') : NULL;
    if (cause)
        fprintf(input->messages, "%.*s warning:%s\n", (int)(cause - message), message, cause);
    else
        report(input, WARNING, "%s", message);
    loom_ctx_reset_error(input->ctx);
    return true;
}

/*
 * Takes code, and adds it to the file beside the output. Returns what the C file needs of it: the
 * function gets the output's name in front, since two files may have static functions of one name.
 */
static char *move_beside(struct input *input, char *code)
{
    static const char head[] = "\nextern \"C\" void ";
    const char *name = NULL;
    for (const char *at = code; at && (at = strstr(at, head)); at++)
        name = at + strlen(head);
    struct side_file *side = input->side;
    char *stem = name ? strdup(basename(side->path)) : NULL;
    for (char *at = stem; at && *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    const int length = name ? (int)strcspn(name, "(") : 0;
    char *all = NULL;
    char *pragma = NULL;
    if (stem &&
        asprintf(&all, "%s#define %.*s loom_%s_%.*s\n%s", side->bytes ? (char *)side->bytes : "",
                 length, name, stem, length, name, code) >= 0) {
        free(side->bytes);
        *side = (struct side_file){side->path, all, strlen(all)};
        if (asprintf(
                &pragma,
                "#pragma redefine_extname %.*s loom_%s_%.*s\nconst char *loom_cuda_error(void);\n",
                length, name, stem, length, name) < 0)
            pragma = NULL;
    }
    if (code && !pragma)
        report(input, ERROR, "out of memory");
    free(stem);
    free(code);
    return pragma;
}

static char *replace_regions(struct input *input, loom_c_source *source, int first, int end)
{
    const bool is_cuda =
        input->arguments->kernel.target == loom_target_cuda && !input->arguments->kernel.spirv.api;
    if (is_cuda && !(input->side->path = input->arguments->c.device_file)) {
        report(
            input, ERROR,
            "--target=cuda needs one input and -o OUT.c, since the device's code goes to OUT.cu");
        return NULL;
    }
    if (end == 0)
        report(input, WARNING, "there is no region between #pragma scop and #pragma endscop");
    for (int region = first; region < end; region++) {
        char *code = translate_kernel(input, loom_c_source_get_kernel(source, region));
        code = is_cuda ? move_beside(input, code) : code;
        const loom_stat status = loom_c_source_replace(source, region, code);
        free(code);
        if (status != loom_stat_ok && !excuse_failure(input))
            return NULL;
    }
    return loom_c_source_to_str(source);
}

char *translate_c(struct input *input, const char *text, size_t length)
{
    const struct c_flags *flags = &input->arguments->c;
    const struct kernel_flags *kernel = &input->arguments->kernel;
    loom_c_source *source = loom_c_source_read(input->ctx, text, length, input->name,
                                               flags->compiler, flags->n_compiler);
    if (!source)
        return excuse_failure(input) && !kernel->kernel_file ? strdup(text) : NULL;
    const int n = loom_c_source_n_regions(source);
    const int first = flags->region ? (int)flags->region - 1 : 0;
    char *result = NULL;
    if (flags->region > (uint64_t)n)
        report(input, ERROR, "--region: the file has only %d", n);
    else if (!input->arguments->picture.is_wanted && !kernel->kernel_file && !kernel->data_plan &&
             !kernel->spirv.module)
        result = replace_regions(input, source, first, flags->region ? first + 1 : n);
    else if (n == 1 || flags->region)
        result = translate_kernel(input, loom_c_source_get_kernel(source, first));
    else
        report(input, ERROR, "the file has %d regions%s", n, n ? "; choose one with --region" : "");
    loom_c_source_free(source);
    return result;
}

#else

char *translate_c(struct input *input, const char *text, size_t length)
{
    (void)text;
    (void)length;
    report(input, ERROR,
           "this polyloom cannot read C: it was built without libclang (Debian: libclang-19-dev)");
    return NULL;
}

#endif
