/*
 * The search among plans. Where the planner could go another way, it asks site_chooses. The first
 * plan of a loop nest is made with every answer "no"; then the nest is planned again with one more
 * "yes" at a time, on top of the most promising plans so far, and the best of all is kept.
 */
#ifndef LOOM_GEN_CHOICE_H
#define LOOM_GEN_CHOICE_H

#include "gen/site.h"

/* In the order in which they are tried. From CHOICE_SPLIT on, they are about speed. */
enum choice {
    CHOICE_UNFLATTEN,  /* two loops for a dimension such as 1000 i + j */
    CHOICE_MERGE,      /* one loop with guards, in place of pieces */
    CHOICE_SPLIT,      /* the reverse */
    CHOICE_LITERAL,    /* a statement's own cases stay apart; only taken at all depths at once */
    CHOICE_SKIP,       /* a test for the few busy iterations, ahead of the inner loops */
    CHOICE_PEEL,       /* loops of their own for the ends, so that the middle needs no guards */
    CHOICE_KEEP_START, /* where both ends would be peeled, the start stays in the loop */
    CHOICE_KEEP_END,
    CHOICE_SLICE,    /* no loop for a few iterations that differ */
    CHOICE_UNSWITCH, /* versions of the loops, by a test that does not depend on them */
    CHOICE_UNSWITCH_AGAIN,
    N_CHOICES
};

/* The answer is the same for all loops of the nest at this depth. */
bool site_chooses(const struct site *site, enum choice choice);

/* Counts a loop around the list before it is planned. False if the plan has grown too long to be
 * kept. */
bool site_affords_loop(const struct site *site, instance_list list);

typedef void planning(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out);

/* Appends the best that plan gives. The site must not be inside another search. */
void choose_plan(loom_ctx *ctx, const struct site *site, instance_list list, planning *plan,
                 plan_list *out);

#endif
