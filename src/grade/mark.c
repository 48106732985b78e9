#include "grade/mark.h"

/* Reason, message, case, note, evidence, details; the place; on_gpu, is_last; and the code of the
 * trouble, whose message and place stand in for the verdict's. An absent text is empty. */
#define MARK_TYPE "(ayayayayayayayiibbi)"
#define MARK_FORMAT "(^ay^ay^ay^ay^ay^ay^ayiibbi)"

enum { NO_TROUBLE = -1 };

void mark_free(Mark *mark)
{
    verdict_clear(&mark->verdict);
    g_free(mark->evidence);
    g_free(mark->details);
    g_clear_error(&mark->trouble);
    g_free(mark);
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

gboolean mark_send(Channel *channel, const Mark *mark, GError **error)
{
    const Verdict *verdict = &mark->verdict;
    const GError *trouble = mark->trouble;
    Place place = trouble != NULL ? error_place(trouble) : verdict->place;
    int code = trouble == NULL                      ? NO_TROUBLE
               : trouble->domain == CUDALEARN_ERROR ? trouble->code
                                                    : ERROR_UNSUPPORTED;
    return channel_send(
        channel,
        g_variant_new(MARK_FORMAT, or_empty(verdict->reason),
                      or_empty(trouble != NULL ? trouble->message : verdict->message),
                      or_empty(verdict->test_case), or_empty(verdict->note),
                      or_empty(mark->evidence), or_empty(mark->details), or_empty(place.file),
                      place.line, place.column, verdict->on_gpu, mark->is_last, code),
        error);
}

Mark *mark_receive(Channel *channel, GError **error)
{
    g_autoptr(GVariant) packed = channel_receive(channel, MARK_TYPE, error);
    if (packed == NULL)
        return NULL;
    Mark *mark = g_new0(Mark, 1);
    Verdict *verdict = &mark->verdict;
    g_autofree char *reason = NULL, *file = NULL;
    int code;
    g_variant_get(packed, MARK_FORMAT, &reason, &verdict->message, &verdict->test_case,
                  &verdict->note, &mark->evidence, &mark->details, &file, &verdict->place.line,
                  &verdict->place.column, &verdict->on_gpu, &mark->is_last, &code);
    char **texts[] = {&reason,        &file,           &verdict->message, &verdict->test_case,
                      &verdict->note, &mark->evidence, &mark->details};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (**texts[i] == '\0')
            g_clear_pointer(texts[i], g_free);
    verdict->reason = g_intern_string(reason);
    verdict->place.file = g_intern_string(file);
    if (code != NO_TROUBLE)
        fail_at(&mark->trouble, (ErrorCode)code, verdict->place, "%s", or_empty(verdict->message));
    return mark;
}
