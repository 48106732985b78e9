/* Holds one access against those that the shadow remembers, and then enters it there. */
#pragma once

#include "observe/ordering.h"
#include "observe/report.h"
#include "observe/shadow.h"

/* What the checker needs to know of a line's accesses. */
typedef struct {
    Place place;
    Strength strength;
    Modifier commutes_as;  /* an atomic whose order cannot show; MOD_NONE for any other */
    gboolean awaits;       /* see Instruction */
    gboolean within_block; /* it is atomic for the threads of its own block alone */
} Site;

typedef struct {
    Warp *warp;
    const Access *access;
    Shadow *shadow; /* it has its PLANE_LAST, and granules no larger than the access */
    Ordering *ordering;
    const Site *sites;
    guint site;
    guint thread_shift; /* in a cell */
    Report *report;
    GHashTable **stores; /* site and warp -> the lanes that stored a value that was already there */
} Scene;

void check_cells(const Scene *scene);
