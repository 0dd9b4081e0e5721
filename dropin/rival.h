/*
 * A program that looks isl's functions up in isl's own library, as ctypes does, gets isl's AST
 * layer even if the drop-in is preloaded. That layer's inner calls still come here, with objects
 * of another layout, and nothing after that is safe.
 */
#ifndef LOOM_DROPIN_RIVAL_H
#define LOOM_DROPIN_RIVAL_H

/* If the address is in isl's code, prints the remedy and ends the process. */
void refuse_call_from(const void *address);

/*
 * For the functions that isl's AST layer calls first. They must not be inlined, and must not be
 * ones in which a destructor or another callback of isl could end.
 */
#define GUARDED __attribute__((noinline))
#define REFUSE_CALL_FROM_ISL() refuse_call_from(__builtin_return_address(0))

#endif
