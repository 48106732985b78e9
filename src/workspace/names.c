/* The names that can be completed or suggested. */
#include <string.h>

#include "workspace/state.h"

static void add_all(GPtrArray *names, const char *const *more)
{
    for (; *more != NULL; more++)
        g_ptr_array_add(names, g_strdup(*more));
}

static void add_of_unit(GPtrArray *names, const Unit *unit, Completion kinds)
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

int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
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
