/* What the text and the SVG of a roofline share. Both axes are logarithmic. */
#pragma once

#include "view/speed/speed.h"

/* Where a launch stands. */
typedef struct {
    double intensity; /* flops for each byte of DRAM traffic; infinite if there is no traffic */
    double rate;      /* flops in a second */
    Precision unit;   /* the one that its flops keep busy for the longest */
    double share;     /* of its roof; with no flops, of the bandwidth */
} Standing;

Standing roofline_standing(const RooflineEvent *event, const RooflinePoint *point);

typedef struct {
    Interval x, y;                      /* as powers of ten */
    gboolean has_roof[PRECISION_COUNT]; /* some launch uses that unit */
} RooflineFrame;

RooflineFrame roofline_frame(const RooflineEvent *event);

/* Where `value` lies on an axis, from 0 to 1. */
double roofline_position(Interval axis, double value);

/* The caller frees each. */
char *roofline_slope_label(const RooflineEvent *event);
char *roofline_roof_label(const RooflineEvent *event, Precision unit);
char *roofline_point_name(const RooflinePoint *point);
char *roofline_point_figures(const RooflineEvent *event, const RooflinePoint *point);

#define ROOFLINE_X_NAME "flops for each byte from or to DRAM"
