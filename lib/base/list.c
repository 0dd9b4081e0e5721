#include "base/list.h"

#include <string.h>

#include "base/slab.h"

static size_t list_bytes(size_t capacity)
{
    return sizeof(struct list) + capacity * sizeof(void *);
}

static struct list *empty_list(loom_ctx *ctx, const struct element_type *type, size_t capacity)
{
    struct list *list = slab_alloc(ctx, list_bytes(capacity));
    if (list)
        *list = (struct list){.ctx = ctx, .type = type, .refs = 1, .capacity = capacity};
    return list;
}

struct list *list_alloc(loom_ctx *ctx, const struct element_type *type, int capacity)
{
    return ctx ? empty_list(ctx, type, capacity > 0 ? (size_t)capacity : 0) : NULL;
}

struct list *list_copy(struct list *list)
{
    if (list)
        list->refs++;
    return list;
}

struct list *list_free(struct list *list)
{
    if (!list || --list->refs > 0)
        return NULL;
    for (size_t i = 0; i < list->n; i++)
        list->type->release(list->at[i]);
    slab_free(list->ctx, list, list_bytes(list->capacity));
    return NULL;
}

struct list *list_own(struct list *list, size_t extra)
{
    if (!list || (list->refs == 1 && list->n + extra <= list->capacity))
        return list;
    struct list *own = empty_list(list->ctx, list->type, 2 * (list->n + extra));
    for (size_t i = 0; own && i < list->n; i++)
        own->at[own->n++] = list->type->copy(list->at[i]);
    list_free(list);
    return own;
}

struct list *list_add(struct list *list, const struct element_type *type, void *element)
{
    if (!element)
        return list_free(list);
    list = list_own(list, 1);
    if (list)
        list->at[list->n++] = element;
    else
        type->release(element);
    return list;
}

struct list *list_drop(struct list *list, int first, int n)
{
    if (list && (first < 0 || n < 0 || (size_t)first + (size_t)n > list->n)) {
        ctx_error(list->ctx, loom_error_invalid,
                  "a list of %zu elements has no range of %d from position %d on", list->n, n,
                  first);
        return list_free(list);
    }
    list = list_own(list, 0);
    if (!list)
        return NULL;
    for (int i = 0; i < n; i++)
        list->type->release(list->at[first + i]);
    list->n -= (size_t)n;
    memmove(list->at + first, list->at + first + n, (list->n - (size_t)first) * sizeof(void *));
    return list;
}

struct list *list_replace(struct list *list, int first, int n, const struct element_type *type,
                          void *element)
{
    list = list_add(list_drop(list, first, n), type, element);
    if (!list)
        return NULL;
    memmove(list->at + first + 1, list->at + first, (list->n - 1 - (size_t)first) * sizeof(void *));
    list->at[first] = element;
    return list;
}

struct list *list_concat(struct list *a, struct list *b)
{
    a = b ? list_own(a, b->n) : list_free(a);
    for (size_t i = 0; a && b && i < b->n; i++)
        a->at[a->n++] = b->type->copy(b->at[i]);
    list_free(b);
    return a;
}

void *list_get_at(struct list *list, int index)
{
    if (!list)
        return NULL;
    if (index < 0 || (size_t)index >= list->n) {
        ctx_error(list->ctx, loom_error_invalid, "a list of %zu elements has no element %d",
                  list->n, index);
        return NULL;
    }
    return list->type->copy(list->at[index]);
}
