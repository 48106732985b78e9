#include "exec/execution.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/words.h"
#include "compile/confinement.h"
#include "compile/sandbox.h"
#include "compile/toolkit.h"
#include "compile/unit.h"
#include "config.h"
#include "exec/input-copy.h"
#include "exec/message-handler.h"
#include "findings/finding.h"

enum {
    DEFAULT_BUDGET = 1000000000, /* courses start with one thread that loops over all the data */
    KEPT_BYTES = 1 << 20,
    CAPTURED_FILE_BYTES = 1 << 26,
    POLL_MILLISECONDS = 5,
    SIGNAL_STATUS = 128,
};

typedef struct {
    const Executable *executable;
    const RunOptions *options;
    GPid pid;
    int sockets[2];  /* ours, and the program's */
    int streams[3];  /* with `capture`, files in memory; otherwise -1, unless it is a rehearsal */
    int reply_file;  /* see RuntimeSettings */
    GpuModel *model; /* NULL unless the program needs times */
    guint n_requests;
    gint64 building; /* the microseconds spent on those */
} Process;

static void process_clear(Process *process)
{
    const int open[] = {process->sockets[0], process->sockets[1], process->streams[0],
                        process->streams[1], process->streams[2], process->reply_file};
    for (gsize i = 0; i < G_N_ELEMENTS(open); i++)
        if (open[i] >= 0)
            close(open[i]);
    g_clear_pointer(&process->model, gpu_model_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Process, process_clear)

static gboolean open_streams(Process *process, GError **error)
{
    const RunOptions *options = process->options;
    gboolean opened = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, process->sockets) == 0 &&
                      (process->reply_file = memfd_create("reply", MFD_CLOEXEC)) >= 0;
    for (int i = 0; opened && (options->capture || options->is_rehearsal) && i < 3; i++) {
        process->streams[i] = options->capture    ? memfd_create("stream", MFD_CLOEXEC)
                              : i == STDIN_FILENO ? input_copy_open()
                                                  : open("/dev/null", O_WRONLY | O_CLOEXEC);
        opened = process->streams[i] >= 0;
    }
    if (opened && options->capture && options->input != NULL)
        opened = pwrite(process->streams[0], options->input, strlen(options->input), 0) >= 0;
    return opened ||
           fail(error, ERROR_UNSUPPORTED, "cannot start the program: %s", g_strerror(errno));
}

static GStrv list_files(const Executable *executable, gboolean main_files)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (guint u = 0; u < executable->units->len; u++) {
        const GPtrArray *files = ((const Unit *)executable->units->pdata[u])->files;
        for (guint i = main_files ? 0 : 1; i < (main_files ? 1 : files->len); i++) {
            g_autofree char *real = realpath(((const UnitFile *)files->pdata[i])->path, NULL);
            g_strv_builder_add(list,
                               real != NULL ? real : ((const UnitFile *)files->pdata[i])->path);
        }
    }
    return g_strv_builder_end(list);
}

/* A replacement library that was built with AddressSanitizer needs that library loaded before all
 * others. The sanitizer must not report the learner's mistakes. */
static GStrv provide_sanitizer(GStrv environment)
{
#ifdef __SANITIZE_ADDRESS__
    Dl_info sanitizer;
    dladdr(dlsym(RTLD_DEFAULT, "__asan_init"), &sanitizer);
    environment = g_environ_setenv(environment, "LD_PRELOAD", sanitizer.dli_fname, TRUE);
    environment = g_environ_setenv(environment, "ASAN_OPTIONS",
                                   "exitcode=99:detect_leaks=0:replace_intrin=0:use_sigaltstack=0:"
                                   "handle_segv=0:handle_sigbus=0:handle_sigfpe=0",
                                   TRUE);
#endif
    return environment;
}

static guint64 budget_of(const RunOptions *options)
{
    return options->budget != 0 ? options->budget : DEFAULT_BUDGET;
}

static GStrv make_environment(const Executable *executable, const Process *process)
{
    const RunOptions *options = process->options;
    g_autofree char *toolkit_libraries = g_path_get_dirname(toolkit_find(NULL)->nvrtc);
    const char *inherited = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *search =
        g_strjoin(":", executable->folder, toolkit_libraries,
                  inherited != NULL && *inherited != '\0' ? inherited : NULL, NULL);
    GStrv environment = g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", search, TRUE);
    if (executable->on_gpu)
        return environment;

    g_auto(GStrv) sources = list_files(executable, TRUE), headers = list_files(executable, FALSE);
    g_autofree char *real = g_build_filename(toolkit_libraries, "libcudart.so." CUDA_MAJOR, NULL);
    g_autofree char *model = process->model != NULL ? gpu_model_format(process->model) : NULL;
    Experiment experiment = options->experiment;
    experiment.rough_times |= options->is_rehearsal;
    g_autofree char *settings = settings_encode(&(RuntimeSettings){
        process->sockets[1], process->reply_file, sources, headers,
        (char **)executable->flags.headers->pdata, (char **)executable->unset_uses->pdata, real,
        !options->unchecked && !options->experiment.skip_launches, options->in_step,
        executable->flags.per_thread, options->is_rehearsal, options->threads, budget_of(options),
        experiment, MAX(options->n_devices, 1), model != NULL ? model : "",
        model != NULL ? process->model->name : ""});
    return provide_sanitizer(g_environ_setenv(environment, SETTINGS_VARIABLE, settings, TRUE));
}

/* Runs between fork and exec. */
static void prepare_child(gpointer data)
{
    const Process *process = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(process->sockets[1], F_SETFD, 0);
    fcntl(process->reply_file, F_SETFD, 0);
    if (process->options->inherited_file != 0)
        fcntl(process->options->inherited_file, F_SETFD, 0);
    if (process->options->capture || process->options->is_rehearsal)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!process->options->capture)
        return;
    setpgid(0, 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){CAPTURED_FILE_BYTES, CAPTURED_FILE_BYTES});
}

static void confine(const Executable *executable, GStrv *argv, GStrv *environment)
{
    g_auto(GStrv) bare = *argv;
    *argv =
        sandbox_command(&(Sandbox){sandbox_for_programs(), executable->units, executable->folder,
                                   executable->folder, .alone = TRUE, .gpu = executable->on_gpu},
                        (const char *const *)bare);
    *environment =
        g_environ_setenv(sandbox_environment(*environment), "TMPDIR", executable->folder, TRUE);
}

/* bubblewrap exits with 128 and the number of the signal that ended its command. */
static int see_through_sandbox(int status)
{
    int number = WIFEXITED(status) ? WEXITSTATUS(status) - SIGNAL_STATUS : 0;
    gboolean is_signal = number > 0 && number <= SIGSYS && confinement_is_on() &&
                         sandbox_for_programs() == SANDBOX_BUBBLEWRAP;
    return is_signal ? W_EXITCODE(0, number) : status;
}

static gboolean copy_data_files(const Executable *executable, const char *const *paths,
                                GError **error)
{
    for (; paths != NULL && *paths != NULL; paths++) {
        g_autofree char *name = g_path_get_basename(*paths), *data = NULL;
        g_autofree char *copy = g_build_filename(executable->folder, name, NULL);
        g_autoptr(GError) cause = NULL;
        gsize bytes;
        if (g_str_equal(copy, executable->path))
            return fail(error, ERROR_INPUT, "the data file %s has the program's own name", name);
        if (!g_file_get_contents(*paths, &data, &bytes, &cause))
            return fail(error, ERROR_INPUT, "%s", cause->message);
        /* An earlier run may have left a link there. */
        unlink(copy);
        if (!target_write_file(copy, data, (gssize)bytes, error))
            return FALSE;
    }
    return TRUE;
}

static const char *choose_folder(const Executable *executable, const RunOptions *options)
{
    if (!options->capture)
        return NULL;
    return options->folder != NULL && options->data_files == NULL && !confinement_is_on()
               ? options->folder
               : executable->folder;
}

static gboolean start(const Executable *executable, Process *process, GError **error)
{
    const RunOptions *options = process->options;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, executable->path);
    strv_builder_add_all(command, options->arguments);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_auto(GStrv) environment = make_environment(executable, process);
    if (confinement_is_on())
        confine(executable, &argv, &environment);
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        (process->streams[0] >= 0 ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    if (!g_spawn_async_with_fds(choose_folder(executable, options), argv, environment, flags,
                                prepare_child, process, &process->pid, process->streams[0],
                                process->streams[1], process->streams[2], &cause))
        return fail(error, ERROR_UNSUPPORTED, "cannot start the program: %s", cause->message);
    close(process->sockets[1]);
    process->sockets[1] = -1;
    return TRUE;
}

static gboolean has_ended(GPid pid)
{
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid != 0;
}

/* The reply file stays empty if there is no such code. The build does not count as the program's
 * time. */
static void serve_request(Process *process, Channel *channel, const Message *request)
{
    guint source = (guint)request->code;
    const Executable *executable = process->executable;
    gint64 began = g_get_monotonic_time();
    g_autoptr(GBytes) code =
        source < executable->units->len && process->n_requests++ < 2 * executable->units->len
            ? executable_build_device_code(executable, source,
                                           request->kind == MESSAGE_REQUEST_FOR_CHECKS, NULL)
            : NULL;
    gsize bytes = code != NULL ? g_bytes_get_size(code) : 0;
    if (bytes > 0 &&
        pwrite(process->reply_file, g_bytes_get_data(code, NULL), bytes, 0) != (gssize)bytes)
        bytes = 0;
    process->building += g_get_monotonic_time() - began;
    if (ftruncate(process->reply_file, (off_t)bytes) == 0 && channel->deadline != 0)
        channel->deadline += g_get_monotonic_time() - began;
}

static gboolean must_stop(const Process *process, const Execution *execution)
{
    return process->options->stops_at_mistake && findings_have_mistake(execution->findings);
}

static gboolean take_message(Process *process, Channel *channel, MessageHandler *handler,
                             const Execution *execution)
{
    Message *message = message_receive(channel, NULL);
    if (message == NULL)
        return FALSE;
    gboolean awaits_answer = message->awaits_answer;
    if (message->kind == MESSAGE_REQUEST || message->kind == MESSAGE_REQUEST_FOR_CHECKS)
        serve_request(process, channel, message);
    message_handler_take(handler, message);
    if (awaits_answer && !must_stop(process, execution))
        send(channel->out, "", 1, MSG_NOSIGNAL);
    return TRUE;
}

/* Until the program ends, Ctrl-C or its time is up. Gives its status as waitpid does. */
static int follow(Process *process, MessageHandler *handler, Execution *execution)
{
    Channel channel = {.in = process->sockets[0], .out = process->sockets[0]};
    channel_allow(&channel, process->options->seconds);
    struct pollfd watched = {.fd = channel.in, .events = POLLIN};
    gint64 on_host = 0, most_on_host = (gint64)(process->options->host_seconds * G_USEC_PER_SEC);
    while (!interrupt_pending() && !execution->timed_out && !must_stop(process, execution)) {
        gboolean is_on_host =
            execution->history == NULL || !history_is_in_launch(execution->history);
        gint64 began = g_get_monotonic_time() - process->building;
        gboolean ended = has_ended(process->pid);
        if (poll(&watched, 1, ended ? 0 : POLL_MILLISECONDS) > 0) {
            if (!take_message(process, &channel, handler, execution))
                watched.fd = -1;
        } else if (ended) {
            break;
        }
        gint64 now = g_get_monotonic_time();
        on_host += is_on_host ? now - process->building - began : 0;
        execution->timed_out = (channel.deadline != 0 && now > channel.deadline) ||
                               (most_on_host != 0 && on_host > most_on_host);
    }
    kill(process->options->capture ? -process->pid : process->pid, SIGKILL);
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static GString *read_stream(int file)
{
    if (file < 0)
        return g_string_new(NULL);
    g_autofree char *bytes = g_malloc(KEPT_BYTES);
    ssize_t length = pread(file, bytes, KEPT_BYTES, 0);
    return g_string_new_len(bytes, MAX(length, 0));
}

gboolean findings_have_mistake(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        FindingKind kind = ((const Finding *)findings->pdata[i])->kind;
        if (kind != FINDING_LEAK && kind != FINDING_WARNING)
            return TRUE;
    }
    return FALSE;
}

static void conclude(Execution *execution, int status, Sink *sink)
{
    execution->own_status =
        WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    execution->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    gboolean has_mistake = findings_have_mistake(execution->findings);
    execution->status = has_mistake ? STATUS_FAILED : execution->own_status;
    gboolean is_explained = has_mistake || execution->crash != NULL || execution->timed_out ||
                            execution->is_unrepeatable;
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPIPE && !is_explained) {
        execution->crash = WTERMSIG(status) == SIGXFSZ
                               ? g_strdup("the program printed or wrote more than the limit allows")
                               : g_strdup_printf("the program was ended by a signal: %s",
                                                 g_strsignal(WTERMSIG(status)));
        execution->crash_reason = g_intern_string(execution->crash);
        emit_error(sink, &(ProblemEvent){.message = execution->crash});
    }
}

static gboolean choose_model(Process *process, GError **error)
{
    const RunOptions *options = process->options;
    if (process->executable->on_gpu ||
        (!process->executable->reads_times && !options->experiment.timeline))
        return TRUE;
    process->model = options->model != NULL ? gpu_model_complete(options->model, error)
                                            : gpu_model_open(NULL, error);
    return process->model != NULL;
}

Execution *executable_run(const Executable *executable, const RunOptions *options, Sink *sink,
                          GError **error)
{
    g_auto(Process) process = {executable, options, 0, {-1, -1}, {-1, -1, -1}, -1};
    if (!choose_model(&process, error) ||
        !copy_data_files(executable, options->data_files, error) ||
        !open_streams(&process, error) || !start(executable, &process, error))
        return NULL;
    g_autoptr(Execution) execution = g_new0(Execution, 1);
    execution->findings = g_ptr_array_new_with_free_func(g_free);
    execution->record.calls = g_array_new(FALSE, FALSE, sizeof(RecordedCall));
    execution->on_gpu = executable->on_gpu;
    execution->model = g_steal_pointer(&process.model);
    execution->is_model_tested = options->model == NULL || options->model->typical_error > 0;
    execution->timed = g_array_new(FALSE, FALSE, sizeof(TimedCall));
    if (options->experiment.history && !executable->on_gpu)
        execution->history =
            history_new(executable, budget_of(options), options->experiment.schedule);
    g_autoptr(MessageHandler) handler = message_handler_new(executable, options, execution, sink);
    int status = see_through_sandbox(follow(&process, handler, execution));
    execution->is_unrepeatable =
        options->is_rehearsal && WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
    execution->output = read_stream(options->capture ? process.streams[1] : -1);
    execution->errors = read_stream(options->capture ? process.streams[2] : -1);
    if (!message_handler_finish(handler, error) || !interrupt_check(error))
        return NULL;
    conclude(execution, status, options->is_rehearsal ? NULL : sink);
    return g_steal_pointer(&execution);
}

TimelineEvent execution_timeline(const Execution *execution, const char *subject,
                                 gboolean shows_lanes)
{
    const GpuModel *model = execution->model;
    return (TimelineEvent){
        subject,
        {model->name, model->device.name, model->typical_error, execution->is_model_tested},
        (const TimedCall *)execution->timed->data,
        execution->timed->len,
        execution->is_timeline_cut,
        shows_lanes};
}

void execution_free(Execution *execution)
{
    g_clear_pointer(&execution->model, gpu_model_free);
    g_array_unref(execution->timed);
    g_free(execution->crash);
    g_free(execution->note);
    g_free(execution->refusal);
    g_string_free(execution->output, TRUE);
    g_string_free(execution->errors, TRUE);
    g_ptr_array_unref(execution->findings);
    g_array_unref(execution->record.calls);
    g_clear_pointer(&execution->history, history_unref);
    g_free(execution);
}
