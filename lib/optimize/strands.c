#include "optimize/strands.h"

#include <stdio.h>

#include "kernel/hint.h"
#include "kernel/timetable.h"

struct shared_loop *shared_loop_new(loom_ctx *ctx, struct shared_loop model)
{
    struct shared_loop *loop = SCRATCH(ctx, struct shared_loop, 1);
    *loop = model;
    return loop;
}

struct strand strand_copy(loom_ctx *ctx, const struct strand *strand)
{
    struct strand copy = {.statement = strand->statement, .instances = strand->instances};
    for (size_t k = 0; k < strand->rungs.n; k++)
        LIST_PUSH(ctx, copy.rungs, strand->rungs.at[k]);
    return copy;
}

void strand_insert(loom_ctx *ctx, struct strand *strand, size_t depth, struct rung rung)
{
    LIST_PUSH(ctx, strand->rungs, rung);
    memmove(strand->rungs.at + depth + 1, strand->rungs.at + depth,
            (strand->rungs.n - 1 - depth) * sizeof rung);
    strand->rungs.at[depth] = rung;
}

static bool has_name(const struct strand *strand, const loom_id *name)
{
    for (size_t k = 0; k < strand->rungs.n; k++)
        if (strand->rungs.at[k].name.iterator == name)
            return true;
    return false;
}

loom_id *strand_derive_name(loom_ctx *ctx, const struct strand *strand, const loom_id *base,
                            const char *suffix)
{
    if (!base)
        return NULL;
    const size_t room = base->length + strlen(suffix) + sizeof "18446744073709551615";
    char *text = SCRATCH(ctx, char, room);
    loom_id *name =
        id_in_store(ctx, text, (size_t)snprintf(text, room, "%s%s", base->name, suffix));
    for (size_t number = 2; has_name(strand, name); number++)
        name = id_in_store(ctx, text,
                           (size_t)snprintf(text, room, "%s%s%zu", base->name, suffix, number));
    return name;
}

size_t strands_group_end(strand_list strands, size_t first, size_t depth)
{
    const struct strand *own = &strands.at[first];
    size_t end = first + 1;
    while (depth < own->rungs.n && end < strands.n && depth < strands.at[end].rungs.n &&
           strands.at[end].rungs.at[depth].loop == own->rungs.at[depth].loop)
        end++;
    return end;
}

void strands_detach(loom_ctx *ctx, strand_list strands, struct stretch stretch)
{
    strands.n = stretch.end;
    for (size_t first = stretch.first, end = 0; first < stretch.end; first = end) {
        end = strands_group_end(strands, first, stretch.depth);
        if (stretch.depth >= strands.at[first].rungs.n)
            continue;
        struct shared_loop *copy =
            shared_loop_new(ctx, *strands.at[first].rungs.at[stretch.depth].loop);
        for (size_t i = first; i < end; i++)
            strands.at[i].rungs.at[stretch.depth].loop = copy;
        strands_detach(ctx, strands, (struct stretch){first, end, stretch.depth + 1});
    }
}

/* From a tree */

/* The last coordinate in form that names no loop yet, if form has at most most of them; or NULL. */
static const struct loop_name *free_coordinate(const struct strand *strand, const struct form *form,
                                               size_t most)
{
    const struct loop_name *found = NULL;
    size_t n = 0;
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (var->divisor || var->level < LEVEL_LOCAL)
            continue;
        const struct loop_name *name = &strand->statement->names[var->level - LEVEL_LOCAL];
        found = has_name(strand, name->iterator) ? found : name;
        n++;
    }
    return n <= most ? found : NULL;
}

/* The loop that form is a tile of: the one over its numerator, or over the last coordinate there.
 */
static const loom_id *tiled_name(const struct strand *strand, const struct form *form)
{
    const struct var *top = form->n ? form_top(form).var : NULL;
    if (!top || top->level < LEVEL_LOCAL)
        return NULL;
    for (size_t k = 0; top->divisor && k < strand->rungs.n; k++) {
        const struct rung *rung = &strand->rungs.at[k];
        if (rung->name.iterator && (rung->value.form == top->numerator.form ||
                                    rung->value.form == top->numerator.form->negated))
            return rung->name.iterator;
    }
    return strand->statement->names[top->level - LEVEL_LOCAL].iterator;
}

/* Loops over one coordinate choose first, so that a skewed loop gets the name that is left. */
static void name_rungs(loom_ctx *ctx, struct strand *strand)
{
    for (size_t pass = 0; pass < 3; pass++)
        for (size_t k = 0; k < strand->rungs.n; k++) {
            struct rung *rung = &strand->rungs.at[k];
            if (rung->name.iterator)
                continue;
            const struct loop_name *own =
                free_coordinate(strand, rung->value.form, pass ? SIZE_MAX : 1);
            if (own)
                rung->name = *own;
            else if (pass == 2)
                rung->name.iterator =
                    strand_derive_name(ctx, strand, tiled_name(strand, rung->value.form), "_tile");
        }
}

/* Follows run down the tree. It shares loops with the run before until they take other children. */
static struct strand follow(loom_ctx *ctx, const loom_kernel *kernel, const struct run *run,
                            const struct run *former_run, const struct strand *former)
{
    struct strand strand = {.statement = kernel_statement(kernel, run->instance.statement),
                            .instances = run->set};
    struct shared_loop next = {0};
    size_t level = 0;
    for (const struct tree *node = kernel->schedule; node->kind != TREE_LEAF;) {
        size_t child = 0;
        if (node->kind == TREE_SEQUENCE || node->kind == TREE_SET) {
            child = (size_t)run->moments[level].value.constant;
            former =
                former && aff_equal(former_run->moments[level].value, run->moments[level].value)
                    ? former
                    : NULL;
            level++;
        }
        next.is_parallel |= hint_of(node->mark) == HINT_PARALLEL;
        next.is_simd |= hint_of(node->mark) == HINT_SIMD;
        for (size_t k = 0; node->band && k < node->band->n; k++) {
            next.type = node->band->members[k].type;
            struct shared_loop *loop =
                former ? former->rungs.at[strand.rungs.n].loop : shared_loop_new(ctx, next);
            LIST_PUSH(ctx, strand.rungs,
                      (struct rung){.loop = loop, .value = run->moments[level++].value});
            next = (struct shared_loop){0};
        }
        node = node->children[child];
    }
    name_rungs(ctx, &strand);
    return strand;
}

static num constant_at(const struct strand *strand, size_t depth)
{
    return strand->rungs.at[depth].value.constant;
}

/* A loop that is a constant for each strand only puts them in order. Returns whether it was one. */
static bool unfold_constant(loom_ctx *ctx, strand_list strands, struct stretch loop)
{
    for (size_t i = loop.first; i < loop.end; i++)
        if (!aff_is_constant(strands.at[i].rungs.at[loop.depth].value))
            return false;
    for (size_t i = loop.first + 1; i < loop.end; i++)
        for (size_t k = i;
             k > loop.first && num_sub(ctx, constant_at(&strands.at[k], loop.depth),
                                       constant_at(&strands.at[k - 1], loop.depth)) < 0;
             k--) {
            const struct strand later = strands.at[k - 1];
            strands.at[k - 1] = strands.at[k];
            strands.at[k] = later;
        }
    for (size_t first = loop.first, end = first; first < loop.end; first = end) {
        while (end < loop.end && constant_at(&strands.at[end], loop.depth) ==
                                     constant_at(&strands.at[first], loop.depth))
            end++;
        strands_detach(ctx, strands, (struct stretch){first, end, loop.depth + 1});
    }
    for (size_t i = loop.first; i < loop.end; i++) {
        struct strand *strand = &strands.at[i];
        memmove(strand->rungs.at + loop.depth, strand->rungs.at + loop.depth + 1,
                (--strand->rungs.n - loop.depth) * sizeof(struct rung));
    }
    return true;
}

static void unfold_constants(loom_ctx *ctx, strand_list strands, struct stretch body)
{
    for (size_t first = body.first; first < body.end;) {
        const struct stretch loop = {first, strands_group_end(strands, first, body.depth),
                                     body.depth};
        const bool is_loop = body.depth < strands.at[first].rungs.n;
        if (is_loop && unfold_constant(ctx, strands, loop))
            continue;
        if (is_loop)
            unfold_constants(ctx, strands, (struct stretch){first, loop.end, body.depth + 1});
        first = loop.end;
    }
}

strand_list strands_of(loom_ctx *ctx, const loom_kernel *kernel, struct place place)
{
    if (tree_adds_instances(kernel->schedule))
        place_fail(ctx, place,
                   "a script cannot change a tree with extension or expansion nodes; give a whole "
                   "new tree");
    const timetable runs = timetable_make(ctx, kernel->schedule);
    strand_list strands = {0};
    for (size_t i = 0; i < runs.n; i++)
        LIST_PUSH(ctx, strands,
                  follow(ctx, kernel, &runs.at[i], i ? &runs.at[i - 1] : NULL,
                         i ? &strands.at[i - 1] : NULL));
    unfold_constants(ctx, strands, (struct stretch){0, strands.n, 0});
    return strands;
}
