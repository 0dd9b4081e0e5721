#include "target/openmp.h"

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

struct openmp_state put_openmp_directive(loom_printer *p, const loom_ast_node *loop,
                                         struct openmp_state state)
{
    struct openmp_state inner = {state.in_loop || !node_is_degenerate(loop), state.in_team, 0};
    if (state.collapsed > 0 || !nest_can_share(loop)) {
        inner.collapsed = state.collapsed > 0 ? state.collapsed - 1 : 0;
        return inner;
    }
    /* Such a loop, as in a tile at the edge, would spend its time on waking threads. */
    const bool is_brief =
        state.in_loop && nest_parallelism(loop)->is_short && !nest_has_loop(loop->children[0]);
    const bool starts_team = !state.in_team && !is_brief;
    const size_t depth = starts_team ? nest_box_depth(loop) : 1;
    const loom_ast_node *body = loop;
    for (size_t i = 0; i < depth; i++)
        body = body->children[0];
    const bool is_innermost = !nest_has_loop(body);
    if (starts_team || is_innermost)
        put_directive(p, starts_team, is_innermost, depth);
    return (struct openmp_state){true, true, depth - 1};
}
