#include "workspace/code/recorded-launch.h"

/* Takes the launch's parameters and arrays, and `passed`. */
static PreparedLaunch *wrap(const RecordedLaunch *recorded, GPtrArray *passed)
{
    PreparedLaunch *prepared = g_new(PreparedLaunch, 1);
    *prepared = (PreparedLaunch){.module = device_module_ref(recorded->module),
                                 .kernel = recorded->kernel,
                                 .launch = recorded->launch,
                                 .passed = passed};
    return prepared;
}

PreparedLaunch *prepare_at_cursor(HistoryCursor *cursor, guint index, GError **error)
{
    RecordedLaunch recorded;
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    return history_cursor_seek(cursor, index, &recorded, reached, error)
               ? wrap(&recorded, g_steal_pointer(&reached))
               : NULL;
}

PreparedLaunch *prepare_without_memory(History *history, guint index, const GPtrArray *given,
                                       GError **error)
{
    RecordedLaunch recorded;
    if (!history_describe(history, index, &recorded, error))
        return NULL;
    recorded.launch.arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (guint i = 0; i < given->len; i++)
        g_ptr_array_add(recorded.launch.arrays, array_ref(given->pdata[i]));
    return wrap(&recorded, g_ptr_array_copy((GPtrArray *)given, NULL, NULL));
}

LaunchSyntax *syntax_of_recorded(const char *kernel, const PreparedLaunch *prepared)
{
    LaunchSyntax *syntax = g_new(LaunchSyntax, 1);
    *syntax = (LaunchSyntax){.kernel = g_strdup(kernel),
                             .configuration = expr_new(EXPR_LIST, (Place){0}),
                             .arguments = expr_new(EXPR_LIST, (Place){0}),
                             .recorded = prepared};
    return syntax;
}
