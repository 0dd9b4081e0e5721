/* What the counted objects have in common. */
#include "ast.h"

void *object_alloc(isl_ctx *ctx, size_t size)
{
    if (!ctx)
        return NULL;
    struct object *object = calloc(1, size);
    if (!object)
        return FAIL(ctx, isl_error_alloc, "out of memory");
    *object = (struct object){ctx, 1};
    isl_ctx_ref(ctx);
    return object;
}

void object_destroy(void *object)
{
    isl_ctx_deref(object_ctx(object));
    free(object);
}

char *printer_into_text(isl_printer *p)
{
    char *text = p ? isl_printer_get_str(p) : NULL;
    isl_printer_free(p);
    return text;
}

isl_printer *dump_start(isl_ctx *ctx)
{
    return isl_printer_to_file(ctx, stderr);
}

void dump_finish(isl_printer *p)
{
    isl_printer_free(isl_printer_end_line(p));
}
