/*
 * Interprets generated C, which is far quicker than compiling it.
 *
 *   run_code CODE SAMPLE...        a SAMPLE gives the parameters, as in "N=5 M=7"
 *
 * For each sample, prints the number of calls, the number of comparisons, and a checksum of the
 * calls that ignores their order. Each min, max and floord counts as a comparison.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/input.h"

/* A sample stops at either limit. */
enum { MAX_CALLS = 60000, MAX_COMPARISONS = 50000000, MAX_NAMES = 16384 };

/* clang-format off */
enum op { OR, AND, EQ, NE, LE, GE, LT, GT, ADD, SUB, MUL, DIV, REM, MIN, MAX, FLOORD,
          NUMBER, NAME, SELECT, ASSIGN, CALL, IF, FOR, BLOCK };
static const char *const spellings[] = {"||", "&&", "==", "!=", "<=", ">=", "<", ">",
                                        "+", "-", "*", "/", "%", "min", "max", "floord"};
static const int precedences[] = {1, 2, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6, 6};
/* clang-format on */

struct node {
    enum op op;
    int64_t value; /* a number, or the position of a name */
    struct node *a, *b, *c, *d;
    struct node *next; /* in a block, or among arguments */
};

static const char *cursor;
static char *names[MAX_NAMES];
static int64_t values[MAX_NAMES];
static uint64_t calls, comparisons, checksum;

static void require(bool holds)
{
    if (!holds) {
        fprintf(stderr, "cannot interpret the code at: %.40s\n", cursor);
        exit(EXIT_FAILURE);
    }
}

static struct node *make(struct node model)
{
    struct node *node = malloc(sizeof *node);
    require(node);
    *node = model;
    return node;
}

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool take(const char *token)
{
    while (isspace((unsigned char)*cursor) || strncmp(cursor, "//", 2) == 0)
        cursor += *cursor == '/' ? strcspn(cursor, "\n") : 1;
    const size_t n = strlen(token);
    if (strncmp(cursor, token, n) != 0 || (is_word(token[0]) && is_word(cursor[n])))
        return false;
    cursor += n;
    return true;
}

static bool take_type(void)
{
    take("const");
    return take("int") || take("int64_t") || take("long") || take("__int128");
}

/* May be empty, as that of an unnamed statement is. */
static int64_t take_name(void)
{
    size_t n = 0;
    for (take(""); is_word(cursor[n]);)
        n++;
    int64_t i = 0;
    while (names[i] && (strlen(names[i]) != n || strncmp(names[i], cursor, n) != 0))
        require(++i < MAX_NAMES);
    names[i] = names[i] ? names[i] : strndup(cursor, n);
    cursor += n;
    return i;
}

static struct node *read_expr(int precedence);

static struct node *read_until(const char *end)
{
    struct node *node = read_expr(0);
    require(take(end));
    return node;
}

static struct node *read_operand(void)
{
    if (take("-"))
        return make(
            (struct node){SUB, .a = make((struct node){.op = NUMBER}), .b = read_operand()});
    if (take("(")) {
        if (!take_type())
            return read_until(")");
        require(take(")"));
        return read_operand();
    }
    for (enum op op = MIN; op <= FLOORD; op++) {
        if (take(spellings[op]) && take("(")) {
            struct node *first = read_until(",");
            return make((struct node){op, .a = first, .b = read_until(")")});
        }
    }
    if (take("INT64_MAX"))
        return make((struct node){NUMBER, .value = INT64_MAX});
    require(is_word(*cursor));
    if (!isdigit((unsigned char)*cursor))
        return make((struct node){NAME, .value = take_name()});
    char *end = NULL;
    const int64_t value = strtoll(cursor, &end, 10);
    cursor = end + strspn(end, "L");
    return make((struct node){NUMBER, .value = value});
}

static struct node *read_expr(int precedence)
{
    struct node *left = read_operand();
    for (enum op op = OR; op <= REM;) {
        if (precedences[op] <= precedence || !take(spellings[op])) {
            op++;
            continue;
        }
        left = make((struct node){op, .a = left, .b = read_expr(precedences[op])});
        op = OR;
    }
    if (precedence > 0 || !take("?"))
        return left;
    struct node *when_true = read_until(":");
    return make((struct node){SELECT, .a = left, .b = when_true, .c = read_expr(0)});
}

static struct node *read_statement(void)
{
    struct node *node = make((struct node){.op = BLOCK});
    if (take("{")) {
        for (struct node **last = &node->a; !take("}") && *cursor; last = &(*last)->next)
            *last = read_statement();
    } else if (take("if") && take("(")) {
        *node = (struct node){IF, .a = read_until(")")};
        node->b = read_statement();
        node->c = take("else") ? read_statement() : NULL;
    } else if (take("for") && take("(")) {
        *node = (struct node){FOR, .a = read_statement()};
        node->b = read_until(";");
        const struct node iterator = {NAME, .value = take_name()};
        const bool adds = take("+=");
        require(adds || take("="));
        node->c = read_until(")");
        node->c = adds ? make((struct node){ADD, .a = make(iterator), .b = node->c}) : node->c;
        node->d = read_statement();
    } else if (take_type()) {
        *node = (struct node){ASSIGN, .value = take_name()};
        require(take("="));
        node->a = read_until(";");
    } else if (!take(";")) {
        *node = (struct node){CALL, .value = take_name()};
        require(take("("));
        for (struct node **last = &node->a; !take(")"); last = &(*last)->next) {
            *last = read_expr(0);
            take(",");
        }
        require(take(";"));
    }
    return node;
}

static int64_t apply(enum op op, int64_t a, int64_t b)
{
    comparisons += op < ADD || op > REM;
    /* clang-format off */
    switch (op) {
    case EQ: return a == b;
    case NE: return a != b;
    case LE: return a <= b;
    case GE: return a >= b;
    case LT: return a < b;
    case GT: return a > b;
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return a * b;
    case DIV: return a / b;
    case REM: return a % b;
    case MIN: return a < b ? a : b;
    case MAX: return a > b ? a : b;
    default: return a / b - (a % b < 0);
    }
    /* clang-format on */
}

static int64_t evaluate(const struct node *node)
{
    if (node->op == NUMBER || node->op == NAME)
        return node->op == NAME ? values[node->value] : node->value;
    const int64_t a = evaluate(node->a);
    if (node->op == SELECT)
        return evaluate(a ? node->b : node->c);
    if (node->op == AND || node->op == OR)
        return (a != 0) == (node->op == AND) ? evaluate(node->b) : a;
    return apply(node->op, a, evaluate(node->b));
}

static void record_call(const struct node *call)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t hash = 1;
    for (const char *c = names[call->value]; *c; c++)
        hash = (hash ^ (unsigned char)*c) * prime;
    for (const struct node *arg = call->a; arg; arg = arg->next)
        hash = (hash ^ (hash >> 29) ^ (uint64_t)evaluate(arg)) * prime;
    checksum += hash ^ (hash >> 31);
    calls++;
}

static bool may_go_on(void)
{
    return calls < MAX_CALLS && comparisons < MAX_COMPARISONS;
}

static void run(const struct node *node)
{
    for (; node && may_go_on(); node = node->next) {
        if (node->op == BLOCK) {
            run(node->a);
        } else if (node->op == IF) {
            run(evaluate(node->a) ? node->b : node->c);
        } else if (node->op == ASSIGN) {
            values[node->value] = evaluate(node->a);
        } else if (node->op == CALL) {
            record_call(node);
        } else {
            for (run(node->a); may_go_on() && evaluate(node->b);) {
                run(node->d);
                values[node->a->value] = evaluate(node->c);
            }
        }
    }
}

int main(int argc, char **argv)
{
    cursor = argc > 1 ? read_file(argv[1]) : NULL;
    if (!cursor) {
        fputs("usage: run_code CODE SAMPLE...\n", stderr);
        return 2;
    }
    static struct node *code;
    for (struct node **last = &code; take("") && *cursor; last = &(*last)->next)
        *last = read_statement();
    for (int i = 2; i < argc; i++) {
        for (cursor = argv[i]; take("") && *cursor;) {
            const int64_t name = take_name();
            require(take("="));
            char *end = NULL;
            values[name] = strtoll(cursor, &end, 10);
            cursor = end;
        }
        calls = comparisons = checksum = 0;
        run(code);
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", calls, comparisons, checksum);
    }
    return EXIT_SUCCESS;
}
