#include "runtime/core/cuda-arrays.h"

#include "base/words.h"
#include "runtime/core/memory.h"

/* An H100's limits. */
enum {
    MOST_WIDTH = 131072,
    MOST_HEIGHT = 65536,
    MOST_VOLUME_SIDE = 16384,
    MOST_SPECIAL_SIDE =
        32768, /* with layers, faces, levels or gather; the depth of a thin volume */
    MOST_LAYERS = 2048,
};

/* Why no array has that shape, or NULL. */
static const char *check_shape(const ArrayRequest *request)
{
    const gsize *extent = request->extent;
    guint flags = request->flags;
    if (extent[0] == 0)
        return "an array's width cannot be 0";
    if (flags > (ARRAY_LAYERED | ARRAY_SURFACE | ARRAY_CUBEMAP | ARRAY_GATHER))
        return "it was given an unknown flag";
    if ((flags & ARRAY_CUBEMAP) &&
        (extent[0] != extent[1] || extent[2] % CUBE_FACES != 0 || extent[2] == 0 ||
         (!(flags & ARRAY_LAYERED) && extent[2] != CUBE_FACES)))
        return "a cubemap needs square faces, and a depth of 6 for each layer";
    if ((flags & ARRAY_LAYERED) && extent[2] == 0)
        return "a layered array needs the number of its layers as its depth";
    if (!(flags & ARRAY_LAYERED) && extent[1] == 0 && extent[2] != 0)
        return "an array with a depth needs a height too, unless it is layered";
    if ((flags & ARRAY_GATHER) && (extent[1] == 0 || extent[2] != 0))
        return "only a 2D array can have the flag cudaArrayTextureGather";
    return NULL;
}

static gboolean is_within_limits(const ArrayRequest *request)
{
    const gsize *extent = request->extent;
    gsize side = MAX(extent[0], extent[1]);
    if (request->flags & (ARRAY_LAYERED | ARRAY_CUBEMAP | ARRAY_GATHER))
        return side <= MOST_SPECIAL_SIDE && extent[2] <= MOST_LAYERS;
    if (extent[2] != 0)
        return MAX(side, extent[2]) <= MOST_VOLUME_SIDE ||
               (side <= MOST_VOLUME_SIDE / 2 && extent[2] <= MOST_SPECIAL_SIDE &&
                !(request->flags & ARRAY_SURFACE));
    if (request->is_mipmapped || (extent[1] == 0 && (request->flags & ARRAY_SURFACE)))
        return side <= MOST_SPECIAL_SIDE;
    return extent[0] <= MOST_WIDTH && extent[1] <= MOST_HEIGHT;
}

static TextureLayout lay_out(const ArrayRequest *request)
{
    const gsize *extent = request->extent;
    TextureLayout layout = {request->format, .is_layered = (request->flags & ARRAY_LAYERED) != 0,
                            .is_cubemap = (request->flags & ARRAY_CUBEMAP) != 0};
    layout.rank = extent[2] != 0 && !layout.is_layered && !layout.is_cubemap ? 3
                  : extent[1] != 0                                           ? 2
                                                                             : 1;
    guint32 longest = 1;
    for (guint axis = 0; axis < 3; axis++) {
        layout.sides[axis] = (guint32)MAX(extent[axis], 1);
        longest = axis < layout.rank ? MAX(longest, layout.sides[axis]) : longest;
    }
    layout.n_levels = CLAMP(request->n_levels, 1, g_bit_storage(longest));
    return layout;
}

static ElementType element_type(const TexelFormat *format)
{
    static const ElementType types[][3] = {{ELEMENT_SCHAR, ELEMENT_SHORT, ELEMENT_INT},
                                           {ELEMENT_UCHAR, ELEMENT_USHORT, ELEMENT_UINT},
                                           {ELEMENT_UCHAR, ELEMENT_HALF, ELEMENT_FLOAT}};
    return types[format->kind][format->channel_bytes / 2];
}

/* So that a finding names a texel as array[slice][row][column][channel]. */
static void describe_texels(Allocation *allocation, const TextureLayout *layout)
{
    static const CType numbers[] = {
        {CTYPE_NUMBER, .size = 1}, {CTYPE_NUMBER, .size = 2}, {CTYPE_NUMBER, .size = 4}};
    Array *array = allocation->array;
    allocation->is_cuda_array = TRUE;
    allocation->type = &numbers[layout->format.channel_bytes / 2];
    array->type = element_type(&layout->format);
    array->shape[0] = array->count = array->bytes / layout->format.channel_bytes;
    if (layout->n_levels > 1)
        return;
    array->rank = 0;
    if (layout->rank == 3 || layout->sides[2] > 1)
        array->shape[array->rank++] = layout->sides[2];
    if (layout->rank > 1)
        array->shape[array->rank++] = layout->sides[1];
    array->shape[array->rank++] = layout->sides[0];
    if (layout->format.n_channels > 1)
        array->shape[array->rank++] = layout->format.n_channels;
}

static CudaArray *enter(Runtime *runtime, CudaArray fields)
{
    CudaArray *array = g_memdup2(&fields, sizeof fields);
    g_hash_table_add(runtime->cuda_arrays, array);
    return array;
}

static CudaArray *enter_level(Runtime *runtime, const CudaArray *whole, guint number)
{
    TextureLevel level = texture_level(&whole->layout, number);
    ArrayRequest request = whole->request;
    request.is_mipmapped = FALSE;
    request.n_levels = 1;
    for (guint axis = 0; axis < whole->layout.rank; axis++)
        request.extent[axis] = level.sides[axis];
    return enter(runtime, (CudaArray){request, lay_out(&request), whole->allocation,
                                      whole->address + level.offset, .is_level = TRUE});
}

CallStatus cuda_array_allocate(Call *call, void **holder, ArrayRequest request)
{
    if (holder == NULL)
        return call_refuse_null(call);
    *holder = NULL;
    const char *problem = check_shape(&request);
    if (problem == NULL && !is_within_limits(&request))
        problem = "a side of the array is longer than the device allows";
    if (problem != NULL)
        return call_refuse(call, CALL_INVALID_VALUE, "%s", problem);
    TextureLayout layout = lay_out(&request);
    CallStatus status = memory_allocate(call, MEMORY_DEVICE, holder,
                                        texture_level(&layout, layout.n_levels).offset, 0);
    if (status != CALL_SUCCESS)
        return status;
    Allocation *allocation = allocation_near(call->runtime, GPOINTER_TO_SIZE(*holder));
    describe_texels(allocation, &layout);
    CudaArray *array =
        enter(call->runtime, (CudaArray){request, layout, allocation, allocation->address});
    array->levels = g_new(CudaArray *, request.is_mipmapped ? layout.n_levels : 0);
    for (guint i = 0; request.is_mipmapped && i < layout.n_levels; i++)
        array->levels[i] = enter_level(call->runtime, array, i);
    *holder = array;
    return CALL_SUCCESS;
}

static const CudaArray *find_handle(Call *call, const void *handle, gboolean is_mipmapped)
{
    const CudaArray *array = g_hash_table_lookup(call->runtime->cuda_arrays, handle);
    if (array != NULL && array->request.is_mipmapped == is_mipmapped)
        return array;
    call_refuse_with(call, CALL_INVALID_RESOURCE_HANDLE,
                     call_finding(call, CAUSE_NO_SUCH_TEXTURE_HANDLE,
                                  (Details){.names = {NULL, is_mipmapped ? "a mipmapped array"
                                                                         : "a CUDA array"}}));
    return NULL;
}

CallStatus cuda_array_free(Call *call, const void *handle, gboolean is_mipmapped)
{
    const CudaArray *array = handle != NULL ? find_handle(call, handle, is_mipmapped) : NULL;
    if (array == NULL)
        return handle != NULL ? CALL_INVALID_RESOURCE_HANDLE : CALL_SUCCESS;
    /* A level is freed with its mipmapped array. */
    return array->is_level ? CALL_SUCCESS
                           : memory_free(call, GSIZE_TO_POINTER(array->address), FALSE);
}

const CudaArray *cuda_array_find(Call *call, const void *handle, gboolean is_mipmapped)
{
    const CudaArray *array = find_handle(call, handle, is_mipmapped);
    if (array == NULL || !array->allocation->is_freed)
        return array;
    Finding *finding = call_finding(call, CAUSE_ARRAY_FREED, (Details){0});
    finding->other = array->allocation->freed;
    call_refuse_with(call, CALL_INVALID_RESOURCE_HANDLE,
                     allocation_describe(array->allocation, finding));
    return NULL;
}

/* Interned. */
static const char *describe_box(const gsize *sides, gboolean has_slices)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (has_slices)
        g_string_printf(text, "%zu slice%s of ", sides[2], plural(sides[2]));
    g_string_append_printf(text, "%zu row%s of %zu byte%s", sides[1], plural(sides[1]), sides[0],
                           plural(sides[0]));
    return g_intern_string(text->str);
}

CallStatus cuda_array_check_box(Call *call, const CudaArray *array, const gsize *corner,
                                const gsize *sides, gboolean writes)
{
    const gsize whole[] = {cuda_array_row_bytes(array), array->layout.sides[1],
                           array->layout.sides[2]};
    gboolean fits = TRUE, has_slices = MAX(whole[2], corner[2] + sides[2]) > 1;
    for (guint axis = 0; axis < 3; axis++)
        fits &= corner[axis] <= whole[axis] && sides[axis] <= whole[axis] - corner[axis];
    if (fits)
        return CALL_SUCCESS;
    g_autoptr(GString) part = g_string_new(describe_box(sides, has_slices));
    if ((corner[0] | corner[1] | corner[2]) != 0)
        g_string_append_printf(part, " from byte %zu of row %zu", corner[0], corner[1]);
    if (corner[2] != 0)
        g_string_append_printf(part, " of slice %zu", corner[2]);
    Finding *finding = call_finding(
        call, CAUSE_COPY_OUTSIDE_ARRAY,
        (Details){.names = {NULL, g_intern_string(part->str), describe_box(whole, has_slices)}});
    finding->first.access = writes ? ACCESS_WRITE : ACCESS_READ;
    return call_refuse_with(call, CALL_INVALID_VALUE,
                            allocation_describe(array->allocation, finding));
}
