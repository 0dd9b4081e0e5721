/*
 * Unroll-and-jam moves a few iterations of a loop inside its inner loops. The caller knows that the
 * dimensions are permutable, but not how they were cut into loops; see would_reorder.
 */
#include "pragma.h"

enum { MAX_FACTOR = 4096 };

/* The loops around a place, innermost first. */
struct around {
    const struct around *outer;
    size_t variable;
    bool is_jammed;
};

struct jam {
    struct clast_stmt *tree;
    const struct node *loop;
    unsigned factor;
};

static bool mentions(loom_ast_expr *expr, const loom_id *id)
{
    bool found = false;
    if (loom_ast_expr_get_type(expr) == loom_ast_expr_id) {
        loom_id *own = loom_ast_expr_id_get_id(expr);
        found = own == id;
        loom_id_free(own);
    } else if (loom_ast_expr_get_type(expr) == loom_ast_expr_op) {
        for (int i = 0; !found && i < loom_ast_expr_op_get_n_arg(expr); i++) {
            loom_ast_expr *arg = loom_ast_expr_op_get_arg(expr, i);
            found = mentions(arg, id);
            loom_ast_expr_free(arg);
        }
    }
    return found;
}

static bool is_steered_by(const struct node *node, const void *id)
{
    return node->kind != NODE_CALL && (mentions(node->first, id) || mentions(node->last, id));
}

static bool is_loop(const struct node *node, const void *data)
{
    (void)data;
    return node->kind == NODE_LOOP;
}

static bool has_loops(const struct node *node)
{
    return is_loop(node, NULL) || nodes_contain(node->body, is_loop, NULL);
}

/* The last node of the run of nodes without loops that starts here, or else the node itself. */
static struct node *end_of_run(struct node *node)
{
    while (!has_loops(node) && node->next && !has_loops(node->next))
        node = node->next;
    return node;
}

/* One past the innermost dimension that has a loop in the list. */
static size_t loop_depth(const struct node *list)
{
    size_t depth = 0;
    for (; list; list = list->next) {
        const size_t inner = loop_depth(list->body);
        depth = inner > depth ? inner : depth;
        if (list->kind == NODE_LOOP && list->variable >= depth)
            depth = list->variable + 1;
    }
    return depth;
}

/* Adds to times those at which the nodes from first up to end run. */
static loom_set *add_times(const struct clast_stmt *tree, loom_set *times, const struct node *first,
                           const struct node *end)
{
    for (; first != end; first = first->next) {
        times = add_times(tree, times, first->body, NULL);
        if (first->kind != NODE_CALL)
            continue;
        loom_set *instances = loom_union_map_domain(loom_ast_build_get_schedule(first->build));
        times = loom_set_union(
            times, loom_set_apply(instances, loom_union_map_copy(tree->scop->schedule)));
    }
    return times;
}

/* How a dimension of a later instance compares, if the two share the jammed code. */
static const char *comparison_at(const struct jam *jam, const struct around *around,
                                 size_t dimension)
{
    if (dimension == jam->loop->variable)
        return ">";
    bool is_inside_jam = false;
    for (; around; around = around->outer) {
        if (around->variable == dimension && !around->is_jammed)
            return "=";
        is_inside_jam |= around->is_jammed && around->variable <= dimension;
    }
    return is_inside_jam ? ">=" : "=";
}

/* From a time to those in later iterations that may depend on it, by the first depth dimensions. */
static loom_union_map *may_depend(const struct jam *jam, const struct around *around, size_t depth)
{
    const size_t n = jam->tree->scop->n_dimensions;
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    for (size_t k = 0; k < 2 * n; k++)
        fprintf(out, "%st%zu", k == 0 ? "{ [" : k == n ? "] -> [" : ", ", k);
    fputs("] : true", out);
    for (size_t k = 0; k < depth && k < n; k++)
        fprintf(out, " and t%zu %s t%zu", n + k, comparison_at(jam, around, k), k);
    fputs(" }", out);
    loom_union_map *map =
        fclose(out) == 0 ? loom_union_map_read_from_str(jam->tree->ctx, text) : NULL;
    free(text);
    return map;
}

/*
 * Jamming runs all copies of one part of a list before the next part. That is wrong where parts
 * meet in the inner dimensions: if A ends at j = 5 and B starts there, A(i + 1, 5) may need B(i,
 * 5).
 */
static bool would_reorder(const struct jam *jam, const struct around *around, struct node *list)
{
    const struct clast_stmt *tree = jam->tree;
    if (!end_of_run(list)->next)
        return false;
    loom_union_map *dependences = may_depend(jam, around, loop_depth(list));
    loom_set *earlier = loom_set_from_rows(tree->ctx, NULL, 0);
    bool reorders = false;
    while (list && !reorders) {
        struct node *next = end_of_run(list)->next;
        loom_set *own = add_times(tree, loom_set_from_rows(tree->ctx, NULL, 0), list, next);
        loom_set *overtaking =
            loom_set_intersect(loom_set_apply(loom_set_copy(own), loom_union_map_copy(dependences)),
                               loom_set_copy(earlier));
        reorders = loom_set_is_empty(overtaking) != loom_bool_true;
        loom_set_free(overtaking);
        earlier = loom_set_union(earlier, own);
        list = next;
    }
    loom_set_free(earlier);
    loom_union_map_free(dependences);
    return reorders;
}

/* Puts the nodes from *link to last inside a node that repeats them. */
static struct node *repeat(const struct jam *jam, struct node **link, struct node *last)
{
    struct node *copies = tree_add_node(jam->tree, NODE_COPIES);
    if (!copies)
        return last;
    copies->variable = jam->loop->variable;
    copies->step = jam->loop->step;
    copies->count = jam->factor;
    copies->body = *link;
    copies->next = last->next;
    last->next = NULL;
    return *link = copies;
}

/*
 * Copies of whole loops are there because those loops must not mix. A parallel loop would carry a
 * dependence from S(i, j) to S(i + 1, j + 1) once it had both values of i.
 */
static bool stays_whole(const struct node *node)
{
    return !has_loops(node) || node->kind == NODE_COPIES || pragma_of(node) == PRAGMA_PARALLEL;
}

static void jam_list(const struct jam *jam, const struct around *around, struct node **link)
{
    if (*link && would_reorder(jam, around, *link)) {
        struct node *last = *link;
        while (last->next)
            last = last->next;
        repeat(jam, link, last);
        return;
    }
    for (struct node *node = *link; node; link = &node->next, node = *link) {
        const struct around inside = {around, node->variable, false};
        if (stays_whole(node))
            node = repeat(jam, link, end_of_run(node));
        else
            jam_list(jam, node->kind == NODE_LOOP ? &inside : around, &node->body);
    }
}

static char *copy_text(struct clast_stmt *tree, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy)
        tree_fail(tree, NULL);
    return copy;
}

static struct node *copy_list(struct clast_stmt *tree, const struct node *list)
{
    struct node *first = NULL;
    for (struct node **link = &first; list && (*link = tree_add_node(tree, list->kind));
         list = list->next) {
        struct node *copy = *link;
        struct node *older = copy->older;
        *copy = *list;
        copy->older = older;
        copy->next = NULL;
        copy->marks.private_vars = copy_text(tree, list->marks.private_vars);
        copy->marks.reduction_vars = copy_text(tree, list->marks.reduction_vars);
        copy->marks.user_directive = copy_text(tree, list->marks.user_directive);
        copy->first = loom_ast_expr_copy(list->first);
        copy->last = loom_ast_expr_copy(list->last);
        copy->build = loom_ast_build_copy(list->build);
        copy->body = copy_list(tree, list->body);
        link = &copy->next;
    }
    return first;
}

/* The value at which a loop with this long step stops: first + step * max(0, whole steps). */
static loom_ast_expr *value_after(loom_ctx *ctx, const struct node *loop, int64_t step)
{
    loom_ast_expr *span = loom_ast_expr_add(
        loom_ast_expr_sub(loom_ast_expr_copy(loop->last), loom_ast_expr_copy(loop->first)),
        loom_ast_expr_from_si(ctx, loop->step));
    loom_ast_expr *const args[] = {span, loom_ast_expr_from_si(ctx, 0)};
    loom_ast_expr *steps =
        loom_ast_expr_pdiv_q(loom_ast_expr_alloc_op(ctx, loom_ast_expr_op_max, 2, args),
                             loom_ast_expr_from_si(ctx, step));
    return loom_ast_expr_add(loom_ast_expr_copy(loop->first),
                             loom_ast_expr_mul(loom_ast_expr_from_si(ctx, step), steps));
}

static bool can_jam(const struct clast_stmt *tree, const struct node *node)
{
    /* Callers add the flag, perhaps twice. */
    return node->kind == NODE_LOOP && node->marks.unroll_type >= clast_unroll_and_jam &&
           node->marks.ufactor > 1 && node->marks.ufactor <= MAX_FACTOR && node->last &&
           node->step <= INT32_MAX / MAX_FACTOR && node->variable < tree->scop->n_dimensions &&
           !nodes_contain(node->body, is_steered_by, tree->variables[node->variable].id);
}

static void jam_loop(struct clast_stmt *tree, const struct around *inside, struct node *loop)
{
    const struct jam jam = {tree, loop, loop->marks.ufactor};
    const int64_t step = loop->step * jam.factor;
    struct node *rest = tree_add_node(tree, NODE_LOOP);
    if (!rest)
        return;
    rest->marks.iterator = loop->marks.iterator;
    rest->variable = loop->variable;
    rest->is_remainder = true;
    rest->first = value_after(tree->ctx, loop, step);
    rest->last = loom_ast_expr_copy(loop->last);
    rest->step = loop->step;
    rest->body = copy_list(tree, loop->body);
    rest->next = loop->next;

    jam_list(&jam, inside, &loop->body);
    loop->last = loom_ast_expr_sub(loop->last, loom_ast_expr_from_si(tree->ctx, step - loop->step));
    loop->step = step;
    loop->next = rest;
    loop->marks.unroll_type = clast_no_unroll;
    loop->is_jammed = true;
    if (!rest->first || !loop->last)
        tree_fail(tree, NULL);
}

static void jam_marked(struct clast_stmt *tree, const struct around *around, struct node *list)
{
    for (; list && !*tree->failure; list = list->next) {
        const bool is_due = can_jam(tree, list);
        const struct around inside = {around, list->variable, is_due || list->is_jammed};
        if (is_due)
            jam_loop(tree, &inside, list);
        jam_marked(tree, list->kind == NODE_LOOP ? &inside : around, list->body);
    }
}

void clast_unroll_jam(struct clast_stmt *root)
{
    if (root)
        jam_marked(root, NULL, root->code);
}
