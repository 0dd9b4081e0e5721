#include "text/outline.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "base/limits.h"
#include "text/yaml_text.h"

/* The keys that give the kind of a node have the values of enum tree_kind. */
enum {
    KEY_CHILD = TREE_EXPANSION + 1,
    KEY_CONTRACTION,
    KEY_OPTIONS,
    KEY_PERMUTABLE,
    KEY_COINCIDENT,
    N_KEYS
};

static const char *key_name(int key)
{
    static const char others[][sizeof "contraction"] = {"child", "contraction", "options",
                                                        "permutable", "coincident"};
    if (key >= KEY_CHILD)
        return others[key - KEY_CHILD];
    return key == TREE_BAND ? "schedule" : tree_kind_name((enum tree_kind)key);
}

struct stream {
    loom_ctx *ctx;
    const struct source *source;
    bool has_mixed_indentation; /* before its tabs were expanded */
    yaml_parser_t parser;
    yaml_event_t event;
    unsigned depth;
};

static void close_stream(void *object)
{
    struct stream *stream = object;
    yaml_event_delete(&stream->event);
    yaml_parser_delete(&stream->parser);
}

static struct place mark_place(const struct stream *stream, yaml_mark_t mark)
{
    return (struct place){stream->source->file, (unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

static struct place event_place(const struct stream *stream)
{
    return mark_place(stream, stream->event.start_mark);
}

PRINTF_LIKE(3, 4)
static _Noreturn void fail(const struct stream *stream, struct place place, const char *format, ...)
{
    char cause[256];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    const char *at = source_position(stream->source, place);
    source_blame_typography(stream->ctx, stream->source, at);
    source_fail(stream->ctx, stream->source, at, loom_error_syntax, cause);
}

static bool mixes_indentation(const struct source *source)
{
    const size_t length = (size_t)(source->end - source->begin);
    return memchr(source->begin, '\t', length) && memmem(source->begin, length, "\n\t", 2) &&
           memmem(source->begin, length, "\n ", 2);
}

static _Noreturn void fail_yaml(const struct stream *stream)
{
    const yaml_parser_t *parser = &stream->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        ctx_fail(stream->ctx, loom_error_alloc, "out of memory");
    if (parser->error == YAML_READER_ERROR && parser->problem_value == '\x1B')
        source_fail_character(stream->ctx, stream->source,
                              stream->source->begin + parser->problem_offset);
    if (parser->error == YAML_READER_ERROR)
        fail(stream, source_place(stream->source, stream->source->begin + parser->problem_offset),
             "not UTF-8 text: %s", parser->problem);
    const struct place place = mark_place(stream, parser->problem_mark);
    const char *at = source_position(stream->source, place);
    if (at < stream->source->end && *at == '`')
        fail(stream, place, "unexpected character '`'; remove any fence of Markdown");
    if (stream->has_mixed_indentation)
        fail(stream, place,
             "invalid YAML: %s; some lines are indented with tabs and others with spaces, and a "
             "tab counts as up to 8",
             parser->problem);
    if (!parser->context && strstr(parser->problem, "mapping values"))
        fail(stream, place, "invalid YAML: %s; check the indentation, and quote a value with ': '",
             parser->problem);
    if (!parser->context)
        fail(stream, place, "invalid YAML: %s", parser->problem);
    fail(stream, place, "invalid YAML: %s, %s that starts in line %u", parser->problem,
         parser->context, mark_place(stream, parser->context_mark).line);
}

static yaml_event_type_t next(struct stream *stream)
{
    ctx_spend(stream->ctx, 1);
    yaml_event_delete(&stream->event);
    if (!yaml_parser_parse(&stream->parser, &stream->event))
        fail_yaml(stream);
    if (stream->event.type == YAML_ALIAS_EVENT)
        fail(stream, event_place(stream), "YAML aliases are not supported; write the value out");
    return stream->event.type;
}

static bool scalar_is(const struct stream *stream, const char *text)
{
    return stream->event.type == YAML_SCALAR_EVENT &&
           stream->event.data.scalar.length == strlen(text) &&
           memcmp(stream->event.data.scalar.value, text, stream->event.data.scalar.length) == 0;
}

static bool at_null(const struct stream *stream)
{
    return scalar_is(stream, "") || scalar_is(stream, "~") || scalar_is(stream, "null");
}

static struct scalar event_scalar(const struct stream *stream)
{
    const size_t length = stream->event.data.scalar.length;
    char *text = SCRATCH(stream->ctx, char, length);
    memcpy(text, stream->event.data.scalar.value, length);
    return (struct scalar){text, length, event_place(stream)};
}

struct scalar stream_read_string(struct stream *stream, const char *key)
{
    if (next(stream) != YAML_SCALAR_EVENT)
        fail(stream, event_place(stream), "the value of '%s' must be in quotes", key);
    return event_scalar(stream);
}

static struct scalar read_string(struct stream *stream, int key)
{
    return stream_read_string(stream, key_name(key));
}

struct place stream_open_mapping(struct stream *stream, const char *what)
{
    if (next(stream) != YAML_MAPPING_START_EVENT)
        fail(stream, event_place(stream), "expected %s", what);
    return event_place(stream);
}

struct scalar stream_read_key(struct stream *stream)
{
    if (next(stream) == YAML_MAPPING_END_EVENT)
        return (struct scalar){0};
    if (stream->event.type != YAML_SCALAR_EVENT)
        fail(stream, event_place(stream), "expected a key");
    return event_scalar(stream);
}

void stream_open_list(struct stream *stream, const char *key)
{
    if (next(stream) != YAML_SEQUENCE_START_EVENT)
        fail(stream, event_place(stream), "the value of '%s' must be a list", key);
}

struct place stream_next_mapping(struct stream *stream, const char *what)
{
    if (next(stream) == YAML_SEQUENCE_END_EVENT)
        return (struct place){0};
    if (stream->event.type != YAML_MAPPING_START_EVENT)
        fail(stream, event_place(stream), "expected %s", what);
    return event_place(stream);
}

void stream_skip_value(struct stream *stream)
{
    int depth = 0;
    do {
        const yaml_event_type_t type = next(stream);
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (depth > LIMIT_NESTING)
            fail(stream, event_place(stream), "the value exceeds the nesting limit of %d",
                 LIMIT_NESTING);
    } while (depth > 0);
}

static bool event_flag(const struct stream *stream)
{
    if (scalar_is(stream, "1") || scalar_is(stream, "true"))
        return true;
    if (!scalar_is(stream, "0") && !scalar_is(stream, "false"))
        fail(stream, event_place(stream), "expected 0 or 1");
    return false;
}

/* Whether a list follows, rather than nothing. */
static bool open_list(struct stream *stream, int key)
{
    if (next(stream) != YAML_SEQUENCE_START_EVENT && !at_null(stream))
        fail(stream, event_place(stream), "the value of '%s' must be a list", key_name(key));
    return stream->event.type == YAML_SEQUENCE_START_EVENT;
}

static const struct outline *read_node(struct stream *stream);

static void read_value(struct stream *stream, int key, struct outline *node)
{
    if (key == KEY_CHILD) {
        next(stream);
        LIST_PUSH(stream->ctx, node->children, read_node(stream));
    } else if (key == TREE_SEQUENCE || key == TREE_SET) {
        for (const bool is_list = open_list(stream, key);
             is_list && next(stream) != YAML_SEQUENCE_END_EVENT;)
            LIST_PUSH(stream->ctx, node->children, read_node(stream));
    } else if (key == KEY_COINCIDENT) {
        for (const bool is_list = open_list(stream, key);
             is_list && next(stream) != YAML_SEQUENCE_END_EVENT;)
            LIST_PUSH(stream->ctx, node->coincident, event_flag(stream));
    } else if (key == KEY_PERMUTABLE) {
        next(stream);
        node->permutable = event_flag(stream);
    } else if (key == TREE_LEAF) {
        next(stream);
        if (!at_null(stream))
            fail(stream, event_place(stream), "a leaf has no value");
    } else if (key == KEY_CONTRACTION) {
        node->contraction = read_string(stream, key);
    } else if (key == KEY_OPTIONS) {
        node->options = read_string(stream, key);
    } else {
        node->value = read_string(stream, key);
    }
}

static int event_key(const struct stream *stream)
{
    if (stream->event.type != YAML_SCALAR_EVENT)
        fail(stream, event_place(stream), "expected a key");
    const char initial = (char)*stream->event.data.scalar.value;
    for (int key = 0; key < N_KEYS; key++)
        if (*key_name(key) == initial && scalar_is(stream, key_name(key)))
            return key;
    if (stream->depth == 1 && (scalar_is(stream, "function") || scalar_is(stream, "statements")))
        fail(stream, event_place(stream),
             "this key belongs at the top of a kernel file, which needs a target (--target)");
    fail(stream, event_place(stream),
         "unknown key '%.40s'; a node has one of domain, schedule, sequence, set, filter, context, "
         "guard, mark, extension and expansion",
         (const char *)stream->event.data.scalar.value);
}

static bool key_suits(int key, enum tree_kind kind)
{
    if (key == KEY_CHILD)
        return kind != TREE_LEAF && kind != TREE_SEQUENCE && kind != TREE_SET;
    return kind == (key == KEY_CONTRACTION ? TREE_EXPANSION : TREE_BAND);
}

static void check_keys(const struct stream *stream, const struct outline *node,
                       const struct place *keys)
{
    for (int key = KEY_CHILD; key < N_KEYS; key++) {
        if (!keys[key].line || key_suits(key, node->kind))
            continue;
        if (!keys[node->kind].line)
            fail(stream, keys[key], "the node has '%s', but no key that says what kind it is",
                 key_name(key));
        fail(stream, keys[key], "a %s node has no '%s'", tree_kind_name(node->kind), key_name(key));
    }
    if (node->kind == TREE_EXPANSION && !node->contraction.text)
        fail(stream, node->place, "an expansion node needs a 'contraction'");
}

/* The current event starts the node. */
static const struct outline *read_node(struct stream *stream)
{
    struct outline *node = SCRATCH(stream->ctx, struct outline, 1);
    *node = (struct outline){.kind = TREE_LEAF, .place = event_place(stream)};
    if (at_null(stream) || scalar_is(stream, "leaf"))
        return node;
    if (stream->event.type != YAML_MAPPING_START_EVENT)
        fail(stream, node->place, "expected a node, written as key: value with a space between");
    /* A leaf that is spelled out does not count; tree_make has the exact test. */
    if (stream->depth++ > LIMIT_TREE_DEPTH) {
        ctx_error(stream->ctx, loom_error_limit, "the tree exceeds the depth limit of %d nodes",
                  LIMIT_TREE_DEPTH);
        place_unwind(stream->ctx, node->place);
    }
    struct place keys[N_KEYS] = {0};
    while (next(stream) != YAML_MAPPING_END_EVENT) {
        const int key = event_key(stream);
        const struct place place = event_place(stream);
        if (keys[key].line)
            fail(stream, place, "the key '%s' appears twice in one node", key_name(key));
        if (key < KEY_CHILD && keys[node->kind].line)
            fail(stream, place, "one node cannot have both '%s' and '%s'; put one under 'child'",
                 key_name((int)node->kind), key_name(key));
        if (key < KEY_CHILD) {
            node->kind = (enum tree_kind)key;
            node->place = place;
        }
        keys[key] = place;
        read_value(stream, key, node);
    }
    check_keys(stream, node, keys);
    stream->depth--;
    return node;
}

struct stream *stream_open(loom_ctx *ctx, struct source *source)
{
    const bool is_mixed = mixes_indentation(source);
    const char *yaml = yaml_text_prepare(ctx, source);
    const size_t length = (size_t)(source->end - source->begin);

    struct stream *stream = SCRATCH(ctx, struct stream, 1);
    *stream = (struct stream){.ctx = ctx, .source = source, .has_mixed_indentation = is_mixed};
    if (!yaml_parser_initialize(&stream->parser))
        ctx_fail(ctx, loom_error_alloc, "out of memory");
    ctx_defer(ctx, stream, close_stream);
    yaml_parser_set_encoding(&stream->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&stream->parser, (const unsigned char *)yaml, length);

    next(stream);
    if (next(stream) != YAML_DOCUMENT_START_EVENT)
        fail(stream, (struct place){source->file, 1, 1}, "the input is empty");
    return stream;
}

const struct outline *stream_read_tree(struct stream *stream)
{
    next(stream);
    return read_node(stream);
}

void stream_read_end(struct stream *stream)
{
    next(stream);
    if (next(stream) != YAML_STREAM_END_EVENT)
        fail(stream, event_place(stream), "the input holds more than one YAML document");
}

const struct outline *outline_read(loom_ctx *ctx, struct source *source)
{
    struct stream *stream = stream_open(ctx, source);
    const struct outline *root = stream_read_tree(stream);
    stream_read_end(stream);
    return root;
}
