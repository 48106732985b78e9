/* The limits on thread block clusters. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "ptx/module.h"

/* Fails for a launch whose clusters the device would refuse. */
gboolean clusters_check(const DeviceProperties *device, const KernelSignature *kernel,
                        const Launch *launch, GError **error);

/* How many clusters of `n_blocks` run at once, if `each` blocks fit on a multiprocessor. */
guint32 clusters_resident(const DeviceProperties *device, guint32 n_blocks, guint32 each);
