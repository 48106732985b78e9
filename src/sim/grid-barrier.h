/* The barrier of a cooperative launch, behind grid.sync().
 *
 * The first thread of each block arrives at it and then waits, between two barriers of the block.
 * A worker sets a waiting block aside and runs its next one. The barrier opens when no worker has a
 * block left to run. So the launch is a series of phases, each in the usual order of blocks. */
#pragma once

#include "sim/machine.h"

GridBarrier *grid_barrier_new(const Run *run);
void grid_barrier_free(GridBarrier *barrier);

/* For a block that has stopped as BLOCK_AT_GRID_BARRIER or BLOCK_DONE. */
void grid_barrier_note_stop(const Block *block);

/* For a worker whose blocks all wait. It waits for the other workers, and then lets those blocks
 * continue. If a block has ended without arriving, it stops the run instead. */
void grid_barrier_pass(Worker *worker);
