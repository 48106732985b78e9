/* The events that are pictures. Include base/event.h for them. Each has a third renderer, for SVG:
 * see view/render.h. */
#pragma once

#include "base/comparison.h"

typedef struct {
    const char *name;     /* with its unit, as in "time (ms)" */
    const double *values; /* one for each point; NaN where it has none */
    const double *highs;  /* may be NULL; a point then stands for all from its value up to this */
} Series;

/* With `labels`, each series is a set of bars on a scale of its own. Without, the series are curves
 * on one scale, and point p is at x = first + p * step. */
typedef struct {
    const char *title;
    const char *x_name; /* "block" */
    const char *const *labels;
    guint64 first, step;
    guint n_points, n_series;
    const Series *series;
    const char *caption; /* may be NULL */
} ChartEvent;

#define PICTURE_EVENTS(X) X(chart, ChartEvent)
