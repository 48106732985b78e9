/* cudalearn-gpu: the only process that uses the driver. A fault ruins its context, so it is then
 * replaced. gpu/protocol.h has what it is told. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/geometry.h"
#include "base/properties.h"
#include "gpu/memory.h"
#include "gpu/protocol.h"
#include "gpu/stopwatch.h"
#include "gpu/tensor-maps.h"

enum { MODULES_KEPT = 16, CAPTURED_BYTES = 1 << 20 };

typedef struct {
    guint64 owner;
    GVariant *cubin;
    CUmodule handle;
} Module;

typedef struct {
    Module module;
    const char *kernel;
    Dim3 grid, block, cluster;
    guint32 shared_bytes;
    gboolean is_cooperative;
    GVariant *parameters, *offsets, *pointers, *arrays;
    gboolean timed;
    double timeout;
} Request;

static struct {
    Channel channel;
    CUstream stream;
    CUevent start, end;
    GQueue modules; /* the last one used first */
} worker;

/* The driver writes a kernel's printf to standard output, and its failed asserts to standard error.
 */
static void capture(int fd)
{
    int file = memfd_create("captured", 0);
    fcntl(file, F_SETFL, O_APPEND);
    dup2(file, fd);
    close(file);
}

static GString *take_captured(FILE *stream)
{
    fflush(stream);
    int fd = fileno(stream);
    GString *text = g_string_new(NULL);
    g_string_set_size(text, (gsize)CLAMP(lseek(fd, 0, SEEK_END), 0, CAPTURED_BYTES));
    if (pread(fd, text->str, text->len, 0) < 0 || ftruncate(fd, 0) != 0)
        g_string_truncate(text, 0);
    return text;
}

static gboolean reply(GpuOutcome outcome, double seconds, const char *problem)
{
    g_autoptr(GString) output = take_captured(stdout);
    return channel_send(&worker.channel,
                        g_variant_new(GPU_REPLY_FORMAT, outcome, seconds,
                                      variant_from_bytes(output->str, output->len), problem),
                        NULL);
}

static gboolean reply_with_error(const GError *error)
{
    return reply(error->code == ERROR_INPUT ? GPU_REFUSED : GPU_FAILED, 0, error->message);
}

static gboolean open_context(GError **error)
{
    static const char action[] = "use the GPU";
    CUdevice device;
    CUcontext context;
    return driver_check(driver.cuDeviceGet(&device, 0), action, error) &&
           driver_check(driver.cuDevicePrimaryCtxRetain(&context, device), action, error) &&
           driver_check(driver.cuCtxSetCurrent(context), action, error) &&
           driver_check(driver.cuStreamCreate(&worker.stream, CU_STREAM_NON_BLOCKING), action,
                        error) &&
           driver_check(driver.cuEventCreate(&worker.start, CU_EVENT_DEFAULT), action, error) &&
           driver_check(driver.cuEventCreate(&worker.end, CU_EVENT_DEFAULT), action, error);
}

static int differs(gconstpointer a, gconstpointer b)
{
    const Module *first = a, *second = b;
    return first->owner != second->owner || !g_variant_equal(first->cubin, second->cubin);
}

static gboolean load_module(Module *module, GError **error)
{
    GList *known = g_queue_find_custom(&worker.modules, module, differs);
    if (known != NULL) {
        module->handle = ((Module *)known->data)->handle;
        g_queue_unlink(&worker.modules, known);
        g_queue_push_head_link(&worker.modules, known);
        return TRUE;
    }
    if (worker.modules.length == MODULES_KEPT) {
        g_autofree Module *oldest = g_queue_pop_tail(&worker.modules);
        driver.cuModuleUnload(oldest->handle);
        g_variant_unref(oldest->cubin);
    }
    if (!driver_check(driver.cuModuleLoadData(&module->handle, g_variant_get_data(module->cubin)),
                      "load the kernel on the GPU", error))
        return FALSE;
    g_variant_ref(module->cubin);
    g_queue_push_head(&worker.modules, g_memdup2(module, sizeof *module));
    return TRUE;
}

static gboolean prepare_function(const Request *request, CUfunction *function, GError **error)
{
    if (!driver_check(driver.cuModuleGetFunction(function, request->module.handle, request->kernel),
                      "find the kernel on the GPU", error))
        return FALSE;
    int most_threads = 0, registers = 0, most_shared = 0;
    driver.cuFuncGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, *function);
    driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, *function);
    if (dim3_volume(request->block) > (guint64)most_threads)
        return fail(error, ERROR_INPUT,
                    "the block has %d threads, but this kernel needs %d registers for each, so at "
                    "most %d fit in a block",
                    (int)dim3_volume(request->block), registers, most_threads);
    /* A GPU with no clusters refuses this, and needs no more. */
    driver.cuFuncSetAttribute(*function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    CUfunction_attribute shared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    driver.cuFuncGetAttribute(&most_shared, shared, *function);
    return request->shared_bytes <= (guint32)most_shared ||
           driver_check(driver.cuFuncSetAttribute(*function, shared, (int)request->shared_bytes),
                        "get that much shared memory", error);
}

/* A pointer to each parameter and then NULL, or NULL if one buffer can hold them all. A cooperative
 * launch refuses the buffer. And the assembler puts padding before a parameter that is aligned to
 * 32 bytes or more, such as a tensor map, even if it is the first. */
static void **list_parameters(const Request *request, guint8 *parameters, gsize bytes)
{
    enum { PADDED_BYTES = 32 };
    gsize count;
    const guint32 *offsets = g_variant_get_fixed_array(request->offsets, &count, sizeof *offsets);
    g_autofree void **each = g_new0(void *, count + 1);
    gboolean is_needed = request->is_cooperative;
    for (gsize i = 0; i < count; i++) {
        each[i] = parameters + MIN(offsets[i], bytes);
        is_needed |= (i + 1 < count ? offsets[i + 1] : bytes) >= offsets[i] + PADDED_BYTES;
    }
    return is_needed ? g_steal_pointer(&each) : NULL;
}

/* The two events and the kernel go to the GPU as one graph, so the time between the events holds
 * neither our calls nor the driver's work for a kernel's first launch. */
static gboolean build_graph(const Request *request, const Memory *memory, CUfunction function,
                            CUgraphExec *executable, GError **error)
{
    size_t bytes = g_variant_get_size(request->parameters);
    g_autofree guint8 *parameters = g_memdup2(g_variant_get_data(request->parameters), bytes);
    memory_translate(memory, parameters, bytes, request->pointers);
    if (!encode_tensor_maps(parameters, bytes, request->pointers, error))
        return FALSE;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, parameters, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &bytes, CU_LAUNCH_PARAM_END};
    g_autofree void **each = list_parameters(request, parameters, bytes);
    Dim3 grid = request->grid, block = request->block;
    Dim3 cluster = request->cluster;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig configuration = {
        grid.x,        grid.y,    grid.z, block.x, block.y, block.z, request->shared_bytes,
        worker.stream, attributes};
    if (request->is_cooperative)
        attributes[configuration.numAttrs++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (!dim3_is_zero(cluster))
        attributes[configuration.numAttrs++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {cluster.x, cluster.y, cluster.z}};

    CUgraph graph = NULL;
    driver.cuStreamBeginCapture(worker.stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    driver.cuEventRecordWithFlags(worker.start, worker.stream, CU_EVENT_RECORD_EXTERNAL);
    CUresult launched = driver.cuLaunchKernelEx(&configuration, function, each,
                                                bytes > 0 && each == NULL ? extra : NULL);
    driver.cuEventRecordWithFlags(worker.end, worker.stream, CU_EVENT_RECORD_EXTERNAL);
    CUresult captured = driver.cuStreamEndCapture(worker.stream, &graph);
    if (launched == CUDA_SUCCESS && captured == CUDA_SUCCESS)
        captured = driver.cuGraphInstantiateWithFlags(executable, graph, 0);
    if (graph != NULL)
        driver.cuGraphDestroy(graph);
    if (launched != CUDA_SUCCESS)
        return fail(error, ERROR_INPUT, "the GPU refused the launch: %s",
                    driver_describe(launched));
    /* Left to the launch, the upload would add 6 microseconds between the events. */
    if (captured == CUDA_SUCCESS)
        captured = driver.cuGraphUpload(*executable, worker.stream);
    if (captured == CUDA_SUCCESS)
        captured = driver.cuCtxSynchronize();
    return driver_check(captured, "launch the kernel", error);
}

static GpuOutcome classify(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
        return GPU_BAD_ADDRESS;
    case CUDA_ERROR_MISALIGNED_ADDRESS:
        return GPU_MISALIGNED;
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
        return GPU_STACK_OVERFLOW;
    case CUDA_ERROR_ASSERT:
        return GPU_ASSERT;
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        return GPU_TRAP;
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return GPU_TIMED_OUT;
    default:
        return GPU_FAILED;
    }
}

static gboolean run_again(CUgraphExec executable, Memory *memory)
{
    TimedLaunch launch = {worker.stream, executable, worker.start, worker.end};
    gboolean served = stopwatch_serve(&worker.channel, &launch, memory);
    /* The first run's output is the launch's. */
    g_string_free(take_captured(stdout), TRUE);
    return served;
}

typedef struct {
    GAsyncQueue *finished;
    double seconds;
} Watch;

/* The worker keeps the time, so that cudalearn can tell an endless kernel from a silent link. */
static gpointer watch_kernel(gpointer data)
{
    const Watch *watch = data;
    if (g_async_queue_timeout_pop(watch->finished, (guint64)(MIN(watch->seconds, G_MAXINT) * 1e6)))
        return NULL;
    reply(GPU_TIMED_OUT, watch->seconds, "");
    _exit(0);
}

static CUresult run_in_time(CUgraphExec executable, double seconds)
{
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Watch watch = {finished, seconds};
    GThread *watcher = g_thread_new("watch-kernel", watch_kernel, &watch);
    CUresult result = driver.cuGraphLaunch(executable, worker.stream);
    if (result == CUDA_SUCCESS)
        result = driver.cuCtxSynchronize();
    g_async_queue_push(finished, &watch);
    g_thread_join(watcher);
    return result;
}

static gboolean run(CUgraphExec executable, Memory *memory, const Request *request)
{
    if (!reply(GPU_STARTED, 0, ""))
        return FALSE;
    CUresult result = run_in_time(executable, request->timeout);
    g_autoptr(GString) asserts = take_captured(stderr);
    if (result != CUDA_SUCCESS)
        return reply(classify(result), 0,
                     result == CUDA_ERROR_ASSERT ? asserts->str : driver_describe(result));
    float milliseconds = 0;
    g_autoptr(GError) error = NULL;
    if (!driver_check(driver.cuEventElapsedTime(&milliseconds, worker.start, worker.end),
                      "time the kernel", &error))
        return reply_with_error(error);
    gboolean served = reply(GPU_FINISHED, milliseconds / 1000.0, "") &&
                      memory_send_changes(memory, &worker.channel) &&
                      (!request->timed || run_again(executable, memory));
    driver.cuGraphExecDestroy(executable);
    return served;
}

static void request_clear(Request *request)
{
    g_variant_unref(request->module.cubin);
    g_variant_unref(request->parameters);
    g_variant_unref(request->offsets);
    g_variant_unref(request->pointers);
    g_variant_unref(request->arrays);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* `no_context` is why the GPU cannot be used, or NULL. */
static gboolean serve_launch(const GError *no_context)
{
    g_autoptr(GVariant) message = channel_receive(&worker.channel, GPU_REQUEST, NULL);
    if (message == NULL)
        return FALSE;
    g_auto(Request) request = {0};
    Dim3 *grid = &request.grid, *block = &request.block;
    g_variant_get(message, "(t@ay^&ay(uuu)(uuu)(uuu)ub@ay@au@at@a" GPU_ARRAY "bd)",
                  &request.module.owner, &request.module.cubin, &request.kernel, &grid->x, &grid->y,
                  &grid->z, &block->x, &block->y, &block->z, &request.cluster.x, &request.cluster.y,
                  &request.cluster.z, &request.shared_bytes, &request.is_cooperative,
                  &request.parameters, &request.offsets, &request.pointers, &request.arrays,
                  &request.timed, &request.timeout);
    g_autoptr(Memory) memory = memory_receive(&worker.channel, request.arrays);
    if (memory == NULL)
        return FALSE;
    if (no_context != NULL)
        return reply_with_error(no_context);

    g_autoptr(GError) error = NULL;
    CUfunction function;
    CUgraphExec executable = NULL;
    if (!load_module(&request.module, &error) || !prepare_function(&request, &function, &error) ||
        !memory_upload(memory, request.module.handle, &error) ||
        !build_graph(&request, memory, function, &executable, &error))
        return reply_with_error(error);
    return run(executable, memory, &request);
}

static gboolean greet(void)
{
    static const char banner[] = "\n" GPU_BANNER GPU_PROTOCOL "\n.";
    if (!channel_write(&worker.channel, banner, sizeof banner - 1, NULL))
        return FALSE;
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) devices = driver_load(&error) ? driver_list_devices(&error) : NULL;
    int version = 0;
    if (devices != NULL)
        driver.cuDriverGetVersion(&version);
    GVariant *list =
        devices != NULL ? variant_from_bytes(devices->data, devices->len * sizeof(DeviceProperties))
                        : variant_from_bytes("", 0);
    GVariant *greeting =
        g_variant_new(GPU_GREETING_FORMAT, error != NULL ? error->message : "", version, list);
    return channel_send(&worker.channel, greeting, NULL) && devices != NULL;
}

int main(void)
{
    g_setenv("CUDA_MODULE_LOADING", "EAGER", TRUE);
    worker.channel = channel_serve(NULL);
    if (!greet())
        _exit(1);
    capture(STDOUT_FILENO);
    capture(STDERR_FILENO);
    GError *no_context = NULL;
    open_context(&no_context);
    while (serve_launch(no_context))
        continue;
    _exit(0);
}
