#include "schedule/import.h"

#include "schedule/naming.h"

#include <string.h>

#include "base/table.h"

/* An entry of the table of what has been copied. */
struct copied {
    const void *original, *copy;
};

typedef const void *copier(struct source_store from, const void *original);

static struct table *copies_of(loom_ctx *ctx)
{
    void **part = &ctx->current->parts[PART_IMPORTS];
    if (!*part) {
        struct table *table = STORE(ctx, struct table, 1);
        table_init_cache(ctx, table, 32);
        *part = table;
    }
    return *part;
}

static const void *once(struct source_store from, const void *original, copier *copy)
{
    if (!original)
        return NULL;
    loom_ctx *ctx = from.ctx;
    struct table *copies = copies_of(ctx);
    const uint64_t hash = hash_mix(0, (uintptr_t)original);
    uint64_t cursor = hash;
    for (const struct copied *old; (old = table_next(copies, hash, &cursor));)
        if (old->original == original)
            return old->copy;
    ctx_spend(ctx, 1);
    struct copied *entry = STORE(ctx, struct copied, 1);
    *entry = (struct copied){original, copy(from, original)};
    table_add(ctx, copies, hash, entry);
    return entry->copy;
}

struct source_store import_from(loom_ctx *ctx, const struct hold *hold)
{
    /* Copies are found by the addresses of their originals, which must not be used again. */
    ctx_store_borrow(ctx, hold);
    return (struct source_store){ctx, hold->store};
}

static const struct var *import_plain(struct source_store from, const struct var *var)
{
    if (var->level >= LEVEL_DIM)
        return var_at(from.ctx, var->level);
    return param_var(from.ctx, param_id_in(from.store, var));
}

/* The normal form of a floor depends on the order of the parameters, so this gives a sum. */
static const void *copy_floor(struct source_store from, const void *original)
{
    const struct var *floor = original;
    struct aff *value = STORE(from.ctx, struct aff, 1);
    *value = aff_floor(from.ctx, import_aff(from, floor->numerator),
                       num_import(from.ctx, floor->divisor));
    return value;
}

struct aff import_aff(struct source_store from, struct aff aff)
{
    loom_ctx *ctx = from.ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct term *terms = SCRATCH(ctx, struct term, aff.form->n);
    size_t n = 0;
    struct aff sum = aff_constant(ctx, num_import(ctx, aff.constant));
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct var *var = aff.form->terms[i].var;
        const num coef = num_import(ctx, aff.form->terms[i].coef);
        if (var->divisor == 0)
            terms[n++] = (struct term){import_plain(from, var), coef};
        else
            sum = aff_combine(ctx, 1, sum, coef, *(const struct aff *)once(from, var, copy_floor));
    }
    sum = aff_add(ctx, sum, aff_from_terms(ctx, terms, n, 0));
    arena_release(&ctx->scratch, mark);
    return sum;
}

const struct aff *import_affs(struct source_store from, const struct aff *affs, size_t n)
{
    struct aff *copies = STORE(from.ctx, struct aff, n);
    for (size_t i = 0; i < n; i++)
        copies[i] = import_aff(from, affs[i]);
    return copies;
}

const struct conj *import_conj(struct source_store from, const struct conj *conj)
{
    loom_ctx *ctx = from.ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    for (size_t i = 0; i < conj->n; i++) {
        cons[i].aff = import_aff(from, conj->cons[i].aff);
        cons[i].modulus = num_import(ctx, conj->cons[i].modulus);
    }
    conj = conj_make(ctx, cons, conj->n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

const struct set *import_set(struct source_store from, const struct set *set)
{
    IMPORTS_ALL_OF(struct set, 3);
    if (!set)
        return NULL;
    loom_ctx *ctx = from.ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    for (size_t i = 0; i < set->n; i++)
        parts[i] = import_conj(from, set->parts[i]);
    const struct set *copy = set_make(ctx, parts, set->n);
    arena_release(&ctx->scratch, mark);
    if (!set->origin)
        return copy;
    return set_with_origin(ctx, copy, import_set(from, set->origin), set->hidden_level);
}

const struct tuple *import_tuple(struct source_store from, const struct tuple *tuple)
{
    IMPORTS_ALL_OF(struct tuple, 5);
    if (!tuple || !tuple->domain)
        return tuple ? tuple_flat(from.ctx, tuple->id, tuple->n) : NULL;
    const struct tuple *domain = import_tuple(from, tuple->domain);
    return tuple_nested(from.ctx, tuple->id, domain, import_tuple(from, tuple->range));
}

struct params import_params(struct source_store from, struct params params)
{
    const struct var **vars = STORE(from.ctx, const struct var *, params.n);
    for (size_t i = 0; i < params.n; i++)
        vars[i] = import_plain(from, params.vars[i]);
    return (struct params){params.n, vars};
}

static const void *copy_text(struct source_store from, const void *text)
{
    return memcpy(STORE(from.ctx, char, strlen(text) + 1), text, strlen(text) + 1);
}

static struct place import_place(struct source_store from, struct place place)
{
    place.file = once(from, place.file, copy_text);
    return place;
}

static const struct naming *import_namings(struct source_store from, const struct naming *originals,
                                           size_t n)
{
    IMPORTS_ALL_OF(struct naming, 3);
    struct naming *namings = STORE(from.ctx, struct naming, n);
    for (size_t i = 0; i < n; i++) {
        const struct naming original = originals[i];
        const char **names = STORE(from.ctx, const char *, original.tuple->n);
        for (size_t k = 0; k < original.tuple->n; k++)
            names[k] = original.names[k] ? copy_text(from, original.names[k]) : NULL;
        namings[i] = (struct naming){import_tuple(from, original.tuple), original.role, names};
    }
    return namings;
}

static const void *copy_relation(struct source_store from, const void *original)
{
    IMPORTS_ALL_OF(struct relation, 8);
    IMPORTS_ALL_OF(struct relation_part, 3);
    struct relation *relation = STORE(from.ctx, struct relation, 1);
    *relation = *(const struct relation *)original;
    relation->params = import_params(from, relation_params(relation)).vars;
    relation->place = import_place(from, relation->place);
    struct relation_part *parts = STORE(from.ctx, struct relation_part, relation->n);
    for (size_t i = 0; i < relation->n; i++) {
        parts[i] = relation->parts[i];
        parts[i].in = import_tuple(from, parts[i].in);
        parts[i].out = import_tuple(from, parts[i].out);
        parts[i].set = import_set(from, parts[i].set);
    }
    relation->parts = parts;
    relation->namings = import_namings(from, relation->namings, relation->n_namings);
    return relation;
}

const struct relation *import_relation(struct source_store from, const struct relation *relation)
{
    return once(from, relation, copy_relation);
}

static const struct function *import_functions(struct source_store from,
                                               const struct function *originals, size_t n)
{
    IMPORTS_ALL_OF(struct function, 4);
    IMPORTS_ALL_OF(struct piece, 3);
    struct function *functions = STORE(from.ctx, struct function, n);
    for (size_t i = 0; i < n; i++) {
        struct piece *pieces = STORE(from.ctx, struct piece, originals[i].n);
        for (size_t k = 0; k < originals[i].n; k++) {
            pieces[k].domain = import_set(from, originals[i].pieces[k].domain);
            pieces[k].value = import_aff(from, originals[i].pieces[k].value);
        }
        functions[i] = originals[i];
        functions[i].in = import_tuple(from, originals[i].in);
        functions[i].pieces = pieces;
        functions[i].fractional = import_set(from, originals[i].fractional);
    }
    return functions;
}

static const void *copy_mapping(struct source_store from, const void *original)
{
    IMPORTS_ALL_OF(struct mapping, 5);
    IMPORTS_ALL_OF(struct mapping_part, 3);
    struct mapping *mapping = STORE(from.ctx, struct mapping, 1);
    *mapping = *(const struct mapping *)original;
    mapping->params = import_params(from, mapping->params);
    mapping->out = import_tuple(from, mapping->out);
    struct mapping_part *parts = STORE(from.ctx, struct mapping_part, mapping->n);
    for (size_t i = 0; i < mapping->n; i++) {
        parts[i] = mapping->parts[i];
        parts[i].in = import_tuple(from, parts[i].in);
        parts[i].functions = import_functions(from, parts[i].functions, mapping->out->n);
        parts[i].domain = import_set(from, parts[i].domain);
    }
    mapping->parts = parts;
    return mapping;
}

const struct mapping *import_mapping(struct source_store from, const struct mapping *mapping)
{
    return once(from, mapping, copy_mapping);
}

static const void *copy_band(struct source_store from, const void *original)
{
    IMPORTS_ALL_OF(struct band, 9);
    IMPORTS_ALL_OF(struct member, 4);
    struct band *band = STORE(from.ctx, struct band, 1);
    *band = *(const struct band *)original;
    band->params = import_params(from, band->params);
    struct member *members = STORE(from.ctx, struct member, band->n);
    for (size_t k = 0; k < band->n; k++) {
        members[k] = band->members[k];
        members[k].functions = import_functions(from, members[k].functions, members[k].n_functions);
    }
    band->members = members;
    band->isolate = import_set(from, band->isolate);
    band->id = id_keep_in_store(from.ctx, band->id);
    band->stray_option = import_tuple(from, band->stray_option);
    return band;
}

static const void *copy_tree(struct source_store from, const void *original)
{
    IMPORTS_ALL_OF(struct tree, 10);
    struct tree *tree = STORE(from.ctx, struct tree, 1);
    *tree = *(const struct tree *)original;
    tree->relation = import_relation(from, tree->relation);
    tree->contraction = import_relation(from, tree->contraction);
    tree->band = once(from, tree->band, copy_band);
    tree->mark = id_keep_in_store(from.ctx, tree->mark);
    tree->place = import_place(from, tree->place);
    const struct tree **children = STORE(from.ctx, const struct tree *, tree->n_children);
    for (size_t i = 0; i < tree->n_children; i++)
        children[i] = import_tree(from, tree->children[i]);
    tree->children = children;
    return tree;
}

const struct tree *import_tree(struct source_store from, const struct tree *tree)
{
    return once(from, tree, copy_tree);
}
