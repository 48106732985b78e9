/* Generic addresses that are not in an array's window. The top byte tells the space, and each
 * variable sits in the middle of a window of its own, so a stray index is charged to it.
 *
 *   shared    tag:8  0:24      variable:8   offset:24     (the low 32 bits are its shared address)
 *   local     tag:8  depth:14  variable:13  offset:29     (depth: the calls that were not inlined)
 *   function  tag:8  0:20      hash:32      0:4           (the same in every build)
 *
 * In a cluster, the shared variables' windows are followed by one set of windows for each rank. */
#pragma once

#include <glib.h>

enum { ADDRESS_FUNCTION = 0x7c, ADDRESS_SHARED = 0x7d, ADDRESS_LOCAL = 0x7e };
enum { MAX_SHARED_VARIABLES = 255, MAX_LOCAL_VARIABLES = 1 << 13, MAX_CALL_DEPTH = 1 << 14 };

/* The last window is for a rank that the cluster lacks. A GPU's shared addresses are below the
 * span. */
enum {
    SHARED_WINDOW_BITS = 24,
    NO_SUCH_BLOCK_WINDOW = MAX_SHARED_VARIABLES - 1,
    DEVICE_SHARED_SPAN = 1 << 18
};

#define SHARED_BASE ((guint64)ADDRESS_SHARED << 56)

static inline guint address_tag(guint64 address)
{
    return (guint)(address >> 56);
}

/* Address window 0 stays empty, for the null pointer. */
static inline guint32 shared_address(guint variable)
{
    return (variable + 1) << SHARED_WINDOW_BITS | 1u << (SHARED_WINDOW_BITS - 1);
}

static inline guint64 shared_variable_at(guint64 address)
{
    return ((address - SHARED_BASE) >> SHARED_WINDOW_BITS) - 1;
}

/* In the kernel's own frame; add local_frame() for any other. */
static inline guint64 local_address(guint variable)
{
    return (guint64)ADDRESS_LOCAL << 56 | (guint64)variable << 29 | 1u << 28;
}

static inline guint64 local_frame(guint depth)
{
    return (guint64)depth << 42;
}

static inline guint local_variable_at(guint64 address)
{
    return (guint)(address >> 29) % MAX_LOCAL_VARIABLES;
}

static inline guint local_depth_at(guint64 address)
{
    return (guint)(address >> 42) % MAX_CALL_DEPTH;
}

static inline guint64 function_address(const char *symbol)
{
    return (guint64)ADDRESS_FUNCTION << 56 | (guint64)g_str_hash(symbol) << 4;
}
