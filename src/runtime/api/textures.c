/* Creating texture and surface objects, and asking about them. */
#include <string.h>

#include "runtime/api/cuda-arrays.h"
#include "runtime/core/texture-objects.h"

G_STATIC_ASSERT((int)EDGE_WRAP == (int)cudaAddressModeWrap &&
                (int)EDGE_BORDER == (int)cudaAddressModeBorder &&
                (int)RESOURCE_PITCHED == (int)cudaResourceTypePitch2D);

/* An H100's. */
enum {
    START_ALIGNMENT = 512,
    PITCH_ALIGNMENT = 32,
    MOST_PITCHED_WIDTH = 131072,
    MOST_PITCHED_HEIGHT = 65000,
    MOST_PITCH = 2097120,
};

/* What the program passed. */
typedef struct {
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling;
    struct cudaResourceViewDesc view;
} Description;

static cudaError_t describe_memory(Call *call, const void *start,
                                   const struct cudaChannelFormatDesc *channels,
                                   TextureObject *object)
{
    object->address = GPOINTER_TO_SIZE(start);
    object->layout = (TextureLayout){.rank = 1, {1, 1, 1}, 1};
    cudaError_t status = format_from_channels(call, channels, &object->layout.format);
    if (status != cudaSuccess)
        return status;
    if (start == NULL || object->address % START_ALIGNMENT != 0)
        return call_refuse(call, cudaErrorInvalidValue,
                           "a texture needs device memory that starts at a multiple of %d bytes",
                           START_ALIGNMENT);
    if (object->layout.format.is_normalised)
        return call_refuse(call, cudaErrorInvalidValue,
                           "only an array can have a normalized format");
    return cudaSuccess;
}

static gsize most_linear_texels(const TexelFormat *format)
{
    return ((gsize)1 << 32) / MAX(texel_bytes(format), 4);
}

static cudaError_t describe_linear(Call *call, const struct cudaResourceDesc *resource,
                                   TextureObject *object)
{
    cudaError_t status =
        describe_memory(call, resource->res.linear.devPtr, &resource->res.linear.desc, object);
    if (status != cudaSuccess)
        return status;
    gsize count = resource->res.linear.sizeInBytes / texel_bytes(&object->layout.format);
    if (count > most_linear_texels(&object->layout.format))
        return call_refuse(call, cudaErrorInvalidValue,
                           "a texture over linear memory has at most %zu elements",
                           most_linear_texels(&object->layout.format));
    object->layout.sides[0] = (guint32)count;
    return cudaSuccess;
}

static cudaError_t describe_pitched(Call *call, const struct cudaResourceDesc *resource,
                                    TextureObject *object)
{
    gsize width = resource->res.pitch2D.width, height = resource->res.pitch2D.height,
          pitch = resource->res.pitch2D.pitchInBytes;
    cudaError_t status =
        describe_memory(call, resource->res.pitch2D.devPtr, &resource->res.pitch2D.desc, object);
    if (status != cudaSuccess)
        return status;
    if (pitch % PITCH_ALIGNMENT != 0)
        return call_refuse(call, cudaErrorInvalidValue,
                           "the pitch is %zu bytes, but must be a multiple of %d; allocate the "
                           "rows with cudaMallocPitch",
                           pitch, PITCH_ALIGNMENT);
    if (width > MOST_PITCHED_WIDTH || height > MOST_PITCHED_HEIGHT || pitch > MOST_PITCH)
        return call_refuse(call, cudaErrorInvalidValue,
                           "a side of the texture is longer than the device allows");
    object->pitch = (guint32)pitch;
    object->layout.rank = 2;
    object->layout.sides[0] = (guint32)MAX(width, 1);
    object->layout.sides[1] = (guint32)MAX(height, 1);
    return cudaSuccess;
}

static cudaError_t describe_resource(Call *call, const struct cudaResourceDesc *resource,
                                     TextureObject *object)
{
    object->resource = (ResourceKind)resource->resType;
    if (resource->resType == cudaResourceTypeLinear)
        return describe_linear(call, resource, object);
    if (resource->resType == cudaResourceTypePitch2D)
        return describe_pitched(call, resource, object);
    if ((guint)resource->resType > cudaResourceTypeMipmappedArray)
        return call_refuse(
            call, cudaErrorInvalidValue,
            "resType is no type of resource; clear the descriptor before you fill it in");
    const CudaArray *array = cuda_array_find(call, resource->res.array.array,
                                             resource->resType == cudaResourceTypeMipmappedArray);
    if (array == NULL)
        return cudaErrorInvalidResourceHandle;
    object->address = array->address;
    object->layout = array->layout;
    return cudaSuccess;
}

/* The formats from UnsignedChar1 on come in threes, with 1, 2 and 4 channels. */
static TexelFormat format_of_view(enum cudaResourceViewFormat number)
{
    static const TexelFormat formats[] = {{TEXELS_UNSIGNED, 0, 1}, {TEXELS_SIGNED, 0, 1},
                                          {TEXELS_UNSIGNED, 0, 2}, {TEXELS_SIGNED, 0, 2},
                                          {TEXELS_UNSIGNED, 0, 4}, {TEXELS_SIGNED, 0, 4},
                                          {TEXELS_FLOAT, 0, 2},    {TEXELS_FLOAT, 0, 4}};
    guint row = (guint)number - cudaResViewFormatUnsignedChar1;
    TexelFormat format = row / 3 < G_N_ELEMENTS(formats) ? formats[row / 3] : (TexelFormat){0};
    format.n_channels = 1u << row % 3;
    return format;
}

static cudaError_t apply_view(Call *call, const struct cudaResourceViewDesc *view,
                              TextureObject *object)
{
    TextureLayout *layout = &object->layout;
    guint32 n_faces = layout->is_cubemap ? CUBE_FACES : 1;
    guint32 n_layers = layout->is_layered ? layout->sides[2] / n_faces : 1;
    TexelFormat format = format_of_view(view->format);
    if (view->format > cudaResViewFormatFloat4 ||
        (layout->n_levels > 1 && view->lastLayer - view->firstLayer + 1 < n_layers))
        stop_unsupported(call->runtime, call_place(call),
                         "the simulator lacks views with a compressed format, and views of some "
                         "layers of a mipmapped array");
    if (texel_bytes(&format) != texel_bytes(&layout->format) || view->width != layout->sides[0] ||
        MAX(view->height, 1) != layout->sides[1] || view->firstLayer > view->lastLayer ||
        view->lastLayer >= n_layers || view->firstMipmapLevel > view->lastMipmapLevel ||
        view->firstMipmapLevel >= layout->n_levels ||
        (object->resource == RESOURCE_ARRAY && view->lastMipmapLevel > 0))
        return call_refuse(call, cudaErrorInvalidValue, "the view does not fit the array");
    TextureLevel first = texture_level(layout, view->firstMipmapLevel);
    memcpy(layout->sides, first.sides, sizeof first.sides);
    layout->format = format;
    layout->n_levels = MIN(view->lastMipmapLevel + 1, layout->n_levels) - view->firstMipmapLevel;
    object->address += first.offset + (guint64)view->firstLayer * n_faces * first.sides[0] *
                                          first.sides[1] * texel_bytes(&format);
    if (layout->is_layered)
        layout->sides[2] = (view->lastLayer - view->firstLayer + 1) * n_faces;
    return cudaSuccess;
}

static cudaError_t check_sampling(Call *call, const struct cudaTextureDesc *sampling,
                                  const TextureLayout *layout)
{
    const TexelFormat *format = &layout->format;
    gboolean normalises = sampling->readMode == cudaReadModeNormalizedFloat;
    gboolean can_normalise = format->kind != TEXELS_FLOAT && format->channel_bytes < 4;
    gboolean has_bad_mode = (guint)sampling->filterMode > cudaFilterModeLinear ||
                            (guint)sampling->mipmapFilterMode > cudaFilterModeLinear;
    for (guint axis = 0; axis < layout->rank; axis++)
        has_bad_mode |= (guint)sampling->addressMode[axis] > cudaAddressModeBorder;
    if (sampling->filterMode == cudaFilterModeLinear && format->kind != TEXELS_FLOAT &&
        !format->is_normalised && !(normalises && can_normalise))
        return call_refuse(call, cudaErrorInvalidFilterSetting,
                           "linear filtering needs floats, or integers of 8 or 16 bits that are "
                           "read with cudaReadModeNormalizedFloat");
    if (normalises ? !can_normalise : format->is_normalised)
        return call_refuse(call, cudaErrorInvalidNormSetting,
                           normalises ? "only integers of 8 or 16 bits can be read with "
                                        "cudaReadModeNormalizedFloat"
                                      : "a normalized format needs cudaReadModeNormalizedFloat");
    if (has_bad_mode || (sampling->seamlessCubemap && !layout->is_cubemap))
        return call_refuse(call, cudaErrorInvalidValue,
                           "a mode is not valid; clear the descriptor before you fill it in");
    return cudaSuccess;
}

/* Mipmaps and cubemaps always have coordinates from 0 to 1. Without those, nothing wraps. */
static Sampler make_sampler(const struct cudaTextureDesc *sampling, const TextureObject *object)
{
    gboolean is_mipmap = object->resource == RESOURCE_MIPMAP;
    Sampler sampler = {.is_filtered = sampling->filterMode == cudaFilterModeLinear &&
                                      object->resource != RESOURCE_LINEAR,
                       .has_unit_coordinates =
                           sampling->normalizedCoords || is_mipmap || object->layout.is_cubemap,
                       .is_srgb = sampling->sRGB != 0,
                       .is_seamless = sampling->seamlessCubemap != 0,
                       .blends_levels =
                           is_mipmap && sampling->mipmapFilterMode == cudaFilterModeLinear,
                       .level_bias = sampling->mipmapLevelBias,
                       .least_level = sampling->minMipmapLevelClamp,
                       .most_level = sampling->maxMipmapLevelClamp};
    memcpy(sampler.border, sampling->borderColor, sizeof sampler.border);
    for (guint axis = 0; axis < 3; axis++) {
        guint mode = sampling->addressMode[axis];
        sampler.edges[axis] =
            mode == EDGE_BORDER || (mode < EDGE_BORDER && sampler.has_unit_coordinates)
                ? (EdgeMode)mode
                : EDGE_CLAMP;
    }
    return sampler;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling,
                                    const struct cudaResourceViewDesc *view)
{
    ENTER();
    if (handle == NULL || resource == NULL || sampling == NULL)
        return call_refuse(
            &call, sampling == NULL ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue,
            "it was given a null pointer");
    TextureObject object = {0};
    cudaError_t status = describe_resource(&call, resource, &object);
    if (status == cudaSuccess && view != NULL && object.resource < RESOURCE_LINEAR)
        status = apply_view(&call, view, &object);
    if (status == cudaSuccess)
        status = check_sampling(&call, sampling, &object.layout);
    if (status != cudaSuccess)
        return status;
    object.layout.format.is_normalised = sampling->readMode == cudaReadModeNormalizedFloat;
    object.sampler = make_sampler(sampling, &object);
    Description description = {*resource, *sampling,
                               view != NULL ? *view : (struct cudaResourceViewDesc){0}};
    *handle = texture_objects_add(&call, object, g_memdup2(&description, sizeof description));
    return cudaSuccess;
}

/* An H200 does not need the array to have the flag cudaArraySurfaceLoadStore. */
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                    const struct cudaResourceDesc *resource)
{
    ENTER();
    if (handle == NULL || resource == NULL)
        return call_refuse(&call, cudaErrorInvalidValue, "it was given a null pointer");
    if (resource->resType != cudaResourceTypeArray)
        return call_refuse(&call, cudaErrorInvalidValue, "a surface needs a CUDA array");
    TextureObject object = {.is_surface = TRUE};
    cudaError_t status = describe_resource(&call, resource, &object);
    if (status == cudaSuccess)
        *handle = texture_objects_add(&call, object,
                                      g_memdup2(&(Description){*resource}, sizeof(Description)));
    return status;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle)
{
    ENTER();
    texture_objects_destroy(&call, handle, FALSE);
    return cudaSuccess;
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle)
{
    ENTER();
    texture_objects_destroy(&call, handle, TRUE);
    return cudaSuccess;
}

/* The body of an entry point that answers with one part of an object's Description. */
#define ANSWER_WITH(part, is_surface)                                                         \
    ENTER();                                                                                  \
    const Description *found = texture_objects_description(call.runtime, handle, is_surface); \
    return found != NULL ? ANSWER(answer, found->part)                                        \
                         : call_refuse(&call, cudaErrorInvalidValue, "there is no such object")

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *answer,
                                             cudaTextureObject_t handle)
{
    ANSWER_WITH(resource, FALSE);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *answer,
                                            cudaTextureObject_t handle)
{
    ANSWER_WITH(sampling, FALSE);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(struct cudaResourceViewDesc *answer,
                                                 cudaTextureObject_t handle)
{
    ANSWER_WITH(view, FALSE);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *answer,
                                             cudaSurfaceObject_t handle)
{
    ANSWER_WITH(resource, TRUE);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width,
                                                 const struct cudaChannelFormatDesc *channels,
                                                 int number)
{
    ENTER();
    FIND_DEVICE(context, number);
    TexelFormat format;
    cudaError_t status = format_from_channels(&call, channels, &format);
    return status != cudaSuccess ? status : ANSWER(width, most_linear_texels(&format));
}
