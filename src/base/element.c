#include "base/element.h"

static const struct {
    const char *name;
    gsize size;
    gboolean is_signed;
    int precision;
    const char *header;
} elements[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_CHAR] = {"char", 1, TRUE},
    [ELEMENT_UCHAR] = {"unsigned char", 1, FALSE},
    [ELEMENT_SCHAR] = {"signed char", 1, TRUE},
    [ELEMENT_BOOL] = {"bool", 1, FALSE},
    [ELEMENT_SHORT] = {"short", 2, TRUE},
    [ELEMENT_USHORT] = {"unsigned short", 2, FALSE},
    [ELEMENT_INT] = {"int", 4, TRUE},
    [ELEMENT_UINT] = {"unsigned", 4, FALSE},
    [ELEMENT_LLONG] = {"long long", 8, TRUE},
    [ELEMENT_ULLONG] = {"unsigned long long", 8, FALSE},
    [ELEMENT_HALF] = {"half", 2, TRUE, 11, "cuda_fp16.h"},
    [ELEMENT_BF16] = {"__nv_bfloat16", 2, TRUE, 8, "cuda_bf16.h"},
    [ELEMENT_E4M3] = {"__nv_fp8_e4m3", 1, TRUE, 4, "cuda_fp8.h"},
    [ELEMENT_E5M2] = {"__nv_fp8_e5m2", 1, TRUE, 3, "cuda_fp8.h"},
    [ELEMENT_FLOAT] = {"float", 4, TRUE, 24},
    [ELEMENT_DOUBLE] = {"double", 8, TRUE, 53},
};

const char *element_name(ElementType type)
{
    return elements[type].name;
}

gsize element_size(ElementType type)
{
    return elements[type].size;
}

gboolean element_is_floating(ElementType type)
{
    return type >= ELEMENT_HALF;
}

gboolean element_is_signed(ElementType type)
{
    return elements[type].is_signed;
}

gboolean element_is_narrow(ElementType type)
{
    return type >= ELEMENT_HALF && type < ELEMENT_FLOAT;
}

gboolean element_is_fp8(ElementType type)
{
    return type == ELEMENT_E4M3 || type == ELEMENT_E5M2;
}

int element_precision(ElementType type)
{
    return elements[type].precision;
}

ElementType element_promoted(ElementType type)
{
    return element_is_narrow(type) ? ELEMENT_FLOAT : MAX(type, ELEMENT_INT);
}

ElementType element_bits_type(ElementType type)
{
    ElementType bits = ELEMENT_UCHAR;
    element_plain(element_size(type), FALSE, FALSE, &bits);
    return bits;
}

const char *element_header(ElementType type)
{
    return elements[type].header;
}

gboolean element_of_struct(const char *name, ElementType *type)
{
    static const struct {
        const char *name;
        ElementType type;
    } structs[] = {{"__half", ELEMENT_HALF},
                   {"__nv_bfloat16", ELEMENT_BF16},
                   {"__nv_fp8_e4m3", ELEMENT_E4M3},
                   {"__nv_fp8_e5m2", ELEMENT_E5M2}};
    for (gsize i = 0; i < G_N_ELEMENTS(structs); i++) {
        if (g_str_equal(name, structs[i].name)) {
            *type = structs[i].type;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean element_plain(gsize size, gboolean is_floating, gboolean is_signed, ElementType *type)
{
    for (ElementType each = 0; each < ELEMENT_TYPE_COUNT; each++) {
        if (element_size(each) == size && element_is_floating(each) == is_floating &&
            element_is_signed(each) == is_signed && !element_is_fp8(each)) {
            *type = each;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean is_small_integer(ElementType type)
{
    return type <= ELEMENT_BOOL;
}

gboolean elements_alike(ElementType parameter, ElementType array)
{
    if (is_small_integer(parameter) && is_small_integer(array))
        return parameter == ELEMENT_BOOL || array == ELEMENT_BOOL ||
               element_is_signed(parameter) == element_is_signed(array);
    /* __nv_fp8_storage_t is an unsigned char. */
    if (element_is_fp8(array) && parameter == ELEMENT_UCHAR)
        return TRUE;
    /* NumPy has no bfloat16 or fp8 of its own, so their bits often come as integers. */
    if (element_is_narrow(parameter) && parameter != ELEMENT_HALF && !element_is_floating(array))
        return element_size(parameter) == element_size(array);
    return parameter == array;
}
