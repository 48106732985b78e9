#include "runtime/core/results.h"
#include "base/undo-log.h"

#include <string.h>

struct Results {
    const char *kernel;
    Place launch;
    gsize start, end; /* the bytes that it changed; none once something may have read them */

    const char *overwriter; /* NULL unless the last results were lost */
    Place overwritten;
    gboolean by_upload;
    guint n_losses; /* since the last read; one that is itself overwritten does not count */
};

/* Narrows the range to the bytes from the first to the last that differ. */
static void trim_equal(const guint8 *a, const guint8 *b, gsize *start, gsize *end)
{
    for (gsize step = 4096; step > 0; step /= 64) {
        while (*end - *start >= step && memcmp(a + *start, b + *start, step) == 0)
            *start += step;
        while (*end - *start >= step && memcmp(a + *end - step, b + *end - step, step) == 0)
            *end -= step;
    }
}

void results_note_launch(const Work *launch, Allocation *allocation, const Change *change)
{
    if (allocation->kind != MEMORY_DEVICE || allocation->array == NULL ||
        !launch->runtime->settings.checks)
        return;
    if (allocation->results == NULL)
        allocation->results = g_new0(Results, 1);
    Results *results = allocation->results;
    gsize start = 0, end = change != NULL ? allocation->bytes : 0;
    if (change != NULL && change->undo_log != NULL)
        undo_log_find_difference(change->undo_log, &start, &end);
    else if (change != NULL)
        trim_equal(change->before->data, allocation->data, &start, &end);
    *results = (Results){launch->name, launch->place, start, end, .n_losses = results->n_losses};
}

static void warn(Runtime *runtime, const Allocation *allocation)
{
    Results *results = allocation->results;
    Finding *finding = finding_with(CAUSE_RESULTS_OVERWRITTEN, results->overwritten,
                                    (Details){.names = {results->overwriter, results->kernel}});
    finding->other = results->launch;
    if (results->by_upload)
        finding->advice = ADVICE_FETCH_RESULTS;
    send_finding(runtime, results->overwriter, allocation_describe(allocation, finding));
}

static Results *results_of(const Span *span)
{
    return span != NULL && span->allocation != NULL ? span->allocation->results : NULL;
}

void results_note_transfer(const Work *work, const Span *to, const Span *from)
{
    Results *read = results_of(from), *written = results_of(to);
    if (read != NULL) {
        if (read->overwriter != NULL && span_is_on_host(to))
            warn(work->runtime, from->allocation);
        *read = (Results){0};
    }
    if (written == NULL)
        return;
    written->n_losses -= written->overwriter != NULL;
    written->overwriter = NULL;
    if (written->start == written->end || to->offset > written->start ||
        to->offset + span_length(to) < written->end ||
        (to->rows > 1 && to->pitch != to->width && to->allocation->width != to->width))
        return;
    written->start = written->end = 0;
    written->overwriter = work->name;
    written->overwritten = work->place;
    written->by_upload = from != NULL && span_is_on_host(from);
    written->n_losses++;
}

void results_finish(Runtime *runtime, Allocation *allocation)
{
    const Results *results = allocation->results;
    if (results != NULL && results->overwriter != NULL && results->by_upload &&
        results->n_losses == 1)
        warn(runtime, allocation);
    g_clear_pointer(&allocation->results, g_free);
}
