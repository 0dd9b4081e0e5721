/*
 * Python frees objects on any thread and in any order, but a context allows one thread, and must
 * be freed last. So a dropped reference waits until the context is next used, or is itself dropped.
 * This is in C because Python would swallow a KeyboardInterrupt that falls into a finalizer.
 */
#ifndef LOOM_PYTHON_REFERENCE_H
#define LOOM_PYTHON_REFERENCE_H

#include <polyloom/ctx.h>

/* Both are NULL once it is dropped. */
struct reference {
    void *pointer;
    struct entry *entry;
};

/* Both leave pointer NULL if memory runs out. The second takes object, which lives in context. */
void reference_to_new_context(struct reference *reference);
void reference_to_object(struct reference *reference, const struct reference *context, void *object,
                         void *(*release)(void *object));
/* Safe from any thread. */
void reference_drop(struct reference *reference);
/* Frees what has been dropped. Only for the thread that is using the context. */
void reference_sweep(const struct reference *context);

#endif
