/* Expressions, lists, tables, printing and options, where the text must be the same as isl's. */
#include "client.h"

static void show(char *text)
{
    REQUIRE(text != NULL);
    puts(text);
    free(text);
}

static isl_ast_expr *number(isl_ctx *ctx, long value)
{
    return isl_ast_expr_from_val(isl_val_int_from_si(ctx, value));
}

static isl_ast_expr *name(isl_ctx *ctx, const char *text)
{
    return isl_ast_expr_from_id(isl_id_alloc(ctx, text, NULL));
}

/* Takes expr. */
static void show_expr(isl_ast_expr *expr)
{
    show(isl_ast_expr_to_C_str(expr));
    show(isl_ast_expr_to_str(expr));
    isl_ast_expr_free(expr);
}

static void use_expressions(isl_ctx *ctx)
{
    isl_ast_expr *(*const operators[])(isl_ast_expr *, isl_ast_expr *) = {
        isl_ast_expr_add, isl_ast_expr_sub,      isl_ast_expr_mul,    isl_ast_expr_div,
        isl_ast_expr_and, isl_ast_expr_and_then, isl_ast_expr_pdiv_q, isl_ast_expr_pdiv_r,
        isl_ast_expr_or,  isl_ast_expr_or_else,  isl_ast_expr_le,     isl_ast_expr_lt,
        isl_ast_expr_ge,  isl_ast_expr_gt,       isl_ast_expr_eq};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        isl_ast_expr *inner = operators[i](name(ctx, "blockIdx.x"), number(ctx, -3));
        show_expr(
            isl_ast_expr_mul(isl_ast_expr_copy(inner), isl_ast_expr_neg(isl_ast_expr_copy(inner))));
        show_expr(isl_ast_expr_sub(isl_ast_expr_copy(inner), inner));
    }
    show_expr(isl_ast_expr_from_val(isl_val_read_from_str(ctx, "-123456789012345678901234567890")));
    show_expr(isl_ast_expr_address_of(
        isl_ast_expr_access(name(ctx, "A"), isl_ast_expr_to_list(name(ctx, "i")))));

    isl_ast_expr *sum = isl_ast_expr_add(name(ctx, "a"), number(ctx, 1));
    isl_ast_expr *edited = isl_ast_expr_set_op_arg(isl_ast_expr_copy(sum), 1, number(ctx, 2));
    isl_ast_expr *restored = isl_ast_expr_set_op_arg(isl_ast_expr_copy(edited), 1, number(ctx, 1));
    printf("%d %d\n", isl_ast_expr_is_equal(sum, edited), isl_ast_expr_is_equal(sum, restored));
    show_expr(sum);
    show_expr(edited);
    show_expr(restored);
}

static long value_of(isl_ast_expr *expr)
{
    isl_val *val = isl_ast_expr_get_val(expr);
    const long value = isl_val_get_num_si(val);
    isl_val_free(val);
    return value;
}

static int compare(isl_ast_expr *a, isl_ast_expr *b, void *user)
{
    (void)user;
    return (int)(value_of(a) - value_of(b));
}

/* Cycles of three, each of which follows the one with larger numbers. */
static isl_bool follows(isl_ast_expr *a, isl_ast_expr *b, void *user)
{
    const long from = value_of(a), to = value_of(b);
    (void)user;
    return isl_bool_ok(to == from + 1 || (from % 3 == 2 && to == from - 2));
}

static isl_ast_expr_list *show_list(isl_ast_expr_list *list)
{
    show(isl_ast_expr_list_to_str(list));
    return list;
}

static isl_stat show_component(isl_ast_expr_list *list, void *user)
{
    (void)user;
    isl_ast_expr_list_free(show_list(list));
    return isl_stat_ok;
}

static isl_ast_expr *negate(isl_ast_expr *expr, void *user)
{
    (void)user;
    return isl_ast_expr_neg(expr);
}

static isl_bool is_below(isl_ast_expr *expr, void *limit)
{
    return isl_bool_ok(value_of(expr) < *(long *)limit);
}

static isl_stat show_element(isl_ast_expr *expr, void *user)
{
    (void)user;
    show_expr(expr);
    return isl_stat_ok;
}

static void use_lists(isl_ctx *ctx)
{
    isl_ast_expr_list *first = isl_ast_expr_list_alloc(ctx, 0);
    for (long i = 0; i < 7; i++)
        first = isl_ast_expr_list_add(first, number(ctx, 3 * i % 7));
    isl_ast_expr_list_foreach_scc(first, follows, NULL, show_component, NULL);
    for (long limit = 6; limit <= 7; limit++)
        printf("%d\n", isl_ast_expr_list_every(first, is_below, &limit));

    isl_ast_expr_list *list = show_list(isl_ast_expr_list_reverse(isl_ast_expr_list_copy(first)));
    list = show_list(isl_ast_expr_list_insert(list, 2, number(ctx, 9)));
    list = show_list(isl_ast_expr_list_drop(list, 3, 2));
    list = show_list(isl_ast_expr_list_swap(list, 0, 4));
    list = show_list(isl_ast_expr_list_set_ast_expr(list, 1, number(ctx, -1)));
    list = show_list(isl_ast_expr_list_concat(list, isl_ast_expr_list_copy(list)));
    list =
        show_list(isl_ast_expr_list_map(isl_ast_expr_list_sort(list, compare, NULL), negate, NULL));
    isl_ast_expr_list_free(show_list(isl_ast_expr_list_clear(list)));
    isl_ast_expr_list_foreach(first, show_element, NULL);
    show_expr(isl_ast_expr_call(name(ctx, "f"), first));
}

static isl_stat show_entry(isl_id *key, isl_ast_expr *value, void *user)
{
    puts(isl_id_get_name(key));
    isl_id_free(key);
    return show_element(value, user);
}

static void use_tables(isl_ctx *ctx)
{
    isl_id *a = isl_id_alloc(ctx, "a", NULL);
    isl_id *b = isl_id_alloc(ctx, "b", NULL);
    isl_id *namesake = isl_id_alloc(ctx, "a", ctx);
    isl_id_to_ast_expr *table = isl_id_to_ast_expr_alloc(ctx, 0);
    table = isl_id_to_ast_expr_set(table, isl_id_copy(a), number(ctx, 0));
    table = isl_id_to_ast_expr_set(table, isl_id_copy(b), name(ctx, "a"));
    table = isl_id_to_ast_expr_set(table, isl_id_copy(a), name(ctx, "b"));
    isl_id_to_ast_expr *fewer = isl_id_to_ast_expr_drop(isl_id_to_ast_expr_copy(table), b);
    printf("%d %d\n", isl_id_to_ast_expr_has(table, a), isl_id_to_ast_expr_has(table, namesake));
    isl_id_to_ast_expr_foreach(fewer, show_entry, NULL);
    isl_printer_free(isl_printer_print_id_to_ast_expr(c_printer(ctx), fewer));
    show_expr(isl_id_to_ast_expr_get(fewer, a));
    isl_id_to_ast_expr_free(fewer);

    isl_ast_expr *sum = isl_ast_expr_sub(name(ctx, "a"), isl_ast_expr_neg(name(ctx, "b")));
    show_expr(isl_ast_expr_substitute_ids(isl_ast_expr_copy(sum), table));
    show_expr(sum);
    isl_id_free(namesake);
}

static isl_bool show_type(isl_ast_node *node, void *user)
{
    const enum isl_ast_node_type type = isl_ast_node_get_type(node);
    (void)user;
    printf("node %d\n", type);
    if (type == isl_ast_node_if) {
        printf("else %d\n", isl_ast_node_if_has_else(node));
        isl_ast_node_free(isl_ast_node_if_get_else(node));
    }
    return isl_bool_ok(type != isl_ast_node_mark);
}

static isl_stat show_operator(enum isl_ast_expr_op_type type, void *user)
{
    (void)user;
    printf("operator %d\n", type);
    return isl_stat_ok;
}

/* Schedules so plain that there is one good way to write their code. */
static void show_code(isl_ast_build *build, const char *schedule)
{
    isl_ast_node *tree = isl_ast_build_node_from_schedule(
        build, isl_schedule_read_from_str(isl_ast_build_get_ctx(build), schedule));
    show(isl_ast_node_to_C_str(tree));
    show(isl_ast_node_to_str(tree));
    isl_ast_node_foreach_descendant_top_down(tree, show_type, NULL);
    isl_ast_node_foreach_ast_op_type(tree, show_operator, NULL);
    isl_ast_node_free(tree);
}

static void use_builds(isl_ctx *ctx)
{
    static const char bounds[] =
        "{ domain: \"[n, m] -> { A[i] : 0, n <= i <= n + m, m }\", child: {"
        "  mark: here, child: { schedule: \"[{ A[i] -> [i] }]\" } } }";
    static const char branches[] = "{ domain: \"[n] -> { A[]; B[] : n >= 5; C[] : n <= 4; D[i] : 0 "
                                   "<= i < 3 }\", child: { sequence: ["
                                   "  { filter: \"{ A[] }\" }, { filter: \"{ B[] }\" }, { filter: "
                                   "\"{ C[] }\" }, { filter: \"{ D[i] }\","
                                   "  child: { schedule: \"[{ D[i] -> [2i] }]\" } } ] } }";
    isl_ast_build *build =
        isl_ast_build_from_context(isl_set_read_from_str(ctx, "[n, m] -> { : m >= 0 }"));
    isl_ast_build *narrow = isl_ast_build_restrict(
        isl_ast_build_copy(build), isl_set_read_from_str(ctx, "[n] -> { : n >= 5 }"));
    isl_space *space = isl_ast_build_get_schedule_space(narrow);
    show(isl_space_to_str(space));
    isl_space_free(space);
    show_code(narrow, branches);
    show_code(build, branches);
    show_code(narrow, bounds);
    isl_options_set_ast_build_allow_else(ctx, 0);
    isl_options_set_ast_build_scale_strides(ctx, 0);
    isl_options_set_ast_print_outermost_block(ctx, 0);
    isl_options_set_ast_iterator_type(ctx, "long");
    show_code(build, branches);

    for (int is_on = 0; is_on <= 1; is_on++) {
        isl_options_set_ast_build_prefer_pdiv(ctx, is_on);
        show_expr(isl_ast_build_expr_from_pw_aff(
            build, isl_pw_aff_read_from_str(ctx, "[n, m] -> { [floor(m / 3)] }")));
    }
    show_expr(isl_ast_build_expr_from_pw_aff(
        build,
        isl_pw_aff_read_from_str(ctx, "[n] -> { [36893488147419103233n - 9223372036854775808] }")));
    isl_ast_build_free(narrow);
    isl_ast_build_free(build);

    build = isl_ast_build_from_context(isl_set_read_from_str(ctx, "{ [i] }"));
    show_expr(isl_ast_build_access_from_pw_multi_aff(
        build, isl_pw_multi_aff_read_from_str(ctx, "{ [i] -> s_f[s[i] -> f[2, i]] }")));
    show_expr(isl_ast_build_access_from_pw_multi_aff(
        build, isl_pw_multi_aff_read_from_str(ctx, "{ [i] -> s_f_g[s_f[s[] -> f[]] -> g[]] }")));
    show_expr(isl_ast_build_access_from_pw_multi_aff(
        build, isl_pw_multi_aff_read_from_str(ctx, "{ [i] -> scalar[] }")));
    isl_ast_build_free(build);
}

static isl_ast_node *check_schedule(isl_ast_node *node, isl_ast_build *build, void *domain)
{
    isl_union_set *instances = isl_union_map_domain(isl_ast_build_get_schedule(build));
    printf("the same instances: %d\n", isl_union_set_is_equal(instances, domain));
    isl_union_set_free(instances);
    return node;
}

static void use_large_numbers(isl_ctx *ctx)
{
    isl_union_set *domain = isl_union_set_read_from_str(
        ctx, "[n] -> { A[i] : -5000000000 <= i <= 36893488147419103232 + n and"
             " (i + 3n) mod 73786976294838206465 <= 9223372036854775808 }");
    isl_ast_build *build =
        isl_ast_build_set_at_each_domain(isl_ast_build_alloc(ctx), check_schedule, domain);
    isl_union_map *schedule = isl_union_map_read_from_str(ctx, "{ A[i] -> [i] }");
    isl_ast_node_free(isl_ast_build_node_from_schedule_map(
        build, isl_union_map_intersect_domain(schedule, isl_union_set_copy(domain))));
    isl_ast_build_free(build);
    isl_union_set_free(domain);
}

void use_objects(isl_ctx *ctx)
{
    use_expressions(ctx);
    use_lists(ctx);
    use_tables(ctx);
    use_builds(ctx);
    use_large_numbers(ctx);
}
