/* The `exec` statement: which program is current, and how it is to be built and started. */
#include <string.h>

#include "exec/flags.h"
#include "formats/textfile.h"
#include "workspace/code/loaded-files.h"
#include "workspace/exec/last-program.h"
#include "workspace/exec/program.h"
#include "workspace/launch/picking.h"

static GPtrArray *words_new(void)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, NULL);
    return words;
}

/* Takes `word`. */
static void words_add(GPtrArray *words, char *word)
{
    g_ptr_array_insert(words, (int)words->len - 1, word);
}

static void words_clear(GPtrArray *words)
{
    g_ptr_array_remove_range(words, 0, words->len - 1);
}

static WholeProgram *program_new(const Workspace *workspace)
{
    WholeProgram *program = g_new(WholeProgram, 1);
    *program = (WholeProgram){words_new(), words_new(), words_new(), words_new(),
                              .calls = g_hash_table_new(NULL, NULL)};
    const char *sources = lesson_folder(workspace);
    g_autofree char *headers = sources != NULL ? g_build_filename(sources, "include", NULL) : NULL;
    if (headers != NULL && g_file_test(headers, G_FILE_TEST_IS_DIR))
        words_add(program->flags, g_strconcat("-I", headers, NULL));
    return program;
}

void program_forget_run(WholeProgram *program)
{
    g_clear_pointer(&program->execution, execution_free);
    g_hash_table_remove_all(program->calls);
}

void whole_program_free(WholeProgram *program)
{
    program_forget_run(program);
    g_hash_table_unref(program->calls);
    g_ptr_array_unref(program->files);
    g_ptr_array_unref(program->flags);
    g_ptr_array_unref(program->libraries);
    g_ptr_array_unref(program->arguments);
    g_clear_pointer(&program->input, expr_free);
    g_free(program);
}

LastProgram *last_program_new(void)
{
    return g_new0(LastProgram, 1);
}

void last_program_free(LastProgram *last)
{
    g_clear_pointer(&last->program, whole_program_free);
    g_free(last);
}

static char **main_file(const WholeProgram *program)
{
    return (char **)(program->libraries->len > 1 ? program->libraries : program->files)->pdata;
}

const char *program_main_file(const WholeProgram *program)
{
    return *main_file(program);
}

const char *current_program_file(const Workspace *workspace)
{
    return workspace->last_program->program != NULL && current_path(workspace) == NULL
               ? program_main_file(workspace->last_program->program)
               : NULL;
}

/* Takes `program`. */
static void make_current(Workspace *workspace, WholeProgram *program)
{
    if (workspace->last_program->program != program)
        g_clear_pointer(&workspace->last_program->program, whole_program_free);
    workspace->last_program->program = program;
    set_current_path(workspace, NULL);
}

/* The caller frees it. */
static char *locate(const Workspace *workspace, const char *folder, const char *name)
{
    g_autofree char *path = resolve_path(folder, name);
    static const char *const inner[] = {"", "include"};
    for (gsize i = 0; i < G_N_ELEMENTS(inner) && lesson_folder(workspace) != NULL; i++) {
        g_autofree char *in_lesson =
            g_build_filename(lesson_folder(workspace), inner[i], name, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(in_lesson, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&in_lesson);
    }
    return g_steal_pointer(&path);
}

gboolean show_program_source(Workspace *workspace, const char *name, const char *folder)
{
    const char *current = current_program_file(workspace);
    if (name == NULL ? current == NULL : workspace->last_program->program == NULL)
        return FALSE;
    g_autofree char *path = name != NULL ? locate(workspace, folder, name) : g_strdup(current);
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *text = textfile_read(path, LARGEST_SOURCE, NULL);
    if (text != NULL)
        emit_source(workspace->sink, &(SourceEvent){file, text});
    return text != NULL;
}

static gboolean at_part_end(const Scanner *scanner)
{
    return scanner->token.kind == LEX_END || scanner_at(scanner, "<");
}

static gboolean read_arguments(WholeProgram *program, Scanner *scanner, GError **error)
{
    while (!at_part_end(scanner)) {
        char *word = parse_word(scanner, "an argument", error);
        if (word == NULL)
            return FALSE;
        words_add(program->arguments, word);
    }
    return TRUE;
}

static gboolean read_input(WholeProgram *program, Scanner *scanner, GError **error)
{
    if (scanner->token.kind == LEX_END)
        return parse_fail(scanner, "numbers and arrays to read, as in < n, a", error);
    program->input = parse_list(scanner, NULL, error);
    return program->input != NULL;
}

WholeProgram *program_from_choice(const Workspace *workspace, const ProgramChoice *choice,
                                  GError **error)
{
    g_autoptr(WholeProgram) program = program_new(workspace);
    words_add(choice->host != NULL ? program->libraries : program->files, g_strdup(choice->path));
    if (choice->host != NULL) {
        g_autofree char *name = g_path_get_basename(choice->path);
        const char *dot = strrchr(name, '.');
        words_add(program->files, g_build_filename(lesson_folder(workspace), choice->host, NULL));
        words_add(program->arguments,
                  g_strdup_printf("lib%.*s.so", dot != NULL ? (int)(dot - name) : 0, name));
    }
    Scanner scanner = scanner_start(choice->arguments != NULL ? choice->arguments : "",
                                    choice->arguments_place, FALSE);
    if (!read_arguments(program, &scanner, error) || !parse_end(&scanner, error))
        return NULL;
    if (choice->input == NULL)
        return g_steal_pointer(&program);
    /* Check the input now, so that an error in it is not blamed on the program later. */
    scanner = scanner_start(choice->input, choice->input_place, FALSE);
    g_autofree char *text = read_input(program, &scanner, error)
                                ? format_input(workspace->scope, program->input, error)
                                : NULL;
    return text != NULL ? g_steal_pointer(&program) : NULL;
}

gboolean workspace_choose_program(Workspace *workspace, const ProgramChoice *choice, GError **error)
{
    WholeProgram *program = program_from_choice(workspace, choice, error);
    if (program != NULL)
        make_current(workspace, program);
    return program != NULL;
}

static void words_add_all(GPtrArray *words, const char *const *more)
{
    for (; more != NULL && *more != NULL; more++)
        words_add(words, g_strdup(*more));
}

gboolean workspace_adopt_program(Workspace *workspace, const StoppedProgram *stopped,
                                 GError **error)
{
    WholeProgram *program = program_new(workspace);
    words_add_all(program->files, stopped->files);
    words_add_all(program->flags, stopped->flags);
    words_add_all(program->libraries, stopped->libraries);
    words_add_all(program->arguments, stopped->arguments);
    program->runs_here = TRUE;
    program->n_devices = stopped->n_devices;
    program->execution = stopped->execution;
    make_current(workspace, program);
    list_program(workspace, program_main_file(program), program->execution->history);
    return pick_likeliest(workspace, error);
}

gboolean workspace_swap_program(Workspace *workspace, const char *path)
{
    if (current_program_file(workspace) == NULL)
        return FALSE;
    char **file = main_file(workspace->last_program->program), *old = *file;
    *file = g_strdup(path);
    g_free(old);
    return TRUE;
}

/* A flag of nvcc's, whose value may be the next word. */
static gboolean read_flag(WholeProgram *program, Scanner *scanner, const char *flag,
                          const char *folder, GError **error)
{
    guint length = nvcc_flag_length((const char *[]){flag, "", NULL});
    if (length == 0)
        return fail(error, ERROR_INPUT,
                    "a program cannot be built with %s; its own arguments go after --", flag);
    g_autofree char *value = length > 1 ? parse_word(scanner, "the flag's value", error) : NULL;
    if (length > 1 && value == NULL)
        return FALSE;
    const char *joined, *name = nvcc_flag_for_path(flag, &joined);
    if (name != NULL) {
        g_autofree char *path = resolve_path(folder, value != NULL ? value : joined);
        words_add(program->flags, g_strconcat("-", name, name[1] != '\0' ? "=" : "", path, NULL));
        return TRUE;
    }
    words_add(program->flags, g_strdup(flag));
    if (value != NULL)
        words_add(program->flags, g_steal_pointer(&value));
    return TRUE;
}

/* exec: {file | flag | "--timeline" | "--profile" | "--library" file} ["--" {word}] ["<" list] */
static gboolean read_statement(const Workspace *workspace, WholeProgram *program,
                               const Invocation *call, gboolean *has_arguments, GError **error)
{
    Scanner scanner = scan_arguments(call);
    while (!at_part_end(&scanner) && !*has_arguments) {
        g_autofree char *word = parse_word(&scanner, "a file, as in exec \"main.cu\"", error);
        if (word == NULL)
            return FALSE;
        if (g_str_equal(word, "--")) {
            *has_arguments = TRUE;
        } else if (g_str_equal(word, "--timeline")) {
            program->timeline = TRUE;
        } else if (g_str_equal(word, "--profile")) {
            program->profile = TRUE;
        } else if (g_str_equal(word, "--library")) {
            g_autofree char *file = parse_word(&scanner, "the library's source file", error);
            if (file == NULL)
                return FALSE;
            words_add(program->libraries, locate(workspace, call->folder, file));
        } else if (word[0] != '-') {
            words_add(program->files, locate(workspace, call->folder, word));
        } else if (!read_flag(program, &scanner, word, call->folder, error)) {
            return FALSE;
        }
    }
    return read_arguments(program, &scanner, error) &&
           (!scanner_accept(&scanner, "<") || read_input(program, &scanner, error));
}

/* Makes the last program current again, with the arguments and input that `changes` has. */
static gboolean update_last_program(Workspace *workspace, WholeProgram *changes,
                                    gboolean has_arguments, GError **error)
{
    WholeProgram *program = workspace->last_program->program;
    g_autoptr(WholeProgram) plain = program_new(workspace);
    if (program == NULL || changes->flags->len > plain->flags->len || changes->libraries->len > 1)
        return fail(error, ERROR_INPUT, "name the program's file, as in exec \"main.cu\"");
    program->timeline = changes->timeline;
    program->profile = changes->profile;
    if (has_arguments)
        words_clear(program->arguments);
    for (guint i = 0; i + 1 < changes->arguments->len; i++)
        words_add(program->arguments, g_strdup(changes->arguments->pdata[i]));
    if (changes->input != NULL) {
        g_clear_pointer(&program->input, expr_free);
        program->input = g_steal_pointer(&changes->input);
    }
    make_current(workspace, program);
    return TRUE;
}

COMMAND(exec)
{
    Workspace *workspace = data;
    g_autoptr(WholeProgram) program = program_new(workspace);
    gboolean has_arguments = FALSE;
    if (!read_statement(workspace, program, call, &has_arguments, error))
        return FALSE;
    if (program->files->len > 1)
        make_current(workspace, g_steal_pointer(&program));
    else if (!update_last_program(workspace, program, has_arguments, error))
        return FALSE;
    /* A program changes nothing in the workspace, so a silent replay has no need to run it. */
    return workspace->sink == NULL || run_for_statement(workspace, error);
}
