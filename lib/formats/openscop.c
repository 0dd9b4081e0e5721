/* The OpenScop format. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "formats/scop.h"
#include "text/lexer.h"

enum { MAX_TAG = 64, LOOP_OPENMP = 1, LOOP_VECTOR = 4, LOOP_DIRECTIVE = 8 };

struct extension {
    struct span name, contents;
};

bool find_openscop(struct span *text)
{
    static const char tag[] = "<OpenScop>";
    struct span rest = *text;
    if (!memmem(rest.at, span_length(rest), tag, strlen(tag)))
        return false;
    for (; span_has_more(&rest); span_next_line(&rest))
        if (span_starts_with(rest, tag)) {
            *text = rest;
            return true;
        }
    return false;
}

/* A closing tag in a comment line does not count. */
static const char *find_closing(struct span text, const char *tag)
{
    for (bool starts_line = false; text.at < text.end; text.at++) {
        if (starts_line && *text.at == '#' && !span_has_more(&text))
            break;
        if (*text.at == '<' && span_starts_with(text, tag))
            return text.at;
        starts_line = is_line_break(*text.at) || (starts_line && is_blank(*text.at));
    }
    return NULL;
}

static struct extension read_extension(struct span *text, const char *what)
{
    if (!span_has_more(text) || *text->at != '<' || span_starts_with(*text, "</"))
        span_fail_expected(*text, what);
    const struct span start = *text;
    struct extension extension = {*text, *text};
    struct span *name = &extension.name;
    name->end = ++name->at;
    while (name->end < text->end && *name->end != '>' && !is_blank(*name->end))
        name->end++;
    if (name->end == text->end || *name->end != '>' || span_length(*name) > MAX_TAG)
        span_fail_expected(start, what);
    char closing[MAX_TAG + sizeof "</>"];
    (void)snprintf(closing, sizeof closing, "</%.*s>", (int)span_length(*name), name->at);
    extension.contents.at = name->end + 1;
    extension.contents.end = find_closing(extension.contents, closing);
    if (!extension.contents.end)
        span_fail(start, "this tag has no %s", closing);
    text->at = extension.contents.end + strlen(closing);
    return extension;
}

/* The lines of a body, without the file's comments. A # in a literal belongs to the body. */
static const char *read_body_text(const struct scop *scop, struct span text)
{
    char *body = SCOP_ARRAY(scop, char, span_length(text) + 1);
    size_t n = 0;
    while (span_has_more(&text)) {
        if (n > 0)
            body[n++] = '\n';
        char quote = 0;
        for (bool is_escaped = false;
             text.at < text.end && !is_line_break(*text.at) && (quote || *text.at != '#');) {
            const char c = body[n++] = *text.at++;
            if (!is_escaped && (quote ? c == quote : c == '"' || c == '\''))
                quote = (char)(quote ? 0 : c);
            is_escaped = !is_escaped && c == '\\';
        }
        while (is_blank(body[n - 1]))
            n--;
    }
    body[n] = '\0';
    return body;
}

static loom_scop_statement read_body(const struct scop *scop, struct span text, size_t depth)
{
    span_has_more(&text);
    const struct span start = text;
    const size_t n = (size_t)span_count(&text, "the number of iterators", LIMIT_DIMENSIONS);
    if (n > depth)
        span_fail(start, "the body has %zu iterators, but the domain has only %zu", n, depth);
    struct span names = n > 0 ? span_line(&text, "the names of the iterators") : text;
    const char *const *iterators = scop_read_names(scop, &names, n, "iterators");
    return (loom_scop_statement){read_body_text(scop, text), n, iterators};
}

/* <extbody> starts with the places of the accesses in the body. */
static struct span past_accesses(struct span text)
{
    for (int n = span_count(&text, "the number of accesses", INT_MAX); n > 0; n--) {
        span_integer(&text, "the start of an access");
        span_integer(&text, "the length of an access");
    }
    return text;
}

static void warn_if_dropped(struct extension extension)
{
    const struct span name = extension.name;
    if ((span_is(name, "annotation") || span_is(name, "region")) && wants_warnings(name.ctx))
        place_warn(name.ctx, source_place(name.source, name.at - 1),
                   "<%.*s> is not supported, so its lines are left out of the code",
                   (int)span_length(name), name.at);
}

static struct scop_statement read_relations(const struct scop *scop, struct span *text)
{
    static const char what[] = "DOMAIN, SCATTERING, READ, WRITE or MAY_WRITE";
    struct scop_statement statement = {{.set = set_universe(scop->ctx)},
                                       {.set = set_universe(scop->ctx)}};
    struct span scattering = {0};
    bool has_domain = false;
    for (int n = span_count_line(text, "the number of relations of a statement"); n > 0; n--) {
        const struct span keyword = span_word(text, what);
        if (span_is(keyword, "DOMAIN") ? has_domain
                                       : span_is(keyword, "SCATTERING") && scattering.at)
            span_fail(keyword, "the statement has this relation twice");
        if (span_is(keyword, "DOMAIN")) {
            statement.domain = read_domain(text, &scop->columns);
            has_domain = true;
            continue;
        }
        if (span_is(keyword, "SCATTERING"))
            scattering = *text;
        else if (!span_is(keyword, "READ") && !span_is(keyword, "WRITE") &&
                 !span_is(keyword, "MAY_WRITE"))
            span_fail_expected(keyword, what);
        skip_union(text);
    }
    /* It needs the depth of the domain, which may come after it. */
    if (scattering.at)
        statement.scattering = read_scattering(&scattering, &scop->columns, statement.domain.n_out);
    return statement;
}

static loom_scop_statement read_statement(struct scop *scop, struct span *text)
{
    const struct scop_statement statement = read_relations(scop, text);
    LIST_PUSH(scop->ctx, scop->statements, statement);
    loom_scop_statement notes = {0};
    for (int n = span_count_line(text, "the number of extensions of a statement"); n > 0; n--) {
        const struct extension extension = read_extension(text, "an extension, such as <body>");
        if (span_is(extension.name, "body"))
            notes = read_body(scop, extension.contents, statement.domain.n_out);
        else if (span_is(extension.name, "extbody") && !notes.body)
            notes = read_body(scop, past_accesses(extension.contents), statement.domain.n_out);
        warn_if_dropped(extension);
    }
    return notes;
}

static const char *read_optional_line(const struct scop *scop, struct span *text, const char *what)
{
    const struct span line = span_line(text, what);
    return span_is(line, "(null)") ? NULL : scop_keep_text(scop, line);
}

static loom_scop_loop read_loop(const struct scop *scop, struct span *text)
{
    loom_scop_loop loop = {.name = scop_keep_text(scop, span_word(text, "the name of a loop"))};
    const int most = (int)(span_length(*text) / 2);
    loop.n_statements = (size_t)span_count(text, "the number of statements in a loop", most);
    int *numbers = SCOP_ARRAY(scop, int, loop.n_statements);
    for (size_t i = 0; i < loop.n_statements; i++)
        numbers[i] = span_count(text, "the number of a statement", INT_MAX);
    loop.statements = numbers;
    loop.private_names = read_optional_line(scop, text, "the private variables, or (null)");
    const int flags = span_count(text, "the bit mask of a loop", INT_MAX);
    loop.is_parallel = (flags & (LOOP_OPENMP | LOOP_DIRECTIVE)) != 0;
    loop.is_vector = (flags & LOOP_VECTOR) != 0;
    /* Newer writers have this line in every entry. */
    struct span ahead = *text;
    if (flags & LOOP_DIRECTIVE || span_is(span_next_line(&ahead), "(null)"))
        loop.directive = read_optional_line(scop, text, "the directive of a loop");
    return loop;
}

static void read_loops(struct scop *scop, struct span text)
{
    LIST(loom_scop_loop) loops = {0};
    for (int n = span_count(&text, "the number of loops", INT_MAX); n > 0; n--)
        LIST_PUSH(scop->ctx, loops, read_loop(scop, &text));
    loom_scop_loop *kept = SCOP_ARRAY(scop, loom_scop_loop, loops.n);
    for (size_t i = 0; i < loops.n; i++)
        kept[i] = loops.at[i];
    scop->notes.loops = kept;
    scop->notes.n_loops = loops.n;
}

static void read_coordinates(struct scop *scop, struct span text)
{
    enum { MAX_INDENTATION = 1024 };
    loom_scop *notes = &scop->notes;
    notes->source = scop_keep_text(scop, span_line(&text, "the name of a file"));
    notes->start_line = span_count(&text, "the start line", INT_MAX);
    notes->start_column = span_count(&text, "the start column", INT_MAX);
    span_has_more(&text);
    const struct span end = text;
    notes->end_line = span_count(&text, "the end line", INT_MAX);
    notes->end_column = span_count(&text, "the end column", INT_MAX);
    notes->indentation = span_count(&text, "the indentation", MAX_INDENTATION);
    if (notes->end_line < notes->start_line ||
        (notes->end_line == notes->start_line && notes->end_column < notes->start_column))
        span_fail(end, "the region ends before it starts");
}

static void read_scop_extensions(struct scop *scop, struct span *text)
{
    while (!span_has_more(text) || !span_starts_with(*text, "</OpenScop>")) {
        struct extension extension = read_extension(text, "an extension or </OpenScop>");
        if (span_is(extension.name, "scatnames")) {
            scop->n_time_names = span_count_words(extension.contents);
            scop->time_names = scop_read_names(scop, &extension.contents, scop->n_time_names,
                                               "scattering dimensions");
        } else if (span_is(extension.name, "loop")) {
            read_loops(scop, extension.contents);
        } else if (span_is(extension.name, "coordinates")) {
            read_coordinates(scop, extension.contents);
        }
        warn_if_dropped(extension);
    }
}

static void read_parameters(struct scop *scop, struct span *text)
{
    const struct span keyword = span_word(text, "CONTEXT");
    if (!span_is(keyword, "CONTEXT"))
        span_fail_expected(keyword, "CONTEXT");
    const struct polyhedra context = read_context(text, &scop->columns);
    if (span_count_line(text, "the flag for the names of the parameters") == 0) {
        scop_set_context(scop, context, NULL);
        return;
    }
    struct extension names = read_extension(text, "the names of the parameters in <strings>");
    span_has_more(&names.contents);
    scop_set_context(scop, context, span_is(names.name, "strings") ? &names.contents : NULL);
}

void read_openscop(struct scop *scop, struct span text)
{
    text.at += strlen("<OpenScop>");
    scop->notes.is_openscop = true;
    scop->notes.is_fortran = span_is(span_line(&text, "the language"), "FORTRAN");
    read_parameters(scop, &text);

    LIST(loom_scop_statement) statements = {0};
    for (int n = span_count_line(&text, "the number of statements"); n > 0; n--)
        LIST_PUSH(scop->ctx, statements, read_statement(scop, &text));
    loom_scop_statement *kept = SCOP_ARRAY(scop, loom_scop_statement, statements.n);
    for (size_t i = 0; i < statements.n; i++)
        kept[i] = statements.at[i];
    scop->notes.statements = kept;
    scop->notes.n_statements = statements.n;
    read_scop_extensions(scop, &text);
    text.at += strlen("</OpenScop>");
    if (find_openscop(&text))
        place_warn(scop->ctx, source_place(text.source, text.at),
                   "only the first scop of a file is read, so this one is left out");
}
