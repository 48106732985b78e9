/* Counts what Nsight Compute counts, for each instruction of a kernel linked with LINK_PLAIN. */
#include "observe/fragment-accesses.h"
#include "observe/observers.h"
#include "observe/request-cost.h"
#include "sim/transfer.h"

typedef struct {
    Observer observer;
    guint64 *counts;
    const Op *ops, *op; /* the first, and the one that is running */
    MemoryRequest pending;
    gboolean has_counted_fragment; /* of the instruction that is running */
} ProfileObserver;

static guint64 *counts_of(const ProfileObserver *self, const Op *op)
{
    return self->counts + (op - self->ops) * COUNTER_COUNT;
}

/* How many more sectors the request uses than it would for contiguous, aligned elements. */
static guint count_excess(const MemoryRequest *request, guint sectors)
{
    guint bytes = (guint)__builtin_popcount(request->lanes) * request->size;
    return sectors - MIN(sectors, (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
}

/* Atomics on one address run one after another. Returns the most lanes on one address, minus
 * one. */
static guint count_atomic_conflicts(const MemoryRequest *request)
{
    guint most = 0;
    FOR_LANES_IN (lane, request->lanes) {
        guint earlier = 0;
        FOR_LANES_IN (other, request->lanes & ((1u << lane) - 1))
            earlier += request->addresses[other] == request->addresses[lane];
        most = MAX(most, earlier);
    }
    return most;
}

/* Whether it moves several elements at once, so that their address needs more alignment than one.
 */
static gboolean moves_vector(const MemoryRequest *request)
{
    const Form *form = &request->op->instruction->form;
    if (opcode_class(form->opcode) == CLASS_MATRIX)
        return TRUE;
    return request->size >
           (opcode_is_access(form->opcode) ? type_bits(form->types[0]) / 8 : WORD_BYTES);
}

static void flush(ProfileObserver *self)
{
    static const Counter requests[2][3] = {
        {COUNTER_GLOBAL_LOAD_REQUESTS, COUNTER_GLOBAL_STORE_REQUESTS,
         COUNTER_GLOBAL_ATOMIC_REQUESTS},
        {COUNTER_SHARED_LOAD_REQUESTS, COUNTER_SHARED_STORE_REQUESTS,
         COUNTER_SHARED_ATOMIC_REQUESTS},
    };
    MemoryRequest *request = &self->pending;
    if (request->lanes == 0)
        return;
    guint64 *counts = counts_of(self, request->op);
    gboolean is_shared = request->space == SPACE_SHARED, reads = request->kind == ACCESS_READ;
    counts[requests[is_shared][request->kind]]++;
    counts[COUNTER_SHARED_VECTOR_REQUESTS] += is_shared && moves_vector(request);
    if (request->kind == ACCESS_ATOMIC) {
        guint conflicts = count_atomic_conflicts(request);
        counts[COUNTER_ATOMIC_CONFLICTS] += conflicts;
        counts[COUNTER_GLOBAL_ATOMIC_CONFLICTS] += is_shared ? 0 : conflicts;
    } else if (is_shared) {
        counts[reads ? COUNTER_SHARED_LOAD_WAVEFRONTS : COUNTER_SHARED_STORE_WAVEFRONTS] +=
            count_wavefronts(request, &counts[COUNTER_BANK_CONFLICTS]);
    } else {
        guint sectors = count_sectors(request);
        counts[reads ? COUNTER_GLOBAL_LOAD_SECTORS : COUNTER_GLOBAL_STORE_SECTORS] += sectors;
        counts[reads ? COUNTER_GLOBAL_LOAD_EXCESS : COUNTER_GLOBAL_STORE_EXCESS] +=
            count_excess(request, sectors);
    }
    request->lanes = 0;
}

static void add_access(ProfileObserver *self, const Access *access)
{
    MemoryRequest *request = &self->pending;
    const Region *region = access->region;
    Opcode opcode = access->op->instruction->form.opcode;
    if ((region->space != SPACE_GLOBAL && region->space != SPACE_SHARED) ||
        opcode_class(opcode) == CLASS_OUTPUT ||
        form_has(&access->op->instruction->form, MOD_TEXTURE))
        return;
    if (request->space != region->space || request->kind != access->kind ||
        (request->lanes & access->lanes))
        flush(self);
    memory_request_add(request, access);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    ProfileObserver *self = (ProfileObserver *)observer;
    Opcode opcode = access->op->instruction->form.opcode;
    if (self->has_counted_fragment || opcode_class(opcode) == CLASS_MBARRIER ||
        (opcode_class(opcode) == CLASS_COPY && opcode != OP_CP_ASYNC))
        return;
    if (access_owner(warp, access) != warp->block)
        counts_of(self, access->op)[COUNTER_REMOTE_SHARED_BYTES] +=
            (guint64)__builtin_popcount(access->lanes) * access->size;
    Access pieces[MOST_FRAGMENT_ACCESSES];
    guint count = find_fragment_accesses(warp, access, pieces);
    self->has_counted_fragment = count > 0;
    for (guint i = 0; i < MAX(count, 1); i++)
        add_access(self, count > 0 ? &pieces[i] : access);
}

static void on_transfer(Observer *observer, Warp *warp G_GNUC_UNUSED, const Transfer *transfer)
{
    guint64 *counts = counts_of((ProfileObserver *)observer, transfer->op);
    const Form *form = &transfer->op->instruction->form;
    guint64 read = 0, written = 0;
    for (guint i = 0; i < transfer->n_pieces; i++) {
        read += transfer->pieces[i].from != NO_SOURCE ? transfer->pieces[i].size : 0;
        written += transfer->pieces[i].size;
    }
    if (form->opcode == OP_WGMMA)
        return;
    if (transfer->target.remote != NULL)
        counts[COUNTER_REMOTE_SHARED_BYTES] += written;
    if (form->opcode == OP_ST_ASYNC || transfer->repeats_read)
        return;
    counts[COUNTER_BULK_COPIES]++;
    if (transfer->target.region->space != SPACE_SHARED)
        counts[COUNTER_BULK_STORE_BYTES] += written;
    else if (transfer->source.region != NULL && transfer->source.region->space != SPACE_SHARED)
        counts[COUNTER_BULK_LOAD_BYTES] += read;
}

static guint64 flops_of_form(const Form *form, guint n_lanes)
{
    PtxType type = form->types[0];
    guint each = (type == TYPE_F16X2 || type == TYPE_BF16X2 ? 2 : 1) * n_lanes;
    if (!type_is_float(type))
        return 0;
    switch (form->opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_DIV:
        return each;
    case OP_FMA:
    case OP_MAD:
        return (guint64)2 * each;
    case OP_WMMA:
    case OP_MMA:
        return (guint64)2 * form->m * form->n * form->k;
    case OP_WGMMA:
        return (guint64)2 * form->m * form->n * form->k / WARPGROUP_WARPS;
    default:
        return 0;
    }
}

guint64 count_flops(const Warp *warp, const Op *op)
{
    return flops_of_form(&op->instruction->form, (guint)__builtin_popcount(warp->mask)) >>
           op->instruction->is_fused;
}

static gboolean diverges(const Warp *warp, const Op *op)
{
    const Instruction *branch = op->instruction;
    guint32 first = G_MAXUINT32;
    FOR_LANES_IN (lane, warp->mask) {
        guint32 target = branch->targets[MIN(source_get(warp, op, 0, lane), branch->n_targets - 1)];
        if (first != G_MAXUINT32 && target != first)
            return TRUE;
        first = target;
    }
    return FALSE;
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    ProfileObserver *self = (ProfileObserver *)observer;
    const Instruction *instruction = op->instruction;
    Opcode opcode = instruction->form.opcode;
    self->has_counted_fragment = FALSE;
    flush(self);
    self->op = op;
    if (!instruction->is_in_ptx)
        return;
    guint64 *counts = counts_of(self, op);
    guint n_lanes = (guint)__builtin_popcount(warp->mask);
    counts[COUNTER_INSTRUCTIONS]++;
    counts[COUNTER_THREAD_INSTRUCTIONS] += n_lanes;
    counts[COUNTER_FLOPS] += count_flops(warp, op);
    counts[COUNTER_BARRIERS] +=
        opcode_class(opcode) == CLASS_BARRIER || opcode == OP_CLUSTER_ARRIVE;
    if (opcode == OP_WGMMA)
        counts[COUNTER_WGMMA_SHARED_BYTES] +=
            warpgroup_shared_bytes(warp->run->code, instruction) / WARPGROUP_WARPS;
    counts[COUNTER_GRID_BARRIERS] += opcode == OP_GRID_ARRIVE;
    if (form_has(&instruction->form, MOD_TEXTURE))
        counts[opcode_is_access(opcode) ? COUNTER_SURFACE_REQUESTS : COUNTER_TEXTURE_REQUESTS]++;
    if (instruction->n_targets > 1) {
        counts[COUNTER_BRANCHES]++;
        counts[COUNTER_DIVERGENT_BRANCHES] += (guint64)diverges(warp, op);
    }
}

static void on_work_queued(Observer *observer, Warp *warp G_GNUC_UNUSED, guint lane G_GNUC_UNUSED,
                           guint number G_GNUC_UNUSED)
{
    ProfileObserver *self = (ProfileObserver *)observer;
    counts_of(self, self->op)[COUNTER_CHILD_LAUNCHES]++;
}

static void on_block_started(Observer *observer, Block *block)
{
    ((ProfileObserver *)observer)->ops = block->worker->run->ops;
    block->is_stepped = TRUE;
}

static void profile_observer_free(Observer *observer)
{
    g_free(observer);
}

Observer *profile_observer_new(guint64 *counts)
{
    ProfileObserver *self = g_new0(ProfileObserver, 1);
    self->observer = (Observer){.block_started = on_block_started,
                                .step = on_step,
                                .access = on_access,
                                .transfer = on_transfer,
                                .work_queued = on_work_queued,
                                .free = profile_observer_free};
    self->counts = counts;
    return &self->observer;
}

static gint compare_lines(gconstpointer first, gconstpointer second)
{
    const Place *a = &((const LineCounters *)first)->place,
                *b = &((const LineCounters *)second)->place;
    return a->file != b->file ? g_strcmp0(a->file, b->file) : a->line - b->line;
}

static LineCounters *line_at(GArray *lines, Place place)
{
    LineCounters wanted = {.place = {place.file, place.line, 0}};
    for (guint i = lines->len; i-- > 0;)
        if (compare_lines(&g_array_index(lines, LineCounters, i), &wanted) == 0)
            return &g_array_index(lines, LineCounters, i);
    g_array_append_val(lines, wanted);
    return &g_array_index(lines, LineCounters, lines->len - 1);
}

Profile *profile_from_counts(const KernelCode *code, const GPtrArray *counts)
{
    Profile *profile = g_new0(Profile, 1);
    profile->lines = g_array_new(FALSE, FALSE, sizeof(LineCounters));
    for (guint w = 0; w < counts->len; w++) {
        for (guint i = 0; i < code->instructions->len; i++) {
            const guint64 *own = (const guint64 *)counts->pdata[w] + (gsize)i * COUNTER_COUNT;
            if (own[COUNTER_INSTRUCTIONS] == 0)
                continue;
            LineCounters *line = line_at(profile->lines, code_instruction(code, i)->place);
            for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
                line->counts[counter] += own[counter];
                profile->totals[counter] += own[counter];
            }
        }
    }
    g_array_sort(profile->lines, compare_lines);
    return profile;
}
