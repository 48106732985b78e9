/* A tensor map describes an array, and the box of it that one copy of the tensor memory accelerator
 * (TMA) moves. Its 128 bytes are opaque to programs, so the simulator has a layout of its own. The
 * GPU's worker turns that into the driver's. */
#pragma once

#include <glib.h>

enum { TENSOR_MAP_BYTES = 128, TENSOR_MAP_ALIGNMENT = 64, TENSOR_MAX_RANK = 5 };

/* In the order of CUtensorMapDataType: id, bytes. */
/* clang-format off */
#define TENSOR_TYPES(X) \
    X(U8, 1) X(U16, 2) X(U32, 4) X(S32, 4) X(U64, 8) X(S64, 8) X(F16, 2) X(F32, 4) X(F64, 8) \
    X(BF16, 2) X(F32_FTZ, 4) X(TF32, 4) X(TF32_FTZ, 4)
/* clang-format on */

typedef enum {
#define X(id, bytes) TENSOR_##id,
    TENSOR_TYPES(X)
#undef X
        TENSOR_TYPE_COUNT
} TensorType;

/* The arguments of cuTensorMapEncodeTiled. Axis 0 is the one whose elements are adjacent. */
typedef struct {
    guint64 address;
    guint32 type, rank;
    guint64 sizes[TENSOR_MAX_RANK];
    guint64 strides[TENSOR_MAX_RANK - 1]; /* in bytes, from axis 1 on */
    guint32 box[TENSOR_MAX_RANK], steps[TENSOR_MAX_RANK];
    guint32 interleave,
        swizzle; /* 0, or else the pattern has 8 << interleave or 16 << swizzle bytes */
    guint32 promotion, fills_with_nan;
} TensorMap;

guint tensor_type_bytes(TensorType type);

/* Fails, with the reason, where the driver of an H100 refuses the arguments. */
gboolean tensor_map_check(const TensorMap *map, GError **error);

/* The address is in the first 8 bytes. */
void tensor_map_pack(const TensorMap *map, guint8 bytes[TENSOR_MAP_BYTES]);

/* FALSE unless tensor_map_pack() wrote the bytes. The fields may have been changed since. */
gboolean tensor_map_unpack(const guint8 bytes[TENSOR_MAP_BYTES], TensorMap *map);
