#include "device/clusters.h"

#include <string.h>

#include "base/error.h"

static gboolean check_size(const KernelSignature *kernel, const Launch *launch, Dim3 size,
                           GError **error)
{
    const guint32 sides[] = {size.x, size.y, size.z};
    const guint32 grid[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    for (int axis = 0; axis < 3; axis++)
        if (sides[axis] == 0 || grid[axis] % sides[axis] != 0)
            return fail(
                error, ERROR_INPUT,
                "the grid has %u block%s along %c, which is not a multiple of the cluster's %u",
                grid[axis], grid[axis] == 1 ? "" : "s", "xyz"[axis], sides[axis]);
    guint64 n_blocks = dim3_volume(size);
    guint32 most = launch->allows_large_cluster ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
    if (n_blocks > most)
        return fail(error, ERROR_INPUT,
                    "the cluster has %" G_GUINT64_FORMAT " blocks, but the limit is %u%s", n_blocks,
                    most,
                    n_blocks <= MAX_CLUSTER_BLOCKS
                        ? " without cudaFuncAttributeNonPortableClusterSizeAllowed"
                        : "");
    return kernel->cluster.most_blocks == 0 || n_blocks <= kernel->cluster.most_blocks ||
           fail(error, ERROR_INPUT,
                "the cluster has %" G_GUINT64_FORMAT
                " blocks, but the __launch_bounds__ of %s allow %u",
                n_blocks, kernel->name, kernel->cluster.most_blocks);
}

gboolean clusters_check(const DeviceProperties *device, const KernelSignature *kernel,
                        const Launch *launch, GError **error)
{
    Dim3 own = kernel->cluster.size, size = dim3_is_zero(launch->cluster) ? own : launch->cluster;
    if (dim3_is_zero(size))
        return !kernel->cluster.is_needed ||
               fail(error, ERROR_INPUT,
                    "%s runs only in clusters, but the launch gives no size for them",
                    kernel->name);
    if (device->major < 9)
        return fail(error, ERROR_INPUT,
                    "clusters need compute capability 9.0, and this GPU has %d.%d", device->major,
                    device->minor);
    if (!dim3_is_zero(own) && memcmp(&own, &size, sizeof size) != 0)
        return fail(error, ERROR_INPUT,
                    "the launch's cluster is (%u, %u, %u), but %s requires (%u, %u, %u)", size.x,
                    size.y, size.z, kernel->name, own.x, own.y, own.z);
    return check_size(kernel, launch, size, error);
}

/* A cluster of more than two blocks must fit in one group of multiprocessors (a GPC). The groups
 * differ from chip to chip. These sizes give the answers of one H200. */
guint32 clusters_resident(const DeviceProperties *device, guint32 n_blocks, guint32 each)
{
    enum { MOST_ON_MULTIPROCESSOR = 8 };
    static const guint32 groups[] = {8, 16, 16, 16, 16, 16, 18, 18};
    each = MIN(each, MOST_ON_MULTIPROCESSOR);
    if (n_blocks <= 2)
        return n_blocks > 0 ? device->multiprocessors * each / n_blocks : 0;
    guint32 count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
        count += groups[i] >= n_blocks ? groups[i] * each / n_blocks : 0;
    return count;
}
