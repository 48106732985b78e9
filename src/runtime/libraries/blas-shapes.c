/* An array that a function here does not mention is one element, which is read. */
#include "runtime/libraries/blas-shapes.h"

static BlasArray *vector(BlasCall *call, Slot slot, Role role, gint64 length)
{
    BlasArray *array = &call->arrays[slot];
    array->role = role;
    array->columns = length;
    call->multiply_adds = MAX(call->multiply_adds, (double)length);
    return array;
}

/* `rows` and `columns` are those after the transpose. */
static BlasArray *matrix(BlasCall *call, Slot slot, Role role, gint64 rows, gint64 columns,
                         gint64 op)
{
    BlasArray *array = &call->arrays[slot];
    array->role = role;
    array->is_vector = FALSE;
    array->rows = op == OP_N ? rows : columns;
    array->columns = op == OP_N ? columns : rows;
    call->multiply_adds = MAX(call->multiply_adds, (double)rows * (double)columns);
    return array;
}

/* The triangle that `uplo` names, as far as that many diagonals. It is packed if it has no leading
 * dimension. A unit diagonal is not read. */
static BlasArray *triangle(BlasCall *call, Slot slot, Role role, gint64 n, gint64 diagonals)
{
    BlasArray *array = matrix(call, slot, role, n, n, OP_N);
    gint64 other = call->diag != 0 ? -1 : 0;
    array->part = array->step_name != NULL ? PART_BAND : PART_PACKED;
    array->above = call->uplo == FILL_UPPER ? diagonals : other;
    array->below = call->uplo == FILL_UPPER ? other : diagonals;
    return array;
}

static void make_real(BlasCall *call, Slot slot)
{
    call->arrays[slot].type = number_type_like(call->arrays[slot].type, FALSE);
}

static void multiply(BlasCall *call, gint64 m, gint64 n, double k)
{
    call->multiply_adds = (double)m * (double)n * k;
}

/* Level 1, in which a negative length is an empty vector. */

static void pair(BlasCall *call, Role x_role, Role y_role)
{
    call->n = MAX(call->n, 0);
    vector(call, SLOT_X, x_role, call->n)->may_be_output = TRUE;
    vector(call, SLOT_Y, y_role, call->n)->may_be_output = TRUE;
}

static void single(BlasCall *call, Role role)
{
    call->n = call->arrays[SLOT_X].step > 0 ? MAX(call->n, 0) : 0;
    vector(call, SLOT_X, role, call->n);
    call->arrays[SLOT_RESULT].role = ROLE_WRITTEN;
}

void shape_index(BlasCall *call)
{
    single(call, ROLE_READ);
    call->arrays[SLOT_RESULT].type = number_type(call->routine->is_wide ? CUDA_R_64I : CUDA_R_32I);
}

void shape_norm(BlasCall *call)
{
    single(call, ROLE_READ);
    make_real(call, SLOT_RESULT);
}

void shape_dot(BlasCall *call)
{
    pair(call, ROLE_READ, ROLE_READ);
    call->arrays[SLOT_RESULT].role = ROLE_WRITTEN;
    call->has_result_anywhere = TRUE;
}

void shape_axpy(BlasCall *call)
{
    pair(call, ROLE_TIMES_ALPHA, ROLE_UPDATED);
}

void shape_scal(BlasCall *call)
{
    single(call, ROLE_UPDATED);
}

void shape_scal_by_real(BlasCall *call)
{
    shape_scal(call);
    make_real(call, SLOT_ALPHA);
}

void shape_copy(BlasCall *call)
{
    pair(call, ROLE_COPIED, ROLE_WRITTEN);
}

void shape_swap(BlasCall *call)
{
    pair(call, ROLE_UPDATED, ROLE_UPDATED);
}

void shape_rot(BlasCall *call)
{
    shape_swap(call);
    make_real(call, SLOT_COSINE);
}

void shape_rot_by_real(BlasCall *call)
{
    shape_rot(call);
    make_real(call, SLOT_SINE);
}

void shape_rotg(BlasCall *call)
{
    call->arrays[SLOT_FIRST].role = call->arrays[SLOT_SECOND].role = ROLE_UPDATED;
    call->arrays[SLOT_COSINE].role = call->arrays[SLOT_SINE].role = ROLE_WRITTEN;
    make_real(call, SLOT_COSINE);
}

/* The first element of `param` says which of the others count, so they may be unwritten. */
void shape_rotm(BlasCall *call)
{
    shape_swap(call);
    vector(call, SLOT_RESULT, ROLE_COPIED, 5);
}

void shape_rotmg(BlasCall *call)
{
    for (Slot slot = SLOT_FIRST; slot <= SLOT_COSINE; slot++)
        call->arrays[slot].role = ROLE_UPDATED;
    vector(call, SLOT_RESULT, ROLE_WRITTEN, 5);
}

/* Level 2. */

static void multiply_vector(BlasCall *call, gint64 rows, gint64 columns)
{
    gboolean is_empty = rows == 0 || columns == 0;
    vector(call, SLOT_X, ROLE_TIMES_ALPHA, call->transa == OP_N ? columns : rows);
    vector(call, SLOT_Y, ROLE_ADDED_TO, is_empty ? 0 : call->transa == OP_N ? rows : columns);
    call->needs_increments = TRUE;
}

void shape_gemv(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_TIMES_ALPHA, call->m, call->n, OP_N);
    multiply_vector(call, call->m, call->n);
    call->checks_only_lda = TRUE;
}

void shape_gbmv(BlasCall *call)
{
    shape_gemv(call);
    call->checks_only_lda = FALSE;
    BlasArray *a = &call->arrays[SLOT_A];
    a->part = PART_BAND;
    a->above = call->ku;
    a->below = call->kl;
    a->is_band_stored = TRUE;
    multiply(call, call->n, 1, (double)call->kl + (double)call->ku + 1);
}

void shape_symv(BlasCall *call)
{
    triangle(call, SLOT_A, ROLE_TIMES_ALPHA, call->n, call->n);
    multiply_vector(call, call->n, call->n);
}

void shape_sbmv(BlasCall *call)
{
    triangle(call, SLOT_A, ROLE_TIMES_ALPHA, call->n, call->k)->is_band_stored = TRUE;
    multiply_vector(call, call->n, call->n);
    multiply(call, call->n, 1, 2 * (double)call->k + 1);
}

void shape_trmv(BlasCall *call)
{
    triangle(call, SLOT_A, ROLE_READ, call->n, call->n);
    vector(call, SLOT_X, ROLE_UPDATED, call->n);
    call->needs_increments = TRUE;
}

void shape_tbmv(BlasCall *call)
{
    shape_trmv(call);
    triangle(call, SLOT_A, ROLE_READ, call->n, call->k)->is_band_stored = TRUE;
    multiply(call, call->n, 1, (double)call->k + 1);
}

void shape_ger(BlasCall *call)
{
    vector(call, SLOT_X, ROLE_TIMES_ALPHA, call->m);
    vector(call, SLOT_Y, ROLE_TIMES_ALPHA, call->n);
    matrix(call, SLOT_A, ROLE_UPDATED, call->m, call->n, OP_N);
    call->needs_increments = TRUE;
}

void shape_syr(BlasCall *call)
{
    vector(call, SLOT_X, ROLE_TIMES_ALPHA, call->n);
    vector(call, SLOT_Y, ROLE_TIMES_ALPHA, call->n);
    triangle(call, SLOT_A, ROLE_UPDATED, call->n, call->n);
    call->needs_increments = TRUE;
}

void shape_her(BlasCall *call)
{
    shape_syr(call);
    make_real(call, SLOT_ALPHA);
}

/* Level 3. */

void shape_gemm(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_TIMES_ALPHA, call->m, call->k, call->transa);
    matrix(call, SLOT_B, ROLE_TIMES_ALPHA, call->k, call->n, call->transb);
    matrix(call, SLOT_C, ROLE_ADDED_TO, call->m, call->n, OP_N);
    multiply(call, call->m, call->n, (double)call->k);
    call->checks_null = TRUE;
}

static gint64 side_length(const BlasCall *call)
{
    return call->side == SIDE_LEFT ? call->m : call->n;
}

void shape_symm(BlasCall *call)
{
    triangle(call, SLOT_A, ROLE_TIMES_ALPHA, side_length(call), side_length(call));
    matrix(call, SLOT_B, ROLE_TIMES_ALPHA, call->m, call->n, OP_N);
    matrix(call, SLOT_C, ROLE_ADDED_TO, call->m, call->n, OP_N);
    multiply(call, call->m, call->n, (double)side_length(call));
}

/* These have one kind of transpose, for which cuBLAS takes either constant. */
void shape_syrk(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_TIMES_ALPHA, call->n, call->k, call->transa);
    matrix(call, SLOT_B, ROLE_TIMES_ALPHA, call->n, call->k, call->transa);
    triangle(call, SLOT_C, ROLE_ADDED_TO, call->n, call->n);
    multiply(call, call->n, call->n, (double)call->k / (call->arrays[SLOT_B].name != NULL ? 1 : 2));
    if (call->transa == OP_C)
        call->transa = OP_T;
}

void shape_her2k(BlasCall *call)
{
    shape_syrk(call);
    make_real(call, SLOT_BETA);
    if (call->transa == OP_T)
        call->transa = OP_C;
}

void shape_herk(BlasCall *call)
{
    shape_her2k(call);
    make_real(call, SLOT_ALPHA);
}

void shape_trsm(BlasCall *call)
{
    triangle(call, SLOT_A, ROLE_TIMES_ALPHA, side_length(call), side_length(call));
    matrix(call, SLOT_B, ROLE_SCALED, call->m, call->n, OP_N);
    multiply(call, call->m, call->n, (double)side_length(call) / 2);
}

void shape_trmm(BlasCall *call)
{
    matrix(call, SLOT_C, ROLE_WRITTEN, call->m, call->n, OP_N);
    shape_trsm(call);
    call->arrays[SLOT_B].role = ROLE_TIMES_ALPHA;
    call->arrays[SLOT_B].may_be_output = TRUE;
}

/* NVIDIA's additions. */

void shape_geam(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_TIMES_ALPHA, call->m, call->n, call->transa)->may_be_output =
        call->transa == OP_N;
    matrix(call, SLOT_B, ROLE_TIMES_BETA, call->m, call->n, call->transb)->may_be_output =
        call->transb == OP_N;
    call->checks_in_place = TRUE;
    matrix(call, SLOT_C, ROLE_WRITTEN, call->m, call->n, OP_N);
}

void shape_dgmm(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_READ, call->m, call->n, OP_N)->may_be_output = TRUE;
    vector(call, SLOT_X, ROLE_READ, side_length(call));
    matrix(call, SLOT_C, ROLE_WRITTEN, call->m, call->n, OP_N);
}

/* One array holds the ints of all items. A null pointer leaves it out. */
static void ints_of_batch(BlasCall *call, Slot slot, Role role, gint64 length)
{
    BlasArray *array = vector(call, slot, role, length);
    array->type = number_type(CUDA_R_32I);
    array->stride = length;
    if (array->pointer == NULL)
        array->name = NULL;
}

void shape_getrf(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_UPDATED, call->n, call->n, OP_N);
    ints_of_batch(call, SLOT_X, ROLE_WRITTEN, call->n);
    ints_of_batch(call, SLOT_Y, ROLE_WRITTEN, 1);
    multiply(call, call->n, call->n, (double)call->n / 3);
}

void shape_getri(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_READ, call->n, call->n, OP_N);
    matrix(call, SLOT_C, ROLE_WRITTEN, call->n, call->n, OP_N);
    ints_of_batch(call, SLOT_X, ROLE_READ, call->n);
    ints_of_batch(call, SLOT_Y, ROLE_WRITTEN, 1);
    multiply(call, call->n, call->n, (double)call->n);
}

void shape_getrs(BlasCall *call)
{
    matrix(call, SLOT_A, ROLE_READ, call->n, call->n, OP_N);
    matrix(call, SLOT_B, ROLE_UPDATED, call->n, call->k, OP_N);
    ints_of_batch(call, SLOT_X, ROLE_READ, call->n);
    multiply(call, call->n, call->n, (double)call->k);
    /* `info` is on the host, and tells only of wrong arguments. */
    call->info = call->arrays[SLOT_RESULT].pointer;
    call->arrays[SLOT_RESULT].name = NULL;
}
