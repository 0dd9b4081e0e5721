/*
 * Calls the library as Pluto does, with no other header. It compiles as C and as C++.
 *
 * Usage: pluto_client FILE [STEP]...   where each step is two or three words:
 *   depths F,L,F,L...    the first and last depth of each statement
 *   omp NAME:STATEMENTS PRIVATE, vector NAME:STATEMENTS, jam NAME:STATEMENTS FACTOR
 *   exact NAME:STATEMENTS    prints, as a comment, what the filter finds
 */
#include "cloog/cloog.h"

enum { MAX_NUMBERS = 256 };

static int read_numbers(const char *text, int *numbers)
{
    int n = 0;
    for (char *end = NULL; *text && n < MAX_NUMBERS; text = end + (*end == ','))
        numbers[n++] = (int)strtol(text, &end, 10);
    return n;
}

static void set_depths(CloogOptions *options, const char *text)
{
    int numbers[MAX_NUMBERS] = {0};
    const size_t n = (size_t)read_numbers(text, numbers) / 2;
    options->fs = (int *)malloc((n + 1) * sizeof(int));
    options->ls = (int *)malloc((n + 1) * sizeof(int));
    assert(options->fs && options->ls);
    options->fs_ls_size = (int)n;
    for (size_t i = 0; i < n; i++) {
        options->fs[i] = numbers[2 * i];
        options->ls[i] = numbers[2 * i + 1];
    }
}

static void mark(struct clast_stmt *root, const char *step, char *which, const char *value)
{
    int numbers[MAX_NUMBERS];
    char *colon = strchr(which, ':');
    assert(colon);
    *colon = '\0';
    const int n = read_numbers(colon + 1, numbers);
    const ClastFilter filter = {which, numbers, n, strcmp(step, "exact") == 0 ? exact : subset};

    struct clast_for **loops = NULL;
    int *statements = NULL;
    int n_loops = 0, n_statements = 0;
    clast_filter(root, filter, &loops, &n_loops, &statements, &n_statements);
    printf("/* %s %s: %d loops, of statements", step, which, n_loops);
    for (int i = 0; i < n_statements; i++)
        printf(" %d", statements[i]);
    printf(" */\n");
    for (int i = 0; i < n_loops; i++) {
        assert(strcmp(loops[i]->iterator, which) == 0);
        if (strcmp(step, "omp") == 0) {
            loops[i]->parallel = CLAST_PARALLEL_NOT;
            loops[i]->parallel += CLAST_PARALLEL_OMP;
            loops[i]->private_vars = strdup(value);
        } else if (strcmp(step, "vector") == 0) {
            loops[i]->parallel += CLAST_PARALLEL_VEC;
        } else if (strcmp(step, "jam") == 0) {
            loops[i]->unroll_type += clast_unroll_and_jam;
            loops[i]->ufactor = (unsigned)strtoul(value, NULL, 10);
        }
    }
    free(loops);
    free(statements);
}

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 2;
    static char name[] = "a file of Pluto's";
    CloogState *state = cloog_state_malloc();
    CloogOptions *options = cloog_options_malloc(state);
    int at = 2;
    if (at + 1 < argc && strcmp(argv[at], "depths") == 0) {
        set_depths(options, argv[at + 1]);
        at += 2;
    }
    options->name = name;
    options->compilable = 0;
    options->esp = 1;
    options->strides = 1;
    options->quiet = 1;
    options->backtrack = 1;
    options->sh = 1;

    CloogInput *input = cloog_input_read(file, options);
    struct clast_stmt *root = cloog_clast_create_from_input(input, options);
    assert(root);
    for (; at + 1 < argc; at += 2) {
        const int has_value = strcmp(argv[at], "omp") == 0 || strcmp(argv[at], "jam") == 0;
        mark(root, argv[at], argv[at + 1], has_value && at + 2 < argc ? argv[at + 2] : "");
        at += has_value;
    }
    clast_unroll_jam(root);
    clast_pprint(stdout, root, 0, options);
    cloog_clast_free(root);
    cloog_options_free(options);
    cloog_state_free(state);
    return fclose(file) != 0;
}
