/* Walks a recording backwards from a write, to find what one thread computed the value from. */
#pragma once

#include "probe/recording.h"

/* A load or a shuffle. The number starts `skip` bytes into its data. */
typedef struct {
    guint32 entry, skip;
    guint32
        n_dropped; /* earlier loads like it that the value used too, and that thinning dropped */
} Source;

typedef struct {
    GArray *sources; /* Source, the latest first */
    /* guint32: for each variable that the value or an address used, the entry at which it got its
     * last value; the latest first. */
    GArray *variables;
    /* The value uses no load or shuffle, so `sources` lists those that the branches used. */
    gboolean by_branch;
    gboolean has_gaps; /* the value was computed in iterations that thinning dropped */
    gsize n_walked;
} Slice;

/* Starts from the number that is `skip` bytes into a lane's write, or from the value that a lane
 * passed to a shuffle. */
Slice slice_find(const Recording *recording, guint32 entry, guint lane, guint32 skip);
void slice_clear(Slice *slice);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slice, slice_clear)
