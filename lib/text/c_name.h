/* Users' text in C. Different texts always get different spellings. */
#ifndef LOOM_TEXT_C_NAME_H
#define LOOM_TEXT_C_NAME_H

#include "text/printer.h"

/* As an identifier. Fails for an id without a name. */
void put_c_name(loom_printer *p, const loom_id *id);
/* As a comment that takes the rest of the line, without the line's end. */
void put_c_comment_text(loom_printer *p, const char *text, size_t length);
void put_c_comment(loom_printer *p, const loom_id *id);

#endif
