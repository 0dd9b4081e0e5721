#include "gen/sketch.h"

#include "gen/branches.h"

enum { LOOP_TOKENS = 7 }; /* for c = ; ; c += 1, less the iterator that the lower bound counts */

static double form_size(const struct form *form)
{
    double size = 0;
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        size += num_abs(form->terms[i].coef) == 1 ? 2 : 4;
        if (var->divisor != 0)
            size += form_size(var->numerator.form) + (var->numerator.constant != 0 ? 2 : 0);
    }
    return size;
}

/* With the operator or comma that joins it to the next. */
static double aff_size(struct aff aff, size_t sides)
{
    return form_size(aff.form) + (aff.constant != 0 || aff.form->n < sides ? 2 : 0);
}

/* A union is written with the common factors of its parts once, and != is one test. */
static con_list distinct_constraints(loom_ctx *ctx, const struct set *set)
{
    con_list list = {0};
    for (size_t p = 0; set && p < set->n; p++) {
        for (size_t i = 0; i < set->parts[p]->n; i++) {
            size_t k = p > 0 ? 0 : list.n;
            while (k < list.n && !con_equal(list.at[k], set->parts[p]->cons[i]) &&
                   !cons_exclude_one(ctx, list.at[k], set->parts[p]->cons[i]))
                k++;
            if (k == list.n)
                LIST_PUSH(ctx, list, set->parts[p]->cons[i]);
        }
    }
    return list;
}

static double cons_size(const struct con *cons, size_t n)
{
    double size = 0;
    for (size_t i = 0; i < n; i++)
        size += cons[i].modulus > 0 ? form_size(cons[i].aff.form) + 4 : aff_size(cons[i].aff, 2);
    return size;
}

static double set_size(loom_ctx *ctx, const struct set *set)
{
    const con_list list = distinct_constraints(ctx, set);
    return cons_size(list.at, list.n);
}

static double own_size(loom_ctx *ctx, const struct plan *plan)
{
    if (plan->kind == PLAN_LOOP)
        return LOOP_TOKENS + cons_size(plan->loop.bounds->cons, plan->loop.bounds->n) +
               set_size(ctx, plan->loop.lower_cases) + set_size(ctx, plan->loop.upper_cases) +
               form_size(plan->loop.stride.offset.form);
    double size = 0;
    for (size_t i = 0; plan->children.n == 0 && i < plan->instances.n; i++) {
        size++;
        for (size_t k = 0; k < plan->instances.at[i].statement->n; k++)
            size += aff_size(plan->instances.at[i].args[k], 1);
    }
    return size;
}

static uint64_t set_support(const struct set *set)
{
    uint64_t support = 0;
    for (size_t p = 0; set && p < set->n; p++)
        support |= set->parts[p]->support;
    return support;
}

static uint64_t support_of(step_list steps)
{
    uint64_t support = 0;
    for (const struct step *step = steps.at; steps.n > 0; step++, steps.n--) {
        const struct plan *plan = step->plan;
        support |= step->support | set_support(step->condition);
        if (plan && plan->kind == PLAN_ASSUME)
            support |= set_support(plan->assumed.set);
        else if (plan && plan->kind == PLAN_LOOP)
            support |= plan->loop.bounds->support | plan->loop.stride.offset.form->support |
                       set_support(plan->loop.lower_cases) | set_support(plan->loop.upper_cases);
    }
    return support;
}

static step_list sketch_list(loom_ctx *ctx, plan_list plans, struct facts facts, size_t open_ifs,
                             double *size);

static struct step sketch_plan(loom_ctx *ctx, const struct plan *plan, struct facts facts,
                               size_t open_ifs, double *size)
{
    if (plan->kind == PLAN_LOOP)
        facts = facts_add(ctx, facts, loop_invariant(ctx, &plan->loop));
    else if (plan->kind == PLAN_ASSUME)
        facts = facts_add_set(ctx, facts, plan->assumed.set);
    *size += own_size(ctx, plan);
    return (struct step){plan, .inside = sketch_list(ctx, plan->children, facts, open_ifs, size)};
}

static struct step sketch_if(loom_ctx *ctx, struct branches branches, struct facts facts,
                             size_t open_ifs, double *size)
{
    const con_list tests = distinct_constraints(ctx, branches.condition);
    struct step step = {.condition = branches.condition, .n_tests = tests.n};
    *size += cons_size(tests.at, tests.n) + (branches.when_false.n > 0);
    step.inside = sketch_list(ctx, branches.when_true,
                              facts_add_set(ctx, facts, branches.condition), open_ifs + 1, size);
    if (branches.when_false.n > 0)
        step.otherwise =
            sketch_list(ctx, branches.when_false, facts_deny(ctx, facts, branches.condition),
                        open_ifs + 1, size);
    return step;
}

static step_list sketch_list(loom_ctx *ctx, plan_list plans, struct facts facts, size_t open_ifs,
                             double *size)
{
    step_list steps = {0};
    plans = facts.hull->is_false ? (plan_list){0} : branches_prepare(ctx, plans, facts);
    while (plans.n > 0) {
        struct step step;
        if (set_is_plain_universe(plans.at[0]->guard)) {
            step = sketch_plan(ctx, *plans.at++, facts, open_ifs, size);
            plans.n--;
        } else {
            step =
                sketch_if(ctx, branches_take(ctx, &plans, open_ifs, facts), facts, open_ifs, size);
        }
        step.support = support_of(step.inside) | support_of(step.otherwise);
        LIST_PUSH(ctx, steps, step);
    }
    return steps;
}

struct sketch sketch_plans(loom_ctx *ctx, plan_list plans, struct facts facts)
{
    struct sketch sketch = {0};
    sketch.steps = sketch_list(ctx, plans, facts, 0, &sketch.size);
    return sketch;
}
