/* The host computes in memory of its own, so a plan needs no work area. */
#include "runtime/libraries/fft.h"

const HandleKind fft_plan_kind = {"cuFFT plan", "cufftPlan1d, cufftPlanMany or the like",
                                  FFT_INVALID_PLAN};

/* Declares `call` and `plan`. */
#define ENTER_PLAN()                                                   \
    ENTER_ALWAYS();                                                    \
    FftPlan *plan = handle_find(&call, &fft_plan_kind, (gsize)handle); \
    if (plan == NULL)                                                  \
    return FFT_INVALID_PLAN

static LibraryStatus check_layout(Call *call, const FftShape *shape, gboolean of_output)
{
    const FftLayout *layout = of_output ? &shape->output : &shape->input;
    if (layout->stride < 1)
        return library_refuse_value(call, FFT_INVALID_VALUE, of_output ? "ostride" : "istride",
                                    layout->stride, "1 or more");
    if (layout->distance < 1)
        return library_refuse_value(call, FFT_INVALID_VALUE, of_output ? "odist" : "idist",
                                    layout->distance, "1 or more");
    return 0;
}

static LibraryStatus check_shape(Call *call, const FftShape *shape)
{
    int kind = shape->type & ~FFT_DOUBLE;
    if (kind != FFT_C2C && kind != FFT_R2C && kind != FFT_C2R)
        return library_refuse_value(call, FFT_INVALID_TYPE, "the type", shape->type, "a cufftType");
    if (shape->rank < 1 || shape->rank > FFT_MOST_AXES)
        return library_refuse_value(call, FFT_INVALID_VALUE, "rank", shape->rank, "1, 2 or 3");
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->sizes[axis] < 1)
            return library_refuse_value(call, FFT_INVALID_SIZE, "a size", shape->sizes[axis],
                                        "1 or more");
    if (shape->batch < 1)
        return library_refuse_value(call, FFT_INVALID_SIZE, "batch", shape->batch, "1 or more");
    LibraryStatus status = shape->has_layouts ? check_layout(call, shape, FALSE) : 0;
    return status == 0 && shape->has_layouts ? check_layout(call, shape, TRUE) : status;
}

static LibraryStatus estimate(const char *function, FftShape shape, size_t *work_bytes)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    if (work_bytes != NULL)
        *work_bytes = 0;
    return check_shape(&call, &shape);
}

static LibraryStatus create(const char *function, int *handle, const FftShape *shape)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    if (handle == NULL)
        return library_refuse_null(&call, FFT_INVALID_VALUE, "the plan");
    LibraryStatus status = shape != NULL ? check_shape(&call, shape) : 0;
    if (status != 0)
        return status;
    FftPlan plan = {shape != NULL ? *shape : (FftShape){0}};
    *handle = (int)handle_add(&call, &fft_plan_kind, g_memdup2(&plan, sizeof plan));
    return 0;
}

static LibraryStatus make(const char *function, int handle, FftShape shape, size_t *work_bytes,
                          gboolean only_asks)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    FftPlan *plan = handle_find(&call, &fft_plan_kind, (gsize)handle);
    if (plan != NULL && plan->shape.type != 0 && !only_asks)
        return library_refuse(&call, FFT_INVALID_PLAN, "a plan can be made only once");
    LibraryStatus status = plan != NULL ? estimate(function, shape, work_bytes) : FFT_INVALID_PLAN;
    if (status == 0 && !only_asks)
        plan->shape = shape;
    return status;
}

/* Each way to describe a transform has four functions. */
#define PLANNERS(form, shape, ...)                                 \
    EXPORTED(cufftPlan##form, int *handle, __VA_ARGS__)            \
    {                                                              \
        FftShape described = shape;                                \
        return create(__func__, handle, &described);               \
    }                                                              \
    EXPORTED(cufftEstimate##form, __VA_ARGS__, size_t *work_bytes) \
    {                                                              \
        return estimate(__func__, shape, work_bytes);              \
    }                                                              \
    PLANNERS_WITH_HANDLE(form, shape, __VA_ARGS__)
#define PLANNERS_WITH_HANDLE(form, shape, ...)                                 \
    EXPORTED(cufftMakePlan##form, int handle, __VA_ARGS__, size_t *work_bytes) \
    {                                                                          \
        return make(__func__, handle, shape, work_bytes, FALSE);               \
    }                                                                          \
    EXPORTED(cufftGetSize##form, int handle, __VA_ARGS__, size_t *work_bytes)  \
    {                                                                          \
        return make(__func__, handle, shape, work_bytes, TRUE);                \
    }

/* Reads the three arrays of ints, or of long longs, that cufftPlanMany takes. */
static FftShape with_arrays(FftShape shape, gsize size, const void *sizes, const void *in_embed,
                            const void *out_embed)
{
    const NumberType *type = number_type(size == sizeof(int) ? CUDA_R_32I : CUDA_R_64I);
    shape.rank = sizes != NULL ? shape.rank : 0;
    shape.has_layouts = in_embed != NULL && out_embed != NULL;
    for (int axis = 0; axis < MIN(shape.rank, FFT_MOST_AXES); axis++) {
        shape.sizes[axis] = (gint64)creal(number_load(type, sizes, axis));
        if (!shape.has_layouts)
            continue;
        shape.input.embed[axis] = (gint64)creal(number_load(type, in_embed, axis));
        shape.output.embed[axis] = (gint64)creal(number_load(type, out_embed, axis));
    }
    return shape;
}

#define MANY_PARAMETERS(Size)                                                                    \
    int rank, const Size *n, const Size *inembed, Size istride, Size idist, const Size *onembed, \
        Size ostride, Size odist, int type, Size batch
#define MANY_SHAPE                                           \
    with_arrays((FftShape){type,                             \
                           rank,                             \
                           {0},                              \
                           batch,                            \
                           .input = {{0}, istride, idist},   \
                           .output = {{0}, ostride, odist}}, \
                sizeof *n, n, inembed, onembed)

PLANNERS(1d, ((FftShape){type, 1, {nx}, batch}), int nx, int type, int batch)
PLANNERS(2d, ((FftShape){type, 2, {nx, ny}, 1}), int nx, int ny, int type)
PLANNERS(3d, ((FftShape){type, 3, {nx, ny, nz}, 1}), int nx, int ny, int nz, int type)
PLANNERS(Many, (MANY_SHAPE), MANY_PARAMETERS(int))
PLANNERS_WITH_HANDLE(Many64, (MANY_SHAPE), MANY_PARAMETERS(gint64))

EXPORTED(cufftXtMakePlanMany, int handle, int rank, const gint64 *n, const gint64 *inembed,
         gint64 istride, gint64 idist, int input_type, const gint64 *onembed, gint64 ostride,
         gint64 odist, int output_type, gint64 batch, size_t *work_bytes, int execution_type)
{
    ENTER_ALWAYS();
    const NumberType *input = number_type((cudaDataType)input_type);
    const NumberType *output = number_type((cudaDataType)output_type);
    if (execution_type != CUDA_C_32F && execution_type != CUDA_C_64F)
        stop_unsupported(call.runtime, call_place(&call),
                         "the simulator has transforms only of floats and doubles");
    int type = input == NULL || output == NULL || input->part != output->part ? 0
               : !input->is_complex ? (output->is_complex ? FFT_R2C : 0)
               : output->is_complex ? FFT_C2C
                                    : FFT_C2R;
    type |= execution_type == CUDA_C_64F ? FFT_DOUBLE : 0;
    return make(__func__, handle, MANY_SHAPE, work_bytes, FALSE);
}

EXPORTED(cufftCreate, int *handle)
{
    return create(__func__, handle, NULL);
}

EXPORTED(cufftDestroy, int handle)
{
    ENTER_PLAN();
    handle_remove(&call, (gsize)handle, TRUE);
    return 0;
}

EXPORTED(cufftSetStream, int handle, cudaStream_t stream)
{
    ENTER_PLAN();
    plan->stream = stream;
    return 0;
}

EXPORTED(cufftGetSize, int handle, size_t *work_bytes)
{
    ENTER_PLAN();
    if (work_bytes == NULL)
        return library_refuse_null(&call, FFT_INVALID_VALUE, "workSize");
    *work_bytes = 0;
    return 0;
}

EXPORTED(cufftSetAutoAllocation, int handle, int allocates G_GNUC_UNUSED)
{
    ENTER_PLAN();
    return 0;
}

EXPORTED(cufftSetWorkArea, int handle, void *area G_GNUC_UNUSED)
{
    ENTER_PLAN();
    return 0;
}

static const int version[] = {CUDART_VERSION / 1000 - 1, 0, 0};

EXPORTED(cufftGetVersion, int *answer)
{
    *answer = version[0] * 1000;
    return 0;
}

EXPORTED(cufftGetProperty, int property, int *value)
{
    return library_get_property(version, property, value) ? 0 : FFT_INVALID_TYPE;
}
