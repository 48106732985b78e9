#include "runtime/libraries/numbers.h"

#define REAL(id, part, name, size)                    \
    {                                                 \
        id, part, FALSE,                              \
        {                                             \
            CTYPE_NUMBER, name, size, .element = part \
        }                                             \
    }
#define COMPLEX(id, part, name, size, real)                                      \
    {                                                                            \
        id, part, TRUE,                                                          \
        {                                                                        \
            CTYPE_ARRAY, name, size, .target = &types[real].element, .length = 2 \
        }                                                                        \
    }

static const NumberType types[] = {
    REAL(CUDA_R_32F, ELEMENT_FLOAT, "float", 4),
    REAL(CUDA_R_64F, ELEMENT_DOUBLE, "double", 8),
    COMPLEX(CUDA_C_32F, ELEMENT_FLOAT, "cuComplex", 8, 0),
    COMPLEX(CUDA_C_64F, ELEMENT_DOUBLE, "cuDoubleComplex", 16, 1),
    REAL(CUDA_R_16F, ELEMENT_HALF, "__half", 2),
    REAL(CUDA_R_16BF, ELEMENT_BF16, "__nv_bfloat16", 2),
    REAL(CUDA_R_8I, ELEMENT_SCHAR, "int8_t", 1),
    REAL(CUDA_R_32I, ELEMENT_INT, "int", 4),
    REAL(CUDA_R_32U, ELEMENT_UINT, "unsigned int", 4),
    REAL(CUDA_R_64I, ELEMENT_LLONG, "long long", 8),
    REAL(CUDA_R_64U, ELEMENT_ULLONG, "unsigned long long", 8),
};

const NumberType *number_type(cudaDataType id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].id == id)
            return &types[i];
    return NULL;
}

const NumberType *number_type_like(const NumberType *type, gboolean is_complex)
{
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].part == type->part && types[i].is_complex == is_complex)
            return &types[i];
    return NULL;
}

void numbers_convert(const Operand *operand, const NumberType *to_type, void *to,
                     const NumberType *from_type, const void *from)
{
    for (gint64 i = 0, n_runs = operand_count_runs(operand); i < n_runs; i++) {
        ElementRun run = operand_run(operand, i);
        if (to_type->is_complex == from_type->is_complex)
            convert_elements(to_type->part, (char *)to + run.start * to_type->element.size,
                             from_type->part,
                             (const char *)from + run.start * from_type->element.size,
                             (gsize)run.count << to_type->is_complex);
        else
            for (gint64 at = run.start; at < run.start + run.count; at++)
                number_store(to_type, to, at, number_load(from_type, from, at));
    }
}
