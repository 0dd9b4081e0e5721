/*
 * Every loop gets a type. The default type might spread a dimension over several loops, whose
 * names would then no longer be those of their dimensions.
 */
#include "loop_types.h"

#include "variables.h"

/* For one attempt at what may multiply the code. A million steps take about a second. */
enum { SEPARATION_STEPS = 100000, STEPS_PER_STATEMENT = 500, UNROLLING_STEPS = 5000000 };

#define VARIES INT64_MIN

struct statement {
    int64_t *times; /* for each dimension, its constant value or VARIES; NULL if it never runs */
    size_t first;   /* the dimension from which its loops are separated */
};

/* The loops of one dimension for statements that have the same constants before it. */
struct nest {
    size_t dimension;
    size_t outer; /* the nest that it is in, or SIZE_MAX */
    const int64_t *times;
    enum loom_ast_loop_type type;
};

struct survey {
    struct clast_stmt *tree;
    size_t n_dimensions;
    struct statement *statements;
    struct nest *nests;
    size_t n_nests;
};

/* The position of the one coefficient in the row, or 0 if there is none or more than one. */
static size_t only_column(const loom_matrix *matrix, size_t row, size_t width)
{
    size_t found = 0;
    for (size_t c = 0; c < width; c++) {
        const size_t at = row * width + c;
        if ((matrix->big && matrix->big[at]) || (matrix->small[at] != 0 && found))
            return 0;
        found = matrix->small[at] != 0 ? c : found;
    }
    return found;
}

static int64_t constant_time(const loom_rows *rows, size_t dimension)
{
    const size_t first = 1 + rows->n_params + rows->in->n;
    const size_t width = first + rows->out->n + rows->locals.n_rows;
    for (size_t r = 0; r < rows->equalities.n_rows; r++) {
        const int64_t *row = &rows->equalities.small[r * width];
        const int64_t factor = row[first + dimension];
        if ((factor == 1 || factor == -1) && row[0] != VARIES &&
            only_column(&rows->equalities, r, width) == first + dimension)
            return -factor * row[0];
    }
    return VARIES;
}

static loom_stat note_rows(const loom_rows *rows, void *user)
{
    struct survey *survey = user;
    const int index = statement_number(rows->in->id) - 1;
    struct statement *statement = &survey->statements[index];
    survey->tree->depths[index] = rows->in->n;
    /* Any instances have an equality for each tie, so this shows a statement without them. */
    if (rows->equalities.n_rows == 0 && survey->n_dimensions > survey->tree->scop->n_scattering)
        return loom_stat_ok;
    const bool is_first = !statement->times;
    if (is_first && !(statement->times = calloc(survey->n_dimensions + 1, sizeof(int64_t))))
        return loom_stat_error;
    for (size_t k = 0; k < survey->n_dimensions; k++) {
        const int64_t time = constant_time(rows, k);
        statement->times[k] = is_first || statement->times[k] == time ? time : VARIES;
    }
    return loom_stat_ok;
}

/* The dimension at a depth, which does not count the ranks that break ties. */
static size_t dimension_at(const loom_scop *scop, int depth)
{
    size_t k = 0;
    for (; k < scop->n_dimensions && (depth < 0 || depth > 1 || !scop->dimensions[k]); k++)
        depth -= depth > 0 && scop->dimensions[k];
    return k;
}

static int compare_times(const void *a, const void *b, void *dimension)
{
    const int64_t x = ((const struct statement *)a)->times[*(const size_t *)dimension];
    const int64_t y = ((const struct statement *)b)->times[*(const size_t *)dimension];
    return (x > y) - (x < y);
}

/* Lists the nests of n statements from a dimension on. outer is the nest around, or SIZE_MAX. */
static void find_nests(struct survey *survey, struct statement *group, size_t n, size_t dimension,
                       size_t outer)
{
    for (; dimension < survey->n_dimensions; dimension++) {
        bool varies = false;
        size_t first = 0;
        for (size_t i = 0; i < n; i++) {
            varies |= group[i].times[dimension] == VARIES;
            first = group[i].first > first ? group[i].first : first;
        }
        if (varies) {
            survey->nests[survey->n_nests] =
                (struct nest){dimension, outer, group->times,
                              dimension >= first ? loom_ast_loop_separate : loom_ast_loop_atomic};
            outer = survey->n_nests++;
            continue;
        }
        qsort_r(group, n, sizeof *group, compare_times, &dimension);
        while (group->times[dimension] != group[n - 1].times[dimension]) {
            size_t equal = 1;
            while (group[equal].times[dimension] == group->times[dimension])
                equal++;
            find_nests(survey, group, equal, dimension + 1, outer);
            group += equal;
            n -= equal;
        }
    }
}

static bool survey_nests(struct survey *survey, const CloogOptions *options)
{
    const loom_scop *scop = survey->tree->scop;
    const size_t n = scop->n_statements;
    survey->n_dimensions = scop->n_dimensions;
    survey->tree->depths = calloc(n + 1, sizeof(size_t));
    survey->statements = calloc(n + 1, sizeof(struct statement));
    survey->nests = calloc(n * scop->n_dimensions + 1, sizeof(struct nest));
    if (!survey->tree->depths || !survey->statements || !survey->nests ||
        loom_union_map_foreach_rows(scop->schedule, note_rows, survey) != loom_stat_ok)
        return false;
    size_t n_running = 0;
    for (size_t i = 0; i < n; i++) {
        struct statement statement = survey->statements[i];
        const bool has_own = options->fs && (int)i < options->fs_ls_size && options->fs[i] != -1;
        statement.first = dimension_at(scop, has_own ? options->fs[i] : options->f);
        survey->statements[i].times = NULL;
        if (statement.times)
            survey->statements[n_running++] = statement;
    }
    if (n_running > 0)
        find_nests(survey, survey->statements, n_running, 0, SIZE_MAX);
    return true;
}

/* With is_alone, the option names the nest by its constants; otherwise it is for all. */
static void write_option(FILE *out, const struct survey *survey, const struct nest *nest,
                         bool is_alone)
{
    fputc('[', out);
    for (size_t k = 0; k < survey->n_dimensions; k++) {
        const struct nest *around = nest;
        while (around->dimension > k && around->outer != SIZE_MAX)
            around = &survey->nests[around->outer];
        if (is_alone && k < nest->dimension && around->dimension != k)
            fprintf(out, "%s%lld", k ? ", " : "", (long long)nest->times[k]);
        else
            fprintf(out, "%st%zu", k ? ", " : "", k);
    }
    fprintf(out, "] -> %s[%zu];\n",
            nest->type == loom_ast_loop_atomic   ? "atomic"
            : nest->type == loom_ast_loop_unroll ? "unroll"
                                                 : "separate",
            nest->dimension);
}

static void write_dimension(FILE *out, const struct survey *survey, size_t dimension)
{
    const struct nest *some = NULL;
    bool differ = false;
    for (size_t i = 0; i < survey->n_nests; i++)
        if (survey->nests[i].dimension == dimension) {
            differ |= some && some->type != survey->nests[i].type;
            some = &survey->nests[i];
        }
    if (some && !differ)
        write_option(out, survey, some, false);
    for (size_t i = 0; differ && i < survey->n_nests; i++)
        if (survey->nests[i].dimension == dimension)
            write_option(out, survey, &survey->nests[i], true);
}

/* steps is 0 for no limit. */
static loom_ast_node *attempt(const struct survey *survey, loom_ast_build *build, uint64_t steps)
{
    loom_ctx *ctx = survey->tree->ctx;
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    fputc('{', out);
    for (size_t k = 0; k < survey->n_dimensions; k++)
        write_dimension(out, survey, k);
    fputc('}', out);
    loom_ctx_reset_error(ctx);
    loom_union_map *types = fclose(out) == 0 ? loom_union_map_read_from_str(ctx, text) : NULL;
    free(text);

    build = loom_ast_build_set_options(loom_ast_build_copy(build), types);
    loom_ctx_reset_steps(ctx);
    loom_ctx_set_max_steps(ctx, steps);
    loom_ast_node *ast = loom_ast_build_node_from_schedule_map(
        build, loom_union_map_copy(survey->tree->scop->schedule));
    loom_ctx_set_max_steps(ctx, 0);
    loom_ast_build_free(build);
    return ast;
}

/* Where separating costs too much, the outer half of the separated dimensions gives way. */
static loom_ast_node *separate_within_means(struct survey *survey, loom_ast_build *build)
{
    const uint64_t steps =
        SEPARATION_STEPS + STEPS_PER_STATEMENT * survey->tree->scop->n_statements;
    for (;;) {
        size_t first = SIZE_MAX;
        size_t last = 0;
        for (size_t i = 0; i < survey->n_nests; i++)
            if (survey->nests[i].type == loom_ast_loop_separate) {
                const size_t dimension = survey->nests[i].dimension;
                first = dimension < first ? dimension : first;
                last = dimension > last ? dimension : last;
            }
        loom_ast_node *ast = attempt(survey, build, first == SIZE_MAX ? 0 : steps);
        const enum loom_error error = loom_ctx_last_error(survey->tree->ctx);
        if (ast || first == SIZE_MAX || (error != loom_error_steps && error != loom_error_limit))
            return ast;
        for (size_t i = 0; i < survey->n_nests; i++)
            if (survey->nests[i].dimension <= (first + last) / 2)
                survey->nests[i].type = loom_ast_loop_atomic;
    }
}

struct search {
    const loom_id *iterator;
    bool is_found;
};

static loom_bool look_for_loop(loom_ast_node *node, void *user)
{
    struct search *search = user;
    if (loom_ast_node_get_type(node) == loom_ast_node_for) {
        loom_ast_expr *iterator = loom_ast_node_for_get_iterator(node);
        loom_id *id = loom_ast_expr_id_get_id(iterator);
        search->is_found |= id == search->iterator;
        loom_id_free(id);
        loom_ast_expr_free(iterator);
    }
    return search->is_found ? loom_bool_false : loom_bool_true;
}

/* The generator refuses to unroll a loop with no constant bound, which tells which ones have. */
static loom_ast_node *unroll_where_possible(struct survey *survey, loom_ast_build *build,
                                            size_t first, loom_ast_node *ast)
{
    for (size_t i = survey->n_nests; ast && i-- > 0;) {
        struct nest *nest = &survey->nests[i];
        struct search search = {survey->tree->variables[nest->dimension].id, false};
        if (nest->dimension >= first)
            loom_ast_node_foreach_descendant_top_down(ast, look_for_loop, &search);
        if (!search.is_found)
            continue;
        const enum loom_ast_loop_type former = nest->type;
        nest->type = loom_ast_loop_unroll;
        loom_ast_node *unrolled = attempt(survey, build, UNROLLING_STEPS);
        if (unrolled) {
            loom_ast_node_free(ast);
            ast = unrolled;
        } else {
            nest->type = former;
            loom_ctx_reset_error(survey->tree->ctx);
        }
    }
    return ast;
}

loom_ast_node *generate_with_depths(struct clast_stmt *tree, loom_ast_build *build,
                                    const CloogOptions *options)
{
    struct survey survey = {.tree = tree};
    loom_ast_node *ast = NULL;
    if (survey_nests(&survey, options))
        ast = unroll_where_possible(&survey, build, dimension_at(tree->scop, options->first_unroll),
                                    separate_within_means(&survey, build));
    for (size_t i = 0; survey.statements && i < tree->scop->n_statements; i++)
        free(survey.statements[i].times);
    free(survey.statements);
    free(survey.nests);
    return ast;
}
