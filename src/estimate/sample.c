#include "estimate/sample.h"

#include "estimate/phases.h"
#include "observe/fragment-accesses.h"
#include "observe/observers.h"
#include "observe/request-cost.h"

enum {
    MOST_BLOCKS = 1024,
    LONGEST_RUN = 4096,
    SAMPLE_INSTRUCTIONS = 1500000,
    MOST_EFFORT = 40, /* times the sample's instructions, to run its `least_blocks` */
    /* What an instruction costs the simulator and the replay, where a plain one costs 1. */
    MATRIX_EFFORT = 150,
    PRODUCT_PART_EFFORT = 20,
};

typedef struct {
    Observer observer;
    Sample *sample;
    Run *run;
    GPtrArray *running; /* BlockTrace, by the block's slot */
    PhaseRecorder *phases;
    guint64 effort;
    TracedRequest *request; /* of the instruction that is running, if that is recorded */
    const Op *op;           /* that instruction */
    guint n_texels;         /* that each lane of it has read */
} Recorder;

static void block_trace_free(gpointer pointer)
{
    BlockTrace *block = pointer;
    for (guint w = 0; block != NULL && w < block->n_warps; w++) {
        g_array_unref(block->warps[w].runs);
        g_array_unref(block->warps[w].requests);
        g_ptr_array_unref(block->warps[w].schedules);
    }
    if (block != NULL) {
        g_array_unref(block->signals);
        g_free(block->warps);
    }
    g_free(block);
}

static void on_block_started(Observer *observer, Block *block)
{
    Recorder *self = (Recorder *)observer;
    BlockTrace *trace = g_new(BlockTrace, 1);
    *trace = (BlockTrace){.index = block->index,
                          .rank = block->rank,
                          .signals = g_array_new(FALSE, TRUE, sizeof(guint32)),
                          .n_warps = self->run->n_warps,
                          .warps = g_new(WarpTrace, self->run->n_warps)};
    for (guint w = 0; w < trace->n_warps; w++)
        trace->warps[w] =
            (WarpTrace){g_array_new(FALSE, FALSE, sizeof(InstructionRun)),
                        g_array_new(FALSE, TRUE, sizeof(TracedRequest)), 0, g_ptr_array_new()};
    if (self->running->len <= block->slot)
        g_ptr_array_set_size(self->running, (int)block->slot + 1);
    self->running->pdata[block->slot] = trace;
    phases_start_block(self->phases, block, trace);
    block->is_stepped = TRUE;
}

static void on_block_finished(Observer *observer, Block *block)
{
    Recorder *self = (Recorder *)observer;
    GPtrArray *blocks = self->sample->blocks;
    g_ptr_array_add(blocks, g_steal_pointer(&self->running->pdata[block->slot]));
    guint64 effort = self->effort + self->sample->lines->len;
    if (blocks->len >= MOST_BLOCKS ||
        effort > self->sample->instructions *
                     (blocks->len < self->sample->least_blocks ? MOST_EFFORT : 1))
        run_stop(self->run, RUN_SEEN_ENOUGH);
}

static Precision precision_of(const Instruction *instruction, const Assembled *assembled)
{
    PtxType type = instruction->form.types[0];
    return assembled->arithmetic == ARITHMETIC_TENSOR ? PRECISION_TENSOR
           : type == TYPE_F64                         ? PRECISION_FP64
           : type == TYPE_F32                         ? PRECISION_FP32
                                                      : PRECISION_FP16;
}

/* Lanes run ahead of one that waits at an mbarrier. On a GPU, their warp has not arrived yet. */
static gboolean arrives_early(const Warp *warp, const Op *op)
{
    OpcodeClass class = opcode_class(op->instruction->form.opcode);
    gboolean waits = warp->failed_test.op != NULL;
    for (guint i = 0; i < warp->parked.count; i++)
        waits |= warp->parked.paths[i].op->instruction->form.opcode == OP_MBARRIER_TEST;
    return waits && (class == CLASS_BARRIER || class == CLASS_CLUSTER);
}

static guint effort_of(const Op *op, const Assembled *assembled)
{
    if (assembled->action == ACTION_PRODUCT)
        return (guint)(assembled->repeat * PRODUCT_PART_EFFORT);
    return opcode_class(op->instruction->form.opcode) == CLASS_MATRIX ? MATRIX_EFFORT : 1;
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    Recorder *self = (Recorder *)observer;
    BlockTrace *block = self->running->pdata[warp->block->slot];
    WarpTrace *trace = &block->warps[warp->index];
    guint32 index = (guint32)(op - self->run->ops);
    const Assembled *assembled = &self->sample->assembly->instructions[index];
    self->request = NULL;
    self->op = op;
    self->effort += effort_of(op, assembled);
    /* How long the simulator polls says nothing about how long a GPU would. */
    if ((warp->block->idle_rounds > 0 &&
         warp->block->worker->resident->len > self->run->cluster_blocks) ||
        arrives_early(warp, op))
        return;
    block->executed++;
    if ((assembled->action == ACTION_ARITHMETIC || assembled->action == ACTION_PRODUCT) &&
        type_is_float(op->instruction->form.types[0]))
        block->flops[precision_of(op->instruction, assembled)] += count_flops(warp, op);
    /* Warps that wait for each other must be recorded up to the same time. */
    if (trace->recorded >= self->sample->most_recorded ||
        (block->is_cut && block->signals->len > 0)) {
        block->is_cut = TRUE;
        return;
    }
    trace->recorded++;
    block->recorded++;
    InstructionRun *run = trace->runs->len > 0
                              ? &g_array_index(trace->runs, InstructionRun, trace->runs->len - 1)
                              : NULL;
    if (run != NULL && run->first + run->count == index && run->count < LONGEST_RUN &&
        assembled[-1].action != ACTION_BRANCH)
        run->count++;
    else
        g_array_append_vals(trace->runs, &(InstructionRun){index, 1}, 1);
    if (action_has_request(assembled->action)) {
        g_array_set_size(trace->requests, trace->requests->len + 1);
        self->request = &g_array_index(trace->requests, TracedRequest, trace->requests->len - 1);
        self->request->instruction = index;
        self->request->first_line = self->sample->lines->len;
        phases_step(self->phases, warp, op, self->request);
    }
}

/* The lines of one access, while they are collected. */
typedef struct {
    guint count;
    guint32 lines[2 * WARP_SIZE];
    guint32 bytes[2 * WARP_SIZE][SECTORS_IN_LINE]; /* a bit for each byte */
    guint8 rounds[2 * WARP_SIZE][SECTORS_IN_LINE];
} LineSet;

static void line_set_add(LineSet *set, guint32 line, guint offset, guint size, guint round)
{
    guint at = set->count;
    while (at > 0 && set->lines[at - 1] != line)
        at--;
    if (at == 0) {
        if (set->count == G_N_ELEMENTS(set->lines))
            return;
        at = ++set->count;
        set->lines[at - 1] = line;
        for (guint s = 0; s < SECTORS_IN_LINE; s++)
            set->bytes[at - 1][s] = set->rounds[at - 1][s] = 0;
    }
    guint sector = offset / SECTOR_BYTES;
    set->bytes[at - 1][sector] |=
        (guint32)((((guint64)1 << MIN(size, SECTOR_BYTES)) - 1) << offset % SECTOR_BYTES);
    set->rounds[at - 1][sector] = (guint8)MAX(set->rounds[at - 1][sector], round);
}

/* How many earlier lanes have the same address. */
static guint count_earlier(const Access *access, guint lane)
{
    guint earlier = 0;
    FOR_LANES_IN (other, access->lanes & ((1u << lane) - 1))
        earlier += access->offsets[other] == access->offsets[lane];
    return earlier;
}

static void record_lines(Recorder *self, const Access *access, gboolean repeats)
{
    gboolean is_local = access->region->space == SPACE_LOCAL;
    LineSet set;
    set.count = 0;
    FOR_LANES_IN (lane, access->lanes) {
        guint32 offset = access->offsets[lane];
        /* Local memory is interleaved: one word of all 32 lanes makes a line. */
        for (guint done = 0; is_local && done < access->size; done += WORD_BYTES)
            line_set_add(&set, (access->region->offset + offset + done) / WORD_BYTES,
                         lane * WORD_BYTES, WORD_BYTES, 0);
        if (!is_local)
            line_set_add(&set, offset / LINE_BYTES, offset % LINE_BYTES, access->size,
                         repeats ? count_earlier(access, lane) : 0);
    }
    guint bytes = 0;
    for (guint i = 0; i < set.count; i++) {
        LineAccess line = {set.lines[i], self->request->region};
        for (guint s = 0; s < SECTORS_IN_LINE; s++) {
            line.sectors |= (set.bytes[i][s] != 0) << s;
            line.partial |= (set.bytes[i][s] != 0 && set.bytes[i][s] != G_MAXUINT32) << s;
            line.repeats += set.rounds[i][s];
            bytes += (guint)__builtin_popcount(set.bytes[i][s]);
        }
        g_array_append_val(self->sample->lines, line);
    }
    self->request->n_lines += set.count;
    self->request->least_sectors += (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

/* The lanes of an atomic take turns at a bank, even when they have the same address. */
static guint count_atomic_passes(const Access *access)
{
    guint in_bank[BANKS] = {0}, most = 0;
    FOR_LANES_IN (lane, access->lanes) {
        guint bank = access->offsets[lane] / WORD_BYTES % BANKS;
        in_bank[bank]++;
        most = MAX(most, in_bank[bank]);
    }
    return most;
}

/* What one more texel of each lane adds. On an H200, a request takes at least 4 cycles for each
 * word of a texel, and 2 for each word that it blends. Floats as coordinates take 8. */
static guint count_texture_passes(Recorder *self, const Access *access)
{
    const Form *form = &access->op->instruction->form;
    guint least = opcode_class(form->opcode) != CLASS_TEXTURE ? 6
                  : form->types[1] == TYPE_F32                ? 8
                                                              : 4;
    self->n_texels = self->request->passes == 0 ? 1 : self->n_texels + 1;
    guint blended = 2 * MAX(self->n_texels, 2) * MAX(access->size / WORD_BYTES, 1);
    return MAX(least, blended) - self->request->passes;
}

static void record_access(Recorder *self, const Access *access, const Assembled *assembled)
{
    TracedRequest *traced = self->request;
    MemorySpace space = access->region->space;
    gboolean repeats = access->kind == ACCESS_ATOMIC && !assembled->is_aggregated;
    traced->space = (guint8)space;
    traced->kind = (guint8)access->kind;
    traced->region =
        space == SPACE_LOCAL ? LOCAL_REGION : (guint16)MIN(access->region->index, LOCAL_REGION - 1);
    MemoryRequest request = {0};
    memory_request_add(&request, access);
    guint64 conflicts = 0;
    guint passes;
    if (space == SPACE_CONSTANT) {
        passes = count_distinct(&request, 0);
        conflicts = passes - 1;
    } else if (form_has(&access->op->instruction->form, MOD_TEXTURE)) {
        passes = count_texture_passes(self, access);
    } else if (space == SPACE_LOCAL || access_is_one_run(access)) {
        passes = MAX(access->size / WORD_BYTES, 1);
    } else if (space == SPACE_SHARED && repeats) {
        passes = count_atomic_passes(access);
    } else {
        passes = count_wavefronts(&request, &conflicts);
    }
    traced->passes += passes;
    traced->least_passes += passes - conflicts;
    if (space == SPACE_GLOBAL || space == SPACE_LOCAL)
        record_lines(self, access, repeats);
}

static void extend(Recorder *self, const Region *region, guint32 lowest, guint32 highest)
{
    GArray *extents = self->sample->extents;
    guint index = MIN(region->index, LOCAL_REGION - 1);
    if (extents->len <= index)
        g_array_set_size(extents, index + 1);
    Extent *extent = &g_array_index(extents, Extent, index);
    extent->lowest = MIN(extent->bytes != 0 ? extent->lowest : G_MAXUINT32, lowest);
    extent->highest = MAX(extent->highest, highest);
    extent->bytes = region->bytes;
}

static void record(Recorder *self, const Warp *warp, const Access *access)
{
    guint32 a = access->offsets[first_lane(access->lanes)],
            b = access->offsets[WARP_SIZE - 1 - __builtin_clz(access->lanes)];
    if (access->region->array != NULL)
        extend(self, access->region, MIN(a, b), MAX(a, b) + access->size);
    if (self->request == NULL || access->op != self->op)
        return;
    BlockTrace *block = self->running->pdata[warp->block->slot];
    block->global_atomics += access->kind == ACCESS_ATOMIC && access->region->space == SPACE_GLOBAL;
    const Assembled *assembled = &self->sample->assembly->instructions[access->op - self->run->ops];
    if (assembled->action == ACTION_SIGNAL && access->kind == ACCESS_ATOMIC)
        phases_signal_mbarrier(self->phases, warp, access_owner(warp, access),
                               access_bytes(access, first_lane(access->lanes)), self->request);
    if (assembled->action != ACTION_TRANSFER && access_owner(warp, access) != warp->block)
        self->request->remote_bytes += (guint32)__builtin_popcount(access->lanes) * access->size;
    if (assembled->action != ACTION_MEMORY)
        return;
    Access pieces[MOST_FRAGMENT_ACCESSES];
    guint n_pieces = find_fragment_accesses(warp, access, pieces);
    if (n_pieces > 0) {
        for (guint i = 0; i < n_pieces; i++)
            record_access(self, &pieces[i], assembled);
        self->request = NULL;
    } else if (assembled->merged_bytes != 0) {
        Access merged = *access;
        merged.size = assembled->merged_bytes;
        FOR_LANES_IN (lane, merged.lanes)
            merged.offsets[lane] -= merged.offsets[lane] % merged.size;
        record_access(self, &merged, assembled);
    } else {
        record_access(self, access, assembled);
    }
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    if (access->op->instruction->form.opcode != OP_CP_ASYNC)
        record((Recorder *)observer, warp, access);
}

static void on_copy_started(Observer *observer, Warp *warp, const Access *access)
{
    if (access->kind == ACCESS_READ)
        record((Recorder *)observer, warp, access);
}

static guint8 sectors_between(guint32 first, guint32 end)
{
    return (guint8)(first < end ? (1u << end) - (1u << first) : 0);
}

/* Adds the lines of some bytes of global memory to the request. */
static void record_range(Recorder *self, guint32 start, guint32 size)
{
    TracedRequest *request = self->request;
    GArray *lines = self->sample->lines;
    for (guint32 done = 0, part; done < size && request->n_lines < G_MAXUINT16; done += part) {
        guint32 line = (start + done) / LINE_BYTES, at = (start + done) % LINE_BYTES;
        part = MIN(size - done, LINE_BYTES - at);
        if (request->n_lines == 0 ||
            g_array_index(lines, LineAccess, lines->len - 1).line != line) {
            g_array_append_vals(lines, &(LineAccess){line, request->region}, 1);
            request->n_lines++;
        }
        LineAccess *last = &g_array_index(lines, LineAccess, lines->len - 1);
        guint8 touched = sectors_between(at / SECTOR_BYTES, (at + part - 1) / SECTOR_BYTES + 1);
        last->sectors |= touched;
        last->partial |= touched & ~sectors_between((at + SECTOR_BYTES - 1) / SECTOR_BYTES,
                                                    (at + part) / SECTOR_BYTES);
    }
}

static void on_transfer(Observer *observer, Warp *warp, const Transfer *transfer)
{
    Recorder *self = (Recorder *)observer;
    TracedRequest *request = self->request;
    if (transfer->target.region == NULL)
        return;
    gboolean stores = transfer->target.region->space != SPACE_SHARED;
    const Region *region = stores ? transfer->target.region : transfer->source.region;
    gboolean is_global = region != NULL && region->array != NULL && !transfer->repeats_read;
    if (request != NULL && is_global) {
        request->space = SPACE_GLOBAL;
        request->kind = (guint8)(stores ? transfer->kind : ACCESS_READ);
        request->region = (guint16)MIN(region->index, LOCAL_REGION - 1);
    }
    for (guint i = 0; i < transfer->n_pieces; i++) {
        TransferPiece piece = transfer->pieces[i];
        guint32 start = stores ? piece.to : piece.from;
        if (is_global && start != NO_SOURCE)
            extend(self, region, start, start + piece.size);
        if (request != NULL && is_global && start != NO_SOURCE)
            record_range(self, start, piece.size);
        else if (request != NULL && !is_global)
            request->remote_bytes += piece.size;
    }
    if (request != NULL && transfer->barrier != NULL)
        phases_signal_mbarrier(self->phases, warp,
                               transfer->target.remote != NULL ? transfer->target.remote
                                                               : warp->block,
                               transfer->barrier, request);
}

static void on_phase_ended(Observer *observer, const void *barrier)
{
    phases_end(((Recorder *)observer)->phases, barrier);
}

static void on_phase_seen(Observer *observer, Warp *warp, guint32 lanes G_GNUC_UNUSED,
                          const void *barrier)
{
    phases_pass(((Recorder *)observer)->phases, warp, barrier);
}

static void recorder_free(Observer *observer)
{
    g_ptr_array_unref(((Recorder *)observer)->running);
    phase_recorder_free(((Recorder *)observer)->phases);
    g_free(observer);
}

static void begin(Probe *probe, Run *run)
{
    Sample *sample = (Sample *)probe;
    g_ptr_array_set_size(sample->blocks, 0);
    g_array_set_size(sample->lines, 0);
    g_array_set_size(sample->extents, 0);
    if (sample->assembly == NULL)
        sample->assembly = assembly_new(run->code);
    for (guint i = 0; i < run->regions->len; i++)
        ((Region *)run->regions->pdata[i])->is_watched = TRUE;
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){{.block_started = on_block_started,
                            .block_finished = on_block_finished,
                            .step = on_step,
                            .access = on_access,
                            .copy_started = on_copy_started,
                            .transfer = on_transfer,
                            .phase_ended = on_phase_ended,
                            .phase_seen = on_phase_seen,
                            .free = recorder_free},
                           sample,
                           run,
                           g_ptr_array_new_with_free_func(block_trace_free),
                           phase_recorder_new()};
    g_ptr_array_add(run->observers[0], recorder);
    /* A block that waits for another needs the blocks before it to have run. */
    if (!code_may_poll(run->code))
        run_spread_blocks(run);
}

Sample sample_prepare(guint resident_blocks, guint warps_in_block, double share)
{
    guint32 instructions = (guint32)(SAMPLE_INSTRUCTIONS * share);
    return (Sample){.probe = {.optimised = TRUE, .one_thread = TRUE, .begin = begin},
                    .instructions = instructions,
                    .least_blocks = resident_blocks,
                    .most_recorded = instructions / (resident_blocks * warps_in_block),
                    .blocks = g_ptr_array_new_with_free_func(block_trace_free),
                    .lines = g_array_new(FALSE, FALSE, sizeof(LineAccess)),
                    .extents = g_array_new(FALSE, TRUE, sizeof(Extent))};
}

void sample_clear(Sample *sample)
{
    g_clear_pointer(&sample->assembly, assembly_free);
    g_ptr_array_unref(sample->blocks);
    g_array_unref(sample->lines);
    g_array_unref(sample->extents);
}
