/* The launches of a call, a program or a group, and a program's estimated times. Include
 * events/event.h for them. */
#pragma once

#include "events/speed.h"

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

#define PROGRAM_EVENTS(X)      \
    X(launches, LaunchesEvent) \
    X(pick, PickEvent)
