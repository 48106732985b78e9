#include "lesson/bench.h"

Bench *bench_new(Device *device, Workspace *workspace, guint threads, GError **error)
{
    g_autoptr(Bench) bench = g_new0(Bench, 1);
    if (device_properties(device)->simulated) {
        bench->simulator = workspace;
        return g_steal_pointer(&bench);
    }
    bench->own_device = device_open(BACKEND_SIM, threads, error);
    if (bench->own_device == NULL)
        return NULL;
    bench->simulator = workspace_new(bench->own_device, NULL);
    bench->gpu = workspace;
    return g_steal_pointer(&bench);
}

void bench_free(Bench *bench)
{
    if (bench->own_device != NULL) {
        workspace_free(bench->simulator);
        device_free(bench->own_device);
    }
    g_free(bench);
}
