/*
 * Generating ASTs. A build says what is known at a place in the code, and how to go on from
 * there. Builds are counted values: a function that changes one returns the result, and other
 * holders see no change. A copy of a callback's build stays usable after generation has ended.
 *
 * The schedule space of a build is an unnamed tuple with one coordinate for each loop around.
 */
#ifndef POLYLOOM_AST_BUILD_H
#define POLYLOOM_AST_BUILD_H

#include <polyloom/ast.h>
#include <polyloom/schedule.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_ast_build loom_ast_build;

LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_alloc(loom_ctx *ctx);
/* The code may assume context. Its coordinates, if any, stand for loops around that code. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_from_context(LOOM_TAKE loom_set *context);
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_copy(LOOM_KEEP loom_ast_build *build);
LOOM_API LOOM_NULL loom_ast_build *loom_ast_build_free(LOOM_TAKE loom_ast_build *build);
LOOM_API loom_ctx *loom_ast_build_get_ctx(LOOM_KEEP loom_ast_build *build);

/* Also assumes set, which is over the parameters or the schedule space. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_restrict(LOOM_TAKE loom_ast_build *build,
                                                           LOOM_TAKE loom_set *set);
/* For the map form: from schedule points to atomic[d], unroll[d], separate[d] and classes. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_options(LOOM_TAKE loom_ast_build *build,
                                                              LOOM_TAKE loom_union_map *options);
/*
 * The iterators of the next dimensions, one each, whether or not it gets a loop. Generation fails
 * if a loop would get the name of a parameter, of a statement in it, or of an outer iterator.
 */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_iterators(LOOM_TAKE loom_ast_build *build,
                                                                LOOM_TAKE loom_id_list *iterators);

/* Callbacks run in the order of the code. One that returns NULL or an error stops generation. */

/* Sees each call, inside its guard, and returns what is to stand in its place. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_at_each_domain(
    LOOM_TAKE loom_ast_build *build,
    LOOM_GIVE loom_ast_node *(*fn)(LOOM_TAKE loom_ast_node *node, LOOM_KEEP loom_ast_build *build,
                                   void *user),
    void *user);
/* Runs before the body is written, and returns the loop's annotation. The build is inside it. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_before_each_for(
    LOOM_TAKE loom_ast_build *build,
    LOOM_GIVE loom_id *(*fn)(LOOM_KEEP loom_ast_build *build, void *user), void *user);
/* Sees the finished loop with the same build, and returns what is to stand in its place. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_after_each_for(
    LOOM_TAKE loom_ast_build *build,
    LOOM_GIVE loom_ast_node *(*fn)(LOOM_TAKE loom_ast_node *node, LOOM_KEEP loom_ast_build *build,
                                   void *user),
    void *user);
/* The two mark callbacks come in pairs, as the two loop callbacks do. */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_before_each_mark(
    LOOM_TAKE loom_ast_build *build,
    loom_stat (*fn)(LOOM_KEEP loom_id *mark, LOOM_KEEP loom_ast_build *build, void *user),
    void *user);
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_after_each_mark(
    LOOM_TAKE loom_ast_build *build,
    LOOM_GIVE loom_ast_node *(*fn)(LOOM_TAKE loom_ast_node *node, LOOM_KEEP loom_ast_build *build,
                                   void *user),
    void *user);
/*
 * Makes each leaf in place of the generator, guard included: the loops around may reach points
 * that are not in loom_ast_build_get_schedule. The build has no options and no callbacks.
 */
LOOM_API LOOM_GIVE loom_ast_build *loom_ast_build_set_create_leaf(
    LOOM_TAKE loom_ast_build *build,
    LOOM_GIVE loom_ast_node *(*fn)(LOOM_TAKE loom_ast_build *build, void *user), void *user);

/* Generating. */

LOOM_API LOOM_GIVE loom_ast_node *
loom_ast_build_node_from_schedule(LOOM_KEEP loom_ast_build *build,
                                  LOOM_TAKE loom_schedule *schedule);
/*
 * Inside loops, the range of the schedule is [schedule space -> new dimensions], and so is the
 * domain of the options.
 */
LOOM_API LOOM_GIVE loom_ast_node *
loom_ast_build_node_from_schedule_map(LOOM_KEEP loom_ast_build *build,
                                      LOOM_TAKE loom_union_map *schedule);

/* Asking a callback's build. */

/* All points of the schedule space. */
LOOM_API LOOM_GIVE loom_set *loom_ast_build_get_schedule_space(LOOM_KEEP loom_ast_build *build);
/* The iterator for each coordinate of the schedule space. */
LOOM_API LOOM_GIVE loom_id_list *loom_ast_build_get_iterators(LOOM_KEEP loom_ast_build *build);
/* From the instances that reach this place, whatever nodes below do, to the schedule space. */
LOOM_API LOOM_GIVE loom_union_map *loom_ast_build_get_schedule(LOOM_KEEP loom_ast_build *build);
/* In at_each_domain: from the schedule space to the instance that the call runs. */
LOOM_API LOOM_GIVE loom_pw_aff *loom_ast_build_get_instance(LOOM_KEEP loom_ast_build *build);
/*
 * In a loop's callbacks: whether dependences relates two instances that one execution of the loop
 * runs in different iterations. The answer is exact, and counts the statements that extensions and
 * expansions further down bring in.
 */
LOOM_API loom_bool loom_ast_build_loop_carries(LOOM_KEEP loom_ast_build *build,
                                               LOOM_KEEP loom_union_map *dependences);

/*
 * Expressions, right at the build's place. Their input is over the parameters or the schedule
 * space. Where a function is not defined, the expression has some value.
 */

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_build_expr_from_set(LOOM_KEEP loom_ast_build *build,
                                                               LOOM_TAKE loom_set *set);
/* The function has one output. */
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_build_expr_from_pw_aff(LOOM_KEEP loom_ast_build *build,
                                                                  LOOM_TAKE loom_pw_aff *function);
/* The output tuple names the array; a nested one, [A[i] -> f[j]], gives A[i].f[j]. */
LOOM_API LOOM_GIVE loom_ast_expr *
loom_ast_build_access_from_pw_multi_aff(LOOM_KEEP loom_ast_build *build,
                                        LOOM_TAKE loom_pw_aff *function);
LOOM_API LOOM_GIVE loom_ast_expr *
loom_ast_build_call_from_pw_multi_aff(LOOM_KEEP loom_ast_build *build,
                                      LOOM_TAKE loom_pw_aff *function);
/* The same two, under the names that isl has for its other type of function. */
LOOM_API LOOM_GIVE loom_ast_expr *
loom_ast_build_access_from_multi_pw_aff(LOOM_KEEP loom_ast_build *build,
                                        LOOM_TAKE loom_pw_aff *function);
LOOM_API LOOM_GIVE loom_ast_expr *
loom_ast_build_call_from_multi_pw_aff(LOOM_KEEP loom_ast_build *build,
                                      LOOM_TAKE loom_pw_aff *function);

#ifdef __cplusplus
}
#endif

#endif
