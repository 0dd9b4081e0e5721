#include "schedule/naming.h"

static size_t index_add(struct tuple_index index, struct naming naming, size_t position)
{
    return naming.role == ROLE_INPUT ? tuple_index_add(index, naming.tuple, NULL, position)
                                     : tuple_index_add(index, NULL, naming.tuple, position);
}

struct naming_index naming_index_make(loom_ctx *ctx, const struct naming *namings, size_t n)
{
    const struct naming_index index = {namings, tuple_index_make(ctx, n)};
    for (size_t i = 0; i < n; i++)
        index_add(index.positions, namings[i], i);
    return index;
}

const char *const *naming_find(struct naming_index index, const struct tuple *tuple, enum role role)
{
    if (!index.namings || !tuple)
        return NULL;
    const size_t position = role == ROLE_INPUT ? tuple_index_find(index.positions, tuple, NULL)
                                               : tuple_index_find(index.positions, NULL, tuple);
    return position == SIZE_MAX ? NULL : index.namings[position].names;
}

void namings_add(loom_ctx *ctx, naming_list *list, const struct relation *relation,
                 enum role of_inputs, enum role of_outputs)
{
    for (size_t i = 0; i < relation->n_namings; i++) {
        struct naming naming = relation->namings[i];
        naming.role = naming.role == ROLE_INPUT ? of_inputs : of_outputs;
        if (naming.role != ROLE_NONE)
            LIST_PUSH(ctx, *list, naming);
    }
}

void namings_add_wrapped(loom_ctx *ctx, naming_list *list, const struct relation *map)
{
    const struct naming_index index = naming_index_make(ctx, map->namings, map->n_namings);
    for (const struct relation_part *part = map->parts; part < map->parts + map->n; part++) {
        const char *const *in = naming_find(index, part->in, ROLE_INPUT);
        const char *const *out = naming_find(index, part->out, ROLE_OUTPUT);
        const struct tuple *both = tuple_nested(ctx, NULL, part->in, part->out);
        const char **names = STORE(ctx, const char *, both->n);
        for (size_t k = 0; k < part->in->n; k++)
            names[k] = in ? in[k] : NULL;
        for (size_t k = 0; k < part->out->n; k++)
            names[part->in->n + k] = out ? out[k] : NULL;
        LIST_PUSH(ctx, *list, (struct naming){both, ROLE_OUTPUT, names});
    }
}

void namings_add_unwrapped(loom_ctx *ctx, naming_list *list, const struct relation *set)
{
    for (size_t i = 0; i < set->n_namings; i++) {
        const struct tuple *both = set->namings[i].tuple;
        const char *const *names = set->namings[i].names;
        if (!both->domain)
            continue;
        LIST_PUSH(ctx, *list, (struct naming){both->domain, ROLE_INPUT, names});
        LIST_PUSH(ctx, *list, (struct naming){both->range, ROLE_OUTPUT, names + both->domain->n});
    }
}

void namings_add_projected(loom_ctx *ctx, naming_list *list, const struct relation *set,
                           size_t first, size_t n)
{
    for (size_t i = 0; i < set->n_namings; i++) {
        const struct naming whole = set->namings[i];
        const struct tuple *tuple =
            n ? tuple_flat(ctx, whole.tuple->id, whole.tuple->n - n) : whole.tuple;
        const char **names = STORE(ctx, const char *, tuple->n);
        for (size_t k = 0; k < tuple->n; k++)
            names[k] = whole.names[k < first ? k : k + n];
        LIST_PUSH(ctx, *list, (struct naming){tuple, ROLE_OUTPUT, names});
    }
}

const struct relation *relation_named(loom_ctx *ctx, const struct relation *relation,
                                      naming_list list)
{
    if (list.n == 0)
        return relation;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct naming_index offered = naming_index_make(ctx, list.at, list.n);
    const struct tuple_index taken = tuple_index_make(ctx, list.n);
    struct naming *namings = STORE(ctx, struct naming, list.n);
    size_t n = 0;
    for (size_t i = 0; i < 2 * relation->n; i++) {
        const struct relation_part *part = &relation->parts[i / 2];
        struct naming naming = {i % 2 ? part->out : part->in, i % 2 ? ROLE_OUTPUT : ROLE_INPUT,
                                NULL};
        naming.names = naming_find(offered, naming.tuple, naming.role);
        if (naming.names && index_add(taken, naming, n) == n)
            namings[n++] = naming;
    }
    arena_release(&ctx->scratch, mark);
    struct relation *named = STORE(ctx, struct relation, 1);
    *named = *relation;
    named->n_namings = n;
    named->namings = namings;
    return named;
}
