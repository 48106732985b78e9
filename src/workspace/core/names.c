/* The names that can be completed or suggested. */
#include <string.h>

#include "base/paths.h"
#include "base/words.h"
#include "workspace/core/state.h"

static void add_all(GPtrArray *names, const char *const *more)
{
    for (; *more != NULL; more++)
        g_ptr_array_add(names, g_strdup(*more));
}

static void add_of_unit(GPtrArray *names, const LoadedUnit *unit, Completion kinds)
{
    if (unit->library != NULL && (kinds & COMPLETE_FUNCTIONS))
        add_all(names, host_library_functions(unit->library));
    if (unit->module != NULL && (kinds & COMPLETE_KERNELS)) {
        const GPtrArray *kernels = device_module_kernels(unit->module);
        for (guint i = 0; i < kernels->len; i++)
            g_ptr_array_add(names, g_strdup(((const KernelSignature *)kernels->pdata[i])->name));
        add_all(names, device_module_templates(unit->module));
    }
    if (unit->module != NULL && (kinds & COMPLETE_SYMBOLS)) {
        const GPtrArray *variables = device_module_variables(unit->module);
        for (guint i = 0; i < variables->len; i++)
            g_ptr_array_add(names, g_strdup(((const ModuleVariable *)variables->pdata[i])->name));
    }
}

GPtrArray *explained_kinds(void)
{
    GPtrArray *kinds = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = paths_data(EXPLAIN_FOLDER);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        if (g_str_has_suffix(name, ".md"))
            g_ptr_array_add(kinds, g_strndup(name, strlen(name) - strlen(".md")));
    g_ptr_array_sort(kinds, compare_names);
    return kinds;
}

GPtrArray *workspace_names(Workspace *workspace, Completion kinds)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *rows = command_table_rows(workspace->commands);
    for (guint i = 0; i < rows->len; i++) {
        const Command *row = rows->pdata[i];
        if (kinds & (row->run != NULL ? COMPLETE_COMMANDS | COMPLETE_TOPICS : COMPLETE_TOPICS))
            g_ptr_array_add(names, g_strdup(row->help.name));
    }
    const GPtrArray *variables = workspace->now.scope->variables;
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (kinds & (variable->array != NULL ? COMPLETE_ARRAYS : COMPLETE_NUMBERS))
            g_ptr_array_add(names, g_strdup(variable->name));
    }
    for (guint i = 0; i < workspace->now.units->len; i++)
        add_of_unit(names, workspace->now.units->pdata[i], kinds);
    if (kinds & COMPLETE_FINDINGS)
        g_ptr_array_extend_and_steal(names, explained_kinds());
    g_ptr_array_sort(names, compare_names);
    for (guint i = names->len; i > 1; i--)
        if (g_str_equal(names->pdata[i - 1], names->pdata[i - 2]))
            g_ptr_array_remove_index(names, i - 1);
    return names;
}
