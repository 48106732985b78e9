/* Estimates a launch's time on a modelled GPU. It uses only the simulator and the assembler, so it
 * gives the same result whether or not there is a GPU. */
#pragma once

#include "device/device.h"
#include "estimate/model.h"
#include "events/event.h"

/* The share of the usual sample that each of so many launches gets, so that a long group does not
 * take much longer to estimate than a short one. */
static inline double sample_share(guint group_size)
{
    return CLAMP(8.0 / MAX(group_size, 1), 1.0 / 16, 1);
}

/* Fills in the rest of `estimate`, which has its `member`. Of the options, only the budget and the
 * size of the group count.
 * The result is of the sampled blocks, and is already rewound. If it has findings, there is no
 * estimate. A launch that the model's GPU would refuse is ERROR_INPUT. */
LaunchResult *device_estimate(Device *device, DeviceModule *module, const Launch *launch,
                              const LaunchOptions *options, const GpuModel *model,
                              Estimate *estimate, GError **error);
