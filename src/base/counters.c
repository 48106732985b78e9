#include "base/counters.h"

#include <math.h>
#include <string.h>

const char *counter_name(Counter counter)
{
    static const char *const names[] = {
#define X(id, name) name,
        COUNTERS(X)
#undef X
    };
    return names[counter];
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    Place one = ((const LineCounters *)a)->place, other = ((const LineCounters *)b)->place;
    return one.file != other.file ? g_strcmp0(one.file, other.file) : one.line - other.line;
}

static void add_counts(guint64 *sums, const guint64 *counts)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        sums[counter] += counts[counter];
}

void profile_merge(Profile *all, const Profile *more)
{
    add_counts(all->totals, more->totals);
    g_array_append_vals(all->lines, more->lines->data, more->lines->len);
    g_array_sort(all->lines, compare_lines);
    for (guint i = all->lines->len; i-- > 1;) {
        LineCounters *line = &g_array_index(all->lines, LineCounters, i);
        if (compare_lines(line - 1, line) == 0) {
            add_counts(line[-1].counts, line->counts);
            g_array_remove_index(all->lines, i);
        }
    }
}

void profile_scale(Profile *profile, double factor)
{
    memset(profile->totals, 0, sizeof profile->totals);
    for (guint i = 0; i < profile->lines->len; i++) {
        guint64 *counts = g_array_index(profile->lines, LineCounters, i).counts;
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            counts[counter] = (guint64)round((double)counts[counter] * factor);
        add_counts(profile->totals, counts);
    }
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->lines);
    g_free(profile);
}
