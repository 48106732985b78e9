/* Runs a launch on the simulator, with the observers that the options ask for. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "observe/probe.h"
#include "ptx/module.h"

/* The most host threads that run one launch. */
enum { SIMULATION_MAX_WORKERS = 256 };

/* A module loaded on the simulator: its decoded kernels, private variables and device heap. */
typedef struct Simulation Simulation;

typedef struct {
    gboolean checks;  /* look for races and the like; bad addresses are always reported */
    gboolean profile; /* fill in the result's profile */
    guint threads;    /* 0: one for each core */
    guint64 schedule; /* 0: blocks and warps in order; otherwise the seed of another order */
    guint64 budget; /* the instructions a block may run before it counts as hung; 0: the default */
    guint64 limit;  /* the instructions the whole launch may run; 0: any number */
    Probe *probe; /* may be NULL; with one, undoing the result's changes undoes all of the launch */
    DeviceLimits limits;
    gboolean may_log_writes; /* a Change may have an undo log, and no copy of the whole array */

    /* Fails, with the reason, for a launch from a kernel that the device would refuse. */
    gboolean (*check_child)(const KernelSignature *kernel, const Launch *launch, GError **error);

    /* May be NULL. It is called on the caller's thread when all blocks that can run only wait for
     * memory to change, and may block. TRUE: the host has written memory, or still may, so they
     * look again. FALSE: they hang. */
    gboolean (*wait_for_host)(void *host);
    void *host;
} SimulationOptions;

const DeviceProperties *simulation_properties(void);

/* The largest block of a kernel whose threads each have this many registers. */
guint32 simulation_most_threads(guint32 registers);

Simulation *simulation_new(void);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* The simulation's own array for a variable of the PTX, for a caller that holds none. */
Array *simulation_variable(Simulation *simulation, PtxModule *build, const char *symbol,
                           GError **error);

/* Runs `launch`, which fits the device's limits, from `build`: the -G build for checks, and the
 * optimised one (with -lineinfo) otherwise. Both builds of one source share a Simulation.
 * A finding is a result, not an error. After an error the arrays are as they were: it is
 * ERROR_UNSUPPORTED for an instruction that the simulator lacks or a launch past `limit`. */
LaunchResult *simulation_run(Simulation *simulation, PtxModule *build, const Launch *launch,
                             const SimulationOptions *options, GError **error);

/* Whether the block may be too large for the kernel's registers, so that the assembler must be
 * asked how many it has. `build` is either build. */
gboolean simulation_may_lack_registers(Simulation *simulation, PtxModule *build,
                                       const Launch *launch);

/* See ptx/pointer-use.h. */
guint64 simulation_plain_pointers(Simulation *simulation, PtxModule *build, const Launch *launch);

/* Whether the kernel has a loop that may wait for the host to write memory. */
gboolean simulation_may_poll(Simulation *simulation, PtxModule *build, const Launch *launch);
