#include "support/api_set_checks.h"

#include <check.h>
#include <isl/schedule.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"

enum { MOST_COLUMNS = 128 };

void assert_set_is(loom_set *set, const char *expected)
{
    char *text = loom_set_to_str(set);
    ck_assert_msg(text, "no set for %s", expected);
    isl_ctx *isl = isl_ctx_alloc();
    isl_union_set *ours = isl_union_set_read_from_str(isl, text);
    isl_union_set *theirs = isl_union_set_read_from_str(isl, expected);
    ck_assert_msg(isl_union_set_is_equal(ours, theirs) == isl_bool_true, "%s is not %s", text,
                  expected);
    isl_union_set_free(ours);
    isl_union_set_free(theirs);
    isl_ctx_free(isl);
    loom_set *again = loom_set_read_from_str(loom_set_get_ctx(set), text);
    ck_assert_int_eq(loom_set_is_equal(set, again), loom_bool_true);
    loom_set_free(again);
    loom_set_free(set);
    free(text);
}

void assert_map_is(loom_union_map *map, const char *expected)
{
    char *text = loom_union_map_to_str(map);
    ck_assert_msg(text, "no relation for %s", expected);
    isl_ctx *isl = isl_ctx_alloc();
    isl_union_map *difference[] = {isl_union_map_read_from_str(isl, text),
                                   isl_union_map_read_from_str(isl, expected)};
    const isl_bool is_equal = isl_union_map_is_equal(difference[0], difference[1]);
    ck_assert_msg(is_equal == isl_bool_true, "%s is not %s", text, expected);
    for (int i = 0; i < COUNT(difference); i++)
        isl_union_map_free(difference[i]);
    isl_ctx_free(isl);
    loom_union_map_free(map);
    free(text);
}

void assert_tree_is(loom_schedule *tree, const char *expected)
{
    ck_assert_msg(tree, "no tree for %s", expected);
    loom_ctx *ctx = loom_schedule_get_ctx(tree);
    loom_schedule *other = loom_schedule_read_from_str(ctx, expected);
    ck_assert_msg(other, "%s", loom_ctx_last_error_msg(ctx));
    /* Constraints are printed in an order that only the trees of one store are sure to share. */
    loom_schedule *pair = loom_schedule_set(ctx, (loom_schedule *[]){tree, other}, 2);
    tree = loom_schedule_get_child(pair, 0);
    other = loom_schedule_get_child(pair, 1);
    loom_schedule_free(pair);
    char *text = loom_schedule_to_str(tree);
    char *other_text = loom_schedule_to_str(other);
    ck_assert_str_eq(text, other_text);
    isl_ctx *isl = isl_ctx_alloc();
    isl_schedule *theirs = isl_schedule_read_from_str(isl, text);
    ck_assert_msg(theirs, "isl cannot read %s", text);
    isl_schedule_free(theirs);
    isl_ctx_free(isl);
    free(text);
    free(other_text);
    loom_schedule_free(other);
    loom_schedule_free(tree);
}

void assert_error(loom_ctx *ctx, enum loom_error error, const char *part)
{
    const char *message = loom_ctx_last_error_msg(ctx);
    ck_assert_msg(message && strstr(message, part), "'%s' lacks '%s'", message ? message : "",
                  part);
    ck_assert_int_eq(loom_ctx_last_error(ctx), error);
    loom_ctx_reset_error(ctx);
}

void finish_ctx(loom_ctx *ctx)
{
    ck_assert_ptr_null(ctx->newest);
    loom_ctx_free(ctx);
}

struct probe {
    const int64_t *point;
    bool found;
};

static int64_t dot(const int64_t *row, const int64_t *values, size_t n)
{
    int64_t sum = 0;
    for (size_t c = 0; c < n; c++)
        sum += row[c] * values[c];
    return sum;
}

static loom_stat probe_rows(const loom_rows *rows, void *user)
{
    struct probe *probe = user;
    const size_t n_given = rows->n_params + rows->out->n;
    const size_t width = 1 + n_given + rows->locals.n_rows;
    if (width > MOST_COLUMNS)
        return loom_stat_error;
    int64_t values[MOST_COLUMNS] = {1};
    memcpy(values + 1, probe->point, n_given * sizeof *values);
    for (size_t r = 0; r < rows->locals.n_rows; r++) {
        const int64_t *row = rows->locals.small + r * (width + 1);
        const int64_t numerator = dot(row, values, width);
        values[1 + n_given + r] = numerator / row[width] - (numerator % row[width] < 0);
    }
    bool holds = true;
    for (size_t r = 0; r < rows->equalities.n_rows; r++)
        holds = holds && dot(rows->equalities.small + r * width, values, width) == 0;
    for (size_t r = 0; r < rows->inequalities.n_rows; r++)
        holds = holds && dot(rows->inequalities.small + r * width, values, width) >= 0;
    probe->found = probe->found || holds;
    return loom_stat_ok;
}

bool set_contains(loom_set *set, const int64_t *point)
{
    struct probe probe = {point, false};
    if (loom_set_foreach_rows(set, probe_rows, &probe) != loom_stat_ok)
        ck_abort_msg("the rows of the set cannot be listed");
    return probe.found;
}
