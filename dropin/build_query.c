/* What a build answers: its schedule, and expressions that are right at its place. */
#include <isl/aff.h>
#include <isl/space.h>
#include <isl/union_map.h>

#include "build.h"
#include "export.h"
#include "import.h"

isl_space *isl_ast_build_get_schedule_space(isl_ast_build *build)
{
    struct call call;
    if (!call_start(&call, build))
        return NULL;
    isl_space *space = export_space(call.bridge, loom_ast_build_get_schedule_space(call.build));
    if (build->context)
        space = isl_space_align_params(isl_set_get_space(build->context), space);
    loom_id_list *iterators = loom_ast_build_get_iterators(call.build);
    if (!iterators)
        space = isl_space_free(space);
    for (int i = 0; i < loom_id_list_size(iterators); i++) {
        loom_id *iterator = loom_id_list_get_at(iterators, i);
        space =
            isl_space_set_dim_id(space, isl_dim_set, (unsigned)i, export_id(call.bridge, iterator));
        loom_id_free(iterator);
    }
    loom_id_list_free(iterators);
    call_end(&call);
    return space;
}

isl_union_map *isl_ast_build_get_schedule(isl_ast_build *build)
{
    struct call call;
    if (!call_start(&call, build))
        return NULL;
    isl_space *space = export_space(call.bridge, loom_ast_build_get_schedule_space(call.build));
    isl_union_map *schedule = export_union_map(call.bridge, loom_ast_build_get_schedule(call.build),
                                               isl_space_params(space));
    call_end(&call);
    return schedule;
}

isl_ast_expr *isl_ast_build_expr_from_set(isl_ast_build *build, isl_set *set)
{
    struct call call;
    if (!call_start(&call, build)) {
        isl_set_free(set);
        return NULL;
    }
    isl_ast_expr *expr = export_expr(
        call.bridge, loom_ast_build_expr_from_set(call.build, import_set(call.bridge, set)));
    call_end(&call);
    return expr;
}

static isl_ast_expr *from_function(isl_ast_build *build, isl_multi_pw_aff *function,
                                   loom_ast_expr *(*write)(loom_ast_build *, loom_pw_aff *))
{
    struct call call;
    if (!function || !call_start(&call, build)) {
        isl_multi_pw_aff_free(function);
        return NULL;
    }
    isl_ast_expr *expr =
        export_expr(call.bridge, write(call.build, import_function(call.bridge, function)));
    call_end(&call);
    return expr;
}

isl_ast_expr *isl_ast_build_expr_from_pw_aff(isl_ast_build *build, isl_pw_aff *pa)
{
    return from_function(build, isl_multi_pw_aff_from_pw_aff(pa), loom_ast_build_expr_from_pw_aff);
}

isl_ast_expr *isl_ast_build_access_from_multi_pw_aff(isl_ast_build *build, isl_multi_pw_aff *mpa)
{
    return from_function(build, mpa, loom_ast_build_access_from_multi_pw_aff);
}

isl_ast_expr *isl_ast_build_call_from_multi_pw_aff(isl_ast_build *build, isl_multi_pw_aff *mpa)
{
    return from_function(build, mpa, loom_ast_build_call_from_multi_pw_aff);
}

isl_ast_expr *isl_ast_build_access_from_pw_multi_aff(isl_ast_build *build, isl_pw_multi_aff *pma)
{
    return isl_ast_build_access_from_multi_pw_aff(build, isl_multi_pw_aff_from_pw_multi_aff(pma));
}

isl_ast_expr *isl_ast_build_call_from_pw_multi_aff(isl_ast_build *build, isl_pw_multi_aff *pma)
{
    return isl_ast_build_call_from_multi_pw_aff(build, isl_multi_pw_aff_from_pw_multi_aff(pma));
}
