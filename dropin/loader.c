/*
 * A program that opens libisl itself, as isl's Python interface does, would get isl's AST layer,
 * whose inner calls still come to the drop-in, with objects of another layout. So it is given the
 * drop-in, in which a look-up also finds the rest of isl.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/*
 * dlopen searches the RUNPATH and $ORIGIN of the library that its return address lies in. Only a
 * tail call leaves that address as it is.
 */
#if __has_attribute(musttail)
#define ENDS_IN_TAIL_CALL
#define TAIL_CALL __attribute__((musttail))
#else
#define ENDS_IN_TAIL_CALL                                                                          \
    __attribute__((optimize("O2", "optimize-sibling-calls"), no_sanitize("thread")))
#define TAIL_CALL
#endif

typedef void *opener(const char *file, int mode);

/* Not inlined, since a local variable whose address is taken rules out a tail call. */
__attribute__((noinline)) static const char *redirect(const char *file)
{
    static const char isl[] = "libisl.so";
    Dl_info self;
    const bool is_isl = file && strncmp(basename(file), isl, sizeof isl - 1) == 0;
    return is_isl && dladdr(isl, &self) ? self.dli_fname : file;
}

ENDS_IN_TAIL_CALL void *dlopen(const char *file, int mode)
{
    opener *next = (opener *)dlsym(RTLD_NEXT, "dlopen");
    TAIL_CALL return next(redirect(file), mode);
}
