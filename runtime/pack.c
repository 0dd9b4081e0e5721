#include "pack.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* One thread cannot copy as fast as the bus. A share is worth the start of another. */
enum { MAX_THREADS = 8, SHARE_BYTES = 2 << 20, SHARE_ALIGNMENT = 64 };

struct share {
    const struct loom_run_section *section;
    char *packed;
    size_t start, end;
    pthread_t thread;
    bool is_inward, has_thread;
};

/* One contiguous run at a time. */
static void *copy_share(void *data)
{
    const struct share *share = data;
    const struct loom_run_section *section = share->section;
    const struct loom_run_axis *axes = section->axes;
    const uint32_t first = section->flags & loom_run_row_pointers ? 1 : 0;
    size_t run = section->element_bytes;
    for (uint32_t k = section->rank; k-- > first && axes[k].stride == 1;) {
        run *= (size_t)axes[k].count;
        if (axes[k].count != axes[k].extent)
            break;
    }
    for (size_t at = share->start; at < share->end;) {
        int64_t rest = (int64_t)(at / section->element_bytes);
        int64_t pitch = section->element_bytes;
        int64_t offset = 0;
        for (uint32_t k = section->rank; k-- > first; rest /= axes[k].count) {
            offset += (axes[k].offset + rest % axes[k].count * axes[k].stride) * pitch;
            pitch *= k > first ? axes[k].extent : 1;
        }
        char *base = first ? ((char *const *)section->array)[axes->offset + rest * axes->stride]
                           : (char *)section->array;
        const size_t n = run - at % run < share->end - at ? run - at % run : share->end - at;
        memcpy(share->is_inward ? share->packed + at : base + offset,
               share->is_inward ? base + offset : share->packed + at, n);
        at += n;
    }
    return NULL;
}

void pack(const struct loom_run_section *section, void *packed, size_t start, size_t end,
          bool is_inward)
{
    size_t n = (end - start) / SHARE_BYTES;
    const long cores = n > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    n = n < MAX_THREADS ? n : MAX_THREADS;
    n = cores < 2 ? 1 : (size_t)cores < n ? (size_t)cores : n;
    const size_t each = (end - start) / n / SHARE_ALIGNMENT * SHARE_ALIGNMENT;
    struct share shares[MAX_THREADS];
    for (size_t i = n; i-- > 0;) {
        shares[i] =
            (struct share){section, packed, start + i * each,
                           i + 1 < n ? start + (i + 1) * each : end, .is_inward = is_inward};
        shares[i].has_thread =
            i > 0 && pthread_create(&shares[i].thread, NULL, copy_share, &shares[i]) == 0;
        if (!shares[i].has_thread)
            copy_share(&shares[i]);
    }
    for (size_t i = 0; i < n; i++)
        if (shares[i].has_thread)
            pthread_join(shares[i].thread, NULL);
}
