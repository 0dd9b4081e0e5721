#include "optimize/step_loops.h"

#include "base/format.h"

enum { MAX_LISTED = 12 };

size_t strand_find_loop(const struct strand *strand, const loom_id *name)
{
    for (size_t k = 0; k < strand->rungs.n; k++)
        if (strand->rungs.at[k].name.iterator == name || strand->rungs.at[k].name.label == name)
            return k;
    return SIZE_MAX;
}

struct stretch loop_locate(strand_list strands, const struct shared_loop *loop)
{
    for (size_t i = 0; i < strands.n; i++)
        for (size_t k = 0; k < strands.at[i].rungs.n; k++)
            if (strands.at[i].rungs.at[k].loop == loop)
                return (struct stretch){i, strands_group_end(strands, i, k), k};
    return (struct stretch){0};
}

static const char *statement_name(const struct strand *strand)
{
    return tuple_name(strand->statement->tuple);
}

/* As in "S[i, j], T[i]". */
static const char *listing(loom_ctx *ctx, strand_list strands, struct stretch stretch)
{
    const char *text = stretch.first < stretch.end ? "" : "no statement that runs";
    for (size_t i = stretch.first; i < stretch.end && i < stretch.first + MAX_LISTED; i++) {
        const struct strand *strand = &strands.at[i];
        text = text_format(ctx, "%s%s%s[", text, *text ? ", " : "", statement_name(strand));
        for (size_t k = 0; k < strand->rungs.n; k++) {
            const loom_id *name = strand->rungs.at[k].name.iterator;
            text = text_format(ctx, "%s%s%s", text, k ? ", " : "", name ? name->name : "?");
        }
        text = text_format(ctx, "%s]", text);
    }
    return stretch.end - stretch.first > MAX_LISTED ? text_format(ctx, "%s and more", text) : text;
}

size_t strands_find_statement(loom_ctx *ctx, strand_list strands, struct stretch stretch,
                              const loom_id *name, struct place place)
{
    for (size_t i = stretch.end; i-- > stretch.first;)
        if (strands.at[i].statement->tuple->id == name)
            return i;
    place_fail(ctx, place, "there is no statement '%.40s' among %s", name->name,
               listing(ctx, strands, stretch));
}

/* How many of the references, from the first on, are loops around the strand. */
static size_t n_matched(const struct strand *strand, const struct loop_reference *references,
                        size_t n)
{
    size_t k = 0;
    while (k < n && strand_find_loop(strand, references[k].name) != SIZE_MAX &&
           (!references[k].statement || references[k].statement == strand->statement->tuple->id))
        k++;
    return k;
}

static bool is_in_all(strand_list strands, match_list matches, const struct statement *statement)
{
    for (size_t m = 0; m < matches.n; m++) {
        const struct stretch loop = loop_locate(strands, matches.at[m][0]);
        size_t i = loop.first;
        while (i < loop.end && strands.at[i].statement != statement)
            i++;
        if (i == loop.end)
            return false;
    }
    return true;
}

static void check_unambiguous(loom_ctx *ctx, strand_list strands, match_list matches,
                              struct loop_reference reference)
{
    const struct stretch first = loop_locate(strands, matches.at[0][0]);
    for (size_t i = first.first; i < first.end; i++)
        if (is_in_all(strands, matches, strands.at[i].statement))
            return;
    const struct stretch last = loop_locate(strands, matches.at[matches.n - 1][0]);
    const char *name = reference.name->name;
    place_fail(ctx, reference.place,
               "%zu loops are called '%.40s'; say which, as in %s.%.40s or %s.%.40s", matches.n,
               name, statement_name(&strands.at[first.first]), name,
               statement_name(&strands.at[last.end - 1]), name);
}

match_list loops_match(loom_ctx *ctx, strand_list strands, const struct loop_reference *references,
                       size_t n)
{
    const struct stretch all = {0, strands.n, 0};
    for (size_t k = 0; k < n; k++)
        if (references[k].statement)
            strands_find_statement(ctx, strands, all, references[k].statement, references[k].place);
    match_list matches = {0};
    size_t most = 0;
    for (size_t i = 0; i < strands.n; i++) {
        const struct strand *strand = &strands.at[i];
        const size_t own = n_matched(strand, references, n);
        most = own > most ? own : most;
        if (own < n)
            continue;
        struct shared_loop **loops = SCRATCH(ctx, struct shared_loop *, n);
        for (size_t k = 0; k < n; k++)
            loops[k] = strand->rungs.at[strand_find_loop(strand, references[k].name)].loop;
        size_t known = 0;
        while (known < matches.n && memcmp(matches.at[known], loops, n * sizeof *loops) != 0)
            known++;
        if (known == matches.n)
            LIST_PUSH(ctx, matches, loops);
    }
    if (matches.n == 0)
        place_fail(ctx, references[most].place,
                   "there is no loop '%.40s'%s; the statements and their loops are %s",
                   references[most].name->name,
                   most                      ? " in that nest"
                   : references[0].statement ? " around that statement"
                                             : "",
                   listing(ctx, strands, all));
    check_unambiguous(ctx, strands, matches, references[0]);
    return matches;
}
