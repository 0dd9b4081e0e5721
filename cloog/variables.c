#include "variables.h"

#include "body.h"

static bool body_uses(const loom_scop_statement *statement, const char *name, bool is_fortran)
{
    for (struct word word = {statement->body, 0};
         word.at && (word = next_name(word.at + word.length, is_fortran)).at;)
        if (word_is(word, name, is_fortran) &&
            iterator_position(statement, word, is_fortran) == statement->n_iterators)
            return true;
    return false;
}

static bool is_taken(const struct clast_stmt *tree, const char *name)
{
    const loom_scop *scop = tree->scop;
    const struct word word = {name, strlen(name)};
    for (size_t i = 0; i < scop->n_params; i++)
        if (word_is(word, scop->params[i], scop->is_fortran))
            return true;
    for (size_t i = 0; i < tree->n_variables; i++)
        if (word_is(word, tree->variables[i].name, scop->is_fortran))
            return true;
    for (size_t i = 0; i < scop->n_statements; i++)
        if (body_uses(&scop->statements[i], name, scop->is_fortran))
            return true;
    return false;
}

/* Takes id. */
static bool add_variable(struct clast_stmt *tree, loom_id *id, const char *wanted, bool is_known)
{
    struct variable variable = {id, strdup(wanted), !is_known || is_taken(tree, wanted)};
    for (size_t n = tree->n_variables + 1; variable.is_local && variable.name; n++) {
        free(variable.name);
        if (asprintf(&variable.name, "loom_%s_%zu", wanted, n) < 0)
            variable.name = NULL;
        else if (!is_taken(tree, variable.name))
            break;
    }
    struct variable *grown =
        id && variable.name ? reallocarray(tree->variables, tree->n_variables + 1, sizeof *grown)
                            : NULL;
    if (!grown) {
        loom_id_free(id);
        free(variable.name);
        return tree_fail(tree, NULL);
    }
    tree->variables = grown;
    tree->variables[tree->n_variables++] = variable;
    return true;
}

loom_id_list *name_dimensions(struct clast_stmt *tree, bool knows_iterators)
{
    const loom_scop *scop = tree->scop;
    loom_id_list *ids = loom_id_list_alloc(tree->ctx, (int)scop->n_dimensions);
    for (size_t k = 0; k < scop->n_dimensions; k++) {
        /* No parameter can have such a name. */
        char unique[32];
        snprintf(unique, sizeof unique, "#%zu", k);
        const char *name = scop->dimensions[k];
        if (!add_variable(tree, loom_id_alloc(tree->ctx, unique, NULL), name ? name : "rank",
                          k < scop->n_scattering || (name && knows_iterators)))
            return loom_id_list_free(ids);
        ids = loom_id_list_add(ids, loom_id_copy(tree->variables[k].id));
    }
    return ids;
}

const char *dimension_name(const struct clast_stmt *tree, const char *name)
{
    for (size_t k = 0; k < tree->scop->n_scattering; k++)
        if (strcmp(tree->scop->dimensions[k], name) == 0)
            return tree->variables[k].name;
    return name;
}

size_t variable_of(struct clast_stmt *tree, loom_id *id)
{
    const size_t variable = tree_find_variable(tree, id);
    if (variable < tree->n_variables)
        loom_id_free(id);
    else
        add_variable(tree, id, "value", false);
    return variable;
}
