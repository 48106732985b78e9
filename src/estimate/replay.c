/* The warp whose next operation is ready first goes next. The operation queues for its scheduler
 * and then for its unit, which says when the result is ready. So time jumps from one operation to
 * the next, and not from cycle to cycle. */
#include "estimate/replay.h"

enum { KEPT_GROUPS = 16 };

/* When a value is ready, and who makes it. */
typedef struct {
    double at;
    guint32 instruction;
    Bound reason;
} Readiness;

typedef struct {
    double done[KEPT_GROUPS]; /* the latest is that of the open group */
    guint count;
} Groups;

typedef struct {
    guint32 signals; /* so far */
    Readiness end;
} Phase;

typedef struct Resident Resident;

typedef struct {
    double at; /* when its next operation can issue */
    guint slot;
    Resident *block;
    const WarpTrace *trace;
    const Schedule *schedule;
    guint schedule_index, operation_index, first_request;
    Readiness *values;
    double accesses_done, spills_done;
    Groups groups[GROUP_KINDS];
    guint n_spills;
    gboolean has_stored;
    guint32 barrier; /* the instruction that it waits at, plus one */
    guint32 phase;   /* what it waits for there; 0 for all the warps of its block */
} ReplayWarp;

struct Resident {
    const ReplayedBlock *replayed;
    ReplayWarp *warps;
    Phase *phases; /* by their numbers */
    guint live, waiting, waiting_for_phases;
    double arrived, ended;
};

typedef struct {
    double time, slots;
} Progress;

typedef struct {
    const MemorySetup *setup;
    const GpuModel *model;
    const Assembly *assembly;
    const RegisterUse *registers;
    MemorySystem *memory;
    InstructionCost *costs;
    Queue issue[SCHEDULERS], units[SCHEDULERS][ARITHMETIC_COUNT];
    Queue barriers, block_starts, warp_starts;
    ReplayWarp **heap;
    guint n_ready, n_started, n_resident, n_warps;
    double ended, slots;
    Progress first_refill, last_refill;
} Replay;

static gboolean is_sooner(const ReplayWarp *a, const ReplayWarp *b)
{
    return a->at != b->at ? a->at < b->at : a->slot < b->slot;
}

static void push(Replay *replay, ReplayWarp *warp)
{
    guint at = replay->n_ready++;
    for (; at > 0 && is_sooner(warp, replay->heap[(at - 1) / 2]); at = (at - 1) / 2)
        replay->heap[at] = replay->heap[(at - 1) / 2];
    replay->heap[at] = warp;
}

static ReplayWarp *pop(Replay *replay)
{
    ReplayWarp *first = replay->heap[0], *last = replay->heap[--replay->n_ready];
    guint at = 0;
    for (guint child; (child = 2 * at + 1) < replay->n_ready; at = child) {
        child +=
            child + 1 < replay->n_ready && is_sooner(replay->heap[child + 1], replay->heap[child]);
        if (!is_sooner(replay->heap[child], last))
            break;
        replay->heap[at] = replay->heap[child];
    }
    replay->heap[at] = last;
    return first;
}

static const Operation *next_operation(const ReplayWarp *warp)
{
    return &g_array_index(warp->schedule->operations, Operation, warp->operation_index);
}

static void wait_until(Replay *replay, ReplayWarp *warp, Readiness ready)
{
    if (ready.at <= warp->at)
        return;
    replay->costs[ready.instruction].cycles[ready.reason] += ready.at - warp->at;
    warp->at = ready.at;
}

static Readiness last_source(const ReplayWarp *warp, const Operation *operation)
{
    Readiness last = {0};
    for (guint k = 0; k < operation->n_sources; k++) {
        const Readiness *source = &warp->values[g_array_index(warp->schedule->sources, guint32,
                                                              operation->first_source + k)];
        if (source->at > last.at)
            last = *source;
    }
    return last;
}

/* FALSE at the end of the trace. */
static gboolean enter_next_schedule(Replay *replay, ReplayWarp *warp)
{
    const Schedule *ended = warp->schedule;
    for (guint i = 0; i < ended->outputs->len; i++) {
        const LiveOut *output = &g_array_index(ended->outputs, LiveOut, i);
        warp->values[output->value] = warp->values[output->result];
    }
    warp->first_request += ended->n_requests;
    warp->operation_index = 0;
    if (++warp->schedule_index == warp->trace->schedules->len)
        return FALSE;
    warp->schedule = warp->trace->schedules->pdata[warp->schedule_index];
    guint32 last = ended->end - 1;
    wait_until(replay, warp, (Readiness){warp->spills_done, last, BOUND_MEMORY_LATENCY});
    if (warp->schedule_index > 1 && warp->schedule->first != ended->end)
        wait_until(replay, warp,
                   (Readiness){warp->at + replay->model->branch_latency, last, BOUND_DEPENDENCES});
    return TRUE;
}

/* Moves on to the next operation that needs an issue slot, and waits for its inputs. FALSE at the
 * end of the trace. */
static gboolean prepare(Replay *replay, ReplayWarp *warp)
{
    for (;; warp->operation_index++) {
        while (warp->operation_index == warp->schedule->operations->len)
            if (!enter_next_schedule(replay, warp))
                return FALSE;
        const Operation *operation = next_operation(warp);
        Readiness ready = last_source(warp, operation);
        if (operation->issue_slots == 0) {
            warp->values[operation->result] = ready;
            continue;
        }
        if (operation->assembled.action == ACTION_BRANCH && operation->n_sources > 0)
            ready.at += replay->model->condition_latency;
        wait_until(replay, warp, ready);
        return TRUE;
    }
}

static void start_block(Replay *replay, Resident *block, double now)
{
    const GpuModel *model = replay->model;
    if (replay->n_started >= replay->n_resident)
        replay->last_refill = (Progress){now, replay->slots};
    if (replay->n_started == replay->n_resident)
        replay->first_refill = replay->last_refill;
    const ReplayedBlock *replayed = &replay->setup->blocks[replay->n_started++];
    g_free(block->phases);
    *block = (Resident){replayed, block->warps, g_new0(Phase, replayed->trace->signals->len + 1),
                        replay->n_warps};
    now = queue_serve(&replay->block_starts, now, model->block_interval * replay->setup->sharers);
    for (guint w = 0; w < replay->n_warps; w++) {
        ReplayWarp *warp = &block->warps[w];
        const WarpTrace *trace = &block->replayed->trace->warps[w];
        *warp = (ReplayWarp){queue_serve(&replay->warp_starts, now, model->warp_interval),
                             warp->slot,
                             block,
                             trace,
                             trace->schedules->pdata[0],
                             .values = warp->values};
        push(replay, warp);
    }
}

static void release_barrier(Replay *replay, Resident *block)
{
    block->waiting = 0;
    for (ReplayWarp *warp = block->warps; warp < block->warps + replay->n_warps; warp++) {
        if (warp->barrier == 0)
            continue;
        wait_until(replay, warp,
                   (Readiness){block->arrived + replay->model->barrier_latency, warp->barrier - 1,
                               BOUND_BARRIERS});
        warp->barrier = 0;
        push(replay, warp);
    }
}

static void release_phase(Replay *replay, Resident *block, guint32 phase)
{
    for (ReplayWarp *warp = block->warps; warp < block->warps + replay->n_warps; warp++) {
        if (warp->phase != phase)
            continue;
        Readiness end = block->phases[phase].end;
        wait_until(replay, warp, (Readiness){end.at, warp->barrier - 1, end.reason});
        warp->barrier = warp->phase = 0;
        block->waiting_for_phases--;
        push(replay, warp);
    }
}

/* If all of a block's warps wait, some of them go on. A record that was cut short may lack the
 * signal that they wait for. */
static void release_if_all_wait(Replay *replay, Resident *block)
{
    if (block->live == 0 || block->waiting + block->waiting_for_phases < block->live)
        return;
    guint32 first = G_MAXUINT32;
    for (ReplayWarp *warp = block->warps; warp < block->warps + replay->n_warps; warp++)
        first = warp->phase != 0 ? MIN(first, warp->phase) : first;
    if (block->waiting_for_phases > 0)
        release_phase(replay, block, first);
    else
        release_barrier(replay, block);
}

static void end_warp(Replay *replay, ReplayWarp *warp)
{
    const GpuModel *model = replay->model;
    Resident *block = warp->block;
    replay->ended = MAX(replay->ended, warp->at);
    block->arrived = MAX(block->arrived, warp->at);
    block->ended = MAX(block->ended, warp->at + model->block_latency);
    if (warp->has_stored)
        block->ended =
            MAX(block->ended, warp->accesses_done + model->block_store_latency - model->l1_latency);
    block->live--;
    release_if_all_wait(replay, block);
    if (block->live == 0 && replay->n_started < replay->setup->n_blocks)
        start_block(replay, block, block->ended);
}

/* The unit that does an operation, and the bound that its use counts towards. */
static const struct {
    Arithmetic unit;
    Bound bound;
    gboolean branches; /* so the warp does nothing else meanwhile */
} homes[ARITHMETIC_COUNT] = {
    [ARITHMETIC_FP32] = {ARITHMETIC_FP32, BOUND_FP32},
    [ARITHMETIC_FP64] = {ARITHMETIC_FP64, BOUND_FP64},
    [ARITHMETIC_FP16] = {ARITHMETIC_FP16, BOUND_FP32},
    [ARITHMETIC_INTEGER] = {ARITHMETIC_INTEGER, BOUND_INTEGER},
    [ARITHMETIC_MULTIPLY] = {ARITHMETIC_MULTIPLY, BOUND_INTEGER},
    [ARITHMETIC_SPECIAL] = {ARITHMETIC_SPECIAL, BOUND_SPECIAL},
    [ARITHMETIC_CONVERT] = {ARITHMETIC_SPECIAL, BOUND_SPECIAL},
    [ARITHMETIC_SHUFFLE] = {ARITHMETIC_SHUFFLE, BOUND_SHARED},
    [ARITHMETIC_TENSOR] = {ARITHMETIC_TENSOR, BOUND_TENSOR},
    [ARITHMETIC_FP32_DIVIDE] = {ARITHMETIC_SPECIAL, BOUND_SPECIAL, TRUE},
    [ARITHMETIC_FP32_ROOT] = {ARITHMETIC_SPECIAL, BOUND_SPECIAL, TRUE},
    [ARITHMETIC_FP64_DIVIDE] = {ARITHMETIC_FP64, BOUND_FP64, TRUE},
    [ARITHMETIC_FP64_ROOT] = {ARITHMETIC_FP64, BOUND_FP64, TRUE},
    [ARITHMETIC_INT32_DIVIDE] = {ARITHMETIC_INTEGER, BOUND_INTEGER},
    [ARITHMETIC_INT64_DIVIDE] = {ARITHMETIC_INTEGER, BOUND_INTEGER, TRUE},
};

/* Returns when the result is ready. */
static double calculate(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    const GpuModel *model = replay->model;
    const Assembled *assembled = &operation->assembled;
    Arithmetic kind = assembled->arithmetic;
    double cycles = assembled->repeat * model->interval[kind];
    Queue *unit = &replay->units[warp->slot % SCHEDULERS][homes[kind].unit];
    if (kind == ARITHMETIC_SHUFFLE) {
        unit = memory_system_load_store_unit(replay->memory);
        cycles /= SCHEDULERS;
    }
    double start = queue_serve(unit, now, cycles);
    replay->costs[operation->instruction].cycles[homes[kind].bound] += cycles;
    double done = start + model->latency[kind] * MIN(assembled->repeat, 1) +
                  MAX(cycles - model->interval[kind], 0) +
                  assembled->extra * model->latency[ARITHMETIC_FP32];
    warp->at = start + operation->issue_slots;
    if (homes[kind].branches)
        wait_until(replay, warp, (Readiness){done, operation->instruction, BOUND_DEPENDENCES});
    return done;
}

static double *open_group(ReplayWarp *warp, GroupKind kind)
{
    return &warp->groups[kind].done[warp->groups[kind].count % KEPT_GROUPS];
}

static void add_to_group(ReplayWarp *warp, GroupKind kind, double done)
{
    *open_group(warp, kind) = MAX(*open_group(warp, kind), done);
}

static void commit_group(ReplayWarp *warp, GroupKind kind)
{
    double done = *open_group(warp, kind);
    warp->groups[kind].count++;
    *open_group(warp, kind) = done;
}

/* A wgmma reads its operands while it multiplies, and its warp goes on meanwhile. */
static void start_product(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    const GpuModel *model = replay->model;
    double cycles = operation->assembled.repeat * gpu_model_product_interval(model);
    double reading = operation->assembled.passes * model->shared_interval;
    double start =
        queue_serve(&replay->units[warp->slot % SCHEDULERS][ARITHMETIC_TENSOR], now, cycles);
    double read =
        queue_serve(memory_system_load_store_unit(replay->memory), now, reading) + reading;
    replay->costs[operation->instruction].cycles[BOUND_TENSOR] += cycles;
    replay->costs[operation->instruction].cycles[BOUND_SHARED] += reading;
    add_to_group(warp, GROUP_OF_PRODUCTS, MAX(start + cycles, read) + model->wgmma_latency);
    warp->at = MAX(warp->at, start - cycles);
}

static const TracedRequest *request_of(const ReplayWarp *warp, const Operation *operation)
{
    return &g_array_index(warp->trace->requests, TracedRequest,
                          warp->first_request + operation->request);
}

static const LineAccess *lines_of(const Replay *replay, const TracedRequest *request)
{
    return &g_array_index(replay->setup->sample->lines, LineAccess, request->first_line);
}

static Requester requester_of(const Replay *replay, const ReplayWarp *warp,
                              const Operation *operation)
{
    const Instruction *instruction = assembly_source(replay->assembly, operation->instruction);
    return (Requester){&operation->assembled,
                       type_is_float(instruction->form.types[0]),
                       opcode_class(instruction->form.opcode) == CLASS_COPY ||
                           instruction->strength != STRENGTH_PLAIN,
                       warp->block->replayed < replay->setup->blocks + replay->n_resident,
                       warp->slot,
                       warp->block->replayed->copy,
                       &replay->costs[operation->instruction]};
}

static Opcode opcode_of(const Replay *replay, const Operation *operation)
{
    return assembly_source(replay->assembly, operation->instruction)->form.opcode;
}

static double access_memory(Replay *replay, ReplayWarp *warp, const Operation *operation,
                            double now)
{
    const TracedRequest *request = request_of(warp, operation);
    Requester requester = requester_of(replay, warp, operation);
    Response response =
        memory_system_serve(replay->memory, now, request, lines_of(replay, request), &requester);
    warp->at = response.accepted + 1;
    if (opcode_of(replay, operation) == OP_CP_ASYNC) {
        add_to_group(warp, GROUP_OF_COPIES, response.done);
    } else if (request->kind == ACCESS_WRITE) {
        warp->accesses_done = MAX(warp->accesses_done, response.done);
        warp->has_stored |= request->space == SPACE_GLOBAL;
    } else if (request->space == SPACE_SHARED && request->kind == ACCESS_ATOMIC &&
               requester.is_float) {
        /* It is a loop that compares and swaps. */
        warp->at = response.done + replay->model->shared_latency;
    }
    const Instruction *instruction = assembly_source(replay->assembly, operation->instruction);
    /* On an H200, a texel arrives after four times the latency of L1. */
    return response.done +
           3 * replay->model->l1_latency * form_has(&instruction->form, MOD_TEXTURE);
}

/* On an H200, grid.sync() takes 6.4 trips to L2, of which its arrival has 2. With many blocks, it
 * takes one atomic after another. */
static double fence_cycles(const Replay *replay, const Operation *operation)
{
    const GpuModel *model = replay->model;
    if (assembly_source(replay->assembly, operation->instruction)->form.opcode != OP_GRID_WAIT)
        return 2 * model->l2_latency;
    return MAX(6.4 * model->l2_latency,
               3 * model->atomic_repeat_interval * (double)replay->setup->grid_blocks) -
           2 * model->l2_latency;
}

static void spill(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    enum { FIRST_LINE = 1 << 24, ALL_SECTORS = 15 };
    gboolean loads = operation->assembled.action == ACTION_SPILL_LOAD;
    guint words = MAX(replay->registers->spilled_bytes / WORD_BYTES, 1);
    if (replay->registers->spills.stores[TRUE] > 0)
        words = MIN(words, replay->registers->spills.stores[TRUE]);
    /* A load finds a word that a recent store wrote. */
    warp->n_spills += !loads;
    LineAccess line = {FIRST_LINE + (warp->n_spills + (loads ? words / 2 : 0)) % words,
                       LOCAL_REGION, ALL_SECTORS};
    TracedRequest request = {.n_lines = 1,
                             .passes = 1,
                             .space = SPACE_LOCAL,
                             .kind = loads ? ACCESS_READ : ACCESS_WRITE};
    Requester requester = {&operation->assembled, .warp_slot = warp->slot,
                           .cost = &replay->costs[operation->instruction]};
    Response response = memory_system_serve(replay->memory, now, &request, &line, &requester);
    warp->at = response.accepted + 1;
    if (loads)
        warp->spills_done = MAX(warp->spills_done, response.done);
}

static void arrive(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    Resident *block = warp->block;
    double arrival = queue_serve(&replay->barriers, now, replay->model->barrier_interval) +
                     replay->model->barrier_interval;
    block->arrived =
        MAX(block->arrived, MAX(arrival, warp->accesses_done - replay->model->shared_latency));
    warp->barrier = operation->instruction + 1;
    block->waiting++;
    release_if_all_wait(replay, block);
}

static void await_groups(Replay *replay, ReplayWarp *warp, const Operation *operation)
{
    GroupKind kind = operation->assembled.group_kind;
    const Groups *groups = &warp->groups[kind];
    guint pending = operation->assembled.pending_groups;
    if (pending >= KEPT_GROUPS - 1 || pending > groups->count)
        return;
    guint group = groups->count - (pending > 0 ? pending + 1 : 0);
    wait_until(replay, warp,
               (Readiness){groups->done[group % KEPT_GROUPS], operation->instruction,
                           kind == GROUP_OF_PRODUCTS ? BOUND_DEPENDENCES : BOUND_MEMORY_LATENCY});
}

static gboolean is_over(const Resident *block, guint32 phase)
{
    return phase == 0 || block->phases[phase].signals >=
                             g_array_index(block->replayed->trace->signals, guint32, phase - 1);
}

static void signal_phase(Replay *replay, Resident *block, guint32 phase, double at, Bound reason)
{
    if (phase == 0)
        return;
    if (at > block->phases[phase].end.at)
        block->phases[phase].end = (Readiness){at, .reason = reason};
    block->phases[phase].signals++;
    if (is_over(block, phase))
        release_phase(replay, block, phase);
}

static void send_signal(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    const GpuModel *model = replay->model;
    const TracedRequest *request = request_of(warp, operation);
    Opcode opcode = opcode_of(replay, operation);
    double at = now, copied = opcode == OP_CP_ARRIVE ? *open_group(warp, GROUP_OF_COPIES) : 0;
    if (opcode == OP_CLUSTER_ARRIVE)
        at += model->cluster_barrier_latency;
    else if (opcode_class(opcode) == CLASS_BARRIER)
        at = queue_serve(&replay->barriers, now, model->barrier_interval) +
             model->barrier_interval + model->barrier_latency;
    else
        at += request->remote_bytes > 0 ? model->remote_latency : model->mbarrier_latency;
    signal_phase(replay, warp->block, request->phase, MAX(at, copied),
                 copied > at ? BOUND_MEMORY_LATENCY : BOUND_BARRIERS);
}

static void start_transfer(Replay *replay, ReplayWarp *warp, const Operation *operation, double now)
{
    const TracedRequest *request = request_of(warp, operation);
    Requester requester = requester_of(replay, warp, operation);
    double done =
        memory_system_transfer(replay->memory, now, request, lines_of(replay, request), &requester);
    if (request->phase == 0)
        add_to_group(warp, GROUP_OF_BULK_COPIES, done);
    signal_phase(replay, warp->block, request->phase, done + replay->model->mbarrier_latency,
                 BOUND_MEMORY_LATENCY);
}

/* FALSE if the warp must now wait for a signal. */
static gboolean await_phase(Replay *replay, ReplayWarp *warp, const Operation *operation)
{
    Resident *block = warp->block;
    guint32 phase = request_of(warp, operation)->phase;
    if (is_over(block, phase)) {
        Readiness end = block->phases[phase].end;
        wait_until(replay, warp, (Readiness){end.at, operation->instruction, end.reason});
        return TRUE;
    }
    warp->barrier = operation->instruction + 1;
    warp->phase = phase;
    block->waiting_for_phases++;
    release_if_all_wait(replay, block);
    return FALSE;
}

/* FALSE if the warp must now wait for the others of its block. */
static gboolean issue(Replay *replay, ReplayWarp *warp)
{
    const GpuModel *model = replay->model;
    const Operation *operation = next_operation(warp);
    double now =
        queue_serve(&replay->issue[warp->slot % SCHEDULERS], warp->at, operation->issue_slots);
    replay->costs[operation->instruction].cycles[BOUND_ISSUE] += operation->issue_slots;
    replay->slots += operation->issue_slots;
    warp->at = now + operation->issue_slots;
    warp->operation_index++;
    Readiness *result = &warp->values[operation->result];
    *result = (Readiness){warp->at - 1 + model->latency[ARITHMETIC_FP32], operation->instruction,
                          BOUND_DEPENDENCES};
    switch (operation->assembled.action) {
    case ACTION_ARITHMETIC:
        result->at = calculate(replay, warp, operation, now);
        break;
    case ACTION_MEMORY:
        result->at = access_memory(replay, warp, operation, now);
        result->reason = operation->assembled.is_near ? BOUND_DEPENDENCES : BOUND_MEMORY_LATENCY;
        break;
    case ACTION_SPILL_LOAD:
    case ACTION_SPILL_STORE:
        spill(replay, warp, operation, now);
        break;
    case ACTION_BARRIER:
        arrive(replay, warp, operation, now);
        return FALSE;
    case ACTION_FENCE:
        wait_until(replay, warp,
                   (Readiness){MAX(now, warp->accesses_done) + fence_cycles(replay, operation),
                               operation->instruction, BOUND_MEMORY_LATENCY});
        break;
    case ACTION_PRODUCT:
        start_product(replay, warp, operation, now);
        break;
    case ACTION_TRANSFER:
        start_transfer(replay, warp, operation, now);
        break;
    case ACTION_SIGNAL:
        send_signal(replay, warp, operation, now);
        break;
    case ACTION_SIGNAL_AND_AWAIT:
        send_signal(replay, warp, operation, now);
        return await_phase(replay, warp, operation);
    case ACTION_AWAIT_PHASE:
        return await_phase(replay, warp, operation);
    case ACTION_COMMIT_GROUP:
        commit_group(warp, operation->assembled.group_kind);
        break;
    case ACTION_AWAIT_GROUPS:
        await_groups(replay, warp, operation);
        break;
    default:
        break;
    }
    return TRUE;
}

static void run_warps(Replay *replay)
{
    while (replay->n_ready > 0) {
        ReplayWarp *warp = pop(replay);
        gboolean is_live = prepare(replay, warp), is_waiting = FALSE;
        while (is_live && !is_waiting &&
               (replay->n_ready == 0 || !is_sooner(replay->heap[0], warp))) {
            is_waiting = !issue(replay, warp);
            is_live = is_waiting || prepare(replay, warp);
        }
        if (!is_live)
            end_warp(replay, warp);
        else if (!is_waiting)
            push(replay, warp);
    }
}

static Replayed summarise(const Replay *replay)
{
    Replayed result = {MAX(replay->ended, memory_system_drained(replay->memory)),
                       .costs = replay->costs};
    memory_system_report(replay->memory, result.busy, &result.dram_bytes);
    result.busy[BOUND_BLOCK_STARTS] = MAX(replay->block_starts.busy, replay->warp_starts.busy);
    for (guint s = 0; s < SCHEDULERS; s++) {
        result.busy[BOUND_ISSUE] = MAX(result.busy[BOUND_ISSUE], replay->issue[s].busy);
        for (Arithmetic kind = 0; kind < ARITHMETIC_COUNT; kind++)
            result.busy[homes[kind].bound] =
                MAX(result.busy[homes[kind].bound], replay->units[s][kind].busy);
    }
    /* The time between the first block that replaces another and the last has neither the start
     * nor the tail in it. If that is less than two waves, the start has to stay in. */
    guint n_blocks = replay->setup->n_blocks;
    Progress from = n_blocks >= 3 * replay->n_resident ? replay->first_refill : (Progress){0};
    Progress to = replay->last_refill;
    result.steady_block_cycles =
        to.slots > from.slots
            ? (to.time - from.time) / (to.slots - from.slots) * replay->slots / n_blocks
            : result.cycles / n_blocks;
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        result.steady_block_cycles = MAX(result.steady_block_cycles, result.busy[bound] / n_blocks);
    return result;
}

Replayed replay_blocks(const MemorySetup *setup, const RegisterUse *registers, guint resident)
{
    const Assembly *assembly = setup->sample->assembly;
    guint n_warps = setup->blocks->trace->n_warps;
    resident = MIN(resident, setup->n_blocks);
    g_autoptr(Schedules) schedules = schedules_new(assembly, setup->model, registers);
    for (guint b = 0; b < setup->n_blocks; b++)
        for (guint w = 0; w < n_warps; w++)
            schedules_divide(schedules, &setup->blocks[b].trace->warps[w]);

    gsize n_slots = schedules_slots(schedules), all_warps = (gsize)resident * n_warps;
    g_autoptr(MemorySystem) memory = memory_system_new(setup);
    g_autofree Resident *blocks = g_new0(Resident, resident);
    g_autofree ReplayWarp *warps = g_new0(ReplayWarp, all_warps);
    g_autofree ReplayWarp **heap = g_new(ReplayWarp *, all_warps);
    g_autofree Readiness *values = g_new0(Readiness, all_warps * n_slots);
    Replay replay = {setup,
                     setup->model,
                     assembly,
                     registers,
                     memory,
                     g_new0(InstructionCost, assembly->count),
                     .heap = heap,
                     .n_resident = resident,
                     .n_warps = n_warps};
    for (guint w = 0; w < all_warps; w++)
        warps[w] = (ReplayWarp){.slot = w, .values = values + w * n_slots};
    for (guint b = 0; b < resident; b++) {
        blocks[b].warps = warps + (gsize)b * n_warps;
        start_block(&replay, &blocks[b], 0);
    }
    run_warps(&replay);
    for (guint b = 0; b < resident; b++)
        g_free(blocks[b].phases);
    return summarise(&replay);
}
