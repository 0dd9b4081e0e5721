/*
 * One client, compiled against polyloom or (-DUSE_ISL) against isl.
 *
 *   client FILE SECONDS [ACCESS...]
 *
 * Repeats for SECONDS, then prints the best CPU time of generation alone, the best from text to
 * text, and the peak memory in KiB. Each ACCESS is a function of the statement instances, from
 * which a callback builds an expression at every leaf. Every repetition has a context of its
 * own, so nothing is carried between them.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/input.h"

#ifdef USE_ISL
#include <isl/aff.h>
#include <isl/ast_build.h>
#include <isl/map.h>
#include <isl/space.h>
#include <isl/union_map.h>

#define P(name) isl_##name
#define FUNCTION(name) isl_union_pw_multi_aff##name
#else
#include <polyloom/polyloom.h>

#define P(name) loom_##name
#define FUNCTION(name) loom_pw_aff##name
#endif

typedef P(ast_build) ast_build;
typedef P(ast_expr) ast_expr;
typedef P(ast_node) ast_node;
typedef FUNCTION() function;

enum { MAX_ACCESSES = 8 };

struct job {
    struct input input;
    int n_accesses;
    char **access_texts;
    function *accesses[MAX_ACCESSES];
};

static void require(const void *result)
{
    if (!result) {
        fputs("the library gave no result\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static void use_access(ast_expr *access)
{
    require(access);
    P(ast_expr_free)(access);
}

#ifdef USE_ISL
/* The calls that PPCG makes. */
static ast_node *build_accesses(ast_node *node, ast_build *build, void *user)
{
    const struct job *job = user;
    isl_map *schedule = isl_map_from_union_map(isl_ast_build_get_schedule(build));
    isl_pw_multi_aff *instance = isl_pw_multi_aff_from_map(isl_map_reverse(schedule));

    for (int i = 0; i < job->n_accesses; i++) {
        isl_space *space = isl_space_range(isl_pw_multi_aff_get_space(instance));
        space = isl_space_add_dims(isl_space_from_domain(space), isl_dim_out, 2);
        space = isl_space_set_tuple_name(space, isl_dim_out, "array");
        isl_pw_multi_aff *access =
            isl_union_pw_multi_aff_extract_pw_multi_aff(job->accesses[i], space);
        access = isl_pw_multi_aff_pullback_pw_multi_aff(access, isl_pw_multi_aff_copy(instance));
        use_access(isl_ast_build_access_from_pw_multi_aff(build, access));
    }
    isl_pw_multi_aff_free(instance);
    return node;
}
#else
static ast_node *build_accesses(ast_node *node, ast_build *build, void *user)
{
    const struct job *job = user;
    loom_pw_aff *instance = loom_ast_build_get_instance(build);

    for (int i = 0; i < job->n_accesses; i++) {
        loom_pw_aff *access =
            loom_pw_aff_pullback(loom_pw_aff_copy(job->accesses[i]), loom_pw_aff_copy(instance));
        use_access(loom_ast_build_access_from_pw_multi_aff(build, access));
    }
    loom_pw_aff_free(instance);
    return node;
}
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static ast_build *with_callback(ast_build *build, struct job *job)
{
    return job->n_accesses ? P(ast_build_set_at_each_domain)(build, build_accesses, job) : build;
}

/* Goes from text to text, and returns the time of generation alone. */
static double run(struct job *job)
{
    P(ctx) *ctx = P(ctx_alloc)();
    ast_build *build = NULL;
    ast_node *ast = NULL;
    double start = 0;

    P(options_set_ast_build_detect_min_max)(ctx, 1);
    for (int i = 0; i < job->n_accesses; i++)
        job->accesses[i] = FUNCTION(_read_from_str)(ctx, job->access_texts[i]);
    if (job->input.tree) {
        P(schedule) *schedule = P(schedule_read_from_str)(ctx, job->input.tree);

        start = now();
        build = with_callback(P(ast_build_alloc)(ctx), job);
        ast = P(ast_build_node_from_schedule)(build, schedule);
    } else {
        P(union_map) *schedule = P(union_map_read_from_str)(ctx, job->input.parts[0]);
        P(set) *context = P(set_read_from_str)(ctx, job->input.parts[1]);
        P(union_map) *options = P(union_map_read_from_str)(ctx, job->input.parts[2]);

        start = now();
        build = P(ast_build_set_options)(P(ast_build_from_context)(context), options);
        build = with_callback(build, job);
        ast = P(ast_build_node_from_schedule_map)(build, schedule);
    }
    const double seconds = now() - start;

    require(ast);
    free(P(ast_node_to_C_str)(ast));
    P(ast_node_free)(ast);
    P(ast_build_free)(build);
    for (int i = 0; i < job->n_accesses; i++)
        FUNCTION(_free)(job->accesses[i]);
    P(ctx_free)(ctx);
    return seconds;
}

/* Not from getrusage, whose peak includes that of the process before it became this program. */
static long peak_kib(void)
{
    static const char key[] = "VmHWM:";
    char *status = read_file("/proc/self/status");
    const char *line = status ? strstr(status, key) : NULL;
    const long kib = line ? strtol(line + strlen(key), NULL, 10) : 0;

    free(status);
    return kib;
}

int main(int argc, char **argv)
{
    char *text = argc >= 3 && argc - 3 <= MAX_ACCESSES ? read_file(argv[1]) : NULL;
    if (!text) {
        fputs("usage: client FILE SECONDS [ACCESS...]\n", stderr);
        return 2;
    }
    struct job job = {.input = input_split(text), .n_accesses = argc - 3, .access_texts = argv + 3};
    const double deadline = now() + strtod(argv[2], NULL);
    double best = INFINITY, best_whole = INFINITY;
    long peak = 0;

    do {
        const double start = now(), seconds = run(&job), whole = now() - start;
        best = seconds < best ? seconds : best;
        best_whole = whole < best_whole ? whole : best_whole;
        peak = peak ? peak : peak_kib();
    } while (now() < deadline);
    printf("%.9f %.9f %ld\n", best, best_whole, peak);
    input_free(&job.input);
    free(text);
    return EXIT_SUCCESS;
}
