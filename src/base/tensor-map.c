#include "base/tensor-map.h"

#include <string.h>

#include "base/error.h"

#define SIGNATURE 0x70616d726f536e74u

/* CUTLASS clears this bit of a map's second word, to avoid a fault of some drivers. */
G_STATIC_ASSERT((SIGNATURE >> 21 & 1) == 0);

enum { PIECE_BYTES = 16, MOST_BOX = 256, MOST_STEP = 8, MOST_BOX_BYTES = 228 * 1024 };

typedef struct {
    guint64 address, signature;
    guint64 sizes[TENSOR_MAX_RANK], strides[TENSOR_MAX_RANK - 1];
    guint16 box[TENSOR_MAX_RANK];
    guint8 steps[TENSOR_MAX_RANK];
    guint8 type, rank, interleave, swizzle, promotion, fills_with_nan;
} Packed;

G_STATIC_ASSERT(sizeof(Packed) <= TENSOR_MAP_BYTES);

guint tensor_type_bytes(TensorType type)
{
    static const guint8 sizes[] = {
#define X(id, bytes) bytes,
        TENSOR_TYPES(X)
#undef X
    };
    return sizes[type];
}

static gboolean check_choices(const TensorMap *map, GError **error)
{
    if (map->type >= TENSOR_TYPE_COUNT || map->interleave > 2 || map->swizzle > 3 ||
        map->promotion > 3 || map->fills_with_nan > 1)
        return fail(error, ERROR_INPUT, "an H100 has no such %s",
                    map->type >= TENSOR_TYPE_COUNT ? "data type"
                    : map->interleave > 2          ? "interleave"
                    : map->swizzle > 3             ? "swizzle"
                    : map->promotion > 3           ? "L2 promotion"
                                                   : "fill");
    guint least_rank = map->interleave != 0 ? 3 : 1;
    if (map->rank < least_rank || map->rank > TENSOR_MAX_RANK)
        return fail(error, ERROR_INPUT, "the tensor has %u axes, but must have from %u to %d",
                    map->rank, least_rank, TENSOR_MAX_RANK);
    return !map->fills_with_nan || map->type >= TENSOR_F16 ||
           fail(error, ERROR_INPUT,
                "only a tensor of floating-point numbers can be filled with NaN");
}

static gboolean check_axis(const TensorMap *map, guint axis, guint alignment, GError **error)
{
    if (map->sizes[axis] == 0 || map->sizes[axis] > (guint64)1 << 32)
        return fail(error, ERROR_INPUT,
                    "the tensor has %" G_GUINT64_FORMAT
                    " elements along axis %u, but must have from 1 to 2^32",
                    map->sizes[axis], axis);
    if (axis > 0 && (map->strides[axis - 1] % alignment != 0 || map->strides[axis - 1] >> 40 != 0))
        return fail(error, ERROR_INPUT,
                    "the tensor has a stride of %" G_GUINT64_FORMAT
                    " bytes, but each stride must be a multiple of %u bytes, and below 2^40",
                    map->strides[axis - 1], alignment);
    if (map->box[axis] == 0 || map->box[axis] > MOST_BOX)
        return fail(error, ERROR_INPUT,
                    "a side of the box has %u elements, but must have from 1 to %d", map->box[axis],
                    MOST_BOX);
    return (map->steps[axis] >= 1 && map->steps[axis] <= MOST_STEP) ||
           fail(error, ERROR_INPUT, "an element stride is %u, but must be from 1 to %d",
                map->steps[axis], MOST_STEP);
}

static gboolean check_box(const TensorMap *map, GError **error)
{
    guint row_bytes = map->box[0] * tensor_type_bytes(map->type);
    if (row_bytes % PIECE_BYTES != 0)
        return fail(error, ERROR_INPUT,
                    "a row of the box has %u bytes, which is not a multiple of %d", row_bytes,
                    PIECE_BYTES);
    if (map->interleave == 0 && map->swizzle != 0 && row_bytes > 16u << map->swizzle)
        return fail(error, ERROR_INPUT,
                    "a row of the box has %u bytes, but this swizzle allows only %u", row_bytes,
                    16u << map->swizzle);
    guint64 bytes = tensor_type_bytes(map->type);
    for (guint axis = 0; axis < map->rank; axis++)
        bytes *= map->box[axis] / map->steps[axis];
    return bytes <= MOST_BOX_BYTES ||
           fail(error, ERROR_INPUT,
                "the box has %" G_GUINT64_FORMAT " bytes, which is more than shared memory holds",
                bytes);
}

gboolean tensor_map_check(const TensorMap *map, GError **error)
{
    if (!check_choices(map, error))
        return FALSE;
    guint alignment = map->interleave == 2 ? 2 * PIECE_BYTES : PIECE_BYTES;
    if (map->address % alignment != 0)
        return fail(error, ERROR_INPUT, "the tensor's address is not a multiple of %u", alignment);
    for (guint axis = 0; axis < map->rank; axis++)
        if (!check_axis(map, axis, alignment, error))
            return FALSE;
    return check_box(map, error);
}

/* Assigns each field of `from` to the field of `to` that has its name. */
#define COPY_FIELDS(to, from)                                        \
    do {                                                             \
        (to)->address = (from)->address;                             \
        memcpy((to)->sizes, (from)->sizes, sizeof(to)->sizes);       \
        memcpy((to)->strides, (from)->strides, sizeof(to)->strides); \
        for (guint axis = 0; axis < TENSOR_MAX_RANK; axis++) {       \
            (to)->box[axis] = (from)->box[axis];                     \
            (to)->steps[axis] = (from)->steps[axis];                 \
        }                                                            \
        (to)->type = (from)->type;                                   \
        (to)->rank = (from)->rank;                                   \
        (to)->interleave = (from)->interleave;                       \
        (to)->swizzle = (from)->swizzle;                             \
        (to)->promotion = (from)->promotion;                         \
        (to)->fills_with_nan = (from)->fills_with_nan;               \
    } while (0)

void tensor_map_pack(const TensorMap *map, guint8 bytes[TENSOR_MAP_BYTES])
{
    union {
        guint8 bytes[TENSOR_MAP_BYTES];
        Packed fields;
    } packed = {{0}};
    packed.fields.signature = SIGNATURE;
    COPY_FIELDS(&packed.fields, map);
    memcpy(bytes, packed.bytes, sizeof packed.bytes);
}

gboolean tensor_map_unpack(const guint8 bytes[TENSOR_MAP_BYTES], TensorMap *map)
{
    Packed packed;
    memcpy(&packed, bytes, sizeof packed);
    COPY_FIELDS(map, &packed);
    return packed.signature == SIGNATURE;
}
