#include "front/read.h"

#include "front/parse.h"
#include "front/script.h"
#include "front/syntax.h"
#include "text/read_tree.h"

enum { KEY_FUNCTION, KEY_STATEMENTS, KEY_SCHEDULE, KEY_ARRAYS, KEY_DECLARE, KEY_TRANSFORM, N_KEYS };

static const char key_names[N_KEYS][sizeof "statements"] = {"function", "statements", "schedule",
                                                            "arrays",   "declare",    "transform"};

struct entry {
    struct scalar head, body;
};

typedef LIST(struct entry) entry_list;

/* The file with its strings still unread, since the keys may come in any order. */
struct document {
    struct scalar function, declarations, transform;
    entry_list entries, arrays;
    const struct outline *schedule;
};

static void read_entries(loom_ctx *ctx, struct stream *stream, const char *what,
                         entry_list *entries)
{
    stream_open_mapping(stream, what);
    for (struct scalar head; (head = stream_read_key(stream)).text;) {
        const char *key = id_in_store(ctx, head.text, head.length)->name;
        LIST_PUSH(ctx, *entries, (struct entry){head, stream_read_string(stream, key)});
    }
}

static struct document read_document(loom_ctx *ctx, struct source *source)
{
    struct stream *stream = stream_open(ctx, source);
    const struct place start = stream_open_mapping(
        stream, "a kernel file, with the keys function, statements and schedule");
    struct document document = {0};
    bool seen[N_KEYS] = {0};
    for (struct scalar word; (word = stream_read_key(stream)).text;) {
        const char *name = id_in_store(ctx, word.text, word.length)->name;
        int key = 0;
        while (key < N_KEYS && strcmp(name, key_names[key]) != 0)
            key++;
        if (key == N_KEYS)
            place_fail(
                ctx, word.place,
                "unknown key '%.40s'; a kernel file has function, arrays, declare, statements, "
                "schedule and transform",
                name);
        if (seen[key])
            place_fail(ctx, word.place, "the key '%s' appears twice", name);
        seen[key] = true;
        if (key == KEY_FUNCTION)
            document.function = stream_read_string(stream, name);
        else if (key == KEY_TRANSFORM)
            document.transform = stream_read_string(stream, name);
        else if (key == KEY_DECLARE)
            document.declarations = stream_read_string(stream, name);
        else if (key == KEY_STATEMENTS)
            read_entries(ctx, stream, "statements, each on its own line, as in S[i]: A[i] = 0;",
                         &document.entries);
        else if (key == KEY_ARRAYS)
            read_entries(ctx, stream, "arrays, each on its own line, as in A: device",
                         &document.arrays);
        else
            document.schedule = stream_read_tree(stream);
    }
    stream_read_end(stream);
    for (int key = 0; key < KEY_ARRAYS; key++)
        if (!seen[key])
            place_fail(ctx, start, "the kernel file has no '%s'", key_names[key]);
    return document;
}

static bool brings_in(const struct tree *node, const struct tuple *statement)
{
    const bool is_source =
        node->kind == TREE_DOMAIN || node->kind == TREE_EXTENSION || node->kind == TREE_EXPANSION;
    for (size_t i = 0; is_source && i < node->relation->n; i++)
        if (node->relation->parts[i].out == statement)
            return true;
    for (size_t i = 0; i < node->n_children; i++)
        if (brings_in(node->children[i], statement))
            return true;
    return false;
}

loom_kernel *read_kernel(loom_ctx *ctx, struct source source, script *steps)
{
    const struct document document = read_document(ctx, &source);
    if (document.transform.text)
        read_script(ctx, &source, document.transform, steps);
    const struct lexer function = c_lexer_open(ctx, &source, document.function);
    struct signature signature = parse_signature(function, document.arrays.n);
    struct array_entry *arrays = SCRATCH(ctx, struct array_entry, document.arrays.n);
    for (size_t i = 0; i < document.arrays.n; i++)
        arrays[i] = (struct array_entry){c_lexer_open(ctx, &source, document.arrays.at[i].head),
                                         c_lexer_open(ctx, &source, document.arrays.at[i].body)};

    parse_arrays(&signature, function, arrays, document.arrays.n);
    struct builder builder = builder_start(ctx, signature);
    if (document.declarations.text)
        parse_declarations(&(struct parser){c_lexer_open(ctx, &source, document.declarations),
                                            &signature, .builder = &builder});
    for (size_t i = 0; i < document.entries.n; i++) {
        const struct entry *entry = &document.entries.at[i];
        const struct lexer head = c_lexer_open(ctx, &source, entry->head);
        const struct statement statement =
            parse_statement(&builder, head, c_lexer_open(ctx, &source, entry->body));
        if (kernel_statement(&builder.kernel, statement.tuple))
            lexer_fail(&head, head.at, "the statement '%.40s' already has a body",
                       tuple_name(statement.tuple));
        builder_set_statement(&builder, statement);
    }
    loom_kernel *kernel =
        builder_finish(&builder, tree_from_outline(ctx, &source, document.schedule));
    for (size_t i = 0; i < kernel->n_statements; i++)
        if (!brings_in(kernel->schedule, kernel->statements[i].tuple))
            place_fail(ctx, kernel->statements[i].place, "the schedule has no statement '%s'",
                       tuple_name(kernel->statements[i].tuple));
    return kernel;
}
