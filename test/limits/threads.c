/*
 * Contexts side by side, and cancelling from another thread. It prints the code and the steps for
 * many inputs, so that the builds of different compilers can be compared.
 */
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/pipeline.h"
#include "support/random_input.h"
#include "support/workload.h"

enum { N_THREADS = 3, N_SEEDS = 300 };

static void require(bool holds, const char *claim)
{
    if (!holds) {
        (void)fprintf(stderr, "It is false that %s.\n", claim);
        abort();
    }
}

static void *write_report(void *unused)
{
    (void)unused;
    char *report = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&report, &length);
    loom_ctx *ctx = loom_ctx_alloc();
    for (int i = 0; i < N_SEEDS + N_WORKLOADS; i++) {
        char *text = i < N_SEEDS ? random_input((uint64_t)i) : NULL;
        char *code = text ? pipeline_code(ctx, text) : workload_run(ctx, i - N_SEEDS);
        require(code, "each input gives code");
        (void)fprintf(out, "// %d, %" PRIu64 " steps\n%s\n", i, loom_ctx_get_steps(ctx), code);
        loom_ctx_reset_steps(ctx);
        free(code);
        free(text);
    }
    loom_ctx_free(ctx);
    require(fclose(out) == 0, "the report is written");
    return report;
}

static void run_side_by_side(void)
{
    pthread_t threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++)
        require(pthread_create(&threads[i], NULL, write_report, NULL) == 0, "a thread starts");
    char *own = write_report(NULL);
    for (int i = 0; i < N_THREADS; i++) {
        void *other = NULL;
        pthread_join(threads[i], &other);
        require(strcmp(own, other) == 0, "all threads write the same bytes");
        free(other);
    }
    (void)fputs(own, stdout);
    free(own);
}

struct victim {
    loom_ctx *ctx;
    sem_t is_busy;
};

/* Only an error ends this. */
static void *work_for_ever(void *data)
{
    struct victim *victim = data;
    for (int round = 0;; round++) {
        char *text = workload_run(victim->ctx, round % N_WORKLOADS);
        if (round == 0)
            sem_post(&victim->is_busy);
        if (!text)
            return NULL;
        free(text);
    }
}

static void cancel_from_outside(void)
{
    struct victim victim = {.ctx = loom_ctx_alloc()};
    require(sem_init(&victim.is_busy, 0, 0) == 0, "there is a semaphore");
    for (int round = 0; round < 20; round++) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, work_for_ever, &victim) == 0, "a thread starts");
        sem_wait(&victim.is_busy);
        loom_ctx_cancel(victim.ctx);
        pthread_join(thread, NULL);
        require(loom_ctx_last_error(victim.ctx) == loom_error_cancelled, "the work is cancelled");
        loom_ctx_resume(victim.ctx);
        loom_ctx_reset_error(victim.ctx);
        char *text = workload_run(victim.ctx, round % N_WORKLOADS);
        require(text, "the context works again");
        free(text);
    }
    sem_destroy(&victim.is_busy);
    loom_ctx_free(victim.ctx);
}

int main(void)
{
    run_side_by_side();
    cancel_from_outside();
    return EXIT_SUCCESS;
}
