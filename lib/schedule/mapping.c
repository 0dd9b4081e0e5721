#include "schedule/mapping.h"

#include "set/simplify.h"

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

void fractions_add(loom_ctx *ctx, fraction_list *pieces, const struct function *function,
                   size_t member)
{
    for (size_t i = 0; i < function->n; i++) {
        const struct piece *piece = &function->pieces[i];
        LIST_PUSH(ctx, *pieces,
                  (struct fraction_piece){function->in, member, piece->domain, piece->value, 1});
    }
}

/* The first n of values, then last. */
static struct aff *extend(loom_ctx *ctx, const struct aff *values, size_t n, struct aff last)
{
    struct aff *longer = SCRATCH(ctx, struct aff, n + 1);
    for (size_t k = 0; k < n; k++)
        longer[k] = values[k];
    longer[n] = last;
    return longer;
}

joint_list mapping_part_pieces(loom_ctx *ctx, const struct mapping_part *part, size_t n)
{
    joint_list joint = {0};
    if (part->domain->n)
        LIST_PUSH(ctx, joint, (struct joint_piece){part->domain, SCRATCH(ctx, struct aff, 0)});
    for (size_t k = 0; k < n; k++) {
        const struct function *function = &part->functions[k];
        joint_list finer = {0};
        for (size_t i = 0; i < joint.n * function->n; i++) {
            const struct joint_piece *old = &joint.at[i / function->n];
            const struct piece *piece = &function->pieces[i % function->n];
            const struct set *domain = set_is_plain_equal(old->domain, piece->domain)
                                           ? old->domain
                                           : set_intersect(ctx, old->domain, piece->domain);
            if (domain->n == 0 || (joint.n > 1 && function->n > 1 && set_is_empty(ctx, domain)))
                continue;
            LIST_PUSH(ctx, finer,
                      (struct joint_piece){domain, extend(ctx, old->values, k, piece->value)});
        }
        joint = finer;
    }
    return joint;
}

typedef LIST(struct aff) aff_list;

/* What var, the innermost variable of conj, may be equal to: its least value by each bound. */
static aff_list candidates(loom_ctx *ctx, const struct conj *conj, const struct var *var)
{
    aff_list list = {0};
    const struct con *stride = NULL;
    for (size_t i = 0; i < conj->n; i++) {
        const struct con *con = &conj->cons[i];
        const num coef = form_coef(con->aff.form, var);
        if (coef == 0 || form_has_in_floor(con->aff.form, var))
            continue;
        const struct aff rest = aff_without(ctx, con->aff, var);
        if (con->modulus > 0)
            stride = coef == 1 ? con : stride;
        else if (coef > 0 || con->modulus == CON_EQ)
            LIST_PUSH(ctx, list, aff_ceil(ctx, coef > 0 ? aff_neg(rest) : rest, num_abs(coef)));
    }
    for (size_t i = 0; stride && i < list.n; i++) {
        const struct aff excess = aff_substitute(ctx, stride->aff, subst_var(var, &list.at[i]));
        list.at[i] = aff_add(ctx, list.at[i], aff_mod(ctx, aff_neg(excess), stride->modulus));
    }
    return list;
}

/* Appends the pieces of conj, whose locals from n_in on are the n outputs. */
static void solve(loom_ctx *ctx, const struct conj *conj, size_t n_in, size_t n, joint_list *pieces)
{
    const struct set *left = set_from_conj(ctx, conj);
    if (set_is_empty(ctx, left))
        return;
    if (n == 0) {
        LIST_PUSH(ctx, *pieces, (struct joint_piece){left, NULL});
        return;
    }
    const struct var *var = var_local(ctx, n_in + n - 1);
    const struct conj *always = conj_universe(ctx);
    aff_list values = candidates(ctx, conj, var);
    const aff_list more =
        candidates(ctx, conj_simplify(ctx, conj_detect_equalities(ctx, conj, always), always), var);
    for (size_t i = 0; i < more.n; i++)
        LIST_PUSH(ctx, values, more.at[i]);
    for (size_t i = 0; i < values.n; i++) {
        const size_t first = pieces->n;
        solve(ctx, conj_substitute(ctx, conj, subst_var(var, &values.at[i])), n_in, n - 1, pieces);
        for (size_t j = first; j < pieces->n; j++) {
            const struct aff *outer = pieces->at[j].values;
            const struct subst subst = subst_levels(LEVEL_LOCAL + (uint32_t)n_in, n - 1, outer);
            pieces->at[j].values =
                extend(ctx, outer, n - 1, aff_substitute(ctx, values.at[i], subst));
        }
        const struct con equal = con_eq(aff_sub(ctx, aff_var(ctx, var), values.at[i]));
        left = set_subtract(ctx, left, set_from_con(ctx, equal));
        if (set_is_empty(ctx, left))
            return;
    }
    ctx_fail(ctx, loom_error_invalid, "the contraction cannot be written as a function");
}

joint_list relation_part_pieces(loom_ctx *ctx, const struct relation_part *part)
{
    joint_list all = {0};
    for (size_t i = 0; i < part->set->n; i++)
        solve(ctx, part->set->parts[i], part->in->n, part->out->n, &all);
    joint_list disjoint = {0};
    const struct set *covered = set_empty(ctx);
    for (size_t i = 0; i < all.n; i++) {
        const struct set *fresh = set_subtract(ctx, all.at[i].domain, covered);
        covered = set_union(ctx, covered, all.at[i].domain);
        if (!set_is_empty(ctx, fresh))
            LIST_PUSH(ctx, disjoint, (struct joint_piece){fresh, all.at[i].values});
    }
    return disjoint;
}

const struct mapping *mapping_member(loom_ctx *ctx, const struct mapping *mapping, size_t member)
{
    struct mapping_part *parts = STORE(ctx, struct mapping_part, mapping->n);
    for (size_t i = 0; i < mapping->n; i++) {
        parts[i] = mapping->parts[i];
        parts[i].functions += member;
    }
    struct mapping *result = STORE(ctx, struct mapping, 1);
    *result = (struct mapping){tuple_flat(ctx, NULL, 1), mapping->n, parts, mapping->params};
    return result;
}

const struct relation *mapping_graph(loom_ctx *ctx, const struct mapping *mapping)
{
    part_list parts = {0};
    for (size_t i = 0; i < mapping->n; i++) {
        const struct mapping_part *part = &mapping->parts[i];
        const struct set *set = part->domain;
        for (size_t k = 0; k < mapping->out->n; k++) {
            const struct aff output = aff_var(ctx, var_local(ctx, tuple_size(part->in) + k));
            set = set_intersect(ctx, set, function_graph(ctx, &part->functions[k], output));
        }
        LIST_PUSH(ctx, parts, (struct relation_part){part->in, mapping->out, set});
    }
    return relation_make(ctx, parts.at, parts.n, mapping->params);
}

const struct relation *mapping_domain(loom_ctx *ctx, const struct mapping *mapping)
{
    part_list parts = {0};
    for (size_t i = 0; i < mapping->n; i++) {
        const struct mapping_part *part = &mapping->parts[i];
        const struct set *set = part->domain;
        for (size_t k = 0; k < mapping->out->n; k++) {
            const struct set *defined = function_domain(ctx, &part->functions[k]);
            if (!set_is_plain_equal(set, defined))
                set = set_intersect(ctx, set, defined);
        }
        LIST_PUSH(ctx, parts, (struct relation_part){NULL, part->in, set});
    }
    return relation_make(ctx, parts.at, parts.n, mapping->params);
}

static const struct set *preimage(loom_ctx *ctx, const struct set *set, struct joint_piece piece,
                                  size_t n)
{
    const struct subst subst = subst_levels(LEVEL_LOCAL, n, piece.values);
    return set_intersect(ctx, piece.domain, set_substitute(ctx, set, subst));
}

/* The part for in, or else the one for the parameters alone. NULL if there is neither. */
static const struct mapping_part *find_part(const struct mapping *mapping, const struct tuple *in)
{
    const struct mapping_part *found = NULL;
    for (size_t i = 0; i < mapping->n; i++)
        if (mapping->parts[i].in == in || (!found && !mapping->parts[i].in))
            found = &mapping->parts[i];
    return found;
}

const struct mapping *mapping_pullback(loom_ctx *ctx, const struct mapping *mapping,
                                       const struct mapping *inner)
{
    const struct mapping_part *outer = find_part(mapping, inner->out);
    const size_t n = inner->out->n;
    fraction_list given = {0};
    for (size_t k = 0; outer && k < mapping->out->n; k++)
        fractions_add(ctx, &given, &outer->functions[k], k);
    if (outer && mapping->out->n == 0)
        LIST_PUSH(ctx, given,
                  (struct fraction_piece){NULL, 0, outer->domain, aff_constant(ctx, 0), 1});

    fraction_list pieces = {0};
    for (size_t i = 0; given.n && i < inner->n; i++) {
        const joint_list joint = mapping_part_pieces(ctx, &inner->parts[i], n);
        for (size_t j = 0; j < joint.n * given.n; j++) {
            const struct joint_piece first = joint.at[j / given.n];
            struct fraction_piece piece = given.at[j % given.n];
            piece.in = inner->parts[i].in;
            piece.domain = preimage(ctx, piece.domain, first, n);
            piece.numerator =
                aff_substitute(ctx, piece.numerator, subst_levels(LEVEL_LOCAL, n, first.values));
            LIST_PUSH(ctx, pieces, piece);
        }
    }
    return mapping_make(ctx, mapping->out, pieces,
                        params_merge(ctx, mapping->params, inner->params), (struct place){0});
}

const struct relation *mapping_preimage(loom_ctx *ctx, const struct relation *set,
                                        const struct mapping *inner)
{
    const struct set *target = relation_find(set, NULL, inner->out);
    if (!target)
        target = relation_find(set, NULL, NULL);
    part_list parts = {0};
    for (size_t i = 0; target && i < inner->n; i++) {
        const joint_list joint = mapping_part_pieces(ctx, &inner->parts[i], inner->out->n);
        for (size_t j = 0; j < joint.n; j++)
            LIST_PUSH(ctx, parts,
                      (struct relation_part){NULL, inner->parts[i].in,
                                             preimage(ctx, target, joint.at[j], inner->out->n)});
    }
    return relation_make(ctx, parts.at, parts.n,
                         params_merge(ctx, relation_params(set), inner->params));
}
