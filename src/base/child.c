#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

enum { PIPE_BYTES = 1 << 20, LOG_BYTES = 1 << 20 };

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* Gives an errno. */
static int spawn(Child *child, int output, const char *const *argv, const char *folder,
                 char **environment)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, child->spare, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, child->log, STDERR_FILENO);
    if (folder != NULL)
        posix_spawn_file_actions_addchdir_np(&actions, folder);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    pid_t pid;
    int failure = posix_spawnp(&pid, argv[0], &actions, &attributes, (char *const *)argv,
                               environment != NULL ? environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    child->pid = failure == 0 ? pid : 0;
    return failure;
}

Child *child_start(const char *const *argv, const char *folder, char **environment, GError **error)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    int log = memfd_create("log", MFD_CLOEXEC);
    gboolean open = log >= 0 && pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0;
    int failure = open ? 0 : errno;

    g_autoptr(Child) child = g_new(Child, 1);
    *child = (Child){.channel = {.in = output[0], .out = input[1]}, .log = log, .spare = input[0]};
    if (open)
        failure = spawn(child, output[1], argv, folder, environment);
    close_if_open(output[1]);
    if (failure != 0) {
        fail(error, ERROR_UNSUPPORTED, "cannot start %s: %s", argv[0], g_strerror(failure));
        return NULL;
    }
    fcntl(child->channel.out, F_SETFL, O_NONBLOCK);
    fcntl(child->channel.out, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(child->channel.in, F_SETPIPE_SZ, PIPE_BYTES);
    return g_steal_pointer(&child);
}

gboolean child_is_alive(const Child *child)
{
    return child->pid != 0 && poll(&(struct pollfd){.fd = child->channel.in}, 1, 0) <= 0;
}

/* Kills it, unless it has ended, and waits for it. */
static void child_stop(Child *child)
{
    if (child->pid == 0)
        return;
    kill(-child->pid, SIGKILL);
    while (waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
}

void child_free(Child *child)
{
    child_stop(child);
    close_if_open(child->channel.in);
    close_if_open(child->channel.out);
    close_if_open(child->log);
    close_if_open(child->spare);
    g_free(child);
}

void child_read_log(const Child *child, GString *text)
{
    g_autofree char *log = g_malloc(LOG_BYTES);
    ssize_t length = pread(child->log, log, LOG_BYTES, 0);
    g_string_append_len(text, log, MAX(length, 0));
}

char *child_describe_end(Child *child)
{
    child_stop(child);
    g_autoptr(GString) log = g_string_new(NULL);
    child_read_log(child, log);
    const char *last_break = strrchr(g_strchomp(log->str), '\n');
    if (log->str[0] != '\0')
        return g_utf8_make_valid(last_break != NULL ? last_break + 1 : log->str, -1);
    if (WIFSIGNALED(child->status))
        return g_strdup(g_strsignal(WTERMSIG(child->status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(child->status));
}

gboolean child_wait(Child *child, GString *text, GError **error)
{
    g_autoptr(GError) end = NULL;
    char byte;
    while (channel_read(&child->channel, &byte, 1, &end))
        g_string_append_c(text, byte);
    if (!g_error_matches(end, CHANNEL_ERROR, CHANNEL_CLOSED)) {
        child_stop(child);
        g_propagate_error(error, g_steal_pointer(&end));
        return FALSE;
    }
    /* A program may close its output a moment before it exits. */
    siginfo_t ignored;
    while (waitid(P_PID, (id_t)child->pid, &ignored, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    child_stop(child);
    child_read_log(child, text);
    return TRUE;
}

void process_limit_memory(pid_t pid, guint64 bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    g_autofree char *sizes = NULL;
    if (!g_file_get_contents(path, &sizes, NULL, NULL))
        return;
    rlim_t limit = g_ascii_strtoull(sizes, NULL, 10) * (guint64)getpagesize() + bytes;
    prlimit(pid, RLIMIT_AS, &(struct rlimit){limit, limit}, NULL);
    prlimit(pid, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
}
