#include "translate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "c_source.h"
#include "files.h"
#include "kernel.h"
#include "picture.h"
#include "program.h"

/* A kernel file goes all the way to *source. Returns true if there is a schedule to go on with. */
static bool read_schedule(struct input *input, const char *path, char **source)
{
    size_t length = 0;
    char *text = read_text(path, &length);
    const bool wants_kernel = input->arguments->format == FORMAT_KERNEL ||
                              (text && input->arguments->picture.is_wanted &&
                               (has_kernel_keys(text) || is_c_file(path, text)));
    if (!text)
        report(input, ERROR, "cannot read: %s", strerror(errno));
    else if (length > 0 && text[length - 1] == '\0')
        report(input, ERROR, "byte %zu is NUL; if the file is UTF-16, save it as UTF-8", length);
    else if (wants_kernel && is_c_file(path, text))
        *source = translate_c(input, text, length);
    else if (is_c_file(path, text) && strstr(text, "pragma scop"))
        report(input, ERROR, "a C file needs --target or --to-kernel");
    else if (wants_kernel)
        *source = translate_kernel(input, loom_kernel_read(input->ctx, text, length, input->name));
    const bool done =
        !input->refused && !wants_kernel &&
        loom_read_input(input->ctx, text, length, input->name, &input->tree, &input->map,
                        &input->context, &input->options) == loom_stat_ok;
    free(text);
    return done;
}

static bool is_valid(const struct input *input)
{
    if (input->tree)
        return loom_schedule_validate(input->tree) == loom_stat_ok;
    return loom_schedule_map_validate(input->map, input->context, input->options) == loom_stat_ok;
}

struct lengths {
    size_t shortest, longest;
};

static loom_stat note_length(const loom_rows *rows, void *user)
{
    struct lengths *lengths = user;
    if (!rows->out->id && rows->out->n < lengths->shortest)
        lengths->shortest = rows->out->n;
    if (!rows->out->id && rows->out->n > lengths->longest)
        lengths->longest = rows->out->n;
    return loom_stat_ok;
}

/* People expect [0] to come before [1, i], but such points are not ordered. */
static void warn_if_ragged(struct input *input)
{
    struct lengths lengths = {SIZE_MAX, 0};
    if (loom_union_map_foreach_rows(input->map, note_length, &lengths) == loom_stat_ok &&
        lengths.shortest < lengths.longest)
        report(input, WARNING,
               "the schedule has points with %zu and with %zu coordinates, which may run in any "
               "order; pad the shorter ones with zeros",
               lengths.shortest, lengths.longest);
}

static loom_ast_node *generate(struct input *input)
{
    loom_ast_build *build = NULL;
    loom_ast_node *ast = NULL;
    if (input->tree) {
        loom_schedule *tree = loom_schedule_copy(input->tree);
        if (input->arguments->full_tiles)
            tree = loom_schedule_isolate_full_tiles(tree);
        build = loom_ast_build_alloc(input->ctx);
        ast = loom_ast_build_node_from_schedule(build, tree);
    } else if (input->arguments->full_tiles) {
        report(input, ERROR, "--isolate-full-tiles needs a schedule tree, not a schedule map");
    } else {
        warn_if_ragged(input);
        build = loom_ast_build_from_context(loom_set_copy(input->context));
        build = loom_ast_build_set_options(build, loom_union_map_copy(input->options));
        ast = loom_ast_build_node_from_schedule_map(build, loom_union_map_copy(input->map));
    }
    loom_ast_build_free(build);
    return ast;
}

/* A comment with the input's name. The library escapes it as it does any mark. */
static loom_printer *print_heading(loom_printer *p, const struct input *input)
{
    loom_ast_node *nothing =
        loom_ast_node_block_from_children(loom_ast_node_list_alloc(input->ctx, 0));
    loom_ast_node *mark =
        loom_ast_node_alloc_mark(loom_id_alloc(input->ctx, input->name, NULL), nothing);
    char *text = loom_ast_node_to_C_str(mark);
    if (text)
        text[strcspn(text, "\n")] = '\0';
    p = loom_printer_end_line(loom_printer_print_str(p, text));
    free(text);
    loom_ast_node_free(mark);
    return p;
}

static char *print(struct input *input, loom_ast_node *ast)
{
    loom_printer *p = loom_printer_to_str(input->ctx);
    if (input->arguments->format == FORMAT_PROGRAM) {
        p = print_program(p, input, ast);
    } else if (input->arguments->format == FORMAT_JSON) {
        char *json = loom_ast_node_to_json(ast);
        p = loom_printer_end_line(loom_printer_print_str(p, json));
        free(json);
    } else {
        if (input->arguments->n_files > 1)
            p = print_heading(p, input);
        p = loom_printer_print_ast_node(p, ast);
    }
    char *text = loom_printer_get_str(p);
    loom_printer_free(p);
    return text;
}

/* Frees text. */
static loom_printer *print_line(loom_printer *p, char *text)
{
    const bool is_ended = text && *text && text[strlen(text) - 1] == '\n';
    p = loom_printer_print_str(p, text);
    free(text);
    return is_ended ? p : loom_printer_end_line(p);
}

/* The input as it was read, in a form that both this program and isl read. */
static char *print_as_isl(const struct input *input)
{
    loom_printer *p = loom_printer_to_str(input->ctx);
    if (input->tree) {
        loom_schedule *tree = loom_schedule_copy(input->tree);
        if (input->arguments->full_tiles)
            tree = loom_schedule_isolate_full_tiles(tree);
        p = print_line(p, loom_schedule_to_str(tree));
        loom_schedule_free(tree);
    } else {
        p = print_line(p, loom_union_map_to_str(input->map));
        p = print_line(p, loom_set_to_str(input->context));
        p = print_line(p, loom_union_map_to_str(input->options));
    }
    char *text = loom_printer_get_str(p);
    loom_printer_free(p);
    return text;
}

static void report_library_error(struct input *input)
{
    const char *message = input->ctx ? loom_ctx_last_error_msg(input->ctx) : "out of memory";
    if (!message)
        message = "the library failed and gave no cause";
    const size_t length = strlen(input->name);
    if (strncmp(message, input->name, length) == 0 && message[length] == ':')
        fprintf(input->messages, "%s\n", message);
    else
        report(input, ERROR, "%s", message);
}

char *translate(const struct arguments *arguments, const char *path, FILE *messages,
                struct side_file *side)
{
    struct input input = {.arguments = arguments,
                          .name = is_standard_input(path) ? "<stdin>" : path,
                          .messages = messages,
                          .side = side,
                          .ctx = loom_ctx_alloc()};
    loom_ast_node *ast = NULL;
    char *text = NULL;
    loom_ctx_set_warning_handler(input.ctx, report_library_warning, &input);
    if (input.ctx && configure(input.ctx, arguments) == loom_stat_ok &&
        read_schedule(&input, path, &text) && (!arguments->validate || is_valid(&input))) {
        if (arguments->format == FORMAT_ISL)
            text = print_as_isl(&input);
        else if (arguments->picture.is_wanted)
            text = draw_schedule(&input);
        else
            ast = generate(&input);
    }
    if (ast)
        text = print(&input, ast);
    if (!text && !input.refused)
        report_library_error(&input);
    loom_ast_node_free(ast);
    loom_schedule_free(input.tree);
    loom_union_map_free(input.map);
    loom_union_map_free(input.options);
    loom_set_free(input.context);
    loom_ctx_free(input.ctx);
    forget_warnings(&input);
    return text;
}
