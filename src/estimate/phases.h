/* Who waits for whom inside a block. A phase is one use of an mbarrier, of a barrier for some of
 * the threads, or of the cluster's barrier. Each block of a sample numbers its phases from 1.
 *
 * The replay runs one multiprocessor, so it lacks the other blocks of a cluster. They are taken to
 * do the same work, so a signal to another block counts as that block's signal to this one. */
#pragma once

#include "estimate/sample.h"
#include "sim/machine.h"

typedef struct PhaseRecorder PhaseRecorder;

PhaseRecorder *phase_recorder_new(void);
void phase_recorder_free(PhaseRecorder *recorder);

void phases_start_block(PhaseRecorder *recorder, const Block *block, BlockTrace *trace);

/* Each fills in the request's phase. `owner` has the mbarrier in its shared memory. */
void phases_signal_mbarrier(PhaseRecorder *recorder, const Warp *warp, const Block *owner,
                            const void *barrier, TracedRequest *request);
void phases_step(PhaseRecorder *recorder, const Warp *warp, const Op *op, TracedRequest *request);

/* As the observer's `phase_ended` and `phase_seen`. */
void phases_end(PhaseRecorder *recorder, const void *barrier);
void phases_pass(PhaseRecorder *recorder, const Warp *warp, const void *barrier);
