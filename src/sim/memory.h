/* Translates a kernel's addresses to host memory. No address that a kernel computes can reach
 * memory outside its regions. */
#pragma once

#include "sim/observer.h"

/* For a function that reads the kernel's memory. A GPU's loads are not ordered against other
 * blocks' stores either, and whole vectors are read even where some lanes are inactive. */
#define READS_DEVICE_MEMORY __attribute__((no_sanitize("thread")))

/* Copies the first `size` bytes that are at a lane's address now. */
void access_read(const Access *access, guint lane, void *bytes, gsize size);

/* Where an address points. */
typedef struct {
    Region *region; /* NULL when it points nowhere */
    guint8 *data;
    guint32 stride;
    guint64 start; /* the region's own address */
    Block *remote; /* as in an Access */
} Target;

Target memory_target_in_frame(Warp *warp, guint64 address);
Target memory_target_in_cluster(Warp *warp, guint64 address);

/* The same place in the shared memory of the block of that rank, as seen from rank `own`. */
guint64 cluster_map_address(const Run *run, guint64 address, guint rank, guint own);

static inline Target memory_target(Warp *warp, guint64 address)
{
    const Run *run = warp->run;
    guint64 variable = shared_variable_at(address);
    if (variable < run->code->shared->len) {
        Region *region = run->regions->pdata[variable];
        return (Target){region, warp->block->shared + region->offset, 0, region->shared_start};
    }
    Region *region = run_find_array(run, address);
    if (region != NULL)
        return (Target){region, region->array->data, 0, region->array->address};
    return address_tag(address) == ADDRESS_SHARED ? memory_target_in_cluster(warp, address)
                                                  : memory_target_in_frame(warp, address);
}

/* Whether an access of these bytes can go ahead, with no fault and no new attempt. */
static inline gboolean target_holds(Target target, guint64 address, AccessKind kind, guint64 size)
{
    guint64 offset = address - target.start;
    return target.region != NULL && !target.region->is_freed && offset <= target.region->bytes &&
           target.region->bytes - offset >= size &&
           (kind == ACCESS_READ || target.region->is_writable);
}

/* Fills in all but the offsets. */
static inline void access_init(Access *access, const Op *op, Target target, AccessKind kind,
                               guint32 size, guint32 lanes)
{
    access->op = op;
    access->region = target.region;
    access->data = target.data;
    access->stride = target.stride;
    access->lanes = lanes;
    access->size = size;
    access->kind = kind;
    access->remote = target.remote;
}

/* The accesses of one op, a region at a time. */
typedef struct {
    Warp *warp;
    guint32 pending; /* lanes */
    guint64 addresses[WARP_SIZE];
    Access access;
} Request;

/* The caller fills in the addresses of `lanes`. */
void request_init(Request *request, Warp *warp, const Op *op, AccessKind kind, guint32 size,
                  guint32 lanes);

/* The same for a load, store or atomic, with its addresses filled in. */
void request_init_for_op(Request *request, Warp *warp, const Op *op, AccessKind kind);

/* Moves `access` on to the next region, and tells the observers. Lanes with a bad address are
 * reported and left out. FALSE when no lane is left. */
gboolean request_next(Request *request);

/* One lane's access of up to 16 bytes; NULL after a fault. */
guint8 *memory_access_lane(Warp *warp, const Op *op, guint lane, AccessKind kind, guint64 address,
                           guint32 size);

/* The string at `address`, which the caller frees; NULL after a fault. */
char *memory_read_string(Warp *warp, const Op *op, guint lane, guint64 address);

/* The lanes in the order in which their stores and atomics take effect; returns how many. */
guint memory_lane_order(Warp *warp, guint32 lanes, guint8 *order);

/* The value that an atomic or a reduction leaves. `flushes` applies to the addition of floats. */
guint64 atomic_combine(const Form *form, gboolean flushes, guint64 old, guint64 operand,
                       guint64 swap);

/* These locks serialise the atomics on each line of global memory. A warp then takes one lock
 * instead of running 32 atomic instructions. */
typedef struct AtomicLocks {
    struct {
        _Alignas(64) atomic_bool is_held;
    } stripes[256];
} AtomicLocks;

enum { ATOMIC_LINE_BITS = 7 };

static inline atomic_bool *atomic_lock_at(const Run *run, const Region *region, guint32 offset)
{
    if (run->n_workers == 1 || region->space != SPACE_GLOBAL)
        return NULL;
    guint line = (offset >> ATOMIC_LINE_BITS) + 37 * region->index;
    return &run->locks->stripes[line % G_N_ELEMENTS(run->locks->stripes)].is_held;
}

/* How the lanes of each group of eight lie in memory. */
typedef enum { PATTERN_SCATTERED, PATTERN_RUNS, PATTERN_REPEATS } Pattern;

enum { GROUP_LANES = 8, GROUPS = WARP_SIZE / GROUP_LANES };

/* A warp's cache for an op whose addresses are the same in every block. */
struct Route {
    const Region *region;
    guint8 *data;
    guint32 leaders[GROUPS]; /* the offset of each group's first lane */
    Pattern pattern;         /* PATTERN_SCATTERED while the cache is empty */
    gboolean is_visited;
};

/* A block's cache of the region that an op last accessed, used only if no observer watches that
 * region. A lane's address (or its index, if all lanes have one base) is in bounds if it is one of
 * the `count` values from `first`. */
struct RegionCache {
    guint8 *data;
    guint64 first;
    guint32 count; /* 0 while the cache is empty */
    guint32 bias;  /* the offset of index 0 */
    guint32 shift;
    const Region *region;
};
