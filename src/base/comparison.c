#include "base/comparison.h"

#include <math.h>
#include <string.h>

#include "base/convert.h"

/* A loop of a fixed length is one that every compiler vectorises. */
enum { CHUNK = COMPARISON_RUN };

typedef union {
    guint8 bytes[CHUNK * 8];
    guint16 shorts[CHUNK];
    guint32 words[CHUNK];
    guint64 longs[CHUNK];
} Chunk;

void tolerance_clear(Tolerance *tolerance)
{
    g_clear_pointer(&tolerance->rounding, g_free);
    g_clear_pointer(&tolerance->stale, g_free);
}

void output_free(Output *output)
{
    tolerance_clear(&output->tolerance);
    array_unref(output->device);
    array_unref(output->before);
    g_clear_pointer(&output->host, array_unref);
    if (output->field_writers != NULL)
        output->field_writers->free(output->field_writers);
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

static inline double bound_for(double host, gsize index, Tolerance tolerance)
{
    return tolerance.absolute + (tolerance.rounding != NULL ? tolerance.rounding[index] : 0) +
           tolerance.relative * fabs(host);
}

double allowed_error(const Array *host, gsize index, Tolerance tolerance)
{
    return bound_for(scalar_to_double(array_get(host, index)), index, tolerance);
}

/* An infinite difference is never small, though the bound may be infinite too. */
static inline gboolean floats_match(double device, double host, double bound)
{
    double gap = fabs(device - host);
    return ((gap <= bound) & (gap < INFINITY)) | ((isnan(device) != 0) & (isnan(host) != 0));
}

gboolean elements_match(const Array *device, gsize i, const Array *host, gsize j,
                        Tolerance tolerance)
{
    gboolean host_defined = array_element_defined(host, j);
    if (tolerance.stale != NULL && tolerance.stale[i])
        return FALSE;
    if (!array_element_defined(device, i))
        return !host_defined;
    Scalar ours = array_get(device, i), theirs = array_get(host, j);
    if (ours.bytes == theirs.bytes)
        return TRUE;
    if (!host_defined || !element_is_floating(ours.type))
        return FALSE;
    return floats_match(scalar_to_double(ours), scalar_to_double(theirs),
                        allowed_error(host, j, tolerance));
}

/* Returns 1 if every element of the chunk has been written, 0 if none has, and -1 if each element
 * must be checked. */
static int run_defined(const Array *array, gsize first, gsize count)
{
    if (array->defined == NULL)
        return 1;
    gsize size = element_size(array->type), start = first * size / 8;
    const guint8 *bits = array->defined + start;
    if (memcmp(bits, bits + 1, ((first + count) * size - 1) / 8 - start) != 0)
        return -1;
    return bits[0] == 0xff ? 1 : bits[0] == 0 ? 0 : -1;
}

static void read_run(const Array *array, gsize first, gsize count, Chunk *run)
{
    gsize size = element_size(array->type);
    memcpy(run, array->data + first * size, count * size);
    memset(run->bytes + count * size, 0, (CHUNK - count) * size);
}

static void mark_unequal(const Chunk *ours, const Chunk *theirs, gsize size, guint8 *restrict wrong)
{
    if (size == 1)
        for (int k = 0; k < CHUNK; k++)
            wrong[k] = ours->bytes[k] != theirs->bytes[k];
    else if (size == 2)
        for (int k = 0; k < CHUNK; k++)
            wrong[k] = ours->shorts[k] != theirs->shorts[k];
    else if (size == 4)
        for (int k = 0; k < CHUNK; k++)
            wrong[k] = ours->words[k] != theirs->words[k];
    else
        for (int k = 0; k < CHUNK; k++)
            wrong[k] = ours->longs[k] != theirs->longs[k];
}

/* The host's chunk has `count` elements from `first`. */
static void unmark_close(const Chunk *ours, const Chunk *theirs, ElementType type, gsize first,
                         gsize count, Tolerance tolerance, guint8 *restrict wrong)
{
    double a[CHUNK], b[CHUNK], rounding[CHUNK] = {0};
    if (tolerance.rounding != NULL)
        memcpy(rounding, tolerance.rounding + first, count * sizeof *rounding);
    tolerance.rounding = rounding;
    convert_elements(ELEMENT_DOUBLE, a, type, ours, CHUNK);
    convert_elements(ELEMENT_DOUBLE, b, type, theirs, CHUNK);
    for (int k = 0; k < CHUNK; k++)
        wrong[k] &= !floats_match(a[k], b[k], bound_for(b[k], (gsize)k, tolerance));
}

gsize mark_mismatches(const Array *device, gsize i, const Array *host, gsize j, gsize count,
                      Tolerance tolerance, guint8 wrong[COMPARISON_RUN])
{
    gsize size = element_size(device->type);
    int device_defined = run_defined(device, i, count), host_defined = run_defined(host, j, count);
    memset(wrong, 0, CHUNK);
    if (device_defined == 1 && tolerance.stale == NULL &&
        memcmp(device->data + i * size, host->data + j * size, count * size) == 0)
        return 0;
    if (device_defined < 0 || host_defined < 0) {
        for (gsize k = 0; k < count; k++)
            wrong[k] = !elements_match(device, i + k, host, j + k, tolerance);
    } else if (!device_defined) {
        memset(wrong, host_defined, count);
    } else {
        Chunk ours, theirs;
        read_run(device, i, count, &ours);
        read_run(host, j, count, &theirs);
        mark_unequal(&ours, &theirs, size, wrong);
        if (host_defined && element_is_floating(device->type))
            unmark_close(&ours, &theirs, device->type, j, count, tolerance, wrong);
    }
    for (gsize k = 0; tolerance.stale != NULL && k < count; k++)
        wrong[k] |= tolerance.stale[i + k];
    guint16 mismatches = 0;
    for (int k = 0; k < CHUNK; k++)
        mismatches += wrong[k];
    return mismatches;
}

gsize next_mismatch(const Array *device, const Array *host, gsize start, Tolerance tolerance)
{
    guint8 wrong[CHUNK];
    for (; start < device->count; start += CHUNK)
        if (mark_mismatches(device, start, host, start, MIN(CHUNK, device->count - start),
                            tolerance, wrong) > 0)
            return start + (gsize)((guint8 *)memchr(wrong, 1, CHUNK) - wrong);
    return device->count;
}

gsize count_mismatches(const Array *device, const Array *host, Tolerance tolerance)
{
    guint8 wrong[CHUNK];
    gsize count = 0;
    for (gsize start = 0; start < device->count; start += CHUNK)
        count += mark_mismatches(device, start, host, start, MIN(CHUNK, device->count - start),
                                 tolerance, wrong);
    return count;
}

LargestError find_largest_error(const Array *device, const Array *host, Tolerance tolerance)
{
    LargestError largest[2] = {{0}}; /* of those within their bounds, and of those beyond */
    gsize size = element_size(host->type);
    for (gsize start = 0; element_is_floating(host->type) && start < host->count; start += CHUNK) {
        gsize count = MIN(CHUNK, host->count - start);
        const guint8 *ours = device->data + start * size, *theirs = host->data + start * size;
        if (memcmp(ours, theirs, count * size) == 0)
            continue;
        double a[CHUNK], b[CHUNK];
        convert_elements(ELEMENT_DOUBLE, a, host->type, ours, count);
        convert_elements(ELEMENT_DOUBLE, b, host->type, theirs, count);
        for (gsize k = 0; k < count; k++) {
            LargestError here = {start + k, fabs(a[k] - b[k]),
                                 bound_for(b[k], start + k, tolerance)};
            LargestError *best = &largest[here.error > here.allowed];
            if (isfinite(here.error) && here.error > best->error)
                *best = here;
        }
    }
    return largest[largest[1].error > 0];
}
