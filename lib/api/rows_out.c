/* Sets, relations and functions as coefficient rows. */
#include <string.h>

#include "api/handles.h"
#include "num/val.h"
#include "schedule/mapping.h"

struct listing {
    loom_rows_visitor *visit;
    void *user;
    const struct relation *relation; /* or else */
    const struct mapping *mapping;
    loom_rows rows;
    size_t *param_columns; /* by level */
    size_t n_coordinates;
    LIST(const struct var *) floors; /* each after those inside it */
};

static const loom_tuple *export_tuple(loom_ctx *ctx, const struct tuple *tuple)
{
    if (!tuple)
        return NULL;
    loom_tuple *copy = SCRATCH(ctx, loom_tuple, 1);
    *copy = (loom_tuple){tuple->id, tuple->n, export_tuple(ctx, tuple->domain),
                         export_tuple(ctx, tuple->range)};
    return copy;
}

static void export_params(loom_ctx *ctx, struct listing *listing, struct params params)
{
    loom_id **ids = SCRATCH(ctx, loom_id *, params.n);
    listing->param_columns = SCRATCH(ctx, size_t, param_count(ctx));
    for (size_t i = 0; i < params.n; i++) {
        ids[i] = param_id(ctx, params.vars[i]);
        listing->param_columns[params.vars[i]->level - LEVEL_PARAM] = 1 + i;
    }
    listing->rows.n_params = params.n;
    listing->rows.params = ids;
}

/* floors.n if it is not among them. */
static size_t floor_position(const struct listing *listing, const struct var *floor)
{
    size_t position = 0;
    while (position < listing->floors.n && listing->floors.at[position] != floor)
        position++;
    return position;
}

static void gather_floors(loom_ctx *ctx, struct listing *listing, const struct form *form)
{
    for (size_t i = 0; form->floored && i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (!var->divisor || floor_position(listing, var) < listing->floors.n)
            continue;
        gather_floors(ctx, listing, var->numerator.form);
        LIST_PUSH(ctx, listing->floors, var);
    }
}

static size_t column(const struct listing *listing, const struct var *var)
{
    const size_t first_coordinate = 1 + listing->rows.n_params;
    if (var->divisor)
        return first_coordinate + listing->n_coordinates + floor_position(listing, var);
    if (var->level >= LEVEL_LOCAL)
        return first_coordinate + var->level - LEVEL_LOCAL;
    return listing->param_columns[var->level - LEVEL_PARAM];
}

/* A matrix that is being filled in. */
struct entries {
    int64_t *small;
    loom_val **big;
    size_t size;
};

static void free_val(void *val)
{
    loom_val_free(val);
}

static void set_entry(loom_ctx *ctx, struct entries *entries, size_t position, num value)
{
    if (num_to_int(value, &entries->small[position]))
        return;
    entries->small[position] = 0;
    if (!entries->big) {
        entries->big = SCRATCH(ctx, loom_val *, entries->size);
        for (size_t i = 0; i < entries->size; i++)
            entries->big[i] = NULL;
    }
    entries->big[position] = ctx_defer(ctx, val_from_num(ctx, value), free_val);
}

/* A row of the matrix. denominator is 0 if the rows have none. */
struct listinged_row {
    struct aff aff;
    num denominator;
};

typedef LIST(struct listinged_row) exported_rows;

static loom_matrix export_matrix(loom_ctx *ctx, const struct listing *listing, exported_rows rows)
{
    const size_t n_columns =
        1 + listing->rows.n_params + listing->n_coordinates + listing->floors.n;
    const size_t width = n_columns + (rows.n && rows.at[0].denominator);
    struct entries entries = {SCRATCH(ctx, int64_t, (rows.n * width)), NULL, rows.n * width};
    memset(entries.small, 0, entries.size * sizeof *entries.small);
    for (size_t r = 0; r < rows.n; r++) {
        const struct form *form = rows.at[r].aff.form;
        set_entry(ctx, &entries, r * width, rows.at[r].aff.constant);
        for (size_t i = 0; i < form->n; i++)
            set_entry(ctx, &entries, r * width + column(listing, form->terms[i].var),
                      form->terms[i].coef);
        if (width > n_columns)
            set_entry(ctx, &entries, r * width + n_columns, rows.at[r].denominator);
    }
    return (loom_matrix){rows.n, entries.small, entries.big};
}

static void add_row(loom_ctx *ctx, struct listing *listing, exported_rows *rows, struct aff aff,
                    num denominator)
{
    gather_floors(ctx, listing, aff.form);
    LIST_PUSH(ctx, *rows, (struct listinged_row){aff, denominator});
}

static void visit_conj(loom_ctx *ctx, struct listing *listing, const struct conj *conj,
                       const struct aff *values)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    exported_rows equalities = {0};
    exported_rows inequalities = {0};
    exported_rows outputs = {0};
    exported_rows locals = {0};
    ctx_spend(ctx, 1 + conj->n);
    listing->floors.n = listing->floors.capacity = 0;
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        add_row(ctx, listing, con.modulus == CON_GE ? &inequalities : &equalities,
                con.modulus > 0 ? aff_mod(ctx, con.aff, con.modulus) : con.aff, 0);
    }
    for (size_t k = 0; listing->mapping && k < listing->mapping->out->n; k++)
        add_row(ctx, listing, &outputs, values ? values[k] : aff_constant(ctx, 0), 1);
    for (size_t i = 0; i < listing->floors.n; i++)
        add_row(ctx, listing, &locals, listing->floors.at[i]->numerator,
                listing->floors.at[i]->divisor);

    listing->rows.locals = export_matrix(ctx, listing, locals);
    listing->rows.equalities = export_matrix(ctx, listing, equalities);
    listing->rows.inequalities = export_matrix(ctx, listing, inequalities);
    listing->rows.values = export_matrix(ctx, listing, outputs);
    if (listing->visit(&listing->rows, listing->user) != loom_stat_ok)
        ctx_fail(ctx, loom_error_callback, "the visitor of rows failed");
    arena_release(&ctx->scratch, mark);
}

static void visit_relation(loom_ctx *ctx, void *data)
{
    struct listing *listing = data;
    export_params(ctx, listing, relation_params(listing->relation));
    for (size_t i = 0; i < listing->relation->n; i++) {
        const struct relation_part *part = &listing->relation->parts[i];
        listing->rows.in = export_tuple(ctx, part->in);
        listing->rows.out = export_tuple(ctx, part->out);
        listing->n_coordinates = tuple_size(part->in) + tuple_size(part->out);
        if (part->set->n == 0)
            visit_conj(ctx, listing, conj_false(ctx), NULL);
        for (size_t j = 0; j < part->set->n; j++)
            visit_conj(ctx, listing, part->set->parts[j], NULL);
    }
}

/* The conjunctions of a domain may overlap, but pieces may not. */
static void visit_piece(loom_ctx *ctx, struct listing *listing, struct joint_piece piece)
{
    for (size_t j = 0; j < piece.domain->n; j++) {
        const struct set *fresh = set_from_conj(ctx, piece.domain->parts[j]);
        if (j)
            fresh = set_subtract(ctx, fresh, set_make(ctx, piece.domain->parts, j));
        for (size_t i = 0; i < fresh->n; i++)
            visit_conj(ctx, listing, fresh->parts[i], piece.values);
    }
}

static void visit_mapping(loom_ctx *ctx, void *data)
{
    struct listing *listing = data;
    const struct mapping *mapping = listing->mapping;
    export_params(ctx, listing, mapping->params);
    listing->rows.out = export_tuple(ctx, mapping->out);
    if (mapping->n == 0)
        visit_conj(ctx, listing, conj_false(ctx), NULL);
    for (size_t i = 0; i < mapping->n; i++) {
        const joint_list pieces = mapping_part_pieces(ctx, &mapping->parts[i], mapping->out->n);
        listing->rows.in = export_tuple(ctx, mapping->parts[i].in);
        listing->n_coordinates = tuple_size(mapping->parts[i].in);
        if (pieces.n == 0)
            visit_conj(ctx, listing, conj_false(ctx), NULL);
        for (size_t j = 0; j < pieces.n; j++)
            visit_piece(ctx, listing, pieces.at[j]);
    }
}

static loom_stat run_export(loom_ctx *ctx, const struct hold *subject, struct listing listing)
{
    if (!listing.visit) {
        ctx_error(ctx, loom_error_invalid, "the visitor is NULL");
        return loom_stat_error;
    }
    const bool done =
        ctx_try_on(ctx, subject, listing.mapping ? visit_mapping : visit_relation, &listing);
    return done ? loom_stat_ok : loom_stat_error;
}

loom_stat loom_set_foreach_rows(loom_set *set, loom_rows_visitor *visit, void *user)
{
    if (!set)
        return loom_stat_error;
    return run_export(set->ctx, &set->hold,
                      (struct listing){.visit = visit, .user = user, .relation = set->relation});
}

loom_stat loom_union_map_foreach_rows(loom_union_map *map, loom_rows_visitor *visit, void *user)
{
    if (!map)
        return loom_stat_error;
    return run_export(map->ctx, &map->hold,
                      (struct listing){.visit = visit, .user = user, .relation = map->relation});
}

loom_stat loom_pw_aff_foreach_rows(loom_pw_aff *function, loom_rows_visitor *visit, void *user)
{
    if (!function)
        return loom_stat_error;
    return run_export(function->ctx, &function->hold,
                      (struct listing){.visit = visit, .user = user, .mapping = function->mapping});
}
