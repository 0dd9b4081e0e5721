/* Boxes of arrays that a group copies into its shared memory, and the barriers around their use. */
#include "kernel/builder.h"
#include "map/assembly.h"
#include "schedule/algebra.h"
#include "set/extremum.h"
#include "set/project.h"

enum {
    SHARED_BYTES = 32768, /* the least that a desktop GPU gives a group */
    MAX_FOOTPRINT_PARTS = 4,
    MIN_ROW = 4, /* a copy of shorter rows fetches no better than the reads themselves */
    /* A box that is not reused may be this much larger than what one strip of a tile reads. */
    MAX_SPARSITY = 4
};

/* Reads of one statement whose subscripts differ by constants. */
struct box {
    size_t strand;
    LIST(size_t) operands;
    bool is_reused, is_padded;
    const struct set *elements; /* all that the launch reads by them, so they exist */
    struct aff *offsets;        /* with the loops around the copy as locals */
    int64_t *sizes, bytes;      /* bytes is 0 if the box has no constant size */
};

typedef LIST(struct box) box_list;

static const struct operand *box_operand(strand_list strands, const struct box *box,
                                         size_t position)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a box is made from a strand. */
    return &strands.at[box->strand].statement->operands[box->operands.at[position]];
}

static bool are_parallel(const struct operand *a, const struct operand *b)
{
    bool same = a->array == b->array;
    for (size_t k = 0; same && k < a->array->rank; k++)
        same = a->pieces[0].values[k].form == b->pieces[0].values[k].form;
    return same;
}

static bool is_reused(const struct assembly *a, const struct strand *strand,
                      const struct operand *operand)
{
    for (size_t k = 0; a->shares_reused && k < a->n_axes; k++)
        if (a->tilings[k].threads > 1 &&
            movement_along_axis(a->ctx, strand, operand, k) == MOVES_NOT)
            return moves_within_thread(a->ctx, strand, operand);
    return false;
}

static struct strand reaching(loom_ctx *ctx, struct strand strand, const struct operand *operand)
{
    strand.domain = set_intersect(ctx, strand.domain, operand->pieces[0].domain);
    return strand;
}

static void add_read(const struct assembly *a, box_list *boxes, strand_list strands, size_t number,
                     size_t position)
{
    loom_ctx *ctx = a->ctx;
    const struct strand *strand = &strands.at[number];
    const struct operand *operand = &strand->statement->operands[position];
    if (!assembly_is_plain(a, operand) || operand->is_written || operand->array->rank == 0)
        return;
    const enum movement along_x = movement_along_axis(ctx, strand, operand, 0);
    const bool reuses = is_reused(a, strand, operand);
    if ((!reuses && (along_x != MOVES_ACROSS_ROWS || a->tilings[0].threads < SHORT_EXTENT)) ||
        assembly_may_change(a, a->whole, strand, operand))
        return;
    size_t at = 0;
    while (at < boxes->n && (boxes->at[at].strand != number ||
                             !are_parallel(box_operand(strands, &boxes->at[at], 0), operand)))
        at++;
    if (at == boxes->n)
        LIST_PUSH(ctx, *boxes,
                  (struct box){number, .is_reused = reuses, .is_padded = along_x != MOVES_ALONG_ROW,
                               .elements = set_empty(ctx)});
    struct box *box = &boxes->at[at];
    const struct strand reader = reaching(ctx, *strand, operand);
    LIST_PUSH(ctx, box->operands, position);
    box->elements =
        set_simplify(ctx, set_union(ctx, box->elements,
                                    strand_values(ctx, &reader, operand_subscripts(operand))));
}

/* In values, the subscript is the local after the loops. Tries each of its lower bounds. */
static int64_t measure_axis(loom_ctx *ctx, const struct set *values, size_t n_outer,
                            struct aff *offset)
{
    const struct var *subscript = var_local(ctx, n_outer);
    int64_t best = INT64_MAX;
    if (values->n == 0)
        return best;
    const struct conj *shadow = conj_shadow(ctx, values->parts[0], subscript->level);
    for (size_t i = 0; i < shadow->n; i++) {
        const struct con con = shadow->cons[i];
        const num coef = form_coef(con.aff.form, subscript);
        if (con.modulus > 0 || (coef != 1 && (coef != -1 || con.modulus != CON_EQ)))
            continue;
        const struct aff above = coef == 1 ? con.aff : aff_neg(con.aff);
        num least = 0;
        num most = 0;
        int64_t span = 0;
        if (set_minimum(ctx, values, above, &least) != EXTENT_FINITE ||
            set_minimum(ctx, values, aff_neg(above), &most) != EXTENT_FINITE ||
            !num_to_int(num_sub(ctx, -most, least), &span) || span >= best - 1)
            continue;
        best = span + 1;
        *offset = aff_shift(ctx, aff_neg(aff_without(ctx, above, subscript)), least);
    }
    return best;
}

static void measure(const struct assembly *a, struct box *box, strand_list strands, size_t n_outer,
                    int strip)
{
    loom_ctx *ctx = a->ctx;
    const struct strand *strand = &strands.at[box->strand];
    const struct argument *array = box_operand(strands, box, 0)->array;
    box->offsets = SCRATCH(ctx, struct aff, array->rank);
    box->sizes = SCRATCH(ctx, int64_t, array->rank);
    box->bytes = 0;
    int64_t count = 1;
    for (size_t k = 0; k < array->rank; k++) {
        const struct set *values = set_empty(ctx);
        for (size_t i = 0; i < box->operands.n; i++) {
            const struct operand *operand = box_operand(strands, box, i);
            const struct strand reader = reaching(ctx, *strand, operand);
            values = set_union(ctx, values,
                               strand_image(ctx, &reader,
                                            affs_add(ctx, (struct affs){n_outer, strand->order.at},
                                                     operand->pieces[0].values[k])));
        }
        box->sizes[k] = measure_axis(ctx, values, n_outer, &box->offsets[k]);
        if (box->sizes[k] > SHARED_BYTES / count)
            return;
        count *= box->sizes[k];
    }
    int64_t reads = n_outer ? strip : 1;
    for (size_t k = 0; k < a->n_axes && reads < SHARED_BYTES; k++)
        reads *= (int64_t)a->tilings[k].threads * a->tilings[k].points;
    const int64_t row = box->sizes[array->rank - 1];
    if (box->elements->n <= MAX_FOOTPRINT_PARTS &&
        (box->is_reused || (row >= MIN_ROW && count <= MAX_SPARSITY * reads)))
        box->bytes = count / row * (box->is_padded ? row | 1 : row) * bytes_held(array->type);
}

/* The long loop becomes one over strips, and one within a strip. */
static strand_list cut_strips(const struct assembly *a, const struct phase *phase, int strip)
{
    loom_ctx *ctx = a->ctx;
    const size_t loop = phase->long_loop;
    strand_list strands = {0};
    for (size_t i = 0; i < phase->strands.n; i++) {
        struct strand strand = phase->strands.at[i];
        if (loop != NO_LOOP) {
            const struct aff number = assembly_widen(a, &strand);
            const struct aff start = aff_scale(ctx, number, num_from_int(ctx, strip));
            const struct aff value = strand.order.at[loop];
            strand.domain = where_within(ctx, strand.domain, value, start, strip);
            const struct aff loops[] = {number, aff_sub(ctx, value, start)};
            strand.order = affs_join(
                ctx, affs_join(ctx, (struct affs){loop, strand.order.at}, (struct affs){2, loops}),
                affs_from(strand.order, loop + 1));
        }
        LIST_PUSH(ctx, strands, strand);
    }
    return strands;
}

/* All threads copy together, with neighbours along the rows. */
static struct strand copy_of(struct assembly *a, const struct box *box,
                             const struct argument *array, const struct argument *copy,
                             const struct set *active, size_t n_outer)
{
    loom_ctx *ctx = a->ctx;
    const size_t rank = array->rank;
    const struct affs element = affs_of_locals(ctx, n_outer, rank);
    const struct set *domain =
        set_intersect(ctx, active, locals_raise(ctx, box->elements, n_outer));
    struct aff *inside = SCRATCH(ctx, struct aff, rank);
    LIST(struct point_loop) loops = {0};
    int used = 1;
    for (size_t k = rank; k-- > 0;) {
        const int left = a->group_threads / used;
        int threads = k > 0 && box->sizes[k] < left ? (int)box->sizes[k] : left;
        while (left % threads != 0)
            threads++;
        inside[k] = assembly_digit(a, used, threads, "copy");
        used *= threads;
        const int64_t count = (box->sizes[k] - 1) / threads + 1;
        if (count > 1) {
            const size_t coordinate = n_outer + rank + loops.n;
            const struct aff round = aff_var(ctx, var_local(ctx, coordinate));
            LIST_PUSH(ctx, loops,
                      (struct point_loop){names_add(ctx, &a->names, "copy", "_point"), count,
                                          coordinate});
            domain = where_within(ctx, domain, round, aff_constant(ctx, 0), count);
            inside[k] = aff_combine(ctx, 1, inside[k], num_from_int(ctx, threads), round);
        }
        domain = where_within(ctx, domain, inside[k], aff_constant(ctx, 0), box->sizes[k]);
        domain =
            where_within(ctx, domain, element.at[k], aff_add(ctx, box->offsets[k], inside[k]), 1);
    }
    const struct assignment assignment =
        assignment_plain(ctx, assembly_element(a, copy, (struct affs){rank, inside}),
                         assembly_element(a, array, element));
    struct strand strand = assembly_strand(a, n_outer + rank + loops.n, domain, &assignment);
    strand.n_points = loops.n;
    strand.points = loops.at;
    return strand;
}

static const struct argument *read_from_copy(struct assembly *a, const struct box *box,
                                             strand_list strands, size_t n_outer)
{
    loom_ctx *ctx = a->ctx;
    struct strand *strand = &strands.at[box->strand];
    const struct argument *array = box_operand(strands, box, 0)->array;
    int64_t *sizes =
        memcpy(SCRATCH(ctx, int64_t, array->rank), box->sizes, array->rank * sizeof *sizes);
    /* With rows of odd length, the elements of a column lie in different banks. */
    sizes[array->rank - 1] |= box->is_padded;
    const struct argument *copy = assembly_variable(a, array, "_shared", array->rank, sizes, true);
    const struct typed **replacements = assembly_no_replacements(a, strand);
    for (size_t i = 0; i < box->operands.n; i++) {
        struct affs inside = {0};
        for (size_t k = 0; k < array->rank; k++) {
            const struct aff offset = aff_substitute(
                ctx, box->offsets[k], subst_levels(LEVEL_LOCAL, n_outer, strand->order.at));
            inside =
                affs_add(ctx, inside,
                         aff_sub(ctx, box_operand(strands, box, i)->pieces[0].values[k], offset));
        }
        replacements[box->operands.at[i]] = assembly_element(a, copy, inside);
    }
    assembly_replace(a, strand, replacements);
    const char *shape = "";
    for (size_t k = 0; k < array->rank; k++)
        shape = text_format(ctx, "%s[%d]", shape, (int)sizes[k]);
    assembly_note(a, text_format(ctx, "%s%s is in shared memory, since %s", array->id->name, shape,
                                 box->is_reused ? "threads reuse it" : "it is read across rows"));
    return copy;
}

size_t shared_stage(struct assembly *a, struct phase *phase, strand_list untiled,
                    strand_list *helpers)
{
    loom_ctx *ctx = a->ctx;
    box_list boxes = {0};
    for (size_t i = 0; a->n_axes > 0 && i < untiled.n; i++)
        for (size_t k = 0; k < untiled.at[i].statement->n_operands; k++)
            add_read(a, &boxes, untiled, i, k);
    if (boxes.n == 0)
        return 0;
    const size_t n_outer = phase->long_loop == NO_LOOP ? 0 : phase->long_loop + 1;
    strand_list strands;
    int strip = a->strip;
    for (;; strip /= 2) {
        strands = cut_strips(a, phase, strip);
        int64_t bytes = a->shared_bytes;
        for (size_t i = 0; i < boxes.n; i++) {
            measure(a, &boxes.at[i], strands, n_outer, strip);
            bytes += boxes.at[i].bytes;
        }
        if (bytes <= SHARED_BYTES || strip == 1 || n_outer == 0)
            break;
    }
    const struct set *active = set_empty(ctx);
    for (size_t i = 0; i < strands.n; i++)
        active = set_union(
            ctx, active,
            strand_values(ctx, &strands.at[i], (struct affs){n_outer, strands.at[i].order.at}));
    const struct affs outer = affs_of_locals(ctx, 0, n_outer);
    for (size_t i = 0; i < boxes.n; i++) {
        const struct box *box = &boxes.at[i];
        if (box->bytes == 0 || a->shared_bytes + box->bytes > SHARED_BYTES)
            continue;
        const struct argument *array = box_operand(strands, box, 0)->array;
        struct strand copy =
            copy_of(a, box, array, read_from_copy(a, box, strands, n_outer), active, n_outer);
        copy.order = affs_add_int(ctx, affs_add_int(ctx, outer, SLOT_COPIES), (int64_t)i);
        LIST_PUSH(ctx, *helpers, copy);
    }
    if (helpers->n == 0)
        return 0;
    for (int slot = SLOT_FILLED; slot <= SLOT_DONE; slot += SLOT_DONE - SLOT_FILLED) {
        struct strand barrier = assembly_strand(a, n_outer, active, NULL);
        barrier.order = affs_add_int(ctx, outer, slot);
        LIST_PUSH(ctx, *helpers, barrier);
    }
    if (n_outer > 0)
        assembly_note(a,
                      text_format(ctx, "the copies are made for strips of %d iterations", strip));
    a->strip = strip;
    phase->strands = strands;
    return n_outer;
}
