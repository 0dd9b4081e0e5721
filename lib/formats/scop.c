#include "formats/scop.h"

#include <stdio.h>
#include <string.h>

#include "text/lexer.h"

enum { NUMBERED_NAME_BYTES = 24 };

const char *scop_keep_text(const struct scop *scop, struct span text)
{
    const size_t length = span_length(text);
    char *copy = SCOP_ARRAY(scop, char, length + 1);
    memcpy(copy, text.at, length);
    copy[length] = '\0';
    return copy;
}

const char *const *scop_read_names(const struct scop *scop, struct span *words, size_t n,
                                   const char *whose)
{
    struct span rest = *words;
    for (size_t k = 0; k < n; k++) {
        const struct span word = span_next_word(&rest);
        if (span_length(word) == 0)
            span_fail(*words, "expected the names of %zu %s, found %zu", n, whose, k);
        for (const char *at = word.at; at < word.end; at++)
            if (!is_letter(*at) && !(is_digit(*at) && at > word.at))
                span_fail(word, "the names of %s must be identifiers, with blanks between them",
                          whose);
    }
    const char **names = SCOP_ARRAY(scop, const char *, n);
    for (size_t k = 0; k < n; k++)
        names[k] = scop_keep_text(scop, span_next_word(words));
    return names;
}

const char *scop_numbered_name(const struct scop *scop, char letter, size_t number)
{
    char *name = SCOP_ARRAY(scop, char, NUMBERED_NAME_BYTES);
    (void)snprintf(name, NUMBERED_NAME_BYTES, "%c%zu", letter, number);
    return name;
}

const char *scop_default_name(const struct scop *scop, char first, size_t position)
{
    if (position > (size_t)((first < 'a' ? 'Z' : 'z') - first))
        return scop_numbered_name(scop, first, position + 1);
    char *name = SCOP_ARRAY(scop, char, 2);
    name[0] = (char)(first + (int)position);
    name[1] = '\0';
    return name;
}

static const char *const *default_params(const struct scop *scop, size_t n)
{
    const char **names = SCOP_ARRAY(scop, const char *, n);
    for (size_t k = 0; k < n; k++)
        names[k] = scop_default_name(scop, 'M', k);
    return names;
}

void scop_set_context(struct scop *scop, struct polyhedra context, struct span *words)
{
    loom_ctx *ctx = scop->ctx;
    const size_t n = context.n_out;
    const struct span where = words ? *words : context.start;
    const char *const *names =
        words ? scop_read_names(scop, words, n, "parameters") : default_params(scop, n);
    const struct var **vars = STORE(ctx, const struct var *, n);
    struct aff *values = SCRATCH(ctx, struct aff, n);
    for (size_t k = 0; k < n; k++) {
        vars[k] = param_var(ctx, id_in_store(ctx, names[k], strlen(names[k])));
        values[k] = aff_var(ctx, vars[k]);
    }
    bool *seen = params_flags(ctx, (struct params){0});
    for (size_t k = 0; k < n; k++) {
        if (seen[vars[k]->level - LEVEL_PARAM])
            span_fail(where, "two parameters have the name '%.40s'", names[k]);
        seen[vars[k]->level - LEVEL_PARAM] = true;
    }
    scop->notes.n_params = n;
    scop->notes.params = names;
    scop->columns.named = (struct params){n, vars};
    const struct relation_part part = {
        .set = set_substitute(ctx, context.set, subst_levels(LEVEL_LOCAL, n, values))};
    scop->context = relation_make(ctx, &part, 1, scop->columns.named);
}
