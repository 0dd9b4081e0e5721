/*
 * One loop. Its bounds may cover more than the instances; whatever they leave open comes back as
 * a guard at the leaves, and rises from there. The conditions on outer variables that the
 * instances share are pending: the body assumes them, and they are tested unless its loops
 * enforce them anyway.
 */
#include "gen/choice.h"
#include "gen/loosen.h"
#include "gen/peel.h"
#include "gen/planner.h"
#include "gen/stride.h"
#include "gen/uniform.h"
#include "set/coalesce.h"
#include "set/congruence.h"
#include "set/floors.h"
#include "set/project.h"
#include "set/query.h"
#include "set/simplify.h"

enum { MAX_IDLE_NESTING = 2, MAX_PEELED_NESTING = 2 };

/* Planning a body again at each of many levels would take exponential time. */
enum { MAX_REPEATED_STEPS = 20000 };

/* Of more cases of a bound than this, each is compared with only a few others. */
enum { MANY_CASES = 64, NEAR_CASES = 16 };

struct scan {
    const struct site *site;
    instance_list instances;
    const struct set *shadows;
    const struct conj *hull; /* of the shadows, within the region */
    struct stride stride;
    num scale, origin; /* the user's coordinate is scale * dimension + origin + shift */
};

/* Keeps the parts that meet the region, and takes the hull of their shadows. */
static void survey(loom_ctx *ctx, struct scan *scan, struct portion portion)
{
    const struct site *site = scan->site;
    conj_list shadows = {0};
    scan->instances = (instance_list){0};
    for (size_t i = 0; i < portion.instances.n; i++) {
        struct instances instances = portion.instances.at[i];
        const struct conj **live = SCRATCH(ctx, const struct conj *, instances.set->n);
        size_t n = 0;
        for (size_t p = 0; p < instances.set->n; p++) {
            const struct conj *shadow = conj_shadow(ctx, instances.set->parts[p], site_level(site));
            shadow =
                facts_gist_conj(ctx, site->domain, conj_intersect(ctx, shadow, portion.region));
            if (shadow->is_false)
                continue;
            /* A part that only looks endless must not make the loop so. */
            if (!(has_bound(shadow, site_level(site), 1) &&
                  has_bound(shadow, site_level(site), -1)) &&
                set_is_empty(
                    ctx,
                    facts_restrict(ctx, site->domain,
                                   set_from_conj(ctx, conj_intersect(ctx, instances.set->parts[p],
                                                                     portion.region)))))
                continue;
            live[n++] = instances.set->parts[p];
            LIST_PUSH(ctx, shadows, shadow);
        }
        if (n < instances.set->n)
            instances.set = set_make(ctx, live, n);
        if (n > 0)
            LIST_PUSH(ctx, scan->instances, instances);
    }
    scan->shadows = set_make(ctx, shadows.at, shadows.n);
    scan->hull = set_hull(ctx, scan->shadows, site->domain.hull);
    if (scan->shadows->n > 1)
        scan->hull =
            facts_gist_conj(ctx, site->domain, conj_intersect(ctx, scan->hull, portion.region));
}

/* Plans the inner dimensions, once for each shift in ascending order. */
static plan_list plan_body(loom_ctx *ctx, const struct scan *scan, struct aff value,
                           struct facts domain)
{
    plan_list body = {0};
    const instance_list list = scan->instances;
    for (num shift = 0, next = 0; next >= 0; shift = next) {
        instance_list group = {0};
        next = -1;
        for (size_t i = 0; i < list.n; i++) {
            struct instances instances = list.at[i];
            if (instances.shift == shift) {
                instances.shift = 0;
                if (instances.set->n > 0)
                    LIST_PUSH(ctx, group, instances);
            } else if (num_less(shift, instances.shift) &&
                       (next < 0 || num_less(instances.shift, next))) {
                next = instances.shift;
            }
        }
        const struct aff input =
            aff_shift(ctx, aff_scale(ctx, value, scan->scale), num_add(ctx, scan->origin, shift));
        const struct site inner = site_enter(ctx, scan->site, input, domain);
        plan_dimension(ctx, &inner, group, &body);
    }
    return body;
}

static size_t nesting(plan_list plans)
{
    size_t deepest = 0;
    for (size_t i = 0; i < plans.n; i++) {
        const size_t depth = nesting(plans.at[i]->children) + (plans.at[i]->kind == PLAN_LOOP);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

/* The part of pending that has to be tested, given the guard that the plans have anyway. */
static const struct conj *undischarged(loom_ctx *ctx, const struct conj *pending, plan_list plans,
                                       const struct conj *context)
{
    for (size_t i = pending->n; ctx->options.exploit_nested_bounds && i-- > 0;) {
        /* A remainder is often 0, as for a last partial tile; deep nests should not spin then. */
        if (pending->cons[i].aff.form->floored && nesting(plans) > MAX_IDLE_NESTING)
            continue;
        const struct conj *others = conj_without(ctx, pending, i);
        const struct conj *facts = conj_intersect(ctx, context, others);
        size_t k = 0;
        while (k < plans.n && plan_enforces(ctx, plans.at[k], facts, pending->cons[i]))
            k++;
        if (k == plans.n)
            pending = others;
    }
    return pending;
}

/* The dimension has one value: the solution of equality = 0. */
static void plan_single_value(loom_ctx *ctx, struct scan *scan, struct aff equality, plan_list *out)
{
    const struct site *site = scan->site;
    struct elimination step = equality_next_step(ctx, equality, site_level(site));
    const struct conj *pending =
        facts_gist_conj(ctx, site->domain, conj_eliminate(ctx, scan->hull, equality, step));
    if (pending->is_false)
        return;
    const struct facts domain = facts_add(ctx, site->domain, pending);
    step.value = aff_simplify_floors(ctx, step.value, domain.hull);
    for (size_t i = 0; i < scan->instances.n; i++) {
        struct instances *instances = &scan->instances.at[i];
        *instances = instances_substitute(ctx, *instances, subst_var(step.var, &step.value));
        *instances = instances_settle(ctx, *instances, domain);
    }
    const plan_list body = plan_body(ctx, scan, step.value, domain);
    pending = undischarged(ctx, pending, body, site->domain.hull);
    plan_append_guarded(ctx, out, body, set_from_conj(ctx, pending), site->domain);
}

static size_t weight(const struct form *form)
{
    size_t sum = form->n;
    for (size_t i = 0; form->floored && i < form->n; i++)
        if (form->terms[i].var->divisor != 0)
            sum += 2 + weight(form->terms[i].var->numerator.form);
    return sum;
}

/* Looks for a bound that every point lies on, and takes the simplest. */
static bool find_single_value(loom_ctx *ctx, const struct scan *scan, struct aff *value)
{
    const struct site *site = scan->site;
    const struct aff dim = aff_var(ctx, var_dim(ctx, site->depth));
    const struct conj *outer =
        conj_intersect(ctx, site->domain.hull, conj_outside(ctx, scan->hull, site_level(site)));
    const struct facts inside = {conj_intersect(ctx, site->domain.hull, scan->hull),
                                 site->domain.cases};
    bool is_found = false;
    for (num sign = 1; sign >= -1; sign -= 2) {
        const struct conj *bounds = bounds_on(ctx, scan->hull, site->depth, sign);
        for (size_t i = 0; i < bounds->n; i++) {
            struct aff end = bound_value(ctx, bounds->cons[i], scan->stride);
            const struct aff beyond = aff_combine(ctx, -sign, dim, sign, end);
            if (!facts_imply(ctx, inside, con_normalize(ctx, con_ge(beyond))))
                continue;
            end = aff_simplify_floors(ctx, end, outer);
            if (!is_found || weight(end.form) < weight(value->form))
                *value = end;
            is_found = true;
        }
    }
    return is_found;
}

/* Whether some outer values allow two iterations. */
static bool may_repeat(loom_ctx *ctx, const struct scan *scan)
{
    const struct site *site = scan->site;
    const struct var *dim = var_dim(ctx, site->depth);
    /* Then the point one step back meets the lower bounds too. */
    con_list cons = cons_join(ctx, scan->hull, conj_universe(ctx));
    for (struct con *con = cons.at; con < cons.at + cons.n; con++) {
        const struct term top = form_top(con->aff.form);
        if (con->modulus == CON_GE && top.var == dim && top.coef > 0)
            con->aff = aff_shift(ctx, con->aff, num_mul(ctx, -top.coef, scan->stride.step));
    }
    return !facts_exclude(ctx, site->domain, conj_from_normal(ctx, cons.at, cons.n));
}

/* For very many cases: drops each that one of the last few kept covers, and the other way round. */
static const struct set *thin_cases(loom_ctx *ctx, const struct conj *const *cases, size_t n,
                                    const struct conj *context)
{
    conj_list kept = {0};
    for (size_t i = 0; i < n; i++) {
        const struct conj *facts = conj_intersect(ctx, context, cases[i]);
        bool is_covered = false;
        for (size_t j = kept.n; !is_covered && j-- > 0 && kept.n - j <= NEAR_CASES;)
            is_covered = conj_implies_all(ctx, facts, kept.at[j]);
        while (!is_covered && kept.n > 0 &&
               conj_implies_all(ctx, conj_intersect(ctx, context, kept.at[kept.n - 1]), cases[i]))
            kept.n--;
        if (!is_covered)
            LIST_PUSH(ctx, kept, cases[i]);
    }
    return set_make(ctx, kept.at, kept.n);
}

/* The bounds of the shadows on one side, as few as cover them all. NULL if one has none. */
static const struct set *bound_cases(loom_ctx *ctx, const struct scan *scan, num sign)
{
    const struct site *site = scan->site;
    const size_t n = scan->shadows->n;
    const struct conj *context =
        conj_add(ctx, site->domain.hull, stride_constraint(ctx, scan->stride, site->depth));
    const struct conj **cases = SCRATCH(ctx, const struct conj *, n);
    size_t *covered_by = SCRATCH(ctx, size_t, n);
    for (size_t i = 0; i < n; i++) {
        cases[i] = bounds_on(ctx, scan->shadows->parts[i], site->depth, sign);
        covered_by[i] = i;
        if (cases[i]->n == 0)
            return NULL;
    }
    if (n > MANY_CASES)
        return thin_cases(ctx, cases, n, conj_intersect(ctx, context, scan->hull));
    conj_list kept = {0};
    for (size_t i = 0; i < n; i++) {
        /* Case i can go if some other one covers each shadow that relies on it. */
        bool is_needed = false;
        for (size_t k = 0; k < n && !is_needed; k++) {
            if (covered_by[k] != i)
                continue;
            const struct conj *facts = conj_intersect(ctx, context, scan->shadows->parts[k]);
            size_t j = 0;
            while (j < n && (j == i || !cases[j] || !conj_implies_all(ctx, facts, cases[j])))
                j++;
            is_needed = j == n;
            covered_by[k] = is_needed ? i : j;
        }
        if (is_needed)
            LIST_PUSH(ctx, kept, cases[i]);
        else
            cases[i] = NULL;
    }
    return set_make(ctx, kept.at, kept.n);
}

static struct loop describe_loop(loom_ctx *ctx, const struct scan *scan, bool is_degenerate)
{
    const struct site *site = scan->site;
    struct loop loop = {.depth = site->depth,
                        .bounds = plain_bounds(ctx, scan->hull, site->depth),
                        .stride = scan->stride,
                        .is_degenerate = is_degenerate,
                        .band_member = -1};
    if (site->band) {
        loop.band_member = (int)(site_member(site));
        loop.is_coincident = site->band->band->members[loop.band_member].coincident;
    }
    if (!has_bound(loop.bounds, site_level(site), 1))
        loop.lower_cases = bound_cases(ctx, scan, 1);
    if (!has_bound(loop.bounds, site_level(site), -1))
        loop.upper_cases = bound_cases(ctx, scan, -1);
    return loop;
}

/* Where the loop has work, if that is to be tested before the inner loops. Else the universe. */
static const struct set *busy_iterations(loom_ctx *ctx, const struct scan *scan,
                                         struct facts domain)
{
    const struct site *site = scan->site;
    bool is_mostly_idle = scan->shadows->n > 1 && site->depth + 1 < site->end;
    for (size_t i = 0; i < scan->shadows->n && is_mostly_idle; i++)
        is_mostly_idle = conj_lattice_at(scan->shadows->parts[i], site_level(site));
    return is_mostly_idle && site_chooses(site, CHOICE_SKIP)
               ? facts_gist(ctx, domain, scan->shadows)
               : set_universe(ctx);
}

static _Noreturn void fail_unbounded(loom_ctx *ctx, const struct scan *scan)
{
    const struct site *site = scan->site;
    for (size_t i = 0; i < scan->instances.n; i++) {
        const struct instances *instances = &scan->instances.at[i];
        const struct set *shadows =
            instances_shadow(ctx, instances_single(instances), site->depth, site->domain);
        for (size_t p = 0; p < shadows->n; p++)
            if (!has_bound(shadows->parts[p], site_level(site), 1))
                site_fail(ctx, site, loom_error_invalid, instances->statement,
                          "has no lower bound");
    }
    ctx_fail(ctx, loom_error_internal, "a loop has lost its lower bound");
}

/* NULL if the loop would run nothing. */
static struct plan *plan_iterations(loom_ctx *ctx, const struct scan *scan, bool is_degenerate)
{
    const struct site *site = scan->site;
    const uint32_t level = site_level(site);
    struct loop loop = describe_loop(ctx, scan, is_degenerate);
    if (!loop.lower_cases && !has_bound(loop.bounds, site_level(site), 1))
        fail_unbounded(ctx, scan);
    const struct conj *pending = conj_outside(ctx, scan->hull, level);
    const struct con congruence = stride_constraint(ctx, loop.stride, site->depth);
    const struct conj *inside =
        conj_add(ctx, conj_intersect(ctx, pending, loop.bounds), congruence);
    const struct facts domain = facts_add(ctx, site->domain, inside);
    const struct set *busy = busy_iterations(ctx, scan, domain);
    plan_list body = {0};
    const struct aff dim = aff_var(ctx, var_dim(ctx, site->depth));
    plan_append_guarded(ctx, &body, plan_body(ctx, scan, dim, facts_add_set(ctx, domain, busy)),
                        busy, domain);
    if (body.n == 0)
        return NULL;

    struct plan *plan = plan_new(ctx, PLAN_LOOP, body);
    plan->loop = loop;
    plan->instances = scan->instances;
    plan->domain = domain.hull;
    plan->subtree = site->band;
    plan_hoist(ctx, plan, domain);
    if (!is_degenerate && ctx->options.exploit_nested_bounds)
        loosen_bounds(ctx, plan, loop.bounds, site->domain.hull);
    const struct set *guard = plan->guard;
    if (is_degenerate) {
        guard = set_intersect(ctx, guard, set_project(ctx, set_from_conj(ctx, inside), level));
        guard = facts_gist(ctx, site->domain, guard);
    } else {
        const struct conj *context =
            conj_intersect(ctx, site->domain.hull, set_hull(ctx, guard, site->domain.hull));
        guard =
            set_restrict(ctx, guard, undischarged(ctx, pending, (plan_list){&plan, 1, 1}, context));
    }
    plan->guard = guard;
    return guard->n > 0 ? plan : NULL;
}

static struct portion scale_down(loom_ctx *ctx, const struct scan *scan, const struct conj *region,
                                 num factor)
{
    const struct var *dim = var_dim(ctx, scan->site->depth);
    const struct aff multiple =
        aff_shift(ctx, aff_scale(ctx, aff_var(ctx, dim), factor), scan->origin);
    const struct subst subst = subst_var(dim, &multiple);
    struct portion scaled = {.region = conj_substitute(ctx, region, subst)};
    for (size_t i = 0; i < scan->instances.n; i++)
        LIST_PUSH(ctx, scaled.instances,
                  instances_settle(ctx, instances_substitute(ctx, scan->instances.at[i], subst),
                                   scan->site->domain));
    return scaled;
}

static const struct con *find_equality(const struct scan *scan)
{
    const struct con *con = conj_lattice_at(scan->hull, site_level(scan->site));
    return con && con->modulus == CON_EQ ? con : NULL;
}

/* Finds the stride and takes it into the hull, after scaling the dimension down if that pays. */
static void apply_stride(loom_ctx *ctx, struct scan *scan, const struct conj *region)
{
    const struct site *site = scan->site;
    scan->stride = stride_detect(ctx, site, scan->instances);
    const num factor = scan->stride.step != 1 && ctx->options.scale_strides
                           ? stride_scale_factor(ctx, site, scan->instances, scan->stride)
                           : 1;
    if (factor != 1) {
        scan->origin = num_mod(ctx, scan->stride.offset.constant, factor);
        survey(ctx, scan, scale_down(ctx, scan, region, factor));
        scan->scale = factor;
        scan->stride.step = num_floor_div(ctx, scan->stride.step, factor);
        scan->stride.offset = aff_floor(ctx, scan->stride.offset, factor);
    }
    if (scan->stride.step == 1 || scan->hull->is_false)
        return;
    scan->stride.offset = aff_simplify_floors(ctx, scan->stride.offset, site->domain.hull);
    const struct con congruence = stride_constraint(ctx, scan->stride, site->depth);
    const struct conj *context = conj_add(ctx, site->domain.hull, congruence);
    if (scan->shadows->n > 1)
        scan->hull = conj_intersect(ctx, scan->hull, set_hull(ctx, scan->shadows, context));
    scan->hull = conj_add(ctx, conj_drop_rounding(ctx, scan->hull, context), congruence);
}

/* The bounds of the scaled dimension, as bounds of the dimension that the portion has. */
static const struct conj *scale_up(loom_ctx *ctx, const struct scan *scan,
                                   const struct conj *bounds)
{
    const struct var *dim = var_dim(ctx, scan->site->depth);
    const struct aff scaled = aff_shift(ctx, aff_var(ctx, dim), -scan->origin);
    struct con *cons = SCRATCH(ctx, struct con, bounds->n);
    for (size_t i = 0; i < bounds->n; i++) {
        const struct aff bound = bounds->cons[i].aff;
        cons[i] = con_ge(aff_combine(ctx, form_top(bound.form).coef, scaled, scan->scale,
                                     aff_without(ctx, bound, dim)));
    }
    return conj_make(ctx, cons, bounds->n);
}

/* Plans the portion again, as the core of the loop and its rims. False if it is all core. */
static __attribute__((noinline)) bool plan_peeled(loom_ctx *ctx, const struct scan *scan,
                                                  struct portion portion, const struct plan *loop,
                                                  plan_list *out)
{
    const struct conj *core =
        scale_up(ctx, scan, peel_core(ctx, loop, pieces_widest(scan->site, scan->shadows)));
    if (core->n == 0)
        return false;
    const struct conj *start = bounds_on(ctx, core, scan->site->depth, 1);
    const struct conj *end = bounds_on(ctx, core, scan->site->depth, -1);
    if (start->n > 0 && end->n > 0 && site_chooses(scan->site, CHOICE_KEEP_START))
        core = end;
    else if (start->n > 0 && end->n > 0 && site_chooses(scan->site, CHOICE_KEEP_END))
        core = start;
    const conj_list regions = peel_regions(ctx, core, scan->site->depth);
    const struct conj *whole = conj_intersect(
        ctx, portion.region, scale_up(ctx, scan, plain_bounds(ctx, scan->hull, scan->site->depth)));
    struct site site = *scan->site;
    site.has_rivals = true;
    for (size_t i = 0; i < regions.n; i++) {
        site.is_rim = regions.at[i] != core;
        const struct conj *region = conj_intersect(ctx, whole, regions.at[i]);
        plan_loop(ctx, &site, (struct portion){portion.instances, region, LOOP_ATOMIC}, out);
    }
    return true;
}

/* Plans the portion again, one iteration at a time. False if that is not chosen. */
static __attribute__((noinline)) bool plan_sliced(loom_ctx *ctx, const struct scan *scan,
                                                  struct portion portion, const struct plan *loop,
                                                  size_t n_copies, plan_list *out)
{
    const struct slices slices = peel_slices(ctx, loop);
    if (slices.n == 0 || !site_chooses(scan->site, CHOICE_SLICE))
        return false;
    *scan->site->job->n_copies = n_copies;
    const struct aff start =
        scale_up(ctx, scan, conj_add(ctx, conj_universe(ctx), slices.start))->cons[0].aff;
    struct site site = *scan->site;
    site.has_rivals = true;
    const num width = num_mul(ctx, loop->loop.stride.step, scan->scale);
    for (num i = 0; i < slices.n; i++) {
        const struct aff from = aff_shift(ctx, start, num_mul(ctx, -i, width));
        const struct aff to = aff_shift(ctx, aff_neg(from), num_sub(ctx, width, 1));
        const struct conj *region =
            conj_add(ctx, conj_add(ctx, portion.region, con_ge(from)), con_ge(to));
        plan_loop(ctx, &site, (struct portion){portion.instances, region, LOOP_ATOMIC}, out);
    }
    return true;
}

/* An equality on the dimension that every guard inside has, though the shadows did not show it. */
static const struct con *late_equality(const struct plan *loop, uint32_t level)
{
    const struct set *first = loop->children.at[0]->guard;
    const struct con *con = first->n > 0 ? conj_lattice_at(first->parts[0], level) : NULL;
    if (!con || con->modulus != CON_EQ || form_find_floor(con->aff.form, level))
        return NULL;
    for (size_t i = 0; i < loop->children.n; i++) {
        const struct set *guard = loop->children.at[i]->guard;
        for (size_t p = 0; p < guard->n; p++)
            if (!conj_states(guard->parts[p], *con) || !uniform_allows(loop, con->aff.form))
                return NULL;
    }
    return con;
}

/* Appends the loop, or versions of it with fewer guards if its type and the choices say so. */
static void append_loop(loom_ctx *ctx, const struct scan *scan, struct portion portion,
                        plan_list *out)
{
    const struct site *site = scan->site;
    const size_t n_copies = *site->job->n_copies;
    const uint64_t deadline = ctx->steps + MAX_REPEATED_STEPS;
    struct plan *loop = plan_iterations(ctx, scan, false);
    if (!loop)
        return;
    const struct con *equality =
        ctx->steps < deadline ? late_equality(loop, site_level(site)) : NULL;
    if (equality) {
        struct scan single = *scan;
        single.hull = conj_add(ctx, scan->hull, *equality);
        *site->job->n_copies = n_copies;
        plan_single_value(ctx, &single, equality->aff, out);
        return;
    }
    if (site->is_rim || (portion.type != LOOP_DEFAULT && portion.type != LOOP_SEPARATE)) {
        LIST_PUSH(ctx, *out, loop);
        return;
    }
    if (portion.type == LOOP_DEFAULT && plan_sliced(ctx, scan, portion, loop, n_copies, out))
        return;
    /* Separation saw each statement whole, but its unrolled copies have bounds of their own. */
    const bool must_peel = portion.type == LOOP_SEPARATE && *site->job->n_copies > n_copies &&
                           nesting(loop->children) <= MAX_PEELED_NESTING && !ctx_is_thrifty(ctx);
    if (!peel_is_possible(loop) || !(must_peel || site_chooses(site, CHOICE_PEEL)) ||
        !plan_peeled(ctx, scan, portion, loop, out))
        LIST_PUSH(ctx, *out, loop);
}

void plan_loop(loom_ctx *ctx, const struct site *site, struct portion portion, plan_list *out)
{
    if (!site_affords_loop(site, portion.instances))
        return;
    struct scan scan = {.site = site, .stride = {1, aff_constant(ctx, 0)}, .scale = 1};
    survey(ctx, &scan, portion);
    if (!scan.hull->is_false && !find_equality(&scan))
        apply_stride(ctx, &scan, portion.region);
    if (scan.hull->is_false)
        return;

    const struct con *equality = find_equality(&scan);
    struct aff value;
    struct plan *once = NULL;
    if (equality)
        plan_single_value(ctx, &scan, equality->aff, out);
    else if (may_repeat(ctx, &scan))
        append_loop(ctx, &scan, portion, out);
    else if (find_single_value(ctx, &scan, &value))
        plan_single_value(ctx, &scan, aff_sub(ctx, aff_var(ctx, var_dim(ctx, site->depth)), value),
                          out);
    else
        once = plan_iterations(ctx, &scan, true);
    if (once)
        LIST_PUSH(ctx, *out, once);
}
