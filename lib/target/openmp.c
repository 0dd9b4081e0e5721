#include "target/openmp.h"

struct openmp_state put_openmp_directive(loom_printer *p, const loom_ast_node *loop,
                                         struct openmp_state state)
{
    if (state.collapsed > 0)
        return (struct openmp_state){true, state.collapsed - 1};
    if (!nest_can_share(loop))
        return state;
    const size_t depth = state.in_team ? 1 : nest_box_depth(loop);
    const loom_ast_node *body = loop;
    for (size_t i = 0; i < depth; i++)
        body = body->children[0];
    const bool is_innermost = !nest_has_loop(body);
    if (state.in_team && !is_innermost)
        return state;
    put_indent(p);
    put_text(p, state.in_team ? "#pragma omp" : "#pragma omp parallel for");
    put_text(p, is_innermost ? " simd" : "");
    if (depth > 1) {
        put_text(p, " collapse(");
        put_int(p, (int64_t)depth);
        put_char(p, ')');
    }
    put_char(p, '\n');
    return (struct openmp_state){true, depth - 1};
}
