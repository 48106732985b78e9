#include "cxx/literals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Its type is the first that holds it, of those that its base and suffix allow. */
static gboolean read_integer(const char *text, Scalar *value)
{
    gboolean binary = text[0] == '0' && g_ascii_tolower(text[1]) == 'b' && text[2] != '\0';
    char *end;
    errno = 0;
    value->bytes = g_ascii_strtoull(binary ? text + 2 : text, &end, binary ? 2 : 0);
    static const char *const suffixes[] = {"", "u", "l", "ll", "ul", "lu", "ull", "llu", NULL};
    g_autofree char *suffix = g_ascii_strdown(end, -1);
    gboolean is_unsigned = strchr(suffix, 'u') != NULL, is_long = strchr(suffix, 'l') != NULL;
    if (!is_long && !is_unsigned && value->bytes <= G_MAXINT32)
        value->type = ELEMENT_INT;
    else if (!is_long && (is_unsigned || text[0] == '0') && value->bytes <= G_MAXUINT32)
        value->type = ELEMENT_UINT;
    else
        value->type = is_unsigned || value->bytes > G_MAXINT64 ? ELEMENT_ULLONG : ELEMENT_LLONG;
    return errno == 0 && g_strv_contains(suffixes, suffix);
}

static gboolean read_real(const char *text, Scalar *value)
{
    char *end;
    double real = g_ascii_strtod(text, &end);
    gboolean single = g_ascii_strcasecmp(end, "f") == 0;
    /* Rounding by way of a double could give the neighbouring float. */
    float narrow = strtof(text, NULL);
    *value = single ? scalar_from(ELEMENT_FLOAT, &narrow) : scalar_from(ELEMENT_DOUBLE, &real);
    return single || *end == '\0' || g_ascii_strcasecmp(end, "l") == 0;
}

static gboolean read_number(char *text, Scalar *value)
{
    char *out = text;
    for (const char *in = text; (*out = *in) != '\0'; in++)
        out += *in != '\'';
    gboolean hexadecimal = text[0] == '0' && g_ascii_tolower(text[1]) == 'x';
    return (strpbrk(text, hexadecimal ? ".pP" : ".eE") != NULL ? read_real : read_integer)(text,
                                                                                           value);
}

/* `text` is what stands between the quotes. */
static gboolean read_character(const char *text, Scalar *value)
{
    static const char escapes[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *escape = text[0] == '\\' ? strchr(escapes, text[1]) : NULL;
    guint64 code = (guchar)(escape != NULL ? meanings[escape - escapes] : text[0]);
    *value = (Scalar){ELEMENT_CHAR, code};
    if (text[0] != '\\' || escape != NULL)
        return strlen(text) == (escape != NULL ? 2 : 1);
    gboolean hexadecimal = text[1] == 'x';
    return g_ascii_string_to_unsigned(text + 1 + hexadecimal, hexadecimal ? 16 : 8, 0, 255,
                                      &value->bytes, NULL);
}

gboolean cxx_literal_value(const char *text, gsize length, Scalar *value)
{
    if (length == 0)
        return FALSE;
    gsize quotes = text[0] == '\'';
    if (quotes ? length < 3 || text[length - 1] != '\'' : !g_ascii_isdigit(text[text[0] == '.']))
        return FALSE;
    g_autofree char *inside = g_strndup(text + quotes, length - 2 * quotes);
    return quotes ? read_character(inside, value) : read_number(inside, value);
}

gboolean cxx_element_named(const char *word, gsize length, ElementType *element)
{
    static const struct {
        const char *name;
        ElementType element;
    } names[] = {
        {"int8_t", ELEMENT_SCHAR},       {"uint8_t", ELEMENT_UCHAR},
        {"uchar", ELEMENT_UCHAR},        {"int16_t", ELEMENT_SHORT},
        {"uint16_t", ELEMENT_USHORT},    {"ushort", ELEMENT_USHORT},
        {"int32_t", ELEMENT_INT},        {"uint32_t", ELEMENT_UINT},
        {"uint", ELEMENT_UINT},          {"int64_t", ELEMENT_LLONG},
        {"uint64_t", ELEMENT_ULLONG},    {"size_t", ELEMENT_ULLONG},
        {"half", ELEMENT_HALF},          {"__half", ELEMENT_HALF},
        {"float", ELEMENT_FLOAT},        {"double", ELEMENT_DOUBLE},
        {"__nv_bfloat16", ELEMENT_BF16}, {"nv_bfloat16", ELEMENT_BF16},
        {"__nv_fp8_e4m3", ELEMENT_E4M3}, {"__nv_fp8_e5m2", ELEMENT_E5M2},
        {"bool", ELEMENT_BOOL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strncmp(names[i].name, word, length) == 0 && names[i].name[length] == '\0') {
            *element = names[i].element;
            return TRUE;
        }
    }
    return FALSE;
}
