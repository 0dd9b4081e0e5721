/* Counted, copy-on-write lists of counted objects. Every public list type is this one. */
#ifndef LOOM_BASE_LIST_H
#define LOOM_BASE_LIST_H

#include "base/ctx.h"

struct element_type {
    void *(*copy)(void *element);
    void (*release)(void *element);
};

struct list {
    loom_ctx *ctx;
    const struct element_type *type;
    size_t refs, n, capacity;
    void *at[];
};

/* These follow the public functions in ownership and in their handling of NULL. */
struct list *list_alloc(loom_ctx *ctx, const struct element_type *type, int capacity);
struct list *list_copy(struct list *list);
struct list *list_free(struct list *list);
struct list *list_add(struct list *list, const struct element_type *type, void *element);
/* Puts element in place of the n from first on. */
struct list *list_replace(struct list *list, int first, int n, const struct element_type *type,
                          void *element);
struct list *list_drop(struct list *list, int first, int n);
struct list *list_concat(struct list *a, struct list *b);
void *list_get_at(struct list *list, int index);
/* The same list with no other holder, and room for extra more elements. */
struct list *list_own(struct list *list, size_t extra);

/* Defines what LOOM_DECLARE_LIST declares. */
#define DEFINE_LIST(NAME)                                                                          \
    static void *copy_##NAME(void *element)                                                        \
    {                                                                                              \
        return loom_##NAME##_copy(element);                                                        \
    }                                                                                              \
    static void release_##NAME(void *element)                                                      \
    {                                                                                              \
        loom_##NAME##_free(element);                                                               \
    }                                                                                              \
    static const struct element_type NAME##_elements = {copy_##NAME, release_##NAME};              \
    loom_##NAME##_list *loom_##NAME##_list_alloc(loom_ctx *ctx, int capacity)                      \
    {                                                                                              \
        return (loom_##NAME##_list *)list_alloc(ctx, &NAME##_elements, capacity);                  \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_from_##NAME(loom_##NAME *element)                       \
    {                                                                                              \
        return loom_##NAME##_list_add(loom_##NAME##_list_alloc(loom_##NAME##_get_ctx(element), 1), \
                                      element);                                                    \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_copy(loom_##NAME##_list *list)                          \
    {                                                                                              \
        return (loom_##NAME##_list *)list_copy((struct list *)list);                               \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_free(loom_##NAME##_list *list)                          \
    {                                                                                              \
        return (loom_##NAME##_list *)list_free((struct list *)list);                               \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_add(loom_##NAME##_list *list, loom_##NAME *element)     \
    {                                                                                              \
        return (loom_##NAME##_list *)list_add((struct list *)list, &NAME##_elements, element);     \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_insert(loom_##NAME##_list *list, int index,             \
                                                  loom_##NAME *element)                            \
    {                                                                                              \
        return (loom_##NAME##_list *)list_replace((struct list *)list, index, 0, &NAME##_elements, \
                                                  element);                                        \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_set_at(loom_##NAME##_list *list, int index,             \
                                                  loom_##NAME *element)                            \
    {                                                                                              \
        return (loom_##NAME##_list *)list_replace((struct list *)list, index, 1, &NAME##_elements, \
                                                  element);                                        \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_drop(loom_##NAME##_list *list, int first, int n)        \
    {                                                                                              \
        return (loom_##NAME##_list *)list_drop((struct list *)list, first, n);                     \
    }                                                                                              \
    loom_##NAME##_list *loom_##NAME##_list_concat(loom_##NAME##_list *a, loom_##NAME##_list *b)    \
    {                                                                                              \
        return (loom_##NAME##_list *)list_concat((struct list *)a, (struct list *)b);              \
    }                                                                                              \
    loom_ctx *loom_##NAME##_list_get_ctx(loom_##NAME##_list *list)                                 \
    {                                                                                              \
        return list ? ((struct list *)list)->ctx : NULL;                                           \
    }                                                                                              \
    loom_size loom_##NAME##_list_size(loom_##NAME##_list *list)                                    \
    {                                                                                              \
        return list ? (loom_size)((struct list *)list)->n : -1;                                    \
    }                                                                                              \
    loom_##NAME *loom_##NAME##_list_get_at(loom_##NAME##_list *list, int index)                    \
    {                                                                                              \
        return list_get_at((struct list *)list, index);                                            \
    }

#endif
