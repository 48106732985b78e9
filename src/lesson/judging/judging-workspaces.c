#include "lesson/judging/judging-workspaces.h"

JudgingWorkspaces *workspaces_new(Device *device, Workspace *workspace, guint threads,
                                  GError **error)
{
    g_autoptr(JudgingWorkspaces) workspaces = g_new0(JudgingWorkspaces, 1);
    workspaces->solution_figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (device_properties(device)->simulated) {
        workspaces->simulator = workspace;
        return g_steal_pointer(&workspaces);
    }
    workspaces->own_device = device_open(BACKEND_SIM, NULL, threads, error);
    if (workspaces->own_device == NULL)
        return NULL;
    workspaces->simulator = workspace_new(workspaces->own_device, NULL);
    workspace_share_sources(workspaces->simulator, workspace);
    workspaces->gpu = workspace;
    return g_steal_pointer(&workspaces);
}

void workspaces_free(JudgingWorkspaces *workspaces)
{
    if (workspaces->own_device != NULL) {
        workspace_free(workspaces->simulator);
        device_free(workspaces->own_device);
    }
    g_hash_table_unref(workspaces->solution_figures);
    g_free(workspaces);
}
