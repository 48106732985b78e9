/* What a device asks of a launch. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "ptx/module.h"

/* Fails, naming the limit and the value, for a launch that the device would refuse. */
gboolean limits_check(const DeviceProperties *device, const KernelSignature *kernel,
                      const GPtrArray *variables, const Launch *launch, GError **error);
