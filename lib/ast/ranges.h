/*
 * The values that expressions take at a place in an AST, and the C types that they need there.
 *
 * The analysis walks the AST from the top and reads nothing else, so it also covers what clients
 * have built or changed. It keeps an interval for each variable, and the linear relations that the
 * loops and conditions around state. Those are consulted only if an interval does not fit.
 *
 * Nothing here jumps. After a failure, which records its error, no note may be read.
 */
#ifndef LOOM_AST_RANGES_H
#define LOOM_AST_RANGES_H

#include "ast/node.h"

/* __int128 holds more than HUGE_BITS, but intervals do not. */
enum { NARROW_BITS = 32, WIDE_BITS = 64, HUGE_BITS = 125, MAX_TERMS = 8 };

struct variable {
    loom_id *id; /* a reference; NULL in a free slot */
    struct interval range;
    struct interval type;  /* of a parameter: all that it may be anywhere */
    struct interval limit; /* a bound that is being tried for a parameter */
    bool is_iterator, is_wide, is_huge;
    bool is_hidden; /* by an iterator of the same name */
};

/* What is found for one subexpression. The notes of an expression are in preorder. */
struct note {
    struct interval range;
    size_t end;          /* the first note past those of the arguments */
    size_t variable;     /* SIZE_MAX unless it is an id */
    size_t cast_at;      /* the note at which a cast would make this wide */
    size_t huge_cast_at; /* the same for 128 bits, which stays outside the macros */
    size_t copies;  /* of a leaf in the text, at most, when min, max and floord are written out */
    bool is_wide;   /* C is sure to give it 64 bits */
    bool is_huge;   /* C gives it 128 bits */
    bool is_opaque; /* it is or uses the client's data, of unknown type */
    bool has_cast, has_huge_cast;
};

/* The client's min, max and floord may be functions on 64 bits, so wider operands avoid them. */
static inline bool note_is_written_out(const struct note *note, enum loom_ast_expr_op_type op)
{
    return note->is_huge && !note->is_opaque &&
           (op == loom_ast_expr_op_min || op == loom_ast_expr_op_max ||
            op == loom_ast_expr_op_fdiv_q);
}

/* (the sum of the terms + constant) / scale. The constant is UNBOUNDED if nothing is known. */
struct linear {
    int128 constant;
    int64_t scale;
    size_t n;
    struct linear_term {
        size_t variable;
        int64_t coef;
    } terms[MAX_TERMS];
};

struct change {
    size_t variable;
    enum { CHANGE_RANGE, CHANGE_HIDE, CHANGE_DECLARE } kind;
    struct interval former;
};

#define STACK(type)                                                                                \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t n, capacity;                                                                        \
    }

enum purpose {
    FOR_NAMES,  /* only look for names that C would confuse */
    FOR_C,      /* stop once a type is proved enough; && and ?: evaluate as in C */
    FOR_CLIENTS /* the sharpest ranges; operators evaluate as the AST allows */
};

struct ranges {
    loom_ctx *ctx;
    enum purpose purpose;
    bool failed;
    bool is_strict;   /* &&, || and ?: may be spelled in a way that evaluates all */
    bool is_all_wide; /* every variable is an int64_t, and no increment may saturate */
    bool has_huge;    /* the language has __int128, which serves code with 64-bit parameters */
    /* Both are borrowed. */
    const loom_ast_expr *excess; /* the first value that may fit no type */
    const loom_id *confused;     /* the first id that C would take for another */
    STACK(struct variable) variables;
    STACK(struct note) notes;
    STACK(struct linear) relations; /* none is negative */
    STACK(struct change) changes;
};

struct ranges_mark {
    size_t notes, relations, changes;
};

static inline struct ranges_mark ranges_mark(const struct ranges *r)
{
    return (struct ranges_mark){r->notes.n, r->relations.n, r->changes.n};
}

/* Forgets the notes, iterators and conditions since the mark. Parameters stay listed. */
void ranges_restore(struct ranges *r, struct ranges_mark mark);
void ranges_forget_parameters(struct ranges *r);
void ranges_free(struct ranges *r);

/* An expression with the position of its first note. */
struct measured {
    const loom_ast_expr *expr;
    size_t note;
};

static inline struct measured measured_arg(const struct ranges *r, struct measured parent,
                                           unsigned position)
{
    size_t note = parent.note + 1;
    for (unsigned i = 0; i < position; i++)
        note = r->notes.at[note].end;
    return (struct measured){parent.expr->args[position], note};
}

struct measured ranges_measure(struct ranges *r, const loom_ast_expr *expr);

struct measured_loop {
    struct measured init, cond, inc; /* the last two only if the loop is not degenerate */
    struct interval range;           /* of the iterator, the last increment included */
    bool is_init_excessive;
    bool saturates; /* the last increment may pass INT64_MAX, but can stop there and end the loop */
};

/* Measures the header, and goes into the body. */
void ranges_enter_loop(struct ranges *r, const loom_ast_node *loop, struct measured_loop *header);

/* ranges_linear.c */

/* Goes where the condition is known to hold, or to fail. */
void ranges_assume(struct ranges *r, struct measured condition, bool holds);
/* Goes where a + gap <= b. */
void ranges_assume_order(struct ranges *r, struct measured a, struct measured b, int gap);
/* Narrows the note's range by the relations, until it fits this many bits. */
void ranges_tighten(struct ranges *r, struct measured value, int bits);

/* ranges_state.c */

/* The values of the parameters' type. */
struct interval parameter_type_range(const loom_ctx *ctx);
bool ranges_grow(struct ranges *r, void *at, size_t *capacity, size_t element_size);
/* Whether the stack has room for one more. */
#define RANGES_RESERVE(r, stack)                                                                   \
    (LIKELY((r)->stack.n < (r)->stack.capacity) ||                                                 \
     ranges_grow(r, (void *)&(r)->stack.at, &(r)->stack.capacity, sizeof *(r)->stack.at))
void ranges_narrow(struct ranges *r, size_t variable, struct interval range);
/* The same for what a condition states. If it cannot hold, the code below needs no wide types. */
void ranges_require(struct ranges *r, size_t variable, struct interval range);
/* The variable that an id stands for, which is a new parameter if there is none. */
size_t ranges_find(struct ranges *r, const loom_ast_expr *name);
size_t ranges_declare(struct ranges *r, loom_id *iterator);
/* For the name of a function or an array. */
void ranges_check_visible(struct ranges *r, const loom_id *id);

/* ranges_query.c */

/* Takes node, and gives it with the range of each subexpression attached. */
loom_ast_node *ranges_attach(struct ranges *r, loom_ast_node *node);

#endif
