/* What the runtime keeps for each simulated device, and which device each thread is using. */
#pragma once

#include "runtime/core/runtime.h"

/* In the order of cudaDeviceSetLimit's. The depth and those of L2 have no effect. */
enum {
    LIMIT_STACK,
    LIMIT_PRINTF,
    LIMIT_HEAP,
    LIMIT_SYNC_DEPTH,
    LIMIT_PENDING_LAUNCHES,
    LIMIT_L2_FETCH,
    LIMIT_PERSISTING_L2,
    LIMIT_COUNT
};

/* What the program has set for the device, and can read back. */
typedef struct {
    guint flags, cache;
    gsize limits[LIMIT_COUNT];
    gboolean has_used_heap, has_printed; /* a limit is fixed once a kernel has needed it */
} DevicePreferences;

/* A bit for each device's number. */
typedef guint32 DeviceSet;

typedef struct Pool Pool;

struct Context {
    int number;
    DevicePreferences preferences;
    CallStatus sticky_error; /* see runtime_error() */
    gsize used_bytes;        /* of its memory */
    DeviceSet peers;         /* the other devices whose memory its kernels may use */
    Pool *default_pool, *current_pool, *graph_pool; /* see pools.h */
};

/* An array of `count`. */
Context *contexts_new(guint count);

/* This thread's current device. While queued work runs, it is that work's device. */
Context *context_current(Runtime *runtime);

/* Makes it the current device, and gives the one that was current before. */
Context *context_switch(Runtime *runtime, const Context *context);

/* NULL if there is no device with that number. */
Context *context_find(Runtime *runtime, int number);

/* Gives it its first settings again, and ends peer access to it and from it. */
void context_reset(Runtime *runtime, Context *context);

gboolean contexts_have_failed(Runtime *runtime);

static inline DeviceSet context_bit(const Context *context)
{
    return (DeviceSet)1 << context->number;
}
