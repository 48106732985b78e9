/* These compute in double precision, and round once. */
#include <math.h>
#include <string.h>

#include "runtime/libraries/blas-compute.h"

static double magnitude(Number value)
{
    return fabs(creal(value)) + fabs(cimag(value));
}

/* The result counts from 1, and is 0 for an empty vector. */
static void find_extreme(BlasItem *item, double sign)
{
    gint64 found = 0;
    double best = 0;
    for (gint64 i = 0; i < item->call->n; i++) {
        double value = sign * magnitude(vector_load(item, SLOT_X, i));
        if (i == 0 || value > best) {
            best = value;
            found = i + 1;
        }
    }
    vector_store(item, SLOT_RESULT, 0, (double)found);
}

void compute_amax(BlasItem *item)
{
    find_extreme(item, 1);
}

void compute_amin(BlasItem *item)
{
    find_extreme(item, -1);
}

void compute_asum(BlasItem *item)
{
    double sum = 0;
    for (gint64 i = 0; i < item->call->n; i++)
        sum += magnitude(vector_load(item, SLOT_X, i));
    vector_store(item, SLOT_RESULT, 0, sum);
}

/* The square of a double may need the range of a long double. */
void compute_nrm2(BlasItem *item)
{
    long double sum = 0;
    for (gint64 i = 0; i < item->call->n; i++) {
        Number value = vector_load(item, SLOT_X, i);
        long double real = creal(value), imaginary = cimag(value);
        sum += real * real + imaginary * imaginary;
    }
    vector_store(item, SLOT_RESULT, 0, (double)sqrtl(sum));
}

static void dot(BlasItem *item, gboolean conjugates)
{
    Number sum = 0;
    for (gint64 i = 0; i < item->call->n; i++) {
        Number x = vector_load(item, SLOT_X, i);
        sum += number_multiply(conjugates ? conj(x) : x, vector_load(item, SLOT_Y, i));
    }
    vector_store(item, SLOT_RESULT, 0, sum);
}

void compute_dotu(BlasItem *item)
{
    dot(item, FALSE);
}

void compute_dotc(BlasItem *item)
{
    dot(item, TRUE);
}

void blas_scale(BlasItem *item, Slot slot, Number factor)
{
    const Operand *operand = &item->operands[slot];
    const NumberType *type = item->call->arrays[slot].type;
    void *data = item->data[slot];
    for (gint64 i = 0, n_runs = operand_count_runs(operand); i < n_runs; i++) {
        ElementRun run = operand_run(operand, i);
        for (gint64 at = run.start; at < run.start + run.count; at++)
            number_store(type, data, at,
                         operand->reads ? number_multiply(factor, number_load(type, data, at)) : 0);
    }
}

void compute_scal(BlasItem *item)
{
    blas_scale(item, SLOT_X, item->alpha);
}

void compute_copy(BlasItem *item)
{
    const BlasArray *x = &item->call->arrays[SLOT_X], *y = &item->call->arrays[SLOT_Y];
    gsize size = x->type->element.size;
    gint64 together = x->step == 1 && y->step == 1 ? item->call->n : 1;
    for (gint64 i = 0; i < item->call->n; i += together)
        memmove((char *)item->data[SLOT_Y] + vector_index(item, SLOT_Y, i) * size,
                (char *)item->data[SLOT_X] + vector_index(item, SLOT_X, i) * size, together * size);
    operation_copy_written(item->run, &item->operands[SLOT_Y], &item->operands[SLOT_X],
                           (x->step < 0) != (y->step < 0));
}

void compute_rot(BlasItem *item)
{
    Number c = vector_load(item, SLOT_COSINE, 0), s = vector_load(item, SLOT_SINE, 0);
    for (gint64 i = 0; i < item->call->n; i++) {
        Number x = vector_load(item, SLOT_X, i), y = vector_load(item, SLOT_Y, i);
        vector_store(item, SLOT_X, i, number_multiply(c, x) + number_multiply(s, y));
        vector_store(item, SLOT_Y, i, number_multiply(c, y) - number_multiply(conj(s), x));
    }
}

static Number load_term(const BlasItem *item, Slot slot, gint64 op, gint64 i, gint64 j)
{
    if (item->data[slot] == NULL)
        return 0;
    Number value = op == OP_N ? matrix_load(item, slot, i, j) : matrix_load(item, slot, j, i);
    return op == OP_C ? conj(value) : value;
}

/* A few columns at a time, so that a transposed input stays in the cache. */
void compute_geam(BlasItem *item)
{
    enum { COLUMNS = 8 };
    const BlasCall *call = item->call;
    for (gint64 first = 0; first < call->n; first += COLUMNS)
        for (gint64 i = 0; i < call->m; i++)
            for (gint64 j = first; j < MIN(first + COLUMNS, call->n); j++)
                matrix_store(
                    item, SLOT_C, i, j,
                    number_multiply(item->alpha, load_term(item, SLOT_A, call->transa, i, j)) +
                        number_multiply(item->beta, load_term(item, SLOT_B, call->transb, i, j)));
}

void compute_dgmm(BlasItem *item)
{
    const BlasCall *call = item->call;
    for (gint64 j = 0; j < call->n; j++)
        for (gint64 i = 0; i < call->m; i++)
            matrix_store(
                item, SLOT_C, i, j,
                number_multiply(matrix_load(item, SLOT_A, i, j),
                                vector_load(item, SLOT_X, call->side == SIDE_LEFT ? i : j)));
}
