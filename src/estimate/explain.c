/* Finds the lines that cost a launch its time, and what could be tried. */
#include "estimate/estimate.h"

/* A line with less of the time than this is not worth a suggestion. */
static const double notable_share = 0.15;

/* A request that takes this many times what it needs is wasteful. So that two broadcast words do
 * not count, it must also waste this many sectors. */
static const double wasteful = 1.5, wasted_sectors = 2;

typedef struct {
    Place place;
    InstructionCost cost;
    double share;
    gboolean widens, narrows, has_double_constant;
} SourceLine;

static void add_cost(InstructionCost *total, const InstructionCost *more)
{
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        total->cycles[bound] += more->cycles[bound];
    total->local_cycles += more->local_cycles;
}

/* Of a line's accesses, the most wasteful one stands for all. */
static void keep_worst_access(InstructionCost *line, const InstructionCost *access)
{
    if (access->sectors - access->least_sectors + access->passes - access->least_passes <=
        line->sectors - line->least_sectors + line->passes - line->least_passes)
        return;
    line->requests = access->requests;
    line->sectors = access->sectors;
    line->least_sectors = access->least_sectors;
    line->passes = access->passes;
    line->least_passes = access->least_passes;
}

static gint compare_lines(gconstpointer first, gconstpointer second)
{
    const SourceLine *a = first, *b = second;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return a->place.file != b->place.file ? g_strcmp0(a->place.file, b->place.file)
                                          : a->place.line - b->place.line;
}

static double weight_of(const InstructionCost *cost, Bound bound)
{
    if (bound < BOUND_RESOURCE_COUNT && bound != BOUND_BLOCK_STARTS)
        return cost->cycles[bound];
    return cost->cycles[BOUND_ISSUE] + cost->cycles[BOUND_MEMORY_LATENCY] +
           cost->cycles[BOUND_DEPENDENCES] + cost->cycles[BOUND_BARRIERS];
}

static void note_doubles(SourceLine *line, const KernelCode *code, const Instruction *instruction)
{
    const guint8 *types = instruction->form.types;
    if (instruction->form.opcode == OP_CVT) {
        line->widens |= types[0] == TYPE_F64 && types[1] == TYPE_F32;
        line->narrows |= types[0] == TYPE_F32 && types[1] == TYPE_F64;
        return;
    }
    for (guint k = 0; types[0] == TYPE_F64 && k < instruction->n_sources; k++) {
        const Value *value = code_value(code, instruction->sources[k]);
        line->has_double_constant |= value->kind == VALUE_CONSTANT && value->bits != 0;
    }
}

/* A line that only adds floats to a double means to do so. */
static gboolean widens_floats(const SourceLine *line)
{
    return line->widens && (line->narrows || line->has_double_constant);
}

/* SourceLine, the costliest first. */
static GArray *gather_lines(const Assembly *assembly, const InstructionCost *costs, Bound bound)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SourceLine));
    double total = 0;
    for (guint32 i = 0; i < assembly->count; i++) {
        Place place = assembly_source(assembly, i)->place;
        if (costs[i].cycles[BOUND_ISSUE] == 0 && weight_of(&costs[i], bound) == 0)
            continue;
        place = place.line != 0 ? place : assembly->code->place;
        guint at = lines->len;
        while (at > 0 && !same_line(g_array_index(lines, SourceLine, at - 1).place, place))
            at--;
        if (at == 0)
            at = g_array_append_vals(lines, &(SourceLine){{place.file, place.line}}, 1)->len;
        add_cost(&g_array_index(lines, SourceLine, at - 1).cost, &costs[i]);
        keep_worst_access(&g_array_index(lines, SourceLine, at - 1).cost, &costs[i]);
        note_doubles(&g_array_index(lines, SourceLine, at - 1), assembly->code,
                     assembly_source(assembly, i));
        total += weight_of(&costs[i], bound);
    }
    for (guint i = 0; i < lines->len; i++) {
        SourceLine *line = &g_array_index(lines, SourceLine, i);
        line->share = total > 0 ? weight_of(&line->cost, bound) / total : 0;
    }
    g_array_sort(lines, compare_lines);
    return lines;
}

static void suggest_remedy(Estimate *estimate, Suggestion suggestion)
{
    for (guint i = 0; i < estimate->n_suggestions; i++)
        if (estimate->suggestions[i].remedy == suggestion.remedy)
            return;
    if (estimate->n_suggestions < MOST_SUGGESTIONS)
        estimate->suggestions[estimate->n_suggestions++] = suggestion;
}

static gboolean is_about_global_memory(Bound bound)
{
    return bound == BOUND_DRAM || bound == BOUND_L2 || bound == BOUND_L1 ||
           bound == BOUND_MEMORY_LATENCY;
}

static void suggest_for_line(Estimate *estimate, const SourceLine *line, const LineCost *times)
{
    const InstructionCost *cost = &line->cost;
    double notable_seconds = notable_share * (estimate->member.seconds - estimate->launch_seconds);
    if (line->share >= notable_share && is_about_global_memory(estimate->bound) &&
        cost->sectors > wasteful * cost->least_sectors &&
        cost->sectors - cost->least_sectors >= wasted_sectors * cost->requests)
        suggest_remedy(estimate,
                       (Suggestion){REMEDY_COALESCE, line->place, cost->sectors / cost->requests,
                                    cost->least_sectors / cost->requests});
    /* Conflicts also make warps wait, so they matter before shared memory is always busy. */
    if ((estimate->bound == BOUND_SHARED || estimate->bound >= BOUND_RESOURCE_COUNT) &&
        times->busy_seconds[BOUND_SHARED] >= notable_seconds &&
        cost->passes > wasteful * cost->least_passes)
        suggest_remedy(estimate,
                       (Suggestion){REMEDY_BANKS, line->place, cost->passes / cost->requests,
                                    cost->least_passes / cost->requests});
    if ((estimate->bound == BOUND_FP64 || estimate->bound == BOUND_SPECIAL) &&
        line->share >= notable_share && widens_floats(line))
        suggest_remedy(estimate, (Suggestion){REMEDY_DOUBLES, line->place});
}

static void suggest_for_lines(Estimate *estimate, const GArray *lines)
{
    double local = 0, all = 0;
    for (guint i = 0; i < lines->len; i++) {
        const SourceLine *line = &g_array_index(lines, SourceLine, i);
        const InstructionCost *cost = &line->cost;
        local += cost->local_cycles;
        all += cost->cycles[BOUND_L1] + cost->cycles[BOUND_L2] + cost->cycles[BOUND_DRAM];
        suggest_for_line(estimate, line, &g_array_index(estimate->lines, LineCost, i));
    }
    if (is_about_global_memory(estimate->bound) && local > all / 2)
        suggest_remedy(estimate,
                       (Suggestion){estimate->spilled_bytes > 0 ? REMEDY_SPILLS : REMEDY_LOCAL,
                                    .actual = estimate->spilled_bytes});
}

static void suggest_for_grid(Estimate *estimate, const GpuModel *model)
{
    const Occupancy *occupancy = &estimate->occupancy;
    double blocks = (double)dim3_volume(estimate->member.grid);
    double multiprocessors = model->device.multiprocessors;
    double even =
        (double)estimate_blocks_of_busiest(model, estimate->member.grid) * multiprocessors;
    gboolean waits = estimate->bound >= BOUND_RESOURCE_COUNT;
    if (estimate->bound == BOUND_DRAM || estimate->bound == BOUND_ATOMICS)
        return;
    if (blocks < 0.8 * multiprocessors || (waits && estimate->waves < 0.5))
        suggest_remedy(estimate, (Suggestion){REMEDY_MORE_BLOCKS, .actual = blocks,
                                              .ideal = multiprocessors * occupancy->blocks});
    else if (blocks < 0.8 * even)
        suggest_remedy(
            estimate, (Suggestion){REMEDY_WHOLE_WAVES, .actual = blocks, .ideal = multiprocessors});
    else if (waits && 2 * occupancy->warps <= occupancy->most_warps)
        suggest_remedy(estimate, (Suggestion){REMEDY_OCCUPANCY, .actual = occupancy->warps,
                                              .ideal = occupancy->most_warps});
}

/* For each part, the seconds that one of its cycles in the replay stands for. */
static void find_cycle_seconds(const GArray *lines, const double *busy, double running_seconds,
                               double *seconds)
{
    InstructionCost total = {0};
    for (guint i = 0; i < lines->len; i++)
        add_cost(&total, &g_array_index(lines, SourceLine, i).cost);
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        seconds[bound] =
            total.cycles[bound] > 0 ? busy[bound] * running_seconds / total.cycles[bound] : 0;
    /* They are one unit, and the one that uses it more has the time of both in `busy`. */
    seconds[BOUND_L1] = seconds[BOUND_SHARED] =
        MAX(busy[BOUND_L1], busy[BOUND_SHARED]) * running_seconds /
        MAX(total.cycles[BOUND_L1] + total.cycles[BOUND_SHARED], 1);
}

static LineCost line_cost(const SourceLine *line, double running_seconds,
                          const double *cycle_seconds)
{
    const double *cycles = line->cost.cycles;
    LineCost cost = {line->place, line->share * running_seconds,
                     .widens_floats = widens_floats(line)};
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        cost.busy_seconds[bound] = cycles[bound] * cycle_seconds[bound];
    const double *busy = cost.busy_seconds;
    cost.local_seconds = MAX(MAX(busy[BOUND_L1], busy[BOUND_L2]), busy[BOUND_DRAM]) *
                         line->cost.local_cycles /
                         MAX(cycles[BOUND_L1] + cycles[BOUND_L2] + cycles[BOUND_DRAM], 1);
    return cost;
}

void estimate_explain(Estimate *estimate, const GpuModel *model, const Assembly *assembly,
                      const InstructionCost *costs, const double *busy)
{
    g_autoptr(GArray) lines = gather_lines(assembly, costs, estimate->bound);
    double running_seconds = estimate->member.seconds - estimate->launch_seconds;
    double cycle_seconds[BOUND_RESOURCE_COUNT];
    find_cycle_seconds(lines, busy, running_seconds, cycle_seconds);
    estimate->lines = g_array_new(FALSE, FALSE, sizeof(LineCost));
    for (guint i = 0; i < lines->len; i++) {
        LineCost cost =
            line_cost(&g_array_index(lines, SourceLine, i), running_seconds, cycle_seconds);
        g_array_append_val(estimate->lines, cost);
    }
    if (estimate->bound != BOUND_LAUNCH) {
        suggest_for_lines(estimate, lines);
        suggest_for_grid(estimate, model);
    }
    if (estimate->n_suggestions == 0)
        suggest_remedy(estimate, (Suggestion){REMEDY_OF_BOUND});
}
