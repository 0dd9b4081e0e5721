/* Nodes as C. */
#include "ast/node.h"
#include "text/c_expr.h"
#include "text/c_name.h"
#include "text/c_options.h"
#include "text/c_refusal.h"

enum { INDENT = 2 };

struct walk {
    loom_printer *p; /* a hook may put another printer in its place, or NULL */
    loom_ast_print_options *options;
    struct ranges_mark outside;
};

/* Where a node stands, which decides whether it needs braces of its own. */
enum site {
    SITE_STATEMENT, /* it must be one statement */
    SITE_LIST,      /* it may be several statements, but must not declare anything */
    SITE_SCOPE      /* it is all that stands between two braces */
};

static void put_node(struct walk *walk, loom_ast_node *node, enum site site);

static bool is_alive(const struct walk *walk)
{
    return walk->p && !walk->p->failed;
}

static void put_line_start(loom_printer *p, const char *text)
{
    put_indent(p);
    put_text(p, text);
}

/* Ends the line with a brace, and indents. */
static void open_scope(loom_printer *p)
{
    put_text(p, "{\n");
    p->indent += INDENT;
}

static void close_scope(struct walk *walk, const char *text)
{
    if (!is_alive(walk))
        return;
    walk->p->indent -= INDENT;
    put_line_start(walk->p, text);
}

static bool has_loop_hook(const struct walk *walk)
{
    return walk->options->loop.print != NULL;
}

static void call_hook(struct walk *walk, struct print_hook hook, loom_ast_node *node)
{
    /* What the hook writes to the file by other means must come after what is printed so far. */
    walk->p->failed |= walk->p->ranges.failed;
    walk->p = printer_finish(walk->p);
    if (!walk->p)
        return;
    const uint64_t errors_before = node->ctx->n_errors;
    walk->p = hook.print(walk->p, loom_ast_print_options_copy(walk->options), node, hook.user);
    if (!walk->p)
        ctx_callback_failed(node->ctx, errors_before);
}

static bool needs_braces(const loom_printer *p, const loom_ast_node *body)
{
    return p->ctx->options.always_print_block || body->type == loom_ast_node_block ||
           body->type == loom_ast_node_mark || node_is_degenerate(body);
}

/* Whether the statement ends in an else that is in no braces. */
static bool ends_in_else(const loom_ast_node *node)
{
    while (node->type == loom_ast_node_for && !node_is_degenerate(node))
        node = node->children[0];
    return node->type == loom_ast_node_if && node->n_children == 2;
}

/* Follows the closing parenthesis of a loop or an if, or an else. */
static void put_body(struct walk *walk, loom_ast_node *body, bool braces)
{
    if (braces) {
        put_char(walk->p, ' ');
        open_scope(walk->p);
        put_node(walk, body, SITE_SCOPE);
        close_scope(walk, "}\n");
        return;
    }
    put_char(walk->p, '\n');
    walk->p->indent += INDENT;
    put_node(walk, body, SITE_STATEMENT);
    if (walk->p)
        walk->p->indent -= INDENT;
}

static void put_declaration(loom_printer *p, const loom_ast_node *loop,
                            const struct measured_loop *header)
{
    const bool is_wide = p->ranges.purpose == FOR_C &&
                         (p->ranges.is_all_wide || !interval_fits(header->range, NARROW_BITS));
    put_text(p, is_wide && !interval_fits(header->range, WIDE_BITS) ? "__int128_t"
                : is_wide                                           ? "int64_t"
                          : loom_options_get_ast_iterator_type(p->ctx));
    put_char(p, ' ');
    put_c_name(p, loop->iterator->id);
    put_text(p, " = ");
    put_measured(p, header->init);
}

static void put_increment(loom_printer *p, const loom_id *iterator,
                          const struct measured_loop *header)
{
    put_c_name(p, iterator);
    put_text(p, header->saturates ? " = " : " += ");
    if (header->saturates) {
        put_c_name(p, iterator);
        put_text(p, " > ");
        put_int(p, INT64_MAX - header->inc.expr->small);
        put_text(p, " ? INT64_MAX : ");
        put_c_name(p, iterator);
        put_text(p, " + ");
    }
    put_measured(p, header->inc);
}

/* Goes into the loop. Out of line, which keeps the frames of the recursion small. */
__attribute__((noinline)) static void put_header(loom_printer *p, const loom_ast_node *loop)
{
    struct measured_loop header;
    ranges_enter_loop(&p->ranges, loop, &header);
    const loom_ast_expr *part = p->ranges.excess == loop->iterator        ? loop->iterator
                                : header.is_init_excessive || !loop->expr ? loop->init
                                                                          : loop->expr;
    if (!c_accepts(p, part))
        return;
    put_line_start(p, node_is_degenerate(loop) ? "" : "for (");
    put_declaration(p, loop, &header);
    if (node_is_degenerate(loop)) {
        put_text(p, ";\n");
        return;
    }
    put_text(p, "; ");
    put_measured(p, header.cond);
    put_text(p, "; ");
    put_increment(p, loop->iterator->id, &header);
    put_char(p, ')');
}

/* Whether a loop from first down to last, which is left out, has the iterator name of last. */
static bool redeclares(const loom_ast_node *first, const loom_ast_node *last)
{
    for (; first != last; first = first->children[0])
        if (strcmp(first->iterator->id->text, last->iterator->id->text) == 0)
            return true;
    return false;
}

/* Degenerate loops that are directly nested share one scope. */
static void put_degenerate(struct walk *walk, loom_ast_node *first, enum site site)
{
    loom_printer *p = walk->p;
    if (site != SITE_SCOPE) {
        put_indent(p);
        open_scope(p);
    }
    loom_ast_node *node = first;
    do {
        put_header(walk->p, node);
        node = node->children[0];
    } while (node_is_degenerate(node) && !has_loop_hook(walk) && !redeclares(first, node));
    put_node(walk, node, SITE_LIST);
    if (site != SITE_SCOPE)
        close_scope(walk, "}\n");
}

static void put_loop(struct walk *walk, loom_ast_node *node, enum site site)
{
    if (node_is_degenerate(node)) {
        put_degenerate(walk, node, site);
        return;
    }
    put_header(walk->p, node);
    put_body(walk, node->children[0], needs_braces(walk->p, node->children[0]));
}

static void put_if(struct walk *walk, loom_ast_node *node)
{
    /* Every branch of a chain has braces, so no else can attach itself to another if. */
    const bool braces = node->n_children == 2 || needs_braces(walk->p, node->children[0]) ||
                        ends_in_else(node->children[0]);
    put_indent(walk->p);
    while (node->type == loom_ast_node_if) {
        const loom_printer *first = walk->p;
        put_text(walk->p, "if (");
        const struct measured condition = put_c_part(walk->p, node->expr);
        const struct ranges_mark undecided = ranges_mark(&walk->p->ranges);
        ranges_assume(&walk->p->ranges, condition, true);
        put_char(walk->p, ')');
        if (node->n_children == 1) {
            put_body(walk, node->children[0], braces);
            return;
        }
        put_char(walk->p, ' ');
        open_scope(walk->p);
        put_node(walk, node->children[0], SITE_SCOPE);
        node = node->children[1];
        close_scope(walk, node->type == loom_ast_node_if ? "} else " : "} else");
        if (!is_alive(walk))
            return;
        ranges_restore(&walk->p->ranges, undecided);
        if (walk->p == first && walk->p->ranges.notes.n == undecided.notes)
            ranges_assume(&walk->p->ranges, condition, false);
    }
    put_body(walk, node, true);
}

static void put_block(struct walk *walk, const loom_ast_node *node, enum site site)
{
    if (site == SITE_STATEMENT) {
        put_indent(walk->p);
        open_scope(walk->p);
    }
    for (size_t i = 0; i < node->n_children; i++)
        put_node(walk, node->children[i], SITE_STATEMENT);
    if (site == SITE_STATEMENT)
        close_scope(walk, "}\n");
}

static void put_node(struct walk *walk, loom_ast_node *node, enum site site)
{
    if (!is_alive(walk))
        return;
    loom_printer *p = walk->p;
    const struct ranges_mark outside = ranges_mark(&p->ranges);
    if (node->type == loom_ast_node_for && has_loop_hook(walk)) {
        call_hook(walk, walk->options->loop, node);
    } else if (node->type == loom_ast_node_for) {
        put_loop(walk, node, site);
    } else if (node->type == loom_ast_node_if) {
        put_if(walk, node);
    } else if (node->type == loom_ast_node_block) {
        put_block(walk, node, site);
    } else if (node->type == loom_ast_node_mark) {
        put_indent(p);
        put_c_comment(p, node->mark);
        put_char(p, '\n');
        /* The braces of a marked block show how far the mark reaches. */
        put_node(walk, node->children[0], SITE_STATEMENT);
    } else if (walk->options->statement.print) {
        call_hook(walk, walk->options->statement, node);
    } else {
        put_indent(p);
        put_c_part(p, node->expr);
        put_text(p, ";\n");
    }
    if (walk->p)
        ranges_restore(&walk->p->ranges, outside);
}

loom_printer *loom_printer_print_ast_node(loom_printer *p, loom_ast_node *node)
{
    return loom_ast_node_print(node, p, loom_ast_print_options_alloc(loom_printer_get_ctx(p)));
}

/* Starts a public call, which takes p and options. */
static struct walk start(loom_ast_node *root, loom_printer *p, loom_ast_print_options *options)
{
    p = root && options ? p : loom_printer_free(p);
    if (p && !p->root)
        p->root = loom_ast_node_copy(root);
    return (struct walk){p, options, p ? c_open(p) : (struct ranges_mark){0}};
}

static loom_printer *finish(const struct walk *walk)
{
    loom_ast_print_options_free(walk->options);
    c_close(walk->p, walk->outside);
    return printer_finish(walk->p);
}

loom_printer *loom_ast_node_print(loom_ast_node *node, loom_printer *p,
                                  loom_ast_print_options *options)
{
    struct walk walk = start(node, p, options);
    if (walk.p && node)
        put_node(&walk, node, p->ctx->options.omit_outermost_block ? SITE_LIST : SITE_STATEMENT);
    return finish(&walk);
}

loom_printer *loom_ast_node_for_print(loom_ast_node *node, loom_printer *p,
                                      loom_ast_print_options *options)
{
    struct walk walk = start(node_check(node, loom_ast_node_for) ? node : NULL, p, options);
    if (walk.p)
        put_loop(&walk, node, SITE_STATEMENT);
    return finish(&walk);
}

loom_printer *loom_ast_node_if_print(loom_ast_node *node, loom_printer *p,
                                     loom_ast_print_options *options)
{
    struct walk walk = start(node_check(node, loom_ast_node_if) ? node : NULL, p, options);
    if (walk.p)
        put_if(&walk, node);
    return finish(&walk);
}

char *loom_ast_node_to_C_str(loom_ast_node *node)
{
    loom_printer *p = loom_printer_to_str(loom_ast_node_get_ctx(node));
    return printer_into_text(loom_printer_print_ast_node(p, node));
}
