/* The public operations on sets, relations and functions. */
#include "api/handles.h"
#include "schedule/lexicographic.h"
#include "schedule/mapping.h"
#include "schedule/naming.h"
#include "text/write_set.h"

/* One reference to a set or a relation. All fields are NULL after a failed call. */
struct held {
    loom_ctx *ctx;
    struct hold *hold;
    const struct relation *relation;
};

static struct held held_set(loom_set *set)
{
    return set ? (struct held){set->ctx, &set->hold, set->relation} : (struct held){0};
}

static struct held held_map(loom_union_map *map)
{
    return map ? (struct held){map->ctx, &map->hold, map->relation} : (struct held){0};
}

static const struct relation *value_of(loom_ctx *ctx, const struct held *held)
{
    return relation_of(ctx, held->hold, held->relation);
}

enum result { GIVES_SET, GIVES_MAP };

struct operation {
    enum result result;
    relation_unary *unary;
    relation_binary *binary;
    struct held a, b;
};

/* The names of coordinates that the result of op inherits. b is NULL for a unary one. */
static naming_list inherit(loom_ctx *ctx, const struct operation *op, const struct relation *a,
                           const struct relation *b)
{
    naming_list list = {0};
    if (op->unary == relation_wrap) {
        namings_add_wrapped(ctx, &list, a);
    } else if (op->unary == relation_unwrap) {
        namings_add_unwrapped(ctx, &list, a);
    } else if (op->unary == relation_reverse) {
        namings_add(ctx, &list, a, ROLE_OUTPUT, ROLE_INPUT);
    } else if (op->unary == relation_domain || op->unary == relation_deltas) {
        namings_add(ctx, &list, a, ROLE_OUTPUT, ROLE_NONE);
    } else if (!b) {
        namings_add(ctx, &list, a, ROLE_INPUT, ROLE_OUTPUT);
    } else if (op->binary == relation_compose) {
        namings_add(ctx, &list, a, ROLE_INPUT, ROLE_NONE);
        namings_add(ctx, &list, b, ROLE_NONE, ROLE_OUTPUT);
    } else if (op->binary == relation_lex_lt || op->binary == relation_lex_le) {
        const bool of_maps = a->n > 0 && a->parts[0].in;
        namings_add(ctx, &list, a, ROLE_INPUT, of_maps ? ROLE_NONE : ROLE_INPUT);
        namings_add(ctx, &list, b, ROLE_OUTPUT, of_maps ? ROLE_NONE : ROLE_OUTPUT);
    } else {
        namings_add(ctx, &list, a, ROLE_INPUT, ROLE_OUTPUT);
        namings_add(ctx, &list, b, ROLE_INPUT,
                    op->binary == relation_intersect_domain ? ROLE_INPUT : ROLE_OUTPUT);
    }
    return list;
}

static void *operate(loom_ctx *ctx, const void *args)
{
    const struct operation *op = args;
    const struct relation *a = value_of(ctx, &op->a);
    const struct relation *b = op->unary ? NULL : value_of(ctx, &op->b);
    const struct relation *relation = op->unary ? op->unary(ctx, a) : op->binary(ctx, a, b);
    relation = relation_named(ctx, relation, inherit(ctx, op, a, b));
    if (op->result == GIVES_MAP)
        return wrap_union_map(ctx, relation);
    return wrap_set(ctx, relation);
}

static void release(struct held held)
{
    if (held.ctx)
        ctx_handle_closed(held.ctx, held.hold);
}

/* Both take their arguments. */
static void *unary(enum result result, relation_unary *function, struct held a)
{
    const struct operation op = {.result = result, .unary = function, .a = a};
    void *handle = handle_call(a.ctx, hold_to_continue(a.ctx, a.hold), operate, &op);
    release(a);
    return handle;
}

static void *binary(enum result result, relation_binary *function, struct held a, struct held b)
{
    const struct operation op = {result, NULL, function, a, b};
    void *handle =
        handle_call(handle_shared_ctx(a.ctx, b.ctx), hold_to_continue(a.ctx, a.hold), operate, &op);
    release(a);
    release(b);
    return handle;
}

typedef bool predicate(loom_ctx *ctx, const void *a, const void *b);

struct question {
    predicate *holds;
    const void *a, *b;
    bool answer;
};

static void answer(loom_ctx *ctx, void *data)
{
    struct question *question = data;
    question->answer = question->holds(ctx, question->a, question->b);
}

static loom_bool ask(loom_ctx *ctx, const struct hold *subject, predicate *holds, const void *a,
                     const void *b)
{
    struct question question = {holds, a, b, false};
    if (!ctx || !ctx_try_on(ctx, subject, answer, &question))
        return loom_bool_error;
    return question.answer ? loom_bool_true : loom_bool_false;
}

static loom_bool compare(predicate *holds, struct held a, struct held b)
{
    return ask(handle_shared_ctx(a.ctx, b.ctx), a.hold, holds, &a, &b);
}

static bool is_empty(loom_ctx *ctx, const void *a, const void *b)
{
    (void)b;
    return relation_is_empty(ctx, value_of(ctx, a));
}

static bool is_subset(loom_ctx *ctx, const void *a, const void *b)
{
    return relation_is_subset(ctx, value_of(ctx, a), value_of(ctx, b));
}

static bool is_equal(loom_ctx *ctx, const void *a, const void *b)
{
    return relation_is_equal(ctx, value_of(ctx, a), value_of(ctx, b));
}

char *loom_set_to_str(loom_set *set)
{
    return set ? write_to_text(set->ctx, &set->hold, write_relation, set->relation) : NULL;
}

char *loom_union_map_to_str(loom_union_map *map)
{
    return map ? write_to_text(map->ctx, &map->hold, write_relation, map->relation) : NULL;
}

char *loom_pw_aff_to_str(loom_pw_aff *function)
{
    return function
               ? write_to_text(function->ctx, &function->hold, write_mapping, function->mapping)
               : NULL;
}

loom_set *loom_set_union(loom_set *a, loom_set *b)
{
    return binary(GIVES_SET, relation_union, held_set(a), held_set(b));
}

loom_set *loom_set_intersect(loom_set *a, loom_set *b)
{
    return binary(GIVES_SET, relation_intersect, held_set(a), held_set(b));
}

loom_set *loom_set_subtract(loom_set *a, loom_set *b)
{
    return binary(GIVES_SET, relation_subtract, held_set(a), held_set(b));
}

loom_set *loom_set_apply(loom_set *set, loom_union_map *map)
{
    return binary(GIVES_SET, relation_compose, held_set(set), held_map(map));
}

loom_set *loom_set_params(loom_set *set)
{
    return unary(GIVES_SET, relation_project_to_params, held_set(set));
}

loom_set *loom_set_coalesce(loom_set *set)
{
    return unary(GIVES_SET, relation_simplify, held_set(set));
}

loom_union_map *loom_set_unwrap(loom_set *set)
{
    return unary(GIVES_MAP, relation_unwrap, held_set(set));
}

loom_union_map *loom_union_map_union(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_union, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_intersect(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_intersect, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_subtract(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_subtract, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_intersect_domain(loom_union_map *map, loom_set *set)
{
    return binary(GIVES_MAP, relation_intersect_domain, held_map(map), held_set(set));
}

loom_union_map *loom_union_map_intersect_range(loom_union_map *map, loom_set *set)
{
    return binary(GIVES_MAP, relation_intersect_range, held_map(map), held_set(set));
}

loom_union_map *loom_union_map_apply_range(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_compose, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_reverse(loom_union_map *map)
{
    return unary(GIVES_MAP, relation_reverse, held_map(map));
}

loom_union_map *loom_union_map_coalesce(loom_union_map *map)
{
    return unary(GIVES_MAP, relation_simplify, held_map(map));
}

loom_set *loom_union_map_domain(loom_union_map *map)
{
    return unary(GIVES_SET, relation_domain, held_map(map));
}

loom_set *loom_union_map_range(loom_union_map *map)
{
    return unary(GIVES_SET, relation_range, held_map(map));
}

loom_set *loom_union_map_wrap(loom_union_map *map)
{
    return unary(GIVES_SET, relation_wrap, held_map(map));
}

loom_bool loom_set_is_empty(loom_set *set)
{
    return compare(is_empty, held_set(set), held_set(set));
}

loom_bool loom_set_is_subset(loom_set *a, loom_set *b)
{
    return compare(is_subset, held_set(a), held_set(b));
}

loom_bool loom_set_is_equal(loom_set *a, loom_set *b)
{
    return compare(is_equal, held_set(a), held_set(b));
}

loom_bool loom_union_map_is_empty(loom_union_map *map)
{
    return compare(is_empty, held_map(map), held_map(map));
}

loom_bool loom_union_map_is_subset(loom_union_map *a, loom_union_map *b)
{
    return compare(is_subset, held_map(a), held_map(b));
}

loom_bool loom_union_map_is_equal(loom_union_map *a, loom_union_map *b)
{
    return compare(is_equal, held_map(a), held_map(b));
}

struct function_call {
    const loom_pw_aff *function;
    const loom_pw_aff *outer;
    const loom_set *set;
    int position;
};

static void *graph(loom_ctx *ctx, const void *function)
{
    const struct relation *relation = mapping_graph(ctx, mapping_of(ctx, function));
    for (size_t i = 0; i < relation->n; i++)
        if (!relation->parts[i].in)
            ctx_fail(ctx, loom_error_invalid, "a function of the parameters alone is no relation");
    return wrap_union_map(ctx, relation);
}

loom_union_map *loom_union_map_from_pw_aff(loom_pw_aff *function)
{
    loom_union_map *map =
        handle_call(loom_pw_aff_get_ctx(function), HOLD_VALUE(function), graph, function);
    loom_pw_aff_free(function);
    return map;
}

static void *domain(loom_ctx *ctx, const void *function)
{
    return wrap_set(ctx, mapping_domain(ctx, mapping_of(ctx, function)));
}

loom_set *loom_pw_aff_domain(loom_pw_aff *function)
{
    loom_set *set =
        handle_call(loom_pw_aff_get_ctx(function), HOLD_VALUE(function), domain, function);
    loom_pw_aff_free(function);
    return set;
}

static void *pull_back(loom_ctx *ctx, const void *args)
{
    const struct function_call *call = args;
    const struct mapping *inner = mapping_of(ctx, call->function);
    if (call->set)
        return wrap_set(ctx, mapping_preimage(ctx, relation_of_set(ctx, call->set), inner));
    return wrap_pw_aff(ctx, mapping_pullback(ctx, mapping_of(ctx, call->outer), inner));
}

loom_set *loom_set_pullback(loom_set *set, loom_pw_aff *function)
{
    loom_ctx *ctx = handle_shared_ctx(loom_set_get_ctx(set), loom_pw_aff_get_ctx(function));
    loom_set *result = handle_call(ctx, HOLD_VALUE(set), pull_back,
                                   &(struct function_call){.function = function, .set = set});
    loom_set_free(set);
    loom_pw_aff_free(function);
    return result;
}

loom_pw_aff *loom_pw_aff_pullback(loom_pw_aff *function, loom_pw_aff *inner)
{
    loom_ctx *ctx = handle_shared_ctx(loom_pw_aff_get_ctx(function), loom_pw_aff_get_ctx(inner));
    loom_pw_aff *result =
        handle_call(ctx, HOLD_VALUE(function), pull_back,
                    &(struct function_call){.function = inner, .outer = function});
    loom_pw_aff_free(function);
    loom_pw_aff_free(inner);
    return result;
}

loom_size loom_pw_aff_size(loom_pw_aff *function)
{
    return function ? (loom_size)function->mapping->out->n : -1;
}

static void *member(loom_ctx *ctx, const void *args)
{
    const struct function_call *call = args;
    const struct mapping *mapping = mapping_of(ctx, call->function);
    if (call->position < 0 || (size_t)call->position >= mapping->out->n)
        ctx_fail(ctx, loom_error_invalid, "the function has no coordinate %d", call->position);
    return wrap_pw_aff(ctx, mapping_member(ctx, mapping, (size_t)call->position));
}

loom_pw_aff *loom_pw_aff_get_at(loom_pw_aff *function, int position)
{
    return handle_call(loom_pw_aff_get_ctx(function), HOLD_VALUE(function), member,
                       &(struct function_call){.function = function, .position = position});
}

static bool is_same_function(loom_ctx *ctx, const void *first, const void *second)
{
    const struct mapping *a = mapping_of(ctx, first);
    const struct mapping *b = mapping_of(ctx, second);
    if (a->out != b->out)
        return false;
    for (size_t k = 0; k < a->out->n; k++)
        if (!relation_is_equal(ctx, mapping_graph(ctx, mapping_member(ctx, a, k)),
                               mapping_graph(ctx, mapping_member(ctx, b, k))))
            return false;
    return a->out->n || relation_is_equal(ctx, mapping_graph(ctx, a), mapping_graph(ctx, b));
}

loom_bool loom_pw_aff_is_equal(loom_pw_aff *a, loom_pw_aff *b)
{
    return ask(handle_shared_ctx(loom_pw_aff_get_ctx(a), loom_pw_aff_get_ctx(b)), HOLD(a),
               is_same_function, a, b);
}

loom_set *loom_set_lexmin(loom_set *set)
{
    return unary(GIVES_SET, relation_lexmin, held_set(set));
}

loom_set *loom_set_lexmax(loom_set *set)
{
    return unary(GIVES_SET, relation_lexmax, held_set(set));
}

loom_union_map *loom_set_lex_lt(loom_set *a, loom_set *b)
{
    return binary(GIVES_MAP, relation_lex_lt, held_set(a), held_set(b));
}

loom_union_map *loom_set_lex_le(loom_set *a, loom_set *b)
{
    return binary(GIVES_MAP, relation_lex_le, held_set(a), held_set(b));
}

loom_set *loom_set_gist(loom_set *set, loom_set *context)
{
    return binary(GIVES_SET, relation_gist, held_set(set), held_set(context));
}

loom_union_map *loom_union_map_lexmin(loom_union_map *map)
{
    return unary(GIVES_MAP, relation_lexmin, held_map(map));
}

loom_union_map *loom_union_map_lexmax(loom_union_map *map)
{
    return unary(GIVES_MAP, relation_lexmax, held_map(map));
}

loom_union_map *loom_union_map_lex_lt(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_lex_lt, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_lex_le(loom_union_map *a, loom_union_map *b)
{
    return binary(GIVES_MAP, relation_lex_le, held_map(a), held_map(b));
}

loom_union_map *loom_union_map_gist(loom_union_map *map, loom_union_map *context)
{
    return binary(GIVES_MAP, relation_gist, held_map(map), held_map(context));
}

loom_set *loom_union_map_deltas(loom_union_map *map)
{
    return unary(GIVES_SET, relation_deltas, held_map(map));
}

struct projection {
    const loom_set *set;
    int first, n;
    loom_id *param; /* in place of coordinates */
};

static void *project(loom_ctx *ctx, const void *data)
{
    const struct projection *args = data;
    const struct relation *set = relation_of_set(ctx, args->set);
    if (args->first < 0 || args->n < 0)
        ctx_fail(ctx, loom_error_invalid, "a position or a count is negative");
    const size_t first = (size_t)args->first;
    const size_t n = (size_t)args->n;
    const struct relation *rest =
        args->param ? relation_project_out_param(ctx, set, param_var(ctx, args->param))
                    : relation_project_out(ctx, set, first, n);
    naming_list names = {0};
    namings_add_projected(ctx, &names, set, first, n);
    return wrap_set(ctx, relation_named(ctx, rest, names));
}

loom_set *loom_set_project_out(loom_set *set, int first, int n)
{
    loom_set *result = handle_call(loom_set_get_ctx(set), HOLD_VALUE(set), project,
                                   &(const struct projection){set, first, n, NULL});
    loom_set_free(set);
    return result;
}

loom_set *loom_set_project_out_param(loom_set *set, loom_id *param)
{
    loom_set *result = handle_call(handle_shared_ctx(loom_set_get_ctx(set), loom_id_get_ctx(param)),
                                   HOLD_VALUE(set), project,
                                   &(const struct projection){.set = set, .param = param});
    loom_set_free(set);
    loom_id_free(param);
    return result;
}
