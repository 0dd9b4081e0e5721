#include "formats/jscop.h"

#include <string.h>

#include "formats/lines.h"
#include "schedule/algebra.h"
#include "text/read_set.h"

struct reading {
    loom_ctx *ctx;
    const struct source *source;
    struct stream *stream;
    struct params params;
    part_list parts; /* one for each statement; their ranges may differ */
};

static bool accept(struct span *text, const char *token)
{
    span_has_more(text);
    const bool found = span_starts_with(*text, token);
    text->at += found ? strlen(token) : 0;
    return found;
}

/* A tree may be JSON too, but has none of these keys, and no list of statements. */
bool is_jscop(const struct source *source)
{
    static const char statements[] = "\"statements\"";
    struct span text = span_of(NULL, source);
    if (!accept(&text, "{"))
        return false;
    if (accept(&text, "\"arrays\"") || accept(&text, "\"name\"") || accept(&text, "\"location\""))
        return true;
    if (!span_starts_with(text, "\"context\"") && !span_starts_with(text, statements))
        return false;
    text.at = memmem(text.at, span_length(text), statements, strlen(statements));
    return text.at && accept(&text, statements) && accept(&text, ":") && accept(&text, "[");
}

static bool key_is(struct scalar key, const char *name)
{
    return key.length == strlen(name) && memcmp(key.text, name, key.length) == 0;
}

static void read_value(struct reading *reading, struct scalar key, const char *name,
                       enum relation_kind kind, const struct relation **relation)
{
    if (*relation)
        place_fail(reading->ctx, key.place, "the key '%s' appears twice", name);
    const struct scalar value = stream_read_string(reading->stream, name);
    struct lexer lexer =
        lexer_on_scalar(reading->ctx, reading->source, value.place, value.text, value.length);
    *relation = read_relation(&lexer, kind);
    read_end(&lexer);
    if ((*relation)->n > 1)
        place_fail(reading->ctx, value.place, "the %s must be over one tuple", name);
    reading->params = params_merge(reading->ctx, reading->params, relation_params(*relation));
}

static void read_statement(struct reading *reading, struct place place)
{
    loom_ctx *ctx = reading->ctx;
    const struct relation *domain = NULL;
    const struct relation *schedule = NULL;
    for (struct scalar key; (key = stream_read_key(reading->stream)).text;) {
        if (key_is(key, "domain"))
            read_value(reading, key, "domain", RELATION_SET, &domain);
        else if (key_is(key, "schedule"))
            read_value(reading, key, "schedule", RELATION_MAP, &schedule);
        else
            stream_skip_value(reading->stream);
    }
    if (!domain || !schedule)
        place_fail(ctx, place, "the statement has no '%s'", domain ? "schedule" : "domain");
    if (domain->n == 0)
        return;
    const struct relation_part instances = domain->parts[0];
    if (!instances.out || schedule->n == 0 || schedule->parts[0].in->n != instances.out->n)
        place_fail(ctx, schedule->place,
                   "the schedule must map the statement's domain, which has %zu dimensions",
                   tuple_size(instances.out));
    /* Polly does not look at the names of a schedule's tuples. */
    LIST_PUSH(ctx, reading->parts,
              {instances.out, schedule->parts[0].out,
               set_intersect(ctx, schedule->parts[0].set, instances.set)});
}

/* Gives all statements one range, and pads the short ones with zeros. */
static struct relation *unite(const struct reading *reading)
{
    loom_ctx *ctx = reading->ctx;
    const part_list parts = reading->parts;
    size_t length = 0;
    for (size_t i = 0; i < parts.n; i++)
        length = parts.at[i].out->n > length ? parts.at[i].out->n : length;
    for (size_t i = 0; i < parts.n; i++) {
        struct relation_part *part = &parts.at[i];
        for (size_t k = part->out->n; k < length; k++) {
            const struct con zero = con_eq(aff_var(ctx, var_local(ctx, part->in->n + k)));
            part->set = set_intersect(ctx, part->set, set_from_con(ctx, zero));
        }
        part->out = tuple_flat(ctx, NULL, length);
    }
    return relation_make(ctx, parts.at, parts.n, reading->params);
}

struct input read_jscop(loom_ctx *ctx, struct source source)
{
    struct reading reading = {.ctx = ctx, .source = &source, .stream = stream_open(ctx, &source)};
    const struct place start = stream_open_mapping(reading.stream, "a JSON object");
    struct input input = {0};
    struct place list = {0};
    for (struct scalar key; (key = stream_read_key(reading.stream)).text;) {
        if (key_is(key, "context")) {
            read_value(&reading, key, "context", RELATION_SET, &input.context);
        } else if (key_is(key, "statements")) {
            if (list.line)
                place_fail(ctx, key.place, "the key 'statements' appears twice");
            list = key.place;
            stream_open_list(reading.stream, "statements");
            for (struct place at; (at = stream_next_mapping(reading.stream, "a statement")).line;)
                read_statement(&reading, at);
        } else {
            stream_skip_value(reading.stream);
        }
    }
    stream_read_end(reading.stream);
    if (!list.line || !input.context)
        place_fail(ctx, start, "a .jscop file needs the key '%s'",
                   list.line ? "context" : "statements");
    struct relation *map = unite(&reading);
    map->place = list;
    input.map = map;
    return input;
}
