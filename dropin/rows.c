#include "rows.h"

#include <isl/constraint.h>
#include <isl/mat.h>
#include <isl/space.h>
#include <limits.h>
#include <string.h>

enum { BLOCK_WORDS = 120 };

struct block {
    struct block *next;
    size_t used, size;
    int64_t words[];
};

struct kept_val {
    struct kept_val *next;
    loom_val *val;
};

/* Notes a failure unless is_ok, and tells whether all is well so far. */
static bool expect(struct reader *reader, bool is_ok)
{
    reader->has_failed |= !is_ok;
    return !reader->has_failed;
}

/* Zeroed memory that lasts until reader_clear. */
static void *reserve(struct reader *reader, size_t n, size_t size)
{
    const size_t words = (n * size + sizeof(int64_t) - 1) / sizeof(int64_t);
    struct block *block = reader->blocks;
    if (!block || block->size - block->used < words) {
        const size_t total = words + (block ? block->size : BLOCK_WORDS);
        block =
            isl_malloc_or_die(reader->bridge->object.ctx, sizeof *block + total * sizeof(int64_t));
        if (!block) {
            reader->has_failed = true;
            return NULL;
        }
        *block = (struct block){reader->blocks, 0, total};
        reader->blocks = block;
    }
    block->used += words;
    return memset(block->words + block->used - words, 0, n * size);
}

void reader_clear(struct reader *reader)
{
    for (; reader->vals; reader->vals = reader->vals->next)
        loom_val_free(reader->vals->val);
    while (reader->blocks) {
        struct block *block = reader->blocks;
        reader->blocks = block->next;
        free(block);
    }
    *reader = (struct reader){.bridge = reader->bridge};
}

static size_t count(struct reader *reader, isl_size n)
{
    return expect(reader, n >= 0) ? (size_t)n : 0;
}

static bool is_nested(isl_space *space, enum isl_dim_type type)
{
    if (isl_space_is_set(space) > 0)
        return isl_space_is_wrapping(space) > 0;
    return (type == isl_dim_in ? isl_space_domain_is_wrapping
                               : isl_space_range_is_wrapping)(space) > 0;
}

const loom_tuple *read_tuple(struct reader *reader, isl_space *space, enum isl_dim_type type)
{
    if (!expect(reader, space) || isl_space_is_params(space))
        return NULL;
    loom_tuple *tuple = reserve(reader, 1, sizeof *tuple);
    if (!tuple)
        return NULL;
    tuple->n = count(reader, isl_space_dim(space, type));
    if (isl_space_has_tuple_id(space, type) > 0) {
        tuple->id = import_id(reader->bridge, isl_space_get_tuple_id(space, type));
        expect(reader, tuple->id);
    }
    if (is_nested(space, type)) {
        isl_space *pair = isl_space_copy(space);
        if (!isl_space_is_set(space))
            pair = type == isl_dim_in ? isl_space_domain(pair) : isl_space_range(pair);
        pair = isl_space_unwrap(pair);
        tuple->domain = read_tuple(reader, pair, isl_dim_in);
        tuple->range = read_tuple(reader, pair, isl_dim_out);
        isl_space_free(pair);
    }
    return tuple;
}

loom_rows read_space(struct reader *reader, isl_space *space)
{
    loom_rows rows = {.n_params = count(reader, isl_space_dim(space, isl_dim_param))};
    loom_id **params = reserve(reader, rows.n_params, sizeof *params);
    for (unsigned i = 0; params && i < rows.n_params; i++) {
        params[i] = import_id(reader->bridge, isl_space_get_dim_id(space, isl_dim_param, i));
        expect(reader, params[i]);
    }
    rows.params = params;
    rows.in = isl_space_is_map(space) > 0 ? read_tuple(reader, space, isl_dim_in) : NULL;
    rows.out = read_tuple(reader, space, isl_dim_out);
    return rows;
}

/* A matrix that is being filled in. */
struct entries {
    size_t n_rows, width;
    int64_t *small;
    loom_val **big;
};

static struct entries make_entries(struct reader *reader, size_t n_rows, size_t width)
{
    return (struct entries){n_rows, width, reserve(reader, n_rows * width, sizeof(int64_t)), NULL};
}

static loom_matrix as_matrix(struct entries entries)
{
    return (loom_matrix){entries.n_rows, entries.small, entries.big};
}

static void set_big_entry(struct reader *reader, struct entries *entries, size_t at, isl_val *val)
{
    struct kept_val *kept = reserve(reader, 1, sizeof *kept);
    if (!entries->big)
        entries->big = reserve(reader, entries->n_rows * entries->width, sizeof *entries->big);
    if (!kept || !entries->big)
        return;
    *kept = (struct kept_val){reader->vals, import_val(reader->bridge, val)};
    reader->vals = kept;
    entries->big[at] = kept->val;
    expect(reader, kept->val);
}

/* Takes val, an integer. */
static void set_entry(struct reader *reader, struct entries *entries, size_t at, isl_val *val)
{
    const int sign = val ? isl_val_sgn(val) : 0;
    if (expect(reader, val) && sign != 0) {
        if (sign * isl_val_cmp_si(val, sign * LONG_MAX) <= 0)
            entries->small[at] = isl_val_get_num_si(val);
        else
            set_big_entry(reader, entries, at, val);
    }
    isl_val_free(val);
}

/* Takes mat. Columns beyond its own stay zero. */
static loom_matrix read_matrix(struct reader *reader, isl_mat *mat, size_t width)
{
    struct entries entries = make_entries(reader, count(reader, isl_mat_rows(mat)), width);
    const size_t n_columns = count(reader, isl_mat_cols(mat));
    for (size_t r = 0; r < entries.n_rows; r++)
        for (size_t c = 0; c < n_columns; c++)
            set_entry(reader, &entries, r * width + c,
                      isl_mat_get_element_val(mat, (int)r, (int)c));
    isl_mat_free(mat);
    return as_matrix(entries);
}

/* Takes fraction. */
static isl_val *numerator(isl_val *fraction, isl_val *denominator)
{
    if (!fraction || isl_val_sgn(fraction) == 0 || isl_val_is_one(denominator) > 0)
        return fraction;
    return isl_val_mul(fraction, isl_val_copy(denominator));
}

/* Fills a row with aff and its denominator. The floors of aff start at column first_floor. */
static void read_aff(struct reader *reader, struct entries *entries, size_t row, isl_aff *aff,
                     size_t first_floor)
{
    static const enum isl_dim_type types[] = {isl_dim_param, isl_dim_in, isl_dim_div};
    isl_val *denominator = isl_aff_get_denominator_val(aff);
    const size_t start = row * entries->width;
    size_t at = start;
    set_entry(reader, entries, at++, numerator(isl_aff_get_constant_val(aff), denominator));
    for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
        const int n = (int)count(reader, isl_aff_dim(aff, types[t]));
        if (types[t] == isl_dim_div)
            at = start + first_floor;
        for (int i = 0; i < n; i++)
            set_entry(reader, entries, at++,
                      numerator(isl_aff_get_coefficient_val(aff, types[t], i), denominator));
    }
    set_entry(reader, entries, start + entries->width - 1, denominator);
}

static bool is_zero_entry(const struct entries *entries, size_t at)
{
    return entries->small[at] == 0 && !(entries->big && entries->big[at]);
}

/* Whether isl has a definition for each of the locals. Asking for one that it lacks is an error. */
static bool has_only_floors(isl_basic_set *set)
{
    isl_basic_set *known = isl_basic_set_remove_unknown_divs(isl_basic_set_copy(set));
    const bool is_same = known == set;
    isl_basic_set_free(known);
    return is_same;
}

/*
 * Fills the first rows of locals with those of set, which start at column first. The constraints
 * of set determine them in any case, so one without a usable definition stays an existential.
 */
static void read_locals(struct reader *reader, struct entries *locals, isl_basic_set *set,
                        size_t first)
{
    const size_t n = set ? count(reader, isl_basic_set_dim(set, isl_dim_div)) : 0;
    if (n == 0 || !has_only_floors(set))
        return;
    bool is_ordered = true;
    for (size_t k = 0; k < n && !reader->has_failed; k++) {
        isl_aff *floor = isl_basic_set_get_div(set, (int)k);
        if (count(reader, isl_aff_dim(floor, isl_dim_div)) == n)
            read_aff(reader, locals, k, floor, first);
        else
            is_ordered = false;
        isl_aff_free(floor);
        for (size_t later = k; later < n; later++)
            is_ordered = is_ordered && is_zero_entry(locals, k * locals->width + first + later);
    }
    for (size_t at = 0; !is_ordered && at < n * locals->width; at++) {
        locals->small[at] = 0;
        locals->big = NULL;
    }
}

static void add_rows(struct reader *reader, loom_rows rows)
{
    if (reader->n == reader->capacity && !reader->has_failed) {
        reader->capacity = 2 * reader->capacity + 1;
        loom_rows *larger = reserve(reader, reader->capacity, sizeof *larger);
        if (larger && reader->n > 0)
            memcpy(larger, reader->rows, reader->n * sizeof *larger);
        reader->rows = larger;
    }
    if (!reader->has_failed && reader->rows)
        reader->rows[reader->n++] = rows;
}

static size_t tuple_size(const loom_tuple *tuple)
{
    return tuple ? tuple->n : 0;
}

/* The columns before the locals, in the rows of a set or a relation. */
static size_t count_columns(const loom_rows *header)
{
    return 1 + header->n_params + tuple_size(header->in) + tuple_size(header->out);
}

void add_universe(struct reader *reader, const loom_rows *header)
{
    add_rows(reader, *header);
}

static loom_matrix contradiction(struct reader *reader, size_t width)
{
    const struct entries entries = make_entries(reader, 1, width);
    if (entries.small)
        entries.small[0] = -1;
    return as_matrix(entries);
}

void add_nothing(struct reader *reader, const loom_rows *header)
{
    loom_rows rows = *header;
    rows.inequalities = contradiction(reader, count_columns(header));
    add_rows(reader, rows);
}

static void read_constraints(struct reader *reader, loom_rows *rows, isl_basic_set *set,
                             size_t width)
{
#define COLUMNS isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div
    rows->equalities = read_matrix(reader, isl_basic_set_equalities_matrix(set, COLUMNS), width);
    rows->inequalities =
        read_matrix(reader, isl_basic_set_inequalities_matrix(set, COLUMNS), width);
}

void add_basic_set(struct reader *reader, const loom_rows *header, isl_basic_set *set)
{
    loom_rows rows = *header;
    const size_t first = count_columns(header);
    const size_t n_locals = count(reader, isl_basic_set_dim(set, isl_dim_div));
    struct entries locals = make_entries(reader, n_locals, first + n_locals + 1);
    if (reader->has_failed)
        return;
    read_locals(reader, &locals, set, first);
    rows.locals = as_matrix(locals);
    read_constraints(reader, &rows, set, first + n_locals);
    add_rows(reader, rows);
}

void add_basic_map(struct reader *reader, const loom_rows *header, isl_basic_map *map)
{
    isl_basic_set *pairs = isl_basic_map_wrap(isl_basic_map_copy(map));
    add_basic_set(reader, header, pairs);
    isl_basic_set_free(pairs);
}

void add_piece(struct reader *reader, const loom_rows *header, isl_basic_set *domain,
               isl_aff *value)
{
    static const loom_tuple one_output = {.n = 1};
    loom_rows rows = *header;
    const size_t first = 1 + rows.n_params + tuple_size(rows.in);
    const size_t n_domain = domain ? count(reader, isl_basic_set_dim(domain, isl_dim_div)) : 0;
    const size_t n_value = value ? count(reader, isl_aff_dim(value, isl_dim_div)) : 0;
    const size_t width = first + n_domain + n_value;
    struct entries locals = make_entries(reader, n_domain + n_value, width + 1);
    struct entries values = make_entries(reader, 1, width + 1);
    if (value && isl_aff_is_nan(value) > 0)
        expect(reader, FAIL(reader->bridge->object.ctx, isl_error_invalid, "a value is NaN"));
    if (reader->has_failed)
        return;

    read_locals(reader, &locals, domain, first);
    for (size_t k = 0; k < n_value; k++) {
        isl_aff *floor = isl_aff_get_div(value, (int)k);
        read_aff(reader, &locals, n_domain + k, floor, first + n_domain);
        isl_aff_free(floor);
    }
    if (domain)
        read_constraints(reader, &rows, domain, width);
    if (value) {
        read_aff(reader, &values, 0, value, first + n_domain);
    } else {
        rows.inequalities = contradiction(reader, width);
        values.small[width] = 1;
    }
    rows.out = &one_output;
    rows.locals = as_matrix(locals);
    rows.values = as_matrix(values);
    add_rows(reader, rows);
}
