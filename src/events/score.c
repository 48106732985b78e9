#include "events/score.h"

double score_of_case(const CaseResult *result)
{
    return result->reason == NULL ? result->points - result->speed.points_missed : 0;
}

Score verdict_score(const VerdictEvent *event)
{
    Score score = {0};
    for (guint i = 0; i < event->n_cases; i++) {
        score.earned += score_of_case(&event->cases[i]);
        score.most += event->cases[i].points;
    }
    return event->n_cases > 0 ? score : (Score){event->passed, 1};
}
