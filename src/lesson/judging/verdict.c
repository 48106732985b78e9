#include "lesson/judging/verdict.h"
#include "findings/words.h"
#include "workspace/speed/trial-estimate.h"

void verdict_clear(Verdict *verdict)
{
    g_free(verdict->message);
    g_free(verdict->test_case);
    g_free(verdict->note);
    if (verdict->estimate != NULL)
        trial_estimate_clear(verdict->estimate);
    g_free(verdict->estimate);
    *verdict = (Verdict){0};
}

void verdict_fail(Verdict *verdict, const char *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(verdict->message);
    verdict->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    verdict->reason = reason;
}

void verdict_fail_at_finding(Verdict *verdict, const Finding *finding)
{
    g_autofree char *title = finding_title(finding);
    verdict_fail(verdict, finding_kind_name(finding->kind), "%s", title);
}

gboolean verdict_take_error(Verdict *verdict, const char *reason, GError *cause, GError **error)
{
    if (cause->domain == CUDALEARN_ERROR && cause->code != ERROR_INPUT) {
        g_propagate_error(error, cause);
        return FALSE;
    }
    verdict_fail(verdict, reason, "%s", cause->message);
    verdict->place = error_place(cause);
    g_error_free(cause);
    return TRUE;
}

VerdictEvent verdict_event(const Verdict *verdict, const char *lesson, const char *file)
{
    return (VerdictEvent){.lesson = lesson,
                          .file = file,
                          .passed = verdict->reason == NULL,
                          .reason = verdict->reason,
                          .message = verdict->message,
                          .test_case = verdict->test_case,
                          .place = verdict->place,
                          .launch = verdict->launch,
                          .program = verdict->program,
                          .on_gpu = verdict->on_gpu,
                          .note = verdict->note,
                          .starter = verdict->starter,
                          .speed = verdict->speed,
                          .estimate = verdict->estimate != NULL ? &verdict->estimate->event : NULL};
}

void verdict_emit(const Verdict *verdict, Sink *sink, const char *lesson, const char *file)
{
    VerdictEvent event = verdict_event(verdict, lesson, file);
    emit_verdict(sink, &event);
}
