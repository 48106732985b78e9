/* A DeviceModule for the PTX that nvcc has put into a whole program. It runs on the simulator only.
 *
 * It has no source file, so device_module_is_stale(), _source(), _templates(), _instantiate() and
 * _storage() are not for it. Its launches run the -G build even with checks off, because the
 * optimised build costs a second run of nvcc. A launch lists each array once, and the data of the
 * arrays is never moved, because the host may hold its address. */
#pragma once

#include "compile/build.h"
#include "device/device.h"

/* Gives the optimised build that holds `kernel`, with its CUBIN, or NULL if there is none. The
 * kernel's registers then limit nothing, and the checks that need that build are left out. The
 * build must outlive the module. */
typedef const Build *(*OptimisedBuildFinder)(void *data, const KernelSignature *kernel,
                                             BuildKind kind);

/* Takes `ptx`, which is the -G build. */
DeviceModule *device_module_from_ptx(Device *device, PtxModule *ptx, OptimisedBuildFinder find,
                                     void *data);

/* For a module that runs recorded launches at the prompt. With checks off or with counters, those
 * run the optimised build, and device_module_source() gives `source`, which it borrows. */
void device_module_set_recorded(DeviceModule *module, CxxSource *source);

/* The limits and the budget for those of its launches whose options give none. */
void device_module_set_limits(DeviceModule *module, DeviceLimits limits, guint64 budget);

/* The array of the variable that the PTX calls `symbol`. The first call gives it its first value.
 */
Array *device_module_find_variable(DeviceModule *module, const char *symbol, GError **error);

/* Forgets its variables and its heap, as cudaDeviceReset does. */
void device_module_reset(DeviceModule *module);

/* See ptx/pointer-use.h. */
guint64 device_launch_plain_pointers(DeviceModule *module, const Launch *launch);

/* Whether the kernel has a loop that may wait for the host to write memory. */
gboolean device_launch_may_poll(DeviceModule *module, const Launch *launch);
