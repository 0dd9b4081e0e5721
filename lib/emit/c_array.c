#include "emit/c_array.h"

#include "emit/c_body.h"

void put_array_declaration(loom_printer *p, const struct argument *array, const char *name)
{
    const bool is_pointer = array->has_row_pointers || (array->rank == 1 && !array->sizes[0]);
    put_text(p, array->is_const ? "const " : "");
    put_text(p, type_name(array->type));
    put_text(p, is_pointer ? " *" : " ");
    put_text(p, array->has_row_pointers ? "*" : "");
    put_text(p, name);
    for (size_t k = 0; !is_pointer && k < array->rank; k++) {
        put_char(p, '[');
        if (array->sizes[k])
            put_c_typed(p, array->sizes[k], NULL);
        put_char(p, ']');
    }
}

void put_file_scope_arrays(loom_printer *p, const struct signature *signature,
                           enum loom_target target)
{
    const bool is_openacc = target == loom_target_openacc;
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *array = &signature->arguments[i];
        if (array->origin == ORIGIN_ARGUMENT)
            continue;
        put_text(p, array->origin == ORIGIN_EXTERN ? "extern " : "");
        put_array_declaration(p, array, array->id->name);
        put_text(p, ";\n");
        if (!array->is_resident || (!is_openacc && target != loom_target_openmp_target))
            continue;
        put_text(p, is_openacc ? "#pragma acc declare create(" : "#pragma omp declare target(");
        put_text(p, array->id->name);
        put_text(p, ")\n");
    }
}
