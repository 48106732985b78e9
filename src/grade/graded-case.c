#include "grade/graded-case.h"

/* Reason, message, case, note, evidence, details; the place; on_gpu, is_last; the code of the
 * error, whose message and place replace the verdict's; and the speed. An absent text is empty. */
#define GRADED_CASE_TYPE "(ayayayayayayayiibbi(ddayud))"
#define GRADED_CASE_FORMAT "(^ay^ay^ay^ay^ay^ay^ayiibbi(dd^ayud))"

enum { NO_FAILURE = -1 };

void graded_case_free(GradedCase *graded)
{
    verdict_clear(&graded->verdict);
    g_free(graded->evidence);
    g_free(graded->details);
    g_clear_error(&graded->tool_error);
    g_free(graded);
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

gboolean graded_case_send(Channel *channel, const GradedCase *graded, GError **error)
{
    const Verdict *verdict = &graded->verdict;
    const SpeedResult *speed = &verdict->speed;
    const GError *tool_error = graded->tool_error;
    Place place = tool_error != NULL ? error_place(tool_error) : verdict->place;
    int code = tool_error == NULL                      ? NO_FAILURE
               : tool_error->domain == CUDALEARN_ERROR ? tool_error->code
                                                       : ERROR_UNSUPPORTED;
    return channel_send(
        channel,
        g_variant_new(GRADED_CASE_FORMAT, or_empty(verdict->reason),
                      or_empty(tool_error != NULL ? tool_error->message : verdict->message),
                      or_empty(verdict->test_case), or_empty(verdict->note),
                      or_empty(graded->evidence), or_empty(graded->details), or_empty(place.file),
                      place.line, place.column, verdict->on_gpu, graded->is_last, code,
                      speed->seconds, speed->target_seconds, or_empty(speed->tier),
                      speed->tiers_missed, speed->points_missed),
        error);
}

GradedCase *graded_case_receive(Channel *channel, GError **error)
{
    g_autoptr(GVariant) packed = channel_receive(channel, GRADED_CASE_TYPE, error);
    if (packed == NULL)
        return NULL;
    GradedCase *graded = g_new0(GradedCase, 1);
    Verdict *verdict = &graded->verdict;
    SpeedResult *speed = &verdict->speed;
    g_autofree char *reason = NULL, *file = NULL, *tier = NULL;
    int code;
    g_variant_get(packed, GRADED_CASE_FORMAT, &reason, &verdict->message, &verdict->test_case,
                  &verdict->note, &graded->evidence, &graded->details, &file, &verdict->place.line,
                  &verdict->place.column, &verdict->on_gpu, &graded->is_last, &code,
                  &speed->seconds, &speed->target_seconds, &tier, &speed->tiers_missed,
                  &speed->points_missed);
    char **texts[] = {&reason,           &file,
                      &verdict->message, &verdict->test_case,
                      &verdict->note,    &graded->evidence,
                      &graded->details,  &tier};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (**texts[i] == '\0')
            g_clear_pointer(texts[i], g_free);
    verdict->reason = g_intern_string(reason);
    speed->tier = g_intern_string(tier);
    verdict->place.file = g_intern_string(file);
    if (code != NO_FAILURE)
        fail_at(&graded->tool_error, (ErrorCode)code, verdict->place, "%s",
                or_empty(verdict->message));
    return graded;
}
