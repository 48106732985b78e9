/* All that the runtime knows about one program. Each part has a struct that only its own file can
 * see. Nothing in this folder uses NVIDIA's headers. */
#pragma once

#include <sys/types.h>

#include "device/device.h"
#include "runtime/message.h"

/* The result of a call: one of status.def, or another number of CUDA's that an entry point gave. */
typedef unsigned CallStatus;
enum {
#define STATUS(name, number, nvidia_name) CALL_##name = (number),
#include "runtime/core/status.def"
};

typedef struct Allocations Allocations;
typedef struct Context Context;
typedef struct Clock Clock;
typedef struct GarbageWatch GarbageWatch;
typedef struct Graphs Graphs;
typedef struct Hazards Hazards;
typedef struct HistorySender HistorySender;
typedef struct HostHeap HostHeap;
typedef struct HostMappings HostMappings;
typedef struct HostWatch HostWatch;
typedef struct Libraries Libraries;
typedef struct OperationRepeats OperationRepeats;
typedef struct Lineages Lineages;
typedef struct Queue Queue;
typedef struct Registry Registry;
typedef struct Repeats Repeats;
typedef struct Sites Sites;
typedef struct StreamEvents StreamEvents;
typedef struct Streams Streams;
typedef struct TextureObjects TextureObjects;

typedef struct {
    RuntimeSettings settings;
    SourceStore *texts; /* of the learner's sources and headers */
    pid_t pid;          /* the child of a fork has another */
    GRecMutex lock;     /* see call.h */

    Device *device;    /* the simulator, which runs the launches of every device */
    Context *contexts; /* one for each of settings.n_devices; see context.h */

    guint n_calls, n_launches; /* for the numbers that an Experiment uses */
    guint64 n_freed_by_reset;
    gsize snapshot_bytes; /* of the copies that snapshots have; see snapshot.h */

    Allocations *allocations;    /* allocation.h */
    Clock *clock;                /* clock.h */
    GarbageWatch *garbage_watch; /* garbage.h */
    Graphs *graphs;              /* graph.h */
    Hazards *hazards;            /* hazard.h */
    HistorySender *history;      /* history.h; may be NULL */
    HostHeap *host_heap;         /* host-heap.h */
    HostMappings *host_mappings; /* host-mapping.h */
    HostWatch *host_watch;       /* watch.h */
    Libraries *libraries;        /* libraries/library.h; NULL until one is called */
    Lineages *lineages;          /* lineage.h */
    Queue *queue;                /* queue.h */
    Registry *registry;          /* registry.h */
    Repeats *repeats;            /* repeats.h */
    Sites *sites;                /* site.h */
    StreamEvents *stream_events; /* events.h */
    Streams *streams;            /* streams.h */

    GHashTable *cuda_arrays;                        /* cuda-arrays.h: the set of their handles */
    TextureObjects *texture_objects;                /* texture-objects.h */
    GPtrArray *captures;                            /* those that have not ended; see capture.h */
    GHashTable *graph_execs, *pools, *user_objects; /* the sets of valid handles */

    OperationRepeats *operation_repeats; /* operation-repeats.h; NULL until there is one */
} Runtime;
