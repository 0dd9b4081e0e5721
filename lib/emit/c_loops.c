#include "emit/c_loops.h"

#include "emit/c_body.h"
#include "emit/c_locals.h"
#include "emit/openmp.h"
#include "text/c_name.h"

enum { INDENT = 2 };

/* Statements without an annotation stand for the start and the end of the locals of a loop. */
enum { LOCALS_START, LOCALS_END };

struct walk {
    const struct c_loops *loops;
    const loom_ast_node *loop; /* the innermost one around */
};

void put_explanation(loom_printer *p, const loom_ast_node *loop)
{
    const struct parallelism *facts = nest_parallelism(loop);
    put_indent(p);
    put_text(p, "// ");
    put_c_name(p, loop->iterator->id);
    put_text(p, facts->is_parallel ? " is parallel"
                : facts->n_reduced ? " is parallel but for a reduction: "
                                   : " is not parallel: ");
    put_text(p, facts->conflict ? facts->conflict : "");
    put_char(p, '\n');
}

void put_notes(loom_printer *p, const loom_kernel *kernel)
{
    for (const char *line = kernel->notes; line && *line;) {
        const size_t length = strcspn(line, "\n");
        put_indent(p);
        put_c_comment_text(p, line, length);
        put_char(p, '\n');
        line += length + (line[length] == '\n');
    }
}

static loom_printer *print_statement(loom_printer *p, loom_ast_print_options *options,
                                     loom_ast_node *node, void *user)
{
    const struct walk *walk = user;
    const variable_list on_heap = walk->loops->threading.on_heap;
    loom_ast_print_options_free(options);
    if (node->annotation)
        put_c_body(p, node);
    else if (expr_is_int(node->expr, LOCALS_START))
        put_locals(p, nest_parallelism(walk->loop)->directive->variables, on_heap, walk->loop);
    else
        put_locals_end(p, nest_parallelism(walk->loop)->directive->variables, on_heap);
    return printer_finish(p);
}

static loom_ast_node *with_locals(loom_ast_node *loop)
{
    loom_ctx *ctx = loop->ctx;
    loom_ast_node *body = loop->children[0];
    loom_ast_node_list *list = body->type == loom_ast_node_block
                                   ? loom_ast_node_block_get_children(body)
                                   : loom_ast_node_list_from_ast_node(loom_ast_node_copy(body));
    list = loom_ast_node_list_insert(
        list, 0, loom_ast_node_user_from_expr(loom_ast_expr_from_si(ctx, LOCALS_START)));
    list = loom_ast_node_list_add(
        list, loom_ast_node_user_from_expr(loom_ast_expr_from_si(ctx, LOCALS_END)));
    return node_set_child(loom_ast_node_copy(loop), 0, loom_ast_node_block_from_children(list));
}

/* GCC ignores ivdep above such a loop, and warns of that. */
static bool has_branching_test(const loom_ast_node *loop)
{
    const uint32_t branching = 1U << loom_ast_expr_op_min | 1U << loom_ast_expr_op_max |
                               1U << loom_ast_expr_op_select | 1U << loom_ast_expr_op_cond |
                               1U << loom_ast_expr_op_and | 1U << loom_ast_expr_op_and_then;
    return expr_operators(loop->expr) & branching;
}

/* A brace at either end changes the indentation. */
static void put_source_line(loom_printer *p, const char *text)
{
    if (!p)
        return;
    p->indent -= text[0] == '}' ? INDENT : 0;
    put_indent(p);
    put_text(p, text);
    put_char(p, '\n');
    p->indent += text[strlen(text) - 1] == '{' ? INDENT : 0;
}

/* One copy of the loop, with its directive. Borrows options. */
static loom_printer *print_copy(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *loop, struct walk *walk, bool may_fork)
{
    const struct directive *directive = nest_parallelism(loop)->directive;
    if (!p)
        return NULL;
    const variable_list per_thread = directive->per_thread;
    if (per_thread.n > 0) {
        if (may_fork)
            put_openmp_team(p, loop);
        put_source_line(p, "{");
        put_locals(p, per_thread, per_thread, loop);
    }
    if (walk->loops->has_threads) {
        put_openmp_directive(p, loop, may_fork);
    } else if (directive->is_simd && !has_branching_test(loop)) {
        /* clang warns of this pragma, and of its own where it cannot vectorize the loop. */
        put_source_line(p, "#ifndef __clang__");
        put_source_line(p, "#pragma GCC ivdep");
        put_source_line(p, "#endif");
    }
    const loom_ast_node *outer = walk->loop;
    walk->loop = loop;
    loom_ast_node *printed = directive->variables.n ? with_locals(loop) : loom_ast_node_copy(loop);
    p = loom_ast_node_for_print(printed, p, loom_ast_print_options_copy(options));
    loom_ast_node_free(printed);
    walk->loop = outer;
    if (p && per_thread.n > 0) {
        put_locals_end(p, per_thread, per_thread);
        put_source_line(p, "}");
    }
    return p;
}

static loom_printer *print_twins(loom_printer *p, loom_ast_print_options *options,
                                 loom_ast_node *loop, struct walk *walk)
{
    const struct directive *directive = nest_parallelism(loop)->directive;
    if (directive->is_in_branch)
        put_source_line(p, "{");
    put_indent(p);
    put_text(p, "if (");
    put_openmp_test(p, loop);
    put_text(p, ") {\n");
    p->indent += INDENT;
    p = print_copy(p, options, loop, walk, true);
    put_source_line(p, "} else {");
    p = print_copy(p, options, loop, walk, false);
    put_source_line(p, "}");
    if (directive->is_in_branch)
        put_source_line(p, "}");
    return printer_finish(p);
}

static loom_printer *print_loop(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *loop, void *user)
{
    struct walk *walk = user;
    if (walk->loops->explains && !node_is_degenerate(loop))
        put_explanation(p, loop);
    p = nest_parallelism(loop)->directive->has_twin ? print_twins(p, options, loop, walk)
                                                    : print_copy(p, options, loop, walk, true);
    loom_ast_print_options_free(options);
    return p;
}

loom_printer *print_c_loops_preamble(loom_printer *p, const struct c_loops *loops,
                                     loom_ast_node *root)
{
    p = loom_ast_node_print_macros(root, p);
    if (loops->threading.may_divide && !(node_operators(root) >> loom_ast_expr_op_fdiv_q & 1))
        p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_fdiv_q, p);
    if (p && loops->threading.has_threshold)
        put_openmp_threshold(p);
    if (p && loops->threading.on_heap.n > 0)
        put_heap_functions(p);
    return p;
}

static bool has_directives(const loom_ast_node *node)
{
    const struct directive *directive =
        node->type == loom_ast_node_for ? nest_parallelism(node)->directive : NULL;
    bool found = directive && (directive->is_simd || directive->variables.n > 0);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = has_directives(node->children[i]);
    return found;
}

loom_printer *print_c_loops(loom_printer *p, struct c_loops *loops, loom_ast_node *root)
{
    struct walk walk = {loops, NULL};
    loom_ast_print_options *hooks = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(root->ctx), print_statement, &walk);
    /* Without a hook, loops that run once share their braces. */
    if (loops->has_threads || loops->explains || has_directives(root))
        hooks = loom_ast_print_options_set_print_for(hooks, print_loop, &walk);
    if (p)
        put_locals(p, loops->threading.variables, loops->threading.on_heap, root);
    p = loom_ast_node_print(root, p, hooks);
    if (p)
        put_locals_end(p, loops->threading.variables, loops->threading.on_heap);
    return p;
}
