/* The `export` statement: what is exported, and where to. */
#include <string.h>

#include "formats/savefile.h"
#include "lang/constants.h"
#include "workspace/code/kernels.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/export/command.h"
#include "workspace/export/loops.h"
#include "workspace/export/source.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/next-launch.h"

/* The first line of each file. Its checksum shows whether the learner has changed the file. */
#define MARK "%s Exported by cudalearn, which overwrites it only while it is unchanged: "

enum { DIGEST_DIGITS = 12, LARGEST_EXPORT = 1 << 28 };

static Export export_start(Workspace *workspace, gboolean is_library, gboolean is_operator)
{
    return (Export){.workspace = workspace,
                    .scope = *workspace->scope,
                    .is_library = is_library || is_operator,
                    .is_operator = is_operator,
                    .strings = g_string_chunk_new(1 << 12),
                    .words = g_hash_table_new(NULL, NULL),
                    .reserved = g_hash_table_new(NULL, NULL),
                    .numbers = g_hash_table_new(NULL, NULL),
                    .declaring = g_hash_table_new(NULL, NULL),
                    .buffers = g_ptr_array_new_with_free_func(g_free),
                    .parameters = g_ptr_array_new(),
                    .kernels = g_string_new(NULL),
                    .reference = g_string_new(NULL),
                    .data = g_string_new(NULL),
                    .expected = g_string_new(NULL),
                    .upload = g_string_new(NULL),
                    .launches = g_string_new(NULL),
                    .download = g_string_new(NULL),
                    .report = g_string_new(NULL)};
}

static void export_clear(Export *export)
{
    GString *sections[] = {export->kernels, export->reference, export->data,     export->expected,
                           export->upload,  export->launches,  export->download, export->report};
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        g_string_free(sections[i], TRUE);
    g_ptr_array_unref(export->parameters);
    g_ptr_array_unref(export->buffers);
    g_hash_table_unref(export->declaring);
    g_hash_table_unref(export->numbers);
    g_hash_table_unref(export->reserved);
    g_hash_table_unref(export->words);
    g_string_chunk_free(export->strings);
    g_clear_error(&export->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Export, export_clear)

static gboolean resolve_members(Workspace *workspace, GArray *members, GError **error)
{
    const GPtrArray *launches = next_launches(workspace);
    for (guint i = 0; i < launches->len; i++) {
        ResolvedLaunch member = {launches->pdata[i]};
        LoadedFile *loaded;
        g_autoptr(GPtrArray) overloads = find_kernel(workspace, member.syntax, &loaded, error);
        g_autoptr(PreparedLaunch) prepared =
            overloads != NULL
                ? prepare_launch(workspace, member.syntax, next_launch_overrides(workspace), error)
                : NULL;
        if (prepared == NULL)
            return FALSE;
        member.kernel = prepared->kernel;
        member.loaded = loaded;
        member.overloaded = overloads->len > 1;
        g_array_append_val(members, member);
    }
    return TRUE;
}

/* A local variable must not hide what the function itself names: a kernel, a type or a variable of
 * the device's, or one of their namespaces. */
static void reserve_names(Export *export, const ResolvedLaunch *member)
{
    list_words(member->kernel->name, export->reserved, NULL);
    for (guint i = 0; i < member->kernel->n_parameters; i++)
        list_words(member->kernel->parameters[i].type->name, export->reserved, NULL);
    const GPtrArray *variables = device_module_variables(member->loaded->module);
    for (guint i = 0; i < variables->len; i++) {
        list_words(((const ModuleVariable *)variables->pdata[i])->name, export->reserved, NULL);
        list_words(((const ModuleVariable *)variables->pdata[i])->type->name, export->reserved,
                   NULL);
    }
}

/* Adds each file once to `files`, its text to the kernels, and its other flags to `flags`. */
static gboolean gather_sources(Export *export, const GArray *members, GPtrArray *files,
                               GString *flags, GError **error)
{
    g_autoptr(GHashTable) pasted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < members->len; i++) {
        const ResolvedLaunch *member = &g_array_index(members, ResolvedLaunch, i);
        const LoadedFile *loaded = member->loaded;
        reserve_names(export, member);
        if (member->kernel->calls_runtime && strstr(flags->str, " -rdc=true") == NULL)
            g_string_append(flags, " -rdc=true");
        if (g_ptr_array_find(files, loaded, NULL))
            continue;
        g_ptr_array_add(files, (gpointer)loaded);
        g_autofree char *typed =
            loaded->is_typed ? source_store_text(export->workspace->sources, loaded->path) : NULL;
        if (!paste_kernels(export->kernels, loaded->path, typed, loaded->flags, export->is_operator,
                           pasted, error))
            return FALSE;
        if (!export->is_operator && device_module_uses_pytorch(loaded->module))
            g_string_append(flags, " --expt-relaxed-constexpr");
        for (char **flag = loaded->flags; flag != NULL && *flag != NULL; flag++)
            if (strchr("DUI", (*flag)[1]) == NULL)
                g_string_append_printf(flags, " %s", *flag);
    }
    list_words(export->kernels->str, export->words, export->reserved);
    const GPtrArray *variables = export->scope.variables;
    for (guint i = 0; i < variables->len; i++)
        g_hash_table_add(export->words, (gpointer)((const Variable *)variables->pdata[i])->name);
    return TRUE;
}

/* Fills the sections. `flags` gets those that nvcc needs, and *note what the learner should know.
 */
static gboolean translate(Export *export, GString *flags, const char **note, GError **error)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(ResolvedLaunch));
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    if (!resolve_members(export->workspace, members, error) ||
        !gather_sources(export, members, files, flags, error))
        return FALSE;
    g_autoptr(CxxSource) source = cxx_source_of_text(export->kernels->str);
    g_autoptr(Scope) constants = constants_of_source(source);
    g_autoptr(GHashTable) types = cxx_named_types(source);
    export->scope.outer = constants;
    export->types = types;
    for (guint i = 0; i < constants->variables->len; i++)
        export_reserve(export, ((const Variable *)constants->variables->pdata[i])->name);
    static const char *const counters[] = {"i", "row", "col", "plane"};
    for (gsize i = 0; i < G_N_ELEMENTS(counters); i++)
        export_reserve(export, counters[i]);
    if (export->is_operator)
        export->stream = export_local(export, "", "stream");

    for (guint i = 0; i < files->len; i++)
        export_symbols(export, files->pdata[i]);
    export_members(export, members);
    if (!export->is_operator) {
        export_checked(export, export->launches, "cudaDeviceSynchronize()");
        if (export->is_library)
            export_line(export->report, "return 0;");
        else
            *note = export_comparison(export);
        export_download(export);
    }
    export->scope.outer = NULL;
    export->types = NULL;
    if (export->error == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&export->error));
    return FALSE;
}

/* `text` under its first line. The caller frees it. */
static char *marked(const char *path, const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf(MARK "%.*s\n%s", g_str_has_suffix(path, ".py") ? "#" : "//",
                           DIGEST_DIGITS, digest, text);
}

static gboolean is_untouched_export(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    gsize length = file != NULL ? g_mapped_file_get_length(file) : 0;
    if (length == 0 || length > LARGEST_EXPORT)
        return FALSE;
    g_autofree char *text = g_strndup(g_mapped_file_get_contents(file), length);
    const char *rest = strchr(text, '\n');
    g_autofree char *again = marked(path, rest != NULL ? rest + 1 : "");
    return strlen(text) == length && g_str_equal(text, again);
}

static gboolean check_free(const Workspace *workspace, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return TRUE;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    for (guint i = 0; i < loaded_files(workspace)->len; i++) {
        const LoadedFile *loaded = loaded_files(workspace)->pdata[i];
        g_autofree char *loaded_path = g_canonicalize_filename(loaded->path, NULL);
        if (!loaded->is_typed && g_str_equal(loaded_path, absolute))
            return fail(error, ERROR_INPUT, "%s is a file that you loaded; export to another name",
                        path);
    }
    return is_untouched_export(path) ||
           fail(error, ERROR_INPUT,
                "%s exists, and may hold your own work; export to another name, or delete it first",
                path);
}

/* Takes `text`. */
static gboolean write_marked(const char *path, char *text, GError **error)
{
    g_autofree char *whole = marked(path, text);
    g_free(text);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_INPUT, "cannot write %s: there is no folder %s", path, folder);
    return savefile_write(path, whole, strlen(whole), error);
}

static gboolean write_program(Export *export, const char *path, const char *flags, GError **error)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *escaped = g_strescape(base, NULL);
    g_autofree char *name =
        g_regex_match_simple("^[\\w.-]+$", base, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)
            ? g_strdup(base)
            : g_shell_quote(escaped);
    if (!write_marked(path, export_program_text(export, name, flags), error))
        return FALSE;
    sink_note(export->workspace->sink,
              "Wrote %s. `exec` runs it here, and nvcc builds it anywhere.", path);
    return TRUE;
}

static gboolean write_library(Export *export, const char *stem, const char *flags, GError **error)
{
    g_autofree char *name = g_path_get_basename(stem);
    if (!write_marked(export_text(export, "%s.h", stem), export_header_text(export, name), error) ||
        !write_marked(export_text(export, "%s.cu", stem), export_library_text(export, name, flags),
                      error))
        return FALSE;
    sink_note(export->workspace->sink,
              "Wrote %s.cu, which says how to build it, and %s.h, which declares %s_run.", stem,
              stem, name);
    return TRUE;
}

static gboolean write_operator(Export *export, const char *stem, const char *flags, GError **error)
{
    g_autofree char *name = g_path_get_basename(stem);
    const char *call;
    if (!write_marked(export_text(export, "%s.py", stem),
                      export_operator_text(export, name, flags, &call), error))
        return FALSE;
    sink_note(export->workspace->sink,
              "Wrote %s.py. In Python, `import %s` builds the operator, and `%s` runs it.", stem,
              name, call);
    return TRUE;
}

static gboolean check_target(Export *export, const char *path, GError **error)
{
    if (!export->is_library)
        return g_str_has_suffix(path, ".cu")
                   ? check_free(export->workspace, path, error)
                   : fail(error, ERROR_INPUT,
                          "nvcc needs a name that ends in .cu, as in export \"main.cu\"");
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_suffix(path, "/") ||
        !g_regex_match_simple("^[A-Za-z_]\\w*$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return fail(
            error, ERROR_INPUT,
            export->is_operator
                ? "an operator's name is also its name in Python, so it has only letters, digits "
                  "and _, as in export torch blur"
                : "a library's name starts the names of its functions, so it has only letters, "
                  "digits and _, as in export library blur");
    if (export->is_operator)
        return check_free(export->workspace, export_text(export, "%s.py", path), error);
    return check_free(export->workspace, export_text(export, "%s.cu", path), error) &&
           check_free(export->workspace, export_text(export, "%s.h", path), error);
}

COMMAND(export)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call), second = scanner;
    scanner_advance(&second);
    gboolean is_library = !scanner_at(&second, ".") && scanner_accept(&scanner, "library");
    gboolean is_operator =
        !is_library && !scanner_at(&second, ".") && scanner_accept(&scanner, "torch");
    g_autofree char *word = parse_word(&scanner,
                                       is_operator  ? "a name, as in export torch blur"
                                       : is_library ? "a name, as in export library blur"
                                                    : "a file, as in export \"main.cu\"",
                                       error);
    if (word == NULL || !parse_end(&scanner, error))
        return FALSE;
    g_autofree char *path = resolve_path(call->folder, word);
    g_auto(Export) export = export_start(workspace, is_library, is_operator);
    if (!check_target(&export, path, error) || !require_next_launch(workspace, "export", error))
        return FALSE;

    g_autoptr(GString) flags = g_string_new(NULL);
    const char *note = NULL;
    const LaunchResult *last = result_to_undo(workspace);
    if (last != NULL)
        launch_result_rewind(last);
    gboolean translated = translate(&export, flags, &note, error);
    if (last != NULL)
        launch_result_redo(last);
    if (!translated || !(is_operator  ? write_operator
                         : is_library ? write_library
                                      : write_program)(&export, path, flags->str, error))
        return FALSE;
    if (note != NULL)
        sink_note(workspace->sink, "%s", note);
    return TRUE;
}
