/* Reading sets, relations and functions. Each reader leaves the lexer after what it has read. */
#ifndef LOOM_TEXT_READ_SET_H
#define LOOM_TEXT_READ_SET_H

#include "schedule/relation.h"
#include "text/lexer.h"

/* A schedule is a map that earns a warning if it loses instances because their time is no integer.
 */
enum relation_kind { RELATION_SET, RELATION_MAP, RELATION_SCHEDULE, RELATION_EITHER };

const struct relation *read_relation(struct lexer *lexer, enum relation_kind kind);
/* Either "{ S[i] -> T[f, g]; ... }" or "T[{ S[i] -> [f]; ... }, { S[i] -> [g]; ... }]". */
const struct mapping *read_mapping(struct lexer *lexer);
/* The same, but as in isl each value is rounded down. */
const struct mapping *read_band_members(struct lexer *lexer);

static inline void read_end(struct lexer *lexer)
{
    lexer_expect(lexer, TOKEN_END, "nothing more");
}

#endif
