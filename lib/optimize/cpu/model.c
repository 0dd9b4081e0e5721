#include "optimize/cpu/model.h"

#include <stdarg.h>
#include <stdio.h>

#include "analysis/dependence.h"
#include "set/coalesce.h"
#include "set/query.h"

enum { MAX_TINY_LOOP = 7, MAX_TINY_NEST = 49, MAX_SHORT_STRIDE = 4, NOTE_BYTES = 400 };

uint64_t form_coordinates(loom_ctx *ctx, const struct form *form, size_t n)
{
    uint64_t found = 0;
    for (size_t c = 0; c < n; c++)
        if (form_involves(form, var_local(ctx, c)))
            found |= coordinate_bit(c);
    return found;
}

static struct window find_window(loom_ctx *ctx, const struct conj *hull, size_t c)
{
    struct window best = {0};
    const struct var *var = var_local(ctx, c);
    for (size_t i = 0; i < hull->n; i++) {
        const struct con lower = hull->cons[i];
        if (lower.modulus != CON_GE || aff_is_constant(lower.aff) ||
            form_top(lower.aff.form).var != var || form_top(lower.aff.form).coef != 1)
            continue;
        for (size_t j = 0; j < hull->n; j++) {
            const struct con upper = hull->cons[j];
            if (upper.modulus != CON_GE || upper.aff.form != lower.aff.form->negated)
                continue;
            const num size = num_add(ctx, num_add(ctx, lower.aff.constant, upper.aff.constant), 1);
            if (size > 0 && num_less(size, num_from_int(ctx, INT32_MAX)) &&
                (!best.size || size < best.size))
                best = (struct window){aff_sub(ctx, aff_var(ctx, var), lower.aff), size};
        }
    }
    return best;
}

static void describe_domain(loom_ctx *ctx, struct profile *profile, const struct vertex *vertex)
{
    const size_t n = vertex->tuple->n;
    const struct set *domain = vertex->domain;
    profile->hull = domain->n == 1 ? domain->parts[0] : set_hull(ctx, domain, conj_universe(ctx));
    profile->windows = SCRATCH(ctx, struct window, n);
    num points = 1;
    for (size_t c = n; c-- > 0;) {
        const num size = (profile->windows[c] = find_window(ctx, profile->hull, c)).size;
        points = size <= MAX_TINY_LOOP && points * size <= MAX_TINY_NEST ? points * size : 0;
        profile->tiny |= points ? coordinate_bit(c) : 0;
    }
    for (size_t i = 0; i < profile->hull->n; i++)
        if (profile->hull->cons[i].modulus != CON_GE)
            profile->gapped |= form_coordinates(ctx, profile->hull->cons[i].aff.form, n);
}

/* A subscript that is clamped or wraps around at a border depends on fewer coordinates there. */
static const struct aff *usual_subscripts(loom_ctx *ctx, struct model *model, size_t v,
                                          const struct operand *operand)
{
    if (operand->n_pieces == 1 && set_is_plain_universe(operand->pieces[0].domain))
        return operand->pieces[0].values;
    struct profile *profile = &model->profiles[v];
    const struct aff *best = NULL;
    const struct conj *where = NULL;
    size_t most = 0;
    for (size_t i = 0; i < operand->n_pieces; i++) {
        const struct joint_piece piece = operand->pieces[i];
        size_t n = 1;
        for (size_t k = 0; k < operand->array->rank; k++)
            n += count_bits(
                form_coordinates(ctx, piece.values[k].form, model->all.vertices[v].tuple->n));
        for (size_t k = 0; n > most && k < piece.domain->n; k++)
            if (!conj_is_empty(ctx, conj_intersect(ctx, piece.domain->parts[k], profile->hull))) {
                most = n;
                best = piece.values;
                where = conj_intersect(ctx, profile->usual, piece.domain->parts[k]);
            }
    }
    if (where && !conj_is_empty(ctx, conj_intersect(ctx, where, profile->hull)))
        profile->usual = where;
    return best;
}

bool operands_are_same(const struct operand *a, const struct operand *b)
{
    bool is_same = a->array == b->array && a->n_pieces == 1 && b->n_pieces == 1 && !a->is_opaque &&
                   !b->is_opaque;
    for (size_t k = 0; is_same && k < a->array->rank; k++)
        is_same = aff_equal(a->pieces[0].values[k], b->pieces[0].values[k]);
    return is_same;
}

static void add_reference(loom_ctx *ctx, struct profile *profile, struct reference reference)
{
    for (size_t i = 0; i < profile->references.n; i++) {
        struct reference *known = &profile->references.at[i];
        if (!operands_are_same(known->operand, reference.operand))
            continue;
        known->is_read |= reference.is_read;
        known->is_written |= reference.is_written;
        known->is_sure |= reference.is_sure;
        known->subscripts = reference.is_sure ? reference.subscripts : known->subscripts;
        return;
    }
    LIST_PUSH(ctx, profile->references, reference);
    if (type_bytes(reference.array->type) > profile->widest)
        profile->widest = type_bytes(reference.array->type);
}

static const struct temporary *find_temporary(const struct model *model,
                                              const struct argument *variable)
{
    for (size_t i = 0; variable->origin == ORIGIN_LOCAL && i < model->temporaries.n; i++)
        if (model->temporaries.at[i]->variable == variable)
            return model->temporaries.at[i];
    return NULL;
}

/* Adds the references in expr, and returns the coordinates on which its value depends. */
static uint64_t visit(loom_ctx *ctx, struct model *model, size_t v, const struct typed *expr)
{
    const struct statement *statement = &model->kernel->statements[v];
    struct profile *profile = &model->profiles[v];
    if (expr->op == OP_COORDINATE)
        return coordinate_bit(expr->position);
    if (expr->op == OP_CALL && strncmp(expr->text, "fabs", strlen("fabs")) != 0)
        profile->call = expr->text;
    const struct operand *operand =
        expr->op == OP_ELEMENT ? &statement->operands[expr->operand] : NULL;
    uint64_t uses = 0;
    uint64_t scatters = 0;
    for (size_t k = 0; k < expr->n; k++) {
        const uint64_t inner = visit(ctx, model, v, expr->args[k]);
        uses |= inner;
        scatters |= operand && operand_is_opaque(operand, k) ? inner : 0;
    }
    if (!operand)
        return uses;
    const struct temporary *temporary = find_temporary(model, operand->array);
    uses |= temporary ? first_coordinates(temporary->depth) : 0;
    const bool is_sure = operand->is_read && !operand->is_conditional && !operand->is_opaque &&
                         operand->n_pieces == 1 && set_is_plain_universe(operand->pieces[0].domain);
    add_reference(ctx, profile,
                  (struct reference){operand->array, temporary, operand,
                                     usual_subscripts(ctx, model, v, operand), uses, scatters,
                                     operand->is_read, operand->is_written, is_sure});
    return uses;
}

static void describe_body(loom_ctx *ctx, struct model *model, size_t v)
{
    const struct statement *statement = &model->kernel->statements[v];
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        visit(ctx, model, v, assignment->target);
        visit(ctx, model, v, assignment->value);
        if (assignment->condition)
            visit(ctx, model, v, assignment->condition);
    }
}

bool size_is_at_most(const struct typed *size, num limit)
{
    while (size && size->op == OP_CONVERT)
        size = size->args[0];
    return size && size->op == OP_CONSTANT && size->value <= limit;
}

enum stride reference_stride(loom_ctx *ctx, const struct reference *reference, int coordinate)
{
    const struct temporary *temporary = reference->temporary;
    if (!has_coordinate(reference->uses, coordinate) || (temporary && temporary->is_tied))
        return STRIDE_NONE;
    const struct aff *subscripts = reference->subscripts;
    if (has_coordinate(reference->scatters, coordinate) || !subscripts)
        return STRIDE_FAR;
    const struct argument *array = reference->array;
    const struct var *var = var_local(ctx, (size_t)coordinate);
    for (size_t k = 0; k < array->rank; k++) {
        if (!form_involves(subscripts[k].form, var))
            continue;
        const num step = num_abs(form_coef(subscripts[k].form, var));
        if (k + 1 < array->rank)
            return k + 2 == array->rank && size_is_at_most(array->sizes[k + 1], MAX_SHORT_STRIDE)
                       ? STRIDE_SHORT
                       : STRIDE_FAR;
        if (step == 1 && !form_has_in_floor(subscripts[k].form, var))
            return STRIDE_UNIT;
        return num_less(MAX_SHORT_STRIDE, step) ? STRIDE_FAR : STRIDE_SHORT;
    }
    /* The copies of a temporary are laid out along the innermost loop. */
    return temporary ? STRIDE_UNIT : STRIDE_NONE;
}

/* How many outer band members, up to depth, just scan the first coordinates. */
static size_t plain_depth(loom_ctx *ctx, const struct access *access, size_t depth)
{
    const struct run *run = &access->run;
    size_t n = 0;
    for (size_t k = 0; k < run->n_moments && n < depth && n < run->instance.statement->n; k++) {
        if (run->moments[k].kind != MOMENT_MEMBER)
            continue;
        const struct aff value = run->moments[k].value;
        const struct aff coordinate = run->instance.coordinates[n];
        if (!aff_equal(value, coordinate) && !aff_equal(value, aff_scale(ctx, coordinate, -1)))
            break;
        n++;
    }
    return n;
}

static size_t position_of(const struct model *model, const struct statement *statement)
{
    return (size_t)(statement - model->kernel->statements);
}

static struct temporary *temporary_of(loom_ctx *ctx, const struct model *model,
                                      const struct usage *usage)
{
    if (usage->variable->origin != ORIGIN_LOCAL)
        return NULL;
    struct temporary *temporary = SCRATCH(ctx, struct temporary, 1);
    *temporary = (struct temporary){usage->variable, private_depth(ctx, usage), .is_tied = true};
    for (size_t i = 0; i < usage->accesses.n; i++) {
        const struct access *access = &usage->accesses.at[i];
        const size_t v = position_of(model, access->statement);
        temporary->depth = plain_depth(ctx, access, temporary->depth);
        if (!temporary->users.n || temporary->users.at[temporary->users.n - 1] != v)
            LIST_PUSH(ctx, temporary->users, v);
    }
    for (size_t i = 0; i < temporary->users.n; i++) {
        const size_t v = temporary->users.at[i];
        temporary->is_tied &= !(vertex_free(&model->all.vertices[v]) & ~model->profiles[v].tiny &
                                ~first_coordinates(temporary->depth));
    }
    return temporary->depth ? temporary : NULL;
}

static void tie_users(loom_ctx *ctx, struct model *model, const struct temporary *temporary)
{
    const size_t depth = temporary->depth;
    for (size_t i = 0; temporary->users.n > 1 && i < temporary->users.n; i++) {
        const struct edge tie = {temporary->users.at[i],
                                 temporary->users.at[(i + 1) % temporary->users.n], .tie = depth};
        const size_t n = model->all.vertices[tie.source].tuple->n;
        const struct aff *locals = aff_variables(ctx, LEVEL_LOCAL, n + depth);
        cluster_connect(ctx, &model->all, tie,
                        where_equal(ctx, set_universe(ctx), locals, locals + n, depth));
    }
}

static void add_dependences(loom_ctx *ctx, struct model *model, const struct usage *usage)
{
    struct temporary *temporary = temporary_of(ctx, model, usage);
    dependence_list list = {0};
    dependences_add(ctx, usage, &list);
    struct cluster own = {0};
    for (size_t i = 0; i < list.n; i++) {
        const struct dependence *dependence = &list.at[i];
        if (temporary && dependence->depth < temporary->depth)
            continue;
        /* Compilers reorder only sums of integers. */
        const struct edge edge = {
            position_of(model, dependence->source), position_of(model, dependence->sink),
            .is_reduction = dependence->is_reduction && type_is_integer(usage->variable->type),
            .cause = usage->variable->id->name};
        cluster_connect(ctx, &model->all, edge, dependence->pairs);
        if (temporary)
            cluster_connect(ctx, &own, edge, dependence->pairs);
    }
    if (!temporary)
        return;
    temporary->edges = own.edges;
    LIST_PUSH(ctx, model->temporaries, temporary);
    if (temporary->is_tied)
        tie_users(ctx, model, temporary);
}

struct model model_make(loom_ctx *ctx, const loom_kernel *kernel, struct machine machine)
{
    const size_t n = kernel->n_statements;
    struct vertex *vertices = SCRATCH(ctx, struct vertex, n);
    for (size_t v = 0; v < n; v++) {
        const struct tuple *tuple = kernel->statements[v].tuple;
        const struct set *domain = relation_find(kernel->instances, NULL, tuple);
        vertices[v] = (struct vertex){tuple, domain ? domain : set_empty(ctx), 0};
    }
    struct model model = {kernel, machine, cluster_start(ctx, vertices, n),
                          .profiles = SCRATCH(ctx, struct profile, n)};
    for (size_t v = 0; v < n; v++) {
        model.profiles[v] = (struct profile){
            .usual = conj_universe(ctx), .widest = 1, .vector_coordinate = NO_LEAD};
        describe_domain(ctx, &model.profiles[v], &vertices[v]);
    }
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    for (size_t i = 0; i < usages.n; i++)
        add_dependences(ctx, &model, &usages.at[i]);
    for (size_t v = 0; v < n; v++)
        describe_body(ctx, &model, v);
    return model;
}

void model_note(loom_ctx *ctx, struct model *model, size_t v, const char *format, ...)
{
    const struct statement *statement = &model->kernel->statements[v];
    char *text = SCRATCH(ctx, char, NOTE_BYTES);
    const int length = snprintf(text, NOTE_BYTES, "%.60s (line %u): ", tuple_name(statement->tuple),
                                statement->place.line);
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text + length, (size_t)(NOTE_BYTES - length), format, args);
    va_end(args);
    for (size_t i = 0; i < model->notes.n; i++)
        if (strcmp(model->notes.at[i], text) == 0)
            return;
    LIST_PUSH(ctx, model->notes, text);
}

const char *model_loop_name(const struct model *model, size_t v, struct row row)
{
    const int lead = row.leads[v];
    return lead == NO_LEAD ? "a loop" : model->kernel->statements[v].names[lead].iterator->name;
}
