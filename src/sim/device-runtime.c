#include "sim/device-runtime.h"

#include <string.h>

#include "sim/device-streams.h"
#include "sim/memory.h"

/* CUDA's numbers. */
enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_CONFIGURATION = 9,
    INVALID_DIRECTION = 21,
    TOO_MANY_PENDING = 69,
    INVALID_FUNCTION = 98,
    UNSUPPORTED_LIMIT = 215,
};

static const struct {
    guint status;
    const char *name, *description;
} statuses[] = {
    {SUCCESS, "cudaSuccess", "no error"},
    {INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"},
    {OUT_OF_MEMORY, "cudaErrorMemoryAllocation", "out of memory"},
    {INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {INVALID_DIRECTION, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
    {TOO_MANY_PENDING, "cudaErrorLaunchPendingCountExceeded",
     "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"},
    {INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {UNSUPPORTED_LIMIT, "cudaErrorUnsupportedLimit", "limit is not supported on this architecture"},
};

/* A chain of launches that is this long is taken to be endless. */
enum { MOST_DEPTH = 1 << 17, CALL_COST = 256 };

struct DeviceRuntime {
    Family *family;
    DeviceStreams *streams;
    GHashTable *errors;   /* a thread of the grid -> its last error */
    GHashTable *prepared; /* the address of a parameter buffer -> its ChildGrid */
    GPtrArray *children;
    GHashTable *launchers; /* the threads that have queued work */
    gsize n_tails;
    Array *scratch; /* for parameter buffers and strings */
    gsize scratch_used;
};

/* One thread's call. */
typedef struct {
    DeviceRuntime *runtime;
    Warp *warp;
    const Op *op;
    guint lane;
} Call;

void child_grid_free(ChildGrid *child)
{
    array_unref((Array *)child->launch.parameters);
    g_clear_pointer(&child->awaited, g_hash_table_unref);
    g_free(child);
}

DeviceRuntime *device_runtime_new(Family *family)
{
    DeviceRuntime *runtime = g_new(DeviceRuntime, 1);
    *runtime =
        (DeviceRuntime){family,
                        device_streams_new(family->n_grids++),
                        g_hash_table_new(NULL, NULL),
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)child_grid_free),
                        g_ptr_array_new_with_free_func((GDestroyNotify)child_grid_free),
                        g_hash_table_new(NULL, NULL)};
    return runtime;
}

void device_runtime_free(DeviceRuntime *runtime)
{
    device_streams_free(runtime->streams);
    g_hash_table_unref(runtime->errors);
    g_hash_table_unref(runtime->prepared);
    g_hash_table_unref(runtime->launchers);
    g_clear_pointer(&runtime->children, g_ptr_array_unref);
    g_free(runtime);
}

GPtrArray *device_runtime_take_children(DeviceRuntime *runtime)
{
    g_ptr_array_set_free_func(runtime->children, NULL);
    return g_steal_pointer(&runtime->children);
}

static guint64 argument(const Call *call, guint position)
{
    return source_get(call->warp, call->op, position, call->lane);
}

static gpointer thread_key(const Call *call)
{
    return GSIZE_TO_POINTER(call->warp->block->index << 16 | warp_thread(call->warp, call->lane));
}

static guint64 refuse(const Call *call, guint status)
{
    g_hash_table_insert(call->runtime->errors, thread_key(call), GUINT_TO_POINTER(status));
    return status;
}

static void report(const Call *call, FindingCause cause, Details details)
{
    warp_fault(call->warp, (Fault){FAULT_DESCRIBED, call->op, 1u << call->lane,
                                   .finding = &(Finding){.cause = cause, .details = details}});
}

static guint64 refuse_handle(const Call *call, const char *kind)
{
    report(call, CAUSE_FOREIGN_HANDLE, (Details){.names = {kind}});
    return refuse(call, INVALID_VALUE);
}

/* Stores through the call's first argument. */
static guint64 answer(const Call *call, guint64 value, guint32 size)
{
    guint8 *at =
        memory_access_lane(call->warp, call->op, call->lane, ACCESS_WRITE, argument(call, 0), size);
    if (at != NULL)
        memcpy(at, &value, size);
    return SUCCESS;
}

/* Zeroed global memory that lasts as long as the grid. 0, with the run stopped, if there is none.
 */
static guint64 take_scratch(const Call *call, gsize bytes)
{
    enum { SCRATCH_BYTES = 4096, ALIGNMENT = 64 };
    DeviceRuntime *runtime = call->runtime;
    bytes = round_up(MAX(bytes, 1), ALIGNMENT);
    if (runtime->scratch == NULL || runtime->scratch_used + bytes > runtime->scratch->bytes) {
        gsize size =
            MAX(bytes, runtime->scratch != NULL ? 2 * runtime->scratch->bytes : SCRATCH_BYTES);
        g_autoptr(Array) array = array_new("the child's arguments", ELEMENT_UCHAR, 1, &size, NULL);
        if (array == NULL) {
            run_stop(call->warp->run, RUN_OUT_OF_MEMORY);
            return 0;
        }
        run_add_array(call->warp->run, array, SPACE_GLOBAL)->is_writable = TRUE;
        runtime->scratch = array;
        runtime->scratch_used = 0;
    }
    runtime->scratch_used += bytes;
    return runtime->scratch->address + runtime->scratch_used - bytes;
}

static guint8 *scratch_bytes(const Call *call, guint64 address)
{
    const Array *array = run_find_array(call->warp->run, address)->array;
    return array->data + (address - array->address);
}

static guint64 peek_at_last_error(const Call *call)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(call->runtime->errors, thread_key(call)));
}

static guint64 get_last_error(const Call *call)
{
    guint64 status = peek_at_last_error(call);
    g_hash_table_remove(call->runtime->errors, thread_key(call));
    return status;
}

static guint64 describe_status(const Call *call, gboolean by_name)
{
    const char *text = "unrecognized error code";
    for (gsize i = 0; i < G_N_ELEMENTS(statuses); i++)
        if (statuses[i].status == argument(call, 0))
            text = by_name ? statuses[i].name : statuses[i].description;
    guint64 address = take_scratch(call, strlen(text) + 1);
    if (address != 0)
        memcpy(scratch_bytes(call, address), text, strlen(text) + 1);
    return address;
}

static guint64 get_error_name(const Call *call)
{
    return describe_status(call, TRUE);
}

static guint64 get_error_string(const Call *call)
{
    return describe_status(call, FALSE);
}

static guint64 get_device(const Call *call)
{
    return answer(call, 0, sizeof(int));
}

static guint64 get_device_count(const Call *call)
{
    return answer(call, 1, sizeof(int));
}

static guint64 get_limit(const Call *call)
{
    const DeviceLimits *limits = &call->warp->run->settings.limits;
    const gsize values[] = {limits->stack_bytes, limits->printf_bytes, limits->heap_bytes, 0,
                            limits->pending_launches};
    guint64 which = argument(call, 1);
    return which < G_N_ELEMENTS(values) && values[which] != 0
               ? answer(call, values[which], sizeof(guint64))
               : refuse(call, UNSUPPORTED_LIMIT);
}

static Dim3 size_argument(const Call *call, guint position)
{
    guint32 sides[3] = {0};
    for (guint i = 0; i < 3; i++) {
        const guint8 *at =
            memory_access_lane(call->warp, call->op, call->lane, ACCESS_READ,
                               argument(call, position) + i * sizeof *sides, sizeof *sides);
        if (at != NULL)
            memcpy(&sides[i], at, sizeof *sides);
    }
    return (Dim3){sides[0], sides[1], sides[2]};
}

static const KernelSignature *kernel_at(PtxModule *module, guint64 address)
{
    const GPtrArray *kernels = ptx_module_kernels(module);
    for (guint i = 0; i < kernels->len; i++)
        if (function_address(((const KernelSignature *)kernels->pdata[i])->symbol) == address)
            return kernels->pdata[i];
    return NULL;
}

/* NULL, with the run stopped, if there is no memory for it. */
static ChildGrid *child_new(const Call *call, const char *name, Dim3 grid, Dim3 block, gsize bytes)
{
    Run *run = call->warp->run;
    Array *parameters = array_new("the arguments", ELEMENT_UCHAR, 1, &bytes, NULL);
    if (parameters == NULL) {
        run_stop(run, RUN_OUT_OF_MEMORY);
        return NULL;
    }
    ChildGrid *child = g_new(ChildGrid, 1);
    *child = (ChildGrid){.name = g_intern_string(name),
                         .launch = {.grid = grid,
                                    .block = block,
                                    .parameters = parameters,
                                    .arrays = run->launch->arrays,
                                    .textures = run->launch->textures},
                         .place = call->op->instruction->place,
                         .block = call->warp->block->index};
    return child;
}

/* The kernel stores the child's arguments in the buffer, and then launches that. */
static guint64 get_parameter_buffer(const Call *call)
{
    const KernelSignature *kernel = kernel_at(call->warp->run->code->module, argument(call, 0));
    if (kernel == NULL) {
        warp_fault(call->warp, (Fault){FAULT_BAD_CALL, call->op, 1u << call->lane});
        refuse(call, INVALID_FUNCTION);
        return 0;
    }
    guint64 buffer = take_scratch(call, kernel->parameter_bytes);
    ChildGrid *child = buffer != 0 ? child_new(call, kernel->name, size_argument(call, 1),
                                               size_argument(call, 2), kernel->parameter_bytes)
                                   : NULL;
    if (child == NULL)
        return 0;
    child->kernel = kernel;
    child->launch.kernel = kernel->symbol;
    child->launch.shared_bytes = (guint32)argument(call, 3);
    g_hash_table_insert(call->runtime->prepared, GSIZE_TO_POINTER(buffer), child);
    return buffer;
}

static const char *parameter_at(const ChildGrid *child, gsize offset)
{
    const char *name = offset == 0 ? "destination" : "source";
    for (guint i = 0; child->kernel != NULL && i < child->kernel->n_parameters; i++)
        name = child->kernel->parameters[i].offset <= offset ? child->kernel->parameters[i].name
                                                             : name;
    return g_intern_string(name);
}

static gboolean passes_private_memory(const Call *call, const ChildGrid *child)
{
    const Array *parameters = child->launch.parameters;
    for (gsize at = 0; at + sizeof(guint64) <= parameters->bytes; at += sizeof(guint64)) {
        guint64 address;
        memcpy(&address, parameters->data + at, sizeof address);
        Target target = memory_target(call->warp, address);
        if (target.region == NULL || target.region->array != NULL ||
            address - target.start > target.region->bytes)
            continue;
        Finding finding = {.cause = CAUSE_PRIVATE_POINTER_TO_CHILD,
                           .details.names = {child->name, parameter_at(child, at)}};
        warp_fault(call->warp, (Fault){FAULT_DESCRIBED, call->op, 1u << call->lane, .size = 1,
                                       target.region, .finding = &finding, .ends_thread = TRUE});
        return TRUE;
    }
    return FALSE;
}

static DeviceStream *find_stream(const Call *call, guint64 handle)
{
    return device_streams_find(call->runtime->streams, handle, call->warp->block->index,
                               warp_thread(call->warp, call->lane));
}

/* A GPU runs children while their parent goes on, so only those that must wait count as pending.
 * On an H200, the children of one thread kept up with it, but not those of thousands. */
static guint64 check_child(const Call *call, const ChildGrid *child)
{
    const Family *family = call->runtime->family;
    Run *run = call->warp->run;
    g_autoptr(GError) error = NULL;
    if (child->kernel != NULL && !family->check_launch(child->kernel, &child->launch, &error)) {
        report(call, CAUSE_CHILD_REFUSED,
               (Details){.names = {child->name, g_intern_string(error->message)}});
        return refuse(call, INVALID_CONFIGURATION);
    }
    gsize most = run->settings.limits.pending_launches;
    if (family->n_pending + call->runtime->n_tails >= most) {
        report(call, CAUSE_TOO_MANY_PENDING, (Details){{(gint64)most}, {child->name}});
        return refuse(call, TOO_MANY_PENDING);
    }
    g_hash_table_add(call->runtime->launchers, thread_key(call));
    if (g_hash_table_size(call->runtime->launchers) > most)
        report(call, CAUSE_MANY_LAUNCH_AT_ONCE, (Details){{(gint64)most}, {child->name}});
    if (family->depth >= MOST_DEPTH) {
        report(call, CAUSE_ENDLESS_LAUNCHES, (Details){{family->depth}, {child->name}});
        run_stop(run, RUN_HUNG);
    }
    return SUCCESS;
}

/* Takes the child. */
static guint64 queue(const Call *call, ChildGrid *child, guint64 handle)
{
    DeviceRuntime *runtime = call->runtime;
    DeviceStream *stream = find_stream(call, handle);
    guint64 status = stream != NULL ? check_child(call, child) : refuse_handle(call, "stream");
    if (status != SUCCESS || passes_private_memory(call, child)) {
        child_grid_free(child);
        return status;
    }
    child->number = runtime->children->len;
    child->is_tail = handle == STREAM_TAIL;
    runtime->n_tails += (gsize)child->is_tail;
    device_stream_add(stream, child);
    g_ptr_array_add(runtime->children, child);
    ANNOUNCE(call->warp->block->worker, work_queued, call->warp, call->lane, child->number);
    return SUCCESS;
}

static guint64 launch_grid(const Call *call)
{
    guint64 buffer = argument(call, 0);
    gpointer found;
    if (!g_hash_table_steal_extended(call->runtime->prepared, GSIZE_TO_POINTER(buffer), NULL,
                                     &found))
        return refuse(call, INVALID_VALUE);
    const Array *parameters = ((ChildGrid *)found)->launch.parameters;
    memcpy(parameters->data, scratch_bytes(call, buffer), parameters->bytes);
    return queue(call, found, argument(call, 1));
}

static guint64 create_stream(const Call *call)
{
    enum { NON_BLOCKING = 1 };
    if (argument(call, 1) > NON_BLOCKING)
        return refuse(call, INVALID_VALUE);
    return answer(call, device_streams_create(call->runtime->streams, FALSE), sizeof(guint64));
}

static guint64 create_event(const Call *call)
{
    enum { DISABLE_TIMING = 2 };
    if ((argument(call, 1) & DISABLE_TIMING) == 0)
        return refuse(call, INVALID_VALUE);
    return answer(call, device_streams_create(call->runtime->streams, TRUE), sizeof(guint64));
}

static guint64 destroy_stream(const Call *call)
{
    return device_streams_destroy(call->runtime->streams, argument(call, 0), FALSE)
               ? SUCCESS
               : refuse_handle(call, "stream");
}

static guint64 destroy_event(const Call *call)
{
    return device_streams_destroy(call->runtime->streams, argument(call, 0), TRUE)
               ? SUCCESS
               : refuse_handle(call, "event");
}

static guint64 use_event(const Call *call, gboolean records)
{
    guint64 handle = argument(call, (guint)records);
    if (handle == STREAM_TAIL || handle == STREAM_FIRE_AND_FORGET)
        return refuse(call, INVALID_VALUE);
    DeviceStream *stream = find_stream(call, handle);
    DeviceStream *event =
        device_streams_find_event(call->runtime->streams, argument(call, !records));
    if (stream == NULL || event == NULL)
        return refuse_handle(call, stream == NULL ? "stream" : "event");
    if (records)
        device_event_record(event, stream);
    else
        device_stream_wait(stream, event);
    return SUCCESS;
}

static guint64 record_event(const Call *call)
{
    return use_event(call, TRUE);
}

static guint64 wait_for_event(const Call *call)
{
    return use_event(call, FALSE);
}

static guint64 allocate(const Call *call)
{
    if (argument(call, 1) == 0)
        return refuse(call, INVALID_VALUE);
    guint64 address = heap_allocate(call->warp, call->op, argument(call, 1));
    return address != 0 ? answer(call, address, sizeof address) : refuse(call, OUT_OF_MEMORY);
}

static guint64 release(const Call *call)
{
    heap_release(call->warp, call->op, call->lane, argument(call, 0));
    return SUCCESS;
}

static guint64 queue_transfer(const Call *call, const char *name, RowTransfer transfer,
                              guint64 rows)
{
    if (transfer.width == 0 || rows == 0)
        return SUCCESS;
    if (transfer.width > ARRAY_MAX_BYTES || rows > ARRAY_MAX_BYTES / transfer.width)
        return refuse(call, INVALID_VALUE);
    Dim3 grid = {(guint32)((transfer.width - 1) / TRANSFER_THREADS + 1), (guint32)rows, 1};
    ChildGrid *child = child_new(call, name, grid, (Dim3){TRANSFER_THREADS, 1, 1}, sizeof transfer);
    if (child == NULL)
        return OUT_OF_MEMORY;
    memcpy(child->launch.parameters->data, &transfer, sizeof transfer);
    return queue(call, child, argument(call, call->op->instruction->n_sources - 1U));
}

static guint64 queue_copy(const Call *call, const char *name, RowTransfer transfer, guint64 rows)
{
    enum { DEVICE_TO_DEVICE = 3 };
    if (argument(call, call->op->instruction->n_sources - 2U) < DEVICE_TO_DEVICE)
        return refuse(call, INVALID_DIRECTION);
    return transfer.from != 0 ? queue_transfer(call, name, transfer, rows)
                              : refuse(call, INVALID_VALUE);
}

static guint64 copy(const Call *call)
{
    return queue_copy(call, "cudaMemcpyAsync",
                      (RowTransfer){argument(call, 0), argument(call, 1), argument(call, 2)}, 1);
}

static guint64 copy_rows(const Call *call)
{
    return queue_copy(call, "cudaMemcpy2DAsync",
                      (RowTransfer){argument(call, 0), argument(call, 2), argument(call, 4),
                                    argument(call, 1), argument(call, 3)},
                      argument(call, 5));
}

static guint64 set(const Call *call)
{
    return queue_transfer(
        call, "cudaMemsetAsync",
        (RowTransfer){argument(call, 0), .width = argument(call, 2), .value = argument(call, 1)},
        1);
}

static guint64 set_rows(const Call *call)
{
    return queue_transfer(call, "cudaMemset2DAsync",
                          (RowTransfer){argument(call, 0), .width = argument(call, 3),
                                        argument(call, 1), .value = argument(call, 2)},
                          argument(call, 4));
}

HANDLER(run_runtime_call)
{
    static guint64 (*const functions[])(const Call *) = {
#define FUNCTION(name, n_parameters, handler) handler,
#include "ptx/device-runtime.def"
    };
    FOR_LANES_IN (lane, warp->mask) {
        Call call = {warp->run->device_runtime, warp, op, lane};
        lane_set(warp, op->instruction->results[0], lane,
                 functions[op->instruction->form.m](&call));
    }
    warp->fuel -= CALL_COST;
    warp->changes++;
    return warp_after_observers(warp, op);
}
