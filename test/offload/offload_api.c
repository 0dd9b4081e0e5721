/* The calls of <polyloom/data_plan.h>. offload_plan.py checks what plans say. */
#include <polyloom/polyloom.h>

#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/api_set_checks.h"
#include "support/harness.h"

static const char rows_kernel[] = "function: void rows(int n, float A[n][9], const double B[n])\n"
                                  "statements: {'S[i, j]': 'A[4 * i][j + 2] = B[i + 1];'}\n"
                                  "schedule:\n"
                                  "  domain: '{ S[i, j] : 0 <= i < 3 and 0 <= j < 5 }'\n"
                                  "  child: {schedule: '{ S[i, j] -> [floor(i/2), i + j, j] }'}\n";

static const char table_kernel[] = "function: void table(int n, long **T, int *D)\n"
                                   "arrays: {'T[n][2]': host, D: device}\n"
                                   "statements: {'S[i]': 'T[i][1] += D[i];'}\n"
                                   "schedule: {domain: '[n] -> { S[i] : 0 <= i < n }'}\n";

static loom_data_plan *plan_of(loom_ctx *ctx, const char *text)
{
    loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), "k");
    loom_data_plan *plan = loom_kernel_get_data_plan(kernel);
    loom_kernel_free(kernel);
    return plan;
}

/* Takes expr. */
static void assert_c(loom_ast_expr *expr, const char *expected)
{
    char *text = loom_ast_expr_to_C_str(expr);
    ck_assert_pstr_eq(text, expected);
    free(text);
    loom_ast_expr_free(expr);
}

TEST(describes_each_array_of_appended_plans)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_data_plan *first = plan_of(ctx, rows_kernel);
    loom_data_plan *plan =
        loom_data_plan_append(loom_data_plan_copy(first), plan_of(ctx, table_kernel));
    ck_assert_int_eq(loom_data_plan_size(first), 2);
    loom_data_plan_free(first);

    static const struct {
        const char *kernel, *name, *type, *begin;
        enum loom_map_type map_type;
        int flags, rank;
    } arrays[] = {{"rows", "A", "float [n][9]", "&A[0][0]", loom_map_from, 0, 2},
                  {"rows", "B", "const double [n]", "&B[1]", loom_map_to, loom_array_contiguous, 1},
                  {"table", "T", "long **", "&T[0]", loom_map_tofrom, loom_array_attach, 2},
                  {"table", "D", "int *", "&D[0]", loom_map_none,
                   loom_array_contiguous | loom_array_device_pointer, 1}};
    ck_assert_int_eq(loom_data_plan_size(plan), 4);
    for (int i = 0; i < 4; i++) {
        ck_assert_str_eq(loom_data_plan_get_text(plan, i, loom_array_kernel), arrays[i].kernel);
        ck_assert_str_eq(loom_data_plan_get_text(plan, i, loom_array_declared_type),
                         arrays[i].type);
        ck_assert_int_eq(loom_data_plan_get_map_type(plan, i), arrays[i].map_type);
        ck_assert_int_eq(loom_data_plan_get_flags(plan, i), arrays[i].flags);
        ck_assert_int_eq(loom_data_plan_get_rank(plan, i), arrays[i].rank);
        assert_c(loom_data_plan_get_value(plan, i, loom_array_base), arrays[i].name);
        assert_c(loom_data_plan_get_value(plan, i, loom_array_begin), arrays[i].begin);
    }
    static const char *const bounds[] = {"0", "8", "3", "4", "n"};
    for (int which = loom_bound_offset; which <= loom_bound_extent; which++)
        assert_c(loom_data_plan_get_bound(plan, 0, 0, (enum loom_bound)which), bounds[which]);
    assert_c(loom_data_plan_get_value(plan, 0, loom_array_size), "324");
    assert_c(loom_data_plan_get_value(plan, 0, loom_array_bytes_from), "60");
    loom_data_plan_free(plan);
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_none);
    loom_ctx_free(ctx);
}

TEST(refuses_what_is_not_in_the_plan)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_data_plan *plan = plan_of(ctx, rows_kernel);
    ck_assert_int_eq(loom_data_plan_get_map_type(plan, 2), loom_map_error);
    assert_error(ctx, loom_error_invalid, "there is no array 2");
    ck_assert_ptr_null(loom_data_plan_get_bound(plan, 1, 1, loom_bound_count));
    assert_error(ctx, loom_error_invalid, "there is no dimension 1");
    ck_assert_ptr_null(loom_data_plan_get_text(plan, -1, loom_array_name));
    assert_error(ctx, loom_error_invalid, "there is no array -1");
    ck_assert_ptr_null(loom_data_plan_to_json(loom_data_plan_append(plan, plan_of(ctx, "?"))));
    ck_assert_int_eq(loom_data_plan_size(NULL), -1);
    ck_assert_ptr_null(ctx->newest);
    loom_ctx_free(ctx);
}

static char *write_output(loom_ctx *ctx, int which)
{
    const char *text = which % 2 ? table_kernel : rows_kernel;
    if (which < 2) {
        loom_data_plan *plan = plan_of(ctx, text);
        char *json = loom_data_plan_to_json(plan);
        loom_data_plan_free(plan);
        return json;
    }
    loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), "k");
    char *source = loom_kernel_to_source(kernel, loom_target_openacc, 0);
    loom_kernel_free(kernel);
    return source;
}

TEST_RANGE(survives_each_failed_allocation, 0, 4)
{
    for (uint64_t n = 1, is_reached = 1; is_reached; n++) {
        loom_ctx *ctx = loom_ctx_alloc();
        ctx->failing_allocation = n;
        char *text = write_output(ctx, _i);
        is_reached = ctx->failing_allocation == 0;
        ck_assert_int_eq(loom_ctx_last_error(ctx), text ? loom_error_none : loom_error_alloc);
        ck_assert(text || is_reached);
        ck_assert_ptr_null(ctx->newest);
        free(text);
        loom_ctx_free(ctx);
    }
}
