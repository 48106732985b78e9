/* Runs a Transfer: the work of a bulk copy, or the reading of a wgmma's operand. The bytes move at
 * once. It is the race checker that knows that they could move until the wait. */
#pragma once

#include "sim/memory.h"

enum { BULK_ALIGNMENT = 16 };

/* Finds the region that holds `size` bytes at `address`, for one side of a transfer. FALSE, after a
 * fault, unless they are there, are in `space`, and start at a multiple of `alignment`. */
gboolean transfer_find(Warp *warp, const Transfer *transfer, AccessKind kind, MemorySpace space,
                       guint64 address, guint64 size, guint32 alignment, TransferSide *side,
                       guint32 *offset);

/* What a copy does to the bytes on their way. */
typedef struct {
    Form reduction; /* its opcode is OP_UNKNOWN for a plain copy */
    gboolean rounds_to_tf32, flushes;
    guint64 fill;       /* the bytes of a piece with no source, repeated */
    const guint8 *data; /* if not NULL, it is the source of such a piece instead */
} TransferRule;

/* Tells the observers, and then moves the bytes if there is a target. */
void transfer_run(Warp *warp, const Transfer *transfer, const TransferRule *rule);

/* Runs a copy to shared memory, and counts its bytes at the mbarrier at `barrier`. With `ranks`,
 * it goes to the same places in each of those blocks. `target` is an address in the target's
 * variable. */
void transfer_deliver(Warp *warp, Transfer *transfer, const TransferRule *rule, guint64 target,
                      guint64 barrier, const guint32 *ranks);

/* The operands of a multicast: NULL if the op is none, and else `ranks`, which it fills in. */
const guint32 *transfer_receivers(Warp *warp, const Op *op, guint source, guint lane,
                                  guint32 *ranks);

/* The rule of a copy or a reduction of elements of `type`. */
TransferRule transfer_rule(const Form *form, PtxType type);

/* Whether a bulk copy or a tensor copy has the operands that its modifiers need. */
gboolean transfer_can_run(const KernelCode *code, const Instruction *instruction);

/* What a wgmma reads from shared memory. Its four warps share one reading of B. */
guint warpgroup_shared_bytes(const KernelCode *code, const Instruction *instruction);

/* The low bits of a shared address after a swizzle of 16 << `swizzle` bytes. */
static inline guint32 swizzle_address(guint32 address, guint swizzle)
{
    return address ^ (address >> 7 & ((1u << swizzle) - 1)) << 4;
}
