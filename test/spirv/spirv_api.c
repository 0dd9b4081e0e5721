/* Target descriptions, the module builder, and failures on the way to a program. */
#include <polyloom/device.h>

#include <stdlib.h>
#include <string.h>

#include "emit/spirv/function.h"
#include "support/harness.h"

static const struct {
    const char *triple;
    int properties[loom_spirv_is_embedded + 1];
} triples[] = {{"spirv-unknown-vulkan", {0, 0, 32, 10, 10, 0}},
               {"spirv-unknown-vulkan1.1-compute", {0, 0, 32, 13, 11, 0}},
               {"spirv1.4--vulkan", {0, 0, 32, 14, 12, 0}},
               {"spirvv1.2-amd-vulkan1.3", {0, 0, 32, 12, 13, 0}},
               {"spirv64-unknown-vulkan", {0, 1, 64, 15, 12, 0}},
               {"spirv64-unknown-unknown", {1, 1, 64, 10, 12, 0}},
               {"spirv64v1.1-unknown-opencl-full", {1, 1, 64, 11, 22, 0}},
               {"spirv32v1.6-unknown-opencl", {1, 1, 32, 16, 30, 0}},
               {"spirv32-unknown-opencl2.0-embedded", {1, 1, 32, 10, 20, 1}}};

TEST_RANGE(reads_triple, 0, sizeof triples / sizeof *triples)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_spirv_target *target = loom_spirv_target_from_triple(ctx, triples[_i].triple);
    for (int k = 0; k <= loom_spirv_is_embedded; k++)
        ck_assert_int_eq(loom_spirv_target_get(target, (enum loom_spirv_property)k),
                         triples[_i].properties[k]);
    loom_spirv_target_free(target);
    loom_ctx_free(ctx);
}

static const char *const mistakes[][2] = {{"", "must start"},
                                          {"spirv16-a-opencl", "must start"},
                                          {"spirv64v-a-opencl", "must start"},
                                          {"spirv1.7-a-vulkan", "from 1.0 to 1.6"},
                                          {"spirv-vulkan", "third part"},
                                          {"spirv-a-vulkan1.12", "must end"},
                                          {"spirv-a-vulkan-embedded", "must end"},
                                          {"spirv-a-vulkan2.0", "from 1.0 to 1.4"},
                                          {"spirv1.4-a-vulkan1.1", "later SPIR-V"},
                                          {"spirv64-a-vulkan1.1", "needs Vulkan 1.2"},
                                          {"spirv32-a-vulkan", "32-bit pointers"},
                                          {"spirv-a-opencl", "logical addressing"},
                                          {"spirv64-a-opencl1.1", "other than 1.2"},
                                          {NULL, "NULL"}};

TEST_RANGE(refuses_triple, 0, sizeof mistakes / sizeof *mistakes)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(loom_spirv_target_from_triple(ctx, mistakes[_i][0]));
    ck_assert_ptr_nonnull(strstr(loom_ctx_last_error_msg(ctx), mistakes[_i][1]));
    loom_ctx_free(ctx);
}

TEST(answers_what_may_be_used)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_spirv_target *usual = loom_spirv_target_from_triple(ctx, "spirv-unknown-vulkan1.1");
    loom_spirv_target *other = loom_spirv_target_set_allowed(
        loom_spirv_target_copy(usual), loom_spirv_capability, " Int64Atomics, Float64,");
    other = loom_spirv_target_set_allowed(other, loom_spirv_extension, "SPV_KHR_float_controls");
    const struct {
        const char *name;
        enum loom_spirv_feature kind;
        bool by_usual, by_other;
    } features[] = {{"Int64", loom_spirv_capability, true, false},
                    {"Float64", loom_spirv_capability, true, true},
                    {"Shader", loom_spirv_capability, true, true},
                    {"Kernel", loom_spirv_capability, false, false},
                    {"", loom_spirv_capability, false, false},
                    {"SPV_KHR_float_controls", loom_spirv_extension, false, true},
                    {"GLSL.std.450", loom_spirv_instruction_set, true, true},
                    {"OpenCL.std", loom_spirv_instruction_set, false, false}};
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        ck_assert_int_eq(loom_spirv_target_allows(usual, features[i].kind, features[i].name),
                         features[i].by_usual);
        ck_assert_int_eq(loom_spirv_target_allows(other, features[i].kind, features[i].name),
                         features[i].by_other);
    }
    ck_assert_int_eq(loom_spirv_target_allows_version(usual, 13), loom_bool_true);
    ck_assert_int_eq(loom_spirv_target_allows_version(usual, 14), loom_bool_false);
    ck_assert_ptr_null(loom_spirv_target_set_allowed(other, loom_spirv_instruction_set, ""));
    loom_spirv_target_free(usual);
    ck_assert_ptr_null(ctx->newest);
    loom_ctx_free(ctx);
}

static size_t count_instructions(struct words module, SpvOp op)
{
    size_t n = 0;
    for (size_t i = 5; i < module.n; i += module.at[i] >> SpvWordCountShift)
        n += (module.at[i] & SpvOpCodeMask) == op;
    return n;
}

static void build_types(loom_ctx *ctx, void *target)
{
    struct module m = module_start(ctx, target);
    const spirv_id narrow = module_number_type(&m, SpvOpTypeInt, 32);
    const spirv_id wide = module_number_type(&m, SpvOpTypeFloat, 64);
    const spirv_id input = module_pointer(&m, SpvStorageClassInput, narrow);
    ck_assert_uint_eq(module_pointer(&m, SpvStorageClassInput, narrow), input);
    ck_assert_uint_ne(module_pointer(&m, SpvStorageClassUniform, narrow), input);

    const struct key plain = {.op = SpvOpTypeRuntimeArray, .operands = WORDS(wide)};
    struct key laid_out = plain;
    laid_out.layout.stride = 8;
    const spirv_id array = module_add(&m, plain);
    ck_assert_uint_eq(module_find(&m, laid_out), 0);
    ck_assert_uint_ne(module_add(&m, laid_out), array);

    const spirv_id first = module_constant(&m, narrow, 0);
    for (uint32_t i = 0; i < 4000; i++)
        ck_assert_uint_eq(module_constant(&m, narrow, i % 2000), first + i % 2000);
    ck_assert_uint_eq(module_constant(&m, narrow, UINT64_C(1) << 32), first);
    struct words words = module_finish(&m);
    ck_assert_uint_eq(count_instructions(words, SpvOpCapability), 2);
    ck_assert_uint_eq(count_instructions(words, SpvOpDecorate), 1);

    module_erase(&m, module_find(&m, laid_out));
    ck_assert_uint_eq(module_find(&m, plain), array);
    module_erase(&m, array);
    module_erase(&m, wide);
    module_erase(&m, first);
    words = module_finish(&m);
    ck_assert_uint_eq(count_instructions(words, SpvOpCapability), 1);
    ck_assert_uint_eq(count_instructions(words, SpvOpDecorate), 0);
    ck_assert_uint_eq(count_instructions(words, SpvOpConstant), 1999);
}

static void build_values(loom_ctx *ctx, void *target)
{
    struct module m = module_start(ctx, target);
    const spirv_id type = module_number_type(&m, SpvOpTypeInt, 32);
    const spirv_id one = module_constant(&m, type, 1);
    struct spirv_function f = function_start(&m);
    struct spirv_function g = function_start(&m);
    const spirv_id sum = function_value(&f, SpvOpIAdd, type, WORDS(one, one));
    ck_assert_uint_ne(function_value(&g, SpvOpIAdd, type, WORDS(one, one)), sum);

    const spirv_id truth = module_type(&m, SpvOpTypeBool, NO_WORDS);
    struct selection selection =
        selection_open(&f, function_value(&f, SpvOpIEqual, truth, WORDS(one, sum)), true);
    ck_assert_uint_eq(function_value(&f, SpvOpIAdd, type, WORDS(one, one)), sum);
    const spirv_id first = function_value(&f, SpvOpIMul, type, WORDS(sum, sum));
    selection_else(&f, &selection);
    const spirv_id second = function_value(&f, SpvOpIMul, type, WORDS(sum, sum));
    ck_assert_uint_gt(second, first);
    selection_close(&f, &selection);
    ck_assert_uint_gt(function_value(&f, SpvOpIMul, type, WORDS(sum, sum)), second);
}

TEST_RANGE(builder_makes_each_thing_once, 0, 2)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_spirv_target *target = loom_spirv_target_from_triple(ctx, "spirv-unknown-vulkan");
    ck_assert(ctx_try(ctx, _i ? build_values : build_types, target));
    loom_spirv_target_free(target);
    loom_ctx_free(ctx);
}

TEST(survives_failed_allocations)
{
    static const char text[] =
        "function: void f(int n, float A[n][n], float B[n][n][n])\n"
        "statements:\n"
        "  S[t, i, j]: B[t + 1][i][j] = A[i][j] * B[t][j][i];\n"
        "schedule:\n"
        "  domain: '[n] -> { S[t, i, j] : 0 <= t < 3 and 0 <= j <= i < n }'\n"
        "  child: {schedule: '{ S[t, i, j] -> [t, i, j] }'}\n";
    bool is_done = false;
    for (uint64_t failing = 1; !is_done; failing += 3) {
        loom_ctx *ctx = loom_ctx_alloc();
        loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), NULL);
        ck_assert_ptr_nonnull(kernel);
        if (failing % 2)
            kernel = loom_kernel_optimize_for_device(kernel);
        ctx->failing_allocation = failing;
        loom_spirv_target *target = loom_spirv_target_from_triple(ctx, "spirv64-unknown-opencl");
        loom_spirv_program *program = loom_kernel_to_spirv(kernel, target);
        loom_spirv_target_free(target);
        loom_kernel_free(kernel);
        char *source = loom_spirv_program_to_source(program);
        char *json = loom_spirv_program_to_json(program);
        size_t n_words = 1;
        const uint32_t *words = loom_spirv_program_get_words(program, &n_words);
        ck_assert(program ? words[0] == SpvMagicNumber : !words && !n_words);
        is_done = ctx->failing_allocation != 0;
        ck_assert(source && json ? failing > 1 : !is_done);
        ck_assert(is_done || loom_ctx_last_error(ctx) == loom_error_alloc);
        free(source);
        free(json);
        loom_spirv_program_free(program);
        ck_assert_ptr_null(ctx->newest);
        loom_ctx_free(ctx);
    }
}
