/* Threads and bytes in the learner's own names. The caller frees each string. */
#pragma once

#include "observe/shape.h"
#include "sim/observer.h"

/* "thread 4 of block 3"; the block is left out when the grid has only one. */
char *name_thread(const Run *run, guint64 block, guint32 thread);

/* "lane 3", "lanes 16 to 31" or "lanes 1, 3, 5, ..." */
char *name_lanes(guint32 lanes);

/* "tile[3][16]" for a flat index, or "a[4..7]" for a `span` of several elements. */
char *name_element(const char *name, const Shape *shape, gint64 index, gint64 span);

typedef struct {
    char *name;    /* "tile" */
    char *element; /* "tile[3][16]"; for an access that spans several, "a[4..7]" */
    char *extent;  /* "100 elements", "16 x 16 elements" */
    gint64 index;  /* flat */
    gint64 n_elements;
    int rank;
} Spot;

/* `size` bytes at `offset` from the start of the region, inside it or not. */
Spot name_spot(const Run *run, const Region *region, gint64 offset, guint32 size);
void spot_clear(Spot *spot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spot, spot_clear)

/* Fills in the finding's variable and index. */
void finding_point_at(Finding *finding, const Spot *spot);
