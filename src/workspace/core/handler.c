#include "workspace/core/handler.h"

Array *workspace_array(const Workspace *workspace, const char *name)
{
    return scope_find_array(workspace->scope, name);
}

void workspace_define_real(Workspace *workspace, const char *name, double value)
{
    scope_define(
        workspace->scope, name,
        (Variable){.kind = VARIABLE_NUMBER, .number = scalar_from(ELEMENT_DOUBLE, &value)});
}

Sink *workspace_set_sink(Workspace *workspace, Sink *sink)
{
    Sink *before = workspace->output.next;
    workspace->output = source_sink_make(sink, workspace->sources);
    workspace->sink = sink != NULL ? &workspace->output.sink : NULL;
    return before;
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
