#include "runtime/core/memory.h"

#include "runtime/core/capture.h"
#include "runtime/core/hazard.h"
#include "runtime/core/pools.h"
#include "runtime/core/streams.h"

enum { PITCH_BYTES = 512 };

CallStatus memory_allocate(Call *call, MemoryKind kind, void **holder, gsize bytes, guint flags)
{
    if (holder == NULL)
        return call_refuse_null(call);
    if (!call->is_for_graph)
        TRY(capture_check_unsafe(call));
    Allocation *allocation = bytes > 0 ? allocation_new(call, kind, bytes, holder) : NULL;
    *holder = allocation != NULL ? GSIZE_TO_POINTER(allocation->address) : NULL;
    if (bytes == 0)
        return CALL_SUCCESS;
    if (allocation == NULL)
        return call_refuse(call, CALL_MEMORY_ALLOCATION, "the device has no room for %zu bytes",
                           bytes);
    allocation->flags = flags;
    call->facts.action = ACTION_ALLOCATION;
    call->facts.memory = kind;
    call_record(call, bytes, "%s: %zu bytes of %s%s", allocation->name, bytes,
                allocation_kind_name(allocation),
                kind == MEMORY_DEVICE ? streams_legacy(call->runtime)->suffix : "");
    return CALL_SUCCESS;
}

/* Work that allocates or frees. */
typedef struct {
    Work work;
    Allocation *allocation;
} MemoryWork;

static Work *memory_work_new(Call *call, Stream *stream, Allocation *allocation,
                             void (*run)(Work *work))
{
    MemoryWork *self = work_new(call, stream, sizeof *self, run);
    self->allocation = allocation;
    work_use(&self->work, span_of_bytes(allocation, 0, allocation->bytes, FALSE));
    return &self->work;
}

static void enter_allocation(Work *work)
{
    Allocation *allocation = ((MemoryWork *)work)->allocation;
    work_await(work, allocation->late_release);
    allocation_set_freed(allocation, FALSE);
    allocation_renew(work->runtime, allocation);
}

/* A graph's earlier launch may have released the memory since this one was queued. */
static void run_allocation(Work *work)
{
    Allocation *allocation = ((MemoryWork *)work)->allocation;
    if (allocation->is_of_graph)
        allocation_renew(work->runtime, allocation);
    hazard_check_lifetime(work, allocation, USE_ALLOCATES);
}

static void enter_release(Work *work)
{
    Allocation *allocation = ((MemoryWork *)work)->allocation;
    allocation_set_freed(allocation, TRUE);
    allocation->freed = work->place;
}

static void run_release(Work *work)
{
    Allocation *allocation = ((MemoryWork *)work)->allocation;
    hazard_check_lifetime(work, allocation, USE_FREES);
    if (allocation->array != NULL)
        allocation_release(work->runtime, allocation);
}

static void queue_lifetime(Call *call, Stream *stream, Allocation *allocation, NodeKind kind)
{
    Work *work =
        memory_work_new(call, stream, allocation, kind == NODE_FREE ? run_release : run_allocation);
    work->enter = kind == NODE_FREE ? enter_release : enter_allocation;
    work->node_kind = kind;
    queue_add(call, work);
}

CallStatus memory_allocate_in_stream(Call *call, Stream *stream, Pool *pool, void **holder,
                                     gsize bytes)
{
    Runtime *runtime = call->runtime;
    if (!pool_has_room(pool, bytes))
        return call_refuse(call, CALL_MEMORY_ALLOCATION, "the pool has no room for %zu bytes",
                           bytes);
    Context *callers = context_switch(runtime, pool->context);
    CallStatus status = memory_allocate(call, MEMORY_DEVICE, holder, bytes, 0);
    context_switch(runtime, callers);
    if (status != CALL_SUCCESS || bytes == 0)
        return status;
    /* It counts as freed until its work is queued. */
    Allocation *allocation = allocation_near(runtime, GPOINTER_TO_SIZE(*holder));
    allocation_set_freed(allocation, TRUE);
    allocation->pool = pool;
    if (call->is_for_graph) {
        allocation->pool = pool_of_graphs(runtime, pool->context);
        allocation->pool->visible_to |= pool->visible_to;
        allocation->is_of_graph = TRUE;
        allocation->freed = allocation->made;
        allocation_release(runtime, allocation);
    }
    queue_lifetime(call, stream, allocation, NODE_ALLOCATE);
    return CALL_SUCCESS;
}

CallStatus memory_allocate_rows(Call *call, void **holder, gsize *pitch, gsize width, gsize rows)
{
    if (pitch == NULL)
        return call_refuse_null(call);
    *pitch = (MIN(width, G_MAXSSIZE) + PITCH_BYTES - 1) / PITCH_BYTES * PITCH_BYTES;
    gsize bytes;
    CallStatus status =
        memory_allocate(call, MEMORY_DEVICE, holder,
                        g_size_checked_mul(&bytes, *pitch, rows) ? bytes : G_MAXSIZE, 0);
    Allocation *allocation =
        status == CALL_SUCCESS ? allocation_near(call->runtime, GPOINTER_TO_SIZE(*holder)) : NULL;
    if (allocation != NULL) {
        allocation->pitch = *pitch;
        allocation->width = width;
    }
    return status;
}

static Finding *check_free(Call *call, const Allocation *allocation, const void *pointer,
                           gboolean of_pinned)
{
    if (allocation == NULL || allocation->kind == MEMORY_REGISTERED)
        return call_finding(call, CAUSE_FREE_OF_FOREIGN, (Details){0});
    FindingCause cause;
    if (call->is_for_graph && allocation->is_of_graph ? allocation->has_free_node
                                                      : allocation->is_freed)
        cause = CAUSE_FREED_TWICE;
    else if (allocation->is_variable)
        cause = CAUSE_FREE_OF_VARIABLE;
    else if ((allocation->kind == MEMORY_PINNED) != of_pinned)
        cause = CAUSE_FREE_OF_OTHER_KIND;
    else if (GPOINTER_TO_SIZE(pointer) != allocation->address)
        cause = CAUSE_FREE_OF_MIDDLE;
    else
        return NULL;
    Finding *finding =
        call_finding(call, cause, (Details){.names = {NULL, allocation_kind_name(allocation)}});
    finding->other = allocation->freed;
    return allocation_describe(allocation, finding);
}

/* `*allocation` is NULL if there is nothing to release. */
static CallStatus begin_free(Call *call, void *pointer, gboolean of_pinned, Allocation **allocation)
{
    *allocation = NULL;
    if (pointer == NULL)
        return CALL_SUCCESS;
    Allocation *found = allocation_near(call->runtime, GPOINTER_TO_SIZE(pointer));
    Finding *fault = check_free(call, found, pointer, of_pinned);
    if (fault != NULL)
        return call_refuse_with(call, CALL_INVALID_VALUE, fault);
    if (call->is_for_graph && !found->is_of_graph)
        return call_refuse(call, CALL_INVALID_VALUE,
                           "a graph can free only memory that a graph allocates");
    call_record(call, found->bytes, "%s: %zu bytes", found->name, found->bytes);
    if (call->is_for_graph)
        found->has_free_node = TRUE;
    else
        allocation_set_freed(found, TRUE);
    found->freed = call_place(call);
    *allocation = found;
    return CALL_SUCCESS;
}

/* The memory stays until the queued work has run, which shows whether that uses it. */
static void free_without_waiting(Call *call, Allocation *allocation)
{
    hazard_note_free(call, allocation);
    Work *work = memory_work_new(call, streams_internal(call->runtime), allocation, run_release);
    work->follows_all = TRUE;
    allocation->late_release = queue_add(call, work);
}

CallStatus memory_free(Call *call, void *pointer, gboolean of_pinned)
{
    Runtime *runtime = call->runtime;
    Allocation *allocation;
    TRY(capture_check_unsafe(call));
    CallStatus status = begin_free(call, pointer, of_pinned, &allocation);
    if (allocation == NULL)
        return status;
    if (allocation->pool != NULL && queue_pending(runtime)->len > 0) {
        free_without_waiting(call, allocation);
        return CALL_SUCCESS;
    }
    status = queue_wait_for_users(runtime, allocation);
    allocation_release(runtime, allocation);
    return status;
}

CallStatus memory_free_in_stream(Call *call, Stream *stream, void *pointer)
{
    Allocation *allocation;
    CallStatus status = begin_free(call, pointer, FALSE, &allocation);
    if (allocation != NULL)
        queue_lifetime(call, stream, allocation, NODE_FREE);
    return status;
}

CallStatus memory_register(Call *call, void *start, gsize bytes, guint flags)
{
    Runtime *runtime = call->runtime;
    TRY(capture_check_unsafe(call));
    if (start == NULL || bytes == 0 || is_cuda_address(runtime, GPOINTER_TO_SIZE(start)))
        return call_refuse(call, CALL_INVALID_VALUE, "it needs some of the host's ordinary memory");
    if (allocation_near(runtime, GPOINTER_TO_SIZE(start)) != NULL ||
        allocation_near(runtime, GPOINTER_TO_SIZE(start) + bytes - 1) != NULL)
        return call_refuse(call, CALL_HOST_MEMORY_ALREADY_REGISTERED,
                           "the memory is registered already");
    allocation_register(call, start, bytes)->flags = flags;
    call->facts.action = ACTION_ALLOCATION;
    call->facts.memory = MEMORY_REGISTERED;
    call_record(call, bytes, "%zu bytes", bytes);
    return CALL_SUCCESS;
}

CallStatus memory_unregister(Call *call, void *start)
{
    Runtime *runtime = call->runtime;
    TRY(capture_check_unsafe(call));
    Allocation *allocation = allocation_near(runtime, GPOINTER_TO_SIZE(start));
    if (allocation == NULL || allocation->kind != MEMORY_REGISTERED || allocation->is_freed)
        return call_refuse(call, CALL_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered");
    CallStatus status = queue_wait_for_all(runtime);
    allocation->freed = call_place(call);
    allocation_release(runtime, allocation);
    return status;
}
