/* The variables of the range analysis, and the undoing of what is known of them. */
#include <string.h>

#include "ast/ranges.h"

struct interval parameter_type_range(const loom_ctx *ctx)
{
    return interval_of_width(ctx->options.parameter_width);
}

bool ranges_grow(struct ranges *r, void *at, size_t *capacity, size_t element_size)
{
    const size_t larger = *capacity ? 4 * *capacity : 1000 / element_size;
    void *fresh = r->failed ? NULL : ctx_malloc(r->ctx, larger * element_size);
    void *old = NULL;
    r->failed = !fresh;
    if (!fresh)
        return false;
    memcpy((void *)&old, at, sizeof old);
    if (old)
        memcpy(fresh, old, *capacity * element_size);
    ctx_mfree(r->ctx, old, *capacity * element_size);
    memcpy(at, (const void *)&fresh, sizeof fresh);
    *capacity = larger;
    return true;
}

void ranges_restore(struct ranges *r, struct ranges_mark mark)
{
    while (r->changes.n > mark.changes) {
        const struct change *change = &r->changes.at[--r->changes.n];
        struct variable *variable = &r->variables.at[change->variable];
        if (change->kind == CHANGE_RANGE)
            variable->range = change->former;
        else if (change->kind == CHANGE_HIDE)
            variable->is_hidden = false;
        else
            variable->id = loom_id_free(variable->id);
    }
    /* A hook may have put a printer with less in the place of the one that was marked. */
    r->notes.n = mark.notes < r->notes.n ? mark.notes : r->notes.n;
    r->relations.n = mark.relations < r->relations.n ? mark.relations : r->relations.n;
}

void ranges_forget_parameters(struct ranges *r)
{
    ranges_restore(r, (struct ranges_mark){0});
    while (r->variables.n > 0)
        loom_id_free(r->variables.at[--r->variables.n].id);
}

void ranges_free(struct ranges *r)
{
    ranges_forget_parameters(r);
    ctx_mfree(r->ctx, r->variables.at, r->variables.capacity * sizeof *r->variables.at);
    ctx_mfree(r->ctx, r->notes.at, r->notes.capacity * sizeof *r->notes.at);
    ctx_mfree(r->ctx, r->relations.at, r->relations.capacity * sizeof *r->relations.at);
    ctx_mfree(r->ctx, r->changes.at, r->changes.capacity * sizeof *r->changes.at);
}

static bool record(struct ranges *r, struct change change)
{
    if (!RANGES_RESERVE(r, changes))
        return false;
    r->changes.at[r->changes.n++] = change;
    return true;
}

void ranges_narrow(struct ranges *r, size_t variable, struct interval range)
{
    struct interval *known = &r->variables.at[variable].range;
    if (!interval_within(*known, range) &&
        record(r, (struct change){variable, CHANGE_RANGE, *known}))
        *known = interval_cut(*known, range);
}

void ranges_require(struct ranges *r, size_t variable, struct interval range)
{
    const struct interval known = r->variables.at[variable].range;
    if (!interval_meets(known, range))
        range = interval_point(range.high < known.low ? known.low : known.high);
    ranges_narrow(r, variable, range);
}

static bool is_named_like(const struct variable *variable, const loom_id *id)
{
    const loom_id *own = variable->id;
    return own && own->length == id->length && own->length > 0 &&
           own->text[own->length - 1] == id->text[id->length - 1] &&
           memcmp(own->text, id->text, id->length) == 0;
}

static void confuse(struct ranges *r, const loom_id *id)
{
    if (!r->confused)
        r->confused = id;
}

static size_t add_variable(struct ranges *r, loom_id *id, bool is_iterator)
{
    size_t slot = 0;
    while (slot < r->variables.n && r->variables.at[slot].id)
        slot++;
    if ((slot == r->variables.n && !RANGES_RESERVE(r, variables)) ||
        (is_iterator && !record(r, (struct change){.variable = slot, .kind = CHANGE_DECLARE})))
        return 0;
    r->variables.n += slot == r->variables.n;
    r->variables.at[slot] =
        (struct variable){.id = loom_id_copy(id),
                          .range = is_iterator ? INTERVAL_ALL : parameter_type_range(r->ctx),
                          .type = parameter_type_range(r->ctx),
                          .limit = INTERVAL_ALL,
                          .is_iterator = is_iterator,
                          .is_wide = !is_iterator && r->ctx->options.parameter_width > NARROW_BITS};
    return slot;
}

static size_t slot_of(struct ranges *r, loom_id *id)
{
    for (size_t i = 0; i < r->variables.n; i++)
        if (r->variables.at[i].id == id && !r->variables.at[i].is_hidden)
            return i;
    for (size_t i = 0; i < r->variables.n; i++)
        if (is_named_like(&r->variables.at[i], id))
            confuse(r, id);
    return add_variable(r, id, false);
}

static void widen(struct ranges *r, size_t slot, struct interval range)
{
    struct variable *parameter = &r->variables.at[slot];
    parameter->range = parameter->type = interval_hull(parameter->type, range);
    for (size_t i = 0; i < r->changes.n; i++)
        if (r->changes.at[i].variable == slot)
            r->changes.at[i].former = parameter->type;
}

size_t ranges_find(struct ranges *r, const loom_ast_expr *name)
{
    const size_t slot = slot_of(r, name->id);
    if (r->failed || r->variables.at[slot].is_iterator)
        return slot;
    const struct variable *parameter = &r->variables.at[slot];
    const struct interval stated = name->has_range ? name->range : parameter->type;
    if (!interval_within(stated, parameter->type))
        widen(r, slot, stated);
    /* What the generator knew at an expression also holds below the expression's node. */
    ranges_narrow(r, slot, interval_cut(stated, parameter->limit));
    return slot;
}

size_t ranges_declare(struct ranges *r, loom_id *iterator)
{
    for (size_t i = 0; i < r->variables.n; i++) {
        struct variable *other = &r->variables.at[i];
        if (!other->is_hidden && (other->id == iterator || is_named_like(other, iterator)))
            other->is_hidden = record(r, (struct change){.variable = i, .kind = CHANGE_HIDE});
    }
    return add_variable(r, iterator, true);
}

void ranges_check_visible(struct ranges *r, const loom_id *id)
{
    for (size_t i = 0; i < r->variables.n; i++)
        if (r->variables.at[i].is_iterator && is_named_like(&r->variables.at[i], id))
            confuse(r, id);
}
