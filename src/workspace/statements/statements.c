/* Runs text one statement at a time, and passes each statement to its handler. */
#include <string.h>

#include "base/busy.h"
#include "base/interrupt.h"
#include "base/suggest.h"
#include "compile/reference.h"
#include "formats/textfile.h"
#include "lang/statement.h"
#include "workspace/code/names.h"
#include "workspace/code/typed-code.h"
#include "workspace/data/declare.h"
#include "workspace/data/show.h"
#include "workspace/debugging/stepper.h"
#include "workspace/launch/launching.h"
#include "workspace/launch/picking.h"

static gboolean has_name(Workspace *workspace, Completion kinds, const char *name)
{
    g_autoptr(GPtrArray) names = defined_names(workspace, kinds);
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static gboolean is_known_value(const Workspace *workspace, const char *name)
{
    g_autoptr(Expr) expr = expr_new(EXPR_NAME, (Place){0});
    expr->name = g_strdup(name);
    Scalar value;
    return scope_find(workspace->scope, name) != NULL ||
           evaluate(workspace->scope, expr, &value, NULL);
}

/* `rest` is just after the statement's first word. */
static gboolean fail_for_word(Workspace *workspace, const char *word, Scanner rest, GError **error)
{
    static const char *const starters[] = {
        "char",          "short",      "int",       "unsigned",      "half",
        "float",         "double",     "bool",      "__nv_bfloat16", "__nv_fp8_e4m3",
        "__nv_fp8_e5m2", "__global__", "__device__"};
    static const char *const python_names[][2] = {{"bfloat16 bf16", "__nv_bfloat16"},
                                                  {"fp8 e4m3 float8_e4m3fn", "__nv_fp8_e4m3"},
                                                  {"e5m2 float8_e5m2", "__nv_fp8_e5m2"},
                                                  {"float16 fp16", "half"},
                                                  {"float32 fp32", "float"},
                                                  {"float64", "double"},
                                                  {"int8", "int8_t"},
                                                  {"int32", "int"},
                                                  {"int64", "int64_t"}};
    gboolean before_name = rest.token.kind == LEX_NAME;
    Scanner first = scanner_start(word, (Place){0}, FALSE);
    for (gsize i = 0; before_name && i < G_N_ELEMENTS(python_names); i++)
        if (scanner_at_any(&first, python_names[i][0]))
            return fail(error, ERROR_INPUT, "there is no type `%s`; CUDA calls it `%s`", word,
                        python_names[i][1]);
    g_autoptr(GPtrArray) names =
        defined_names(workspace, COMPLETE_COMMANDS | COMPLETE_ARRAYS | COMPLETE_NUMBERS);
    for (gsize i = 0; before_name && i < G_N_ELEMENTS(starters); i++)
        g_ptr_array_add(names, g_strdup(starters[i]));
    g_autofree char *hint = suggest(word, names);
    return fail(error, ERROR_INPUT, "there is no command `%s`%s", word,
                *hint != '\0' ? hint : "; `help` lists them");
}

/* A statement that is only an expression shows its value. Most statements that get here are typing
 * mistakes. */
static COMMAND(expression)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_autofree char *word = scanner_text(&scanner);
    gboolean unknown = scanner.token.kind == LEX_NAME && !is_known_value(workspace, word) &&
                       !has_name(workspace, COMPLETE_SYMBOLS, word);
    if (unknown && has_name(workspace, COMPLETE_KERNELS, word))
        return fail(error, ERROR_INPUT,
                    "`%s` is a kernel; launch it as %s<<<grid, block>>>(arguments)", word, word);
    if (unknown && has_name(workspace, COMPLETE_CALLABLE, word))
        return fail(error, ERROR_INPUT, "`%s` is a host function; `call %s(arguments)` runs it",
                    word, word);
    if (unknown && has_name(workspace, COMPLETE_FUNCTIONS, word))
        return fail(error, ERROR_INPUT,
                    "`%s` is a host function; `reference %s(arguments)` compares launches with it",
                    word, word);
    if (unknown && scanner_at_any(&scanner, "while if printf"))
        return fail(error, ERROR_INPUT,
                    "`%s` can be used only inside a kernel or a program; to fill an array here, "
                    "see `help declare`",
                    word);
    if (unknown && g_str_has_prefix(word, "cuda"))
        return fail(error, ERROR_INPUT,
                    "`%s` is host code, which is not run here; `help declare` shows how to make "
                    "and fill arrays",
                    word);
    scanner_advance(&scanner);
    if (unknown && !scanner_at_any(&scanner, "( [ :: + * / % < > == ."))
        return fail_for_word(workspace, word, scanner, error);
    g_autoptr(Expr) expr = parse_whole_expression(call->text, call->place, error);
    return expr != NULL && show_expression(workspace, expr, call->text, error);
}

/* The command that `word` names in the current mode, or NULL. */
static const Command *find_command(const Workspace *workspace, const char *word)
{
    const Command *command =
        stepper_is_open(workspace) ? command_table_find(workspace->stepping_commands, word) : NULL;
    return command != NULL ? command : command_table_find(workspace->commands, word);
}

static gboolean run_other(Workspace *workspace, const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call);
    g_autofree char *word = scanner_text(&scanner);
    scanner_advance(&scanner);
    const Command *command = find_command(
        workspace, g_str_equal(word, "?") ? "help" : stepper_full_word(workspace, word, scanner));
    if ((command == NULL || command->run == NULL) && declares_named_type(workspace, call))
        return run_declaration(workspace, call, error);
    if (command == NULL || command->run == NULL || scanner_at(&scanner, "["))
        return run_with_pick(
            workspace,
            &(Command){.run = command_expression, .looks = LOOKS_AT_VALUES, .data = workspace},
            call, error);
    if (command->bare && scanner.token.kind != LEX_END)
        return fail_at(error, ERROR_INPUT, scanner.token.place, "`%s` takes no arguments", word);
    Command chosen = *command;
    if (command == command_table_find(workspace->stepping_commands, command->help.name))
        chosen.looks = LOOKS_AT_STEP;
    return run_with_pick(workspace, &chosen,
                         &(Invocation){scanner.token.text, scanner.token.place, call->folder},
                         error);
}

static gboolean run_statement(Workspace *workspace, const Statement *statement, const char *folder,
                              GError **error)
{
    static gboolean (*const runners[])(Workspace *, const Invocation *, GError **) = {
        [STATEMENT_CODE] = run_code,
        [STATEMENT_LAUNCH] = run_launches,
        [STATEMENT_DECLARATION] = run_declaration,
        [STATEMENT_ASSIGNMENT] = run_assignment,
        [STATEMENT_OTHER] = run_other,
    };
    if (statement->unfinished)
        return fail(error, ERROR_INPUT,
                    "this statement never ends: a bracket or a comment is still open");
    BUSY busy = busy_begin_group();
    return interrupt_check(error) &&
           runners[statement->kind](
               workspace, &(Invocation){statement->text, statement->place, folder}, error);
}

static Place remember_typed(Workspace *workspace, const char *text)
{
    enum { MOST_KEPT_BYTES = 1 << 16 };
    GString *typed = workspace->typed;
    gsize lines = (gsize)workspace->typed_lines;
    /* In a long session, earlier lines are replaced by empty ones, which keeps the line numbers. */
    if (typed->len > lines + MOST_KEPT_BYTES)
        memset(g_string_truncate(typed, lines)->str, '\n', lines);
    Place origin = {g_intern_static_string(PROMPT_FILE), workspace->typed_lines + 1, 1};
    gsize start = typed->len;
    g_string_append_printf(typed, g_str_has_suffix(text, "\n") ? "%s" : "%s\n", text);
    for (const char *at = typed->str + start; (at = strchr(at, '\n')) != NULL; at++)
        workspace->typed_lines++;
    source_store_add(workspace->sources, origin.file, workspace->typed->str);
    return origin;
}

static gboolean run_text(Workspace *workspace, const char *text, Place origin, const char *folder,
                         Listener *ended, gpointer data, GError **error)
{
    Scanner scanner =
        scanner_start(text, origin.file != NULL ? origin : remember_typed(workspace, text), TRUE);
    for (;;) {
        g_autoptr(Statement) statement = statement_next(&scanner);
        if (statement == NULL)
            return TRUE;
        GError *failure = NULL;
        gboolean ran = run_statement(workspace, statement, folder, &failure);
        if (origin.file == NULL && workspace->listener != NULL)
            workspace->listener(workspace->listener_data, statement, failure);
        if (ended != NULL)
            ended(data, statement, failure);
        if (!ran) {
            g_propagate_error(error, failure);
            error_locate(error, (Place){statement->place.file, statement->place.line, 0});
            error_attach_sources(error, workspace->sources);
            return FALSE;
        }
    }
}

gboolean workspace_run(Workspace *workspace, const char *text, Place origin, const char *folder,
                       GError **error)
{
    return run_text(workspace, text, origin, folder, NULL, NULL, error);
}

gboolean workspace_run_typed(Workspace *workspace, const char *text, Listener *ended, gpointer data,
                             GError **error)
{
    return run_text(workspace, text, (Place){0}, NULL, ended, data, error);
}

/* cc can compile a script's reference while NVRTC compiles its kernels. */
static HostPrecompile *start_on_reference(const char *script, const char *folder)
{
    g_autoptr(GRegex) load = g_regex_new("(?:^|;) *load +\"([^\"\n]+\\.c)\"(?! +-)",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(load, script, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *path = resolve_path(folder, name);
    return host_precompile_start(path);
}

gboolean workspace_run_file(Workspace *workspace, const char *path, Listener *ended, gpointer data,
                            GError **error)
{
    gboolean piped = g_str_equal(path, "-");
    g_autofree char *text = textfile_read(piped ? NULL : path, LARGEST_SOURCE, error);
    if (text == NULL)
        return FALSE;
    g_autofree char *folder = g_path_get_dirname(path);
    Place origin = {g_intern_string(piped ? "<stdin>" : path), 1, 1};
    source_store_add(workspace->sources, origin.file, text);
    G_GNUC_UNUSED g_autoptr(HostPrecompile) head_start = start_on_reference(text, folder);
    return run_text(workspace, text, origin, folder, ended, data, error);
}

gboolean workspace_is_unfinished(const char *text)
{
    Scanner scanner = scanner_start(text, (Place){0}, TRUE);
    for (;;) {
        g_autoptr(Statement) statement = statement_next(&scanner);
        if (statement == NULL || statement->unfinished)
            return statement != NULL;
    }
}
