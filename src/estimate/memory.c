/* A cache keeps a line until it has taken in as many bytes as it can hold since the line's last
 * use. A request passes through several queues, and is done when the slowest has served it. */
#include "estimate/memory.h"

/* The closer DRAM is to its limit, the longer a load waits. Beyond this share, the length of the
 * queue itself decides. */
static const double most_utilisation = 0.75;

struct MemorySystem {
    MemorySetup setup;
    const GpuModel *model;
    GArray *sharing; /* ArraySharing */
    LineTable lines;
    double l1_taken, l2_taken; /* bytes; those of L2 are the whole GPU's */
    Queue load_store, constant, port_in, port_out, l2_loads, l2_stores, dram, atomics;
    Queue copier, cluster; /* the unit for bulk copies, and the link to other multiprocessors */
    double dram_bytes;
    double displaced; /* bytes of earlier work that DRAM writes, for each byte that enters L2 */
    double recent_reads, recent_writes, recent_at; /* DRAM's busy cycles, fading with time */
    guint64 random;
};

/* One request, while it is served. */
typedef struct {
    const Requester *requester;
    double now, done;
    double
        dram_draw; /* decides whether a line that another multiprocessor may have read is in L2 */
} Service;

MemorySystem *memory_system_new(const MemorySetup *setup)
{
    MemorySystem *memory = g_new0(MemorySystem, 1);
    memory->setup = *setup;
    memory->model = setup->model;
    memory->sharing = sharing_find(setup);
    /* A launch finds L2 as a copy leaves it, with half of its data still to be written. */
    double moved = 1;
    for (guint i = 0; i < memory->sharing->len; i++)
        moved += g_array_index(memory->sharing, ArraySharing, i).moved;
    memory->displaced = MIN(setup->model->l2_unwritten_bytes / moved, 0.5);
    return memory;
}

void memory_system_free(MemorySystem *memory)
{
    g_array_unref(memory->sharing);
    line_table_clear(&memory->lines);
    g_free(memory);
}

/* From 0 to 1. The sequence is the same in every replay. */
static double draw(MemorySystem *memory)
{
    memory->random = memory->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(memory->random >> 40) / (1 << 24);
}

/* Returns when the queue starts on it. */
static double use(Service *service, Queue *queue, Bound bound, double cycles)
{
    service->requester->cost->cycles[bound] += cycles;
    return queue_serve(queue, service->now, cycles);
}

static double fading_time(const GpuModel *model)
{
    return 4 * model->dram_latency + 1;
}

static double use_dram(MemorySystem *memory, Service *service, double bytes, gboolean writes)
{
    const GpuModel *model = memory->model;
    /* The launch leaves as much of its own data unwritten as it displaces. */
    double written = writes ? 1 - memory->displaced : memory->displaced;
    double reading = writes ? 0 : bytes * memory->setup.sharers / model->dram_read_bytes;
    double writing = written * bytes * memory->setup.sharers / model->dram_write_bytes;
    double kept = 1 / (1 + MAX(service->now - memory->recent_at, 0) / fading_time(model));
    memory->recent_at = MAX(memory->recent_at, service->now);
    memory->recent_reads = memory->recent_reads * kept + reading;
    memory->recent_writes = memory->recent_writes * kept + writing;
    memory->dram_bytes += bytes;
    memory->l2_taken += bytes * memory->setup.sharers;
    return use(service, &memory->dram, BOUND_DRAM, reading + writing);
}

/* DRAM writes in batches, and a load that arrives during one waits for its end. */
static double dram_latency(MemorySystem *memory)
{
    const GpuModel *model = memory->model;
    double recent = memory->recent_reads + memory->recent_writes;
    double utilisation = MIN(recent / fading_time(model), most_utilisation);
    double mixture = recent > 0 ? MIN(2 * memory->recent_writes / recent, 1) : 0;
    double delay = model->dram_write_delay * mixture * utilisation / (1 - utilisation);
    double distance = 2 * draw(memory) - 1;
    return model->dram_latency + model->dram_latency_spread * distance + 2 * draw(memory) * delay;
}

/* The chance that sectors which this multiprocessor has not seen lately are not in L2 either. */
static double miss_chance(const MemorySystem *memory, const Service *service,
                          const LineAccess *line, const LineState *state)
{
    if (line->region == LOCAL_REGION)
        return 1;
    const ArraySharing *array = &g_array_index(memory->sharing, ArraySharing, line->region);
    /* Regular addresses are shared with neighbouring blocks, which run at the same time. */
    gboolean is_far = service->requester->assembled->is_irregular ||
                      ((state->touched & line->sectors) != 0 && array->first_use > 0.5);
    return MAX(array->first_use, is_far ? 1 - memory->model->l2_bytes / array->bytes : 0);
}

/* Blocks that run at the same time and read the same data keep in step, because whoever is ahead
 * waits for DRAM. So they all wait, although the line is fetched only once. That is so in the first
 * wave, and for data that only a few neighbouring blocks share. */
static gboolean waits_with_others(const Service *service, const LineAccess *line,
                                  const LineState *state, double chance)
{
    enum { FEW_BLOCKS = 4 };
    const Requester *requester = service->requester;
    return !requester->assembled->is_irregular && (line->sectors & ~state->touched) != 0 &&
           (requester->is_first_wave || chance * FEW_BLOCKS >= 1);
}

static void load_line(MemorySystem *memory, Service *service, const LineAccess *line,
                      LineState *state)
{
    const GpuModel *model = memory->model;
    guint missing = line->sectors & ~state->in_l1;
    if (missing == 0) {
        service->done = MAX(service->done, state->arrives);
        return;
    }
    double count = __builtin_popcount(missing);
    double port = MAX(model->port_load_line, count * model->port_load_sector);
    double l2 = MAX(model->l2_load_line, count * model->l2_load_sector) * memory->setup.sharers;
    double start = use(service, &memory->port_in, BOUND_L2, port);
    double l2_start = use(service, &memory->l2_loads, BOUND_L2, l2);
    start = MAX(start, l2_start);
    double latency = model->l2_latency;
    if ((missing & ~state->in_l2) != 0) {
        double chance = miss_chance(memory, service, line, state);
        double bytes = dram_cost(model, state->in_l2 | with_partners(missing)) -
                       dram_cost(model, state->in_l2);
        double dram_start = use_dram(memory, service, bytes * chance, FALSE);
        if (service->dram_draw < chance || waits_with_others(service, line, state, chance)) {
            start = MAX(start, dram_start);
            latency = dram_latency(memory);
        }
    }
    state->in_l2 |= with_partners(missing);
    state->arrives = MAX(state->arrives, start + latency);
    service->done = MAX(service->done, state->arrives);
}

/* L1 passes every store on to L2, which writes a changed sector to DRAM once. */
static void store_line(MemorySystem *memory, Service *service, const LineAccess *line,
                       LineState *state, gboolean is_atomic)
{
    const GpuModel *model = memory->model;
    double count = __builtin_popcount(line->sectors) + line->repeats;
    double parts = is_atomic ? count : __builtin_popcount(line->partial);
    double l2 = model->l2_store_line + parts * model->l2_store_part +
                (count - parts) * model->l2_store_sector;
    if (line->region == LOCAL_REGION && __builtin_popcount(line->sectors) == SECTORS_IN_LINE)
        l2 = model->local_store_interval / model->device.multiprocessors;
    double start =
        use(service, &memory->port_out, BOUND_L2, (count + (parts > 0)) * model->port_store_sector);
    double l2_start = use(service, &memory->l2_stores, BOUND_L2, l2 * memory->setup.sharers);
    if (is_atomic)
        service->done = MAX(service->done, MAX(start, l2_start) + model->l2_latency);
    if ((line->sectors & ~state->dirty) != 0) {
        double chance = miss_chance(memory, service, line, state);
        double bytes =
            dram_cost(model, state->dirty | line->sectors) - dram_cost(model, state->dirty);
        /* Local memory is soon reused by the next block, so it seldom leaves L2. */
        if (line->region == LOCAL_REGION && state->touched == 0)
            memory->l2_taken += bytes * memory->setup.sharers;
        else
            use_dram(memory, service, bytes * chance, TRUE);
        if (is_atomic && (line->sectors & ~state->in_l2) != 0)
            use_dram(memory, service, bytes * chance, FALSE);
    }
    state->dirty |= line->sectors;
    state->in_l2 |= line->sectors;
}

static void access_line(MemorySystem *memory, Service *service, const LineAccess *line,
                        AccessKind kind)
{
    const Requester *requester = service->requester;
    gboolean is_local = line->region == LOCAL_REGION;
    LineState *state = line_table_find(
        &memory->lines, line_key(line, is_local ? requester->warp_slot : requester->copy));
    /* A line can go only in a few places, so some lines leave sooner and some later. */
    double luck = 0.5 + draw(memory);
    if (memory->l1_taken - state->l1_use > luck * memory->setup.l1_bytes || requester->skips_l1)
        state->in_l1 = 0;
    if (memory->l2_taken - state->l2_use > luck * memory->model->l2_bytes)
        state->in_l2 = state->dirty = 0;
    if (kind == ACCESS_READ)
        load_line(memory, service, line, state);
    else
        store_line(memory, service, line, state, kind == ACCESS_ATOMIC);
    if (kind != ACCESS_ATOMIC && !requester->skips_l1) {
        memory->l1_taken += state->in_l1 == 0 ? LINE_BYTES : 0;
        state->in_l1 |= line->sectors & ~(kind == ACCESS_WRITE && !is_local ? line->partial : 0);
    }
    state->touched |= line->sectors;
    state->l1_use = (float)memory->l1_taken;
    state->l2_use = (float)memory->l2_taken;
}

static double memory_cycles(const InstructionCost *cost)
{
    return cost->cycles[BOUND_L1] + cost->cycles[BOUND_L2] + cost->cycles[BOUND_DRAM];
}

static void serve_lines(MemorySystem *memory, Service *service, const TracedRequest *request,
                        const LineAccess *lines)
{
    const GpuModel *model = memory->model;
    InstructionCost *cost = service->requester->cost;
    double before = memory_cycles(cost);
    double cycles =
        MAX(request->passes * model->shared_interval, request->n_lines * model->l1_line_interval);
    service->now = use(service, &memory->load_store, BOUND_L1, cycles);
    service->done = service->now + cycles + model->l1_latency;
    service->dram_draw = draw(memory);
    if (request->kind == ACCESS_ATOMIC)
        service->done = queue_serve(&memory->atomics, service->now, memory->setup.atomic_cycles) +
                        memory->setup.atomic_cycles;
    for (guint i = 0; i < request->n_lines; i++) {
        access_line(memory, service, &lines[i], request->kind);
        cost->sectors += request->space == SPACE_GLOBAL ? __builtin_popcount(lines[i].sectors) : 0;
    }
    if (request->space == SPACE_GLOBAL)
        cost->least_sectors += request->least_sectors;
    else
        cost->local_cycles += memory_cycles(cost) - before;

    /* Only so much can be on its way. After that, the unit takes no more. */
    double ports = MAX(MAX(memory->port_in.free_at, memory->port_out.free_at),
                       MAX(memory->l2_loads.free_at, memory->l2_stores.free_at));
    double room_at = MAX(ports - model->l2_latency, memory->dram.free_at - fading_time(model));
    memory->load_store.free_at = MAX(memory->load_store.free_at, room_at);
}

/* Returns when the bytes have arrived. */
static double cross_cluster(MemorySystem *memory, Service *service, const TracedRequest *request)
{
    const GpuModel *model = memory->model;
    double cycles =
        MAX((double)request->remote_bytes / LINE_BYTES, request->passes) * model->remote_interval;
    return use(service, &memory->cluster, BOUND_SHARED, cycles) + cycles - model->remote_interval +
           model->remote_latency;
}

static void serve_shared(MemorySystem *memory, Service *service, const TracedRequest *request)
{
    const GpuModel *model = memory->model;
    const Requester *requester = service->requester;
    gboolean is_atomic = request->kind == ACCESS_ATOMIC;
    double cycles = request->passes * (!is_atomic            ? model->shared_interval
                                       : requester->is_float ? model->shared_float_atomic_interval
                                                             : model->shared_atomic_interval);
    service->now = use(service, &memory->load_store, BOUND_SHARED, cycles);
    service->done = service->now + cycles + model->shared_latency;
    if (request->remote_bytes > 0)
        service->done = MAX(service->done, cross_cluster(memory, service, request));
    requester->cost->passes += request->passes;
    requester->cost->least_passes += request->least_passes;
}

static void serve_constant(MemorySystem *memory, Service *service, const TracedRequest *request)
{
    const GpuModel *model = memory->model;
    double bytes = g_array_index(memory->sharing, ArraySharing, request->region).bytes;
    /* A warp that reads one address at a time walks through the cache's lines in order. */
    double misses = request->passes > 1 ? MAX(1 - model->constant_cache_bytes / bytes, 0) : 0;
    double cycles = request->passes * (model->constant_interval * (1 - misses) +
                                       model->constant_miss_interval * misses);
    /* Such a load has a path of its own, which is as fast as any instruction. */
    if (!service->requester->assembled->is_varying)
        cycles = 0;
    service->now = use(service, &memory->constant, BOUND_CONSTANT, cycles);
    service->done = service->now + cycles + model->constant_latency;
}

Response memory_system_serve(MemorySystem *memory, double now, const TracedRequest *request,
                             const LineAccess *lines, const Requester *requester)
{
    Service service = {requester, now, now};
    requester->cost->requests++;
    if (request->space == SPACE_SHARED)
        serve_shared(memory, &service, request);
    else if (request->space == SPACE_CONSTANT)
        serve_constant(memory, &service, request);
    else if (request->space != SPACE_NONE)
        serve_lines(memory, &service, request, lines);
    /* A few requests can wait in front of the unit while their warps go on. */
    return (Response){MAX(now, service.now - memory->model->shared_latency), service.done};
}

double memory_system_transfer(MemorySystem *memory, double now, const TracedRequest *request,
                              const LineAccess *lines, const Requester *requester)
{
    const GpuModel *model = memory->model;
    double start = queue_serve(&memory->copier, now, model->bulk_interval);
    Service service = {requester, start, start, draw(memory)};
    if (request->space != SPACE_GLOBAL)
        return cross_cluster(memory, &service, request);
    for (guint i = 0; i < request->n_lines; i++)
        access_line(memory, &service, &lines[i], request->kind);
    /* A store is over, for its block, when L2 has taken it. */
    if (request->kind != ACCESS_READ)
        service.done = MAX(MAX(memory->port_out.free_at, memory->l2_stores.free_at),
                           memory->dram.free_at - fading_time(model));
    /* Each further block of a multicast stands for a copy that another block sends to this one. */
    use(&service, &memory->port_in, BOUND_L2,
        request->remote_bytes * model->port_load_sector / SECTOR_BYTES);
    return service.done + model->bulk_latency;
}

Queue *memory_system_load_store_unit(MemorySystem *memory)
{
    return &memory->load_store;
}

double memory_system_drained(const MemorySystem *memory)
{
    return MAX(MAX(MAX(memory->load_store.free_at, memory->atomics.free_at), memory->dram.free_at),
               MAX(memory->port_out.free_at, memory->l2_stores.free_at));
}

void memory_system_report(const MemorySystem *memory, double *busy, double *dram_bytes)
{
    busy[BOUND_DRAM] = memory->dram.busy;
    busy[BOUND_L2] = MAX(MAX(memory->port_in.busy, memory->port_out.busy),
                         MAX(memory->l2_loads.busy, memory->l2_stores.busy));
    busy[BOUND_L1] = memory->load_store.busy;
    busy[BOUND_ATOMICS] = memory->atomics.busy;
    busy[BOUND_CONSTANT] = memory->constant.busy;
    *dram_bytes = memory->dram_bytes;
}
