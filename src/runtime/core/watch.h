/* Watches what the host does with memory that the device uses too, and with garbage that it has
 * been sent. The compiler reports each load and store of the program's host code (host/hooks.c),
 * and the library functions that take buffers are wrapped (host/library-wrappers.c). */
#pragma once

#include "runtime/core/use.h"

HostWatch *host_watch_new(void);

typedef enum {
    HOST_LOADS,
    HOST_STORES,
    HOST_LOADS_ATOMICALLY,
    HOST_UPDATES,  /* atomically */
    HOST_COPIES,   /* it reads the bytes only to put them somewhere else */
    HOST_CONSUMES, /* it reads them, and each one matters */
} HostAccess;

/* How many ranges and mapped allocations there are. With none, an access costs one test. */
extern guint n_watched;

/* The part of watch_access(), in host/process.h, that runs once something is watched. */
void watch_access_slowly(Runtime *runtime, guint64 address, gsize bytes, HostAccess access,
                         const void *code);

/* These need the runtime's lock. Ranges may overlap. */
void watch_add(Runtime *runtime, guint64 start, gsize bytes);
void watch_remove(Runtime *runtime, guint64 start, gsize bytes);

/* Work has been issued or has run, so what each thread remembers is out of date. */
void watch_refresh(Runtime *runtime);

/* Counts the refreshes. There is one before the thread that runs queued work runs host code. */
guint64 watch_version(Runtime *runtime);

/* This thread runs a callback, whose accesses go to `uses` (Use). NULL for both when it is over. */
void watch_callback(Runtime *runtime, const Work *work, GPtrArray *uses);

/* Whether any of those bytes of ordinary memory is watched. It needs no lock. */
gboolean watch_meets(Runtime *runtime, guint64 start, gsize bytes);

/* For the child of a fork, where another thread may have held our locks. */
void watch_stop(void);
