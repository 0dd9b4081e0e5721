/*
 * The writer of JSON, on one line, into a printer that keeps its text. It sets the commas. Each
 * function takes the key of a member, or NULL for an element of an array or the outermost value.
 */
#ifndef LOOM_TEXT_JSON_H
#define LOOM_TEXT_JSON_H

#include "text/printer.h"

/* Starts a value that the caller then writes with put_ functions. Returns p. */
loom_printer *json_value(loom_printer *p, const char *key);

/* bracket is '{' or '['; put_char closes it. */
void json_open(loom_printer *p, const char *key, char bracket);
/* NULL gives null. */
void json_string(loom_printer *p, const char *key, const char *text);
void json_int(loom_printer *p, const char *key, int64_t value);
void json_bool(loom_printer *p, const char *key, bool value);

/* In the format of doc/driver.md. NULL, from a call that failed, fails the printer. */
void json_expr(loom_printer *p, const char *key, const loom_ast_expr *expr);
void json_node(loom_printer *p, const char *key, loom_ast_node *node);

#endif
