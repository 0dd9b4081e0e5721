/* Five callbacks, ids that share a name, annotations with destructors, edits and printing hooks. */
#include "client.h"

enum { N_STATEMENTS = 2, TILE = 3 };

struct statement {
    const char *array, *access;
    isl_id *id;
};

struct program {
    struct statement statements[N_STATEMENTS];
    int open_loops, open_marks, live_annotations;
};

/* What an annotation points to. */
struct note {
    struct program *program;
    const struct statement *statement;
    isl_id_to_ast_expr *accesses;
    isl_ast_node *kernel;
};

static void free_note(void *data)
{
    struct note *note = data;
    note->program->live_annotations--;
    isl_id_to_ast_expr_free(note->accesses);
    isl_ast_node_free(note->kernel);
    free(note);
}

static isl_id *annotation(isl_ctx *ctx, struct note contents)
{
    struct note *note = isl_alloc_type(ctx, struct note);
    *note = contents;
    note->program->live_annotations++;
    return isl_id_set_free_user(isl_id_alloc(ctx, "note", note), free_note);
}

static const struct note *note_of(isl_ast_node *node)
{
    isl_id *id = isl_ast_node_get_annotation(node);
    const struct note *note = isl_id_get_user(id);
    isl_id_free(id);
    REQUIRE(note != NULL);
    return note;
}

/* Adds an offset to the first index, as PPCG does when it linearises an access. */
static isl_ast_expr *shift_access(isl_ast_expr *access)
{
    isl_val *three = isl_val_int_from_si(isl_ast_expr_get_ctx(access), 3);
    isl_ast_expr *index = isl_ast_expr_get_op_arg(access, 1);
    index = isl_ast_expr_mul(isl_ast_expr_add(index, isl_ast_expr_from_val(isl_val_copy(three))),
                             isl_ast_expr_from_val(three));
    return isl_ast_expr_set_op_arg(access, 1, index);
}

static isl_ast_node *at_domain(isl_ast_node *node, isl_ast_build *build, void *program)
{
    isl_ctx *ctx = isl_ast_node_get_ctx(node);
    isl_ast_expr *call = isl_ast_node_user_get_expr(node);
    isl_ast_expr *function = isl_ast_expr_get_op_arg(call, 0);
    isl_id *id = isl_ast_expr_get_id(function);
    const struct statement *statement = isl_id_get_user(id);
    REQUIRE(id == statement->id);
    isl_ast_expr_free(function);
    isl_ast_expr_free(call);

    isl_pw_multi_aff *access = isl_pw_multi_aff_read_from_str(ctx, statement->access);
    access = isl_pw_multi_aff_set_tuple_id(access, isl_dim_in, id);
    access = isl_pw_multi_aff_pullback_pw_multi_aff(access, instance_at(build));
    isl_id_to_ast_expr *accesses =
        isl_id_to_ast_expr_set(isl_id_to_ast_expr_alloc(ctx, 1), isl_id_alloc(ctx, "ref", NULL),
                               shift_access(isl_ast_build_access_from_pw_multi_aff(build, access)));
    return isl_ast_node_set_annotation(
        node, annotation(ctx, (struct note){program, statement, .accesses = accesses}));
}

static isl_id *before_for(isl_ast_build *build, void *data)
{
    struct program *program = data;
    program->open_loops++;
    return annotation(isl_ast_build_get_ctx(build), (struct note){.program = program});
}

static isl_ast_node *after_for(isl_ast_node *node, isl_ast_build *build, void *data)
{
    struct program *program = data;
    isl_space *space = isl_ast_build_get_schedule_space(build);
    REQUIRE(isl_space_dim(space, isl_dim_set) == program->open_loops--);
    isl_id *last = isl_space_get_dim_id(space, isl_dim_set, (unsigned)program->open_loops);
    isl_ast_expr *iterator = isl_ast_node_for_get_iterator(node);
    isl_id *id = isl_ast_expr_get_id(iterator);
    REQUIRE(id == last && isl_id_get_user(id) == program && note_of(node)->program == program);
    isl_id_free(id);
    isl_id_free(last);
    isl_ast_expr_free(iterator);
    isl_space_free(space);
    return node;
}

static isl_stat before_mark(isl_id *mark, isl_ast_build *build, void *data)
{
    struct program *program = data;
    REQUIRE(build && isl_id_get_user(mark) == program);
    program->open_marks++;
    return isl_stat_ok;
}

/* The subtree becomes a kernel, and a launch stands in its place. */
static isl_ast_node *after_mark(isl_ast_node *node, isl_ast_build *build, void *data)
{
    struct program *program = data;
    isl_ctx *ctx = isl_ast_build_get_ctx(build);
    isl_id *note =
        annotation(ctx, (struct note){program, .kernel = isl_ast_node_mark_get_node(node)});
    isl_ast_expr *launch = isl_ast_expr_call(isl_ast_expr_from_id(isl_ast_node_mark_get_id(node)),
                                             isl_ast_expr_list_alloc(ctx, 0));
    program->open_marks--;
    isl_ast_node_free(node);
    return isl_ast_node_set_annotation(isl_ast_node_alloc_user(launch), note);
}

static isl_printer *print_user(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                               void *user)
{
    const struct note *note = note_of(node);
    (void)user;
    if (note->kernel) {
        p = isl_printer_print_str(isl_ast_node_print_macros(note->kernel, p), "{\n");
        return isl_printer_print_str(isl_ast_node_print(note->kernel, p, options), "}\n");
    }
    isl_ast_print_options_free(options);
    isl_ast_expr *body = isl_ast_expr_from_id(isl_id_alloc(isl_printer_get_ctx(p), "ref", NULL));
    body = isl_ast_expr_substitute_ids(body, isl_id_to_ast_expr_copy(note->accesses));
    return print_trace(isl_ast_expr_print_macros(body, p), note->statement->array, body, 1);
}

static isl_printer *print_for(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                              void *user)
{
    REQUIRE(note_of(node)->program == user);
    return isl_ast_node_for_print(node, isl_printer_print_str(p, "/* hooked */\n"), options);
}

static isl_schedule *make_schedule(isl_ctx *ctx, struct program *program)
{
    static const char *const domains[] = {"[n, m] -> { [i, j] : 0 <= i < n and 0 <= j <= i + m }",
                                          "[n, m] -> { [i, j] : m <= i < n and i - 4 < j < n }"};
    isl_union_set *domain = isl_union_set_empty_ctx(ctx);
    isl_union_map *order = isl_union_map_empty_ctx(ctx);
    for (int k = 0; k < N_STATEMENTS; k++) {
        isl_id *id = isl_id_alloc(ctx, "read", &program->statements[k]);
        isl_set *set =
            isl_set_set_tuple_id(isl_set_read_from_str(ctx, domains[k]), isl_id_copy(id));
        isl_map *map =
            isl_map_read_from_str(ctx, k ? "{ [i, j] -> [i, 2j + 1] }" : "{ [i, j] -> [i, 2j] }");
        domain = isl_union_set_add_set(domain, set);
        order =
            isl_union_map_add_map(order, isl_map_set_tuple_id(map, isl_dim_in, isl_id_copy(id)));
        program->statements[k].id = id;
    }
    isl_schedule_node *node = isl_schedule_node_child(isl_schedule_node_from_domain(domain), 0);
    node = isl_schedule_node_insert_partial_schedule(node,
                                                     isl_multi_union_pw_aff_from_union_map(order));
    isl_multi_val *sizes = isl_multi_val_zero(isl_schedule_node_band_get_space(node));
    sizes = isl_multi_val_add_val(sizes, isl_val_int_from_si(ctx, TILE));
    node = isl_schedule_node_child(isl_schedule_node_band_tile(node, sizes), 0);
    node = isl_schedule_node_insert_mark(node, isl_id_alloc(ctx, "kernel", program));
    isl_schedule *schedule = isl_schedule_node_get_schedule(node);
    isl_schedule_node_free(node);
    return schedule;
}

void act_as_ppcg(isl_ctx *ctx)
{
    struct program program = {
        .statements = {
            {"A", "[m] -> { [i, j] -> A[i + m, floor((j - 5) / 2)] }", NULL},
            {"B", "{ [i, j] -> B[(i + j) mod 3, j] : j > 1; [i, j] -> B[i, -j] : j <= 1 }", NULL}}};
    isl_id_list *iterators = isl_id_list_alloc(ctx, 0);
    for (char name[] = "t0"; name[1] < '4'; name[1]++)
        iterators = isl_id_list_add(iterators, isl_id_alloc(ctx, name, &program));
    isl_options_set_ast_build_detect_min_max(ctx, 1);
    isl_options_set_ast_print_macro_once(ctx, 1);
    isl_options_set_ast_iterator_type(ctx, "long");

    isl_ast_build *build = isl_ast_build_set_iterators(isl_ast_build_alloc(ctx), iterators);
    build = isl_ast_build_set_at_each_domain(build, at_domain, &program);
    build = isl_ast_build_set_before_each_for(build, before_for, &program);
    build = isl_ast_build_set_after_each_for(build, after_for, &program);
    build = isl_ast_build_set_before_each_mark(build, before_mark, &program);
    build = isl_ast_build_set_after_each_mark(build, after_mark, &program);
    isl_ast_node *tree = isl_ast_build_node_from_schedule(build, make_schedule(ctx, &program));
    REQUIRE(tree && program.open_loops == 0 && program.open_marks == 0);

    isl_printer *p = isl_ast_op_type_set_print_name(c_printer(ctx), isl_ast_op_min, "own_min");
    p = isl_ast_op_type_set_print_name(p, isl_ast_op_fdiv_q, "own_floor");
    isl_ast_print_options *options = isl_ast_print_options_alloc(ctx);
    options = isl_ast_print_options_set_print_user(options, print_user, NULL);
    options = isl_ast_print_options_set_print_for(options, print_for, &program);
    isl_printer_free(isl_ast_node_print(tree, isl_ast_node_print_macros(tree, p), options));

    /* The build is still alive, and must hold nothing back. */
    REQUIRE(program.live_annotations > 0);
    isl_ast_node_free(tree);
    REQUIRE(program.live_annotations == 0);
    isl_ast_build_free(build);
    for (int k = 0; k < N_STATEMENTS; k++)
        isl_id_free(program.statements[k].id);
}
