/* What the text and the SVG of a chart share. */
#pragma once

#include "view/render.h"

/* Of the finite values of `count` points from `first`. */
Interval series_span(const Series *series, guint first, guint count);

/* Of all the series, and never empty or a single value. */
Interval chart_span(const ChartEvent *chart);

/* The length of a point's bar, from 0 to 1. */
double bar_share(const ChartEvent *chart, const Series *series, guint point);

/* Text for a bar's value, and for a tick of an axis over `span`. The caller frees them. */
char *bar_text(double value);
char *tick_text(Interval span, double value);
