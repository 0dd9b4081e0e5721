/* Schedule trees. A node is its YAML lines, not indented; a leaf is the empty text. */
#include <string.h>

#include "support/random_input.h"

enum { MAX_DEPTH = 5, MAX_TREE_PARAMS = 5 };

static const char *random_node(struct draw *d, const struct scope *scope, int fuel);

static const char *indented(struct draw *d, const char *lines, const char *first_prefix)
{
    const char *text = "";
    for (const char *prefix = first_prefix; *lines; prefix = "  ") {
        const int length = (int)strcspn(lines, "\n") + 1;
        text = TEXT(d, "%s%s%.*s", text, prefix, length, lines);
        lines += length;
    }
    return text;
}

static const char *above(struct draw *d, const char *node, const char *child)
{
    return *child ? TEXT(d, "%schild:\n%s", node, indented(d, child, "  ")) : node;
}

static const char *entry(struct draw *d, const struct scope *scope, const char *key,
                         const char *body)
{
    return TEXT(d, "%s: \"%s\"\n", key, braced(d, scope, body));
}

static const char *also(struct draw *d, const char *list, const char *item)
{
    return text_join(&d->texts, list, "; ", item);
}

static struct names outer_members(struct draw *d, const struct scope *scope)
{
    return numbered(d, "t", 0, scope->depth);
}

/* A guard or a context. */
static const char *outer_entry(struct draw *d, const struct scope *scope, const char *key,
                               const char *condition)
{
    const struct names outer = outer_members(d, scope);
    return entry(d, scope, key, TEXT(d, "[%s] : %s", listed(d, &outer), condition));
}

/* ---- Bands ---- */

static const char *member_text(struct draw *d, const struct scope *scope, struct member *member)
{
    const char *pieces = "";
    for (int s = 0; s < scope->n_live; s++) {
        const struct statement *statement = &scope->live[s];
        const char *piece = TEXT(d, "%s -> [(%s)]", tuple(d, statement), member->values[s]);

        if (!member->is_short && chance(d, d->spice / 3)) {
            const char *split = random_condition(d, &statement->dims, &scope->params);
            piece = TEXT(d, "%s : %s; %s -> [(%s)] : not (%s)", piece, split, tuple(d, statement),
                         random_expr(d, &statement->dims, &scope->params), split);
        }
        pieces = also(d, pieces, piece);
    }
    return TEXT(d, "{ %s }", pieces);
}

static const char *isolated_set(struct draw *d, const struct scope *scope, int n)
{
    const struct names outer = outer_members(d, scope), band = numbered(d, "t", scope->depth, n);
    const struct names all = numbered(d, "t", 0, scope->depth + n);
    const char *condition = random_condition(d, chance(d, 60) ? &band : &all, &scope->params);

    if (chance(d, 50))
        condition = TEXT(d, "%s and %s >= %d", condition, band.at[0], between(d, 0, 2));
    return TEXT(d, "isolate[[%s] -> [%s]] : %s", listed(d, &outer), listed(d, &band), condition);
}

static const char *band_options(struct draw *d, const struct scope *scope,
                                const struct member *members, int n)
{
    const bool isolates = chance(d, 22);
    const char *options = isolates ? isolated_set(d, scope, n) : "";

    for (int i = 0; i < n; i++) {
        const bool is_short = members[i].is_short;
        if (chance(d, is_short ? 50 : 30))
            options = also(d, options, TEXT(d, "%s[%d]", random_loop_type(d, is_short), i));
        if (isolates && chance(d, 50))
            options = also(d, options,
                           TEXT(d, "[isolate[] -> %s[%d]]", random_loop_type(d, is_short), i));
    }
    return *options ? entry(d, scope, "options", options) : "";
}

/* A piecewise tile loop would not bound its point loop, so bands with short members have none. */
static const char *band_schedule(struct draw *d, const struct scope *scope,
                                 const struct member *members, int n)
{
    const char *list = "";
    bool has_short = false;

    for (int i = 0; i < n; i++)
        has_short |= members[i].is_short;
    for (int i = 0; i < n; i++) {
        struct member member = members[i];
        member.is_short = has_short;
        list = text_join(&d->texts, list, ", ", member_text(d, scope, &member));
    }
    const char *params = scope->params.n ? TEXT(d, "[%s] -> ", listed(d, &scope->params)) : "";
    return TEXT(d, "schedule: \"%s[%s]\"\n", params, list);
}

static const char *random_band(struct draw *d, const struct scope *scope, int fuel)
{
    static const int sizes[] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 4};
    const int wanted = RNG_PICK(&d->rng, sizes), room = MAX_DEPTH - scope->depth;
    const int n = wanted < room ? wanted : room;
    struct member members[MAX_MEMBERS];
    struct scope below = *scope;

    if (n == 0 || chance(d, 2))
        return above(d, "schedule: \"[]\"\n", random_node(d, scope, fuel));
    random_members(d, scope, members, n);
    const char *node = band_schedule(d, scope, members, n);
    if (chance(d, 15)) {
        const char *flags = "";
        for (int i = 0; i < n; i++)
            flags = text_join(&d->texts, flags, ", ", chance(d, 50) ? "1" : "0");
        node = TEXT(d, "%spermutable: 1\ncoincident: [ %s ]\n", node, flags);
    }
    node = TEXT(d, "%s%s", node, band_options(d, scope, members, n));

    below.depth += n;
    const char *child = random_node(d, &below, fuel - (n > 2));
    if (members[n - 1].modulus && chance(d, 30)) {
        const char *range = TEXT(d, "0 <= t%d < %d", below.depth - 1, members[n - 1].modulus);
        child = above(d, outer_entry(d, &below, "context", range), child);
    }
    return above(d, node, child);
}

/* ---- Sequences, sets and filters ---- */

static const char *random_children(struct draw *d, const struct scope *scope, int fuel)
{
    enum { MAX_CHILDREN = 3 };
    const int n = between(d, 2, MAX_CHILDREN), start = between(d, 0, n - 1);
    const char *filters[MAX_CHILDREN] = {"", "", ""};
    const char *node = chance(d, 75) ? "sequence:\n" : "set:\n";
    struct scope scopes[MAX_CHILDREN] = {*scope, *scope, *scope};

    for (int i = 0; i < n; i++)
        scopes[i].n_live = 0;
    for (int s = 0; s < scope->n_live; s++) {
        const struct statement *statement = &scope->live[s];
        const int home = chance(d, 70) ? (start + s) % n : between(d, 0, n - 1);
        const char *filter = tuple(d, statement);

        if (chance(d, scope->n_live == 1 ? 80 : 15)) {
            const char *split = random_condition(d, &statement->dims, &scope->params);
            const int other = (home + 1) % n;
            filters[other] = also(d, filters[other], TEXT(d, "%s : not (%s)", filter, split));
            scopes[other].live[scopes[other].n_live++] = *statement;
            filter = TEXT(d, "%s : %s", filter, split);
        }
        filters[home] = also(d, filters[home], filter);
        scopes[home].live[scopes[home].n_live++] = *statement;
    }
    for (int i = 0; i < n; i++) {
        if (scopes[i].n_live == 0 && chance(d, 90))
            continue;
        const char *child = random_node(d, &scopes[i], fuel);
        child = above(d, entry(d, scope, "filter", filters[i]), child);
        node = TEXT(d, "%s%s", node, indented(d, child, "- "));
    }
    return node;
}

/* Keeps all instances, or with an owner deals them out in turn, as to the threads of a GPU. */
static const char *random_filter(struct draw *d, const struct scope *scope, int fuel,
                                 const char *owner, int n_owners)
{
    const char *filter = "";
    for (int s = 0; s < scope->n_live; s++) {
        const struct statement *statement = &scope->live[s];
        const char *condition = "true";

        if (owner) {
            const char *value = random_expr(d, &statement->dims, &(struct names){0});
            condition = TEXT(d, "(%s - %s) mod %d = 0", value, owner, n_owners);
        } else if (chance(d, 60)) {
            const char *split = random_condition(d, &statement->dims, &scope->params);
            condition = TEXT(d, "%s or not (%s)", split, split);
        }
        filter = also(d, filter, TEXT(d, "%s : %s", tuple(d, statement), condition));
    }
    return above(d, entry(d, scope, "filter", filter), random_node(d, scope, fuel));
}

/* ---- Contexts and guards ---- */

static const char *random_context_node(struct draw *d, const struct scope *scope, int fuel)
{
    if (scope->params.n == MAX_TREE_PARAMS || chance(d, 45)) {
        const char *node = outer_entry(d, scope, "context", random_context(d, &scope->params));
        return above(d, node, random_node(d, scope, fuel));
    }
    struct scope below = *scope;
    const char *name = TEXT(d, "q%d", d->n_names++);
    const int count = between(d, 2, 4);

    below.params.at[below.params.n++] = name;
    const char *node = outer_entry(d, &below, "context", TEXT(d, "0 <= %s < %d", name, count));
    return above(d, node,
                 chance(d, 65) ? random_filter(d, &below, fuel, name, count)
                               : random_node(d, &below, fuel));
}

/*
 * A context over outer members must hold wherever a loop may go, and not just where instances
 * are. Below a guard it can.
 */
static const char *random_guard(struct draw *d, const struct scope *scope, int fuel)
{
    const struct names outer = outer_members(d, scope);
    const char *condition = random_condition(d, &outer, &scope->params);
    const char *child = random_node(d, scope, fuel);

    if (chance(d, 30)) {
        child = above(d, outer_entry(d, scope, "context", condition), child);
        if (chance(d, 50))
            condition =
                TEXT(d, "%s and %s", condition, random_condition(d, &outer, &scope->params));
    }
    return above(d, outer_entry(d, scope, "guard", condition), child);
}

/* ---- Extensions and expansions ---- */

/* The new instances carry their iteration, so that the oracle can tell when each must run. */
static const char *random_extension(struct draw *d, const struct scope *scope, int fuel)
{
    const struct names outer = outer_members(d, scope);
    struct statement added = {TEXT(d, "E%d", d->n_names++), numbered(d, "a", 0, scope->depth)};
    struct scope below = *scope;
    const char *condition = "true";

    for (int i = 0; i < outer.n; i++)
        condition = TEXT(d, "%s and a%d = t%d", condition, i, i);
    if (chance(d, 60)) {
        const char *start = chance(d, 50) ? "0" : random_expr(d, &outer, &scope->params);
        added.dims.at[added.dims.n++] = "x";
        condition = TEXT(d, "%s and 0 <= x - (%s) <= %d", condition, start, between(d, 0, 2));
    }
    if (chance(d, 40))
        condition =
            TEXT(d, "%s and %s", condition, random_condition(d, &added.dims, &scope->params));

    below.live[below.n_live++] = added;
    below.is_small = false;
    const char *body = TEXT(d, "[%s] -> %s : %s", listed(d, &outer), tuple(d, &added), condition);
    const char *child =
        chance(d, 70) ? random_children(d, &below, fuel) : random_node(d, &below, fuel);
    return above(d, entry(d, scope, "extension", body), child);
}

struct grouping {
    const char *expansion, *contraction;
};

/* Expands a statement into a new one: either blocks of its last dimension, or one more. */
static void expand(struct draw *d, const struct statement *group, struct scope *below,
                   struct grouping *grouping)
{
    const int n = group->dims.n, size = between(d, 1, 3);
    const bool is_blocked = n == MAX_DIMS - 1 || (n > 0 && chance(d, 35));
    const struct statement part = {TEXT(d, "X%d", d->n_names++),
                                   numbered(d, "b", 0, n + !is_blocked)};
    struct statement image = {group->name, numbered(d, "b", 0, n)};
    const char *condition = is_blocked ? "true" : TEXT(d, "0 <= b%d < %d", n, size);

    if (is_blocked)
        image.dims.at[n - 1] = TEXT(d, "floor(b%d/%d)", n - 1, size);
    for (int i = 0; i < n; i++)
        condition = TEXT(d, "%s and %s = %s", condition, group->dims.at[i], image.dims.at[i]);
    if (chance(d, 30))
        condition =
            TEXT(d, "%s and %s", condition, random_condition(d, &part.dims, &below->params));

    grouping->expansion =
        also(d, grouping->expansion,
             TEXT(d, "%s -> %s : %s", tuple(d, group), tuple(d, &part), condition));
    grouping->contraction =
        also(d, grouping->contraction, TEXT(d, "%s -> %s", tuple(d, &part), tuple(d, &image)));
    below->live[below->n_live++] = part;
}

static const char *random_expansion(struct draw *d, const struct scope *scope, int fuel)
{
    const int chosen = between(d, 0, scope->n_live - 1);
    struct grouping grouping = {"", ""};
    struct scope below = *scope;

    below.n_live = 0;
    below.is_small = false;
    for (int s = 0; s < scope->n_live; s++) {
        const struct statement *statement = &scope->live[s];
        if (s == chosen) {
            for (int parts = between(d, 1, 2); parts > 0; parts--)
                expand(d, statement, &below, &grouping);
            continue;
        }
        const char *identity = TEXT(d, "%s -> %s", tuple(d, statement), tuple(d, statement));
        grouping.expansion = also(d, grouping.expansion, identity);
        grouping.contraction = also(d, grouping.contraction, identity);
        below.live[below.n_live++] = *statement;
    }
    const char *node = TEXT(d, "%s%s", entry(d, scope, "contraction", grouping.contraction),
                            entry(d, scope, "expansion", grouping.expansion));
    return above(d, node, random_node(d, &below, fuel));
}

/* ---- Trees ---- */

/* fuel bounds the height. */
static const char *random_node(struct draw *d, const struct scope *scope, int fuel)
{
    if (fuel-- <= 0 || scope->n_live == 0 || chance(d, 3 + 10 * scope->depth))
        return "";
    if (chance(d, scope->depth == 0 ? 55 : 30))
        return random_band(d, scope, fuel);

    const int kind = between(d, 0, 99);
    if (kind < 38)
        return random_children(d, scope, fuel);
    if (kind < 44)
        return random_filter(d, scope, fuel, NULL, 0);
    if (kind < 60)
        return random_context_node(d, scope, fuel);
    if (kind < 71)
        return random_guard(d, scope, fuel);
    if (kind < 79 || scope->n_live == MAX_LIVE) /* isl reads no mark without a child */
        return above(d, "mark: \"m\"\n", random_band(d, scope, fuel));
    return kind < 92 ? random_extension(d, scope, fuel) : random_expansion(d, scope, fuel);
}

const char *random_tree(struct draw *d, const struct scope *scope)
{
    const char *domain = "";
    for (int s = 0; s < scope->n_live; s++) {
        const char *condition = random_domain(d, &scope->live[s], &scope->params);
        domain = also(d, domain, TEXT(d, "%s : %s", tuple(d, &scope->live[s]), condition));
    }
    const int fuel = between(d, 2, 5);
    return above(d, entry(d, scope, "domain", domain), random_node(d, scope, fuel));
}
