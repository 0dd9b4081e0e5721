/*
 * A flat subscript is a sum of terms, each an index times a product of sizes. If the products of
 * all accesses form a chain, such as 1, p and m p, they are the strides of axes. The array gets
 * those axes on the assumption that every subscript but the first stays within its own.
 */
#include "front/lower.h"
#include "set/extremum.h"

/* Of affine functions of the parameters. */
typedef LIST(struct aff) product;

struct summand {
    product factors;
    const struct typed *index;
};

struct access {
    struct flat_access flat;
    const struct set *wraps;
    LIST(struct summand) summands;
    const struct typed **subscripts; /* innermost first */
};

struct layout {
    struct lowering *lowering;
    LIST(struct access) accesses;
    LIST(product) strides; /* innermost first */
    struct aff *sizes;     /* of all axes but the outermost, in the same order */
    bool is_small;
};

/* Returns false unless expr is one affine expression. */
static bool as_aff(loom_ctx *ctx, const struct typed *expr, struct aff *aff)
{
    const struct affine affine = affine_value(ctx, expr);
    if (affine.culprit || affine.pieces.n != 1)
        return false;
    *aff = affine.pieces.at[0].value;
    return true;
}

static num content_of(loom_ctx *ctx, struct aff aff)
{
    return num_gcd(ctx, aff.form->n ? aff.form->content : 0, aff.constant);
}

static struct aff divided(loom_ctx *ctx, struct aff aff, num divisor)
{
    return divisor == 1 ? aff : aff_floor(ctx, aff, divisor);
}

static bool is_invariant(const struct typed *expr)
{
    return !typed_has(expr, OP_COORDINATE, NULL) && !typed_has(expr, OP_ELEMENT, NULL);
}

/* Multiplies summand by expr. Returns false unless that is a product of affine invariants. */
static bool multiply(loom_ctx *ctx, const struct signature *signature, struct summand *summand,
                     const struct typed *expr)
{
    struct aff factor;
    if (expr->op == OP_CONVERT ||
        (expr->op == OP_CAST && expr->type == TYPE_LONG && expr->args[0]->op == OP_MUL))
        return multiply(ctx, signature, summand, expr->args[0]);
    if (!is_invariant(expr) || !as_aff(ctx, expr, &factor))
        return expr->op == OP_MUL && multiply(ctx, signature, summand, expr->args[0]) &&
               multiply(ctx, signature, summand, expr->args[1]);
    const num scale = aff_is_constant(factor) ? factor.constant : content_of(ctx, factor);
    if (scale != 1)
        summand->index = typed_binary(
            ctx, OP_MUL, typed_from_aff(ctx, signature, aff_constant(ctx, scale)), summand->index);
    if (aff_is_constant(factor))
        return true;
    product factors = {0};
    for (size_t i = 0; i < summand->factors.n; i++)
        LIST_PUSH(ctx, factors, summand->factors.at[i]);
    LIST_PUSH(ctx, factors, divided(ctx, factor, scale));
    summand->factors = factors;
    return true;
}

/* Adds the summands of expr times scale. */
static void expand(loom_ctx *ctx, const struct signature *signature, struct access *access,
                   const struct typed *expr, struct summand scale)
{
    const bool is_affine = !affine_value(ctx, expr).culprit;
    struct summand scaled = scale;
    if (!is_affine && (expr->op == OP_CONVERT || expr->op == OP_CAST) &&
        type_holds(expr->type, expr->args[0]->type) && expr->args[0]->type >= TYPE_INT &&
        !type_is_unsigned(expr->args[0]->type) && type_is_integer(expr->args[0]->type)) {
        expand(ctx, signature, access, expr->args[0], scale);
        return;
    }
    if (!is_affine && (expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_NEGATE)) {
        if (expr->n == 2)
            expand(ctx, signature, access, expr->args[0], scale);
        if (expr->op != OP_ADD)
            multiply(ctx, signature, &scaled, typed_integer(ctx, -1));
        expand(ctx, signature, access, expr->args[expr->n - 1], scaled);
        return;
    }
    if (!is_affine && multiply(ctx, signature, &scaled, expr)) {
        LIST_PUSH(ctx, access->summands, scaled);
        return;
    }
    for (size_t k = 0; !is_affine && expr->op == OP_MUL && k < 2; k++) {
        scaled = scale;
        if (multiply(ctx, signature, &scaled, expr->args[1 - k])) {
            expand(ctx, signature, access, expr->args[k], scaled);
            return;
        }
    }
    scale.index = scale.index->op == OP_CONSTANT && scale.index->value == 1
                      ? expr
                      : typed_binary(ctx, OP_MUL, scale.index, expr);
    LIST_PUSH(ctx, access->summands, scale);
}

/* Returns false unless all factors of divisor are among those of whole. */
static bool divide(loom_ctx *ctx, product whole, product divisor, product *rest)
{
    *rest = (product){0};
    for (size_t i = 0; i < whole.n; i++)
        LIST_PUSH(ctx, *rest, whole.at[i]);
    for (size_t k = 0; k < divisor.n; k++) {
        size_t i = 0;
        while (i < rest->n && !aff_equal(rest->at[i], divisor.at[k]))
            i++;
        if (i == rest->n)
            return false;
        rest->at[i] = rest->at[--rest->n];
    }
    return true;
}

/* Returns false if there is another stride with as many factors. */
static bool add_stride(loom_ctx *ctx, struct layout *layout, product stride)
{
    while (layout->strides.n <= stride.n)
        LIST_PUSH(ctx, layout->strides, (product){0});
    product *slot = &layout->strides.at[stride.n];
    if (slot->n == 0)
        *slot = stride;
    return divide(ctx, stride, *slot, &(product){0});
}

/* The axis that the summand belongs to, or SIZE_MAX. A size may be left over as its index. */
static size_t axis_of(loom_ctx *ctx, const struct layout *layout, struct summand summand,
                      product *rest)
{
    const size_t spare =
        typed_has(summand.index, OP_SCALAR, NULL) ? 0 : is_invariant(summand.index);
    for (size_t k = layout->strides.n; k-- > 0;)
        if (layout->strides.at[k].n == k &&
            divide(ctx, summand.factors, layout->strides.at[k], rest) && rest->n <= spare)
            return k;
    return SIZE_MAX;
}

/* In k * m + j, the size is the factor that bounds the loops, or else the later one. */
static product guess_stride(loom_ctx *ctx, product factors, const struct set *reach)
{
    size_t index = factors.n - 1;
    for (size_t i = factors.n; i-- > 0;)
        if (!set_involves(reach, form_top(factors.at[i].form).var))
            index = i;
    product stride;
    divide(ctx, factors, (product){factors.at + index, 1, 1}, &stride);
    return stride;
}

static bool find_strides(loom_ctx *ctx, struct layout *layout)
{
    add_stride(ctx, layout, (product){0});
    for (int is_guessing = 0; is_guessing < 2; is_guessing++)
        for (size_t i = 0; i < layout->accesses.n; i++)
            for (size_t k = 0; k < layout->accesses.at[i].summands.n; k++) {
                const struct summand summand = layout->accesses.at[i].summands.at[k];
                if (is_invariant(summand.index) != is_guessing ||
                    (is_guessing && axis_of(ctx, layout, summand, &(product){0}) != SIZE_MAX))
                    continue;
                if (!add_stride(ctx, layout,
                                is_guessing ? guess_stride(ctx, summand.factors,
                                                           layout->accesses.at[i].flat.reach)
                                            : summand.factors))
                    return false;
            }
    layout->sizes = SCRATCH(ctx, struct aff, layout->strides.n);
    for (size_t k = 1; k < layout->strides.n; k++) {
        product rest;
        if (layout->strides.at[k].n != k ||
            !divide(ctx, layout->strides.at[k], layout->strides.at[k - 1], &rest))
            return false;
        layout->sizes[k - 1] = rest.at[0];
    }
    return layout->strides.n > 1;
}

static bool find_subscripts(loom_ctx *ctx, const struct layout *layout, struct access *access)
{
    const struct signature *signature = layout->lowering->parser->signature;
    access->subscripts = SCRATCH(ctx, const struct typed *, layout->strides.n);
    for (size_t k = 0; k < layout->strides.n; k++)
        access->subscripts[k] = NULL;
    for (size_t i = 0; i < access->summands.n; i++) {
        product rest;
        const size_t k = axis_of(ctx, layout, access->summands.at[i], &rest);
        if (k == SIZE_MAX)
            return false;
        const struct typed *index = access->summands.at[i].index;
        if (rest.n)
            index = typed_binary(ctx, OP_MUL, index, typed_from_aff(ctx, signature, rest.at[0]));
        access->subscripts[k] =
            access->subscripts[k] ? typed_binary(ctx, OP_ADD, access->subscripts[k], index) : index;
    }
    for (size_t k = 0; k < layout->strides.n; k++)
        if (!access->subscripts[k])
            access->subscripts[k] = typed_integer(ctx, 0);
    return true;
}

/* In 3 * (i * n + j) + c, the rows have 3 * n elements. */
static void move_factors_inward(loom_ctx *ctx, struct layout *layout)
{
    const struct signature *signature = layout->lowering->parser->signature;
    num outer = 0;
    for (size_t k = layout->strides.n; k-- > 0;) {
        num factor = k ? outer : 1;
        struct aff aff;
        for (size_t i = 0; i < layout->accesses.n; i++)
            factor = as_aff(ctx, layout->accesses.at[i].subscripts[k], &aff)
                         ? num_gcd(ctx, factor, content_of(ctx, aff))
                         : 1;
        factor = factor ? factor : 1;
        for (size_t i = 0; i < layout->accesses.n; i++)
            if (as_aff(ctx, layout->accesses.at[i].subscripts[k], &aff))
                layout->accesses.at[i].subscripts[k] =
                    typed_from_aff(ctx, signature, divided(ctx, aff, factor));
        if (outer)
            layout->sizes[k] = aff_scale(ctx, layout->sizes[k], num_floor_div(ctx, outer, factor));
        outer = factor;
    }
}

static const struct set *where_astray(loom_ctx *ctx, struct affine subscript, struct aff size)
{
    const struct set *astray = set_empty(ctx);
    for (size_t i = 0; i < subscript.pieces.n; i++) {
        const struct piece piece = subscript.pieces.at[i];
        const struct con cons[] = {con_ge(piece.value),
                                   con_ge(aff_shift(ctx, aff_sub(ctx, size, piece.value), -1))};
        astray =
            set_union(ctx, astray,
                      set_subtract(ctx, piece.domain, set_from_conj(ctx, conj_make(ctx, cons, 2))));
    }
    return astray;
}

/* As in (j + 1) % n, which is not affine but stays below n. */
static bool keep_remainder_in_axis(loom_ctx *ctx, struct layout *layout,
                                   const struct access *access, size_t k)
{
    const struct typed *expr = access->subscripts[k];
    while (expr->op == OP_CONVERT)
        expr = expr->args[0];
    struct aff dividend;
    struct aff divisor;
    if (expr->op != OP_REM || !as_aff(ctx, expr->args[0], &dividend) ||
        !as_aff(ctx, expr->args[1], &divisor) || !aff_equal(divisor, layout->sizes[k]))
        return false;
    return assumptions_add(ctx, &layout->lowering->assumptions, access->flat.reach,
                           set_from_con(ctx, con_ge(aff_shift(ctx, aff_neg(dividend), -1))));
}

/* Whole rows may have to go to the next axis, as in A[i * n + j - n]. */
static bool keep_in_axis(loom_ctx *ctx, struct layout *layout, struct access *access, size_t k)
{
    const struct signature *signature = layout->lowering->parser->signature;
    const struct aff size = layout->sizes[k];
    const struct affine given = affine_value(ctx, access->subscripts[k]);
    if (given.culprit)
        return keep_remainder_in_axis(ctx, layout, access, k);
    const struct term top = form_top(size.form);
    const num coef = form_coef(given.pieces.at[0].value.form, top.var);
    const num tries[] = {0, coef / top.coef, coef / top.coef - 1};
    for (size_t i = 0; i < (coef ? 3 : 1); i++) {
        const struct typed *subscript = access->subscripts[k];
        if (tries[i])
            subscript =
                typed_binary(ctx, OP_SUB, subscript,
                             typed_from_aff(ctx, signature, aff_scale(ctx, size, tries[i])));
        if (!assumptions_add(ctx, &layout->lowering->assumptions, access->flat.reach,
                             where_astray(ctx, affine_value(ctx, subscript), size)))
            continue;
        access->subscripts[k] = subscript;
        if (tries[i])
            access->subscripts[k + 1] =
                typed_binary(ctx, OP_ADD, access->subscripts[k + 1], typed_integer(ctx, tries[i]));
        return true;
    }
    return false;
}

static bool fit_accesses(loom_ctx *ctx, struct layout *layout, const struct argument *array)
{
    struct assumptions *assumptions = &layout->lowering->assumptions;
    for (size_t i = 0; i < layout->accesses.n; i++)
        if (!find_subscripts(ctx, layout, &layout->accesses.at[i]))
            return false;
    move_factors_inward(ctx, layout);
    /* C has no arrays with rows of length 0. */
    for (size_t k = 0; k + 1 < layout->strides.n; k++)
        if (!assumptions_add(ctx, assumptions, set_universe(ctx),
                             set_from_con(ctx, con_ge(aff_neg(layout->sizes[k])))))
            return false;
    for (size_t i = 0; i < layout->accesses.n; i++) {
        struct access *access = &layout->accesses.at[i];
        if (!assumptions_add(ctx, assumptions, access->flat.reach, access->wraps))
            return false;
        for (size_t k = 0; k + 1 < layout->strides.n; k++)
            if (!keep_in_axis(ctx, layout, access, k))
                return false;
        /* Without a range for it, the guard could not test the array. */
        const bool needs_range =
            layout->is_small || (array->aliasing != ALIASING_NONE && array->sizes[0]);
        if (needs_range && affine_value(ctx, access->subscripts[layout->strides.n - 1]).culprit)
            return false;
    }
    return true;
}

static bool expand_accesses(loom_ctx *ctx, struct layout *layout)
{
    for (size_t i = 0; i < layout->accesses.n; i++) {
        struct access *access = &layout->accesses.at[i];
        const struct typed *expr = name_invariants(layout->lowering, access->flat.subscript, false);
        struct widened wide = widen(ctx, expr, ADDRESS_BYTES);
        if (!wide.expr && type_bytes(expr->type) == type_bytes(TYPE_INT)) {
            wide = widen(ctx, expr, type_bytes(TYPE_INT));
            layout->is_small = true;
        }
        if (!wide.expr)
            return false;
        access->wraps = wide.wraps;
        expand(ctx, layout->lowering->parser->signature, access, wide.expr,
               (struct summand){.index = typed_integer(ctx, 1)});
    }
    return true;
}

/* Constant strides. */

/* The part of aff that is no multiple of size, or false if that does not stay within one row. */
static bool find_remainder(loom_ctx *ctx, const struct layout *layout, const struct set *reach,
                           struct aff aff, num size, struct aff *inner)
{
    *inner = aff;
    for (size_t i = 0; i < aff.form->n; i++)
        if (num_gcd(ctx, aff.form->terms[i].coef, size) == size)
            *inner = aff_without(ctx, *inner, aff.form->terms[i].var);
    num least = 0;
    if (set_minimum(ctx, reach, *inner, &least) == EXTENT_UNBOUNDED)
        return false;
    *inner = aff_shift(ctx, *inner, -num_mul(ctx, size, num_floor_div(ctx, least, size)));
    const struct con beyond = con_ge(aff_shift(ctx, *inner, -size));
    return assumptions_exclude(ctx, &layout->lowering->assumptions,
                               set_intersect(ctx, reach, set_from_con(ctx, beyond)));
}

/* Splits the outermost axis, if that needs no assumption and gives an axis that some loop runs
 * along. */
static bool split_outermost(loom_ctx *ctx, struct layout *layout, struct aff *outermost, num size)
{
    const size_t k = layout->strides.n - 1;
    struct aff *inner = SCRATCH(ctx, struct aff, layout->accesses.n);
    bool is_useful = false;
    for (size_t i = 0; i < layout->accesses.n; i++) {
        if (!find_remainder(ctx, layout, layout->accesses.at[i].flat.reach, outermost[i], size,
                            &inner[i]))
            return false;
        is_useful |= inner[i].form->level >= LEVEL_LOCAL;
    }
    for (size_t i = 0; is_useful && i < layout->accesses.n; i++) {
        layout->accesses.at[i].subscripts[k] =
            typed_from_aff(ctx, layout->lowering->parser->signature, inner[i]);
        outermost[i] = divided(ctx, aff_sub(ctx, outermost[i], inner[i]), size);
    }
    if (is_useful) {
        layout->sizes[k] = aff_constant(ctx, size);
        LIST_PUSH(ctx, layout->strides, (product){0});
    }
    return is_useful;
}

/* The least coefficient of a coordinate above limit, or 0. */
static num next_coefficient(const struct aff *affs, size_t n, num limit)
{
    num least = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < affs[i].form->n; k++) {
            const num coef = num_abs(affs[i].form->terms[k].coef);
            if (affs[i].form->terms[k].var->level >= LEVEL_LOCAL && coef > limit &&
                coef <= INT32_MAX && (!least || coef < least))
                least = coef;
        }
    return least;
}

/* A[1024 * i + j] is affine as it is, but its dependences and its reuse are plainer with two axes.
 */
static bool split_affine(loom_ctx *ctx, struct layout *layout)
{
    enum { MAX_AXES = 8 };
    const size_t n = layout->accesses.n;
    struct aff *outermost = SCRATCH(ctx, struct aff, n);
    for (size_t i = 0; i < n; i++) {
        layout->accesses.at[i].subscripts = SCRATCH(ctx, const struct typed *, MAX_AXES);
        if (!as_aff(ctx, layout->accesses.at[i].flat.element->args[0], &outermost[i]))
            return false;
    }
    layout->sizes = SCRATCH(ctx, struct aff, MAX_AXES);
    LIST_PUSH(ctx, layout->strides, (product){0});
    for (num size = 1;
         layout->strides.n < MAX_AXES && (size = next_coefficient(outermost, n, size));)
        size = split_outermost(ctx, layout, outermost, size) ? 1 : size;
    for (size_t i = 0; i < n; i++)
        layout->accesses.at[i].subscripts[layout->strides.n - 1] =
            typed_from_aff(ctx, layout->lowering->parser->signature, outermost[i]);
    return layout->strides.n > 1;
}

static void apply(loom_ctx *ctx, const struct layout *layout, struct argument *array)
{
    const size_t rank = layout->strides.n;
    const struct typed **sizes = STORE(ctx, const struct typed *, rank);
    sizes[0] = NULL;
    for (size_t k = 1; k < rank; k++) {
        sizes[k] =
            typed_from_aff(ctx, layout->lowering->parser->signature, layout->sizes[rank - 1 - k]);
        assume_bounded(sizes[k]);
    }
    array->rank = rank;
    array->sizes = sizes;
    array->is_small = layout->is_small;
    for (size_t i = 0; i < layout->accesses.n; i++) {
        const struct access *access = &layout->accesses.at[i];
        const struct typed **subscripts = STORE(ctx, const struct typed *, rank);
        for (size_t k = 0; k < rank; k++) {
            const struct typed *subscript = access->subscripts[rank - 1 - k];
            assume_bounded(subscript);
            subscripts[k] = settle(layout->lowering, subscript, access->flat.reach);
        }
        access->flat.element->n = rank;
        access->flat.element->args = subscripts;
    }
}

void delinearize(struct lowering *lowering, struct argument *array)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    struct layout layout = {.lowering = lowering};
    bool is_affine = true;
    for (size_t i = 0; i < lowering->flat_accesses.n; i++) {
        const struct flat_access flat = lowering->flat_accesses.at[i];
        if (flat.element->argument != array)
            continue;
        LIST_PUSH(ctx, layout.accesses, (struct access){.flat = flat});
        is_affine = is_affine && !affine_value(ctx, flat.element->args[0]).culprit;
    }
    const struct set *before = lowering->assumptions.made;
    if (is_affine ? split_affine(ctx, &layout)
                  : expand_accesses(ctx, &layout) && find_strides(ctx, &layout) &&
                        fit_accesses(ctx, &layout, array))
        apply(ctx, &layout, array);
    else
        lowering->assumptions.made = before;
}
