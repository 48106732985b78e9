/* Follows meaningless values through one block's registers and memory. Correct kernels fetch such
 * values and drop them, so one is reported only when it reaches global memory, an address, or a
 * branch that does more than choose between values. A block is stepped from its first such value
 * on; until then this costs nothing. */
#pragma once

#include "observe/report.h"

/* Where a meaningless value came from. */
typedef struct {
    const Op *op;
    guint32 thread;
    const Region *region; /* memory that nothing wrote; NULL for a shuffle */
    guint32 offset, size;
    guint32 mask, from_lane; /* a shuffle */
    gboolean may_be_padding; /* it is next to bytes that were written */
    gboolean some_have_left; /* threads of the block had exited by its last barrier */
} Origin;

typedef struct Taint Taint;

Taint *taint_new(Block *block, Report *report);
void taint_free(Taint *taint);

void taint_register(Taint *taint, const Warp *warp, ValueId id, guint lane, Origin origin);

/* Reports at once. */
void taint_report(Report *report, const Block *block, Origin origin);

void taint_step(Taint *taint, const Warp *warp, const Op *op);
void taint_access(Taint *taint, const Warp *warp, const Access *access);
void taint_meeting(Taint *taint, const Warp *warp, const Meeting *meeting);
