/* The public readers. */
#include <string.h>

#include "api/handles.h"
#include "formats/input.h"
#include "formats/split_strings.h"
#include "text/read_set.h"
#include "text/read_tree.h"

static struct source string_source(loom_ctx *ctx, const char *text)
{
    return source_open(ctx, text, text ? strlen(text) : 0, NULL);
}

static const struct relation *whole_relation(loom_ctx *ctx, const char *text,
                                             enum relation_kind kind)
{
    const struct source source = string_source(ctx, text);
    struct lexer lexer = lexer_on_source(ctx, &source);
    const struct relation *relation = read_relation(&lexer, kind);
    read_end(&lexer);
    return relation;
}

static void *set_from_text(loom_ctx *ctx, const void *text)
{
    return wrap_set(ctx, whole_relation(ctx, text, RELATION_SET));
}

loom_set *loom_set_read_from_str(loom_ctx *ctx, const char *text)
{
    return handle_call(ctx, NULL, set_from_text, text);
}

static void *map_from_text(loom_ctx *ctx, const void *text)
{
    return wrap_union_map(ctx, whole_relation(ctx, text, RELATION_MAP));
}

loom_union_map *loom_union_map_read_from_str(loom_ctx *ctx, const char *text)
{
    return handle_call(ctx, NULL, map_from_text, text);
}

static void *function_from_text(loom_ctx *ctx, const void *text)
{
    const struct source source = string_source(ctx, text);
    struct lexer lexer = lexer_on_source(ctx, &source);
    const struct mapping *mapping = read_mapping(&lexer);
    read_end(&lexer);
    return wrap_pw_aff(ctx, mapping);
}

loom_pw_aff *loom_pw_aff_read_from_str(loom_ctx *ctx, const char *text)
{
    return handle_call(ctx, NULL, function_from_text, text);
}

static void *schedule_from_text(loom_ctx *ctx, const void *text)
{
    return wrap_schedule(ctx, read_tree(ctx, join_split_strings(ctx, string_source(ctx, text))));
}

loom_schedule *loom_schedule_read_from_str(loom_ctx *ctx, const char *text)
{
    return handle_call(ctx, NULL, schedule_from_text, text);
}

struct input_call {
    const char *text, *file;
    size_t length;
    loom_schedule *schedule;
    loom_union_map *map, *options;
    loom_set *context;
};

static void input_from_text(loom_ctx *ctx, void *data)
{
    struct input_call *call = data;
    const struct input input =
        read_any_input(ctx, source_open(ctx, call->text, call->length, call->file));
    if (input.tree) {
        call->schedule = wrap_schedule(ctx, input.tree);
        return;
    }
    call->map = wrap_union_map(ctx, input.map);
    call->context = wrap_set(ctx, input.context);
    call->options = wrap_union_map(ctx, input.options);
}

loom_stat loom_read_input(loom_ctx *ctx, const char *text, size_t length, const char *file,
                          loom_schedule **schedule, loom_union_map **map, loom_set **context,
                          loom_union_map **options)
{
    struct input_call call = {.text = text, .file = file, .length = length};
    const bool done = ctx && ctx_try(ctx, input_from_text, &call);
    *schedule = call.schedule;
    *map = done ? call.map : loom_union_map_free(call.map);
    *context = done ? call.context : loom_set_free(call.context);
    *options = call.options;
    return done ? loom_stat_ok : loom_stat_error;
}
