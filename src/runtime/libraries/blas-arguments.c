#include <string.h>

#include "runtime/libraries/blas.h"

#define FIELD(name) offsetof(BlasCall, name)
/* clang-format off */
#define ARRAY(name, slot, step, type) \
    {#name, KIND_ARRAY, slot}, {step, KIND_STEP, slot}, {#name "array", KIND_TABLE, slot}, \
    {"stride" #name, KIND_STRIDE, slot}, {type, KIND_TYPE, slot}

static const BlasParameter parameters[] = {
    {"m", KIND_SIZE, FIELD(m)}, {"n", KIND_SIZE, FIELD(n)}, {"k", KIND_SIZE, FIELD(k)},
    {"kl", KIND_SIZE, FIELD(kl)}, {"ku", KIND_SIZE, FIELD(ku)}, {"nrhs", KIND_SIZE, FIELD(k)},
    {"batchCount", KIND_BATCH, FIELD(batch)}, {"batchSize", KIND_BATCH, FIELD(batch)},

    {"trans", KIND_CHOICE, FIELD(transa), "NTC"},
    {"transa", KIND_CHOICE, FIELD(transa), "NTC"},
    {"transb", KIND_CHOICE, FIELD(transb), "NTC"},
    {"uplo", KIND_CHOICE, FIELD(uplo), "LU"},
    {"diag", KIND_CHOICE, FIELD(diag), "NU"},
    {"side", KIND_CHOICE, FIELD(side), "LR"},
    {"mode", KIND_CHOICE, FIELD(side), "LR"},

    ARRAY(A, SLOT_A, "lda", "Atype"), {"AP", KIND_ARRAY, SLOT_A},
    ARRAY(B, SLOT_B, "ldb", "Btype"),
    ARRAY(C, SLOT_C, "ldc", "Ctype"),
    ARRAY(x, SLOT_X, "incx", "xType"), {"PivotArray", KIND_ARRAY, SLOT_X},
    ARRAY(y, SLOT_Y, "incy", "yType"), {"infoArray", KIND_ARRAY, SLOT_Y},

    {"alpha", KIND_ARRAY, SLOT_ALPHA}, {"alphaType", KIND_TYPE, SLOT_ALPHA},
    {"beta", KIND_ARRAY, SLOT_BETA},
    {"result", KIND_ARRAY, SLOT_RESULT}, {"resultType", KIND_TYPE, SLOT_RESULT},
    {"param", KIND_ARRAY, SLOT_RESULT}, {"info", KIND_ARRAY, SLOT_RESULT},
    {"a", KIND_ARRAY, SLOT_FIRST}, {"d1", KIND_ARRAY, SLOT_FIRST},
    {"b", KIND_ARRAY, SLOT_SECOND}, {"d2", KIND_ARRAY, SLOT_SECOND},
    {"c", KIND_ARRAY, SLOT_COSINE}, {"x1", KIND_ARRAY, SLOT_COSINE},
    {"s", KIND_ARRAY, SLOT_SINE}, {"y1", KIND_ARRAY, SLOT_SINE},

    {"computeType", KIND_OPTION, FIELD(compute_type)},
    {"executionType", KIND_OPTION, FIELD(compute_type)},
    {"algo", KIND_OPTION, FIELD(algorithm)},
};
/* clang-format on */

const BlasParameter *blas_next_parameter(const char **cursor)
{
    const char *word = *cursor;
    gsize length = strcspn(word, " ");
    *cursor += length + (word[length] == ' ');
    for (gsize i = 0; length > 0 && i < G_N_ELEMENTS(parameters); i++)
        if (strncmp(parameters[i].name, word, length) == 0 && parameters[i].name[length] == '\0')
            return &parameters[i];
    g_assert(length == 0);
    return NULL;
}

static gint64 read_size(const BlasCall *blas, va_list *arguments)
{
    return blas->routine->is_wide ? va_arg(*arguments, gint64) : va_arg(*arguments, int);
}

static void read_for_array(BlasCall *blas, const BlasParameter *parameter, va_list *arguments)
{
    BlasArray *array = &blas->arrays[parameter->place];
    if (parameter->kind == KIND_STEP) {
        array->step_name = parameter->name;
        array->step = read_size(blas, arguments);
    } else if (parameter->kind == KIND_STRIDE) {
        array->stride = va_arg(*arguments, gint64);
    } else if (parameter->kind == KIND_TYPE) {
        array->type = number_type(va_arg(*arguments, cudaDataType));
    } else {
        *array = (BlasArray){parameter->name,
                             va_arg(*arguments, void *),
                             number_type(blas->routine->type),
                             parameter->kind == KIND_TABLE,
                             .step = 1,
                             .is_vector = TRUE,
                             .rows = 1,
                             .columns = 1};
    }
}

static Finding *describe_value(Call *call, const char *name, gint64 value, const char *rule)
{
    return call_finding(call, CAUSE_ARGUMENT_REFUSED, (Details){{value}, {NULL, name, rule}});
}

static Finding *check_step(Call *call, const BlasCall *blas, const BlasArray *array)
{
    if (array->is_vector)
        return array->step == 0 && blas->needs_increments
                   ? describe_value(call, array->step_name, 0, "another number")
                   : NULL;
    gint64 least = array->is_band_stored ? MAX(array->above, 0) + MAX(array->below, 0) + 1
                                         : MAX(array->rows, 1);
    Details details = {{least, 0, array->step}, {NULL, array->name, array->step_name}};
    return array->step < least ? call_finding(call, CAUSE_LEADING_DIMENSION_TOO_SMALL, details)
                               : NULL;
}

/* cublasGemmAlgo_t has two ranges, and a value that asks cuBLAS to choose by timing. */
static gboolean is_algorithm(gint64 value)
{
    return (value >= -1 && value <= 23) || (value >= 99 && value <= 115) || value == 999;
}

static Finding *check(Call *call, const BlasCall *blas, const BlasParameter *parameter)
{
    ParameterKind kind = parameter->kind;
    if (kind == KIND_STEP)
        return check_step(call, blas, &blas->arrays[parameter->place]);
    if (kind != KIND_CHOICE && kind != KIND_SIZE && kind != KIND_BATCH && kind != KIND_OPTION)
        return NULL;
    gint64 value = blas_value(blas, parameter);
    if (kind == KIND_SIZE || kind == KIND_BATCH)
        return value < 0 ? describe_value(call, parameter->name, value, "0 or more") : NULL;
    gboolean is_valid = kind == KIND_CHOICE
                            ? value >= 0 && value < (gint64)strlen(parameter->letters)
                            : parameter->place != FIELD(algorithm) || is_algorithm(value);
    return is_valid
               ? NULL
               : describe_value(call, parameter->name, value, "one of the constants of its type");
}

static Finding *check_in_place(Call *call, const BlasCall *blas)
{
    const BlasArray *output = &blas->arrays[SLOT_C];
    for (const BlasArray *input = blas->arrays; blas->checks_in_place && input < output; input++)
        if (input->pointer == output->pointer && output->pointer != NULL &&
            (!input->may_be_output || input->step != output->step))
            return call_finding(call, CAUSE_IN_PLACE_REFUSED,
                                (Details){.names = {NULL, input->name, input->step_name}});
    return NULL;
}

LibraryStatus blas_check(Call *call, BlasCall *blas)
{
    blas->routine->shape(blas);
    Finding *fault = NULL;
    const BlasParameter *parameter;
    for (const char *next = blas->routine->parameters;
         fault == NULL && (parameter = blas_next_parameter(&next));)
        fault = check(call, blas, parameter);
    if (fault == NULL && (fault = check_in_place(call, blas)) == NULL)
        return 0;
    blas->batch = 0;
    gboolean is_silent = blas->checks_only_lda && fault->cause != CAUSE_LEADING_DIMENSION_TOO_SMALL;
    if (is_silent)
        fault->advice = ADVICE_NONE;
    return library_refuse_with(call, is_silent ? 0 : BLAS_INVALID_VALUE, fault);
}

LibraryStatus blas_read_arguments(Call *call, const BlasRoutine *routine, va_list *arguments,
                                  BlasCall *blas)
{
    *blas = (BlasCall){routine, .batch = 1, .compute_type = COMPUTE_TYPE_OF_ROUTINE};
    const BlasParameter *parameter;
    gboolean has_types = FALSE;
    for (const char *next = routine->parameters; (parameter = blas_next_parameter(&next));) {
        ParameterKind kind = parameter->kind;
        has_types |= kind == KIND_TYPE;
        if (kind == KIND_SIZE || kind == KIND_BATCH)
            G_STRUCT_MEMBER(gint64, blas, parameter->place) = read_size(blas, arguments);
        else if (kind == KIND_CHOICE || kind == KIND_OPTION)
            G_STRUCT_MEMBER(gint64, blas, parameter->place) = va_arg(*arguments, int);
        else
            read_for_array(blas, parameter, arguments);
    }
    LibraryStatus status = has_types ? blas_check_types(call, blas) : 0;
    return status != 0 ? status : blas_check(call, blas);
}
