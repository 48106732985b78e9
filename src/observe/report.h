/* Collects one worker's findings. A mistake is one finding, however many threads make it. */
#pragma once

#include "findings/finding.h"
#include "sim/observer.h"

typedef struct Report Report;

/* Identifies a mistake, and holds what is needed to relate it to other mistakes. */
typedef struct {
    FindingCause cause; /* only its kind is compared, unless it is a warning */
    Place place, other;
    const Region *region; /* the region of the first occurrence; not compared */
    gboolean ends_thread; /* the thread ended early, so later mistakes may be consequences */
    gboolean loses_write; /* a store was skipped */
    gboolean is_from_absent_lane; /* the value was shuffled from a lane that took no part */
    gboolean has_two_writers, loses_update; /* for a race */
    /* For a skipped barrier: a branch on a loaded value that may have skipped it. */
    Place decided_at;
} Mistake;

Report *report_new(void);
void report_free(Report *report);

/* Records that `lanes` of a warp made the mistake. The first time, it returns a finding with the
 * cause, places and thread, and the caller adds the details. After that it returns NULL. */
Finding *report_note(Report *report, const Block *block, guint warp, guint32 lanes,
                     Mistake mistake);

guint report_count(const Report *report);

/* The mistake of the newest finding, so that the caller can add details that are slow to
 * compute. */
Mistake *report_latest(Report *report);

/* Moves the findings of all workers into `result`, in the order in which a single worker would have
 * found them. Root causes come first, and their consequences are left out. */
void report_conclude(const GPtrArray *reports, LaunchResult *result);
