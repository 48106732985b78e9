/* The part of cuSPARSE that iterative solvers use: a CSR matrix times a vector. */
#include "runtime/libraries/numbers.h"

/* NVIDIA's numbers. */
enum { SPARSE_INVALID_VALUE = 3, SPARSE_EXECUTION_FAILED = 6 };
enum { NOT_TRANSPOSED, TRANSPOSED, CONJUGATED };
enum { INDEX_32_BITS = 2, INDEX_64_BITS = 3 };

typedef struct {
    cudaStream_t stream;
    int pointer_mode; /* 1 if scalars are in device memory */
} SparseHandle;

typedef struct {
    const NumberType *type;
    void *pointer;
    gint64 length;
} Vector;

typedef struct {
    gint64 rows, columns, base;
    Vector offsets, indexes, values;
} Matrix;

static const HandleKind handle_kind = {"cuSPARSE handle", "cusparseCreate", SPARSE_INVALID_VALUE};
static const HandleKind matrix_kind = {"sparse matrix", "cusparseCreateCsr", SPARSE_INVALID_VALUE};
static const HandleKind vector_kind = {"dense vector", "cusparseCreateDnVec", SPARSE_INVALID_VALUE};
static const HandleKind options_kind = {"matrix descriptor", "cusparseCreateMatDescr",
                                        SPARSE_INVALID_VALUE};

/* Declares `call` and `object`. */
#define ENTER_WITH(Type, kind)                          \
    ENTER_ALWAYS();                                     \
    Type *object = handle_find(&call, &(kind), handle); \
    if (object == NULL)                                 \
    return SPARSE_INVALID_VALUE

static LibraryStatus create(Call *call, gsize *handle, const HandleKind *kind, const void *object,
                            gsize bytes)
{
    if (handle == NULL)
        return library_refuse_null(call, SPARSE_INVALID_VALUE, "its answer");
    *handle = handle_add(call, kind, g_memdup2(object, bytes));
    return 0;
}

EXPORTED(cusparseCreate, gsize *handle)
{
    ENTER_ALWAYS();
    return create(&call, handle, &handle_kind, &(SparseHandle){0}, sizeof(SparseHandle));
}

EXPORTED(cusparseCreateMatDescr, gsize *handle)
{
    ENTER_ALWAYS();
    return create(&call, handle, &options_kind, &(int){0}, sizeof(int));
}

static Vector vector_of(Call *call, int type, void *pointer, gint64 length)
{
    if (number_type((cudaDataType)type) == NULL)
        stop_unsupported(call->runtime, call_place(call), "the simulator lacks a type of this %s",
                         call->function);
    return (Vector){number_type((cudaDataType)type), pointer, length};
}

static int index_type(int type)
{
    return type == INDEX_32_BITS ? CUDA_R_32I : type == INDEX_64_BITS ? CUDA_R_64I : CUDA_R_16U;
}

EXPORTED(cusparseCreateCsr, gsize *handle, gint64 rows, gint64 columns, gint64 nnz, void *offsets,
         void *indexes, void *values, int offset_type, int column_type, int base, int value_type)
{
    ENTER_ALWAYS();
    if (MIN(MIN(rows, columns), nnz) < 0)
        return library_refuse_value(&call, SPARSE_INVALID_VALUE, "a size",
                                    MIN(MIN(rows, columns), nnz), "0 or more");
    Matrix matrix = {rows,
                     columns,
                     base,
                     vector_of(&call, index_type(offset_type), offsets, rows + 1),
                     vector_of(&call, index_type(column_type), indexes, nnz),
                     vector_of(&call, value_type, values, nnz)};
    return create(&call, handle, &matrix_kind, &matrix, sizeof matrix);
}

EXPORTED(cusparseCreateDnVec, gsize *handle, gint64 length, void *values, int type)
{
    ENTER_ALWAYS();
    if (length < 0)
        return library_refuse_value(&call, SPARSE_INVALID_VALUE, "size", length, "0 or more");
    Vector vector = vector_of(&call, type, values, length);
    return create(&call, handle, &vector_kind, &vector, sizeof vector);
}

#define DESTROYER(name, kind, waits)         \
    EXPORTED(name, gsize handle)             \
    {                                        \
        ENTER_WITH(void, kind);              \
        handle_remove(&call, handle, waits); \
        return 0;                            \
    }
#define SETTER(name, Type, kind, Value, statement) \
    EXPORTED(name, gsize handle, Value value)      \
    {                                              \
        ENTER_WITH(Type, kind);                    \
        statement = value;                         \
        return 0;                                  \
    }

DESTROYER(cusparseDestroy, handle_kind, TRUE)
DESTROYER(cusparseDestroySpMat, matrix_kind, FALSE)
DESTROYER(cusparseDestroyDnVec, vector_kind, FALSE)
DESTROYER(cusparseDestroyMatDescr, options_kind, FALSE)
SETTER(cusparseSetStream, SparseHandle, handle_kind, cudaStream_t, object->stream)
SETTER(cusparseSetPointerMode, SparseHandle, handle_kind, int, object->pointer_mode)
SETTER(cusparseDnVecSetValues, Vector, vector_kind, void *, object->pointer)

/* Only routines that we lack read these. */
SETTER(cusparseSetMatType, int, options_kind, int, *object)
SETTER(cusparseSetMatIndexBase, int, options_kind, int, *object)

EXPORTED(cusparseSpMV_bufferSize, gsize handle, ...)
{
    ENTER_WITH(void, handle_kind);
    va_list arguments;
    va_start(arguments, handle);
    for (int i = 0; i < 8; i++)
        va_arg(arguments, gsize);
    *va_arg(arguments, size_t *) = 0;
    va_end(arguments);
    return 0;
}

EXPORTED(cusparseSpMV_preprocess, gsize handle, ...)
{
    ENTER_WITH(void, handle_kind);
    return 0;
}

typedef struct {
    Operation operation;
    int op;
    Matrix matrix;
    Vector x, y;
    Vector factors[2]; /* alpha and beta, if they are on the device */
    Number host_factors[2];
} ProductWork;

static const char *const factor_names[] = {"alpha", "beta"};

static Operand describe(const char *name, const Vector *vector, gboolean reads, gboolean writes)
{
    return (Operand){name,
                     vector->pointer,
                     &vector->type->element,
                     .reads = reads,
                     .writes = writes,
                     .length = vector->length,
                     .overrun = CAUSE_ARRAY_OVERRUN,
                     .details = {{vector->length}},
                     .if_unwritten = writes ? ADVICE_BETA_READS_OUTPUT : ADVICE_NONE};
}

static void *open_input(OperationRun *run, const char *name, const Vector *vector)
{
    Operand operand = describe(name, vector, TRUE, FALSE);
    return operation_open(run, &operand);
}

/* FALSE after reporting that it is not from `least` to `most`. */
static gboolean load_index(const ProductWork *self, const char *name, const Vector *vector,
                           const void *data, gint64 at, gint64 least, gint64 most, gint64 *index)
{
    gint64 base = self->matrix.base;
    *index = (gint64)number_load_part(vector->type->part, data, at) - base;
    if (*index >= least && *index <= most)
        return TRUE;
    const Work *work = &self->operation.work;
    Details details = {{at, *index + base, least + base, most + base}, {work->name, name}};
    send_finding(work->runtime, work->name, finding_with(CAUSE_SPARSE_INDEX, work->place, details));
    return FALSE;
}

static void add_products(const ProductWork *self, OperationRun *run, const void *x, Number *sums)
{
    const Matrix *a = &self->matrix;
    const void *offsets = open_input(run, "csrRowOffsets", &a->offsets);
    const void *indexes = open_input(run, "csrColInd", &a->indexes);
    const void *values = open_input(run, "csrValues", &a->values);
    gint64 at, end, column, nnz = a->values.length;
    if (offsets == NULL || indexes == NULL || values == NULL ||
        !load_index(self, "csrRowOffsets", &a->offsets, offsets, 0, 0, nnz, &at))
        return;
    for (gint64 row = 0; row < a->rows; row++) {
        if (!load_index(self, "csrRowOffsets", &a->offsets, offsets, row + 1, at, nnz, &end))
            return;
        for (; at < end; at++) {
            if (!load_index(self, "csrColInd", &a->indexes, indexes, at, 0, a->columns - 1,
                            &column))
                return;
            Number value = number_load(a->values.type, values, at);
            sums[self->op == NOT_TRANSPOSED ? row : column] += number_multiply(
                self->op == CONJUGATED ? conj(value) : value,
                number_load(self->x.type, x, self->op == NOT_TRANSPOSED ? column : row));
        }
    }
}

static void run_product(const Operation *operation, OperationRun *run)
{
    const ProductWork *self = (const ProductWork *)operation;
    Number factors[] = {self->host_factors[0], self->host_factors[1]};
    for (int i = 0; i < 2 && self->factors[i].pointer != NULL; i++) {
        const void *factor = open_input(run, factor_names[i], &self->factors[i]);
        factors[i] = factor != NULL ? number_load(self->factors[i].type, factor, 0) : 0;
    }
    Operand input = describe("vecX", &self->x, TRUE, FALSE);
    Operand output = describe("vecY", &self->y, factors[1] != 0, TRUE);
    void *x = operation_open(run, &input), *y = operation_open(run, &output);
    if (x == NULL || y == NULL)
        return;
    operation_check_overlap(run, &output, &input, CAUSE_OUTPUT_OVERLAPS_INPUT);
    g_autofree Number *sums = g_new0(Number, self->y.length + 1);
    add_products(self, run, x, sums);
    for (gint64 i = 0; i < self->y.length; i++) {
        Number old = output.reads ? number_load(self->y.type, y, i) : 0;
        number_store(self->y.type, y, i,
                     number_multiply(factors[0], sums[i]) + number_multiply(factors[1], old));
    }
}

static void declare_arrays(ProductWork *self)
{
    const Vector *inputs[] = {&self->matrix.offsets,
                              &self->matrix.indexes,
                              &self->matrix.values,
                              &self->x,
                              &self->factors[0],
                              &self->factors[1],
                              &self->y};
    for (gsize i = 0; i < G_N_ELEMENTS(inputs); i++) {
        Operand operand = describe(NULL, inputs[i], TRUE, inputs[i] == &self->y);
        operation_declare(&self->operation, &operand);
    }
}

EXPORTED(cusparseSpMV, gsize handle, int op, void *alpha, gsize matrix_handle, gsize x_handle,
         void *beta, gsize y_handle, int compute_type, ...)
{
    ENTER_WITH(SparseHandle, handle_kind);
    const Matrix *matrix = handle_find(&call, &matrix_kind, matrix_handle);
    const Vector *x = handle_find(&call, &vector_kind, x_handle);
    const Vector *y = handle_find(&call, &vector_kind, y_handle);
    if (matrix == NULL || x == NULL || y == NULL)
        return SPARSE_INVALID_VALUE;
    if (alpha == NULL || beta == NULL)
        return library_refuse_null(&call, SPARSE_INVALID_VALUE, factor_names[alpha != NULL]);
    gint64 rows = op == NOT_TRANSPOSED ? matrix->rows : matrix->columns;
    gint64 columns = op == NOT_TRANSPOSED ? matrix->columns : matrix->rows;
    if (x->length != columns || y->length != rows)
        return library_refuse_with(&call, SPARSE_INVALID_VALUE,
                                   call_finding(&call, CAUSE_VECTORS_DISAGREE,
                                                (Details){{rows, columns, x->length, y->length}}));
    Stream *stream = library_stream(&call, object->stream);
    if (stream == NULL)
        return SPARSE_EXECUTION_FAILED;
    ProductWork *self = operation_new(&call, stream, sizeof *self, run_product);
    self->op = op;
    self->matrix = *matrix;
    self->x = *x;
    self->y = *y;
    for (int i = 0; i < 2; i++) {
        Vector *factor = &self->factors[i];
        *factor = vector_of(&call, compute_type, i == 0 ? alpha : beta, 1);
        if (object->pointer_mode != 0)
            continue;
        library_use_on_host(&call, factor_names[i], factor->pointer, factor->type->element.size,
                            FALSE, ADVICE_NONE);
        self->host_factors[i] = number_load(factor->type, g_steal_pointer(&factor->pointer), 0);
    }
    self->operation.flops = 2 * (double)matrix->values.length;
    declare_arrays(self);
    g_autofree char *summary =
        g_strdup_printf("%s: %" G_GINT64_FORMAT " entries",
                        library_name_array(call.runtime, y->pointer), matrix->values.length);
    operation_queue(&call, &self->operation, summary);
    return 0;
}
