/* Measures the part of a GPU's model that no kernel can: its copies to and from the host. */
#pragma once

#include "estimate/model.h"

/* Runs a program on `gpu`, which is this machine's. The model must have its clock. */
gboolean measure_copy_rates(const DeviceProperties *gpu, GpuModel *model, GError **error);
