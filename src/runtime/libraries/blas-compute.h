/* Each of these computes one item of a batch, whose arrays are open. */
#pragma once

#include "runtime/libraries/blas.h"

typedef void BlasComputation(BlasItem *item);

/* blas-compute.c, with the host's BLAS. The first passes the call's own parameters on. */
BlasComputation compute_blas, compute_trmm;

/* blas-loops.c: what a BLAS lacks, and the sums, which a GPU adds more exactly than a BLAS. */
BlasComputation compute_amax, compute_amin, compute_asum, compute_nrm2, compute_dotu, compute_dotc,
    compute_scal, compute_copy, compute_rot, compute_geam, compute_dgmm;

/* blas-factors.c: the LU factors of small matrices. */
BlasComputation compute_getrf, compute_getri, compute_getrs;

/* Multiplies the elements of the array; with 0, it does not read them. */
void blas_scale(BlasItem *item, Slot slot, Number factor);

static inline Number matrix_load(const BlasItem *item, Slot slot, gint64 row, gint64 column)
{
    const BlasArray *array = &item->call->arrays[slot];
    return number_load(array->type, item->data[slot], row + column * array->step);
}

static inline void matrix_store(BlasItem *item, Slot slot, gint64 row, gint64 column, Number value)
{
    const BlasArray *array = &item->call->arrays[slot];
    number_store(array->type, item->data[slot], row + column * array->step, value);
}

/* With a negative increment, the vector runs backwards from its last element. */
static inline gint64 vector_index(const BlasItem *item, Slot slot, gint64 i)
{
    const BlasArray *array = &item->call->arrays[slot];
    return (array->step < 0 ? i + 1 - array->columns : i) * array->step;
}

static inline Number vector_load(const BlasItem *item, Slot slot, gint64 i)
{
    return number_load(item->call->arrays[slot].type, item->data[slot],
                       vector_index(item, slot, i));
}

static inline void vector_store(BlasItem *item, Slot slot, gint64 i, Number value)
{
    number_store(item->call->arrays[slot].type, item->data[slot], vector_index(item, slot, i),
                 value);
}
