/* The accesses that the race checker remembers for each piece of memory.
 *
 * A piece, or granule, is as large as the smallest access to its region. It has a cell in each
 * plane, and a plane is made only when it is needed: an array in which each thread keeps to its own
 * elements has one. Of many readers, or atomics, it is enough to keep those with the least and the
 * greatest thread: any thread is at least as far from one of those as from the others. */
#pragma once

#include "sim/observer.h"

/* thread, clock, site, flags, from the top bit down; 0 is empty. */
typedef guint64 Cell;

enum {
    CELL_SEVERAL = 1,      /* other threads wrote here too */
    CELL_EQUAL_STORES = 2, /* a write: other threads stored the same value, in no order */
    CELL_MIXED = 2,        /* an atomic: some here do not commute */
    CELL_AFTER_READ = 4,   /* a write: its thread had just read the old value */
    CELL_FLAGS = 7,
    CELL_SITE_SHIFT = 3,
    CELL_CLOCK_SHIFT = 15,
    MAX_SITES = 1 << (CELL_CLOCK_SHIFT - CELL_SITE_SHIFT),
};

/* A site is a line that makes some kind of access. Its number has that kind in its low two bits. */
static inline guint cell_site(Cell cell)
{
    return (guint)(cell >> CELL_SITE_SHIFT) % MAX_SITES;
}

static inline AccessKind cell_kind(Cell cell)
{
    return cell_site(cell) % 4;
}

typedef enum {
    PLANE_LAST, /* the last write, or the first read while there is none */
    PLANE_READS,
    PLANE_ATOMICS = PLANE_READS + 2,
    PLANE_POLLS = PLANE_ATOMICS + 2, /* reads with rules of their own, kept from hiding the rest */
    PLANE_EQUAL_STORES = PLANE_POLLS + 2,     /* the stores of CELL_EQUAL_STORES */
    PLANE_IN_FLIGHT = PLANE_EQUAL_STORES + 2, /* an asynchronous copy that nobody has waited for */
    PLANE_COUNT,
} Plane;

enum { SHADOW_LOCK_BITS = 7 }; /* granules for each lock */

typedef struct {
    guint granule_bits;
    gsize n_granules;
    gboolean is_sparse; /* see Region; set it before the first plane is made */
    Cell *_Atomic planes[PLANE_COUNT];
    atomic_bool *locks; /* NULL unless several workers share it */
} Shadow;

Shadow *shadow_new(gsize bytes, guint granule_bits, gboolean is_contended);
void shadow_free(Shadow *shadow);
void shadow_wipe(Shadow *shadow);

/* Makes the plane if it is missing; NULL when there is no memory for it. */
Cell *shadow_plane(Shadow *shadow, Plane plane);

/* Takes over the shadow of `array`, whose cells have their threads from bit `thread_shift` up. */
WriteMap *shadow_into_write_map(Shadow *shadow, const Array *array, guint thread_shift,
                                guint32 threads_per_block);
