#include "text/printer.h"

#include <errno.h>

enum { FIRST_CAPACITY = 1000 };

loom_printer *loom_printer_to_str(loom_ctx *ctx)
{
    loom_printer *p = ctx ? ctx_malloc(ctx, sizeof *p) : NULL;
    if (p)
        *p = (loom_printer){.ctx = ctx, .ranges.ctx = ctx};
    return p;
}

loom_printer *loom_printer_to_file(loom_ctx *ctx, FILE *file)
{
    if (ctx && !file)
        ctx_error(ctx, loom_error_invalid, "the printer's file is NULL");
    loom_printer *p = file ? loom_printer_to_str(ctx) : NULL;
    if (p)
        p->file = file;
    return p;
}

static void forget_name(loom_printer *p, int op)
{
    if (p->names[op])
        ctx_mfree(p->ctx, p->names[op], strlen(p->names[op]) + 1);
}

loom_printer *loom_printer_free(loom_printer *p)
{
    if (!p)
        return NULL;
    for (int op = 0; op < N_OPERATORS; op++)
        forget_name(p, op);
    loom_ast_node_free(p->root);
    ranges_free(&p->ranges);
    ctx_mfree(p->ctx, p->text, p->capacity);
    ctx_mfree(p->ctx, p, sizeof *p);
    return NULL;
}

loom_ctx *loom_printer_get_ctx(loom_printer *p)
{
    return p ? p->ctx : NULL;
}

bool printer_grow(loom_printer *p, size_t extra)
{
    if (p->failed)
        return false;
    const size_t capacity = 2 * (p->length + extra) + FIRST_CAPACITY;
    char *text = ctx_malloc(p->ctx, capacity);
    if (!text) {
        p->failed = true;
        return false;
    }
    if (p->text)
        memcpy(text, p->text, p->length);
    ctx_mfree(p->ctx, p->text, p->capacity);
    p->text = text;
    p->capacity = capacity;
    return true;
}

void put_indent(loom_printer *p)
{
    if (p->indent <= 0 || !printer_reserve(p, (size_t)p->indent))
        return;
    memset(p->text + p->length, ' ', (size_t)p->indent);
    p->length += (size_t)p->indent;
}

void put_int(loom_printer *p, int64_t value)
{
    /* snprintf would take most of the time of printing. */
    char digits[sizeof "-9223372036854775808"];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[--start] = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0)
        digits[--start] = '-';
    put_bytes(p, digits + start, sizeof digits - start);
}

void put_val(loom_printer *p, const loom_val *val)
{
    if (printer_reserve(p, val_text_size(val)))
        p->length += val_write(val, p->text + p->length);
}

void put_escape(loom_printer *p, const char *prefix, char byte)
{
    static const char digits[] = "0123456789abcdef";
    put_text(p, prefix);
    put_char(p, digits[(unsigned char)byte / 16]);
    put_char(p, digits[(unsigned char)byte % 16]);
}

loom_printer *printer_finish(loom_printer *p)
{
    if (!p || p->failed)
        return loom_printer_free(p);
    if (!p->file || !p->length)
        return p;
    if (fwrite(p->text, 1, p->length, p->file) != p->length) {
        ctx_error(p->ctx, loom_error_invalid, "the printer cannot write its file: %s",
                  strerror(errno));
        return loom_printer_free(p);
    }
    p->length = 0;
    return p;
}

char *printer_into_text(loom_printer *p)
{
    char *text = NULL;
    if (p && !p->failed && printer_reserve(p, 0)) {
        text = p->text;
        text[p->length] = '\0';
        p->text = NULL;
        /* The text is the caller's from here on. */
        p->ctx->bytes -= p->capacity;
    }
    loom_printer_free(p);
    return text;
}

char *loom_printer_get_str(loom_printer *p)
{
    if (!p)
        return NULL;
    if (p->file) {
        ctx_error(p->ctx, loom_error_invalid, "a printer that writes a file keeps no text");
        return NULL;
    }
    loom_printer *copy = loom_printer_to_str(p->ctx);
    if (copy && p->length)
        put_bytes(copy, p->text, p->length);
    return printer_into_text(copy);
}

loom_printer *loom_printer_indent(loom_printer *p, int columns)
{
    if (p && __builtin_add_overflow(p->indent, columns, &columns)) {
        ctx_error(p->ctx, loom_error_overflow, "the indentation does not fit an int");
        return loom_printer_free(p);
    }
    if (p)
        p->indent = columns;
    return p;
}

loom_printer *loom_printer_start_line(loom_printer *p)
{
    if (p)
        put_indent(p);
    return printer_finish(p);
}

loom_printer *loom_printer_end_line(loom_printer *p)
{
    return loom_printer_print_str(p, "\n");
}

loom_printer *loom_printer_print_str(loom_printer *p, const char *text)
{
    if (!p || !text)
        return loom_printer_free(p);
    put_text(p, text);
    return printer_finish(p);
}

loom_printer *loom_ast_expr_op_type_set_print_name(loom_printer *p, enum loom_ast_expr_op_type type,
                                                   const char *name)
{
    if (!p || !name || !operator_check(p->ctx, type))
        return loom_printer_free(p);
    const size_t size = strlen(name) + 1;
    char *copy = ctx_malloc(p->ctx, size);
    if (!copy)
        return loom_printer_free(p);
    forget_name(p, type);
    p->names[type] = memcpy(copy, name, size);
    p->ranges.is_strict |= type <= loom_ast_expr_op_or_else || type == loom_ast_expr_op_cond ||
                           type == loom_ast_expr_op_select;
    p->macros_defined &= ~(UINT32_C(1) << type);
    return p;
}
