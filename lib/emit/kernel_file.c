#include "emit/kernel_file.h"

#include "emit/c_declare.h"
#include "kernel/builder.h"
#include "text/write_tree.h"

static const struct c_view plain_view = {.is_kernel_file = true};

static void put_comments(loom_printer *p, const loom_kernel *kernel)
{
    for (const char *line = kernel->notes; line && *line;) {
        const size_t length = strcspn(line, "\n");
        put_text(p, "# ");
        put_bytes(p, line, length);
        put_char(p, '\n');
        line += length + (line[length] == '\n');
    }
    for (size_t i = 0; i < kernel->signature.n; i++) {
        const struct argument *argument = &kernel->signature.arguments[i];
        if (!argument->value)
            continue;
        put_text(p, "# ");
        put_text(p, argument->id->name);
        put_text(p, " stands for ");
        put_c_viewed(p, argument->value, &plain_view);
        put_char(p, '\n');
    }
}

static void put_arrays(loom_printer *p, const struct signature *signature)
{
    const char *heading = "arrays:\n";
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *array = &signature->arguments[i];
        if (array->origin == ORIGIN_ARGUMENT && array->memory == MEMORY_HOST &&
            !array->has_row_pointers)
            continue;
        put_text(p, heading);
        heading = "";
        put_text(p, array->origin == ORIGIN_EXTERN ? "  \"extern " : "  \"");
        if (array->origin == ORIGIN_ARGUMENT)
            put_text(p, array->id->name);
        else
            put_variable(p, array, &plain_view);
        for (size_t k = 0; array->has_row_pointers && k < array->rank; k++) {
            put_char(p, '[');
            if (array->sizes[k])
                put_c_viewed(p, array->sizes[k], &plain_view);
            put_char(p, ']');
        }
        put_text(p, array->is_resident || array->memory == MEMORY_DEVICE ? "\": device\n"
                    : array->memory == MEMORY_PRESENT                    ? "\": present\n"
                                                                         : "\": host\n");
    }
}

static void put_declarations(loom_printer *p, const loom_kernel *kernel)
{
    put_text(p, kernel->n_callees + kernel->n_locals ? "declare: |\n" : "");
    for (size_t i = 0; i < kernel->n_callees; i++) {
        put_text(p, "  ");
        put_callee(p, &kernel->callees[i]);
    }
    for (size_t i = 0; i < kernel->n_locals; i++) {
        put_text(p, "  ");
        put_variable(p, kernel->locals[i], &plain_view);
        put_text(p, ";\n");
    }
}

/* An iterator may share its name with a variable, or with the iterator of an outer loop. */
static const char **coordinate_names(loom_ctx *ctx, const loom_kernel *kernel,
                                     const struct statement *statement)
{
    struct builder taken = builder_from(ctx, kernel);
    taken.statements.n = 0;
    const char **names = SCRATCH(ctx, const char *, statement->tuple->n);
    for (size_t k = 0; k < statement->tuple->n; k++) {
        loom_id *name = builder_fresh_name(&taken, statement->names[k].iterator->name);
        names[k] = builder_add_local(&taken, name, TYPE_LONG, 0, NULL)->id->name;
    }
    return names;
}

static void put_statement(struct writer *writer, const struct statement *statement,
                          const char *const *names)
{
    loom_printer *p = writer->out;
    const struct c_view view = {.coordinates = names, .is_kernel_file = true};
    put_text(p, "  ");
    put_text(p, tuple_name(statement->tuple));
    put_char(p, '[');
    for (size_t k = 0; k < statement->tuple->n; k++) {
        put_text(p, k ? ", " : "");
        put_text(p, view.coordinates[k]);
    }
    put_text(p, "]: |\n");
    for (size_t i = 0; i < statement->n_assignments; i++) {
        put_text(p, "    ");
        put_c_assignment(p, &statement->assignments[i], &view);
    }
}

void write_kernel_file(struct writer *writer, const void *object)
{
    const loom_kernel *kernel = object;
    loom_printer *p = writer->out;
    put_comments(p, kernel);
    put_text(p, "function: |\n  ");
    put_prototype(p, &kernel->signature, &plain_view);
    put_char(p, '\n');
    put_arrays(p, &kernel->signature);
    put_declarations(p, kernel);
    put_text(p, kernel->n_statements ? "statements:\n" : "statements: {}\n");
    struct naming *namings = SCRATCH(writer->ctx, struct naming, kernel->n_statements);
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        namings[s] = (struct naming){statement->tuple, ROLE_OUTPUT,
                                     coordinate_names(writer->ctx, kernel, statement)};
        put_statement(writer, statement, namings[s].names);
    }
    writer->domain_names = naming_index_make(writer->ctx, namings, kernel->n_statements);
    put_text(p, "schedule:");
    write_indented_tree(writer, kernel->schedule, 2);
    put_text(p, kernel->reassociates ? "transform: reassociate\n" : "");
}
