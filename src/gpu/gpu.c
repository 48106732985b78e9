#include "gpu/gpu.h"

#include <dlfcn.h>

#include "base/error.h"
#include "gpu/connection.h"
#include "gpu/fault.h"
#include "gpu/timed-runs.h"

/* For anything but a kernel: starting the driver, loading a module, copying. */
enum { TIMEOUT_SECONDS = 120, SLOWEST_BYTES_PER_SECOND = 100000 };

/* For the worker to say that a kernel's time is up. */
enum { GRACE_SECONDS = 5 };

struct Gpu {
    char *via;     /* see gpu_open() */
    Child *worker; /* NULL after it failed, until the next launch */
    GArray *devices;
    int driver_version;
};

typedef struct {
    GpuOutcome outcome;
    char *detail;
} Reply;

gboolean gpu_driver_exists(void)
{
    /* It stays loaded: unloading a driver is not safe with every version. */
    return dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL) != NULL;
}

/* After a channel fails, the worker may be in the middle of a message, so it is closed. */
static gboolean abandon_worker(Gpu *gpu, GError *cause, GError **error)
{
    if (cause->domain != CHANNEL_ERROR) {
        g_clear_pointer(&gpu->worker, connection_close);
        g_propagate_error(error, cause);
        return FALSE;
    }
    g_autofree char *end = cause->code == CHANNEL_TIMED_OUT ? g_strdup(cause->message)
                                                            : link_describe_end(gpu->worker);
    g_clear_pointer(&gpu->worker, connection_close);
    g_error_free(cause);
    if (gpu->via == NULL)
        return fail(error, ERROR_UNSUPPORTED, "the GPU's worker stopped answering (%s)", end);
    return fail(error, ERROR_UNSUPPORTED,
                "the link to the GPU dropped (%s); the arrays are as they were, and the next "
                "launch connects again",
                end);
}

static gboolean start_worker(Gpu *gpu, GError **error)
{
    g_clear_pointer(&gpu->worker, connection_close);
    gpu->worker = connection_open(gpu->via, error);
    if (gpu->worker == NULL)
        return FALSE;
    GError *cause = NULL;
    channel_allow(&gpu->worker->channel, TIMEOUT_SECONDS);
    g_autoptr(GVariant) greeting = channel_receive(&gpu->worker->channel, GPU_GREETING, &cause);
    if (greeting == NULL)
        return abandon_worker(gpu, cause, error);
    g_autofree char *problem = NULL;
    g_autoptr(GVariant) devices = NULL;
    g_variant_get(greeting, GPU_GREETING_FORMAT, &problem, &gpu->driver_version, &devices);
    guint count = (guint)(g_variant_get_size(devices) / sizeof(DeviceProperties));
    if (count == 0) {
        g_clear_pointer(&gpu->worker, connection_close);
        return fail(error, ERROR_UNSUPPORTED, "%s%s", problem,
                    gpu->via != NULL ? " at the other end of --gpu-via" : "");
    }
    if (gpu->devices->len == 0)
        g_array_append_vals(gpu->devices, g_variant_get_data(devices), count);
    for (guint i = 0; i < gpu->devices->len; i++) {
        DeviceProperties *each = &g_array_index(gpu->devices, DeviceProperties, i);
        each->name[sizeof each->name - 1] = '\0';
    }
    return TRUE;
}

Gpu *gpu_open(const char *via, GError **error)
{
    if (via == NULL && !gpu_driver_exists()) {
        fail(error, ERROR_UNSUPPORTED, NO_GPU);
        return NULL;
    }
    g_autoptr(Gpu) gpu = g_new0(Gpu, 1);
    gpu->via = g_strdup(via);
    gpu->devices = g_array_new(FALSE, FALSE, sizeof(DeviceProperties));
    return start_worker(gpu, error) ? g_steal_pointer(&gpu) : NULL;
}

void gpu_free(Gpu *gpu)
{
    g_clear_pointer(&gpu->worker, connection_close);
    g_array_unref(gpu->devices);
    g_free(gpu->via);
    g_free(gpu);
}

const GArray *gpu_devices(const Gpu *gpu)
{
    return gpu->devices;
}

int gpu_driver_version(const Gpu *gpu)
{
    return gpu->driver_version;
}

static GVariant *pointer_offsets(const Array *array)
{
    const GArray *offsets = array != NULL ? array->pointers : NULL;
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, offsets != NULL ? offsets->data : NULL,
                                     offsets != NULL ? offsets->len : 0, sizeof(gsize));
}

static gboolean send_launch(Channel *channel, const GpuKernel *gpu_kernel, const Launch *launch,
                            GError **error)
{
    GVariantBuilder arrays;
    g_variant_builder_init(&arrays, G_VARIANT_TYPE("a" GPU_ARRAY));
    for (guint i = 0; i < launch->arrays->len; i++) {
        const Array *array = launch->arrays->pdata[i];
        g_variant_builder_add(&arrays, "(tt^ay@at)", array->address, (guint64)array->bytes,
                              array->symbol != NULL ? array->symbol : "", pointer_offsets(array));
    }
    GVariantBuilder offsets;
    g_variant_builder_init(&offsets, G_VARIANT_TYPE("au"));
    for (guint i = 0; i < gpu_kernel->n_parameters; i++)
        g_variant_builder_add(&offsets, "u", (guint32)gpu_kernel->parameters[i].offset);
    Dim3 grid = launch->grid, block = launch->block;
    const void *parameters = gpu_kernel->parameter_bytes > 0 ? launch->parameters->data : NULL;
    GVariant *request = g_variant_new(
        "(t@ay^ay(uuu)(uuu)(uuu)ub@ayau@ata" GPU_ARRAY "bd)", gpu_kernel->owner,
        g_variant_new_from_bytes(G_VARIANT_TYPE("ay"), gpu_kernel->cubin, TRUE), launch->kernel,
        grid.x, grid.y, grid.z, block.x, block.y, block.z, launch->cluster.x, launch->cluster.y,
        launch->cluster.z, launch->shared_bytes, launch->is_cooperative,
        variant_from_bytes(parameters, gpu_kernel->parameter_bytes), &offsets,
        pointer_offsets(launch->parameters), &arrays, gpu_kernel->timed, gpu_kernel->timeout);
    gboolean sent = channel_send(channel, request, error);
    for (guint i = 0; sent && i < launch->arrays->len; i++) {
        const Array *array = launch->arrays->pdata[i];
        sent = channel_write(channel, array->data, array->bytes, error);
    }
    return sent;
}

static gboolean receive_reply(Channel *channel, Reply *reply, LaunchResult *result, GError **error)
{
    g_autoptr(GVariant) message = channel_receive(channel, GPU_REPLY, error);
    if (message == NULL)
        return FALSE;
    g_autoptr(GVariant) output = NULL;
    gint32 outcome;
    g_free(reply->detail);
    g_variant_get(message, GPU_REPLY_FORMAT, &outcome, &result->seconds, &output, &reply->detail);
    reply->outcome = outcome >= 0 && outcome <= GPU_TIMED_OUT ? (GpuOutcome)outcome : GPU_FAILED;
    g_string_append_len(result->output, g_variant_get_data(output),
                        (gssize)g_variant_get_size(output));
    return TRUE;
}

static void allow_for_arrays(const Gpu *gpu, const Launch *launch)
{
    double bytes = 0;
    for (guint i = 0; i < launch->arrays->len; i++)
        bytes += (double)((const Array *)launch->arrays->pdata[i])->bytes;
    channel_allow(&gpu->worker->channel,
                  TIMEOUT_SECONDS + (gpu->via != NULL ? bytes / SLOWEST_BYTES_PER_SECOND : 0));
}

static gboolean receive_changes(const Gpu *gpu, const Launch *launch, LaunchResult *result,
                                GError **error)
{
    Channel *channel = &gpu->worker->channel;
    allow_for_arrays(gpu, launch);
    for (guint i = 0; i < launch->arrays->len; i++) {
        Array *array = launch->arrays->pdata[i];
        guint8 changed;
        if (!channel_read(channel, &changed, 1, error))
            return FALSE;
        if (changed && (launch_result_add_change(result, array, error) == NULL ||
                        !channel_read(channel, array->data, array->bytes, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_in_worker(const Gpu *gpu, const GpuKernel *gpu_kernel, const Launch *launch,
                              Reply *reply, LaunchResult *result, GError **error)
{
    Channel *channel = &gpu->worker->channel;
    allow_for_arrays(gpu, launch);
    if (!send_launch(channel, gpu_kernel, launch, error) ||
        !receive_reply(channel, reply, result, error))
        return FALSE;
    if (reply->outcome != GPU_STARTED)
        return TRUE;
    channel_allow(channel, gpu_kernel->timeout + GRACE_SECONDS);
    if (receive_reply(channel, reply, result, error))
        return reply->outcome != GPU_FINISHED ||
               (receive_changes(gpu, launch, result, error) &&
                (!gpu_kernel->timed ||
                 timed_runs_measure(channel, gpu_kernel->timeout + TIMEOUT_SECONDS, &result->timing,
                                    error)));
    /* On this machine, a worker that does not answer must be waiting for the kernel. */
    if (gpu->via != NULL || !g_error_matches(*error, CHANNEL_ERROR, CHANNEL_TIMED_OUT))
        return FALSE;
    g_clear_error(error);
    reply->outcome = GPU_TIMED_OUT;
    result->seconds = gpu_kernel->timeout;
    return TRUE;
}

LaunchResult *gpu_run(Gpu *gpu, const GpuKernel *gpu_kernel, const Launch *launch, GError **error)
{
    gboolean has_died = gpu->worker != NULL && !child_is_alive(gpu->worker);
    if ((gpu->worker == NULL || has_died) && !start_worker(gpu, error))
        return NULL;
    g_autoptr(LaunchResult) result = launch_result_new();
    result->on_gpu = TRUE;
    if (has_died && gpu->via != NULL)
        result->note = g_strdup("the link to the GPU had dropped, and is up again");
    Reply reply = {0};
    GError *cause = NULL;
    gboolean answered = run_in_worker(gpu, gpu_kernel, launch, &reply, result, &cause);
    g_autofree char *detail = reply.detail;
    if (!answered) {
        launch_result_undo(result);
        abandon_worker(gpu, cause, error);
        return NULL;
    }
    if (reply.outcome == GPU_FINISHED)
        return g_steal_pointer(&result);
    if (reply.outcome != GPU_REFUSED)
        g_clear_pointer(&gpu->worker, connection_close);
    if (reply.outcome <= GPU_FAILED) {
        fail(error, reply.outcome == GPU_REFUSED ? ERROR_INPUT : ERROR_UNSUPPORTED, "%s", detail);
        return NULL;
    }
    result->cut_short = TRUE;
    g_ptr_array_add(result->findings, fault_describe(reply.outcome, detail, gpu_kernel));
    return g_steal_pointer(&result);
}
