/* How many threads a group has along each axis, and how many points each of them takes. */
#include "kernel/shape.h"
#include "map/assembly.h"

enum {
    WARP = 32,
    LINE_BYTES = 128,     /* what a warp should fetch in one piece */
    PORTABLE_GROUP = 128, /* every Vulkan device takes this many threads */
    TUNED_GROUP = 256,
    STREAM_POINTS = 4, /* enough loads in flight for each thread to saturate the memory */
    BLOCK_SIDE = 8,    /* of a thread's block of sums, if each is a float */
    BLOCK_BYTES = 256, /* a quarter of the registers that a thread may have */
    MAX_MASKED_AXES = 32
};

struct sizing {
    struct assembly *a;
    const struct phase *phase; /* that of the lead */
    const struct strand *lead;
    int room; /* the factor by which the group may still grow */
};

static int64_t extent_of(const struct sizing *s, size_t axis)
{
    int64_t most = 1;
    for (size_t i = 0; i < s->a->whole.n; i++) {
        const struct strand *strand = &s->a->whole.at[i];
        const int64_t own =
            strand_extent(s->a->ctx, strand, (struct affs){0}, strand->axes.at[axis]);
        most = own > most ? own : most;
    }
    return most;
}

/* At most this much, as far as the axis and the group have room. Both are powers of two. */
static void give(struct sizing *s, size_t axis, int threads, int points)
{
    if (axis >= s->a->n_axes)
        return;
    const int64_t extent = extent_of(s, axis);
    struct tiling *tiling = &s->a->tilings[axis];
    while (tiling->threads < threads && s->room > 1 && tiling->threads < extent) {
        tiling->threads *= 2;
        s->room /= 2;
    }
    while (tiling->points < points && (int64_t)tiling->threads * tiling->points < extent)
        tiling->points *= 2;
}

static void give_the_rest(struct sizing *s, size_t n_axes)
{
    for (size_t k = 1; k <= n_axes; k++)
        give(s, k % n_axes, TUNED_GROUP, 1);
}

static struct sizing start(struct assembly *a, int room)
{
    struct sizing s = {a, a->phases.at, strands_deepest(a->phases.at->strands), room};
    for (size_t i = 1; i < a->phases.n; i++) {
        const struct strand *lead = strands_deepest(a->phases.at[i].strands);
        if (lead->order.n > s.lead->order.n)
            s = (struct sizing){a, &a->phases.at[i], lead, room};
    }
    a->parts = 1;
    return s;
}

/* The user's sizes come last. */
static void finish(struct assembly *a, bool has_points)
{
    const struct device_choices *choices = &a->kernel->device;
    a->group_threads = 1;
    for (size_t k = 0; k < a->n_axes; k++) {
        struct tiling *tiling = &a->tilings[k];
        if (choices->group[0])
            tiling->threads = k < GRID_AXES && choices->group[k] ? choices->group[k] : 1;
        if (choices->block[0] && has_points)
            tiling->points = k < GRID_AXES && choices->block[k] ? choices->block[k] : 1;
        a->group_threads *= tiling->threads;
    }
    while (a->group_threads * a->parts > MAX_GROUP_THREADS)
        a->parts /= 2;
    a->group_threads *= a->parts;
    a->strip = choices->strip ? choices->strip : a->strip;
}

void sizes_for_threads(struct assembly *a)
{
    struct sizing s = start(a, PORTABLE_GROUP);
    give(&s, 0, WARP, 1);
    give_the_rest(&s, a->n_axes < 2 ? a->n_axes : 2);
    give(&s, 2, WARP, 1);
    finish(a, false);
}

/* What each point of a thread's block keeps in registers. */
static int64_t bytes_of_point(const struct sizing *s)
{
    const struct assembly *a = s->a;
    int64_t bytes = 0;
    LIST(const struct argument *) seen = {0};
    for (size_t i = 0; i < a->whole.n; i++)
        for (size_t k = 0; k < a->whole.at[i].statement->n_operands; k++) {
            const struct operand *operand = &a->whole.at[i].statement->operands[k];
            bool is_new = operand->is_written;
            for (size_t j = 0; j < seen.n; j++)
                is_new &= seen.at[j] != operand->array;
            if (!is_new)
                continue;
            LIST_PUSH(a->ctx, seen, operand->array);
            bytes += (int64_t)type_bytes(operand->array->type) *
                     (assembly_is_buffer(a, operand->array)
                          ? 1
                          : array_constant_count(a->ctx, operand->array));
        }
    return bytes;
}

/* The long axes along which a loop reads the same elements again; 0 if it is not such a read. */
static uint32_t reuse_of(const struct sizing *s, const struct operand *operand)
{
    const struct assembly *a = s->a;
    uint32_t mask = 0;
    if (!assembly_is_plain(a, operand) || operand->is_written ||
        !moves_within_thread(a->ctx, s->lead, operand))
        return 0;
    for (size_t k = 0; k < a->n_axes && k < MAX_MASKED_AXES; k++)
        if (movement_along_axis(a->ctx, s->lead, operand, k) == MOVES_NOT &&
            extent_of(s, k) > SHORT_EXTENT)
            mask |= UINT32_C(1) << k;
    return mask;
}

/* One side of a product. Sizes are unknown, so several axes each get a small share. */
static void give_side(struct sizing *s, uint32_t mask, int threads, int points)
{
    size_t axes[GRID_AXES] = {(size_t)__builtin_ctz(mask)};
    size_t n = 1;
    for (mask &= mask - 1; mask && n < GRID_AXES; mask &= mask - 1)
        axes[n++] = (size_t)__builtin_ctz(mask);
    for (size_t k = 0; k + 1 < n; k++)
        give(s, axes[k], n == GRID_AXES ? SHORT_EXTENT : threads, 1);
    give(s, axes[n - 1], n == 1 ? threads : 1,
         n > 1 && points > BLOCK_SIDE / 2 ? BLOCK_SIDE / 2 : points);
}

/* As in a product of matrices: two reads, each of which is reused along axes of its own. */
static bool size_product(struct sizing *s)
{
    const struct statement *statement = s->lead->statement;
    const size_t n = statement->n_operands;
    uint32_t *masks = SCRATCH(s->a->ctx, uint32_t, n);
    for (size_t i = 0; i < n; i++)
        masks[i] = reuse_of(s, &statement->operands[i]);
    int side = BLOCK_SIDE;
    while (side > 1 && bytes_of_point(s) * side * side > BLOCK_BYTES)
        side /= 2;
    for (size_t i = 0; i < n * n; i++) {
        const uint32_t near = masks[i / n] & ~masks[i % n];
        const uint32_t far = masks[i % n] & ~masks[i / n];
        if (!near || !far || __builtin_ctz(far) < __builtin_ctz(near))
            continue;
        if (!(near & 1))
            give(s, 0, WARP / 2, 1);
        give_side(s, near, near & 1 ? WARP / 2 : WARP / SHORT_EXTENT, side);
        give_side(s, far, TUNED_GROUP, side);
        s->a->shares_reused = true;
        s->a->strip = WARP / 2;
        return true;
    }
    return false;
}

/* The lead's read that moves along most axes, and so is most of its traffic. May be NULL. */
static const struct operand *largest_read(const struct sizing *s)
{
    const struct assembly *a = s->a;
    const struct operand *largest = NULL;
    size_t most = 0;
    for (size_t i = 0; i < s->lead->statement->n_operands; i++) {
        const struct operand *operand = &s->lead->statement->operands[i];
        if (!assembly_is_buffer(a, operand->array) ||
            !moves_within_thread(a->ctx, s->lead, operand))
            continue;
        size_t n = operand->is_opaque ? 1 + a->n_axes : 1;
        for (size_t k = 0; k < a->n_axes; k++)
            n += movement_along_axis(a->ctx, s->lead, operand, k) != MOVES_NOT;
        largest = n > most ? operand : largest;
        most = n > most ? n : most;
    }
    return largest;
}

/* One axis cannot fill a device, and threads that each walk along a row fetch badly. */
static bool size_split(struct sizing *s)
{
    struct assembly *a = s->a;
    if (!reduction_can_split(a, s->phase))
        return false;
    size_t n_long = 0;
    for (size_t k = 0; k < a->n_axes; k++)
        n_long += extent_of(s, k) > SHORT_EXTENT;
    const struct operand *read = largest_read(s);
    a->parts_first =
        !read || n_long == 0 ||
        (movement_along_loop(a->ctx, s->lead, read, s->phase->long_loop) == MOVES_ALONG_ROW &&
         movement_along_axis(a->ctx, s->lead, read, 0) != MOVES_ALONG_ROW);
    if (n_long > 1 && !(read && a->parts_first))
        return false;
    if (a->parts_first) {
        s->room = n_long ? TUNED_GROUP / WARP : 1;
        give_the_rest(s, a->n_axes);
        a->parts = n_long ? WARP : TUNED_GROUP;
    } else {
        const int threads = LINE_BYTES / (int)type_bytes(read->array->type);
        give(s, 0, threads < WARP ? threads : WARP, 1);
        a->parts = s->room;
    }
    return true;
}

/* An axis along whose rows the lead reads what lies across rows along x; or 0. */
static size_t transposed_axis(const struct sizing *s)
{
    const struct assembly *a = s->a;
    for (size_t i = 0; a->n_axes > 1 && i < s->lead->statement->n_operands; i++) {
        const struct operand *operand = &s->lead->statement->operands[i];
        if (!assembly_is_plain(a, operand) || operand->is_written ||
            movement_along_axis(a->ctx, s->lead, operand, 0) != MOVES_ACROSS_ROWS)
            continue;
        for (size_t k = 1; k < a->n_axes; k++)
            if (movement_along_axis(a->ctx, s->lead, operand, k) == MOVES_ALONG_ROW)
                return k;
    }
    return 0;
}

static void size_stream(struct sizing *s)
{
    const size_t n = s->a->n_axes;
    const bool is_light =
        s->phase->long_loop == NO_LOOP && bytes_of_point(s) * STREAM_POINTS <= BLOCK_BYTES / 2;
    const size_t across = transposed_axis(s);
    /* With one axis, small groups spread better over the device. */
    s->room = n > 1 ? TUNED_GROUP : is_light ? PORTABLE_GROUP : 2 * WARP;
    give(s, 0, across ? WARP : 2 * WARP, 1);
    if (across)
        give(s, across, TUNED_GROUP, is_light ? STREAM_POINTS : 1);
    give_the_rest(s, n);
    if (!across && is_light && n > 1)
        give(s, n > 2 ? 2 : 1, 1, STREAM_POINTS);
}

void sizes_for_groups(struct assembly *a)
{
    struct sizing s = start(a, TUNED_GROUP);
    a->strip = WARP;
    if (s.phase->long_loop == NO_LOOP || (!size_product(&s) && !size_split(&s)))
        size_stream(&s);
    finish(a, a->parts == 1);
}
