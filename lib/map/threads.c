#include "map/threads.h"

#include "kernel/shape.h"

enum { MAX_STACK_BYTES = 1 << 16 };

/* What the code around a node has done. */
struct surroundings {
    size_t n_loops;   /* that can run more than once */
    size_t collapsed; /* how many loops, from this one on, belong to a directive further out */
    bool in_team, in_vector, in_branch;
    /* Memory on the heap is taken once by the function, or once by each thread. */
    variable_list *heap;
    variable_list shared; /* the locals that the team has from outside */
};

struct chooser {
    bool has_threads;
    bool is_told; /* marks say where to fork */
    struct threading result;
};

static bool has_hint(const loom_ast_node *node, unsigned hint)
{
    bool found = node->type == loom_ast_node_for && (nest_parallelism(node)->hints & hint);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = has_hint(node->children[i], hint);
    return found;
}

/* An innermost loop stays apart, since clang makes it 5 times slower once it is collapsed. */
static size_t collapse_depth(const loom_ast_node *loop)
{
    const size_t depth = nest_box_depth(loop);
    const loom_ast_node *body = loop;
    for (size_t i = 0; i < depth; i++)
        body = body->children[0];
    return depth > 1 && !nest_has_loop(body) ? depth - 1 : depth + (depth == 0);
}

static void choose_fork(loom_ctx *ctx, struct chooser *chooser, const loom_ast_node *loop,
                        const struct surroundings *around, struct directive *directive)
{
    const bool is_asked = nest_parallelism(loop)->hints & HINT_PARALLEL;
    const bool is_hot = around->n_loops > 1 && !nest_has_loop(loop->children[0]);
    if (!is_asked && (is_hot || chooser->is_told))
        return;
    directive->work = work_of(ctx, loop);
    if (!is_asked && directive->work.factors.n == 0 && directive->work.constant < MIN_PARALLEL_WORK)
        return;
    directive->forks = chooser->result.has_threshold = true;
    for (size_t i = 0; i < directive->work.factors.n; i++)
        chooser->result.may_divide |=
            expr_operators(directive->work.factors.at[i]) >> loom_ast_expr_op_fdiv_q & 1;
    directive->depth = collapse_depth(loop);
    directive->is_uneven = directive->depth == 1 && work_is_uneven(ctx, loop);
    directive->has_twin = around->n_loops > 0 || nest_parallelism(loop)->n_reduced > 0;
    directive->is_in_branch = around->in_branch;
}

/* Compilers give all lanes of a vector one copy of a local array. */
static bool declares_array(const loom_ast_node *node)
{
    bool found = false;
    for (size_t i = 0; node->type == loom_ast_node_for && i < nest_parallelism(node)->locals.n; i++)
        found = found || nest_parallelism(node)->locals.at[i]->rank > 0;
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = declares_array(node->children[i]);
    return found;
}

static bool is_vector(const struct chooser *chooser, const loom_ast_node *loop)
{
    const struct parallelism *facts = nest_parallelism(loop);
    bool suits = nest_can_share(loop) || (chooser->has_threads && nest_can_reduce(loop));
    for (size_t i = 0; i < facts->n_reduced; i++)
        suits = suits && facts->reduced[i].variable->rank == 0;
    return suits &&
           ((facts->hints & HINT_SIMD) ||
            (chooser->has_threads && !nest_has_loop(loop->children[0]))) &&
           !declares_array(loop);
}

static void declare(loom_ctx *ctx, struct chooser *chooser, variable_list locals,
                    const struct surroundings *around, variable_list *here)
{
    for (size_t i = 0; i < locals.n; i++) {
        const bool is_on_heap = local_is_on_heap(ctx, locals.at[i]);
        variable_list *list =
            is_on_heap && !has_variable(around->shared, locals.at[i]) ? around->heap : here;
        if (!has_variable(*list, locals.at[i]))
            LIST_PUSH(ctx, *list, locals.at[i]);
        chooser->result.may_divide |= is_on_heap;
        if (is_on_heap && !has_variable(chooser->result.on_heap, locals.at[i]))
            LIST_PUSH(ctx, chooser->result.on_heap, locals.at[i]);
    }
}

/* Gives the loop its directive, and turns around into the surroundings of its body. */
__attribute__((noinline)) static void enter(loom_ctx *ctx, struct chooser *chooser,
                                            const loom_ast_node *loop, struct surroundings *around)
{
    struct parallelism *facts = loop->annotation->user;
    struct directive *directive = SCRATCH(ctx, struct directive, 1);
    *directive = (struct directive){0};
    facts->directive = directive;
    if (chooser->has_threads && !around->in_team && !around->in_vector &&
        (nest_can_share(loop) || nest_can_reduce(loop)))
        choose_fork(ctx, chooser, loop, around, directive);
    directive->is_simd = around->collapsed == 0 && directive->depth <= 1 && !around->in_vector &&
                         is_vector(chooser, loop);
    if (directive->forks) {
        around->in_team = true;
        around->collapsed = directive->depth;
        around->shared = nest_free_locals(ctx, loop);
        around->heap = &directive->per_thread;
    }
    around->collapsed -= around->collapsed > 0;
    around->in_vector |= directive->is_simd;
    around->n_loops += !node_is_degenerate(loop);
    declare(ctx, chooser, facts->locals, around, &directive->variables);
}

static void choose(loom_ctx *ctx, struct chooser *chooser, const loom_ast_node *node,
                   struct surroundings around)
{
    if (node->type == loom_ast_node_for)
        enter(ctx, chooser, node, &around);
    else
        around.in_branch = node->type == loom_ast_node_if && node->n_children == 1;
    for (size_t i = 0; i < node->n_children; i++)
        choose(ctx, chooser, node->children[i], around);
}

struct threading threads_choose(loom_ctx *ctx, const loom_ast_node *root, bool has_threads)
{
    struct chooser chooser = {has_threads, .is_told = has_hint(root, HINT_PARALLEL)};
    const struct surroundings around = {.heap = &chooser.result.variables};
    declare(ctx, &chooser, nest_free_locals(ctx, root), &around, around.heap);
    choose(ctx, &chooser, root, around);
    return chooser.result;
}

bool local_is_on_heap(loom_ctx *ctx, const struct argument *local)
{
    const int64_t count = array_constant_count(ctx, local);
    return count <= 0 || count > MAX_STACK_BYTES / (int64_t)type_bytes(local->type);
}

void warn_of_idle_marks(loom_ctx *ctx, const struct tree *node, bool has_threads)
{
    if (node->place.line && hint_of(node->mark) == HINT_PARALLEL)
        place_warn(ctx, node->place, "parallel does nothing here: %s",
                   has_threads ? "the iterations of the loop cannot be shared out"
                               : "the target c has no threads");
    for (size_t i = 0; i < node->n_children; i++)
        warn_of_idle_marks(ctx, node->children[i], has_threads);
}
