#include "set/conj.h"

#include <string.h>

#include "set/pool.h"

static struct con truth(loom_ctx *ctx, bool value)
{
    return con_ge(aff_constant(ctx, value ? 0 : -1));
}

static struct con normalize_congruence(loom_ctx *ctx, struct aff aff, num modulus)
{
    const num gcd = num_gcd(ctx, aff.form->content, modulus);
    if (num_mod(ctx, aff.constant, gcd) != 0)
        return truth(ctx, false);
    if (gcd == modulus)
        return truth(ctx, true);
    modulus = num_floor_div(ctx, modulus, gcd);
    aff = (struct aff){form_centred_mod(ctx, form_divide(ctx, aff.form, gcd), modulus),
                       num_floor_div(ctx, aff.constant, gcd)};

    /* Multiplying by a unit of the ring makes the innermost coefficient divide the modulus. */
    const num top = form_top(aff.form).coef;
    if (top < 0 || num_mod(ctx, modulus, top) != 0) {
        num unit = 0;
        num unused = 0;
        const num step = num_floor_div(ctx, modulus, num_bezout(ctx, top, modulus, &unit, &unused));
        while (num_gcd(ctx, unit, modulus) != 1)
            unit = num_add(ctx, unit, step);
        aff = aff_scale(ctx, aff, unit);
        aff.form = form_centred_mod(ctx, aff.form, modulus);
    }
    aff.constant = num_mod(ctx, aff.constant, modulus);
    return con_multiple(aff, modulus);
}

/* Rewrites an inequality without one of its floors, where that can be done exactly. */
static bool drop_floor(loom_ctx *ctx, struct con *con)
{
    const struct form *form = con->aff.form;
    for (size_t i = form->n; i-- > 0;) {
        const struct var *floor = form->terms[i].var;
        const num coef = form->terms[i].coef;
        if (floor->divisor == 0 || (num_abs(coef) != 1 && num_abs(coef) != floor->divisor))
            continue;
        if (num_abs(coef) != 1 &&
            (form->n != floor->numerator.form->n + 1 || form->support != floor->support))
            continue;
        const struct aff rest = aff_without(ctx, con->aff, floor);
        const num last = num_add(ctx, floor->divisor, -1);
        if (num_abs(coef) == 1) {
            const struct aff scaled =
                aff_combine(ctx, coef, floor->numerator, floor->divisor, rest);
            con->aff = aff_shift(ctx, scaled, coef < 0 ? last : 0);
            return true;
        }
        if (rest.form != (coef < 0 ? floor->numerator.form : floor->numerator.form->negated))
            continue;
        /* A bound on the remainder r: r + offset >= 0, or -r + offset >= 0. */
        const num sign = coef < 0 ? 1 : -1;
        const num offset = num_sub(ctx, rest.constant, sign * floor->numerator.constant);
        const num highest = num_add(ctx, offset, sign > 0 ? last : 0);
        if (highest == 0)
            *con = con_multiple(aff_shift(ctx, floor->numerator, sign > 0), floor->divisor);
        else if (highest < 0 || !num_less(highest, last))
            *con = truth(ctx, highest > 0);
        else
            continue;
        return true;
    }
    return false;
}

/* An equality that gives the remainder of a division is a congruence. */
static struct con normalize_equality(loom_ctx *ctx, struct aff aff)
{
    aff = aff.form->order & 1 ? aff_neg(aff) : aff;
    const struct term top = form_top(aff.form);
    const struct var *floor = top.var;
    if (top.coef != floor->divisor ||
        aff_without(ctx, aff, floor).form != floor->numerator.form->negated)
        return con_eq(aff);
    const num remainder = num_add(ctx, aff.constant, floor->numerator.constant);
    if (remainder < 0 || !num_less(remainder, floor->divisor))
        return truth(ctx, false);
    return normalize_congruence(ctx, aff_shift(ctx, floor->numerator, -remainder), floor->divisor);
}

struct con con_normalize_slow(loom_ctx *ctx, struct con con)
{
    if (con.modulus > 0)
        return normalize_congruence(ctx, con.aff, con.modulus);
    const num content = con.aff.form->content;
    if (content == 0)
        return truth(ctx, con.modulus == CON_GE ? con.aff.constant >= 0 : con.aff.constant == 0);
    if (content != 1) {
        if (con.modulus == CON_EQ && num_mod(ctx, con.aff.constant, content) != 0)
            return truth(ctx, false);
        con.aff = (struct aff){form_divide(ctx, con.aff.form, content),
                               num_floor_div(ctx, con.aff.constant, content)};
    }
    if (con.modulus == CON_EQ)
        return normalize_equality(ctx, con.aff);
    return con.aff.form->floored && drop_floor(ctx, &con) ? con_normalize(ctx, con) : con;
}

size_t con_negate(loom_ctx *ctx, struct con con, struct con opposites[2])
{
    if (con.modulus > 0) {
        const struct aff rest = aff_mod(ctx, con.aff, con.modulus);
        opposites[0] = con_normalize(ctx, con_ge(aff_shift(ctx, rest, -1)));
        return 1;
    }
    opposites[0] = con_normalize(ctx, con_ge(aff_shift(ctx, aff_neg(con.aff), -1)));
    if (con.modulus == CON_GE)
        return 1;
    opposites[1] = con_normalize(ctx, con_ge(aff_shift(ctx, con.aff, -1)));
    return 2;
}

con_list cons_join(loom_ctx *ctx, const struct conj *a, const struct conj *b)
{
    const size_t n = a->n + b->n;
    struct con *cons = SCRATCH(ctx, struct con, n + 1);
    memcpy(cons, a->cons, a->n * sizeof *cons);
    memcpy(cons + a->n, b->cons, b->n * sizeof *cons);
    return (con_list){cons, n, n + 1};
}

const struct conj *conj_universe(loom_ctx *ctx)
{
    return pool_of(ctx)->universe;
}

const struct conj *conj_false(loom_ctx *ctx)
{
    return pool_of(ctx)->contradiction;
}

uint64_t cons_hash(const struct con *cons, size_t n)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < n; i++)
        hash = hash_add(hash, (cons[i].aff.form->order << 24) + (uint64_t)cons[i].aff.constant +
                                  (uint64_t)cons[i].modulus);
    return hash_finish(hash);
}

static const struct conj *intern(loom_ctx *ctx, const struct con *cons, size_t n)
{
    struct pool *pool = pool_of(ctx);
    if (n == 0)
        return pool->universe;
    const uint64_t hash = cons_hash(cons, n);
    uint64_t cursor = hash;
    struct conj *conj = NULL;
    while ((conj = table_next(&pool->conjs, hash, &cursor)))
        if (conj->n == n && memcmp(conj->cons, cons, n * sizeof *cons) == 0)
            return conj;

    if (cons[n - 1].aff.form->n > 0)
        pool_check(ctx, pool, form_top(cons[n - 1].aff.form).var);
    ctx_spend(ctx, 1 + n / 8);
    conj =
        arena_alloc(ctx, &ctx->store, sizeof *conj + n * sizeof *cons + sizeof(struct conj_notes));
    *conj = (struct conj){.level = cons[n - 1].aff.form->level, .n = (uint32_t)n};
    conj->shared_notes = (void *)(conj->cons + n);
    *conj->shared_notes =
        (struct conj_notes){.serial = ctx->serial, .number = (uint32_t)pool->conjs.n + 1};
    for (size_t i = 0; i < n; i++) {
        conj->cons[i] = cons[i];
        conj->support |= cons[i].aff.form->support;
        conj->floored |= cons[i].aff.form->floored;
        conj->has_lattice |= cons[i].modulus != CON_GE;
        conj->has_congruence |= cons[i].modulus > 0;
    }
    table_add(ctx, &pool->conjs, hash, conj);
    return conj;
}

static inline bool precedes(const struct con *a, const struct con *b)
{
    if (a->aff.form != b->aff.form)
        return a->aff.form->order < b->aff.form->order;
    return num_less(a->modulus, b->modulus);
}

/* What the constraints on one form and its opposite say: low <= form <= high. */
struct interval {
    bool has_low, has_high;
    num low, high;
};

static void narrow(struct interval *interval, struct con con)
{
    const bool is_upper = con.aff.form->order & 1;
    const num value = is_upper ? con.aff.constant : -con.aff.constant;
    if (!is_upper) {
        interval->low = interval->has_low ? num_max(interval->low, value) : value;
        interval->has_low = true;
    }
    if (is_upper || con.modulus == CON_EQ) {
        interval->high = interval->has_high ? num_min(interval->high, value) : value;
        interval->has_high = true;
    }
}

/* Merges n sorted parallel constraints into result, which may start before cons. -1: false. */
static __attribute__((noinline)) int merge_parallel(loom_ctx *ctx, const struct con *cons, size_t n,
                                                    struct con *result)
{
    const struct form *form =
        cons[0].aff.form->order & 1 ? cons[0].aff.form->negated : cons[0].aff.form;
    struct interval interval = {0};
    for (size_t i = 0; i < n; i++)
        if (cons[i].modulus <= 0)
            narrow(&interval, cons[i]);
    const bool is_bounded = interval.has_low && interval.has_high;
    if (is_bounded && num_less(interval.high, interval.low))
        return -1;
    const bool is_fixed = is_bounded && interval.low == interval.high;

    int count = 0;
    if (interval.has_low)
        result[count++] = (struct con){{form, -interval.low}, is_fixed ? CON_EQ : CON_GE};
    for (size_t i = 0; i < n; i++) {
        const struct con con = cons[i];
        if (con.modulus <= 0)
            continue;
        if (is_fixed) {
            if (num_mod(ctx, num_add(ctx, interval.low, con.aff.constant), con.modulus) != 0)
                return -1;
        } else if (count == 0 || result[count - 1].modulus != con.modulus) {
            result[count++] = con;
        } else if (result[count - 1].aff.constant != con.aff.constant) {
            return -1;
        }
    }
    if (interval.has_high && !is_fixed)
        result[count++] = con_ge((struct aff){form->negated, interval.high});
    return count;
}

/* 1 for a constraint without parallels, 2 for two bounds with room between them, otherwise 0. */
static inline size_t plain_run(const struct con *cons, const struct con *end)
{
    const struct form *form = cons[0].aff.form;
    if (cons + 1 == end || (cons[1].aff.form != form && cons[1].aff.form != form->negated))
        return 1;
    const bool is_range = cons[1].aff.form == form->negated &&
                          (cons + 2 == end || cons[2].aff.form != form->negated) &&
                          cons[0].modulus == CON_GE && cons[1].modulus == CON_GE &&
                          num_less(-cons[0].aff.constant, cons[1].aff.constant);
    return is_range ? 2 : 0;
}

static bool merge_sorted(loom_ctx *ctx, struct con *cons, size_t *length)
{
    const struct con *end = cons + *length;
    struct con *from = cons;
    struct con *kept = cons;
    for (; from < end && from->aff.form->n == 0; from++)
        if (from->aff.constant < 0)
            return false;
    while (from < end) {
        size_t n = plain_run(from, end);
        if (n > 0 && kept == from) {
            from = kept += n;
        } else if (n > 0) {
            while (n-- > 0)
                *kept++ = *from++;
        } else if (from[0].aff.form == from[1].aff.form && from[0].modulus == CON_GE &&
                   from[1].modulus == CON_GE) {
            /* Of two bounds on one side, the tighter stays. */
            from[1].aff.constant = num_min(from[0].aff.constant, from[1].aff.constant);
            from++;
        } else {
            const struct con *first = from;
            while (from < end && from->aff.form->order >> 1 == first->aff.form->order >> 1)
                from++;
            const int count = merge_parallel(ctx, first, (size_t)(from - first), kept);
            if (count < 0)
                return false;
            kept += count;
        }
    }
    *length = (size_t)(kept - cons);
    return true;
}

bool cons_arrange(loom_ctx *ctx, struct con *cons, size_t *n)
{
    for (size_t i = 1, end = *n; i < end; i++) {
        if (!precedes(&cons[i], &cons[i - 1]))
            continue;
        const struct con con = cons[i];
        size_t j = i;
        for (; j > 0 && precedes(&con, &cons[j - 1]); j--)
            cons[j] = cons[j - 1];
        cons[j] = con;
    }
    return merge_sorted(ctx, cons, n);
}

const struct conj *conj_from_normal(loom_ctx *ctx, struct con *cons, size_t n)
{
    return cons_arrange(ctx, cons, &n) ? intern(ctx, cons, n) : conj_false(ctx);
}

const struct conj *conj_select(loom_ctx *ctx, const struct conj *conj, const struct con *cons,
                               size_t n)
{
    return n == conj->n ? conj : intern(ctx, cons, n);
}

const struct conj *conj_make(loom_ctx *ctx, const struct con *cons, size_t n)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *normal = SCRATCH(ctx, struct con, n);
    for (size_t i = 0; i < n; i++)
        normal[i] = con_normalize(ctx, cons[i]);
    const struct conj *conj = conj_from_normal(ctx, normal, n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

static const struct conj *merge(loom_ctx *ctx, const struct conj *a, const struct con *b, size_t n)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, a->n + n);
    struct con *next = cons;
    const struct con *left = a->cons;
    const struct con *left_end = left + a->n;
    for (const struct con *right = b; right < b + n; right++) {
        while (left < left_end && precedes(left, right))
            *next++ = *left++;
        left += left < left_end && con_equal(*left, *right);
        *next++ = *right;
    }
    while (left < left_end)
        *next++ = *left++;
    n = (size_t)(next - cons);
    const struct conj *conj = merge_sorted(ctx, cons, &n) ? intern(ctx, cons, n) : conj_false(ctx);
    arena_release(&ctx->scratch, mark);
    return conj;
}

const struct conj *conj_add(loom_ctx *ctx, const struct conj *conj, struct con con)
{
    con = con_normalize(ctx, con);
    return merge(ctx, conj, &con, 1);
}

static const struct conj *merge_both(loom_ctx *ctx, const struct conj *a, const struct conj *b)
{
    return merge(ctx, a, b->cons, b->n);
}

const struct conj *conj_intersect(loom_ctx *ctx, const struct conj *a, const struct conj *b)
{
    if (a->n == 0 || a == b)
        return b;
    return b->n == 0 ? a : recently(ctx, RECENT_INTERSECT, merge_both, a, b);
}

const struct conj *conj_substitute(loom_ctx *ctx, const struct conj *conj, struct subst subst)
{
    if (conj->level < subst.first)
        return conj;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    bool changed = false;
    for (size_t i = 0; i < conj->n; i++) {
        const struct con *con = &conj->cons[i];
        cons[i] = *con;
        if (con->aff.form->level < subst.first)
            continue;
        const struct aff aff = aff_substitute(ctx, con->aff, subst);
        if (aff_equal(aff, con->aff))
            continue;
        cons[i] = con_normalize(ctx, (struct con){aff, con->modulus});
        changed = true;
    }
    if (changed)
        conj = conj_from_normal(ctx, cons, conj->n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

static int compare_nums(num a, num b)
{
    return a == b ? 0 : num_less(a, b) ? -1 : 1;
}

static int compare_affs(struct aff a, struct aff b)
{
    for (size_t i = 0; i < a.form->n && i < b.form->n; i++) {
        const struct term x = a.form->terms[i];
        const struct term y = b.form->terms[i];
        if (x.var->level != y.var->level)
            return x.var->level < y.var->level ? -1 : 1;
        if (x.var->divisor != y.var->divisor)
            return compare_nums(x.var->divisor, y.var->divisor);
        if (x.var != y.var)
            return compare_affs(x.var->numerator, y.var->numerator);
        if (x.coef != y.coef)
            return compare_nums(x.coef, y.coef);
    }
    if (a.form->n != b.form->n)
        return a.form->n < b.form->n ? -1 : 1;
    return compare_nums(b.constant, a.constant);
}

/* The least constraint that comes after previous, which may be NULL. */
static const struct con *next_con(const struct conj *conj, const struct con *previous)
{
    const struct con *least = NULL;
    for (const struct con *con = conj->cons; con < conj->cons + conj->n; con++)
        if ((!previous || compare_affs(previous->aff, con->aff) < 0) &&
            (!least || compare_affs(con->aff, least->aff) < 0))
            least = con;
    return least;
}

int conj_compare(const struct conj *a, const struct conj *b)
{
    const struct con *x = next_con(a, NULL);
    const struct con *y = next_con(b, NULL);
    for (; x && y; x = next_con(a, x), y = next_con(b, y))
        if (!con_equal(*x, *y))
            return aff_equal(x->aff, y->aff) ? compare_nums(x->modulus, y->modulus)
                                             : compare_affs(x->aff, y->aff);
    return (x != NULL) - (y != NULL);
}

bool conj_involves(const struct conj *conj, const struct var *var)
{
    if (var->support & ~conj->support)
        return false;
    for (size_t i = conj->n; i-- > 0 && conj->cons[i].aff.form->level >= var->level;)
        if (form_involves(conj->cons[i].aff.form, var))
            return true;
    return false;
}

const struct conj *conj_without(loom_ctx *ctx, const struct conj *conj, size_t position)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    for (size_t i = 0; i + 1 < conj->n; i++)
        cons[i] = conj->cons[i + (i >= position)];
    conj = intern(ctx, cons, conj->n - 1);
    arena_release(&ctx->scratch, mark);
    return conj;
}

const struct con *conj_lattice_at(const struct conj *conj, uint32_t level)
{
    const struct con *found = NULL;
    for (size_t i = conj->has_lattice ? conj->n : 0; i-- > 0;) {
        const struct con *con = &conj->cons[i];
        if (con->aff.form->level < level)
            break;
        if (con->aff.form->level == level && con->modulus != CON_GE &&
            form_top(con->aff.form).var->divisor == 0 && (!found || con->modulus == CON_EQ))
            found = con;
    }
    return found;
}

static size_t count_outside(const struct conj *conj, uint32_t level)
{
    size_t n = conj->n;
    while (n > 0 && conj->cons[n - 1].aff.form->level >= level)
        n--;
    return n;
}

const struct conj *conj_outside(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    return conj_select(ctx, conj, conj->cons, count_outside(conj, level));
}

const struct conj *conj_inside(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    const size_t n = count_outside(conj, level);
    return conj_select(ctx, conj, conj->cons + n, conj->n - n);
}
