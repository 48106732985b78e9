/* The limits that a device sets on a launch. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "ptx/module.h"

typedef enum {
    REFUSAL_OVER_LIMIT,
    REFUSAL_NEEDS_OPT_IN,
    REFUSAL_LACKS_REGISTERS,
    REFUSAL_NOT_RESIDENT,
    REFUSAL_CLUSTER
} RefusalKind;

/* Why a device refuses a launch, for a caller that words it in its own way. */
typedef struct {
    RefusalKind kind;
    guint32 most;      /* bytes of dynamic shared memory, threads in a block, or blocks */
    guint32 registers; /* of each thread, for REFUSAL_LACKS_REGISTERS */
} Refusal;

/* The most dynamic shared memory that a block may have, given the launch's opt-in. */
guint32 limits_most_dynamic_shared(const DeviceProperties *device, const KernelSignature *kernel,
                                   const Launch *launch);

/* Fails, naming the limit and the value, for a launch that the device would refuse. */
gboolean limits_check(const DeviceProperties *device, const KernelSignature *kernel,
                      const GPtrArray *variables, const Launch *launch, Refusal *refusal,
                      GError **error);
