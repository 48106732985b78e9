#include "workspace/code/kernels.h"

#include <string.h>

#include "base/suggest.h"
#include "cxx/source.h"
#include "formats/textfile.h"
#include "workspace/code/instances.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/names.h"
#include "workspace/values/arguments.h"

static const char *find_template(const LoadedFile *loaded, const char *name)
{
    g_autofree char *base = g_strstrip(g_strndup(name, strcspn(name, "<")));
    for (const char *const *each = device_module_templates(loaded->module); *each != NULL; each++)
        if (name_matches(*each, base))
            return *each;
    return NULL;
}

/* The kernels with exactly that name. If there are none, those that have it inside a namespace. */
static GPtrArray *kernels_named(const LoadedFile *loaded, const char *name)
{
    const GPtrArray *kernels = device_module_kernels(loaded->module);
    GPtrArray *found = g_ptr_array_new();
    for (int round = 0; round < 2 && found->len == 0; round++) {
        for (guint i = 0; i < kernels->len; i++) {
            const char *full = ((const KernelSignature *)kernels->pdata[i])->name;
            if (round == 0 ? g_str_equal(full, name) : name_matches(full, name))
                g_ptr_array_add(found, kernels->pdata[i]);
        }
    }
    return found;
}

static gboolean has_kernel(const LoadedFile *loaded, const char *name)
{
    g_autoptr(GPtrArray) kernels = kernels_named(loaded, name);
    return kernels->len > 0 || find_template(loaded, name) != NULL;
}

/* Where the current file defines `name` as a host function, as happens when __global__ is misspelt.
 * Its line is 0 if there is no such place. */
static Place find_unmarked(const Workspace *workspace, const char *name)
{
    const LoadedFile *loaded = find_loaded_file(workspace, current_path(workspace));
    return loaded != NULL && loaded->module != NULL
               ? cxx_find_unmarked_kernel(device_module_source(loaded->module), name)
               : (Place){0};
}

static void fail_to_find(Workspace *workspace, const LaunchSyntax *launch, GError **error)
{
    g_autoptr(GPtrArray) names = defined_names(workspace, COMPLETE_KERNELS);
    g_autofree char *base = g_strndup(launch->kernel, strcspn(launch->kernel, "< "));
    g_autofree char *hint = suggest(base, names);
    Place unmarked = find_unmarked(workspace, base);
    if (g_ptr_array_find_with_equal_func(names, base, g_str_equal, NULL))
        fail_at(error, ERROR_INPUT, launch->place, "%s is not a template; launch it as %s<<<...>>>",
                base, base);
    else if (unmarked.line > 0)
        fail_at(
            error, ERROR_INPUT, unmarked,
            "`%s` is not a kernel; start it with __global__, which has two underscores at each end",
            base);
    else
        fail_at(error, ERROR_INPUT, launch->place, "there is no kernel `%s`%s", base,
                *hint != '\0'                     ? hint
                : names->len > 0                  ? "; `kernels` lists them"
                : current_path(workspace) != NULL ? "; the file has no __global__ function"
                                                  : "; `load` a .cu file first");
}

GPtrArray *find_kernel(Workspace *workspace, const LaunchSyntax *launch, LoadedFile **loaded,
                       GError **error)
{
    GError *broken = NULL;
    *loaded = find_compiled_file(workspace, FALSE, has_kernel, launch->kernel, &broken);
    if (*loaded == NULL) {
        if (broken != NULL)
            g_propagate_error(error, broken);
        else
            fail_to_find(workspace, launch, error);
        return NULL;
    }
    g_autoptr(GPtrArray) kernels = kernels_named(*loaded, launch->kernel);
    if (kernels->len == 0) {
        const KernelSignature *instance = instantiate_kernel(
            workspace->scope, *loaded, find_template(*loaded, launch->kernel), launch, error);
        if (instance == NULL)
            return NULL;
        g_ptr_array_add(kernels, (gpointer)instance);
    }
    const KernelSignature *first = kernels->pdata[0], *last = kernels->pdata[kernels->len - 1];
    if (!g_str_equal(first->name, last->name)) {
        fail_at(error, ERROR_INPUT, launch->place, "`%s` could be %s or %s", launch->kernel,
                first->name, last->name);
        return NULL;
    }
    return g_steal_pointer(&kernels);
}

static const char *keep(GPtrArray *texts, char *text)
{
    g_ptr_array_add(texts, text);
    return text;
}

static void add_entries(GArray *entries, GPtrArray *texts, const LoadedFile *loaded)
{
    g_autofree char *file = g_path_get_basename(loaded->path);
    const GPtrArray *kernels = device_module_kernels(loaded->module);
    for (guint i = 0; i < kernels->len; i++) {
        const KernelSignature *kernel = kernels->pdata[i];
        g_autofree char *home =
            g_path_get_basename(kernel->place.file != NULL ? kernel->place.file : file);
        Entry entry = {kernel->name, keep(texts, describe_kernel(kernel)),
                       keep(texts, g_strdup_printf("%s:%d", home, kernel->place.line))};
        g_array_append_val(entries, entry);
    }
    for (const char *const *name = device_module_templates(loaded->module); *name != NULL; name++) {
        Entry entry = {*name, keep(texts, g_strconcat(*name, "<...>", NULL)),
                       keep(texts, g_strconcat("a template in ", file, NULL))};
        g_array_append_val(entries, entry);
    }
}

void list_kernels(Workspace *workspace, const LoadedFile *only)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < loaded_files(workspace)->len; i++) {
        const LoadedFile *loaded = loaded_files(workspace)->pdata[i];
        if (loaded->module != NULL && (only == NULL || loaded == only))
            add_entries(entries, texts, loaded);
    }
    if (only != NULL && entries->len == 0)
        sink_note(workspace->sink, "%s has no kernel: none of its functions is __global__.",
                  only->path);
    else
        emit_kernels(workspace->sink, &(ListEvent){(const Entry *)entries->data, entries->len});
}

static gboolean has_nothing(const LoadedFile *loaded G_GNUC_UNUSED, const char *name G_GNUC_UNUSED)
{
    return FALSE;
}

COMMAND(kernels)
{
    /* A search for a name that no file has compiles every file that has changed. */
    GError *broken = NULL;
    find_compiled_file(data, FALSE, has_nothing, "", &broken);
    g_autoptr(GPtrArray) names = defined_names(data, COMPLETE_KERNELS);
    if (broken == NULL || names->len > 0)
        list_kernels(data, NULL);
    if (broken != NULL)
        g_propagate_error(error, broken);
    return broken == NULL;
}

static gboolean file_has_name(const LoadedFile *loaded, const char *name)
{
    g_autofree char *file = g_path_get_basename(loaded->path);
    return g_str_equal(name, loaded->path) || g_str_equal(name, file) ||
           (loaded->module != NULL && has_kernel(loaded, name)) ||
           (loaded->library != NULL &&
            g_strv_contains(host_library_functions(loaded->library), name));
}

gboolean show_loaded_source(Workspace *workspace, const char *name, GError **error)
{
    if (name == NULL)
        return fail(error, ERROR_INPUT, "no kernel is loaded yet");
    for (guint i = loaded_files(workspace)->len; i-- > 0;) {
        const LoadedFile *loaded = loaded_files(workspace)->pdata[i];
        if (!file_has_name(loaded, name))
            continue;
        g_autofree char *text = loaded->is_typed
                                    ? source_store_text(workspace->sources, loaded->path)
                                    : textfile_read(loaded->path, LARGEST_SOURCE, error);
        /* A lesson's example is stored in the cache, and that path is of no use to the learner. */
        g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "cudalearn", "/", NULL);
        g_autofree char *file = g_str_has_prefix(loaded->path, cache)
                                    ? g_path_get_basename(loaded->path)
                                    : g_strdup(loaded->path);
        if (text != NULL)
            emit_source(workspace->sink, &(SourceEvent){file, text});
        return text != NULL;
    }
    g_autoptr(GPtrArray) names = defined_names(workspace, COMPLETE_KERNELS | COMPLETE_FUNCTIONS);
    g_autofree char *hint = suggest(name, names);
    return fail(error, ERROR_INPUT, "no loaded kernel, function or file is called `%s`%s", name,
                hint);
}
