/* How long a launch would take on a GPU, and why. Include events/event.h for it. */
#pragma once

#include "base/geometry.h"
#include "base/source.h"
#include "events/speed.h"

/* What can decide a launch's time: its id, its name in JSON, and its name in text. Those before
 * BOUND_RESOURCE_COUNT are parts of the GPU, which can be busy for a share of the time. */
#define BOUNDS(X)                                         \
    X(DRAM, "dram", "DRAM")                               \
    X(L2, "l2", "L2 cache")                               \
    X(L1, "l1", "L1 cache")                               \
    X(SHARED, "shared", "shared memory")                  \
    X(CONSTANT, "constant", "constant memory")            \
    X(ATOMICS, "atomics", "atomics")                      \
    X(ISSUE, "issue", "instruction issue")                \
    X(FP32, "fp32", "FP32 units")                         \
    X(FP64, "fp64", "FP64 units")                         \
    X(INTEGER, "integer", "integer and comparison units") \
    X(SPECIAL, "special", "special function units")       \
    X(TENSOR, "tensor", "tensor cores")                   \
    X(BLOCK_STARTS, "block-starts", "starting blocks")    \
    X(MEMORY_LATENCY, "memory-latency", "memory latency") \
    X(DEPENDENCES, "dependences", "instruction latency")  \
    X(BARRIERS, "barriers", "waiting at barriers")        \
    X(LAUNCH, "launch", "launch overhead")

typedef enum {
#define X(id, name, label) BOUND_##id,
    BOUNDS(X)
#undef X
        BOUND_COUNT,
    BOUND_RESOURCE_COUNT = BOUND_MEMORY_LATENCY,
} Bound;

/* What a launch could do better, in the order in which it is worth trying. */
#define REMEDIES(X)                  \
    X(COALESCE, "coalesce")          \
    X(BANKS, "avoid-bank-conflicts") \
    X(SPILLS, "avoid-spills")        \
    X(LOCAL, "avoid-local-memory")   \
    X(DOUBLES, "avoid-doubles")      \
    X(MORE_BLOCKS, "more-blocks")    \
    X(WHOLE_WAVES, "whole-waves")    \
    X(OCCUPANCY, "raise-occupancy")  \
    X(OF_BOUND, "relieve-bound")

typedef enum {
#define X(id, name) REMEDY_##id,
    REMEDIES(X)
#undef X
        REMEDY_COUNT
} Remedy;

typedef struct {
    Remedy remedy;
    Place place;          /* all zero when no single line causes it */
    double actual, ideal; /* sectors or passes for each request, or blocks */
} Suggestion;

typedef struct {
    Place place;
    double seconds; /* its share of the time, by its use of what bounds the launch */
    double busy_seconds[BOUND_RESOURCE_COUNT]; /* of each part, at the busiest multiprocessor */
    double local_seconds;                      /* of those of the memory, for local memory */
    gboolean widens_floats; /* it makes doubles of floats, in a way that looks unintended */
} LineCost;

/* The LineCost of that line; NULL if `lines` has none. */
LineCost *line_cost_find(const GArray *lines, Place place);

/* The units that do floating-point arithmetic, each with a peak rate of its own. */
#define PRECISIONS(X)       \
    X(FP32, "fp32", "FP32") \
    X(FP64, "fp64", "FP64") \
    X(FP16, "fp16", "FP16") \
    X(TENSOR, "tensor", "tensor cores")

typedef enum {
#define X(id, name, label) PRECISION_##id,
    PRECISIONS(X)
#undef X
        PRECISION_COUNT
} Precision;

/* The instructions in a kernel's machine code that access local memory: those outside every loop,
 * and those inside one. */
typedef struct {
    guint32 loads[2], stores[2];
} LocalAccesses;

/* What only the assembler's output can tell. */
typedef struct {
    LocalAccesses local;
    double register_stalls[2]; /* cycles that an FP32 instruction waits for the register banks */
} MachineCode;

enum { MOST_SUGGESTIONS = 3 };

typedef struct {
    GroupMember member; /* its seconds are the estimate */
    Bound bound;
    double busy[BOUND_RESOURCE_COUNT]; /* shares of the whole GPU's capacity, over the whole time */
    double launch_seconds;             /* the part that any launch takes */
    double dram_bytes, flops[PRECISION_COUNT];
    double instructions;      /* that the simulator would run, once for a warp */
    gboolean depends_on_data; /* its branches or addresses use values from memory */
    double waves;             /* the grid, divided by the blocks that the GPU holds at once */
    Occupancy occupancy;
    guint32 spilled_bytes; /* of a thread */
    guint64 sampled_blocks;
    GArray *lines; /* LineCost, the costliest first */
    Suggestion suggestions[MOST_SUGGESTIONS];
    guint n_suggestions;
} Estimate;

static inline void estimate_clear(Estimate *estimate)
{
    g_clear_pointer(&estimate->lines, g_array_unref);
}

typedef struct EstimateEvent {
    ModelLabel model;
    const Estimate *launches;
    guint n_launches;
} EstimateEvent;

/* "model h100; typical error 6%", which stands beside every estimated time. The caller frees it. */
char *model_text(const ModelLabel *model);

/* The variable that holds the last estimate, at the prompt and in an exercise's conditions. */
#define ESTIMATED_US "estimated_us"

/* Rounds a time to the three digits that are shown. */
double estimate_round(double time);

double estimate_seconds(const EstimateEvent *event);
const Estimate *estimate_longest(const EstimateEvent *event);

typedef struct {
    GroupMember member; /* the longest of a group, with the estimated seconds of all */
    guint n_members;
    const char *file; /* interned */
    double dram_bytes, flops[PRECISION_COUNT];
} RooflinePoint;

/* Each is drawn as one digit. */
enum { MOST_ROOFLINE_POINTS = 8 };

typedef struct {
    ModelLabel model;
    double bytes_per_second, flops_per_second[PRECISION_COUNT]; /* the roofs */
    const RooflinePoint *points;
    guint n_points;
} RooflineEvent;
