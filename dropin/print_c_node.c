/* Nodes as C, in isl's layout, and the hooks that print loops and statements. */
#include "print.h"

enum { INDENT = 2 };

typedef isl_printer *print_fn(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                              void *user);

struct hook {
    print_fn *print;
    void *user;
};

struct isl_ast_print_options {
    struct object object;
    struct hook loop, statement;
};

isl_ast_print_options *isl_ast_print_options_alloc(isl_ctx *ctx)
{
    return object_alloc(ctx, sizeof(isl_ast_print_options));
}

isl_ast_print_options *isl_ast_print_options_copy(isl_ast_print_options *options)
{
    return object_copy(options);
}

isl_ast_print_options *isl_ast_print_options_free(isl_ast_print_options *options)
{
    if (object_release(options))
        object_destroy(options);
    return NULL;
}

isl_ctx *isl_ast_print_options_get_ctx(isl_ast_print_options *options)
{
    return object_ctx(options);
}

/* Takes options. */
static isl_ast_print_options *with_hooks(isl_ast_print_options *options, struct hook loop,
                                         struct hook statement)
{
    isl_ast_print_options *changed = isl_ast_print_options_alloc(options->object.ctx);
    if (changed)
        *changed = (isl_ast_print_options){changed->object, loop, statement};
    isl_ast_print_options_free(options);
    return changed;
}

isl_ast_print_options *isl_ast_print_options_set_print_user(isl_ast_print_options *options,
                                                            print_fn *print_user, void *user)
{
    return options ? with_hooks(options, options->loop, (struct hook){print_user, user}) : NULL;
}

isl_ast_print_options *isl_ast_print_options_set_print_for(isl_ast_print_options *options,
                                                           print_fn *print_for, void *user)
{
    return options ? with_hooks(options, (struct hook){print_for, user}, options->statement) : NULL;
}

/* What the braces around a node allow. */
enum room {
    ONE_STATEMENT,
    STATEMENTS, /* several, but no declaration */
    WHOLE_SCOPE
};

static isl_printer *print_node(isl_printer *p, isl_ast_node *node, isl_ast_print_options *options,
                               enum room room);

static isl_printer *start_with(isl_printer *p, const char *text)
{
    return isl_printer_print_str(isl_printer_start_line(p), text);
}

static isl_printer *end_with(isl_printer *p, const char *text)
{
    return isl_printer_end_line(isl_printer_print_str(p, text));
}

static isl_printer *print_part(isl_printer *p, const char *before, const isl_ast_node *node,
                               enum part part)
{
    return print_c_expr(isl_printer_print_str(p, before), node->parts[part]);
}

static isl_printer *open_brace(isl_printer *p)
{
    return isl_printer_indent(end_with(p, "{"), INDENT);
}

static isl_printer *close_brace(isl_printer *p)
{
    return start_with(isl_printer_indent(p, -INDENT), "}");
}

static bool has_else(const isl_ast_node *node)
{
    return node->type == isl_ast_node_if && node->n_children == 2;
}

/* Leaves the line of the closing brace open. */
static isl_printer *print_braced(isl_printer *p, isl_ast_node *body, isl_ast_print_options *options)
{
    p = open_brace(isl_printer_print_str(p, " "));
    return close_brace(print_node(p, body, options, WHOLE_SCOPE));
}

static isl_printer *print_body(isl_printer *p, isl_ast_node *body, isl_ast_print_options *options,
                               bool has_braces)
{
    if (has_braces || body->type == isl_ast_node_block || body->type == isl_ast_node_mark ||
        body->is_degenerate || has_else(body) ||
        isl_options_get_ast_always_print_block(body->object.ctx))
        return isl_printer_end_line(print_braced(p, body, options));
    p = isl_printer_indent(isl_printer_end_line(p), INDENT);
    return isl_printer_indent(print_node(p, body, options, ONE_STATEMENT), -INDENT);
}

static isl_printer *print_declaration(isl_printer *p, const isl_ast_node *loop)
{
    p = isl_printer_print_str(p, isl_options_get_ast_iterator_type(loop->object.ctx));
    return print_part(print_part(p, " ", loop, PART_ITERATOR), " = ", loop, PART_INIT);
}

static isl_printer *print_loop(isl_printer *p, isl_ast_node *node, isl_ast_print_options *options,
                               enum room room)
{
    if (!node->is_degenerate) {
        p = print_part(print_declaration(start_with(p, "for ("), node), "; ", node, PART_MAIN);
        p = print_part(print_part(p, "; ", node, PART_ITERATOR), " += ", node, PART_INC);
        return print_body(isl_printer_print_str(p, ")"), node->children[0], options, false);
    }
    if (room != WHOLE_SCOPE)
        p = open_brace(isl_printer_start_line(p));
    p = end_with(print_declaration(isl_printer_start_line(p), node), ";");
    p = print_node(p, node->children[0], options, STATEMENTS);
    return room == WHOLE_SCOPE ? p : isl_printer_end_line(close_brace(p));
}

static isl_printer *print_if(isl_printer *p, isl_ast_node *node, isl_ast_print_options *options)
{
    const bool is_chain = has_else(node);
    p = isl_printer_start_line(p);
    for (const char *keyword = "if ("; node->type == isl_ast_node_if; keyword = " if (") {
        p = isl_printer_print_str(print_part(p, keyword, node, PART_MAIN), ")");
        if (!has_else(node))
            return print_body(p, node->children[0], options, is_chain);
        p = isl_printer_print_str(print_braced(p, node->children[0], options), " else");
        node = node->children[1];
    }
    return print_body(p, node, options, true);
}

static isl_printer *print_block(isl_printer *p, isl_ast_node *node, isl_ast_print_options *options,
                                enum room room)
{
    if (room == ONE_STATEMENT)
        p = open_brace(isl_printer_start_line(p));
    for (int i = 0; i < node->n_children; i++)
        p = print_node(p, node->children[i], options, STATEMENTS);
    return room == ONE_STATEMENT ? isl_printer_end_line(close_brace(p)) : p;
}

/* No character of the name may end the comment, or join the next line to it. */
static isl_printer *print_comment(isl_printer *p, const char *name)
{
    p = start_with(p, "// ");
    for (; name && *name; name++) {
        const bool is_unsafe =
            (unsigned char)*name < ' ' || *name == '\\' || (*name == '?' && name[1] == '?');
        p = isl_printer_print_str(p, is_unsafe ? " " : (const char[]){*name, '\0'});
    }
    return isl_printer_end_line(p);
}

static isl_printer *print_node(isl_printer *p, isl_ast_node *node, isl_ast_print_options *options,
                               enum room room)
{
    const struct hook hook = node->type == isl_ast_node_for ? options->loop : options->statement;
    if (!p)
        return NULL;
    if (node->type == isl_ast_node_if)
        return print_if(p, node, options);
    if (node->type == isl_ast_node_block)
        return print_block(p, node, options, room);
    if (node->type == isl_ast_node_mark)
        return print_node(print_comment(p, isl_id_get_name(node->mark)), node->children[0], options,
                          ONE_STATEMENT);
    if (hook.print)
        return hook.print(p, isl_ast_print_options_copy(options), node, hook.user);
    if (node->type == isl_ast_node_for)
        return print_loop(p, node, options, room);
    return end_with(print_c_expr(isl_printer_start_line(p), node->parts[PART_MAIN]), ";");
}

isl_printer *isl_ast_node_print(isl_ast_node *node, isl_printer *p, isl_ast_print_options *options)
{
    if (node && options) {
        const bool is_one = isl_options_get_ast_print_outermost_block(node->object.ctx);
        p = print_node(p, node, options, is_one ? ONE_STATEMENT : STATEMENTS);
    } else {
        p = isl_printer_free(p);
    }
    isl_ast_print_options_free(options);
    return p;
}

isl_printer *isl_ast_node_for_print(isl_ast_node *node, isl_printer *p,
                                    isl_ast_print_options *options)
{
    const bool is_fit = options && node_check(node, isl_ast_node_for);
    p = is_fit ? print_loop(p, node, options, ONE_STATEMENT) : isl_printer_free(p);
    isl_ast_print_options_free(options);
    return p;
}

isl_printer *isl_ast_node_if_print(isl_ast_node *node, isl_printer *p,
                                   isl_ast_print_options *options)
{
    const bool is_fit = options && node_check(node, isl_ast_node_if);
    p = is_fit ? print_if(p, node, options) : isl_printer_free(p);
    isl_ast_print_options_free(options);
    return p;
}
