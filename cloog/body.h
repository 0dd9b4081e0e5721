/* The names in a statement's text. */
#ifndef LOOM_CLOOG_BODY_H
#define LOOM_CLOOG_BODY_H

#include <polyloom/polyloom.h>

#include <stdbool.h>

struct word {
    const char *at; /* NULL if there is no more */
    size_t length;
};

/* The first name from at on that may be a variable: no member, and in no literal or comment. */
struct word next_name(const char *at, bool is_fortran);
/* Fortran does not tell capitals from small letters. */
bool word_is(struct word word, const char *name, bool is_fortran);
/* Which of the statement's iterators the word is; n_iterators if none. */
size_t iterator_position(const loom_scop_statement *statement, struct word word, bool is_fortran);

#endif
