#include "optimize/cpu/buffer.h"

#include <stdio.h>

#include "optimize/cpu/layout.h"
#include "schedule/algebra.h"
#include "set/coalesce.h"
#include "set/project.h"

/* Whether an instance of v in readers and one of w touch one element within one outer iteration. */
static bool meet(loom_ctx *ctx, const struct cluster *cluster, const struct buffer *buffer,
                 const struct set *readers, size_t w, const struct operand *other)
{
    const size_t v = buffer->vertex;
    const size_t n = cluster->vertices[v].tuple->n;
    const size_t n_other = cluster->vertices[w].tuple->n;
    const struct conj *together = conj_universe(ctx);
    for (const struct level *level = cluster->outer; level; level = level->outer) {
        const struct aff a = aff_floor(ctx, level->row.values[v], level->size);
        const struct aff b = aff_floor(ctx, level->row.values[w], level->size);
        together = conj_add(ctx, together, con_eq(aff_sub(ctx, a, aff_raise(ctx, b, n_other, n))));
    }
    const struct set *pairs = set_intersect(ctx, set_restrict(ctx, readers, together),
                                            locals_raise(ctx, cluster->vertices[w].domain, n));
    const struct operand *const operands[] = {buffer->reference->operand, other};
    const size_t rank = other->array->rank;
    struct aff *subscripts = SCRATCH(ctx, struct aff, rank);
    for (size_t i = 0; i < other->n_pieces; i++) {
        for (size_t k = 0; k < rank; k++)
            subscripts[k] = aff_raise(ctx, other->pieces[i].values[k], n_other, n);
        if (!set_is_empty(ctx, where_same_element(ctx, pairs, operands,
                                                  buffer->reference->subscripts, subscripts)))
            return true;
    }
    return false;
}

static bool is_disturbed(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                         const struct buffer *buffer, const struct set *readers)
{
    const struct reference *own = buffer->reference;
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t w = cluster->members.at[i];
        const struct profile *profile = &model->profiles[w];
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct reference *other = &profile->references.at[r];
            if (other != own && other->array == own->array &&
                (own->is_written || other->is_written) &&
                meet(ctx, cluster, buffer, readers, w, other->operand))
                return true;
        }
    }
    return false;
}

static const struct set *in_full_blocks(loom_ctx *ctx, const struct step *step, size_t v)
{
    if (step->kind == STEP_LEAF && step->is_in_full_block && step->cluster.members.at[0] == v)
        return step->cluster.vertices[v].domain;
    const struct set *all = set_empty(ctx);
    for (size_t i = 0; i < step->children.n; i++)
        all = set_union(ctx, all, in_full_blocks(ctx, step->children.at[i], v));
    return all;
}

/*
 * The place of an element in a buffer follows from the loops around. A copy knows only the
 * coordinates that the reference uses, so those loops must not be skewed by any other.
 */
static bool has_fixed_places(loom_ctx *ctx, const struct cluster *cluster,
                             const struct buffer *buffer)
{
    const size_t v = buffer->vertex;
    const size_t n = cluster->vertices[v].tuple->n;
    const uint64_t uses = buffer->reference->uses;
    for (size_t c = 0; c < n; c++) {
        const struct level *level = narrowest_level(cluster->outer, v, c);
        if (level && (uses & coordinate_bit(c)) &&
            (form_coordinates(ctx, level->row.values[v].form, n) & ~uses))
            return false;
    }
    return true;
}

const struct step *buffer_around(loom_ctx *ctx, struct model *model, const struct step *child,
                                 struct buffer buffer)
{
    const struct cluster *cluster = &child->cluster;
    const size_t v = buffer.vertex;
    if (!buffer.reference->is_sure || !cluster_has(cluster, v) ||
        !has_fixed_places(ctx, cluster, &buffer))
        return child;
    buffer.serves_all = !is_disturbed(ctx, model, cluster, &buffer, cluster->vertices[v].domain);
    if (!buffer.serves_all &&
        (buffer.reference->is_written ||
         is_disturbed(ctx, model, cluster, &buffer, in_full_blocks(ctx, child, v))))
        return child;
    model_note(ctx, model, v,
               buffer.reference->is_written ? "the running values of %s stay in a small local array"
                                            : "%s is packed into a contiguous local array",
               buffer.reference->array->id->name);
    return step_make(ctx, (struct step){STEP_BUFFER, *cluster, .buffer = buffer}, child);
}

static const struct typed *find_operand(const struct typed *expr, size_t position)
{
    if (!expr || (expr->op == OP_ELEMENT && expr->operand == position))
        return expr;
    const struct typed *found = NULL;
    for (size_t k = 0; !found && k < expr->n; k++)
        found = find_operand(expr->args[k], position);
    return found;
}

index_list buffer_coordinates(loom_ctx *ctx, const struct step *step)
{
    const struct buffer *buffer = &step->buffer;
    const struct vertex *vertex = &step->cluster.vertices[buffer->vertex];
    const uint64_t spanned = vertex_free(vertex) & buffer->reference->uses;
    index_list order = {0};
    for (size_t c = 0; c < vertex->tuple->n; c++)
        if ((spanned & coordinate_bit(c)) && (int)c != buffer->last_coordinate)
            LIST_PUSH(ctx, order, c);
    if (has_coordinate(spanned, buffer->last_coordinate))
        LIST_PUSH(ctx, order, (size_t)buffer->last_coordinate);
    return order;
}

static struct extent extent_in_scope(loom_ctx *ctx, const struct model *model,
                                     const struct cluster *cluster, size_t v, size_t c)
{
    const struct level *best = narrowest_level(cluster->outer, v, c);
    return best ? extent_in_level(ctx, best, v)
                : extent_of_coordinate(ctx, model, (index_list){&v, 1, 1}, c);
}

static loom_id *fresh_name(const struct builder *builder, const char *name, const char *suffix)
{
    const size_t room = strlen(name) + strlen(suffix) + 1;
    char *text = SCRATCH(builder->ctx, char, room);
    (void)snprintf(text, room, "%s%s", name, suffix);
    return builder_fresh_name(builder, text);
}

struct staged buffer_declare(struct builder *builder, const struct model *model,
                             const struct step *step)
{
    loom_ctx *ctx = builder->ctx;
    const struct buffer *buffer = &step->buffer;
    const struct statement *statement = &builder->statements.at[buffer->vertex];
    const struct operand *operand = buffer->reference->operand;
    const size_t position = (size_t)(operand - model->kernel->statements[buffer->vertex].operands);
    const struct assignment *assignment = &statement->assignments[operand->assignment];
    const struct typed *const roots[] = {assignment->target, assignment->value,
                                         assignment->condition};
    struct staged staged = {.buffer = buffer};
    for (size_t i = 0; !staged.element && i < sizeof roots / sizeof *roots; i++)
        staged.element = find_operand(roots[i], position);

    const index_list coordinates = buffer_coordinates(ctx, step);
    struct extent *extents = SCRATCH(ctx, struct extent, coordinates.n);
    for (size_t k = 0; k < coordinates.n; k++)
        extents[k] = extent_in_scope(ctx, model, &step->cluster, buffer->vertex, coordinates.at[k]);
    struct layout layout = {0};
    layout_extend(ctx, model, &layout, extents, coordinates.n, NO_LEAD);
    loom_id *name = fresh_name(builder, operand->array->id->name,
                               buffer->reference->is_written ? "_block" : "_packed");
    const struct argument *local =
        builder_add_local(builder, name, operand->array->type, layout.sizes.n, layout.sizes.at);
    staged.copy = typed_variable(ctx, local, layout.subscripts.at);
    return staged;
}

struct relation_part buffer_add_copy(struct builder *builder, const struct step *step,
                                     const struct staged *staged, const struct aff *outer,
                                     size_t n_outer, bool fills)
{
    loom_ctx *ctx = builder->ctx;
    const struct vertex *vertex = &step->cluster.vertices[step->buffer.vertex];
    const struct statement *user = &builder->statements.at[step->buffer.vertex];
    const size_t n = vertex->tuple->n;
    const struct tuple *tuple = tuple_flat(
        ctx, fresh_name(builder, staged->copy->argument->id->name, fills ? "_in" : "_out"),
        n + n_outer);
    const struct assignment copy = fills ? assignment_plain(ctx, staged->copy, staged->element)
                                         : assignment_plain(ctx, staged->element, staged->copy);
    builder_set_statement(
        builder, (struct statement){tuple, user->place, .n_assignments = 1, .assignments = &copy});

    /* The locals are the members, the copy's coordinates, and last those that it does not use. */
    const struct aff *members = aff_variables(ctx, LEVEL_LOCAL, 2 * (n_outer + n));
    const struct aff *own = members + n_outer;
    struct aff *instance = SCRATCH(ctx, struct aff, n);
    const struct set *set = where_equal(ctx, set_universe(ctx), members, own + n, n_outer);
    for (size_t c = 0; c < n; c++) {
        const bool is_used = step->buffer.reference->uses & coordinate_bit(c);
        instance[c] = own[is_used ? c : n + n_outer + c];
        if (!is_used)
            set = set_intersect(ctx, set, set_from_con(ctx, con_eq(own[c])));
    }
    const struct subst subst = subst_levels(LEVEL_LOCAL, n, instance);
    struct aff *values = SCRATCH(ctx, struct aff, n_outer);
    for (size_t k = 0; k < n_outer; k++)
        values[k] = aff_substitute(ctx, outer[k], subst);
    const struct set *touched =
        where_equal(ctx, set_substitute(ctx, vertex->domain, subst), members, values, n_outer);
    touched = set_simplify(ctx, set_project(ctx, set_simplify(ctx, touched),
                                            LEVEL_LOCAL + (uint32_t)(2 * n_outer + n)));
    return (struct relation_part){tuple_flat(ctx, NULL, n_outer), tuple,
                                  set_intersect(ctx, set, touched)};
}

struct redirection {
    const struct statement *statement;
    const struct staged *staged;
};

/* Subscripts that are written in different ways may be equal. */
static const struct typed *redirect(loom_ctx *ctx, const struct typed *expr, void *user)
{
    const struct redirection *redirection = user;
    const struct typed *element = redirection->staged->element;
    (void)ctx;
    if (expr->op != OP_ELEMENT || expr->argument != element->argument)
        return expr;
    const struct operand *operands = redirection->statement->operands;
    return operands_are_same(&operands[expr->operand], &operands[element->operand])
               ? redirection->staged->copy
               : expr;
}

const struct tuple *buffer_add_user(struct builder *builder, const struct step *leaf,
                                    const struct staged *staged)
{
    const size_t v = leaf->cluster.members.at[0];
    const struct statement original = builder->statements.at[v];
    struct statement user = original;
    for (; staged; staged = staged->outer)
        if (staged->buffer->vertex == v && (staged->buffer->serves_all || leaf->is_in_full_block))
            user = statement_rewrite(builder->ctx, user, redirect,
                                     &(struct redirection){&original, staged});
    if (user.assignments == original.assignments)
        return NULL;
    user.tuple = tuple_flat(builder->ctx, fresh_name(builder, tuple_name(user.tuple), "_buffered"),
                            user.tuple->n);
    builder_set_statement(builder, user);
    return user.tuple;
}
