/*
 * Each variable that might overlap another gets a span of addresses, which covers all the rows that
 * the kernel touches. With row pointers, each row has a span of its own.
 */
#include "emit/c_guard.h"

#include <stdio.h>

#include "emit/c_declare.h"
#include "emit/c_interval.h"
#include "kernel/builder.h"
#include "kernel/extent.h"
#include "set/coalesce.h"
#include "text/c_name.h"

struct use {
    const struct argument *variable;
    struct stretches rows;
    LIST(const struct estimate *) intervals; /* of the formulas of rows */
    bool is_used, has_span;
};

struct guard {
    loom_ctx *ctx;
    loom_printer *p;
    const loom_kernel *kernel;
    struct use *uses; /* one for each argument */
    bool has_spans, has_rows, has_intervals;
    struct c_view view;
};

static const struct c_view wide_view = {.has_wide_scalars = true};

static const char span_helpers[] =
    "#ifndef LOOM_SPANS\n"
    "#define LOOM_SPANS\n"
    "struct loom_span { uintptr_t first, end; };\n\n"
    "static inline void loom_cover(struct loom_span *span, const void *array, int64_t first, "
    "int64_t last, int64_t bytes)\n"
    "{\n"
    "  const uintptr_t start = (uintptr_t)array + (uintptr_t)first * (uintptr_t)bytes;\n"
    "  const uintptr_t end = (uintptr_t)array + ((uintptr_t)last + 1) * (uintptr_t)bytes;\n"
    "  if (first > last)\n"
    "    return;\n"
    "  /* A span that wraps around covers everything. */\n"
    "  if (!span->end || start < span->first || end < start)\n"
    "    span->first = end < start ? 0 : start;\n"
    "  if (end > span->end || end < start)\n"
    "    span->end = end < start ? UINTPTR_MAX : end;\n"
    "}\n"
    "#define LOOM_APART(a, b) ((a).end <= (b).first || (b).end <= (a).first)\n"
    "#endif\n\n";

static const char row_helpers[] =
    "#ifndef LOOM_ROWS\n"
    "#define LOOM_ROWS\n"
    "#include <stdlib.h>\n"
    "struct loom_row { struct loom_span span; int is_written; };\n\n"
    "static int loom_compare_rows(const void *a, const void *b)\n"
    "{\n"
    "  const uintptr_t x = ((const struct loom_row *)a)->span.first, y = ((const struct loom_row "
    "*)b)->span.first;\n"
    "  return (x > y) - (x < y);\n"
    "}\n\n"
    "static struct loom_row *loom_new_rows(int64_t n)\n"
    "{\n"
    "  return calloc((size_t)n, sizeof(struct loom_row));\n"
    "}\n\n"
    "/* Frees them. */\n"
    "static int loom_rows_apart(struct loom_row *rows, int64_t n)\n"
    "{\n"
    "  uintptr_t end[2] = {0, 0}; /* of those so far that are written, and of all */\n"
    "  int64_t i = 0;\n"
    "  qsort(rows, (size_t)n, sizeof *rows, loom_compare_rows);\n"
    "  for (; i < n && rows[i].span.first >= end[rows[i].is_written]; i++)\n"
    "    for (int k = !rows[i].is_written; k < 2; k++)\n"
    "      end[k] = rows[i].span.end > end[k] ? rows[i].span.end : end[k];\n"
    "  free(rows);\n"
    "  return i == n;\n"
    "}\n"
    "#endif\n\n";

static bool may_overlap(const struct use *a, const struct use *b)
{
    const enum aliasing first = a->variable->aliasing;
    const enum aliasing second = b->variable->aliasing;
    return a->is_used && b->is_used && (a->rows.is_written || b->rows.is_written) &&
           (a != b || a->variable->has_row_pointers) && first != ALIASING_NONE &&
           second != ALIASING_NONE && (first == ALIASING_ANY || second == ALIASING_ANY);
}

static void find_uses(struct guard *guard)
{
    const struct signature *signature = &guard->kernel->signature;
    guard->uses = SCRATCH(guard->ctx, struct use, signature->n);
    for (size_t i = 0; i < signature->n; i++) {
        struct use *use = &guard->uses[i];
        *use = (struct use){.variable = &signature->arguments[i]};
        if (use->variable->rank > 0 &&
            (use->variable->aliasing != ALIASING_NONE || use->variable->is_small))
            use->rows = array_stretches(guard->ctx, guard->kernel, use->variable, 0);
        use->is_used = use->variable->rank == 0 || use->rows.is_open ||
                       use->rows.list.n + use->rows.lookups.n + use->rows.formulas.n > 0;
    }
    for (size_t i = 0; i < signature->n; i++) {
        struct use *use = &guard->uses[i];
        for (size_t k = 0; k < signature->n; k++)
            use->has_span |= may_overlap(use, &guard->uses[k]);
        guard->has_spans |= use->has_span;
        guard->has_rows |= use->has_span && use->variable->has_row_pointers;
        for (size_t k = 0; use->has_span && k < use->rows.formulas.n; k++) {
            LIST_PUSH(guard->ctx, use->intervals,
                      estimate_of(guard->ctx, guard->kernel, use->rows.formulas.at[k]));
            use->rows.is_open |= !use->intervals.at[k];
            guard->has_intervals = true;
        }
    }
}

/* In the text, $ stands for the next expression, @ for the name of the variable, and # for its
 * position. */
static void put_form(const struct guard *guard, const struct argument *variable, const char *form,
                     const struct typed *const *exprs)
{
    for (; *form; form++)
        if (*form == '$')
            put_c_viewed(guard->p, *exprs++, &guard->view);
        else if (*form == '@')
            put_c_name(guard->p, variable->id);
        else if (*form == '#')
            put_int(guard->p, variable - guard->kernel->signature.arguments);
        else
            put_char(guard->p, *form);
}

static const struct typed *both(loom_ctx *ctx, const struct typed *a, const struct typed *b)
{
    return a ? typed_binary(ctx, OP_AND, a, b) : b;
}

/* How many elements each value of the first subscript has. */
static const struct typed *row_length(loom_ctx *ctx, const struct argument *array)
{
    const struct typed *length = NULL;
    for (size_t k = 1; k < array->rank; k++)
        length = length ? typed_binary(ctx, OP_MUL, length, array->sizes[k]) : array->sizes[k];
    return length;
}

/* NULL if it always holds. */
static const struct typed *condition_of(const struct guard *guard)
{
    loom_ctx *ctx = guard->ctx;
    const struct signature *signature = &guard->kernel->signature;
    const struct typed *condition = NULL;
    const struct typed *limit = typed_integer(ctx, INT64_C(1) << (BOUNDED_BITS - 1));
    const struct conj *known = conj_universe(ctx);
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *scalar = &signature->arguments[i];
        if (!scalar->is_bounded)
            continue;
        const struct aff value = aff_var(ctx, param_var(ctx, scalar->id));
        const struct typed *wide = typed_from_aff(ctx, signature, value);
        if (type_is_unsigned(scalar->type))
            known = conj_add(ctx, known, con_ge(value));
        if (type_bytes(scalar->type) < sizeof(int64_t))
            continue;
        const struct typed *least = type_is_unsigned(scalar->type)
                                        ? typed_integer(ctx, 0)
                                        : typed_integer(ctx, -limit->value);
        condition = both(ctx, condition, typed_binary(ctx, OP_GE, wide, least));
        condition = both(ctx, condition, typed_binary(ctx, OP_LT, wide, limit));
    }
    const struct tree *node = guard->kernel->schedule->children[0];
    if (node->kind == TREE_CONTEXT) {
        const struct set *context =
            node->relation->n ? set_gist(ctx, node->relation->parts[0].set, known) : set_empty(ctx);
        if (!set_is_plain_universe(context))
            condition = both(ctx, condition, typed_from_set(ctx, signature, context));
    }
    for (size_t i = 0; i < signature->n; i++)
        for (size_t k = 0; signature->arguments[i].is_small && k < guard->uses[i].rows.list.n;
             k++) {
            const struct stretch rows = guard->uses[i].rows.list.at[k];
            const struct typed *most = typed_integer(ctx, INT32_MAX);
            for (size_t axis = 1; axis < signature->arguments[i].rank; axis++)
                most = typed_binary(ctx, OP_DIV, most, signature->arguments[i].sizes[axis]);
            if (rows.first->op != OP_CONSTANT)
                condition = both(ctx, condition,
                                 typed_binary(ctx, OP_GE, rows.first, typed_integer(ctx, 0)));
            condition = both(ctx, condition, typed_binary(ctx, OP_LT, rows.last, most));
        }
    return condition;
}

static void put_head(const struct guard *guard)
{
    const struct signature *signature = &guard->kernel->signature;
    loom_printer *p = guard->p;
    put_text(p, "static int ");
    put_text(p, signature->name->name);
    const char *separator = "_applies(";
    for (size_t i = 0; i < 2 * signature->n; i++) {
        const struct argument *argument = &signature->arguments[i % signature->n];
        const bool is_address = i >= signature->n;
        if (argument->value ||
            (is_address && (argument->rank > 0 || argument->aliasing == ALIASING_NONE)))
            continue;
        put_text(p, separator);
        put_text(p, is_address || argument->rank > 0  ? "void *"
                    : type_is_integer(argument->type) ? "int64_t "
                    : argument->type == TYPE_FLOAT    ? "float "
                                                      : "double ");
        put_form(guard, argument, is_address ? "loom_at#" : "@", NULL);
        separator = ", ";
    }
    put_text(p, *separator == ',' ? ")\n{\n" : "_applies(void)\n{\n");
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].value) {
            put_form(guard, &signature->arguments[i], "  const int64_t @ = ", NULL);
            put_c_viewed(p, signature->arguments[i].value, &wide_view);
            put_text(p, ";\n");
        }
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        put_form(guard, argument, i ? ", (void)@" : "  (void)@", NULL);
        if (argument->rank == 0 && argument->aliasing != ALIASING_NONE)
            put_form(guard, argument, ", (void)loom_at#", NULL);
    }
    put_text(p, signature->n ? ";\n" : "");
}

/* Reads the subscripts that the kernel will look up, and no other elements. */
static void put_lookup(const struct guard *guard, const struct argument *array,
                       struct lookup lookup, const struct typed *bytes)
{
    loom_ctx *ctx = guard->ctx;
    loom_printer *p = guard->p;
    const struct argument *table = lookup.table;
    const char **names = SCRATCH(ctx, const char *, table->rank);
    const struct typed *offset = NULL;
    for (size_t k = 0; k < table->rank; k++) {
        enum { NAME_BYTES = sizeof "loom_s18446744073709551615" };
        char *name = SCRATCH(ctx, char, NAME_BYTES);
        (void)snprintf(name, NAME_BYTES, "loom_s%zu", k);
        names[k] = name;
        const struct typed *index = typed_coordinate(ctx, k);
        offset =
            k ? typed_binary(ctx, OP_ADD, typed_binary(ctx, OP_MUL, offset, table->sizes[k]), index)
              : index;
    }
    const struct guard inside = {ctx, p, guard->kernel, .view = {.coordinates = names}};
    for (size_t k = 0; k < table->rank; k++) {
        const struct stretches box = array_stretches(ctx, guard->kernel, table, k);
        const struct typed *index = typed_coordinate(ctx, k);
        put_form(&inside, NULL, "  for (int64_t $ = $; $ <= ($); $++)\n",
                 (const struct typed *[]){index, stretches_end(ctx, box, OP_LT), index,
                                          stretches_end(ctx, box, OP_GT), index});
    }
    put_form(
        &inside, NULL, "    if ($) {\n      const int64_t loom_at = (int64_t)((const ",
        (const struct typed *[]){typed_from_set(ctx, &guard->kernel->signature, lookup.elements)});
    put_text(p, type_name(table->type));
    put_form(&inside, table, " *)@)[$];\n", &offset);
    put_form(&inside, array, "      loom_cover(&loom_span#, @, loom_at, loom_at, $);\n    }\n",
             &bytes);
}

static void put_span(const struct guard *guard, const struct use *use)
{
    loom_ctx *ctx = guard->ctx;
    const struct argument *variable = use->variable;
    const struct typed *bytes = typed_integer(ctx, (int64_t)type_bytes(variable->type));
    put_form(guard, variable, "  struct loom_span loom_span# = {0, 0};\n", NULL);
    if (variable->rank == 0)
        put_form(guard, variable, "  loom_cover(&loom_span#, loom_at#, 0, 0, $);\n", &bytes);
    if (variable->rank > 1)
        bytes = typed_binary(ctx, OP_MUL, bytes, row_length(ctx, variable));
    for (size_t k = 0; k < use->rows.lookups.n; k++)
        put_lookup(guard, variable, use->rows.lookups.at[k], bytes);
    for (size_t k = 0; k < use->intervals.n; k++) {
        put_text(guard->p, "  loom_reach = ");
        put_estimate(guard->p, use->intervals.at[k]);
        put_form(guard, variable,
                 ";\n  loom_cover(&loom_span#, @, loom_reach.first, loom_reach.last, $);\n",
                 &bytes);
    }
    for (size_t k = 0; k < use->rows.list.n; k++)
        put_form(
            guard, variable, "  loom_cover(&loom_span#, @, $, $, $);\n",
            (const struct typed *[]){use->rows.list.at[k].first, use->rows.list.at[k].last, bytes});
}

static void put_pairs(const struct guard *guard)
{
    const char *separator = "  return ";
    for (size_t i = 0; i < guard->kernel->signature.n; i++)
        for (size_t k = 0; k < i; k++)
            if (may_overlap(&guard->uses[k], &guard->uses[i])) {
                put_text(guard->p, separator);
                put_form(guard, guard->uses[k].variable, "LOOM_APART(loom_span#, ", NULL);
                put_form(guard, guard->uses[i].variable, "loom_span#)", NULL);
                separator = " &&\n         ";
            }
    put_text(guard->p, guard->has_spans ? ";\n}\n" : "  return 1;\n}\n");
}

/* One stretch around all; the first of the three is whether any applies. */
static void enclose(const struct guard *guard, struct stretches stretches,
                    const struct typed *ends[3])
{
    loom_ctx *ctx = guard->ctx;
    const struct set *where = set_empty(ctx);
    for (size_t k = 0; k < stretches.list.n; k++)
        where = set_union(ctx, where, set_from_conj(ctx, stretches.list.at[k].where));
    ends[1] = stretches_end(ctx, stretches, OP_LT);
    ends[2] = stretches_end(ctx, stretches, OP_GT);
    ends[0] = typed_from_set(ctx, &guard->kernel->signature, set_simplify(ctx, where));
}

static void put_rows(const struct guard *guard)
{
    const size_t n = guard->kernel->signature.n;
    put_text(
        guard->p,
        "  int64_t loom_n = 0;\n  struct loom_row *loom_rows = 0;\n"
        "  /* The first pass counts. */\n  for (int loom_pass = 0; loom_pass < 2; loom_pass++) {\n"
        "    if (loom_pass && !(loom_rows = loom_new_rows(loom_n + 1)))\n      return 0;\n    "
        "loom_n = 0;\n");
    for (const struct use *use = guard->uses; use < guard->uses + n; use++) {
        const struct argument *variable = use->variable;
        const struct typed *parts[] = {
            NULL, NULL, NULL, typed_integer(guard->ctx, (int64_t)type_bytes(variable->type)),
            typed_integer(guard->ctx, use->rows.is_written)};
        if (use->has_span && !variable->has_row_pointers)
            put_form(guard, variable,
                     "    if (loom_pass)\n      loom_rows[loom_n] = (struct loom_row){loom_span#, "
                     "$};\n    loom_n++;\n",
                     parts + 4);
        if (!use->has_span || !variable->has_row_pointers)
            continue;
        enclose(guard, use->rows, parts);
        put_form(guard, variable,
                 "    if ($)\n      for (int64_t loom_r = $; loom_r <= ($); loom_r++, loom_n++)\n",
                 parts);
        enclose(guard, array_stretches(guard->ctx, guard->kernel, variable, 1), parts);
        put_form(guard, variable,
                 "        if (loom_pass) {\n          loom_cover(&loom_rows[loom_n].span, ((",
                 NULL);
        put_text(guard->p, type_name(variable->type));
        put_form(
            guard, variable,
            " **)@)[loom_r], $, $, $);\n          loom_rows[loom_n].is_written = $;\n        }\n",
            parts + 1);
    }
    put_text(guard->p, "  }\n  return loom_rows_apart(loom_rows, loom_n);\n}\n");
}

static bool is_testable(const struct guard *guard)
{
    bool result = true;
    for (size_t i = 0; i < guard->kernel->signature.n; i++)
        if (guard->uses[i].has_span && guard->uses[i].rows.is_open) {
            place_warn(
                guard->ctx, guard->kernel->signature.place,
                "it is not known how far the subscripts of '%s' reach, so the original loops will "
                "run; declare it as an array with a size, or the pointers restrict",
                guard->uses[i].variable->id->name);
            result = false;
        }
    return result;
}

void write_guard(struct writer *writer, const void *object)
{
    struct guard guard = {writer->ctx, writer->out, .kernel = object};
    loom_printer *p = guard.p;
    find_uses(&guard);
    if (!is_testable(&guard)) {
        put_text(p, "#include <stdint.h>\n");
        put_head(&guard);
        put_text(p, "  return 0;\n}\n");
        return;
    }
    const struct typed *condition = condition_of(&guard);
    if (!condition && !guard.has_spans)
        return;
    put_text(p, "#include <stdint.h>\n");
    put_text(p, guard.has_spans ? span_helpers : "");
    put_text(p, guard.has_rows ? row_helpers : "");
    if (guard.has_intervals)
        put_interval_helpers(p);
    put_head(&guard);
    if (condition)
        put_form(&guard, NULL, "  if (!($))\n    return 0;\n", &condition);
    put_text(p, guard.has_intervals ? "  struct loom_interval loom_reach;\n  int loom_lost = 0;\n"
                                    : "");
    for (size_t i = 0; i < guard.kernel->signature.n; i++)
        if (guard.uses[i].has_span && !guard.uses[i].variable->has_row_pointers)
            put_span(&guard, &guard.uses[i]);
    put_text(p, guard.has_intervals ? "  if (loom_lost)\n    return 0;\n" : "");
    (guard.has_rows ? put_rows : put_pairs)(&guard);
}
