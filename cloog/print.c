#include "print.h"

#include <inttypes.h>
#include <stdarg.h>

#include "body.h"
#include "pragma.h"
#include "print_expr.h"

/* A line of free-form Fortran has at most 132 characters. */
enum { INDENT = 2, FORTRAN_WIDTH = 128, FORTRAN_MAX_INDENT = 64 };

struct printer {
    struct writer line; /* writes to text, one line at a time */
    char *text;
    size_t length;
    FILE *out;
    struct style style;
    bool is_inside[PRAGMA_VECTOR + 1]; /* a loop around has such a mark */
};

__attribute__((format(printf, 2, 3))) static void put(struct printer *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(p->line.out, format, args);
    va_end(args);
}

/* Fortran goes on after continuation in a new line; with NULL, the line stays whole. */
static void finish_line(struct printer *p, const char *continuation)
{
    if (fflush(p->line.out) != 0) {
        p->line.failed = true;
        return;
    }
    int indent = p->style.indent;
    size_t width = p->length;
    if (p->style.is_fortran) {
        indent = indent < FORTRAN_MAX_INDENT ? indent : FORTRAN_MAX_INDENT;
        width = continuation ? (size_t)(FORTRAN_WIDTH - indent) - strlen(continuation) : width;
    }
    for (size_t at = 0; at < p->length; at += width) {
        const size_t rest = p->length - at;
        fprintf(p->out, "%*s%s%.*s%s\n", indent, "", at ? continuation : "",
                (int)(rest < width ? rest : width), p->text + at, rest > width ? "&" : "");
    }
    rewind(p->line.out);
}

static void end_line(struct printer *p)
{
    finish_line(p, "&");
}

static void put_line(struct printer *p, const char *text)
{
    put(p, "%s", text);
    end_line(p);
}

static void open_block(struct printer *p, const char *c, const char *fortran)
{
    put_line(p, p->style.is_fortran ? fortran : c);
    p->style.indent += INDENT;
}

static void close_block(struct printer *p, const char *fortran)
{
    p->style.indent -= INDENT;
    put_line(p, p->style.is_fortran ? fortran : "}");
}

static void put_assignment(struct printer *p, const char *left, loom_ast_expr *value)
{
    put(p, "%s", left);
    print_bound(&p->line, value);
    put_line(p, p->style.is_fortran ? "" : ";");
}

static void put_argument(struct printer *p, const struct node *call, int position, bool is_enclosed)
{
    loom_ast_expr *value = loom_ast_expr_op_get_arg(call->first, position + 1);
    print_argument(&p->line, value, is_enclosed);
    loom_ast_expr_free(value);
}

static void put_body(struct printer *p, const struct node *call, const loom_scop_statement *body)
{
    const char *at = body->body;
    for (struct word word; (word = next_name(at, p->style.is_fortran)).at;
         at = word.at + word.length) {
        const size_t position = iterator_position(body, word, p->style.is_fortran);
        const bool is_kept = position == body->n_iterators;
        put(p, "%.*s", (int)((size_t)(word.at - at) + (is_kept ? word.length : 0)), at);
        /* Elsewhere it might be the argument of a macro that does not parenthesise. */
        const bool is_subscript = word.at > at && word.at[-1] == '[' && word.at[word.length] == ']';
        if (!is_kept)
            put_argument(p, call, (int)position, !is_subscript);
    }
    put(p, "%s", at);
    /* A literal or comment in the user's text may not bear a break. */
    finish_line(p, strpbrk(body->body, "\n!") ? NULL : "&");
}

static void put_call(struct printer *p, const struct node *call)
{
    const loom_scop_statement *body = &p->line.tree->scop->statements[call->statement - 1];
    if (p->style.uses_bodies && body->body) {
        put_body(p, call, body);
        return;
    }
    put(p, "S%d(", call->statement);
    for (int k = 0; k + 1 < loom_ast_expr_op_get_n_arg(call->first); k++) {
        put(p, "%s", k ? "," : "");
        put_argument(p, call, k, true);
    }
    put(p, p->style.is_fortran ? ")" : ");");
    /* The preprocessor would put a continuation inside the macro. */
    finish_line(p, NULL);
}

static void put_list(struct printer *p, const struct node *list);

/* Sets the two variables for the bounds, and returns their last letter. */
static char put_c_pragma(struct printer *p, const struct node *loop, enum pragma pragma)
{
    const bool is_parallel = pragma == PRAGMA_PARALLEL;
    put_assignment(p, is_parallel ? "lbp=" : "lbv=", loop->first);
    put_assignment(p, is_parallel ? "ubp=" : "ubv=", loop->last);
    if (is_parallel) {
        fputs("#pragma ", p->out);
        print_directive(p->out, p->line.tree, loop, false);
        fputc('\n', p->out);
    } else {
        fputs("#pragma ivdep\n#pragma vector always\n", p->out);
    }
    return is_parallel ? 'p' : 'v';
}

static void put_c_header(struct printer *p, const struct node *loop, bool has_start)
{
    const char *name = loop->marks.iterator;
    const enum pragma pragma = pragma_of(loop);
    if (pragma != PRAGMA_NONE) {
        const char letter = put_c_pragma(p, loop, pragma);
        put(p, "for (%s=lb%c;%s<=ub%c", name, letter, name, letter);
    } else {
        put(p, "for (");
        if (has_start) {
            put(p, "%s=", name);
            print_bound(&p->line, loop->first);
        }
        put(p, ";");
        if (loop->last) {
            put(p, "%s<=", name);
            print_bound(&p->line, loop->last);
        }
    }
    if (loop->step == 1)
        put(p, ";%s++)", name);
    else
        put(p, ";%s+=%" PRId64 ")", name, loop->step);
}

static void put_c_loop(struct printer *p, const struct node *loop, bool has_start)
{
    /* The loop around still needs the caller's two variables. */
    const enum pragma pragma = pragma_of(loop);
    const bool is_nested = pragma != PRAGMA_NONE && p->is_inside[pragma];
    if (is_nested) {
        open_block(p, "{", "");
        put_line(p, pragma == PRAGMA_PARALLEL ? "int lbp, ubp;" : "int lbv, ubv;");
    }
    put_c_header(p, loop, has_start);
    open_block(p, " {", "");
    p->is_inside[pragma] = true;
    put_list(p, loop->body);
    p->is_inside[pragma] = is_nested;
    close_block(p, "");
    if (is_nested)
        close_block(p, "");
}

static void put_fortran_loop(struct printer *p, const struct node *loop)
{
    const char *name = loop->marks.iterator;
    if (pragma_of(loop) == PRAGMA_PARALLEL) {
        put(p, "!$");
        print_directive(p->line.out, p->line.tree, loop, true);
        finish_line(p, "!$omp&");
    } else if (pragma_of(loop) == PRAGMA_VECTOR) {
        put_line(p, "!DIR$ IVDEP");
    }
    put(p, "%s%s=", loop->last ? "DO " : "", name);
    print_bound(&p->line, loop->first);
    if (loop->last) {
        put(p, ", ");
        print_bound(&p->line, loop->last);
        if (loop->step != 1)
            put(p, ", %" PRId64, loop->step);
    } else {
        end_line(p);
    }
    open_block(p, "", loop->last ? "" : "DO");
    put_list(p, loop->body);
    if (!loop->last) {
        put(p, "%s=%s+%" PRId64, name, name, loop->step);
        end_line(p);
    }
    close_block(p, "END DO");
}

/* A loop or an assignment. */
static void put_variable(struct printer *p, const struct node *node, const struct node *previous)
{
    const bool is_local = p->line.tree->variables[node->variable].is_local;
    if (is_local) {
        open_block(p, "{", "BLOCK");
        put(p, p->style.is_fortran ? "INTEGER :: %s" : "int %s;", node->marks.iterator);
        end_line(p);
    }
    if (node->kind == NODE_ASSIGN) {
        put(p, "%s", node->marks.iterator);
        put_assignment(p, " = ", node->first);
        put_list(p, node->body);
    } else if (p->style.is_fortran) {
        put_fortran_loop(p, node);
    } else {
        /* A parallel loop leaves its variable undefined. */
        put_c_loop(p, node,
                   !node->is_remainder || is_local || !previous ||
                       pragma_of(previous) == PRAGMA_PARALLEL);
    }
    if (is_local)
        close_block(p, "END BLOCK");
}

static void put_list(struct printer *p, const struct node *list)
{
    for (const struct node *previous = NULL; list; previous = list, list = list->next) {
        if (list->kind == NODE_CALL) {
            put_call(p, list);
        } else if (list->kind == NODE_COPIES) {
            for (unsigned k = 0; k < list->count; k++) {
                put_list(p, list->body);
                p->line.offsets[list->variable] += list->step;
            }
            p->line.offsets[list->variable] -= list->step * list->count;
        } else if (list->kind == NODE_GUARD) {
            put(p, p->style.is_fortran ? "IF (" : "if (");
            print_condition(&p->line, list->first);
            open_block(p, ") {", ") THEN");
            put_list(p, list->body);
            close_block(p, "END IF");
        } else {
            put_variable(p, list, previous);
        }
    }
}

bool print_code(FILE *out, const struct clast_stmt *tree, struct style style)
{
    struct printer p = {.out = out, .style = style};
    p.style.indent = style.indent > 0 ? style.indent : 0;
    p.line = (struct writer){open_memstream(&p.text, &p.length), tree, style.is_fortran,
                             calloc(tree->n_variables + 1, sizeof(int64_t)), false};
    bool is_printed = p.line.out && p.line.offsets;
    if (is_printed)
        put_list(&p, tree->code);
    is_printed &= p.line.out && fclose(p.line.out) == 0 && !p.line.failed;
    free(p.line.offsets);
    free(p.text);
    return is_printed;
}

void print_declarations(FILE *out, const struct clast_stmt *tree, int indent)
{
    static const char *const bounds[] = {"lbp", "ubp", "lbv", "ubv"};
    const size_t n = tree->n_variables;
    bool is_open = false;
    for (size_t k = 0; k < n + sizeof bounds / sizeof *bounds; k++) {
        const char *name = k < n ? tree->variables[k].name : bounds[k - n];
        if ((k < n && tree->variables[k].is_local) ||
            (!code_assigns(tree->code, name) && !code_lists(tree->code, name)))
            continue;
        fprintf(out, "%*s%s%s", is_open ? 0 : indent, "", is_open ? ", " : "int ", name);
        is_open = true;
    }
    if (is_open)
        fputs(";\n", out);
}
