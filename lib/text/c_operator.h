/* C's operators, for all that print or read them. */
#ifndef LOOM_TEXT_C_OPERATOR_H
#define LOOM_TEXT_C_OPERATOR_H

#include <stdbool.h>

/* From the loosest to the tightest. */
enum precedence {
    PRECEDENCE_CHOICE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_PRIMARY
};

struct c_operator {
    const char *symbol;
    enum precedence precedence;
};

/* Initializers for it. */
/* clang-format off */
#define C_CHOICE {"?", PRECEDENCE_CHOICE}
#define C_OR {"||", PRECEDENCE_OR}
#define C_AND {"&&", PRECEDENCE_AND}
#define C_BIT_OR {"|", PRECEDENCE_BIT_OR}
#define C_BIT_XOR {"^", PRECEDENCE_BIT_XOR}
#define C_BIT_AND {"&", PRECEDENCE_BIT_AND}
#define C_EQ {"==", PRECEDENCE_EQUALITY}
#define C_NE {"!=", PRECEDENCE_EQUALITY}
#define C_LT {"<", PRECEDENCE_ORDER}
#define C_LE {"<=", PRECEDENCE_ORDER}
#define C_GT {">", PRECEDENCE_ORDER}
#define C_GE {">=", PRECEDENCE_ORDER}
#define C_SHIFT_LEFT {"<<", PRECEDENCE_SHIFT}
#define C_SHIFT_RIGHT {">>", PRECEDENCE_SHIFT}
#define C_ADD {"+", PRECEDENCE_SUM}
#define C_SUB {"-", PRECEDENCE_SUM}
#define C_MUL {"*", PRECEDENCE_PRODUCT}
#define C_DIV {"/", PRECEDENCE_PRODUCT}
#define C_REM {"%", PRECEDENCE_PRODUCT}
#define C_NEGATE {"-", PRECEDENCE_PREFIX}
#define C_NOT {"!", PRECEDENCE_PREFIX}
#define C_COMPLEMENT {"~", PRECEDENCE_PREFIX}
#define C_ADDRESS {"&", PRECEDENCE_PREFIX}
/* clang-format on */

/* Compilers warn of a comparison inside another, unless it has parentheses. */
static inline bool precedence_compares(enum precedence precedence)
{
    return precedence == PRECEDENCE_EQUALITY || precedence == PRECEDENCE_ORDER;
}

#endif
