/* What `profile` counts. A request is one warp running one instruction with any lane active. */
#pragma once

#include "base/source.h"

#define COUNTERS(X)                                                                              \
    X(GLOBAL_LOAD_REQUESTS, "global_load_requests")                                              \
    X(GLOBAL_LOAD_SECTORS, "global_load_sectors")                                                \
    X(GLOBAL_STORE_REQUESTS, "global_store_requests")                                            \
    X(GLOBAL_STORE_SECTORS, "global_store_sectors")                                              \
    X(SHARED_LOAD_REQUESTS, "shared_load_requests")                                              \
    X(SHARED_LOAD_WAVEFRONTS, "shared_load_wavefronts")                                          \
    X(SHARED_STORE_REQUESTS, "shared_store_requests")                                            \
    X(SHARED_STORE_WAVEFRONTS, "shared_store_wavefronts")                                        \
    X(GLOBAL_ATOMIC_REQUESTS, "global_atomic_requests")                                          \
    X(SHARED_ATOMIC_REQUESTS, "shared_atomic_requests")                                          \
    X(GLOBAL_LOAD_EXCESS, "global_load_excess_sectors")                                          \
    X(GLOBAL_STORE_EXCESS, "global_store_excess_sectors")                                        \
    X(BANK_CONFLICTS, "bank_conflicts")                                                          \
    X(ATOMIC_CONFLICTS, "atomic_conflicts")                                                      \
    X(GLOBAL_ATOMIC_CONFLICTS, "global_atomic_conflicts")                                        \
    X(BARRIERS, "barriers")                       /* arrivals of a warp */                       \
    X(INSTRUCTIONS, "instructions")               /* PTX instructions, once for a warp */        \
    X(THREAD_INSTRUCTIONS, "thread_instructions") /* the same, once for each active lane */      \
    X(FLOPS, "flops")                             /* for each lane; a multiply-add is two */     \
    X(BRANCHES, "branches")                       /* conditional ones, once for a warp */        \
    X(TEXTURE_REQUESTS, "texture_requests")                                                      \
    X(SURFACE_REQUESTS, "surface_requests")                                                      \
    X(GRID_BARRIERS, "grid_barriers")   /* arrivals of a block */                                \
    X(CHILD_LAUNCHES, "child_launches") /* copies and memsets from a kernel included */          \
    X(DIVERGENT_BRANCHES, "divergent_branches")                                                  \
    X(SHARED_VECTOR_REQUESTS, "shared_vector_requests") /* they need aligned rows */             \
    X(BULK_COPIES, "bulk_copies") /* started by one thread each, with or without a tensor map */ \
    X(BULK_LOAD_BYTES, "bulk_load_bytes") /* read from global memory, once for a multicast */    \
    X(BULK_STORE_BYTES, "bulk_store_bytes")                                                      \
    X(REMOTE_SHARED_BYTES, "remote_shared_bytes") /* to or from another block of the cluster */  \
    X(WGMMA_SHARED_BYTES, "wgmma_shared_bytes")   /* the operands, once for a warpgroup */

typedef enum {
#define X(id, name) COUNTER_##id,
    COUNTERS(X)
#undef X
        COUNTER_COUNT
} Counter;

typedef struct {
    Place place; /* its column is 0 */
    guint64 counts[COUNTER_COUNT];
} LineCounters;

typedef struct {
    guint64 totals[COUNTER_COUNT];
    GArray *lines; /* LineCounters of the lines that ran, in the order of file and line */
} Profile;

const char *counter_name(Counter counter);

/* Adds the counts of `more`, line by line. */
void profile_merge(Profile *all, const Profile *more);
void profile_scale(Profile *profile, double factor);
void profile_free(Profile *profile);
