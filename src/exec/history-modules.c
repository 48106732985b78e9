/* The device code of a history, with the files under the names that the learner gave them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "compile/reference.h"
#include "compile/unit.h"
#include "device/program-module.h"
#include "exec/history-host-code.h"
#include "exec/history-private.h"
#include "runtime/fatbin.h"

/* The learner's name for the file at `path`; NULL if it is none of theirs. */
static const char *find_name(const Executable *executable, const char *path)
{
    g_autofree char *wanted = realpath(path, NULL);
    for (guint u = 0; u < executable->units->len; u++) {
        const GPtrArray *files = ((const Unit *)executable->units->pdata[u])->files;
        for (guint i = 0; i < files->len; i++) {
            const UnitFile *file = files->pdata[i];
            g_autofree char *real = realpath(file->path, NULL);
            if (g_str_equal(path, file->path) || (real != NULL && g_strcmp0(real, wanted) == 0))
                return file->name;
        }
    }
    return NULL;
}

static char *rename_files(const Executable *executable, const char *text)
{
    GString *renamed = g_string_new(NULL);
    for (const char *at;
         (at = strstr(text, "\n.file")) != NULL && (at = strchr(at, '"')) != NULL;) {
        const char *end = at + strcspn(at, "\n");
        while (*end != '"')
            end--;
        g_autofree char *quoted = g_strndup(at + 1, (gsize)MAX(end - at - 1, 0));
        g_autofree char *path = g_strcompress(quoted);
        const char *name = find_name(executable, path);
        g_autofree char *escaped = name != NULL ? g_strescape(name, NULL) : NULL;
        g_string_append_len(renamed, text, at + 1 - text);
        g_string_append(renamed, escaped != NULL ? escaped : quoted);
        text = MAX(end, at + 1);
    }
    return g_string_free(g_string_append(renamed, text), FALSE);
}

static gboolean is_learners(const char *file, void *executable)
{
    return file != NULL && find_name(executable, file) != NULL;
}

static const Unit *unit_of(const HistoryModule *module)
{
    const GPtrArray *units = module->history->executable->units;
    return units->pdata[module->source < units->len ? module->source : 0];
}

static PtxModule *parse(const HistoryModule *module, const char *text, GError **error)
{
    Executable *executable = module->history->executable;
    g_autofree char *renamed = rename_files(executable, text);
    PtxModule *ptx = ptx_module_parse(renamed, unit_main(unit_of(module))->name, error);
    if (ptx == NULL)
        return NULL;
    ptx_module_set_source(ptx, unit_of(module)->cxx);
    ptx_module_choose_own_files(ptx, is_learners, executable);
    for (char **use = (char **)executable->unset_uses->pdata; *use != NULL; use++) {
        g_auto(GStrv) parts = g_strsplit(*use, " ", 4);
        Place place = {find_name(executable, parts[3]), (int)g_ascii_strtoll(parts[0], NULL, 10),
                       (int)g_ascii_strtoll(parts[1], NULL, 10)};
        ptx_module_note_unset_use(ptx, place, parts[2]);
    }
    return ptx;
}

static const Build *find_optimised(void *data, const KernelSignature *kernel G_GNUC_UNUSED,
                                   BuildKind kind G_GNUC_UNUSED)
{
    HistoryModule *module = data;
    const Executable *executable = module->history->executable;
    if (module->optimised != NULL || module->source >= executable->units->len)
        return module->optimised;
    g_autoptr(GBytes) fatbin =
        executable_build_device_code(executable, module->source, FALSE, NULL);
    gsize bytes;
    const void *images = fatbin != NULL ? g_bytes_get_data(fatbin, NULL) : NULL;
    const char *cubin = images != NULL ? fatbin_find(images, FATBIN_CUBIN, &bytes) : NULL;
    PtxModule *ptx = cubin != NULL ? parse(module, fatbin_ptx(images), NULL) : NULL;
    if (ptx != NULL)
        module->optimised = g_memdup2(&(Build){ptx, g_bytes_new(cubin, bytes)}, sizeof(Build));
    return module->optimised;
}

DeviceModule *history_module_code(HistoryModule *module, GError **error)
{
    if (module->code != NULL)
        return module->code;
    gsize bytes;
    const char *data = g_bytes_get_data(module->text, &bytes);
    g_autofree char *text = g_strndup(data != NULL ? data : "", bytes);
    PtxModule *ptx = parse(module, text, error);
    if (ptx == NULL)
        return NULL;
    module->code = device_module_from_ptx(module->history->device, ptx, find_optimised, module);
    device_module_set_recorded(module->code, unit_of(module)->cxx);
    return module->code;
}

void history_module_free(HistoryModule *module)
{
    g_clear_pointer(&module->code, device_module_unref);
    g_clear_pointer(&module->optimised, build_free);
    g_free(module);
}

GPtrArray *history_host_code(const History *history)
{
    const Executable *executable = history->executable;
    GPtrArray *libraries = g_ptr_array_new_with_free_func((GDestroyNotify)host_library_free);
    for (guint i = 0; i < executable->n_own_units; i++)
        g_ptr_array_add(libraries, host_library_of_cuda(executable->units->pdata[i]));
    return libraries;
}
