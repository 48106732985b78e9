/* The driver's functions for tensor maps, and how a program finds a function of the driver. */
#include <dlfcn.h>

#include "base/tensor-map.h"
#include "runtime/api/entry.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

G_STATIC_ASSERT(sizeof(CUtensorMap) == TENSOR_MAP_BYTES);
G_STATIC_ASSERT((int)TENSOR_TF32_FTZ == (int)CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ);

/* A function of the driver leaves the runtime's last error as it is. */
static CUresult refuse(Call *call, const char *reason)
{
    CallStatus last = call_last_error();
    call_refuse(call, CALL_INVALID_VALUE, "%s", reason);
    call_restore_last_error(last);
    return CUDA_ERROR_INVALID_VALUE;
}

static CUresult store_map(Call *call, const TensorMap *map, CUtensorMap *place)
{
    g_autoptr(GError) error = NULL;
    if (place == NULL)
        return refuse(call, "the address of the CUtensorMap is a null pointer");
    if (!tensor_map_check(map, &error))
        return refuse(call, error->message);
    tensor_map_pack(map, (guint8 *)place);
    return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *place, CUtensorMapDataType type, cuuint32_t rank,
                                void *address, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    ENTER_ALWAYS();
    if (sizes == NULL || strides == NULL || box == NULL || steps == NULL)
        return refuse(&call, "one of its lists of sizes and strides is a null pointer");
    TensorMap map = {(guintptr)address,
                     type,
                     rank,
                     .interleave = interleave,
                     .swizzle = swizzle,
                     .promotion = promotion,
                     .fills_with_nan = fill};
    for (guint axis = 0; axis < MIN(rank, TENSOR_MAX_RANK); axis++) {
        map.sizes[axis] = sizes[axis];
        map.box[axis] = box[axis];
        map.steps[axis] = steps[axis];
        if (axis > 0)
            map.strides[axis - 1] = strides[axis - 1];
    }
    return store_map(&call, &map, place);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *place, void *address)
{
    ENTER_ALWAYS();
    TensorMap map;
    if (place == NULL || !tensor_map_unpack((const guint8 *)place, &map))
        return refuse(&call, "it was not given a map that cuTensorMapEncodeTiled has made");
    if (address == NULL)
        return refuse(&call, "the new address is a null pointer");
    map.address = (guintptr)address;
    return store_map(&call, &map, place);
}

/* NULL unless this library has the function. */
static void *find_own_function(const char *name)
{
    Dl_info own, found;
    void *function = dlsym(RTLD_DEFAULT, name);
    return function != NULL && dladdr(function, &found) != 0 &&
                   dladdr((void *)store_map, &own) != 0 && found.dli_fbase == own.dli_fbase
               ? function
               : NULL;
}

static cudaError_t find_entry_point(Call *call, const char *name, void **function, unsigned version,
                                    enum cudaDriverEntryPointQueryResult *outcome)
{
    enum { FIRST_WITH_TENSOR_MAPS = 12000 };
    if (name == NULL || function == NULL)
        return (cudaError_t)call_refuse_null(call);
    if (version > CUDA_VERSION)
        return (cudaError_t)call_refuse(call, CALL_INVALID_VALUE, "the driver has no version %u",
                                        version);
    gboolean is_too_old = version < FIRST_WITH_TENSOR_MAPS && g_str_has_prefix(name, "cuTensorMap");
    *function = is_too_old ? NULL : find_own_function(name);
    if (*function == NULL && !is_too_old)
        stop_unsupported(call->runtime, call_place(call),
                         "the simulator lacks the driver's function %s", name);
    if (outcome != NULL)
        *outcome =
            is_too_old ? cudaDriverEntryPointVersionNotSufficent : cudaDriverEntryPointSuccess;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function,
                                    unsigned long long flags G_GNUC_UNUSED,
                                    enum cudaDriverEntryPointQueryResult *outcome)
{
    ENTER();
    return find_entry_point(&call, name, function, CUDA_VERSION, outcome);
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags G_GNUC_UNUSED,
                                             enum cudaDriverEntryPointQueryResult *outcome)
{
    ENTER();
    return find_entry_point(&call, name, function, version, outcome);
}
#endif
