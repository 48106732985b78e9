/* The launches of a call, a program or a group, and a program's estimated times. Include
 * events/event.h for them. */
#pragma once

#include "events/estimate.h"

typedef struct {
    GroupMember member;
    Place place; /* of the launch, in the host code or in a script */
    guint stream;
    const char *finding; /* the kind of its first mistake; or NULL */
} ListedLaunch;

typedef struct {
    const char *subject; /* the function, or the program's file; NULL for a group */
    const ListedLaunch *launches;
    guint n_launches;
    guint first, last; /* the numbers of those that were asked for; both 0 for all */
    guint picked;      /* 0 if none is */
    gboolean is_cut;   /* there were more, which were not kept */
} LaunchesEvent;

typedef struct {
    const char *name;
    const char *value; /* "1000", "d_a + 16" */
    const char *array; /* "float d_a[1000]"; NULL unless it points into one */
} PickedArgument;

typedef struct {
    guint number, n_launches;
    const ListedLaunch *launch;
    const PickedArgument *arguments;
    guint n_arguments;
} PickEvent;

typedef enum {
    WORK_KERNEL,
    WORK_LIBRARY, /* a call of cuBLAS, for example */
    WORK_MEMSET,
    WORK_COPY_TO_DEVICE,
    WORK_COPY_TO_HOST,
    WORK_COPY_WITHIN_DEVICE,
    WORK_COPY_BETWEEN_DEVICES,
    WORK_COPY_WITHIN_HOST,
    WORK_KIND_COUNT,
} WorkKind;

/* It holds no pointer, so that a program's runtime can send it as it is. */
typedef struct {
    WorkKind kind;
    double start, end; /* estimated seconds since the program's start */
    guint device, stream;
    guint64 bytes;        /* of a copy or a memset */
    gboolean is_pageable; /* a side of it is host memory that is not pinned */
    gboolean is_rough;    /* its time is only the least that the GPU's limits allow */
    Bound bound;          /* of a kernel, unless it is rough */
} TimedWork;

typedef struct {
    const char *name; /* of the kernel or the function */
    Place place;
    TimedWork work;
} TimedCall;

typedef struct {
    const char *subject; /* the program's file, or the function */
    ModelLabel model;
    const TimedCall *calls; /* in the order in which they ran */
    guint n_calls;
    gboolean is_cut;      /* there were more, which were not kept */
    gboolean shows_lanes; /* the text draws the timeline even of a single stream */
} TimelineEvent;

#define PROGRAM_EVENTS(X)      \
    X(launches, LaunchesEvent) \
    X(pick, PickEvent)
