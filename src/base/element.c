#include "base/element.h"

static const struct {
    const char *name;
    gsize size;
    gboolean is_signed;
} elements[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_CHAR] = {"char", 1, TRUE},       [ELEMENT_UCHAR] = {"unsigned char", 1, FALSE},
    [ELEMENT_SHORT] = {"short", 2, TRUE},     [ELEMENT_USHORT] = {"unsigned short", 2, FALSE},
    [ELEMENT_INT] = {"int", 4, TRUE},         [ELEMENT_UINT] = {"unsigned", 4, FALSE},
    [ELEMENT_LLONG] = {"long long", 8, TRUE}, [ELEMENT_ULLONG] = {"unsigned long long", 8, FALSE},
    [ELEMENT_HALF] = {"half", 2, TRUE},       [ELEMENT_FLOAT] = {"float", 4, TRUE},
    [ELEMENT_DOUBLE] = {"double", 8, TRUE},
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
