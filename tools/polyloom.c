/* The driver: works on the inputs side by side, and writes nothing unless all of them succeed. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "arguments.h"
#include "files.h"
#include "translate.h"

enum { MAX_THREADS = 256, STACK_BYTES = 8 << 20 };

struct work {
    const struct arguments *arguments;
    atomic_size_t next;
    char **outputs, **messages; /* one for each input */
    struct side_file side;
};

static void *work_through(void *data)
{
    struct work *work = data;
    for (size_t i = work->next++; i < work->arguments->n_files; i = work->next++) {
        size_t length = 0;
        FILE *messages = open_memstream(&work->messages[i], &length);
        if (!messages)
            continue;
        work->outputs[i] =
            translate(work->arguments, work->arguments->files[i], messages, &work->side);
        fclose(messages);
    }
    return NULL;
}

static void work_in_parallel(struct work *work)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t wanted = work->arguments->threads;
    if (!wanted)
        wanted = cores > 0 ? (uint64_t)cores : 1;

    /* This thread works too, so the work gets done even if no other can start. */
    pthread_t threads[MAX_THREADS];
    size_t n = 0;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (n + 1 < wanted && n + 1 < work->arguments->n_files && n < MAX_THREADS &&
               pthread_create(&threads[n], &attributes, work_through, work) == 0)
            n++;
        pthread_attr_destroy(&attributes);
    }
    work_through(work);
    while (n > 0)
        pthread_join(threads[--n], NULL);
}

static bool run(const struct arguments *arguments)
{
    const size_t n = arguments->n_files;
    char **texts = calloc(2 * n, sizeof *texts);
    if (!texts) {
        fputs("polyloom: out of memory\n", stderr);
        return false;
    }
    struct work work = {.arguments = arguments, .outputs = texts, .messages = texts + n};
    work_in_parallel(&work);

    bool done = true;
    for (size_t i = 0; i < n; i++) {
        fputs(work.messages[i] ? work.messages[i] : "polyloom: out of memory\n", stderr);
        done &= work.outputs[i] != NULL;
    }
    done =
        done && write_output(arguments->output, (const char *const *)work.outputs, n, &work.side);
    free(work.side.bytes);
    for (size_t i = 0; i < 2 * n; i++)
        free(texts[i]);
    free(texts);
    return done;
}

int main(int argc, char **argv)
{
    /* A file size limit then makes the write fail, which removes the unfinished file. */
    signal(SIGXFSZ, SIG_IGN);
    struct arguments arguments;
    int status = EXIT_FAILURE;
    if (read_arguments(argc, argv, &arguments, &status))
        status = run(&arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
    free(arguments.parameters);
    free((void *)arguments.c.compiler);
    free(arguments.c.device_file);
    return status;
}
