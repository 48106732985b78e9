/* The events that the simulator announces. An observer sets the callbacks that it wants and leaves
 * the rest NULL. Each worker has its own observers, and calls them on its own thread. */
#pragma once

#include "findings/finding.h"
#include "sim/machine.h"

/* The lanes of one op that reach one region, within its bounds. */
typedef struct {
    const Op *op;
    Region *region;
    guint8 *data; /* the region's first byte, for this block and for lane 0 */
    /* The distance between the lanes' copies of the region; 0 except in local memory. */
    guint32 stride;
    guint32 lanes, size;
    AccessKind kind;
    Block *remote; /* for shared memory: the block that has it, or NULL if that is the warp's own */
    /* For a texture: the equal parts of the bytes, and the result that the first part goes to. */
    guint8 n_channels, first_result;
    _Alignas(64) guint32 offsets[WARP_SIZE];
} Access;

static inline guint8 *access_bytes(const Access *access, guint lane)
{
    return access->data + (gsize)lane * access->stride + access->offsets[lane];
}

/* A local variable is watched for as long as its entry in the warp's `unset_bytes` is not 0. */
static inline gboolean access_is_watched(const Warp *warp, const Access *access)
{
    return access->region->is_watched || (access->stride != 0 && warp->unset_bytes != NULL &&
                                          warp->unset_bytes[access->region->index] != 0);
}

/* Whether all 32 lanes take part and access consecutive bytes. */
static inline gboolean access_is_one_run(const Access *access)
{
    guint32 stray = 0, expected = access->offsets[0];
    FOR_LANES (lane) {
        stray |= access->offsets[lane] ^ expected;
        expected += access->size;
    }
    return access->lanes == ALL_LANES && stray == 0;
}

static inline Block *access_owner(const Warp *warp, const Access *access)
{
    return access->region->space == SPACE_SHARED && access->remote != NULL ? access->remote
                                                                           : warp->block;
}

#define NO_SOURCE G_MAXUINT32

/* Bytes of a Transfer, by their offsets in its two regions. */
typedef struct {
    guint32 from, to, size; /* `from` may be NO_SOURCE; a wgmma's `to` is the lanes that use it */
} TransferPiece;

typedef struct {
    Region *region; /* may be NULL */
    guint8 *data;
    Block *remote; /* as in an Access */
} TransferSide;

/* A bulk copy, an st.async, or the reading of one operand by a wgmma, which has no target. On a GPU
 * it continues after its instruction, until its mbarrier's phase ends or its group is waited for.
 */
typedef struct {
    const Op *op;
    guint32 lanes;
    AccessKind kind; /* of the access to the target: an atomic for a reduction */
    TransferSide source, target;
    const TransferPiece *pieces;
    guint n_pieces;
    const void *barrier;   /* the mbarrier's bytes; NULL if it belongs to a group */
    gboolean repeats_read; /* it is a multicast's, after the first block's */
} Transfer;

/* The largest aligned access, of at most `most` bytes, that starts `size` bytes at `offset`. */
static inline guint32 transfer_part_size(guint32 offset, guint32 size, guint32 most)
{
    guint32 part = (offset | most) & -(offset | most);
    while (part > size)
        part /= 2;
    return part;
}

/* Describes some bytes of one side as an access by the transfer's first lane. */
static inline void transfer_access_init(Access *access, const Transfer *transfer,
                                        const TransferSide *side, AccessKind kind, guint32 offset,
                                        guint32 size)
{
    guint lane = first_lane(transfer->lanes);
    *access =
        (Access){transfer->op, side->region, side->data, 0, 1u << lane, size, kind, side->remote};
    access->offsets[lane] = offset;
}

enum { ACCESS_MAX_SIZE = 64 };

/* Puts what a lane is about to store in `bytes`; FALSE unless the op is a plain store. */
gboolean access_stored_bytes(const Warp *warp, const Access *access, guint lane, guint8 *bytes);

/* Lanes that complete a warp primitive together, perhaps at different ops. */
typedef struct {
    Opcode opcode;
    guint32 lanes;
    const Op *ops[WARP_SIZE];
    guint32 masks[WARP_SIZE]; /* as each lane gave it */
    guint8 from[WARP_SIZE];   /* a shuffle: the lane that each one reads */
    /* A shuffle: the lanes whose source lane takes no part, so that they get no value. */
    guint32 without_source;
} Collective;

typedef enum {
    FAULT_OUT_OF_BOUNDS,
    FAULT_SUBSCRIPT, /* outside its own row or field, even if inside the variable */
    FAULT_MISALIGNED,
    FAULT_MATRIX_START,
    FAULT_MATRIX_STRIDE,
    FAULT_NO_SUCH_ADDRESS,
    FAULT_FREED,
    FAULT_READ_ONLY,
    FAULT_BAD_FREE,
    FAULT_BAD_CALL,
    FAULT_STACK_OVERFLOW,
    FAULT_ASSERT,
    FAULT_TRAP,
    FAULT_DIVIDE_BY_ZERO,
    FAULT_NEVER_SET,
    FAULT_DIFFERENT_BARRIERS,
    FAULT_BARRIER_SKIPPED,
    FAULT_BARRIER_IN_OTHER_ITERATION,
    FAULT_BARRIER_NEVER_FILLS,
    FAULT_NOT_IN_OWN_MASK,
    FAULT_MASKS_DIFFER,
    FAULT_MASK_NEVER_ARRIVES,
    FAULT_PARTIAL_WARP,
    FAULT_ENDLESS_LOOP,
    FAULT_OVER_BUDGET,
    FAULT_DESCRIBED, /* by its `finding` */
} FaultKind;

/* An error that the simulator itself must detect in order to continue. The details describe the
 * first of its lanes. */
typedef struct {
    FaultKind kind;
    const Op *op;
    guint32 lanes;
    AccessKind access;
    guint32 size;
    const Region *region;
    gint64 offset; /* from the start of the region */
    guint64 address;
    guint32 mask, missing; /* a warp primitive's mask, and the lanes of it that do not come */
    const Op *other;       /* another barrier, and a thread that waits there */
    guint32 other_thread;
    const char *text;   /* an assertion */
    gboolean polls;     /* a loop that waits for another thread */
    guint64 amounts[2]; /* two iterations, two masks, a stride and its unit, or a stack's depth and
                           size */
    /* FAULT_DESCRIBED: only the cause, the details and the second thread are used. */
    const Finding *finding;
    gboolean ends_thread;
} Fault;

struct Observer {
    void (*block_started)(Observer *observer, Block *block);
    void (*block_finished)(Observer *observer, Block *block);

    /* Before each op, while the block is stepped. */
    void (*step)(Observer *observer, Warp *warp, const Op *op);

    /* Before the bytes move, for a region that is watched or in a block that is stepped. */
    void (*access)(Observer *observer, Warp *warp, const Access *access);

    /* The op's result is undefined in these lanes: a variable was never set, or a cast
     * saturated. */
    void (*bad_value)(Observer *observer, Warp *warp, const Op *op, guint32 lanes);

    /* A local variable was declared, so it is now uninitialized in the active lanes. */
    void (*declared)(Observer *observer, Warp *warp, const Region *region);

    void (*fence)(Observer *observer, Warp *warp, const Op *op);
    void (*collective)(Observer *observer, Warp *warp, const Collective *collective);
    void (*barrier)(Observer *observer, Block *block, guint32 warps);

    /* For bar.arrive, where a warp arrives and does not wait. When such a barrier completes,
     * `barrier_opened` is called before `barrier`, and both get only the warps that waited. */
    void (*barrier_passed)(Observer *observer, Warp *warp, guint id);
    void (*barrier_opened)(Observer *observer, Block *block, guint id, guint32 waiting);

    /* The two halves of grid.sync(). */
    void (*grid_arrived)(Observer *observer, Block *block);
    void (*grid_passed)(Observer *observer, Block *block);

    /* The lane has launched a kernel, or queued other work. A grid numbers its work from 0. */
    void (*work_queued)(Observer *observer, Warp *warp, guint lane, guint number);

    /* An asynchronous copy has started, and will read or write these bytes. `access` is called
     * later, when the copy is made. */
    void (*copy_started)(Observer *observer, Warp *warp, const Access *access);

    /* A thread has waited for the copy into these bytes of shared memory. */
    void (*copy_awaited)(Observer *observer, Block *block, const Region *region, guint32 offset,
                         guint32 size);

    /* Before the bytes move, if a region is watched or the block is stepped. An observer that lacks
     * this callback gets the transfer through `access`, in parts of at most 16 bytes. */
    void (*transfer)(Observer *observer, Warp *warp, const Transfer *transfer);

    /* A commit of bulk copies or wgmmas, the end of a wait for them, or a wgmma.fence. */
    void (*group)(Observer *observer, Warp *warp, const Op *op);

    /* An mbarrier, named by its bytes, has ended a phase; or the lanes have passed a wait on it. */
    void (*phase_ended)(Observer *observer, const void *barrier);
    void (*phase_seen)(Observer *observer, Warp *warp, guint32 lanes, const void *barrier);

    /* The barrier of a cluster: the active lanes arrive, all have arrived, and the active lanes
     * have waited. */
    void (*cluster_arrived)(Observer *observer, Warp *warp, const Op *op);
    void (*cluster_opened)(Observer *observer, Cluster *cluster);
    void (*cluster_passed)(Observer *observer, Warp *warp);

    void (*fault)(Observer *observer, Warp *warp, const Fault *fault);

    /* A checker has found a new mistake. The finding has its kind and places, but no details
     * yet. */
    void (*finding)(Observer *observer, Warp *warp, guint32 lanes, const Finding *finding);

    void (*free)(Observer *observer);
};

#define ANNOUNCE(worker, event, ...)                                \
    for (guint each = 0; each < (worker)->observers->len; each++) { \
        Observer *observer = (worker)->observers->pdata[each];      \
        if (observer->event != NULL)                                \
            observer->event(observer, __VA_ARGS__);                 \
    }

/* One of the subscripts of an OP_SUBSCRIPT. */
gint64 subscript_value(const Warp *warp, const Op *op, guint position, guint lane);

void warp_fault(Warp *warp, Fault fault);

/* A FAULT_DESCRIBED that involves no memory location. */
void warp_mistake(Warp *warp, const Op *op, guint32 lanes, FindingCause cause, Details details);

/* Reports a fault after which a GPU stops the kernel, and ends its lanes. */
void warp_end_lanes(Warp *warp, Fault fault);
