#include "analysis/example.h"

#include "set/extremum.h"

/* The value at one point of the set, which narrows down to that point as values are chosen. */
static const char *choose(loom_ctx *ctx, const struct set **set, struct aff aff)
{
    num value = 0;
    set_sample(ctx, *set, &aff, 1, &value);
    *set = set_intersect(ctx, *set, set_from_con(ctx, con_eq(aff_shift(ctx, aff, -value))));
    return num_to_string(ctx, value);
}

static const char *instance_text(loom_ctx *ctx, const struct set **set, const struct access *access)
{
    const struct instance instance = access->run.instance;
    const char *text = "";
    for (size_t k = 0; k < instance.statement->n; k++)
        text = text_format(ctx, "%s%s%s", text, k ? ", " : "",
                           choose(ctx, set, instance.coordinates[k]));
    return text_format(ctx, "%s[%s] %s", tuple_name(instance.statement), text,
                       access->is_written ? "writes" : "reads");
}

static const char *touch_text(loom_ctx *ctx, const struct set **set, const struct access *access)
{
    const struct argument *array = access->operand->array;
    const char *text = text_format(ctx, "%s %s", instance_text(ctx, set, access), array->id->name);
    for (size_t k = 0; k < array->rank; k++)
        text = text_format(
            ctx, "%s[%s]", text,
            operand_is_opaque(access->operand, k) ? "?" : choose(ctx, set, access->subscripts[k]));
    return text;
}

static const char *with_params(loom_ctx *ctx, const char *text, const struct set *set,
                               struct params params)
{
    for (size_t k = 0; k < params.n; k++)
        text = text_format(ctx, "%s, %s%s = %s", text, k ? "" : "with ",
                           param_name(ctx, params.vars[k]),
                           choose(ctx, &set, aff_var(ctx, params.vars[k])));
    return text;
}

const char *meeting_example(loom_ctx *ctx, const struct meeting *meeting, size_t first_end)
{
    const struct set *set = meeting->set;
    const char *text = touch_text(ctx, &set, &meeting->ends[first_end]);
    text = text_format(ctx, "%s and %s it", text,
                       instance_text(ctx, &set, &meeting->ends[1 - first_end]));
    return with_params(ctx, text, set, params_add_set(ctx, (struct params){0}, meeting->set));
}

const char *access_example(loom_ctx *ctx, const struct access *access)
{
    const struct set *set = access->run.set;
    const char *text = touch_text(ctx, &set, access);
    return with_params(ctx, text, set, params_add_set(ctx, (struct params){0}, access->run.set));
}
