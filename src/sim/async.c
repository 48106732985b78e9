/* The asynchronous copies of cp.async. A copy is made only when its thread waits for it, so a
 * kernel that forgets to wait reads what was there before. */
#include <string.h>

#include "sim/mbarrier.h"
#include "sim/memory.h"

enum { MAX_PENDING_COPIES = 4096 };

typedef struct {
    const Op *op;
    guint32 lanes, size; /* the lanes that have not waited for it */
    guint32 completed;   /* the lanes whose copy is done and is now tracked by an mbarrier */
    guint32 phases;      /* for each lane, the phase of its mbarrier at that time */
    const SharedBarrier *barriers[WARP_SIZE];
    guint64 to[WARP_SIZE], from[WARP_SIZE];
    guint32 n_read[WARP_SIZE]; /* the rest is filled with zeros */
    guint32 group[WARP_SIZE];
} Copy;

struct AsyncCopies {
    GQueue pending;
    guint32 n_groups[WARP_SIZE]; /* the number of groups that each lane has committed */
};

void async_copies_free(AsyncCopies *copies)
{
    g_queue_clear_full(&copies->pending, g_free);
    g_free(copies);
}

static AsyncCopies *copies_of(Warp *warp)
{
    if (warp->copies == NULL)
        warp->copies = g_new0(AsyncCopies, 1);
    return warp->copies;
}

static void make_copy(Warp *warp, const Copy *copy, guint32 lanes)
{
    guint8 bytes[WARP_SIZE][16] = {0};
    guint32 whole = 0;
    FOR_LANES_IN (lane, lanes) {
        whole |= (guint32)(copy->n_read[lane] == copy->size) << lane;
        for (guint i = 0; copy->n_read[lane] < copy->size && i < copy->n_read[lane]; i++) {
            const guint8 *byte =
                memory_access_lane(warp, copy->op, lane, ACCESS_READ, copy->from[lane] + i, 1);
            bytes[lane][i] = byte != NULL ? *byte : 0;
        }
    }
    Request request;
    request_init(&request, warp, copy->op, ACCESS_READ, copy->size, whole);
    memcpy(request.addresses, copy->from, sizeof copy->from);
    while (request_next(&request))
        FOR_LANES_IN (lane, request.access.lanes)
            memcpy(bytes[lane], access_bytes(&request.access, lane), copy->size);

    request_init(&request, warp, copy->op, ACCESS_WRITE, copy->size, lanes);
    memcpy(request.addresses, copy->to, sizeof copy->to);
    while (request_next(&request))
        FOR_LANES_IN (lane, request.access.lanes)
            memcpy(access_bytes(&request.access, lane), bytes[lane], copy->size);
}

/* A lane with a bad address is left out here, and reported when its copy is made. */
static void announce_start(Warp *warp, const Op *op, AccessKind kind, const guint64 *addresses,
                           guint32 size, guint32 lanes)
{
    while (lanes != 0) {
        Target target = memory_target(warp, addresses[first_lane(lanes)]);
        Access access = {op, target.region, target.data, target.stride, 0, size, kind};
        FOR_LANES_IN (lane, lanes) {
            if (memory_target(warp, addresses[lane]).start != target.start)
                continue;
            lanes &= ~(1u << lane);
            access.offsets[lane] = (guint32)(addresses[lane] - target.start);
            if (target_holds(target, addresses[lane], ACCESS_READ, size) &&
                access.offsets[lane] % size == 0)
                access.lanes |= 1u << lane;
        }
        if (access.lanes != 0 && target.region->is_watched && target.remote == NULL)
            ANNOUNCE(warp->block->worker, copy_started, warp, &access);
    }
}

/* Records that the lanes have waited for the copy. Returns the next link. */
static GList *retire(Warp *warp, GList *link, guint32 lanes)
{
    Copy *copy = link->data;
    GList *next = link->next;
    FOR_LANES_IN (lane, lanes) {
        Target target = memory_target(warp, copy->to[lane]);
        if (target_holds(target, copy->to[lane], ACCESS_READ, copy->size) &&
            target.region->space == SPACE_SHARED)
            ANNOUNCE(warp->block->worker, copy_awaited, warp->block, target.region,
                     (guint32)(copy->to[lane] - target.start), copy->size);
    }
    copy->lanes &= ~lanes;
    if (copy->lanes == 0) {
        g_free(copy);
        g_queue_delete_link(&warp->copies->pending, link);
    }
    return next;
}

/* Makes the active lanes' copies, except those of the last `kept` groups. The uncommitted copies
 * are made only if `all` is set. */
static void finish_copies(Warp *warp, guint32 kept, gboolean all)
{
    AsyncCopies *copies = copies_of(warp);
    for (GList *link = copies->pending.head; link != NULL;) {
        const Copy *copy = link->data;
        guint32 due = 0;
        FOR_LANES_IN (lane, copy->lanes & warp->mask)
            due |= (guint32)(all || copies->n_groups[lane] - copy->group[lane] > kept) << lane;
        make_copy(warp, copy, due & ~copy->completed);
        link = retire(warp, link, due);
    }
}

void async_copies_retire(Block *block, const SharedBarrier *barrier)
{
    for (guint w = 0; w < block->worker->run->n_warps; w++) {
        Warp *warp = &block->warps[w];
        for (GList *link = warp->copies != NULL ? warp->copies->pending.head : NULL;
             link != NULL;) {
            const Copy *copy = link->data;
            guint32 due = 0;
            FOR_LANES_IN (lane, copy->lanes & copy->completed)
                due |= (guint32)(copy->barriers[lane] == barrier &&
                                 (copy->phases >> lane & 1) != barrier->phase)
                       << lane;
            link = retire(warp, link, due);
        }
    }
}

/* cp.async [to], [from], size [, bytes to read | whether to read none] */
HANDLER(run_copy_async)
{
    const Instruction *instruction = op->instruction;
    AsyncCopies *copies = copies_of(warp);
    if (copies->pending.length >= MAX_PENDING_COPIES)
        finish_copies(warp, 0, TRUE);
    guint64 size = source_get(warp, op, 2, first_lane(warp->mask));
    Width limit = instruction->n_sources > 3
                      ? code_value(warp->run->code, instruction->sources[3])->width
                      : WIDTH_64;
    Copy *copy = g_new0(Copy, 1);
    copy->op = op;
    copy->lanes = warp->mask;
    copy->size = size <= 4 ? 4 : size <= 8 ? 8 : 16;
    FOR_LANES_IN (lane, warp->mask) {
        guint64 fourth = limit != WIDTH_64 ? source_get(warp, op, 3, lane) : copy->size;
        copy->to[lane] = source_get(warp, op, 0, lane);
        copy->from[lane] = source_get(warp, op, 1, lane);
        copy->n_read[lane] =
            limit == WIDTH_PREDICATE ? (fourth ? 0 : copy->size) : MIN(fourth, copy->size);
        copy->group[lane] = copies->n_groups[lane];
    }
    guint32 whole = 0;
    FOR_LANES_IN (lane, warp->mask)
        whole |= (guint32)(copy->n_read[lane] == copy->size) << lane;
    announce_start(warp, op, ACCESS_READ, copy->from, copy->size, whole);
    announce_start(warp, op, ACCESS_WRITE, copy->to, copy->size, copy->lanes);
    g_queue_push_tail(&copies->pending, copy);
    return warp_after_observers(warp, op);
}

HANDLER(run_copy_commit)
{
    FOR_LANES_IN (lane, warp->mask)
        copies_of(warp)->n_groups[lane]++;
    return op + 1;
}

HANDLER(run_copy_wait)
{
    gboolean all = op->instruction->n_sources == 0;
    finish_copies(warp, all ? 0 : (guint32)source_get(warp, op, 0, first_lane(warp->mask)), all);
    return warp_after_observers(warp, op);
}

HANDLER(run_copy_arrive)
{
    const GQueue *pending = &copies_of(warp)->pending;
    for (GList *link = pending->head; link != NULL; link = link->next) {
        const Copy *copy = link->data;
        make_copy(warp, copy, copy->lanes & ~copy->completed & warp->mask);
    }
    gboolean arrives = form_has(&op->instruction->form, MOD_NOINC);
    FOR_LANES_IN (lane, warp->mask) {
        guint64 address = source_get(warp, op, 0, lane);
        const SharedBarrier *barrier = mbarrier_count(warp, op, lane, address, 0, 0);
        for (GList *link = pending->head; barrier != NULL && link != NULL; link = link->next) {
            Copy *copy = link->data;
            if (!((copy->lanes & ~copy->completed) >> lane & 1))
                continue;
            copy->completed |= 1u << lane;
            copy->barriers[lane] = barrier;
            copy->phases |= (guint32)barrier->phase << lane;
        }
        if (barrier != NULL && arrives)
            mbarrier_count(warp, op, lane, address, 1, 0);
    }
    return warp_after_observers(warp, op);
}
