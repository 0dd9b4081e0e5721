#include "pragma.h"

#include "body.h"

enum pragma pragma_of(const struct node *node)
{
    if (node->kind != NODE_LOOP || !node->last)
        return PRAGMA_NONE;
    if (node->marks.parallel & (CLAST_PARALLEL_OMP | CLAST_PARALLEL_USER))
        return PRAGMA_PARALLEL;
    return node->marks.parallel & CLAST_PARALLEL_VEC ? PRAGMA_VECTOR : PRAGMA_NONE;
}

static bool assigns(const struct node *node, const void *name)
{
    if ((node->kind == NODE_LOOP || node->kind == NODE_ASSIGN) &&
        strcmp(node->marks.iterator, name) == 0)
        return true;
    if (strcmp(name, "lbp") == 0 || strcmp(name, "ubp") == 0)
        return pragma_of(node) == PRAGMA_PARALLEL;
    return (strcmp(name, "lbv") == 0 || strcmp(name, "ubv") == 0) &&
           pragma_of(node) == PRAGMA_VECTOR;
}

bool code_assigns(const struct node *list, const char *name)
{
    return nodes_contain(list, assigns, name);
}

/* The entry after word in a list. Pluto may leave out the comma after ubv, as in "ubvt3". */
static struct word next_entry(struct word word)
{
    static const char separators[] = ", \t";
    if (!word.at)
        return word;
    word.at += word.length;
    word.at += strspn(word.at, separators);
    word.length = strcspn(word.at, separators);
    if (strncmp(word.at, "ubvt", 4) == 0 && word.length > 4 &&
        strspn(word.at + 4, "0123456789") == word.length - 4)
        word.length = 3;
    return word.length > 0 ? word : (struct word){0};
}

static bool lists(const struct node *node, const void *name)
{
    if (pragma_of(node) != PRAGMA_PARALLEL)
        return false;
    for (struct word word = {node->marks.private_vars, 0}; (word = next_entry(word)).at;)
        if (word_is(word, name, false))
            return true;
    return false;
}

bool code_lists(const struct node *list, const char *name)
{
    return nodes_contain(list, lists, name);
}

struct clause {
    FILE *out;
    bool is_open;
};

static void add_private(struct clause *clause, struct word word)
{
    fprintf(clause->out, "%s%.*s", clause->is_open ? "," : " private(", (int)word.length, word.at);
    clause->is_open = true;
}

/* Threads that shared a variable of the inner loops would disturb each other. */
static void add_if_missing(struct clause *clause, const struct node *loop, const char *name)
{
    if (code_assigns(loop->body, name) && !lists(loop, name))
        add_private(clause, (struct word){name, strlen(name)});
}

/* Such a name stands for a parameter or for the statements' data, which must stay shared. */
static bool is_renamed(const struct clast_stmt *tree, struct word word)
{
    for (size_t k = 0; k < tree->scop->n_scattering; k++)
        if (word_is(word, tree->scop->dimensions[k], false))
            return tree->variables[k].is_local;
    return false;
}

void print_directive(FILE *out, const struct clast_stmt *tree, const struct node *loop,
                     bool is_fortran)
{
    const struct clast_for *marks = &loop->marks;
    const char *directive = is_fortran ? "omp parallel do" : "omp parallel for";
    if (marks->parallel & CLAST_PARALLEL_USER && marks->user_directive)
        directive = marks->user_directive;
    fputs(directive, out);

    struct clause clause = {out, false};
    for (struct word word = {marks->private_vars, 0}; (word = next_entry(word)).at;)
        if (!is_renamed(tree, word) &&
            !(is_fortran && (word_is(word, "lbv", true) || word_is(word, "ubv", true))))
            add_private(&clause, word);
    if (strncmp(directive, "omp", 3) == 0) {
        if (!is_fortran) {
            add_if_missing(&clause, loop, "lbv");
            add_if_missing(&clause, loop, "ubv");
        }
        for (size_t k = 0; k < tree->n_variables; k++)
            if (!tree->variables[k].is_local)
                add_if_missing(&clause, loop, tree->variables[k].name);
    }
    if (clause.is_open)
        fputc(')', out);
    if (marks->reduction_vars)
        fprintf(out, " reduction(%s)", marks->reduction_vars);
}
