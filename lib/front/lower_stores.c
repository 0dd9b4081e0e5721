#include "front/lower.h"
#include "schedule/algebra.h"
#include "set/project.h"

static bool reads(struct assignment assignment, const struct argument *variable)
{
    bool found = typed_has(assignment.value, OP_ELEMENT, variable) ||
                 (assignment.condition && typed_has(assignment.condition, OP_ELEMENT, variable));
    for (size_t k = 0; !found && k < assignment.target->n; k++)
        found = typed_has(assignment.target->args[k], OP_ELEMENT, variable);
    return found;
}

/* By an assignment to another variable. */
static bool is_needed(const struct lowering *lowering, const struct argument *variable)
{
    for (size_t i = 0; i < lowering->items.n; i++) {
        const assignment_list list = lowering->items.at[i].assignments;
        for (size_t k = 0; k < list.n; k++)
            if (list.at[k].target->argument != variable && reads(list.at[k], variable))
                return true;
    }
    return false;
}

static void drop_writes(struct lowering *lowering, const struct argument *variable)
{
    for (size_t i = 0; i < lowering->items.n; i++) {
        assignment_list *list = &lowering->items.at[i].assignments;
        size_t n = 0;
        for (size_t k = 0; k < list->n; k++)
            if (list->at[k].target->argument != variable)
                list->at[n++] = list->at[k];
        list->n = n;
    }
}

static void drop_unread_locals(struct lowering *lowering)
{
    struct builder *builder = lowering->parser->builder;
    for (size_t before = SIZE_MAX; builder->locals.n < before;) {
        before = builder->locals.n;
        for (size_t k = before; k-- > 0;)
            if (!is_needed(lowering, builder->locals.at[k])) {
                drop_writes(lowering, builder->locals.at[k]);
                builder_remove_local(builder, k);
            }
    }
}

static void drop_empty_items(loom_ctx *ctx, struct lowering *lowering)
{
    size_t n = 0;
    for (size_t i = 0; i < lowering->items.n; i++) {
        const struct item item = lowering->items.at[i];
        if (item.assignments.n > 0 && !set_is_empty(ctx, item.domain))
            lowering->items.at[n++] = item;
    }
    lowering->items.n = n;
}

/* The instances of a that come before some instance of b. a is at or before b in the text, or not.
 */
static const struct set *followed_by(loom_ctx *ctx, const struct item *a, const struct item *b)
{
    const struct loop *shared = a->loop;
    for (const struct loop *other = b->loop; shared != other;)
        if (loop_count(shared) > loop_count(other))
            shared = shared->outer;
        else
            other = other->outer;
    const size_t n = loop_count(a->loop) + 1;
    const size_t depth = loop_count(shared);
    const struct aff *x = aff_variables(ctx, LEVEL_LOCAL, n + depth);
    const struct set *later =
        locals_raise(ctx, set_project(ctx, b->domain, LEVEL_LOCAL + (uint32_t)depth), n);
    const struct set *pairs = a < b ? where_equal(ctx, later, x, x + n, depth) : set_empty(ctx);
    for (; shared; shared = shared->outer) {
        const size_t k = shared->depth;
        const num sign = shared->descends ? -1 : 1;
        const struct aff lead = aff_shift(ctx, aff_combine(ctx, sign, x[n + k], -sign, x[k]), -1);
        pairs = set_union(ctx, pairs,
                          set_intersect(ctx, where_equal(ctx, later, x, x + n, k),
                                        set_from_con(ctx, con_ge(lead))));
    }
    return set_simplify(ctx, set_project(ctx, pairs, LEVEL_LOCAL + (uint32_t)n));
}

/* Replaces the stores of an iterator that only the caller reads by one, at the very end. */
static void sink_exits(loom_ctx *ctx, struct lowering *lowering, const struct argument *variable)
{
    LIST(const struct item *) exits = {0};
    for (size_t i = 0; i < lowering->items.n; i++) {
        const struct item *item = &lowering->items.at[i];
        for (size_t k = 0; k < item->assignments.n; k++) {
            if (item->assignments.at[k].target->argument != variable)
                continue;
            if (!item->exit || item->assignments.at[k].condition)
                return;
            LIST_PUSH(ctx, exits, item);
        }
    }
    if (exits.n == 0 || is_needed(lowering, variable))
        return;
    struct item last = {NULL, exits.at[0]->exit, set_empty(ctx), .offset = exits.at[0]->offset};
    for (size_t i = 0; i < exits.n; i++) {
        const struct set *final = set_simplify(ctx, exits.at[i]->domain);
        for (size_t k = exits.n; final->n > 0 && k-- > 0;)
            final = set_simplify(
                ctx, set_subtract(ctx, final, followed_by(ctx, exits.at[i], exits.at[k])));
        final = locals_swap(ctx, final, loop_count(exits.at[i]->loop), 1);
        last.domain = set_union(ctx, last.domain, set_project(ctx, final, LEVEL_LOCAL + 1));
    }
    LIST_PUSH(
        ctx, last.assignments,
        assignment_plain(ctx, exits.at[0]->assignments.at[0].target, typed_coordinate(ctx, 0)));
    drop_writes(lowering, variable);
    LIST_PUSH(ctx, lowering->items, last);
}

void lower_stores(struct lowering *lowering)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    const struct signature *signature = lowering->parser->signature;
    drop_unread_locals(lowering);
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].is_reference)
            sink_exits(ctx, lowering, &signature->arguments[i]);
    drop_empty_items(ctx, lowering);
    drop_unread_locals(lowering);
    drop_empty_items(ctx, lowering);
}
