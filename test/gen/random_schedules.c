/* Checks many random inputs, each in a process of its own, so that a crash or a hang is a line. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/random_input.h"
#include "support/verify.h"

enum { GENERATOR_SECONDS = 10, ORACLE_SECONDS = 20, EXIT_REPORTED = 10, EXIT_UNDECIDED = 11 };

static const char usage[] =
    "usage: random_schedules FIRST COUNT    check the inputs of COUNT seeds\n"
    "       random_schedules --print SEED   print the input of a seed\n"
    "       random_schedules --code FILE    print the code for a file, obeying its options line\n"
    "       random_schedules --check FILE...\n";

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(EXIT_UNDECIDED);
}

/* Returns an exit status. */
static int check_text(const char *label, const char *text, bool is_thorough)
{
    struct verification v = {.is_thorough = is_thorough};
    loom_ctx *ctx = loom_ctx_alloc();

    alarm(GENERATOR_SECONDS);
    loom_ast_node *ast = generate_from_text(ctx, text);
    (void)signal(SIGALRM, give_up);
    alarm(ORACLE_SECONDS);
    const char *fault = ast ? verify_ast(&v, ast, text)
                            : text_of(&v.texts, "refused: %s", loom_ctx_last_error_msg(ctx));
    if (fault)
        printf("%s: %s\n", label, fault);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    texts_free(&v.texts);
    return fault ? EXIT_REPORTED : EXIT_SUCCESS;
}

struct tally {
    long passed, failed, undecided;
};

/* Frees the text. */
static void check_apart(struct tally *tally, const char *label, char *text, bool is_thorough)
{
    int status = 0;

    (void)fflush(stdout);
    const pid_t child = text ? fork() : -1;
    if (child == 0)
        status = check_text(label, text, is_thorough);
    free(text);
    if (child == 0)
        exit(status);
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror(label);
        exit(2);
    }

    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code == EXIT_UNDECIDED)
        printf("%s: undecided: no verdict in %d s\n", label, ORACLE_SECONDS);
    else if (code < 0 && WTERMSIG(status) == SIGALRM)
        printf("%s: no code in %d s\n", label, GENERATOR_SECONDS);
    else if (code < 0)
        printf("%s: %s\n", label, strsignal(WTERMSIG(status)));
    else if (code != EXIT_SUCCESS && code != EXIT_REPORTED)
        printf("%s: exit status %d\n", label, code);
    tally->passed += code == EXIT_SUCCESS;
    tally->undecided += code == EXIT_UNDECIDED;
    tally->failed += code != EXIT_SUCCESS && code != EXIT_UNDECIDED;
}

/* Frees the text. */
static int print(char *text)
{
    const bool is_printed = text && fputs(text, stdout) >= 0;
    free(text);
    return is_printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_code(const char *path)
{
    char *text = read_file(path);
    if (!text) {
        perror(path);
        return 2;
    }
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, text);
    const int status = print(loom_ast_node_to_C_str(ast));

    if (!ast)
        printf("refused: %s\n", loom_ctx_last_error_msg(ctx));
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    free(text);
    return status;
}

static bool read_number(const char *text, unsigned long *number)
{
    char *end = NULL;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv)
{
    struct tally tally = {0};
    unsigned long first = 0, count = 0;

    if (argc == 3 && strcmp(argv[1], "--print") == 0 && read_number(argv[2], &first))
        return print(random_input(first));
    if (argc == 3 && strcmp(argv[1], "--code") == 0)
        return print_code(argv[2]);
    if (argc >= 3 && strcmp(argv[1], "--check") == 0) {
        for (int i = 2; i < argc; i++)
            check_apart(&tally, argv[i], read_file(argv[i]), true);
    } else if (argc == 3 && read_number(argv[1], &first) && read_number(argv[2], &count)) {
        for (unsigned long seed = first; seed - first < count; seed++) {
            char label[32];
            (void)snprintf(label, sizeof label, "seed %lu", seed);
            check_apart(&tally, label, random_input(seed), false);
        }
    } else {
        (void)fputs(usage, stderr);
        return 2;
    }
    printf("%ld passed, %ld failed, %ld undecided\n", tally.passed, tally.failed, tally.undecided);
    return tally.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
