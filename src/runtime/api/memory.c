/* Allocating and freeing, and questions about memory. */
#include "runtime/core/memory.h"
#include "runtime/api/entry.h"
#include "runtime/core/pools.h"

cudaError_t cudaMalloc(void **holder, size_t bytes)
{
    ENTER();
    return memory_allocate(&call, MEMORY_DEVICE, holder, bytes, 0);
}

cudaError_t cudaMallocManaged(void **holder, size_t bytes, unsigned flags)
{
    ENTER();
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return call_refuse(&call, cudaErrorInvalidValue, "%u is not a flag of managed memory",
                           flags);
    return memory_allocate(&call, MEMORY_MANAGED, holder, bytes, 0);
}

cudaError_t cudaMallocHost(void **holder, size_t bytes)
{
    ENTER();
    return memory_allocate(&call, MEMORY_PINNED, holder, bytes, 0);
}

cudaError_t cudaHostAlloc(void **holder, size_t bytes, unsigned flags)
{
    ENTER();
    if (flags & ~(guint)(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
        return call_refuse(&call, cudaErrorInvalidValue, "%u is not a flag of pinned memory",
                           flags);
    return memory_allocate(&call, MEMORY_PINNED, holder, bytes, flags);
}

cudaError_t cudaMallocPitch(void **holder, size_t *pitch, size_t width, size_t height)
{
    ENTER();
    return memory_allocate_rows(&call, holder, pitch, width, height);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *holder, struct cudaExtent extent)
{
    ENTER();
    if (holder == NULL)
        return call_refuse_null(&call);
    holder->xsize = extent.width;
    holder->ysize = extent.height;
    return memory_allocate_rows(&call, &holder->ptr, &holder->pitch, extent.width,
                                extent.height * extent.depth);
}

cudaError_t cudaFree(void *pointer)
{
    ENTER();
    return memory_free(&call, pointer, FALSE);
}

cudaError_t cudaFreeHost(void *pointer)
{
    ENTER();
    return memory_free(&call, pointer, TRUE);
}

cudaError_t cudaMallocAsync(void **holder, size_t bytes, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return memory_allocate_in_stream(&call, stream, pool_current(call.runtime, stream->context),
                                     holder, bytes);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return memory_free_in_stream(&call, stream, pointer);
}

cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags)
{
    ENTER();
    return memory_register(&call, start, bytes, flags);
}

cudaError_t cudaHostUnregister(void *start)
{
    ENTER();
    return memory_unregister(&call, start);
}

static Allocation *find_live(const void *pointer)
{
    Allocation *allocation = allocation_near(process_runtime, GPOINTER_TO_SIZE(pointer));
    return allocation != NULL && !allocation->is_freed ? allocation : NULL;
}

static void *device_view(const Allocation *allocation, const void *pointer)
{
    guint64 address = GPOINTER_TO_SIZE(pointer);
    return GSIZE_TO_POINTER(is_cuda_address(process_runtime, address)
                                ? address
                                : address - allocation->address + allocation->array->address);
}

#define FIND_PINNED(pointer)                                    \
    const Allocation *allocation = find_live(pointer);          \
    if (allocation == NULL || allocation->kind < MEMORY_PINNED) \
    return call_refuse(&call, cudaErrorInvalidValue, "the pointer is not to pinned memory")

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags G_GNUC_UNUSED)
{
    ENTER();
    FIND_PINNED(host);
    return ANSWER(device, device_view(allocation, host));
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host)
{
    ENTER();
    FIND_PINNED(host);
    return ANSWER(flags, allocation->flags | cudaHostAllocMapped);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    static const enum cudaMemoryType types[] = {cudaMemoryTypeDevice, cudaMemoryTypeManaged,
                                                cudaMemoryTypeHost, cudaMemoryTypeHost};
    ENTER();
    const Allocation *allocation = find_live(pointer);
    struct cudaPointerAttributes found = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL,
                                          (void *)pointer};
    if (allocation != NULL)
        found = (struct cudaPointerAttributes){
            types[allocation->kind], allocation->context->number,
            allocation_is_visible_to(allocation, context_current(call.runtime))
                ? device_view(allocation, pointer)
                : NULL,
            allocation->kind != MEMORY_DEVICE ? (void *)pointer : NULL};
    return ANSWER(attributes, found);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total)
{
    ENTER();
    gsize bytes = device_properties(call.runtime->device)->memory_bytes;
    if (free_bytes != NULL)
        *free_bytes = bytes - context_current(call.runtime)->used_bytes;
    if (total != NULL)
        *total = bytes;
    return cudaSuccess;
}
