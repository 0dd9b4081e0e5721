/* The functions of <cloog/cloog.h>, but for clast_unroll_jam. */
#include "generate.h"
#include "print.h"

struct cloogstate {
    char unused; /* each tree has a context of its own */
};

/* The options may change until the tree is made, and the order of ties with them. */
struct clooginput {
    char *text;
    size_t length;
    struct clast_stmt *tree;
};

CloogState *cloog_state_malloc(void)
{
    return calloc(1, sizeof(CloogState));
}

void cloog_state_free(CloogState *state)
{
    free(state);
}

CloogOptions *cloog_options_malloc(CloogState *state)
{
    CloogOptions *options = malloc(sizeof *options);
    if (options) {
        *options = default_options();
        options->state = state;
    }
    return options;
}

void cloog_options_free(CloogOptions *options)
{
    if (options) {
        free(options->fs);
        free(options->ls);
    }
    free(options);
}

void cloog_input_free(CloogInput *input)
{
    if (input) {
        tree_free(input->tree);
        free(input->text);
    }
    free(input);
}

CloogInput *cloog_input_read(FILE *file, CloogOptions *options)
{
    CloogInput *input = calloc(1, sizeof *input);
    if (!options || !input || !(input->tree = tree_open())) {
        free(input);
        return NULL;
    }
    size_t capacity = 0;
    const ssize_t length = file ? getdelim(&input->text, &capacity, '\0', file) : -1;
    if (length < 0 || ferror(file)) {
        tree_fail(input->tree, file && feof(file) ? "the input is empty; was the file rewound?"
                                                  : "the input cannot be read");
        return input;
    }
    input->length = (size_t)length;
    if (tree_read(input->tree, input->text, input->length, options))
        options->language =
            input->tree->scop->is_fortran ? CLOOG_LANGUAGE_FORTRAN : CLOOG_LANGUAGE_C;
    return input;
}

struct clast_stmt *cloog_clast_create_from_input(CloogInput *input, CloogOptions *options)
{
    if (!input)
        return NULL;
    struct clast_stmt *tree = input->tree;
    /* Pluto declares only the names of its scattering. */
    if (!options)
        tree_fail(tree, "the options are NULL");
    else if (!*tree->failure && tree_read(tree, input->text, input->length, options))
        tree_generate(tree, options, tree->scop->n_scattering == 0);
    input->tree = NULL;
    cloog_input_free(input);
    /* Pluto asserts that it has a tree, and would stop without a word of the cause. */
    return tree;
}

void cloog_clast_free(struct clast_stmt *root)
{
    tree_free(root);
}

struct found {
    struct clast_for **loops; /* NULL while they are only counted */
    int n;
};

static void add_loop(struct clast_for *loop, void *data)
{
    struct found *found = data;
    if (found->loops)
        found->loops[found->n] = loop;
    found->n++;
}

static int add_statements(const struct node *list, int *numbers, int n)
{
    for (; list; list = list->next) {
        int i = 0;
        while (i < n && numbers[i] != list->statement)
            i++;
        if (list->kind == NODE_CALL && i == n)
            numbers[n++] = list->statement;
        n = add_statements(list->body, numbers, n);
    }
    return n;
}

void clast_filter(struct clast_stmt *root, ClastFilter filter, struct clast_for ***loops,
                  int *n_loops, int **statements, int *n_statements)
{
    *loops = NULL;
    *statements = NULL;
    *n_loops = *n_statements = 0;
    if (!root || *root->failure)
        return;
    struct found found = {0};
    tree_filter(root->code, &filter, add_loop, &found);
    *loops = found.n ? calloc((size_t)found.n, sizeof(struct clast_for *)) : NULL;
    *statements = root->code ? calloc(root->scop->n_statements, sizeof(int)) : NULL;
    if ((found.n && !*loops) || (root->code && !*statements)) {
        tree_fail(root, "out of memory");
        return;
    }
    found = (struct found){*loops, 0};
    tree_filter(root->code, &filter, add_loop, &found);
    *n_loops = found.n;
    *n_statements = add_statements(root->code, *statements, 0);
}

/* Code that is silently missing would still compile. */
static void print_error(FILE *file, const char *cause)
{
    fputs("\n#error \"polyloom-cloog: ", file);
    for (cause = *cause ? cause : "out of memory"; *cause && *cause != '\n'; cause++)
        fputc(strchr("\"\\\r", *cause) ? '\'' : *cause, file);
    fputs("\"\n", file);
}

void clast_pprint(FILE *file, struct clast_stmt *root, int indent, CloogOptions *options)
{
    if (!root || *root->failure) {
        print_error(file, root ? root->failure : "");
        return;
    }
    const bool is_fortran =
        options ? options->language == CLOOG_LANGUAGE_FORTRAN : root->scop->is_fortran;
    if (!print_code(file, root, (struct style){is_fortran, true, indent}))
        print_error(file, "");
}
