#include "schedule/mapping.h"

/* A function whose pieces are counted first and filled in afterwards. */
struct draft {
    struct function *function;
    struct piece *pieces;
    size_t capacity;
};

static void add_piece(loom_ctx *ctx, struct draft *draft, struct fraction_piece given,
                      struct place place)
{
    struct function *function = draft->function;
    struct piece piece = {given.domain, given.numerator};
    if (given.denominator != 1) {
        const struct set *integer =
            set_from_con(ctx, con_multiple(given.numerator, given.denominator));
        const struct set *rest = set_subtract(ctx, given.domain, integer);
        function->fractional =
            function->fractional ? set_union(ctx, function->fractional, rest) : rest;
        piece = (struct piece){set_intersect(ctx, given.domain, integer),
                               aff_floor(ctx, given.numerator, given.denominator)};
    }
    if (piece.domain->n == 0)
        return;
    for (size_t i = 0; i < function->n; i++)
        if (!set_is_empty(ctx, set_intersect(ctx, function->pieces[i].domain, piece.domain)))
            place_fail(ctx, place, "two pieces of the function of '%s' overlap",
                       tuple_name(given.in));
    if (!draft->pieces)
        function->pieces = draft->pieces = STORE(ctx, struct piece, draft->capacity);
    draft->pieces[function->n++] = piece;
}

const struct mapping *mapping_make(loom_ctx *ctx, const struct tuple *out, fraction_list pieces,
                                   struct params params, struct place place)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct tuple_index index = tuple_index_make(ctx, pieces.n);
    size_t *part_of = SCRATCH(ctx, size_t, pieces.n);
    size_t n = 0;
    for (size_t i = 0; i < pieces.n; i++) {
        part_of[i] = tuple_index_add(index, pieces.at[i].in, NULL, n);
        n += part_of[i] == n;
    }

    const size_t width = out->n;
    struct mapping_part *parts = STORE(ctx, struct mapping_part, n);
    struct function *functions = STORE(ctx, struct function, (n * width));
    struct draft *drafts = SCRATCH(ctx, struct draft, (n * width));
    const struct set *initial = width ? set_universe(ctx) : set_empty(ctx);
    for (size_t i = 0, started = 0; i < pieces.n; i++) {
        const struct fraction_piece *piece = &pieces.at[i];
        const size_t p = part_of[i];
        if (p == started) {
            parts[started++] = (struct mapping_part){piece->in, &functions[p * width], initial};
            for (size_t k = p * width; k < started * width; k++) {
                functions[k] = (struct function){.in = piece->in};
                drafts[k] = (struct draft){.function = &functions[k]};
            }
        }
        if (width)
            drafts[p * width + piece->member].capacity++;
        else
            parts[p].domain = set_union(ctx, parts[p].domain, piece->domain);
    }
    for (size_t i = 0; width && i < pieces.n; i++)
        add_piece(ctx, &drafts[part_of[i] * width + pieces.at[i].member], pieces.at[i], place);
    arena_release(&ctx->scratch, mark);

    struct mapping *mapping = STORE(ctx, struct mapping, 1);
    *mapping = (struct mapping){out, n, parts, params};
    return mapping;
}
