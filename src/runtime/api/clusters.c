/* A kernel's attributes for clusters, and how many clusters fit on the device. */
#include "runtime/api/clusters.h"

#include "device/clusters.h"

static Dim3 required_cluster(const Kernel *kernel)
{
    return dim3_is_zero(kernel->cluster) ? kernel->signature->cluster.size : kernel->cluster;
}

void cluster_describe_attributes(const Kernel *kernel, struct cudaFuncAttributes *attributes)
{
    Dim3 size = required_cluster(kernel);
    attributes->clusterDimMustBeSet = kernel->signature->cluster.is_needed;
    attributes->requiredClusterWidth = (int)size.x;
    attributes->requiredClusterHeight = (int)size.y;
    attributes->requiredClusterDepth = (int)size.z;
    attributes->clusterSchedulingPolicyPreference = kernel->cluster_policy;
    attributes->nonPortableClusterSizeAllowed = kernel->allows_large_cluster;
}

cudaError_t cluster_set_attribute(Call *call, Kernel *kernel, enum cudaFuncAttribute attribute,
                                  int value)
{
    guint32 *side = attribute == cudaFuncAttributeRequiredClusterWidth    ? &kernel->cluster.x
                    : attribute == cudaFuncAttributeRequiredClusterHeight ? &kernel->cluster.y
                    : attribute == cudaFuncAttributeRequiredClusterDepth  ? &kernel->cluster.z
                                                                          : NULL;
    if (side != NULL && !dim3_is_zero(kernel->signature->cluster.size))
        return call_refuse(call, cudaErrorInvalidValue,
                           "the __cluster_dims__ of %s have fixed the size of its clusters",
                           kernel->name);
    if (side != NULL)
        *side = (guint32)value;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed)
        kernel->allows_large_cluster = value != 0;
    if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference)
        kernel->cluster_policy = value;
    return cudaSuccess;
}

Dim3 cluster_of_launch(const cudaLaunchConfig_t *config)
{
    for (guint i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            return (Dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    }
    return (Dim3){0};
}

static cudaError_t count_clusters(Call *call, const void *stub, const cudaLaunchConfig_t *config,
                                  gboolean largest, int *answer)
{
    const Kernel *kernel = registry_find_kernel(call->runtime, stub);
    if (kernel == NULL)
        return call_refuse(call, cudaErrorInvalidResourceHandle, "the function is not a kernel");
    if (config == NULL || answer == NULL)
        return (cudaError_t)call_refuse_null(call);
    Dim3 size = cluster_of_launch(config);
    size = dim3_is_zero(size) ? required_cluster(kernel) : size;
    if (dim3_is_zero(size) && kernel->signature->cluster.is_needed)
        return call_refuse(call, cudaErrorInvalidClusterSize,
                           "%s runs only in clusters, but the configuration gives no size for them",
                           kernel->name);
    guint32 most = kernel->allows_large_cluster ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
    guint32 each = kernel_occupancy(
        call, kernel, MAX(config->blockDim.x * config->blockDim.y * config->blockDim.z, 1),
        config->dynamicSmemBytes);
    if (largest)
        *answer = each > 0 ? (int)most : 0;
    else
        *answer = dim3_volume(size) <= most
                      ? (int)clusters_resident(device_properties(call->runtime->device),
                                               (guint32)dim3_volume(size), each)
                      : 0;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *stub,
                                                 const cudaLaunchConfig_t *config)
{
    ENTER();
    return count_clusters(&call, stub, config, TRUE, size);
}

cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *stub,
                                           const cudaLaunchConfig_t *config)
{
    ENTER();
    return count_clusters(&call, stub, config, FALSE, count);
}
