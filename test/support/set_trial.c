#include "support/set_trial.h"

#include <isl/options.h>
#include <stdlib.h>
#include <string.h>

enum { ISL_OPERATIONS = 30000, MAX_MESSAGE = 3500 };

static const char *const names[MAX_VARS] = {"p", "i", "j", "x"};
static const uint32_t levels[MAX_VARS] = {LEVEL_PARAM, LEVEL_DIM, LEVEL_DIM + 1, LEVEL_LOCAL};

/* ---- Running ---- */

struct work {
    void (*property)(struct trial *t);
    struct trial *trial;
};

static void start_trial(loom_ctx *ctx, void *data)
{
    static const int radii[MAX_VARS + 1] = {0, 12, 6, 3, 2};
    const struct work *work = data;
    struct trial *t = work->trial;

    t->has_huge = rng_percent(&t->rng, 10);
    while (t->n_vars == 0)
        for (int i = 0; i < MAX_VARS; i++)
            if (rng_percent(&t->rng, 65))
                t->vars[t->n_vars++] = var_at(ctx, levels[i]);
    t->radius = radii[t->n_vars];
    t->n_points = 1;
    for (int i = 0; i < t->n_vars; i++)
        t->n_points *= 2 * t->radius + 1;
    work->property(t);
}

void trial_run(void (*property)(struct trial *t), int seed, unsigned shortcuts, int *undecided)
{
    struct trial t = {.ctx = loom_ctx_alloc(), .isl = isl_ctx_alloc(), .seed = seed, .log = ""};
    struct work work = {property, &t};

    t.rng.state = (uint64_t)seed;
    t.undecided = undecided;
    t.ctx->shortcuts = shortcuts;
    isl_options_set_on_error(t.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(t.isl, ISL_OPERATIONS);
    if (!ctx_try(t.ctx, start_trial, &work))
        trial_fail(&t, loom_ctx_last_error_msg(t.ctx));
    texts_free(&t.texts);
    isl_ctx_free(t.isl);
    loom_ctx_free(t.ctx);
}

void trials_run(void (*property)(struct trial *t), int count)
{
    const char *factor = getenv("LOOM_TEST_FACTOR");
    int undecided = 0;

    count *= factor ? (int)strtol(factor, NULL, 10) : 1;
    for (int seed = 0; seed < count; seed++)
        trial_run(property, seed, seed % 2 ? SHORTCUT_ALL : (unsigned)seed / 2 & SHORTCUT_ALL,
                  &undecided);
    ck_assert_msg(undecided < count / 4, "isl gave up %d times in %d trials", undecided, count);
}

void trial_fail(struct trial *t, const char *claim)
{
    ck_abort_msg("seed %d, shortcuts %u: %s%.*s", t->seed, t->ctx->shortcuts, claim, MAX_MESSAGE,
                 t->log);
    abort();
}

const struct set *noted(struct trial *t, const char *name, const struct set *set)
{
    t->log = text_of(&t->texts, "%s\n  %s: %s", t->log, name, set_text(t, set));
    return set;
}

const struct set *noted_conj(struct trial *t, const char *name, const struct conj *conj)
{
    return noted(t, name, set_from_conj(t->ctx, conj));
}

/* ---- Random operands ---- */

static const char *var_name(struct trial *t, const struct var *var)
{
    for (int i = 0; i < MAX_VARS; i++)
        if (levels[i] == var->level)
            return names[i];
    trial_fail(t, "the result has a foreign variable");
}

const struct var *random_var(struct trial *t)
{
    return t->vars[rng_below(&t->rng, t->n_vars)];
}

static num random_number(struct trial *t, int low, int high)
{
    static const char *const huge[] = {"2147483647", "4294967296", "4611686018427387904",
                                       "9223372036854775807", "18446744073709551616"};
    if (!t->has_huge || rng_percent(&t->rng, 80))
        return num_from_int(t->ctx, rng_between(&t->rng, low, high));
    const char *digits = RNG_PICK(&t->rng, huge);
    const num value = num_from_digits(t->ctx, digits, strlen(digits));
    return low < 0 && rng_percent(&t->rng, 50) ? -value : value;
}

static struct aff random_nested_aff(struct trial *t, int floor_percent, const char **text)
{
    loom_ctx *ctx = t->ctx;
    struct aff sum = aff_constant(ctx, random_number(t, -4, 7));

    *text = num_to_string(ctx, sum.constant);
    for (int n = rng_between(&t->rng, 1, 3); n > 0; n--) {
        const int reach = rng_percent(&t->rng, 60) ? 1 : 5;
        const num coef = random_number(t, -reach, reach);
        const struct var *var = random_var(t);
        struct aff term = aff_var(ctx, var);
        const char *term_text = var_name(t, var);

        if (rng_percent(&t->rng, floor_percent)) {
            static struct aff (*const operations[])(loom_ctx *, struct aff,
                                                    num) = {aff_floor, aff_ceil, aff_mod};
            static const char *const opening[] = {"floor((", "ceil((", "(("};
            const int kind = rng_below(&t->rng, 3);
            const num divisor = random_number(t, 2, 6);

            term = random_nested_aff(t, floor_percent / 2, &term_text);
            term = operations[kind](ctx, term, divisor);
            term_text = text_of(&t->texts, "%s%s) %s %s)", opening[kind], term_text,
                                kind == 2 ? "mod" : "/", num_to_string(ctx, divisor));
        }
        sum = aff_combine(ctx, 1, sum, coef, term);
        *text = text_of(&t->texts, "%s + %s * %s", *text, num_to_string(ctx, coef), term_text);
    }
    return sum;
}

struct aff random_aff(struct trial *t, const char **text)
{
    const char *unused = NULL;
    return random_nested_aff(t, 10, text ? text : &unused);
}

static const char *con_text(struct trial *t, const char *aff, num modulus)
{
    if (modulus > 0)
        return text_of(&t->texts, "(%s) mod %s = 0", aff, num_to_string(t->ctx, modulus));
    return text_of(&t->texts, "%s %s 0", aff, modulus == CON_EQ ? "=" : ">=");
}

struct con random_con(struct trial *t, const char **text)
{
    const char *aff = NULL;
    struct con con = con_ge(random_aff(t, &aff));
    const int kind = rng_below(&t->rng, 100);

    if (kind < 8)
        con.modulus = CON_EQ;
    else if (kind < 20)
        con.modulus = random_number(t, 2, 6);
    if (text)
        *text = con_text(t, aff, con.modulus);
    return con;
}

const struct conj *random_conj(struct trial *t, const char **text)
{
    enum { MAX_CONS = 12 };
    struct con cons[MAX_CONS];
    const char *formula = "";
    size_t n = 0;

    for (int left = rng_between(&t->rng, 1, t->n_vars + 2); left > 0; left--) {
        const char *part = NULL;
        const struct con con = random_con(t, &part);
        cons[n++] = con;
        formula = text_join(&t->texts, formula, " and ", part);
        /* Thin slabs have rational points without integer ones. */
        if (!text && con.modulus == CON_GE && rng_percent(&t->rng, 20))
            cons[n++] = con_ge(aff_shift(t->ctx, aff_neg(con.aff), rng_below(&t->rng, 4)));
    }
    if (text)
        *text = formula;
    return conj_make(t->ctx, cons, n);
}

const struct conj *random_relative(struct trial *t, const struct conj *conj)
{
    con_list cons = {0};
    for (size_t i = 0; i < conj->n; i++) {
        struct con con = conj->cons[i], opposites[2];
        const int change = rng_below(&t->rng, 10);

        if (change == 0)
            continue;
        if (change == 1)
            con = opposites[rng_below(&t->rng, (int)con_negate(t->ctx, con, opposites))];
        else if (change < 4)
            con.aff = aff_shift(t->ctx, con.aff, rng_between(&t->rng, -2, 2));
        LIST_PUSH(t->ctx, cons, con);
    }
    if (rng_percent(&t->rng, 40))
        LIST_PUSH(t->ctx, cons, random_con(t, NULL));
    return conj_make(t->ctx, cons.at, cons.n);
}

const struct set *random_set(struct trial *t)
{
    const struct conj *parts[3];
    const size_t n = (size_t)rng_between(&t->rng, 1, 3);

    for (size_t i = 0; i < n; i++)
        parts[i] = i > 0 && rng_percent(&t->rng, 50) ? random_relative(t, parts[i - 1])
                                                     : random_conj(t, NULL);
    return noted(t, "operand", set_make(t->ctx, parts, n));
}

const struct conj *box(struct trial *t)
{
    const struct conj *conj = conj_universe(t->ctx);
    for (int i = 0; i < t->n_vars; i++) {
        const struct aff var = aff_var(t->ctx, t->vars[i]);
        conj = conj_add(t->ctx, conj, con_ge(aff_shift(t->ctx, var, t->radius)));
        conj = conj_add(t->ctx, conj, con_ge(aff_shift(t->ctx, aff_neg(var), t->radius)));
    }
    return conj;
}

/* ---- The points of the box ---- */

static num var_value_at(struct trial *t, const struct var *var, int point)
{
    if (var->divisor)
        return num_floor_div(t->ctx, value_at(t, var->numerator, point), var->divisor);
    const int side = 2 * t->radius + 1;
    for (int i = t->n_vars - 1; i >= 0; i--, point /= side)
        if (t->vars[i] == var)
            return point % side - t->radius;
    trial_fail(t, "the result has a foreign variable");
}

num value_at(struct trial *t, struct aff aff, int point)
{
    num sum = aff.constant;
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        sum = num_combine(t->ctx, 1, sum, term.coef, var_value_at(t, term.var, point));
    }
    return sum;
}

bool con_holds_at(struct trial *t, struct con con, int point)
{
    const num value = value_at(t, con.aff, point);
    if (con.modulus == CON_GE)
        return value >= 0;
    return (con.modulus == CON_EQ ? value : num_mod(t->ctx, value, con.modulus)) == 0;
}

bool holds_at(struct trial *t, const struct set *set, int point)
{
    for (size_t i = 0; i < set->n; i++) {
        const struct conj *conj = set->parts[i];
        size_t held = 0;
        while (held < conj->n && con_holds_at(t, conj->cons[held], point))
            held++;
        if (held == conj->n)
            return true;
    }
    return false;
}

/* ---- isl ---- */

const char *aff_text(struct trial *t, struct aff aff)
{
    const char *text = num_to_string(t->ctx, aff.constant);
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        const char *var = term.var->divisor ? text_of(&t->texts, "floor((%s)/%s)",
                                                      aff_text(t, term.var->numerator),
                                                      num_to_string(t->ctx, term.var->divisor))
                                            : var_name(t, term.var);
        text = text_of(&t->texts, "%s %c %s*%s", text, term.coef < 0 ? '-' : '+',
                       num_to_string(t->ctx, num_abs(term.coef)), var);
    }
    return text;
}

const char *set_text(struct trial *t, const struct set *set)
{
    const char *text = "";
    for (size_t i = 0; i < set->n; i++) {
        const char *part = "";
        for (size_t j = 0; j < set->parts[i]->n; j++) {
            const struct con con = set->parts[i]->cons[j];
            part =
                text_join(&t->texts, part, " and ", con_text(t, aff_text(t, con.aff), con.modulus));
        }
        text =
            text_join(&t->texts, text, " or ", text_of(&t->texts, "(%s)", *part ? part : "true"));
    }
    return *text ? text : "false";
}

isl_set *judge_read(struct trial *t, const char *formula)
{
    isl_ctx_reset_operations(t->isl);
    isl_ctx_set_max_operations(t->isl, 0);
    isl_set *set =
        isl_set_read_from_str(t->isl, text_of(&t->texts, "{ [p, i, j, x] : %s }", formula));
    REQUIRE(t, set);
    isl_ctx_reset_operations(t->isl);
    isl_ctx_set_max_operations(t->isl, ISL_OPERATIONS);
    return set;
}

isl_set *judge_set(struct trial *t, const struct set *set)
{
    return judge_read(t, set_text(t, set));
}

isl_set *judge_project(struct trial *t, const struct set *set, uint32_t level)
{
    unsigned kept = 0;
    while (kept < MAX_VARS && levels[kept] < level)
        kept++;
    isl_set *outer = isl_set_project_out(judge_set(t, set), isl_dim_set, kept, MAX_VARS - kept);
    return isl_set_add_dims(outer, isl_dim_set, MAX_VARS - kept);
}

bool judge_agrees(struct trial *t, isl_bool answer, bool ours)
{
    *t->undecided += answer == isl_bool_error;
    return answer == isl_bool_error || (answer == isl_bool_true) == ours;
}

static bool judge_pair(struct trial *t, isl_bool (*question)(isl_set *, isl_set *), isl_set *a,
                       isl_set *b, bool ours)
{
    const isl_bool answer = question(a, b);
    isl_set_free(a);
    isl_set_free(b);
    return judge_agrees(t, answer, ours);
}

bool judge_subset(struct trial *t, isl_set *a, isl_set *b, bool ours)
{
    return judge_pair(t, isl_set_is_subset, a, b, ours);
}

bool judge_equal(struct trial *t, isl_set *a, isl_set *b)
{
    return judge_pair(t, isl_set_is_equal, a, b, true);
}

bool is_within(struct trial *t, const struct set *a, const struct set *b)
{
    for (int point = 0; point < t->n_points; point++)
        if (holds_at(t, a, point) && !holds_at(t, b, point))
            return false;
    return judge_subset(t, judge_set(t, a), judge_set(t, b), true);
}

bool is_same(struct trial *t, const struct set *a, const struct set *b)
{
    return is_within(t, a, b) && is_within(t, b, a);
}

bool is_empty(struct trial *t, const struct set *set, bool ours)
{
    return judge_subset(t, judge_set(t, set), judge_read(t, "false"), ours);
}
