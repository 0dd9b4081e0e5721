#include <stdint.h>

#include "region.h"

struct token {
    size_t begin, end;
    struct position position; /* only of # */
    bool is_comment;
};

typedef LIST(struct token) token_list;

/* Those of the unit's text that conditionals do not skip. */
static token_list read_tokens(struct parsed *parsed)
{
    const struct libclang *clang = &parsed->clang;
    CXTranslationUnit translation = parsed->translation;
    struct unit *unit = parsed->unit;
    token_list tokens = {0};
    CXToken *all = NULL;
    unsigned n = 0;
    clang->tokenize(translation,
                    clang->getRange(clang->getLocationForOffset(translation, parsed->file, 0),
                                    clang->getLocationForOffset(translation, parsed->file,
                                                                (unsigned)unit->length)),
                    &all, &n);
    tokens.at = unit_alloc(unit, n * sizeof *tokens.at);
    CXSourceRangeList *skipped = clang->getSkippedRanges(translation, parsed->file);
    for (unsigned i = 0, k = 0; i < n; i++) {
        const CXSourceRange extent = clang->getTokenExtent(translation, all[i]);
        struct token token = {offset_of(parsed, clang->getRangeStart(extent)),
                              offset_of(parsed, clang->getRangeEnd(extent)),
                              .is_comment = clang->getTokenKind(all[i]) == CXToken_Comment};
        while (k < skipped->count &&
               offset_of(parsed, clang->getRangeEnd(skipped->ranges[k])) <= token.begin)
            k++;
        /* The # that starts to skip still shows that there is a directive. */
        if (k < skipped->count &&
            offset_of(parsed, clang->getRangeStart(skipped->ranges[k])) < token.begin)
            continue;
        if (unit->text[token.begin] == '#')
            token.position = position_of(parsed, clang->getRangeStart(extent));
        tokens.at[tokens.n++] = token;
    }
    clang->disposeSourceRangeList(skipped);
    clang->disposeTokens(translation, all, n);
    return tokens;
}

static bool token_is(const struct unit *unit, token_list tokens, size_t i, const char *word)
{
    return i < tokens.n && tokens.at[i].end - tokens.at[i].begin == strlen(word) &&
           memcmp(unit->text + tokens.at[i].begin, word, strlen(word)) == 0;
}

/* Just after the line of the token, with any comment that starts in it and any continuation. */
static size_t line_end(const struct unit *unit, token_list tokens, size_t i)
{
    size_t end = tokens.at[i].end + strcspn(unit->text + tokens.at[i].end, "\r\n");
    if (i + 1 < tokens.n && tokens.at[i + 1].begin < end)
        return line_end(unit, tokens, i + 1);
    const bool goes_on = unit->text[end - 1] == '\\' && i + 1 < tokens.n;
    end += unit->text[end] == '\r';
    end += unit->text[end] == '\n';
    return goes_on && tokens.at[i + 1].begin <= end + strspn(unit->text + end, " \t")
               ? line_end(unit, tokens, i + 1)
               : end;
}

/* The start of the line of the token, or of any comment that ends in it. */
static size_t line_start(const struct unit *unit, token_list tokens, size_t i)
{
    const size_t start = unit_line_start(unit, tokens.at[i].begin);
    return i > 0 && tokens.at[i - 1].end > start ? line_start(unit, tokens, i - 1) : start;
}

/* The token at i is the # of #pragma polyloom. */
static void add_steps(struct unit *unit, text *script, token_list tokens, size_t i)
{
    unsigned line = 1;
    for (size_t k = 0; k < script->n; k++)
        line += script->at[k] == '\n';
    for (; line < tokens.at[i].position.line; line++)
        text_add(unit, script, "\n", 1);
    const size_t start = tokens.at[i + 2].end;
    size_t end = start;
    for (size_t k = i + 3; k < tokens.n && tokens.at[k].begin < line_end(unit, tokens, i); k++)
        end = tokens.at[k].is_comment ? end : tokens.at[k].end;
    const int blanks = (int)(tokens.at[i].position.column - 1 + start - tokens.at[i].begin);
    char *steps = unit_format(unit, "%.*s", (int)(end - start), unit->text + start);
    for (char *at = steps; (at = strpbrk(at, "\\\r\n"));)
        *at = ' ';
    text_print(unit, script, "%*s%s\n", blanks, "", steps);
}

static void pair_pragmas(struct unit *unit, token_list tokens)
{
    struct region open = {0};
    for (size_t i = 0; i < tokens.n; i++) {
        if (!token_is(unit, tokens, i, "#"))
            continue;
        const struct position position = tokens.at[i].position;
        const bool is_pragma = token_is(unit, tokens, i + 1, "pragma");
        if (is_pragma && token_is(unit, tokens, i + 2, "scop")) {
            if (open.begin)
                unit_fail(unit, position, "the region that starts in line %u has not ended",
                          open.position.line);
            open = (struct region){line_end(unit, tokens, i + 2), .position = position};
        } else if (is_pragma && token_is(unit, tokens, i + 2, "endscop")) {
            if (!open.begin)
                unit_fail(unit, position, "#pragma endscop has no #pragma scop before it");
            open.end = line_start(unit, tokens, i);
            LIST_PUSH(unit, unit->regions, open);
            open = (struct region){0};
        } else if (is_pragma && token_is(unit, tokens, i + 2, "polyloom")) {
            if (!open.begin)
                unit_fail(unit, position, "#pragma polyloom must stand inside a region");
            add_steps(unit, &open.script, tokens, i);
        } else if (is_pragma && token_is(unit, tokens, i + 2, "omp") &&
                   !token_is(unit, tokens, i + 3, "parallel") &&
                   !token_is(unit, tokens, i + 3, "simd")) {
            open.shared_work = position;
        } else {
            open.has_directives |= !is_pragma;
        }
    }
    if (open.begin)
        unit_fail(unit, open.position, "#pragma scop has no #pragma endscop after it");
}

/* The names in the text, and those that code for a kernel derives from its own, must differ. */
static const char *kernel_name(struct unit *unit, const struct region *region, size_t number)
{
    char *name = unit_format(unit, "%s_scop%zu", region->function->name, number);
    for (char *at = name; *at; at++)
        if (!is_name_character(*at))
            *at = 'u';
    while (strstr(unit->text, name))
        name = unit_format(unit, "%s_", name);
    return name;
}

void find_regions(struct parsed *parsed)
{
    const struct libclang *clang = &parsed->clang;
    struct unit *unit = parsed->unit;
    pair_pragmas(unit, read_tokens(parsed));
    const cursor_list all =
        children_of(parsed, clang->getTranslationUnitCursor(parsed->translation));
    for (size_t i = 0; i < all.n; i++) {
        const CXCursor cursor = all.at[i];
        if (cursor.kind == CXCursor_MacroDefinition &&
            !clang->Location_isInSystemHeader(clang->getCursorLocation(cursor))) {
            const char *name = take_string(parsed, clang->getCursorSpelling(cursor));
            /* The others are the compiler's. */
            if (name[0] != '_' || (name[1] != '_' && (name[1] < 'A' || name[1] > 'Z')))
                LIST_PUSH(unit, unit->macros, name);
        }
        if (cursor.kind != CXCursor_FunctionDecl)
            continue;
        const CXSourceRange extent = clang->getCursorExtent(cursor);
        const size_t begin = offset_of(parsed, clang->getRangeStart(extent));
        const size_t end = offset_of(parsed, clang->getRangeEnd(extent));
        const struct function *function = NULL;
        for (size_t k = 0, number = 1; k < unit->regions.n; k++) {
            struct region *region = &unit->regions.at[k];
            if (begin < region->begin && region->end < end) {
                region->function = function = function ? function : function_copy(parsed, cursor);
                region->name = kernel_name(unit, region, number++);
            }
        }
    }
}
