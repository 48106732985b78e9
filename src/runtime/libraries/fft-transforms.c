/* Runs a plan with the host's FFTW, in double precision, on dense copies of the arrays.
 *
 * FFTW's licence is the GPL. cudalearn contains none of it, and is not linked with it: the
 * learner's program loads the copy that the machine has. So do not bundle it with cudalearn. */
#include <math.h>

#include "runtime/libraries/fft.h"

static const SystemLibrary host_fft = {
    {"libfftw3.so.3"},
    "the library FFTW 3, and it is not installed. On Debian and Ubuntu, install the package "
    "libfftw3-double3"};

/* It plans without timing anything, so each run gives the same bits. */
enum { FFTW_ESTIMATE = 1 << 6 };

enum { TYPE_OF_PLAN = -1 };

typedef struct {
    Operation operation;
    FftShape shape;
    int direction;
    Operand input, output;
} FftWork;

static const NumberType *type_of(const FftShape *shape, gboolean of_output, gboolean is_double)
{
    return number_type_like(number_type(is_double ? CUDA_R_64F : CUDA_R_32F),
                            !fft_is_real(shape, of_output));
}

/* In place, each row of real numbers has room for its spectrum. */
static FftLayout dense_layout(const FftShape *shape, gboolean of_output, gboolean is_in_place)
{
    FftLayout layout = {.stride = 1, .distance = 1};
    for (int axis = 0; axis < shape->rank; axis++) {
        gboolean is_padded =
            is_in_place && axis == shape->rank - 1 && fft_is_real(shape, of_output);
        layout.embed[axis] =
            is_padded ? 2 * fft_size(shape, !of_output, axis) : fft_size(shape, of_output, axis);
        layout.distance = (gint64)MIN((double)layout.distance * (double)layout.embed[axis], 0x1p60);
    }
    return layout;
}

/* Its runs are in the order of the dense copy. */
static Operand describe(const FftShape *shape, gboolean of_output, void *in, void *out)
{
    FftLayout layout = !shape->has_layouts ? dense_layout(shape, of_output, in == out)
                       : of_output         ? shape->output
                                           : shape->input;
    Operand operand = {of_output ? "output" : "input",
                       of_output ? out : in,
                       &type_of(shape, of_output, shape->type & FFT_DOUBLE)->element,
                       .reads = !of_output,
                       .writes = of_output,
                       .length = 1,
                       .overrun = CAUSE_ARRAY_OVERRUN};
    double step = (double)layout.stride, count = (double)shape->batch;
    for (int axis = shape->rank; axis-- > 0;) {
        step *= axis < shape->rank - 1 ? (double)layout.embed[axis + 1] : 1;
        count *= (double)fft_size(shape, of_output, axis);
        if (axis == shape->rank - 1 && layout.stride == 1) {
            operand.length = fft_size(shape, of_output, axis);
            continue;
        }
        operand.axes[operand.n_axes].count = fft_size(shape, of_output, axis);
        operand.axes[operand.n_axes++].step = (gint64)CLAMP(step, 0, 0x1p60);
    }
    operand.axes[operand.n_axes].count = shape->batch;
    operand.axes[operand.n_axes++].step = layout.distance;
    operand.details.numbers[0] = (gint64)MIN(count, 0x1p60);
    if ((shape->type & ~FFT_DOUBLE) != FFT_C2C)
        operand.if_overrun = ADVICE_SIZE_OF_SPECTRUM;
    return operand;
}

/* Between the program's array and the dense copy, in the direction of the operand's use. */
static void exchange(const Operand *operand, const NumberType *type, char *array, double *dense)
{
    gsize count = (gsize)operand->length << type->is_complex;
    for (gint64 i = 0, n_runs = operand_count_runs(operand); i < n_runs; i++, dense += count) {
        char *run = array + operand_run(operand, i).start * type->element.size;
        if (operand->reads)
            convert_elements(ELEMENT_DOUBLE, dense, type->part, run, count);
        else
            convert_elements(type->part, run, ELEMENT_DOUBLE, dense, count);
    }
}

static void *find_fftw(const Work *work, const char *symbol)
{
    return system_library_find(work->runtime, &host_fft, symbol, work->name, work->place);
}

static void transform(const FftWork *self, double *in, double *out)
{
    const Work *work = &self->operation.work;
    const FftShape *shape = &self->shape;
    int sizes[FFT_MOST_AXES], batch = (int)shape->batch;
    for (int axis = 0; axis < shape->rank; axis++)
        sizes[axis] = (int)shape->sizes[axis];
    int in_distance = (int)dense_layout(shape, FALSE, FALSE).distance;
    int out_distance = (int)dense_layout(shape, TRUE, FALSE).distance;
    gboolean is_complex = (shape->type & ~FFT_DOUBLE) == FFT_C2C;
    /* The planners for real numbers take no direction, so their flags come one place earlier. */
    void *(*plan_many)(int, const int *, int, double *, const int *, int, int, double *,
                       const int *, int, int, int, unsigned) =
        find_fftw(work, is_complex                  ? "fftw_plan_many_dft"
                        : fft_is_real(shape, FALSE) ? "fftw_plan_many_dft_r2c"
                                                    : "fftw_plan_many_dft_c2r");
    void *plan =
        plan_many(shape->rank, sizes, batch, in, NULL, 1, in_distance, out, NULL, 1, out_distance,
                  is_complex ? self->direction : FFTW_ESTIMATE, FFTW_ESTIMATE);
    ((void (*)(void *))find_fftw(work, "fftw_execute"))(plan);
    ((void (*)(void *))find_fftw(work, "fftw_destroy_plan"))(plan);
}

static double *dense_array_new(const Work *work, const Operand *operand)
{
    gint64 count = operand->details.numbers[0];
    double *array = count <= G_MAXINT ? g_try_malloc_n((gsize)count, sizeof(Number)) : NULL;
    if (array == NULL)
        stop_unsupported(work->runtime, work->place, "this machine has too little memory for %s",
                         work->name);
    return array;
}

static void run_transform(const Operation *operation, OperationRun *run)
{
    const FftWork *self = (const FftWork *)operation;
    gboolean is_double = self->shape.type & FFT_DOUBLE;
    char *in = operation_open(run, &self->input);
    char *out = in != NULL ? operation_open(run, &self->output) : NULL;
    if (out == NULL || operation_is_repeat(run))
        return;
    g_autofree double *dense_in = dense_array_new(&operation->work, &self->input);
    g_autofree double *dense_out = dense_array_new(&operation->work, &self->output);
    exchange(&self->input, type_of(&self->shape, FALSE, is_double), in, dense_in);
    transform(self, dense_in, dense_out);
    exchange(&self->output, type_of(&self->shape, TRUE, is_double), out, dense_out);
}

static LibraryStatus check_execution(Call *call, const FftShape *shape, int type, void *in,
                                     void *out, int direction)
{
    gsize alignment = type & FFT_DOUBLE ? 16 : 8;
    if (shape->type == 0)
        return library_refuse(call, FFT_INVALID_PLAN, "the plan has not been made");
    /* cuFFT does not notice this one. */
    if (shape->type != type)
        return library_refuse_with(call, 0,
                                   call_finding(call, CAUSE_PLAN_OF_OTHER_TYPE, (Details){0}));
    if ((type & ~FFT_DOUBLE) == FFT_C2C && ABS(direction) != 1)
        return library_refuse_value(call, FFT_INVALID_VALUE, "the direction", direction,
                                    "CUFFT_FORWARD or CUFFT_INVERSE");
    if ((GPOINTER_TO_SIZE(in) | GPOINTER_TO_SIZE(out)) % alignment != 0)
        return library_refuse_with(
            call, FFT_INVALID_VALUE,
            call_finding(call, CAUSE_TRANSFORM_MISALIGNED, (Details){{(gint64)alignment}}));
    return 0;
}

static char *summarise(Runtime *runtime, const FftShape *shape, const void *out)
{
    GString *text = g_string_new(library_name_array(runtime, out));
    for (int axis = 0; axis < shape->rank; axis++)
        g_string_append_printf(text, "%s %" G_GINT64_FORMAT, axis == 0 ? ":" : " x",
                               shape->sizes[axis]);
    if (shape->batch > 1)
        g_string_append_printf(text, ", batch = %" G_GINT64_FORMAT, shape->batch);
    return g_string_free(text, FALSE);
}

static LibraryStatus execute(const char *function, int type, int handle, void *in, void *out,
                             int direction)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    const FftPlan *plan = handle_find(&call, &fft_plan_kind, (gsize)handle);
    if (plan == NULL)
        return FFT_INVALID_PLAN;
    const FftShape *shape = &plan->shape;
    if (type == TYPE_OF_PLAN)
        type = shape->type;
    LibraryStatus status = check_execution(&call, shape, type, in, out, direction);
    if (status != 0 || type != shape->type)
        return status;
    Stream *stream = library_stream(&call, plan->stream);
    if (stream == NULL)
        return FFT_EXEC_FAILED;
    FftWork *self = operation_new(&call, stream, sizeof *self, run_transform);
    self->shape = *shape;
    self->direction = direction;
    self->input = describe(shape, FALSE, in, out);
    self->output = describe(shape, TRUE, in, out);
    double count = (double)self->output.details.numbers[0];
    self->operation.flops = 5 * count * log2(count / (double)shape->batch);
    self->operation.units = type & FFT_DOUBLE ? UNITS_FP64 : UNITS_FP32;
    self->operation.arguments = &self->shape;
    self->operation.argument_bytes = sizeof *self - offsetof(FftWork, shape);
    operation_declare(&self->operation, &self->input);
    operation_declare(&self->operation, &self->output);
    g_autofree char *summary = summarise(call.runtime, shape, out);
    operation_queue(&call, &self->operation, summary);
    return 0;
}

#define COMPLEX_TRANSFORM(name, type)                               \
    EXPORTED(name, int handle, void *in, void *out, int direction)  \
    {                                                               \
        return execute(__func__, type, handle, in, out, direction); \
    }
#define REAL_TRANSFORM(name, type)                          \
    EXPORTED(name, int handle, void *in, void *out)         \
    {                                                       \
        return execute(__func__, type, handle, in, out, 1); \
    }

COMPLEX_TRANSFORM(cufftXtExec, TYPE_OF_PLAN)
COMPLEX_TRANSFORM(cufftExecC2C, FFT_C2C)
COMPLEX_TRANSFORM(cufftExecZ2Z, FFT_C2C | FFT_DOUBLE)
REAL_TRANSFORM(cufftExecR2C, FFT_R2C)
REAL_TRANSFORM(cufftExecD2Z, FFT_R2C | FFT_DOUBLE)
REAL_TRANSFORM(cufftExecC2R, FFT_C2R)
REAL_TRANSFORM(cufftExecZ2D, FFT_C2R | FFT_DOUBLE)
