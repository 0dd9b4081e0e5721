#include "text/c_refusal.h"

#include "text/c_expr.h"

enum { MAX_NAMED = 16, MAX_SHOWN = 300 };

/* Runs the analysis again, with the limits that the parameters in r have now. */
static bool fits(struct ranges *r, loom_ast_node *code)
{
    r->excess = NULL;
    loom_ast_node *attached = ranges_attach(r, loom_ast_node_copy(code));
    r->failed |= code && !attached;
    loom_ast_node_free(attached);
    return !r->excess;
}

static void limit_all(struct ranges *r, int128 magnitude)
{
    for (size_t i = 0; i < r->variables.n; i++)
        r->variables.at[i].limit = (struct interval){-magnitude, magnitude};
}

/* Leaves the widest limits, at a power of 2, with which all fits. False if there are none. */
static bool find_limits(struct ranges *r, loom_ast_node *code)
{
    int enough = -1;
    for (int step = WIDE_BITS / 2; step > 0; step /= 2) {
        limit_all(r, (int128)1 << (enough + step));
        enough += fits(r, code) ? step : 0;
    }
    if (enough < 0)
        return false;
    limit_all(r, (int128)1 << enough);
    for (size_t i = 0; i < 2 * r->variables.n && r->variables.n <= 4 * (size_t)MAX_NAMED; i++) {
        struct interval *limit = &r->variables.at[i / 2].limit;
        const struct interval former = *limit;
        *limit = i % 2 ? (struct interval){former.low, UNBOUNDED}
                       : (struct interval){-UNBOUNDED, former.high};
        if (!fits(r, code))
            r->variables.at[i / 2].limit = former;
    }
    return true;
}

/* With their limits, if they have any. Returns their number. */
static size_t put_parameters(loom_printer *text, const struct ranges *r, bool with_limits)
{
    size_t n = 0;
    for (size_t i = 0; i < r->variables.n && n <= MAX_NAMED; i++) {
        const struct variable *parameter = &r->variables.at[i];
        if (!parameter->id || (with_limits && interval_within(INTERVAL_ALL, parameter->limit)))
            continue;
        put_text(text, n++ ? " and " : "");
        if (n > MAX_NAMED) {
            put_text(text, "so on");
            break;
        }
        if (with_limits && parameter->limit.low > -UNBOUNDED) {
            put_int(text, (int64_t)parameter->limit.low);
            put_text(text, " <= ");
        }
        put_text(text, parameter->id->text);
        if (with_limits && parameter->limit.high < UNBOUNDED) {
            put_text(text, " <= ");
            put_int(text, (int64_t)parameter->limit.high);
        }
    }
    return n;
}

static void put_advice(loom_printer *text, loom_ast_node *root, const loom_ast_expr *part,
                       bool has_huge)
{
    struct ranges r = {.ctx = text->ctx, .purpose = FOR_C, .has_huge = has_huge};
    loom_ast_node *code = loom_ast_node_copy(root);
    /* A hook may print what is not in the tree. */
    if (fits(&r, code)) {
        loom_ast_node_free(code);
        ranges_forget_parameters(&r);
        code = loom_ast_node_user_from_expr(loom_ast_expr_copy((loom_ast_expr *)part));
        fits(&r, code);
    }
    size_t n_parameters = 0;
    for (size_t i = 0; i < r.variables.n; i++)
        n_parameters += r.variables.at[i].id != NULL;
    if (find_limits(&r, code)) {
        put_text(text, "; it would help to add to the context: ");
        put_parameters(text, &r, true);
    } else if (n_parameters > 0 && part->type != loom_ast_expr_int) {
        put_text(text, "; only a context that bounds ");
        put_parameters(text, &r, false);
        put_text(text, " so tightly that this drops out would help");
    } else {
        put_text(text, "; no bound in the context would help");
    }
    text->failed |= r.failed || !code;
    loom_ast_node_free(code);
    ranges_free(&r);
}

static void put_quoted(loom_printer *text, const loom_ast_expr *expr)
{
    const size_t start = text->length;
    put_char(text, '\'');
    put_uncast_expr(text, expr);
    if (text->length > start + MAX_SHOWN) {
        text->length = start + MAX_SHOWN;
        put_text(text, "...");
    }
    put_char(text, '\'');
}

static void explain_excess(loom_printer *text, const struct ranges *r, loom_ast_node *root,
                           const loom_ast_expr *part)
{
    const loom_ast_expr *excess = r->excess;
    const bool is_constant = excess->type == loom_ast_expr_int;
    put_text(text, is_constant ? "the constant " : "the value of ");
    put_quoted(text, excess);
    if (excess != part) {
        put_text(text, " in ");
        put_quoted(text, part);
    }
    put_text(text, is_constant ? " does not fit 64 bits" : " may not fit 64 bits");
    put_advice(text, root, part, !r->is_all_wide);
}

void c_refuse(loom_printer *p, const loom_ast_expr *part)
{
    const struct ranges *r = &p->ranges;
    if (!r->failed && r->confused) {
        ctx_error(p->ctx, loom_error_invalid,
                  "two different things are named '%s', and C would take one for the other",
                  r->confused->text);
    } else if (!r->failed) {
        loom_printer *text = loom_printer_to_str(p->ctx);
        if (text)
            explain_excess(text, r, p->root, part);
        if (text && !text->failed)
            ctx_error(p->ctx, loom_error_overflow, "%.*s", (int)text->length, text->text);
        loom_printer_free(text);
    }
    p->failed = true;
}
