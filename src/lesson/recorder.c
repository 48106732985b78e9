#include "lesson/recorder.h"

#include "lesson/reason.h"

static void record(Sink *sink, EventKind kind, const void *event)
{
    Recorder *recorder = (Recorder *)sink;
    if (kind == EVENT_launch) {
        const LaunchEvent *launch = event;
        const GString *output = launch->result->output;
        if (recorder->failure == NULL)
            recorder->failure = reason_of_launch(launch);
        if (recorder->printed != NULL)
            g_string_append_len(recorder->printed, output->str, (gssize)output->len);
    }
    if (recorder->next != NULL)
        recorder->next->emit(recorder->next, kind, event);
}

Recorder recorder_make(Sink *next)
{
    return (Recorder){.sink = {.emit = record}, .next = next};
}
