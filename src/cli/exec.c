/* cudalearn exec. Standard output is the program's alone, so all that we say goes to standard error
 * and to the report. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/prompt.h"
#include "cli/subcommands.h"
#include "exec/checked-run.h"
#include "formats/savefile.h"
#include "view/view.h"
#include "workspace/exec/exec.h"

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

/* The first of the options that only the simulator has; or NULL. */
static const char *simulator_option(const ExecOptions *own)
{
    return own->n_devices != 0 ? "--devices"
           : own->profile      ? "--profile"
           : own->svg != NULL  ? "--svg"
           : own->debug        ? "--debug"
                               : NULL;
}

static gboolean choose_device(const Options *options, Sink *view, DeviceProperties *properties,
                              GError **error)
{
    const char *option = simulator_option(&options->exec);
    if (options->gpu_via != NULL && options->backend == BACKEND_GPU)
        return fail(
            error, ERROR_UNSUPPORTED,
            "a whole program cannot run through --gpu-via; run `cudalearn exec` on that machine");
    if (option != NULL && options->backend == BACKEND_GPU)
        return fail(error, ERROR_INPUT,
                    "%s is for the simulator; with --backend gpu, the program sees the real GPUs",
                    option);
    if (options->gpu_via != NULL && options->backend == BACKEND_AUTO)
        sink_note(
            view,
            "Running on the simulator: --gpu-via can run single launches, but not whole programs.");
    g_autoptr(Device) device =
        device_open(options->gpu_via != NULL || option != NULL ? BACKEND_SIM : options->backend,
                    NULL, options->threads, error);
    if (device != NULL)
        *properties = *device_properties(device);
    return device != NULL;
}

static gboolean is_model_file(const char *name)
{
    return name != NULL && strpbrk(name, "./") != NULL;
}

static Execution *build_and_run(const Options *options, SourceStore *sources, Sink *view,
                                GError **error)
{
    const ExecOptions *own = &options->exec;
    DeviceProperties properties = {0};
    g_autoptr(GpuModel) model = NULL;
    if (own->model != NULL &&
        (model = is_model_file(own->model) ? gpu_model_read(own->model, own->model, error)
                                           : gpu_model_open(own->model, error)) == NULL)
        return NULL;
    if (!choose_device(options, view, &properties, error) ||
        (own->svg != NULL && !svg_file_check(own->svg, error)))
        return NULL;
    Recipe recipe = {(const char **)options->arguments, (const char **)own->flags,
                     (const char **)own->libraries, properties.simulated ? NULL : &properties,
                     sources};
    RunOptions run = {
        .arguments = (const char **)own->arguments,
        .unchecked = own->unchecked,
        .in_step = own->timeline,
        .threads = options->threads,
        .budget = own->budget,
        .n_devices = own->n_devices,
        .experiment = {.history = own->debug, .timeline = own->profile || own->svg != NULL},
        .model = model,
        .stops_at_mistake = own->debug};
    gboolean checks_first = !properties.simulated && options->backend == BACKEND_AUTO &&
                            (!own->unchecked || own->timeline);
    if (!properties.simulated && !checks_first && own->timeline)
        sink_note(view, "The %s gives no timeline. For that, add --backend sim.", properties.name);
    Execution *execution = (checks_first ? run_checked : run_once)(&recipe, &run, view, error);
    if (execution == NULL)
        return NULL;
    if (checks_first && execution->on_gpu)
        sink_note(view, "This ran on the %s. %s", properties.name,
                  execution->note != NULL ? execution->note
                                          : "It was checked on the simulator first.");
    else if (execution->note != NULL)
        sink_note(view, "%s", execution->note);
    return execution;
}

static gboolean report_times(const Options *options, const Execution *execution, Sink *view,
                             GError **error)
{
    const char *path = options->exec.svg;
    if (!options->exec.profile && path == NULL)
        return TRUE;
    TimelineEvent event = execution_timeline(execution, options->arguments[0], FALSE);
    emit_timeline(view, &event);
    g_autofree char *svg = path != NULL ? picture_to_svg(&(Event){EVENT_timeline, &event}) : NULL;
    return svg == NULL || savefile_write(path, svg, strlen(svg), error);
}

/* A file or a pipe on standard input was the program's, so the prompt reads the keyboard. */
static void take_keyboard(void)
{
    int keyboard = !isatty(STDIN_FILENO) && (isatty(STDOUT_FILENO) || isatty(STDERR_FILENO))
                       ? open("/dev/tty", O_RDWR | O_CLOEXEC)
                       : -1;
    if (keyboard < 0)
        return;
    dup2(keyboard, STDIN_FILENO);
    close(keyboard);
}

/* The prompt is on the simulator, and has the program as its current one. */
static Status debug_program(const Options *options, Execution *taken, SourceStore *sources,
                            Sink *view)
{
    g_autoptr(Execution) execution = taken;
    g_autoptr(GError) error = NULL;
    Options simulated = *options;
    simulated.backend = BACKEND_SIM;
    simulated.gpu_via = NULL;
    g_autoptr(Session) session = session_open(&simulated, view, &error);
    if (session == NULL)
        return report_error(view, error);
    const ExecOptions *own = &options->exec;
    source_store_add_all(workspace_sources(session->workspace), sources);
    gboolean was_stopped = findings_have_mistake(execution->findings);
    Status status = was_stopped ? STATUS_FAILED : (Status)execution->status;
    take_keyboard();
    sink_note(session->view,
              "\n%s `launches` lists what it ran, `pick N` chooses a launch, and `run` runs it "
              "again. %s",
              was_stopped ? "The program was stopped here." : "The program ended with no finding.",
              isatty(STDIN_FILENO)
                  ? "Ctrl-D leaves."
                  : "There is no terminal, so statements come from the rest of standard input.");
    StoppedProgram program = {(const char **)options->arguments,
                              (const char **)own->flags,
                              (const char **)own->libraries,
                              (const char **)own->arguments,
                              own->n_devices,
                              g_steal_pointer(&execution)};
    if (!workspace_adopt_program(session->workspace, &program, &error) ||
        (own->model != NULL && !workspace_choose_model(session->workspace, own->model, own->model,
                                                       is_model_file(own->model), &error)))
        session_report(session, error);
    prompt_serve(session, options);
    return status;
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

Status subcommand_exec(const Options *options, Sink *view)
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
    g_autoptr(Execution) execution = build_and_run(options, sources, &with_sources.sink, &error);
    int status = execution != NULL && report_times(options, execution, &with_sources.sink, &error)
                     ? execution->status
                     : (int)report_error(&with_sources.sink, error);
    g_clear_error(&error);
    if (file != NULL && (ferror(file) | fclose(file)) != 0) {
        fail(&error, ERROR_UNSUPPORTED, "%s could not be written", path);
        return report_error(terminal, error);
    }
    if (options->exec.debug && execution != NULL && execution->history != NULL)
        return debug_program(options, g_steal_pointer(&execution), sources, view);
    return (Status)status;
}
