/* The .cloog format. */
#include "formats/scop.h"

/* Files have remarks without a # before their flags and the count of scatterings. */
static bool find_number(struct span *text)
{
    while (span_has_more(text) && !span_starts_with_integer(*text))
        span_next_line(text);
    return text->at < text->end;
}

/* Reads a block of n names. False if it asks for the defaults; otherwise *line has them. */
static bool open_names(struct span *text, size_t n, const char *what, struct span *line)
{
    find_number(text);
    if (span_count_line(text, what) == 0 || n == 0)
        return false;
    *line = span_line(text, "a line of names");
    return true;
}

static void read_statements(struct scop *scop, struct span *text)
{
    size_t max_depth = 0;
    for (int n = span_count_line(text, "the number of statements"); n > 0; n--) {
        const struct polyhedra domain = read_domain(text, &scop->columns);
        const struct span unused = span_line(text, "the line 0 0 0 that ends a statement");
        if (span_count_words(unused) != 3 || !span_starts_with_integer(unused))
            span_fail(unused, "expected the line 0 0 0 that ends statement %zu",
                      scop->statements.n + 1);
        LIST_PUSH(scop->ctx, scop->statements, {domain, {.set = set_universe(scop->ctx)}});
        max_depth = domain.n_out > max_depth ? domain.n_out : max_depth;
    }
    struct span line;
    if ((max_depth > 0 || find_number(text)) &&
        open_names(text, max_depth, "the flag for the names of the iterators", &line)) {
        scop->iterator_names = scop_read_names(scop, &line, max_depth, "iterators");
        scop->n_iterator_names = max_depth;
    }
}

static void read_scatterings(struct scop *scop, struct span *text)
{
    if (!find_number(text))
        return;
    const struct span start = *text;
    const size_t n = (size_t)span_count_line(text, "the number of scatterings");
    if (n == 0)
        return;
    if (n != scop->statements.n)
        span_fail(start, "there are %zu scatterings for %zu statements; give one for each, or none",
                  n, scop->statements.n);
    struct scop_statement *statements = scop->statements.at;
    for (size_t i = 0; i < n; i++) {
        const struct polyhedra scattering =
            read_scattering(text, &scop->columns, statements[i].domain.n_out);
        statements[i].scattering = scattering;
        if (scattering.n_out != statements[0].scattering.n_out)
            span_fail(scattering.start,
                      "the scattering of statement %zu has %zu dimensions, and the first has %zu; "
                      "pad the shorter with zeros",
                      i + 1, scattering.n_out, statements[0].scattering.n_out);
    }
    const size_t length = statements[0].scattering.n_out;
    struct span line;
    if (find_number(text) &&
        open_names(text, length, "the flag for the names of the scattering", &line)) {
        scop->time_names = scop_read_names(scop, &line, length, "scattering dimensions");
        scop->n_time_names = length;
    }
}

void read_cloog_file(struct scop *scop, struct span text)
{
    scop->notes.is_fortran = *span_line(&text, "the language, c or f").at == 'f';
    const struct polyhedra context = read_context(&text, &scop->columns);
    struct span line;
    const bool is_named =
        open_names(&text, context.n_out, "the flag for the names of the parameters", &line);
    scop_set_context(scop, context, is_named ? &line : NULL);
    read_statements(scop, &text);
    read_scatterings(scop, &text);

    loom_scop_statement *statements = SCOP_ARRAY(scop, loom_scop_statement, scop->statements.n);
    for (size_t i = 0; i < scop->statements.n; i++)
        statements[i] = (loom_scop_statement){0};
    scop->notes.statements = statements;
    scop->notes.n_statements = scop->statements.n;
}
