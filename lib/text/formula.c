#include "text/formula.h"

#include <string.h>
#include <strings.h>

#include "base/limits.h"
#include "set/project.h"

/* Any number of this many digits fits int64_t. */
enum { MACHINE_DIGITS = 18 };

typedef LIST(struct value) value_list;

/* lists says whether a comma continues a comparison, as in "0 <= i, j < n". */
static void parse_ternary(struct parser *parser, bool lists, struct operand *result);

void parser_enter(struct parser *parser)
{
    if (++parser->nesting > LIMIT_NESTING)
        lexer_fail_limit(&parser->lexer, "the nesting", LIMIT_NESTING, "levels");
}

struct binding *parser_new_binding(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct binding *binding = SCRATCH(lexer->ctx, struct binding, 1);
    binding->outer = parser->scope;
    binding->name = lexer->at;
    binding->length = lexer_length(lexer);
    lexer_expect(lexer, TOKEN_NAME, "a name");
    return binding;
}

const struct value *parser_lookup(const struct parser *parser)
{
    const char *name = parser->lexer.at;
    const size_t length = lexer_length(&parser->lexer);
    for (const struct binding *b = parser->scope; b; b = b->outer)
        if (b->length == length && b->name[length - 1] == name[length - 1] &&
            (length == 1 || memcmp(b->name, name, length - 1) == 0))
            return &b->value;
    return NULL;
}

bool parser_at_nan(const struct parser *parser)
{
    return lexer_length(&parser->lexer) == 3 && strncasecmp(parser->lexer.at, "nan", 3) == 0 &&
           !parser_lookup(parser);
}

enum surprise {
    SURPRISE_NAN,
    SURPRISE_STRICT,
    SURPRISE_LEXICOGRAPHIC,
    SURPRISE_EXTREMUM,
    SURPRISE_GROUPING,
    SURPRISE_WHOLE_SUM
};

static void warn(struct parser *parser, const char *at, enum surprise surprise)
{
    static const char causes[][160] = {
        [SURPRISE_NAN] = "NaN is an undefined value, not a name, so no point has it",
        [SURPRISE_STRICT] = "as in isl, a < b means a <= b - 1 even for fractions, and so do > and "
                            "!=; multiply by the denominator, or use floor() or ceil()",
        [SURPRISE_LEXICOGRAPHIC] = "as in isl, a lexicographic comparison holds only where its "
                                   "fractions are integers; use floor() or ceil()",
        [SURPRISE_EXTREMUM] = "min and max of fractions are exact here, but isl 0.27 leaves them "
                              "undefined at some points; use floor() or ceil()",
        [SURPRISE_GROUPING] = "the signs and factors before this operator group as in isl, and not "
                              "as in polyloom 0.1; put its left operand in parentheses",
        [SURPRISE_WHOLE_SUM] = "isl would apply this operator to the whole sum before it; put its "
                               "left operand in parentheses"};
    if (!wants_warnings(parser->lexer.ctx) || (parser->warned & (1U << surprise)))
        return;
    parser->warned |= 1U << surprise;
    struct lexer there = parser->lexer;
    there.at = at;
    place_warn(there.ctx, lexer_place(&there), "%s", causes[surprise]);
}

static struct value *as_value(const struct parser *parser, struct operand *operand)
{
    if (operand->is_condition)
        lexer_fail(&parser->lexer, operand->at, "expected an expression, found a condition");
    return &operand->value;
}

static void need_condition(const struct parser *parser, const struct operand *operand)
{
    if (!operand->is_condition)
        lexer_fail_expected(&parser->lexer, "a comparison");
}

static void set_condition(struct operand *operand, const struct set *set)
{
    operand->is_condition = true;
    operand->condition = (struct condition){.cases = set};
}

/* Projects out the existentials from local first on. */
static const struct set *close_condition(struct parser *parser, const struct operand *operand,
                                         size_t first)
{
    loom_ctx *ctx = parser->lexer.ctx;
    need_condition(parser, operand);
    const struct set *set = condition_to_set(ctx, &operand->condition);
    if (parser->n_locals == first)
        return set;
    parser->n_locals = first;
    return set_project(ctx, set, LEVEL_LOCAL + (uint32_t)first);
}

static void parse_closed(struct parser *parser, bool lists, struct operand *result)
{
    const size_t first = parser->n_locals;
    parse_ternary(parser, lists, result);
    if (parser->n_locals > first)
        set_condition(result, close_condition(parser, result, first));
}

void parse_operand(struct parser *parser, struct operand *result)
{
    parse_closed(parser, false, result);
}

struct value parse_value(struct parser *parser)
{
    struct operand operand;
    parse_ternary(parser, false, &operand);
    return *as_value(parser, &operand);
}

void parse_more_pieces(struct parser *parser, struct value *value, const struct operand *first,
                       bool lists)
{
    struct lexer *lexer = &parser->lexer;
    struct value pieces = {.kind = VALUE_CASES};
    struct operand condition = *first;
    const struct set *covered = set_empty(lexer->ctx);
    for (;;) {
        const struct set *when = close_condition(parser, &condition, parser->n_locals);
        if (!set_is_empty(lexer->ctx, set_intersect(lexer->ctx, covered, when)))
            lexer_fail(lexer, condition.at, "this piece overlaps an earlier one");
        covered = set_union(lexer->ctx, covered, when);
        value_add_cases(lexer, &pieces, when, value);
        if (!lexer_accept(lexer, ';'))
            break;
        *value = parse_value(parser);
        lexer_expect(lexer, ':', "':' and the condition of the piece");
        parse_closed(parser, lists, &condition);
    }
    *value = pieces;
}

static num parse_digits(struct lexer *lexer)
{
    const size_t length = lexer_length(lexer);
    if (lexer->token != TOKEN_NUMBER)
        lexer_fail_expected(lexer, "a number");
    if (length > LIMIT_DIGITS)
        lexer_fail_limit(lexer, "a number", LIMIT_DIGITS, "digits");
    int64_t small = 0;
    for (size_t i = 0; length <= MACHINE_DIGITS && i < length; i++)
        small = 10 * small + (lexer->at[i] - '0');
    const num number = length <= MACHINE_DIGITS ? num_from_int(lexer->ctx, small)
                                                : num_from_digits(lexer->ctx, lexer->at, length);
    lexer_advance(lexer);
    return number;
}

static struct value parse_number(struct lexer *lexer)
{
    const num base = parse_digits(lexer);
    if (!lexer_accept(lexer, '^'))
        return value_constant(base);
    int64_t exponent = 0;
    if (!num_to_int(parse_digits(lexer), &exponent) || exponent > 4 * (int64_t)LIMIT_DIGITS)
        lexer_fail_limit(lexer, "a power", LIMIT_DIGITS, "digits");
    struct value power = value_constant(1);
    while (exponent--)
        value_scale(lexer, &power, base, 1);
    return power;
}

static num as_divisor(const struct parser *parser, struct operand *operand)
{
    const struct value *value = as_value(parser, operand);
    if (!value_is_constant(value))
        lexer_fail(&parser->lexer, operand->at, "not affine: the divisor must be a constant");
    if (value->linear.denominator != 1 || value->linear.constant <= 0)
        lexer_fail(&parser->lexer, operand->at, "the divisor must be a positive integer");
    return value->linear.constant;
}

static void parse_call(struct parser *parser, struct value *result)
{
    struct lexer *lexer = &parser->lexer;
    const int function = lexer->token;
    const char *at = lexer->at;
    lexer_advance(lexer);
    lexer_expect(lexer, '(', "'('");
    *result = parse_value(parser);
    if (function == TOKEN_MIN || function == TOKEN_MAX) {
        while (lexer_accept(lexer, ',')) {
            const struct value other = parse_value(parser);
            if (value_has_fraction(lexer->ctx, result) || value_has_fraction(lexer->ctx, &other))
                warn(parser, at, SURPRISE_EXTREMUM);
            value_extremum(lexer, result, function == TOKEN_MIN ? VALUE_MIN : VALUE_MAX, &other);
        }
        lexer_expect(lexer, ')', "',' or ')'");
        return;
    }
    if (function == TOKEN_FLOORD || function == TOKEN_CEILD) {
        struct operand divisor;
        lexer_expect(lexer, ',', "','");
        parse_operand(parser, &divisor);
        value_scale(lexer, result, 1, as_divisor(parser, &divisor));
    }
    const bool upward = function == TOKEN_CEIL || function == TOKEN_CEILD;
    if (upward)
        value_scale(lexer, result, -1, 1);
    value_floor(lexer, result);
    if (upward)
        value_scale(lexer, result, -1, 1);
    lexer_expect(lexer, ')', "')'");
}

static void parse_parentheses(struct parser *parser, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    const char *at = lexer->at;
    lexer_advance(lexer);
    parser->opened = lexer->at;
    parse_ternary(parser, true, result);
    if (!result->is_condition && lexer_accept(lexer, ':')) {
        struct operand first;
        parse_closed(parser, true, &first);
        parse_more_pieces(parser, &result->value, &first, true);
    }
    lexer_expect(lexer, ')', "')'");
    result->at = at;
}

static void parse_primary(struct parser *parser, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    result->is_condition = false;
    result->at = lexer->at;
    if (parser_at_nan(parser)) {
        warn(parser, lexer->at, SURPRISE_NAN);
        result->value = value_undefined();
        lexer_advance(lexer);
    } else if (lexer->token == TOKEN_NAME) {
        const struct value *value = parser_lookup(parser);
        if (!value)
            lexer_fail(
                lexer, lexer->at,
                "unknown name '%.*s'; parameters are declared in front, as in [n] -> { ... }",
                (int)lexer_length(lexer), lexer->at);
        result->value = *value;
        lexer_advance(lexer);
    } else if (lexer->token == TOKEN_NUMBER) {
        result->value = parse_number(lexer);
    } else if (lexer->token == '-' && lexer_peek(lexer) == TOKEN_NUMBER) {
        lexer_advance(lexer);
        result->value = parse_number(lexer);
        result->value.linear.constant = -result->value.linear.constant;
    } else if (lexer->token == '(') {
        parse_parentheses(parser, result);
    } else if (lexer_accept(lexer, '[')) {
        result->value = parse_value(parser);
        value_floor(lexer, &result->value);
        lexer_expect(lexer, ']', "']'");
    } else if (lexer->token > TOKEN_NAME) {
        parse_call(parser, &result->value);
    } else {
        lexer_fail_expected(lexer, "an expression");
    }
}

static void multiply(const struct parser *parser, struct operand *result, struct operand *factor,
                     const char *at)
{
    struct value *product = as_value(parser, result);
    struct value *other = as_value(parser, factor);
    if (!value_is_constant(product) && !value_is_constant(other))
        lexer_fail(&parser->lexer, at, "not affine: one factor of a product must be a constant");
    const struct linear by = value_is_constant(other) ? other->linear : product->linear;
    if (!value_is_constant(other))
        *product = *other;
    value_scale(&parser->lexer, product, by.constant, by.denominator);
}

static void parse_division(struct parser *parser, struct value *value)
{
    struct lexer *lexer = &parser->lexer;
    const int operation = lexer->token;
    struct operand operand;
    if (parser->is_regrouped && operation != '/')
        warn(parser, lexer->at, SURPRISE_GROUPING);
    lexer_advance(lexer);
    parse_primary(parser, &operand);
    const num divisor = as_divisor(parser, &operand);
    if (operation == TOKEN_MOD)
        value_mod(lexer, value, divisor);
    else
        value_scale(lexer, value, 1, divisor);
    if (operation == TOKEN_FLOOR_DIVIDE)
        value_floor(lexer, value);
}

/* The operators at the end of a factor that isl would not take as part of it. */
struct surplus {
    const char *at;       /* the first; NULL if there is none */
    bool depends_on_sign; /* one of them rounds, and the factor is negated afterwards */
};

static struct surplus parse_factor(struct parser *parser, bool inner, struct operand *result);

static bool is_division(int token)
{
    return token == '/' || token == TOKEN_FLOOR_DIVIDE || token == TOKEN_MOD;
}

/* Whether token can follow a constant with no '*' in between. */
static bool adjoins(int token)
{
    return token >= TOKEN_NAME || token == '(' || token == '[';
}

/* At a '*' after a constant that is no plain number: whether only numbers multiply it. */
static bool at_plain_factors(const struct lexer *lexer, bool inner)
{
    struct lexer ahead = *lexer;
    for (size_t n = 0; n < LIMIT_NESTING && (ahead.token == '*' || ahead.token == '^'); n++) {
        lexer_advance(&ahead);
        lexer_accept(&ahead, '-');
        if (!lexer_accept(&ahead, TOKEN_NUMBER))
            return false;
    }
    return inner ? !adjoins(ahead.token) : ahead.token == '/' || ahead.token == TOKEN_FLOOR_DIVIDE;
}

/* Multiplies result by what follows, if anything does. */
static bool parse_product(struct parser *parser, bool inner, bool is_number, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    const char *at = lexer->at;
    const bool is_constant = value_is_constant(&result->value);
    if (lexer->token != '*' && !(is_constant && adjoins(lexer->token)))
        return false;
    const bool leads =
        is_constant && (is_number || lexer->token != '*' || !at_plain_factors(lexer, inner));
    parser->is_regrouped |= is_constant && !leads;
    lexer_accept(lexer, '*');
    struct operand factor;
    parser_enter(parser);
    if (leads)
        parse_factor(parser, true, &factor);
    else
        parse_primary(parser, &factor);
    parser_leave(parser);
    multiply(parser, result, &factor, at);
    return true;
}

/* What isl lets follow a value: one "mod" or "//", or else factors, "/" and "//" in this order. */
static void parse_operations(struct parser *parser, bool inner, struct operand *result)
{
    const struct lexer *lexer = &parser->lexer;
    if (lexer->token == TOKEN_MOD) {
        parse_division(parser, &result->value);
        return;
    }
    while (parse_product(parser, inner, false, result))
        ;
    parser->is_regrouped |= inner && lexer->token == TOKEN_MOD;
    if (lexer->token == '/') {
        parse_division(parser, &result->value);
        parser->is_regrouped |= inner && lexer->token == TOKEN_FLOOR_DIVIDE;
    }
    if (lexer->token == TOKEN_FLOOR_DIVIDE)
        parse_division(parser, &result->value);
}

/* Reads any signs, and returns their product. */
static num parse_signs(struct lexer *lexer)
{
    num sign = 1;
    for (; lexer->token == '+' || lexer->token == '-'; lexer_advance(lexer))
        sign = lexer->token == '-' ? -sign : sign;
    return sign;
}

/*
 * As in isl, a sign or a leading constant applies to all that follows up to and including one
 * division: "2i mod 3" is 2 * (i mod 3). That rest is the inner factor. Outside it, a sign before a
 * number is part of the number.
 */
static struct surplus parse_factor(struct parser *parser, bool inner, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    const bool was_regrouped = parser->is_regrouped;
    const char *start = lexer->at;
    num sign = parse_signs(lexer);
    const bool is_number = lexer->token == TOKEN_NUMBER;
    const bool touches_minus = lexer->at > start && lexer->at[-1] == '-';
    parser->is_regrouped = is_number && touches_minus != (sign < 0 && !inner);
    parse_primary(parser, result);
    /* Most factors are no more than that. */
    if (sign > 0 && lexer->token != '*' && !adjoins(lexer->token) && !is_division(lexer->token)) {
        parser->is_regrouped = was_regrouped || (inner && parser->is_regrouped);
        return (struct surplus){0};
    }
    if (is_number && !inner) {
        result->value.linear.constant *= sign;
        sign = 1;
    }
    if (is_number)
        parse_product(parser, inner, true, result);
    if (!result->is_condition)
        parse_operations(parser, inner, result);
    struct surplus surplus = {lexer->at, false};
    while (!inner && !result->is_condition) {
        if (lexer->token == TOKEN_MOD || lexer->token == TOKEN_FLOOR_DIVIDE)
            surplus.depends_on_sign = sign < 0;
        if (is_division(lexer->token))
            parse_division(parser, &result->value);
        else if (!parse_product(parser, false, false, result))
            break;
    }
    if (sign < 0)
        value_scale(lexer, as_value(parser, result), -1, 1);
    parser->is_regrouped = was_regrouped || (inner && parser->is_regrouped);
    return surplus.at == lexer->at ? (struct surplus){0} : surplus;
}

/* Returns the first operator that isl would not take, if it matters where its operand starts. */
static const char *parse_sum(struct parser *parser, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    const struct surplus first = parse_factor(parser, false, result);
    const char *surplus = first.at;
    while (lexer->token == '+' || lexer->token == '-') {
        const num sign = lexer->token == '+' ? 1 : -1;
        struct operand term;
        lexer_advance(lexer);
        const char *more = parse_factor(parser, false, &term).at;
        surplus = surplus ? surplus : more;
        value_add(lexer, as_value(parser, result), sign, as_value(parser, &term));
    }
    return first.at && !first.depends_on_sign ? NULL : surplus;
}

static bool is_comparison(int token)
{
    return token == '<' || token == '>' || token == '=' ||
           (token >= TOKEN_LE && token <= TOKEN_LEX_GE);
}

/* The list that starts with first, which is also its storage if nothing follows. */
static value_list parse_list(struct parser *parser, bool lists, struct operand *first)
{
    value_list list = {as_value(parser, first), 1, 1};
    while (lists && lexer_accept(&parser->lexer, ',')) {
        struct operand next;
        parse_sum(parser, &next);
        LIST_PUSH(parser->lexer.ctx, list, *as_value(parser, &next));
    }
    return list;
}

/* Adds "left comparison right". To isl, a < b is a <= b - 1 before denominators are cleared. */
static void compare(struct parser *parser, const char *at, struct condition *into,
                    const struct value *left, int comparison, const struct value *right)
{
    const struct lexer *lexer = &parser->lexer;
    loom_ctx *ctx = lexer->ctx;
    const bool is_strict = comparison == '<' || comparison == '>' || comparison == TOKEN_NE;
    if (!is_strict || !(value_has_fraction(ctx, left) || value_has_fraction(ctx, right))) {
        condition_compare(lexer, into, left, comparison, right);
        return;
    }
    warn(parser, at, SURPRISE_STRICT);
    struct value excess = *left;
    excess.linear.capacity = 0;
    value_add(lexer, &excess, -1, right);
    const struct set *holds = set_empty(ctx);
    for (num sign = -1; sign <= 1; sign += 2) {
        if (comparison == (sign < 0 ? '>' : '<'))
            continue;
        const struct value margin = value_constant(sign);
        struct condition side = {0};
        condition_compare(lexer, &side, &excess, sign < 0 ? TOKEN_LE : TOKEN_GE, &margin);
        holds = set_union(ctx, holds, condition_to_set(ctx, &side));
    }
    condition_restrict(ctx, into, holds);
}

/* isl orders lists as points, so each value must be an integer. */
static void need_integers(struct parser *parser, const char *at, struct condition *into,
                          value_list list)
{
    const struct lexer *lexer = &parser->lexer;
    for (size_t k = 0; k < list.n; k++) {
        if (list.at[k].kind == VALUE_CASES && list.at[k].branches.n == 0)
            lexer_fail(lexer, at, "a lexicographic comparison cannot have an undefined value");
        if (!value_has_fraction(lexer->ctx, &list.at[k]))
            continue;
        warn(parser, at, SURPRISE_LEXICOGRAPHIC);
        struct value whole = list.at[k];
        value_floor(lexer, &whole);
        condition_compare(lexer, into, &whole, '=', &list.at[k]);
    }
}

static const struct set *lexicographic(const struct lexer *lexer, value_list left, int comparison,
                                       value_list right)
{
    loom_ctx *ctx = lexer->ctx;
    const bool less = comparison == TOKEN_LEX_LT || comparison == TOKEN_LEX_LE;
    const bool or_equal = comparison == TOKEN_LEX_LE || comparison == TOKEN_LEX_GE;
    const int strict = less ? '<' : '>';
    const int weak = less ? TOKEN_LE : TOKEN_GE;
    const struct set *result = set_empty(ctx);
    struct condition tied = {0};
    for (size_t k = 0; k < left.n; k++) {
        struct condition decided = {.cases = condition_to_set(ctx, &tied)};
        condition_compare(lexer, &decided, &left.at[k], or_equal && k + 1 == left.n ? weak : strict,
                          &right.at[k]);
        result = set_union(ctx, result, condition_to_set(ctx, &decided));
        condition_compare(lexer, &tied, &left.at[k], '=', &right.at[k]);
    }
    return result;
}

/* Adds the comparisons to into, and returns true; or sets result to a lone operand. */
static bool parse_chain(struct parser *parser, bool lists, struct condition *into,
                        struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    const bool follows_parenthesis = lexer->at == parser->opened;
    const char *surplus = parse_sum(parser, result);
    if (result->is_condition || !(is_comparison(lexer->token) || (lists && lexer->token == ',')))
        return false;
    if (surplus && follows_parenthesis)
        warn(parser, surplus, SURPRISE_WHOLE_SUM);
    struct operand spare;
    struct operand *storage = &spare;
    value_list left = parse_list(parser, lists, result);
    if (!is_comparison(lexer->token))
        lexer_fail_expected(lexer, "a comparison");
    for (; is_comparison(lexer->token); storage = storage == &spare ? result : &spare) {
        const int comparison = lexer->token;
        const char *at = lexer->at;
        lexer_advance(lexer);
        parse_sum(parser, storage);
        const value_list right = parse_list(parser, lists, storage);
        if (comparison < TOKEN_LEX_LT) {
            for (size_t i = 0; i < left.n * right.n; i++)
                compare(parser, at, into, &left.at[i / right.n], comparison,
                        &right.at[i % right.n]);
        } else if (left.n == right.n) {
            need_integers(parser, at, into, left);
            need_integers(parser, at, into, right);
            condition_restrict(lexer->ctx, into, lexicographic(lexer, left, comparison, right));
        } else {
            lexer_fail(lexer, at, "a lexicographic comparison needs lists of the same length");
        }
        left = right;
    }
    return true;
}

static void parse_existential(struct parser *parser, struct condition *into)
{
    struct lexer *lexer = &parser->lexer;
    struct binding *binding = parser_new_binding(parser);
    const bool is_defined = lexer_accept(lexer, '=');
    const struct value definition = is_defined ? parse_value(parser) : value_constant(0);
    parser->scope = binding;
    if (is_defined && definition.kind == VALUE_LINEAR && definition.linear.denominator == 1) {
        binding->value = definition;
        binding->value.linear = linear_gathered(lexer->ctx, &definition.linear);
        return;
    }
    if (parser->n_locals - parser->n_coordinates == LIMIT_DIMENSIONS)
        lexer_fail_limit(lexer, "a conjunction", LIMIT_DIMENSIONS, "existentials");
    binding->value = value_variable(lexer->ctx, var_local(lexer->ctx, parser->n_locals++));
    if (is_defined)
        condition_compare(lexer, into, &binding->value, '=', &definition);
}

static void parse_exists(struct parser *parser, bool lists, struct condition *into)
{
    struct lexer *lexer = &parser->lexer;
    const struct binding *outer = parser->scope;
    bool is_open = lexer_accept(lexer, '(');
    do
        parse_existential(parser, into);
    while (lexer_accept(lexer, ','));
    if (is_open && lexer_accept(lexer, ')'))
        is_open = false;
    lexer_expect(lexer, ':', "',' or ':'");
    struct operand body;
    parse_ternary(parser, lists || is_open, &body);
    need_condition(parser, &body);
    condition_and(lexer->ctx, into, &body.condition);
    if (is_open)
        lexer_expect(lexer, ')', "')'");
    parser->scope = outer;
}

/* Adds a condition to into, and returns true; or sets result to an expression. */
static bool parse_conjunct(struct parser *parser, bool lists, struct condition *into,
                           struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    loom_ctx *ctx = lexer->ctx;
    if (lexer_accept(lexer, TOKEN_NOT)) {
        const size_t first = parser->n_locals;
        struct operand negated = {.condition = {{0}, NULL}};
        parser_enter(parser);
        negated.is_condition = parse_conjunct(parser, lists, &negated.condition, result);
        parser_leave(parser);
        condition_restrict(ctx, into,
                           set_complement(ctx, close_condition(parser, &negated, first)));
    } else if (lexer_accept(lexer, TOKEN_EXISTS)) {
        parse_exists(parser, lists, into);
    } else if (lexer_accept(lexer, TOKEN_FALSE)) {
        condition_restrict(ctx, into, set_empty(ctx));
    } else if (!lexer_accept(lexer, TOKEN_TRUE) && !parse_chain(parser, lists, into, result)) {
        if (!result->is_condition)
            return false;
        condition_and(ctx, into, &result->condition);
    }
    return true;
}

static void parse_conjunction(struct parser *parser, bool lists, struct operand *result)
{
    const char *at = parser->lexer.at;
    struct condition all = {0};
    if (!parse_conjunct(parser, lists, &all, result))
        return;
    while (lexer_accept(&parser->lexer, TOKEN_AND))
        if (!parse_conjunct(parser, lists, &all, result))
            lexer_fail_expected(&parser->lexer, "a comparison");
    *result = (struct operand){.is_condition = true, .at = at, .condition = all};
}

static void parse_disjunction(struct parser *parser, bool lists, struct operand *result)
{
    loom_ctx *ctx = parser->lexer.ctx;
    const size_t first = parser->n_locals;
    parse_conjunction(parser, lists, result);
    if (parser->lexer.token != TOKEN_OR)
        return;
    const char *at = result->at;
    size_t most = first;
    conj_list parts = {0};
    for (;;) {
        need_condition(parser, result);
        const struct set *set = condition_to_set(ctx, &result->condition);
        for (size_t i = 0; i < set->n; i++)
            LIST_PUSH(ctx, parts, set->parts[i]);
        if (parts.n > LIMIT_DISJUNCTS)
            lexer_fail_limit(&parser->lexer, "a set", LIMIT_DISJUNCTS, "disjuncts");
        most = parser->n_locals > most ? parser->n_locals : most;
        if (!lexer_accept(&parser->lexer, TOKEN_OR))
            break;
        /* Disjuncts can share their existentials. */
        parser->n_locals = first;
        parse_conjunction(parser, lists, result);
    }
    parser->n_locals = most;
    set_condition(result, set_make(ctx, parts.at, parts.n));
    result->at = at;
}

static void parse_alternatives(struct parser *parser, const struct set *when,
                               struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    result->is_condition = false;
    result->value = (struct value){.kind = VALUE_CASES};
    struct value alternative = parse_value(parser);
    value_add_cases(lexer, &result->value, when, &alternative);
    lexer_expect(lexer, ':', "':'");
    alternative = parse_value(parser);
    value_add_cases(lexer, &result->value, set_complement(lexer->ctx, when), &alternative);
}

/* Most coordinates are one name or number, which need not pass through every level of operators. */
static bool at_lone_word(const struct lexer *lexer, bool lists)
{
    return (lexer->token == TOKEN_NAME || lexer->token == TOKEN_NUMBER) &&
           lexer->next < lexer->end &&
           (*lexer->next == ']' || *lexer->next == ')' || (*lexer->next == ',' && !lists));
}

static void parse_ternary(struct parser *parser, bool lists, struct operand *result)
{
    struct lexer *lexer = &parser->lexer;
    loom_ctx *ctx = lexer->ctx;
    const size_t first = parser->n_locals;
    parser_enter(parser);
    ctx_spend(ctx, 1);
    if (at_lone_word(lexer, lists))
        parse_primary(parser, result);
    else
        parse_disjunction(parser, lists, result);
    if (lexer->token == TOKEN_IMPLIES) {
        const struct set *exempt = set_complement(ctx, close_condition(parser, result, first));
        lexer_advance(lexer);
        parse_disjunction(parser, lists, result);
        need_condition(parser, result);
        set_condition(result, set_union(ctx, exempt, condition_to_set(ctx, &result->condition)));
        if (lexer->token == TOKEN_IMPLIES)
            lexer_fail(lexer, lexer->at, "a chain of 'implies' needs parentheses");
    }
    if (lexer->token == '?') {
        const struct set *when = close_condition(parser, result, first);
        lexer_advance(lexer);
        parse_alternatives(parser, when, result);
    }
    parser_leave(parser);
}

const struct set *parse_constraints(struct parser *parser, struct condition *known)
{
    const size_t first = parser->n_locals;
    struct operand operand;
    parse_ternary(parser, true, &operand);
    need_condition(parser, &operand);
    condition_and(parser->lexer.ctx, &operand.condition, known);
    return close_condition(parser, &operand, first);
}
