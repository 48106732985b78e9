/* The memory system, as one multiprocessor sees it. Its L1 is its own. The other multiprocessors
 * are assumed to do the same work at the same time, so it gets a share of L2 and of DRAM. */
#pragma once

#include "estimate/costs.h"
#include "estimate/sample.h"

/* A block of the replay. */
typedef struct {
    BlockTrace *trace;
    guint32 copy; /* not 0 if the trace is also used for another block, which has other data */
} ReplayedBlock;

typedef struct {
    const GpuModel *model;
    const Sample *sample;
    const ReplayedBlock *blocks;
    guint n_blocks;
    guint64 grid_blocks;
    double sharers;       /* the multiprocessors' work, in units of this one's */
    double unrecorded;    /* how many times longer the blocks are than their records */
    double atomic_cycles; /* of the most used place, for each atomic request of the replay */
    double l1_bytes;      /* what the blocks' shared memory leaves */
} MemorySetup;

/* Who makes a request. */
typedef struct {
    const Assembled *assembled;
    gboolean is_float; /* for an atomic */
    gboolean skips_l1;
    gboolean is_first_wave;
    guint32 warp_slot, copy;
    InstructionCost *cost;
} Requester;

typedef struct {
    double accepted; /* when the warp can go on */
    double done;     /* when a load has its data, or a store has left L1 */
} Response;

typedef struct MemorySystem MemorySystem;

MemorySystem *memory_system_new(const MemorySetup *setup);
void memory_system_free(MemorySystem *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MemorySystem, memory_system_free)

/* Calls must come in about the order of their times. `lines` are the request's own. */
Response memory_system_serve(MemorySystem *memory, double now, const TracedRequest *request,
                             const LineAccess *lines, const Requester *requester);

/* The same for a bulk copy, which takes no time of its warp. Returns when it is done. */
double memory_system_transfer(MemorySystem *memory, double now, const TracedRequest *request,
                              const LineAccess *lines, const Requester *requester);

/* Shuffles and wgmma use the same unit as shared memory. */
Queue *memory_system_load_store_unit(MemorySystem *memory);

/* When all that has been asked for is done. */
double memory_system_drained(const MemorySystem *memory);

/* Sets the busy cycles of its parts. Those of L1 include shared memory's. */
void memory_system_report(const MemorySystem *memory, double *busy, double *dram_bytes);

/* sharing.c: what the whole grid does to memory, judged from the sample. */

/* DRAM delivers the sectors of a line in pairs. */
static inline guint with_partners(guint sectors)
{
    return sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1;
}

/* What DRAM takes to move these sectors of one line, as bytes. */
double dram_cost(const GpuModel *model, guint sectors);

typedef struct {
    double bytes;     /* of the array, that the whole grid touches */
    double moved;     /* what DRAM takes to move them once */
    double first_use; /* the chance that a line which is new to this multiprocessor is new to all */
} ArraySharing;

/* An ArraySharing for each of the sample's extents. */
GArray *sharing_find(const MemorySetup *setup);

/* The cycles that the whole grid's atomics take at the most used place in global memory, and the
 * instruction that uses it last. */
double sharing_hottest_atomic(const GpuModel *model, const Sample *sample, guint64 grid_blocks,
                              guint32 *instruction);

/* A line's name in the replay. Each warp has local memory of its own. */
static inline guint64 line_key(const LineAccess *line, guint32 owner)
{
    return (guint64)(owner + 1) << 48 | (guint64)line->region << 32 | line->line;
}

/* line-table.c: the state of each line, by its key. */

typedef struct {
    guint64 key;
    double arrives;        /* when its latest fetch is done */
    float l1_use, l2_use;  /* each cache's count of what it has taken in, at the line's last use */
    guint8 in_l1, in_l2;   /* masks of sectors */
    guint8 dirty, touched; /* likewise */
} LineState;

typedef struct {
    LineState *entries;
    gsize count, size;
} LineTable;

/* Adds an empty state if there is none. The pointer is good until the next call. */
LineState *line_table_find(LineTable *table, guint64 key);
void line_table_clear(LineTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineTable, line_table_clear)
