#include "races/in-flight.h"

#include <string.h>

#include "observe/naming.h"
#include "observe/observers.h"

enum { USUAL_CHUNK_BITS = 4, FINE_CHUNK_BITS = 2, MOST_READERS = 4, LARGEST_PART = 64 };

typedef struct {
    guint32 id;
    guint64 ended;   /* phases, or committed groups */
    guint64 seen;    /* the steps that some thread has waited for */
    guint64 written; /* the bulk groups whose writes were waited for too */
} Timeline;

typedef struct {
    Timeline *timeline;
    guint64 step;
    const Op *op;
    Block *block; /* of the thread that started it */
    guint32 thread;
    AccessKind kind;
    const Region *region;
    /* Threads that are known to come after it: whole warps of the memory's own block, and the
     * lanes of one other warp. */
    guint32 late_warps, late_lanes;
    const Warp *late_warp;
} Operation;

/* Operations are numbered from 1. */
typedef struct {
    guint32 write, reads[MOST_READERS];
    guint8 is_accessed, is_written; /* in the ordinary way, since `write` */
    guint16 writer;                 /* that thread, while its write may lack a proxy fence */
    const Op *unfenced;
    guint64 clock;
} Chunk;

typedef struct {
    Ordering *ordering;
    GArray
        *operations; /* those on the block's shared memory, and its own stores to global memory */
    Chunk *chunks[MAX_SHARED_VARIABLES];
    GHashTable *stores;    /* a chunk of global memory -> the operation that may still write it */
    guint n_stores;        /* of those operations */
    Timeline *bulk_groups; /* for each thread */
    Timeline product_groups[WARP_SIZE / WARPGROUP_WARPS];
    guint64 *fenced;                /* for each thread: its clock after its last proxy fence */
    OrderingView fences[WARP_SIZE]; /* for each warp: what came before its last proxy fence */
} BlockNotes;

struct InFlight {
    const Run *run;
    Report *report;
    atomic_bool *needs_history;
    guint chunk_bits;
    guint32 n_timelines;
    GHashTable *barriers; /* its host address -> Timeline */
    GPtrArray *blocks;
};

static void block_notes_free(gpointer pointer)
{
    BlockNotes *notes = pointer;
    g_clear_pointer(&notes->operations, g_array_unref);
    g_clear_pointer(&notes->stores, g_hash_table_unref);
    for (gsize i = 0; i < G_N_ELEMENTS(notes->chunks); i++)
        g_free(notes->chunks[i]);
    g_free(notes->bulk_groups);
    g_free(notes->fenced);
    g_free(notes);
}

InFlight *in_flight_new(const Run *run, Report *report, atomic_bool *needs_history)
{
    InFlight *checker = g_new(InFlight, 1);
    *checker =
        (InFlight){run,
                   report,
                   needs_history,
                   code_has_opcode(run->code, OP_ST_ASYNC) ? FINE_CHUNK_BITS : USUAL_CHUNK_BITS,
                   .barriers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .blocks = g_ptr_array_new_with_free_func(block_notes_free)};
    return checker;
}

void in_flight_free(InFlight *checker)
{
    g_hash_table_unref(checker->barriers);
    g_ptr_array_unref(checker->blocks);
    g_free(checker);
}

static BlockNotes *notes_of(InFlight *checker, const Block *block)
{
    return block_notes(checker->blocks, block, sizeof(BlockNotes));
}

static gsize count_chunks(const InFlight *checker, const Region *region)
{
    return (region->bytes >> checker->chunk_bits) + 1;
}

void in_flight_start_block(InFlight *checker, Block *block, Ordering *ordering)
{
    const Run *run = checker->run;
    BlockNotes *notes = notes_of(checker, block);
    if (notes->operations == NULL) {
        notes->operations = g_array_new(FALSE, TRUE, sizeof(Operation));
        notes->stores = g_hash_table_new(NULL, NULL);
        notes->bulk_groups = g_new(Timeline, ordering->n_threads);
        notes->fenced = g_new(guint64, ordering->n_threads);
        for (guint i = 0; i < run->code->shared->len; i++)
            notes->chunks[i] = g_new(Chunk, count_chunks(checker, run->regions->pdata[i]));
    }
    notes->ordering = ordering;
    notes->n_stores = 0;
    g_array_set_size(notes->operations, 1);
    g_hash_table_remove_all(notes->stores);
    memset(notes->bulk_groups, 0, ordering->n_threads * sizeof(Timeline));
    memset(notes->fenced, 0, ordering->n_threads * sizeof(guint64));
    memset(notes->product_groups, 0, sizeof notes->product_groups);
    memset(notes->fences, 0, sizeof notes->fences);
    for (guint i = 0; i < run->code->shared->len; i++)
        memset(notes->chunks[i], 0, count_chunks(checker, run->regions->pdata[i]) * sizeof(Chunk));
}

static Operation *operation_at(const BlockNotes *notes, guint32 number)
{
    return &g_array_index(notes->operations, Operation, number);
}

static gboolean is_product(const Op *op)
{
    return op->instruction->form.opcode == OP_WGMMA;
}

void in_flight_finish_block(InFlight *checker, Block *block)
{
    const BlockNotes *notes = notes_of(checker, block);
    for (guint32 i = 1; i < notes->operations->len; i++) {
        const Operation *each = operation_at(notes, i);
        if (each->timeline->seen >= each->step || each->region->space != SPACE_SHARED ||
            is_product(each->op))
            continue;
        Finding *finding = report_note(
            checker->report, each->block, each->thread / WARP_SIZE, 1u << each->thread % WARP_SIZE,
            (Mistake){CAUSE_EXIT_WITH_COPY, each->op->instruction->place, .region = each->region});
        if (finding != NULL)
            finding->spot = spot_at(checker->run, each->region, 0, 1);
    }
}

static Fact fact_about(InFlight *checker, Timeline *timeline, guint64 step)
{
    if (timeline->id == 0)
        timeline->id = ++checker->n_timelines;
    return (Fact){timeline->id, GROUP_TIMELINE, step};
}

static Timeline *timeline_of_barrier(InFlight *checker, const void *barrier)
{
    Timeline *timeline = g_hash_table_lookup(checker->barriers, barrier);
    if (timeline == NULL) {
        timeline = g_new0(Timeline, 1);
        g_hash_table_insert(checker->barriers, (gpointer)barrier, timeline);
    }
    return timeline;
}

Fact in_flight_phase_fact(InFlight *checker, const void *barrier)
{
    Timeline *timeline = timeline_of_barrier(checker, barrier);
    return fact_about(checker, timeline, timeline->ended + 1);
}

static void learn(InFlight *checker, const Warp *warp, guint32 lanes, Timeline *timeline,
                  guint64 step)
{
    timeline->seen = MAX(timeline->seen, step);
    if (timeline->id != 0)
        ordering_learn(notes_of(checker, warp->block)->ordering, warp, lanes,
                       fact_about(checker, timeline, step));
}

void in_flight_phase_ended(InFlight *checker, const void *barrier)
{
    timeline_of_barrier(checker, barrier)->ended++;
}

void in_flight_phase_seen(InFlight *checker, const Warp *warp, guint32 lanes, const void *barrier)
{
    Timeline *timeline = timeline_of_barrier(checker, barrier);
    learn(checker, warp, lanes, timeline, timeline->ended);
}

static guint64 all_but(const Warp *warp, const Op *wait, guint lane, guint64 groups)
{
    return groups - MIN(groups, source_get(warp, wait, 0, lane));
}

void in_flight_group(InFlight *checker, const Warp *warp, const Op *op)
{
    BlockNotes *notes = notes_of(checker, warp->block);
    const Form *form = &op->instruction->form;
    if (form->opcode == OP_WGMMA_WAIT)
        learn(checker, warp, warp->mask, &notes->product_groups[warp->index / WARPGROUP_WARPS],
              all_but(warp, op, first_lane(warp->mask), warp->product_groups));
    FOR_LANES_IN (lane, opcode_class(form->opcode) == CLASS_COPY ? warp->mask : 0) {
        Timeline *groups = &notes->bulk_groups[warp_thread(warp, lane)];
        if (form->opcode == OP_CP_BULK_COMMIT) {
            groups->ended++;
            continue;
        }
        guint64 step = all_but(warp, op, lane, groups->ended);
        learn(checker, warp, 1u << lane, groups, step);
        if (!form_has(form, MOD_READ))
            groups->written = MAX(groups->written, step);
    }
}

/* Those of `lanes` that may come before the operation is over. */
static guint32 find_early_lanes(InFlight *checker, Operation *operation, gboolean is_own_block,
                                const Warp *warp, guint32 lanes)
{
    if (is_own_block && (operation->late_warps >> warp->index & 1))
        return 0;
    if (operation->late_warp != warp) {
        operation->late_warp = warp;
        operation->late_lanes = 0;
    }
    if ((lanes & ~operation->late_lanes) == 0 || operation->timeline->seen < operation->step)
        return lanes & ~operation->late_lanes;
    gboolean is_forgotten = FALSE;
    operation->late_lanes |= ordering_lanes_knowing(
        notes_of(checker, warp->block)->ordering, warp,
        (lanes | warp->mask) & ~operation->late_lanes,
        fact_about(checker, operation->timeline, operation->step), &is_forgotten);
    if (is_own_block && (warp->live & ~operation->late_lanes) == 0)
        operation->late_warps |= 1u << warp->index;
    if (!is_forgotten || (lanes & ~operation->late_lanes) == 0)
        return lanes & ~operation->late_lanes;
    *checker->needs_history = TRUE;
    run_stop(warp->run, RUN_NEEDS_REPEAT);
    return 0;
}

/* Some bytes of an access or a transfer. */
typedef struct {
    Warp *warp;
    const Op *op;
    guint32 lanes;
    AccessKind kind;
    const Region *region;
    BlockNotes *owner; /* of the shared memory; for global memory, the warp's own */
    gboolean is_remote;
    guint32 offset, size;
} Use;

static Finding *report(InFlight *checker, const Use *use, guint32 lanes, FindingCause cause,
                       const Op *other, const Block *other_block, guint32 other_thread)
{
    Finding *finding = report_note(
        checker->report, use->warp->block, use->warp->index, lanes,
        (Mistake){cause, use->op->instruction->place, other->instruction->place, use->region});
    if (finding == NULL)
        return NULL;
    gboolean is_transfer = opcode_is_transfer(use->op->instruction->form.opcode);
    finding->spot = spot_at(checker->run, use->region, use->offset, is_transfer ? 1 : use->size);
    finding->first.access = use->kind;
    finding->second =
        thread_access_of(checker->run, other_block->index, other_thread, ACCESS_WRITE);
    return finding;
}

static void check_operation(InFlight *checker, const Use *use, guint32 number)
{
    Operation *operation = operation_at(use->owner, number);
    if (operation->kind == ACCESS_ATOMIC && use->kind == ACCESS_ATOMIC)
        return;
    guint32 early = find_early_lanes(checker, operation, !use->is_remote, use->warp, use->lanes);
    if (early == 0)
        return;
    FindingCause cause = operation->kind != ACCESS_READ ? CAUSE_COPY_IN_FLIGHT
                         : is_product(operation->op)    ? CAUSE_PRODUCT_IN_FLIGHT
                                                        : CAUSE_BULK_READ_IN_FLIGHT;
    Finding *finding =
        report(checker, use, early, cause, operation->op, operation->block, operation->thread);
    if (finding == NULL)
        return;
    finding->second.access = operation->kind;
    if (!is_product(operation->op) && !form_has(&operation->op->instruction->form, MOD_BULK_GROUP))
        finding->advice =
            operation->kind != ACCESS_READ ? ADVICE_WAIT_ON_MBARRIER : ADVICE_WAIT_FOR_RECEIVER;
}

static inline void check_chunk(InFlight *checker, const Use *use, const Chunk *chunk)
{
    if (chunk->write != 0)
        check_operation(checker, use, chunk->write);
    for (guint i = 0; use->kind != ACCESS_READ && i < MOST_READERS && chunk->reads[i] != 0; i++)
        check_operation(checker, use, chunk->reads[i]);
}

static gpointer store_key(const Region *region, guint32 offset)
{
    return GSIZE_TO_POINTER((gsize)region->index << 32 | offset >> USUAL_CHUNK_BITS);
}

static void check_stores(InFlight *checker, const Use *use)
{
    guint32 number = GPOINTER_TO_UINT(
        g_hash_table_lookup(use->owner->stores, store_key(use->region, use->offset)));
    const Operation *store = operation_at(use->owner, number);
    if (number == 0 || store->timeline->written >= store->step ||
        (store->kind == ACCESS_ATOMIC && use->kind == ACCESS_ATOMIC))
        return;
    Finding *finding = report(checker, use, use->lanes, CAUSE_COPY_IN_FLIGHT, store->op,
                              store->block, store->thread);
    if (finding != NULL)
        finding->advice = ADVICE_WAIT_FOR_BULK_WRITE;
}

/* NVIDIA's own libraries use no proxy fence after cp.async, or after they set up an mbarrier. */
static gboolean needs_proxy_fence(const Op *op)
{
    OpcodeClass class = opcode_class(op->instruction->form.opcode);
    return class != CLASS_COPY && class != CLASS_MBARRIER;
}

static Use use_of(InFlight *checker, Warp *warp, const Op *op, AccessKind kind,
                  const Region *region, const Block *remote)
{
    gboolean is_remote = region->space == SPACE_SHARED && remote != NULL;
    return (Use){warp,     op, 0, kind, region, notes_of(checker, is_remote ? remote : warp->block),
                 is_remote};
}

void in_flight_access(InFlight *checker, Warp *warp, const Access *access)
{
    Use use = use_of(checker, warp, access->op, access->kind, access->region, access->remote);
    use.size = access->size;
    gboolean is_shared = access->region->space == SPACE_SHARED,
             writes = access->kind != ACCESS_READ;
    const Op *unfenced = !use.is_remote && needs_proxy_fence(access->op) ? access->op : NULL;
    FOR_LANES_IN (lane, is_shared || use.owner->n_stores > 0 ? access->lanes : 0) {
        use.lanes = 1u << lane;
        use.offset = access->offsets[lane];
        if (!is_shared) {
            check_stores(checker, &use);
            continue;
        }
        Chunk *chunks = use.owner->chunks[access->region->index];
        for (Chunk *chunk = &chunks[use.offset >> checker->chunk_bits];
             chunk <= &chunks[(use.offset + use.size - 1) >> checker->chunk_bits]; chunk++) {
            check_chunk(checker, &use, chunk);
            chunk->is_accessed = TRUE;
            if (!writes)
                continue;
            chunk->is_written = TRUE;
            chunk->writer = (guint16)warp_thread(warp, lane);
            chunk->unfenced = unfenced;
            chunk->clock = use.owner->ordering->warps[warp->index].clock;
        }
    }
}

void in_flight_proxy_fence(InFlight *checker, const Warp *warp)
{
    BlockNotes *notes = notes_of(checker, warp->block);
    guint64 clock = ++notes->ordering->warps[warp->index].clock;
    FOR_LANES_IN (lane, warp->mask)
        notes->fenced[warp_thread(warp, lane)] = clock;
    notes->fences[warp->index] =
        ordering_view(notes->ordering, warp_thread(warp, first_lane(warp->mask)));
}

/* The fence may be the writer's own, or that of any thread that came after the write. */
static gboolean is_fenced(const BlockNotes *notes, const Chunk *chunk)
{
    if (notes->fenced[chunk->writer] > chunk->clock)
        return TRUE;
    for (guint w = 0; w < notes->ordering->n_threads / WARP_SIZE; w++)
        if (ordering_view_covers(notes->ordering, &notes->fences[w],
                                 notes->ordering->first_thread + chunk->writer, chunk->clock))
            return TRUE;
    return FALSE;
}

static void check_proxy(InFlight *checker, const Use *use, Chunk *chunk)
{
    Finding *finding = !is_fenced(use->owner, chunk)
                           ? report(checker, use, use->lanes, CAUSE_NO_PROXY_FENCE, chunk->unfenced,
                                    use->warp->block, chunk->writer)
                           : NULL;
    if (finding != NULL)
        finding->details.names[0] = g_intern_string(is_product(use->op) ? "the wgmma" : "the copy");
    chunk->unfenced = NULL;
}

/* A later step of a timeline ends after the earlier ones, so one reader from each is enough. */
static void add_reader(const BlockNotes *notes, Chunk *chunk, guint32 number)
{
    guint at = 0;
    while (at + 1 < MOST_READERS && chunk->reads[at] != 0 &&
           operation_at(notes, chunk->reads[at])->timeline != operation_at(notes, number)->timeline)
        at++;
    chunk->reads[at] = number;
}

static guint32 add_operation(InFlight *checker, const Use *use, const Transfer *transfer)
{
    const Warp *warp = use->warp;
    BlockNotes *own = notes_of(checker, warp->block);
    guint32 thread = warp_thread(warp, first_lane(transfer->lanes));
    Timeline *timeline = is_product(use->op) ? &own->product_groups[warp->index / WARPGROUP_WARPS]
                         : transfer->barrier != NULL
                             ? timeline_of_barrier(checker, transfer->barrier)
                             : &own->bulk_groups[thread];
    Operation operation = {
        timeline,   (is_product(use->op) ? warp->product_groups : timeline->ended) + 1,
        use->op,    warp->block,
        thread,     use->kind,
        use->region};
    fact_about(checker, timeline, operation.step);
    g_array_append_val(use->owner->operations, operation);
    return use->owner->operations->len - 1;
}

typedef struct {
    const Transfer *transfer;
    const TransferSide *side;
    OrdinaryCheck check;
    void *data;
} Comparison;

static void compare_with_ordinary(const Comparison *comparison, const Use *use)
{
    for (guint32 done = 0, size; done < use->size; done += size) {
        Access access;
        size = transfer_part_size(use->offset + done, use->size - done, LARGEST_PART);
        transfer_access_init(&access, comparison->transfer, comparison->side, use->kind,
                             use->offset + done, size);
        comparison->check(comparison->data, use->warp, &access);
    }
}

static void use_shared(InFlight *checker, const Comparison *comparison, Use piece, guint32 number)
{
    guint bits = checker->chunk_bits;
    Use use = piece;
    use.size = 1u << bits;
    for (use.offset = piece.offset >> bits << bits; use.offset < piece.offset + piece.size;
         use.offset += use.size) {
        Chunk *chunk = &use.owner->chunks[use.region->index][use.offset >> bits];
        if (chunk->write == number)
            continue;
        check_chunk(checker, &use, chunk);
        if (use.kind == ACCESS_READ ? chunk->is_written : chunk->is_accessed)
            compare_with_ordinary(comparison, &use);
        if (use.kind != ACCESS_READ) {
            *chunk = (Chunk){number};
            continue;
        }
        if (chunk->unfenced != NULL)
            check_proxy(checker, &use, chunk);
        add_reader(use.owner, chunk, number);
    }
}

static void use_global(InFlight *checker, const Comparison *comparison, Use piece, guint32 number)
{
    enum { CHUNK_BYTES = 1 << USUAL_CHUNK_BITS };
    compare_with_ordinary(comparison, &piece);
    Use use = piece;
    for (; use.owner->n_stores > 0 && use.offset + CHUNK_BYTES <= piece.offset + piece.size;
         use.offset += CHUNK_BYTES) {
        check_stores(checker, &use);
        if (number != 0)
            g_hash_table_insert(use.owner->stores, store_key(use.region, use.offset),
                                GUINT_TO_POINTER(number));
    }
}

void in_flight_transfer(InFlight *checker, Warp *warp, const Transfer *transfer, gboolean is_target,
                        OrdinaryCheck check_ordinary, void *data)
{
    const TransferSide *side = is_target ? &transfer->target : &transfer->source;
    if (side->region == NULL || !side->region->is_writable)
        return;
    Comparison comparison = {transfer, side, check_ordinary, data};
    Use use = use_of(checker, warp, transfer->op, is_target ? transfer->kind : ACCESS_READ,
                     side->region, side->remote);
    use.lanes = transfer->lanes;
    gboolean is_shared = side->region->space == SPACE_SHARED;
    guint32 number = is_shared || is_target ? add_operation(checker, &use, transfer) : 0;
    use.owner->n_stores += !is_shared && is_target;
    for (guint i = 0; i < transfer->n_pieces; i++) {
        use.offset = is_target ? transfer->pieces[i].to : transfer->pieces[i].from;
        use.size = transfer->pieces[i].size;
        if (use.offset != NO_SOURCE)
            (is_shared ? use_shared : use_global)(checker, &comparison, use, number);
    }
}
