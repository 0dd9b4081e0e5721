/* isl_id_to_ast_expr, as two lists in the order of insertion: clients' tables are small. */
#include "ast.h"

struct isl_id_to_ast_expr {
    struct object object;
    isl_id_list *keys;
    isl_ast_expr_list *values;
};

/* Takes both lists. */
static isl_id_to_ast_expr *make_table(isl_id_list *keys, isl_ast_expr_list *values)
{
    isl_id_to_ast_expr *table = keys ? object_alloc(object_ctx(values), sizeof *table) : NULL;
    if (table) {
        table->keys = keys;
        table->values = values;
    } else {
        isl_id_list_free(keys);
        isl_ast_expr_list_free(values);
    }
    return table;
}

isl_id_to_ast_expr *isl_id_to_ast_expr_alloc(isl_ctx *ctx, int min_size)
{
    const int capacity = min_size > 0 ? min_size : 0;
    if (!ctx)
        return NULL;
    return make_table(isl_id_list_alloc(ctx, capacity), isl_ast_expr_list_alloc(ctx, capacity));
}

isl_id_to_ast_expr *isl_id_to_ast_expr_copy(isl_id_to_ast_expr *hmap)
{
    return object_copy(hmap);
}

isl_id_to_ast_expr *isl_id_to_ast_expr_free(isl_id_to_ast_expr *hmap)
{
    if (object_release(hmap)) {
        isl_id_list_free(hmap->keys);
        isl_ast_expr_list_free(hmap->values);
        object_destroy(hmap);
    }
    return NULL;
}

isl_ctx *isl_id_to_ast_expr_get_ctx(isl_id_to_ast_expr *hmap)
{
    return object_ctx(hmap);
}

/* -1 if the key is not there. */
static int position_of(const isl_id_to_ast_expr *table, const isl_id *key)
{
    int position = isl_id_list_size(table->keys);
    while (--position >= 0) {
        isl_id *other = isl_id_list_get_at(table->keys, position);
        const bool is_match = other == key;
        isl_id_free(other);
        if (is_match)
            break;
    }
    return position;
}

isl_maybe_isl_ast_expr isl_id_to_ast_expr_try_get(isl_id_to_ast_expr *hmap, isl_id *key)
{
    if (!hmap || !key)
        return (isl_maybe_isl_ast_expr){isl_bool_error, NULL};
    const int position = position_of(hmap, key);
    if (position < 0)
        return (isl_maybe_isl_ast_expr){isl_bool_false, NULL};
    return (isl_maybe_isl_ast_expr){isl_bool_true,
                                    isl_ast_expr_list_get_at(hmap->values, position)};
}

isl_bool isl_id_to_ast_expr_has(isl_id_to_ast_expr *hmap, isl_id *key)
{
    return hmap && key ? isl_bool_ok(position_of(hmap, key) >= 0) : isl_bool_error;
}

isl_ast_expr *isl_id_to_ast_expr_get(isl_id_to_ast_expr *hmap, isl_id *key)
{
    isl_ast_expr *value = isl_id_to_ast_expr_try_get(hmap, key).value;
    isl_id_free(key);
    return value;
}

/* Takes all three. A NULL value removes the key. */
static isl_id_to_ast_expr *change(isl_id_to_ast_expr *table, isl_id *key, isl_ast_expr *value)
{
    const int position = table && key ? position_of(table, key) : -1;
    isl_id_list *keys = table && key ? isl_id_list_copy(table->keys) : NULL;
    isl_ast_expr_list *values = table ? isl_ast_expr_list_copy(table->values) : NULL;
    isl_id_to_ast_expr_free(table);
    if (position >= 0) {
        keys = isl_id_list_drop(keys, (unsigned)position, 1);
        values = isl_ast_expr_list_drop(values, (unsigned)position, 1);
    }
    if (value)
        return make_table(isl_id_list_add(keys, key), isl_ast_expr_list_add(values, value));
    isl_id_free(key);
    return make_table(keys, values);
}

isl_id_to_ast_expr *isl_id_to_ast_expr_set(isl_id_to_ast_expr *hmap, isl_id *key, isl_ast_expr *val)
{
    return change(val ? hmap : isl_id_to_ast_expr_free(hmap), key, val);
}

isl_id_to_ast_expr *isl_id_to_ast_expr_drop(isl_id_to_ast_expr *hmap, isl_id *key)
{
    return change(hmap, key, NULL);
}

isl_stat isl_id_to_ast_expr_foreach(isl_id_to_ast_expr *hmap,
                                    isl_stat (*fn)(isl_id *key, isl_ast_expr *val, void *user),
                                    void *user)
{
    for (int i = 0; hmap && i < isl_id_list_size(hmap->keys); i++) {
        isl_id *key = isl_id_list_get_at(hmap->keys, i);
        if (fn(key, isl_ast_expr_list_get_at(hmap->values, i), user) < 0)
            return isl_stat_error;
    }
    return hmap ? isl_stat_ok : isl_stat_error;
}

isl_bool isl_id_to_ast_expr_every(isl_id_to_ast_expr *hmap,
                                  isl_bool (*test)(isl_id *key, isl_ast_expr *val, void *user),
                                  void *user)
{
    isl_bool holds = hmap ? isl_bool_true : isl_bool_error;
    for (int i = 0; holds > 0 && i < isl_id_list_size(hmap->keys); i++) {
        isl_id *key = isl_id_list_get_at(hmap->keys, i);
        isl_ast_expr *value = isl_ast_expr_list_get_at(hmap->values, i);
        holds = test(key, value, user);
        isl_id_free(key);
        isl_ast_expr_free(value);
    }
    return holds;
}

static isl_bool is_entry_of(isl_id *key, isl_ast_expr *value, void *table)
{
    const isl_maybe_isl_ast_expr found = isl_id_to_ast_expr_try_get(table, key);
    const isl_bool is_entry =
        found.valid > 0 ? isl_ast_expr_is_equal(value, found.value) : found.valid;
    isl_ast_expr_free(found.value);
    return is_entry;
}

isl_bool isl_id_to_ast_expr_is_equal(isl_id_to_ast_expr *hmap1, isl_id_to_ast_expr *hmap2)
{
    if (!hmap1 || !hmap2)
        return isl_bool_error;
    if (isl_id_list_size(hmap1->keys) != isl_id_list_size(hmap2->keys))
        return isl_bool_false;
    return isl_id_to_ast_expr_every(hmap1, is_entry_of, hmap2);
}

struct listing {
    isl_printer *p;
    const char *separator;
};

static isl_bool print_entry(isl_id *key, isl_ast_expr *value, void *data)
{
    struct listing *listing = data;
    isl_printer *p =
        isl_printer_print_id(isl_printer_print_str(listing->p, listing->separator), key);
    *listing =
        (struct listing){isl_printer_print_ast_expr(isl_printer_print_str(p, ": "), value), ", "};
    return isl_bool_true;
}

isl_printer *isl_printer_print_id_to_ast_expr(isl_printer *p, isl_id_to_ast_expr *hmap)
{
    struct listing listing = {isl_printer_print_str(p, "{"), ""};
    if (isl_id_to_ast_expr_every(hmap, print_entry, &listing) < 0)
        return isl_printer_free(listing.p);
    return isl_printer_print_str(listing.p, "}");
}

char *isl_id_to_ast_expr_to_str(isl_id_to_ast_expr *hmap)
{
    isl_printer *p = hmap ? isl_printer_to_str(hmap->object.ctx) : NULL;
    return printer_into_text(isl_printer_print_id_to_ast_expr(p, hmap));
}

void isl_id_to_ast_expr_dump(isl_id_to_ast_expr *hmap)
{
    if (hmap)
        dump_finish(isl_printer_print_id_to_ast_expr(dump_start(hmap->object.ctx), hmap));
}
