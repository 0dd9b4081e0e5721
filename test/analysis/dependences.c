/* Dependences, private data and legality of random kernels, against their enumerated instances. */
#include <polyloom/polyloom.h>

#include <isl/ctx.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>

#include <stdlib.h>
#include <string.h>

#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/rng.h"
#include "support/texts.h"

enum {
    N_STATEMENTS = 3,
    SIDE = 3,
    N_INSTANCES = N_STATEMENTS * SIDE * SIDE,
    N_ARRAYS = 2,
    N_TIMES = 5
};
enum { ARRAY_SIZE = 32, ORIGIN = 12, NOBODY = -1 };

struct linear {
    int i, j, constant;
};

struct touch {
    int array;
    struct linear subscript;
};

struct order {
    struct linear times[N_STATEMENTS][N_TIMES];
};

/* Each statement writes its first touch, after it has read the other two. */
struct program {
    struct touch touches[N_STATEMENTS][3];
    struct order order;
};

/* An instance is SIDE * (SIDE * statement + i) + j. */
static int value_at(struct linear x, int instance)
{
    return x.i * (instance / SIDE % SIDE) + x.j * (instance % SIDE) + x.constant;
}

static int element_at(const struct program *program, int instance, int touch)
{
    const struct touch own = program->touches[instance / (SIDE * SIDE)][touch];
    return own.array * ARRAY_SIZE + value_at(own.subscript, instance);
}

static bool is_before(const struct order *order, int a, int b)
{
    for (int k = 0; k < N_TIMES; k++) {
        const int lead = value_at(order->times[b / (SIDE * SIDE)][k], b) -
                         value_at(order->times[a / (SIDE * SIDE)][k], a);
        if (lead != 0)
            return lead > 0;
    }
    return false;
}

static struct order random_order(struct rng *rng, int percent_plain)
{
    static const struct linear pairs[][2] = {{{1, 0, 0}, {0, 1, 0}},  {{0, 1, 0}, {1, 0, 0}},
                                             {{1, 0, 0}, {0, -1, 0}}, {{1, 1, 0}, {0, 1, 0}},
                                             {{-1, 0, 0}, {0, 1, 1}}, {{1, 0, 1}, {0, 1, 0}}};
    struct order order;
    const struct linear *common = rng_percent(rng, percent_plain) ? pairs[0] : RNG_PICK(rng, pairs);
    for (int s = 0, outer = 0, inner = 0; s < N_STATEMENTS; s++) {
        const struct linear *pair = rng_percent(rng, 85) ? common : RNG_PICK(rng, pairs);
        outer += rng_percent(rng, 20);
        inner += rng_percent(rng, 30);
        memcpy(order.times[s],
               (struct linear[]){{0, 0, outer}, pair[0], {0, 0, inner}, pair[1], {0, 0, s}},
               sizeof order.times[s]);
    }
    return order;
}

static struct program random_program(struct rng *rng)
{
    static const struct linear subscripts[] = {{0, 0, 0},  {0, 0, 0},  {0, 1, 0}, {0, 1, 0},
                                               {0, 1, -1}, {1, 0, 0},  {3, 1, 0}, {3, 1, 0},
                                               {3, 1, -2}, {1, -1, 0}, {0, 2, 0}};
    struct program program = {.order = random_order(rng, 70)};
    /* The third array is only read. Scratch data needs one subscript for all touches. */
    const struct linear usual[] = {RNG_PICK(rng, subscripts), RNG_PICK(rng, subscripts), {1, 1, 0}};
    for (int s = 0; s < N_STATEMENTS; s++)
        for (int k = 0; k < 3; k++) {
            struct touch *touch = &program.touches[s][k];
            touch->array =
                k > 0 && rng_percent(rng, s ? 40 : 85) ? N_ARRAYS : rng_below(rng, N_ARRAYS);
            touch->subscript =
                rng_percent(rng, 75) ? usual[touch->array] : RNG_PICK(rng, subscripts);
            touch->subscript.constant += ORIGIN;
        }
    return program;
}

static const char *linear_text(struct texts *texts, struct linear x)
{
    return text_of(texts, "%d * i + %d * j + %d", x.i, x.j, x.constant);
}

static const char *tree_text(struct texts *texts, const struct order *order)
{
    const char *band = "";
    for (int s = 0; s < N_STATEMENTS; s++) {
        const char *times = "";
        for (int k = 0; k < N_TIMES; k++)
            times = text_join(texts, times, ", ", linear_text(texts, order->times[s][k]));
        band = text_join(texts, band, "; ", text_of(texts, "S%d[i, j] -> [%s]", s, times));
    }
    return text_of(
        texts,
        "{domain: '{ S0[0:2, 0:2]; S1[0:2, 0:2]; S2[0:2, 0:2] }', child: {schedule: '{ %s }'}}",
        band);
}

static loom_kernel *kernel_of(loom_ctx *ctx, struct texts *texts, const struct program *program)
{
    const char *text = "function: void f(double A[32], double B[32], double C[32])\nstatements:\n";
    for (int s = 0; s < N_STATEMENTS; s++) {
        const struct touch *t = program->touches[s];
        text = text_of(texts, "%s  S%d[i, j]: %c[%s] = %c[%s] / %c[%s];\n", text, s,
                       'A' + t[0].array, linear_text(texts, t[0].subscript), 'A' + t[1].array,
                       linear_text(texts, t[1].subscript), 'A' + t[2].array,
                       linear_text(texts, t[2].subscript));
    }
    text = text_of(texts, "%sschedule: %s\n", text, tree_text(texts, &program->order));
    loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), NULL);
    ck_assert_msg(kernel, "%s", loom_ctx_last_error_msg(ctx));
    return kernel;
}

/* The instance that gives each read its value, and each element its last one. */
struct history {
    int sources[N_INSTANCES][2], last[(N_ARRAYS + 1) * ARRAY_SIZE];
};

static struct history history_of(const struct program *program, const struct order *order)
{
    int sequence[N_INSTANCES];
    for (int a = 0; a < N_INSTANCES; a++) {
        int position = 0;
        for (int b = 0; b < N_INSTANCES; b++)
            position += is_before(order, b, a);
        sequence[position] = a;
    }
    struct history history;
    for (int k = 0; k < COUNT(history.last); k++)
        history.last[k] = NOBODY;
    for (int t = 0; t < N_INSTANCES; t++) {
        for (int k = 0; k < 2; k++)
            history.sources[sequence[t]][k] = history.last[element_at(program, sequence[t], 1 + k)];
        history.last[element_at(program, sequence[t], 0)] = sequence[t];
    }
    return history;
}

static bool reads(const struct program *program, int reader, int writer)
{
    const int element = element_at(program, writer, 0);
    return element == element_at(program, reader, 1) || element == element_at(program, reader, 2);
}

static bool depends(const struct program *program, const struct history *history, unsigned kind,
                    int a, int b)
{
    if (kind == loom_dependence_value)
        return history->sources[b][0] == a || history->sources[b][1] == a;
    if (!is_before(&program->order, a, b))
        return false;
    if (kind == loom_dependence_output)
        return element_at(program, a, 0) == element_at(program, b, 0);
    return kind == loom_dependence_flow ? reads(program, b, a) : reads(program, a, b);
}

static isl_stat note_pair(isl_point *point, void *pairs)
{
    isl_space *space = isl_space_unwrap(isl_point_get_space(point));
    int ends[] = {isl_space_get_tuple_name(space, isl_dim_in)[1] - '0',
                  isl_space_get_tuple_name(space, isl_dim_out)[1] - '0'};
    for (int k = 0; k < 4; k++) {
        isl_val *value = isl_point_get_coordinate_val(point, isl_dim_set, k);
        ends[k / 2] = SIDE * ends[k / 2] + (int)isl_val_get_num_si(value);
        isl_val_free(value);
    }
    ((bool *)pairs)[ends[0] * N_INSTANCES + ends[1]] = true;
    isl_space_free(space);
    isl_point_free(point);
    return isl_stat_ok;
}

static void list_pairs(loom_union_map *map, bool *pairs)
{
    isl_ctx *isl = isl_ctx_alloc();
    char *text = loom_union_map_to_str(map);
    isl_union_set *points = isl_union_map_wrap(isl_union_map_read_from_str(isl, text));
    ck_assert_int_eq(isl_union_set_foreach_point(points, note_pair, pairs), isl_stat_ok);
    isl_union_set_free(points);
    isl_ctx_free(isl);
    free(text);
    loom_union_map_free(map);
}

static int private_depth_of(const struct program *program, const struct history *history, int array)
{
    int depth = 0;
    for (int s = 0; s < N_STATEMENTS; s++)
        depth = program->touches[s][0].array == array ? N_TIMES : depth;
    for (int i = 0; i < 2 * N_INSTANCES; i++) {
        const int reader = i / 2;
        const int writer = history->sources[reader][i % 2];
        if (program->touches[reader / (SIDE * SIDE)][1 + i % 2].array != array)
            continue;
        int tied = 0;
        while (writer != NOBODY && tied < depth &&
               value_at(program->order.times[reader / (SIDE * SIDE)][tied], reader) ==
                   value_at(program->order.times[writer / (SIDE * SIDE)][tied], writer))
            tied++;
        depth = tied;
    }
    return depth;
}

TEST_RANGE(dependences_and_private_data_are_exact, 0, 40)
{
    struct texts texts = {0};
    struct rng rng = {(uint64_t)_i};
    loom_ctx *ctx = loom_ctx_alloc();
    const struct program program = random_program(&rng);
    const struct history history = history_of(&program, &program.order);
    loom_kernel *kernel = kernel_of(ctx, &texts, &program);
    for (unsigned kind = loom_dependence_flow; kind <= loom_dependence_value; kind *= 2) {
        bool found[N_INSTANCES * N_INSTANCES] = {0};
        list_pairs(loom_kernel_get_dependences(kernel, kind), found);
        for (int i = 0; i < N_INSTANCES * N_INSTANCES; i++)
            if (found[i] != depends(&program, &history, kind, i / N_INSTANCES, i % N_INSTANCES))
                ck_abort_msg("kind %u: instances %d and %d", kind, i / N_INSTANCES,
                             i % N_INSTANCES);
    }
    ck_assert_int_eq(loom_kernel_get_private_depth(kernel, "A"),
                     private_depth_of(&program, &history, 0));
    ck_assert_int_eq(loom_kernel_get_private_depth(kernel, "B"),
                     private_depth_of(&program, &history, 1));
    loom_kernel_free(kernel);
    texts_free(&texts);
    finish_ctx(ctx);
}

static bool keeps_conflicts(const struct program *program, const struct order *order)
{
    for (int i = 0; i < N_INSTANCES * N_INSTANCES; i++)
        for (unsigned kind = loom_dependence_flow; kind <= loom_dependence_output; kind *= 2)
            if (depends(program, NULL, kind, i / N_INSTANCES, i % N_INSTANCES) &&
                !is_before(order, i / N_INSTANCES, i % N_INSTANCES))
                return false;
    return true;
}

TEST(a_schedule_is_legal_just_if_each_value_has_the_same_source)
{
    int n_refused = 0;
    int n_plainly_legal = 0;
    int n_legal_by_values = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct texts texts = {0};
        struct rng rng = {seed};
        loom_ctx *ctx = loom_ctx_alloc();
        const struct program program = random_program(&rng);
        const struct order order = random_order(&rng, 30);
        const struct history before = history_of(&program, &program.order);
        const struct history after = history_of(&program, &order);
        const bool is_legal = memcmp(&before, &after, sizeof before) == 0;
        loom_kernel *kernel =
            loom_kernel_set_schedule(kernel_of(ctx, &texts, &program),
                                     loom_schedule_read_from_str(ctx, tree_text(&texts, &order)));
        ck_assert_msg((kernel != NULL) == is_legal, "seed %d", (int)seed);
        if (!kernel)
            assert_error(ctx, loom_error_invalid, "would reverse a dependence: S");
        ++*(!is_legal                           ? &n_refused
            : keeps_conflicts(&program, &order) ? &n_plainly_legal
                                                : &n_legal_by_values);
        loom_kernel_free(kernel);
        texts_free(&texts);
        finish_ctx(ctx);
    }
    ck_assert(n_refused > 0 && n_plainly_legal > 0 && n_legal_by_values > 0);
}

static loom_kernel *loop_of(loom_ctx *ctx, struct texts *texts, const char *body)
{
    const char *text = text_of(texts,
                               "function: void f(int n, int I[n], const int J[n], long L[n], "
                               "double D[n], const double E[n])\n"
                               "statements:\n  S[i]: \"%s\"\nschedule: {domain: '[n] -> { S[0:n-1] "
                               "}', child: {schedule: '{ S[i] -> [i] }'}}",
                               body);
    return loom_kernel_read(ctx, text, strlen(text), NULL);
}

enum verdict { NEVER, ALWAYS, IF_REASSOCIATED };

static const struct {
    const char *body;
    enum verdict verdict;
} updates[] = {{"I[0] += J[i]", ALWAYS},
               {"I[0] -= J[i]", ALWAYS},
               {"I[0] *= J[i]", ALWAYS},
               {"L[0] = J[i] + L[0] - 3", ALWAYS},
               {"I[0] = I[0] + L[i]", ALWAYS},
               {"I[0] = J[i] > I[0] ? J[i] : I[0]", ALWAYS},
               {"L[0] = L[0] <= J[i] ? L[0] : J[i]", ALWAYS},
               {"D[0] += E[i] * E[i]", IF_REASSOCIATED},
               {"D[0] = fmax(E[i], D[0])", IF_REASSOCIATED},
               {"D[0] = D[0] < E[i] ? E[i] : D[0]", IF_REASSOCIATED},
               {"I[0] = J[i] - I[0]", NEVER},
               {"I[0] /= J[i]", NEVER},
               {"I[0] += E[i]", NEVER},
               {"I[0] = 2 * I[0] + J[i]", NEVER},
               {"I[0] = L[i] > I[0] ? L[i] : I[0]", NEVER},
               {"I[0] = J[i] > I[0] ? J[i] + 1 : I[0]", NEVER},
               {"L[0] = (int)L[0] + J[i]", NEVER},
               {"D[0] = (float)D[0] + E[i]", NEVER},
               {"I[0] += I[0] * J[i]", NEVER},
               {"I[0] += J[i]; I[0] *= 2", NEVER},
               {"I[0] += J[i]; L[i] = I[0]", NEVER}};

TEST_RANGE(only_reductions_may_be_reversed, 0, COUNT(updates))
{
    struct texts texts = {0};
    loom_ctx *ctx = loom_ctx_alloc();
    for (int reassociates = 0; reassociates < 2; reassociates++) {
        loom_kernel *kernel =
            loom_kernel_set_reassociate(loop_of(ctx, &texts, updates[_i].body), reassociates);
        ck_assert_ptr_nonnull(kernel);
        const bool is_allowed = updates[_i].verdict == ALWAYS ||
                                (updates[_i].verdict == IF_REASSOCIATED && reassociates);
        if (is_allowed)
            assert_map_is(
                loom_kernel_get_reductions(kernel),
                text_of(&texts, "[n] -> { S[i] -> %c[0] : 0 <= i < n }", updates[_i].body[0]));
        kernel = loom_kernel_transform(kernel, "reverse i", strlen("reverse i"), NULL);
        ck_assert_int_eq(kernel != NULL, is_allowed);
        if (!kernel)
            assert_error(ctx, loom_error_invalid, "1:1: reverse would reverse a dependence");
        loom_kernel_free(kernel);
    }
    texts_free(&texts);
    finish_ctx(ctx);
}

TEST(an_instance_may_not_run_twice)
{
    struct texts texts = {0};
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *twice =
        loom_schedule_read_from_str(ctx, "{domain: '[n] -> { S[0:n-1] }', child: {sequence: "
                                         "[{filter: '{ S[i] }'}, {filter: '{ S[3] }'}]}}");
    ck_assert_ptr_null(loom_kernel_set_schedule(loop_of(ctx, &texts, "D[i] += 1"), twice));
    assert_error(ctx, loom_error_invalid, "would run an instance of 'S' twice");
    texts_free(&texts);
    finish_ctx(ctx);
}

TEST(wrong_arguments_are_errors)
{
    struct texts texts = {0};
    loom_ctx *ctx = loom_ctx_alloc();
    loom_kernel *kernel = loop_of(ctx, &texts, "D[i] += 1");
    ck_assert_ptr_null(loom_kernel_get_dependences(kernel, 16));
    assert_error(ctx, loom_error_invalid, "16 is not a sum");
    ck_assert_int_eq(loom_kernel_get_private_depth(kernel, "X"), -1);
    assert_error(ctx, loom_error_invalid, "no variable 'X'");
    loom_kernel_free(kernel);
    texts_free(&texts);
    finish_ctx(ctx);
}
