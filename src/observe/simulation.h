/* Runs a launch on the simulator, with the observers that the options ask for. */
#pragma once

#include "base/launch.h"
#include "base/properties.h"
#include "observe/probe.h"
#include "ptx/module.h"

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
} SimulationOptions;

/* How the error for a grid that is legal, but too large to simulate, starts. */
#define SIMULATION_GRID_TOO_LARGE "the simulator runs at most "

const DeviceProperties *simulation_properties(void);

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
