/* Memory pools, and the figures of the memory that graphs allocate. */
#include "runtime/core/pools.h"
#include "runtime/api/work.h"
#include "runtime/core/memory.h"

#define FIND_POOL(handle)                  \
    Pool *pool = pool_find(&call, handle); \
    if (pool == NULL)                      \
    return cudaErrorInvalidValue

cudaError_t find_pool_device(Call *call, const struct cudaMemPoolProps *properties,
                             Context **context)
{
    *context = NULL;
    if (properties == NULL || properties->allocType == cudaMemAllocationTypeInvalid ||
        properties->location.type == cudaMemLocationTypeInvalid)
        return call_refuse(call, cudaErrorInvalidValue, "it needs a type of memory and a location");
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice)
        stop_unsupported(call->runtime, call_place(call),
                         "the simulator has pools only of device memory");
    *context = context_find(call->runtime, properties->location.id);
    return *context != NULL ? cudaSuccess
                            : call_refuse(call, cudaErrorInvalidValue, "there is no device %d",
                                          properties->location.id);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *handle, const struct cudaMemPoolProps *properties)
{
    ENTER();
    Context *context;
    TRY(find_pool_device(&call, properties, &context));
    if (handle == NULL)
        return call_refuse_null(&call);
    Pool *pool = pool_new(call.runtime, context);
#if CUDART_VERSION >= 12020
    pool->most_bytes = MIN(properties->maxSize, G_MAXSSIZE);
#endif
    *handle = (cudaMemPool_t)pool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle)
{
    ENTER();
    FIND_POOL(handle);
    if (pool == pool->context->default_pool)
        return call_refuse(&call, cudaErrorInvalidValue, "the default pool cannot be destroyed");
    pool_destroy(call.runtime, pool);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *handle, int device)
{
    ENTER();
    FIND_DEVICE(context, device);
    return ANSWER(handle, (cudaMemPool_t)pool_default(call.runtime, context));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *handle, int device)
{
    ENTER();
    FIND_DEVICE(context, device);
    return ANSWER(handle, (cudaMemPool_t)pool_current(call.runtime, context));
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t handle)
{
    ENTER();
    FIND_DEVICE(context, device);
    FIND_POOL(handle);
    if (pool->context != context)
        return call_refuse(&call, cudaErrorInvalidValue, "the pool is another device's");
    context->current_pool = pool;
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
#define FIND_LOCATION(location, type)                                                        \
    Context *context;                                                                        \
    TRY(find_pool_device(                                                                    \
        &call, (location) != NULL ? &(struct cudaMemPoolProps){type, 0, *(location)} : NULL, \
        &context))

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type)
{
    ENTER();
    FIND_LOCATION(location, type);
    return cudaDeviceGetDefaultMemPool(handle, location->id);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *handle, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type)
{
    ENTER();
    FIND_LOCATION(location, type);
    return cudaDeviceGetMemPool(handle, location->id);
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
                              cudaMemPool_t handle)
{
    ENTER();
    FIND_LOCATION(location, type);
    return cudaDeviceSetMemPool(location->id, handle);
}
#endif

cudaError_t cudaMallocFromPoolAsync(void **holder, size_t bytes, cudaMemPool_t handle,
                                    cudaStream_t stream_handle)
{
    ENTER_STREAM(stream_handle);
    FIND_POOL(handle);
    return memory_allocate_in_stream(&call, stream, pool, holder, bytes);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t kept_bytes)
{
    ENTER();
    FIND_POOL(handle);
    pool_trim(pool, kept_bytes);
    return cudaSuccess;
}

static cudaError_t refuse_attribute(Call *call)
{
    return call_refuse(call, cudaErrorInvalidValue, "it needs an attribute and its value");
}

/* A program can only reset the most that there has been. */
static cudaError_t reset_most(Call *call, PoolFigure *figure, gboolean is_most,
                              const guint64 *value)
{
    if (!is_most || *value != 0)
        return call_refuse(call, cudaErrorInvalidValue, "that attribute cannot have that value");
    figure->most = figure->now;
    return cudaSuccess;
}

static gboolean is_attribute(enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolReuseFollowEventDependencies &&
           attribute <= cudaMemPoolAttrUsedMemHigh;
}

static PoolFigure *figure_of(Pool *pool, enum cudaMemPoolAttr attribute)
{
    return attribute >= cudaMemPoolAttrUsedMemCurrent ? &pool->used : &pool->reserved;
}

static gboolean is_most(enum cudaMemPoolAttr attribute)
{
    return attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr attribute,
                                    void *value)
{
    ENTER();
    FIND_POOL(handle);
    if (value == NULL || !is_attribute(attribute))
        return refuse_attribute(&call);
    const PoolFigure *figure = figure_of(pool, attribute);
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        *(int *)value = pool->reuse_policies[attribute - cudaMemPoolReuseFollowEventDependencies];
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        *(guint64 *)value = pool->release_threshold;
    else
        *(guint64 *)value = is_most(attribute) ? figure->most : figure->now;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, enum cudaMemPoolAttr attribute,
                                    void *value)
{
    ENTER();
    FIND_POOL(handle);
    if (value == NULL || !is_attribute(attribute))
        return refuse_attribute(&call);
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        pool->reuse_policies[attribute - cudaMemPoolReuseFollowEventDependencies] = *(int *)value;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = *(guint64 *)value;
    else
        return reset_most(&call, figure_of(pool, attribute), is_most(attribute), value);
    return cudaSuccess;
}

cudaError_t grant_access(Call *call, Pool *pool, const struct cudaMemAccessDesc *grants,
                         gsize count)
{
    for (gsize i = 0; i < count; i++) {
        if (grants == NULL || grants[i].location.type != cudaMemLocationTypeDevice)
            return call_refuse(call, cudaErrorInvalidValue, "only a device can be given access");
        const Context *context = call_find_device(call, grants[i].location.id);
        if (context == NULL)
            return cudaErrorInvalidDevice;
        if (grants[i].flags != cudaMemAccessFlagsProtNone) {
            pool->visible_to |= context_bit(context);
            continue;
        }
        if (context == pool->context)
            return call_refuse(call, cudaErrorInvalidDevice,
                               "a pool's own device keeps its access");
        pool->visible_to &= ~context_bit(context);
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const struct cudaMemAccessDesc *grants,
                                 size_t count)
{
    ENTER();
    FIND_POOL(handle);
    return grant_access(&call, pool, grants, count);
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t handle,
                                 struct cudaMemLocation *location)
{
    ENTER();
    FIND_POOL(handle);
    if (location == NULL || location->type != cudaMemLocationTypeDevice)
        return call_refuse(&call, cudaErrorInvalidValue, "its location must be a device");
    FIND_DEVICE(context, location->id);
    return ANSWER(flags, pool->visible_to & context_bit(context) ? cudaMemAccessFlagsProtReadWrite
                                                                 : cudaMemAccessFlagsProtNone);
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    ENTER();
    FIND_DEVICE(context, device);
    pool_trim(pool_of_graphs(call.runtime, context), 0);
    return cudaSuccess;
}

static gboolean is_most_of_graphs(enum cudaGraphMemAttributeType attribute)
{
    return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

/* For graphs, all that is reserved counts as used. */
cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    ENTER();
    FIND_DEVICE(context, device);
    if (value == NULL || attribute > cudaGraphMemAttrReservedMemHigh)
        return refuse_attribute(&call);
    const PoolFigure *figure = &pool_of_graphs(call.runtime, context)->reserved;
    *(guint64 *)value = is_most_of_graphs(attribute) ? figure->most : figure->now;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute,
                                           void *value)
{
    ENTER();
    FIND_DEVICE(context, device);
    if (value == NULL)
        return refuse_attribute(&call);
    return reset_most(&call, &pool_of_graphs(call.runtime, context)->reserved,
                      is_most_of_graphs(attribute), value);
}
