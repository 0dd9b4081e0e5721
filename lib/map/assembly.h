/* A launch under construction, and the steps that make it. In scratch memory. */
#ifndef LOOM_MAP_ASSEMBLY_H
#define LOOM_MAP_ASSEMBLY_H

#include "analysis/reduction.h"
#include "map/device.h"
#include "map/names.h"
#include "map/partition.h"

#define NO_LOOP SIZE_MAX

/* One statement of a thread, or one loop nest. A thread runs its phases one after the other. */
struct phase {
    strand_list strands;
    size_t long_loop; /* the position of the innermost long loop around all of them, or NO_LOOP */
};

/* A group takes threads * points values of an axis, and each of its threads takes points. */
struct tiling {
    int threads, points;
    const char *name;
    struct aff tile, thread;
    loom_id *point; /* if there are several */
};

struct assembly {
    loom_ctx *ctx;
    const loom_kernel *kernel;
    const bool *is_buffer; /* for each local */
    struct names_in_use names;
    strand_list whole; /* all that the launch runs, before it is cut into tiles */
    LIST(struct phase) phases;

    size_t n_axes;
    struct tiling *tilings;
    int parts;        /* the threads that share one reduction */
    bool parts_first; /* neighbouring threads have different parts, and not different results */
    bool shares_reused;
    int strip, group_threads;
    struct aff part;

    LIST(struct digit) digits;
    LIST(struct device_variable) variables;
    int64_t shared_bytes;
    strand_list out;
    const char *notes;
};

/* assembly.c */

/* Whether it is in the device's main memory. */
bool assembly_is_buffer(const struct assembly *a, const struct argument *variable);
/* Whether the operand is an element of a buffer, with one affine expression for each subscript. */
bool assembly_is_plain(const struct assembly *a, const struct operand *operand);
/* Whether one of the strands may write what the operand of strand touches. */
bool assembly_may_change(const struct assembly *a, strand_list strands, const struct strand *strand,
                         const struct operand *operand);
struct aff assembly_digit(struct assembly *a, int divisor, int modulus, const char *stem);
const struct argument *assembly_variable(struct assembly *a, const struct argument *model,
                                         const char *suffix, size_t rank, const int64_t *sizes,
                                         bool is_shared);
const struct typed *assembly_element(const struct assembly *a, const struct argument *variable,
                                     struct affs subscripts);
/* The statement in the store, with its operands. */
const struct statement *assembly_derive(const struct assembly *a, struct statement statement);
/* A new statement with n coordinates. Without an assignment it is a barrier. */
struct strand assembly_strand(struct assembly *a, size_t n, const struct set *domain,
                              const struct assignment *assignment);
/* Puts the strand into the launch, with the prefix in front of its order. */
void assembly_add(struct assembly *a, struct affs prefix, struct strand strand);
/* Gives the strand one more coordinate, which is still free. */
struct aff assembly_widen(const struct assembly *a, struct strand *strand);
/* replacements has an element, or NULL, for each operand. The operands keep their positions. */
void assembly_replace(const struct assembly *a, struct strand *strand,
                      const struct typed *const *replacements);
const struct typed **assembly_no_replacements(const struct assembly *a,
                                              const struct strand *strand);
void assembly_note(struct assembly *a, const char *line);

/* The part of set on which low <= value < low + count. */
const struct set *where_within(loom_ctx *ctx, const struct set *set, struct aff value,
                               struct aff low, int64_t count);
/* Exact: the values that the strand takes, as a set over the first locals. */
const struct set *strand_values(loom_ctx *ctx, const struct strand *strand, struct affs values);

/* Outside buffers, SPIR-V gives even a small integer a whole word. */
static inline int64_t bytes_held(enum scalar_type type)
{
    return (int64_t)type_bytes(type_promoted(type));
}

static inline struct affs operand_subscripts(const struct operand *operand)
{
    return (struct affs){operand->array->rank, operand->pieces[0].values};
}

/* axes.c */

/* How an element moves when an instance takes one step. */
enum movement { MOVES_NOT, MOVES_ALONG_ROW, MOVES_ACROSS_ROWS };

enum movement movement_along_axis(loom_ctx *ctx, const struct strand *strand,
                                  const struct operand *operand, size_t axis);
enum movement movement_along_loop(loom_ctx *ctx, const struct strand *strand,
                                  const struct operand *operand, size_t position);
/* Whether the element changes while the instance keeps its place in the grid. */
bool moves_within_thread(loom_ctx *ctx, const struct strand *strand, const struct operand *operand);
/* Puts first the axes along which memory is contiguous, keeps at most some, and closes gaps. */
void axes_arrange(struct assembly *a, size_t most);

/* sizes.c */

void sizes_for_threads(struct assembly *a);
void sizes_for_groups(struct assembly *a);

/* shared.c */

/* The children of the sequence around the statements of a phase. */
enum { SLOT_COPIES, SLOT_FILLED, SLOT_WORK, SLOT_DONE };

/*
 * For strands that have the instances of a tile. Has them read from shared memory where that pays,
 * and appends the copies and barriers to helpers. Returns how many loops stand around those. The
 * last is over strips, and the next in the order of each strand is within the strip.
 */
size_t shared_stage(struct assembly *a, struct phase *phase, strand_list untiled,
                    strand_list *helpers);

/* registers.c */

/* For strands that have the instances of a thread. Their orders are still those of the phase. */
void registers_expand_locals(struct assembly *a, struct strand *strand);
void registers_promote(struct assembly *a, const struct phase *phase, strand_list *loads,
                       strand_list *stores);

/* split_reduction.c */

bool reduction_can_split(const struct assembly *a, const struct phase *phase);
/* The strand has the instances of all the threads that share a result. */
void reduction_split(struct assembly *a, struct strand strand, size_t loop, struct affs prefix);

/* inputs.c */

struct bindings {
    struct device_traits traits;
    struct data_plan plan;
    LIST(struct input) all; /* from which each launch takes what it needs */
};

/* Appends the locals that are buffers to the plan of the arguments. */
struct data_plan plan_with_locals(loom_ctx *ctx, const loom_kernel *kernel, const bool *is_buffer);
void inputs_flatten(struct assembly *a, struct bindings *bindings, struct strand *strand);
/* Sets the inputs of the launch, and marks the arguments that its loops use. */
void inputs_choose(const struct assembly *a, const struct bindings *bindings, struct launch *launch,
                   bool *is_in_loops);

/* portable.c */

void portable_bodies(loom_ctx *ctx, const loom_kernel *kernel, struct strand *strand);

/* launch.c */

/* The values of its inputs are still over the parameters in the stage's place. */
struct launch launch_make(loom_ctx *ctx, const struct partition *partition,
                          const struct stage *stage, struct bindings bindings, bool *is_in_loops);
/* The parameters for which the stage runs anything. */
const struct set *stage_where(loom_ctx *ctx, const struct stage *stage);

#endif
