/* Data plans as JSON. doc/offload.md describes the format. */
#include <polyloom/range.h>

#include "api/data_plan.h"
#include "text/c_expr.h"
#include "text/json.h"

static void put_value(loom_printer *p, const char *name, loom_ast_expr *expr, bool is_pointer)
{
    json_open(p, name, '{');
    const int width = loom_ast_expr_get_width(expr);
    p->failed |= width < 0;
    const char *integer = width > NARROW_BITS ? "long" : "int";
    json_string(p, "type", is_pointer ? "pointer" : integer);
    /* These expressions have nothing to escape. */
    put_char(json_value(p, "c"), '"');
    put_c_expr(p, expr);
    put_char(p, '"');
    json_expr(p, "ast", expr);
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
        json_string(p, texts[i], entry->texts[i]);
    json_string(p, "map_type", map_types[entry->map_type]);
    json_bool(p, "contiguous", entry->flags & loom_array_contiguous);
    json_bool(p, "device_pointer", entry->flags & loom_array_device_pointer);
    json_bool(p, "attach", entry->flags & loom_array_attach);
    for (size_t i = 0; i < N_ARRAY_VALUES; i++)
        put_value(p, values[i], entry->values[i], i <= loom_array_begin);
    json_open(p, "dimensions", '[');
    for (size_t k = 0; k < entry->array->rank; k++) {
        json_open(p, NULL, '{');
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
    json_open(p, NULL, '{');
    json_open(p, "arrays", '[');
    for (size_t i = 0; i < plan->n; i++) {
        json_open(p, NULL, '{');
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
