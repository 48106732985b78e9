/* What the table and the pictures of a program's estimated times share. */
#pragma once

#include "view/speed/speed.h"

/* All the launches of one kernel, or all the copies of one kind. */
typedef struct {
    char *name;
    const TimedCall *longest;
    guint count;
    double seconds, bytes;
} TimelineRow;

/* One stream of one device. */
typedef struct {
    guint device, stream;
} TimelineLane;

typedef struct {
    const TimelineEvent *event;
    GArray *rows;   /* TimelineRow, the longest first */
    GArray *row_of; /* guint for each call */
    GArray *lanes;  /* TimelineLane, in order */
    double start, end;
    double busy; /* the sum of all the times */
    gboolean has_devices;
} Timeline;

Timeline timeline_make(const TimelineEvent *event);
void timeline_clear(Timeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

/* The five longest rows each have a colour, and the others are grey. */
Colour timeline_colour(guint row);

/* The index of a call's lane. */
guint timeline_lane_of(const Timeline *timeline, const TimedCall *call);

/* The caller frees these. "stream 2"; and a heading, with the time of all and the model. */
char *timeline_lane_name(const Timeline *timeline, guint lane);
char *timeline_heading(const Timeline *timeline);
