/* The prompt reads statements and hands them to the workspace. An error never ends it. */
#include "cli/prompt.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/paths.h"
#include "base/suggest.h"
#include "cli/line-reader.h"
#include "cli/option-table.h"
#include "cli/signals.h"
#include "cli/subcommands.h"
#include "workspace/debugging/stepper.h"

/* `terminal` is NULL when the input is piped. */
static void execute(Session *session, GString *statements, FILE *terminal)
{
    g_autoptr(GError) error = NULL;
    if (!session_run_typed(session, statements->str, &error)) {
        /* The terminal has echoed ^C, and left the cursor after it. */
        if (terminal != NULL && interrupt_pending())
            fputc('\n', terminal);
        session_report(session, error);
    }
    g_string_truncate(statements, 0);
}

static gboolean has_several_lines(const GString *statements)
{
    return memchr(statements->str, '\n', statements->len - 1) != NULL;
}

void prompt_run(Session *session, FILE *out)
{
    g_autoptr(GString) statements = g_string_new(NULL);
    gboolean after_several_lines = FALSE;
    line_open(session, out);
    while (!session->quitting && !signals_ending()) {
        interrupt_clear();
        LineStatus status = line_read(statements);
        if (status == LINE_END && statements->len == 0)
            break;
        if (status == LINE_ENTER) {
            /* It runs as a typed statement, so that `record` writes it down. */
            const char *again = stepper_last_move(session->workspace);
            if (again != NULL)
                execute(session, g_string_assign(statements, again), out);
            else if (tutor_accepts_enter(session->tutor, after_several_lines))
                execute(session, g_string_assign(statements, "next"), out);
            after_several_lines = FALSE;
        } else if (status != LINE_READ) {
            g_string_truncate(statements, 0);
        } else if (!workspace_is_unfinished(statements->str)) {
            if (statements->len > 1)
                after_several_lines = has_several_lines(statements);
            line_remember(statements->str);
            execute(session, statements, out);
        }
    }
    interrupt_clear();
    line_close();
}

/* With no terminal there is no prompt to print and no history to keep. */
static void run_piped_input(Session *session)
{
    g_autoptr(GString) statements = g_string_new(NULL);
    char *line = NULL;
    size_t capacity = 0;
    while (!session->quitting && !interrupt_pending() && getline(&line, &capacity, stdin) >= 0) {
        g_string_append(statements, line);
        if (!workspace_is_unfinished(statements->str))
            execute(session, statements, NULL);
    }
    free(line);
    if (statements->len > 0 && !interrupt_pending())
        execute(session, statements, NULL);
}

void prompt_serve(Session *session, const Options *options)
{
    if (isatty(STDIN_FILENO))
        prompt_run(session, options->json || !isatty(STDOUT_FILENO) ? stderr : stdout);
    else
        run_piped_input(session);
}

/* A file that does not compile still opens the prompt, where it can be edited. */
static gboolean open_file(Session *session, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT, "there is no file %s", path);
    g_autofree char *name = g_path_get_basename(path);
    emit_heading(session->view,
                 &(HeadingEvent){.title = name, .device = device_summary(session->device)});
    g_autoptr(GError) load_error = NULL;
    gboolean compiled = workspace_load(session->workspace, path, NULL, &load_error);
    journal_add_load(session->journal, path, compiled);
    if (!compiled || !workspace_run(session->workspace, "kernels",
                                    (Place){g_intern_string(path), 0, 0}, NULL, &load_error))
        session_report(session, load_error);
    sink_note(session->view,
              "`help` lists the commands, `edit` opens the file, and Ctrl-D leaves.");
    return TRUE;
}

static gboolean check_lesson_name(Session *session, const char *name, GError **error)
{
    const Course *course = tutor_course(session->tutor, error);
    if (course == NULL)
        return FALSE;
    if (course_resolve(course, name, NULL) != NULL)
        return TRUE;
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT,
                    "%s is neither a lesson nor a .cu file; `cudalearn run` runs a script", name);
    g_autoptr(GPtrArray) names = course_ids(course);
    g_ptr_array_extend_and_steal(names, subcommand_names());
    g_autofree char *near = suggest(name, names);
    return fail(error, ERROR_INPUT, "there is no lesson or subcommand `%s`%s", name,
                *near != '\0' ? near : "; see `cudalearn lessons` and `cudalearn --help`");
}

static gboolean open_argument(Session *session, const char *name, GError **error)
{
    if (name == NULL)
        return tutor_resume(session->tutor, error);
    if (path_has_ending(name, ".cu"))
        return open_file(session, name, error);
    return check_lesson_name(session, name, error) && tutor_open(session->tutor, name, error);
}

Status subcommand_prompt(const Options *options, Sink *view)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Session) session = session_open(options, view, &error);
    if (session == NULL)
        return report_error(view, error);
    gboolean has_terminal = isatty(STDIN_FILENO);
    if (has_terminal)
        tutor_enable_enter(session->tutor);
    /* A step that fails to run must not lock the learner out of the lesson. */
    if (!open_argument(session, options->arguments[0], &error)) {
        session_report(session, error);
        if (tutor_lesson(session->tutor) == NULL)
            return session_status(session);
    }
    if (tutor_lesson(session->tutor) != NULL) {
        g_autofree char *bookmark = tutor_open_statement(session->tutor);
        journal_add(session->journal, bookmark);
    }
    prompt_serve(session, options);
    return has_terminal ? STATUS_OK : session_status(session);
}
