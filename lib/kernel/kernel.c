#include "kernel/kernel.h"

const struct statement *kernel_statement(const loom_kernel *kernel, const struct tuple *tuple)
{
    for (size_t i = 0; i < kernel->n_statements; i++)
        if (kernel->statements[i].tuple == tuple)
            return &kernel->statements[i];
    return NULL;
}

const struct argument *signature_find(const struct signature *signature, const loom_id *id)
{
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].id == id)
            return &signature->arguments[i];
    return NULL;
}

struct callee kernel_callee(const loom_kernel *kernel, const char *name)
{
    for (size_t i = 0; i < kernel->n_callees; i++)
        if (strcmp(kernel->callees[i].name, name) == 0)
            return kernel->callees[i];
    return library_callee(name);
}

const struct set *where_equal(loom_ctx *ctx, const struct set *set, const struct aff *a,
                              const struct aff *b, size_t n)
{
    struct con *cons = SCRATCH(ctx, struct con, n);
    for (size_t k = 0; k < n; k++)
        cons[k] = con_eq(aff_sub(ctx, a[k], b[k]));
    return set_restrict(ctx, set, conj_make(ctx, cons, n));
}

const struct set *where_same_element(loom_ctx *ctx, const struct set *set,
                                     const struct operand *const operands[2], const struct aff *a,
                                     const struct aff *b)
{
    con_list cons = {0};
    for (size_t k = 0; k < operands[0]->array->rank; k++)
        if (!operand_is_opaque(operands[0], k) && !operand_is_opaque(operands[1], k))
            LIST_PUSH(ctx, cons, con_eq(aff_sub(ctx, a[k], b[k])));
    return set_restrict(ctx, set, conj_make(ctx, cons.at, cons.n));
}

const struct argument *kernel_variable(const loom_kernel *kernel, const loom_id *id)
{
    for (size_t i = 0; i < kernel->n_locals; i++)
        if (kernel->locals[i]->id == id)
            return kernel->locals[i];
    return signature_find(&kernel->signature, id);
}
