#include <string.h>

#include "runtime/core/capture.h"
#include "runtime/libraries/blas.h"

typedef struct {
    Operation operation;
    BlasCall call;
} BlasWork;

static Operand describe_vector(const BlasArray *array, Operand operand)
{
    gboolean is_dense = ABS(array->step) == 1;
    operand.length = is_dense ? array->columns : 1;
    operand.n_axes = !is_dense;
    operand.axes[0].count = array->columns;
    operand.axes[0].step = ABS(array->step);
    operand.overrun = array->step_name != NULL ? CAUSE_VECTOR_OVERRUN : CAUSE_ARRAY_OVERRUN;
    operand.details.numbers[0] = array->columns;
    return operand;
}

static Operand describe_matrix(const BlasArray *array, Operand operand)
{
    operand.length = array->rows;
    operand.n_axes = 1;
    operand.axes[0].count = array->columns;
    operand.axes[0].step = array->step - array->is_band_stored;
    operand.part = array->part;
    operand.above = array->above;
    operand.below = array->below;
    operand.origin = array->is_band_stored ? MAX(array->above, 0) : 0;
    operand.overrun = array->step_name != NULL ? CAUSE_MATRIX_OVERRUN : CAUSE_ARRAY_OVERRUN;
    operand.details.numbers[0] =
        array->step_name != NULL ? array->rows : (gint64)operand_extent(&operand);
    operand.details.numbers[1] = array->columns;
    if (array->step > array->rows && !array->is_band_stored)
        operand.if_overrun = ADVICE_LEADING_DIMENSION;
    return operand;
}

static gboolean is_read(Role role, Number alpha, Number beta)
{
    if (role == ROLE_TIMES_ALPHA || role == ROLE_SCALED)
        return alpha != 0;
    if (role == ROLE_TIMES_BETA || role == ROLE_ADDED_TO)
        return beta != 0;
    return role != ROLE_WRITTEN;
}

/* The array of the batch's item `index`, unless a table has to be read for that. */
static Operand describe(const BlasCall *call, Slot slot, gint64 index)
{
    const BlasArray *array = &call->arrays[slot];
    guint64 offset = (guint64)index * (guint64)array->stride * array->type->element.size;
    Operand operand = {array->name,
                       GSIZE_TO_POINTER(GPOINTER_TO_SIZE(array->pointer) + offset),
                       &array->type->element,
                       .writes = role_writes(array->role),
                       .is_only_copied = array->role == ROLE_COPIED,
                       .details = {{0, 0, array->step, index}, {NULL, NULL, array->step_name}},
                       .if_on_host = slot >= SLOT_ALPHA ? ADVICE_SCALAR_ON_DEVICE : ADVICE_NONE,
                       .if_unwritten =
                           array->role == ROLE_ADDED_TO ? ADVICE_BETA_READS_OUTPUT : ADVICE_NONE};
    operand = array->is_vector ? describe_vector(array, operand) : describe_matrix(array, operand);
    if (index > 0 && array->stride != 0)
        operand.if_overrun = ADVICE_BATCH_STRIDE;
    return operand;
}

/* Gives the pointers of all items. */
static void *const *open_table(OperationRun *run, const BlasCall *call, Slot slot)
{
    static const CType pointer = {CTYPE_POINTER, "void *", sizeof(void *)};
    const BlasArray *array = &call->arrays[slot];
    return operation_open(run, &(Operand){array->name, array->pointer, &pointer, .reads = TRUE,
                                          .length = call->batch, .overrun = CAUSE_ARRAY_OVERRUN,
                                          .details = {{call->batch}},
                                          .if_on_host = ADVICE_TABLE_ON_DEVICE});
}

typedef struct {
    BlasItem item;
    void **tables[SLOT_COUNT]; /* copies */
    double scalars[SLOT_COUNT][5];
} Batch;

static gboolean open_array(Batch *batch, Slot slot, gint64 index)
{
    BlasItem *item = &batch->item;
    const BlasCall *call = item->call;
    const BlasArray *array = &call->arrays[slot];
    gboolean reads = is_read(array->role, item->alpha, item->beta);
    item->data[slot] = NULL;
    if (array->name == NULL || (!reads && !role_writes(array->role)))
        return TRUE;
    if (array->is_table && batch->tables[slot] == NULL) {
        void *const *table = open_table(item->run, call, slot);
        if (table == NULL)
            return FALSE;
        batch->tables[slot] = g_memdup2(table, (gsize)call->batch * sizeof *table);
    }
    Operand *operand = &item->operands[slot], previous = *operand;
    *operand = describe(call, slot, index);
    operand->reads = reads;
    if (array->is_table) {
        operand->pointer = batch->tables[slot][index];
        operand->if_on_host = ADVICE_TABLE_ON_DEVICE;
    }
    /* The host waits for a call that uses more of its memory than a scalar. */
    item->data[slot] = !array->is_on_host ? operation_open(item->run, operand)
                       : operand->writes || slot < SLOT_ALPHA
                           ? array->pointer
                           : memcpy(batch->scalars[slot], array->copy, sizeof array->copy);
    if (item->data[slot] != NULL && index > 0 && operand->writes)
        operation_check_overlap(item->run, operand, &previous, CAUSE_OUTPUTS_OVERLAP);
    return item->data[slot] != NULL;
}

static void check_overlaps(const BlasItem *item)
{
    const BlasArray *arrays = item->call->arrays;
    for (Slot output = 0; output < SLOT_ALPHA; output++) {
        for (Slot input = 0; input < SLOT_ALPHA; input++) {
            const Operand *written = &item->operands[output], *read = &item->operands[input];
            gboolean is_in_place = arrays[input].may_be_output &&
                                   read->pointer == written->pointer &&
                                   arrays[input].step == arrays[output].step;
            if (input != output && item->data[output] != NULL && item->data[input] != NULL &&
                written->writes && read->reads && !is_in_place && !arrays[output].is_on_host)
                operation_check_overlap(item->run, written, read, CAUSE_OUTPUT_OVERLAPS_INPUT);
        }
    }
}

static gboolean load_factor(Batch *batch, Slot slot, Number *factor)
{
    BlasItem *item = &batch->item;
    if (!open_array(batch, slot, 0))
        return FALSE;
    if (item->data[slot] != NULL)
        *factor = number_load(item->call->arrays[slot].type, item->data[slot], 0);
    return TRUE;
}

static void run_batch(const Operation *operation, OperationRun *run)
{
    const BlasCall *call = &((const BlasWork *)operation)->call;
    Batch batch = {{call, &operation->work, run, .alpha = 1, .beta = 1}};
    gboolean is_open = load_factor(&batch, SLOT_ALPHA, &batch.item.alpha) &&
                       load_factor(&batch, SLOT_BETA, &batch.item.beta);
    for (gint64 index = 0; is_open && index < call->batch; index++) {
        for (Slot slot = 0; is_open && slot < SLOT_COUNT; slot++)
            is_open = open_array(&batch, slot, index);
        if (!is_open)
            break;
        check_overlaps(&batch.item);
        if (!operation_is_repeat(run))
            call->routine->compute(&batch.item);
        operation_close_all(run);
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        g_free(batch.tables[slot]);
}

/* The slot of the call's main result; SLOT_COUNT if it has nothing to write. */
static Slot find_output(const BlasCall *blas)
{
    for (Slot slot = 0; blas->batch > 0 && slot < SLOT_COUNT; slot++) {
        const BlasArray *array = &blas->arrays[slot];
        if (array->name != NULL && role_writes(array->role))
            return array->rows > 0 && array->columns > 0 ? slot : SLOT_COUNT;
    }
    return SLOT_COUNT;
}

static char *summarise(Runtime *runtime, const BlasCall *blas, const BlasArray *output)
{
    GString *text = g_string_new(library_name_array(runtime, output->pointer));
    const char *separator = ":";
    const BlasParameter *parameter;
    for (const char *next = blas->routine->parameters; (parameter = blas_next_parameter(&next));) {
        if (parameter->kind != KIND_SIZE && parameter->kind != KIND_BATCH)
            continue;
        g_string_append_printf(text, "%s %s = %" G_GINT64_FORMAT, separator, parameter->name,
                               blas_value(blas, parameter));
        separator = ",";
    }
    return g_string_free(text, FALSE);
}

static ArithmeticUnits choose_units(const BlasCall *blas, const BlasHandle *handle, Slot output)
{
    const NumberType *input = blas->arrays[SLOT_A].type;
    int math = handle->math_mode & ~MATH_KEEPS_PRECISION;
    if (blas->arrays[output].type->part == ELEMENT_DOUBLE)
        return output == SLOT_C ? UNITS_TENSOR_FP64 : UNITS_FP64;
    if (output != SLOT_C)
        return UNITS_FP32;
    return input->part != ELEMENT_FLOAT || math == MATH_TENSOR_OP ? UNITS_TENSOR_FP16
           : math == MATH_TF32 || blas->may_round_inputs          ? UNITS_TENSOR_TF32
                                                                  : UNITS_FP32;
}

/* Gives whether the call has a result on the host. */
static gboolean take_host_scalars(Call *call, BlasCall *blas)
{
    gboolean has_result = FALSE;
    for (BlasArray *array = &blas->arrays[SLOT_ALPHA]; array < &blas->arrays[SLOT_COUNT]; array++) {
        if (array->name == NULL)
            continue;
        gsize bytes = (gsize)array->columns * array->type->element.size;
        gboolean writes = role_writes(array->role);
        const Allocation *allocation =
            allocation_near(call->runtime, GPOINTER_TO_SIZE(array->pointer));
        has_result |= writes;
        if (writes && blas->has_result_anywhere && allocation != NULL &&
            allocation->kind == MEMORY_DEVICE)
            continue;
        library_use_on_host(call, array->name, array->pointer, bytes, writes,
                            ADVICE_SCALAR_ON_HOST);
        if (!writes)
            memcpy(array->copy, array->pointer, bytes);
        array->is_on_host = TRUE;
    }
    return has_result;
}

static void take_host_arrays(Call *call, BlasCall *blas)
{
    for (Slot slot = SLOT_A; slot <= SLOT_C; slot++) {
        BlasArray *array = &blas->arrays[slot];
        Operand operand = describe(blas, slot, 0);
        array->is_on_host = !is_cuda_address(call->runtime, GPOINTER_TO_SIZE(array->pointer));
        double bytes = operand_extent(&operand) * (double)operand.element->size;
        if (array->is_on_host && array->pointer != NULL)
            library_use_on_host(call, array->name, array->pointer, (gsize)MIN(bytes, 0x1p62),
                                operand.writes, ADVICE_NONE);
    }
}

/* Once the host's scalars have been taken. NULL if the call is not refused. */
static const char *find_null_array(const BlasCall *blas)
{
    const BlasArray *alpha = &blas->arrays[SLOT_ALPHA];
    gboolean has_product =
        blas->k > 0 && alpha->is_on_host && number_load(alpha->type, alpha->copy, 0) != 0;
    for (Slot slot = has_product ? SLOT_A : SLOT_C; blas->checks_null && slot <= SLOT_C; slot++)
        if (blas->arrays[slot].pointer == NULL)
            return blas->arrays[slot].name;
    return NULL;
}

static void declare(BlasWork *self)
{
    const BlasCall *blas = &self->call;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const BlasArray *array = &blas->arrays[slot];
        self->operation.work.may_use_any |= array->is_table;
        if (array->name == NULL || array->is_table || array->is_on_host)
            continue;
        Operand operand = describe(blas, slot, 0);
        if (array->stride > 0 && operand.part == PART_ALL) {
            operand.axes[operand.n_axes].count = blas->batch;
            operand.axes[operand.n_axes++].step = array->stride;
        }
        operation_declare(&self->operation, &operand);
    }
}

LibraryStatus blas_queue(Call *call, const BlasHandle *handle, const BlasCall *given)
{
    BlasCall blas = *given;
    Slot output = find_output(&blas);
    if (blas.info != NULL)
        *blas.info = 0;
    if (output == SLOT_COUNT)
        return 0;
    for (Slot slot = SLOT_ALPHA; slot < SLOT_COUNT; slot++)
        if (blas.arrays[slot].name != NULL && blas.arrays[slot].pointer == NULL)
            return library_refuse_null(call, BLAS_INVALID_VALUE, blas.arrays[slot].name);
    Stream *stream = library_stream(call, handle->stream);
    if (stream == NULL)
        return BLAS_EXECUTION_FAILED;
    gboolean must_wait = handle->pointer_mode == 0 && take_host_scalars(call, &blas);
    if (find_null_array(&blas) != NULL)
        return library_refuse_null(call, BLAS_INVALID_VALUE, find_null_array(&blas));
    if (handle->takes_host_arrays)
        take_host_arrays(call, &blas);
    must_wait |= handle->takes_host_arrays;
    if (must_wait && capture_forbid(call, stream) != CALL_SUCCESS)
        return BLAS_INTERNAL_ERROR;
    BlasWork *self = operation_new(call, stream, sizeof *self, run_batch);
    self->call = blas;
    self->operation.flops =
        blas.multiply_adds * (double)blas.batch * (blas.arrays[output].type->is_complex ? 8 : 2);
    self->operation.units = choose_units(&blas, handle, output);
    self->operation.arguments = &self->call;
    self->operation.argument_bytes = must_wait ? 0 : sizeof self->call;
    declare(self);
    g_autofree char *summary = summarise(call->runtime, &blas, &blas.arrays[output]);
    guint64 serial = operation_queue(call, &self->operation, summary);
    return must_wait && queue_wait(call->runtime, serial) != CALL_SUCCESS ? BLAS_EXECUTION_FAILED
                                                                          : 0;
}
