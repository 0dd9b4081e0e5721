/* Reads isl's conjunctions and affine pieces into the rows that polyloom's constructors take. */
#ifndef LOOM_DROPIN_ROWS_H
#define LOOM_DROPIN_ROWS_H

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

#include "bridge.h"

/* Starts as {bridge}. It owns all that its rows point to. After a failure, calls do nothing. */
struct reader {
    struct bridge *bridge;
    bool has_failed;
    loom_rows *rows;
    size_t n, capacity;
    struct block *blocks;
    struct kept_val *vals;
};

void reader_clear(struct reader *reader);

/* All of these keep their arguments. */

/* NULL for a space of parameters alone. */
const loom_tuple *read_tuple(struct reader *reader, isl_space *space, enum isl_dim_type type);
/* Rows with the parameters and tuples of space, and no constraints. */
loom_rows read_space(struct reader *reader, isl_space *space);

/* Each adds one conjunction, with the parameters and tuples of header. */
void add_universe(struct reader *reader, const loom_rows *header);
void add_nothing(struct reader *reader, const loom_rows *header);
void add_basic_set(struct reader *reader, const loom_rows *header, isl_basic_set *set);
void add_basic_map(struct reader *reader, const loom_rows *header, isl_basic_map *map);
/* A piece of a function with one output. domain is NULL for all points, value for none. */
void add_piece(struct reader *reader, const loom_rows *header, isl_basic_set *domain,
               isl_aff *value);

#endif
