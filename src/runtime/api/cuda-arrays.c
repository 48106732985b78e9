/* Allocating CUDA arrays, and asking about them. */
#include "runtime/api/cuda-arrays.h"

G_STATIC_ASSERT(ARRAY_LAYERED == cudaArrayLayered && ARRAY_SURFACE == cudaArraySurfaceLoadStore &&
                ARRAY_CUBEMAP == cudaArrayCubemap && ARRAY_GATHER == cudaArrayTextureGather);
G_STATIC_ASSERT((int)TEXELS_SIGNED == (int)cudaChannelFormatKindSigned &&
                (int)TEXELS_UNSIGNED == (int)cudaChannelFormatKindUnsigned &&
                (int)TEXELS_FLOAT == (int)cudaChannelFormatKindFloat);

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

/* The kinds from UnsignedNormalized8X1 on: unsigned before signed, 8 bits before 16, and then 1, 2
 * and 4 channels. */
static TexelFormat normalised_format(guint kind)
{
    guint row = kind - cudaChannelFormatKindUnsignedNormalized8X1;
    return (TexelFormat){row < 6 ? TEXELS_UNSIGNED : TEXELS_SIGNED, 1u << row % 3, row / 3 % 2 + 1,
                         TRUE};
}

cudaError_t format_from_channels(Call *call, const struct cudaChannelFormatDesc *channels,
                                 TexelFormat *format)
{
    if (channels == NULL)
        return call_refuse(call, cudaErrorInvalidValue, "it was given no channel descriptor");
    guint kind = channels->f;
    if (kind == cudaChannelFormatKindNV12 ||
        (kind >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
         kind <= cudaChannelFormatKindUnsignedBlockCompressed7SRGB + 1))
        stop_unsupported(call->runtime, call_place(call),
                         "the simulator lacks planar, packed and block-compressed texture formats");
    int bits = channels->x;
    *format = (TexelFormat){(TexelKind)kind,
                            channels->z != 0   ? 4
                            : channels->y != 0 ? 2
                                               : 1,
                            (guint32)bits / 8};
    gboolean is_valid =
        kind <= cudaChannelFormatKindFloat &&
        (bits == 16 || bits == 32 || (bits == 8 && kind != cudaChannelFormatKindFloat));
    if (kind >= cudaChannelFormatKindUnsignedNormalized8X1 &&
        kind <= cudaChannelFormatKindSignedNormalized16X4) {
        *format = normalised_format(kind);
        is_valid = bits == 8 * (int)format->channel_bytes;
    }
    int second = format->n_channels > 1 ? bits : 0, last = format->n_channels > 2 ? bits : 0;
    if (is_valid && channels->y == second && channels->z == last && channels->w == last)
        return cudaSuccess;
    return call_refuse(
        call, cudaErrorInvalidChannelDescriptor,
        "a texel must have 1, 2 or 4 equal channels of 8, 16 or 32 bits; so there is "
        "no texture of float3 or double");
}

static cudaError_t allocate(Call *call, void *holder, const struct cudaChannelFormatDesc *channels,
                            ArrayRequest request)
{
    cudaError_t status = format_from_channels(call, channels, &request.format);
    if (status != cudaSuccess)
        return status;
    request.format_kind = channels->f;
    return cuda_array_allocate(call, holder, request);
}

cudaError_t cudaMallocArray(cudaArray_t *holder, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags)
{
    ENTER();
    return allocate(&call, holder, channels, (ArrayRequest){.extent = {width, height}, flags});
}

cudaError_t cudaMalloc3DArray(cudaArray_t *holder, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent size, unsigned flags)
{
    ENTER();
    return allocate(&call, holder, channels,
                    (ArrayRequest){.extent = {size.width, size.height, size.depth}, flags});
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *holder,
                                     const struct cudaChannelFormatDesc *channels,
                                     struct cudaExtent size, unsigned n_levels, unsigned flags)
{
    ENTER();
    return allocate(
        &call, holder, channels,
        (ArrayRequest){.extent = {size.width, size.height, size.depth}, flags, TRUE, n_levels});
}

cudaError_t cudaFreeArray(cudaArray_t handle)
{
    ENTER();
    return cuda_array_free(&call, handle, FALSE);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t handle)
{
    ENTER();
    return cuda_array_free(&call, handle, TRUE);
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *answer, cudaMipmappedArray_const_t handle,
                                       unsigned level)
{
    ENTER();
    const CudaArray *array = cuda_array_find(&call, handle, TRUE);
    if (array == NULL)
        return cudaErrorInvalidResourceHandle;
    if (level >= array->layout.n_levels)
        return call_refuse(&call, cudaErrorInvalidValue, "the array's last level is %u",
                           array->layout.n_levels - 1);
    return ANSWER(answer, (cudaArray_t)array->levels[level]);
}

static struct cudaChannelFormatDesc channels_of(const CudaArray *array)
{
    int bits = 8 * (int)array->layout.format.channel_bytes;
    guint32 count = array->layout.format.n_channels;
    return (struct cudaChannelFormatDesc){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                          count > 2 ? bits : 0, array->request.format_kind};
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, cudaArray_const_t handle)
{
    ENTER();
    const CudaArray *array = cuda_array_find(&call, handle, FALSE);
    return array != NULL ? ANSWER(channels, channels_of(array)) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *size,
                             unsigned *flags, cudaArray_t handle)
{
    ENTER();
    const CudaArray *array = cuda_array_find(&call, handle, FALSE);
    if (array == NULL)
        return cudaErrorInvalidResourceHandle;
    const gsize *extent = array->request.extent;
    if (channels != NULL)
        *channels = channels_of(array);
    if (size != NULL)
        *size = (struct cudaExtent){extent[0], extent[1], extent[2]};
    if (flags != NULL)
        *flags = array->request.flags;
    return cudaSuccess;
}
