/* Ids, integers and lists. */
#include <polyloom/gmp.h>

#include <stdlib.h>
#include <string.h>

#include "support/ast_maker.h"

static void count_call(void *counter)
{
    ++*(int *)counter;
}

TEST(an_id_is_its_name_and_its_pointer)
{
    int freed[2] = {0};
    loom_id *ids[] = {an_id("read"), loom_id_alloc(ast_ctx(), "read", &freed[0]),
                      loom_id_alloc(ast_ctx(), "read", &freed[1]),
                      loom_id_alloc(ast_ctx(), NULL, &freed[0]),
                      loom_id_alloc(ast_ctx(), "", &freed[0])};
    for (size_t i = 0; i < 5; i++) {
        loom_id *again =
            loom_id_alloc(ast_ctx(), loom_id_get_name(ids[i]), loom_id_get_user(ids[i]));
        for (size_t j = 0; j < 5; j++)
            ck_assert_int_eq(again == ids[j], i == j);
        loom_id_free(again);
    }
    loom_ast_expr *holder =
        loom_ast_expr_from_id(loom_id_copy(loom_id_set_free_user(ids[1], count_call)));
    for (size_t i = 0; i < 5; i++)
        loom_id_free(ids[i]);
    ck_assert_int_eq(freed[0], 0);
    loom_ast_expr_free(holder);
    ck_assert_int_eq(freed[0], 1);
    ast_ctx_close();
}

TEST(ids_stay_unique_while_their_table_grows)
{
    static char pointers[3000];
    loom_id_list *list = loom_id_list_alloc(ast_ctx(), 0);
    for (size_t i = 0; i < sizeof pointers; i++)
        list = loom_id_list_add(list, loom_id_alloc(ast_ctx(), "x", &pointers[i]));
    ck_assert_int_eq(loom_id_list_size(list), sizeof pointers);
    for (int i = 0; i < loom_id_list_size(list); i++) {
        loom_id *kept = loom_id_list_get_at(list, i);
        loom_id *again = loom_id_alloc(ast_ctx(), "x", &pointers[i]);
        ck_assert_ptr_eq(kept, again);
        loom_id_free(kept);
        loom_id_free(again);
    }
    loom_id_list_free(list);
    ast_ctx_close();
}

TEST(a_shared_list_does_not_change)
{
    loom_id_list *first = loom_id_list_add(loom_id_list_alloc(ast_ctx(), 8), an_id("a"));
    loom_id_list *second = loom_id_list_add(loom_id_list_copy(first), an_id("b"));
    ck_assert_int_eq(loom_id_list_size(first), 1);
    expect_expr(loom_ast_expr_from_id(loom_id_list_get_at(second, 1)), "b");
    ck_assert_ptr_null(loom_id_list_get_at(first, 1));
    expect_ast_error(loom_error_invalid, "no element 1");
    ck_assert_ptr_null(loom_id_list_get_at(first, -1));
    ck_assert_ptr_null(loom_id_list_add(first, NULL));
    loom_id_list_free(second);
    ast_ctx_close();
}

static void expect_ids(loom_id_list *list, const char *letters)
{
    ck_assert_int_eq(loom_id_list_size(list), (int)strlen(letters));
    for (int i = 0; letters[i]; i++)
        expect_expr(loom_ast_expr_from_id(loom_id_list_get_at(list, i)), (char[]){letters[i], 0});
}

TEST(lists_are_edited)
{
    loom_id_list *ab = loom_id_list_insert(loom_id_list_from_id(an_id("b")), 0, an_id("a"));
    loom_id_list *list = loom_id_list_concat(loom_id_list_copy(ab), loom_id_list_copy(ab));
    list = loom_id_list_insert(loom_id_list_set_at(list, 1, an_id("x")), 4, an_id("y"));
    expect_ids(list, "axaby");
    list = loom_id_list_drop(list, 2, 2);
    expect_ids(list, "axy");
    ck_assert_ptr_eq(loom_id_list_get_ctx(list), ast_ctx());
    ck_assert_ptr_null(loom_id_list_set_at(loom_id_list_copy(ab), 2, an_id("z")));
    expect_ast_error(loom_error_invalid, "position 2");
    ck_assert_ptr_null(loom_id_list_drop(loom_id_list_copy(ab), -1, 1));
    ck_assert_ptr_null(loom_id_list_insert(loom_id_list_copy(ab), 0, NULL));
    ck_assert_ptr_null(loom_id_list_concat(list, NULL));
    expect_ids(ab, "ab");
    ck_assert_ptr_null(loom_id_list_concat(NULL, ab));
    ast_ctx_close();
}

static const struct {
    const char *text;
    loom_bool fits;
} integers[] = {{"0", 1},
                {"-1", 1},
                {"4294967296", 1},
                {"9223372036854775807", 1},
                {"9223372036854775808", 0},
                {"-9223372036854775808", 1},
                {"-9223372036854775809", 0},
                {"18446744073709551616", 0},
                {"-340282366920938463463374607431768211457", 0}};

enum { N_INTEGERS = sizeof integers / sizeof *integers };

TEST_RANGE(integers_are_exact, 0, N_INTEGERS)
{
    const char *text = integers[_i].text;
    loom_val *val = loom_val_read_from_str(ast_ctx(), text);
    expect_text(loom_val_to_str(val), text);
    ck_assert_int_eq(loom_val_fits_si(val), integers[_i].fits);
    ck_assert_int_eq(loom_val_get_num_si(val), integers[_i].fits ? strtoll(text, NULL, 10) : 0);
    ck_assert_int_eq(loom_ctx_last_error(ast_ctx()),
                     integers[_i].fits ? loom_error_none : loom_error_overflow);

    mpz_t expected;
    mpz_t exported;
    mpz_init_set_str(expected, text, 10);
    mpz_init(exported);
    ck_assert_int_eq(loom_val_get_num_gmp(val, exported), loom_stat_ok);
    ck_assert_int_eq(mpz_cmp(expected, exported), 0);
    ck_assert_int_eq(loom_val_sgn(val), mpz_sgn(expected));
    loom_ast_expr *expr = loom_ast_expr_from_val(loom_val_int_from_gmp(ast_ctx(), expected));
    mpz_clears(expected, exported, NULL);

    loom_val *back = loom_ast_expr_int_get_val(expr);
    ck_assert_int_eq(loom_val_eq(val, back), loom_bool_true);
    for (int i = 0; i < N_INTEGERS; i++) {
        loom_ast_expr *other =
            loom_ast_expr_from_val(loom_val_read_from_str(ast_ctx(), integers[i].text));
        ck_assert_int_eq(loom_ast_expr_is_equal(expr, other), i == _i);
        loom_ast_expr_free(other);
    }
    loom_val_free(back);
    loom_val_free(val);
    loom_ast_expr_free(expr);
    ast_ctx_close();
}

TEST(only_decimal_integers_are_read)
{
    static const char *const texts[] = {"", "-", "1 2", "0x10", "1/2", "--1"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        ck_assert_ptr_null(loom_val_read_from_str(ast_ctx(), texts[i]));
        expect_ast_error(loom_error_syntax, "not a decimal integer");
    }
    ast_ctx_close();
}
