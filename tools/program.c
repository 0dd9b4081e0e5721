#include "program.h"

#include <ctype.h>

#include "parameters.h"

/*
 * The helpers are functions because nested macros would double in size at each level. No name
 * in the input is printed as one of the loom_ names here, and stdio.h comes after the code so
 * that its macros cannot meet a parameter.
 */
static const char prologue[] =
    "#include <stdint.h>\n"
    "\n"
    "long long min(long long a, long long b) { return a < b ? a : b; }\n"
    "long long max(long long a, long long b) { return a > b ? a : b; }\n"
    "long long floord(long long n, long long d) { return n / d - (n % d < 0); }\n"
    "long long ceild(long long n, long long d) { return n / d + (n % d > 0); }\n"
    "void loom_visit(const char *name, int n, const long long *coordinates);\n"
    "\n"
    "static void loom_run(void)\n"
    "{\n";

static const char epilogue[] =
    "}\n"
    "\n"
    "#include <stdio.h>\n"
    "\n"
    "void loom_visit(const char *name, int n, const long long *coordinates)\n"
    "{\n"
    "  printf(\"%s(\", name);\n"
    "  for (int i = 0; i < n; i += 1)\n"
    "    printf(\"%s%lld\", i ? \", \" : \"\", coordinates[i]);\n"
    "  puts(\")\");\n"
    "}\n"
    "\n"
    "int main(void)\n"
    "{\n"
    "  loom_run();\n"
    "  return fflush(stdout) != 0 || ferror(stdout);\n"
    "}\n";

/* Takes expr. */
static loom_printer *print_expr(loom_printer *p, loom_ast_expr *expr)
{
    p = loom_printer_print_ast_expr(p, expr);
    loom_ast_expr_free(expr);
    return p;
}

static loom_printer *print_int(loom_printer *p, int64_t value)
{
    return print_expr(p, loom_ast_expr_from_si(loom_printer_get_ctx(p), value));
}

static loom_printer *print_string_contents(loom_printer *p, const char *text)
{
    for (; text && *text; text++) {
        const unsigned char c = (unsigned char)*text;
        char spelling[sizeof "\\377"];
        snprintf(spelling, sizeof spelling, isalnum(c) || c == '_' ? "%c" : "\\%03o", c);
        p = loom_printer_print_str(p, spelling);
    }
    return p;
}

static loom_printer *print_visit(loom_printer *p, loom_ast_print_options *options,
                                 loom_ast_node *node, void *user)
{
    (void)user;
    loom_ast_print_options_free(options);
    loom_ast_expr *call = loom_ast_node_user_get_expr(node);
    loom_ast_expr *function = loom_ast_expr_op_get_arg(call, 0);
    loom_id *statement = loom_ast_expr_id_get_id(function);
    const int n = loom_ast_expr_op_get_n_arg(call) - 1;

    p = loom_printer_print_str(loom_printer_start_line(p), "loom_visit(\"");
    p = print_string_contents(p, loom_id_get_name(statement));
    p = print_int(loom_printer_print_str(p, "\", "), n);
    for (int i = 1; i <= n; i++) {
        p = loom_printer_print_str(p, i == 1 ? ", (const long long[]){" : ", ");
        p = print_expr(p, loom_ast_expr_op_get_arg(call, i));
    }
    p = loom_printer_print_str(p, n ? "});\n" : ", 0);\n");

    loom_id_free(statement);
    loom_ast_expr_free(function);
    loom_ast_expr_free(call);
    return p;
}

loom_printer *print_program(loom_printer *p, struct input *input, loom_ast_node *ast)
{
    loom_id_list *parameters = checked_parameters(input, ast);
    if (!parameters)
        return loom_printer_free(p);
    p = loom_printer_indent(loom_printer_print_str(p, prologue), 2);
    for (int i = 0; i < loom_id_list_size(parameters); i++) {
        loom_id *id = loom_id_list_get_at(parameters, i);
        p = loom_printer_print_str(loom_printer_start_line(p), "const long long ");
        p = loom_printer_print_str(loom_printer_print_id(p, id), " = ");
        p = print_int(p, find_parameter(input->arguments, loom_id_get_name(id))->value);
        p = loom_printer_print_str(p, ";\n");
        loom_id_free(id);
    }
    loom_id_list_free(parameters);
    loom_ast_print_options *options = loom_ast_print_options_alloc(input->ctx);
    p = loom_ast_node_print(ast, p,
                            loom_ast_print_options_set_print_user(options, print_visit, NULL));
    return loom_printer_print_str(p, epilogue);
}
