/* Identifiers, and the form that all lists share. */
#ifndef POLYLOOM_ID_H
#define POLYLOOM_ID_H

#include <polyloom/ctx.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Declares loom_NAME_list, a counted list of loom_NAME. Changing a list that is shared leaves
 * the other holders' view as it was. The capacity is only a hint.
 */
#define LOOM_DECLARE_LIST(NAME)                                                                    \
    typedef struct loom_##NAME##_list loom_##NAME##_list;                                          \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_alloc(loom_ctx *ctx, int capacity);  \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_from_##NAME(                         \
        LOOM_TAKE loom_##NAME *element);                                                           \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_copy(                                \
        LOOM_KEEP loom_##NAME##_list *list);                                                       \
    LOOM_API LOOM_NULL loom_##NAME##_list *loom_##NAME##_list_free(                                \
        LOOM_TAKE loom_##NAME##_list *list);                                                       \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_add(                                 \
        LOOM_TAKE loom_##NAME##_list *list, LOOM_TAKE loom_##NAME *element);                       \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_insert(                              \
        LOOM_TAKE loom_##NAME##_list *list, int index, LOOM_TAKE loom_##NAME *element);            \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_set_at(                              \
        LOOM_TAKE loom_##NAME##_list *list, int index, LOOM_TAKE loom_##NAME *element);            \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_drop(                                \
        LOOM_TAKE loom_##NAME##_list *list, int first, int n);                                     \
    LOOM_API LOOM_GIVE loom_##NAME##_list *loom_##NAME##_list_concat(                              \
        LOOM_TAKE loom_##NAME##_list *a, LOOM_TAKE loom_##NAME##_list *b);                         \
    LOOM_API loom_ctx *loom_##NAME##_list_get_ctx(LOOM_KEEP loom_##NAME##_list *list);             \
    LOOM_API loom_size loom_##NAME##_list_size(LOOM_KEEP loom_##NAME##_list *list);                \
    LOOM_API LOOM_GIVE loom_##NAME *loom_##NAME##_list_get_at(LOOM_KEEP loom_##NAME##_list *list,  \
                                                              int index)

/* A name and a pointer. Two ids with the same name and pointer are the same object. */
typedef struct loom_id loom_id;

/* The name is copied. Either of name and user may be NULL. */
LOOM_API LOOM_GIVE loom_id *loom_id_alloc(loom_ctx *ctx, const char *name, void *user);
LOOM_API LOOM_GIVE loom_id *loom_id_copy(LOOM_KEEP loom_id *id);
LOOM_API LOOM_NULL loom_id *loom_id_free(LOOM_TAKE loom_id *id);

LOOM_API loom_ctx *loom_id_get_ctx(LOOM_KEEP loom_id *id);
/* The id owns the text. */
LOOM_API const char *loom_id_get_name(LOOM_KEEP loom_id *id);
LOOM_API void *loom_id_get_user(LOOM_KEEP loom_id *id);
/* free_user is called with the id's pointer when the last reference goes. */
LOOM_API LOOM_GIVE loom_id *loom_id_set_free_user(LOOM_TAKE loom_id *id,
                                                  void (*free_user)(void *user));

LOOM_DECLARE_LIST(id);

#ifdef __cplusplus
}
#endif

#endif
