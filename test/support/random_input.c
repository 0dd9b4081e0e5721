/* Formulas, statements and schedule maps. */
#include "support/random_input.h"

#include <string.h>

#include "support/verify.h"

struct names numbered(struct draw *d, const char *prefix, int first, int n)
{
    struct names names = {.n = n};
    for (int i = 0; i < n; i++)
        names.at[i] = TEXT(d, "%s%d", prefix, first + i);
    return names;
}

const char *listed(struct draw *d, const struct names *names)
{
    const char *list = "";
    for (int i = 0; i < names->n; i++)
        list = text_join(&d->texts, list, ", ", names->at[i]);
    return list;
}

const char *tuple(struct draw *d, const struct statement *statement)
{
    return TEXT(d, "%s[%s]", statement->name, listed(d, &statement->dims));
}

const char *braced(struct draw *d, const struct scope *scope, const char *body)
{
    return scope->params.n ? TEXT(d, "[%s] -> { %s }", listed(d, &scope->params), body)
                           : TEXT(d, "{ %s }", body);
}

/* ---- Formulas ---- */

static const struct names no_names;

/* A constant if there are no names. */
static const char *any_name(struct draw *d, const struct names *names)
{
    return names->n ? names->at[rng_below(&d->rng, names->n)] : TEXT(d, "%d", between(d, 0, 3));
}

static const char *plus(struct draw *d, const char *sum, int constant)
{
    if (constant == 0)
        return sum;
    return TEXT(d, "%s %c %d", sum, constant < 0 ? '-' : '+', constant < 0 ? -constant : constant);
}

static const char *times(struct draw *d, int factor, const char *term)
{
    return factor == 1 ? term : TEXT(d, "%d*%s", factor, term);
}

static const char *plus_multiple(struct draw *d, const char *sum, const struct names *names)
{
    if (names->n == 0)
        return sum;
    const int factor = chance(d, 75) ? 1 : between(d, 2, 3);
    const char *term = times(d, factor, any_name(d, names));
    return TEXT(d, "%s %c %s", sum, chance(d, 60) ? '+' : '-', term);
}

static const char *random_sum(struct draw *d, const struct names *vars, const struct names *params)
{
    const char *sum = any_name(d, vars->n ? vars : params);
    if (vars->n && chance(d, 20))
        sum = times(d, between(d, 2, 4), sum);
    if (vars->n > 1 && chance(d, 40))
        sum = plus_multiple(d, sum, vars);
    if (chance(d, 25))
        sum = plus_multiple(d, sum, params);
    return chance(d, 40) ? plus(d, sum, between(d, -3, 3)) : sum;
}

const char *random_expr(struct draw *d, const struct names *vars, const struct names *params)
{
    if (!chance(d, d->spice))
        return random_sum(d, vars, params);
    const char *inner = random_expr(d, vars, params);
    const int divisor = between(d, 2, 4);
    const char *expr = chance(d, 60) ? TEXT(d, "floor((%s)/%d)", inner, divisor)
                                     : TEXT(d, "((%s) mod %d)", inner, divisor);
    return chance(d, 30) ? plus_multiple(d, expr, vars) : expr;
}

const char *random_condition(struct draw *d, const struct names *vars, const struct names *params)
{
    static const char *const relations[] = {"<=", "<=", "<=", "<", ">=", ">=", ">", "=", "!="};

    if (chance(d, d->spice)) {
        const char *left = random_condition(d, vars, params);
        const char *connective = chance(d, 60) ? "or" : "and";
        return TEXT(d, "(%s %s %s)", left, connective, random_condition(d, vars, params));
    }
    const char *expr = random_expr(d, vars, params);
    const int kind = between(d, 0, 99), modulus = between(d, 2, 4);
    const int rest = between(d, 0, modulus - 1);

    if (kind < 20)
        return TEXT(d, "(%s) mod %d = %d", expr, modulus, rest);
    if (kind < 25)
        return TEXT(d, "(exists e : 0 <= %s - %de <= %d)", expr, modulus + 1, rest);
    if (kind < 29)
        return TEXT(d, "(exists e, f : %s = %de + f and 0 <= f <= %d and 0 <= e <= %s)", expr,
                    modulus, rest, any_name(d, params));
    const char *relation = RNG_PICK(&d->rng, relations);
    const char *limit = chance(d, 35) ? any_name(d, params) : TEXT(d, "%d", between(d, 0, 5));
    return TEXT(d, "%s %s %s", expr, relation, limit);
}

/* An outer dimension or a parameter, shifted a little. */
static const char *moving_bound(struct draw *d, const struct names *outer,
                                const struct names *params)
{
    const char *name = any_name(d, outer->n && chance(d, 50) ? outer : params);
    return chance(d, 50) ? plus(d, name, between(d, -2, 2)) : name;
}

static const char *random_bounds(struct draw *d, const struct statement *statement, int position,
                                 const struct names *params)
{
    struct names outer = statement->dims;
    outer.n = position;
    const char *var = statement->dims.at[position];
    const int start = chance(d, 60) ? 0 : between(d, -3, 3);
    const int end = start + between(d, 0, statement->dims.n > 1 ? 3 : 7);

    if (d->is_small) {
        const char *range = TEXT(d, "%d <= %s <= %d", start, var, end);
        return chance(d, 60)
                   ? range
                   : TEXT(d, "%s and %s <= %s", range, var, moving_bound(d, &outer, params));
    }
    if (chance(d, 10)) {
        const char *base = moving_bound(d, &outer, params);
        const char *scaled = times(d, between(d, 1, 3), var);
        return TEXT(d, "%s <= %s <= %s", base, scaled, plus(d, base, end - start));
    }
    const char *lower = chance(d, 25) ? moving_bound(d, &outer, params) : TEXT(d, "%d", start);
    const char *upper = chance(d, 70) ? moving_bound(d, &outer, params) : TEXT(d, "%d", end);
    return TEXT(d, "%s <= %s <= %s", lower, var, upper);
}

static const char *random_piece(struct draw *d, const struct statement *statement,
                                const struct names *params)
{
    const char *piece = "";
    for (int i = 0; i < statement->dims.n; i++)
        piece = text_join(&d->texts, piece, " and ", random_bounds(d, statement, i, params));
    for (int percent = 15 + d->spice; chance(d, percent); percent /= 2) {
        const struct names *vars = chance(d, 85) ? &statement->dims : &no_names;
        piece = text_join(&d->texts, piece, " and ", random_condition(d, vars, params));
    }
    return *piece ? piece : "true";
}

const char *random_domain(struct draw *d, const struct statement *statement,
                          const struct names *params)
{
    if (chance(d, 1))
        return "false";
    const char *piece = random_piece(d, statement, params);
    if (!chance(d, d->spice / 2))
        return piece;
    return TEXT(d, "((%s) or (%s))", piece, random_piece(d, statement, params));
}

const char *random_context(struct draw *d, const struct names *params)
{
    if (params->n == 0)
        return chance(d, 3) ? "false" : "true";
    const char *name = any_name(d, params);
    const char *context = TEXT(d, "%s >= %d", name, between(d, -1, 4));
    if (chance(d, 50))
        return context;
    const char *connective = chance(d, 50) ? "or" : "and";
    return TEXT(d, "(%s %s %s)", context, connective, random_condition(d, &no_names, params));
}

/* ---- Dimensions of schedules ---- */

/* Mostly the statement's own next dimension, as in real schedules. */
static const char *natural_value(struct draw *d, const struct statement *statement, int position,
                                 const struct names *params)
{
    const struct names *dims = &statement->dims;
    if (chance(d, 10 + d->spice))
        return random_expr(d, dims, params);
    if (dims->n == 0 || chance(d, position < dims->n ? 5 : 50))
        return any_name(d, chance(d, 20) ? params : &no_names);
    const char *value = position < dims->n ? dims->at[position] : any_name(d, dims);
    if (chance(d, 7))
        value = TEXT(d, "-%s", value);
    if (dims->n > 1 && chance(d, 15))
        value = plus_multiple(d, value, dims);
    return chance(d, 20) ? plus(d, value, between(d, -2, 3)) : value;
}

static struct member natural_member(struct draw *d, const struct scope *scope, int position)
{
    struct member member = {.is_short = scope->is_small && chance(d, 60)};
    for (int s = 0; s < scope->n_live; s++)
        member.values[s] = natural_value(d, &scope->live[s], position,
                                         member.is_short ? &no_names : &scope->params);
    return member;
}

/* Writes the tile loop and the point loop of member. */
static void tile(struct draw *d, int n_live, struct member member, struct member *tiles,
                 struct member *points)
{
    const int size = between(d, 2, 4);
    const int tile_scale = chance(d, 30) ? size : 1;
    const bool is_shifted = chance(d, 35);

    *tiles = (struct member){.is_short = member.is_short};
    *points = (struct member){.is_short = true, .modulus = is_shifted ? size : 0};
    for (int s = 0; s < n_live; s++) {
        const char *value = member.values[s];
        tiles->values[s] = times(d, tile_scale, TEXT(d, "floor((%s)/%d)", value, size));
        points->values[s] = is_shifted ? TEXT(d, "(%s) mod %d", value, size) : value;
    }
}

/* Interleaves the statements, each at its own offset. */
static void stretch(struct draw *d, const struct scope *scope, struct member *member)
{
    const int stride = between(d, 2, 4);
    const bool has_moving_offset = chance(d, 20);

    for (int s = 0; s < scope->n_live; s++) {
        const char *value = TEXT(d, "%d*(%s)", stride, member->values[s]);
        value = plus(d, value, between(d, 0, stride));
        member->values[s] = has_moving_offset ? plus_multiple(d, value, &scope->params) : value;
    }
    member->is_short = false;
}

void random_members(struct draw *d, const struct scope *scope, struct member *members, int n)
{
    int position = scope->depth;

    for (int first = 0, end = n; first < end; first++) {
        struct member member = natural_member(d, scope, position);
        const int kind = between(d, 0, 99);
        struct member unused;

        if (kind < 22 && first + 1 < end) {
            tile(d, scope->n_live, member, &member, &members[--end]);
        } else if (kind >= 22 && kind < 34) {
            stretch(d, scope, &member);
        } else if (kind >= 34 && kind < 39) {
            tile(d, scope->n_live, member, &member, &unused);
        } else if (kind >= 39 && kind < 44) {
            member.modulus = between(d, 2, 3);
            member.is_short = true;
            for (int s = 0; s < scope->n_live; s++)
                member.values[s] = TEXT(d, "(%s) mod %d", member.values[s], member.modulus);
        } else if (kind >= 44 && kind < 52) {
            member.is_short = true;
            for (int s = 0; s < scope->n_live; s++)
                member.values[s] = any_name(d, &no_names);
            position--;
        }
        members[first] = member;
        position++;
    }
}

const char *random_loop_type(struct draw *d, bool may_unroll)
{
    if (may_unroll && d->n_unrolled < 2 && chance(d, 65)) {
        d->n_unrolled++;
        return "unroll";
    }
    return chance(d, 50) ? "atomic" : "separate";
}

/* ---- Schedule maps ---- */

static const char *map_piece(struct draw *d, const struct scope *scope, int s, const char *space,
                             const struct member *members, int n, const char *condition)
{
    const char *values = "";
    for (int i = 0; i < n; i++)
        values = text_join(&d->texts, values, ", ", TEXT(d, "(%s)", members[i].values[s]));
    return TEXT(d, "%s -> %s[%s] : %s", tuple(d, &scope->live[s]), space, values, condition);
}

/* A piecewise or multi-valued schedule leaves the trip counts unknown. */
static const char *map_statement(struct draw *d, const struct scope *scope, int s,
                                 struct member *members, int n)
{
    const struct statement *statement = &scope->live[s];
    const char *domain = random_domain(d, statement, &scope->params);
    struct member other[MAX_MEMBERS];
    const int kind = between(d, 0, 99);

    if (kind < 5 && s > 0) {
        const int n_other = between(d, 0, 2);
        random_members(d, scope, other, n_other);
        return map_piece(d, scope, s, "T", other, n_other, domain);
    }
    if (kind >= 18 || n == 0)
        return map_piece(d, scope, s, "", members, n, domain);

    for (int i = 0; i < n; i++)
        members[i].is_short = false;
    if (kind < 9) {
        const int i = between(d, 0, n - 1);
        const char *value = members[i].values[s], *values = "";
        for (int j = 0; j < n; j++)
            values = text_join(&d->texts, values, ", ",
                               j == i ? "v" : TEXT(d, "(%s)", members[j].values[s]));
        return TEXT(d, "%s -> [%s] : %s and 0 <= v - (%s) <= %d", tuple(d, statement), values,
                    domain, value, between(d, 1, 2));
    }
    random_members(d, scope, other, n);
    const char *split = random_condition(d, &statement->dims, &scope->params);
    const char *first = kind < 12 ? domain : TEXT(d, "%s and %s", domain, split);
    return TEXT(d, "%s;\n  %s", map_piece(d, scope, s, "", members, n, first),
                map_piece(d, scope, s, "", other, n, TEXT(d, "%s and not (%s)", domain, split)));
}

static const char *map_option(struct draw *d, const struct scope *scope,
                              const struct member *members, int n)
{
    const struct names times = numbered(d, "t", 0, n);
    const char *from = TEXT(d, "[%s]", listed(d, &times));
    const int position = between(d, 0, n - 1), kind = between(d, 0, 99);
    const char *region = random_condition(d, &times, &scope->params);

    if (kind < 20)
        return TEXT(d, "%s -> separation_class[[%d] -> [%d]] : %s", from, position,
                    between(d, 0, 1), region);
    if (kind < 35)
        return TEXT(d, "%s -> %s[x]", from, random_loop_type(d, false));
    if (kind < 45) {
        const int start = between(d, -1, 3);
        return TEXT(d, "%s -> %s[%d] : %d <= t%d <= %d", from, random_loop_type(d, true), position,
                    start, position, start + 2);
    }
    const char *type = random_loop_type(d, members[position].is_short);
    return TEXT(d, "%s -> %s[%d] : %s", from, type, position, kind < 70 ? region : "true");
}

static const char *random_map(struct draw *d, const struct scope *scope)
{
    static const int depths[] = {0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4};
    const int n = RNG_PICK(&d->rng, depths);
    struct member members[MAX_MEMBERS];
    const char *schedule = "", *options = "";

    random_members(d, scope, members, n);
    for (int s = 0; s < scope->n_live; s++)
        schedule = text_join(&d->texts, schedule, ";\n  ", map_statement(d, scope, s, members, n));
    const char *context = chance(d, 45) ? random_context(d, &scope->params) : "true";
    for (int percent = 60; n > 0 && chance(d, percent); percent -= 15)
        options = text_join(&d->texts, options, ";\n  ", map_option(d, scope, members, n));
    return TEXT(d, "%s\n%s\n%s\n", braced(d, scope, schedule),
                braced(d, scope, TEXT(d, ": %s", context)), braced(d, scope, options));
}

/* ---- Whole inputs ---- */

static const char *random_options(struct draw *d)
{
    const int percent = chance(d, 40) ? 0 : 60;
    const char *line = "# options:";

    for (int i = 0; i < N_BUILD_OPTIONS; i++)
        if (chance(d, percent))
            line = TEXT(d, "%s %s=%d", line, build_options[i].name, between(d, 0, 1));
    return line;
}

char *random_input(uint64_t seed)
{
    static const int spices[] = {0, 5, 10, 15, 22};
    static const int n_params[] = {0, 1, 1, 1, 2, 2, 2, 3};
    static const int n_statements[] = {1, 1, 1, 2, 2, 2, 2, 3, 3, 4};
    static const int n_dims[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3};
    static const char *const names[] = {"A", "B", "C", "D"};
    struct draw draw = {.rng = {seed}}, *d = &draw;
    struct scope scope = {.params.at = {"n", "m", "p"}};

    d->spice = RNG_PICK(&d->rng, spices);
    d->is_small = scope.is_small = chance(d, 25);
    scope.params.n = RNG_PICK(&d->rng, n_params);
    if (chance(d, 3))
        scope.params.at[0] = "c0"; /* the name of an iterator */
    scope.n_live = RNG_PICK(&d->rng, n_statements);
    for (int s = 0; s < scope.n_live; s++)
        scope.live[s] = (struct statement){names[s], {RNG_PICK(&d->rng, n_dims), {"i", "j", "k"}}};

    const char *options = random_options(d);
    const char *input = chance(d, 60) ? random_tree(d, &scope) : random_map(d, &scope);
    char *text = strdup(TEXT(d, "%s favor=%d\n%s", options, (int)(seed % 3), input));
    texts_free(&d->texts);
    return text;
}
