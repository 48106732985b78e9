/* Calls the host's BLAS through its Fortran interface, which every BLAS has. That takes the same
 * parameters as cuBLAS in the same order, each by its address. */
#include "runtime/libraries/blas-compute.h"

static const SystemLibrary host_blas = {
    {"libopenblas.so.0", "libflexiblas.so.3", "libblas.so.3"},
    "a BLAS library, and none is installed. On Debian and Ubuntu, install the package "
    "libopenblas0-serial"};

/* The length of each letter follows the parameters. A routine ignores any further arguments. */
enum { MOST_ARGUMENTS = 16 };
typedef void FortranRoutine(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                            void *, void *, void *, void *, void *, void *, void *);

/* A double holds any sum of products of 8-bit integers exactly. */
static const NumberType *choose_type(const BlasItem *item)
{
    gboolean is_double = FALSE, is_complex = FALSE;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const NumberType *type = item->call->arrays[slot].type;
        if (item->data[slot] == NULL)
            continue;
        is_double |= type->part == ELEMENT_DOUBLE || type->part == ELEMENT_INT;
        is_complex |= type->is_complex;
    }
    return number_type_like(number_type(is_double ? CUDA_R_64F : CUDA_R_32F), is_complex);
}

static void call_fortran(const BlasItem *item, const NumberType *type, void *const *data)
{
    const BlasCall *call = item->call;
    void *a[MOST_ARGUMENTS];
    int numbers[MOST_ARGUMENTS], count = 0;
    const BlasParameter *parameter;
    for (const char *next = call->routine->parameters; (parameter = blas_next_parameter(&next));) {
        ParameterKind kind = parameter->kind;
        gboolean is_array = kind == KIND_ARRAY || kind == KIND_TABLE;
        if (kind == KIND_CHOICE) {
            a[count++] = (char *)&parameter->letters[blas_value(call, parameter)];
        } else if (is_array && data[parameter->place] != NULL) {
            a[count++] = data[parameter->place];
        } else if (kind == KIND_SIZE || (kind == KIND_STEP && data[parameter->place] != NULL)) {
            gint64 value = kind == KIND_SIZE ? blas_value(call, parameter)
                                             : call->arrays[parameter->place].step;
            numbers[count] = (int)CLAMP(value, -G_MAXINT, G_MAXINT);
            a[count] = &numbers[count];
            count++;
        }
    }
    while (count < MOST_ARGUMENTS)
        a[count++] = GSIZE_TO_POINTER(1);
    g_autofree char *symbol =
        g_strdup_printf("%c%s_", "sdcz"[(type->part == ELEMENT_DOUBLE) + 2 * type->is_complex],
                        call -> routine -> stem);
    FortranRoutine *routine = system_library_find(item->work->runtime, &host_blas, symbol,
                                                  item->work->name, item->work->place);
    routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13],
            a[14], a[15]);
}

/* If alpha is 0 or an input is empty, the outputs are only scaled. Gives whether that is so. */
static gboolean scale_outputs_only(BlasItem *item)
{
    const BlasArray *arrays = item->call->arrays;
    gboolean has_no_product = FALSE;
    for (Slot slot = 0; slot < SLOT_ALPHA; slot++)
        has_no_product |=
            arrays[slot].name != NULL && arrays[slot].role == ROLE_TIMES_ALPHA &&
            (item->data[slot] == NULL || arrays[slot].rows * arrays[slot].columns == 0);
    for (Slot slot = 0; has_no_product && slot < SLOT_ALPHA; slot++) {
        Role role = arrays[slot].role;
        if (item->data[slot] != NULL && role_writes(role) && role != ROLE_UPDATED)
            blas_scale(item, slot, role == ROLE_ADDED_TO ? item->beta : 0);
    }
    return has_no_product;
}

/* An array of another type is converted, and back again. A real scalar that becomes complex still
 * serves a routine that expects a real one. */
void compute_blas(BlasItem *item)
{
    if (scale_outputs_only(item))
        return;
    const NumberType *type = choose_type(item);
    const BlasArray *arrays = item->call->arrays;
    void *data[SLOT_COUNT];
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const Operand *operand = &item->operands[slot];
        data[slot] = item->data[slot];
        if (data[slot] == NULL || arrays[slot].type == type)
            continue;
        data[slot] = g_malloc0_n((gsize)operand_extent(operand) + 1, type->element.size);
        if (operand->reads)
            numbers_convert(operand, type, data[slot], arrays[slot].type, item->data[slot]);
    }
    call_fortran(item, type, data);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (data[slot] == item->data[slot])
            continue;
        if (item->operands[slot].writes)
            numbers_convert(&item->operands[slot], arrays[slot].type, item->data[slot], type,
                            data[slot]);
        g_free(data[slot]);
    }
}

/* The BLAS's routine works in place, on B. */
void compute_trmm(BlasItem *item)
{
    if (scale_outputs_only(item))
        return;
    BlasCall call = *item->call;
    for (gint64 column = 0; column < call.n; column++)
        for (gint64 row = 0; row < call.m; row++)
            matrix_store(item, SLOT_C, row, column, matrix_load(item, SLOT_B, row, column));
    BlasItem in_place = *item;
    in_place.call = &call;
    call.arrays[SLOT_B].step = call.arrays[SLOT_C].step;
    in_place.data[SLOT_B] = g_steal_pointer(&in_place.data[SLOT_C]);
    call_fortran(&in_place, choose_type(item), in_place.data);
}
