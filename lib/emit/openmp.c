#include "emit/openmp.h"

#include "emit/c_body.h"
#include "text/c_expr.h"
#include "text/c_name.h"

#define THRESHOLD "LOOM_MIN_PARALLEL_WORK"

void put_openmp_threshold(loom_printer *p)
{
    put_text(p, "#ifndef " THRESHOLD "\n#define " THRESHOLD " ");
    put_int(p, MIN_PARALLEL_WORK);
    put_text(p, "\n#endif\n");
}

void put_openmp_test(loom_printer *p, const loom_ast_node *loop)
{
    const struct parallelism *facts = nest_parallelism(loop);
    const struct work *work = &facts->directive->work;
    /* In floating point, where the product cannot overflow. */
    put_int(p, work->constant);
    put_text(p, ".0");
    for (size_t i = 0; i < work->factors.n; i++) {
        const bool is_compound = work->factors.at[i]->n_args > 0;
        put_text(p, is_compound ? " * (double)(" : " * (double)");
        put_c_expr(p, work->factors.at[i]);
        put_text(p, is_compound ? ")" : "");
    }
    put_text(p, " >= " THRESHOLD);
    for (size_t i = 0; i < facts->n_reduced; i++)
        if (variable_is_pointer(facts->reduced[i].variable)) {
            put_text(p, " && ");
            put_c_name(p, facts->reduced[i].variable->id);
        }
}

static void put_if_clause(loom_printer *p, const loom_ast_node *loop)
{
    if (nest_parallelism(loop)->directive->has_twin)
        return;
    put_text(p, " if(parallel: ");
    put_openmp_test(p, loop);
    put_char(p, ')');
}

void put_openmp_team(loom_printer *p, const loom_ast_node *loop)
{
    put_indent(p);
    put_text(p, "#pragma omp parallel");
    put_if_clause(p, loop);
    put_char(p, '\n');
}

static void put_reduction(loom_printer *p, struct reduced reduced)
{
    static const char operators[][4] = {
        [REDUCTION_SUM] = "+",       [REDUCTION_PRODUCT] = "*", [REDUCTION_MINIMUM] = "min",
        [REDUCTION_MAXIMUM] = "max", [REDUCTION_AND] = "&",     [REDUCTION_XOR] = "^",
        [REDUCTION_OR] = "|"};
    put_text(p, " reduction(");
    put_text(p, operators[reduced.reduction]);
    put_text(p, ": ");
    put_c_name(p, reduced.variable->id);
    for (size_t k = 0; k < reduced.variable->rank; k++) {
        put_text(p, "[0:");
        put_c_typed(p, reduced.variable->sizes[k], NULL);
        put_char(p, ']');
    }
    put_char(p, ')');
}

void put_openmp_directive(loom_printer *p, const loom_ast_node *loop, bool may_fork)
{
    const struct parallelism *facts = nest_parallelism(loop);
    const struct directive *directive = facts->directive;
    const bool forks = directive->forks && may_fork;
    if (!forks && !directive->is_simd)
        return;
    const bool starts_team = forks && directive->per_thread.n == 0;
    put_indent(p);
    put_text(p, starts_team ? "#pragma omp parallel" : "#pragma omp");
    put_text(p, forks ? " for" : "");
    put_text(p, directive->is_simd ? " simd" : "");
    if (forks && directive->depth > 1) {
        put_text(p, " collapse(");
        put_int(p, (int64_t)directive->depth);
        put_char(p, ')');
    }
    put_text(p, forks && directive->is_uneven ? " schedule(dynamic)" : "");
    for (size_t i = 0; i < facts->n_reduced; i++)
        put_reduction(p, facts->reduced[i]);
    if (starts_team)
        put_if_clause(p, loop);
    else if (forks)
        put_text(p, " nowait"); /* the end of the team waits */
    put_char(p, '\n');
}
