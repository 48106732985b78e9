/* The many forms of a copy or a memset. */
#include "runtime/api/cuda-arrays.h"
#include "runtime/api/work.h"
#include "runtime/core/registry.h"
#include "runtime/core/transfer.h"

G_STATIC_ASSERT((int)COPY_WITHIN_HOST == (int)cudaMemcpyHostToHost);
G_STATIC_ASSERT((int)COPY_TO_DEVICE == (int)cudaMemcpyHostToDevice);
G_STATIC_ASSERT((int)COPY_TO_HOST == (int)cudaMemcpyDeviceToHost);
G_STATIC_ASSERT((int)COPY_WITHIN_DEVICE == (int)cudaMemcpyDeviceToDevice);
G_STATIC_ASSERT((int)COPY_BY_POINTERS == (int)cudaMemcpyDefault);

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return transfer_copy(&call, stream, flat(to, from, bytes, kind, FALSE));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return transfer_copy(&call, stream, flat(to, from, bytes, kind, TRUE));
}

/* Refuses the call, and gives no devices, if either does not exist. */
static DeviceSet find_peers(Call *call, int to_device, int from_device)
{
    const Context *to = call_find_device(call, to_device);
    const Context *from = to != NULL ? call_find_device(call, from_device) : NULL;
    return from != NULL ? context_bit(to) | context_bit(from) : 0;
}

static cudaError_t copy_to_peer(Call *call, Stream *stream, Transfer transfer, int to_device,
                                int from_device)
{
    transfer.joins = find_peers(call, to_device, from_device);
    return transfer.joins != 0 ? transfer_copy(call, stream, transfer) : cudaErrorInvalidDevice;
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_to_peer(&call, stream, flat(to, from, bytes, cudaMemcpyDeviceToDevice, TRUE),
                        to_device, from_device);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    ENTER_STREAM(NULL);
    return copy_to_peer(&call, stream, flat(to, from, bytes, cudaMemcpyDeviceToDevice, FALSE),
                        to_device, from_device);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t rows, enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return transfer_copy(&call, stream,
                         (Transfer){to, from, width, rows, to_pitch, from_pitch, kind});
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t rows, enum cudaMemcpyKind kind,
                              cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return transfer_copy(
        &call, stream,
        (Transfer){to, from, width, rows, to_pitch, from_pitch, kind, .is_async = TRUE});
}

static const char *find_slice(struct cudaPitchedPtr box, struct cudaPos corner, gsize slice)
{
    return (const char *)box.ptr + ((corner.z + slice) * box.ysize + corner.y) * box.pitch +
           corner.x;
}

cudaError_t copy_box(Call *call, Stream *stream, const struct cudaMemcpy3DParms *given,
                     gboolean is_async)
{
    if (given == NULL)
        return call_refuse(call, cudaErrorInvalidValue, "it was given no parameters");
    struct cudaMemcpy3DParms resolved = *given, *box = &resolved;
    cudaError_t status = box_resolve_arrays(call, box);
    struct cudaExtent size = box->extent;
    if (box->srcPtr.ysize == size.height && box->dstPtr.ysize == size.height)
        size = (struct cudaExtent){size.width, size.height * size.depth, 1};
    for (gsize slice = 0; status == cudaSuccess && slice < size.depth; slice++)
        status = transfer_copy(call, stream,
                               (Transfer){find_slice(box->dstPtr, box->dstPos, slice),
                                          find_slice(box->srcPtr, box->srcPos, slice), size.width,
                                          size.height, box->dstPtr.pitch, box->srcPtr.pitch,
                                          box->kind, .is_async = is_async});
    return status;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *box)
{
    ENTER_STREAM(NULL);
    return copy_box(&call, stream, box, FALSE);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_box(&call, stream, box, TRUE);
}

static cudaError_t copy_box_to_peer(Call *call, Stream *stream,
                                    const struct cudaMemcpy3DPeerParms *box, gboolean is_async)
{
    if (box == NULL)
        return call_refuse(call, cudaErrorInvalidValue, "it was given no parameters");
    if (find_peers(call, box->dstDevice, box->srcDevice) == 0)
        return cudaErrorInvalidDevice;
    struct cudaMemcpy3DParms copy = {
        box->srcArray, box->srcPos, box->srcPtr, box->dstArray,
        box->dstPos,   box->dstPtr, box->extent, cudaMemcpyDeviceToDevice};
    return copy_box(call, stream, &copy, is_async);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *box)
{
    ENTER_STREAM(NULL);
    return copy_box_to_peer(&call, stream, box, FALSE);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *box, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_box_to_peer(&call, stream, box, TRUE);
}

#if CUDART_VERSION >= 13000
/* The attributes only allow the sources to be read at other times too. */
cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *bytes,
                                 size_t count,
                                 struct cudaMemcpyAttributes *attributes G_GNUC_UNUSED,
                                 size_t *firsts G_GNUC_UNUSED, size_t n_attributes G_GNUC_UNUSED,
                                 cudaStream_t handle)
{
    ENTER_STREAM(handle);
    if (stream->is_legacy || to == NULL || from == NULL || bytes == NULL)
        return call_refuse(&call, cudaErrorInvalidValue,
                           "it needs its three lists, and a stream other than the default one");
    for (gsize i = 0; i < count; i++)
        TRY(transfer_copy(&call, stream, flat(to[i], from[i], bytes[i], cudaMemcpyDefault, TRUE)));
    return cudaSuccess;
}
#endif

/* A program's build calls this before each memset, with the value before it is cut to an int. */
void cudalearnNoteMemsetValue(double value)
{
    transfer_note_memset_value(value);
}

static Transfer fill(const void *to, gsize pitch, int value, gsize width, gsize rows,
                     gboolean is_async)
{
    return (Transfer){to, NULL, width, rows, pitch, .value = value, .is_async = is_async};
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    ENTER_STREAM(NULL);
    return transfer_set(&call, stream, fill(to, bytes, value, bytes, 1, FALSE));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return transfer_set(&call, stream, fill(to, bytes, value, bytes, 1, TRUE));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t rows)
{
    ENTER_STREAM(NULL);
    return transfer_set(&call, stream, fill(to, pitch, value, width, rows, FALSE));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t rows,
                              cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return transfer_set(&call, stream, fill(to, pitch, value, width, rows, TRUE));
}

static cudaError_t fill_box(Call *call, Stream *stream, struct cudaPitchedPtr box, int value,
                            struct cudaExtent size, gboolean is_async)
{
    for (gsize slice = 0; slice < size.depth; slice++)
        TRY(transfer_set(call, stream,
                         fill(find_slice(box, (struct cudaPos){0}, slice), box.pitch, value,
                              size.width, size.height, is_async)));
    return cudaSuccess;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr box, int value, struct cudaExtent size)
{
    ENTER_STREAM(NULL);
    return fill_box(&call, stream, box, value, size, FALSE);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int value, struct cudaExtent size,
                              cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return fill_box(&call, stream, box, value, size, TRUE);
}

static const Allocation *find_symbol(Call *call, const void *symbol)
{
    const Allocation *variable = registry_find_variable(call->runtime, symbol);
    if (variable == NULL)
        call_refuse_with(call, cudaErrorInvalidSymbol,
                         call_finding(call, CAUSE_NO_SUCH_SYMBOL, (Details){0}));
    return variable;
}

cudaError_t copy_symbol(Call *call, Stream *stream, Transfer transfer, gsize offset, gboolean is_to)
{
    const void **side = is_to ? &transfer.to : &transfer.from;
    if (transfer.width == 0)
        return cudaSuccess;
    const Allocation *variable = find_symbol(call, *side);
    if (variable == NULL)
        return cudaErrorInvalidSymbol;
    if (transfer.kind == cudaMemcpyHostToHost ||
        transfer.kind == (is_to ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
        return call_refuse_with(call, cudaErrorInvalidMemcpyDirection,
                                call_finding(call, CAUSE_SYMBOL_CALLED_HOST,
                                             (Details){.names = {NULL, variable->name}}));
    *side = GSIZE_TO_POINTER(variable->address + offset);
    return transfer_copy(call, stream, transfer);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy_symbol(&call, stream, flat(symbol, from, bytes, kind, FALSE), offset, TRUE);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_symbol(&call, stream, flat(symbol, from, bytes, kind, TRUE), offset, TRUE);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy_symbol(&call, stream, flat(to, symbol, bytes, kind, FALSE), offset, FALSE);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_symbol(&call, stream, flat(to, symbol, bytes, kind, TRUE), offset, FALSE);
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    ENTER();
    const Allocation *variable = find_symbol(&call, symbol);
    return variable != NULL ? ANSWER(address, GSIZE_TO_POINTER(variable->address))
                            : cudaErrorInvalidSymbol;
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol)
{
    ENTER();
    const Allocation *variable = find_symbol(&call, symbol);
    return variable != NULL ? ANSWER(bytes, variable->bytes) : cudaErrorInvalidSymbol;
}
