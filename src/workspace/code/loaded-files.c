#include "workspace/code/loaded-files.h"

#include <string.h>

#include "base/paths.h"
#include "cxx/tokens.h"
#include "formats/datafile.h"
#include "workspace/code/kernels.h"

static void loaded_file_free(LoadedFile *loaded)
{
    g_strfreev(loaded->flags);
    g_clear_pointer(&loaded->module, device_module_unref);
    g_clear_pointer(&loaded->library, host_library_free);
    g_hash_table_unref(loaded->assigned);
    g_free(loaded);
}

struct LoadedFiles {
    GPtrArray *list;           /* LoadedFile, the newest last */
    const char *current;       /* see current_path */
    const char *lesson_folder; /* interned */
    GStrv data_files;
};

LoadedFiles *loaded_files_new(void)
{
    LoadedFiles *files = g_new0(LoadedFiles, 1);
    files->list = g_ptr_array_new_with_free_func((GDestroyNotify)loaded_file_free);
    return files;
}

void loaded_files_free(LoadedFiles *files)
{
    g_ptr_array_unref(files->list);
    g_strfreev(files->data_files);
    g_free(files);
}

const GPtrArray *loaded_files(const Workspace *workspace)
{
    return workspace->loaded_files->list;
}

const char *current_path(const Workspace *workspace)
{
    return workspace->loaded_files->current;
}

void set_current_path(Workspace *workspace, const char *path)
{
    workspace->loaded_files->current = path;
}

const char *lesson_folder(const Workspace *workspace)
{
    return workspace->loaded_files->lesson_folder;
}

void workspace_set_lesson_folder(Workspace *workspace, const char *folder)
{
    workspace->loaded_files->lesson_folder = g_intern_string(folder);
}

const char *const *data_files(const Workspace *workspace)
{
    return (const char *const *)workspace->loaded_files->data_files;
}

void workspace_set_data_files(Workspace *workspace, const char *const *paths)
{
    g_strfreev(workspace->loaded_files->data_files);
    workspace->loaded_files->data_files = g_strdupv((char **)paths);
}

LoadedFile *find_loaded_file(const Workspace *workspace, const char *path)
{
    for (guint i = 0; i < workspace->loaded_files->list->len; i++) {
        LoadedFile *loaded = workspace->loaded_files->list->pdata[i];
        if (g_strcmp0(loaded->path, path) == 0)
            return loaded;
    }
    return NULL;
}

LoadedFile *make_file_newest(Workspace *workspace, const char *path)
{
    LoadedFile *loaded = find_loaded_file(workspace, path);
    guint index;
    if (loaded != NULL && g_ptr_array_find(workspace->loaded_files->list, loaded, &index)) {
        g_ptr_array_steal_index(workspace->loaded_files->list, index);
    } else {
        loaded = g_new(LoadedFile, 1);
        *loaded = (LoadedFile){.path = g_intern_string(path),
                               .assigned = g_hash_table_new(g_str_hash, g_str_equal)};
    }
    g_ptr_array_add(workspace->loaded_files->list, loaded);
    return loaded;
}

static Array *find_storage(DeviceModule *module, const char *name)
{
    const GPtrArray *variables = device_module_variables(module);
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        if (g_str_equal(variable->name, name))
            return device_module_storage(module, variable);
    }
    return NULL;
}

void loaded_file_set_module(Workspace *workspace, LoadedFile *loaded, DeviceModule *module)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, loaded->assigned);
    for (gpointer name; g_hash_table_iter_next(&names, &name, NULL);) {
        Array *old = find_storage(loaded->module, name), *new = find_storage(module, name);
        if (old != NULL && new != NULL && old->bytes == new->bytes && old->type == new->type) {
            array_assign(new, old);
            continue;
        }
        if (new != NULL)
            sink_note(workspace->sink, "The type of %s has changed, so it needs a new `symbol`.",
                      (const char *)name);
        g_hash_table_iter_remove(&names);
    }
    g_clear_pointer(&loaded->library, host_library_free);
    g_clear_pointer(&loaded->module, device_module_unref);
    loaded->module = module;
    loaded->library = device_module_host_code(module);
}

static gboolean compile_file(Workspace *workspace, LoadedFile *loaded, GError **error)
{
    const char *const *flags = (const char *const *)loaded->flags;
    if (loaded->is_host) {
        HostLibrary *library = host_library_load(loaded->path, flags, workspace->sources, error);
        if (library == NULL)
            return FALSE;
        g_clear_pointer(&loaded->library, host_library_free);
        g_clear_pointer(&loaded->module, device_module_unref);
        loaded->library = library;
        return TRUE;
    }
    DeviceModule *module =
        device_module_load(workspace->device, loaded->path, NULL, flags, workspace->sources, error);
    if (module == NULL)
        return FALSE;
    loaded_file_set_module(workspace, loaded, module);
    const GPtrArray *warnings = device_module_warnings(module);
    for (guint i = 0; i < warnings->len; i++) {
        const CompilerWarning *warning = warnings->pdata[i];
        emit_warning(workspace->sink, &(ProblemEvent){warning->place, warning->message});
    }
    return TRUE;
}

static gboolean is_compiled(const LoadedFile *loaded)
{
    return loaded->module != NULL || loaded->library != NULL;
}

static gboolean recompile_if_changed(Workspace *workspace, LoadedFile *loaded, GError **error)
{
    gboolean stale =
        !loaded->is_typed &&
        (!is_compiled(loaded) || (loaded->is_host ? host_library_is_stale(loaded->library)
                                                  : device_module_is_stale(loaded->module)));
    return !stale || compile_file(workspace, loaded, error);
}

/* For a file that does not compile, we can only search its text for the name. */
static gboolean may_define(const Workspace *workspace, const LoadedFile *loaded, const char *name)
{
    g_autofree char *text = source_store_text(workspace->sources, loaded->path);
    g_autofree char *base = g_strndup(name, strcspn(name, "< "));
    const char *colon = strrchr(base, ':');
    const char *cursor = text != NULL ? text : "";
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;)
        if (cxx_token_is(token, colon != NULL ? colon + 1 : base))
            return TRUE;
    return FALSE;
}

/* The files that have the name are tried first. An error in another file is reported only if no
 * file has the name. */
LoadedFile *find_compiled_file(Workspace *workspace, gboolean is_host,
                               gboolean (*has)(const LoadedFile *loaded, const char *name),
                               const char *name, GError **error)
{
    g_autoptr(GError) first = NULL;
    for (int round = 0; round < 2; round++) {
        for (guint i = workspace->loaded_files->list->len; i-- > 0;) {
            LoadedFile *loaded = workspace->loaded_files->list->pdata[i];
            if (loaded->is_host != is_host ||
                (round == 0 &&
                 !(is_compiled(loaded) ? has(loaded, name) : may_define(workspace, loaded, name))))
                continue;
            g_autoptr(GError) cause = NULL;
            if (recompile_if_changed(workspace, loaded, &cause)) {
                if (has(loaded, name))
                    return loaded;
            } else if (round == 0 || g_error_matches(cause, CUDALEARN_ERROR, ERROR_INTERRUPTED)) {
                g_propagate_error(error, g_steal_pointer(&cause));
                return NULL;
            } else if (first == NULL) {
                first = g_steal_pointer(&cause);
            }
        }
    }
    if (first != NULL)
        g_propagate_error(error, g_steal_pointer(&first));
    return NULL;
}

gboolean name_matches(const char *full, const char *name)
{
    if (!g_str_has_suffix(full, name))
        return FALSE;
    gsize start = strlen(full) - strlen(name);
    return start == 0 || full[start - 1] == ':';
}

gboolean workspace_load(Workspace *workspace, const char *path, const char *const *flags,
                        GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "%s is not a plain file"
                                                          : "there is no file %s",
                    path);
    if (is_datafile_name(path) && !path_has_ending(path, ".txt"))
        return fail(error, ERROR_INPUT,
                    "`load` takes source files; read data as in `float a[] = file(\"%s\")`", path);
    /* The learner may have a real file with the same name as the file of typed code. */
    LoadedFile *loaded =
        make_file_newest(workspace, g_str_equal(path, TYPED_FILE) ? "./" TYPED_FILE : path);
    loaded->is_host = is_host_source(path, flags);
    g_strfreev(loaded->flags);
    loaded->flags = g_strdupv((char **)flags);
    if (!loaded->is_host)
        workspace->loaded_files->current = loaded->path;
    if (compile_file(workspace, loaded, error))
        return TRUE;
    error_attach_sources(error, workspace->sources);
    /* The earlier build had other flags or other text, so it must not be used. */
    g_clear_pointer(&loaded->module, device_module_unref);
    g_clear_pointer(&loaded->library, host_library_free);
    g_hash_table_remove_all(loaded->assigned);
    return FALSE;
}

/* -I dir and -D NAME become one word each, and the folder is relative to the script's folder. */
static char *read_flag(Scanner *scanner, const char *folder, GError **error)
{
    if (!scanner_at_any(scanner, "- --")) {
        parse_fail(scanner, "a flag such as -DTILE=16 or -Idir", error);
        return NULL;
    }
    g_autofree char *flag = parse_word(scanner, "a flag", error);
    if (flag == NULL || strchr("IDU", flag[1]) == NULL || flag[1] == '\0')
        return g_steal_pointer(&flag);
    g_autofree char *value =
        flag[2] != '\0' ? g_strdup(flag + 2) : parse_word(scanner, "the flag's value", error);
    if (value == NULL)
        return NULL;
    g_autofree char *resolved = flag[1] == 'I' ? resolve_path(folder, value) : g_strdup(value);
    return g_strdup_printf("-%c%s", flag[1], resolved);
}

static void announce(Workspace *workspace, const LoadedFile *loaded)
{
    if (!loaded->is_host) {
        list_kernels(workspace, loaded);
        return;
    }
    g_autofree char *names = g_strjoinv(", ", (char **)host_library_functions(loaded->library));
    sink_note(workspace->sink, "Host functions: %s", *names != '\0' ? names : "none");
}

COMMAND(load)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_autofree char *word = parse_word(&scanner, "a file, as in load \"add.cu\"", error);
    if (word == NULL)
        return FALSE;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    while (scanner.token.kind != LEX_END) {
        char *flag = read_flag(&scanner, call->folder, error);
        if (flag == NULL)
            return FALSE;
        g_ptr_array_add(flags, flag);
    }
    g_ptr_array_add(flags, NULL);
    g_autofree char *path = resolve_path(call->folder, word);
    if (!workspace_load(workspace, path, (const char *const *)flags->pdata, error))
        return FALSE;
    if (is_typed_in(call->place))
        announce(workspace,
                 workspace->loaded_files->list->pdata[workspace->loaded_files->list->len - 1]);
    return TRUE;
}

const char *current_file_on_disk(const Workspace *workspace)
{
    return g_strcmp0(workspace->loaded_files->current, TYPED_FILE) != 0
               ? workspace->loaded_files->current
               : NULL;
}
