/*
 * A query climbs a ladder: parallel constraints, then pruning by the signs of the variables,
 * then a guessed point, then the verdict remembered for what is left, and only then the solver.
 */
#include "set/query.h"

#include <string.h>

#include "set/answers.h"
#include "set/pool.h"
#include "set/witness.h"

/* The most constraints of a context that one query looks at. */
enum { MAX_CONTEXT = 64 };
/* The constraints through which a query among very many variables reaches further ones. */
enum { MAX_HOPS = 3 };

typedef LIST(const struct var *) var_list;

static void assign_columns(loom_ctx *ctx, const struct form *form, var_list *vars)
{
    struct pool *pool = ctx->pool;
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (pool->columns[var->index].stamp == pool->stamp)
            continue;
        if (var->divisor != 0)
            assign_columns(ctx, var->numerator.form, vars);
        LIST_PUSH(ctx, *vars, var);
        pool->columns[var->index].stamp = pool->stamp;
        pool->columns[var->index].position = vars->n;
    }
}

static num *dense_row(loom_ctx *ctx, struct aff aff, size_t width)
{
    const struct column *columns = ctx->pool->columns;
    num *row = system_row(ctx, NULL, width);
    row[0] = aff.constant;
    for (size_t i = 0; i < aff.form->n; i++)
        row[columns[aff.form->terms[i].var->index].position] = aff.form->terms[i].coef;
    return row;
}

/* Floors get their two defining inequalities, and each congruence an unknown of its own. */
static struct system load(loom_ctx *ctx, const struct con *cons, size_t n,
                          const struct form *objective)
{
    var_list vars = {SCRATCH(ctx, const struct var *, 32), 0, 32};
    size_t congruences = 0;
    ctx->pool->stamp++;
    for (size_t i = 0; i < n; i++) {
        assign_columns(ctx, cons[i].aff.form, &vars);
        congruences += cons[i].modulus > 0;
    }
    if (objective)
        assign_columns(ctx, objective, &vars);

    const size_t width = 1 + vars.n + congruences;
    const size_t room = n + 2 * vars.n;
    struct system system = {.width = width, .inequalities = {SCRATCH(ctx, num *, room), 0, room}};
    ctx_spend(ctx, 1 + n * width / 64);
    for (size_t i = 0; i < n; i++) {
        const struct con con = cons[i];
        num *row = dense_row(ctx, con.aff, width);
        if (con.modulus > 0)
            row[vars.n + congruences--] = -con.modulus;
        if (con.modulus == CON_GE)
            LIST_PUSH(ctx, system.inequalities, row);
        else
            LIST_PUSH(ctx, system.equalities, row);
    }
    for (size_t j = 0; j < vars.n; j++) {
        const struct var *var = vars.at[j];
        if (var->divisor == 0)
            continue;
        num *remainder = dense_row(ctx, var->numerator, width);
        remainder[1 + j] = -var->divisor;
        num *room_left = system_row(ctx, remainder, width);
        row_negate(room_left, width);
        room_left[0] = num_add(ctx, room_left[0], num_add(ctx, var->divisor, -1));
        LIST_PUSH(ctx, system.inequalities, remainder);
        LIST_PUSH(ctx, system.inequalities, room_left);
    }
    if (objective)
        system.objective = dense_row(ctx, (struct aff){objective, 0}, width);
    return system;
}

/* The least value of a plain objective, if the constraints only bound single variables. */
static bool box_minimum(loom_ctx *ctx, const struct con *cons, size_t n,
                        const struct form *objective, num *bound)
{
    size_t n_found = 0;
    *bound = 0;
    for (size_t i = 0; i < n; i++) {
        const struct form *form = cons[i].aff.form;
        if (form->n != 1 || form->floored || cons[i].modulus != CON_GE)
            return false;
        const num weight = form->terms[0].coef * form_coef(objective, form->terms[0].var);
        if (weight > 0)
            *bound = num_combine(ctx, 1, *bound, weight, -cons[i].aff.constant);
        n_found += weight > 0;
    }
    return n_found == objective->n;
}

/* Feasibility, or with an objective what system_lower_bound says. Overwrites cons. */
static struct answer solve(loom_ctx *ctx, struct con *cons, size_t n, const struct form *objective,
                           enum effort effort)
{
    if (!cons_arrange(ctx, cons, &n))
        return (struct answer){.verdict = VERDICT_INFEASIBLE};
    if (!objective && (n == 0 || (ctx->shortcuts & SHORTCUT_BRANCH))) {
        const enum verdict verdict = witness_search(ctx, cons, n);
        if (verdict != VERDICT_UNKNOWN)
            return (struct answer){.verdict = verdict};
    }
    num bound = 0;
    if (objective && (ctx->shortcuts & SHORTCUT_ELIMINATE) &&
        box_minimum(ctx, cons, n, objective, &bound))
        return (struct answer){.verdict = VERDICT_FEASIBLE, .bound = bound};
    struct answer *answer = answer_for(ctx, cons, n, objective);
    if (answer->is_known &&
        (objective || answer->verdict != VERDICT_UNKNOWN || answer->effort == effort))
        return *answer;
    struct system system = load(ctx, cons, n, objective);
    const enum verdict verdict =
        objective ? system_lower_bound(ctx, &system, &bound) : system_decide(ctx, &system, effort);
    return *answer = (struct answer){true, effort, verdict, bound};
}

/* The constraints of a query, and the variables that it is about. */
struct selection {
    struct con *cons;
    size_t n;
    size_t n_context; /* the first ones, which are known to have a solution */
};

static bool has_private_unit(const struct form *form, uint64_t shared)
{
    if (!(form->support & ~shared & ~form->floored))
        return false;
    for (size_t i = 0; i < form->n; i++)
        if (num_abs(form->terms[i].coef) == 1 &&
            (form->terms[i].var->bit & ~shared & ~form->floored))
            return true;
    return false;
}

/* The variables with which some constraints may rise, may fall; that occur, occur twice. */
struct usage {
    uint64_t rising, falling, seen, shared;
};

static inline void usage_add(struct usage *usage, const struct con *con)
{
    const struct form *form = con->aff.form;
    if (LIKELY(con->modulus == CON_GE)) {
        usage->rising |= form->rising;
        usage->falling |= form->falling;
    } else {
        const uint64_t both = con->modulus == CON_EQ ? form->support : form->floored;
        usage->rising |= both;
        usage->falling |= both;
    }
    usage->shared |= usage->seen & form->support;
    usage->seen |= form->support;
}

/*
 * Drops the constraints that can be met by moving one variable, whatever the others are: far
 * enough if no inequality objects, or to the one right value if it occurs nowhere else.
 */
static void drop_satisfiable(struct selection *selection, uint64_t pinned)
{
    struct con *cons = selection->cons;
    struct usage next = {pinned, pinned, pinned, 0};
    for (size_t i = 0; i < selection->n; i++)
        usage_add(&next, &cons[i]);
    for (size_t before = 0; before != selection->n;) {
        const uint64_t one_way = next.rising ^ next.falling;
        const uint64_t shared = next.shared;
        if (!(one_way | (next.seen & ~shared)))
            return;
        next = (struct usage){pinned, pinned, pinned, 0};
        before = selection->n;
        size_t n = 0;
        size_t n_context = 0;
        for (size_t i = 0; i < before; i++) {
            const struct form *form = cons[i].aff.form;
            if (cons[i].modulus == CON_GE ? (form->support & one_way) != 0
                                          : has_private_unit(form, shared))
                continue;
            usage_add(&next, &cons[i]);
            cons[n++] = cons[i];
            n_context += i < selection->n_context;
        }
        *selection = (struct selection){cons, n, n_context};
        if (n == n_context && !pinned)
            return;
    }
}

/* Drops the part of the context that shares no variable with the rest, or with reached. */
static void drop_unconnected(struct selection *selection, uint64_t reached)
{
    struct con *cons = selection->cons;
    for (size_t i = selection->n_context; i < selection->n; i++)
        reached |= cons[i].aff.form->support;
    for (uint64_t before = 0; before != reached;) {
        bool is_whole = true;
        before = reached;
        for (size_t i = selection->n_context; i-- > 0;) {
            if (cons[i].aff.form->support & reached)
                reached |= cons[i].aff.form->support;
            else
                is_whole = false;
        }
        if (is_whole)
            return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < selection->n; i++)
        if (i >= selection->n_context || (cons[i].aff.form->support & reached))
            cons[kept++] = cons[i];
    selection->n_context -= selection->n - kept;
    selection->n = kept;
}

/* Cuts a long context down to the constraints nearest to the rest, or to asked. */
static void drop_distant(loom_ctx *ctx, struct selection *selection, uint64_t asked)
{
    struct con *cons = selection->cons;
    const size_t n_context = selection->n_context;
    if (n_context <= MAX_CONTEXT)
        return;
    for (size_t i = n_context; i < selection->n; i++)
        asked |= cons[i].aff.form->support;
    bool *is_near = memset(SCRATCH(ctx, bool, n_context), 0, n_context);
    size_t count = 0;
    for (int strangers = 0; strangers <= 2; strangers++) {
        for (size_t i = n_context; i-- > 0 && count < MAX_CONTEXT;) {
            const uint64_t support = cons[i].aff.form->support;
            if (is_near[i] || !(support & asked) ||
                __builtin_popcountll(support & ~asked) > strangers)
                continue;
            is_near[i] = true;
            count++;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < selection->n; i++)
        if (i >= n_context || is_near[i])
            cons[kept++] = cons[i];
    selection->n_context = count;
    selection->n = kept;
}

static void mark_variables(struct pool *pool, const struct form *form)
{
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (var->divisor != 0)
            mark_variables(pool, var->numerator.form);
        pool->columns[var->index].stamp = pool->stamp;
    }
}

static bool has_marked(const struct pool *pool, const struct form *form)
{
    for (size_t i = form->n; i-- > 0;) {
        const struct var *var = form->terms[i].var;
        if (var->divisor != 0 ? has_marked(pool, var->numerator.form)
                              : pool->columns[var->index].stamp == pool->stamp)
            return true;
    }
    return false;
}

/* Whether variables share their bits, so that these would connect all of a long context. */
static bool is_crowded(loom_ctx *ctx, size_t n_context)
{
    return n_context > MAX_CONTEXT && pool_of(ctx)->n_plain > 64 &&
           (ctx->shortcuts & SHORTCUT_PRUNE);
}

/* The question, and the constraints of the context that are a few variables away from it. */
static struct selection select_near(loom_ctx *ctx, const struct con *context, size_t n_context,
                                    const struct con *question, size_t n_question)
{
    struct pool *pool = pool_of(ctx);
    struct con *cons = SCRATCH(ctx, struct con, MAX_CONTEXT + n_question);
    bool *is_near = memset(SCRATCH(ctx, bool, n_context), 0, n_context);
    const struct con *news = question;
    size_t n_news = n_question;
    size_t n = 0;
    pool->stamp++;
    for (int hop = 0; hop < MAX_HOPS && n_news > 0; hop++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < n_news; i++) {
            mark_variables(pool, news[i].aff.form);
            bits |= news[i].aff.form->support;
        }
        const size_t before = n;
        for (size_t i = n_context; i-- > 0 && n < MAX_CONTEXT;) {
            const struct form *form = context[i].aff.form;
            if (!(form->support & bits) || is_near[i] || !has_marked(pool, form))
                continue;
            is_near[i] = true;
            cons[n++] = context[i];
        }
        news = cons + before;
        n_news = n - before;
    }
    for (size_t i = 0; i < n_question; i++)
        cons[n + i] = question[i];
    ctx_spend(ctx, 1 + n_context / 16);
    return (struct selection){cons, n + n_question, n};
}

static struct selection select_all(loom_ctx *ctx, const struct con *context, size_t n_context,
                                   const struct con *question, size_t n_question)
{
    struct con *cons = SCRATCH(ctx, struct con, n_context + n_question);
    if (n_context)
        memcpy(cons, context, n_context * sizeof *cons);
    for (size_t i = 0; i < n_question; i++)
        cons[n_context + i] = question[i];
    ctx_spend(ctx, 1 + n_context / 16);
    return (struct selection){cons, n_context + n_question, n_context};
}

static bool refute(loom_ctx *ctx, const struct con *context, size_t n_context,
                   const struct con *question, size_t n_question, enum effort effort)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct selection selection = is_crowded(ctx, n_context)
                                     ? select_near(ctx, context, n_context, question, n_question)
                                     : select_all(ctx, context, n_context, question, n_question);
    if (ctx->shortcuts & SHORTCUT_PRUNE) {
        drop_satisfiable(&selection, 0);
        if (selection.n == selection.n_context) {
            arena_release(&ctx->scratch, mark);
            return false;
        }
        drop_unconnected(&selection, 0);
        drop_distant(ctx, &selection, 0);
    }
    const enum verdict verdict = solve(ctx, selection.cons, selection.n, NULL, effort).verdict;
    arena_release(&ctx->scratch, mark);
    return verdict == VERDICT_INFEASIBLE;
}

bool conj_is_empty(loom_ctx *ctx, const struct conj *conj)
{
    struct conj_notes *notes = conj_notes(ctx, conj);
    if (notes->verdict == VERDICT_UNKNOWN || !(ctx->shortcuts & SHORTCUT_MEMO)) {
        const bool is_empty = refute(ctx, NULL, 0, conj->cons, conj->n, EFFORT_COMPLETE);
        notes->verdict = is_empty ? VERDICT_INFEASIBLE : VERDICT_FEASIBLE;
    }
    return notes->verdict == VERDICT_INFEASIBLE;
}

/* NULL if the context excludes conj. */
static const struct conj *unless_excluded(loom_ctx *ctx, const struct conj *context,
                                          const struct conj *conj)
{
    return refute(ctx, context->cons, context->n, conj->cons, conj->n, EFFORT_BOUNDED) ? NULL
                                                                                       : conj;
}

bool conj_excludes(loom_ctx *ctx, const struct conj *context, const struct conj *conj)
{
    return context->is_false || !recently(ctx, RECENT_EXCLUDES, unless_excluded, context, conj);
}

bool cons_exclude(loom_ctx *ctx, const struct con *context, size_t n, const struct conj *conj)
{
    return refute(ctx, context, n, conj->cons, conj->n, EFFORT_BOUNDED);
}

bool conj_excludes_con(loom_ctx *ctx, const struct conj *context, struct con con)
{
    return context->is_false || refute(ctx, context->cons, context->n, &con, 1, EFFORT_BOUNDED);
}

static bool plainly_implies(struct con fact, struct con con)
{
    if (fact.aff.form->n == 0)
        return fact.aff.constant < 0;
    if (con.modulus != CON_GE)
        return con_equal(fact, con);
    if (fact.aff.form == con.aff.form)
        return fact.modulus <= 0 && !num_less(con.aff.constant, fact.aff.constant);
    return fact.aff.form == con.aff.form->negated && fact.modulus == CON_EQ &&
           !num_less(con.aff.constant, -fact.aff.constant);
}

/* A quick test that plainly_implies needs to pass. */
static inline bool may_state(const struct form *fact, const struct form *form)
{
    return fact == form || fact == form->negated || fact->n == 0;
}

bool conj_states(const struct conj *context, struct con con)
{
    for (size_t i = context->n; i-- > 0 && context->cons[i].aff.form->level >= con.aff.form->level;)
        if (may_state(context->cons[i].aff.form, con.aff.form) &&
            plainly_implies(context->cons[i], con))
            return true;
    return false;
}

bool cons_imply(loom_ctx *ctx, const struct con *context, size_t n, struct con con)
{
    if (con.aff.form->n == 0 && con.aff.constant >= 0)
        return true;
    ctx_spend(ctx, n / 32);
    uint64_t rising = con.aff.form->floored;
    uint64_t falling = rising;
    for (size_t i = 0; i < n; i++) {
        const struct form *form = context[i].aff.form;
        if (may_state(form, con.aff.form) && plainly_implies(context[i], con))
            return true;
        rising |= context[i].modulus == CON_GE ? form->rising : form->support;
        falling |= context[i].modulus == CON_GE ? form->falling : form->support;
    }
    /* A variable that nothing else stops in one direction can break the constraint. */
    if ((ctx->shortcuts & SHORTCUT_PRUNE) && con.modulus <= 0 &&
        ((con.aff.form->rising & ~rising) || (con.aff.form->falling & ~falling)))
        return false;
    struct con opposites[2];
    for (size_t i = con_negate(ctx, con, opposites); i-- > 0;)
        if (!refute(ctx, context, n, &opposites[i], 1, EFFORT_BOUNDED))
            return false;
    return true;
}

bool conj_implies(loom_ctx *ctx, const struct conj *context, struct con con)
{
    return cons_imply(ctx, context->cons, context->n, con);
}

bool conj_implies_all(loom_ctx *ctx, const struct conj *context, const struct conj *conj)
{
    for (size_t i = conj->n; context != conj && i-- > 0;)
        if (!conj_implies(ctx, context, conj->cons[i]))
            return false;
    return true;
}

bool conj_sample(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *value)
{
    if (conj->is_false || conj->n > MAX_CONTEXT || !(ctx->shortcuts & SHORTCUT_BRANCH))
        return false;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct selection selection = select_all(ctx, conj->cons, conj->n, NULL, 0);
    drop_satisfiable(&selection, aff.form->support);
    drop_unconnected(&selection, aff.form->support);
    const bool is_found = witness_value(ctx, selection.cons, selection.n, aff, value);
    arena_release(&ctx->scratch, mark);
    return is_found;
}

static enum extent lower_bound(loom_ctx *ctx, const struct conj *conj, struct aff aff,
                               enum effort effort, num *bound)
{
    *bound = aff.constant;
    if (conj->is_false || aff_is_constant(aff))
        return conj->is_false ? EXTENT_EMPTY : EXTENT_FINITE;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct selection selection =
        effort == EFFORT_BOUNDED && is_crowded(ctx, conj->n)
            ? select_near(ctx, conj->cons, conj->n, (struct con[]){con_ge(aff)}, 1)
            : select_all(ctx, conj->cons, conj->n, NULL, 0);
    selection.n = selection.n_context; /* the objective is no constraint */
    bool is_free = false;
    if (ctx->shortcuts & SHORTCUT_PRUNE) {
        drop_satisfiable(&selection, aff.form->support);
        drop_unconnected(&selection, aff.form->support);
        if (effort == EFFORT_BOUNDED)
            drop_distant(ctx, &selection, aff.form->support);
        uint64_t rising = aff.form->floored;
        uint64_t falling = aff.form->floored;
        for (size_t i = 0; i < selection.n; i++) {
            const struct con con = selection.cons[i];
            rising |= con.modulus == CON_GE ? con.aff.form->rising : con.aff.form->support;
            falling |= con.modulus == CON_GE ? con.aff.form->falling : con.aff.form->support;
        }
        is_free = (aff.form->rising & ~rising) || (aff.form->falling & ~falling);
    }
    const struct answer answer = is_free
                                     ? (struct answer){.verdict = VERDICT_UNKNOWN}
                                     : solve(ctx, selection.cons, selection.n, aff.form, effort);
    arena_release(&ctx->scratch, mark);
    if (answer.verdict != VERDICT_FEASIBLE)
        return answer.verdict == VERDICT_UNKNOWN ? EXTENT_UNBOUNDED : EXTENT_EMPTY;
    *bound = num_add(ctx, answer.bound, aff.constant);
    return EXTENT_FINITE;
}

enum extent conj_lower_bound(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *bound)
{
    return lower_bound(ctx, conj, aff, EFFORT_BOUNDED, bound);
}

enum extent conj_rational_minimum(loom_ctx *ctx, const struct conj *conj, struct aff aff,
                                  num *bound)
{
    return lower_bound(ctx, conj, aff, EFFORT_COMPLETE, bound);
}
