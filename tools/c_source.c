#include "c_source.h"

#include <stdlib.h>
#include <string.h>

#include "kernel.h"

bool is_c_file(const char *path, const char *text)
{
    const char *suffix = strrchr(path, '.');
    const bool has_keys =
        strstr(text, "function") && strstr(text, "statements") && strstr(text, "domain");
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

static char *replace_regions(struct input *input, loom_c_source *source, int first, int end)
{
    if (end == 0)
        report(input, WARNING, "there is no region between #pragma scop and #pragma endscop");
    for (int region = first; region < end; region++) {
        char *code = translate_kernel(input, loom_c_source_get_kernel(source, region));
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
    else if (!kernel->kernel_file && !kernel->data_plan && !kernel->spirv.module)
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
