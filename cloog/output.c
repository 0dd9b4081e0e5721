#include "output.h"

#include <errno.h>

#include "files.h"
#include "print.h"

enum { INDENT = 2 };

static void print_heading(FILE *out, const char *name, bool is_fortran)
{
    fputs(is_fortran ? "! Generated from " : "/* Generated from ", out);
    for (; *name; name++)
        fputc((unsigned char)*name < ' ' || *name == '*' ? '_' : *name, out);
    fprintf(out, " by polyloom-cloog %s.%s\n", loom_version(), is_fortran ? "" : " */");
}

/* With a positive divisor, no step of the two divisions can overflow. */
static void print_macros(FILE *out)
{
    static const char *const macros[][2] = {{"floord", "(n,d) ((n)/(d)-((n)%(d)<0))"},
                                            {"ceild", "(n,d) ((n)/(d)+((n)%(d)>0))"},
                                            {"max", "(x,y) ((x) > (y) ? (x) : (y))"},
                                            {"min", "(x,y) ((x) < (y) ? (x) : (y))"}};
    for (size_t i = 0; i < sizeof macros / sizeof *macros; i++)
        fprintf(out, "#ifndef %s\n#define %s%s\n#endif\n", macros[i][0], macros[i][0],
                macros[i][1]);
}

static void print_statement_macros(FILE *out, const struct clast_stmt *tree, bool is_callable)
{
    for (size_t s = 1; s <= tree->scop->n_statements; s++) {
        const size_t depth = tree->depths[s - 1];
        fprintf(out, "#define S%zu(", s);
        for (size_t k = 0; k < depth; k++)
            fprintf(out, "%si%zu", k ? "," : "", k + 1);
        if (is_callable) {
            fprintf(out, ") { hash(%zu);", s);
            for (size_t k = 0; k < depth; k++)
                fprintf(out, " hash(i%zu);", k + 1);
        } else if (depth == 0) {
            fputs(") { loom_total++;", out);
        } else {
            fprintf(out, ") { loom_total++; printf(\"S%zu", s);
            for (size_t k = 0; k < depth; k++)
                fputs(" %lld", out);
            fputs("\\n\"", out);
            for (size_t k = 0; k < depth; k++)
                fprintf(out, ", (long long)(i%zu)", k + 1);
            fputs(");", out);
        }
        fputs(" }\n", out);
    }
}

static bool print_compilable(FILE *out, const struct clast_stmt *tree, int value)
{
    const loom_scop *scop = tree->scop;
    fputs("#include <stdio.h>\n\n", out);
    for (size_t i = 0; i < scop->n_params; i++)
        fprintf(out, "#define PARVAL%zu %d\n", i + 1, value);
    print_macros(out);
    print_statement_macros(out, tree, false);
    fputs("\nint main(void)\n{\n  long long loom_total = 0;\n", out);
    for (size_t i = 0; i < scop->n_params; i++)
        fprintf(out, "  int %s = PARVAL%zu;\n", scop->params[i], i + 1);
    print_declarations(out, tree, INDENT);
    const bool is_printed = print_code(out, tree, (struct style){.indent = INDENT});
    fputs("  printf(\"Number of integral points: %lld.\\n\", loom_total);\n  return 0;\n}\n", out);
    return is_printed;
}

static bool print_callable(FILE *out, const struct clast_stmt *tree)
{
    const loom_scop *scop = tree->scop;
    fputs("extern void hash(int);\n\n", out);
    print_macros(out);
    print_statement_macros(out, tree, true);
    fputs(scop->n_params ? "\nvoid test(" : "\nvoid test(void", out);
    for (size_t i = 0; i < scop->n_params; i++)
        fprintf(out, "%sint %s", i ? ", " : "", scop->params[i]);
    fputs(")\n{\n", out);
    print_declarations(out, tree, INDENT);
    const bool is_printed = print_code(out, tree, (struct style){.indent = INDENT});
    fputs(tree->code ? "}\n" : "  hash(0);\n}\n", out);
    return is_printed;
}

/* A column past the end of its line stands for that end. */
static const char *position_in(const char *text, int line, int column)
{
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    for (; column > 1 && *text && *text != '\n'; column--)
        text++;
    return text;
}

/* The braces keep the declarations from clashing with those of the source. */
static bool print_in_source(FILE *out, const struct clast_stmt *tree, const char *source)
{
    const loom_scop *scop = tree->scop;
    const char *start = position_in(source, scop->start_line, scop->start_column);
    fwrite(source, 1, (size_t)(start - source), out);
    if (start > source && start[-1] != '\n')
        fputc('\n', out);
    struct style style = {scop->is_fortran, true, scop->indentation};
    if (!scop->is_fortran) {
        print_macros(out);
        fprintf(out, "%*s{\n", scop->indentation, "");
        style.indent += INDENT;
        print_declarations(out, tree, style.indent);
    }
    const bool is_printed = print_code(out, tree, style);
    if (!scop->is_fortran)
        fprintf(out, "%*s}\n", scop->indentation, "");
    fputs(position_in(source, scop->end_line, scop->end_column), out);
    return is_printed;
}

/* NULL, after a warning, if it is of no use. */
static char *read_source(const loom_scop *scop, const char *input)
{
    size_t length = 0;
    char *source = is_standard_input(scop->source) ? NULL : read_text(scop->source, &length);
    const char *cause = NULL;
    if (!source)
        cause = strerror(is_standard_input(scop->source) ? ENOENT : errno);
    else if (length > 0 && source[length - 1] == '\0')
        cause = "it has a zero byte";
    else if (scop->start_line > 1 && !*position_in(source, scop->start_line - 1, 0))
        cause = "it ends before the region";
    if (!cause)
        return source;
    fprintf(stderr, "%s: warning: cannot use %s from <coordinates>: %s; printing the loops alone\n",
            input, scop->source, cause);
    free(source);
    return NULL;
}

static bool print_loops(FILE *out, const struct clast_stmt *tree, const char *input)
{
    const loom_scop *scop = tree->scop;
    char *source = scop->source ? read_source(scop, input) : NULL;
    /* Before the source, it would displace a byte-order mark. */
    if (!source)
        print_heading(out, input, scop->is_fortran);
    if (!source && scop->is_openscop && !scop->is_fortran) {
        print_macros(out);
        print_declarations(out, tree, 0);
    }
    const bool is_printed = source
                                ? print_in_source(out, tree, source)
                                : print_code(out, tree, (struct style){scop->is_fortran, true, 0});
    free(source);
    return is_printed;
}

bool print_output(FILE *out, struct clast_stmt *tree, const CloogOptions *options)
{
    if (tree->scop->is_fortran || (!options->compilable && !options->callable))
        return print_loops(out, tree, options->name) || tree_fail(tree, NULL);
    print_heading(out, options->name, false);
    return (options->compilable ? print_compilable(out, tree, options->compilable)
                                : print_callable(out, tree)) ||
           tree_fail(tree, NULL);
}
