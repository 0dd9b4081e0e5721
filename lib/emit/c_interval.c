#include "emit/c_interval.h"

#include "kernel/affine.h"
#include "kernel/builder.h"
#include "schedule/algebra.h"

/* Locals may be defined in terms of each other, or of themselves. */
enum { MAX_NODES = 200 };

/* Larger values count as lost, so that no sum overflows. */
enum { VALUE_BITS = 52 };

struct estimate {
    char op; /* as loom_combine takes it; 0 for a leaf */
    enum scalar_type type;
    const struct estimate *left, *right;
    struct stretch leaf;
};

static const char helpers[] =
    "#ifndef LOOM_INTERVALS\n"
    "#define LOOM_INTERVALS\n"
    "struct loom_interval { int64_t first, last; };\n\n"
    "static inline struct loom_interval loom_between(int *lost, int64_t least, int64_t most, "
    "int64_t first, int64_t last)\n"
    "{\n"
    "  const int fits = least <= first && first <= most && least <= last && last <= most;\n"
    "  *lost |= !fits;\n"
    "  return (struct loom_interval){fits ? first : 0, fits ? last : 0};\n"
    "}\n\n"
    "/* The operator > shifts right, and | takes either value. */\n"
    "static inline struct loom_interval loom_combine(int *lost, int64_t least, int64_t most, char "
    "op, struct loom_interval a, struct loom_interval b)\n"
    "{\n"
    "  int64_t first = INT64_MAX, last = INT64_MIN;\n"
    "  for (int k = 0; k < 4; k++) {\n"
    "    const int64_t x = k & 1 ? a.last : a.first, y = k & 2 ? b.last : b.first;\n"
    "    const double size = (double)x * (double)y;\n"
    "    int64_t z = INT64_MAX;\n"
    "    if (op == '+' || op == '-')\n"
    "      z = op == '+' ? x + y : x - y;\n"
    "    else if (op == '|')\n"
    "      z = k == 0 || k == 3 ? x : y;\n"
    "    else if (op == '*' && size < 1e18 && size > -1e18)\n"
    "      z = x * y;\n"
    "    else if (op == '/' && y > 0)\n"
    "      z = x / y;\n"
    "    else if (op == '>' && y >= 0 && y < 64)\n"
    "      z = x >> y;\n"
    "    first = z < first ? z : first;\n"
    "    last = z > last ? z : last;\n"
    "  }\n"
    "  return loom_between(lost, least, most, first, last);\n"
    "}\n"
    "#endif\n\n";

struct search {
    loom_ctx *ctx;
    const loom_kernel *kernel;
    size_t n_nodes;
};

static const struct estimate *bound(struct search *search, struct formula formula);

static const struct estimate *make(const struct search *search, struct estimate node)
{
    struct estimate *copy = SCRATCH(search->ctx, struct estimate, 1);
    *copy = node;
    return !node.op || (node.left && node.right) ? copy : NULL;
}

static const struct estimate *zero(const struct search *search)
{
    const struct typed *value = typed_integer(search->ctx, 0);
    return make(search, (struct estimate){.type = TYPE_INT, .leaf = {value, value, NULL}});
}

/* A local scalar has one of the values that are assigned to it. */
static const struct estimate *bound_local(struct search *search, const struct argument *local)
{
    const struct estimate *all = NULL;
    for (size_t s = 0; s < search->kernel->n_statements; s++) {
        const struct statement *statement = &search->kernel->statements[s];
        const struct set *instances =
            relation_find(search->kernel->instances, NULL, statement->tuple);
        for (size_t i = 0; instances && i < statement->n_assignments; i++) {
            const struct assignment assignment = statement->assignments[i];
            if (assignment.target->argument != local)
                continue;
            const struct typed *value =
                typed_convert(search->ctx, assignment_result(search->ctx, assignment), local->type);
            const struct estimate *one =
                bound(search, (struct formula){value, instances, statement->tuple->n});
            if (!one)
                return NULL;
            all = all ? make(search, (struct estimate){'|', local->type, all, one, {0}}) : one;
        }
    }
    return all;
}

static const struct estimate *bound_operand(struct search *search, struct formula formula, size_t i)
{
    const struct typed *expr = formula.expr;
    if (expr->op == OP_CHOICE)
        formula.instances = affine_narrow(search->ctx, formula.instances, expr->args[0], i == 2);
    formula.expr = expr->args[i];
    return bound(search, formula);
}

static const struct estimate *bound(struct search *search, struct formula formula)
{
    static const char symbols[N_TYPED_OPS] = {
        [OP_CONVERT] = '+', [OP_CAST] = '+',        [OP_NEGATE] = '-',
        [OP_ADD] = '+',     [OP_SUB] = '-',         [OP_MUL] = '*',
        [OP_DIV] = '/',     [OP_SHIFT_RIGHT] = '>', [OP_CHOICE] = '|'};
    const struct typed *expr = formula.expr;
    if (!type_is_integer(expr->type) || expr->type == TYPE_BOOL || ++search->n_nodes > MAX_NODES)
        return NULL;
    struct estimate node = {.type = expr->type,
                            .leaf =
                                formula_stretch(search->ctx, &search->kernel->signature, formula)};
    if (node.leaf.first)
        return make(search, node);
    if (expr->op == OP_ELEMENT && expr->n == 0)
        return bound_local(search, expr->argument);
    node.op = symbols[expr->op];
    if (!node.op)
        return NULL;
    node.left = expr->n == 1 ? zero(search) : bound_operand(search, formula, expr->n - 2);
    node.right = bound_operand(search, formula, expr->n - 1);
    return make(search, node);
}

const struct estimate *estimate_of(loom_ctx *ctx, const loom_kernel *kernel,
                                   struct formula subscript)
{
    return bound(&(struct search){ctx, kernel, 0}, subscript);
}

void put_estimate(loom_printer *p, const struct estimate *estimate)
{
    const enum scalar_type type = estimate->type;
    const size_t bits = 8 * type_bytes(type) - !type_is_unsigned(type);
    const int64_t end = INT64_C(1) << (bits < VALUE_BITS ? bits : VALUE_BITS);
    put_text(p, estimate->op ? "loom_combine(&loom_lost, " : "loom_between(&loom_lost, ");
    put_int(p, type_is_unsigned(type) || type == TYPE_CHAR ? 0 : -end);
    put_text(p, ", ");
    put_int(p, end - 1);
    put_text(p, ", ");
    if (estimate->op) {
        put_text(p, (const char[]){'\'', estimate->op, '\'', ',', ' ', '\0'});
        put_estimate(p, estimate->left);
        put_text(p, ", ");
        put_estimate(p, estimate->right);
    } else {
        put_c_viewed(p, estimate->leaf.first, &(const struct c_view){0});
        put_text(p, ", ");
        put_c_viewed(p, estimate->leaf.last, &(const struct c_view){0});
    }
    put_char(p, ')');
}

void put_interval_helpers(loom_printer *p)
{
    put_text(p, helpers);
}
