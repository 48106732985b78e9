/* What most commands need of the workspace and of their own text. */
#include "workspace/core/state.h"

Array *workspace_array(const Workspace *workspace, const char *name)
{
    return scope_find_array(workspace->now.scope, name);
}

Scanner scan_arguments(const Invocation *call)
{
    return scanner_start(call->text, call->place, FALSE);
}

char *resolve_path(const char *folder, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    if (folder == NULL || g_str_equal(folder, ".") || g_path_is_absolute(path))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

void remember_picture(Workspace *workspace, const char *command, const Invocation *call)
{
    char *text = g_strdup(call->text);
    g_datalist_set_data_full(&workspace->now.pictures, command, text, g_free);
}

void stepper_close(Stepper *stepper)
{
    g_array_set_size(stepper->trail, 0);
}

gboolean stepper_is_open(const Stepper *stepper)
{
    return stepper->trail->len > 0;
}
