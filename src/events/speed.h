/* The events about how fast a launch is, and why. Include events/event.h for them. */
#pragma once

#include "base/counters.h"
#include "base/properties.h"
#include "base/timing.h"

typedef struct {
    const char *kernel; /* as the source names it; interned */
    Dim3 grid, block;
    guint32 shared_bytes;
    double seconds;
    const char *iteration; /* in a `for` loop, its variables: "k = 4, j = 2"; interned; or NULL */
} GroupMember;

/* The model that an estimate comes from. */
typedef struct {
    const char *name, *gpu_name;
    double typical_error; /* the median, as a fraction */
    gboolean is_tested;   /* that error was measured on this model's GPU, and not on another */
} ModelLabel;

/* The resources that a kernel uses, as the assembler reports them. */
typedef struct {
    guint32 registers, local_bytes; /* of a thread */
    guint32 shared_bytes, barriers; /* of a block; without its dynamic shared memory */
} Resources;

#define OCCUPANCY_LIMITS(X)   \
    X(WARPS, "warps")         \
    X(REGISTERS, "registers") \
    X(SHARED, "shared")       \
    X(BLOCKS, "blocks")       \
    X(BARRIERS, "barriers")

typedef enum {
#define X(id, name) OCCUPANCY_##id,
    OCCUPANCY_LIMITS(X)
#undef X
        OCCUPANCY_LIMIT_COUNT
} OccupancyLimit;

/* How a launch's blocks fill one multiprocessor. */
typedef struct {
    Resources resources;
    guint32 blocks, warps, most_warps;
    struct {
        guint32 per_block, per_multiprocessor;
        guint32 blocks; /* that it has room for; G_MAXINT when a block takes none */
    } limits[OCCUPANCY_LIMIT_COUNT];
} Occupancy;

typedef struct {
    GroupMember member;
    const DeviceProperties *device;
    Occupancy occupancy;
} OccupancyEvent;

/* The least that a launch has to move and to calculate. */
typedef struct {
    double bytes_read, bytes_written, flops;
    gboolean sampled; /* scaled up from some of its blocks */
} Workload;

typedef struct {
    const char *gpu_name;
    const GroupMember *members; /* their seconds are medians */
    guint n_members;
    Timing timing;            /* the members' times added up */
    const Workload *workload; /* NULL when the simulator could not count it */
    const char *note;         /* why not */
    const char *function;     /* of a `call`, which has no members and no workload; or NULL */
} TimeEvent;

typedef struct {
    gint64 value;
    GroupMember member;            /* the first of a group */
    char *problem;                 /* why this row cannot be the best; NULL if it can */
    gboolean measured;             /* what follows is known */
    Occupancy occupancy;           /* of that member */
    Timing timing;                 /* on a GPU */
    guint64 totals[COUNTER_COUNT]; /* on the simulator */
    double estimated_seconds;      /* on the simulator; 0 if it has a mistake that prevents one */
    gboolean is_only_sampled;      /* it was too large to run with the checks */
} SweepRow;

typedef struct {
    const char *subject; /* "block", "grid" or a variable's name */
    gboolean on_gpu;
    const SweepRow *rows;
    guint n_rows;
    const SweepRow *fastest;     /* NULL when every row has a problem */
    ModelLabel model;            /* on the simulator */
    gboolean suggests_kept_grid; /* rows went wrong, and the grid was resized for them */
} SweepEvent;

typedef enum { PTX_LINE_FUNCTION, PTX_LINE_LABEL, PTX_LINE_INSTRUCTION } PtxLineKind;

typedef struct {
    PtxLineKind kind;
    Place place; /* in the learner's source; may be all zero */
    char *text;
    gboolean is_routine; /* it only copies a value, and the assembler removes most such moves */
} PtxLine;

typedef struct {
    const char *kernel;
    const PtxLine *lines;
    guint n_lines;
    gboolean fold; /* text may leave out what does not fit a screen */
} PtxEvent;

#define SPEED_EVENTS(X)          \
    X(occupancy, OccupancyEvent) \
    X(time, TimeEvent)           \
    X(sweep, SweepEvent)         \
    X(ptx, PtxEvent)
