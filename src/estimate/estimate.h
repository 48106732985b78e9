/* How long a launch would take on a GPU, from a sample of its blocks. docs/reference/estimates.md
 * describes the model. */
#pragma once

#include "estimate/costs.h"
#include "estimate/schedule.h"

/* Fills in the rest of `estimate`, which has its `member` and its `occupancy`. The sample has at
 * least one block. */
void estimate_from_sample(Estimate *estimate, const GpuModel *model, const Sample *sample,
                          const MachineCode *machine_code);

/* The blocks that the busiest multiprocessor runs in all. */
guint64 estimate_blocks_of_busiest(const GpuModel *model, Dim3 grid);

/* explain.c: fills in `lines` and `suggestions`, from the cost of each instruction. `busy` has
 * the share of the running time for which each part of the busiest multiprocessor is busy. */
void estimate_explain(Estimate *estimate, const GpuModel *model, const Assembly *assembly,
                      const InstructionCost *costs, const double *busy);
