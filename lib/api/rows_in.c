/* Sets, relations and functions from coefficient rows. */
#include "api/handles.h"
#include "base/limits.h"
#include "num/val.h"
#include "schedule/mapping.h"
#include "set/project.h"

static void require(loom_ctx *ctx, bool condition, const char *message)
{
    if (!condition)
        ctx_fail(ctx, loom_error_invalid, "%s", message);
}

static const struct tuple *read_tuple(loom_ctx *ctx, const loom_tuple *tuple, unsigned depth)
{
    if (!tuple)
        return NULL;
    require(ctx, !tuple->id || tuple->id->ctx == ctx, "an id belongs to another context");
    if (!tuple->domain && !tuple->range)
        return tuple_flat(ctx, tuple->id, tuple->n);
    if (depth == LIMIT_NESTING)
        ctx_fail(ctx, loom_error_limit, "a tuple exceeds the nesting limit of %d", LIMIT_NESTING);
    require(ctx, tuple->domain && tuple->range && tuple->n == tuple->domain->n + tuple->range->n,
            "a nested tuple needs a domain and a range, whose sizes add up to its own");
    const struct tuple *domain = read_tuple(ctx, tuple->domain, depth + 1);
    return tuple_nested(ctx, tuple->id, domain, read_tuple(ctx, tuple->range, depth + 1));
}

struct column {
    struct aff value;
    unsigned floor_depth;
};

/* What the columns of one loom_rows stand for. */
struct layout {
    const struct tuple *in, *out;
    struct column *columns;
    size_t n_columns;
    size_t n_coordinates, n_existentials;
    struct params params;
};

static num entry(loom_ctx *ctx, const loom_matrix *matrix, size_t position)
{
    if (matrix->big && matrix->big[position])
        return val_to_num(ctx, matrix->big[position]);
    require(ctx, matrix->small, "an entry of a matrix is missing");
    return num_from_int(ctx, matrix->small[position]);
}

/* The row that starts at entry first. Only the first n_known columns may have a coefficient. */
static struct column read_row(loom_ctx *ctx, const struct layout *layout, const loom_matrix *matrix,
                              size_t first, size_t n_known)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    LIST(struct term) terms = {0};
    num constant = entry(ctx, matrix, first);
    unsigned depth = 0;
    ctx_spend(ctx, 1 + layout->n_columns / 16);
    for (size_t c = 1; c < layout->n_columns; c++) {
        const num coef = entry(ctx, matrix, first + c);
        if (coef == 0)
            continue;
        require(ctx, c < n_known, "a floor may use only the columns before its own");
        const struct column *column = &layout->columns[c];
        const struct form *form = column->value.form;
        for (size_t i = 0; i < form->n; i++)
            LIST_PUSH(ctx, terms,
                      (struct term){form->terms[i].var, num_mul(ctx, coef, form->terms[i].coef)});
        constant = num_add(ctx, constant, num_mul(ctx, coef, column->value.constant));
        depth = column->floor_depth > depth ? column->floor_depth : depth;
    }
    const struct column row = {aff_from_terms(ctx, terms.at, terms.n, constant), depth};
    arena_release(&ctx->scratch, mark);
    return row;
}

static struct column read_local(loom_ctx *ctx, struct layout *layout, const loom_matrix *locals,
                                size_t row)
{
    const size_t first = row * (layout->n_columns + 1);
    const num denominator = entry(ctx, locals, first + layout->n_columns);
    require(ctx, denominator >= 0, "the denominator of a floor is negative");
    if (denominator == 0) {
        if (layout->n_existentials == LIMIT_DIMENSIONS)
            ctx_fail(ctx, loom_error_limit, "a conjunction exceeds the limit of %d existentials",
                     LIMIT_DIMENSIONS);
        const struct var *var = var_local(ctx, layout->n_coordinates + layout->n_existentials++);
        return (struct column){aff_var(ctx, var), 0};
    }
    const struct column numerator =
        read_row(ctx, layout, locals, first, layout->n_columns - locals->n_rows + row);
    if (numerator.floor_depth == LIMIT_NESTING)
        ctx_fail(ctx, loom_error_limit, "floors exceed the nesting limit of %d", LIMIT_NESTING);
    return (struct column){aff_floor(ctx, numerator.value, denominator), numerator.floor_depth + 1};
}

/* Adds the parameters of rows to declared. */
static struct layout read_layout(loom_ctx *ctx, const loom_rows *rows, bool is_function,
                                 struct params declared)
{
    struct layout layout = {.in = read_tuple(ctx, rows->in, 0), .params = declared};
    layout.out = read_tuple(ctx, rows->out, 0);
    layout.n_coordinates = tuple_size(layout.in) + (is_function ? 0 : tuple_size(layout.out));
    if (rows->n_params > LIMIT_PARAMETERS || rows->locals.n_rows > LIMIT_PARAMETERS)
        ctx_fail(ctx, loom_error_limit, "the rows exceed the limit of %d parameters or locals",
                 LIMIT_PARAMETERS);
    layout.n_columns = 1 + rows->n_params + layout.n_coordinates + rows->locals.n_rows;
    layout.columns = SCRATCH(ctx, struct column, layout.n_columns);

    struct column *next = layout.columns + 1;
    const struct var **vars = SCRATCH(ctx, const struct var *, rows->n_params);
    for (size_t i = 0; i < rows->n_params; i++) {
        require(ctx, rows->params && loom_id_get_ctx(rows->params[i]) == ctx,
                "a parameter is NULL or belongs to another context");
        vars[i] = param_var(ctx, rows->params[i]);
        *next++ = (struct column){aff_var(ctx, vars[i]), 0};
    }
    bool *seen = params_flags(ctx, (struct params){0});
    for (size_t i = 0; i < rows->n_params; i++) {
        require(ctx, !seen[vars[i]->level - LEVEL_PARAM], "a parameter appears twice");
        seen[vars[i]->level - LEVEL_PARAM] = true;
    }
    layout.params = params_merge(ctx, declared, (struct params){rows->n_params, vars});
    for (size_t k = 0; k < layout.n_coordinates; k++)
        *next++ = (struct column){aff_var(ctx, var_local(ctx, k)), 0};
    for (size_t row = 0; row < rows->locals.n_rows; row++)
        *next++ = read_local(ctx, &layout, &rows->locals, row);
    return layout;
}

static const struct set *read_constraints(loom_ctx *ctx, const struct layout *layout,
                                          const loom_rows *rows)
{
    const size_t width = layout->n_columns;
    con_list cons = {0};
    for (size_t i = 0; i < rows->equalities.n_rows; i++)
        LIST_PUSH(ctx, cons,
                  con_eq(read_row(ctx, layout, &rows->equalities, i * width, width).value));
    for (size_t i = 0; i < rows->inequalities.n_rows; i++)
        LIST_PUSH(ctx, cons,
                  con_ge(read_row(ctx, layout, &rows->inequalities, i * width, width).value));
    const struct set *set = set_from_conj(ctx, conj_make(ctx, cons.at, cons.n));
    if (layout->n_existentials == 0)
        return set;
    return set_project(ctx, set, LEVEL_LOCAL + (uint32_t)layout->n_coordinates);
}

struct rows_call {
    const loom_rows *rows;
    size_t n;
    bool is_map;
};

static void *relation_from_rows(loom_ctx *ctx, const void *args)
{
    const struct rows_call *call = args;
    require(ctx, call->rows || call->n == 0, "the rows are NULL");
    part_list parts = {0};
    struct params params = {0};
    for (size_t i = 0; i < call->n; i++) {
        const loom_rows *rows = &call->rows[i];
        if (call->is_map)
            require(ctx, rows->in && rows->out, "a relation needs both tuples");
        else
            require(ctx, !rows->in, "a set has no input tuple");
        require(ctx, rows->values.n_rows == 0, "only a function has values");
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        const struct layout layout = read_layout(ctx, rows, false, params);
        const struct set *set = read_constraints(ctx, &layout, rows);
        params = layout.params;
        arena_release(&ctx->scratch, mark);
        LIST_PUSH(ctx, parts, (struct relation_part){layout.in, layout.out, set});
    }
    const struct relation *relation = relation_make(ctx, parts.at, parts.n, params);
    if (call->is_map)
        return wrap_union_map(ctx, relation);
    return wrap_set(ctx, relation);
}

loom_set *loom_set_from_rows(loom_ctx *ctx, const loom_rows *rows, size_t n)
{
    return handle_call(ctx, NULL, relation_from_rows, &(struct rows_call){rows, n, false});
}

loom_union_map *loom_union_map_from_rows(loom_ctx *ctx, const loom_rows *rows, size_t n)
{
    return handle_call(ctx, NULL, relation_from_rows, &(struct rows_call){rows, n, true});
}

static void read_values(loom_ctx *ctx, const struct layout *layout, const loom_rows *rows,
                        fraction_list *pieces)
{
    const size_t width = layout->n_columns;
    struct fraction_piece piece = {.in = layout->in, .domain = read_constraints(ctx, layout, rows)};
    if (rows->values.n_rows == 0)
        LIST_PUSH(ctx, *pieces, piece);
    for (; piece.member < rows->values.n_rows; piece.member++) {
        const size_t first = piece.member * (width + 1);
        piece.numerator = read_row(ctx, layout, &rows->values, first, width).value;
        piece.denominator = entry(ctx, &rows->values, first + width);
        require(ctx, piece.denominator > 0, "the denominator of a value must be positive");
        require(ctx, piece.numerator.form->level < LEVEL_LOCAL + layout->n_coordinates,
                "a value cannot use an existential");
        LIST_PUSH(ctx, *pieces, piece);
    }
}

static void *function_from_rows(loom_ctx *ctx, const void *args)
{
    const struct rows_call *call = args;
    require(ctx, call->rows || call->n == 0, "the rows are NULL");
    const struct tuple *out = tuple_flat(ctx, NULL, 1);
    fraction_list pieces = {0};
    struct params params = {0};
    for (size_t i = 0; i < call->n; i++) {
        const loom_rows *rows = &call->rows[i];
        require(ctx, rows->out && rows->values.n_rows == rows->out->n,
                "a function needs an output tuple, and a value for each of its coordinates");
        const struct layout layout = read_layout(ctx, rows, true, params);
        require(ctx, i == 0 || layout.out == out, "the pieces have different output tuples");
        out = layout.out;
        params = layout.params;
        read_values(ctx, &layout, rows, &pieces);
    }
    return wrap_pw_aff(ctx, mapping_make(ctx, out, pieces, params, (struct place){0}));
}

loom_pw_aff *loom_pw_aff_from_rows(loom_ctx *ctx, const loom_rows *rows, size_t n)
{
    return handle_call(ctx, NULL, function_from_rows, &(struct rows_call){rows, n, false});
}

struct members_call {
    const loom_tuple *out;
    loom_pw_aff *const *members;
};

static void *function_from_members(loom_ctx *ctx, const void *args)
{
    const struct members_call *call = args;
    require(ctx, call->out && (call->members || !call->out->n), "the tuple or the array is NULL");
    const struct tuple *out = read_tuple(ctx, call->out, 0);
    fraction_list pieces = {0};
    struct params params = {0};
    if (out->n == 0)
        LIST_PUSH(ctx, pieces, (struct fraction_piece){.domain = set_universe(ctx)});
    for (size_t k = 0; k < out->n; k++) {
        if (!call->members || !handle_shared_ctx(ctx, loom_pw_aff_get_ctx(call->members[k])))
            ctx_unwind(ctx);
        const struct mapping *member = mapping_of(ctx, call->members[k]);
        require(ctx, member->out->n == 1, "a member must have one output coordinate");
        for (size_t i = 0; i < member->n; i++)
            fractions_add(ctx, &pieces, member->parts[i].functions, k);
        params = params_merge(ctx, params, member->params);
    }
    return wrap_pw_aff(ctx, mapping_make(ctx, out, pieces, params, (struct place){0}));
}

loom_pw_aff *loom_pw_aff_from_members(loom_ctx *ctx, const loom_tuple *out,
                                      loom_pw_aff *const *members)
{
    loom_pw_aff *result =
        handle_call(ctx, NULL, function_from_members, &(struct members_call){out, members});
    for (size_t k = 0; out && members && k < out->n; k++)
        loom_pw_aff_free(members[k]);
    return result;
}
