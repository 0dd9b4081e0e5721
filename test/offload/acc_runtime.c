/*
 * Stands in for GCC's OpenACC runtime, which shares memory with the host and so lets any data
 * clause pass. Here each mapping has its own allocation, of the exact size and full of rubbish.
 * Copies are logged in the words of clang's OpenMP runtime.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The low byte of what GCC passes for each clause. */
enum kind {
    KIND_CREATE = 0,
    KIND_TO = 1,
    KIND_FROM = 2,
    KIND_TOFROM = 3,
    KIND_PRESENT = 6,
    KIND_DEVICEPTR = 8,
    KIND_EMPTY = 15,
    KIND_RELEASE = 23,
    KIND_ATTACH = 80,
    KIND_DETACH = 81,
    KIND_UPDATE_DEVICE = 129,
    KIND_UPDATE_SELF = 130
};

enum { MAX_MAPPINGS = 256, MAX_CLAUSES = 128, MAX_REGIONS = 4, RUBBISH = 0x7b };

struct mapping {
    char *host, *device;
    size_t size, references;
};

struct clause {
    char *host;
    size_t size;
    enum kind kind;
};

struct clauses {
    size_t n;
    struct clause at[MAX_CLAUSES];
};

static struct mapping mappings[MAX_MAPPINGS];
static struct clauses regions[MAX_REGIONS];
static size_t n_mappings, n_regions;
static bool is_launching;

static void require(bool condition, const char *problem)
{
    if (condition)
        return;
    (void)fprintf(stderr, "OpenACC: %s\n", problem);
    _Exit(EXIT_FAILURE);
}

static struct mapping *find(struct clause clause)
{
    const uintptr_t begin = (uintptr_t)clause.host;
    for (size_t i = 0; i < n_mappings; i++) {
        const uintptr_t known = (uintptr_t)mappings[i].host;
        if (begin >= known + mappings[i].size || begin + clause.size <= known)
            continue;
        require(begin >= known && begin + clause.size <= known + mappings[i].size,
                "data is only partly present");
        return &mappings[i];
    }
    return NULL;
}

static char *on_device(struct clause clause)
{
    const struct mapping *mapping = find(clause);
    require(mapping, "data is not present");
    return mapping->device + (clause.host - mapping->host);
}

static void copy(void *to, const void *from, size_t size, bool is_inward)
{
    memcpy(to, from, size);
    /* GCC maps the scalar arguments of a launch too. */
    if (!is_launching || size > sizeof(double))
        (void)fprintf(stderr, "Copying data from %s, Size=%zu\n",
                      is_inward ? "host to device" : "device to host", size);
}

/* Returns the address that the device's code gets. */
static void *enter(struct clause clause)
{
    const enum kind kind = clause.kind;
    if (kind == KIND_DEVICEPTR)
        return clause.host;
    if (kind == KIND_EMPTY)
        return NULL;
    require(kind <= KIND_TOFROM || kind == KIND_PRESENT, "unknown kind of clause");
    struct mapping *mapping = find(clause);
    if (mapping)
        mapping->references++;
    if (mapping || kind == KIND_PRESENT)
        return on_device(clause);
    char *device = malloc(clause.size);
    require(device && n_mappings < MAX_MAPPINGS, "out of memory");
    mappings[n_mappings++] = (struct mapping){clause.host, device, clause.size, 1};
    memset(device, RUBBISH, clause.size);
    if (kind == KIND_TO || kind == KIND_TOFROM)
        copy(device, clause.host, clause.size, true);
    return device;
}

static void leave(struct clause clause)
{
    const enum kind kind = clause.kind;
    if (kind > KIND_PRESENT && kind != KIND_RELEASE)
        return;
    const char *device = on_device(clause);
    struct mapping *mapping = find(clause);
    if (--mapping->references > 0)
        return;
    if (kind == KIND_FROM || kind == KIND_TOFROM)
        copy(clause.host, device, clause.size, false);
    free(mapping->device);
    *mapping = mappings[--n_mappings];
}

static struct clauses gather(size_t n, void **hosts, const size_t *sizes,
                             const unsigned short *kinds)
{
    require(n <= MAX_CLAUSES, "too many clauses");
    struct clauses clauses = {.n = n};
    for (size_t i = 0; i < n; i++)
        clauses.at[i] = (struct clause){hosts[i], sizes[i], (enum kind)(kinds[i] & 0xff)};
    return clauses;
}

static void leave_all(const struct clauses *clauses)
{
    for (size_t i = 0; i < clauses->n; i++)
        leave(clauses->at[i]);
}

static void run_directive(struct clause clause)
{
    if (clause.kind == KIND_UPDATE_DEVICE) {
        copy(on_device(clause), clause.host, clause.size, true);
    } else if (clause.kind == KIND_UPDATE_SELF) {
        copy(clause.host, on_device(clause), clause.size, false);
    } else if (clause.kind == KIND_ATTACH || clause.kind == KIND_DETACH) {
        char *row = *(char **)clause.host;
        char *slot = on_device((struct clause){.host = clause.host, .size = sizeof row});
        if (clause.kind == KIND_DETACH) {
            memset(slot, RUBBISH, sizeof(void *));
            return;
        }
        row = on_device((struct clause){.host = row, .size = 1});
        copy(slot, (const void *)&row, sizeof row, true);
    } else if (clause.kind == KIND_RELEASE) {
        leave(clause);
    } else {
        enter(clause);
    }
}

/* The calls that GCC emits. */

void GOACC_data_start(int flags, size_t n, void **hosts, size_t *sizes, unsigned short *kinds)
{
    (void)flags;
    require(n_regions < MAX_REGIONS, "too many regions");
    regions[n_regions] = gather(n, hosts, sizes, kinds);
    for (size_t i = 0; i < n; i++)
        enter(regions[n_regions].at[i]);
    n_regions++;
}

void GOACC_data_end(void)
{
    leave_all(&regions[--n_regions]);
}

void GOACC_parallel_keyed(int flags, void (*body)(void *), size_t n, void **hosts, size_t *sizes,
                          unsigned short *kinds, ...)
{
    (void)flags;
    const struct clauses clauses = gather(n, hosts, sizes, kinds);
    void *addresses[MAX_CLAUSES];
    is_launching = true;
    for (size_t i = 0; i < n; i++)
        addresses[i] = enter(clauses.at[i]);
    is_launching = false;
    body((void *)addresses);
    leave_all(&clauses);
}

void GOACC_update(int flags, size_t n, void **hosts, size_t *sizes, unsigned short *kinds, ...)
{
    (void)flags;
    const struct clauses clauses = gather(n, hosts, sizes, kinds);
    for (size_t i = 0; i < n; i++)
        run_directive(clauses.at[i]);
}

void GOACC_enter_data(int flags, size_t n, void **hosts, size_t *sizes, unsigned short *kinds, ...)
{
    GOACC_update(flags, n, hosts, sizes, kinds);
}

void GOACC_exit_data(int flags, size_t n, void **hosts, size_t *sizes, unsigned short *kinds, ...)
{
    GOACC_update(flags, n, hosts, sizes, kinds);
}

void *acc_deviceptr(void *host)
{
    return on_device((struct clause){.host = host, .size = 1});
}
