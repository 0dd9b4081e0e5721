#include "formats/input.h"

#include <string.h>

#include "formats/jscop.h"
#include "formats/split_strings.h"

static bool has_any(struct span line, const char *characters)
{
    for (; line.at < line.end; line.at++)
        if (strchr(characters, *line.at))
            return true;
    return false;
}

/* A line for the language, which no tree or map starts with, and then a context. */
static bool is_cloog_file(struct span text)
{
    const struct span language = span_next_line(&text);
    const struct span context = span_next_line(&text);
    if (span_length(language) == 1 && has_any(language, "cCfF"))
        return true;
    if (has_any(language, "[{\"'|>") || span_length(language) == 0 || language.end[-1] == ':')
        return false;
    if (span_starts_with_integer(context))
        return !has_any(context, ":[{");
    return (span_starts_with(context, "[") || span_starts_with(context, "{")) &&
           !has_any(language, ":-%!&?(;");
}

const struct relation *read_scop(struct scop *scop, const struct source *source, int last_depth)
{
    struct span text = span_of(scop->ctx, source);
    if (find_openscop(&text))
        read_openscop(scop, text);
    else
        read_cloog_file(scop, text);
    struct relation *schedule = scop_schedule(scop, last_depth);
    if (scop->statements.n > 0 && scop->statements.at[0].domain.start.at)
        schedule->place = source_place(source, scop->statements.at[0].domain.start.at);
    return schedule;
}

struct input read_any_input(loom_ctx *ctx, struct source source)
{
    struct span text = span_of(ctx, &source);
    struct input input = {0};
    if (find_openscop(&text) || is_cloog_file(text)) {
        struct scop scop = {.ctx = ctx, .arena = &ctx->store};
        input.map = read_scop(&scop, &source, -1);
        input.context = scop.context;
    } else if (is_jscop(&source)) {
        input = read_jscop(ctx, source);
    } else {
        return read_input(ctx, join_split_strings(ctx, source));
    }
    input.options = relation_make(ctx, NULL, 0, (struct params){0});
    return input;
}
