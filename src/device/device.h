/* One interface over the simulator and the GPU. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "observe/probe.h"
#include "ptx/module.h"

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_SIM } Backend;

typedef struct {
    gboolean checks;
    gboolean profile;    /* counters always come from the simulator */
    gboolean timed;      /* on a GPU, run it many more times to fill in the result's timing */
    gboolean other_side; /* with a GPU in use: run on the simulator alone, to compare the two */
    guint64 schedule;    /* see SimulationOptions; any but 0 takes values from the simulator */
    guint64 budget;      /* see SimulationOptions */
    double timeout;      /* seconds that a GPU may take; 0: the default */
    guint group_size;    /* for an estimate: the launches that share its cost; 0 is the same as 1 */

    /* For a whole program's launch on the simulator; see SimulationOptions. */
    DeviceLimits limits;
    gboolean may_log_writes;
    Probe *probe; /* watches the run that counts, so it must have `is_real` */
    gboolean (*wait_for_host)(void *host);
    void *host;
} LaunchOptions;

typedef struct Device Device;

/* `gpu_via` is the command of --gpu-via, which reaches another machine's GPU, or NULL. `threads`
 * are the simulator's; 0 is one for each core. It fails only if there is no GPU, and BACKEND_GPU or
 * `gpu_via` asks for one. */
Device *device_open(Backend backend, const char *gpu_via, guint threads, GError **error);
void device_free(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_free)

/* Those of the device that launches run on. */
const DeviceProperties *device_properties(Device *device);

/* Those of the device that whole programs run on, which is never another machine's. */
const DeviceProperties *device_for_programs(Device *device);

/* For a heading: "NVIDIA H100 80GB HBM3", "simulator" or "simulator (no GPU found)". */
const char *device_summary(Device *device);

/* DeviceProperties of each GPU of this machine, then the simulator's. The caller frees it. */
GArray *device_list(Device *device);

/* Device code: its builds, made as launches need them, and its variables. It is a loaded .cu file,
 * or the PTX of one file of a whole program (see program-module.h). */
typedef struct DeviceModule DeviceModule;

/* Compiles the file at `path` with `flags` (-D, -I, ...; NULL-terminated; may be NULL). With
 * `text`, that is the source, and `path` only names it. A compile error is ERROR_INPUT at the
 * learner's line and column. Counted by reference. */
DeviceModule *device_module_load(Device *device, const char *path, const char *text,
                                 const char *const *flags, SourceStore *sources, GError **error);
DeviceModule *device_module_ref(DeviceModule *module);
void device_module_unref(DeviceModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceModule, device_module_unref)

/* Whether the file, or a header of the learner's that it includes, has changed since. */
gboolean device_module_is_stale(DeviceModule *module);

CxxSource *device_module_source(DeviceModule *module);

typedef struct {
    Place place;
    char *message;
} CompilerWarning;

/* CompilerWarning, for the learner's own files. */
const GPtrArray *device_module_warnings(DeviceModule *module);

/* KernelSignature of each kernel that needs no template arguments. */
const GPtrArray *device_module_kernels(DeviceModule *module);

/* The names of its kernel templates, NULL-terminated. */
const char *const *device_module_templates(DeviceModule *module);

/* The host functions of its file. The caller frees the library, before the module. */
struct HostLibrary *device_module_host_code(DeviceModule *module);

/* Whether its file is a PyTorch extension. */
gboolean device_module_uses_pytorch(DeviceModule *module);

/* Builds a kernel template for the arguments in `name`, such as "scale<float, 4>". The signature
 * lives as long as the module. */
const KernelSignature *device_module_instantiate(DeviceModule *module, const char *name,
                                                 GError **error);

/* ModuleVariable of each __device__ and __constant__ variable. */
const GPtrArray *device_module_variables(DeviceModule *module);

/* The variable's value, which lasts from launch to launch and which the caller may change. */
Array *device_module_storage(DeviceModule *module, const ModuleVariable *variable);

/* A new array that holds the value that the variable starts with. */
Array *device_module_first_value(DeviceModule *module, const ModuleVariable *variable,
                                 GError **error);

/* Runs a launch; `launch->arrays` need not list the module's variables. A launch that the device
 * would refuse is ERROR_INPUT, naming the limit and the value. A fault or a hang is a finding.
 * After an error the arrays are as they were. */
LaunchResult *device_launch(Device *device, DeviceModule *module, const Launch *launch,
                            const LaunchOptions *options, GError **error);

/* Runs a launch that was accepted before on the simulator, as `probe` asks. Of the options, only
 * the schedule and the budget count. Undoing the result leaves no trace of it. */
LaunchResult *device_replay(Device *device, DeviceModule *module, const Launch *launch,
                            const LaunchOptions *options, Probe *probe, GError **error);
