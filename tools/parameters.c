#include "parameters.h"

#include <stdlib.h>
#include <string.h>

/* Ids that come from text differ in their names. */
static bool contains(loom_id_list *list, const char *name)
{
    bool found = false;
    for (int i = 0; !found && i < loom_id_list_size(list); i++) {
        loom_id *id = loom_id_list_get_at(list, i);
        found = strcmp(loom_id_get_name(id), name) == 0;
        loom_id_free(id);
    }
    return found;
}

/* Takes id. */
static void insert(loom_id_list **list, loom_id *id)
{
    if (id && contains(*list, loom_id_get_name(id)))
        loom_id_free(id);
    else
        *list = loom_id_list_add(*list, id);
}

struct names {
    loom_id_list *iterators, *used;
};

/* Takes expr. A loop is visited before all that can mention its iterator. */
static void note_uses(struct names *names, loom_ast_expr *expr)
{
    if (!expr) {
        names->used = loom_id_list_free(names->used);
    } else if (loom_ast_expr_get_type(expr) == loom_ast_expr_id) {
        loom_id *id = loom_ast_expr_id_get_id(expr);
        if (!contains(names->iterators, loom_id_get_name(id)))
            insert(&names->used, loom_id_copy(id));
        loom_id_free(id);
    } else if (loom_ast_expr_get_type(expr) == loom_ast_expr_op) {
        const int first = loom_ast_expr_op_get_type(expr) == loom_ast_expr_op_call;
        for (int i = first; i < loom_ast_expr_op_get_n_arg(expr); i++)
            note_uses(names, loom_ast_expr_op_get_arg(expr, i));
    }
    loom_ast_expr_free(expr);
}

static loom_bool note_node(loom_ast_node *node, void *user)
{
    struct names *names = user;
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);
    if (type == loom_ast_node_for) {
        loom_ast_expr *iterator = loom_ast_node_for_get_iterator(node);
        insert(&names->iterators, loom_ast_expr_id_get_id(iterator));
        loom_ast_expr_free(iterator);
        note_uses(names, loom_ast_node_for_get_init(node));
        note_uses(names, loom_ast_node_for_get_cond(node));
    } else if (type == loom_ast_node_if) {
        note_uses(names, loom_ast_node_if_get_cond(node));
    } else if (type == loom_ast_node_user) {
        note_uses(names, loom_ast_node_user_get_expr(node));
    }
    return names->iterators && names->used ? loom_bool_true : loom_bool_error;
}

static loom_id_list *used_parameters(loom_ctx *ctx, loom_ast_node *ast)
{
    struct names names = {loom_id_list_alloc(ctx, 0), loom_id_list_alloc(ctx, 0)};
    const loom_stat walked = loom_ast_node_foreach_descendant_top_down(ast, note_node, &names);
    loom_id_list_free(names.iterators);
    return walked == loom_stat_ok ? names.used : loom_id_list_free(names.used);
}

/* The set that has just the given values. */
static loom_set *given_point(const struct input *input)
{
    const struct arguments *arguments = input->arguments;
    loom_set *point = loom_set_from_rows(input->ctx, &(loom_rows){0}, 1);
    for (size_t i = 0; i < arguments->n_parameters; i++) {
        loom_id *id = loom_id_alloc(input->ctx, arguments->parameters[i].name, NULL);
        const int64_t row[] = {arguments->parameters[i].value, -1};
        const loom_rows rows = {.n_params = 1, .params = &id, .equalities = {1, row, NULL}};
        point = loom_set_intersect(point, id ? loom_set_from_rows(input->ctx, &rows, 1) : NULL);
        loom_id_free(id);
    }
    return point;
}

struct survey {
    struct input *input;
    loom_set *point;
    loom_id_list *declared; /* NULL after a failure */
};

static loom_stat note_declared(const loom_rows *rows, void *user)
{
    struct survey *survey = user;
    for (size_t i = 0; i < rows->n_params; i++)
        insert(&survey->declared, loom_id_copy(rows->params[i]));
    return survey->declared ? loom_stat_ok : loom_stat_error;
}

/* Takes set. */
static void survey_set(struct survey *survey, loom_set *set)
{
    if (loom_set_foreach_rows(set, note_declared, survey) < 0)
        survey->declared = loom_id_list_free(survey->declared);
    loom_set_free(set);
}

/* Takes context. The code relies on it, and may be wrong for values outside it. */
static void survey_context(struct survey *survey, loom_set *context, enum severity severity)
{
    loom_set *common = loom_set_intersect(loom_set_copy(context), loom_set_copy(survey->point));
    const loom_bool outside = loom_set_is_empty(common);
    char *text = outside == loom_bool_true ? loom_set_to_str(context) : NULL;
    if (text && survey->input->arguments->n_parameters > 0)
        report(survey->input, severity, "the parameter values lie outside the context %s", text);
    if (outside && !text)
        survey->declared = loom_id_list_free(survey->declared);
    free(text);
    loom_set_free(common);
    survey_set(survey, context);
}

/* Takes node. A context further down may never be reached, so it only earns a warning. */
static void survey_tree(struct survey *survey, loom_schedule *node, enum severity severity)
{
    const enum loom_schedule_type type = loom_schedule_get_type(node);
    if (type == loom_schedule_node_error)
        survey->declared = loom_id_list_free(survey->declared);
    else if (type == loom_schedule_node_domain)
        survey_set(survey, loom_schedule_get_set(node));
    else if (type == loom_schedule_node_context)
        survey_context(survey, loom_schedule_get_set(node), severity);
    else if (type != loom_schedule_node_mark)
        severity = WARNING;
    for (int i = 0; survey->declared && i < loom_schedule_n_children(node); i++)
        survey_tree(survey, loom_schedule_get_child(node, i), severity);
    loom_schedule_free(node);
}

/* Adds the parameters that the input declares to a list, and checks its contexts. */
static loom_id_list *survey_input(struct input *input, loom_id_list *list)
{
    struct survey survey = {input, given_point(input), list};
    if (input->tree) {
        survey_tree(&survey, loom_schedule_copy(input->tree), ERROR);
    } else {
        survey_set(&survey, loom_union_map_wrap(loom_union_map_copy(input->map)));
        survey_context(&survey, loom_set_copy(input->context), ERROR);
    }
    loom_set_free(survey.point);
    return survey.declared;
}

const struct parameter *find_parameter(const struct arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->n_parameters; i++)
        if (strcmp(arguments->parameters[i].name, name) == 0)
            return &arguments->parameters[i];
    return NULL;
}

loom_id_list *checked_parameters(struct input *input, loom_ast_node *ast)
{
    const struct arguments *arguments = input->arguments;
    loom_id_list *used = used_parameters(input->ctx, ast);
    loom_id_list *known = used ? survey_input(input, loom_id_list_copy(used)) : NULL;
    if (!known)
        return loom_id_list_free(used);
    for (size_t i = 0; i < arguments->n_parameters; i++)
        if (!contains(known, arguments->parameters[i].name))
            report(input, ERROR, "there is no parameter '%s'", arguments->parameters[i].name);
    loom_id_list_free(known);
    for (int i = 0; i < loom_id_list_size(used); i++) {
        loom_id *id = loom_id_list_get_at(used, i);
        const char *name = loom_id_get_name(id);
        if (!find_parameter(arguments, name))
            report(input, ERROR, "the parameter '%s' needs a value: add --param %s=VALUE", name,
                   name);
        loom_id_free(id);
    }
    return input->refused ? loom_id_list_free(used) : used;
}
