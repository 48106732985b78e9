/* The events that are pictures. Include events/event.h for them. Each has a third renderer, for
 * SVG: see view/render.h. */
#pragma once

#include "base/comparison.h"
#include "base/patch.h"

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

/* An array of numbers as a picture, with the host's beside it if there is a reference. */
typedef struct {
    Patch patch;
    const Array *host; /* may be NULL */
    Tolerance tolerance;
} ImageEvent;

/* What happened to one element, or what one thread did; 0 for nothing. Below the flags is a number:
 * one more than a thread's index in the whole launch, or for BY_COUNT the count. */
typedef guint32 MapMark;

enum {
    MARK_NUMBER = (1 << 28) - 1,
    /* Of an element. */
    MARK_SEVERAL = 1 << 28, /* it has more than one writer, or readers in more than one unit */
    MARK_PLAIN = 1 << 29,   /* not all of them were atomics */
    /* Of a thread. One that wrote to global memory has its number. */
    MARK_BUSY = 1 << 28,      /* it used global or shared memory */
    MARK_STRAY = 1 << 29,     /* it had a bad address */
    MARK_NO_THREAD = 1 << 30, /* a place beyond the grid; with MARK_BUSY, one that has data */
};

typedef enum { MAP_WRITES, MAP_READS, MAP_GRID } MapKind;
typedef enum { BY_THREAD, BY_WARP, BY_BLOCK, BY_COUNT } MapUnit;

typedef struct {
    MapKind kind;
    MapUnit unit;
    const char *kernel;
    Dim3 grid, block;
    Patch patch;          /* for MAP_GRID its array is only a shape, with a place for each thread */
    const MapMark *marks; /* one for each element of that array */
    const Patch *data; /* MAP_GRID: an array of which each thread uses its own element; or NULL */
    const char *note;  /* may be NULL */
} MapEvent;

/* Global memory moves in sectors. Word w of shared memory is in bank w % BANKS. */
enum { SECTOR_BYTES = 32, BANKS = 32, WORD_BYTES = 4 };

/* One warp's access to one array. */
typedef struct {
    Place place;
    const char *name;
    gboolean is_shared, is_write;
    gsize element_bytes;
    guint64 block;
    guint32 warp;
    guint32 lanes, size;    /* a bit for each active lane, and the bytes that each one moves */
    guint32 start;          /* of a shared array, in its block's memory */
    guint32 offsets[BANKS]; /* each lane's, in bytes from the array's start */
    guint32 together;       /* shared memory serves this many lanes at once */
    guint32 cost, least;    /* sectors or wavefronts, and the fewest that are possible */
} WarpAccess;

typedef struct {
    const WarpAccess *accesses; /* the first is drawn, and the line's others are named */
    guint n_accesses;
    Dim3 grid;
} AccessEvent;

#define PICTURE_EVENTS(X)      \
    X(chart, ChartEvent)       \
    X(image, ImageEvent)       \
    X(map, MapEvent)           \
    X(roofline, RooflineEvent) \
    X(timeline, TimelineEvent) \
    X(access, AccessEvent)
