/* cudalearn exec. Standard output is the program's alone, so all that we say goes to standard error
 * and to the report. */
#include <errno.h>
#include <stdio.h>

#include "cli/subcommands.h"
#include "exec/checked-run.h"
#include "formats/savefile.h"
#include "view/view.h"

typedef struct {
    Sink sink;
    Sink *terminal, *report; /* the report may be NULL */
    gboolean timeline;
} ExecView;

/* The terminal gets a launch's findings, but none of its tables. */
static void emit_to_both(Sink *sink, const Event *event)
{
    const ExecView *view = (const ExecView *)sink;
    sink_emit(view->report, event);
    CallEvent call;
    if (event->kind == EVENT_launch) {
        call = (CallEvent){"cudaLaunchKernel",
                           .findings = ((const LaunchEvent *)event->data)->result->findings};
    } else if (event->kind == EVENT_call) {
        call = *(const CallEvent *)event->data;
        call.summary = view->timeline ? call.summary : NULL;
    } else {
        sink_emit(view->terminal, event);
        return;
    }
    if (call.summary != NULL || call.findings->len > 0)
        sink_emit(view->terminal, &(Event){EVENT_call, &call, event->sources});
}

static int build_and_run(const Options *options, SourceStore *sources, Sink *view)
{
    const ExecOptions *own = &options->exec;
    g_autoptr(GError) error = NULL;
    if (options->gpu_via != NULL && options->backend == BACKEND_GPU) {
        fail(&error, ERROR_UNSUPPORTED,
             "a whole program cannot run through --gpu-via; run `cudalearn exec` on that machine");
        return (int)report_error(view, error);
    }
    if (own->n_devices != 0 && options->backend == BACKEND_GPU) {
        fail(&error, ERROR_INPUT,
             "--devices is for the simulator; with --backend gpu, the program sees the real GPUs");
        return (int)report_error(view, error);
    }
    if (options->gpu_via != NULL && options->backend == BACKEND_AUTO)
        sink_note(
            view,
            "Running on the simulator: --gpu-via can run single launches, but not whole programs.");
    g_autoptr(Device) device = device_open(
        options->gpu_via != NULL || own->n_devices != 0 ? BACKEND_SIM : options->backend, NULL,
        options->threads, &error);
    if (device == NULL)
        return (int)report_error(view, error);
    DeviceProperties properties = *device_properties(device);
    g_clear_pointer(&device, device_free);

    Recipe recipe = {(const char **)options->arguments, (const char **)own->flags,
                     (const char **)own->libraries, properties.simulated ? NULL : &properties,
                     sources};
    RunOptions run = {.arguments = (const char **)own->arguments,
                      .unchecked = own->unchecked,
                      .in_step = own->timeline,
                      .threads = options->threads,
                      .budget = own->budget,
                      .n_devices = own->n_devices};
    gboolean checks_first = !properties.simulated && options->backend == BACKEND_AUTO &&
                            (!own->unchecked || own->timeline);
    if (!properties.simulated && !checks_first && own->timeline)
        sink_note(view, "The %s gives no timeline. For that, add --backend sim.", properties.name);
    g_autoptr(Execution) execution =
        (checks_first ? run_checked : run_once)(&recipe, &run, view, &error);
    if (execution == NULL)
        return (int)report_error(view, error);
    if (checks_first && execution->on_gpu)
        sink_note(view, "This ran on the %s. %s", properties.name,
                  execution->note != NULL ? execution->note
                                          : "It was checked on the simulator first.");
    else if (execution->note != NULL)
        sink_note(view, "%s", execution->note);
    return execution->status;
}

static gboolean looks_like_source(const char *path)
{
    return g_regex_match_simple("\\.(cu|cuh|c|cc|cpp|cxx|h|hpp)$", path, G_REGEX_RAW, 0);
}

static FILE *open_report(const char *path, GError **error)
{
    if (looks_like_source(path)) {
        fail(error, ERROR_INPUT,
             "the report would overwrite %s; give --report a name such as report.jsonl", path);
        return NULL;
    }
    if (!savefile_check_kind(path, "\\{\"event\"", "a report", error))
        return NULL;
    FILE *file = fopen(path, "we");
    if (file == NULL)
        fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    return file;
}

Status subcommand_exec(const Options *options, Sink *view G_GNUC_UNUSED)
{
    const char *path = options->exec.report;
    g_autoptr(Sink) terminal = open_stderr_view(options);
    g_autoptr(GError) error = NULL;
    FILE *file = path != NULL ? open_report(path, &error) : NULL;
    if (error != NULL)
        return report_error(terminal, error);

    g_autoptr(Sink) written = file != NULL ? json_sink_new(file) : NULL;
    ExecView both = {{.emit = emit_to_both}, terminal, written, options->exec.timeline};
    g_autoptr(SourceStore) sources = source_store_new();
    SourceSink with_sources = source_sink_make(&both.sink, sources);
    int status = build_and_run(options, sources, &with_sources.sink);
    if (file != NULL && (ferror(file) | fclose(file)) != 0) {
        fail(&error, ERROR_UNSUPPORTED, "%s could not be written", path);
        return report_error(terminal, error);
    }
    return (Status)status;
}
