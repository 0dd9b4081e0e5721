/*
 * isl's objects as polyloom's, by structure. Each function takes its argument, and gives NULL
 * with an error in one of the two contexts if it fails.
 */
#ifndef LOOM_DROPIN_IMPORT_H
#define LOOM_DROPIN_IMPORT_H

#include <isl/aff_type.h>
#include <isl/map_type.h>
#include <isl/schedule_type.h>
#include <isl/union_map_type.h>

#include "bridge.h"

loom_set *import_set(struct bridge *bridge, isl_set *set);
loom_set *import_union_set(struct bridge *bridge, isl_union_set *set);
loom_union_map *import_union_map(struct bridge *bridge, isl_union_map *map);
loom_pw_aff *import_band_members(struct bridge *bridge, isl_multi_union_pw_aff *members);
/* For making expressions: the result may be defined at more points than function. */
loom_pw_aff *import_function(struct bridge *bridge, isl_multi_pw_aff *function);
loom_schedule *import_schedule(struct bridge *bridge, isl_schedule *schedule);

#endif
