/* Assertions that the tests of the readers and of the set and schedule calls share. */
#ifndef LOOM_TEST_API_SET_CHECKS_H
#define LOOM_TEST_API_SET_CHECKS_H

#include <polyloom/schedule.h>

#include <stdbool.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* isl must read what we print as equal to expected. Both take the object. */
void assert_set_is(loom_set *set, const char *expected);
void assert_map_is(loom_union_map *map, const char *expected);
/* Compares the printed tree with that of expected, and has isl read it. Takes the tree. */
void assert_tree_is(loom_schedule *tree, const char *expected);

/* Checks the error and part of its message, and resets it. */
void assert_error(loom_ctx *ctx, enum loom_error error, const char *part);
/* Checks that no handle is left, and frees the context. */
void finish_ctx(loom_ctx *ctx);

/* By evaluating the rows of set at the parameters and coordinates in point. */
bool set_contains(loom_set *set, const int64_t *point);

#endif
