/* Watches a launch for the allocations that it really needs, and for the bytes that it touches in
 * those where that matters. */
#pragma once

#include "observe/probe.h"
#include "runtime/core/use.h"

/* An allocation that the launch can reach. */
typedef struct {
    Allocation *allocation;
    Use *use;         /* NULL unless its bytes are followed */
    gboolean is_read; /* or may have been: not all reads are watched */
} Reached;

typedef struct {
    Probe probe;
    const Work *work;
    gboolean may_poll;       /* the kernel has a loop that waits for memory to change */
    gboolean follows_writes; /* each allocation that it may write gets a Use */

    /* The launch starts with the arrays that its arguments lead to. If it then follows a pointer to
     * none of them, it starts again with all that the device can use. */
    GPtrArray *arrays;
    gboolean has_all_arrays;
    guint64 stray_address; /* such a pointer; or 0 */

    GArray *by_region; /* Reached; all zero for a region that is no allocation */
    gboolean uses_heap;
} Footprint;

/* `likely` has each Allocation that the arguments lead to, and `variables` those of the kernel's
 * own file. */
void footprint_init(Footprint *footprint, const Work *work, gboolean may_poll,
                    const GPtrArray *likely, const GPtrArray *variables);
void footprint_clear(Footprint *footprint);

/* Whether the launch must know which bytes of the allocation it touches. */
gboolean footprint_needs_use(const Footprint *footprint, const Allocation *allocation);

/* A hash of the bytes that it may be waiting for, as they are now. */
guint64 footprint_hash_polled(const Footprint *footprint);

/* Compares the finished launch with the other work, and adds to its findings. */
void footprint_check(Footprint *footprint, LaunchResult *result);
