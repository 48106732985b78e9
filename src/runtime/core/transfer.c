#include "runtime/core/transfer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/capture.h"
#include "runtime/core/clock.h"
#include "runtime/core/garbage.h"
#include "runtime/core/hazard.h"
#include "runtime/core/host-heap.h"
#include "runtime/core/registry.h"
#include "runtime/core/results.h"
#include "runtime/core/snapshot.h"
#include "runtime/core/streams.h"
#include "runtime/core/written.h"

typedef struct {
    Work work;
    Span to, from;
    guint8 *staged; /* the source, if it was the host's ordinary memory */
    Transfer transfer;
} TransferWork;

static Span find_span(Runtime *runtime, const void *pointer, const Transfer *transfer, gsize pitch,
                      gboolean writes)
{
    guint64 address = GPOINTER_TO_SIZE(pointer);
    Allocation *allocation = allocation_near(runtime, address);
    gboolean by_device_view = allocation != NULL && allocation->kind == MEMORY_REGISTERED &&
                              allocation->array != NULL && is_cuda_address(runtime, address);
    guint64 start = by_device_view       ? allocation->array->address
                    : allocation != NULL ? allocation->address
                                         : 0;
    return (Span){allocation, address - start, transfer->width, transfer->rows, pitch, writes};
}

static gboolean is_on_device(const Span *span)
{
    return span->allocation != NULL && span->allocation->kind == MEMORY_DEVICE;
}

/* NULL for host memory whose name is not known. */
static const char *find_name(Runtime *runtime, const Span *span)
{
    HostBuffer buffer;
    const Allocation *allocation = span->allocation;
    if (allocation != NULL && (allocation->kind != MEMORY_REGISTERED || !allocation->is_nameless))
        return allocation->name;
    return host_buffer_find(runtime, GPOINTER_TO_SIZE(span_row(span, 0)), &buffer) ? buffer.name
                                                                                   : NULL;
}

static const char *name_span(Runtime *runtime, const Span *span)
{
    const char *name = find_name(runtime, span);
    return name != NULL ? name : "the host";
}

static gboolean fits(const Span *span, gsize offset, gsize bytes)
{
    gsize leading;
    return offset <= bytes && span->width <= bytes - offset &&
           g_size_checked_mul(&leading, span->rows - 1, span->pitch) &&
           leading <= bytes - offset - span->width;
}

static Finding *describe(Call *call, FindingCause cause, const Span *span, Details details)
{
    Finding *finding = call_finding(call, cause, details);
    finding->first.access = span->writes ? ACCESS_WRITE : ACCESS_READ;
    return span->allocation != NULL ? allocation_describe(span->allocation, finding) : finding;
}

static Finding *describe_size(Call *call, const Span *span, gsize offset, gsize bytes)
{
    return describe(call, offset != 0 ? CAUSE_COPY_TOO_LONG_FROM : CAUSE_COPY_TOO_LONG, span,
                    (Details){{(gint64)span_length(span), (gint64)bytes, (gint64)offset}});
}

static gboolean is_mapped(guint64 address)
{
    guint64 page = address - address % (guint64)getpagesize();
    return mincore(GSIZE_TO_POINTER(page), 1, &(unsigned char){0}) == 0 || errno != ENOMEM;
}

/* What the real runtime refuses, or crashes on, in one side of a transfer. */
static Finding *check_span(Call *call, const Span *span)
{
    const Allocation *allocation = span->allocation;
    if (allocation == NULL && (span->offset == 0 || is_cuda_address(call->runtime, span->offset) ||
                               !is_mapped(span->offset)))
        return describe(call, span->offset == 0 ? CAUSE_COPY_THROUGH_NULL : CAUSE_COPY_THROUGH_WILD,
                        span, (Details){.names = {NULL, span->writes ? "destination" : "source"}});
    if (allocation == NULL)
        return NULL;
    if (allocation->is_freed && !(allocation->is_of_graph && call->is_for_graph)) {
        Finding *finding = describe(call, CAUSE_COPY_USES_FREED, span, (Details){0});
        finding->other = allocation->freed;
        return finding;
    }
    if (!fits(span, span->offset, allocation->bytes))
        return describe_size(call, span, span->offset, allocation->bytes);
    return NULL;
}

/* The real runtime cannot know the size of the host's memory, and would go past its end. */
static gboolean check_host_size(Call *call, const Span *span)
{
    Runtime *runtime = call->runtime;
    HostBuffer buffer;
    if (span->allocation != NULL || !host_buffer_find(runtime, span->offset, &buffer) ||
        fits(span, span->offset - buffer.address, buffer.bytes))
        return TRUE;
    Finding *finding = describe_size(call, span, span->offset - buffer.address, buffer.bytes);
    if (buffer.name != NULL && buffer.bytes == sizeof(void *))
        finding->advice = ADVICE_PASS_POINTER_ITSELF;
    finding->spot.name = buffer.name != NULL ? buffer.name : "the host's array";
    finding->allocated = buffer.place;
    send_finding(runtime, call->function, finding);
    return FALSE;
}

static const char *const kind_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                         "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

const char *transfer_direction_name(guint direction)
{
    return kind_names[direction];
}

/* Pinned and managed memory can stand for either side. */
static gboolean is_on_wrong_side(const Span *span, gboolean called_device)
{
    return called_device ? span->allocation == NULL : is_on_device(span);
}

/* Interned. */
static const char *describe_side(Runtime *runtime, const Span *span)
{
    const char *name = find_name(runtime, span);
    const char *kind =
        span->allocation != NULL ? allocation_kind_name(span->allocation) : "host memory";
    g_autofree char *text = name != NULL ? g_strdup_printf("%s (%s)", name, kind) : g_strdup(kind);
    return g_intern_string(text);
}

static Finding *check_direction(Call *call, const Span *to, const Span *from, guint kind)
{
    Runtime *runtime = call->runtime;
    if (kind == COPY_BY_POINTERS ||
        (!is_on_wrong_side(to, kind & 1) && !is_on_wrong_side(from, kind >> 1)))
        return NULL;
    gboolean has_symbol = (to->allocation == NULL &&
                           registry_find_variable(runtime, GSIZE_TO_POINTER(to->offset)) != NULL) ||
                          (from->allocation == NULL &&
                           registry_find_variable(runtime, GSIZE_TO_POINTER(from->offset)) != NULL);
    Finding *finding =
        describe(call, CAUSE_WRONG_DIRECTION, to->allocation != NULL ? to : from,
                 (Details){.names = {NULL, kind_names[kind], describe_side(runtime, from),
                                     describe_side(runtime, to)}});
    if (has_symbol)
        finding->advice = ADVICE_COPY_BY_SYMBOL;
    else if (to->allocation == NULL && from->allocation == NULL)
        finding->advice = ADVICE_ONE_SIDE_ON_DEVICE;
    return finding;
}

/* Another stream may have freed it since the transfer was queued, or the host since it became a
 * node. */
static gboolean is_still_there(const Work *work, const Span *span)
{
    const Allocation *allocation = span->allocation;
    gboolean is_node = work->graph_run.serial != 0;
    Details details = {.names = {work->name}};
    if (allocation == NULL && is_node && span->rows > 0 && !is_mapped(span->offset)) {
        send_finding(work->runtime, work->name,
                     finding_with(CAUSE_GRAPH_USES_LOST_MEMORY, work->place, details));
        return FALSE;
    }
    if (allocation == NULL || allocation->array != NULL)
        return TRUE;
    Finding *finding = finding_with(is_node ? CAUSE_GRAPH_USES_FREED : CAUSE_FREED_IN_OTHER_STREAM,
                                    work->place, details);
    finding->other = allocation->freed;
    send_finding(work->runtime, work->name, allocation_describe(allocation, finding));
    return FALSE;
}

/* NULL unless other work, or the host, may use the same allocation meanwhile. */
static Use *add_use(const TransferWork *self, const Span *span, GPtrArray *uses)
{
    if (!hazard_is_possible(&self->work, span->allocation))
        return NULL;
    Use *use = use_of_span(span, &self->work);
    g_ptr_array_add(uses, use);
    return use;
}

static void fill_row(guint8 *row, const Transfer *transfer)
{
    if (transfer->element_bytes <= 1)
        memset(row, transfer->value, transfer->width);
    else
        for (gsize at = 0; at < transfer->width; at += transfer->element_bytes)
            memcpy(row + at, &transfer->value, transfer->element_bytes);
}

static void move_bytes(const TransferWork *self, const Span *from)
{
    Runtime *runtime = self->work.runtime;
    const Span *to = &self->to;
    /* The program is ending, so a registered array on its stack may be gone. */
    if (queue_is_abandoned(runtime) && span_is_on_host(to))
        return;
    if (from != NULL && span_is_on_host(from) && self->staged == NULL)
        garbage_touch_span(runtime, from);
    if (!is_on_device(to))
        garbage_touch_span(runtime, to);
    if (to->allocation != NULL)
        snapshots_prepare_write(to->allocation, to->rows * to->width);
    for (gsize row = 0; row < to->rows; row++) {
        if (from != NULL)
            memmove(span_row(to, row), span_row(from, row), to->width);
        else
            fill_row(span_row(to, row), &self->transfer);
    }
    if (from != NULL)
        written_copy(to, from);
    else
        written_set(to);
}

static void run_transfer(Work *work)
{
    Runtime *runtime = work->runtime;
    const TransferWork *self = (const TransferWork *)work;
    const Span *to = &self->to, *from = work->action == ACTION_COPY ? &self->from : NULL;
    if (runtime_error(runtime) != CALL_SUCCESS || !is_still_there(work, to) ||
        !is_still_there(work, &self->from))
        return;
    g_autoptr(GPtrArray) uses = uses_new();
    Use *write = add_use(self, to, uses);
    add_use(self, &self->from, uses);
    g_autofree guint8 *old = NULL;
    if (write != NULL && to->allocation->uses != NULL) {
        write->old = old = g_memdup2(span_row(to, 0), span_length(to));
        write->old_start = to->offset;
    }
    move_bytes(self, from);
    clock_time_transfer(work, to, from);
    hazards_check_and_report(work, uses);
    results_note_transfer(work, to, from);
    if (from != NULL && is_on_device(from) && !is_on_device(to) && !queue_is_abandoned(runtime))
        garbage_receive(work, to, from);
}

const Transfer *transfer_of_work(const Work *work)
{
    return work->run == run_transfer ? &((const TransferWork *)work)->transfer : NULL;
}

gboolean transfer_writes_pageable(const Work *work)
{
    return work->run == run_transfer && ((const TransferWork *)work)->to.allocation == NULL;
}

static void clear_transfer(Work *work)
{
    g_free(((TransferWork *)work)->staged);
}

/* As a GPU's driver does, so that the host may reuse its memory at once. */
static void stage_source(TransferWork *self)
{
    Span *from = &self->from;
    garbage_touch_span(self->work.runtime, from);
    self->staged = g_malloc_n(from->rows, from->width);
    for (gsize row = 0; row < from->rows; row++)
        memcpy(self->staged + row * from->width, span_row(from, row), from->width);
    from->offset = GPOINTER_TO_SIZE(self->staged);
    from->pitch = from->width;
    self->work.clear = clear_transfer;
}

static CallStatus check_copy(Call *call, const Span *to, const Span *from, guint kind)
{
    Finding *fault = check_span(call, to);
    if (fault == NULL)
        fault = check_span(call, from);
    if (fault != NULL)
        return call_refuse_with(call, CALL_INVALID_VALUE, fault);
    fault = check_direction(call, to, from, kind);
    if (fault == NULL)
        return CALL_SUCCESS;
    /* The real runtime looks only at the sides that are said to be the device's. */
    if (((kind & 1) && to->allocation == NULL) || ((kind >> 1) && from->allocation == NULL))
        return call_refuse_with(call, CALL_INVALID_VALUE, fault);
    send_finding(call->runtime, call->function, fault);
    return CALL_SUCCESS;
}

static CallStatus refuse_pitch(Call *call, const Transfer *transfer)
{
    gsize width = transfer->width, pitch = MIN(transfer->to_pitch, transfer->from_pitch);
    return call_refuse_with(
        call, transfer->rows > 1 ? CALL_INVALID_PITCH_VALUE : CALL_INVALID_VALUE,
        call_finding(call, CAUSE_PITCH_TOO_SMALL, (Details){{(gint64)width, (gint64)pitch}}));
}

typedef enum { WAITS_FOR_NOTHING, WAITS_FOR_STREAM, WAITS_FOR_COPY } Waiting;

/* The driver takes managed memory for the host's if the direction says so. */
static gboolean is_managed_called_host(const Span *span, guint kind)
{
    return span->allocation != NULL && span->allocation->kind == MEMORY_MANAGED &&
           kind != COPY_BY_POINTERS && (span->writes ? kind & 1 : kind >> 1) == 0;
}

/* As the notes at the top of cuda_runtime_api.h say, and as an H200 did where they leave it open.
 */
static Waiting find_waiting(const Span *to, const Span *from, const Transfer *transfer)
{
    if (is_on_device(to) && is_on_device(from))
        return WAITS_FOR_NOTHING;
    if (!transfer->is_async)
        return is_on_device(to) && from->allocation == NULL ? WAITS_FOR_STREAM : WAITS_FOR_COPY;
    return to->allocation == NULL || (span_is_on_host(to) && span_is_on_host(from)) ||
                   is_managed_called_host(to, transfer->kind) ||
                   is_managed_called_host(from, transfer->kind)
               ? WAITS_FOR_COPY
               : WAITS_FOR_NOTHING;
}

/* Unless it is asynchronous, a transfer that involves another device's memory is in order with all
 * work on that device and on its own. */
static DeviceSet find_joined_devices(const Work *work, const Transfer *transfer)
{
    DeviceSet own = context_bit(work->stream->context), devices = own | transfer->joins;
    for (guint i = 0; i < work->spans->len; i++) {
        const Span *span = &g_array_index(work->spans, Span, i);
        devices |= is_on_device(span) ? context_bit(span->allocation->context) : 0;
    }
    return transfer->is_async || (devices == own && transfer->joins == 0) ? 0 : devices;
}

CallStatus transfer_copy(Call *call, Stream *stream, Transfer transfer)
{
    Runtime *runtime = call->runtime;
    if (transfer.kind > COPY_BY_POINTERS)
        return call_refuse_with(
            call, CALL_INVALID_MEMCPY_DIRECTION,
            call_finding(call, CAUSE_NO_DIRECTION, (Details){{(int)transfer.kind}}));
    if (!transfer.is_async)
        TRY(capture_forbid(call, stream));
    if (transfer.width == 0 || transfer.rows == 0)
        return CALL_SUCCESS;
    if (transfer.width > MIN(transfer.to_pitch, transfer.from_pitch))
        return refuse_pitch(call, &transfer);
    Span to = find_span(runtime, transfer.to, &transfer, transfer.to_pitch, TRUE);
    Span from = find_span(runtime, transfer.from, &transfer, transfer.from_pitch, FALSE);
    CallStatus status = check_copy(call, &to, &from, transfer.kind);
    if (status != CALL_SUCCESS)
        return status;
    if (!check_host_size(call, &to) || !check_host_size(call, &from))
        stop_program();

    gsize bytes = transfer.width * transfer.rows;
    call_record(call, bytes, "%s -> %s: %zu bytes%s", name_span(runtime, &from),
                name_span(runtime, &to), bytes, stream->suffix);
    call->facts.action = ACTION_COPY;
    call->facts.direction = (CopyDirection)(!span_is_on_host(&to) + 2 * !span_is_on_host(&from));
    call->facts.is_async = transfer.is_async;
    call->facts.is_pageable = to.allocation == NULL || from.allocation == NULL;
    TransferWork *self = work_new(call, stream, sizeof *self, run_transfer);
    self->to = to;
    self->from = from;
    self->transfer = transfer;
    work_use(&self->work, to);
    work_use(&self->work, from);
    self->work.joins = find_joined_devices(&self->work, &transfer);
    Waiting waiting = call->is_for_graph ? WAITS_FOR_NOTHING : find_waiting(&to, &from, &transfer);
    self->work.is_staged = waiting == WAITS_FOR_STREAM;
    if (waiting == WAITS_FOR_STREAM)
        status = queue_wait_for_stream(runtime, stream);
    if (waiting != WAITS_FOR_COPY && from.allocation == NULL && !call->is_for_graph)
        stage_source(self);
    guint64 serial = queue_add(call, &self->work);
    return waiting == WAITS_FOR_COPY ? queue_wait(runtime, serial) : status;
}

/* What the program wrote as the value of its next memset, if that was no integer; otherwise 0. */
static _Thread_local double real_value;

void transfer_note_memset_value(double value)
{
    real_value = value;
}

static void check_value(Call *call, const Span *to, int value, double real)
{
    Runtime *runtime = call->runtime;
    const CType *element = to->allocation->type;
    guint8 byte = (guint8)value;
    gboolean is_byte =
        (value >= G_MININT8 && value <= G_MAXUINT8) || (guint)value == byte * 0x01010101u;
    gboolean is_exact = real == value && element != NULL && element->size == 1;
    if (!runtime->settings.checks || (is_byte && (real == 0 || is_exact)))
        return;
    g_autofree char *text = real != 0 ? g_strdup_printf("%g", real) : g_strdup_printf("%d", value);
    send_finding(runtime, call->function,
                 describe(call, real != 0 ? CAUSE_MEMSET_OF_FLOAT : CAUSE_MEMSET_OF_WIDE_VALUE, to,
                          (Details){{byte}, {NULL, text}}));
}

/* A size of 0 may be right by itself. With a value that looks like the size, it is not. */
static void check_empty_set(Call *call, const Span *to, int value)
{
    Runtime *runtime = call->runtime;
    Allocation *allocation = to->allocation;
    if (allocation == NULL || !runtime->settings.checks)
        return;
    allocation->empty_memset = call_place(call);
    if ((gsize)value <= allocation->bytes &&
        (value > G_MAXUINT8 || (gsize)value == allocation->bytes))
        send_finding(runtime, call->function,
                     describe(call, CAUSE_MEMSET_SWAPPED, to, (Details){{value}}));
}

CallStatus transfer_set(Call *call, Stream *stream, Transfer transfer)
{
    Runtime *runtime = call->runtime;
    double real = real_value;
    real_value = 0;
    if (!transfer.is_async)
        TRY(capture_forbid(call, stream));
    Span to = find_span(runtime, transfer.to, &transfer, MAX(transfer.to_pitch, 1), TRUE);
    if (transfer.width == 0 || transfer.rows == 0) {
        check_empty_set(call, &to, transfer.value);
        return CALL_SUCCESS;
    }
    Finding *fault = check_span(call, &to);
    if (fault == NULL && to.allocation == NULL)
        fault = call_finding(call, CAUSE_MEMSET_OF_HOST_MEMORY, (Details){0});
    if (fault != NULL)
        return call_refuse_with(call, CALL_INVALID_VALUE, fault);
    if (transfer.rows > 1 && transfer.width > transfer.to_pitch)
        return call_refuse(call, CALL_INVALID_VALUE, "its rows are wider than its pitch");

    gsize bytes = transfer.width * transfer.rows;
    call_record(call, bytes, "%s: %zu bytes of %d%s", to.allocation->name, bytes,
                transfer.value & 0xff, stream->suffix);
    if (transfer.element_bytes <= 1)
        check_value(call, &to, transfer.value, real);
    call->facts.action = ACTION_MEMSET;
    call->facts.is_async = transfer.is_async;
    TransferWork *self = work_new(call, stream, sizeof *self, run_transfer);
    self->to = to;
    self->transfer = transfer;
    work_use(&self->work, to);
    self->work.joins = find_joined_devices(&self->work, &transfer);
    guint64 serial = queue_add(call, &self->work);
    return transfer.is_async || is_on_device(&to) ? CALL_SUCCESS : queue_wait(runtime, serial);
}
