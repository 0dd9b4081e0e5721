/* Measuring expressions and loops. */
#include "ast/ranges.h"

/* Keeps the frames of the recursion small. */
#define OUT_OF_LINE __attribute__((noinline))

/* A loop whose bounds come from the client's data gets 64 bits, with room to compute. */
enum { OPAQUE_BITS = 48 };
/* Nested macros that are written out multiply the length of the text. */
enum { MAX_COPIES = 4096 };

static void check_excess(struct ranges *r, const loom_ast_expr *expr, struct interval range)
{
    if (!interval_fits(range, WIDE_BITS) && !r->excess &&
        (r->purpose != FOR_NAMES || expr->type == loom_ast_expr_int))
        r->excess = expr;
}

/* With narrower parameters, only enormous coefficients pass 64 bits, and those are refused. */
static bool takes_huge(const struct ranges *r, struct interval range)
{
    if (interval_fits(range, WIDE_BITS) || !interval_fits(range, HUGE_BITS) || !r->has_huge ||
        r->is_all_wide || r->ctx->options.is_width_negotiable || r->purpose != FOR_C)
        return false;
    for (size_t i = 0; i < r->variables.n; i++) {
        const struct variable *variable = &r->variables.at[i];
        if (variable->id && !variable->is_iterator && !interval_fits(variable->type, NARROW_BITS))
            return true;
    }
    return false;
}

OUT_OF_LINE static void measure_leaf(struct ranges *r, const loom_ast_expr *expr, struct note *note)
{
    if (expr->type == loom_ast_expr_int) {
        const loom_val *big = expr->big;
        note->range = interval_point(big ? int128_from_limbs(big->limbs, big->size) : expr->small);
        note->is_wide = note->range.low > INT32_MAX || note->range.low < -INT32_MAX;
        check_excess(r, expr, note->range);
        return;
    }
    note->variable = ranges_find(r, expr);
    if (r->failed)
        return;
    const struct variable *variable = &r->variables.at[note->variable];
    note->range = variable->range;
    note->is_wide =
        (variable->is_wide && (variable->is_iterator || !expr->is_iterator)) || r->is_all_wide;
    note->is_huge = variable->is_huge;
    if (!variable->is_iterator)
        check_excess(r, expr, note->range);
}

static void make_opaque(struct note *note)
{
    note->is_opaque = true;
    note->range = interval_of_width(OPAQUE_BITS);
}

/* Of the values among the arguments, from position first on. */
static void combine_args(struct ranges *r, struct measured value, unsigned first)
{
    struct note *note = &r->notes.at[value.note];
    const struct note *arg = &r->notes.at[measured_arg(r, value, first).note];
    const enum loom_ast_expr_op_type op = value.expr->op;
    note->range = op == loom_ast_expr_op_minus ? interval_neg(arg->range) : arg->range;
    for (unsigned i = first; i < value.expr->n_args; i++, arg = &r->notes.at[arg->end]) {
        if (i > first)
            note->range = interval_apply(op, note->range, arg->range);
        note->is_wide |= arg->is_wide;
        note->is_huge |= arg->is_huge;
        note->is_opaque |= arg->is_opaque;
        note->copies = arg->copies > note->copies ? arg->copies : note->copies;
    }
    if (note_is_written_out(note, op) && note->copies <= MAX_COPIES)
        note->copies *= value.expr->n_args;
    if (note->copies > MAX_COPIES && !r->excess)
        r->excess = value.expr;
    if (note->is_opaque)
        make_opaque(note);
    else if (value.expr->has_range)
        note->range = interval_cut(note->range, value.expr->range);
}

/* C computes in the wider of the operands' types, so one cast is enough. */
static void choose_type(struct ranges *r, struct measured value)
{
    const loom_ast_expr *expr = value.expr;
    struct note *note = &r->notes.at[value.note];
    const struct note *last = &r->notes.at[measured_arg(r, value, expr->n_args - 1).note];
    const bool is_remainder =
        expr->op == loom_ast_expr_op_pdiv_r || expr->op == loom_ast_expr_op_zdiv_r;
    note->cast_at = expr->args[0]->type == loom_ast_expr_int ? last->cast_at : note[1].cast_at;
    if (expr->op != loom_ast_expr_op_fdiv_q)
        note->huge_cast_at =
            (expr->args[0]->type == loom_ast_expr_int ? last : note + 1)->huge_cast_at;
    if (note->is_opaque)
        return;
    ranges_tighten(r, value, note->is_wide ? WIDE_BITS : NARROW_BITS);
    /* C finds a remainder by way of the quotient, which overflows for INT_MIN % -1. */
    const struct interval needed =
        is_remainder ? interval_apply(loom_ast_expr_op_div, note[1].range, last->range)
                     : note->range;
    if (!note->is_wide && !interval_fits(needed, NARROW_BITS))
        note->is_wide = r->notes.at[note->cast_at].has_cast = true;
    if (!takes_huge(r, needed))
        check_excess(r, expr, needed);
    else if (!note->is_huge)
        note->is_huge = r->notes.at[note->huge_cast_at].has_huge_cast = true;
}

OUT_OF_LINE static void measure_operation(struct ranges *r, struct measured value)
{
    switch (value.expr->op) {
    case loom_ast_expr_op_minus:
    case loom_ast_expr_op_add:
    case loom_ast_expr_op_sub:
    case loom_ast_expr_op_mul:
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_fdiv_q:
    case loom_ast_expr_op_pdiv_q:
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        combine_args(r, value, 0);
        choose_type(r, value);
        break;
    case loom_ast_expr_op_min:
    case loom_ast_expr_op_max:
        combine_args(r, value, 0);
        break;
    case loom_ast_expr_op_cond:
    case loom_ast_expr_op_select:
        combine_args(r, value, 1);
        break;
    case loom_ast_expr_op_call:
    case loom_ast_expr_op_access:
    case loom_ast_expr_op_member:
    case loom_ast_expr_op_address_of:
        make_opaque(&r->notes.at[value.note]);
        break;
    default:
        r->notes.at[value.note].range = (struct interval){0, 1};
    }
}

/* 1 or 0 if the argument is evaluated only where the first one holds, or fails; otherwise -1. */
static int needed_outcome(const struct ranges *r, const loom_ast_expr *expr, unsigned position)
{
    const bool is_lazy = r->purpose == FOR_C;
    /* A comparison of two leaves has nothing to gain. */
    if (position == 0 || r->is_strict ||
        (is_lazy && expr->args[position]->depth <= 2 &&
         operator_compares(expr->args[position]->op)))
        return -1;
    switch (expr->op) {
    case loom_ast_expr_op_and:
        return is_lazy ? 1 : -1;
    case loom_ast_expr_op_and_then:
        return 1;
    case loom_ast_expr_op_or:
        return is_lazy ? 0 : -1;
    case loom_ast_expr_op_or_else:
        return 0;
    case loom_ast_expr_op_select:
        return is_lazy ? position == 1 : -1;
    case loom_ast_expr_op_cond:
        return position == 1;
    default:
        return -1;
    }
}

/* Whether the argument names a function, an array or a field, and no integer. */
static bool is_name(const loom_ast_expr *expr, unsigned position)
{
    return expr->args[position]->type == loom_ast_expr_id && expr->op >= loom_ast_expr_op_call &&
           (position == 0 || expr->op == loom_ast_expr_op_member);
}

OUT_OF_LINE static size_t add_note(struct ranges *r)
{
    const size_t index = r->notes.n;
    if (RANGES_RESERVE(r, notes))
        r->notes.at[r->notes.n++] = (struct note){.end = index + 1,
                                                  .variable = SIZE_MAX,
                                                  .cast_at = index,
                                                  .huge_cast_at = index,
                                                  .copies = 1};
    return index;
}

OUT_OF_LINE static void note_name(struct ranges *r, const loom_ast_expr *expr, unsigned position)
{
    const size_t index = add_note(r);
    if (!r->failed)
        make_opaque(&r->notes.at[index]);
    if (position == 0 && expr->op != loom_ast_expr_op_address_of)
        ranges_check_visible(r, expr->args[0]->id);
}

/* The notes stay. */
OUT_OF_LINE static void leave_branch(struct ranges *r, size_t relations, size_t changes)
{
    ranges_restore(r, (struct ranges_mark){r->notes.n, relations, changes});
}

struct measured ranges_measure(struct ranges *r, const loom_ast_expr *expr)
{
    const size_t index = add_note(r);
    for (unsigned i = 0; i < expr->n_args && !r->failed; i++) {
        const int outcome = needed_outcome(r, expr, i);
        const size_t relations = r->relations.n;
        const size_t changes = r->changes.n;
        if (outcome >= 0)
            ranges_assume(r, (struct measured){expr->args[0], index + 1}, outcome);
        if (is_name(expr, i))
            note_name(r, expr, i);
        else
            ranges_measure(r, expr->args[i]);
        if (outcome >= 0)
            leave_branch(r, relations, changes);
    }
    if (r->failed)
        return (struct measured){expr, index};
    r->notes.at[index].end = r->notes.n;
    if (expr->type == loom_ast_expr_op)
        measure_operation(r, (struct measured){expr, index});
    else
        measure_leaf(r, expr, &r->notes.at[index]);
    return (struct measured){expr, index};
}

static struct interval range_of(const struct ranges *r, struct measured value)
{
    return r->failed ? INTERVAL_ALL : r->notes.at[value.note].range;
}

static void enter_body(struct ranges *r, const loom_ast_node *loop, struct measured_loop *header)
{
    const struct measured iterator = ranges_measure(r, loop->iterator);
    const struct interval step = range_of(r, header->inc);
    header->cond = ranges_measure(r, loop->expr);
    ranges_assume(r, header->cond, true);
    if (step.low >= 0)
        ranges_assume_order(r, header->init, iterator, 0);
    if (step.high <= 0)
        ranges_assume_order(r, iterator, header->init, 0);
}

/* The values for which the body runs. */
static struct interval body_range(struct ranges *r, const loom_ast_node *loop,
                                  const struct measured_loop *header, bool is_bounded)
{
    const struct interval start = range_of(r, header->init);
    const struct interval step = range_of(r, header->inc);
    const struct measured iterator = ranges_measure(r, loop->iterator);
    ranges_tighten(r, iterator, NARROW_BITS);
    struct interval body = range_of(r, iterator);
    if (!is_bounded && (body.low == -UNBOUNDED || body.high == UNBOUNDED))
        body = interval_cut(interval_endless(start, step), body);
    return body;
}

/* Without the end that the steps do not reach. */
static struct interval aligned(struct interval body, struct interval start, struct interval step)
{
    if (start.low == start.high && step.low == step.high && step.low > 1 &&
        interval_fits(interval_hull(interval_hull(start, step), body), WIDE_BITS))
        body.high = int128_max(body.low, body.high - (body.high - start.low) % step.low);
    return body;
}

static void declare_type(struct ranges *r, const loom_ast_node *loop, size_t variable,
                         struct interval range)
{
    r->variables.at[variable].is_wide = !interval_fits(range, NARROW_BITS);
    r->variables.at[variable].is_huge = takes_huge(r, range);
    if (!r->variables.at[variable].is_huge)
        check_excess(r, loop->iterator, range);
}

static void enter_proper_loop(struct ranges *r, const loom_ast_node *loop, size_t variable,
                              struct measured_loop *header)
{
    const loom_ast_expr *excess = r->excess;
    const struct interval start = header->range;
    const struct ranges_mark outside = ranges_mark(r);
    header->inc = ranges_measure(r, loop->inc);
    const struct interval step = range_of(r, header->inc);
    ranges_narrow(r, variable,
                  (struct interval){step.low >= 0 ? start.low : -UNBOUNDED,
                                    step.high <= 0 ? start.high : UNBOUNDED});
    enter_body(r, loop, header);
    const bool is_plain = loop->inc->type == loom_ast_expr_int && step.low > 0 &&
                          loop->expr->type == loom_ast_expr_op && node_for_has_bounds(loop);
    bool is_bounded = is_plain;
    for (size_t i = header->cond.note; i < r->notes.n; i++)
        is_bounded &= !r->notes.at[i].is_opaque;
    const struct interval passing = body_range(r, loop, header, is_bounded);
    const struct interval body = aligned(passing, start, step);
    header->range = interval_hull(start, interval_add(body, step));
    header->saturates = r->purpose == FOR_C && !r->is_all_wide && is_bounded &&
                        passing.high < INT64_MAX && start.high <= INT64_MAX &&
                        header->range.high > INT64_MAX;
    if (header->saturates)
        header->range.high = INT64_MAX;
    if (!is_plain || r->purpose == FOR_CLIENTS) {
        /* The header may compute with the iterator, whose range is known only now. */
        ranges_restore(r, outside);
        r->excess = excess;
        declare_type(r, loop, variable, header->range);
        ranges_narrow(r, variable, header->range);
        header->inc = ranges_measure(r, loop->inc);
        enter_body(r, loop, header);
    }
    ranges_narrow(r, variable, body);
}

void ranges_enter_loop(struct ranges *r, const loom_ast_node *loop, struct measured_loop *header)
{
    *header = (struct measured_loop){.init = ranges_measure(r, loop->init)};
    ranges_tighten(r, header->init, NARROW_BITS);
    header->range = range_of(r, header->init);
    header->is_init_excessive = r->excess != NULL;
    const size_t variable = ranges_declare(r, loop->iterator->id);
    if (r->failed)
        return;
    /* In C, the new variable is in scope in its own initializer. */
    for (size_t i = header->init.note; i < r->notes.n && !r->confused; i++)
        if (r->notes.at[i].variable != SIZE_MAX &&
            r->variables.at[r->notes.at[i].variable].is_hidden)
            r->confused = loop->iterator->id;
    if (node_is_degenerate(loop)) {
        ranges_narrow(r, variable, header->range);
        const struct measured iterator = ranges_measure(r, loop->iterator);
        ranges_assume_order(r, header->init, iterator, 0);
        ranges_assume_order(r, iterator, header->init, 0);
    } else {
        enter_proper_loop(r, loop, variable, header);
    }
    declare_type(r, loop, variable, header->range);
}
