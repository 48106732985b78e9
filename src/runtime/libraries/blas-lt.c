/* cublasLtMatmul: D = epilogue(alpha op(A) op(B) + beta C), with its arguments in descriptors.
 * As a BlasCall, D is in SLOT_C, C is in SLOT_Y, and the bias is in SLOT_X. */
#include <math.h>
#include <string.h>

#include "runtime/libraries/blas-compute.h"

/* NVIDIA's numbers for the attributes that we have. */
enum {
    LAYOUT_TYPE,
    LAYOUT_ORDER,
    LAYOUT_ROWS,
    LAYOUT_COLUMNS,
    LAYOUT_LD,
    LAYOUT_BATCH,
    LAYOUT_STRIDE
};
enum {
    MATMUL_COMPUTE_TYPE,
    MATMUL_SCALE_TYPE,
    MATMUL_POINTER_MODE,
    MATMUL_TRANSA,
    MATMUL_TRANSB,
    MATMUL_EPILOGUE = 7,
    MATMUL_BIAS = 8,
    MATMUL_BIAS_STRIDE = 10,
    MATMUL_BIAS_TYPE = 26,
    ATTRIBUTE_COUNT = 64,
};
enum { EPILOGUE_NONE = 1, EPILOGUE_RELU = 2, EPILOGUE_BIAS = 4, EPILOGUE_GELU = 32 };
enum { ORDER_BY_ROWS = 1 };

typedef struct {
    gint64 values[ATTRIBUTE_COUNT];
} Descriptor;

static const HandleKind kinds[] = {
    {"matrix layout", "cublasLtMatrixLayoutCreate", BLAS_INVALID_VALUE},
    {"matmul descriptor", "cublasLtMatmulDescCreate", BLAS_INVALID_VALUE},
    {"matmul preference", "cublasLtMatmulPreferenceCreate", BLAS_INVALID_VALUE},
};
enum { LAYOUT, MATMUL, PREFERENCE };

static LibraryStatus create(const char *function, int kind, gsize *handle, Descriptor descriptor)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    if (handle == NULL)
        return library_refuse_null(&call, BLAS_INVALID_VALUE, "its answer");
    *handle = handle_add(&call, &kinds[kind], g_memdup2(&descriptor, sizeof descriptor));
    return 0;
}

EXPORTED(cublasLtMatrixLayoutCreate, gsize *handle, int type, gint64 rows, gint64 columns,
         gint64 ld)
{
    return create(__func__, LAYOUT, handle, (Descriptor){{type, 0, rows, columns, ld, 1}});
}

EXPORTED(cublasLtMatmulDescCreate, gsize *handle, int compute_type, int scale_type)
{
    return create(
        __func__, MATMUL, handle,
        (Descriptor){{compute_type,
                      scale_type, [MATMUL_EPILOGUE] = EPILOGUE_NONE, [MATMUL_BIAS_TYPE] = -1}});
}

EXPORTED(cublasLtMatmulPreferenceCreate, gsize *handle)
{
    return create(__func__, PREFERENCE, handle, (Descriptor){0});
}

/* NULL after refusing the call. */
static gint64 *find_attribute(Call *call, int kind, gsize handle, guint attribute, size_t bytes)
{
    Descriptor *descriptor = handle_find(call, &kinds[kind], handle);
    if (descriptor == NULL)
        return NULL;
    if (attribute < ATTRIBUTE_COUNT && (bytes == 1 || bytes == 4 || bytes == 8))
        return &descriptor->values[attribute];
    library_refuse(call, BLAS_INVALID_VALUE, "there is no attribute %u of %zu bytes", attribute,
                   bytes);
    return NULL;
}

static ElementType integer_of_size(size_t bytes)
{
    return bytes == 1 ? ELEMENT_SCHAR : bytes == 4 ? ELEMENT_INT : ELEMENT_LLONG;
}

#define DESCRIPTOR_CALLS(name, kind)                                                              \
    EXPORTED(cublasLt##name##Destroy, gsize handle)                                               \
    {                                                                                             \
        ENTER_ALWAYS();                                                                           \
        if (handle != 0 && handle_find(&call, &kinds[kind], handle) == NULL)                      \
            return BLAS_INVALID_VALUE;                                                            \
        if (handle != 0)                                                                          \
            handle_remove(&call, handle, FALSE);                                                  \
        return 0;                                                                                 \
    }                                                                                             \
    EXPORTED(cublasLt##name##SetAttribute, gsize handle, guint attribute, const void *from,       \
             size_t bytes)                                                                        \
    {                                                                                             \
        ENTER_ALWAYS();                                                                           \
        gint64 *value = find_attribute(&call, kind, handle, attribute, bytes);                    \
        if (value != NULL)                                                                        \
            convert_elements(ELEMENT_LLONG, value, integer_of_size(bytes), from, 1);              \
        return value != NULL ? 0 : BLAS_INVALID_VALUE;                                            \
    }                                                                                             \
    EXPORTED(cublasLt##name##GetAttribute, gsize handle, guint attribute, void *to, size_t bytes, \
             size_t *written)                                                                     \
    {                                                                                             \
        ENTER_ALWAYS();                                                                           \
        const gint64 *value = find_attribute(&call, kind, handle, attribute, bytes);              \
        if (value != NULL)                                                                        \
            convert_elements(integer_of_size(bytes), to, ELEMENT_LLONG, value, 1);                \
        if (written != NULL)                                                                      \
            *written = bytes;                                                                     \
        return value != NULL ? 0 : BLAS_INVALID_VALUE;                                            \
    }

DESCRIPTOR_CALLS(MatrixLayout, LAYOUT)
DESCRIPTOR_CALLS(MatmulDesc, MATMUL)
DESCRIPTOR_CALLS(MatmulPreference, PREFERENCE)

/* There is one algorithm, which needs no workspace. All zeros say so. */
EXPORTED(cublasLtMatmulAlgoGetHeuristic, gsize handle, ...)
{
    enum { DESCRIPTORS = 6, RESULT_BYTES = 96 };
    ENTER_ALWAYS();
    va_list arguments;
    va_start(arguments, handle);
    for (int i = 0; i < DESCRIPTORS; i++)
        va_arg(arguments, gsize);
    int wanted = va_arg(arguments, int);
    void *results = va_arg(arguments, void *);
    int *count = va_arg(arguments, int *);
    va_end(arguments);
    if (wanted < 1)
        return library_refuse_value(&call, BLAS_INVALID_VALUE, "requestedAlgoCount", wanted,
                                    "1 or more");
    memset(results, 0, RESULT_BYTES);
    *count = 1;
    return 0;
}

static Number load_ordered(const BlasItem *item, Slot slot, gint64 i, gint64 j)
{
    return item->call->is_output_by_rows ? matrix_load(item, slot, j, i)
                                         : matrix_load(item, slot, i, j);
}

static Number activate(gint64 epilogue, Number value)
{
    double x = creal(value);
    if (epilogue & EPILOGUE_GELU)
        return x / 2 * (1 + tanh(sqrt(2 / G_PI) * (x + 0.044715 * x * x * x)));
    return epilogue & EPILOGUE_RELU ? fmax(x, 0) : value;
}

static void compute_matmul(BlasItem *item)
{
    BlasCall call = *item->call;
    BlasArray *product = &call.arrays[SLOT_C];
    product->type = element_is_narrow(call.arrays[SLOT_ALPHA].type->part)
                        ? number_type(CUDA_R_32F)
                        : call.arrays[SLOT_ALPHA].type;
    product->step = call.m;
    call.arrays[SLOT_BETA].type = product->type;
    BlasItem inner = *item;
    g_autofree void *values = g_malloc0_n((gsize)(call.m * call.n), product->type->element.size);
    inner.call = &call;
    inner.data[SLOT_X] = inner.data[SLOT_Y] = NULL;
    inner.data[SLOT_C] = values;
    inner.data[SLOT_BETA] = &(Number){0};
    inner.operands[SLOT_C] = (Operand){.writes = TRUE, .length = call.m * call.n};
    compute_blas(&inner);
    for (gint64 j = 0; j < call.n; j++) {
        for (gint64 i = 0; i < call.m; i++) {
            Number value = matrix_load(&inner, SLOT_C, i, j);
            if (item->data[SLOT_Y] != NULL)
                value += item->beta * load_ordered(item, SLOT_Y, i, j);
            if (item->data[SLOT_X] != NULL)
                value += vector_load(item, SLOT_X, i);
            matrix_store(item, SLOT_C, call.is_output_by_rows ? j : i,
                         call.is_output_by_rows ? i : j, activate(call.epilogue, value));
        }
    }
}

/* The arrays have their shapes from the layouts. */
static void shape_matmul(BlasCall *call)
{
    call->multiply_adds = (double)call->m * (double)call->n * (double)call->k;
    call->checks_null = TRUE;
}

static const BlasRoutine matmul = {
    "cublasLtMatmul", CUDA_R_32F,
    "gemm",           "transa transb m n k alpha A lda B ldb beta C ldc incy",
    shape_matmul,     compute_matmul};

/* A matrix that is stored by rows is its transpose, stored by columns. */
static BlasArray array_of(const char *name, void *pointer, const gint64 *layout, Role role)
{
    gboolean by_rows = layout[LAYOUT_ORDER] == ORDER_BY_ROWS;
    return (BlasArray){name,
                       pointer,
                       number_type((cudaDataType)layout[LAYOUT_TYPE]),
                       .stride = layout[LAYOUT_STRIDE],
                       .step_name = "ld",
                       .step = layout[LAYOUT_LD],
                       .role = role,
                       .rows = layout[by_rows ? LAYOUT_COLUMNS : LAYOUT_ROWS],
                       .columns = layout[by_rows ? LAYOUT_ROWS : LAYOUT_COLUMNS],
                       .may_be_output = role == ROLE_TIMES_BETA};
}

static gint64 op_of(gint64 op, const gint64 *layout)
{
    return layout[LAYOUT_ORDER] == ORDER_BY_ROWS ? (op == OP_N ? OP_T : OP_N) : op;
}

static BlasArray scalar_of(const char *name, void *pointer, const NumberType *type, gint64 count)
{
    return (BlasArray){name,      pointer,         type, .step = 1, .is_vector = TRUE,
                       .rows = 1, .columns = count};
}

/* `layouts` are those of A, B, C and D. */
static gboolean is_supported(const gint64 *options, const gint64 *const *layouts)
{
    static const int harmless[] = {MATMUL_EPILOGUE, MATMUL_BIAS, MATMUL_BIAS_STRIDE, 15, 25,
                                   MATMUL_BIAS_TYPE};
    Descriptor others = {0};
    memcpy(others.values, options, sizeof others.values);
    for (gsize i = 0; i < G_N_ELEMENTS(harmless); i++)
        others.values[harmless[i]] = 0;
    for (int i = MATMUL_TRANSB + 1; i < ATTRIBUTE_COUNT; i++)
        if (others.values[i] != 0)
            return FALSE;
    for (int i = 0; i < 4; i++) {
        const NumberType *type = number_type((cudaDataType)layouts[i][LAYOUT_TYPE]);
        if (type == NULL || layouts[i][LAYOUT_ORDER] > (type->is_complex ? 0 : ORDER_BY_ROWS))
            return FALSE;
    }
    return options[MATMUL_POINTER_MODE] <= 1 &&
           (options[MATMUL_EPILOGUE] &
            ~(EPILOGUE_NONE | EPILOGUE_RELU | EPILOGUE_BIAS | EPILOGUE_GELU)) == 0;
}

static LibraryStatus check_sizes(Call *call, BlasCall *blas, const gint64 *const *layouts)
{
    const BlasArray *a = &blas->arrays[SLOT_A], *b = &blas->arrays[SLOT_B];
    const gint64 *c = layouts[2], *d = layouts[3];
    blas->m = blas->transa == OP_N ? a->rows : a->columns;
    blas->k = blas->transa == OP_N ? a->columns : a->rows;
    blas->n = blas->transb == OP_N ? b->columns : b->rows;
    gint64 b_rows = blas->transb == OP_N ? b->rows : b->columns;
    if (b_rows == blas->k && d[LAYOUT_ROWS] == blas->m && d[LAYOUT_COLUMNS] == blas->n &&
        memcmp(c, d, LAYOUT_LD * sizeof *c) == 0)
        return 0;
    Details details = {{blas->m, blas->k, b_rows, blas->n, d[LAYOUT_ROWS], d[LAYOUT_COLUMNS]}};
    return library_refuse_with(call, BLAS_INVALID_VALUE,
                               call_finding(call, CAUSE_LAYOUTS_DISAGREE, details));
}

EXPORTED(cublasLtMatmul, gsize handle, gsize descriptor, void *alpha, void *a, gsize a_layout,
         void *b, gsize b_layout, void *beta, void *c, gsize c_layout, void *d, gsize d_layout,
         const void *algorithm G_GNUC_UNUSED, void *workspace G_GNUC_UNUSED,
         size_t workspace_bytes G_GNUC_UNUSED, cudaStream_t stream)
{
    ENTER_ALWAYS();
    if (handle_find(&call, &blas_handle_kind, handle) == NULL)
        return BLAS_NOT_INITIALIZED;
    const gint64 *options = handle_find(&call, &kinds[MATMUL], descriptor), *layouts[4];
    gsize handles[] = {a_layout, b_layout, c_layout, d_layout};
    for (int i = 0; i < 4; i++)
        if (options == NULL ||
            (layouts[i] = handle_find(&call, &kinds[LAYOUT], handles[i])) == NULL)
            return BLAS_INVALID_VALUE;
    if (!is_supported(options, layouts))
        stop_unsupported(call.runtime, call_place(&call),
                         "the simulator lacks a type, an order, an epilogue or a scale of this "
                         "cublasLtMatmul; it needs a GPU, and --backend gpu");
    BlasCall blas = {&matmul,
                     op_of(options[MATMUL_TRANSA], layouts[0]),
                     op_of(options[MATMUL_TRANSB], layouts[1]),
                     .batch = layouts[3][LAYOUT_BATCH],
                     .compute_type = options[MATMUL_COMPUTE_TYPE],
                     .epilogue = options[MATMUL_EPILOGUE],
                     .is_output_by_rows = layouts[3][LAYOUT_ORDER] == ORDER_BY_ROWS,
                     .arrays = {[SLOT_A] = array_of("A", a, layouts[0], ROLE_TIMES_ALPHA),
                                [SLOT_B] = array_of("B", b, layouts[1], ROLE_TIMES_ALPHA),
                                [SLOT_Y] = array_of("C", c, layouts[2], ROLE_TIMES_BETA),
                                [SLOT_C] = array_of("D", d, layouts[3], ROLE_WRITTEN),
                                [SLOT_ALPHA] = scalar_of("alpha", alpha, NULL, 1),
                                [SLOT_BETA] = scalar_of("beta", beta, NULL, 1)}};
    const NumberType *bias_type = number_type((cudaDataType)options[MATMUL_BIAS_TYPE]);
    if (blas.epilogue & EPILOGUE_BIAS) {
        blas.arrays[SLOT_X] = scalar_of("the bias", GSIZE_TO_POINTER(options[MATMUL_BIAS]),
                                        bias_type != NULL ? bias_type : blas.arrays[SLOT_C].type,
                                        layouts[3][LAYOUT_ROWS]);
        blas.arrays[SLOT_X].stride = options[MATMUL_BIAS_STRIDE];
    }
    if (options[MATMUL_BIAS] != 0 && !(blas.epilogue & EPILOGUE_BIAS))
        return library_refuse_value(&call, BLAS_INVALID_VALUE, "the epilogue", blas.epilogue,
                                    "one with a bias, since the descriptor has a bias pointer");
    LibraryStatus status = check_sizes(&call, &blas, layouts);
    if (status != 0 || (status = blas_check_types(&call, &blas)) != 0 ||
        (status = blas_check(&call, &blas)) != 0)
        return status;
    return blas_queue(&call, &(BlasHandle){stream, (int)options[MATMUL_POINTER_MODE]}, &blas);
}
