#include "set/aff.h"

#include <string.h>

#include "base/limits.h"
#include "set/pool.h"

static struct var *new_var(loom_ctx *ctx, uint32_t level)
{
    struct pool *pool = pool_of(ctx);
    if (pool->n_vars == pool->column_capacity)
        pool->columns = arena_grow(ctx, &ctx->store, pool->columns, &pool->column_capacity,
                                   sizeof *pool->columns);
    struct var *var = STORE(ctx, struct var, 1);
    *var = (struct var){.order = (uint64_t)level << 32, .level = level, .index = pool->n_vars};
    pool->columns[pool->n_vars++] = (struct column){.var = var};
    return var;
}

__attribute__((noinline)) static const struct var *make_plain(loom_ctx *ctx, uint32_t level)
{
    struct pool *pool = pool_of(ctx);
    if (level >= LEVEL_END)
        ctx_fail(ctx, loom_error_limit, "more than %d variables in one set",
                 LEVEL_END - LEVEL_LOCAL);
    const size_t kind = level >= LEVEL_LOCAL ? 2 : level >= LEVEL_DIM;
    const uint32_t first = kind == 2 ? LEVEL_LOCAL : kind == 1 ? LEVEL_DIM : LEVEL_PARAM;
    struct var_list *list = &pool->plain[kind];
    while (list->n <= level - first) {
        if (list->n == list->capacity)
            list->at = arena_grow(ctx, &ctx->store, list->at, &list->capacity, sizeof(void *));
        struct var *var = new_var(ctx, first + (uint32_t)list->n);
        var->support = var->bit = UINT64_C(1) << (pool->n_plain++ % 64);
        list->at[list->n++] = var;
    }
    return list->at[level - first];
}

const struct var *var_at(loom_ctx *ctx, uint32_t level)
{
    if (LIKELY(ctx->pool && level < LEVEL_END)) {
        const struct var_list *list =
            &ctx->pool->plain[(level >= LEVEL_DIM) + (level >= LEVEL_LOCAL)];
        const uint32_t position = level - (level >= LEVEL_LOCAL ? LEVEL_LOCAL
                                           : level >= LEVEL_DIM ? LEVEL_DIM
                                                                : LEVEL_PARAM);
        if (LIKELY(position < list->n))
            return list->at[position];
    }
    return make_plain(ctx, level);
}

size_t var_count_params(loom_ctx *ctx)
{
    return pool_of(ctx)->plain[0].n;
}

size_t var_count_dims(loom_ctx *ctx)
{
    return pool_of(ctx)->plain[1].n;
}

static const struct var *var_floor(loom_ctx *ctx, struct aff numerator, num divisor)
{
    struct table *floors = &pool_of(ctx)->floors;
    const uint64_t hash =
        hash_mix(hash_mix(numerator.form->order, (uint64_t)numerator.constant), (uint64_t)divisor);
    uint64_t cursor = hash;
    struct var *var = NULL;
    while ((var = table_next(floors, hash, &cursor)))
        if (var->divisor == divisor && aff_equal(var->numerator, numerator))
            return var;
    size_t n_floors = 1;
    for (size_t i = 0; i < numerator.form->n; i++)
        n_floors += numerator.form->terms[i].var->n_floors;
    if (n_floors > LIMIT_DIVISIONS)
        ctx_fail(ctx, loom_error_limit, "a division holds more than the limit of %d divisions",
                 LIMIT_DIVISIONS);
    var = new_var(ctx, numerator.form->level);
    var->n_floors = n_floors;
    var->order |= var->index;
    var->support = numerator.form->support;
    var->divisor = divisor;
    var->numerator = numerator;
    table_add(ctx, floors, hash, var);
    return var;
}

bool var_involves(const struct var *var, const struct var *target)
{
    return var == target || (var->divisor != 0 && form_involves(var->numerator.form, target));
}

static struct form *new_form(loom_ctx *ctx, const struct term *terms, size_t n, num sign)
{
    struct form *form = arena_alloc(ctx, &ctx->store, sizeof *form + n * sizeof *terms);
    *form = (struct form){.level = terms[n - 1].var->level, .n = (uint32_t)n};
    for (size_t i = 0; i < n; i++) {
        const struct var *var = terms[i].var;
        form->terms[i] = (struct term){var, sign * terms[i].coef};
        form->support |= var->support;
        if (var->divisor != 0)
            form->floored |= var->support;
        else if (form->terms[i].coef > 0)
            form->rising |= var->bit;
        else
            form->falling |= var->bit;
    }
    form->rising |= form->floored;
    form->falling |= form->floored;
    return form;
}

const struct form *form_intern(loom_ctx *ctx, const struct term *terms, size_t n)
{
    struct pool *pool = pool_of(ctx);
    if (n == 0)
        return pool->zero;
    /* The table holds the one of each opposite pair whose innermost coefficient is positive. */
    const num sign = terms[n - 1].coef < 0 ? -1 : 1;
    uint64_t hash = 0;
    for (size_t i = 0; i < n; i++)
        hash = hash_mix(hash,
                        ((uint64_t)terms[i].var->index << 40) + (uint64_t)(sign * terms[i].coef));
    uint64_t cursor = hash;
    struct form *form = NULL;
    while ((form = table_next(&pool->forms, hash, &cursor))) {
        size_t i = 0;
        while (form->n == n && i < n && form->terms[i].var == terms[i].var &&
               form->terms[i].coef == sign * terms[i].coef)
            i++;
        if (i == n)
            return sign > 0 ? form : form->negated;
    }

    for (size_t i = 0; i < n; i++)
        pool_check(ctx, pool, terms[i].var);
    ctx_spend(ctx, 1);
    form = new_form(ctx, terms, n, sign);
    struct form *negated = new_form(ctx, terms, n, -sign);
    for (size_t i = n; i-- > 0 && form->content != 1;)
        form->content = num_gcd(ctx, form->content, terms[i].coef);
    /* Among forms of one level, plain ones precede those with floors, and short ones long ones. */
    const uint64_t rank = (form->floored ? 128 : 0) | (n < 127 ? n : 127);
    form->order = (uint64_t)form->level << 42 | rank << 34 | (uint64_t)++pool->n_forms << 1;
    form->negated = negated;
    negated->negated = form;
    negated->order = form->order | 1;
    negated->content = form->content;
    table_add(ctx, &pool->forms, hash, form);
    return sign > 0 ? form : negated;
}

num form_coef(const struct form *form, const struct var *var)
{
    for (size_t i = form->n; i-- > 0 && form->terms[i].var->order >= var->order;)
        if (form->terms[i].var == var)
            return form->terms[i].coef;
    return 0;
}

bool form_has_in_floor(const struct form *form, const struct var *var)
{
    if (var->support & ~form->floored)
        return false;
    for (size_t i = form->n; i-- > 0 && form->terms[i].var->order > var->order;)
        if (var_involves(form->terms[i].var, var))
            return true;
    return false;
}

bool form_involves(const struct form *form, const struct var *var)
{
    return !(var->support & ~form->support) &&
           (form_coef(form, var) != 0 || form_has_in_floor(form, var));
}

static const struct form *map_coefs(loom_ctx *ctx, const struct form *form,
                                    num (*map)(loom_ctx *ctx, num coef, num operand), num operand)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct term *terms = SCRATCH(ctx, struct term, form->n);
    size_t n = 0;
    for (size_t i = 0; i < form->n; i++) {
        terms[n] = (struct term){form->terms[i].var, map(ctx, form->terms[i].coef, operand)};
        n += terms[n].coef != 0;
    }
    form = form_intern(ctx, terms, n);
    arena_release(&ctx->scratch, mark);
    return form;
}

const struct form *form_divide(loom_ctx *ctx, const struct form *form, num divisor)
{
    return divisor == 1 ? form : map_coefs(ctx, form, num_floor_div, divisor);
}

const struct form *form_centred_mod(loom_ctx *ctx, const struct form *form, num modulus)
{
    return map_coefs(ctx, form, num_centred_mod, modulus);
}

struct aff aff_constant(loom_ctx *ctx, num value)
{
    return (struct aff){pool_of(ctx)->zero, value};
}

struct aff aff_var(loom_ctx *ctx, const struct var *var)
{
    struct pool *pool = pool_of(ctx);
    pool_check(ctx, pool, var);
    struct column *column = &pool->columns[var->index];
    if (!column->alone)
        column->alone = form_intern(ctx, &(struct term){var, 1}, 1);
    return (struct aff){column->alone, 0};
}

struct aff *aff_variables(loom_ctx *ctx, uint32_t first, size_t n)
{
    struct aff *values = SCRATCH(ctx, struct aff, n);
    for (size_t i = 0; i < n; i++)
        values[i] = aff_var(ctx, var_at(ctx, first + (uint32_t)i));
    return values;
}

struct aff aff_from_terms(loom_ctx *ctx, struct term *terms, size_t n, num constant)
{
    for (size_t i = 1; i < n; i++) {
        const struct term term = terms[i];
        size_t j = i;
        for (; j > 0 && terms[j - 1].var->order > term.var->order; j--)
            terms[j] = terms[j - 1];
        terms[j] = term;
    }
    if (n == 1 && terms[0].coef == 1)
        return (struct aff){aff_var(ctx, terms[0].var).form, constant};
    size_t kept = 0;
    for (size_t i = 0; i < n;) {
        struct term sum = terms[i++];
        for (; i < n && terms[i].var == sum.var; i++)
            sum.coef = num_add(ctx, sum.coef, terms[i].coef);
        if (sum.coef != 0)
            terms[kept++] = sum;
    }
    return (struct aff){form_intern(ctx, terms, kept), constant};
}

struct aff aff_scale(loom_ctx *ctx, struct aff x, num factor)
{
    if (factor == 1 || factor == -1)
        return factor == 1 ? x : aff_neg(x);
    return (struct aff){map_coefs(ctx, x.form, num_mul, factor), num_mul(ctx, x.constant, factor)};
}

struct aff aff_combine(loom_ctx *ctx, num a, struct aff x, num b, struct aff y)
{
    const num constant = num_combine(ctx, a, x.constant, b, y.constant);
    if (y.form->n == 0 || b == 0)
        return (struct aff){aff_scale(ctx, x, a).form, constant};
    if (x.form->n == 0 || a == 0)
        return (struct aff){aff_scale(ctx, y, b).form, constant};

    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct term *terms = SCRATCH(ctx, struct term, x.form->n + y.form->n);
    const struct term *left = x.form->terms;
    const struct term *right = y.form->terms;
    const struct term *left_end = left + x.form->n;
    const struct term *right_end = right + y.form->n;
    size_t n = 0;
    while (left < left_end || right < right_end) {
        const uint64_t left_order = left < left_end ? left->var->order : UINT64_MAX;
        const uint64_t right_order = right < right_end ? right->var->order : UINT64_MAX;
        struct term term = {left_order < right_order ? left->var : right->var, 0};
        if (left_order <= right_order)
            term.coef = num_mul(ctx, a, (left++)->coef);
        if (right_order <= left_order)
            term.coef = num_add(ctx, term.coef, num_mul(ctx, b, (right++)->coef));
        terms[n] = term;
        n += term.coef != 0;
    }
    const struct aff result = {form_intern(ctx, terms, n), constant};
    arena_release(&ctx->scratch, mark);
    return result;
}

struct aff aff_without(loom_ctx *ctx, struct aff x, const struct var *var)
{
    if (x.form->n > 0 && form_top(x.form).var == var)
        return (struct aff){form_intern(ctx, x.form->terms, x.form->n - 1), x.constant};
    return aff_combine(ctx, 1, x, -form_coef(x.form, var), aff_var(ctx, var));
}

/* (x - rest) / divisor, where that is exact. */
static struct aff whole_part(loom_ctx *ctx, struct aff x, struct aff rest, num divisor)
{
    const struct aff multiple = aff_sub(ctx, x, rest);
    return (struct aff){form_divide(ctx, multiple.form, divisor),
                        num_floor_div(ctx, multiple.constant, divisor)};
}

/*
 * In the normal form of a floor, the coefficients are centred remainders with no factor in common
 * with the divisor, the innermost one that has a sign is positive, and the constant is in
 * [0, divisor). So floors that differ by an affine expression, or in sign, share one variable.
 */
struct aff aff_floor(loom_ctx *ctx, struct aff x, num divisor)
{
    const num gcd = num_gcd(ctx, x.form->content, divisor);
    if (gcd != 1) {
        x = (struct aff){form_divide(ctx, x.form, gcd), num_floor_div(ctx, x.constant, gcd)};
        divisor = num_floor_div(ctx, divisor, gcd);
    }
    if (divisor == 1)
        return x;

    const struct aff rest = {form_centred_mod(ctx, x.form, divisor),
                             num_mod(ctx, x.constant, divisor)};
    for (size_t i = rest.form->n; i-- > 0;) {
        const num coef = rest.form->terms[i].coef;
        if (coef < 0)
            return aff_neg(aff_ceil(ctx, aff_neg(x), divisor));
        if (num_add(ctx, coef, coef) != divisor)
            break;
    }
    const struct aff whole = whole_part(ctx, x, rest, divisor);

    /* floor((floor(e / a) + f) / b) = floor((e + a f) / (a b)) */
    const struct term top = form_top(rest.form);
    if (top.var->divisor != 0 && top.coef == 1) {
        const struct aff inner = aff_combine(ctx, 1, top.var->numerator, top.var->divisor,
                                             aff_without(ctx, rest, top.var));
        return aff_add(ctx, whole, aff_floor(ctx, inner, num_mul(ctx, top.var->divisor, divisor)));
    }
    return aff_add(ctx, whole, aff_var(ctx, var_floor(ctx, rest, divisor)));
}

struct aff aff_ceil(loom_ctx *ctx, struct aff x, num divisor)
{
    return aff_floor(ctx, aff_shift(ctx, x, num_add(ctx, divisor, -1)), divisor);
}

struct aff aff_mod(loom_ctx *ctx, struct aff x, num divisor)
{
    return aff_combine(ctx, 1, x, -divisor, aff_floor(ctx, x, divisor));
}

static inline bool replacement(loom_ctx *ctx, const struct var *var, struct subst subst,
                               struct aff *value)
{
    if (var->level < subst.first)
        return false;
    if (subst.var ? var == subst.var : var->divisor == 0 && var->level - subst.first < subst.n) {
        *value = subst.values[var->level - subst.first];
        return true;
    }
    if (var->divisor == 0)
        return false;
    ctx_spend(ctx, 1);
    const struct aff numerator = aff_substitute(ctx, var->numerator, subst);
    if (aff_equal(numerator, var->numerator))
        return false;
    *value = aff_floor(ctx, numerator, var->divisor);
    return true;
}

struct aff aff_substitute(loom_ctx *ctx, struct aff x, struct subst subst)
{
    if (x.form->level < subst.first || (subst.var && (subst.var->support & ~x.form->support)))
        return x;
    if (x.form->n == 1) {
        struct aff value;
        if (!replacement(ctx, x.form->terms[0].var, subst, &value))
            return x;
        return aff_shift(ctx, aff_scale(ctx, value, x.form->terms[0].coef), x.constant);
    }
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct term few[16];
    LIST(struct term) terms = {few, 0, sizeof few / sizeof *few};
    num constant = x.constant;
    bool changed = false;
    for (size_t i = 0; i < x.form->n; i++) {
        const struct term term = x.form->terms[i];
        struct aff value;
        if (!replacement(ctx, term.var, subst, &value)) {
            LIST_PUSH(ctx, terms, term);
            continue;
        }
        changed = true;
        constant = num_add(ctx, constant, num_mul(ctx, term.coef, value.constant));
        for (size_t j = 0; j < value.form->n; j++) {
            const struct term part = value.form->terms[j];
            LIST_PUSH(ctx, terms, {part.var, num_mul(ctx, term.coef, part.coef)});
        }
    }
    if (changed)
        x = aff_from_terms(ctx, terms.at, terms.n, constant);
    arena_release(&ctx->scratch, mark);
    return x;
}
