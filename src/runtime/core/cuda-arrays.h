/* CUDA arrays. The texels are an allocation of device memory whose address the program never gets.
 * Its handle is the CudaArray itself, which outlives the memory, to explain a stale handle. */
#pragma once

#include "base/texture.h"
#include "runtime/core/allocation.h"

/* The flags of cudaMalloc3DArray. */
enum { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

/* What the program asked for. */
typedef struct {
    TexelFormat format;
    guint format_kind; /* its cudaChannelFormatKind */
    gsize extent[3];   /* 0 for a dimension that it lacks */
    guint flags;
    gboolean is_mipmapped;
    guint n_levels;
} ArrayRequest;

typedef struct CudaArray CudaArray;
struct CudaArray {
    ArrayRequest request;
    TextureLayout layout;
    Allocation *allocation;
    guint64 address;
    CudaArray **levels; /* of a mipmapped array; they share its memory */
    gboolean is_level;
};

CallStatus cuda_array_allocate(Call *call, void **holder, ArrayRequest request);
CallStatus cuda_array_free(Call *call, const void *handle, gboolean is_mipmapped);

/* NULL, with the call refused, unless the handle is that of such an array that is not freed. */
const CudaArray *cuda_array_find(Call *call, const void *handle, gboolean is_mipmapped);

static inline gsize cuda_array_row_bytes(const CudaArray *array)
{
    return (gsize)array->layout.sides[0] * texel_bytes(&array->layout.format);
}

/* Refuses the call unless the array holds that box. Both are in bytes, rows and slices. */
CallStatus cuda_array_check_box(Call *call, const CudaArray *array, const gsize *corner,
                                const gsize *sides, gboolean writes);
