#include <sys/wait.h>

#include "compile/sandbox.h"

static gboolean succeeds(SandboxKind kind, gboolean gpu, const char *script)
{
    g_auto(GStrv) argv = sandbox_command(&(Sandbox){.kind = kind, .folder = "/", .gpu = gpu},
                                         (const char *[]){"/bin/sh", "-c", script, NULL});
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                               NULL, NULL, NULL, NULL, &status, NULL));
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* The files are only opened, and nothing is written to them. */
static void test_proc(gconstpointer data)
{
    static const char thread_name[] = ": >>/proc/self/task/$$/comm";
    SandboxKind kind = GPOINTER_TO_INT(data);
    if (!sandbox_works(kind)) {
        g_test_skip("this machine does not have that sandbox");
        return;
    }
    g_assert_true(succeeds(kind, TRUE, thread_name));
    g_assert_false(succeeds(kind, FALSE, thread_name));
    g_assert_false(succeeds(kind, TRUE, ": >>/proc/sys/kernel/hostname"));
}

static void test_library_path(void)
{
    g_auto(GStrv) kept =
        sandbox_environment(g_strsplit("LD_LIBRARY_PATH=/proc/../dev:/none", " ", -1));
    g_assert_cmpstr(g_environ_getenv(kept, "LD_LIBRARY_PATH"), ==, "/dev:/none");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/sandbox/landlock/proc", GINT_TO_POINTER(SANDBOX_LANDLOCK), test_proc);
    g_test_add_data_func("/sandbox/bubblewrap/proc", GINT_TO_POINTER(SANDBOX_BUBBLEWRAP),
                         test_proc);
    g_test_add_func("/sandbox/library-path", test_library_path);
    return g_test_run();
}
