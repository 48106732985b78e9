#include "base/timing.h"

static int compare_seconds(gconstpointer a, gconstpointer b)
{
    double one = *(const double *)a, other = *(const double *)b;
    return (one > other) - (one < other);
}

static double quantile(const GArray *sorted, double fraction)
{
    double position = fraction * (sorted->len - 1);
    guint below = (guint)position, above = MIN(below + 1, sorted->len - 1);
    double low = g_array_index(sorted, double, below), high = g_array_index(sorted, double, above);
    return low + (high - low) * (position - below);
}

void timing_summarise(Timing *timing, GArray *seconds)
{
    g_array_sort(seconds, compare_seconds);
    timing->runs = seconds->len;
    timing->fastest = quantile(seconds, 0);
    timing->lower_quartile = quantile(seconds, 0.25);
    timing->median = quantile(seconds, 0.5);
    timing->upper_quartile = quantile(seconds, 0.75);
    timing->slowest = quantile(seconds, 1);
}

void timing_add(Timing *total, const Timing *more)
{
    total->warm_ups = total->runs > 0 ? MIN(total->warm_ups, more->warm_ups) : more->warm_ups;
    total->runs = total->runs > 0 ? MIN(total->runs, more->runs) : more->runs;
    total->fastest += more->fastest;
    total->lower_quartile += more->lower_quartile;
    total->median += more->median;
    total->upper_quartile += more->upper_quartile;
    total->slowest += more->slowest;
    total->copy_rate = MAX(total->copy_rate, more->copy_rate);
}
