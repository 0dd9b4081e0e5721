/* For the C programs of these tests: arrays of seeded bytes, and a line that tells their contents.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef ERROR
const char *ERROR(void);
#else
#define ERROR() NULL
#endif

static uint64_t state = 1;

static inline int next_number(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % 1000 - 300;
}

#define FILL(type, array, count)                                                                   \
    for (size_t filled = 0; filled < (size_t)(count); filled++)                                    \
    ((type *)(array))[filled] = (type)next_number()

static inline void show(const char *name, const void *array, size_t bytes)
{
    uint64_t hash = 0;
    const char *error = ERROR();
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)array)[i]) * 1099511628211U + 1;
    printf("%s %016llx %s\n", name, (unsigned long long)hash, error ? error : "");
}
