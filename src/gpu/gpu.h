/* The first GPU of this machine or of another, through a worker process. */
#pragma once

#include "base/ctype.h"
#include "base/launch.h"
#include "base/properties.h"
#include "compile/unit.h"

typedef struct Gpu Gpu;

/* Whether an NVIDIA driver is installed. It starts nothing. */
gboolean gpu_driver_exists(void);

/* `via` is the command that starts the worker on another machine, or NULL for this machine's GPU.
 * Fails with ERROR_UNSUPPORTED and a few words, such as "no GPU found". */
Gpu *gpu_open(const char *via, GError **error);
void gpu_free(Gpu *gpu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gpu, gpu_free)

/* DeviceProperties; launches run on the first. */
const GArray *gpu_devices(const Gpu *gpu);

/* The CUDA version that the driver supports: 13000 for 13.0. */
int gpu_driver_version(const Gpu *gpu);

typedef struct {
    GBytes *cubin;
    guint64 owner;         /* a CUBIN has a set of private variables for each owner */
    gsize parameter_bytes; /* of the launch's `parameters` */
    const CField *parameters;
    guint n_parameters;
    Place place;      /* of the kernel, to blame for a fault */
    const Unit *unit; /* its source files, to find the line of a failed assert */
    double timeout;   /* in seconds */
    gboolean timed;   /* fill in the result's timing too */
} GpuKernel;

/* A fault or a time-out gives a result that is cut short, with one finding and no changes. It does
 * not keep the arrays' `defined`. After an error the arrays are as they were. */
LaunchResult *gpu_run(Gpu *gpu, const GpuKernel *gpu_kernel, const Launch *launch, GError **error);
