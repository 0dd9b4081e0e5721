#include "schedule/relation.h"

#include <string.h>

#include "base/limits.h"
#include "set/pool.h"

/* The interned tuples and parameters. */
struct registry {
    struct table tuples, params;
    loom_id **param_ids;
    size_t n_params, capacity;
};

struct param {
    const loom_id *id;
    const struct var *var;
};

static struct registry *registry(loom_ctx *ctx)
{
    void **part = &ctx->current->parts[PART_REGISTRY];
    if (LIKELY(*part))
        return *part;
    const struct registry *parent = store_find_part(ctx->current, PART_REGISTRY);
    struct registry *fresh = STORE(ctx, struct registry, 1);
    *fresh = parent ? *parent : (struct registry){0};
    fresh->capacity = fresh->n_params; /* so that the parent's array is not written to */
    table_inherit(ctx, &fresh->tuples, 32, parent ? &parent->tuples : NULL);
    table_inherit(ctx, &fresh->params, 16, parent ? &parent->params : NULL);
    return *part = fresh;
}

static const struct tuple *tuple_intern(loom_ctx *ctx, struct tuple key)
{
    if (key.n > LIMIT_DIMENSIONS)
        ctx_fail(ctx, loom_error_limit, "a tuple exceeds the limit of %d dimensions",
                 LIMIT_DIMENSIONS);
    struct table *table = &registry(ctx)->tuples;
    const uint64_t hash = hash_mix(hash_mix(hash_mix(key.n, (uintptr_t)key.id), //
                                            (uintptr_t)key.domain),
                                   (uintptr_t)key.range);
    uint64_t cursor = hash;
    for (const struct tuple *old; (old = table_next(table, hash, &cursor));)
        if (old->id == key.id && old->n == key.n && old->domain == key.domain &&
            old->range == key.range)
            return old;
    struct tuple *tuple = STORE(ctx, struct tuple, 1);
    *tuple = key;
    id_keep_in_store(ctx, key.id);
    table_add(ctx, table, hash, tuple);
    return tuple;
}

const struct tuple *tuple_flat(loom_ctx *ctx, loom_id *id, size_t n)
{
    return tuple_intern(ctx, (struct tuple){.id = id, .n = n});
}

const struct tuple *tuple_nested(loom_ctx *ctx, loom_id *id, const struct tuple *domain,
                                 const struct tuple *range)
{
    const size_t n_nested = domain->n_nested + range->n_nested + 1;
    if (n_nested > LIMIT_NESTING)
        ctx_fail(ctx, loom_error_limit, "a tuple exceeds the nesting limit of %d", LIMIT_NESTING);
    return tuple_intern(ctx, (struct tuple){id, domain->n + range->n, domain, range, n_nested});
}

const char *tuple_name(const struct tuple *tuple)
{
    const char *name = tuple ? loom_id_get_name(tuple->id) : NULL;
    return name ? name : "";
}

const struct var *param_var(loom_ctx *ctx, loom_id *id)
{
    struct registry *known = registry(ctx);
    const uint64_t hash = hash_mix(0, (uintptr_t)id);
    uint64_t cursor = hash;
    for (const struct param *old; (old = table_next(&known->params, hash, &cursor));)
        if (old->id == id)
            return old->var;
    if (known->n_params == LIMIT_PARAMETERS)
        ctx_fail(ctx, loom_error_limit, "the limit of %d parameters is exceeded", LIMIT_PARAMETERS);
    if (known->n_params == known->capacity)
        known->param_ids =
            arena_grow(ctx, &ctx->store, known->param_ids, &known->capacity, sizeof(loom_id *));
    struct param *param = STORE(ctx, struct param, 1);
    *param = (struct param){id_keep_in_store(ctx, id),
                            var_at(ctx, LEVEL_PARAM + (uint32_t)known->n_params)};
    table_add(ctx, &known->params, hash, param);
    known->param_ids[known->n_params++] = id;
    return param->var;
}

loom_id *param_id_in(const struct store *store, const struct var *var)
{
    const struct registry *known = store_find_part(store, PART_REGISTRY);
    return known->param_ids[var->level - LEVEL_PARAM];
}

loom_id *param_id(loom_ctx *ctx, const struct var *var)
{
    if (var->level - LEVEL_PARAM >= param_count(ctx))
        pool_fail_foreign(ctx);
    return param_id_in(ctx->current, var);
}

const char *param_name(loom_ctx *ctx, const struct var *var)
{
    const char *name = loom_id_get_name(param_id(ctx, var));
    return name ? name : "";
}

size_t param_count(loom_ctx *ctx)
{
    const struct registry *known = store_find_part(ctx->current, PART_REGISTRY);
    return known ? known->n_params : 0;
}

bool *params_flags(loom_ctx *ctx, struct params params)
{
    bool *flags = SCRATCH(ctx, bool, param_count(ctx));
    memset(flags, 0, param_count(ctx) * sizeof *flags);
    for (size_t i = 0; i < params.n; i++) {
        pool_check(ctx, pool_of(ctx), params.vars[i]);
        flags[params.vars[i]->level - LEVEL_PARAM] = true;
    }
    return flags;
}

struct params params_merge(loom_ctx *ctx, struct params a, struct params b)
{
    size_t shared = 0;
    while (shared < a.n && shared < b.n && a.vars[shared] == b.vars[shared])
        shared++;
    if (shared == b.n)
        return a;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const bool *in_a = params_flags(ctx, a);
    size_t n = a.n;
    for (size_t i = shared; i < b.n; i++)
        n += !in_a[b.vars[i]->level - LEVEL_PARAM];
    if (n > a.n) {
        const struct var **vars = STORE(ctx, const struct var *, n);
        for (n = 0; n < a.n; n++)
            vars[n] = a.vars[n];
        for (size_t i = shared; i < b.n; i++)
            if (!in_a[b.vars[i]->level - LEVEL_PARAM])
                vars[n++] = b.vars[i];
        a = (struct params){n, vars};
    }
    arena_release(&ctx->scratch, mark);
    return a;
}

/* Adds those that set or form uses. Either may be NULL. */
static struct params params_add_used(loom_ctx *ctx, struct params params, const struct set *set,
                                     const struct form *form)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const bool *declared = params_flags(ctx, params);
    LIST(const struct var *) used = {0};
    for (uint32_t k = 0; k < param_count(ctx); k++) {
        const struct var *var = declared[k] ? NULL : var_at(ctx, LEVEL_PARAM + k);
        if (var && ((set && set_involves(set, var)) || (form && form_involves(form, var))))
            LIST_PUSH(ctx, used, var);
    }
    params = params_merge(ctx, params, (struct params){used.n, used.at});
    arena_release(&ctx->scratch, mark);
    return params;
}

struct params params_add_set(loom_ctx *ctx, struct params params, const struct set *set)
{
    return params_add_used(ctx, params, set, NULL);
}

struct params params_add_aff(loom_ctx *ctx, struct params params, struct aff aff)
{
    return params_add_used(ctx, params, NULL, aff.form);
}

const struct set *relation_find(const struct relation *relation, const struct tuple *in,
                                const struct tuple *out)
{
    for (size_t i = 0; i < relation->n; i++)
        if (relation->parts[i].out == out && relation->parts[i].in == in)
            return relation->parts[i].set;
    return NULL;
}

struct tuple_index tuple_index_make(loom_ctx *ctx, size_t capacity)
{
    size_t size = 2;
    while (size < 2 * capacity)
        size *= 2;
    struct tuple_index index = {SCRATCH(ctx, struct tuple_slot, size), size - 1};
    for (size_t i = 0; i < size; i++)
        index.slots[i].position = SIZE_MAX;
    return index;
}

static struct tuple_slot *find_slot(struct tuple_index index, const struct tuple *in,
                                    const struct tuple *out)
{
    for (uint64_t cursor = hash_mix(hash_mix(0, (uintptr_t)in), (uintptr_t)out);; cursor++) {
        struct tuple_slot *slot = &index.slots[cursor & index.mask];
        if (slot->position == SIZE_MAX || (slot->in == in && slot->out == out))
            return slot;
    }
}

size_t tuple_index_find(struct tuple_index index, const struct tuple *in, const struct tuple *out)
{
    return find_slot(index, in, out)->position;
}

size_t tuple_index_add(struct tuple_index index, const struct tuple *in, const struct tuple *out,
                       size_t position)
{
    struct tuple_slot *slot = find_slot(index, in, out);
    if (slot->position == SIZE_MAX)
        *slot = (struct tuple_slot){in, out, position};
    return slot->position;
}

struct tuple_index relation_index(loom_ctx *ctx, const struct relation *relation)
{
    const struct tuple_index index = tuple_index_make(ctx, relation->n);
    for (size_t i = 0; i < relation->n; i++)
        tuple_index_add(index, relation->parts[i].in, relation->parts[i].out, i);
    return index;
}

struct relation *relation_make(loom_ctx *ctx, const struct relation_part *parts, size_t n,
                               struct params params)
{
    struct relation *relation = STORE(ctx, struct relation, 1);
    struct relation_part *united = STORE(ctx, struct relation_part, n);
    *relation = (struct relation){.parts = united, .n_params = params.n, .params = params.vars};

    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct tuple_index index = tuple_index_make(ctx, n);
    conj_list *repeated = SCRATCH(ctx, conj_list, n);
    for (size_t i = 0; i < n; i++) {
        const size_t k = tuple_index_add(index, parts[i].in, parts[i].out, relation->n);
        if (k == relation->n) {
            united[relation->n++] = parts[i];
            repeated[k] = (conj_list){0};
            continue;
        }
        for (size_t j = 0; j < parts[i].set->n; j++)
            LIST_PUSH(ctx, repeated[k], parts[i].set->parts[j]);
    }
    for (size_t k = 0; k < relation->n; k++)
        if (repeated[k].n)
            united[k].set =
                set_union(ctx, united[k].set, set_make(ctx, repeated[k].at, repeated[k].n));
    arena_release(&ctx->scratch, mark);
    return relation;
}

struct relation *relation_make_declaring(loom_ctx *ctx, const struct relation_part *parts, size_t n,
                                         struct params params)
{
    for (size_t i = 0; i < n; i++)
        params = params_add_set(ctx, params, parts[i].set);
    return relation_make(ctx, parts, n, params);
}

const struct set *function_domain(loom_ctx *ctx, const struct function *function)
{
    const struct set *domain = function->n ? function->pieces[0].domain : set_empty(ctx);
    for (size_t i = 1; i < function->n; i++)
        domain = set_union(ctx, domain, function->pieces[i].domain);
    return domain;
}

const struct set *function_graph(loom_ctx *ctx, const struct function *function, struct aff value)
{
    const struct set *graph = set_empty(ctx);
    for (size_t i = 0; i < function->n; i++) {
        const struct piece *piece = &function->pieces[i];
        const struct set *equal = set_from_con(ctx, con_eq(aff_sub(ctx, value, piece->value)));
        graph = set_union(ctx, graph, set_intersect(ctx, piece->domain, equal));
    }
    return graph;
}
