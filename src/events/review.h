/* What a launch's profile means. Include events/event.h for it. */
#pragma once

#include "events/estimate.h"

#define BOTTLENECKS(X)                      \
    X(SCATTERED_LOADS, "scattered-loads")   \
    X(SCATTERED_STORES, "scattered-stores") \
    X(BANK_CONFLICTS, "bank-conflicts")     \
    X(CONTENTION, "atomic-contention")      \
    X(HOT_ATOMIC, "hot-atomic")             \
    X(DIVERGENCE, "divergence")             \
    X(PARTIAL_WARPS, "partial-warps")       \
    X(DOUBLES, "accidental-doubles")        \
    X(SPILLS, "spills")                     \
    X(LOCAL_MEMORY, "local-memory")         \
    X(FEW_BLOCKS, "too-few-blocks")         \
    X(UNEVEN_BLOCKS, "uneven-blocks")       \
    X(LOW_OCCUPANCY, "low-occupancy")

typedef enum {
#define X(id, name) BOTTLENECK_##id,
    BOTTLENECKS(X)
#undef X
} BottleneckKind;

typedef struct {
    BottleneckKind kind;
    Place place;          /* all zero when no single line causes it */
    double actual, ideal; /* such as the sectors of one request; both 0 if the kind has no figure */
    double seconds;       /* for which it keeps a part of the GPU busy or idle to no purpose */
    gboolean has_vectors; /* some line moves vectors in shared memory, so rows must stay aligned */
} Bottleneck;

/* What two profiles are compared by. */
typedef struct {
    GroupMember member; /* the last of a group, with the estimated seconds of all */
    guint64 totals[COUNTER_COUNT];
    guint32 spilled_bytes;
    gboolean is_mostly_overhead;
} ProfileSummary;

enum { MOST_BOTTLENECKS = 3 };

typedef struct {
    const EstimateEvent *estimate;
    const GArray *line_costs; /* LineCost of all the members, the costliest first */
    Bottleneck worst[MOST_BOTTLENECKS];
    guint n_worst;
    ProfileSummary summary;
    const ProfileSummary *previous; /* of the latest related launch; may be NULL */
    gboolean is_sampled;            /* the counters are scaled up from some of the blocks */
} ProfileReview;
