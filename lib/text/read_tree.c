#include "text/read_tree.h"

#include <string.h>

#include "text/outline.h"
#include "text/read_set.h"
#include "text/yaml_text.h"

/* The reading of one string, as band members or else as a relation of some kind. */
struct reading {
    const struct source *source;
    struct scalar scalar;
    bool is_band;
    enum relation_kind kind;
    bool or_is_slash;
    const struct mapping *members;
    const struct relation *relation;
};

static bool has_stand_in(struct scalar scalar, char stand_in)
{
    return memchr(scalar.text, stand_in, scalar.length) != NULL;
}

static struct scalar restore_operators(loom_ctx *ctx, struct scalar scalar, bool or_is_slash)
{
    if (!has_stand_in(scalar, STAND_IN_OR) && !has_stand_in(scalar, STAND_IN_AND))
        return scalar;
    char *text = SCRATCH(ctx, char, 2 * scalar.length);
    size_t n = 0;
    for (size_t i = 0; i < scalar.length; i++) {
        const char c = scalar.text[i];
        if (c == STAND_IN_OR && !or_is_slash)
            text[n++] = '\\';
        text[n++] = (char)(c == STAND_IN_OR || c == STAND_IN_AND ? '/' : c);
        if (c == STAND_IN_AND)
            text[n++] = '\\';
    }
    return (struct scalar){text, n, scalar.place};
}

static void read_one_way(loom_ctx *ctx, void *data)
{
    struct reading *reading = data;
    const struct scalar scalar = restore_operators(ctx, reading->scalar, reading->or_is_slash);
    struct lexer lexer =
        lexer_on_scalar(ctx, reading->source, scalar.place, scalar.text, scalar.length);
    if (reading->is_band)
        reading->members = read_band_members(&lexer);
    else
        reading->relation = read_relation(&lexer, reading->kind);
    read_end(&lexer);
}

/* Some writers of JSON put \/ for every slash. That reading is for strings that isl refuses. */
static void read_scalar(loom_ctx *ctx, struct reading *reading)
{
    if (has_stand_in(reading->scalar, STAND_IN_OR)) {
        if (ctx_try(ctx, read_one_way, reading))
            return;
        if (loom_ctx_last_error(ctx) != loom_error_syntax)
            ctx_unwind(ctx);
        reading->or_is_slash = true;
        if (ctx_try(ctx, read_one_way, reading)) {
            loom_ctx_reset_error(ctx);
            place_warn(ctx, reading->scalar.place,
                       "\\/ cannot be 'or' in this string, so it is read as a division");
            return;
        }
        if (loom_ctx_last_error(ctx) != loom_error_syntax)
            ctx_unwind(ctx);
        reading->or_is_slash = false;
    }
    read_one_way(ctx, reading);
}

static const struct relation *scalar_relation(loom_ctx *ctx, const struct source *source,
                                              struct scalar scalar, enum relation_kind kind)
{
    struct reading reading = {.source = source, .scalar = scalar, .kind = kind};
    read_scalar(ctx, &reading);
    return reading.relation;
}

static bool selects_member(loom_ctx *ctx, const struct set *positions, size_t member)
{
    if (set_is_plain_universe(positions))
        return true;
    const struct aff position = aff_constant(ctx, num_from_int(ctx, (int64_t)member));
    const struct set *set = set_substitute(ctx, positions, subst_levels(LEVEL_LOCAL, 1, &position));
    return set->n && (set_is_plain_universe(set) || !set_is_empty(ctx, set));
}

static bool is_isolate(const struct tuple *tuple)
{
    return strcmp(tuple_name(tuple), "isolate") == 0;
}

/* Handles unroll[x], [isolate[] -> unroll[x]] and their like; returns false for other options. */
static bool set_loop_types(loom_ctx *ctx, struct member *members, size_t n,
                           const struct relation_part *option, struct place place)
{
    const struct tuple *tuple = option->out;
    const bool isolated =
        !tuple->id && tuple->domain && is_isolate(tuple->domain) && tuple->domain->n == 0;
    const enum loop_type type = loop_type_of_option(isolated ? tuple->range : tuple);
    bool has_effect = false;
    for (size_t k = 0; type != LOOP_DEFAULT && k < n; k++) {
        enum loop_type *slot = isolated ? &members[k].isolated_type : &members[k].type;
        if (!selects_member(ctx, option->set, k))
            continue;
        if (*slot != LOOP_DEFAULT && *slot != type)
            place_fail(ctx, place, "member %zu of the band cannot be both '%s' and '%s'", k,
                       loop_type_name(*slot), loop_type_name(type));
        *slot = type;
        has_effect = true;
    }
    if (type != LOOP_DEFAULT && !has_effect)
        place_warn(ctx, place,
                   "the option '%s' has no effect: it names no member of the band, which has %zu, "
                   "counted from 0",
                   loop_type_name(type), n);
    return type != LOOP_DEFAULT;
}

static void set_options(loom_ctx *ctx, struct band *band, struct member *members,
                        const struct relation *options)
{
    for (size_t i = 0; i < options->n; i++) {
        const struct relation_part *option = &options->parts[i];
        if (!option->out || set_loop_types(ctx, members, band->n, option, options->place))
            continue;
        if (!is_isolate(option->out) || !option->out->domain) {
            band->stray_option = option->out;
            continue;
        }
        if (option->out->range->n != band->n)
            place_fail(ctx, options->place,
                       "the isolate option has %zu dimensions for the band, but the band has %zu",
                       option->out->range->n, band->n);
        if (band->isolate)
            place_fail(ctx, options->place, "the band has isolate options over different tuples");
        band->isolate = option->set;
        band->n_isolate_outer = option->out->domain->n;
        band->params = params_merge(ctx, band->params, relation_params(options));
    }
}

static const struct band *read_band(loom_ctx *ctx, const struct source *source,
                                    const struct outline *outline)
{
    struct reading reading = {.source = source, .scalar = outline->value, .is_band = true};
    read_scalar(ctx, &reading);
    struct member *members = NULL;
    struct band *band = band_from_mapping(ctx, reading.members, &members);
    band->permutable = outline->permutable;
    /* Like isl, this ignores surplus flags and takes missing ones as 0, which is the safe side. */
    for (size_t k = 0; k < band->n && k < outline->coincident.n; k++)
        members[k].coincident = outline->coincident.at[k];
    if (outline->options.text)
        set_options(ctx, band, members,
                    scalar_relation(ctx, source, outline->options, RELATION_SET));
    return band;
}

/* Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static void read_contents(loom_ctx *ctx, const struct source *source,
                                                    const struct outline *outline,
                                                    struct tree *node)
{
    const bool is_map = node->kind == TREE_EXTENSION || node->kind == TREE_EXPANSION;
    if (outline->contraction.text)
        node->contraction = scalar_relation(ctx, source, outline->contraction, RELATION_MAP);
    if (node->kind == TREE_BAND)
        node->band = read_band(ctx, source, outline);
    else if (node->kind == TREE_MARK)
        node->mark = id_in_store(ctx, outline->value.text, outline->value.length);
    else if (outline->value.text)
        node->relation =
            scalar_relation(ctx, source, outline->value, is_map ? RELATION_MAP : RELATION_SET);
}

/* Parents come first whatever the order of the keys, which fixes the order of the parameters. */
const struct tree *tree_from_outline(loom_ctx *ctx, const struct source *source,
                                     const struct outline *outline)
{
    struct tree node = {
        .kind = outline->kind, .place = outline->place, .n_children = outline->children.n};
    read_contents(ctx, source, outline, &node);
    if (outline->value.text && node.n_children == 0)
        return tree_above(ctx, node, tree_leaf(ctx));
    const struct tree **children = SCRATCH(ctx, const struct tree *, node.n_children);
    for (size_t i = 0; i < node.n_children; i++)
        children[i] = tree_from_outline(ctx, source, outline->children.at[i]);
    node.children = children;
    return tree_make(ctx, node);
}

const struct tree *read_tree(loom_ctx *ctx, struct source source)
{
    const struct outline *outline = outline_read(ctx, &source);
    return tree_from_outline(ctx, &source, outline);
}

/* A map starts with '[', or with '{' and then anything but a key. */
static bool holds_map(const struct source *source)
{
    const char *end = source->end;
    const char *at = skip_blanks(source->begin, end);
    if (at == end || *at != '{')
        return at < end && *at == '[';
    const char *word = at = skip_blanks(at + 1, end);
    while (at < end && is_letter(*at))
        at++;
    const bool has_word = at > word;
    at = skip_blanks(at, end);
    return at == end || (has_word ? *at != ':' : *at != '"' && *at != '\'');
}

static bool has_pairs(const struct relation *relation)
{
    for (size_t i = 0; i < relation->n; i++)
        if (relation->parts[i].in)
            return true;
    return false;
}

struct input read_input(loom_ctx *ctx, struct source source)
{
    if (!holds_map(&source))
        return (struct input){.tree = read_tree(ctx, source)};
    struct lexer lexer = lexer_on_source(ctx, &source);
    struct input input = {.map = read_relation(&lexer, RELATION_SCHEDULE)};
    if (lexer.token != TOKEN_END) {
        const struct lexer second = lexer;
        input.context = read_relation(&lexer, RELATION_EITHER);
        if (lexer.token == TOKEN_END && input.context->n == 0)
            lexer_fail(&second, second.at,
                       "this may be an empty context, which gives no code, or empty options; "
                       "write both a context, such as { : }, and options");
        if (has_pairs(input.context)) {
            /* Options can only come last. Reading again reports what is of the wrong kind. */
            const bool is_last = lexer.token == TOKEN_END;
            lexer = second;
            input.context = is_last ? NULL : read_relation(&lexer, RELATION_SET);
        }
    }
    if (lexer.token != TOKEN_END)
        input.options = read_relation(&lexer, RELATION_MAP);
    read_end(&lexer);

    const struct relation_part always = {.set = set_universe(ctx)};
    if (!input.context)
        input.context = relation_make(ctx, &always, 1, (struct params){0});
    if (!input.options)
        input.options = relation_make(ctx, NULL, 0, (struct params){0});
    return input;
}
