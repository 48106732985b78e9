#include "gpu/tensor-maps.h"

#include <string.h>

#include "base/error.h"
#include "base/tensor-map.h"
#include "gpu/driver.h"

gboolean encode_tensor_maps(guint8 *parameters, gsize bytes, GVariant *pointers, GError **error)
{
    gsize count;
    const guint64 *offsets = g_variant_get_fixed_array(pointers, &count, sizeof *offsets);
    for (gsize i = 0; i < count; i++) {
        TensorMap map;
        if (bytes < TENSOR_MAP_BYTES || offsets[i] > bytes - TENSOR_MAP_BYTES ||
            !tensor_map_unpack(parameters + offsets[i], &map))
            continue;
        if (driver.cuTensorMapEncodeTiled == NULL)
            return fail(error, ERROR_UNSUPPORTED, "this GPU's driver has no tensor maps");
        _Alignas(TENSOR_MAP_BYTES) CUtensorMap encoded;
        if (!driver_check(driver.cuTensorMapEncodeTiled(
                              &encoded, map.type, map.rank, GSIZE_TO_POINTER(map.address),
                              map.sizes, map.strides, map.box, map.steps, map.interleave,
                              map.swizzle, map.promotion, map.fills_with_nan),
                          "make the tensor map", error))
            return FALSE;
        memcpy(parameters + offsets[i], &encoded, sizeof encoded);
    }
    return TRUE;
}
