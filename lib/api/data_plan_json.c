/* Data plans as JSON. doc/offload.md describes the format. All texts are C, without quotes in it.
 */
#include <polyloom/range.h>

#include <stdlib.h>

#include "api/data_plan.h"
#include "text/c_expr.h"

static void put_key(loom_printer *p, const char *name)
{
    const bool is_first = !p->failed && p->text[p->length - 1] == '{';
    put_text(p, is_first ? "\"" : ",\"");
    put_text(p, name);
    put_text(p, "\":");
}

static void put_word(loom_printer *p, const char *name, const char *text)
{
    put_key(p, name);
    put_char(p, '"');
    put_text(p, text);
    put_char(p, '"');
}

static void put_flag(loom_printer *p, const char *name, bool is_set)
{
    put_key(p, name);
    put_text(p, is_set ? "true" : "false");
}

static void put_value(loom_printer *p, const char *name, loom_ast_expr *expr, bool is_pointer)
{
    put_key(p, name);
    put_char(p, '{');
    const int width = loom_ast_expr_get_width(expr);
    p->failed |= width < 0;
    const char *integer = width > NARROW_BITS ? "long" : "int";
    put_word(p, "type", is_pointer ? "pointer" : integer);
    put_text(p, ",\"c\":\"");
    put_c_expr(p, expr);
    put_text(p, "\",\"ast\":");
    char *tree = loom_ast_expr_to_json(expr);
    p->failed |= !tree;
    put_text(p, tree ? tree : "");
    free(tree);
    put_char(p, '}');
}

static void put_entry(loom_printer *p, const struct plan_entry *entry)
{
    static const char texts[N_ARRAY_TEXTS][16] = {"kernel", "name", "declared_type",
                                                  "element_type"};
    static const char values[N_ARRAY_VALUES][16] = {"base",        "begin",    "size",
                                                    "moves_whole", "bytes_to", "bytes_from"};
    static const char bounds[N_BOUNDS][8] = {"offset", "last", "count", "stride", "extent"};
    static const char map_types[][8] = {"none", "to", "from", "tofrom", "present"};
    for (size_t i = 0; i < N_ARRAY_TEXTS; i++)
        put_word(p, texts[i], entry->texts[i]);
    put_word(p, "map_type", map_types[entry->map_type]);
    put_flag(p, "contiguous", entry->flags & loom_array_contiguous);
    put_flag(p, "device_pointer", entry->flags & loom_array_device_pointer);
    put_flag(p, "attach", entry->flags & loom_array_attach);
    for (size_t i = 0; i < N_ARRAY_VALUES; i++)
        put_value(p, values[i], entry->values[i], i <= loom_array_begin);
    put_key(p, "dimensions");
    for (size_t k = 0; k < entry->array->rank; k++) {
        put_text(p, k ? ",{" : "[{");
        for (size_t i = 0; i < N_BOUNDS; i++)
            put_value(p, bounds[i], entry->dimensions[k].bounds[i], false);
        put_char(p, '}');
    }
    put_char(p, ']');
}

static void *write_plan(loom_ctx *ctx, const void *data)
{
    const loom_data_plan *plan = data;
    loom_printer *p = loom_printer_to_str(ctx);
    if (!p)
        return NULL;
    put_text(p, "{\"arrays\":[");
    for (size_t i = 0; i < plan->n; i++) {
        put_text(p, i ? ",{" : "{");
        put_entry(p, &plan->entries[i]);
        put_char(p, '}');
    }
    put_text(p, "]}\n");
    return printer_into_text(printer_finish(p));
}

char *loom_data_plan_to_json(loom_data_plan *plan)
{
    return plan ? ctx_call_with(plan->ctx, &plan->hold, plan_options(plan->ctx), write_plan, plan)
                : NULL;
}
