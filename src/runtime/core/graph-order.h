/* Which of the steps of one launch of a graph must follow which. The queue knows that only for work
 * that is queued at the same time, and a large graph does not fit in it. */
#pragma once

#include <glib.h>

typedef struct GraphOrder GraphOrder;

/* Its memory grows with the square of this. */
enum { GRAPH_ORDER_MOST_STEPS = 8192 };

GraphOrder *graph_order_new(guint n_steps);
void graph_order_free(GraphOrder *order);

/* `earlier` is a smaller number, and all of its own edges must have been added. */
void graph_order_add_edge(GraphOrder *order, guint earlier, guint later);

/* Call it once, after the last edge. */
void graph_order_finish(GraphOrder *order);

gboolean graph_order_follows(const GraphOrder *order, guint later, guint earlier);

/* Whether every step with a larger number follows this one. */
gboolean graph_order_leads_all(const GraphOrder *order, guint step);
