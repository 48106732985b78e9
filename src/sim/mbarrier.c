#include "sim/mbarrier.h"

#include "sim/memory.h"
#include "sim/waits.h"

static SharedBarrier *access_barrier(Warp *warp, const Op *op, guint lane, guint64 address,
                                     AccessKind kind)
{
    warp->changes += kind != ACCESS_READ;
    return (SharedBarrier *)memory_access_lane(warp, op, lane, kind, address,
                                               sizeof(SharedBarrier));
}

static void count_down(Warp *warp, SharedBarrier *barrier, gint64 arrivals, gint64 bytes)
{
    barrier->pending -= arrivals;
    barrier->bytes -= bytes;
    if (barrier->pending != 0 || barrier->bytes != 0 || (arrivals == 0 && bytes == 0))
        return;
    barrier->pending = barrier->expected;
    barrier->phase ^= 1;
    ANNOUNCE(warp->block->worker, phase_ended, barrier);
}

SharedBarrier *mbarrier_count(Warp *warp, const Op *op, guint lane, guint64 address,
                              gint64 arrivals, gint64 bytes)
{
    SharedBarrier *barrier = access_barrier(warp, op, lane, address, ACCESS_ATOMIC);
    if (barrier != NULL)
        count_down(warp, barrier, arrivals, bytes);
    return barrier;
}

/* An arrival gives a state: the phase in bit 0, and above it the arrivals that were pending. */
static guint64 apply(Warp *warp, const Form *form, SharedBarrier *barrier, gint64 operand)
{
    guint64 state = barrier->phase | (guint64)barrier->pending << 1;
    gboolean expects_bytes = form_has(form, MOD_EXPECT_TX);
    if (form->opcode == OP_MBARRIER_INIT) {
        *barrier = (SharedBarrier){operand, operand, 0, 0};
    } else if (form->opcode == OP_MBARRIER_EXPECT || form->opcode == OP_MBARRIER_COMPLETE) {
        count_down(warp, barrier, 0, form->opcode == OP_MBARRIER_EXPECT ? -operand : operand);
    } else {
        if (form->opcode == OP_MBARRIER_DROP)
            barrier->expected -= expects_bytes ? 1 : operand;
        count_down(warp, barrier, expects_bytes ? 1 : operand, expects_bytes ? -operand : 0);
    }
    return state;
}

HANDLER(run_mbarrier)
{
    const Instruction *instruction = op->instruction;
    AccessKind kind = instruction->form.opcode == OP_MBARRIER_INIT ? ACCESS_WRITE : ACCESS_ATOMIC;
    FOR_LANES_IN (lane, warp->mask) {
        SharedBarrier *barrier =
            access_barrier(warp, op, lane, source_get(warp, op, 0, lane), kind);
        guint32 operand = instruction->n_sources > 1 ? (guint32)source_get(warp, op, 1, lane) : 1;
        guint64 state = barrier != NULL ? apply(warp, &instruction->form, barrier, operand) : 1;
        if (instruction->n_results > 0)
            lane_set(warp, instruction->results[0], lane, state);
    }
    return warp_after_observers(warp, op);
}

HANDLER(run_pending_count)
{
    FOR_LANES_IN (lane, warp->mask)
        lane_set(warp, op->instruction->results[0], lane, source_get(warp, op, 0, lane) >> 1);
    return op + 1;
}

/* With no fault, and unseen by the observers. NULL for a bad address. */
static const SharedBarrier *peek(Warp *warp, guint64 address)
{
    Target target = memory_target(warp, address);
    return target.remote == NULL && (address - target.start) % sizeof(SharedBarrier) == 0 &&
                   target_holds(target, address, ACCESS_READ, sizeof(SharedBarrier))
               ? (const SharedBarrier *)(target.data + (address - target.start))
               : NULL;
}

/* The operand is a state, or a parity. Its phase is over once the barrier's differs. */
static gboolean is_over(const Warp *warp, const Op *op, guint lane, const SharedBarrier *barrier)
{
    return barrier == NULL || barrier->phase != (source_get(warp, op, 1, lane) & 1);
}

/* A test may take any time. So it waits for its phase for as long as anything else changes memory,
 * and then the counters do not depend on how often a loop would have polled. */
static gboolean may_wait(const Warp *warp)
{
    const Block *block = warp->block;
    return warp->failed_test.op == NULL &&
           (block->idle_rounds == 0 || block->changes_seen != block->worker->changes ||
            warp->changes != 0);
}

gboolean mbarrier_try_wait(Warp *warp, const Op *op)
{
    FOR_LANES_IN (lane, may_wait(warp) ? warp->mask : 0)
        if (!is_over(warp, op, lane, peek(warp, source_get(warp, op, 0, lane))))
            return FALSE;
    Request request;
    request_init(&request, warp, op, ACCESS_READ, sizeof(SharedBarrier), warp->mask);
    FOR_LANES_IN (lane, warp->mask)
        request.addresses[lane] = source_get(warp, op, 0, lane);
    guint32 failed = 0;
    while (request_next(&request)) {
        for (guint32 left = request.access.lanes, lanes; left != 0; left &= ~lanes) {
            const SharedBarrier *barrier = (void *)access_bytes(&request.access, first_lane(left));
            lanes = 0;
            FOR_LANES_IN (lane, left) {
                if ((void *)access_bytes(&request.access, lane) != barrier)
                    continue;
                lanes |= 1u << lane;
                failed |= (guint32)!is_over(warp, op, lane, barrier) << lane;
            }
            if ((lanes & ~failed) == 0)
                continue;
            async_copies_retire(warp->block, barrier);
            ANNOUNCE(warp->block->worker, phase_seen, warp, lanes & ~failed, barrier);
        }
    }
    FOR_LANES_IN (lane, warp->mask)
        lane_set(warp, op->instruction->results[0], lane, !(failed >> lane & 1));
    warp->failed_test = (Path){failed != 0 ? op : NULL, failed};
    if (failed != 0)
        warp->failed_barrier = request.addresses[first_lane(failed)];
    return TRUE;
}

gboolean mbarrier_report_wait(Warp *warp, gboolean only_bytes)
{
    const SharedBarrier *barrier =
        warp->failed_test.op != NULL ? peek(warp, warp->failed_barrier) : NULL;
    if (barrier == NULL)
        return FALSE;
    gboolean lacks_bytes = barrier->pending == 0 && barrier->bytes != 0;
    if (only_bytes && !lacks_bytes)
        return FALSE;
    Finding finding = {.details = {{ABS(barrier->pending), barrier->expected}}};
    finding.cause = barrier->expected == 0                  ? CAUSE_PHASE_WITHOUT_INIT
                    : lacks_bytes && barrier->bytes > 0     ? CAUSE_PHASE_LACKS_BYTES
                    : lacks_bytes                           ? CAUSE_PHASE_HAS_EXTRA_BYTES
                    : barrier->pending < 0                  ? CAUSE_PHASE_HAS_EXTRA_ARRIVALS
                    : barrier->pending == barrier->expected ? CAUSE_PHASE_NEVER_STARTS
                                                            : CAUSE_PHASE_LACKS_ARRIVALS;
    if (lacks_bytes)
        finding.details.numbers[0] = ABS(barrier->bytes);
    Target target = memory_target(warp, warp->failed_barrier);
    warp_fault(warp, (Fault){FAULT_DESCRIBED, warp->failed_test.op, warp->failed_test.lanes,
                             ACCESS_READ, sizeof *barrier, target.region,
                             (gint64)(warp->failed_barrier - target.start), .finding = &finding});
    return TRUE;
}
