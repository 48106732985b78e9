/* The calls of cuBLAS that compute nothing: handles, modes, statuses and copies. */
#include "runtime/core/transfer.h"
#include "runtime/libraries/blas.h"

const HandleKind blas_handle_kind = {"cuBLAS handle", "cublasCreate", BLAS_NOT_INITIALIZED};

#define EXPORTED_V2(name, ...) EXPORTED_AS(LibraryStatus, name, _v2, __VA_ARGS__)

/* Declares `call` and `blas`. */
#define ENTER_BLAS()                                                  \
    ENTER_ALWAYS();                                                   \
    BlasHandle *blas = handle_find(&call, &blas_handle_kind, handle); \
    if (blas == NULL)                                                 \
    return BLAS_NOT_INITIALIZED

#define BLAS_ANSWER(pointer, value)                \
    ((pointer) != NULL ? (*(pointer) = (value), 0) \
                       : library_refuse_null(&call, BLAS_INVALID_VALUE, #pointer))

static LibraryStatus create(const char *function, gsize *handle, BlasHandle blas)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    if (call_admit(&call) != CALL_SUCCESS)
        return BLAS_NOT_INITIALIZED;
    return BLAS_ANSWER(handle, handle_add(&call, &blas_handle_kind, g_memdup2(&blas, sizeof blas)));
}

#define LIFETIME(prefix, suffix, is_xt)                                              \
    EXPORTED_AS(LibraryStatus, prefix##Create, suffix, gsize *handle)                \
    {                                                                                \
        return create(__func__, handle, (BlasHandle){.takes_host_arrays = (is_xt)}); \
    }                                                                                \
    EXPORTED_AS(LibraryStatus, prefix##Destroy, suffix, gsize handle)                \
    {                                                                                \
        ENTER_BLAS();                                                                \
        handle_remove(&call, handle, TRUE);                                          \
        return 0;                                                                    \
    }

LIFETIME(cublas, _v2, FALSE)
LIFETIME(cublasLt, , FALSE)
LIFETIME(cublasXt, , TRUE)

/* These say how cuBLASXt divides its work, which the host does whole. */
#define IGNORED(name)                 \
    EXPORTED(name, gsize handle, ...) \
    {                                 \
        ENTER_BLAS();                 \
        return 0;                     \
    }

IGNORED(cublasXtDeviceSelect)
IGNORED(cublasXtSetBlockDim)
IGNORED(cublasXtSetPinningMemMode)

EXPORTED_V2(cublasSetStream, gsize handle, cudaStream_t stream)
{
    ENTER_BLAS();
    blas->stream = stream;
    return 0;
}

EXPORTED_V2(cublasGetStream, gsize handle, cudaStream_t *stream)
{
    ENTER_BLAS();
    return BLAS_ANSWER(stream, blas->stream);
}

#define SETTING(name, suffix, field, is_valid, rule)                                            \
    EXPORTED_AS(LibraryStatus, cublasSet##name, suffix, gsize handle, int value)                \
    {                                                                                           \
        ENTER_BLAS();                                                                           \
        if (value < 0 || !(is_valid))                                                           \
            return library_refuse_value(&call, BLAS_INVALID_VALUE, "the setting", value, rule); \
        blas->field = value;                                                                    \
        return 0;                                                                               \
    }                                                                                           \
    EXPORTED_AS(LibraryStatus, cublasGet##name, suffix, gsize handle, int *answer)              \
    {                                                                                           \
        ENTER_BLAS();                                                                           \
        return BLAS_ANSWER(answer, blas->field);                                                \
    }

SETTING(PointerMode, _v2, pointer_mode, value <= 1, "a cublasPointerMode_t")
SETTING(AtomicsMode, , atomics_mode, value <= 1, "a cublasAtomicsMode_t")
SETTING(MathMode, , math_mode, value < 2 * MATH_KEEPS_PRECISION, "a cublasMath_t")
SETTING(SmCountTarget, , multiprocessors, TRUE, "0 or more")

/* The host computes in memory of its own. */
EXPORTED_V2(cublasSetWorkspace, gsize handle, void *workspace G_GNUC_UNUSED,
            size_t bytes G_GNUC_UNUSED)
{
    ENTER_BLAS();
    return 0;
}

static const int version[] = {CUDART_VERSION / 1000, 1, 0};

EXPORTED_V2(cublasGetVersion, gsize handle G_GNUC_UNUSED, int *answer)
{
    ENTER_ALWAYS();
    return BLAS_ANSWER(answer, version[0] * 10000 + version[1] * 100 + version[2]);
}

EXPORTED(cublasGetProperty, int property, int *value)
{
    return library_get_property(version, property, value) ? 0 : BLAS_INVALID_VALUE;
}

EXPORTED_AS(size_t, cublasGetCudartVersion, , void)
{
    return CUDART_VERSION;
}

static const struct {
    const char *name, *text;
} statuses[] = {
    [0] = {"CUBLAS_STATUS_SUCCESS", "success"},
    [1] = {"CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
    [3] = {"CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
    [7] = {"CUBLAS_STATUS_INVALID_VALUE",
           "an unsupported value or parameter was passed to the function"},
    [8] = {"CUBLAS_STATUS_ARCH_MISMATCH",
           "the function requires an architectural feature absent from the device"},
    [11] = {"CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
    [13] = {"CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
    [14] = {"CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
    [15] = {"CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
    [16] = {"CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
};

static gboolean is_status(guint status)
{
    return status < G_N_ELEMENTS(statuses) && statuses[status].name != NULL;
}

EXPORTED_AS(const char *, cublasGetStatusName, , guint status)
{
    return is_status(status) ? statuses[status].name : "unrecognized status";
}

EXPORTED_AS(const char *, cublasGetStatusString, , guint status)
{
    return is_status(status) ? statuses[status].text : "unrecognized status";
}

/* A vector is a matrix of one row. */
typedef struct {
    gint64 rows, columns, element_bytes;
    const void *from;
    gint64 from_step;
    void *to;
    gint64 to_step;
    CopyDirection direction;
    gboolean is_vector, is_async;
    cudaStream_t stream;
} MatrixCopy;

static LibraryStatus check_copy(Call *call, const MatrixCopy *copy)
{
    const struct {
        const char *name, *array;
        gint64 value, least;
    } sizes[] = {{"rows", NULL, copy->rows, 0},
                 {copy->is_vector ? "n" : "cols", NULL, copy->columns, 0},
                 {"elemSize", NULL, copy->element_bytes, 1},
                 {copy->is_vector ? "incx" : "lda", "A", copy->from_step, 1},
                 {copy->is_vector ? "incy" : "ldb", "B", copy->to_step, 1}};
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (sizes[i].value < sizes[i].least)
            return library_refuse_value(
                call,
                copy->is_vector && sizes[i].least == 0 ? BLAS_MAPPING_ERROR : BLAS_INVALID_VALUE,
                sizes[i].name, sizes[i].value, sizes[i].least == 0 ? "0 or more" : "1 or more");
        Details details = {{copy->rows, 0, sizes[i].value}, {NULL, sizes[i].array, sizes[i].name}};
        if (sizes[i].array != NULL && sizes[i].value < copy->rows && copy->columns > 0)
            return library_refuse_with(
                call, BLAS_MAPPING_ERROR,
                call_finding(call, CAUSE_LEADING_DIMENSION_TOO_SMALL, details));
    }
    return 0;
}

static LibraryStatus copy_matrix(const char *function, MatrixCopy copy)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    LibraryStatus status = check_copy(&call, &copy);
    if (status != 0)
        return status;
    Stream *stream = library_stream(&call, copy.stream);
    gsize size = (gsize)copy.element_bytes;
    Transfer transfer = {copy.to,
                         copy.from,
                         (gsize)copy.rows * size,
                         (gsize)copy.columns,
                         (gsize)copy.to_step * size,
                         (gsize)copy.from_step * size,
                         copy.direction,
                         .is_async = copy.is_async};
    if (copy.from_step == copy.rows && copy.to_step == copy.rows) {
        transfer.to_pitch = transfer.from_pitch = transfer.width *= transfer.rows;
        transfer.rows = 1;
    }
    gboolean had_error = call_last_error() != CALL_SUCCESS;
    if (stream != NULL && transfer_copy(&call, stream, transfer) == CALL_SUCCESS)
        return 0;
    if (!had_error && runtime_error(call.runtime) == CALL_SUCCESS)
        call_clear_last_error();
    return BLAS_MAPPING_ERROR;
}

#define STREAM_PARAMETER_Async , cudaStream_t stream
#define STREAM_PARAMETER_
#define STREAM_FIELDS_Async .is_async = TRUE, .stream = stream
#define STREAM_FIELDS_

#define COPIES(verb, async, suffix, Size, direction)                                              \
    EXPORTED_AS(LibraryStatus, cublas##verb##Vector##async##suffix, , Size n, Size element_bytes, \
                const void *x, Size incx, void *y, Size incy STREAM_PARAMETER_##async)            \
    {                                                                                             \
        return copy_matrix(__func__, (MatrixCopy){1, n, element_bytes, x, incx, y, incy,          \
                                                  direction, TRUE, STREAM_FIELDS_##async});       \
    }                                                                                             \
    EXPORTED_AS(LibraryStatus, cublas##verb##Matrix##async##suffix, , Size rows, Size columns,    \
                Size element_bytes, const void *a, Size lda, void *b,                             \
                Size ldb STREAM_PARAMETER_##async)                                                \
    {                                                                                             \
        return copy_matrix(__func__, (MatrixCopy){rows, columns, element_bytes, a, lda, b, ldb,   \
                                                  direction, FALSE, STREAM_FIELDS_##async});      \
    }
#define ALL_COPIES(verb, direction)        \
    COPIES(verb, , , int, direction)       \
    COPIES(verb, Async, , int, direction)  \
    COPIES(verb, , _64, gint64, direction) \
    COPIES(verb, Async, _64, gint64, direction)

ALL_COPIES(Set, COPY_TO_DEVICE)
ALL_COPIES(Get, COPY_TO_HOST)
