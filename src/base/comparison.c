#include "base/comparison.h"

#include <math.h>
#include <string.h>

#include "base/convert.h"

/* Arrays are compared a run at a time, and element by element only in a run that differs. */
enum { RUN = 256 };

void output_free(Output *output)
{
    array_unref(output->device);
    array_unref(output->before);
    g_clear_pointer(&output->host, array_unref);
    g_free(output->explanation);
    g_free(output);
}

const char *diagnosis_name(Diagnosis diagnosis)
{
    static const char *const names[] = {NULL,
#define X(id, name) name,
                                        DIAGNOSES(X)
#undef X
    };
    return names[diagnosis];
}

/* An infinite difference is never small, though the bound may be infinite too. */
static inline gboolean is_close(double device, double host, Tolerance tolerance)
{
    double gap = fabs(device - host);
    return (gap <= tolerance.absolute + tolerance.relative * fabs(host)) & (gap < INFINITY);
}

gboolean elements_match(const Array *device, gsize i, const Array *host, gsize j,
                        Tolerance tolerance)
{
    gboolean host_defined = array_element_defined(host, j);
    if (!array_element_defined(device, i))
        return !host_defined;
    Scalar ours = array_get(device, i), theirs = array_get(host, j);
    if (ours.bytes == theirs.bytes)
        return TRUE;
    if (!host_defined || !element_is_floating(ours.type))
        return FALSE;
    double a = scalar_to_double(ours), b = scalar_to_double(theirs);
    return (isnan(a) && isnan(b)) || is_close(a, b, tolerance);
}

/* Whether all the bytes of a run, which starts at a multiple of 8, have been written. */
static gboolean run_defined(const Array *array, gsize offset, gsize bytes)
{
    if (array->defined == NULL)
        return TRUE;
    const guint8 *bits = array->defined + offset / 8;
    return bits[0] == 0xff && memcmp(bits, bits + 1, bytes / 8 - 1) == 0;
}

static gboolean run_is_close(const Array *device, const Array *host, gsize offset,
                             Tolerance tolerance)
{
    double ours[RUN], theirs[RUN];
    convert_elements(ELEMENT_DOUBLE, ours, device->type, device->data + offset, RUN);
    convert_elements(ELEMENT_DOUBLE, theirs, host->type, host->data + offset, RUN);
    int all = 1;
    for (int k = 0; k < RUN; k++)
        all &= is_close(ours[k], theirs[k], tolerance);
    return all;
}

/* TRUE only if the whole run from `start` matches; FALSE leaves it open. */
static gboolean run_matches(const Array *device, const Array *host, gsize start,
                            Tolerance tolerance)
{
    gsize size = element_size(device->type), offset = start * size, bytes = RUN * size;
    if (start + RUN > device->count || !run_defined(device, offset, bytes))
        return FALSE;
    return memcmp(device->data + offset, host->data + offset, bytes) == 0 ||
           (element_is_floating(device->type) && run_defined(host, offset, bytes) &&
            run_is_close(device, host, offset, tolerance));
}

gsize next_mismatch(const Array *device, const Array *host, gsize start, Tolerance tolerance)
{
    gsize index = start;
    while (index < device->count) {
        if (index % RUN == 0 && run_matches(device, host, index, tolerance))
            index += RUN;
        else if (elements_match(device, index, host, index, tolerance))
            index++;
        else
            return index;
    }
    return device->count;
}

gsize count_mismatches(const Array *device, const Array *host, Tolerance tolerance)
{
    gsize count = 0;
    for (gsize i = next_mismatch(device, host, 0, tolerance); i < device->count;
         i = next_mismatch(device, host, i + 1, tolerance))
        count++;
    return count;
}
