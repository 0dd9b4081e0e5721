#include "emit/spirv/function.h"

#include "map/device.h"

/* The specification's universal limit. */
enum { MAX_NESTING = 1023 };

struct spirv_function function_start(struct module *m)
{
    struct spirv_function f = {.module = m, .id = module_new_id(m)};
    f.first_block = f.block = module_new_id(m);
    LIST_PUSH(m->ctx, f.parameter_types, module_type(m, SpvOpTypeVoid, NO_WORDS));
    return f;
}

static void forget_values(struct spirv_function *f, size_t n_kept)
{
    while (f->values.n > n_kept)
        module_erase(f->module, f->values.at[--f->values.n]);
}

void function_finish(struct spirv_function *f)
{
    struct module *m = f->module;
    const spirv_id type = module_type(m, SpvOpTypeFunction, LIST_WORDS(f->parameter_types));
    forget_values(f, 0);
    function_do(f, SpvOpReturn, NO_WORDS);
    function_do(f, SpvOpFunctionEnd, NO_WORDS);
    put_instruction(m->ctx, &m->functions, SpvOpFunction,
                    WORDS(f->parameter_types.at[0], f->id, SpvFunctionControlMaskNone, type),
                    NO_WORDS);
    put_words(m->ctx, &m->functions, LIST_WORDS(f->parameters));
    put_instruction(m->ctx, &m->functions, SpvOpLabel, WORDS(f->first_block), NO_WORDS);
    put_words(m->ctx, &m->functions, LIST_WORDS(f->prologue));
    put_words(m->ctx, &m->functions, LIST_WORDS(f->body));
}

spirv_id function_variable(struct spirv_function *f, spirv_id type)
{
    return function_append(f, &f->prologue, SpvOpVariable,
                           module_pointer(f->module, SpvStorageClassFunction, type),
                           WORDS(SpvStorageClassFunction));
}

spirv_id function_parameter(struct spirv_function *f, spirv_id type)
{
    LIST_PUSH(f->module->ctx, f->parameter_types, type);
    return function_append(f, &f->parameters, SpvOpFunctionParameter, type, NO_WORDS);
}

spirv_id function_value(struct spirv_function *f, SpvOp op, spirv_id type, struct words operands)
{
    struct module *m = f->module;
    const size_t n_ids = m->definitions.n;
    const spirv_id id = module_add(
        m, (struct key){.op = op, .type = type, .operands = operands, .function = f->id});
    if (id < n_ids)
        return id;
    LIST_PUSH(m->ctx, f->values, id);
    put_instruction(m->ctx, &f->body, op, WORDS(type, id), operands);
    /* Each operation rounds, as in C. A kernel says so once, by an execution mode. */
    if (!m->target->is_kernel && !f->may_contract &&
        (op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv))
        module_decorate(m, WORDS(id, SpvDecorationNoContraction));
    return id;
}

spirv_id function_append(struct spirv_function *f, word_list *part, SpvOp op, spirv_id type,
                         struct words operands)
{
    const spirv_id id = module_new_id(f->module);
    put_instruction(f->module->ctx, part, op, WORDS(type, id), operands);
    return id;
}

void function_do(struct spirv_function *f, SpvOp op, struct words operands)
{
    put_instruction(f->module->ctx, &f->body, op, operands, NO_WORDS);
}

static void start_block(struct spirv_function *f, spirv_id label)
{
    function_do(f, SpvOpLabel, WORDS(label));
    f->block = label;
}

/* Ends the block with a branch to target, and starts next. */
static void branch(struct spirv_function *f, spirv_id target, spirv_id next)
{
    function_do(f, SpvOpBranch, WORDS(target));
    start_block(f, next);
}

/* Goes into a new block that runs if the condition holds. */
static void descend(struct spirv_function *f, spirv_id condition, spirv_id otherwise)
{
    if (++f->nesting > MAX_NESTING)
        ctx_fail(f->module->ctx, loom_error_limit,
                 "SPIR-V allows at most %d nested loops and conditions", MAX_NESTING);
    const spirv_id inside = module_new_id(f->module);
    function_do(f, SpvOpBranchConditional, WORDS(condition, inside, otherwise));
    start_block(f, inside);
}

struct selection selection_open(struct spirv_function *f, spirv_id condition, bool has_else)
{
    struct selection selection = {.merge = module_new_id(f->module), .n_values = f->values.n};
    selection.otherwise = has_else ? module_new_id(f->module) : selection.merge;
    function_do(f, SpvOpSelectionMerge, WORDS(selection.merge, SpvSelectionControlMaskNone));
    descend(f, condition, selection.otherwise);
    return selection;
}

void selection_else(struct spirv_function *f, struct selection *selection)
{
    forget_values(f, selection->n_values);
    selection->first_end = f->block;
    branch(f, selection->merge, selection->otherwise);
}

void selection_close(struct spirv_function *f, const struct selection *selection)
{
    forget_values(f, selection->n_values);
    branch(f, selection->merge, selection->merge);
    f->nesting--;
}

spirv_id selection_join(struct spirv_function *f, const struct selection *selection, spirv_id type,
                        spirv_id first, spirv_id second)
{
    const spirv_id second_end = f->block;
    selection_close(f, selection);
    return function_append(f, &f->body, SpvOpPhi, type,
                           WORDS(first, selection->first_end, second, second_end));
}

struct spirv_loop loop_open(struct spirv_function *f, spirv_id type, spirv_id start)
{
    const spirv_id before = f->block;
    struct spirv_loop loop = {.type = type, .n_values = f->values.n};
    loop.header = module_new_id(f->module);
    loop.latch = module_new_id(f->module);
    loop.merge = module_new_id(f->module);
    loop.next = module_new_id(f->module);
    branch(f, loop.header, loop.header);
    loop.counter =
        function_append(f, &f->body, SpvOpPhi, type, WORDS(start, before, loop.next, loop.latch));
    return loop;
}

/*
 * Lavapipe goes on through a loop's body after the last invocation has left it, and crashes in
 * loads from the addresses that it then computes. It does skip a branch that nobody takes.
 */
static bool tests_at_end(const struct spirv_function *f)
{
    return target_has_buffer_addresses(f->module->target);
}

void loop_test(struct spirv_function *f, struct spirv_loop *loop, spirv_id condition)
{
    if (loop->copies > 1 && loop->copies < UNROLL_FULLY && f->module->target->version >= 14)
        function_do(f, SpvOpLoopMerge,
                    WORDS(loop->merge, loop->latch, SpvLoopControlPartialCountMask,
                          (uint32_t)loop->copies));
    else
        function_do(f, SpvOpLoopMerge,
                    WORDS(loop->merge, loop->latch,
                          loop->copies == UNROLL_FULLY ? SpvLoopControlUnrollMask
                                                       : SpvLoopControlMaskNone));
    if (tests_at_end(f)) {
        const spirv_id body = module_new_id(f->module);
        branch(f, body, body);
        loop->condition = condition;
        loop->guard = selection_open(f, condition, false);
    } else {
        descend(f, condition, loop->merge);
    }
}

void loop_close(struct spirv_function *f, const struct spirv_loop *loop, spirv_id step)
{
    if (tests_at_end(f))
        selection_close(f, &loop->guard);
    else
        f->nesting--;
    forget_values(f, loop->n_values);
    branch(f, loop->latch, loop->latch);
    function_do(f, SpvOpIAdd, WORDS(loop->type, loop->next, loop->counter, step));
    if (tests_at_end(f))
        function_do(f, SpvOpBranchConditional, WORDS(loop->condition, loop->header, loop->merge));
    else
        function_do(f, SpvOpBranch, WORDS(loop->header));
    start_block(f, loop->merge);
}
