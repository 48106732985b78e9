#include "runtime/core/graph-order.h"

enum { WORD_BITS = 64 };

struct GraphOrder {
    guint n_steps, n_words;
    guint64 *rows; /* for each step, a bit for each that it follows; then those that one misses */
};

GraphOrder *graph_order_new(guint n_steps)
{
    guint n_words = n_steps / WORD_BITS + 1;
    GraphOrder order = {n_steps, n_words, g_new0(guint64, (gsize)(n_steps + 1) * n_words)};
    return g_memdup2(&order, sizeof order);
}

void graph_order_free(GraphOrder *order)
{
    g_free(order->rows);
    g_free(order);
}

static guint64 *row_of(const GraphOrder *order, guint step)
{
    return order->rows + (gsize)step * order->n_words;
}

void graph_order_add_edge(GraphOrder *order, guint earlier, guint later)
{
    guint64 *row = row_of(order, later);
    const guint64 *inherited = row_of(order, earlier);
    for (guint i = 0; i <= earlier / WORD_BITS; i++)
        row[i] |= inherited[i];
    row[earlier / WORD_BITS] |= (guint64)1 << earlier % WORD_BITS;
}

void graph_order_finish(GraphOrder *order)
{
    guint64 *missed = row_of(order, order->n_steps);
    for (guint step = 0; step < order->n_steps; step++) {
        const guint64 *row = row_of(order, step);
        guint last = step / WORD_BITS;
        for (guint i = 0; i < last; i++)
            missed[i] |= ~row[i];
        missed[last] |= ~row[last] & (((guint64)1 << step % WORD_BITS) - 1);
    }
}

gboolean graph_order_follows(const GraphOrder *order, guint later, guint earlier)
{
    return row_of(order, later)[earlier / WORD_BITS] >> earlier % WORD_BITS & 1;
}

gboolean graph_order_leads_all(const GraphOrder *order, guint step)
{
    return !graph_order_follows(order, order->n_steps, step);
}
