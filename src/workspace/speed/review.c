/* The counters say what share of a line's work is wasted, and the estimate says how long that work
 * keeps each part of the GPU busy. Their product ranks the problems. It does not depend on what
 * bounds the launch, so a small launch shows the problems that a large one would have. */
#include "workspace/speed/review.h"

/* A line is reported when it costs at least `least_excess` times the ideal, and wastes at least
 * `least_share` of the work of the busiest part. */
static const double least_excess = 1.5, least_share = 0.05;

/* An atomic is hot when its one place in memory is busy for this share of the time. */
static const double hot_share = 0.5;

static const double costly_share = 0.3;

enum { LANES = 32 };

/* Sets of parts, with a bit for each Bound. */
enum {
    GLOBAL_MEMORY = 1 << BOUND_DRAM | 1 << BOUND_L2 | 1 << BOUND_L1,
    ATOMIC_UNITS = 1 << BOUND_ATOMICS | 1 << BOUND_SHARED | 1 << BOUND_L2,
    DOUBLE_UNITS = 1 << BOUND_FP64 | 1 << BOUND_SPECIAL,
    EXECUTION = 1 << BOUND_ISSUE | 1 << BOUND_FP32 | 1 << BOUND_INTEGER | DOUBLE_UNITS,
    ALL_PARTS = (1 << BOUND_RESOURCE_COUNT) - 1,
};

static double busiest(const LineCost *cost, guint parts)
{
    double most = 0;
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        most = parts >> bound & 1 ? MAX(most, cost->busy_seconds[bound]) : most;
    return most;
}

static void add_line_cost(LineCost *total, const LineCost *more)
{
    total->seconds += more->seconds;
    total->local_seconds += more->local_seconds;
    total->widens_floats |= more->widens_floats;
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        total->busy_seconds[bound] += more->busy_seconds[bound];
}

static int costliest_first(gconstpointer a, gconstpointer b)
{
    double one = ((const LineCost *)a)->seconds, other = ((const LineCost *)b)->seconds;
    return (one < other) - (one > other);
}

GArray *merge_line_costs(const EstimateEvent *estimate)
{
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(LineCost));
    for (guint m = 0; m < estimate->n_launches; m++) {
        const GArray *lines = estimate->launches[m].lines;
        for (guint i = 0; i < lines->len; i++) {
            const LineCost *line = &g_array_index(lines, LineCost, i);
            LineCost *known = line_cost_find(merged, line->place);
            if (known != NULL)
                add_line_cost(known, line);
            else
                g_array_append_val(merged, *line);
        }
    }
    g_array_sort(merged, costliest_first);
    return merged;
}

static double sum(const guint64 *counts, Counter one, Counter other)
{
    return (double)counts[one] + (double)counts[other];
}

static void add_problem(GArray *found, Bottleneck problem)
{
    g_array_append_val(found, problem);
}

/* `cost` and `excess` are in units, such as sectors, that each take `unit_seconds`. */
static void add_excess(GArray *found, BottleneckKind kind, Place place, double requests,
                       double cost, double excess, double unit_seconds)
{
    if (excess > 0 && cost >= least_excess * (cost - excess))
        add_problem(found, (Bottleneck){kind, place, cost / requests, (cost - excess) / requests,
                                        excess * unit_seconds});
}

static void find_in_line(GArray *found, const LineCounters *line, const LineCost *cost,
                         double running_seconds)
{
    const guint64 *counts = line->counts;
    double sectors = sum(counts, COUNTER_GLOBAL_LOAD_SECTORS, COUNTER_GLOBAL_STORE_SECTORS);
    double sector_seconds = busiest(cost, GLOBAL_MEMORY) / MAX(sectors, 1);
    add_excess(found, BOTTLENECK_SCATTERED_LOADS, line->place,
               (double)counts[COUNTER_GLOBAL_LOAD_REQUESTS],
               (double)counts[COUNTER_GLOBAL_LOAD_SECTORS],
               (double)counts[COUNTER_GLOBAL_LOAD_EXCESS], sector_seconds);
    add_excess(found, BOTTLENECK_SCATTERED_STORES, line->place,
               (double)counts[COUNTER_GLOBAL_STORE_REQUESTS],
               (double)counts[COUNTER_GLOBAL_STORE_SECTORS],
               (double)counts[COUNTER_GLOBAL_STORE_EXCESS], sector_seconds);
    double passes = sum(counts, COUNTER_SHARED_LOAD_WAVEFRONTS, COUNTER_SHARED_STORE_WAVEFRONTS);
    add_excess(found, BOTTLENECK_BANK_CONFLICTS, line->place,
               sum(counts, COUNTER_SHARED_LOAD_REQUESTS, COUNTER_SHARED_STORE_REQUESTS), passes,
               (double)counts[COUNTER_BANK_CONFLICTS],
               cost->busy_seconds[BOUND_SHARED] / MAX(passes, 1));
    double atomics = sum(counts, COUNTER_GLOBAL_ATOMIC_REQUESTS, COUNTER_SHARED_ATOMIC_REQUESTS);
    double conflicts = (double)counts[COUNTER_ATOMIC_CONFLICTS];
    if (cost->busy_seconds[BOUND_ATOMICS] >= hot_share * running_seconds)
        add_problem(found, (Bottleneck){BOTTLENECK_HOT_ATOMIC, line->place,
                                        .seconds = cost->busy_seconds[BOUND_ATOMICS]});
    add_excess(found, BOTTLENECK_CONTENTION, line->place, atomics, atomics + conflicts, conflicts,
               busiest(cost, ATOMIC_UNITS) / MAX(atomics + conflicts, 1));
    if (cost->widens_floats)
        add_problem(found, (Bottleneck){BOTTLENECK_DOUBLES, line->place,
                                        .seconds = busiest(cost, DOUBLE_UNITS)});
}

static double lanes_of(const guint64 *counts)
{
    return (double)counts[COUNTER_THREAD_INSTRUCTIONS] /
           (double)MAX(counts[COUNTER_INSTRUCTIONS], 1);
}

/* Lanes are idle because the block ends inside a warp, or because they branched. For branches, we
 * add up the waste of all the lines, and name the line with the most. */
static void find_idle_lanes(GArray *found, const ProfileReview *review, const Profile *profile,
                            const LineCost *total)
{
    double possible = 0;
    for (guint i = 0; i < review->estimate->n_launches; i++) {
        guint64 threads = dim3_volume(review->estimate->launches[i].member.block);
        guint64 warps = (threads + LANES - 1) / LANES;
        possible = MAX(possible, (double)threads / (double)warps);
    }
    if (possible * least_excess <= LANES)
        add_problem(found,
                    (Bottleneck){BOTTLENECK_PARTIAL_WARPS, .actual = possible, .ideal = LANES,
                                 .seconds = busiest(total, ALL_PARTS) * (1 - possible / LANES)});
    Bottleneck split = {BOTTLENECK_DIVERGENCE, .ideal = possible};
    double most = 0;
    for (guint i = 0; i < profile->lines->len; i++) {
        const LineCounters *line = &g_array_index(profile->lines, LineCounters, i);
        const LineCost *cost = line_cost_find(review->line_costs, line->place);
        if (cost == NULL || lanes_of(line->counts) * least_excess > possible)
            continue;
        double waste = busiest(cost, EXECUTION) * (possible - lanes_of(line->counts)) / LANES;
        split.seconds += waste;
        if (waste > most) {
            most = waste;
            split.place = line->place;
            split.actual = lanes_of(line->counts);
        }
    }
    if (most > 0)
        add_problem(found, split);
}

/* A grid wastes the time in which even the busiest part of the whole GPU is idle. */
static void find_in_launch(GArray *found, const Estimate *estimate)
{
    double local = 0, in_use = 0;
    for (guint i = 0; i < estimate->lines->len; i++)
        local += g_array_index(estimate->lines, LineCost, i).local_seconds;
    if (local > 0)
        add_problem(found, (Bottleneck){estimate->spilled_bytes > 0 ? BOTTLENECK_SPILLS
                                                                    : BOTTLENECK_LOCAL_MEMORY,
                                        .actual = estimate->spilled_bytes, .seconds = local});
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        in_use = MAX(in_use, estimate->busy[bound]);
    double idle = estimate->member.seconds * (1 - in_use) - estimate->launch_seconds;
    for (guint i = 0; i < estimate->n_suggestions; i++) {
        const Suggestion *each = &estimate->suggestions[i];
        Bottleneck problem = {BOTTLENECK_FEW_BLOCKS, each->place, each->actual, each->ideal, idle};
        if (each->remedy == REMEDY_WHOLE_WAVES)
            problem.kind = BOTTLENECK_UNEVEN_BLOCKS;
        else if (each->remedy == REMEDY_OCCUPANCY)
            problem.kind = BOTTLENECK_LOW_OCCUPANCY;
        else if (each->remedy != REMEDY_MORE_BLOCKS)
            continue;
        add_problem(found, problem);
    }
}

static int worst_first(gconstpointer a, gconstpointer b)
{
    double one = ((const Bottleneck *)a)->seconds, other = ((const Bottleneck *)b)->seconds;
    return (one < other) - (one > other);
}

/* A kind is named again only for a line that takes much of the time. Lanes that meet at a hot
 * atomic are a part of that problem. */
static gboolean is_new(const ProfileReview *review, const Bottleneck *problem)
{
    const LineCost *cost = line_cost_find(review->line_costs, problem->place);
    gboolean is_costly = cost != NULL && !review->summary.is_mostly_overhead &&
                         cost->seconds >= costly_share * review->summary.member.seconds;
    for (const Bottleneck *each = review->worst; each < review->worst + review->n_worst; each++)
        if ((each->kind == problem->kind && !is_costly) ||
            (each->kind == BOTTLENECK_HOT_ATOMIC && problem->kind == BOTTLENECK_CONTENTION &&
             same_line(each->place, problem->place)))
            return FALSE;
    return TRUE;
}

void find_bottlenecks(ProfileReview *review, const Profile *profile)
{
    LineCost total = {0};
    for (guint i = 0; i < review->line_costs->len; i++)
        add_line_cost(&total, &g_array_index(review->line_costs, LineCost, i));
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Bottleneck));
    for (guint i = 0; i < profile->lines->len; i++) {
        const LineCounters *line = &g_array_index(profile->lines, LineCounters, i);
        const LineCost *cost = line_cost_find(review->line_costs, line->place);
        if (cost != NULL)
            find_in_line(found, line, cost, total.seconds);
    }
    find_idle_lanes(found, review, profile, &total);
    for (guint i = 0; i < review->estimate->n_launches; i++)
        find_in_launch(found, &review->estimate->launches[i]);
    g_array_sort(found, worst_first);

    for (guint i = 0; i < found->len && review->n_worst < MOST_BOTTLENECKS; i++) {
        Bottleneck *each = &g_array_index(found, Bottleneck, i);
        each->has_vectors = profile->totals[COUNTER_SHARED_VECTOR_REQUESTS] > 0;
        if (each->seconds >= least_share * busiest(&total, ALL_PARTS) && is_new(review, each))
            review->worst[review->n_worst++] = *each;
    }
}
