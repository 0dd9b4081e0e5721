#include "formats/matrices.h"

#include <limits.h>

#include "base/limits.h"
#include "schedule/algebra.h"
#include "set/project.h"
#include "text/lexer.h"
#include "text/read_set.h"

enum { MAX_COLUMNS = LIMIT_PARAMETERS + 3 * LIMIT_DIMENSIONS + 2 };

/* What a union is read as. */
struct role {
    const struct columns *columns; /* NULL for the context */
    bool is_scattering;
    size_t n_in;
};

/* A row has its kind, then these columns in this order, then its constant. */
struct header {
    size_t n_out, n_in, n_local, n_params;
    size_t n_rows, n_columns;
    bool is_long; /* the file gives the four counts */
    struct span line;
};

static struct header read_header(struct span *text)
{
    static const char what[] = "a matrix header, ROWS COLUMNS or ROWS COLUMNS OUT IN LOCAL PARAMS";
    struct header header = {.line = span_line(text, what)};
    struct span line = header.line;
    size_t n = 0;
    for (struct span rest = line; span_starts_with_integer(span_next_word(&rest));)
        n++;
    if (n == 0)
        span_fail_expected(line, what);
    if (n != 2 && n != 6)
        span_fail(line, "expected %s, but the line has %zu numbers", what, n);
    header.n_rows = (size_t)span_count(&line, "the number of rows", INT_MAX);
    header.n_columns = (size_t)span_count(&line, "the number of columns", MAX_COLUMNS);
    if (header.n_columns < 2)
        span_fail(header.line, "a matrix has at least 2 columns: the kind and the constant");
    header.is_long = n == 6;
    if (!header.is_long)
        return header;
    header.n_out = (size_t)span_count(&line, "the number of outputs", LIMIT_DIMENSIONS);
    header.n_in = (size_t)span_count(&line, "the number of inputs", LIMIT_DIMENSIONS);
    header.n_local = (size_t)span_count(&line, "the number of locals", LIMIT_DIMENSIONS);
    header.n_params = (size_t)span_count(&line, "the number of parameters", LIMIT_PARAMETERS);
    const size_t sum = header.n_out + header.n_in + header.n_local + header.n_params + 2;
    if (sum != header.n_columns)
        span_fail(header.line,
                  "the header gives %zu columns, but OUT + IN + LOCAL + PARAMS + 2 is %zu",
                  header.n_columns, sum);
    return header;
}

static void check_inputs(struct span where, struct role role, size_t n_in)
{
    if (n_in != role.n_in && role.is_scattering)
        span_fail(where, "the scattering has %zu inputs, but the statement has %zu iterators", n_in,
                  role.n_in);
    if (n_in != role.n_in)
        span_fail(where, "only a scattering has inputs");
}

/* Fills in the counts of a short header, and checks those of a long one. */
static void lay_out(struct header *header, struct role role)
{
    const size_t n_variables = header->n_columns - 2;
    if (!role.columns) {
        if (header->n_out + header->n_in > 0)
            span_fail(header->line, "a context has no outputs or inputs, only parameters");
        header->n_params = n_variables - header->n_local;
        if (header->n_params > LIMIT_PARAMETERS)
            span_fail(header->line, "the context exceeds the limit of %d parameters",
                      LIMIT_PARAMETERS);
        return;
    }
    const size_t n_params = role.columns->named.n;
    if (header->is_long) {
        if (header->n_params != n_params)
            span_fail(header->line, "the matrix has %zu parameters, but the context has %zu",
                      header->n_params, n_params);
        check_inputs(header->line, role, header->n_in);
        return;
    }
    if (n_variables < role.n_in + n_params)
        span_fail(header->line, "%zu columns are too few for %zu iterators and %zu parameters",
                  header->n_columns, role.n_in, n_params);
    header->n_in = role.n_in;
    header->n_params = n_params;
    header->n_out = n_variables - role.n_in - n_params;
    if (header->n_out > LIMIT_DIMENSIONS)
        span_fail(header->line, "the matrix exceeds the limit of %d dimensions", LIMIT_DIMENSIONS);
}

static const struct var *column_var(loom_ctx *ctx, const struct header *header, struct role role,
                                    size_t column)
{
    const size_t first_param = header->n_out + header->n_in + header->n_local;
    if (column >= first_param)
        return role.columns ? role.columns->named.vars[column - first_param]
                            : var_local(ctx, column - first_param);
    return var_local(ctx, role.columns ? column : header->n_params + column);
}

static struct span next_row(struct span *text, const struct header *header)
{
    const struct span row = span_line(text, "a row of the matrix");
    struct span rest = row;
    size_t n = 0;
    for (; span_has_more(&rest) && n <= header->n_columns; n++)
        if (!span_starts_with_integer(span_next_word(&rest)))
            return row;
    if (n != header->n_columns)
        span_fail(row, "the row has %zu numbers, but the header in line %u gives %zu columns",
                  span_count_words(row), source_place(text->source, header->line.at).line,
                  header->n_columns);
    return row;
}

static struct con read_row(struct span row, const struct header *header, struct role role)
{
    static const char what[] = "an integer in a row of the matrix";
    loom_ctx *ctx = row.ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct span start = row;
    const num kind = span_integer(&row, what);
    if (kind != 0 && kind != 1)
        span_fail(start, "a row starts with 0 for an equality, or 1 for an inequality");
    LIST(struct term) terms = {0};
    ctx_spend(ctx, 1 + header->n_columns / 16);
    for (size_t c = 0; c < header->n_columns - 2; c++) {
        const num coef = span_integer(&row, what);
        if (coef != 0)
            LIST_PUSH(ctx, terms, (struct term){column_var(ctx, header, role, c), coef});
    }
    const struct aff aff = aff_from_terms(ctx, terms.at, terms.n, span_integer(&row, what));
    arena_release(&ctx->scratch, mark);
    return kind == 0 ? con_eq(aff) : con_ge(aff);
}

static struct polyhedra read_matrix(struct span *text, struct role role)
{
    loom_ctx *ctx = text->ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct header header = read_header(text);
    lay_out(&header, role);
    con_list cons = {0};
    for (size_t i = 0; i < header.n_rows; i++)
        LIST_PUSH(ctx, cons, read_row(next_row(text, &header), &header, role));
    struct polyhedra matrix = {set_from_conj(ctx, conj_make(ctx, cons.at, cons.n)),
                               role.columns ? header.n_out : header.n_params, header.n_in,
                               header.line};
    arena_release(&ctx->scratch, mark);
    if (header.n_local > 0)
        matrix.set =
            set_project(ctx, matrix.set, LEVEL_LOCAL + (uint32_t)(matrix.n_out + matrix.n_in));
    return matrix;
}

static size_t read_part_count(struct span *text)
{
    struct span rest = *text;
    struct span line = span_line(&rest, "a matrix");
    const struct span start = line;
    if (!span_starts_with_integer(span_next_word(&line)) ||
        span_starts_with_integer(span_next_word(&line)))
        return 1;
    const int n = span_count_line(text, "the number of matrices");
    if (n == 0)
        span_fail(start, "a union has at least one matrix");
    return (size_t)n;
}

static const struct relation *read_braces(struct span *text)
{
    struct lexer lexer = {.ctx = text->ctx, .source = text->source, .begin = text->source->begin};
    lexer.next = text->at;
    while (span_has_more(text) && *text->at++ != '}')
        continue;
    lexer.end = text->at;
    lexer_advance(&lexer);
    const struct relation *relation = read_relation(&lexer, RELATION_EITHER);
    read_end(&lexer);
    return relation;
}

static size_t position_in(struct params params, const struct var *var)
{
    size_t k = 0;
    while (k < params.n && params.vars[k] != var)
        k++;
    return k;
}

static bool has_all(struct params params, struct params wanted)
{
    for (size_t k = 0; k < wanted.n; k++)
        if (position_in(params, wanted.vars[k]) == params.n)
            return false;
    return true;
}

/* The names under which a set in isl's notation knows the file's parameters. */
static struct params names_in_use(struct span where, struct params own,
                                  const struct columns *columns)
{
    if (has_all(columns->notation, own))
        return columns->notation;
    if (own.n == columns->named.n)
        return own;
    if (!has_all(columns->named, own))
        span_fail(where, "this has %zu parameters, but the context has %zu", own.n,
                  columns->named.n);
    return columns->named;
}

/* Sets *declared to its parameters. */
static struct polyhedra read_notation(struct span *text, struct role role, struct params *declared)
{
    loom_ctx *ctx = text->ctx;
    const struct span start = *text;
    const struct relation *relation = read_braces(text);
    if (relation->n > 1 || (relation->n == 0 && role.columns))
        span_fail(start, "expected a set or map over one tuple");
    const struct relation_part part =
        relation->n ? relation->parts[0] : (struct relation_part){.set = set_empty(ctx)};
    if (!role.columns && tuple_size(part.out) > 0)
        span_fail(start, "a context has only parameters, as in [n] -> { : n > 0 }");
    check_inputs(start, role, tuple_size(part.in));

    *declared = relation_params(relation);
    const struct params names =
        role.columns ? names_in_use(start, *declared, role.columns) : *declared;
    const size_t n_vars = param_count(ctx);
    struct aff *values = aff_variables(ctx, LEVEL_PARAM, n_vars);
    for (size_t k = 0; k < names.n; k++)
        values[names.vars[k]->level - LEVEL_PARAM] =
            aff_var(ctx, role.columns ? role.columns->named.vars[k] : var_local(ctx, k));
    const struct set *set = locals_swap(ctx, part.set, role.n_in, tuple_size(part.out));
    return (struct polyhedra){set_substitute(ctx, set, subst_levels(LEVEL_PARAM, n_vars, values)),
                              role.columns ? tuple_size(part.out) : names.n, role.n_in, start};
}

static struct polyhedra read_union(struct span *text, struct role role, struct params *declared)
{
    if (span_has_more(text) && (*text->at == '[' || *text->at == '{'))
        return read_notation(text, role, declared);
    const size_t n = read_part_count(text);
    struct polyhedra whole = read_matrix(text, role);
    if (n == 1)
        return whole;
    conj_list parts = {0};
    for (size_t i = 0; i < n; i++) {
        const struct polyhedra matrix = i == 0 ? whole : read_matrix(text, role);
        if (matrix.n_out != whole.n_out)
            span_fail(matrix.start, "this part of the union has %zu dimensions, and the first %zu",
                      matrix.n_out, whole.n_out);
        for (size_t p = 0; p < matrix.set->n; p++)
            LIST_PUSH(text->ctx, parts, matrix.set->parts[p]);
        set_check_size(text->ctx, parts.n);
    }
    whole.set = set_make(text->ctx, parts.at, parts.n);
    return whole;
}

struct polyhedra read_context(struct span *text, struct columns *columns)
{
    return read_union(text, (struct role){0}, &columns->notation);
}

struct polyhedra read_domain(struct span *text, const struct columns *columns)
{
    return read_union(text, (struct role){columns, false, 0}, &(struct params){0});
}

struct polyhedra read_scattering(struct span *text, const struct columns *columns, size_t depth)
{
    return read_union(text, (struct role){columns, true, depth}, &(struct params){0});
}

void skip_union(struct span *text)
{
    for (size_t n = read_part_count(text); n > 0; n--) {
        const struct header header = read_header(text);
        for (size_t i = 0; i < header.n_rows; i++)
            next_row(text, &header);
    }
}
