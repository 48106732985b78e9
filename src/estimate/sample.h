/* Runs some blocks of a launch on the simulator, and records the instructions and addresses of
 * each warp. The blocks are spread over the grid, and are the same on every machine. */
#pragma once

#include "estimate/assembly.h"
#include "events/estimate.h"
#include "observe/probe.h"

enum { LINE_BYTES = 128, SECTORS_IN_LINE = 4, LOCAL_REGION = G_MAXUINT16 };

/* Consecutive instructions. A jump can only be the last of them. */
typedef struct {
    guint32 first, count;
} InstructionRun;

/* What one request does to one cache line. */
typedef struct {
    guint32 line; /* in its array; in local memory, each word of the frame is a line */
    guint16 region;
    guint8 sectors, partial; /* masks: those that it touches, and those that it does not fill */
    guint8 repeats;          /* an atomic's extra rounds, for lanes on the same address */
} LineAccess;

/* One execution of an instruction whose action has a request. */
typedef struct {
    guint32 instruction;
    guint32 first_line; /* in the sample's `lines` */
    guint16 n_lines;
    guint16 passes, least_passes; /* over the banks; in constant memory, the distinct addresses */
    guint16 least_sectors;
    guint16 region;
    guint8 space, kind;   /* MemorySpace and AccessKind */
    guint32 phase;        /* that it signals or waits for, or 0 */
    guint32 remote_bytes; /* to or from other blocks of the cluster */
} TracedRequest;

typedef struct {
    GArray *runs;         /* InstructionRun */
    GArray *requests;     /* TracedRequest */
    guint32 recorded;     /* instructions; a long warp is recorded only in part */
    GPtrArray *schedules; /* for the replay's own use */
} WarpTrace;

typedef struct {
    guint64 index, rank; /* in the grid, and in the sample */
    guint64 executed;    /* instructions */
    guint64 recorded;
    guint64 flops[PRECISION_COUNT];
    guint64 global_atomics; /* recorded requests */
    GArray *signals;        /* guint32: how many were recorded, for each phase */
    gboolean is_cut;        /* a warp's record is full */
    guint n_warps;
    WarpTrace *warps;
} BlockTrace;

/* The part of an array that the sample touches. */
typedef struct {
    guint32 bytes, lowest, highest;
} Extent;

typedef struct {
    Probe probe;
    guint64 instructions;  /* to record and replay, more or less */
    guint64 least_blocks;  /* to run, unless they take very long */
    guint32 most_recorded; /* instructions of one warp */

    Assembly *assembly;
    GPtrArray *blocks; /* BlockTrace, of the blocks that have finished */
    GArray *lines;     /* LineAccess */
    GArray *extents;   /* Extent, by region */
} Sample;

/* `resident_blocks` are on one multiprocessor at once. `share` scales the usual size of a sample.
 * Run its probe to fill it. */
Sample sample_prepare(guint resident_blocks, guint warps_in_block, double share);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)
