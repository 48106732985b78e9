/* Instructions at which lanes wait for something other than a barrier of their block. Lanes that
 * cannot continue are parked, and their warp asks again at the start of each of its turns. */
#pragma once

#include "sim/machine.h"

/* What one reading adds to the clock of an idle block whose warp waits at an mbarrier. So a timed
 * wait ends long before it is taken for a hang. */
enum { TICKS_WHILE_WAITING = 1 << 24 };

/* Each finishes the op for the active lanes and gives TRUE, or does nothing and gives FALSE. */
gboolean mbarrier_try_wait(Warp *warp, const Op *op);
gboolean cluster_try_wait(Warp *warp, const Op *op);
gboolean warpgroup_try_wait(Warp *warp, const Op *op);
gboolean warpgroup_try_registers(Warp *warp, const Op *op);

/* For an instruction that needs the whole warp. If other lanes are waiting and may still come, this
 * parks the active ones, and gives TRUE. The op runs again when they are ready. */
gboolean warp_parks_for_lanes(Warp *warp, const Op *op);

/* Makes the parked lanes that can continue ready. */
void warp_unpark(Warp *warp);

/* Whether the code waits at mbarriers, and reads no flag that another cluster could set. */
gboolean code_waits_only_in_cluster(const KernelCode *code);

/* Whether all that still runs in it is loops that test mbarriers. No other cluster can end those.
 */
gboolean cluster_only_tests_mbarriers(const Cluster *cluster);

/* Once a block is known to hang: reports the wait that explains it best, in the block's cluster.
 * FALSE if no lane waits at such an instruction. */
gboolean cluster_report_waits(Block *block);

/* The part of that for a warp whose last test of an mbarrier failed. With `only_bytes`, it reports
 * only a barrier whose count of bytes is wrong. */
gboolean mbarrier_report_wait(Warp *warp, gboolean only_bytes);
void warpgroup_report_wait(Warp *warp, Path path);
