/* What a program can ask about the device. */
#include "runtime/api/entry.h"

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int number)
{
    ENTER_ALWAYS();
    if (properties == NULL)
        return call_refuse_null(&call);
    FIND_DEVICE(context, number);
    const DeviceProperties *device = device_properties(call.runtime->device);
    *properties = (struct cudaDeviceProp){.totalGlobalMem = device->memory_bytes};
    g_strlcpy(properties->name, device->name, sizeof properties->name);
#define PROPERTY(attribute, field, value) \
    properties->field = (__typeof__(properties->field))(value);
#if CUDART_VERSION >= 13000
#define OLD_PROPERTY(attribute, field, value)
#else
#define OLD_PROPERTY PROPERTY
#endif
#include "runtime/api/properties.def"
#undef PROPERTY
#undef OLD_PROPERTY
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *answer, enum cudaDeviceAttr attribute, int number)
{
    ENTER_ALWAYS();
    FIND_DEVICE(context, number);
    if (attribute < cudaDevAttrMaxThreadsPerBlock || attribute >= cudaDevAttrMax)
        return call_refuse(&call, cudaErrorInvalidValue, "there is no attribute %d", attribute);
    const DeviceProperties *device = device_properties(call.runtime->device);
    const int values[cudaDevAttrMax] = {
#define PROPERTY(attribute, field, value) [cudaDevAttr##attribute] = (int)(value),
#define OLD_PROPERTY PROPERTY
#include "runtime/api/properties.def"
    };
    return ANSWER(answer, values[attribute]);
}
