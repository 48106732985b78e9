/* The parts of other entry points that concern clusters. */
#pragma once

#include "runtime/api/entry.h"
#include "runtime/core/launches.h"

void cluster_describe_attributes(const Kernel *kernel, struct cudaFuncAttributes *attributes);

/* It accepts, and ignores, an attribute that is not about clusters. */
cudaError_t cluster_set_attribute(Call *call, Kernel *kernel, enum cudaFuncAttribute attribute,
                                  int value);

/* All zero if the attributes give no size. */
Dim3 cluster_of_launch(const cudaLaunchConfig_t *config);
