/* The launches that have been estimated lately. `profile` compares with them, and `roofline` draws
 * them. */
#pragma once

#include "workspace/speed/trial-estimate.h"

typedef struct {
    ProfileSummary summary; /* its totals are known only if `is_profiled` */
    gboolean is_profiled;
    RooflinePoint point;
    const char *model; /* interned */
    char *arrays;      /* the names and sizes of those that it was given, in one order */
    char *sizes;       /* only their sizes */
    char *outputs;     /* the same as `arrays`, for those that it writes, if `is_profiled` */
} Version;

Versions *versions_new(void);
void versions_free(Versions *versions);

/* It takes the place of an equal one, and is valid until the next is added. */
const Version *add_version(Workspace *workspace, const TrialEstimate *estimate);

/* The latest profile of the same job, by the same model. That is one of the same kernel on arrays
 * of the same sizes, or of a kernel that reads and writes the same arrays and does a similar kind
 * of work. FALSE if there is none. */
gboolean find_related_profile(const Workspace *workspace, const TrialEstimate *estimate,
                              ProfileSummary *summary);

/* Version, the latest last. */
const GPtrArray *all_versions(const Workspace *workspace);
void forget_versions(Workspace *workspace);

/* Makes these totals the values of the counters' names in expressions. */
void publish_counters(Workspace *workspace, const guint64 *totals);
