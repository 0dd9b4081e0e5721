#include "gen/site.h"

#include "base/limits.h"

struct site site_enter(loom_ctx *ctx, const struct site *site, struct aff value,
                       struct facts domain)
{
    struct site inner = *site;
    inner.domain = domain;
    inner.depth++;
    inner.strip = NULL;
    inner.n_switches = 0;
    if (site->strip)
        value = aff_combine(ctx, 1, site->strip->base, site->strip->factor, value);
    if (site->strip && site->strip->rest) {
        struct strip *rest = SCRATCH(ctx, struct strip, 1);
        *rest = *site->strip->rest;
        rest->base = value;
        inner.strip = rest;
        inner.first++;
        return inner;
    }
    struct input_value *input = SCRATCH(ctx, struct input_value, 1);
    *input = (struct input_value){value, site->values};
    inner.values = input;
    inner.n_values++;
    return inner;
}

struct site site_strip_mine(loom_ctx *ctx, const struct site *site, num size)
{
    struct strip *strips = SCRATCH(ctx, struct strip, 2);
    strips[1] = site->strip ? *site->strip : (struct strip){aff_constant(ctx, 0), 1, 0, NULL};
    strips[0] = (struct strip){strips[1].base, num_mul(ctx, strips[1].factor, size), 0, &strips[1]};
    strips[1].size = size;
    struct site split = *site;
    split.strip = strips;
    split.end++;
    return split;
}

size_t site_member(const struct site *site)
{
    return site->depth - site->first;
}

struct site site_extend(loom_ctx *ctx, const struct site *site, size_t n)
{
    if (site->depth + n > LIMIT_LOOP_DEPTH)
        ctx_fail(ctx, loom_error_limit, "the loops nest deeper than the limit of %d dimensions",
                 LIMIT_LOOP_DEPTH);
    struct site inner = *site;
    inner.first = site->depth;
    inner.end = site->depth + n;
    inner.band = NULL;
    inner.range = NULL;
    return inner;
}

struct aff *site_inputs(loom_ctx *ctx, const struct site *site, size_t n, size_t extra)
{
    struct aff *inputs = SCRATCH(ctx, struct aff, n + extra);
    size_t position = site->n_values;
    for (size_t i = position; i < n; i++)
        inputs[i] = aff_var(ctx, var_dim(ctx, site->depth + i - position));
    for (const struct input_value *input = site->values; input; input = input->outer)
        if (--position < n)
            inputs[position] = input->value;
    return inputs;
}

const struct set *site_pull(loom_ctx *ctx, const struct site *site, const struct set *set, size_t n)
{
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, n, site_inputs(ctx, site, n, 0)));
}

void site_fail(loom_ctx *ctx, const struct site *site, enum loom_error error,
               const struct tuple *statement, const char *problem)
{
    const char *name = statement->id ? tuple_name(statement) : "the unnamed statement";
    if (site->band)
        ctx_error(ctx, error, "the loop for member %zu of the band, around %s, %s",
                  site_member(site), name, problem);
    else if (site->range)
        ctx_error(ctx, error, "the loop for schedule dimension %zu, around %s, %s",
                  site_member(site), name, problem);
    else
        ctx_error(ctx, error,
                  "the loop over the instances of %s that the schedule leaves unordered %s", name,
                  problem);
    place_unwind(ctx, site->band ? site->band->place : site->job->place);
}
