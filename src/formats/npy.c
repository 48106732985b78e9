/* NumPy's format: a magic string, a version, a Python dictionary, then the elements. */
#include <errno.h>
#include <string.h>

#include "base/convert.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "formats/datafile.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, MOST_AXES = 64, LONGEST_HEADER = 1 << 20, BATCH = 4096 };

/* The package ml_dtypes saves its bfloat16 as V2, its e5m2 as f1, and its other types as V1. */
static const char *const type_codes[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_CHAR] = "i1",   [ELEMENT_UCHAR] = "u1", [ELEMENT_SCHAR] = "i1",
    [ELEMENT_BOOL] = "b1",   [ELEMENT_SHORT] = "i2", [ELEMENT_USHORT] = "u2",
    [ELEMENT_INT] = "i4",    [ELEMENT_UINT] = "u4",  [ELEMENT_LLONG] = "i8",
    [ELEMENT_ULLONG] = "u8", [ELEMENT_HALF] = "f2",  [ELEMENT_BF16] = "V2",
    [ELEMENT_E4M3] = "V1",   [ELEMENT_E5M2] = "f1",  [ELEMENT_FLOAT] = "f4",
    [ELEMENT_DOUBLE] = "f8"};

typedef struct {
    const char *path;
    FILE *file;
    ElementType type;
    gboolean big_endian, column_major;
    int rank;
    gsize shape[MOST_AXES], count;
} Npy;

static gboolean damaged(const Npy *npy, GError **error)
{
    return fail(error, ERROR_INPUT, "%s has a damaged header", npy->path);
}

/* What follows `key` and its colon, or NULL. */
static const char *find_value(const char *header, const char *key)
{
    const char *value = strstr(header, key);
    return value != NULL ? value + strlen(key) + strspn(value + strlen(key), "'\" :") : NULL;
}

static gboolean parse_type(Npy *npy, const char *value, GError **error)
{
    npy->big_endian = value[0] == '>';
    value += strspn(value, "<>|=");
    g_autofree char *code = g_strndup(value, strcspn(value, "'\""));
    for (ElementType type = 0; type < ELEMENT_TYPE_COUNT; type++) {
        if (strcmp(code, type_codes[type]) == 0) {
            npy->type = type == ELEMENT_CHAR ? ELEMENT_SCHAR : type;
            return TRUE;
        }
    }
    const char *what = code[0] == '['                     ? "records with named fields"
                       : code[0] == 'c'                   ? "complex numbers"
                       : code[0] == 'f'                   ? "long doubles"
                       : code[0] == 'O'                   ? "Python objects"
                       : code[0] == 'U' || code[0] == 'S' ? "strings"
                       : code[0] == 'M' || code[0] == 'm' ? "times"
                                                          : "an unknown type";
    return fail(error, ERROR_INPUT,
                "%s holds %s; only integers, booleans and floats of up to 64 bits can be loaded",
                npy->path, what);
}

static gboolean parse_shape(Npy *npy, const char *value, GError **error)
{
    npy->count = 1;
    for (value += strspn(value, "( "); *value != ')'; value += strspn(value, "L, ")) {
        if (!g_ascii_isdigit(*value) || npy->rank == MOST_AXES)
            return damaged(npy, error);
        char *end;
        gsize length = npy->shape[npy->rank++] = g_ascii_strtoull(value, &end, 10);
        if (!g_size_checked_mul(&npy->count, npy->count, length))
            return damaged(npy, error);
        value = end;
    }
    return npy->count > 0 || fail(error, ERROR_INPUT, "%s holds no elements", npy->path);
}

static gboolean read_header(Npy *npy, GError **error)
{
    guint8 start[MAGIC_BYTES + 2];
    if (fread(start, sizeof start, 1, npy->file) != 1 || memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return fail(error, ERROR_INPUT, "%s is not a .npy file; numpy.save writes one", npy->path);
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail(error, ERROR_INPUT,
                    "%s is in version %d of the .npy format; versions 1 to 3 are supported",
                    npy->path, version);
    guint32 length = 0;
    if (fread(&length, version == 1 ? 2 : 4, 1, npy->file) != 1 || length > LONGEST_HEADER)
        return damaged(npy, error);
    g_autofree char *header = g_malloc0(length + 1);
    if (fread(header, length, 1, npy->file) != 1)
        return damaged(npy, error);
    const char *type = find_value(header, "descr"), *shape = find_value(header, "shape");
    const char *order = find_value(header, "fortran_order");
    if (type == NULL || shape == NULL || order == NULL)
        return damaged(npy, error);
    npy->column_major = g_str_has_prefix(order, "True");
    return parse_type(npy, type, error) && parse_shape(npy, shape, error);
}

static void reverse_bytes(guint8 *elements, gsize count, gsize size)
{
    for (guint8 *element = elements; element < elements + count * size; element += size) {
        for (gsize k = 0; k < size / 2; k++) {
            guint8 byte = element[k];
            element[k] = element[size - 1 - k];
            element[size - 1 - k] = byte;
        }
    }
}

/* Where the file's element `position` goes in row-major order, when its first axis varies fastest.
 */
static gsize row_major_index(const Npy *npy, gsize position)
{
    gsize index = 0;
    for (int axis = 0; axis < npy->rank; axis++) {
        index = index * npy->shape[axis] + position % npy->shape[axis];
        position /= npy->shape[axis];
    }
    return index;
}

static gboolean check_fit(const Npy *npy, const guint8 *read, const guint8 *converted,
                          ElementType type, gsize count, GError **error)
{
    if (type == npy->type)
        return TRUE;
    for (gsize k = 0; k < count; k++) {
        Scalar value = scalar_from(npy->type, read + k * element_size(npy->type));
        Scalar kept = scalar_from(type, converted + k * element_size(type));
        if (!scalar_fits(value, kept)) {
            g_autofree char *text = scalar_format(value, 0);
            return fail(
                error, ERROR_INPUT,
                "%s holds %s, which does not fit an element of type %s; the file's type is %s",
                npy->path, text, element_name(type), element_name(npy->type));
        }
    }
    return TRUE;
}

static gboolean read_elements(const Npy *npy, Array *array, GError **error)
{
    _Alignas(8) guint8 read[BATCH * 8], converted[BATCH * 8];
    gsize size = element_size(array->type);
    for (gsize done = 0; done < npy->count; done += BATCH) {
        gsize count = MIN(BATCH, npy->count - done);
        gsize got = fread(read, element_size(npy->type), count, npy->file);
        if (got != count)
            return fail(error, ERROR_INPUT,
                        "%s is cut short: it ends after %zu of its %zu elements", npy->path,
                        done + got, npy->count);
        if (npy->big_endian)
            reverse_bytes(read, count, element_size(npy->type));
        guint8 *out = npy->column_major ? converted : array->data + done * size;
        convert_elements(array->type, out, npy->type, read, count);
        if (!check_fit(npy, read, out, array->type, count, error) || !interrupt_check(error))
            return FALSE;
        for (gsize k = 0; npy->column_major && k < count; k++)
            memcpy(array->data + row_major_index(npy, done + k) * size, out + k * size, size);
    }
    return TRUE;
}

/* Settles the types of the file's elements and of the array's. */
static gboolean choose_type(Npy *npy, DataRequest *request, ElementType *type, GError **error)
{
    *type = request->form->type != TYPE_OF_FILE ? request->form->type : npy->type;
    if (npy->type == ELEMENT_E4M3 && !element_is_fp8(request->form->type))
        return fail(error, ERROR_INPUT,
                    "%s holds bytes of a type that it does not name; declare the array as "
                    "__nv_fp8_e4m3 or __nv_fp8_e5m2",
                    npy->path);
    /* PyTorch cannot give NumPy these types, so its users save tensor.view(torch.int16). */
    request->took_bits = npy_saved_type(*type) != *type && !element_is_floating(npy->type) &&
                         npy->type != ELEMENT_BOOL &&
                         element_size(npy->type) == element_size(*type);
    if (request->took_bits || npy->type == ELEMENT_E4M3)
        npy->type = *type;
    return TRUE;
}

Array *npy_read(FILE *file, const char *label, DataRequest *request, GError **error)
{
    Npy npy = {.path = label, .file = file};
    ElementType type;
    if (!read_header(&npy, error) || !choose_type(&npy, request, &type, error))
        return NULL;
    gboolean flat = npy.rank == 0 || npy.rank > ARRAY_MAX_RANK;
    g_autoptr(Array) array = array_new(request->form->name, type, flat ? 1 : npy.rank,
                                       flat ? &npy.count : npy.shape, error);
    if (array != NULL && array->bytes > request->most_bytes) {
        fail(error, ERROR_INPUT, "%s would take %zu MiB; the limit on this machine is %zu MiB",
             label, array->bytes >> 20, request->most_bytes >> 20);
        return NULL;
    }
    return array != NULL && read_elements(&npy, array, error) ? g_steal_pointer(&array) : NULL;
}

Array *npy_load(DataRequest *request, GError **error)
{
    FILE *file = fopen(request->path, "rbe");
    if (file == NULL) {
        fail(error, ERROR_INPUT, "cannot read %s: %s", request->path, g_strerror(errno));
        return NULL;
    }
    Array *array = npy_read(file, request->path, request, error);
    fclose(file);
    return array;
}

ElementType npy_saved_type(ElementType type)
{
    return element_is_narrow(type) && type != ELEMENT_HALF ? ELEMENT_FLOAT : type;
}

void npy_write(FILE *file, const Array *array)
{
    ElementType type = npy_saved_type(array->type);
    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                    element_size(type) == 1 ? '|' : '<', type_codes[type]);
    for (int axis = 0; axis < array->rank; axis++)
        g_string_append_printf(header, axis > 0 ? ", %zu" : "%zu", array->shape[axis]);
    g_string_append(header, array->rank == 1 ? ",), }" : "), }");
    /* The elements start at a multiple of 64 bytes. */
    while ((MAGIC_BYTES + 4 + header->len + 1) % 64 != 0)
        g_string_append_c(header, ' ');
    gsize length = header->len + 1;
    fprintf(file, "%s%c%c%c%c%s\n", MAGIC, 1, 0, (int)(length & 255), (int)(length >> 8),
            header->str);
    _Alignas(8) guint8 converted[BATCH * 8];
    for (gsize done = 0; done < array->count && !ferror(file); done += BATCH) {
        gsize count = MIN(BATCH, array->count - done);
        convert_elements(type, converted, array->type,
                         array->data + done * element_size(array->type), count);
        fwrite(converted, element_size(type), count, file);
    }
}
