/* Statements that lie a parameter apart must not share a loop, whose length would depend on that.
 */
#ifndef LOOM_GEN_GAPS_H
#define LOOM_GEN_GAPS_H

#include "gen/site.h"

/*
 * NULL if the gaps between the shadows have a constant bound. Otherwise conjunctions that cover the
 * shadows, and no other gaps: the hull of each cluster of shadows that stay near each other.
 * If there are more than limit, or they take too long to find, the shadows themselves.
 */
const struct set *gaps_clusters(loom_ctx *ctx, const struct site *site, const struct set *shadows,
                                size_t limit);

/*
 * In a cluster, one shadow may be all that spans a gap between the others, as a loop from 0 to n
 * does for statements at 0 and at n. Gives the condition under which it is not empty, or NULL.
 */
const struct conj *gaps_bridge(loom_ctx *ctx, const struct site *site, const struct set *shadows);

#endif
