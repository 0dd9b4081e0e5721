/*
 * Reads lines "KERNEL ROUNDS SIZE...". In each round, runs every variant of the kernel on the same
 * data and compares the bytes with those of the first. Prints each variant's best CPU time and
 * best elapsed time.
 */
#include "kernel_runner.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct data {
    size_t n, bytes[MAX_ARRAYS];
    void *initial[MAX_ARRAYS], *expected[MAX_ARRAYS], *actual[MAX_ARRAYS];
};

struct times {
    double cpu, elapsed;
};

static _Noreturn void fail(const char *line, const char *cause)
{
    fprintf(stderr, "%s: %s\n", line, cause);
    exit(EXIT_FAILURE);
}

/* Of the exact size, so that a sanitizer sees every access outside. */
static void *allocate(size_t bytes)
{
    void *memory = NULL;
    if (posix_memalign(&memory, 64, bytes) != 0)
        fail("kernel_runner", "out of memory");
    return memory;
}

/* Positive values. A square matrix of reals gets a dominant diagonal, so that it factorizes. */
static void fill(void *array, const struct shape *shape, size_t count, uint64_t state)
{
    const size_t side = (size_t)shape->extents[0];
    const int is_square = shape->rank == 2 && shape->extents[0] == shape->extents[1];
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const int integer = 1 + (int)((state >> 33) % 1000);
        const double real =
            integer / 1001.0 + (is_square && i % (side + 1) == 0 ? (double)side : 0);
        if (shape->element == ELEMENT_int)
            ((int *)array)[i] = integer;
        else if (shape->element == ELEMENT_long)
            ((long *)array)[i] = integer;
        else if (shape->element == ELEMENT_float)
            ((float *)array)[i] = (float)real;
        else
            ((double *)array)[i] = real;
    }
}

static struct data make_data(const struct kernel *kernel, const long *sizes)
{
    static const size_t widths[] = {sizeof(int), sizeof(long), sizeof(float), sizeof(double)};
    struct shape shapes[MAX_ARRAYS] = {0};
    kernel->describe(sizes, shapes);
    struct data data = {0};
    for (size_t a = 0; a < MAX_ARRAYS && shapes[a].rank; a = ++data.n) {
        size_t count = 1;
        for (size_t k = 0; k < shapes[a].rank; k++)
            count *= shapes[a].extents[k] > 0 ? (size_t)shapes[a].extents[k] : 0;
        data.bytes[a] = count * widths[shapes[a].element];
        data.initial[a] = allocate(data.bytes[a]);
        data.expected[a] = allocate(data.bytes[a]);
        data.actual[a] = allocate(data.bytes[a]);
        fill(data.initial[a], &shapes[a], count, a);
    }
    return data;
}

static double now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The CPU time is this thread's, since those of OpenMP may still spin after their own turn. */
static void run_variant(const struct kernel *kernel, int variant, const long *sizes,
                        const struct data *data, struct times *best)
{
    for (size_t a = 0; a < data->n; a++)
        memcpy(data->actual[a], data->initial[a], data->bytes[a]);
    const struct times start = {now(CLOCK_THREAD_CPUTIME_ID), now(CLOCK_MONOTONIC)};
    kernel->call(variant, sizes, data->actual);
    best->cpu = fmin(best->cpu, now(CLOCK_THREAD_CPUTIME_ID) - start.cpu);
    best->elapsed = fmin(best->elapsed, now(CLOCK_MONOTONIC) - start.elapsed);
}

static void run(const char *line, const struct kernel *kernel, long rounds, const long *sizes)
{
    const struct data data = make_data(kernel, sizes);
    struct times *best = allocate((size_t)kernel->n_variants * sizeof *best);
    for (int variant = 0; variant < kernel->n_variants; variant++)
        best[variant] = (struct times){INFINITY, INFINITY};
    for (long turn = 0; turn < rounds * kernel->n_variants; turn++) {
        const int variant = (int)(turn % kernel->n_variants);
        run_variant(kernel, variant, sizes, &data, &best[variant]);
        for (size_t a = 0; a < data.n; a++) {
            if (turn == 0)
                memcpy(data.expected[a], data.actual[a], data.bytes[a]);
            if (memcmp(data.expected[a], data.actual[a], data.bytes[a]) == 0)
                continue;
            char cause[80];
            snprintf(cause, sizeof cause, "variant %d differs from the reference in array %zu",
                     variant, a);
            fail(line, cause);
        }
    }
    for (int variant = 0; variant < kernel->n_variants; variant++)
        printf("%.9f %.9f ", best[variant].cpu, best[variant].elapsed);
    putchar('\n');
    free(best);
    for (size_t a = 0; a < data.n; a++) {
        free(data.initial[a]);
        free(data.expected[a]);
        free(data.actual[a]);
    }
}

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        const size_t length = strcspn(line, " ");
        const struct kernel *kernel = kernels;
        while (kernel->name && (strncmp(kernel->name, line, length) != 0 || kernel->name[length]))
            kernel++;
        if (!kernel->name)
            fail(line, "there is no such kernel");
        char *rest = line + length;
        const long rounds = strtol(rest, &rest, 10);
        long sizes[MAX_SIZES];
        for (size_t k = 0; k < MAX_SIZES; k++)
            sizes[k] = strtol(rest, &rest, 10);
        run(line, kernel, rounds, sizes);
    }
    return EXIT_SUCCESS;
}
