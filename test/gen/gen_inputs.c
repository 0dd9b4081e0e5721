/* The files in inputs/. A regression test is one more file there. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { BATCHES = 8 };

static bool is_invalid(const char *path)
{
    return strstr(path, "/test/inputs/invalid/") != NULL;
}

/* Calls check on every BATCHES-th file. */
static void each_input(int batch, void (*check)(const char *path, const char *text))
{
    glob_t files;

    ck_assert_int_eq(glob(SOURCE_DIR "/test/inputs/*/*", 0, NULL, &files), 0);
    for (size_t i = (size_t)batch; i < files.gl_pathc; i += BATCHES) {
        char *text = read_file(files.gl_pathv[i]);
        ck_assert_msg(text, "cannot read %s", files.gl_pathv[i]);
        check(files.gl_pathv[i], text);
        free(text);
    }
    globfree(&files);
}

/* The error of reading, validating and generating, as the driver does them. */
static enum loom_error verdict(const char *path, const char *text)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = NULL;
    loom_union_map *map = NULL, *options = NULL;
    loom_set *context = NULL;
    loom_stat status =
        loom_read_input(ctx, text, strlen(text), path, &tree, &map, &context, &options);

    if (status == loom_stat_ok)
        status =
            tree ? loom_schedule_validate(tree) : loom_schedule_map_validate(map, context, options);
    loom_ast_node *ast = status == loom_stat_ok ? generate_from_text(ctx, text) : NULL;
    const enum loom_error error = loom_ctx_last_error(ctx);
    ck_assert_msg(!ast == (error != loom_error_none), "%s: the result belies the error", path);
    loom_ast_node_free(ast);
    loom_schedule_free(tree);
    loom_union_map_free(map);
    loom_union_map_free(options);
    loom_set_free(context);
    loom_ctx_free(ctx);
    return error;
}

static void check_verdict(const char *path, const char *text)
{
    const enum loom_error error = verdict(path, text);
    const bool is_refused =
        error == loom_error_syntax || error == loom_error_invalid || error == loom_error_limit;

    ck_assert_msg(is_invalid(path) ? is_refused : error == loom_error_none, "%s: error %d", path,
                  error);
}

static void check_code(const char *path, const char *text)
{
    if (is_invalid(path))
        return;
    struct verification v = {.is_thorough = true};
    const char *fault = verify_text(&v, text);

    ck_assert_msg(!fault, "%s: %s", path, fault);
    ck_assert_msg(v.samples > 0, "%s: no values of the parameters were tried", path);
    texts_free(&v.texts);
}

TEST_RANGE(only_invalid_inputs_are_refused, 0, BATCHES)
{
    each_input(_i, check_verdict);
}

TEST_RANGE(code_agrees_with_enumeration, 0, BATCHES)
{
    each_input(_i, check_code);
}

TEST(random_inputs_are_not_refused)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        char *text = random_input(seed);
        ck_assert_msg(verdict("random", text) == loom_error_none, "seed %d", (int)seed);
        free(text);
    }
}
