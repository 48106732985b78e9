/* How the verdicts on single cases become one verdict and one score. */
#pragma once

#include "lesson/format/exercise.h"
#include "lesson/judging/verdict.h"

/* Whether the verdict on a later case replaces `so_far` as the answer's. The first failure decides.
 * If there is none, the timed case with the most missed tiers does. */
gboolean scoring_replaces(const Verdict *later, const Verdict *so_far);

/* Whether a case that ends with this reason, which may be NULL, takes away the points for speed. */
gboolean scoring_is_wrong(const char *reason);

/* `results` has one for each case. If any is wrong, this fails every timed case for that reason. */
void scoring_withhold_speed(const Exercise *exercise, CaseResult *results);
