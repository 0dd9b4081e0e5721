/* The YAML layer of a schedule tree: its nodes, with their strings still unread. */
#ifndef LOOM_TEXT_OUTLINE_H
#define LOOM_TEXT_OUTLINE_H

#include "schedule/tree.h"
#include "text/source.h"

struct scalar {
    const char *text; /* NULL if the key is absent */
    size_t length;
    struct place place;
};

/* In scratch memory. */
struct outline {
    enum tree_kind kind;
    struct place place;  /* of the key that gives the kind */
    struct scalar value; /* of that key */
    struct scalar contraction, options;
    bool permutable;
    LIST(bool) coincident;
    LIST(const struct outline *) children; /* an absent child is a leaf */
};

/*
 * Replaces *source by a text with the same lines, to which the places refer. The scratch memory
 * that this takes must stay until the boundary is left.
 */
const struct outline *outline_read(loom_ctx *ctx, struct source *source);

/* For a document that holds a tree among other things. Each call reads what comes next. */
struct stream;

/* Treats *source as outline_read does. */
struct stream *stream_open(loom_ctx *ctx, struct source *source);
/* Fails, saying that what was expected, unless a mapping starts. Returns its place. */
struct place stream_open_mapping(struct stream *stream, const char *what);
/* Its text is NULL at the end of the mapping. */
struct scalar stream_read_key(struct stream *stream);
struct scalar stream_read_string(struct stream *stream, const char *key);
void stream_open_list(struct stream *stream, const char *key);
/* As stream_open_mapping, in a list. The place has line 0 at the end of the list. */
struct place stream_next_mapping(struct stream *stream, const char *what);
void stream_skip_value(struct stream *stream);
const struct outline *stream_read_tree(struct stream *stream);
void stream_read_end(struct stream *stream);

#endif
