/* The result of judging an answer, or of verifying a lesson. */
#pragma once

#include "events/event.h"

typedef struct {
    const char *reason; /* see reason.h; NULL when it passed */
    char *message;
    char *test_case;
    char *note;
    Place place;
    const LaunchEvent *launch;   /* lasts until its workspace is used again */
    const ProgramEvent *program; /* this too lasts until the workspace is used again */
    gboolean on_gpu;
    gboolean hung; /* it never ended, whatever the reason that came first */
    Score starter; /* of a lesson that has been verified */
    SpeedResult speed;
    struct TrialEstimate *estimate; /* of a slow answer; valid until its workspace is used again */
} Verdict;

void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

void verdict_fail(Verdict *verdict, const char *reason, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void verdict_fail_at_finding(Verdict *verdict, const Finding *finding);

/* A fault that belongs to no case would happen in every case, and a hang takes too long to repeat.
 */
static inline gboolean verdict_ends_grading(const Verdict *verdict)
{
    return verdict->reason != NULL && (verdict->test_case == NULL || verdict->hung);
}

/* Takes `cause`. Bad input fails the verdict, and gives TRUE. Any other error is a problem in
 * cudalearn or a Ctrl-C. It does not fail the verdict, and moves to `error`. */
gboolean verdict_take_error(Verdict *verdict, const char *reason, GError *cause, GError **error);

/* `file` may be NULL. The event borrows from all three. */
VerdictEvent verdict_event(const Verdict *verdict, const char *lesson, const char *file);
void verdict_emit(const Verdict *verdict, Sink *sink, const char *lesson, const char *file);
