/* Estimates the launches of a trial, and counts what they do, from samples of their blocks. */
#pragma once

#include "estimate/model.h"
#include "workspace/speed/speed.h"

typedef enum { COUNT_NOTHING, COUNT_SAMPLE, COUNT_ALL } Counting;

typedef struct TrialEstimate {
    EstimateEvent event;
    GArray *estimates;   /* Estimate, which the event points to */
    Profile *profile;    /* NULL for COUNT_NOTHING */
    gboolean is_sampled; /* some of the profile is scaled up */
    GPtrArray *arrays;   /* Array: all that the launches are given */
    GHashTable *written; /* those of them that a counted launch may write */
    const char *file;    /* of the last launch's kernel */
} TrialEstimate;

/* Leaves the arrays as they were. A finding in a sample is ERROR_INPUT. */
gboolean estimate_trial(Trial *trial, const GpuModel *model, Counting counting,
                        TrialEstimate *result, GError **error);
void trial_estimate_clear(TrialEstimate *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialEstimate, trial_estimate_clear)

/* The same for what trial_begin takes, and with the model that is set. */
gboolean estimate_text(Workspace *workspace, const char *text, Place place, Counting counting,
                       TrialEstimate *result, GError **error);

/* The label points into the model. */
gboolean label_model(const GpuModel *model, ModelLabel *label, GError **error);

/* Whether the simulator would take more than a few seconds to run all the blocks with its checks.
 * The answer is the same on every machine. */
gboolean is_too_large_to_check(const TrialEstimate *result);
