/* The pseudorandom generators of cuRAND's host API, with its numbers in its order.
 *
 * A GPU runs many copies of a generator side by side. Each of these lanes starts far along the one
 * sequence. The lanes take turns, and a position counts the turns. A turn gives one number, or a
 * pair of normal numbers. Philox differs: its position counts numbers, and a turn gives four. */
#pragma once

#include <glib.h>

typedef enum { ENGINE_XORWOW, ENGINE_MRG32K3A, ENGINE_PHILOX } EngineKind;

typedef enum { DRAW_BITS, DRAW_UNIFORM, DRAW_NORMAL, DRAW_LOG_NORMAL, DRAW_POISSON } Distribution;

typedef struct {
    Distribution distribution;
    gboolean is_wide; /* doubles, or 64 bits */
    gsize count;
    double mean, deviation;
    gboolean is_on_host; /* so it uses the host's maths library, and not a GPU's */
} Draw;

/* Counted by reference. */
typedef struct Engine Engine;

/* With `is_legacy`, it has the order of CURAND_ORDERING_PSEUDO_LEGACY. */
Engine *engine_new(EngineKind kind, gboolean is_legacy, guint64 seed, guint64 position);
Engine *engine_ref(Engine *engine);
void engine_unref(Engine *engine);

/* How far the draw moves the position. */
guint64 engine_distance(EngineKind kind, const Draw *draw);

/* It has no Poisson distribution and no 64-bit integers. */
void engine_draw(Engine *engine, guint64 position, const Draw *draw, void *out);
