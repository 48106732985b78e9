/* How the results of cases become a score. */
#pragma once

#include "events/event.h"

/* What the answer earns in that case. */
double score_of_case(const CaseResult *result);

/* A verdict without cases is worth one point. */
Score verdict_score(const VerdictEvent *event);
