/*
 * A kernel as a C file. The loops stand in a static function, whose arrays are restrict and whose
 * names the printer may escape; the function with the given prototype calls it.
 */
#include "emit/c_file.h"

#include <polyloom/range.h>

#include "emit/c_array.h"
#include "emit/c_body.h"
#include "emit/c_declare.h"
#include "emit/c_loops.h"
#include "emit/offload.h"
#include "map/widths.h"
#include "optimize/localize.h"
#include "text/c_expr.h"
#include "text/c_name.h"

enum { INT_BITS = 32, LONG_BITS = 64 };

struct c_file {
    const loom_kernel *kernel;
    enum loom_target target;
    unsigned flags;
    int width; /* the bits within which the integer arguments are taken to lie */
    struct c_loops loops;
    struct offload offload;
    bool is_serial; /* on a device */
    bool *is_used;  /* for each argument: by a body that runs, or by a size */
};

static void note_uses(struct c_file *file, const struct typed *expr)
{
    for (size_t i = 0; expr->op == OP_SCALAR && i < file->kernel->signature.n; i++)
        file->is_used[i] |= file->kernel->signature.arguments[i].id == expr->argument->id;
    for (size_t i = 0; expr->op != OP_ELEMENT && i < expr->n; i++)
        note_uses(file, expr->args[i]);
}

/* Affine subscripts are printed from the loops. */
static void note_body_uses(struct c_file *file, const struct statement *statement,
                           const struct typed *expr)
{
    if (expr->op == OP_SCALAR)
        note_uses(file, expr);
    for (size_t i = 0; i < expr->n; i++)
        if (expr->op != OP_ELEMENT || operand_is_opaque(&statement->operands[expr->operand], i))
            note_body_uses(file, statement, expr->args[i]);
}

static loom_bool note_body(loom_ast_node *node, void *file)
{
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    for (size_t i = 0; statement && i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        note_body_uses(file, statement, assignment->target);
        note_body_uses(file, statement, assignment->value);
        if (assignment->condition)
            note_body_uses(file, statement, assignment->condition);
    }
    return loom_bool_true;
}

static bool offload_uses(const struct device_program *program, const struct argument *argument)
{
    bool found = nest_mentions(program->host, argument->id);
    for (size_t i = 0; i < program->n_launches; i++)
        for (size_t k = 0; k < program->launches[i]->n_inputs; k++)
            found |= program->launches[i]->inputs[k].name == argument->id;
    return found;
}

static void find_uses(loom_ctx *ctx, struct c_file *file, loom_ast_node *root)
{
    const struct signature *signature = &file->kernel->signature;
    file->is_used = SCRATCH(ctx, bool, signature->n);
    memset(file->is_used, 0, signature->n);
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        file->is_used[i] |= target_offloads(file->target)
                                ? offload_uses(&file->offload.program, argument)
                                : nest_mentions(root, argument->id);
        for (size_t k = 1; k < argument->rank && !argument->has_row_pointers; k++)
            note_uses(file, argument->sizes[k]);
    }
    if (!target_offloads(file->target))
        loom_ast_node_foreach_descendant_top_down(root, note_body, file);
}

void put_c_include(loom_printer *p, const struct signature *signature)
{
    put_text(p, "#include <stdint.h>\n");
    /* The prototype may have these. */
    if (signature->text &&
        (strstr(signature->text, "size_t ") || strstr(signature->text, "ptrdiff_t ")))
        put_text(p, "#include <stddef.h>\n");
    if (signature->text &&
        (strstr(signature->text, "(bool ") || strstr(signature->text, ", bool ") ||
         strstr(signature->text, "const bool ")))
        put_text(p, "#include <stdbool.h>\n");
    for (size_t i = 0; i < signature->n; i++) {
        const char *name = signature->arguments[i].id->name;
        const char *suffix = strrchr(name, '_');
        if (suffix &&
            (!strcmp(suffix, "_MAX") || !strcmp(suffix, "_MIN") || !strcmp(suffix, "_WIDTH")))
            put_undef(p, name);
    }
}

static bool is_long_scalar(const struct argument *argument)
{
    return argument->rank == 0 && type_is_integer(argument->type) &&
           type_bytes(argument->type) == sizeof(int64_t);
}

static bool needs_check(const struct c_file *file, const loom_ast_node *root, size_t position)
{
    const struct argument *argument = &file->kernel->signature.arguments[position];
    if (target_offloads(file->target))
        return file->offload.program.is_limited[position];
    return is_long_scalar(argument) && file->width < LONG_BITS && nest_mentions(root, argument->id);
}

/* No name from the file is printed as one that starts with loom_ and has _lo further on. */
static void put_check_name(loom_printer *p, const loom_id *inner)
{
    put_text(p, "loom_");
    put_text(p, inner->name);
    put_text(p, "_check");
}

static void put_check_function(loom_printer *p, const struct c_file *file, const loom_id *inner)
{
    const int64_t limit = INT64_C(1) << (file->width - 1);
    put_text(
        p, "void abort(void);\n\n// Beyond these limits, the loops might overflow.\nstatic void ");
    put_check_name(p, inner);
    put_text(p, "(int64_t value)\n{\n  if (value < ");
    put_int(p, -limit);
    put_text(p, " || value >= ");
    put_int(p, limit);
    put_text(p, ")\n    abort();\n}\n");
}

static void put_declaration(loom_printer *p, const struct argument *argument)
{
    const bool is_widened = argument->rank == 0 && type_is_integer(argument->type);
    put_text(p, argument->is_const ? "const " : "");
    put_text(p, is_widened ? "int64_t" : type_name(argument->type));
    put_text(p, argument->has_row_pointers ? " *const " : " ");
    put_c_name(p, argument->id);
    put_text(p, argument->rank ? "[restrict]" : "");
    for (size_t k = 1; k < argument->rank && !argument->has_row_pointers; k++) {
        put_char(p, '[');
        put_c_viewed(p, argument->sizes[k], &(const struct c_view){.is_in_prototype = true});
        put_char(p, ']');
    }
}

static void put_inner_head(loom_printer *p, const struct c_file *file, const loom_ast_node *root,
                           const loom_id *name)
{
    const struct signature *signature = &file->kernel->signature;
    size_t first_checked = 0;
    while (first_checked < signature->n && !needs_check(file, root, first_checked))
        first_checked++;
    if (first_checked < signature->n)
        put_check_function(p, file, name);
    /* Once it is inlined, GCC takes the loops for cold code, which costs up to a fifth. */
    put_text(p, "\n#ifdef __GNUC__\n__attribute__((noinline))\n#endif\nstatic void ");
    put_text(p, name->name);
    put_text(p, signature->n ? "(" : "(void");
    for (size_t i = 0; i < signature->n; i++) {
        put_text(p, i ? ", " : "");
        put_declaration(p, &signature->arguments[i]);
    }
    put_text(p, ")\n{\n");
    for (size_t i = 0; i < signature->n; i++) {
        /* A size in the prototype is no use of an argument that is computed. */
        if (!file->is_used[i] || signature->arguments[i].value) {
            put_text(p, "  (void)");
            put_c_name(p, signature->arguments[i].id);
            put_text(p, ";\n");
        }
        if (file->is_used[i] && needs_check(file, root, i)) {
            put_text(p, "  ");
            put_check_name(p, name);
            put_char(p, '(');
            put_c_name(p, signature->arguments[i].id);
            put_text(p, ");\n");
        }
    }
}

void put_c_outer_function(loom_printer *p, const struct signature *signature, const loom_id *inner)
{
    for (int op = 0; op < N_OPERATORS; op++) {
        const char *macro = c_spelling(p, (enum loom_ast_expr_op_type)op);
        if (strcmp(macro, signature->name->name) == 0)
            put_undef(p, macro);
    }
    put_prototype(p, signature, &(const struct c_view){.is_in_prototype = true});
    put_text(p, "\n{\n  ");
    put_text(p, inner->name);
    put_char(p, '(');
    for (size_t i = 0; i < signature->n; i++) {
        put_text(p, i ? ", " : "");
        if (signature->arguments[i].value)
            put_c_typed(p, signature->arguments[i].value, NULL);
        else if (signature->text)
            put_text(p, signature->arguments[i].id->name);
        else
            put_c_name(p, signature->arguments[i].id);
    }
    put_text(p, ");\n}\n");
}

const loom_id *c_inner_name(loom_ctx *ctx, const struct signature *signature)
{
    static const char suffix[] = "_loops";
    size_t length = signature->name->length + strlen(suffix);
    char *text = SCRATCH(ctx, char, length + signature->n + 1);
    memcpy(mempcpy(text, signature->name->name, signature->name->length), suffix, sizeof suffix);
    while (signature_find(signature, id_in_store(ctx, text, length)))
        text[length++] = '_';
    return id_in_store(ctx, text, length);
}

static loom_printer *print_loops(loom_printer *p, struct c_file *file, loom_ast_node *root)
{
    p = loom_printer_indent(p, 2);
    if (p && file->loops.explains)
        put_notes(p, file->kernel);
    p = target_offloads(file->target) ? print_offload(p, &file->offload)
                                      : print_c_loops(p, &file->loops, root);
    return loom_printer_indent(p, -2);
}

static void *write_file(loom_ctx *ctx, const void *request)
{
    struct c_file file = *(const struct c_file *)request;
    file.width = ctx->options.parameter_width;
    if (file.target != loom_target_c && file.target != loom_target_openmp &&
        !target_offloads(file.target))
        ctx_fail(ctx, loom_error_invalid, "there is no target %d", (int)file.target);
    if (file.flags & ~(unsigned)loom_source_explain)
        ctx_fail(ctx, loom_error_invalid, "%u is not a sum of known flags", file.flags);
    file.loops = (struct c_loops){.has_threads = file.target == loom_target_openmp,
                                  .explains = file.flags & loom_source_explain};
    if (file.loops.has_threads)
        file.kernel = kernel_localize(ctx, file.kernel);
    loom_ast_node *root = NULL;
    if (target_offloads(file.target)) {
        file.offload = offload_make(ctx, file.kernel, file.target == loom_target_openacc,
                                    file.loops.explains, file.is_serial);
        root = file.offload.program.host;
    } else {
        const enum analysis needed = file.loops.has_threads ? ANALYSIS_PARALLEL : ANALYSIS_NONE;
        root = nest_generate(ctx, file.kernel, file.loops.explains ? ANALYSIS_EXPLAINED : needed);
        file.loops.threading = threads_choose(ctx, root, file.loops.has_threads);
        if (!file.loops.threading.has_threshold)
            warn_of_idle_marks(ctx, file.kernel->schedule, file.loops.has_threads);
    }
    const loom_id *inner = c_inner_name(ctx, &file.kernel->signature);
    find_uses(ctx, &file, root);

    loom_printer *p = loom_printer_to_str(ctx);
    if (p) {
        put_c_include(p, &file.kernel->signature);
        put_callee_declarations(p, file.kernel);
    }
    p = target_offloads(file.target) ? print_offload_preamble(p, &file.offload)
                                     : print_c_loops_preamble(p, &file.loops, root);
    if (!p)
        return NULL;
    /* That spares compilers the conversions, and OpenMP counts iterations in the iterator's type.
     */
    p->ranges.is_all_wide = true;
    put_file_scope_arrays(p, &file.kernel->signature, file.target);
    put_inner_head(p, &file, root, inner);
    p = loom_printer_print_str(print_loops(printer_finish(p), &file, root), "}\n\n");
    if (p)
        put_c_outer_function(p, &file.kernel->signature, inner);
    return printer_into_text(printer_finish(p));
}

char *c_file_write(const loom_kernel *kernel, enum loom_target target, unsigned flags)
{
    struct options options = kernel->ctx->options;
    options.omit_outermost_block = true;
    const int widest = signature_width(&kernel->signature);
    const int narrowest = widest > INT_BITS ? INT_BITS + 1 : INT_BITS;
    struct c_file file = {.kernel = kernel, .target = target, .flags = flags};
    if (target_offloads(target))
        return device_call(kernel, options, widest, narrowest, write_file, &file, &file.is_serial);
    return call_at_widest(kernel->ctx, &kernel->hold, options, widest, narrowest, write_file,
                          &file);
}
