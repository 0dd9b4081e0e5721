/* The public calls on sets, relations and functions. */
#include <stdlib.h>

#include "support/api_set_checks.h"
#include "support/harness.h"

#define SET(text) loom_set_read_from_str(ctx, text)
#define MAP(text) loom_union_map_read_from_str(ctx, text)
#define FUNCTION(text) loom_pw_aff_read_from_str(ctx, text)

TEST(set_operations)
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_set_is(loom_set_union(SET("[n] -> { A[0:n] }"), SET("[m] -> { A[m]; B[] }")),
                  "[n, m] -> { A[i] : 0 <= i <= n or i = m; B[] }");
    assert_set_is(loom_set_intersect(SET("{ A[0:9]; B[] }"), SET("{ A[5:20]; C[] }")),
                  "{ A[5:9] }");
    assert_set_is(loom_set_intersect(SET("[n] -> { : n > 0 }"), SET("{ A[]; B[3] }")),
                  "[n] -> { A[] : n > 0; B[3] : n > 0 }");
    assert_set_is(loom_set_subtract(SET("{ A[0:9]; B[] }"), SET("{ A[i] : i mod 3 = 0 }")),
                  "{ A[i] : 0 <= i <= 9 and i mod 3 > 0; B[] }");
    assert_set_is(loom_set_apply(SET("{ A[0:3, 0:1]; C[] }"), MAP("{ A[i, j] -> B[3i + j] }")),
                  "{ B[i] : 0 <= i <= 10 and i mod 3 <= 1 }");
    assert_set_is(
        loom_set_pullback(SET("{ B[2:3, 0] }"), FUNCTION("{ A[i] -> B[max(i, -i), i % 2] }")),
        "{ A[-2]; A[2] }");
    assert_set_is(loom_set_params(SET("[n] -> { A[i] : 2i = n; B[] : n = 7 }")),
                  "[n] -> { : n mod 2 = 0 or n = 7 }");
    assert_set_is(loom_set_coalesce(SET("{ A[0:3]; A[4:9] }")), "{ A[0:9] }");
    assert_map_is(loom_set_unwrap(SET("{ [A[i] -> B[i + 1]]; C[] }")), "{ A[i] -> B[i + 1] }");
    finish_ctx(ctx);
}

TEST(relation_operations)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const char *text = "[n] -> { A[i, j] -> B[2i + j] : 0 <= i < n and j = 1 }";
    assert_map_is(loom_union_map_reverse(MAP(text)),
                  "[n] -> { B[k] -> A[(k-1)/2, 1] : 0 < k < 2n }");
    assert_set_is(loom_union_map_domain(MAP(text)), "[n] -> { A[i, 1] : 0 <= i < n }");
    assert_set_is(loom_union_map_range(MAP(text)), "[n] -> { B[k] : k % 2 = 1 and 0 < k < 2n }");
    assert_set_is(loom_union_map_wrap(MAP("{ A[i] -> B[i] }")), "{ [A[i] -> B[i]] }");
    assert_map_is(loom_union_map_apply_range(MAP(text), MAP("{ B[k] -> C[k, 0, k // 2] }")),
                  "[n] -> { A[i, 1] -> C[2i + 1, 0, i] : 0 <= i < n }");
    assert_map_is(loom_union_map_intersect_domain(MAP(text), SET("{ A[2, j] }")),
                  "[n] -> { A[2, 1] -> B[5] : n > 2 }");
    assert_map_is(loom_union_map_intersect_range(MAP(text), SET("{ B[3] }")),
                  "[n] -> { A[1, 1] -> B[3] : n > 1 }");
    loom_union_map *map = MAP(text);
    loom_union_map *part = MAP("{ A[i, j] -> B[k] : k > 4 }");
    loom_union_map *inside = loom_union_map_intersect(MAP(text), loom_union_map_copy(part));
    loom_union_map *outside = loom_union_map_subtract(MAP(text), part);
    ck_assert_int_eq(loom_union_map_is_subset(inside, map), loom_bool_true);
    ck_assert_int_eq(loom_union_map_is_equal(inside, map), loom_bool_false);
    ck_assert_int_eq(loom_union_map_is_empty(outside), loom_bool_false);
    assert_map_is(loom_union_map_coalesce(loom_union_map_union(inside, outside)), text);
    loom_union_map_free(map);
    finish_ctx(ctx);
}

TEST(function_operations)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_pw_aff *pair = loom_pw_aff_pullback(FUNCTION("{ B[a, b] -> C[b, min(a, 3)] : a > 0 }"),
                                             FUNCTION("{ A[i] -> B[i + 1, 2i] }"));
    ck_assert_int_eq(loom_pw_aff_size(pair), 2);
    loom_pw_aff *members[] = {loom_pw_aff_get_at(pair, 1), loom_pw_aff_get_at(pair, 0)};
    ck_assert_int_eq(loom_pw_aff_is_equal(members[0], members[1]), loom_bool_false);
    loom_pw_aff *swapped = loom_pw_aff_from_members(ctx, &(loom_tuple){.n = 2}, members);
    assert_map_is(loom_union_map_from_pw_aff(swapped), "{ A[i] -> [min(i + 1, 3), 2i] : i >= 0 }");
    ck_assert_ptr_null(loom_pw_aff_get_at(pair, 2));
    assert_error(ctx, loom_error_invalid, "no coordinate 2");
    assert_set_is(loom_pw_aff_domain(pair), "{ A[i] : i >= 0 }");
    finish_ctx(ctx);
}

TEST(a_tuple_keeps_a_name_that_is_a_keyword)
{
    static const char text[] = "{ max[i] -> exists[i, 0]; [mod[] -> rat[]] -> implies[] }";
    loom_ctx *ctx = loom_ctx_alloc();
    assert_map_is(loom_union_map_read_from_str(ctx, text), text);
    finish_ctx(ctx);
}

TEST(null_passes_through_and_arguments_are_freed)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ctx *other = loom_ctx_alloc();
    ck_assert_ptr_null(loom_set_apply(SET("{ A[ }"), MAP("{ }")));
    ck_assert_ptr_null(loom_set_pullback(SET("{ }"), NULL));
    ck_assert_ptr_null(loom_set_to_str(NULL));
    ck_assert_int_eq(loom_set_is_empty(NULL), loom_bool_error);
    assert_error(ctx, loom_error_syntax, "<string>:1:6: ");
    ck_assert_ptr_null(loom_set_union(SET("{ }"), loom_set_read_from_str(other, "{ }")));
    assert_error(ctx, loom_error_invalid, "different contexts");
    finish_ctx(other);
    finish_ctx(ctx);
}

TEST(rows_with_floors_existentials_and_big_entries)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_id *n = loom_id_alloc(ctx, "n", NULL);
    /* The columns are 1, n, i, floor(i / 4) and an existential. */
    int64_t locals[] = {0, 0, 1, 0, 0, 4, 0, 0, 0, 0, 0, 0};
    const int64_t equalities[] = {0, 0, 0, 1, -3};
    const int64_t inequalities[] = {0, 1, -1, 0, 0};
    loom_val *big[5] = {loom_val_read_from_str(ctx, "18446744073709551616")};
    const loom_rows rows = {.n_params = 1,
                            .params = &n,
                            .out = &(loom_tuple){.n = 1},
                            .locals = {2, locals, NULL},
                            .equalities = {1, equalities, NULL},
                            .inequalities = {1, inequalities, big}};
    assert_set_is(loom_set_from_rows(ctx, &rows, 1),
                  "[n] -> { [i] : i mod 12 < 4 and i <= n + 18446744073709551616 }");
    ck_assert_ptr_null(loom_union_map_from_rows(ctx, &rows, 1));
    assert_error(ctx, loom_error_invalid, "both tuples");
    locals[3] = 1;
    ck_assert_ptr_null(loom_set_from_rows(ctx, &rows, 1));
    assert_error(ctx, loom_error_invalid, "columns before its own");
    loom_val_free(big[0]);
    loom_id_free(n);
    finish_ctx(ctx);
}

static loom_stat add_conjunction(const loom_rows *rows, void *user)
{
    loom_union_map **map = user;
    loom_ctx *ctx = loom_union_map_get_ctx(*map);
    loom_union_map *part = rows->values.n_rows
                               ? loom_union_map_from_pw_aff(loom_pw_aff_from_rows(ctx, rows, 1))
                               : loom_union_map_from_rows(ctx, rows, 1);
    *map = loom_union_map_union(*map, part);
    return *map ? loom_stat_ok : loom_stat_error;
}

static const char *const relations[] = {
    "[n, m] -> { A[[i] -> B[j]] -> [floor((i + floor(m/3))/2), j] : i < n or (i + j) mod 5 = 1 }",
    "[n] -> { A[i] -> [18446744073709551616i + (n mod 36893488147419103363)] }",
    "{ A[i] -> [max(i, 0), min(i, 5)]; B[] -> [1, 2] : false }",
};

TEST_RANGE(rows_round_trip, 0, COUNT(relations))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_union_map *map = MAP(relations[_i]);
    loom_pw_aff *function = FUNCTION(relations[_i]);
    loom_union_map *copies[] = {MAP("{ }"), MAP("{ }")};
    ck_assert_int_eq(loom_union_map_foreach_rows(map, add_conjunction, &copies[0]), loom_stat_ok);
    ck_assert_int_eq(loom_pw_aff_foreach_rows(function, add_conjunction, &copies[1]), loom_stat_ok);
    assert_map_is(copies[0], relations[_i]);
    assert_map_is(copies[1], relations[_i]);
    loom_union_map_free(map);
    loom_pw_aff_free(function);
    finish_ctx(ctx);
}

static loom_stat has_id(const loom_rows *rows, void *id)
{
    return rows->out->id == id && rows->params[0] == id ? loom_stat_ok : loom_stat_error;
}

TEST(ids_keep_their_identity)
{
    loom_ctx *ctx = loom_ctx_alloc();
    int owners[2] = {0};
    loom_id *ids[2];
    loom_set *sets[2];
    for (int k = 0; k < 2; k++) {
        ids[k] = loom_id_alloc(ctx, "a \"b\"", &owners[k]);
        const loom_rows rows = {
            .n_params = 1, .params = &ids[k], .out = &(loom_tuple){.id = ids[k]}};
        sets[k] = loom_set_from_rows(ctx, &rows, 1);
    }
    ck_assert_int_eq(loom_set_is_equal(sets[0], sets[1]), loom_bool_false);
    ck_assert_int_eq(loom_set_foreach_rows(sets[1], has_id, ids[1]), loom_stat_ok);
    ck_assert_int_eq(loom_set_foreach_rows(sets[1], has_id, ids[0]), loom_stat_error);
    assert_error(ctx, loom_error_callback, "visitor");
    loom_set *both = loom_set_union(sets[0], sets[1]);
    char *text = loom_set_to_str(both);
    ck_assert_str_eq(text, "[a__b_, a__b__1] -> { a__b_[]; a__b__1[] }");
    free(text);
    loom_set_free(both);
    loom_id_free(ids[0]);
    loom_id_free(ids[1]);
    finish_ctx(ctx);
}
