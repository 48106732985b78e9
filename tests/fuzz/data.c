/* A .npy or .csv file, read as any element type. What loads must come back the same from a file
 * that it is saved to, in either format. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/convert.h"
#include "formats/datafile.h"
#include "targets.h"

static Array *load(gboolean is_npy, const void *bytes, gsize length, const Array *form,
                   GError **error)
{
    const char *path = fuzz_file(bytes, length);
    return is_npy ? npy_load(&(DataRequest){path, NULL, form, G_MAXSIZE}, error)
                  : csv_load(path, form, error);
}

static void assert_round_trip(const Array *array, gboolean is_npy, char separator)
{
    char *saved;
    gsize length;
    FILE *file = open_memstream(&saved, &length);
    if (is_npy)
        npy_write(file, array);
    else
        g_assert_true(csv_write(file, array, separator, NULL));
    fclose(file);
    g_autoptr(GError) error = NULL;
    g_autoptr(Array) again = load(is_npy, saved, length, array, &error);
    free(saved);
    g_assert_no_error(error);
    g_assert_cmpuint(again->count, ==, array->count);
    for (gsize i = 0; i < array->count; i++) {
        Scalar before = array_get(array, i), after = array_get(again, i);
        g_assert_true(before.bytes == after.bytes ||
                      (isnan(scalar_to_double(before)) && isnan(scalar_to_double(after))));
    }
}

void fuzz_data(const guint8 *bytes, gsize length)
{
    gboolean is_npy = length > 0 && bytes[0] == 0x93;
    g_autoptr(GError) error = NULL;
    g_autoptr(Array) array =
        load(is_npy, bytes, length,
             &(Array){.name = "a", .type = (ElementType)(length % ELEMENT_TYPE_COUNT), .rank = 1},
             &error);
    assert_result_or_error(array != NULL, error);
    if (array == NULL)
        return;
    assert_round_trip(array, TRUE, 0);
    assert_round_trip(array, FALSE, length % 2 == 0 ? ',' : ' ');
}
