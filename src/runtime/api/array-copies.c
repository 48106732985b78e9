/* Copies to and from CUDA arrays. Each becomes an ordinary copy of rows. */
#include "runtime/api/cuda-arrays.h"
#include "runtime/core/transfer.h"

/* One side of a copy: a place in an array, or else a pointer. */
typedef struct {
    gboolean is_array;
    const void *start; /* the array's handle, or the pointer */
    gsize x, y;        /* in an array: the byte and the row */
    gsize pitch;
} Side;

static Side in_array(cudaArray_const_t handle, gsize x, gsize y)
{
    return (Side){TRUE, handle, x, y};
}

static Side at_pointer(const void *pointer, gsize pitch)
{
    return (Side){FALSE, pointer, .pitch = pitch};
}

/* `rows` is 0 for a copy of `width` bytes that goes on from one row to the next. */
static cudaError_t resolve(Call *call, Side *side, gsize width, gsize rows, gboolean writes)
{
    if (!side->is_array) {
        side->pitch = rows <= 1 && side->pitch == 0 ? width : side->pitch;
        return cudaSuccess;
    }
    const CudaArray *array = cuda_array_find(call, side->start, FALSE);
    if (array == NULL)
        return cudaErrorInvalidResourceHandle;
    gsize row_bytes = cuda_array_row_bytes(array), corner[] = {side->x, side->y, 0},
          sides[] = {width, MAX(rows, 1), 1};
    if (rows == 0 && side->x < row_bytes && width > row_bytes - side->x) {
        corner[0] = 0;
        sides[0] = row_bytes;
        sides[1] = (MIN(width, G_MAXSSIZE) + side->x - 1) / row_bytes + 1;
    }
    side->start = GSIZE_TO_POINTER(array->address + side->y * row_bytes + side->x);
    side->pitch = rows == 0 ? width : row_bytes;
    return cuda_array_check_box(call, array, corner, sides, writes);
}

static cudaError_t refuse_direction(Call *call, enum cudaMemcpyKind kind)
{
    return call_refuse_with(
        call, cudaErrorInvalidMemcpyDirection,
        call_finding(call, CAUSE_ARRAY_CALLED_HOST,
                     (Details){.names = {NULL, transfer_direction_name(kind)}}));
}

static cudaError_t copy(Call *call, Stream *stream, Side to, Side from, gsize width, gsize rows,
                        enum cudaMemcpyKind kind, gboolean is_async)
{
    if (width == 0)
        return cudaSuccess;
    if ((guint)kind < cudaMemcpyDefault && ((to.is_array && !(kind & cudaMemcpyHostToDevice)) ||
                                            (from.is_array && !(kind & cudaMemcpyDeviceToHost))))
        return refuse_direction(call, kind);
    cudaError_t status = resolve(call, &to, width, rows, TRUE);
    if (status == cudaSuccess)
        status = resolve(call, &from, width, rows, FALSE);
    if (status != cudaSuccess)
        return status;
    return transfer_copy(call, stream,
                         (Transfer){to.start, from.start, width, MAX(rows, 1), to.pitch, from.pitch,
                                    kind, .is_async = is_async});
}

static cudaError_t copy_rows(Call *call, Stream *stream, Side to, Side from, gsize width,
                             gsize rows, enum cudaMemcpyKind kind, gboolean is_async)
{
    return rows > 0 ? copy(call, stream, to, from, width, rows, kind, is_async) : cudaSuccess;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t rows, enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy_rows(&call, stream, in_array(to, x, y), at_pointer(from, pitch), width, rows, kind,
                     FALSE);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t rows,
                                     enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_rows(&call, stream, in_array(to, x, y), at_pointer(from, pitch), width, rows, kind,
                     TRUE);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t rows, enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy_rows(&call, stream, at_pointer(to, pitch), in_array(from, x, y), width, rows, kind,
                     FALSE);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t rows,
                                       enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy_rows(&call, stream, at_pointer(to, pitch), in_array(from, x, y), width, rows, kind,
                     TRUE);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t rows, enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy_rows(&call, stream, in_array(to, to_x, to_y), in_array(from, from_x, from_y), width,
                     rows, kind, FALSE);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy(&call, stream, in_array(to, x, y), at_pointer(from, 0), bytes, 0, kind, FALSE);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy(&call, stream, in_array(to, x, y), at_pointer(from, 0), bytes, 0, kind, TRUE);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy(&call, stream, at_pointer(to, 0), in_array(from, x, y), bytes, 0, kind, FALSE);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, enum cudaMemcpyKind kind, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return copy(&call, stream, at_pointer(to, 0), in_array(from, x, y), bytes, 0, kind, TRUE);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   enum cudaMemcpyKind kind)
{
    ENTER_STREAM(NULL);
    return copy(&call, stream, in_array(to, to_x, to_y), in_array(from, from_x, from_y), bytes, 0,
                kind, FALSE);
}

/* One side of a cudaMemcpy3DParms. */
typedef struct {
    cudaArray_t handle;
    struct cudaPitchedPtr *pointer;
    struct cudaPos *corner;
    const CudaArray *array;
} BoxSide;

static gsize scale(gsize count, gsize bytes)
{
    return MIN(count, G_MAXUINT32) * bytes;
}

static cudaError_t resolve_box_side(Call *call, BoxSide side, struct cudaExtent size,
                                    gboolean writes)
{
    struct cudaPos *corner = side.corner;
    struct cudaPitchedPtr *pointer = side.pointer;
    if (side.array != NULL) {
        *pointer = (struct cudaPitchedPtr){GSIZE_TO_POINTER(side.array->address),
                                           cuda_array_row_bytes(side.array),
                                           .ysize = side.array->layout.sides[1]};
        return cuda_array_check_box(call, side.array, (gsize[]){corner->x, corner->y, corner->z},
                                    (gsize[]){size.width, size.height, size.depth}, writes);
    }
    if (pointer->pitch == 0 && size.height == 1 && size.depth == 1)
        pointer->pitch = corner->x + size.width;
    if (corner->x + size.width > pointer->pitch)
        return call_refuse_with(
            call, cudaErrorInvalidValue,
            call_finding(call, CAUSE_PITCH_TOO_SMALL,
                         (Details){{(gint64)(corner->x + size.width), (gint64)pointer->pitch}}));
    if (size.depth > 1 && corner->y + size.height > pointer->ysize)
        return call_refuse(
            call, size.height > pointer->ysize ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue,
            "a slice of the pitched pointer has only %zu rows", pointer->ysize);
    return cudaSuccess;
}

cudaError_t box_resolve_arrays(Call *call, struct cudaMemcpy3DParms *box)
{
    BoxSide sides[] = {{box->dstArray, &box->dstPtr, &box->dstPos},
                       {box->srcArray, &box->srcPtr, &box->srcPos}};
    gsize element_bytes = 0;
    for (BoxSide *side = sides; side < sides + 2; side++) {
        if (side->handle == NULL)
            continue;
        if (side->pointer->ptr != NULL)
            return call_refuse(call, cudaErrorInvalidValue,
                               "each side must be either an array or a pointer, not both");
        if ((side->array = cuda_array_find(call, side->handle, FALSE)) == NULL)
            return cudaErrorInvalidResourceHandle;
        if (element_bytes != 0 && element_bytes != texel_bytes(&side->array->layout.format))
            return call_refuse(call, cudaErrorInvalidValue, "the arrays' elements differ in size");
        element_bytes = texel_bytes(&side->array->layout.format);
    }
    struct cudaExtent *size = &box->extent;
    if (element_bytes == 0 || size->width == 0 || size->height == 0 || size->depth == 0)
        return cudaSuccess;
    size->width = scale(size->width, element_bytes);
    /* CUDA's manual counts a pointer's x in bytes, but an H200 counts it in elements too. */
    box->dstPos.x = scale(box->dstPos.x, element_bytes);
    box->srcPos.x = scale(box->srcPos.x, element_bytes);
    /* The array comes first, because a width in bytes is the usual mistake. */
    guint first = sides[0].array == NULL;
    cudaError_t status = resolve_box_side(call, sides[first], *size, first == 0);
    return status != cudaSuccess ? status
                                 : resolve_box_side(call, sides[!first], *size, first != 0);
}
