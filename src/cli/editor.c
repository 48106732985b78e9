#include "cli/editor.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "base/interrupt.h"
#include "cli/session.h"
#include "cli/signals.h"
#include "workspace/exec/exec.h"

static const char *choose_editor(GError **error)
{
    static const char *const variables[] = {"EDITOR", "VISUAL"};
    static const char *const programs[] = {"nano", "editor", "vi"};
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i]);
        if (value != NULL && *value != '\0')
            return value;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *found = g_find_program_in_path(programs[i]);
        if (found != NULL)
            return programs[i];
    }
    fail(error, ERROR_UNSUPPORTED,
         "no editor was found; set EDITOR to the command that starts your editor");
    return NULL;
}

/* A Ctrl-C while the editor runs is meant for the editor. A request to end is passed on to it. */
static int wait_for(GPid editor)
{
    int status = 0;
    while (waitpid(editor, &status, 0) < 0 && errno == EINTR)
        if (signals_ending())
            kill(editor, SIGTERM);
    if (!signals_ending())
        interrupt_clear();
    return status;
}

/* The shell reads the editor's command, which may have arguments, but never the file's name. */
static gboolean run_editor(const char *path, GError **error)
{
    const char *editor = choose_editor(error);
    if (editor == NULL)
        return FALSE;
    g_autofree char *script = g_strdup_printf("exec %s \"$@\"", editor);
    const char *argv[] = {"/bin/sh", "-c", script, "sh", path, NULL};
    GPid child;
    if (!g_spawn_async(NULL, (char **)argv, NULL,
                       G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                       error))
        return FALSE;
    return wait_for(child) == 0 ||
           fail(error, ERROR_INPUT, "the editor `%s` failed on %s; set EDITOR to use another one",
                editor, path);
}

static char *named_file(Tutor *tutor, const Invocation *call)
{
    gsize length = strlen(call->text);
    gboolean quoted = length >= 2 && call->text[0] == '"' && call->text[length - 1] == '"';
    g_autofree char *name = quoted ? g_strndup(call->text + 1, length - 2) : g_strdup(call->text);
    char *of_answer = tutor_other_answer_file(tutor, name);
    return of_answer != NULL ? of_answer : resolve_path(call->folder, name);
}

gboolean editor_command(gpointer data, const Invocation *call, GError **error)
{
    Session *session = data;
    g_autofree char *path = *call->text != '\0' ? named_file(session->tutor, call)
                                                : tutor_file_to_edit(session->tutor, error);
    if (path == NULL)
        return FALSE;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    if (!run_editor(absolute, error))
        return FALSE;
    if (*call->text == '\0' && workspace_swap_program(session->workspace, path))
        return TRUE;
    /* The next launch recompiles a loaded file, with the flags that it was loaded with. */
    const char *source = workspace_source_file(session->workspace);
    g_autofree char *loaded = source != NULL ? g_canonicalize_filename(source, NULL) : NULL;
    if (g_strcmp0(absolute, loaded) == 0 || !g_str_has_suffix(path, ".cu") ||
        !g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    gboolean compiled = workspace_load(session->workspace, path, NULL, error);
    journal_add_load(session->journal, path, compiled);
    return compiled;
}
