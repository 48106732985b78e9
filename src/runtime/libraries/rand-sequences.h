/* Three published generators, with the seeds and the subsequences that cuRAND gives them. */
#pragma once

#include <glib.h>

/* Marsaglia's XORWOW. */
typedef struct {
    guint32 v[5], counter;
} Xorwow;

/* L'Ecuyer's MRG32k3a. */
typedef struct {
    guint32 parts[2][3];
} Mrg;

/* These give the first `count` subsequences, each after `steps` numbers. The caller frees them. */
Xorwow *xorwow_start(guint64 seed, guint64 steps, guint count);
Mrg *mrg_start(guint64 seed, guint64 steps, guint count);

guint32 xorwow_next(Xorwow *state);

/* From 1 to 4294967087. */
guint32 mrg_next(Mrg *state);

/* Philox4x32-10, of Salmon and others: the four words at that index of the subsequence. */
void philox_block(guint64 seed, guint64 subsequence, guint64 index, guint32 words[4]);
