#include "emit/device_c.h"

#include "emit/c_body.h"
#include "emit/data_region.h"
#include "text/c_expr.h"
#include "text/c_name.h"

/* In the forms for an axis, $ stands for its letter and # for its number. */
static const struct spelling {
    const char *head, *size[2], *global, *restricted, *shared, *barrier;
    const char *thread, *group, *first, *step;
} spellings[] = {[DIALECT_CUDA] = {"static __global__ void ",
                                   {"__launch_bounds__(", ") "},
                                   "",
                                   "__restrict__ ",
                                   "__shared__ ",
                                   "__syncthreads();\n",
                                   "threadIdx.x",
                                   "(int)blockIdx.$",
                                   "blockIdx.$ * blockDim.$ + threadIdx.$",
                                   "gridDim.$ * blockDim.$"},
                 [DIALECT_OPENCL] = {"__kernel void ",
                                     {"__attribute__((reqd_work_group_size(", ", 1, 1))) "},
                                     "__global ",
                                     "restrict ",
                                     "__local ",
                                     "barrier(CLK_LOCAL_MEM_FENCE);\n",
                                     "(int)get_local_id(0)",
                                     "(int)get_group_id(#)",
                                     "get_global_id(#)",
                                     "get_global_size(#)"}};

/* The keywords, macros and built-in names of both languages. A * stands for any end. */
static bool is_device_word(const char *name)
{
    static const char words[] =
        "and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept const_cast "
        "consteval constinit co_await co_return co_yield "
        "decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not "
        "not_eq operator or or_eq private protected public "
        "reinterpret_cast requires static_cast template this throw try typeid typename using "
        "virtual wchar_t xor xor_eq "
        "blockDim blockIdx gridDim threadIdx warpSize dim3 errno stdin stdout stderr EOF NAN NULL "
        "BUFSIZ INFINITY MAXFLOAT math_errhandling "
        "kernel global local constant generic read_only write_only read_write uniform pipe half "
        "uchar ushort uint ulong vec_step barrier "
        "LOOM_* rint round ldexp abs _* M_* CL* cl_* cuda* CUDA* get_* image1* image2* image3* "
        "sampler_t event_t FLT_* DBL_* FP_* HUGE_* INT* UINT* EXIT_* SEEK_* ";
    const size_t length = strlen(name);
    for (const char *word = words; *word; word = strchr(word, ' ') + 1) {
        const size_t n = strcspn(word, " *");
        if ((word[n] == '*' ? length >= n : length == n) && strncmp(name, word, n) == 0)
            return true;
    }
    const char *suffix = strrchr(name, '_');
    return suffix && (!strcmp(suffix, "_MAX") || !strcmp(suffix, "_MIN") ||
                      !strcmp(suffix, "_WIDTH") || !strcmp(suffix, "_BIT"));
}

struct options device_options(const loom_ctx *ctx)
{
    struct options options = ctx->options;
    options.omit_outermost_block = true;
    *options.iterator_type = '\0';
    return options;
}

loom_printer *device_printer(loom_ctx *ctx)
{
    loom_printer *p = loom_printer_to_str(ctx);
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_min, "LOOM_MIN");
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_max, "LOOM_MAX");
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_fdiv_q, "LOOM_FLOORD");
    if (p) {
        p->is_reserved = is_device_word;
        p->lacks_huge = true;
    }
    return p;
}

void put_comment_lines(loom_printer *p, const char *lines)
{
    while (*lines) {
        const size_t length = strcspn(lines, "\n");
        put_indent(p);
        put_c_comment_text(p, lines, length);
        put_char(p, '\n');
        lines += length + (lines[length] == '\n');
    }
}

static void put_for_axis(loom_printer *p, const char *form, size_t along)
{
    for (; *form; form++)
        put_bytes(p, *form == '$' ? &"xyz"[along] : *form == '#' ? &"012"[along] : form, 1);
}

static void put_parameters(loom_printer *p, const struct spelling *spelling,
                           const struct launch *launch)
{
    put_text(p, launch->n_inputs ? "(" : "(void");
    for (size_t i = 0; i < launch->n_inputs; i++) {
        const struct input *input = &launch->inputs[i];
        put_text(p, i ? ", " : "");
        put_text(p, input->value ? "" : spelling->global);
        put_text(p, input->value || input->is_written ? "" : "const ");
        put_text(p, type_name(portable_type(input->type)));
        put_text(p, input->value ? " " : " *");
        put_text(p, input->value ? "" : spelling->restricted);
        put_c_name(p, input->name);
    }
    put_text(p, ")\n");
}

void put_device_variables(loom_printer *p, const struct launch *launch, const char *shared)
{
    for (size_t i = 0; i < launch->n_variables; i++) {
        const struct argument *variable = launch->variables[i].variable;
        if (!nest_mentions(launch->body, variable->id))
            continue;
        put_indent(p);
        put_text(p, launch->variables[i].is_shared ? shared : "");
        put_text(p, type_name(portable_type(variable->type)));
        put_char(p, ' ');
        put_c_name(p, variable->id);
        for (size_t k = 0; k < variable->rank; k++) {
            put_char(p, '[');
            put_int(p, variable->sizes[k]->value);
            put_char(p, ']');
        }
        put_text(p, variable->rank ? ";\n" : " = 0;\n");
    }
}

static void start_constant(loom_printer *p, enum scalar_type type, const loom_id *name)
{
    put_indent(p);
    put_text(p, type == TYPE_INT && !p->ranges.is_all_wide ? "const int " : "const int64_t ");
    put_c_name(p, name);
    put_text(p, " = ");
}

static void put_digits(loom_printer *p, const struct spelling *spelling,
                       const struct launch *launch)
{
    for (size_t i = 0; i < launch->n_digits; i++) {
        const struct digit digit = launch->digits[i];
        if (!nest_mentions(launch->body, digit.name))
            continue;
        start_constant(p, TYPE_INT, digit.name);
        put_text(p, spelling->thread);
        if (digit.divisor > 1) {
            put_text(p, " / ");
            put_int(p, digit.divisor);
        }
        if (digit.divisor * digit.modulus < launch->group_size[0]) {
            put_text(p, " % ");
            put_int(p, digit.modulus);
        }
        put_text(p, ";\n");
    }
}

static void put_factor(loom_printer *p, const char *before, const loom_ast_expr *factor)
{
    put_text(p, before);
    put_text(p, factor->n_args ? "(" : "");
    put_c_expr(p, factor);
    put_text(p, factor->n_args ? ")" : "");
}

static void open_grid_loop(loom_printer *p, const struct spelling *spelling,
                           const struct launch *launch, size_t along)
{
    const size_t n = launch_axes_along(launch, along);
    put_indent(p);
    put_for_axis(p, "for (int64_t loom_$ = ", along);
    put_for_axis(p, spelling->first, along);
    put_for_axis(p, "; loom_$ < ", along);
    for (size_t k = 0; k < n; k++)
        put_factor(p, k ? " * " : n > 1 ? "(int64_t)" : "", launch->axes[along + k].count);
    put_for_axis(p, "; loom_$ += ", along);
    put_for_axis(p, spelling->step, along);
    put_text(p, ") ");
    open_brace(p);
}

static void put_axes(loom_printer *p, const struct spelling *spelling, const struct launch *launch,
                     size_t along)
{
    const size_t n = launch_axes_along(launch, along);
    const struct grid_axis *axes = launch->axes + along;
    for (size_t k = 0; k < n; k++) {
        if (!nest_mentions(launch->body, axes[k].name))
            continue;
        start_constant(p, axes[k].type, axes[k].name);
        if (launch->is_cooperative) {
            put_text(p, n > 1 ? "(" : "");
            put_c_name(p, launch->starts[along]);
            put_text(p, " + ");
            put_for_axis(p, spelling->group, along);
            put_text(p, n > 1 ? ")" : "");
        } else {
            put_for_axis(p, "loom_$", along);
        }
        for (size_t inner = 0; inner <= k && inner + 1 < n; inner++)
            put_factor(p, inner < k ? " / " : " % ", axes[inner].count);
        if (!expr_is_int(axes[k].low, 0) && (n > 1 || !launch->is_cooperative))
            put_factor(p, " + ", axes[k].low);
        put_text(p, ";\n");
    }
}

static loom_printer *print_statement(loom_printer *p, loom_ast_print_options *options,
                                     loom_ast_node *node, void *spelling)
{
    loom_ast_print_options_free(options);
    if (statement_is_barrier(nest_statement(node))) {
        put_indent(p);
        put_text(p, ((const struct spelling *)spelling)->barrier);
    } else {
        put_c_body(p, node);
    }
    return printer_finish(p);
}

static loom_printer *print_loop(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *loop, void *launch)
{
    const int copies = loop_unrolling(launch, loop);
    if (copies > 1) {
        put_indent(p);
        put_text(p, "#pragma unroll");
        if (copies < UNROLL_FULLY) {
            put_char(p, ' ');
            put_int(p, copies);
        }
        put_char(p, '\n');
    }
    return loom_ast_node_for_print(loop, p, options);
}

loom_printer *print_device_function(loom_printer *p, enum dialect dialect,
                                    const struct device_program *program,
                                    const struct launch *launch, const char *prefix)
{
    if (!p)
        return NULL;
    const struct spelling *spelling = &spellings[dialect];
    p->ranges.is_all_wide = program->parameter_width > NARROW_BITS;
    put_char(p, '\n');
    put_comment_lines(p, launch->notes);
    put_text(p, spelling->head);
    if (launch->is_cooperative) {
        put_text(p, spelling->size[0]);
        put_int(p, launch->group_size[0]);
        put_text(p, spelling->size[1]);
    }
    put_text(p, prefix);
    put_int(p, (int64_t)launch->number);
    put_parameters(p, spelling, launch);
    open_brace(p);
    put_device_variables(p, launch, spelling->shared);
    put_digits(p, spelling, launch);
    size_t n_loops = 0;
    for (size_t along = launch->n_axes < GRID_AXES ? launch->n_axes : GRID_AXES; along-- > 0;) {
        if (!launch->is_cooperative)
            open_grid_loop(p, spelling, launch, along);
        n_loops += !launch->is_cooperative;
        put_axes(p, spelling, launch, along);
    }
    loom_ast_print_options *hooks = loom_ast_print_options_alloc(p->ctx);
    hooks = loom_ast_print_options_set_print_user(hooks, print_statement, (void *)spelling);
    hooks = loom_ast_print_options_set_print_for(hooks, print_loop, (void *)launch);
    p = loom_ast_node_print(launch->body, printer_finish(p), hooks);
    for (size_t i = 0; p && i <= n_loops; i++)
        close_brace(p, "\n");
    return p;
}
