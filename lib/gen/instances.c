#include "gen/instances.h"

#include <string.h>

#include "gen/holes.h"
#include "set/coalesce.h"
#include "set/congruence.h"
#include "set/floors.h"
#include "set/project.h"
#include "set/query.h"
#include "set/simplify.h"

enum { MAX_SHARPEN_ROUNDS = 4, LONG_DESCRIPTION = 16 };

static const struct aff *substitute_args(loom_ctx *ctx, const struct instances *instances,
                                         struct subst subst)
{
    const size_t n = instances_count_args(instances);
    struct aff *args = NULL;
    for (size_t i = 0; i < n; i++) {
        const struct aff arg = aff_substitute(ctx, instances->args[i], subst);
        if (aff_equal(arg, instances->args[i]))
            continue;
        if (!args)
            args = memcpy(STORE(ctx, struct aff, n), instances->args, n * sizeof *args);
        args[i] = arg;
    }
    return args ? args : instances->args;
}

static const struct known_floor *add_floor(loom_ctx *ctx, struct known_floor floor)
{
    return memcpy(STORE(ctx, struct known_floor, 1), &floor, sizeof floor);
}

static const struct known_floor *substitute_floors(loom_ctx *ctx, const struct known_floor *known,
                                                   struct subst subst)
{
    if (!known)
        return NULL;
    const struct known_floor next = {known->floor, aff_substitute(ctx, known->value, subst),
                                     substitute_floors(ctx, known->next, subst)};
    return aff_equal(next.value, known->value) && next.next == known->next ? known
                                                                           : add_floor(ctx, next);
}

struct instances instances_substitute(loom_ctx *ctx, struct instances instances, struct subst subst)
{
    instances.args = substitute_args(ctx, &instances, subst);
    instances.floors = substitute_floors(ctx, instances.floors, subst);
    instances.set = set_substitute(ctx, instances.set, subst);
    return instances;
}

/* Adds equality = 0, and removes a local with it if it has one. */
static void impose(loom_ctx *ctx, struct instances *instances, struct aff equality)
{
    while (equality.form->level >= LEVEL_LOCAL) {
        const struct var *floor = form_find_floor(equality.form, LEVEL_LOCAL);
        if (floor) {
            const struct aff local = aff_var(ctx, var_local(ctx, instances->n_locals++));
            *instances = instances_substitute(ctx, *instances, subst_var(floor, &local));
            instances->set = set_restrict(ctx, instances->set, floor_definition(ctx, floor, local));
            equality = aff_substitute(ctx, equality, subst_var(floor, &local));
            continue;
        }
        const struct elimination step = equality_next_step(ctx, equality, LEVEL_LOCAL);
        const struct subst subst = subst_var(step.var, &step.value);
        const struct conj **parts = SCRATCH(ctx, const struct conj *, instances->set->n);
        for (size_t i = 0; i < instances->set->n; i++)
            parts[i] = conj_eliminate(ctx, instances->set->parts[i], equality, step);
        instances->set = set_make(ctx, parts, instances->set->n);
        instances->args = substitute_args(ctx, instances, subst);
        instances->floors = substitute_floors(ctx, instances->floors, subst);
        if (step.is_solved)
            return;
        equality = aff_substitute(ctx, equality, subst);
    }
    const struct conj *stated = conj_add(ctx, conj_universe(ctx), con_eq(equality));
    instances->set =
        set_restrict(ctx, instances->set, conj_unfloor_equalities(ctx, stated, LEVEL_DIM));
}

/* Floors add locals, and other coefficients than 1 add floors. */
static int awkwardness(const struct form *form)
{
    if (form_find_floor(form, LEVEL_LOCAL))
        return 2;
    for (size_t i = form->n; i-- > 0 && form->terms[i].var->level >= LEVEL_LOCAL;)
        if (num_abs(form->terms[i].coef) == 1)
            return 0;
    return 1;
}

/* The plainest equality on locals that every part states. */
static const struct con *find_shared_equality(const struct set *set)
{
    const struct conj *first = set->n > 0 ? set->parts[0] : NULL;
    const struct con *best = NULL;
    for (size_t i = first && first->has_lattice ? first->n : 0;
         i-- > 0 && first->cons[i].aff.form->level >= LEVEL_LOCAL;) {
        const struct con *con = &first->cons[i];
        if (con->modulus != CON_EQ ||
            (best && awkwardness(con->aff.form) >= awkwardness(best->aff.form)))
            continue;
        size_t part = 1;
        while (part < set->n && conj_states(set->parts[part], *con))
            part++;
        best = part == set->n ? con : best;
    }
    return best;
}

static void solve_shared_equalities(loom_ctx *ctx, struct instances *instances)
{
    /* Naming a floor adds a local, so the locals alone do not bound the rounds. */
    for (size_t rounds = 2 * instances->n_locals + 2; rounds > 0; rounds--) {
        const struct con *equality = find_shared_equality(instances->set);
        if (!equality)
            return;
        impose(ctx, instances, equality->aff);
    }
}

struct instances instances_settle(loom_ctx *ctx, struct instances instances, struct facts domain)
{
    const struct conj *universe = conj_universe(ctx);
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    solve_shared_equalities(ctx, &instances);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, instances.set->n);
    for (size_t i = 0; i < instances.set->n; i++) {
        const struct conj *part = conj_unfloor_equalities(ctx, instances.set->parts[i], LEVEL_DIM);
        if (part->floored)
            part = conj_simplify_floors(ctx, conj_simplify(ctx, part, domain.hull), domain.hull);
        parts[i] = conj_simplify(ctx, part, part->floored ? domain.hull : universe);
    }
    instances.set = set_make(ctx, parts, instances.set->n);
    solve_shared_equalities(ctx, &instances);
    arena_release(&ctx->scratch, mark);
    return instances;
}

/* Looks harder for equalities among the congruences of settled instances. */
static struct instances sharpen(loom_ctx *ctx, struct instances instances, struct facts domain)
{
    for (int round = 0; round < MAX_SHARPEN_ROUNDS; round++) {
        const struct conj **parts = SCRATCH(ctx, const struct conj *, instances.set->n);
        bool changed = false;
        for (size_t i = 0; i < instances.set->n; i++) {
            parts[i] = conj_pin_congruences(ctx, instances.set->parts[i], domain.hull);
            changed |= parts[i] != instances.set->parts[i];
        }
        if (!changed)
            break;
        instances.set = set_make(ctx, parts, instances.set->n);
        instances = instances_settle(ctx, instances, domain);
    }
    return instances;
}

/* Projection finds the equalities among inequalities, except where it has to round: at a floor, or
 * at an inequality in which no coefficient is 1 or -1. */
static bool may_hide_equality(const struct conj *conj)
{
    for (size_t i = 0; i < conj->n; i++) {
        const struct form *form = conj->cons[i].aff.form;
        size_t k = 0;
        while (k < form->n && num_abs(form->terms[k].coef) != 1)
            k++;
        if (k == form->n && conj->cons[i].modulus == CON_GE)
            return true;
    }
    return conj->floored;
}

static void add_live(loom_ctx *ctx, instance_list *list, struct instances instances,
                     struct facts domain)
{
    instances = instances_settle(ctx, holes_take_out(ctx, instances), domain);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, instances.set->n);
    size_t n = 0;
    for (size_t i = 0; i < instances.set->n; i++) {
        const struct conj *part = instances.set->parts[i];
        if (!facts_exclude(ctx, domain, part))
            parts[n++] =
                may_hide_equality(part) ? conj_detect_equalities(ctx, part, domain.hull) : part;
    }
    if (n == 0)
        return;
    if (instances.set->n > 1 || parts[0] != instances.set->parts[0]) {
        instances.set = set_coalesce(ctx, set_make(ctx, parts, n), domain.hull);
        instances = instances_settle(ctx, instances, domain);
    }
    instances = sharpen(ctx, instances, domain);
    if (instances.set->n > 0)
        LIST_PUSH(ctx, *list, instances);
}

static struct instances fresh(loom_ctx *ctx, const struct tuple *statement, const struct set *set)
{
    struct aff *args = STORE(ctx, struct aff, statement->n);
    for (size_t i = 0; i < statement->n; i++)
        args[i] = aff_var(ctx, var_local(ctx, i));
    return (struct instances){
        .statement = statement, .set = set, .args = args, .n_locals = statement->n};
}

void instances_add(loom_ctx *ctx, instance_list *list, const struct tuple *statement,
                   const struct set *set, const struct aff *values, size_t n,
                   const struct set *region, struct facts domain)
{
    const uint32_t hidden = LEVEL_LOCAL + (uint32_t)n;
    const bool is_hiding =
        set->origin && set->hidden_level == hidden && set_level(set->origin) >= hidden;
    const size_t n_hidden = is_hiding ? set_level(set->origin) + 1 - hidden : 0;
    struct aff *all = SCRATCH(ctx, struct aff, n + n_hidden);
    for (size_t i = 0; i < n + n_hidden; i++)
        all[i] = i < n ? values[i] : aff_var(ctx, var_local(ctx, statement->n + i - n));
    set = set_substitute(ctx, is_hiding ? set->origin : set,
                         subst_levels(LEVEL_LOCAL, n + n_hidden, all));
    struct instances instances = fresh(ctx, statement, set_intersect(ctx, set, region));
    instances.n_locals += n_hidden;
    instances.has_existentials = is_hiding;
    add_live(ctx, list, instances, domain);
}

/* With the locals moved up by n, to make room for new coordinates. */
static struct instances make_room(loom_ctx *ctx, const struct instances *instances, size_t n)
{
    const struct aff *moved = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n, instances->n_locals);
    return instances_substitute(ctx, *instances,
                                subst_levels(LEVEL_LOCAL, instances->n_locals, moved));
}

struct instances instances_drop_existentials(loom_ctx *ctx, struct instances instances,
                                             struct facts domain)
{
    const size_t n = instances.statement->n;
    const struct instances moved = make_room(ctx, &instances, n);
    struct con *coordinates = SCRATCH(ctx, struct con, n);
    for (size_t i = 0; i < n; i++)
        coordinates[i] = con_eq(aff_sub(ctx, moved.args[i], aff_var(ctx, var_local(ctx, i))));
    const struct conj *definitions = conj_make(ctx, coordinates, n);
    const struct set *set = set_restrict(ctx, facts_gist(ctx, domain, moved.set), definitions);
    set = set_project(ctx, set, LEVEL_LOCAL + (uint32_t)n);
    return instances_settle(ctx, fresh(ctx, instances.statement, set), domain);
}

static struct subst to_args(const struct instances *instances)
{
    return subst_levels(LEVEL_LOCAL, instances->statement->n, instances->args);
}

/* Keeps the old description if the filter removes nothing, so that its shadows stay known. */
static void add_restricted(loom_ctx *ctx, instance_list *list, struct instances instances,
                           const struct set *filter, struct facts domain)
{
    if (filter->n == 0)
        return;
    bool removes = !set_is_plain_universe(filter);
    for (size_t k = 0; removes && k < filter->n; k++) {
        size_t i = 0;
        while (i < instances.set->n &&
               conj_implies_all(ctx, conj_intersect(ctx, instances.set->parts[i], domain.hull),
                                filter->parts[k]))
            i++;
        removes = i < instances.set->n;
    }
    if (!removes) {
        LIST_PUSH(ctx, *list, instances);
        return;
    }
    instances.set = set_intersect(ctx, instances.set, filter);
    add_live(ctx, list, instances, domain);
}

instance_list instances_filter(loom_ctx *ctx, instance_list list, const struct relation *filter,
                               struct facts domain)
{
    instance_list kept = {0};
    const struct set *on_params = relation_find(filter, NULL, NULL);
    for (size_t i = 0; i < list.n; i++) {
        const struct set *set = relation_find(filter, NULL, list.at[i].statement);
        if (set)
            add_restricted(ctx, &kept, list.at[i], set_substitute(ctx, set, to_args(&list.at[i])),
                           domain);
        else if (on_params)
            add_restricted(ctx, &kept, list.at[i], on_params, domain);
    }
    return kept;
}

instance_list instances_restrict(loom_ctx *ctx, instance_list list, const struct set *region,
                                 struct facts domain)
{
    instance_list kept = {0};
    for (size_t i = 0; i < list.n; i++)
        add_restricted(ctx, &kept, list.at[i], region, domain);
    return kept;
}

instance_list instances_trim(loom_ctx *ctx, instance_list list, struct facts domain)
{
    instance_list trimmed = {0};
    for (size_t i = 0; i < list.n; i++) {
        struct instances instances = list.at[i];
        if (instances.set->n == 1 && instances.set->parts[0]->n > LONG_DESCRIPTION)
            instances.set =
                set_from_conj(ctx, conj_drop_implied(ctx, instances.set->parts[0], domain.hull));
        LIST_PUSH(ctx, trimmed, instances);
    }
    return trimmed;
}

static size_t count_local_floors(const struct form *form)
{
    size_t n = 0;
    for (size_t i = form->floored ? form->n : 0;
         i-- > 0 && form->terms[i].var->level >= LEVEL_LOCAL;)
        n += form->terms[i].var->n_floors;
    return n;
}

static struct aff translate(loom_ctx *ctx, struct instances *instances, struct aff aff,
                            struct facts domain);

/*
 * Point loops use the floors that tile loops have fixed. Substitution changes a floor's normal
 * form past recognition, so each is looked up as the schedule has it.
 */
static struct aff translate_floor(loom_ctx *ctx, struct instances *instances,
                                  const struct var *floor, struct facts domain)
{
    for (const struct known_floor *known = instances->floors; known; known = known->next)
        if (known->floor == floor)
            return known->value;
    struct aff value =
        aff_floor(ctx, translate(ctx, instances, floor->numerator, domain), floor->divisor);
    if (value.form->floored) {
        const struct conj *hull = set_hull(ctx, instances->set, domain.hull);
        const struct aff simple =
            aff_simplify_floors(ctx, value, conj_intersect(ctx, hull, domain.hull));
        if (count_local_floors(simple.form) == 0 ||
            count_local_floors(simple.form) < count_local_floors(value.form))
            value = simple;
    }
    instances->floors = add_floor(ctx, (struct known_floor){floor, value, instances->floors});
    return value;
}

/* From the statement's coordinates to the variables of the instances. */
static struct aff translate(loom_ctx *ctx, struct instances *instances, struct aff aff,
                            struct facts domain)
{
    struct aff floors = aff_constant(ctx, 0);
    const struct form *form = aff.form;
    for (size_t i = 0; form->floored && i < form->n; i++) {
        const struct term term = form->terms[i];
        if (term.var->divisor == 0)
            continue;
        floors = aff_combine(ctx, 1, floors, term.coef,
                             translate_floor(ctx, instances, term.var, domain));
        aff = aff_without(ctx, aff, term.var);
    }
    return aff_add(ctx, aff_substitute(ctx, aff, to_args(instances)), floors);
}

static void assign_dimension(loom_ctx *ctx, struct instances *instances, struct aff value,
                             size_t depth, struct facts domain)
{
    value = translate(ctx, instances, value, domain);
    impose(ctx, instances, aff_sub(ctx, value, aff_var(ctx, var_dim(ctx, depth))));
}

static const struct function *find_function(const struct member *member,
                                            const struct tuple *statement)
{
    for (size_t i = 0; i < member->n_functions; i++)
        if (member->functions[i].in == statement)
            return &member->functions[i];
    return NULL;
}

static bool is_plain(const struct function *function)
{
    return function && function->n == 1 && set_is_plain_universe(function->pieces[0].domain);
}

bool instances_plainly_scheduled(instance_list list, const struct band *band)
{
    for (size_t member = 0; member < band->n; member++)
        for (size_t i = 0; i < list.n; i++)
            if (!is_plain(find_function(&band->members[member], list.at[i].statement)))
                return false;
    return true;
}

static _Noreturn void fail_undefined(loom_ctx *ctx, const struct tree *band, size_t member,
                                     const struct instances *instances)
{
    place_fail(ctx, band->place, "member %zu of the band is not defined on all instances of %s",
               member, tuple_name(instances->statement));
}

static void schedule_member(loom_ctx *ctx, instance_list *result, struct instances instances,
                            const struct tree *band, size_t member, size_t depth,
                            struct facts domain)
{
    const struct function *function =
        find_function(&band->band->members[member], instances.statement);
    const size_t first = result->n;
    if (is_plain(function)) {
        assign_dimension(ctx, &instances, function->pieces[0].value, depth, domain);
        LIST_PUSH(ctx, *result, instances);
        return;
    }
    const struct set *missed = facts_restrict(ctx, domain, holes_put_back(ctx, instances).set);
    for (size_t p = 0, done = first; function && p < function->n; p++) {
        const struct piece piece = function->pieces[p];
        const struct set *where = set_substitute(ctx, piece.domain, to_args(&instances));
        missed = set_subtract(ctx, missed, where);
        add_restricted(ctx, result, instances, where, domain);
        for (; done < result->n; done++)
            assign_dimension(ctx, &result->at[done], piece.value, depth, domain);
    }
    if (!set_is_empty(ctx, missed))
        fail_undefined(ctx, band, member, &instances);
}

enum { HIGHEST_RANK = 2 };

/* The number of floors in the member, as far as HIGHEST_RANK, which pieces have as well. */
static int rank_member(const struct member *member, const struct tuple *statement)
{
    const struct function *function = find_function(member, statement);
    if (!is_plain(function))
        return HIGHEST_RANK;
    const size_t floors = form_count_floors(function->pieces[0].value.form);
    return floors < HIGHEST_RANK ? (int)floors : HIGHEST_RANK;
}

instance_list instances_schedule(loom_ctx *ctx, instance_list list, const struct tree *band,
                                 size_t depth, struct facts domain)
{
    instance_list settled = {0};
    for (size_t i = 0; i < list.n; i++) {
        /* Simple members go first: what they solve, the others need no locals or floors for. */
        instance_list parts = instances_single(&list.at[i]);
        for (int rank = 0; rank <= HIGHEST_RANK; rank++) {
            for (size_t member = 0; member < band->band->n; member++) {
                if (rank_member(&band->band->members[member], list.at[i].statement) != rank)
                    continue;
                instance_list next = {0};
                for (size_t k = 0; k < parts.n; k++)
                    schedule_member(ctx, &next, parts.at[k], band, member, depth + member, domain);
                parts = next;
            }
        }
        for (size_t k = 0; k < parts.n; k++) {
            const struct instances part =
                sharpen(ctx, instances_settle(ctx, parts.at[k], domain), domain);
            if (part.set->n > 0)
                LIST_PUSH(ctx, settled, part);
        }
    }
    return settled;
}

/* The schedule points of the images of instances, with the images' coordinates as locals. */
static const struct set *image(loom_ctx *ctx, const struct instances *instances,
                               const struct relation_part *part)
{
    const size_t n_in = part->in->n;
    const size_t n_out = part->out->n;
    const uint32_t old_locals = LEVEL_LOCAL + (uint32_t)n_out;
    const struct instances exact = holes_put_back(ctx, *instances);
    const struct instances moved = make_room(ctx, &exact, n_out);
    struct aff *values = SCRATCH(ctx, struct aff, n_in + n_out);
    for (size_t i = 0; i < n_in + n_out; i++)
        values[i] = i < n_in ? moved.args[i] : aff_var(ctx, var_local(ctx, i - n_in));
    const struct set *pairs =
        set_substitute(ctx, part->set, subst_levels(LEVEL_LOCAL, n_in + n_out, values));
    return set_project(ctx, set_intersect(ctx, moved.set, pairs), old_locals);
}

instance_list instances_expand(loom_ctx *ctx, instance_list list, const struct relation *expansion,
                               struct facts domain)
{
    part_list images = {0};
    for (size_t p = 0; p < expansion->n; p++) {
        const struct relation_part *part = &expansion->parts[p];
        for (size_t i = 0; i < list.n; i++)
            if (list.at[i].statement == part->in)
                LIST_PUSH(ctx, images, {NULL, part->out, image(ctx, &list.at[i], part)});
    }
    const struct relation *united = relation_make(ctx, images.at, images.n, (struct params){0});
    instance_list expanded = {0};
    for (size_t p = 0; p < united->n; p++)
        add_live(ctx, &expanded, fresh(ctx, united->parts[p].out, united->parts[p].set), domain);
    return expanded;
}

const struct set *instances_points(loom_ctx *ctx, instance_list list, struct facts domain)
{
    const struct set *points = set_empty(ctx);
    for (size_t i = 0; i < list.n && !set_is_plain_universe(points); i++) {
        const struct set *own = set_project(ctx, holes_put_back(ctx, list.at[i]).set, LEVEL_LOCAL);
        points = facts_gist(ctx, domain, set_union(ctx, points, own));
    }
    return points;
}

bool instances_fixed_at(const struct instances *instances, size_t depth, num *value)
{
    for (size_t p = 0; p < instances->set->n; p++) {
        const struct conj *part = instances->set->parts[p];
        const struct con *con = conj_lattice_at(part, LEVEL_DIM + (uint32_t)depth);
        if (!con || con->modulus != CON_EQ || con->aff.form->n != 1 ||
            (p > 0 && *value != -con->aff.constant))
            return false;
        *value = -con->aff.constant;
    }
    return instances->set->n > 0;
}

bool instances_involve(const struct instances *instances, const struct var *var)
{
    for (size_t i = 0; i < instances_count_args(instances); i++)
        if (form_involves(instances->args[i].form, var))
            return true;
    return set_involves(instances->set, var);
}

const struct set *instances_shadow(loom_ctx *ctx, instance_list list, size_t depth,
                                   struct facts domain)
{
    conj_list shadows = {0};
    for (size_t i = 0; i < list.n; i++) {
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *shadow =
                conj_shadow(ctx, list.at[i].set->parts[p], LEVEL_DIM + (uint32_t)depth);
            LIST_PUSH(ctx, shadows, facts_gist_conj(ctx, domain, shadow));
        }
    }
    return set_make(ctx, shadows.at, shadows.n);
}
