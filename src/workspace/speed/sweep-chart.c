/* The chart below the table of a sweep. */
#include <math.h>

#include "workspace/speed/speed.h"

typedef struct {
    const char *name;
    Counter counters[2];
    guint n_counters;
} Cost;

static double cost_of(const Cost *cost, const SweepRow *row)
{
    double sum = 0;
    for (guint i = 0; i < cost->n_counters; i++)
        sum += (double)row->totals[cost->counters[i]];
    return sum;
}

/* The count in the table that has the largest ratio between its greatest and its least value. */
static const Cost *most_varied_cost(const SweepEvent *sweep)
{
    static const Cost costs[] = {
        {"instructions", {COUNTER_INSTRUCTIONS}, 1},
        {"sectors", {COUNTER_GLOBAL_LOAD_SECTORS, COUNTER_GLOBAL_STORE_SECTORS}, 2},
        {"conflicts", {COUNTER_BANK_CONFLICTS}, 1},
    };
    const Cost *best = costs;
    double widest = 1;
    for (const Cost *cost = costs; cost < costs + G_N_ELEMENTS(costs); cost++) {
        double least = INFINITY, most = 0;
        for (const SweepRow *row = sweep->rows; row < sweep->rows + sweep->n_rows; row++) {
            least = row->measured ? MIN(least, cost_of(cost, row)) : least;
            most = row->measured ? MAX(most, cost_of(cost, row)) : most;
        }
        if (most / MAX(least, 1) > widest) {
            widest = most / MAX(least, 1);
            best = cost;
        }
    }
    return best;
}

static char *caption_for(const SweepEvent *sweep)
{
    if (sweep->on_gpu)
        return NULL;
    g_autofree char *model = model_text(&sweep->model);
    if (sweep->fastest == NULL)
        return g_strdup_printf("The times are estimates (%s).", model);
    guint n_close = 0;
    double limit = sweep->fastest->estimated_seconds * (1 + sweep->model.typical_error);
    for (const SweepRow *row = sweep->rows; row < sweep->rows + sweep->n_rows; row++)
        n_close += row != sweep->fastest && row->problem == NULL && row->estimated_seconds <= limit;
    g_autofree char *close =
        g_strdup_printf(", but %u more %s within that error", n_close, n_close == 1 ? "is" : "are");
    return g_strdup_printf("By the estimate (%s), %" G_GINT64_FORMAT " is the fastest%s.", model,
                           sweep->fastest->value, n_close > 0 ? close : "");
}

void chart_sweep(Workspace *workspace, const SweepEvent *sweep)
{
    double occupancy[MOST_SWEEP_VALUES], cost[MOST_SWEEP_VALUES], estimate[MOST_SWEEP_VALUES];
    const Cost *counted = most_varied_cost(sweep);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sweep->n_rows; i++) {
        const SweepRow *row = &sweep->rows[i];
        g_ptr_array_add(
            labels, g_strdup_printf("%s%" G_GINT64_FORMAT, row->problem ? "!" : "", row->value));
        occupancy[i] = cost[i] = estimate[i] = NAN;
        if (!row->measured)
            continue;
        occupancy[i] = 100.0 * row->occupancy.warps / row->occupancy.most_warps;
        cost[i] = sweep->on_gpu ? row->timing.median * 1e6 : cost_of(counted, row);
        if (row->estimated_seconds > 0)
            estimate[i] = row->estimated_seconds * 1e6;
    }
    Series series[] = {{sweep->on_gpu ? "time (us)" : counted->name, cost},
                       {"occupancy (%)", occupancy},
                       {"estimated time (us)", estimate}};
    g_autofree char *caption = caption_for(sweep);
    emit_chart(workspace->sink,
               &(ChartEvent){.x_name = sweep->subject,
                             .labels = (const char *const *)labels->pdata,
                             .n_points = sweep->n_rows,
                             .n_series = G_N_ELEMENTS(series) - (sweep->on_gpu != 0),
                             .series = series,
                             .caption = caption});
}
