#include "emit/c_declare.h"

void put_undef(loom_printer *p, const char *macro)
{
    put_text(p, "#undef ");
    put_text(p, macro);
    put_char(p, '\n');
}

void put_variable(loom_printer *p, const struct argument *variable, const struct c_view *view)
{
    put_text(p, variable->is_const ? "const " : "");
    put_text(p, type_name(variable->type));
    put_text(p, !variable->has_row_pointers ? " " : " **");
    put_viewed_name(p, variable->id, view);
    for (size_t k = 0; !variable->has_row_pointers && k < variable->rank; k++) {
        put_char(p, '[');
        /* C would ask for a positive first size, and GCC for an array of that size. */
        if (variable->sizes[k] && (k > 0 || view->is_kernel_file))
            put_c_viewed(p, variable->sizes[k], view);
        put_char(p, ']');
    }
}

void put_prototype(loom_printer *p, const struct signature *signature, const struct c_view *view)
{
    if (signature->text) {
        put_text(p, signature->text);
        return;
    }
    put_text(p, "void ");
    put_text(p, signature->name->name);
    const char *separator = "(";
    /* Those that are computed come first, since sizes may refer to them. */
    for (int is_computed = view->is_kernel_file; is_computed >= 0; is_computed--)
        for (size_t i = 0; i < signature->n; i++)
            if ((signature->arguments[i].value != NULL) == is_computed) {
                put_text(p, separator);
                put_variable(p, &signature->arguments[i], view);
                separator = ", ";
            }
    put_text(p, *separator == '(' ? "(void)" : ")");
}

void put_callee(loom_printer *p, const struct callee *callee)
{
    put_text(p, type_name(callee->type));
    put_char(p, ' ');
    put_text(p, callee->name);
    for (size_t k = 0; k < callee->n_args; k++) {
        put_text(p, k ? ", " : "(");
        put_text(p, type_name(callee->args[k]));
    }
    put_text(p, callee->n_args ? ");\n" : "(void);\n");
}

static bool needs_header(const loom_kernel *kernel, const struct typed *expr, const char *header)
{
    const bool is_named = expr && expr->op == OP_CONSTANT && *expr->text >= 'A';
    const char *own = is_named                      ? "math.h"
                      : expr && expr->op == OP_CALL ? kernel_callee(kernel, expr->text).header
                                                    : NULL;
    bool found = own && strcmp(own, header) == 0;
    for (size_t i = 0; expr && !found && i < expr->n; i++)
        found = needs_header(kernel, expr->args[i], header);
    return found;
}

static bool bodies_need(const loom_kernel *kernel, const char *header)
{
    for (size_t i = 0; i < kernel->signature.n; i++)
        if (needs_header(kernel, kernel->signature.arguments[i].value, header))
            return true;
    for (size_t s = 0; s < kernel->n_statements; s++)
        for (size_t i = 0; i < kernel->statements[s].n_assignments; i++) {
            const struct assignment *assignment = &kernel->statements[s].assignments[i];
            if (needs_header(kernel, assignment->target, header) ||
                needs_header(kernel, assignment->value, header) ||
                needs_header(kernel, assignment->condition, header))
                return true;
        }
    return false;
}

static bool starts_as(const char *name, const char *const *starts)
{
    while (*starts && strncmp(name, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts != NULL;
}

/* Keeps a name at file scope apart from a function of <math.h>, by renaming that while it is read.
 */
static void hide(loom_printer *p, const char *name, bool is_before)
{
    static const char *const others[] = {"gamma",      "finite",  "drem",     "sig",   "scalb",
                                         "exp10",      "nan",     "modf",     "frexp", "remquo",
                                         "nexttoward", "float_t", "double_t", NULL};
    const struct callee callee = library_callee(name);
    const bool clashes = callee.name || starts_as(name, others);
    if (clashes && !is_before)
        put_undef(p, name);
    if (!clashes || !is_before)
        return;
    put_text(p, "#define ");
    put_text(p, name);
    put_text(p, " loom_hidden_");
    put_text(p, name);
    put_char(p, '\n');
}

static void hide_file_scope(loom_printer *p, const loom_kernel *kernel, bool is_before)
{
    hide(p, kernel->signature.name->name, is_before);
    for (size_t i = 0; i < kernel->signature.n; i++)
        if (kernel->signature.arguments[i].origin != ORIGIN_ARGUMENT)
            hide(p, kernel->signature.arguments[i].id->name, is_before);
    for (size_t i = 0; i < kernel->n_callees; i++)
        hide(p, kernel->callees[i].name, is_before);
}

void put_callee_declarations(loom_printer *p, const loom_kernel *kernel)
{
    static const char *const macros[] = {
        "M_", "FP_", "HUGE", "NAN", "INFINITY", "MATH_", "math_errhandling", "MAXFLOAT", NULL};
    const size_t n = kernel->signature.n;
    if (bodies_need(kernel, "math.h")) {
        hide_file_scope(p, kernel, true);
        put_text(p, "#include <math.h>\n");
        hide_file_scope(p, kernel, false);
        for (size_t i = 0; i < n + kernel->n_locals; i++) {
            const char *name =
                (i < n ? &kernel->signature.arguments[i] : kernel->locals[i - n])->id->name;
            if (starts_as(name, macros))
                put_undef(p, name);
        }
    }
    if (bodies_need(kernel, "stdlib.h"))
        put_text(p, "#include <stdlib.h>\n");
    for (size_t i = 0; i < kernel->n_callees; i++)
        put_callee(p, &kernel->callees[i]);
}
