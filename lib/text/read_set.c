#include "text/read_set.h"

#include <string.h>

#include "base/limits.h"
#include "schedule/mapping.h"
#include "schedule/naming.h"
#include "text/formula.h"

/* The times in a part of a schedule that are given as fractions. */
struct fractions {
    bool are_wanted;
    const char *first;               /* in the text; NULL if there is none */
    struct condition exact, rounded; /* each time equals its fraction, or the floor of that */
};

struct reader {
    struct parser parser;
    struct params params;
    const struct set *param_ranges; /* from "[n = 0:3] ->"; may be NULL */
    struct condition entries;       /* what the tuples of the current part impose */
    LIST(struct value) values;      /* the output tuple of the current part of a function */
    struct fractions times;
    LIST(const char *) names; /* of the coordinates of the current part; each may be NULL */
    fraction_list pieces;
    size_t n_members;
    bool rounds_down; /* the values of a function */
};

typedef void entry_reader(struct reader *reader);

static bool ends_entry(int token)
{
    return token == ',' || token == ']';
}

/* After the ':' that follows value: reads either more pieces of it, or an upper bound. */
static bool read_pieces_or_bound(struct parser *parser, struct value *value, struct value *bound)
{
    struct operand next;
    parse_operand(parser, &next);
    if (next.is_condition)
        parse_more_pieces(parser, value, &next, false);
    else
        *bound = next.value;
    return next.is_condition;
}

static void define_time(struct reader *reader, const char *at, const struct value *variable,
                        struct value fraction)
{
    const struct lexer *lexer = &reader->parser.lexer;
    struct fractions *times = &reader->times;
    times->first = times->first ? times->first : at;
    condition_compare(lexer, &times->exact, variable, '=', &fraction);
    value_floor(lexer, &fraction);
    condition_compare(lexer, &times->rounded, variable, '=', &fraction);
}

/* set, where the times that define_time has kept back are exact. */
static const struct set *apply_times(const struct reader *reader, const struct tuple *statement,
                                     const struct set *set)
{
    struct lexer there = reader->parser.lexer;
    loom_ctx *ctx = there.ctx;
    const struct set *exact = condition_to_set(ctx, &reader->times.exact);
    const struct set *rounded = condition_to_set(ctx, &reader->times.rounded);
    there.at = reader->times.first;
    if (wants_warnings(ctx) && !set_is_subset(ctx, set_intersect(ctx, set, rounded), exact))
        place_warn(ctx, lexer_place(&there),
                   "this is not an integer for some instances of the statement '%s', so they are "
                   "left out; use floor() or ceil()",
                   tuple_name(statement));
    return set_intersect(ctx, set, exact);
}

/* Reads "value" or "lower:upper", where either bound may be left out. */
static void read_definition(struct reader *reader, const struct value *variable)
{
    struct parser *parser = &reader->parser;
    struct lexer *lexer = &parser->lexer;
    const char *at = lexer->at;
    const bool has_lower = lexer->token != ':';
    struct value lower = has_lower ? parse_value(parser) : value_constant(0);
    bool is_range = lexer_accept(lexer, ':');
    if (is_range && !ends_entry(lexer->token)) {
        struct value upper = value_constant(0);
        if (has_lower)
            is_range = !read_pieces_or_bound(parser, &lower, &upper);
        else
            upper = parse_value(parser);
        if (is_range)
            condition_compare(lexer, &reader->entries, variable, TOKEN_LE, &upper);
    }
    if (!is_range && reader->times.are_wanted && value_has_fraction(lexer->ctx, &lower))
        define_time(reader, at, variable, lower);
    else if (has_lower)
        condition_compare(lexer, &reader->entries, variable, is_range ? TOKEN_GE : '=', &lower);
}

/* Whether the current token is a name that the entry introduces. */
static bool at_new_name(const struct parser *parser)
{
    if (parser->lexer.token != TOKEN_NAME || parser_lookup(parser))
        return false;
    if (parser_at_nan(parser))
        return lexer_peek(&parser->lexer) == '=';
    const char *next = skip_blanks(parser->lexer.next, parser->lexer.end);
    return next == parser->lexer.end || !(*next == '+' || *next == '*' || *next == '/');
}

static void read_variable(struct reader *reader, const struct var *var)
{
    struct parser *parser = &reader->parser;
    struct binding *binding = parser_new_binding(parser);
    binding->value = value_variable(parser->lexer.ctx, var);
    if (lexer_accept(&parser->lexer, '='))
        read_definition(reader, &binding->value);
    parser->scope = binding;
}

static const char *copy_name(const struct lexer *lexer)
{
    const size_t length = lexer_length(lexer);
    char *name = memcpy(STORE(lexer->ctx, char, length + 1), lexer->at, length);
    name[length] = '\0';
    return name;
}

static void read_coordinate(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    const struct var *var = var_local(parser->lexer.ctx, parser->n_locals++);
    parser->n_coordinates = parser->n_locals;
    LIST_PUSH(parser->lexer.ctx, reader->names,
              at_new_name(parser) ? copy_name(&parser->lexer) : NULL);
    if (reader->names.at[reader->names.n - 1]) {
        read_variable(reader, var);
    } else if (!lexer_accept(&parser->lexer, '*')) {
        const struct value variable = value_variable(parser->lexer.ctx, var);
        read_definition(reader, &variable);
    }
}

static void read_output_value(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    if (at_new_name(parser) && lexer_peek(&parser->lexer) == '=') {
        lexer_advance(&parser->lexer);
        lexer_advance(&parser->lexer);
    }
    struct value value = parse_value(parser);
    const char *at = parser->lexer.at;
    struct value bound;
    if (lexer_accept(&parser->lexer, ':') && !read_pieces_or_bound(parser, &value, &bound))
        lexer_fail(&parser->lexer, at, "a function needs one value here, not a range");
    if (reader->rounds_down)
        value_floor(&parser->lexer, &value);
    LIST_PUSH(parser->lexer.ctx, reader->values, value);
}

/* Even a keyword names a tuple. */
static bool at_tuple_name(const struct lexer *lexer)
{
    if (lexer->token < TOKEN_AND || !is_letter(*lexer->at))
        return false;
    const char *next = skip_blanks(lexer->next, lexer->end);
    return next < lexer->end && *next == '[';
}

static bool at_nested_tuple(const struct lexer *lexer)
{
    if (lexer->token != '[')
        return at_tuple_name(lexer);
    /* Otherwise it is a floor, or the parameters of a member. */
    const struct lexer after = lexer_past_brackets(lexer);
    return after.token == TOKEN_ARROW && lexer_peek(&after) != '{';
}

static const struct tuple *read_tuple(struct reader *reader, entry_reader *read_entry)
{
    struct lexer *lexer = &reader->parser.lexer;
    loom_id *id = NULL;
    if (at_tuple_name(lexer)) {
        id = id_in_store(lexer->ctx, lexer->at, lexer_length(lexer));
        lexer_advance(lexer);
    }
    lexer_expect(lexer, '[', "a tuple, such as S[i]");
    const struct tuple *domain = NULL;
    const struct tuple *range = NULL;
    size_t n = 0;
    if (at_nested_tuple(lexer)) {
        parser_enter(&reader->parser);
        domain = read_tuple(reader, read_entry);
        lexer_expect(lexer, TOKEN_ARROW, "'->'");
        range = read_tuple(reader, read_entry);
        parser_leave(&reader->parser);
        n = domain->n + range->n;
        if (domain->n_nested + range->n_nested >= LIMIT_NESTING)
            lexer_fail_limit(lexer, "a tuple", LIMIT_NESTING, "nested tuples");
    } else if (lexer->token != ']') {
        do
            read_entry(reader);
        while (++n <= LIMIT_DIMENSIONS && lexer_accept(lexer, ','));
    }
    if (n > LIMIT_DIMENSIONS)
        lexer_fail_limit(lexer, "a tuple", LIMIT_DIMENSIONS, "dimensions");
    lexer_expect(lexer, ']', domain ? "']'" : "',' or ']'");
    return domain ? tuple_nested(lexer->ctx, id, domain, range) : tuple_flat(lexer->ctx, id, n);
}

static bool at_params(const struct lexer *lexer)
{
    if (lexer->token != '[')
        return false;
    const int next = lexer_peek(lexer);
    return next != '{' && next != '[' && lexer_past_brackets(lexer).token == TOKEN_ARROW;
}

/* Reads "[n, m] ->". */
static void read_params(struct reader *reader)
{
    struct lexer *lexer = &reader->parser.lexer;
    loom_ctx *ctx = lexer->ctx;
    LIST(const struct var *) vars = {0};
    reader->entries = (struct condition){.cases = reader->param_ranges};
    lexer_advance(lexer);
    for (bool more = lexer->token != ']'; more; more = lexer_accept(lexer, ',')) {
        if (lexer->token != TOKEN_NAME)
            lexer_fail_expected(lexer, "the name of a parameter");
        if (vars.n == LIMIT_PARAMETERS)
            lexer_fail_limit(lexer, "the list", LIMIT_PARAMETERS, "parameters");
        const size_t known = param_count(ctx);
        const struct var *var = param_var(ctx, id_in_store(ctx, lexer->at, lexer_length(lexer)));
        for (size_t i = 0; known == param_count(ctx) && i < vars.n; i++)
            if (vars.at[i] == var)
                lexer_fail(lexer, lexer->at, "the parameter '%.*s' is declared twice",
                           (int)lexer_length(lexer), lexer->at);
        LIST_PUSH(ctx, vars, var);
        read_variable(reader, var);
    }
    lexer_expect(lexer, ']', "',' or ']'");
    lexer_expect(lexer, TOKEN_ARROW, "'->'");
    reader->params = params_merge(ctx, reader->params, (struct params){vars.n, vars.at});
    if (reader->entries.cons.n || reader->entries.cases)
        reader->param_ranges = condition_to_set(ctx, &reader->entries);
}

/* Reads the ": condition" that may end a part, and returns the part's set. */
static const struct set *read_part_end(struct reader *reader)
{
    struct lexer *lexer = &reader->parser.lexer;
    if (lexer_accept(lexer, ':') && lexer->token != ';' && lexer->token != '}')
        return parse_constraints(&reader->parser, &reader->entries);
    return condition_to_set(lexer->ctx, &reader->entries);
}

/* Reads "[params] -> { part; part }". */
static void read_braces(struct reader *reader, void (*read_part)(struct reader *reader, void *data),
                        void *data)
{
    struct parser *parser = &reader->parser;
    struct lexer *lexer = &parser->lexer;
    const struct binding *outer_scope = parser->scope;
    const struct set *outer_ranges = reader->param_ranges;
    if (lexer->token == '[')
        read_params(reader);
    const struct binding *scope = parser->scope;
    lexer_expect(lexer, '{', "'{'");
    while (lexer->token != '}') {
        ctx_spend(lexer->ctx, 1);
        reader->entries = (struct condition){.cases = reader->param_ranges};
        read_part(reader, data);
        parser->scope = scope;
        parser->n_coordinates = parser->n_locals = 0;
        if (!lexer_accept(lexer, ';'))
            break;
    }
    lexer_expect(lexer, '}', "';' or '}'");
    parser->scope = outer_scope;
    reader->param_ranges = outer_ranges;
}

struct relation_draft {
    enum relation_kind kind;
    part_list parts;
    naming_list namings;
};

/* For a tuple whose coordinates start at first among those of the current part. */
static struct naming naming_of(const struct reader *reader, const struct tuple *tuple,
                               enum role role, size_t first)
{
    const char **names = NULL;
    for (size_t k = 0; !names && k < tuple_size(tuple); k++)
        if (reader->names.at[first + k])
            names = STORE(reader->parser.lexer.ctx, const char *, tuple->n);
    for (size_t k = 0; names && k < tuple->n; k++)
        names[k] = reader->names.at[first + k];
    return (struct naming){tuple, role, names};
}

static void read_relation_part(struct reader *reader, void *data)
{
    struct relation_draft *draft = data;
    struct lexer *lexer = &reader->parser.lexer;
    const struct arena_mark mark = arena_mark(&lexer->ctx->scratch);
    struct relation_part part = {0};
    memset(&reader->names, 0, sizeof reader->names);
    if (lexer->token != ':')
        part.out = read_tuple(reader, read_coordinate);
    if (part.out && lexer->token == TOKEN_ARROW) {
        if (draft->kind == RELATION_SET)
            lexer_fail(lexer, lexer->at, "expected a set, found a relation");
        lexer_advance(lexer);
        part.in = part.out;
        reader->times.are_wanted = draft->kind == RELATION_SCHEDULE;
        part.out = read_tuple(reader, read_coordinate);
    } else if (draft->kind == RELATION_MAP || draft->kind == RELATION_SCHEDULE) {
        lexer_fail_expected(lexer, part.out ? "'->'" : "a relation, such as S[i] -> [i]");
    }
    part.set = read_part_end(reader);
    if (reader->times.first)
        part.set = apply_times(reader, part.in, part.set);
    reader->times = (struct fractions){0};
    const struct naming namings[] = {naming_of(reader, part.in, ROLE_INPUT, 0),
                                     naming_of(reader, part.out, ROLE_OUTPUT, tuple_size(part.in))};
    memset(&reader->names, 0, sizeof reader->names);
    arena_release(&lexer->ctx->scratch, mark);
    LIST_PUSH(lexer->ctx, draft->parts, part);
    for (size_t i = 0; i < 2; i++)
        if (namings[i].names)
            LIST_PUSH(lexer->ctx, draft->namings, namings[i]);
}

const struct relation *read_relation(struct lexer *lexer, enum relation_kind kind)
{
    loom_ctx *ctx = lexer->ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct place place = lexer_place(lexer);
    struct reader reader = {.parser.lexer = *lexer};
    struct relation_draft draft = {.kind = kind};
    read_braces(&reader, read_relation_part, &draft);
    *lexer = reader.parser.lexer;
    struct relation *relation = relation_make(ctx, draft.parts.at, draft.parts.n, reader.params);
    relation->place = place;
    const struct relation *named = relation_named(ctx, relation, draft.namings);
    arena_release(&ctx->scratch, mark);
    return named;
}

static void add_pieces(struct reader *reader, struct fraction_piece piece,
                       const struct value *value)
{
    loom_ctx *ctx = reader->parser.lexer.ctx;
    struct branch only = {NULL, value->linear};
    const branch_list cases = value->kind == VALUE_LINEAR
                                  ? (branch_list){&only, 1, 1}
                                  : value_cases(&reader->parser.lexer, value);
    const struct set *domain = piece.domain;
    for (size_t i = 0; i < cases.n; i++) {
        piece.domain = cases.at[i].when ? set_intersect(ctx, domain, cases.at[i].when) : domain;
        piece.numerator = linear_numerator(ctx, &cases.at[i].linear);
        piece.denominator = cases.at[i].linear.denominator;
        LIST_PUSH(ctx, reader->pieces, piece);
    }
}

static bool at_input_tuple(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    if (at_tuple_name(&ahead))
        lexer_advance(&ahead);
    if (ahead.token != '[')
        return true;
    /* With a bracket missing, the message about an input tuple is the more likely to help. */
    const int after = lexer_past_brackets(&ahead).token;
    return after == TOKEN_ARROW || after == TOKEN_END;
}

/* data points to the output tuple of all parts, or is NULL for one member of a tuple. */
static void read_function_part(struct reader *reader, void *data)
{
    const struct tuple **shared = data;
    struct lexer *lexer = &reader->parser.lexer;
    struct fraction_piece piece = {.member = reader->n_members};
    if (at_input_tuple(lexer)) {
        memset(&reader->names, 0, sizeof reader->names);
        piece.in = read_tuple(reader, read_coordinate);
        lexer_expect(lexer, TOKEN_ARROW, "'->'");
    }
    const char *at = lexer->at;
    reader->values.n = 0;
    const struct tuple *out = read_tuple(reader, read_output_value);
    if (!shared && out->n != 1)
        lexer_fail(lexer, at, "a member has one value, not %zu; give each its own { ... }", out->n);
    if (shared && *shared && *shared != out)
        lexer_fail(lexer, at, "all parts of a function must have the same output tuple");
    if (shared)
        *shared = out;
    piece.domain = read_part_end(reader);
    if (out->n == 0)
        LIST_PUSH(lexer->ctx, reader->pieces, piece);
    for (size_t k = 0; k < out->n; k++, piece.member++)
        add_pieces(reader, piece, &reader->values.at[k]);
}

static void read_member(struct reader *reader)
{
    read_braces(reader, read_function_part, NULL);
    reader->n_members++;
}

/* Reads the set of "(T[...] : set)", and restricts the pieces to it. */
static void read_explicit_domain(struct reader *reader)
{
    loom_ctx *ctx = reader->parser.lexer.ctx;
    struct relation_draft draft = {.kind = RELATION_SET};
    read_braces(reader, read_relation_part, &draft);
    const struct relation *domain =
        relation_make(ctx, draft.parts.at, draft.parts.n, reader->params);
    const struct set *everywhere = relation_find(domain, NULL, NULL);
    for (size_t i = 0; i < reader->pieces.n; i++) {
        struct fraction_piece *piece = &reader->pieces.at[i];
        const struct set *set = everywhere ? everywhere : relation_find(domain, NULL, piece->in);
        piece->domain = set ? set_intersect(ctx, piece->domain, set) : set_empty(ctx);
    }
    for (size_t i = 0; reader->n_members == 0 && i < domain->n; i++)
        LIST_PUSH(
            ctx, reader->pieces,
            (struct fraction_piece){.in = domain->parts[i].out, .domain = domain->parts[i].set});
}

static const struct tuple *read_members(struct reader *reader)
{
    struct lexer *lexer = &reader->parser.lexer;
    const bool has_domain = lexer_accept(lexer, '(');
    const struct tuple *out = read_tuple(reader, read_member);
    if (has_domain) {
        lexer_expect(lexer, ':', "':'");
        read_explicit_domain(reader);
        lexer_expect(lexer, ')', "')'");
    } else if (out->n == 0) {
        LIST_PUSH(lexer->ctx, reader->pieces,
                  (struct fraction_piece){.domain = set_universe(lexer->ctx)});
    }
    return out;
}

static const struct mapping *read_functions(struct lexer *lexer, bool rounds_down)
{
    loom_ctx *ctx = lexer->ctx;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct place place = lexer_place(lexer);
    struct reader reader = {.parser.lexer = *lexer, .rounds_down = rounds_down};
    if (at_params(lexer))
        read_params(&reader);
    const struct tuple *out = NULL;
    if (reader.parser.lexer.token == '{')
        read_braces(&reader, read_function_part, (void *)&out);
    else
        out = read_members(&reader);
    *lexer = reader.parser.lexer;
    const struct mapping *mapping = mapping_make(ctx, out ? out : tuple_flat(ctx, NULL, 1),
                                                 reader.pieces, reader.params, place);
    arena_release(&ctx->scratch, mark);
    return mapping;
}

const struct mapping *read_mapping(struct lexer *lexer)
{
    return read_functions(lexer, false);
}

const struct mapping *read_band_members(struct lexer *lexer)
{
    return read_functions(lexer, true);
}
