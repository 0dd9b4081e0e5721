#include "optimize/steps.h"

#include "optimize/step_loops.h"
#include "schedule/algebra.h"
#include "set/extremum.h"
#include "set/project.h"

enum { MAX_PEELED = 64 };

/* One step, at one match of its loops. */
struct edit {
    loom_ctx *ctx;
    const loom_kernel *kernel;
    const struct step *step;
    strand_list *strands;
    const struct stretch *loops; /* one for each reference */
};

typedef const char *editor(const struct edit *edit);

static struct rung *rung_at(const struct edit *edit, size_t strand, size_t depth)
{
    return &edit->strands->at[strand].rungs.at[depth];
}

static const char *name_at(const struct edit *edit, size_t reference)
{
    return edit->step->loops.at[reference].name->name;
}

static const struct aff *values_of(loom_ctx *ctx, const struct strand *strand)
{
    struct aff *values = SCRATCH(ctx, struct aff, strand->rungs.n);
    for (size_t k = 0; k < strand->rungs.n; k++)
        values[k] = strand->rungs.at[k].value;
    return values;
}

/* The iterations of the loop: its value and those of the loops around, as locals. */
static const struct set *iterations_of(const struct edit *edit, struct stretch loop)
{
    loom_ctx *ctx = edit->ctx;
    const size_t n = loop.depth + 1;
    const struct set *all = set_empty(ctx);
    for (size_t i = loop.first; i < loop.end; i++) {
        const struct strand *strand = &edit->strands->at[i];
        const size_t n_own = strand->statement->tuple->n;
        const struct set *pairs =
            where_equal(ctx, strand->instances, values_of(ctx, strand),
                        aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n_own, n), n);
        all = set_simplify(ctx, set_union(ctx, all,
                                          set_project(ctx, locals_swap(ctx, pairs, n_own, n),
                                                      LEVEL_LOCAL + (uint32_t)n)));
    }
    return all;
}

/* Pairs of iterations of one execution. The second one's value is the local after the first's. */
static const struct set *iteration_pairs(loom_ctx *ctx, const struct set *iterations, size_t depth,
                                         struct aff *distance)
{
    const struct aff *both = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)depth, 2);
    *distance = aff_sub(ctx, both[1], both[0]);
    return set_intersect(
        ctx, iterations,
        set_substitute(ctx, iterations, subst_var(var_local(ctx, depth), &both[1])));
}

/* The least distance between two iterations, or with sign -1 the greatest; 0 if there is none. */
static num extreme_distance(const struct edit *edit, struct stretch loop, num sign)
{
    loom_ctx *ctx = edit->ctx;
    struct aff distance;
    const struct set *pairs =
        iteration_pairs(ctx, iterations_of(edit, loop), loop.depth, &distance);
    pairs = set_intersect(ctx, pairs, set_from_con(ctx, con_ge(aff_shift(ctx, distance, -1))));
    num least = 0;
    return set_minimum(ctx, pairs, aff_scale(ctx, distance, sign), &least) == EXTENT_FINITE
               ? num_abs(least)
               : 0;
}

static bool runs_once(const struct edit *edit, struct stretch loop)
{
    return extreme_distance(edit, loop, 1) == 0;
}

static const char once[] = "the loop runs at most once";

/*
 * The strands in the innermost of the step's loops, at the depth of the outermost. What stands
 * before or after them in those loops, such as an initialisation, gets loops of its own.
 */
static struct stretch make_perfect_nest(const struct edit *edit)
{
    struct stretch inner = edit->loops[0];
    size_t top = inner.depth;
    for (size_t k = 1; k < edit->step->loops.n; k++) {
        top = edit->loops[k].depth < top ? edit->loops[k].depth : top;
        inner = edit->loops[k].depth > inner.depth ? edit->loops[k] : inner;
    }
    const struct stretch outer = loop_locate(*edit->strands, rung_at(edit, inner.first, top)->loop);
    strands_detach(edit->ctx, *edit->strands, (struct stretch){outer.first, inner.first, top});
    strands_detach(edit->ctx, *edit->strands, (struct stretch){inner.end, outer.end, top});
    return (struct stretch){inner.first, inner.end, top};
}

static const char *interchange(const struct edit *edit)
{
    const struct stretch nest = make_perfect_nest(edit);
    if (edit->loops[0].depth == edit->loops[1].depth)
        return "both are the same loop";
    for (size_t i = nest.first; i < nest.end; i++) {
        const struct rung first = *rung_at(edit, i, edit->loops[0].depth);
        *rung_at(edit, i, edit->loops[0].depth) = *rung_at(edit, i, edit->loops[1].depth);
        *rung_at(edit, i, edit->loops[1].depth) = first;
    }
    return NULL;
}

static const char *tile(const struct edit *edit)
{
    loom_ctx *ctx = edit->ctx;
    const size_t n = edit->step->loops.n;
    bool has_effect = false;
    for (size_t k = 0; k < n; k++) {
        for (size_t other = 0; other < k; other++)
            if (edit->loops[other].depth == edit->loops[k].depth)
                place_fail(ctx, edit->step->loops.at[k].place, "the loop '%.40s' is named twice",
                           name_at(edit, k));
        has_effect |=
            edit->step->sizes.at[k] > 1 || edit->loops[k].depth != edit->loops[0].depth + k;
    }
    if (!has_effect)
        return "every size is 1";
    const struct stretch nest = make_perfect_nest(edit);
    for (size_t k = 0; k < n; k++) {
        const size_t depth = edit->loops[k].depth + k;
        struct shared_loop *points = rung_at(edit, nest.first, depth)->loop;
        /* Threads share out the tiles. */
        struct shared_loop *tiles = shared_loop_new(
            ctx, (struct shared_loop){.is_parallel = points->is_parallel, .asked = points->asked});
        points->is_parallel = false;
        for (size_t i = nest.first; i < nest.end; i++) {
            struct strand *strand = &edit->strands->at[i];
            const struct rung point = strand->rungs.at[depth];
            const struct aff value =
                aff_floor(ctx, point.value, num_from_int(ctx, edit->step->sizes.at[k]));
            strand_insert(
                ctx, strand, nest.depth + k,
                (struct rung){
                    tiles,
                    value,
                    {strand_derive_name(ctx, strand, point.name.iterator, "_tile"), NULL}});
        }
    }
    return NULL;
}

static struct aff term_value(const struct edit *edit, const struct strand *strand,
                             struct loop_reference variable)
{
    loom_ctx *ctx = edit->ctx;
    if (!variable.name)
        return aff_constant(ctx, 1);
    const size_t depth = strand_find_loop(strand, variable.name);
    if (depth == edit->loops[0].depth)
        place_fail(ctx, variable.place, "a loop cannot move by its own value");
    if (depth != SIZE_MAX)
        return strand->rungs.at[depth].value;
    const struct argument *argument = signature_find(&edit->kernel->signature, variable.name);
    if (!argument || argument->rank > 0 || !type_is_integer(argument->type))
        place_fail(ctx, variable.place,
                   "'%.40s' is neither a loop around the statement '%s' nor an integer parameter",
                   variable.name->name, tuple_name(strand->statement->tuple));
    return aff_var(ctx, param_var(ctx, argument->id));
}

static const char *move(const struct edit *edit)
{
    loom_ctx *ctx = edit->ctx;
    const struct step *step = edit->step;
    const struct stretch loop = edit->loops[0];
    if (step->statement.name)
        strands_find_statement(ctx, *edit->strands, loop, step->statement.name,
                               step->statement.place);
    bool has_moved = false;
    for (size_t i = loop.first; i < loop.end; i++) {
        const struct strand *strand = &edit->strands->at[i];
        if (step->statement.name && strand->statement->tuple->id != step->statement.name)
            continue;
        struct aff value = strand->rungs.at[loop.depth].value;
        for (size_t k = 0; k < step->amount.n; k++)
            value = aff_combine(ctx, 1, value, num_from_int(ctx, step->amount.at[k].factor),
                                term_value(edit, strand, step->amount.at[k].variable));
        has_moved |= !aff_equal(value, strand->rungs.at[loop.depth].value);
        strand->rungs.at[loop.depth].value = value;
    }
    return has_moved ? NULL : "the amount is 0";
}

static const char *reverse(const struct edit *edit)
{
    const struct stretch loop = edit->loops[0];
    if (runs_once(edit, loop))
        return once;
    for (size_t i = loop.first; i < loop.end; i++)
        rung_at(edit, i, loop.depth)->value = aff_neg(rung_at(edit, i, loop.depth)->value);
    return NULL;
}

static const char *fuse(const struct edit *edit)
{
    const bool is_in_order = edit->loops[0].first <= edit->loops[1].first;
    const struct stretch a = edit->loops[!is_in_order];
    const struct stretch b = edit->loops[is_in_order];
    if (a.first == b.first && a.depth == b.depth)
        return "both are the same loop";
    if (a.depth != b.depth || (a.depth > 0 && rung_at(edit, a.first, a.depth - 1)->loop !=
                                                  rung_at(edit, b.first, a.depth - 1)->loop))
        place_fail(edit->ctx, edit->step->place,
                   "the two loops do not have the same loops around them; fuse those first");
    if (a.end != b.first)
        place_fail(edit->ctx, edit->step->place, "the statement '%s' stands between the two loops",
                   tuple_name(edit->strands->at[a.end].statement->tuple));
    struct shared_loop *kept = rung_at(edit, a.first, a.depth)->loop;
    const struct shared_loop *other = rung_at(edit, b.first, b.depth)->loop;
    kept->asked = other->is_parallel || other->is_simd ? other->asked : kept->asked;
    kept->is_parallel |= other->is_parallel;
    kept->is_simd |= other->is_simd;
    kept->type = kept->type == other->type ? kept->type : LOOP_DEFAULT;
    for (size_t i = b.first; i < b.end; i++)
        rung_at(edit, i, b.depth)->loop = kept;
    return NULL;
}

static const char *distribute(const struct edit *edit)
{
    const struct stretch loop = edit->loops[0];
    const struct loop_reference after = edit->step->statement;
    const size_t last = after.name ? strands_find_statement(edit->ctx, *edit->strands, loop,
                                                            after.name, after.place)
                                   : loop.first;
    const size_t cut = strands_group_end(*edit->strands, last, loop.depth + 1);
    for (size_t first = cut, end = 0; first < loop.end; first = end) {
        end = after.name ? loop.end : strands_group_end(*edit->strands, first, loop.depth + 1);
        strands_detach(edit->ctx, *edit->strands, (struct stretch){first, end, loop.depth});
    }
    return cut < loop.end ? NULL
           : after.name   ? "nothing in the loop follows that statement"
                          : "the loop holds just one loop or statement";
}

/* The iterations that are left once count are taken from one end. */
static const struct set *unpeeled(const struct edit *edit, struct stretch loop, int64_t count)
{
    loom_ctx *ctx = edit->ctx;
    const struct set *rest = iterations_of(edit, loop);
    while (count-- > 0) {
        struct aff distance;
        const struct set *pairs = iteration_pairs(ctx, rest, loop.depth, &distance);
        const struct con is_nearer =
            con_ge(aff_shift(ctx, edit->step->from_end ? distance : aff_neg(distance), -1));
        pairs = set_intersect(ctx, pairs, set_from_con(ctx, is_nearer));
        rest = set_simplify(ctx, set_project(ctx, pairs, LEVEL_LOCAL + (uint32_t)loop.depth + 1));
    }
    return rest;
}

/* Appends the parts of the loop's strands that are in iterations, or those that are not. */
static void add_parts(const struct edit *edit, const struct set *iterations, bool is_peeled,
                      strand_list *list)
{
    loom_ctx *ctx = edit->ctx;
    const struct stretch loop = edit->loops[0];
    const size_t first = list->n;
    for (size_t i = loop.first; i < loop.end; i++) {
        struct strand part = strand_copy(ctx, &edit->strands->at[i]);
        const struct set *inside = set_substitute(
            ctx, iterations, subst_levels(LEVEL_LOCAL, loop.depth + 1, values_of(ctx, &part)));
        part.instances = set_simplify(
            ctx, (is_peeled ? set_subtract : set_intersect)(ctx, part.instances, inside));
        struct loop_name *name = &part.rungs.at[loop.depth].name;
        if (is_peeled)
            *name =
                (struct loop_name){strand_derive_name(ctx, &part, name->iterator,
                                                      edit->step->from_end ? "_last" : "_first"),
                                   NULL};
        if (!set_is_empty(ctx, part.instances))
            LIST_PUSH(ctx, *list, part);
    }
    if (is_peeled && list->n > first) {
        strands_detach(ctx, *list, (struct stretch){first, list->n, loop.depth});
        *list->at[first].rungs.at[loop.depth].loop = (struct shared_loop){0};
    }
}

static const char *peel(const struct edit *edit)
{
    const struct stretch loop = edit->loops[0];
    const int64_t count = edit->step->sizes.n ? edit->step->sizes.at[0] : 1;
    if (count > MAX_PEELED)
        place_fail(edit->ctx, edit->step->place, "at most %d iterations can be peeled", MAX_PEELED);
    const struct set *rest = unpeeled(edit, loop, count);
    if (set_is_empty(edit->ctx, rest))
        return "the loop has no more iterations than that";
    strand_list list = {0};
    for (size_t i = 0; i < edit->strands->n; i++)
        if (i < loop.first || i >= loop.end) {
            LIST_PUSH(edit->ctx, list, edit->strands->at[i]);
        } else if (i == loop.first) {
            add_parts(edit, rest, !edit->step->from_end, &list);
            add_parts(edit, rest, edit->step->from_end, &list);
        }
    *edit->strands = list;
    return NULL;
}

static const char *unroll_fully(const struct edit *edit)
{
    struct shared_loop *loop = rung_at(edit, edit->loops[0].first, edit->loops[0].depth)->loop;
    if (loop->type == LOOP_UNROLL)
        return "the loop is unrolled already";
    if (extreme_distance(edit, edit->loops[0], -1) == 0)
        place_fail(edit->ctx, edit->step->place,
                   "no constant bounds the length of the loop '%.40s'; give a factor, as in "
                   "'unroll %.40s by 4'",
                   name_at(edit, 0), name_at(edit, 0));
    loop->type = LOOP_UNROLL;
    return NULL;
}

/* Cuts the loop into strips. The loop within a strip comes right below it, or below all others. */
static const char *unroll(const struct edit *edit)
{
    loom_ctx *ctx = edit->ctx;
    const struct stretch loop = edit->loops[0];
    const num stride = extreme_distance(edit, loop, 1);
    if (stride == 0)
        return once;
    if (edit->step->sizes.n == 0)
        return unroll_fully(edit);
    if (edit->step->sizes.at[0] == 1)
        return "the factor is 1";
    const num width = num_mul(ctx, stride, num_from_int(ctx, edit->step->sizes.at[0]));
    const struct shared_loop *parent = NULL;
    struct shared_loop *copies = NULL;
    for (size_t i = loop.first; i < loop.end; i++) {
        struct strand *strand = &edit->strands->at[i];
        const size_t depth = edit->step->kind == STEP_UNROLL ? loop.depth + 1 : strand->rungs.n;
        if (strand->rungs.at[depth - 1].loop != parent)
            copies = shared_loop_new(ctx, (struct shared_loop){.type = LOOP_UNROLL});
        parent = strand->rungs.at[depth - 1].loop;
        const struct rung whole = strand->rungs.at[loop.depth];
        strand->rungs.at[loop.depth].value = aff_floor(ctx, whole.value, width);
        strand_insert(
            ctx, strand, depth,
            (struct rung){
                copies,
                whole.value,
                {strand_derive_name(ctx, strand, whole.name.iterator, "_unrolled"), NULL}});
    }
    return NULL;
}

static const char *ask(const struct edit *edit)
{
    const struct stretch own = edit->loops[0];
    const bool is_simd = edit->step->kind == STEP_SIMD;
    struct shared_loop *loop = rung_at(edit, own.first, own.depth)->loop;
    bool *flag = is_simd ? &loop->is_simd : &loop->is_parallel;
    for (size_t k = 0; k < own.depth; k++)
        if (rung_at(edit, own.first, k)->loop->is_simd ||
            (!is_simd && rung_at(edit, own.first, k)->loop->is_parallel))
            return "a loop around it is shared out already";
    if (*flag || loop->type == LOOP_UNROLL)
        return *flag ? "an earlier step has said so" : "the loop is unrolled";
    if (runs_once(edit, own))
        return once;
    *flag = true;
    loop->asked = edit->step->place;
    return NULL;
}

static struct stretch only_loop(loom_ctx *ctx, strand_list strands,
                                const struct loop_reference *reference, bool is_last)
{
    const match_list matches = loops_match(ctx, strands, reference, 1);
    return loop_locate(strands, matches.at[is_last ? matches.n - 1 : 0][0]);
}

static const char *edit_loops(loom_ctx *ctx, const loom_kernel *kernel, const struct step *step,
                              strand_list *strands)
{
    static editor *const editors[N_STEP_KINDS] = {[STEP_INTERCHANGE] = interchange,
                                                  [STEP_TILE] = tile,
                                                  [STEP_SKEW] = move,
                                                  [STEP_SHIFT] = move,
                                                  [STEP_REVERSE] = reverse,
                                                  [STEP_DISTRIBUTE] = distribute,
                                                  [STEP_PEEL] = peel,
                                                  [STEP_UNROLL] = unroll,
                                                  [STEP_UNROLL_AND_JAM] = unroll,
                                                  [STEP_PARALLEL] = ask,
                                                  [STEP_SIMD] = ask};
    const size_t n = step->loops.n;
    if (step->kind == STEP_FUSE) {
        const struct stretch pair[] = {only_loop(ctx, *strands, &step->loops.at[0], true),
                                       only_loop(ctx, *strands, &step->loops.at[1], false)};
        return fuse(&(const struct edit){ctx, kernel, step, strands, pair});
    }
    const match_list matches = loops_match(ctx, *strands, step->loops.at, n);
    /* Nests may share their outer loops, which the first edit replaces. No strand moves then. */
    struct stretch *loops = SCRATCH(ctx, struct stretch, (matches.n * n));
    for (size_t i = 0; i < matches.n * n; i++)
        loops[i] = loop_locate(*strands, matches.at[i / n][i % n]);
    const char *idle = NULL;
    for (size_t m = 0; m < matches.n; m++) {
        /* peel adds strands. */
        if (n == 1)
            loops[m] = loop_locate(*strands, matches.at[m][0]);
        const char *own =
            editors[step->kind](&(const struct edit){ctx, kernel, step, strands, loops + m * n});
        idle = m == 0 || !own ? own : idle;
    }
    return idle;
}

/* A step can take the bounds away from a loop that is unrolled, as by moving it outward. */
static void check_unrolled(const struct edit *edit)
{
    const strand_list strands = *edit->strands;
    for (size_t i = 0; i < strands.n; i++)
        for (size_t k = 0; k < strands.at[i].rungs.n; k++) {
            const struct shared_loop *own = rung_at(edit, i, k)->loop;
            const struct stretch loop =
                own->type == LOOP_UNROLL ? loop_locate(strands, own) : (struct stretch){0};
            if (loop.end == i + 1 && extreme_distance(edit, loop, -1) == 0 &&
                !runs_once(edit, loop))
                place_fail(edit->ctx, edit->step->place,
                           "%s would leave an unrolled loop around '%s' with no constant bound on "
                           "its length",
                           edit->step->verb, tuple_name(strands.at[i].statement->tuple));
        }
}

const char *step_apply(loom_ctx *ctx, const loom_kernel *kernel, const struct step *step,
                       strand_list *strands)
{
    const char *idle = edit_loops(ctx, kernel, step, strands);
    check_unrolled(&(const struct edit){ctx, kernel, step, strands, NULL});
    return idle;
}
