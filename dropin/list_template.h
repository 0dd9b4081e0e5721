/* Defines isl's list functions for the type isl_ELEMENT. Their callbacks are typed. */
#define PASTE_NOW(a, b, c) a##b##c
#define PASTE(a, b, c) PASTE_NOW(a, b, c)
#define ITEM PASTE(isl_, ELEMENT, )
#define LIST PASTE(isl_, ELEMENT, _list)
#define ITEM_FN(name) PASTE(ITEM, _, name)
#define LIST_FN(name) PASTE(LIST, _, name)
/* Helpers, whose names must not start as the exported ones do. */
#define LOCAL(name) PASTE(ELEMENT, _, name)

struct LIST {
    struct object object;
    size_t n, capacity;
    ITEM *at[];
};

static LIST *LOCAL(make)(isl_ctx *ctx, size_t capacity)
{
    LIST *list = object_alloc(ctx, sizeof *list + capacity * sizeof *list->at);
    if (list)
        list->capacity = capacity;
    return list;
}

LIST *LIST_FN(alloc)(isl_ctx *ctx, int n)
{
    if (ctx && n < 0)
        return FAIL(ctx, isl_error_invalid, "a list cannot have a negative length");
    return LOCAL(make)(ctx, (size_t)n);
}

LIST *LIST_FN(copy)(LIST *list)
{
    return object_copy(list);
}

LIST *LIST_FN(free)(LIST *list)
{
    if (!object_release(list))
        return NULL;
    for (size_t i = 0; i < list->n; i++)
        ITEM_FN(free)(list->at[i]);
    object_destroy(list);
    return NULL;
}

/* Takes a list, and gives an equal one that no one else holds, with room for extra more. */
static LIST *LOCAL(own)(LIST *list, size_t extra)
{
    if (!list || (list->object.refs == 1 && list->n + extra <= list->capacity))
        return list;
    LIST *own = LOCAL(make)(list->object.ctx, extra ? 2 * list->n + extra : list->n);
    for (; own && own->n < list->n; own->n++)
        own->at[own->n] = object_copy(list->at[own->n]);
    LIST_FN(free)(list);
    return own;
}

static bool LOCAL(has_range)(const LIST *list, size_t first, size_t n)
{
    const bool has_range = list && first <= list->n && n <= list->n - first;
    if (list && !has_range)
        (void)FAIL(list->object.ctx, isl_error_invalid, "the position is outside the list");
    return has_range;
}

isl_ctx *LIST_FN(get_ctx)(LIST *list)
{
    return object_ctx(list);
}

isl_size LIST_FN(size)(LIST *list)
{
    return list ? (isl_size)list->n : isl_size_error;
}

isl_size PASTE(LIST, _n_, ELEMENT)(LIST *list)
{
    return LIST_FN(size)(list);
}

ITEM *LIST_FN(get_at)(LIST *list, int index)
{
    return LOCAL(has_range)(list, (size_t)index, 1) ? object_copy(list->at[index]) : NULL;
}

ITEM *PASTE(LIST, _get_, ELEMENT)(LIST *list, int index)
{
    return LIST_FN(get_at)(list, index);
}

LIST *LIST_FN(insert)(LIST *list, unsigned pos, ITEM *el)
{
    list = el && LOCAL(has_range)(list, pos, 0) ? LOCAL(own)(list, 1) : LIST_FN(free)(list);
    if (!list) {
        ITEM_FN(free)(el);
        return NULL;
    }
    memmove(list->at + pos + 1, list->at + pos, (list->n++ - pos) * sizeof *list->at);
    list->at[pos] = el;
    return list;
}

LIST *LIST_FN(add)(LIST *list, ITEM *el)
{
    return LIST_FN(insert)(list, list ? (unsigned)list->n : 0, el);
}

LIST *PASTE(LIST, _from_, ELEMENT)(ITEM *el)
{
    return LIST_FN(add)(LOCAL(make)(object_ctx(el), 1), el);
}

LIST *ITEM_FN(to_list)(ITEM *el)
{
    return PASTE(LIST, _from_, ELEMENT)(el);
}

LIST *LIST_FN(drop)(LIST *list, unsigned first, unsigned n)
{
    list = LOCAL(has_range)(list, first, n) ? LOCAL(own)(list, 0) : LIST_FN(free)(list);
    if (!list)
        return NULL;
    for (size_t i = 0; i < n; i++)
        ITEM_FN(free)(list->at[first + i]);
    list->n -= n;
    memmove(list->at + first, list->at + first + n, (list->n - first) * sizeof *list->at);
    return list;
}

LIST *LIST_FN(clear)(LIST *list)
{
    return list ? LIST_FN(drop)(list, 0, (unsigned)list->n) : NULL;
}

LIST *LIST_FN(set_at)(LIST *list, int index, ITEM *el)
{
    const bool is_fit = el && LOCAL(has_range)(list, (size_t)index, 1);
    list = is_fit ? LOCAL(own)(list, 0) : LIST_FN(free)(list);
    ITEM_FN(free)(list ? list->at[index] : el);
    if (list)
        list->at[index] = el;
    return list;
}

LIST *PASTE(LIST, _set_, ELEMENT)(LIST *list, int index, ITEM *el)
{
    return LIST_FN(set_at)(list, index, el);
}

LIST *LIST_FN(swap)(LIST *list, unsigned pos1, unsigned pos2)
{
    const bool is_fit = LOCAL(has_range)(list, pos1, 1) && LOCAL(has_range)(list, pos2, 1);
    list = is_fit ? LOCAL(own)(list, 0) : LIST_FN(free)(list);
    if (list) {
        ITEM *first = list->at[pos1];
        list->at[pos1] = list->at[pos2];
        list->at[pos2] = first;
    }
    return list;
}

LIST *LIST_FN(reverse)(LIST *list)
{
    for (unsigned i = 0; list && i < list->n / 2; i++)
        list = LIST_FN(swap)(list, i, (unsigned)list->n - 1 - i);
    return list;
}

LIST *LIST_FN(concat)(LIST *list1, LIST *list2)
{
    list1 = list2 ? LOCAL(own)(list1, list2->n) : LIST_FN(free)(list1);
    for (size_t i = 0; list1 && list2 && i < list2->n; i++)
        list1->at[list1->n++] = object_copy(list2->at[i]);
    LIST_FN(free)(list2);
    return list1;
}

isl_stat LIST_FN(foreach)(LIST *list, isl_stat (*fn)(ITEM *el, void *user), void *user)
{
    for (size_t i = 0; list && i < list->n; i++)
        if (fn(object_copy(list->at[i]), user) < 0)
            return isl_stat_error;
    return list ? isl_stat_ok : isl_stat_error;
}

isl_bool LIST_FN(every)(LIST *list, isl_bool (*test)(ITEM *el, void *user), void *user)
{
    isl_bool holds = list ? isl_bool_true : isl_bool_error;
    for (size_t i = 0; holds > 0 && i < list->n; i++)
        holds = test(list->at[i], user);
    return holds;
}

LIST *LIST_FN(map)(LIST *list, ITEM *(*fn)(ITEM *el, void *user), void *user)
{
    for (size_t i = 0; list && i < list->n; i++)
        list = LIST_FN(set_at)(list, (int)i, fn(object_copy(list->at[i]), user));
    return list;
}

struct LOCAL(order) {
    int (*compare)(ITEM *a, ITEM *b, void *user);
    void *user;
};

static int LOCAL(compare)(const void *a, const void *b, void *data)
{
    const struct LOCAL(order) *order = data;
    return order->compare(*(ITEM *const *)a, *(ITEM *const *)b, order->user);
}

LIST *LIST_FN(sort)(LIST *list, int (*cmp)(ITEM *a, ITEM *b, void *user), void *user)
{
    struct LOCAL(order) order = {cmp, user};
    list = LOCAL(own)(list, 0);
    if (list)
        qsort_r(list->at, list->n, sizeof *list->at, LOCAL(compare), &order);
    return list;
}

struct LOCAL(graph) {
    LIST *list;
    isl_bool (*follows)(ITEM *a, ITEM *b, void *user);
    isl_stat (*visit)(LIST *scc, void *user);
    void *follows_user, *visit_user;
};

static isl_bool LOCAL(follows)(size_t a, size_t b, void *data)
{
    const struct LOCAL(graph) *graph = data;
    return graph->follows(graph->list->at[a], graph->list->at[b], graph->follows_user);
}

static isl_stat LOCAL(visit)(const size_t *members, size_t n, void *data)
{
    const struct LOCAL(graph) *graph = data;
    LIST *component = LOCAL(make)(graph->list->object.ctx, n);
    for (; component && component->n < n; component->n++)
        component->at[component->n] = object_copy(graph->list->at[members[component->n]]);
    return component ? graph->visit(component, graph->visit_user) : isl_stat_error;
}

isl_stat LIST_FN(foreach_scc)(LIST *list, isl_bool (*follows)(ITEM *a, ITEM *b, void *user),
                              void *follows_user, isl_stat (*fn)(LIST *scc, void *user),
                              void *fn_user)
{
    struct LOCAL(graph) graph = {list, follows, fn, follows_user, fn_user};
    if (!list)
        return isl_stat_error;
    return foreach_component(list->object.ctx, list->n, LOCAL(follows), LOCAL(visit), &graph);
}

isl_printer *PASTE(isl_printer_print_, ELEMENT, _list)(isl_printer *p, LIST *list)
{
    p = list ? isl_printer_print_str(p, "(") : isl_printer_free(p);
    for (size_t i = 0; list && i < list->n; i++) {
        p = isl_printer_print_str(p, i > 0 ? "," : "");
        p = PASTE(isl_printer_print_, ELEMENT, )(p, list->at[i]);
    }
    return isl_printer_print_str(p, ")");
}

char *LIST_FN(to_str)(LIST *list)
{
    isl_printer *p = list ? isl_printer_to_str(list->object.ctx) : NULL;
    return printer_into_text(PASTE(isl_printer_print_, ELEMENT, _list)(p, list));
}

void LIST_FN(dump)(LIST *list)
{
    if (list)
        dump_finish(PASTE(isl_printer_print_, ELEMENT, _list)(dump_start(list->object.ctx), list));
}
