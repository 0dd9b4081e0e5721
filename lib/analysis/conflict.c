#include "analysis/conflict.h"

#include "set/extremum.h"
#include "text/printer.h"

/* One piece of one operand, for a given instance. */
struct touch {
    const struct operand *operand;
    const struct set *domain;
    const struct aff *subscripts;
};

/* On set, the two touches are of one element. */
struct clash {
    const struct touch *touches[2];
    const struct set *set;
};

typedef LIST(struct touch) touch_list;
typedef LIST(struct clash) clash_list;

static touch_list touches_of(loom_ctx *ctx, const loom_kernel *kernel, struct instance instance)
{
    const struct statement *statement = kernel_statement(kernel, instance.statement);
    const struct subst subst =
        subst_levels(LEVEL_LOCAL, instance.statement->n, instance.coordinates);
    touch_list touches = {0};
    for (size_t i = 0; i < statement->n_operands; i++) {
        const struct operand *operand = &statement->operands[i];
        for (size_t j = 0; j < operand->n_pieces && !operand->array->is_const; j++) {
            struct aff *subscripts = SCRATCH(ctx, struct aff, operand->array->rank);
            for (size_t k = 0; k < operand->array->rank; k++)
                subscripts[k] = aff_substitute(ctx, operand->pieces[j].values[k], subst);
            const struct set *domain = set_substitute(ctx, operand->pieces[j].domain, subst);
            LIST_PUSH(ctx, touches, (struct touch){operand, domain, subscripts});
        }
    }
    return touches;
}

static clash_list clashes_of(loom_ctx *ctx, const loom_kernel *kernel,
                             const struct instance pair[2])
{
    const touch_list firsts = touches_of(ctx, kernel, pair[0]);
    const touch_list seconds = touches_of(ctx, kernel, pair[1]);
    clash_list clashes = {0};
    for (size_t i = 0; i < firsts.n; i++)
        for (size_t j = 0; j < seconds.n; j++) {
            const struct touch *a = &firsts.at[i];
            const struct touch *b = &seconds.at[j];
            ctx_spend(ctx, 1);
            if (a->operand->array != b->operand->array ||
                !(a->operand->is_written || b->operand->is_written))
                continue;
            const struct set *set = where_same_element(
                ctx, set_intersect(ctx, a->domain, b->domain),
                (const struct operand *[]){a->operand, b->operand}, a->subscripts, b->subscripts);
            LIST_PUSH(ctx, clashes, (struct clash){{a, b}, set});
        }
    return clashes;
}

const struct relation *conflicts_derive(loom_ctx *ctx, const loom_kernel *kernel)
{
    part_list parts = {0};
    const size_t n = kernel->n_statements;
    for (size_t i = 0; i < n * n; i++) {
        const struct tuple *in = kernel->statements[i / n].tuple;
        const struct tuple *out = kernel->statements[i % n].tuple;
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        const struct aff *locals = aff_variables(ctx, LEVEL_LOCAL, in->n + out->n);
        const clash_list clashes =
            clashes_of(ctx, kernel, (struct instance[]){{in, locals}, {out, locals + in->n}});
        const struct set *set = set_empty(ctx);
        for (size_t k = 0; k < clashes.n; k++)
            set = set_union(ctx, set, clashes.at[k].set);
        arena_release(&ctx->scratch, mark);
        if (set->n > 0)
            LIST_PUSH(ctx, parts, (struct relation_part){in, out, set});
    }
    return relation_make(ctx, parts.at, parts.n, kernel->signature.params);
}

const struct set *conflicts_within(loom_ctx *ctx, const loom_kernel *kernel, const struct set *set,
                                   const struct instance pair[2])
{
    const clash_list clashes = clashes_of(ctx, kernel, pair);
    const struct set *pairs = set_empty(ctx);
    for (size_t k = 0; k < clashes.n; k++)
        pairs = set_union(ctx, pairs, clashes.at[k].set);
    return set_intersect(ctx, set, pairs);
}

/* Writes values from one point of a set, which narrows down to that point as they are chosen. */
struct sampler {
    loom_printer *out;
    const struct set *set;
};

static num choose(loom_ctx *ctx, struct sampler *sampler, struct aff aff)
{
    num value = 0;
    set_sample(ctx, sampler->set, &aff, 1, &value);
    sampler->set =
        set_intersect(ctx, sampler->set, set_from_con(ctx, con_eq(aff_shift(ctx, aff, -value))));
    return value;
}

static void put_tuple(loom_ctx *ctx, struct sampler *sampler, const struct tuple *tuple,
                      const struct aff *values, const char *separator)
{
    put_text(sampler->out, tuple_name(tuple));
    put_char(sampler->out, '[');
    for (size_t k = 0; k < tuple->n; k++) {
        put_text(sampler->out, k ? separator : "");
        put_text(sampler->out, num_to_string(ctx, choose(ctx, sampler, values[k])));
    }
    put_char(sampler->out, ']');
}

static void release_printer(void *printer)
{
    loom_printer_free(printer);
}

static const char *describe(loom_ctx *ctx, struct clash clash, const struct instance pair[2])
{
    loom_printer *out = ctx_defer(ctx, loom_printer_to_str(ctx), release_printer);
    struct sampler sampler = {out, clash.set};
    const struct params params = params_add_set(ctx, (struct params){0}, clash.set);
    for (size_t end = 0; end < 2; end++) {
        const struct touch *touch = clash.touches[end];
        put_tuple(ctx, &sampler, pair[end].statement, pair[end].coordinates, ", ");
        put_text(out, touch->operand->is_written ? " writes " : " reads ");
        if (end == 0)
            put_tuple(ctx, &sampler, touch->operand->mapping->out, touch->subscripts, "][");
        put_text(out, end == 0 ? " and " : "it");
    }
    for (size_t k = 0; k < params.n; k++) {
        put_text(out, k ? ", " : ", with ");
        put_text(out, param_name(ctx, params.vars[k]));
        put_text(out, " = ");
        put_text(out, num_to_string(ctx, choose(ctx, &sampler, aff_var(ctx, params.vars[k]))));
    }
    put_char(out, '\0');
    if (out->failed)
        ctx_unwind(ctx);
    return store_copy(ctx, out->text, out->length);
}

const char *conflict_example(loom_ctx *ctx, const loom_kernel *kernel, const struct set *set,
                             const struct instance pair[2])
{
    const clash_list clashes = clashes_of(ctx, kernel, pair);
    for (size_t i = 0; i < clashes.n; i++) {
        struct clash clash = clashes.at[i];
        clash.set = set_intersect(ctx, clash.set, set);
        if (!set_is_empty(ctx, clash.set))
            return describe(ctx, clash, pair);
    }
    return NULL;
}
