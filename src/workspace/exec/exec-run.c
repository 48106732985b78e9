/* Building and running the current program. */
#include <string.h>

#include "base/interrupt.h"
#include "exec/checked-run.h"
#include "workspace/code/loaded-files.h"
#include "workspace/core/settings.h"
#include "workspace/exec/last-program.h"
#include "workspace/exec/program.h"
#include "workspace/launch/picking.h"

/* nvcc takes most of a gigabyte for a program with Thrust. */
enum { MOST_BUILDS_AT_ONCE = 8 };

/* Counts the runtime calls of a run. It forwards events, but not the findings and output that the
 * `program` event will hold. */
typedef struct {
    Sink sink;
    Sink *next;
    WholeProgram *program;
} CallCounter;

static void count_and_forward(Sink *sink, const Event *event)
{
    const CallCounter *counter = (const CallCounter *)sink;
    WholeProgram *program = counter->program;
    if (event->kind == EVENT_call && ((const CallEvent *)event->data)->summary != NULL) {
        CallEvent call = *(const CallEvent *)event->data;
        gpointer name = (gpointer)g_intern_string(call.function);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(program->calls, name));
        g_hash_table_insert(program->calls, name, GUINT_TO_POINTER(count + 1));
        g_autoptr(GPtrArray) none = g_ptr_array_new();
        call.findings = none;
        emit_call(program->timeline ? counter->next : NULL, &call);
    } else if (event->kind == EVENT_note) {
        sink_note(counter->next, "%s", ((const NoteEvent *)event->data)->message);
    } else if (event->kind == EVENT_warning) {
        sink_emit(counter->next, event);
    }
}

static Recipe recipe_of(const WholeProgram *program, const DeviceProperties *gpu)
{
    return (Recipe){(const char **)program->files->pdata, (const char **)program->flags->pdata,
                    (const char **)program->libraries->pdata, gpu};
}

static GStrv spell_arguments(const Scope *scope, const WholeProgram *program)
{
    GStrv words = g_strdupv((char **)program->arguments->pdata);
    for (char **word = words; *word != NULL; word++) {
        const Variable *variable = scope_find(scope, *word);
        if (variable != NULL && variable->kind == VARIABLE_NUMBER) {
            g_free(*word);
            *word = scalar_format(variable->number, 0);
        }
    }
    return words;
}

typedef enum { FOR_VERDICT, FOR_STATEMENT, FOR_TIMES } RunPurpose;

static Execution *run(Workspace *workspace, double seconds, RunPurpose purpose, GError **error)
{
    WholeProgram *program = workspace->last_program->program;
    g_autofree char *input = format_input(workspace->scope, program->input, error);
    if (input == NULL)
        return NULL;
    CallCounter counter = {{.emit = count_and_forward}, workspace->sink, program};
    const DeviceProperties *device = device_for_programs(workspace->device);
    gboolean is_timed = purpose == FOR_TIMES || (purpose == FOR_STATEMENT && program->profile);
    gboolean on_gpu = !device->simulated && !is_timed;
    Recipe recipe = recipe_of(program, on_gpu ? device : NULL);
    recipe.sources = workspace->sources;
    g_auto(GStrv) arguments = spell_arguments(workspace->scope, program);
    RunOptions options = {.arguments = (const char **)arguments,
                          .capture = TRUE,
                          .input = input,
                          .seconds = seconds,
                          .unchecked = !settings_launch_options(workspace).checks,
                          .budget = settings_launch_options(workspace).budget,
                          .experiment = program->experiment,
                          .n_devices = program->n_devices,
                          .folder = program->runs_here ? "." : NULL,
                          .data_files = data_files(workspace)};
    options.model = settings_model(workspace, NULL);
    options.experiment.history = purpose == FOR_STATEMENT;
    options.experiment.rough_times = purpose == FOR_VERDICT;
    options.experiment.timeline = is_timed;
    options.unchecked |= purpose == FOR_TIMES;
    gboolean checks_first =
        on_gpu && (settings_launch_options(workspace).checks || program->timeline);
    return (checks_first ? run_checked : run_once)(
        &recipe, &options, purpose != FOR_TIMES ? &counter.sink : NULL, error);
}

static const ProgramEvent *run_and_report(Workspace *workspace, double seconds, RunPurpose purpose,
                                          GError **error)
{
    WholeProgram *program = workspace->last_program->program;
    program_forget_run(program);
    program->execution = run(workspace, seconds, purpose, error);
    const Execution *execution = program->execution;
    if (execution == NULL)
        return NULL;
    program->event = (ProgramEvent){.file = g_intern_string(program_main_file(program)),
                                    .on_gpu = execution->on_gpu,
                                    .output = execution->output,
                                    .errors = execution->errors,
                                    .findings = execution->findings,
                                    .status = execution->own_status,
                                    .crash = execution->crash,
                                    .timed_out = execution->timed_out,
                                    .note = execution->note};
    emit_program(workspace->sink, &program->event);
    return &program->event;
}

const ProgramEvent *workspace_exec(Workspace *workspace, double seconds, GError **error)
{
    return run_and_report(workspace, seconds, FOR_VERDICT, error);
}

static void report_times(const Workspace *workspace, const Execution *execution,
                         gboolean shows_lanes)
{
    TimelineEvent event =
        execution_timeline(execution, current_program_file(workspace), shows_lanes);
    emit_timeline(workspace->sink, &event);
}

gboolean run_for_statement(Workspace *workspace, GError **error)
{
    const ProgramEvent *event = run_and_report(workspace, 0, FOR_STATEMENT, error);
    const WholeProgram *program = workspace->last_program->program;
    if (event == NULL) {
        list_failed_program(workspace, program_main_file(program));
        return FALSE;
    }
    list_program(workspace, event->file, program->execution->history);
    if (program->profile)
        report_times(workspace, program->execution, FALSE);
    announce_finding_pick(workspace);
    return TRUE;
}

gboolean time_program(Workspace *workspace, gboolean shows_lanes, GError **error)
{
    g_autoptr(Execution) execution = run(workspace, 0, FOR_TIMES, error);
    if (execution != NULL)
        report_times(workspace, execution, shows_lanes);
    return execution != NULL;
}

const GPtrArray *current_program_findings(const Workspace *workspace)
{
    const Execution *execution = current_program_file(workspace) != NULL
                                     ? workspace->last_program->program->execution
                                     : NULL;
    return execution != NULL ? execution->findings : NULL;
}

void workspace_set_experiment(Workspace *workspace, Experiment experiment)
{
    workspace->last_program->program->experiment = experiment;
}

const RunRecord *workspace_program_record(const Workspace *workspace)
{
    return &workspace->last_program->program->execution->record;
}

int workspace_program_signal(const Workspace *workspace)
{
    return workspace->last_program->program->execution->signal;
}

guint workspace_count_calls(const Workspace *workspace, const char *function)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(workspace->last_program->program->calls, g_intern_string(function)));
}

static void build_silently(gpointer recipe, gpointer unused G_GNUC_UNUSED)
{
    Executable *built = interrupt_pending() ? NULL : executable_build(recipe, NULL, NULL);
    g_clear_pointer(&built, executable_free);
    g_free(recipe);
}

void workspace_prebuild(Workspace *workspace, const GPtrArray *paths, const char *host)
{
    const DeviceProperties *device = device_for_programs(workspace->device);
    g_autoptr(GPtrArray) programs =
        g_ptr_array_new_with_free_func((GDestroyNotify)whole_program_free);
    GThreadPool *builders = g_thread_pool_new(
        build_silently, NULL, (int)MIN(g_get_num_processors(), MOST_BUILDS_AT_ONCE), TRUE, NULL);
    for (guint i = 0; i < paths->len; i++) {
        WholeProgram *program =
            program_from_choice(workspace, &(ProgramChoice){paths->pdata[i], host}, NULL);
        g_ptr_array_add(programs, program);
        Recipe recipe = recipe_of(program, NULL);
        g_thread_pool_push(builders, g_memdup2(&recipe, sizeof recipe), NULL);
        recipe.gpu = device;
        if (!device->simulated)
            g_thread_pool_push(builders, g_memdup2(&recipe, sizeof recipe), NULL);
    }
    g_thread_pool_free(builders, FALSE, TRUE);
}
