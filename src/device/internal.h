/* What the files of this folder share. */
#pragma once

#include "compile/build.h"
#include "device/device.h"
#include "device/limits.h"
#include "events/event.h"
#include "gpu/gpu.h"
#include "simulation/simulation.h"

struct Device {
    Backend backend;
    char *gpu_via; /* see device_open() */
    guint threads;
    gboolean has_looked; /* for a GPU */
    Gpu *gpu;            /* NULL when there is none that works */
    GError *no_gpu;      /* why launches cannot use a GPU; NULL when they can */
    char *summary;
    gboolean ran_unchecked; /* the last launch needed the optimised build, so the next may too */
};

/* The GPU that launches run on; NULL for the simulator. The first call looks for one. */
Gpu *device_gpu(Device *device);

/* Fails unless the toolkit can make code that this GPU and its driver run. */
gboolean gpu_check_toolkit(const Gpu *gpu, GError **error);

/* Whether it came from device_module_from_ptx(). */
gboolean module_is_from_program(const DeviceModule *module);

/* Whether it did, and the program is running now. */
gboolean module_is_live(const DeviceModule *module);

/* Fills in what device_module_set_limits() has set, where the options have nothing. */
void module_supply_limits(const DeviceModule *module, SimulationOptions *options);

/* The signature that the module gave out for `symbol`. */
const KernelSignature *module_find_kernel(DeviceModule *module, const char *symbol, GError **error);

/* The prompt has one form of launch, which is cooperative if the kernel needs that. */
gboolean launch_is_cooperative(DeviceModule *module, const Launch *launch);

/* A launch in the terms of one build: its symbol for the kernel, and its variables. */
typedef struct {
    const Build *build;
    Launch launch;
} BoundLaunch;

/* Starts a build that a launch of one of its kernels is about to need. */
void module_anticipate(DeviceModule *module, BuildKind kind, const Launch *launch);

/* Makes the build, if this is its first use. */
gboolean module_bind(DeviceModule *module, BuildKind kind, const Launch *launch, BoundLaunch *bound,
                     GError **error);
void bound_launch_clear(BoundLaunch *bound);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BoundLaunch, bound_launch_clear)

/* The CUBIN that has the kernel `*symbol`, for any architecture. It changes `*symbol` to the
 * kernel's symbol there. Both last until the next call. */
GBytes *module_assemble_for(DeviceModule *module, int architecture, const char **symbol,
                            GError **error);

/* As device_fit_blocks(), for any GPU. */
gboolean fit_blocks(const DeviceProperties *limits, const Launch *launch, Occupancy *occupancy,
                    GError **error);

/* Fails for a cooperative launch with more blocks than the device holds at once. */
gboolean check_residency(const DeviceProperties *limits, const Launch *launch,
                         const Occupancy *occupancy, Refusal *refusal, GError **error);

Simulation *module_simulation(DeviceModule *module);

/* A number that no other module has had. */
guint64 module_serial(const DeviceModule *module);
const Unit *module_unit(const DeviceModule *module);
