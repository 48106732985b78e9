/* What a grader can ask of a whole program's run on the simulator: a record of what the program
 * did, and failures to see how it copes. */
#pragma once

#include "base/counters.h"
#include "base/geometry.h"

enum { RECORD_MAX_CALLS = 100000 };

/* All zero asks for nothing. Calls and launches count from 1. */
typedef struct {
    gboolean record;        /* keep a RunRecord */
    gboolean profile;       /* with counters for each launch, which takes longer */
    gboolean skip_launches; /* each launch succeeds and does nothing; nothing is checked */
    guint failing_call;     /* this call of RunRecord.calls does nothing, and returns an error */
    guint failing_launch;   /* this launch fails as it runs, so every later call fails too */
    gboolean history;       /* send the history; see history-entry.h */
    gboolean is_call;       /* the program only calls one function; see call-block.h */
    guint64 schedule;       /* see SimulationOptions */
    gboolean timeline;      /* estimate all work, and send its times */
    gboolean rough_times;   /* nobody reads its times, so kernels get no real estimates */
} Experiment;

typedef enum { ACTION_NONE, ACTION_LAUNCH, ACTION_COPY, ACTION_MEMSET, ACTION_ALLOCATION } Action;
typedef enum { AUTHOR_LEARNER, AUTHOR_THRUST, AUTHOR_CUB, AUTHOR_OTHER_LIBRARY } KernelAuthor;
typedef enum { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_REGISTERED } MemoryKind;
typedef enum { COPY_WITHIN_HOST, COPY_TO_DEVICE, COPY_TO_HOST, COPY_WITHIN_DEVICE } CopyDirection;

/* It holds no pointer, so that it can be sent as it is. */
typedef struct {
    Action action;        /* ACTION_NONE too if the call was refused */
    int status;           /* the error that it returned, or 0 */
    gboolean by_library;  /* Thrust or CUB made the call */
    gboolean host_waits;  /* it waited for work that was still queued, or polled such work */
    guint stream;         /* 0 is the default stream; the others count from 1 as they are made */
    guint awaited_stream; /* cudaStreamWaitEvent: where the event was recorded */
    guint overlaps;       /* 1 << Action for earlier work that is free to run at the same time */
    guint64 bytes;        /* copied, set, allocated or freed; a launch's dynamic shared memory */

    MemoryKind memory; /* of an allocation */

    CopyDirection direction; /* by the pointers, for which managed memory is the device's */
    gboolean is_async;       /* the function is one of those that end in Async */
    gboolean is_pageable;    /* a side of the copy is host memory that is not pinned */

    KernelAuthor author; /* of a launch's kernel. Thrust also launches CUB's */
    Dim3 grid, block;
    gboolean uses_managed; /* the launch's arguments lead to managed memory */
} CallFacts;

typedef struct {
    const char *function; /* interned; "cudaLaunchKernel" for every launch */
    const char *kernel;   /* interned; NULL unless it is a launch */
    Place place;
    CallFacts facts;
    guint64 counters[COUNTER_COUNT]; /* a launch's totals, with `profile` */
} RecordedCall;

typedef struct {
    guint64 host_blocks, host_bytes; /* from the learner's malloc or new, and never freed */
    guint64 freed_by_reset;          /* allocations that only cudaDeviceReset freed */
} Leftovers;

typedef struct {
    /* RecordedCall, in order: each call that a failed kernel makes fail. That leaves out those
     * that choose or describe the device, cudaDeviceReset, and those that fetch an error. */
    GArray *calls;
    gboolean is_cut;          /* there were more than RECORD_MAX_CALLS */
    gboolean failure_fired;   /* the run reached the failure that the experiment asked for */
    gboolean failure_noticed; /* the program then fetched that error, or asked for its text */
    Leftovers leftovers;      /* all zero unless the program ended by returning or by exit() */
} RunRecord;
