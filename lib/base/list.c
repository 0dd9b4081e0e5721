#include "base/list.h"

static size_t list_bytes(size_t capacity)
{
    return sizeof(struct list) + capacity * sizeof(void *);
}

static struct list *empty_list(loom_ctx *ctx, const struct element_type *type, size_t capacity)
{
    struct list *list = ctx_malloc(ctx, list_bytes(capacity));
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
    ctx_mfree(list->ctx, list, list_bytes(list->capacity));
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
