#include "exec/host-call.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

/* The learner's code can write the block, so we keep our own copy of its layout. */
typedef struct {
    int file;
    gsize bytes;
    CallBlock *block;
    CallArray *layout;
} SharedBlock;

static void shared_block_clear(SharedBlock *shared)
{
    if (shared->block != NULL)
        munmap(shared->block, shared->bytes);
    if (shared->file >= 0)
        close(shared->file);
    g_free(shared->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharedBlock, shared_block_clear)

static gsize reserve(SharedBlock *shared, gsize bytes)
{
    enum { ALIGNMENT = 64 };
    gsize at = shared->bytes;
    shared->bytes += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return at;
}

static gsize bit_bytes(const Array *array)
{
    return (array->bytes + 7) / 8;
}

/* Returns the offset of each word that may hold an address. */
static GArray *lay_out(SharedBlock *shared, const CallArguments *arguments, CallBlock *head)
{
    const GPtrArray *arrays = arguments->arrays;
    GArray *pointers = g_array_new(FALSE, FALSE, sizeof(CallWord));
    reserve(shared, sizeof *head + arrays->len * sizeof(CallArray));
    head->values_at = reserve(shared, arguments->values->len * sizeof(guint64));
    for (guint i = 0; i < arguments->pointers->len; i++) {
        CallWord at = head->values_at + g_array_index(arguments->pointers, guint, i) * sizeof at;
        g_array_append_val(pointers, at);
    }
    shared->layout = g_new(CallArray, arrays->len);
    for (guint i = 0; i < arrays->len; i++) {
        const Array *array = arrays->pdata[i];
        CallArray *place = &shared->layout[i];
        *place = (CallArray){array->address, array->bytes, array->type,
                             reserve(shared, array->bytes), array->defined != NULL};
        place->bits_at = reserve(shared, bit_bytes(array));
        g_strlcpy(place->name, array->name, sizeof place->name);
        for (guint k = 0; array->pointers != NULL && k < array->pointers->len; k++) {
            CallWord at = place->data_at + g_array_index(array->pointers, gsize, k);
            g_array_append_val(pointers, at);
        }
    }
    head->n_pointers = pointers->len;
    head->pointers_at = reserve(shared, pointers->len * sizeof(CallWord));
    return pointers;
}

static gboolean share_arguments(SharedBlock *shared, const CallArguments *arguments, GError **error)
{
    CallBlock head = {arguments->arrays->len, .n_times = arguments->timed ? CALL_MOST_TIMES : 0};
    g_autoptr(GArray) pointers = lay_out(shared, arguments, &head);
    shared->file = memfd_create("arguments", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    char *bytes =
        shared->file >= 0 && ftruncate(shared->file, (off_t)shared->bytes) == 0 &&
                fcntl(shared->file, F_ADD_SEALS, F_SEAL_SHRINK) == 0
            ? mmap(NULL, shared->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, shared->file, 0)
            : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return fail(error, ERROR_UNSUPPORTED, "cannot pass the arrays: %s", g_strerror(errno));
    shared->block = (CallBlock *)bytes;
    *shared->block = head;
    for (guint i = 0; i < arguments->values->len; i++)
        ((guint64 *)(bytes + head.values_at))[i] = g_array_index(arguments->values, guint64, i);
    for (guint i = 0; i < pointers->len; i++)
        ((CallWord *)(bytes + head.pointers_at))[i] = g_array_index(pointers, CallWord, i);
    for (guint i = 0; i < arguments->arrays->len; i++) {
        const Array *array = arguments->arrays->pdata[i];
        call_block_arrays(shared->block)[i] = shared->layout[i];
        memcpy(bytes + shared->layout[i].data_at, array->data, array->bytes);
        if (array->defined != NULL)
            memcpy(bytes + shared->layout[i].bits_at, array->defined, bit_bytes(array));
    }
    return TRUE;
}

static gboolean take_array(const SharedBlock *shared, guint index, Array *array,
                           LaunchResult *result, GError **error)
{
    const char *data = (const char *)shared->block + shared->layout[index].data_at;
    const char *bits = call_block_arrays(shared->block)[index].has_bits
                           ? (const char *)shared->block + shared->layout[index].bits_at
                           : NULL;
    if (!call_block_arrays(shared->block)[index].was_written &&
        memcmp(array->data, data, array->bytes) == 0)
        return TRUE;
    if (launch_result_add_change(result, array, error) == NULL)
        return FALSE;
    memcpy(array->data, data, array->bytes);
    if (!result->checked) {
        array_infer_defined(array);
    } else if (bits == NULL) {
        array_define_all(array);
    } else {
        array_undefine_all(array);
        memcpy(array->defined, bits, bit_bytes(array));
        array_settle_defined(array);
    }
    return TRUE;
}

static void take_timing(const CallBlock *outcome, Timing *timing)
{
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
    g_array_append_vals(seconds, outcome->seconds, (guint)MIN(outcome->n_times, CALL_MOST_TIMES));
    if (seconds->len == 0)
        return;
    timing_summarise(timing, seconds);
    timing->warm_ups = 1;
    timing->copy_rate = outcome->copy_rate;
}

static gboolean take_results(const SharedBlock *shared, const GPtrArray *arrays, HostCall *call,
                             GError **error)
{
    LaunchResult *result = call->result;
    call->outcome = *shared->block;
    call->outcome.error[sizeof call->outcome.error - 1] = '\0';
    for (guint i = 0; i < arrays->len; i++)
        if (call_block_arrays(shared->block)[i].was_freed && !call->outcome.has_failed)
            call->freed = ((const Array *)arrays->pdata[i])->name;
    result->cut_short =
        !call->outcome.has_returned || call->outcome.has_failed || call->freed != NULL;
    for (guint i = 0; !result->cut_short && i < arrays->len; i++) {
        if (!take_array(shared, i, arrays->pdata[i], result, error)) {
            launch_result_undo(result);
            return FALSE;
        }
    }
    take_timing(&call->outcome, &result->timing);
    return TRUE;
}

gboolean host_call_run(const Executable *executable, const CallArguments *arguments,
                       const RunOptions *options, Sink *sink, HostCall *call, GError **error)
{
    g_auto(SharedBlock) shared = {-1};
    if (!share_arguments(&shared, arguments, error))
        return FALSE;
    g_autofree char *file = g_strdup_printf("%d", shared.file);
    g_autofree char *bytes = g_strdup_printf("%zu", shared.bytes);
    RunOptions own = *options;
    own.arguments = (const char *[]){file, bytes, NULL};
    own.inherited_file = shared.file;
    own.experiment.record = own.experiment.history = own.experiment.is_call = TRUE;
    gint64 began = g_get_monotonic_time();
    call->execution = executable_run(executable, &own, sink, error);
    const Execution *execution = call->execution;
    if (execution == NULL)
        return FALSE;
    if (execution->history != NULL)
        history_keep_record(execution->history, &execution->record);
    for (guint i = 0; execution->history != NULL && i < arguments->arrays->len; i++)
        history_add_argument(execution->history, arguments->arrays->pdata[i]);
    LaunchResult *result = call->result = launch_result_new();
    result->on_gpu = execution->on_gpu;
    result->checked = !execution->on_gpu && !options->unchecked;
    result->seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    g_string_append_len(result->output, execution->output->str, (gssize)execution->output->len);
    g_string_append_len(result->output, execution->errors->str, (gssize)execution->errors->len);
    return take_results(&shared, arguments->arrays, call, error);
}

void host_call_clear(HostCall *call)
{
    g_clear_pointer(&call->execution, execution_free);
    g_clear_pointer(&call->result, launch_result_free);
    *call = (HostCall){0};
}
