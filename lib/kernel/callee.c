#include "kernel/callee.h"

#include <string.h>

/*
 * The types are those of the result and the arguments: i for int, l for long, L for long long, and
 * r for double, or for float if the name has an f after it.
 */
static const struct family {
    char types[5];
    const char *header, *names;
} families[] = {
    {"rr", "math.h",
     "sqrt fabs exp log acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp2 expm1 "
     "log10 log1p log2 logb cbrt erf erfc lgamma tgamma ceil floor nearbyint rint round trunc "
     "j0 j1 y0 y1"},
    {"rrr", "math.h", "pow fmin fmax atan2 hypot fmod remainder copysign nextafter fdim"},
    {"rrrr", "math.h", "fma"},
    {"rri", "math.h", "ldexp scalbn"},
    {"rrl", "math.h", "scalbln"},
    {"rir", "math.h", "jn yn"},
    {"ir", "math.h", "ilogb"},
    {"lr", "math.h", "lrint lround"},
    {"Lr", "math.h", "llrint llround"},
    {"i*", "math.h", "isnan isinf isfinite isnormal signbit"},
    {"i**", "math.h", "isgreater isgreaterequal isless islessequal islessgreater isunordered"},
    {"ii", "stdlib.h", "abs"},
    {"ll", "stdlib.h", "labs"},
    {"LL", "stdlib.h", "llabs"}};

static bool has_word(const char *words, const char *word, size_t length)
{
    while (*words) {
        const size_t n = strcspn(words, " ");
        if (n == length && memcmp(words, word, n) == 0)
            return true;
        words += n + (words[n] == ' ');
    }
    return false;
}

static bool has_float_form(const char *words, const char *name)
{
    const size_t length = strlen(name);
    return length > 0 && name[length - 1] == 'f' && has_word(words, name, length - 1);
}

static enum scalar_type type_of_letter(char letter, enum scalar_type real)
{
    return letter == 'i' ? TYPE_INT : letter == 'l' ? TYPE_LONG : letter == 'L' ? TYPE_LLONG : real;
}

struct callee library_callee(const char *name)
{
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        const struct family *family = &families[i];
        const bool is_float = strchr(family->types, 'r') && has_float_form(family->names, name);
        if (!is_float && !has_word(family->names, name, strlen(name)))
            continue;
        const enum scalar_type real = is_float ? TYPE_FLOAT : TYPE_DOUBLE;
        struct callee callee = {name, family->header, type_of_letter(family->types[0], real),
                                .is_generic = family->types[1] == '*',
                                .n_args = strlen(family->types) - 1};
        for (size_t k = 0; k < callee.n_args; k++)
            callee.args[k] = type_of_letter(family->types[1 + k], real);
        return callee;
    }
    return (struct callee){0};
}

/* Files of version 1 may give the other names to their own functions and arrays. */
bool is_reserved_function(const char *name)
{
    static const char names[] = "sqrt fabs exp log pow fmin fmax";
    return has_word(names, name, strlen(name)) || has_float_form(names, name);
}
