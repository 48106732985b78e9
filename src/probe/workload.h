/* Counts the bytes and the flops of a launch, from an even sample of its blocks. The result's
 * profile is scaled up to the whole grid. */
#pragma once

#include "events/event.h"
#include "observe/probe.h"

typedef struct {
    Probe probe;
    guint64 blocks; /* the most blocks to run */

    Workload workload;
    guint64 instructions; /* the instructions that the sample ran */
    GPtrArray *tallies;
} WorkloadProbe;

WorkloadProbe workload_probe(guint64 blocks);
void workload_probe_clear(WorkloadProbe *probe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkloadProbe, workload_probe_clear)
