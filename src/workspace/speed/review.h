/* Finds the worst problems of a launch, from its counters and its estimate. */
#pragma once

#include "workspace/speed/trial-estimate.h"

/* LineCost of all the members together, the costliest first. The caller frees it. */
GArray *merge_line_costs(const EstimateEvent *estimate);

/* Fills in the review's `worst`. It has its `estimate`, `line_costs` and `summary`. */
void find_bottlenecks(ProfileReview *review, const Profile *profile);
