#include "front/function.h"

#include <stdio.h>

#include "front/lower.h"
#include "front/parse.h"
#include "kernel/extent.h"

struct assembly {
    struct params params;
    const struct item *items;
    const struct statement *statements; /* one for each item */
};

static void add_statement(struct lowering *lowering, const struct item *item, size_t *n_unnamed)
{
    struct builder *builder = lowering->parser->builder;
    const size_t depth = loop_count(item->loop);
    struct loop_name *names = SCRATCH(builder->ctx, struct loop_name, depth + 1);
    names[depth] = (struct loop_name){item->exit, NULL};
    for (const struct loop *loop = item->loop; loop; loop = loop->outer)
        names[loop->depth] = loop->name;
    char hint[sizeof "S18446744073709551615"] = "last";
    if (!item->exit && !item->label)
        (void)snprintf(hint, sizeof hint, "S%zu", ++*n_unnamed);
    loom_id *name = builder_fresh_name(builder, item->label ? item->label->name : hint);
    builder_set_statement(
        builder, (struct statement){tuple_flat(builder->ctx, name, depth + (item->exit != NULL)),
                                    c_place(&lowering->parser->lexer, item->offset), names,
                                    item->assignments.n, .assignments = item->assignments.at});
}

/* The loop at depth around the item, or NULL. */
static const struct loop *loop_at(const struct item *item, size_t depth)
{
    const struct loop *loop = item->loop;
    while (loop && loop->depth != depth)
        loop = loop->outer;
    return loop;
}

static const struct relation *instances(loom_ctx *ctx, const struct assembly *assembly,
                                        size_t first, size_t end, bool has_domains)
{
    part_list parts = {0};
    for (size_t i = first; i < end; i++)
        LIST_PUSH(ctx, parts,
                  (struct relation_part){NULL, assembly->statements[i].tuple,
                                         has_domains ? set_simplify(ctx, assembly->items[i].domain)
                                                     : set_universe(ctx)});
    return relation_make(ctx, parts.at, parts.n,
                         has_domains ? assembly->params : (struct params){0});
}

static const struct band *band_of(loom_ctx *ctx, const struct assembly *assembly, size_t first,
                                  size_t end, const struct loop *loop)
{
    const struct aff x = aff_var(ctx, var_local(ctx, loop->depth));
    fraction_list pieces = {0};
    for (size_t i = first; i < end; i++)
        LIST_PUSH(ctx, pieces,
                  (struct fraction_piece){assembly->statements[i].tuple, 0, set_universe(ctx),
                                          loop->descends ? aff_neg(x) : x, 1});
    return band_from_mapping(ctx,
                             mapping_make(ctx, tuple_flat(ctx, NULL, 1), pieces, (struct params){0},
                                          assembly->statements[first].place),
                             &(struct member *){NULL});
}

/* The items from first on share their loops above depth. */
static const struct tree *tree_of_items(loom_ctx *ctx, const struct assembly *assembly,
                                        size_t first, size_t end, size_t depth)
{
    LIST(const struct tree *) filters = {0};
    for (size_t i = first, next = first; i < end; i = next) {
        const struct loop *loop = loop_at(&assembly->items[i], depth);
        const struct place place = assembly->statements[i].place;
        for (next++; loop && next < end && loop_at(&assembly->items[next], depth) == loop;)
            next++;
        const struct tree *child =
            loop
                ? tree_above(ctx,
                             (struct tree){TREE_BAND, .band = band_of(ctx, assembly, i, next, loop),
                                           .place = place},
                             tree_of_items(ctx, assembly, i, next, depth + 1))
                : tree_leaf(ctx);
        if (i == first && next == end)
            return child;
        const struct relation *filter = instances(ctx, assembly, i, next, false);
        LIST_PUSH(
            ctx, filters,
            tree_above(ctx, (struct tree){TREE_FILTER, .relation = filter, .place = place}, child));
    }
    if (filters.n == 0)
        return tree_leaf(ctx);
    return tree_make(ctx, (struct tree){TREE_SEQUENCE, filters.n, filters.at,
                                        .place = assembly->statements[first].place});
}

/* The assumptions, and that the unsigned parameters are not negative. */
static const struct set *context_of(loom_ctx *ctx, const struct lowering *lowering)
{
    const struct signature *signature = lowering->parser->signature;
    const struct set *context = lowering->assumptions.made;
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->is_bounded && type_is_unsigned(argument->type))
            context = set_intersect(
                ctx, context,
                set_from_con(ctx, con_ge(aff_var(ctx, param_var(ctx, argument->id)))));
    }
    return set_simplify(ctx, context);
}

static loom_kernel *assemble(loom_ctx *ctx, struct lowering *lowering, struct place place)
{
    struct builder *builder = lowering->parser->builder;
    const size_t n = lowering->items.n;
    size_t n_unnamed = 0;
    for (size_t i = 0; i < n; i++)
        add_statement(lowering, &lowering->items.at[i], &n_unnamed);
    const struct assembly assembly = {builder->kernel.signature.params, lowering->items.at,
                                      builder->statements.at};
    const struct tree *tree = tree_of_items(ctx, &assembly, 0, n, 0);
    const struct relation_part context = {.set = context_of(ctx, lowering)};
    if (!set_is_plain_universe(context.set))
        tree =
            tree_above(ctx,
                       (struct tree){TREE_CONTEXT, .place = place,
                                     .relation = relation_make(ctx, &context, 1, assembly.params)},
                       tree);
    const struct relation *domain = instances(ctx, &assembly, 0, n, true);
    return builder_finish(
        builder,
        tree_above(ctx, (struct tree){TREE_DOMAIN, .relation = domain, .place = place}, tree));
}

/* C does not say how long the rows are, so they end with the last element that is used. */
static void measure_rows(loom_ctx *ctx, const loom_kernel *kernel, struct argument *array,
                         struct place place)
{
    const struct typed **sizes = STORE(ctx, const struct typed *, 2);
    for (size_t axis = 0; axis < 2; axis++) {
        const struct stretches used = array_stretches(ctx, kernel, array, axis);
        if (used.is_open && axis == 1)
            place_fail(ctx, place, "it is not known how long the rows of '%.40s' are",
                       array->id->name);
        sizes[axis] = used.is_open ? NULL
                                   : typed_binary(ctx, OP_ADD, stretches_end(ctx, used, OP_GT),
                                                  typed_integer(ctx, 1));
    }
    array->sizes = sizes;
}

/* So the text can stand for C that its writer could not express. */
static void heed_error_directive(struct lexer lexer)
{
    const size_t offset = c_offset(&lexer);
    if (c_accept(&lexer, "#") && c_is(&lexer, "error") && lexer.next < lexer.end)
        c_fail(&lexer, offset, "%.*s", (int)(lexer.end - lexer.next - 1), lexer.next + 1);
}

loom_kernel *read_function(loom_ctx *ctx, struct source source)
{
    const struct scalar text = {source.begin, .length = (size_t)(source.end - source.begin)};
    struct builder builder = builder_start(ctx, (struct signature){0});
    struct signature *signature = &builder.kernel.signature;
    struct parser parser = {c_lexer_open(ctx, &source, text), signature, &builder,
                            .is_function = true};
    heed_error_directive(parser.lexer);
    parse_declarations(&parser);
    const struct place place = c_place(&parser.lexer, c_offset(&parser.lexer));
    parse_prototype(&parser, signature, MAX_DERIVED);
    signature->place = place;
    /* The signature is not finished yet. */
    struct argument *arguments = (struct argument *)signature->arguments;
    static const struct typed *const unknown[2];
    for (size_t i = 0; i < signature->n; i++)
        if (arguments[i].has_row_pointers) {
            arguments[i].rank = 2;
            arguments[i].sizes = unknown;
        }
    if (!c_is(&parser.lexer, "{"))
        lexer_fail_expected(&parser.lexer, "'{'");
    const struct syntax *body = parse_syntax(&parser);
    if (parser.lexer.token != TOKEN_END)
        lexer_fail_expected(&parser.lexer, "nothing more");

    struct lowering lowering = {&parser,
                                .assumptions = assumptions_start(ctx, signature, BOUNDED_BITS)};
    lower_control(&lowering, body);
    lower_stores(&lowering);
    lower_subscripts(&lowering);
    loom_kernel *kernel = assemble(ctx, &lowering, place);
    for (size_t i = 0; i < signature->n; i++)
        if (arguments[i].has_row_pointers)
            measure_rows(ctx, kernel, &arguments[i], place);
    return kernel;
}
