#include "base/patch.h"

#include "base/convert.h"

gsize array_channels(const Array *array)
{
    return array->rank == 3 && (array->shape[2] == 3 || array->shape[2] == 4) ? array->shape[2] : 1;
}

Patch patch_of(const Array *array)
{
    Patch patch = {array, array->rank < 2, 0, 1, array->count, array_channels(array)};
    if (!patch.is_line) {
        int axis = patch.channels > 1 ? 0 : array->rank - 2;
        patch.height = array->shape[axis];
        patch.width = array->shape[axis + 1];
    }
    patch.rows = patch.height;
    patch.columns = patch.width;
    return patch;
}

static void append_range(GString *text, gsize first, gsize count)
{
    g_string_append_printf(text, count > 1 ? "[%zu..%zu]" : "[%zu]", first, first + count - 1);
}

char *patch_describe(const Patch *patch)
{
    GString *text = g_string_new(patch->array->name);
    if (!patch->is_line && patch->height * patch->width * patch->channels < patch->array->count) {
        g_autofree char *plane = array_describe_subscripts(
            patch->array, patch->array->rank - 2, patch->origin / (patch->height * patch->width));
        g_string_append(text, plane);
    }
    if (patch->rows < patch->height || (!patch->is_line && patch->columns < patch->width))
        append_range(text, patch->top, patch->rows);
    if (patch->columns < patch->width)
        append_range(text, patch->left, patch->columns);
    return g_string_free(text, FALSE);
}

void array_read_reals(const Array *array, gsize first, gsize count, double *reals)
{
    convert_elements(ELEMENT_DOUBLE, reals, array->type,
                     array->data + first * element_size(array->type), count);
    for (gsize i = 0; array->defined != NULL && i < count; i++)
        if (!array_element_defined(array, first + i))
            reals[i] = NAN;
}

gsize span_take(Interval *span, const Array *array, gsize first, gsize count)
{
    double reals[PATCH_RUN];
    gsize others = 0;
    for (gsize done = 0; done < count; done += PATCH_RUN) {
        gsize length = MIN(count - done, PATCH_RUN);
        array_read_reals(array, first + done, length, reals);
        for (gsize i = 0; i < length; i++) {
            if (isfinite(reals[i]))
                *span = (Interval){MIN(span->low, reals[i]), MAX(span->high, reals[i])};
            else
                others++;
        }
    }
    return others;
}

double span_share(Interval span, double value)
{
    /* The values are halved first, because the width of an interval of doubles may overflow. */
    double share = (value / 2 - span.low / 2) / (span.high / 2 - span.low / 2);
    return share > 0 ? MIN(share, 1) : 0;
}
