/* P A = L U, as LAPACK stores it. A row of the pivots counts from 1. With no array of pivots, no
 * rows are exchanged. */
#include <math.h>

#include "runtime/libraries/blas-compute.h"

static gint64 choose_pivot(const BlasItem *item, gint64 k)
{
    gint64 pivot = k;
    double largest = 0;
    for (gint64 i = k; item->data[SLOT_X] != NULL && i < item->call->n; i++) {
        Number value = matrix_load(item, SLOT_A, i, k);
        double size = fabs(creal(value)) + fabs(cimag(value));
        if (size > largest) {
            largest = size;
            pivot = i;
        }
    }
    return pivot;
}

static void exchange_rows(BlasItem *item, Slot slot, gint64 a, gint64 b)
{
    for (gint64 j = 0; a != b && j < item->call->arrays[slot].columns; j++) {
        Number kept = matrix_load(item, slot, a, j);
        matrix_store(item, slot, a, j, matrix_load(item, slot, b, j));
        matrix_store(item, slot, b, j, kept);
    }
}

/* The first 0 on the diagonal of U, counted from 1; or 0. */
static void store_info(BlasItem *item)
{
    gint64 k = 0;
    while (k < item->call->n && matrix_load(item, SLOT_A, k, k) != 0)
        k++;
    if (item->data[SLOT_Y] != NULL)
        vector_store(item, SLOT_Y, 0, k < item->call->n ? (double)k + 1 : 0);
}

void compute_getrf(BlasItem *item)
{
    gint64 n = item->call->n;
    for (gint64 k = 0; k < n; k++) {
        gint64 pivot = choose_pivot(item, k);
        if (item->data[SLOT_X] != NULL)
            vector_store(item, SLOT_X, k, (double)pivot + 1);
        exchange_rows(item, SLOT_A, k, pivot);
        Number diagonal = matrix_load(item, SLOT_A, k, k);
        for (gint64 i = k + 1; diagonal != 0 && i < n; i++) {
            Number factor = matrix_load(item, SLOT_A, i, k) / diagonal;
            matrix_store(item, SLOT_A, i, k, factor);
            for (gint64 j = k + 1; j < n; j++)
                matrix_store(item, SLOT_A, i, j,
                             matrix_load(item, SLOT_A, i, j) -
                                 factor * matrix_load(item, SLOT_A, k, j));
        }
    }
    store_info(item);
}

static void apply_pivots(BlasItem *item, Slot slot, gboolean backwards)
{
    gint64 n = item->call->n;
    for (gint64 step = 0; item->data[SLOT_X] != NULL && step < n; step++) {
        gint64 k = backwards ? n - 1 - step : step;
        gint64 pivot = (gint64)creal(vector_load(item, SLOT_X, k)) - 1;
        exchange_rows(item, slot, k, CLAMP(pivot, 0, n - 1));
    }
}

static Number load_factor(const BlasItem *item, gint64 i, gint64 j)
{
    gint64 op = item->call->transa;
    Number value = op == OP_N ? matrix_load(item, SLOT_A, i, j) : matrix_load(item, SLOT_A, j, i);
    return op == OP_C ? conj(value) : value;
}

/* Solves with the lower or the upper triangle of the factors, as `trans` leaves them. */
static void substitute(BlasItem *item, Slot slot, gint64 column, gboolean is_lower)
{
    gint64 n = item->call->n;
    gboolean is_unit = is_lower == (item->call->transa == OP_N);
    for (gint64 step = 0; step < n; step++) {
        gint64 i = is_lower ? step : n - 1 - step;
        Number sum = matrix_load(item, slot, i, column);
        for (gint64 j = is_lower ? 0 : i + 1; j < (is_lower ? i : n); j++)
            sum -= load_factor(item, i, j) * matrix_load(item, slot, j, column);
        matrix_store(item, slot, i, column, is_unit ? sum : sum / load_factor(item, i, i));
    }
}

static void solve(BlasItem *item, Slot slot)
{
    if (item->call->transa == OP_N)
        apply_pivots(item, slot, FALSE);
    for (gint64 column = 0; column < item->call->arrays[slot].columns; column++) {
        substitute(item, slot, column, TRUE);
        substitute(item, slot, column, FALSE);
    }
    if (item->call->transa != OP_N)
        apply_pivots(item, slot, TRUE);
}

void compute_getrs(BlasItem *item)
{
    solve(item, SLOT_B);
}

void compute_getri(BlasItem *item)
{
    for (gint64 j = 0; j < item->call->n; j++)
        for (gint64 i = 0; i < item->call->n; i++)
            matrix_store(item, SLOT_C, i, j, i == j);
    solve(item, SLOT_C);
    store_info(item);
}
