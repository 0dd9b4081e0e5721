/*
 * The order is series-parallel, so two ranks describe it exactly: one event must precede another
 * if and only if both of its ranks are lower.
 */
#include "support/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct ranked {
    const struct event *event;
    size_t ranks[2];
    bool is_done;
};

struct order {
    struct ranked *ranked; /* by call, then by time */
    size_t n;
    size_t *pending; /* a tree of minima, from first ranks to the second ranks not yet done */
};

int call_compare(const struct call *a, const struct call *b)
{
    if (a->n_args != b->n_args)
        return a->n_args - b->n_args;
    for (int i = 0; i < a->n_args; i++)
        if (a->args[i] != b->args[i])
            return a->args[i] < b->args[i] ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* direction, 1 or -1, settles what the schedule leaves open. */
static int compare_times(const struct ranked *left, const struct ranked *right, int direction)
{
    const struct time *a = &left->event->time, *b = &right->event->time;
    for (int i = 0; i < a->n && i < b->n; i++)
        if (a->values[i] != b->values[i])
            return (a->values[i] < b->values[i] ? -1 : 1) *
                   (a->kinds[i] == STEP_SET ? direction : 1);
    return ((left->event > right->event) - (left->event < right->event)) * direction;
}

static int compare_forward(const void *a, const void *b)
{
    return compare_times(a, b, 1);
}

static int compare_backward(const void *a, const void *b)
{
    return compare_times(a, b, -1);
}

static int compare_calls(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    const int sign = call_compare(&a->event->call, &b->event->call);
    return sign ? sign : compare_times(a, b, 1);
}

static void set_pending(const struct order *order, size_t first_rank, size_t second_rank)
{
    size_t *tree = order->pending, i = first_rank + order->n;
    tree[i] = second_rank;
    for (i /= 2; i > 0; i /= 2)
        tree[i] = tree[2 * i] < tree[2 * i + 1] ? tree[2 * i] : tree[2 * i + 1];
}

static bool is_ready(const struct order *order, const struct ranked *ranked)
{
    size_t low = order->n, high = ranked->ranks[0] + order->n;
    for (; low < high; low = (low + 1) / 2, high /= 2)
        if ((low % 2 && order->pending[low] < ranked->ranks[1]) ||
            (high % 2 && order->pending[high - 1] < ranked->ranks[1]))
            return false;
    return true;
}

static struct order order_new(const struct event *events, size_t n)
{
    const struct order order = {calloc(n + 1, sizeof *order.ranked), n,
                                calloc(2 * n + 2, sizeof *order.pending)};
    if (!order.ranked || !order.pending)
        abort();
    for (size_t i = 0; i < n; i++)
        order.ranked[i].event = &events[i];
    for (int pass = 0; pass < 2; pass++) {
        qsort(order.ranked, n, sizeof *order.ranked, pass ? compare_backward : compare_forward);
        for (size_t i = 0; i < n; i++)
            order.ranked[i].ranks[pass] = i;
    }
    for (size_t i = 0; i < n; i++)
        set_pending(&order, order.ranked[i].ranks[0], order.ranked[i].ranks[1]);
    qsort(order.ranked, n, sizeof *order.ranked, compare_calls);
    return order;
}

/* NULL, or what is wrong with running call now. */
static const char *run_call(const struct order *order, const struct call *call)
{
    const char *problem = "is not in the domain";
    size_t low = 0;

    for (size_t high = order->n; low < high;) {
        const size_t middle = (low + high) / 2;
        if (call_compare(&order->ranked[middle].event->call, call) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < order->n && call_compare(&order->ranked[low].event->call, call) == 0; low++) {
        struct ranked *ranked = &order->ranked[low];
        if (!ranked->is_done && is_ready(order, ranked)) {
            ranked->is_done = true;
            set_pending(order, ranked->ranks[0], SIZE_MAX);
            return NULL;
        }
        problem = ranked->is_done ? "runs too often" : "runs before an earlier instance has run";
    }
    return problem;
}

static const char *describe(const struct call *call, const char *problem, struct texts *texts)
{
    const char *args = "";
    for (int i = 0; i < call->n_args; i++)
        args = text_join(texts, args, ", ", text_of(texts, "%" PRId64, call->args[i]));
    return text_of(texts, "%s(%s) %s", call->name, args, problem);
}

const char *order_fault(const struct event *events, size_t n, const struct trace *trace,
                        const bool *is_spare, struct texts *texts)
{
    const struct order order = order_new(events, n);
    const char *fault = NULL;

    for (size_t i = 0; i < trace->n && !fault; i++) {
        const char *problem = run_call(&order, &trace->calls[i]);
        if (problem && !is_spare[i])
            fault = describe(&trace->calls[i], problem, texts);
    }
    for (size_t i = 0; i < n && !fault; i++)
        if (!order.ranked[i].is_done)
            fault = describe(&order.ranked[i].event->call, "never runs", texts);
    free(order.ranked);
    free(order.pending);
    return fault;
}
