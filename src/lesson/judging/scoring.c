#include "lesson/judging/scoring.h"

#include "lesson/format/reason.h"

gboolean scoring_replaces(const Verdict *later, const Verdict *so_far)
{
    if (so_far->reason != NULL || later->reason != NULL)
        return so_far->reason == NULL;
    if (later->speed.tiers_missed != so_far->speed.tiers_missed)
        return later->speed.tiers_missed > so_far->speed.tiers_missed;
    return so_far->speed.seconds == 0;
}

gboolean scoring_is_wrong(const char *reason)
{
    return reason != NULL && !g_str_equal(reason, REASON_SLOW);
}

void scoring_withhold_speed(const Exercise *exercise, CaseResult *results)
{
    guint count = exercise->cases->len, wrong = 0;
    while (wrong < count && !scoring_is_wrong(results[wrong].reason))
        wrong++;
    for (guint i = 0; wrong < count && i < count; i++) {
        const TestCase *test = exercise->cases->pdata[i];
        if (i != wrong && rules_are_timed(test->rules))
            results[i] = (CaseResult){results[i].name, results[i].points, results[wrong].reason,
                                      "speed counts only if the answer passes the other cases"};
    }
}
