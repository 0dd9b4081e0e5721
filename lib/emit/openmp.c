#include "emit/openmp.h"

static void put_directive(loom_printer *p, bool starts_team, bool is_simd, size_t depth)
{
    put_indent(p);
    put_text(p, starts_team ? "#pragma omp parallel for" : "#pragma omp");
    put_text(p, is_simd ? " simd" : "");
    if (depth > 1) {
        put_text(p, " collapse(");
        put_int(p, (int64_t)depth);
        put_char(p, ')');
    }
    put_char(p, '\n');
}

/* An innermost loop stays apart, since clang makes it 5 times slower once it is collapsed. */
static size_t collapse_depth(const loom_ast_node *loop)
{
    const size_t depth = nest_box_depth(loop);
    const loom_ast_node *body = loop;
    for (size_t i = 0; i < depth; i++)
        body = body->children[0];
    return depth > 1 && !nest_has_loop(body) ? depth - 1 : depth;
}

struct openmp_state put_openmp_directive(loom_printer *p, const loom_ast_node *loop,
                                         struct openmp_state state)
{
    struct openmp_state inner = {state.in_loop || !node_is_degenerate(loop), state.in_team, 0};
    if (state.collapsed > 0 || !nest_can_share(loop)) {
        inner.collapsed = state.collapsed > 0 ? state.collapsed - 1 : 0;
        return inner;
    }
    const bool is_innermost = !nest_has_loop(loop->children[0]);
    /* Such a loop, as in a tile at the edge, would spend its time on waking threads. */
    const bool is_brief = is_innermost && state.in_loop && nest_parallelism(loop)->is_short;
    const bool starts_team = !state.in_team && !is_brief;
    const size_t depth = starts_team ? collapse_depth(loop) : 1;
    if (starts_team || is_innermost)
        put_directive(p, starts_team, is_innermost, depth);
    return (struct openmp_state){true, true, depth - 1};
}
