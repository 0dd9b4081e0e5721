#include "text/write_tree.h"

static void start_line(struct writer *writer, size_t indent, const char *text)
{
    put_char(writer->out, '\n');
    for (size_t i = 0; i < indent; i++)
        put_char(writer->out, ' ');
    put_text(writer->out, text);
}

static void write_mark(struct writer *writer, const loom_id *mark)
{
    for (size_t i = 0; i < mark->length; i++) {
        const char c = mark->text[i];
        if (c == '"' || c == '\\')
            put_char(writer->out, '\\');
        if ((unsigned char)c < ' ' || c == '\x7F')
            put_escape(writer->out, "\\x", c);
        else
            put_char(writer->out, c);
    }
}

static const struct tuple *option_tuple(loom_ctx *ctx, const char *name, size_t n)
{
    return tuple_flat(ctx, id_in_store(ctx, name, strlen(name)), n);
}

static const struct relation *band_options(loom_ctx *ctx, const struct band *band)
{
    const struct tuple *isolate = option_tuple(ctx, "isolate", 0);
    part_list parts = {0};
    for (size_t i = 0; i < 2 * band->n; i++) {
        const size_t k = i % band->n;
        const bool is_isolated = i >= band->n;
        const enum loop_type type =
            is_isolated ? band->members[k].isolated_type : band->members[k].type;
        if (type == LOOP_DEFAULT)
            continue;
        const struct tuple *tuple = option_tuple(ctx, loop_type_name(type), 1);
        const struct aff offset =
            aff_shift(ctx, aff_var(ctx, var_local(ctx, 0)), -num_from_int(ctx, (int64_t)k));
        LIST_PUSH(ctx, parts,
                  (struct relation_part){
                      .out = is_isolated ? tuple_nested(ctx, NULL, isolate, tuple) : tuple,
                      .set = set_from_con(ctx, con_eq(offset))});
    }
    if (band->isolate) {
        const struct tuple *outer = tuple_flat(ctx, NULL, band->n_isolate_outer);
        const struct tuple *own = tuple_flat(ctx, band->id, band->n);
        LIST_PUSH(ctx, parts,
                  (struct relation_part){.out = tuple_nested(ctx, isolate->id, outer, own),
                                         .set = band->isolate});
    }
    return relation_make_declaring(ctx, parts.at, parts.n, (struct params){0});
}

static void write_band(struct writer *writer, const struct band *band, size_t indent)
{
    put_text(writer->out, "schedule: \"");
    write_band_members(writer, band);
    put_char(writer->out, '"');
    if (band->permutable)
        start_line(writer, indent, "permutable: 1");
    bool has_coincident = false;
    for (size_t k = 0; k < band->n; k++)
        has_coincident = has_coincident || band->members[k].coincident;
    if (has_coincident) {
        start_line(writer, indent, "coincident: [ ");
        for (size_t k = 0; k < band->n; k++) {
            put_char(writer->out, band->members[k].coincident ? '1' : '0');
            put_text(writer->out, k + 1 < band->n ? ", " : " ]");
        }
    }
    const struct relation *options = band_options(writer->ctx, band);
    if (options->n) {
        start_line(writer, indent, "options: \"");
        write_relation(writer, options);
        put_char(writer->out, '"');
    }
}

/* All but the children. Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static void write_keys(struct writer *writer, const struct tree *node,
                                                 size_t indent)
{
    if (node->band) {
        write_band(writer, node->band, indent);
        return;
    }
    if (node->contraction) {
        put_text(writer->out, "contraction: \"");
        write_relation_as_function(writer, node->contraction);
        put_char(writer->out, '"');
        start_line(writer, indent, "");
    }
    put_text(writer->out, tree_kind_name(node->kind));
    if (node->kind == TREE_SEQUENCE || node->kind == TREE_SET)
        put_text(writer->out, node->n_children ? ":" : ": []");
    if (!node->relation && !node->mark)
        return;
    put_text(writer->out, ": \"");
    if (node->mark)
        write_mark(writer, node->mark);
    else
        write_relation(writer, node->relation);
    put_char(writer->out, '"');
}

static void write_node(struct writer *writer, const struct tree *node, size_t indent)
{
    ctx_spend(writer->ctx, 1);
    write_keys(writer, node, indent);
    for (size_t i = 0; i < node->n_children; i++) {
        if (node->kind == TREE_SEQUENCE || node->kind == TREE_SET) {
            start_line(writer, indent, "- ");
        } else if (node->children[i]->kind != TREE_LEAF) {
            start_line(writer, indent, "child:");
            start_line(writer, indent + 2, "");
        } else {
            /* isl insists on the child of a mark. */
            if (node->kind == TREE_MARK)
                start_line(writer, indent, "child: { leaf }");
            continue;
        }
        write_node(writer, node->children[i], indent + 2);
    }
}

void write_indented_tree(struct writer *writer, const struct tree *root, size_t indent)
{
    start_line(writer, indent, "");
    write_node(writer, root, indent);
    put_char(writer->out, '\n');
}

void write_tree(struct writer *writer, const void *object)
{
    write_node(writer, object, 0);
    put_char(writer->out, '\n');
}
