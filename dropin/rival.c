#include "rival.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The code of the library whose functions the drop-in hides. Set once, on loading. */
static uintptr_t rival_start, rival_size;

static int note_segment(struct dl_phdr_info *library, size_t size, void *function)
{
    (void)size;
    /* Any other library with an isl inside may hold a client too, whose calls are welcome. */
    if (!strstr(library->dlpi_name, "/libisl."))
        return 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)function - start < segment->p_memsz) {
            rival_start = start;
            rival_size = segment->p_memsz;
        }
    }
    return rival_size != 0;
}

__attribute__((constructor)) static void find_rival(void)
{
    void *function = dlsym(RTLD_NEXT, "isl_ast_build_alloc");
    if (function)
        dl_iterate_phdr(note_segment, function);
}

void refuse_call_from(const void *address)
{
    if ((uintptr_t)address - rival_start >= rival_size)
        return;
    Dl_info self;
    const char *path = dladdr(&rival_start, &self) ? self.dli_fname : "libpolyloom-isl.so";
    (void)fprintf(stderr,
                  "polyloom: this program takes the AST functions straight from libisl, as isl's "
                  "Python interface does, and they cannot be mixed with the drop-in's.\n"
                  "Make it load the drop-in in place of libisl: in isl.py, set isl_dlname = '%s'. "
                  "Or run it without LD_PRELOAD.\n",
                  path);
    _exit(1);
}
