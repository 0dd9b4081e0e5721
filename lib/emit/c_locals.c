#include "emit/c_locals.h"

#include "emit/c_body.h"
#include "text/c_name.h"

/*
 * Inside the function, an argument might hide the names of the C library. Any name without
 * the prefix might be a macro of the user.
 */
void put_heap_functions(loom_printer *p)
{
    put_text(p,
             "\n#ifndef LOOM_HEAP\n"
             "#define LOOM_HEAP\n"
             "#include <stddef.h>\n"
             "void *aligned_alloc(size_t, size_t);\n"
             "void free(void *);\n"
             "void abort(void);\n\n"
             "static inline int64_t loom_length(int64_t loom_n)\n"
             "{\n"
             "  return loom_n > 0 ? loom_n : 1;\n"
             "}\n"
             "\n"
             "static inline void *loom_allocate(int64_t loom_n, size_t loom_each)\n"
             "{\n"
             "  void *loom_memory = NULL;\n"
             "  if ((uint64_t)loom_n <= (SIZE_MAX - 63) / loom_each)\n"
             "    loom_memory = aligned_alloc(64, ((size_t)loom_n * loom_each + 63) / 64 * 64);\n"
             "  if (!loom_memory)\n"
             "    abort();\n"
             "  return loom_memory;\n"
             "}\n"
             "\n"
             "static inline void loom_release(void *loom_memory)\n"
             "{\n"
             "  free(loom_memory);\n"
             "}\n"
             "#endif\n");
}

static void put_size(loom_printer *p, const struct typed *size, bool may_be_empty)
{
    may_be_empty = may_be_empty && (size->op != OP_CONSTANT || size->value == 0);
    put_text(p, may_be_empty ? "loom_length(" : "");
    put_c_typed(p, size, NULL);
    put_text(p, may_be_empty ? ")" : "");
}

static void put_axes(loom_printer *p, const struct argument *local, bool is_on_heap)
{
    for (size_t k = is_on_heap; k < local->rank; k++) {
        put_char(p, '[');
        put_size(p, local->sizes[k], is_on_heap);
        put_char(p, ']');
    }
}

static bool is_consulted(const struct argument *local, const loom_ast_node *node)
{
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    bool found = false;
    for (size_t i = 0; statement && !found && i < statement->n_operands; i++)
        found = statement->operands[i].array == local && !statement->operands[i].is_written;
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = is_consulted(local, node->children[i]);
    return found;
}

void put_locals(loom_printer *p, variable_list locals, variable_list on_heap,
                const loom_ast_node *body)
{
    for (size_t i = 0; i < locals.n; i++) {
        const struct argument *local = locals.at[i];
        const bool is_on_heap = has_variable(on_heap, local);
        put_indent(p);
        put_text(p, type_name(local->type));
        put_text(p, !is_on_heap ? " " : local->rank > 1 ? " (*restrict " : " *restrict ");
        put_c_name(p, local->id);
        put_text(p, is_on_heap && local->rank > 1 ? ")" : "");
        put_axes(p, local, is_on_heap);
        if (is_on_heap) {
            put_text(p, " = loom_allocate(");
            put_size(p, local->sizes[0], true);
            put_text(p, ", sizeof(");
            put_text(p, type_name(local->type));
            put_axes(p, local, true);
            put_text(p, "))");
        }
        /* Compilers cannot always see that it is written before it is read. */
        put_text(p, local->rank == 0 ? " = 0;\n" : ";\n");
        if (!is_on_heap && !is_consulted(local, body)) {
            put_indent(p);
            put_text(p, "(void)");
            put_c_name(p, local->id);
            put_text(p, ";\n");
        }
    }
}

void put_locals_end(loom_printer *p, variable_list locals, variable_list on_heap)
{
    for (size_t i = locals.n; i-- > 0;)
        if (has_variable(on_heap, locals.at[i])) {
            put_indent(p);
            put_text(p, "loom_release(");
            put_c_name(p, locals.at[i]->id);
            put_text(p, ");\n");
        }
}
