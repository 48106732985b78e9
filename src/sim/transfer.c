/* Transfers, and the copies that need no tensor map: cp.async.bulk, st.async and their
 * reductions. */
#include "sim/transfer.h"

#include <math.h>
#include <string.h>

#include "base/spinlock.h"
#include "sim/eval.h"
#include "sim/mbarrier.h"

gboolean transfer_find(Warp *warp, const Transfer *transfer, AccessKind kind, MemorySpace space,
                       guint64 address, guint64 size, guint32 alignment, TransferSide *side,
                       guint32 *offset)
{
    Target target = memory_target(warp, address);
    Fault fault = {FAULT_DESCRIBED,
                   transfer->op,
                   transfer->lanes,
                   kind,
                   1,
                   target.region,
                   (gint64)(address - target.start),
                   address};
    Finding finding = {.details = {{(gint64)size, alignment}}};
    guint32 bias = target.region != NULL && target.region->variable != NULL
                       ? target.region->variable->device_address
                       : 0;
    if (target.region == NULL || target.region->is_freed) {
        fault.kind = target.region == NULL ? FAULT_NO_SUCH_ADDRESS : FAULT_FREED;
    } else if (target.region->space != space && !(space == SPACE_GLOBAL && kind == ACCESS_READ &&
                                                  target.region->space == SPACE_CONSTANT)) {
        finding.cause = CAUSE_TRANSFER_SPACE;
        finding.details.names[0] = space == SPACE_SHARED ? "shared" : "global";
    } else if (!target_holds(target, address, ACCESS_READ, size)) {
        finding.cause = CAUSE_TRANSFER_OVERRUN;
    } else if (((guint64)fault.offset + bias) % alignment != 0 ||
               fault.offset % MIN(alignment, BULK_ALIGNMENT) != 0) {
        finding.cause = CAUSE_TRANSFER_MISALIGNED;
    } else if (kind != ACCESS_READ && !target.region->is_writable) {
        warp->run->unexpected = target.region;
        run_stop(warp->run, RUN_NEEDS_WRITE);
        return FALSE;
    } else {
        *side = (TransferSide){target.region, target.data, target.remote};
        *offset = (guint32)fault.offset;
        return TRUE;
    }
    fault.finding = fault.kind == FAULT_DESCRIBED ? &finding : NULL;
    warp_fault(warp, fault);
    return FALSE;
}

TransferRule transfer_rule(const Form *form, PtxType type)
{
    TransferRule rule = {0};
    Modifier operation = form_pick(form, MOD_AND, MOD_MAX);
    if (operation != MOD_NONE) {
        rule.reduction = (Form){.opcode = OP_RED, .types = {type}};
        form_add(&rule.reduction, operation);
    }
    return rule;
}

static void reduce(Warp *warp, const Transfer *transfer, const TransferRule *rule, guint32 to,
                   const guint8 *from, guint32 size)
{
    guint step = type_bits(rule->reduction.types[0]) / 8;
    atomic_bool *held = NULL;
    for (guint32 at = 0; at < size; at += step) {
        guint64 old = 0, operand = 0;
        spin_switch(&held, atomic_lock_at(warp->run, transfer->target.region, to + at));
        memcpy(&old, transfer->target.data + to + at, step);
        memcpy(&operand, from + at, step);
        guint64 new = atomic_combine(&rule->reduction, rule->flushes, old, operand, 0);
        /* A GPU passes even a signalling NaN on as it is. */
        if (rule->reduction.types[0] == TYPE_F64 && isnan(float_decode(TYPE_F64, operand)))
            new = operand;
        memcpy(transfer->target.data + to + at, &new, step);
    }
    spin_switch(&held, NULL);
}

static void round_to_tf32(guint8 *bytes, guint32 size)
{
    for (guint32 *word = (guint32 *)bytes; (guint8 *)word < bytes + size; word++)
        *word = (guint32)float_encode(TYPE_TF32, float_decode(TYPE_F32, *word), MOD_RN);
}

READS_DEVICE_MEMORY static void move_piece(Warp *warp, const Transfer *transfer,
                                           const TransferRule *rule, TransferPiece piece)
{
    guint8 *to = transfer->target.data + piece.to;
    const guint8 *from = piece.from != NO_SOURCE ? transfer->source.data + piece.from : rule->data;
    if (from == NULL) {
        for (guint32 i = 0; i < piece.size; i++)
            to[i] = (guint8)(rule->fill >> (piece.to + i) % 8 * 8);
    } else if (rule->reduction.opcode != OP_UNKNOWN) {
        reduce(warp, transfer, rule, piece.to, from, piece.size);
    } else {
        memmove(to, from, piece.size);
        if (rule->rounds_to_tf32)
            round_to_tf32(to, piece.size);
    }
}

static gboolean wants_accesses(const Observer *observer)
{
    return observer->transfer == NULL && observer->access != NULL;
}

static gboolean is_watched(const Warp *warp, const TransferSide *side)
{
    return side->region != NULL && (side->region->is_watched || warp->block->is_stepped);
}

static void announce_access(Warp *warp, const Access *access)
{
    const GPtrArray *observers = warp->block->worker->observers;
    for (guint i = 0; i < observers->len; i++)
        if (wants_accesses(observers->pdata[i]))
            ((Observer *)observers->pdata[i])->access(observers->pdata[i], warp, access);
}

static void announce_part(Warp *warp, const Transfer *transfer, const TransferSide *side,
                          AccessKind kind, guint32 offset, guint32 size)
{
    Access access;
    if (offset == NO_SOURCE || !is_watched(warp, side))
        return;
    transfer_access_init(&access, transfer, side, kind, offset, size);
    announce_access(warp, &access);
}

/* An observer that follows values needs each read just before the write that copies it. */
static void move_in_parts(Warp *warp, const Transfer *transfer, const TransferRule *rule,
                          TransferPiece piece)
{
    for (guint32 done = 0, size; done < piece.size; done += size) {
        guint32 from = piece.from != NO_SOURCE ? piece.from + done : NO_SOURCE;
        size = transfer_part_size((piece.to + done) | (from != NO_SOURCE ? from : 0),
                                  piece.size - done, BULK_ALIGNMENT);
        announce_part(warp, transfer, &transfer->source, ACCESS_READ, from, size);
        announce_part(warp, transfer, &transfer->target, transfer->kind, piece.to + done, size);
        move_piece(warp, transfer, rule, (TransferPiece){from, piece.to + done, size});
    }
}

/* The pieces of a wgmma are rows of 16 bytes. It is quickest to let each lane take one. But in a
 * stepped block, observers follow each lane's values, so they must see who uses the row. */
static void announce_rows(Warp *warp, const Transfer *transfer)
{
    Access access;
    transfer_access_init(&access, transfer, &transfer->source, ACCESS_READ, 0, BULK_ALIGNMENT);
    for (guint first = 0, count; first < transfer->n_pieces; first += count) {
        const TransferPiece *rows = transfer->pieces + first;
        count = warp->block->is_stepped ? 1 : MIN(transfer->n_pieces - first, WARP_SIZE);
        access.lanes = count == 1 ? rows->to : (guint32)low_bits(count);
        FOR_LANES_IN (lane, access.lanes)
            access.offsets[lane] = rows[count == 1 ? 0 : lane].from;
        announce_access(warp, &access);
    }
}

void transfer_run(Warp *warp, const Transfer *transfer, const TransferRule *rule)
{
    gboolean is_seen = is_watched(warp, &transfer->source) || is_watched(warp, &transfer->target);
    if (is_seen)
        ANNOUNCE(warp->block->worker, transfer, warp, transfer);
    if (transfer->target.region == NULL) {
        const GPtrArray *observers = warp->block->worker->observers;
        gboolean is_wanted = FALSE;
        for (guint i = 0; is_seen && i < observers->len; i++)
            is_wanted |= wants_accesses(observers->pdata[i]);
        if (is_wanted)
            announce_rows(warp, transfer);
        return;
    }
    warp->changes++;
    warp->fuel -= transfer->n_pieces;
    for (guint i = 0; i < transfer->n_pieces && !run_is_stopped(warp->run); i++)
        (is_seen ? move_in_parts : move_piece)(warp, transfer, rule, transfer->pieces[i]);
}

static void deliver_to_one(Warp *warp, Transfer *transfer, const TransferRule *rule, guint64 target,
                           guint64 barrier)
{
    guint lane = first_lane(transfer->lanes);
    Target place = memory_target(warp, target), counter = memory_target(warp, barrier);
    if (counter.region != NULL && counter.remote != place.remote) {
        warp_mistake(warp, transfer->op, transfer->lanes, CAUSE_BARRIER_IN_OTHER_BLOCK,
                     (Details){0});
        return;
    }
    transfer->target = (TransferSide){place.region, place.data, place.remote};
    transfer->barrier = target_holds(counter, barrier, ACCESS_READ, sizeof(SharedBarrier))
                            ? counter.data + (barrier - counter.start)
                            : NULL;
    gint64 bytes = 0;
    for (guint i = 0; i < transfer->n_pieces; i++)
        bytes += transfer->pieces[i].size;
    if (transfer->barrier != NULL)
        transfer_run(warp, transfer, rule);
    mbarrier_count(warp, transfer->op, lane, barrier, 0, bytes);
}

void transfer_deliver(Warp *warp, Transfer *transfer, const TransferRule *rule, guint64 target,
                      guint64 barrier, const guint32 *ranks)
{
    guint own = warp->block->cluster_rank;
    if (ranks == NULL)
        deliver_to_one(warp, transfer, rule, target, barrier);
    FOR_LANES_IN (rank, ranks != NULL ? *ranks : 0) {
        deliver_to_one(warp, transfer, rule, cluster_map_address(warp->run, target, rank, own),
                       cluster_map_address(warp->run, barrier, rank, own));
        transfer->repeats_read = TRUE;
    }
}

const guint32 *transfer_receivers(Warp *warp, const Op *op, guint source, guint lane,
                                  guint32 *ranks)
{
    if (!form_has(&op->instruction->form, MOD_MULTICAST))
        return NULL;
    guint32 mask = source_get(warp, op, source, lane) & G_MAXUINT16;
    *ranks = mask & (guint32)low_bits(warp->run->cluster_blocks);
    if (*ranks != mask)
        warp_mistake(warp, op, 1u << lane, CAUSE_MULTICAST_MASK,
                     (Details){{mask, warp->run->cluster_blocks}});
    return ranks;
}

gboolean transfer_can_run(const KernelCode *code, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    gboolean is_tensor = form->opcode == OP_CP_TENSOR, stores = form_has(form, MOD_BULK_GROUP);
    guint n_leading = is_tensor ? 2u + form->n : 3;
    gboolean reduces = form_pick(form, MOD_AND, MOD_MAX) != MOD_NONE;
    if (form->opcode == OP_ST_ASYNC)
        return form->types[0] != TYPE_NONE && type_bits(form->types[0]) >= 32;
    if (is_tensor ? form->n < 1 || form->n > 5 || (reduces && !stores)
                  : reduces && form->types[0] == TYPE_NONE)
        return FALSE;
    return instruction->n_sources >= n_leading + !stores + form_has(form, MOD_MULTICAST) &&
           (stores || code_value(code, instruction->sources[n_leading])->width == WIDTH_64);
}

/* cp.async.bulk [to], [from], size [, [barrier] [, ranks]] */
static void copy_bulk(Warp *warp, const Op *op, guint lane)
{
    const Form *form = &op->instruction->form;
    gboolean stores = form_has(form, MOD_BULK_GROUP);
    TransferRule rule = transfer_rule(form, form->types[0]);
    TransferPiece piece = {.size = (guint32)source_get(warp, op, 2, lane)};
    Transfer transfer = {op, 1u << lane,
                         rule.reduction.opcode != OP_UNKNOWN ? ACCESS_ATOMIC : ACCESS_WRITE,
                         .pieces = &piece, .n_pieces = 1};
    guint64 to = source_get(warp, op, 0, lane);
    guint32 ranks;
    if (piece.size % BULK_ALIGNMENT != 0) {
        warp_mistake(warp, op, 1u << lane, CAUSE_TRANSFER_SIZE, (Details){{piece.size}});
        return;
    }
    if (!transfer_find(warp, &transfer, ACCESS_READ,
                       form_has(form, MOD_GLOBAL) && !stores ? SPACE_GLOBAL : SPACE_SHARED,
                       source_get(warp, op, 1, lane), piece.size, BULK_ALIGNMENT, &transfer.source,
                       &piece.from) ||
        !transfer_find(warp, &transfer, transfer.kind, stores ? SPACE_GLOBAL : SPACE_SHARED, to,
                       piece.size, BULK_ALIGNMENT, &transfer.target, &piece.to))
        return;
    if (stores)
        transfer_run(warp, &transfer, &rule);
    else
        transfer_deliver(warp, &transfer, &rule, to, source_get(warp, op, 3, lane),
                         transfer_receivers(warp, op, 4, lane, &ranks));
}

HANDLER(run_copy_bulk)
{
    FOR_LANES_IN (lane, warp->mask)
        copy_bulk(warp, op, lane);
    return warp_after_observers(warp, op);
}

/* st.async [to], values, [barrier], and red.async */
HANDLER(run_store_async)
{
    const Instruction *instruction = op->instruction;
    guint size = type_bits(instruction->form.types[0]) / 8, count = instruction->n_sources - 2u;
    TransferRule rule = transfer_rule(&instruction->form, instruction->form.types[0]);
    guint8 data[ACCESS_MAX_SIZE];
    rule.data = data;
    FOR_LANES_IN (lane, warp->mask) {
        for (guint k = 0; k < count; k++)
            memcpy(data + (gsize)k * size, &(guint64){source_get(warp, op, 1 + k, lane)}, size);
        TransferPiece piece = {NO_SOURCE, .size = size * count};
        Transfer transfer = {op, 1u << lane,
                             rule.reduction.opcode != OP_UNKNOWN ? ACCESS_ATOMIC : ACCESS_WRITE,
                             .pieces = &piece, .n_pieces = 1};
        guint64 to = source_get(warp, op, 0, lane);
        if (transfer_find(warp, &transfer, transfer.kind, SPACE_SHARED, to, piece.size, piece.size,
                          &transfer.target, &piece.to))
            transfer_deliver(warp, &transfer, &rule, to, source_get(warp, op, 1 + count, lane),
                             NULL);
    }
    return warp_after_observers(warp, op);
}

/* The copies are over already, so only the checkers have work here. */
HANDLER(run_bulk_group)
{
    ANNOUNCE(warp->block->worker, group, warp, op);
    return op + 1;
}
