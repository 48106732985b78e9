#include "workspace/code/names.h"

#include "base/words.h"
#include "workspace/code/call-files.h"
#include "workspace/code/loaded-files.h"

static void add_all(GPtrArray *names, const char *const *more)
{
    for (; *more != NULL; more++)
        g_ptr_array_add(names, g_strdup(*more));
}

static void add_names_of_file(GPtrArray *names, const LoadedFile *loaded, Completion kinds)
{
    if (loaded->library != NULL && (kinds & COMPLETE_FUNCTIONS))
        add_all(names, host_library_functions(loaded->library));
    if (loaded->module != NULL && (kinds & COMPLETE_KERNELS)) {
        const GPtrArray *kernels = device_module_kernels(loaded->module);
        for (guint i = 0; i < kernels->len; i++)
            g_ptr_array_add(names, g_strdup(((const KernelSignature *)kernels->pdata[i])->name));
        add_all(names, device_module_templates(loaded->module));
    }
    if (loaded->module != NULL && (kinds & COMPLETE_SYMBOLS)) {
        const GPtrArray *variables = device_module_variables(loaded->module);
        for (guint i = 0; i < variables->len; i++)
            g_ptr_array_add(names, g_strdup(((const ModuleVariable *)variables->pdata[i])->name));
    }
}

void sort_unique_names(GPtrArray *names)
{
    g_ptr_array_sort(names, compare_names);
    for (guint i = names->len; i > 1; i--)
        if (g_str_equal(names->pdata[i - 1], names->pdata[i - 2]))
            g_ptr_array_remove_index(names, i - 1);
}

GPtrArray *defined_names(Workspace *workspace, Completion kinds)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *rows = command_table_rows(workspace->commands);
    for (guint i = 0; i < rows->len; i++) {
        const Command *row = rows->pdata[i];
        if (kinds & (row->run != NULL ? COMPLETE_COMMANDS | COMPLETE_TOPICS : COMPLETE_TOPICS))
            g_ptr_array_add(names, g_strdup(row->help.name));
    }
    const GPtrArray *variables = workspace->scope->variables;
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (kinds & (variable->array != NULL ? COMPLETE_ARRAYS : COMPLETE_NUMBERS))
            g_ptr_array_add(names, g_strdup(variable->name));
    }
    for (guint i = 0; i < loaded_files(workspace)->len; i++)
        add_names_of_file(names, loaded_files(workspace)->pdata[i], kinds);
    if (kinds & COMPLETE_CALLABLE)
        list_callable_functions(workspace, names);
    sort_unique_names(names);
    return names;
}
