#include "front/script.h"

#include <string.h>

static const char verbs[N_STEP_KINDS][sizeof "unroll-and-jam"] = {
    "interchange", "tile",   "skew",           "shift",    "reverse", "fuse",       "distribute",
    "peel",        "unroll", "unroll-and-jam", "parallel", "simd",    "reassociate"};

/* Commas and parentheses mean nothing, so a step may be written as a call. */
static void skip_padding(struct lexer *lexer)
{
    for (;; c_advance(lexer))
        if (c_is(lexer, "#"))
            while (lexer->next < lexer->end && !is_line_break(*lexer->next))
                lexer->next++;
        else if (!c_is(lexer, ",") && !c_is(lexer, "(") && !c_is(lexer, ")"))
            return;
}

static void advance(struct lexer *lexer)
{
    c_advance(lexer);
    skip_padding(lexer);
}

static bool accept(struct lexer *lexer, const char *text)
{
    const bool found = c_is(lexer, text);
    if (found)
        advance(lexer);
    return found;
}

static loom_id *read_name(struct lexer *lexer, const char *what)
{
    if (lexer->token != TOKEN_NAME)
        lexer_fail_expected(lexer, what);
    loom_id *name = id_in_store(lexer->ctx, lexer->at, lexer_length(lexer));
    advance(lexer);
    return name;
}

static struct loop_reference read_reference(struct lexer *lexer, const char *what)
{
    struct loop_reference reference = {.place = lexer_token_place(lexer)};
    reference.name = read_name(lexer, what);
    if (accept(lexer, ".")) {
        reference.statement = reference.name;
        reference.name = read_name(lexer, "the name of a loop");
    }
    return reference;
}

static void read_loops(struct lexer *lexer, struct step *step, size_t n)
{
    while (n-- > 0)
        LIST_PUSH(lexer->ctx, step->loops, read_reference(lexer, "a loop such as i or S.i"));
}

static int64_t read_number(struct lexer *lexer, int64_t least, const char *what)
{
    int64_t value = lexer->token == TOKEN_NUMBER ? 0 : -1;
    for (const char *at = lexer->at; at < lexer->next && value >= 0; at++)
        value = is_digit(*at) && value <= INT32_MAX ? 10 * value + (*at - '0') : -1;
    if (value < least || value > INT32_MAX)
        lexer_fail_expected(lexer, what);
    advance(lexer);
    return value;
}

static void read_size(struct lexer *lexer, struct step *step)
{
    LIST_PUSH(lexer->ctx, step->sizes, read_number(lexer, 1, "a size from 1 to 2147483647"));
}

static void read_amount(struct lexer *lexer, struct step *step)
{
    accept(lexer, "by");
    do {
        struct step_term term = {.factor = c_is(lexer, "-") ? -1 : 1};
        accept(lexer, term.factor < 0 ? "-" : "+");
        const bool has_number = lexer->token == TOKEN_NUMBER;
        if (has_number)
            term.factor *= read_number(lexer, 0, "an integer of at most 31 bits");
        if (!has_number || accept(lexer, "*"))
            term.variable = read_reference(lexer, "an amount such as 1, n or 2 * i");
        LIST_PUSH(lexer->ctx, step->amount, term);
    } while (c_is(lexer, "+") || c_is(lexer, "-"));
}

static void read_tile(struct lexer *lexer, struct step *step)
{
    while (lexer->token == TOKEN_NAME && !accept(lexer, "by"))
        read_loops(lexer, step, 1);
    do {
        if (step->sizes.n == step->loops.n)
            lexer_fail(lexer, lexer->at, "there are more sizes than loops");
        read_size(lexer, step);
    } while (lexer->token == TOKEN_NUMBER);
    while (step->sizes.n < step->loops.n)
        LIST_PUSH(lexer->ctx, step->sizes, step->sizes.at[step->sizes.n - 1]);
}

static enum step_kind read_verb(struct lexer *lexer)
{
    while (lexer->token == TOKEN_NAME && lexer->next < lexer->end &&
           (*lexer->next == '-' || is_letter(*lexer->next)))
        lexer->next++;
    for (enum step_kind kind = 0; kind < N_STEP_KINDS; kind++)
        if (accept(lexer, verbs[kind]))
            return kind;
    lexer_fail_expected(lexer, "interchange, tile, skew, shift, reverse, fuse, distribute, peel, "
                               "unroll, unroll-and-jam, parallel, simd or reassociate");
}

static struct step read_step(struct lexer *lexer)
{
    struct step step = {.place = lexer_token_place(lexer)};
    step.kind = read_verb(lexer);
    step.verb = verbs[step.kind];
    const bool moves = step.kind == STEP_SKEW || step.kind == STEP_SHIFT;
    if (step.kind != STEP_REASSOCIATE)
        read_loops(lexer, &step, step.kind == STEP_INTERCHANGE || step.kind == STEP_FUSE ? 2 : 1);
    if (step.kind == STEP_TILE)
        read_tile(lexer, &step);
    if (moves)
        read_amount(lexer, &step);
    if ((moves && accept(lexer, "only")) ||
        (step.kind == STEP_DISTRIBUTE && accept(lexer, "after"))) {
        step.statement.place = lexer_token_place(lexer);
        step.statement.name = read_name(lexer, "the name of a statement");
    }
    if (step.kind == STEP_PEEL && !accept(lexer, "first"))
        step.from_end = accept(lexer, "last");
    const bool may_have_size =
        step.kind == STEP_PEEL || step.kind == STEP_UNROLL || step.kind == STEP_UNROLL_AND_JAM;
    if (may_have_size &&
        (accept(lexer, "by") || lexer->token == TOKEN_NUMBER || step.kind == STEP_UNROLL_AND_JAM))
        read_size(lexer, &step);
    return step;
}

void read_script(loom_ctx *ctx, const struct source *source, struct scalar text, script *steps)
{
    struct lexer lexer = c_lexer_open(ctx, source, text);
    for (skip_padding(&lexer); lexer.token != TOKEN_END;)
        if (!accept(&lexer, ";"))
            LIST_PUSH(ctx, *steps, read_step(&lexer));
}
