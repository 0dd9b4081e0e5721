/* From a stage to a launch: its grid, and what each thread does at one point of that. */
#include "analysis/plan_expr.h"
#include "ast/ranges.h"
#include "gen/known.h"
#include "map/assembly.h"
#include "set/coalesce.h"
#include "set/query.h"

const struct set *stage_where(loom_ctx *ctx, const struct stage *stage)
{
    const struct set *where = set_empty(ctx);
    for (size_t i = 0; i < stage->strands.n; i++)
        where = set_union(ctx, where, strand_values(ctx, &stage->strands.at[i], (struct affs){0}));
    return set_simplify(ctx, where);
}

static void add_phases(struct assembly *a, strand_list strands, size_t position)
{
    loom_ctx *ctx = a->ctx;
    if (position < strands.at[0].order.n && strands_are_sequenced(strands, position)) {
        while (strands.n > 0)
            add_phases(a, strands_take_first(ctx, &strands, position), position + 1);
        return;
    }
    struct phase phase = {.long_loop = NO_LOOP};
    for (size_t i = 0; i < strands.n; i++) {
        LIST_PUSH(ctx, phase.strands, strands.at[i]);
        phase.strands.at[i].order = affs_from(strands.at[i].order, position);
    }
    const struct strand *lead = strands_deepest(phase.strands);
    for (size_t k = 0; !strands_are_sequenced(phase.strands, k); k++)
        if (strand_extent(ctx, lead, affs_join(ctx, lead->axes, (struct affs){k, lead->order.at}),
                          lead->order.at[k]) > SHORT_EXTENT)
            phase.long_loop = k;
    LIST_PUSH(ctx, a->phases, phase);
}

/* Tells the scope what values the number can take, and returns a type for them. */
static enum scalar_type declare(const struct assembly *a, struct scope *scope, struct aff number,
                                const struct set *values, struct aff value)
{
    loom_ctx *ctx = a->ctx;
    const int width = ctx->options.parameter_width;
    const struct params params = a->kernel->signature.params;
    const num most = num_from_int(ctx, INT64_MAX >> (WIDE_BITS - width));
    const struct conj *types = conj_universe(ctx);
    for (size_t i = 0; i < params.n; i++) {
        const struct aff argument = aff_var(ctx, params.vars[i]);
        types = conj_add(ctx, types, con_ge(aff_shift(ctx, aff_shift(ctx, argument, most), 1)));
        types = conj_add(ctx, types, con_ge(aff_shift(ctx, aff_neg(argument), most)));
    }
    struct con bounds[2];
    int64_t ends[2] = {0, 0};
    for (size_t side = 0; side < 2; side++) {
        num least = 0;
        for (size_t i = 0; i < values->n; i++) {
            num own = 0;
            const enum extent extent =
                conj_rational_minimum(ctx, conj_intersect(ctx, values->parts[i], types),
                                      side ? aff_neg(value) : value, &own);
            if (extent == EXTENT_UNBOUNDED)
                place_fail(ctx, a->whole.at[0].statement->place,
                           "a loop has no bound, so the function would never return");
            least = extent == EXTENT_FINITE ? num_min(least, own) : least;
        }
        if (!num_to_int(side ? -least : least, &ends[side]))
            ctx_fail(ctx, loom_error_overflow, "the loops of the kernel may overflow 64 bits");
        bounds[side] = con_ge(aff_shift(ctx, side ? aff_neg(number) : number, -least));
    }
    known_add_context(ctx, scope, set_from_conj(ctx, conj_make(ctx, bounds, 2)));
    scope->params = params_add_aff(ctx, scope->params, number);
    return width <= NARROW_BITS && ends[0] >= INT32_MIN && ends[1] <= INT32_MAX ? TYPE_INT
                                                                                : TYPE_LONG;
}

static piece_list in_tiles(loom_ctx *ctx, piece_list ends, num size)
{
    piece_list tiles = {0};
    for (size_t i = 0; i < ends.n; i++)
        LIST_PUSH(ctx, tiles,
                  (struct piece){ends.at[i].domain, aff_floor(ctx, ends.at[i].value, size)});
    return tiles;
}

static int tile_size(const struct tiling *tiling)
{
    return tiling->threads * tiling->points;
}

/* Tiles start at multiples of their size, so that rows are fetched in aligned pieces. */
static void make_grid(struct assembly *a, struct launch *launch, struct scope *scope,
                      const struct conj **context)
{
    loom_ctx *ctx = a->ctx;
    const struct set *values = set_empty(ctx);
    for (size_t i = 0; i < a->whole.n; i++)
        values = set_union(ctx, values, strand_image(ctx, &a->whole.at[i], a->whole.at[i].axes));
    struct section box;
    if (!section_around(ctx, values, a->n_axes, set_universe(ctx), &box))
        place_fail(ctx, a->whole.at[0].statement->place,
                   "a loop has no bound, so the function would never return");
    struct grid_axis *axes = STORE(ctx, struct grid_axis, a->n_axes);
    for (size_t k = 0; k < a->n_axes; k++) {
        struct tiling *tiling = &a->tilings[k];
        const num size = num_from_int(ctx, launch->is_cooperative ? tile_size(tiling) : 1);
        const struct axis tiles = {in_tiles(ctx, box.axes[k].low, size),
                                   in_tiles(ctx, box.axes[k].high, size), 1};
        tiling->tile = names_add_number(ctx, &a->names, tiling->name, size > 1 ? "_tile" : "");
        axes[k] = (struct grid_axis){name_of_number(ctx, tiling->tile),
                                     declare(a, scope, tiling->tile, values,
                                             aff_floor(ctx, aff_var(ctx, var_local(ctx, k)), size)),
                                     plan_function(ctx, scope, tiles.low),
                                     plan_function(ctx, scope, axis_count(ctx, &tiles, 1)),
                                     plan_function(ctx, scope, axis_end(ctx, &tiles))};
        if (tiles.low.n == 1)
            *context =
                conj_add(ctx, *context, con_ge(aff_sub(ctx, tiling->tile, tiles.low.at[0].value)));
        if (tiles.high.n == 1)
            *context =
                conj_add(ctx, *context, con_ge(aff_sub(ctx, tiles.high.at[0].value, tiling->tile)));
        const char *line =
            text_format(ctx, "%s runs along %c, with %d threads in a group", tiling->name,
                        "xyz"[k < GRID_AXES ? k : GRID_AXES - 1], tiling -> threads);
        assembly_note(a, tiling->points > 1
                             ? text_format(ctx, "%s and %d points for each", line, tiling->points)
                             : line);
    }
    for (size_t k = 0; launch->is_cooperative && k < a->n_axes && k < GRID_AXES; k++)
        launch->starts[k] = names_add(ctx, &a->names, (const char *[]){"x", "y", "z"}[k], "_start");
    launch->n_axes = a->n_axes;
    launch->axes = axes;
}

static void number_threads(struct assembly *a)
{
    int used = a->parts_first ? a->parts : 1;
    for (size_t k = 0; k < a->n_axes; k++) {
        struct tiling *tiling = &a->tilings[k];
        tiling->thread = assembly_digit(a, used, tiling->threads, tiling->name);
        tiling->point =
            tiling->points > 1 ? names_add(a->ctx, &a->names, tiling->name, "_point") : NULL;
        used *= tiling->threads;
    }
    a->part = assembly_digit(a, a->parts_first ? 1 : used, a->parts, "part");
}

static void keep_tile(const struct assembly *a, struct strand *strand, bool is_cooperative)
{
    for (size_t k = 0; k < a->n_axes; k++) {
        const int size = is_cooperative ? tile_size(&a->tilings[k]) : 1;
        strand->domain =
            where_within(a->ctx, strand->domain, strand->axes.at[k],
                         aff_scale(a->ctx, a->tilings[k].tile, num_from_int(a->ctx, size)), size);
    }
}

/* Along x, neighbouring threads take neighbouring points. Elsewhere a thread's points are adjacent.
 */
static void keep_thread(struct assembly *a, struct strand *strand)
{
    loom_ctx *ctx = a->ctx;
    LIST(struct point_loop) loops = {0};
    for (size_t k = 0; k < a->n_axes; k++) {
        const struct tiling *tiling = &a->tilings[k];
        struct aff inside = tiling->thread;
        if (tiling->point) {
            LIST_PUSH(ctx, loops,
                      (struct point_loop){tiling->point, tiling->points, strand_rank(strand)});
            const struct aff point = assembly_widen(a, strand);
            strand->domain =
                where_within(ctx, strand->domain, point, aff_constant(ctx, 0), tiling->points);
            inside = k == 0 ? aff_combine(ctx, 1, inside, num_from_int(ctx, tiling->threads), point)
                            : aff_combine(ctx, num_from_int(ctx, tiling->points), inside, 1, point);
        }
        strand->domain = where_within(
            ctx, strand->domain, strand->axes.at[k],
            aff_combine(ctx, num_from_int(ctx, tile_size(tiling)), tiling->tile, 1, inside), 1);
    }
    strand->n_points = loops.n;
    strand->points = loops.at;
}

/* Where a thread has all points of its block, and of the strip, they need no tests. May be NULL. */
static const struct fast_path *find_fast_path(const struct assembly *a, strand_list strands,
                                              size_t n_outer, size_t position)
{
    loom_ctx *ctx = a->ctx;
    const size_t n_points = strands.at[0].n_points;
    const size_t n = n_points + (n_outer > 0);
    const struct set *values = set_empty(ctx);
    for (size_t i = 0; n > 0 && i < strands.n; i++) {
        const struct strand *strand = &strands.at[i];
        struct affs own = {n_outer, strand->order.at};
        for (size_t k = 0; k < n; k++)
            own = affs_add(ctx, own,
                           k < n_points ? aff_var(ctx, var_local(ctx, strand->points[k].coordinate))
                                        : strand->order.at[n_outer]);
        values = set_union(ctx, values, strand_values(ctx, strand, own));
    }
    const struct conj *hull = set_hull(ctx, values, conj_universe(ctx));
    const struct conj *condition = conj_universe(ctx);
    bool saves_tests = false;
    for (size_t i = 0; i < hull->n; i++) {
        struct aff worst = hull->cons[i].aff;
        for (size_t k = 0; k < n; k++) {
            const struct var *var = var_local(ctx, n_outer + k);
            const int64_t last = (k < n_points ? strands.at[0].points[k].count : a->strip) - 1;
            const struct aff end =
                aff_constant(ctx, form_coef(worst.form, var) < 0 ? num_from_int(ctx, last) : 0);
            worst = aff_substitute(ctx, worst, subst_var(var, &end));
        }
        if (hull->cons[i].modulus != CON_GE || aff_is_constant(worst))
            continue;
        condition = conj_add(ctx, condition, con_ge(worst));
        saves_tests |= !aff_equal(worst, hull->cons[i].aff);
    }
    const struct fast_path fast_path = {position, n_outer, condition};
    return !saves_tests || condition->is_false ? NULL
                                               : store_copy(ctx, &fast_path, sizeof fast_path);
}

static void add_all(struct assembly *a, struct affs prefix, strand_list strands,
                    const struct fast_path *fast_path)
{
    for (size_t i = 0; i < strands.n; i++) {
        strands.at[i].fast_path = fast_path;
        assembly_add(a, prefix, strands.at[i]);
    }
}

/* Registers are loaded and stored around the loops over strips, or else between the barriers. */
static void add_group_phase(struct assembly *a, struct phase phase, struct affs prefix)
{
    enum { LOADS, WORK, STORES };
    loom_ctx *ctx = a->ctx;
    const bool splits = a->parts > 1 && reduction_can_split(a, &phase);
    const strand_list untiled = phase.strands;
    phase.strands = (strand_list){0};
    for (size_t i = 0; i < untiled.n; i++) {
        LIST_PUSH(ctx, phase.strands, untiled.at[i]);
        keep_tile(a, &phase.strands.at[i], true);
    }
    strand_list helpers = {0};
    const size_t n_outer = a->parts > 1 ? 0 : shared_stage(a, &phase, untiled, &helpers);
    for (size_t i = 0; i < phase.strands.n; i++) {
        struct strand *strand = &phase.strands.at[i];
        keep_thread(a, strand);
        registers_expand_locals(a, strand);
        if (!splits)
            strand->domain = where_within(ctx, strand->domain, a->part, aff_constant(ctx, 0), 1);
    }
    if (splits) {
        reduction_split(a, phase.strands.at[0], phase.long_loop, prefix);
        return;
    }
    strand_list loads = {0};
    strand_list stores = {0};
    registers_promote(a, &phase, &loads, &stores);
    const struct affs around = n_outer ? prefix : affs_add_int(ctx, prefix, SLOT_WORK);
    const struct affs work = affs_add_int(ctx, around, WORK);
    const struct fast_path *fast_path =
        find_fast_path(a, phase.strands, n_outer, n_outer ? work.n + n_outer + 1 : around.n);
    for (size_t i = 0; n_outer > 0 && i < phase.strands.n; i++) {
        const struct affs order = phase.strands.at[i].order;
        phase.strands.at[i].order =
            affs_join(ctx, affs_add_int(ctx, (struct affs){n_outer, order.at}, SLOT_WORK),
                      affs_from(order, n_outer));
    }
    add_all(a, n_outer ? work : prefix, helpers, NULL);
    add_all(a, affs_add_int(ctx, around, LOADS), loads, n_outer ? NULL : fast_path);
    add_all(a, work, phase.strands, fast_path);
    add_all(a, affs_add_int(ctx, around, STORES), stores, n_outer ? NULL : fast_path);
}

static void add_statements(struct assembly *a, bool is_cooperative)
{
    if (is_cooperative)
        number_threads(a);
    for (size_t i = 0; is_cooperative && i < a->phases.n; i++)
        add_group_phase(a, a->phases.at[i], affs_add_int(a->ctx, (struct affs){0}, (int64_t)i));
    for (size_t i = 0; !is_cooperative && i < a->whole.n; i++) {
        struct strand strand = a->whole.at[i];
        keep_tile(a, &strand, false);
        registers_expand_locals(a, &strand);
        LIST_PUSH(a->ctx, a->out, strand);
    }
}

/* A sum that may be reordered has no one right result, so its products need not be rounded. */
static struct strand with_contraction(loom_ctx *ctx, const loom_kernel *kernel,
                                      struct strand strand)
{
    struct statement statement = *strand.statement;
    statement.may_contract =
        kernel->reassociates && statement.n_assignments == 1 &&
        reductions_of(ctx, kernel, &statement)[statement.assignments->target->operand] ==
            REDUCTION_SUM;
    strand.statement = store_copy(ctx, &statement, sizeof statement);
    return strand;
}

static const char *heading(loom_ctx *ctx, const struct stage *stage)
{
    const char *text = "";
    for (size_t i = 0; i < stage->strands.n; i++)
        text = text_format(ctx, "%s%s%s", text, i ? ", " : "",
                           tuple_name(stage->strands.at[i].statement->tuple));
    for (size_t k = 0, n = 0; k < stage->place.n; k++)
        if (!aff_is_constant(stage->place.at[k]))
            text = text_format(ctx, "%s%s%s", text, n++ ? ", " : "; the host loops over ",
                               name_of_number(ctx, stage->place.at[k])->name);
    return text_format(ctx, "%s\n", text);
}

struct launch launch_make(loom_ctx *ctx, const struct partition *partition,
                          const struct stage *stage, struct bindings bindings, bool *is_in_loops)
{
    const loom_kernel *kernel = &partition->kernel;
    struct assembly a = {ctx, kernel, partition->is_buffer,
                         names_of_host(ctx, kernel, stage->place), .notes = heading(ctx, stage)};
    for (size_t i = 0; i < stage->strands.n; i++)
        LIST_PUSH(ctx, a.whole, with_contraction(ctx, kernel, stage->strands.at[i]));
    axes_arrange(&a, bindings.traits.folds_axes ? SIZE_MAX : GRID_AXES);
    struct launch launch = {0};
    if (!bindings.traits.is_serial) {
        launch.is_cooperative = bindings.traits.has_groups && kernel->device.optimizes;
        a.whole = strands_tidy(ctx, a.whole);
        add_phases(&a, a.whole, 0);
        (launch.is_cooperative ? sizes_for_groups : sizes_for_threads)(&a);
    }
    for (size_t k = 0; k < GRID_AXES; k++)
        launch.group_size[k] = launch.is_cooperative ? (k ? 1 : a.group_threads)
                               : k < a.n_axes        ? a.tilings[k].threads
                                                     : 1;
    if (bindings.traits.is_serial)
        assembly_note(&a, "one thread runs it, since its schedule is too intricate to map");
    else if (a.n_axes == 0 && a.parts == 1)
        assembly_note(&a, "one thread runs it, since its dependences leave no axis");

    const struct set *where = stage_where(ctx, stage);
    const struct conj *context = set_hull(ctx, where, conj_universe(ctx));
    struct scope scope = {.generated.hull = context, .params = kernel->signature.params};
    known_add_context(ctx, &scope, set_from_conj(ctx, context));
    for (size_t k = 0; k < stage->place.n; k++) {
        const struct aff number = stage->place.at[k];
        loom_id *name = aff_is_constant(number) ? NULL : name_of_number(ctx, number);
        if (name)
            LIST_PUSH(
                ctx, bindings.all,
                (struct input){name, declare(&a, &scope, number, where, number),
                               .value = plan_keep(ctx, loom_ast_expr_from_id(loom_id_copy(name)))});
    }
    make_grid(&a, &launch, &scope, &context);
    add_statements(&a, launch.is_cooperative);
    for (size_t i = 0; i < a.digits.n; i++)
        context = where_within(ctx, set_from_conj(ctx, context),
                               aff_var(ctx, param_var(ctx, a.digits.at[i].name)),
                               aff_constant(ctx, 0), a.digits.at[i].modulus)
                      ->parts[0];
    for (size_t i = 0; bindings.traits.has_flat_buffers && i < a.out.n; i++) {
        inputs_flatten(&a, &bindings, &a.out.at[i]);
        portable_bodies(ctx, kernel, &a.out.at[i]);
    }
    /* The generator's iterators avoid the names of parameters. */
    for (size_t i = 0; i < a.names.all.n; i++)
        param_var(ctx, a.names.all.at[i].id);
    launch.body = strands_generate(ctx, a.out, scope, context);
    launch.n_digits = a.digits.n;
    launch.digits = a.digits.at;
    launch.n_variables = a.variables.n;
    launch.variables = a.variables.at;
    launch.notes = a.notes;
    inputs_choose(&a, &bindings, &launch, is_in_loops);
    return launch;
}
