/* What the text and the SVG of a chart share. */
#pragma once

#include "view/render.h"

typedef struct {
    double low, high;
} Span;

/* Of the finite values of `count` points from `first`. With none, low is above high. */
Span series_span(const Series *series, guint first, guint count);

/* Of all the series, and never empty or a single value. */
Span chart_span(const ChartEvent *chart);

/* Where `value` lies in `span`, from 0 to 1. */
double span_share(Span span, double value);

/* The length of a point's bar, from 0 to 1. */
double bar_share(const ChartEvent *chart, const Series *series, guint point);

/* Text for a bar's value, and for a tick of an axis over `span`. The caller frees them. */
char *bar_text(double value);
char *tick_text(Span span, double value);
