/* The combinations of types that the Ex routines accept. */
#include "runtime/libraries/blas.h"

enum {
    COMPUTE_16F = 64,
    COMPUTE_32F = 68,
    COMPUTE_64F = 70,
    COMPUTE_32I = 72,
    COMPUTE_32F_FAST_16F = 74,
    COMPUTE_32F_FAST_16BF = 75,
    COMPUTE_32F_FAST_TF32 = 77,
};

/* The type of the arithmetic, which is that of the scalars too. */
typedef struct {
    cudaDataType input, output, arithmetic;
} Combination;

static const Combination products[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},   {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F}, {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},    {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},   {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},   {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

/* Each constant is followed by its "pedantic" twin. */
static ElementType precision_of(gint64 compute_type)
{
    switch (compute_type) {
    case COMPUTE_16F:
    case COMPUTE_16F + 1:
        return ELEMENT_HALF;
    case COMPUTE_32F:
    case COMPUTE_32F + 1:
    case COMPUTE_32F_FAST_16F:
    case COMPUTE_32F_FAST_16BF:
    case COMPUTE_32F_FAST_TF32:
        return ELEMENT_FLOAT;
    case COMPUTE_64F:
    case COMPUTE_64F + 1:
        return ELEMENT_DOUBLE;
    case COMPUTE_32I:
    case COMPUTE_32I + 1:
        return ELEMENT_INT;
    default:
        return number_type((cudaDataType)compute_type) != NULL
                   ? number_type((cudaDataType)compute_type)->part
                   : ELEMENT_TYPE_COUNT;
    }
}

static gboolean choose_for_product(BlasCall *blas)
{
    BlasArray *arrays = blas->arrays;
    blas->may_round_inputs = blas->compute_type >= COMPUTE_32F_FAST_16F;
    for (gsize i = 0; i < G_N_ELEMENTS(products); i++) {
        const NumberType *input = number_type(products[i].input);
        const NumberType *arithmetic = number_type(products[i].arithmetic);
        if (arrays[SLOT_A].type != input || arrays[SLOT_B].type != input ||
            arrays[SLOT_C].type != number_type(products[i].output) ||
            (blas->compute_type == COMPUTE_TYPE_OF_ROUTINE
                 ? arithmetic->id != blas->routine->type
                 : arithmetic->part != precision_of(blas->compute_type)))
            continue;
        arrays[SLOT_ALPHA].type = arrays[SLOT_BETA].type = arithmetic;
        return TRUE;
    }
    return FALSE;
}

/* Short floats are computed with as floats. */
static gboolean fits_vectors(const BlasCall *blas)
{
    const BlasArray *arrays = blas->arrays;
    const NumberType *type = arrays[SLOT_X].type;
    if (type == NULL || !element_is_floating(type->part))
        return FALSE;
    const NumberType *arithmetic = element_is_narrow(type->part) ? number_type(CUDA_R_32F) : type;
    const NumberType *result = type;
    if (arrays[SLOT_Y].name == NULL && arrays[SLOT_RESULT].name != NULL) {
        result = number_type_like(type, FALSE);
        arithmetic = number_type_like(arithmetic, FALSE);
    }
    return blas->compute_type == arithmetic->id &&
           (arrays[SLOT_Y].name == NULL || arrays[SLOT_Y].type == type) &&
           (arrays[SLOT_ALPHA].name == NULL || arrays[SLOT_ALPHA].type == arithmetic) &&
           (arrays[SLOT_RESULT].name == NULL || arrays[SLOT_RESULT].type == result);
}

LibraryStatus blas_check_types(Call *call, BlasCall *blas)
{
    if (blas->arrays[SLOT_C].name != NULL ? choose_for_product(blas) : fits_vectors(blas))
        return 0;
    return library_refuse_with(call, BLAS_NOT_SUPPORTED,
                               call_finding(call, CAUSE_TYPES_REFUSED, (Details){0}));
}
