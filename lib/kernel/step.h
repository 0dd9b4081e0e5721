/* One step of a script, as it was written. doc/transform.md has the language. In scratch memory. */
#ifndef LOOM_KERNEL_STEP_H
#define LOOM_KERNEL_STEP_H

#include "base/id.h"
#include "schedule/place.h"

enum step_kind {
    STEP_INTERCHANGE,
    STEP_TILE,
    STEP_SKEW,
    STEP_SHIFT,
    STEP_REVERSE,
    STEP_FUSE,
    STEP_DISTRIBUTE,
    STEP_PEEL,
    STEP_UNROLL,
    STEP_UNROLL_AND_JAM,
    STEP_PARALLEL,
    STEP_SIMD,
    STEP_REASSOCIATE,
    N_STEP_KINDS
};

/* As in i or S.i. */
struct loop_reference {
    loom_id *statement; /* may be NULL */
    loom_id *name;
    struct place place;
};

struct step_term {
    int64_t factor;
    struct loop_reference variable; /* a loop or a parameter; its name is NULL for a constant */
};

struct step {
    enum step_kind kind;
    const char *verb;
    struct place place;
    LIST(struct loop_reference) loops;
    LIST(int64_t) sizes; /* positive */
    LIST(struct step_term) amount;
    struct loop_reference statement; /* after "only" or "after"; its name may be NULL */
    bool from_end;
};

typedef LIST(struct step) script;

#endif
