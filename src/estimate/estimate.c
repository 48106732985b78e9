/* A launch lasts as long as its busiest multiprocessor. Some of that one's blocks are replayed,
 * and the others are added at the rate that the replay reached. */
#include "estimate/estimate.h"

#include <stdlib.h>

#include "estimate/replay.h"

/* A part that is busy for less of the time than this does not bound the launch: waiting does. */
static const double bounding_share = 0.7;

/* L1 and shared memory divide one store between them, but L1 always keeps some of it. */
enum { LEAST_L1_BYTES = 16 << 10 };

guint64 estimate_blocks_of_busiest(const GpuModel *model, Dim3 grid)
{
    return (dim3_volume(grid) - 1) / model->device.multiprocessors + 1;
}

static int compare_work(const void *first, const void *second)
{
    const BlockTrace *a = *(BlockTrace *const *)first, *b = *(BlockTrace *const *)second;
    if (a->executed != b->executed)
        return a->executed > b->executed ? -1 : 1;
    /* The sample's own order, which is spread over the grid. */
    return a->rank < b->rank ? -1 : a->rank > b->rank;
}

static int compare_places(const void *first, const void *second)
{
    const ReplayedBlock *a = first, *b = second;
    if (a->trace != b->trace)
        return a->trace->index < b->trace->index ? -1 : 1;
    return a->copy < b->copy ? -1 : a->copy > b->copy;
}

/* As many as the sample affords, with the same last wave as the whole launch has. */
static guint count_replayed(const Sample *sample, guint64 own_blocks, guint resident)
{
    guint64 count = MAX(sample->blocks->len, resident + 1);
    if (count >= own_blocks)
        return (guint)own_blocks;
    guint64 short_of = (own_blocks - count) % resident;
    gboolean has_room = count > 2 * (guint64)resident && short_of != 0;
    return (guint)(count + short_of - (has_room ? resident : 0));
}

/* Blocks whose work is spread as the sample's is. The busiest multiprocessor has the longest. */
static ReplayedBlock *choose_blocks(const Sample *sample, guint count)
{
    guint sampled = sample->blocks->len;
    g_autofree BlockTrace **by_work = g_memdup2(sample->blocks->pdata, sampled * sizeof(gpointer));
    qsort((void *)by_work, sampled, sizeof(gpointer), compare_work);
    ReplayedBlock *blocks = g_new(ReplayedBlock, count);
    for (guint i = 0; i < count; i++) {
        BlockTrace *trace = by_work[(guint64)i * sampled / count];
        gboolean is_copy = i > 0 && blocks[i - 1].trace == trace;
        blocks[i] = (ReplayedBlock){trace, is_copy ? blocks[i - 1].copy + 1 : 0};
    }
    qsort(blocks, count, sizeof *blocks, compare_places);
    return blocks;
}

/* How many times longer the blocks are than their records. */
static double find_unrecorded(const ReplayedBlock *blocks, guint count)
{
    double executed = 0, recorded = 0;
    for (guint b = 0; b < count; b++) {
        executed += (double)blocks[b].trace->executed;
        recorded += (double)blocks[b].trace->recorded;
    }
    return executed / MAX(recorded, 1);
}

static double count_atomics(const ReplayedBlock *blocks, guint count)
{
    double atomics = 0;
    for (guint b = 0; b < count; b++)
        atomics += (double)blocks[b].trace->global_atomics;
    return atomics;
}

/* Local memory that the PTX does not ask for holds spilled registers. */
static RegisterUse find_register_use(const Assembly *assembly, const Resources *resources,
                                     const LocalAccesses *local)
{
    const KernelCode *code = assembly->code;
    RegisterUse use = {resources->registers};
    if (resources->local_bytes <= round_up(code->frame_bytes, 16) || code->routines->len > 1)
        return use;
    use = (RegisterUse){resources->registers, resources->local_bytes - code->frame_bytes, *local};
    for (guint i = 0; i < code->instructions->len; i++) {
        const Form *form = &code_instruction(code, i)->form;
        guint32 *count =
            &(form->opcode == OP_LD ? use.spills.loads
                                    : use.spills.stores)[assembly->instructions[i].is_in_loop];
        *count -= opcode_is_access(form->opcode) && form_has(form, MOD_LOCAL) && *count > 0;
    }
    return use;
}

static void add_register_stalls(Assembly *assembly, const MachineCode *machine_code)
{
    for (Assembled *each = assembly->instructions; each < assembly->instructions + assembly->count;
         each++)
        if (each->action == ACTION_ARITHMETIC && each->arithmetic == ARITHMETIC_FP32)
            each->stall = (float)machine_code->register_stalls[each->is_in_loop];
}

static double total_cycles(const InstructionCost *costs, guint count, Bound bound)
{
    double total = 0;
    for (guint i = 0; i < count; i++)
        total += costs[i].cycles[bound];
    return total;
}

/* `busy` is for the busiest multiprocessor, as shares of the time that the kernel runs. */
static Bound find_bound(const double *busy, const InstructionCost *costs, guint count)
{
    Bound busiest = 0, longest_wait = BOUND_MEMORY_LATENCY;
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        busiest = busy[bound] > busy[busiest] ? bound : busiest;
    /* The FP32 units take an instruction in each cycle, so they fill the issue slots first. */
    if (busiest == BOUND_ISSUE && busy[BOUND_FP32] > bounding_share * busy[BOUND_ISSUE])
        return busy[busiest] >= bounding_share ? BOUND_FP32 : BOUND_DEPENDENCES;
    if (busy[busiest] >= bounding_share)
        return busiest;
    for (Bound bound = BOUND_MEMORY_LATENCY; bound < BOUND_LAUNCH; bound++)
        if (total_cycles(costs, count, bound) > total_cycles(costs, count, longest_wait))
            longest_wait = bound;
    return longest_wait;
}

/* L1 and shared memory are one unit. Its time goes to the one that uses it more. */
static void split_load_store(Replayed *replayed, guint count)
{
    double l1 = total_cycles(replayed->costs, count, BOUND_L1),
           shared = total_cycles(replayed->costs, count, BOUND_SHARED);
    replayed->busy[BOUND_L1] = l1 >= shared ? l1 + shared : l1;
    replayed->busy[BOUND_SHARED] = l1 >= shared ? shared : l1 + shared;
}

static void add_up_work(Estimate *estimate, const Sample *sample)
{
    double scale = (double)dim3_volume(estimate->member.grid) / sample->blocks->len;
    for (guint b = 0; b < sample->blocks->len; b++) {
        const BlockTrace *block = sample->blocks->pdata[b];
        estimate->instructions += (double)block->executed * scale;
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
            estimate->flops[precision] += (double)block->flops[precision] * scale;
    }
}

void estimate_from_sample(Estimate *estimate, const GpuModel *model, const Sample *sample,
                          const MachineCode *machine_code)
{
    const Occupancy *occupancy = &estimate->occupancy;
    const Assembly *assembly = sample->assembly;
    guint64 grid_blocks = dim3_volume(estimate->member.grid);
    guint64 own_blocks = estimate_blocks_of_busiest(model, estimate->member.grid);
    guint resident = occupancy->blocks, count = count_replayed(sample, own_blocks, resident);
    g_autofree ReplayedBlock *blocks = choose_blocks(sample, count);
    double shared_bytes = (double)occupancy->limits[OCCUPANCY_SHARED].per_block * resident;
    double unrecorded = find_unrecorded(blocks, count),
           scale = unrecorded * (double)own_blocks / count;
    guint32 hot_instruction = 0;
    double hottest = sharing_hottest_atomic(model, sample, grid_blocks, &hot_instruction);
    MemorySetup setup = {model,
                         sample,
                         blocks,
                         count,
                         grid_blocks,
                         (double)grid_blocks / (double)own_blocks,
                         unrecorded,
                         hottest / scale / MAX(count_atomics(blocks, count), 1),
                         MAX(model->l1_bytes - shared_bytes, LEAST_L1_BYTES)};
    RegisterUse use = find_register_use(assembly, &occupancy->resources, &machine_code->local);
    add_register_stalls(sample->assembly, machine_code);
    Replayed replayed = replay_blocks(&setup, &use, resident);
    g_autofree InstructionCost *costs = replayed.costs;
    split_load_store(&replayed, assembly->count);

    costs[hot_instruction].cycles[BOUND_ATOMICS] = hottest;
    double cycles = unrecorded *
                    (replayed.cycles + replayed.steady_block_cycles * (double)(own_blocks - count));
    cycles =
        MAX(MAX(cycles + (replayed.dram_bytes > 0 ? model->first_access_delay : 0), hottest), 1);

    double all_cycles = cycles + model->launch_cycles, busy[BOUND_RESOURCE_COUNT];
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++) {
        gboolean is_common = bound == BOUND_DRAM || bound == BOUND_ATOMICS;
        busy[bound] = MIN(replayed.busy[bound] * scale / cycles, 1);
        estimate->busy[bound] = busy[bound] * cycles / all_cycles *
                                (is_common ? 1 : setup.sharers / model->device.multiprocessors);
    }
    estimate->bound =
        cycles < model->launch_cycles ? BOUND_LAUNCH : find_bound(busy, costs, assembly->count);
    estimate->member.seconds = all_cycles / (model->clock_mhz * 1e6);
    estimate->launch_seconds = model->launch_cycles / (model->clock_mhz * 1e6);
    estimate->dram_bytes = replayed.dram_bytes * scale * setup.sharers;
    estimate->waves = (double)grid_blocks / resident / model->device.multiprocessors;
    estimate->spilled_bytes = use.spilled_bytes;
    estimate->sampled_blocks = sample->blocks->len;
    estimate->depends_on_data = assembly_depends_on_data(assembly);
    add_up_work(estimate, sample);
    estimate_explain(estimate, model, assembly, costs, busy);
}
