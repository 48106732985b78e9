/* Runs the grids that a kernel has launched, as part of one attempt at the host's launch.
 *
 * Each grid is followed by its children, with their own descendants, and then by its tail launches.
 * CUDA allows that order for every program. What the children do is added to the run of the host's
 * launch, so a wrong guess in any of them repeats the whole attempt. */
#pragma once

#include "observe/report.h"
#include "races/sites.h"
#include "simulation/module-memory.h"
#include "simulation/simulation.h"

/* Kernels are linked once for all launches, so the caller keeps them. */
typedef struct {
    const KernelCode *(*link)(void *data, const Launch *launch, GError **error);
    const SiteTable *(*find_sites)(void *data, const KernelCode *code);
    void *data;
} KernelSource;

/* What lasts through all the attempts at one launch. */
typedef struct Children Children;

Children *children_new(KernelSource kernels, ModuleMemory *module_memory,
                       const SimulationOptions *options);
void children_free(Children *children);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Children, children_free)

/* Starts an attempt. `parent` has one worker, which has all its observers but those of the probe.
 * `races` is its race observer, or NULL. */
void children_begin(Children *children, Run *parent, Report *report, Observer *races);

/* After `parent` has run. Its outcome, output and heap then count for the children too. */
gboolean children_run(Children *children, GError **error);

/* Whether this attempt has run any. */
gboolean children_have_run(const Children *children);
void children_add_counts(const Children *children, Profile *profile);
