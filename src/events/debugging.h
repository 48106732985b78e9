/* The events that look inside a launch: `why`, `trace` and the stepper. Include events/event.h for
 * them. Their strings are borrowed, mostly from an arena of the command's. */
#pragma once

#include "base/convert.h"
#include "base/launch.h"

/* A thread of the last launch, by flat indices. */
typedef struct {
    guint member; /* in a { ... } group, from 0 */
    guint64 block;
    guint32 thread;
} ThreadId;

typedef enum {
    READING_NUMBER,
    READING_POINTER, /* `text` says where it points: "&a[4]" */
    READING_UNSET,
    READING_OUTSIDE, /* of its array, so there is no value */
} NamedValueKind;

/* A variable or an element, and what it held. */
typedef struct {
    const char *name;
    NamedValueKind kind;
    Scalar value;
    const char *text;
    Place place; /* where it got that value, or was read; all zero if it is not worth showing */
} NamedValue;

/* One thread's write to an element. */
typedef struct {
    ThreadId who;
    Place place;
    const char *atomic; /* "atomicAdd"; NULL for a plain store */
    Scalar value;       /* what it stored, or gave to the atomic */
} ElementWrite;

typedef enum {
    CAUSE_WRITE,
    CAUSE_SHUFFLE,     /* the writer is the thread that gave the value */
    CAUSE_ABSENT_LANE, /* a shuffle from a lane that took no part */
    CAUSE_INPUT,       /* it is as it was before the launch */
    CAUSE_UNSET,
    CAUSE_OUTSIDE,
    /* These three are only ever the origin of a NaN or an infinity. */
    CAUSE_OPERATION, /* the reading's name is "0 / 0", or NULL inside a library function */
    CAUSE_CONSTANT,
    CAUSE_ARGUMENT,
} CauseKind;

/* The many reads of one array that a loop made on one line. */
typedef struct {
    const char *array;
    Place place;
    guint64 count;
    gboolean has_range; /* FALSE if some of the values were not kept */
    Scalar least, most;
} LoopReads;

/* Where a value came from. */
typedef struct Cause Cause;
struct Cause {
    CauseKind kind;
    NamedValue reading;
    const char *extent;        /* CAUSE_OUTSIDE: "a has 100 elements" */
    ElementWrite write;        /* its place is all zero if the write was not followed */
    guint64 n_updates;         /* atomics on shared memory since the last plain store */
    Place barrier;             /* the first one between the write and the read; or all zero */
    gboolean is_racing;        /* nothing made the reader wait for the write */
    const ElementWrite *rival; /* a later write that nothing made wait for the read; may be NULL */

    gboolean is_followed; /* what follows has been worked out */
    gboolean by_branch;   /* the inputs chose the branch to the write, not its value */
    const NamedValue *variables;
    guint n_variables;
    Cause **inputs; /* in the order in which they were read */
    guint n_inputs;
    guint64 n_left_out; /* from the middle of the inputs */
    const LoopReads *loops;
    guint n_loops;
    gboolean has_gaps; /* the middle iterations of a long loop were not followed */
};

typedef struct {
    const GArray *members; /* GroupMember */
    const Cause *cause;
    /* Where its NaN or infinity was first made; then, for a NaN, the infinity that it was made
     * from. */
    const Cause *origins[2];
    guint n_origins;
    const NamedValue
        *host; /* what the reference has instead; NULL if it agrees, or there is none */
    const NamedValue *actual; /* what the launch itself left there; NULL if the replay agrees */
    guint64 n_stores, n_atomics;
    const ElementWrite *earlier; /* the latest of the writes before the last, in order */
    guint n_earlier;
    const char *nearest; /* when nothing wrote it, the nearest element that was written; or NULL */
    ElementWrite nearest_write;
    gboolean is_whole; /* text may run past a screen */
} WhyEvent;

typedef enum { EFFECT_SETS, EFFECT_READS, EFFECT_WRITES, EFFECT_UPDATES, EFFECT_GETS } EffectKind;

/* One thing that some lanes did on a line. */
typedef struct {
    EffectKind kind;
    const char *atomic; /* EFFECT_UPDATES: "atomicAdd" */
    guint32 lanes;
    const NamedValue *readings; /* one for each of the lanes */
} LineEffect;

typedef struct {
    guint32 lanes;
    Place place; /* all zero for lanes that run no further line */
} BranchTarget;

/* Lanes running a line together. */
typedef struct {
    Place place;
    guint32 lanes;
    gboolean joins; /* they came from different sides of a branch */
    gboolean waits; /* at a barrier */
    const LineEffect *effects;
    guint n_effects;
    const BranchTarget *ways; /* where they went, if the line has a branch */
    guint n_ways;
} LineVisit;

typedef struct {
    const GArray *members;
    ThreadId who; /* for a warp, its first thread */
    gboolean is_warp;
    guint32 lanes; /* those that exist */
    const LineVisit *visits;
    guint n_visits;
    gboolean is_cut; /* it ran longer than the trace, or never ended */
    gboolean is_whole;
} TraceEvent;

/* An expression in each lane of a warp. */
typedef struct {
    const char *name;
    guint32 lanes;  /* those that exist */
    guint32 active; /* those that are about to run the line */
    int focus;      /* a lane, or -1 */
    NamedValue readings[32];
} LanesEvent;

#define STOP_REASONS(X)         \
    X(START, "start")           \
    X(STEP, "step")             \
    X(BREAKPOINT, "breakpoint") \
    X(BARRIER, "barrier")       \
    X(FINDING, "finding")       \
    X(FOCUS, "focus")           \
    X(END, "end")

typedef enum {
#define X(id, name) STOP_##id,
    STOP_REASONS(X)
#undef X
} StopReason;

typedef enum { WARP_UNSTARTED, WARP_RUNNING, WARP_PAUSED, WARP_AT_BARRIER, WARP_DONE } WarpState;

typedef struct {
    const char *function;
    Place place; /* of its call */
} Caller;

/* Where the stepper has stopped. At STOP_END only the reason counts. */
typedef struct {
    const GArray *members;
    StopReason reason;
    ThreadId who; /* the thread in focus, or the first of the warp in focus */
    gboolean is_thread;
    WarpState state;
    Place place;
    const char *function;
    guint32 lanes, active;
    const Finding *finding; /* STOP_FINDING */
    const LanesEvent *variables;
    guint n_variables;
    gboolean is_whole;     /* text lists every variable */
    const Caller *callers; /* the innermost first; only when they are asked for */
    guint n_callers;
} StopEvent;

#define DEBUGGING_EVENTS(X) \
    X(why, WhyEvent)        \
    X(trace, TraceEvent)    \
    X(lanes, LanesEvent)    \
    X(stop, StopEvent)
