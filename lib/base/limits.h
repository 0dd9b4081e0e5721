/* The stated limits. Exceeding one is loom_error_limit, with a message that names it. */
#ifndef LOOM_BASE_LIMITS_H
#define LOOM_BASE_LIMITS_H

enum {
    LIMIT_INPUT_BYTES = 1 << 26, /* of one text */
    LIMIT_DIGITS = 4096,         /* of one number in text */
    LIMIT_NESTING = 128,         /* of brackets, operators, floors and tuples */
    LIMIT_DIVISIONS = 1024,      /* inside one division, as often as they occur when written out */
    LIMIT_DIMENSIONS = 1024,     /* coordinates of one tuple; existentials of one conjunction */
    LIMIT_PARAMETERS = 16384,    /* distinct ones in the arguments of one call */
    LIMIT_TREE_DEPTH = 512,      /* nodes from the root of a schedule tree to a leaf */
    LIMIT_LOOP_DEPTH = 128,      /* schedule dimensions, with those added for unordered instances */
    LIMIT_UNROLL = 65536,        /* copies of the body of one loop */
    LIMIT_COPIES = 1 << 18,      /* iterations of all the unrolled loops of one generation */
    LIMIT_AST_DEPTH = 2048,      /* nesting of an expression, and of nodes */
    LIMIT_BODY_DEPTH = 1024,     /* operators above one operand of a kernel's expression */
    LIMIT_SUBSCRIPT_CASES = 256, /* affine pieces of one subscript */
    LIMIT_DISJUNCTS = 16384      /* conjunctions in one set */
};

#endif
