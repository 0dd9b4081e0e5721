/* The lexicographic order of points. All exact. */
#ifndef LOOM_SCHEDULE_LEXICOGRAPHIC_H
#define LOOM_SCHEDULE_LEXICOGRAPHIC_H

#include "schedule/algebra.h"

/* Of each tuple of a set, or for each input of a relation. They fail where there is none. */
relation_unary relation_lexmin, relation_lexmax;
/*
 * Of sets: the pairs of points of one tuple, the first before the second. Of relations: the pairs
 * of inputs that have such outputs.
 */
relation_binary relation_lex_lt, relation_lex_le;

#endif
