/* Each test here reports a pattern only if it is true of all the mismatches.
 */
#include "workspace/compare/diagnose.h"

#include <math.h>
#include <string.h>

#include "base/words.h"

enum { MOST_RANGES = 3, FARTHEST_SHIFT = 1 << 14, MOST_SHIFTS = 16, STRIP = 8, LEAST_EVIDENCE = 3 };

static G_GNUC_PRINTF(3, 4) gboolean
    set_diagnosis(Output *output, Diagnosis diagnosis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output->explanation = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output->diagnosis = diagnosis;
    return TRUE;
}

static gsize mismatch_from(const Output *output, gsize start)
{
    return next_mismatch(output->device, output->host, start, output->tolerance);
}

static gboolean same_value(const Output *output, gsize device_index, gsize host_index)
{
    return elements_match(output->device, device_index, output->host, host_index,
                          output->tolerance);
}

static double value_at(const Array *array, gsize index)
{
    return scalar_to_double(array_get(array, index));
}

/* The elements from `first` on, with what is known of each. */
typedef struct {
    gsize first, count;
    guint8 wrong[COMPARISON_RUN], written[COMPARISON_RUN];
    double device[COMPARISON_RUN], host[COMPARISON_RUN];
} ElementRun;

/* Moves to the next run of elements (the first, if `run` is all zero), and sets `wrong`. Returns
 * FALSE at the end. */
static gboolean next_run(const Output *output, ElementRun *run)
{
    run->first += run->count;
    run->count = MIN(COMPARISON_RUN, output->device->count - run->first);
    if (run->count > 0)
        mark_mismatches(output->device, run->first, output->host, run->first, run->count,
                        output->tolerance, run->wrong);
    return run->count > 0;
}

/* If the writers are not known, an element that kept its value counts as not written. */
static void read_written(const Output *output, ElementRun *run)
{
    gsize changed = mark_mismatches(output->device, run->first, output->before, run->first,
                                    run->count, (Tolerance){0, 0}, run->written);
    Writer writer;
    for (gsize k = 0; output->writers != NULL && changed < run->count && k < run->count; k++)
        if (!run->written[k] && array_element_defined(output->device, run->first + k))
            run->written[k] = output->writers->find(output->writers, run->first + k, &writer);
}

static void read_values(const Output *output, ElementRun *run)
{
    ElementType type = output->device->type;
    gsize offset = run->first * element_size(type);
    convert_elements(ELEMENT_DOUBLE, run->device, type, output->device->data + offset, run->count);
    convert_elements(ELEMENT_DOUBLE, run->host, type, output->host->data + offset, run->count);
}

/* The first index from `start` that matches, or `end`. */
static gsize match_from(const Output *output, gsize start, gsize end)
{
    guint8 wrong[COMPARISON_RUN];
    for (; start < end; start += COMPARISON_RUN) {
        gsize count = MIN(COMPARISON_RUN, end - start);
        if (mark_mismatches(output->device, start, output->host, start, count, output->tolerance,
                            wrong) < count)
            return start + (gsize)((guint8 *)memchr(wrong, 0, count) - wrong);
    }
    return end;
}

static const char *no_writer_phrase(const Output *output)
{
    return output->writers != NULL || output->untouched || output->tolerance.stale != NULL
               ? "No thread wrote"
               : "No thread changed";
}

/* "m[1..3][4..7]", if the mismatches are just such a part of a matrix; otherwise NULL. */
static char *describe_rectangle(const Output *output)
{
    const Array *array = output->device;
    gsize stride = array->shape[array->rank - 1], first = mismatch_from(output, 0);
    gsize top = first / stride, left = first % stride;
    gsize width = match_from(output, first, (top + 1) * stride) - first;
    gsize height = output->mismatches / width;
    if (array->rank != 2 || height < 2 || height * width != output->mismatches ||
        top + height > array->shape[0])
        return NULL;
    for (gsize start = first; start < first + height * stride; start += stride)
        if (match_from(output, start, start + width) < start + width)
            return NULL;
    g_autofree char *columns =
        g_strdup_printf(width > 1 ? "%zu..%zu" : "%zu", left, left + width - 1);
    return g_strdup_printf("%s[%zu..%zu][%s]", array->name, top, top + height - 1, columns);
}

/* "a[96..99]", or "a[1], a[3], a[5] and 47 more". */
static char *describe_mismatches(const Output *output)
{
    char *rectangle = describe_rectangle(output);
    if (rectangle != NULL)
        return rectangle;
    const Array *array = output->device;
    GString *text = g_string_new(NULL);
    gsize listed = 0, first = mismatch_from(output, 0);
    gsize width = array->shape[array->rank - 1];
    for (int range = 0; range < MOST_RANGES && first < array->count; range++) {
        gsize last = match_from(output, first, (first / width + 1) * width) - 1;
        g_autofree char *element = array_describe_element(array, first);
        g_string_append_printf(text, "%s%s", range > 0 ? ", " : "", element);
        g_autofree char *end = g_strdup_printf("..%zu", last % width);
        if (last > first)
            g_string_insert(text, strrchr(text->str, ']') - text->str, end);
        listed += last + 1 - first;
        first = mismatch_from(output, last + 1);
    }
    if (listed < output->mismatches)
        g_string_append_printf(text, " and %zu more", output->mismatches - listed);
    return g_string_free(text, FALSE);
}

/* The elements that a grid covers with one thread for each: the corner of a matrix, or the start of
 * a 1-D array. */
typedef struct {
    gsize stride, columns, rows;
} GridReach;

static gboolean is_one_dimensional(const Output *output)
{
    return output->device->rank != 2 || (output->grid.y == 1 && output->block.y == 1);
}

static GridReach reach_of(const Output *output, Dim3 grid)
{
    const Array *array = output->device;
    if (is_one_dimensional(output))
        return (GridReach){array->count,
                           MIN(dim3_volume(grid), array->count) * dim3_volume(output->block), 1};
    return (GridReach){array->shape[1], (gsize)grid.x * output->block.x,
                       (gsize)grid.y * output->block.y};
}

/* Whether the covered elements were all written, as far as we can tell, and no others were. */
static gboolean wrote_only(const Output *output, GridReach reach)
{
    gboolean any = FALSE;
    gsize row = 0, column = 0;
    for (ElementRun run = {0}; next_run(output, &run);) {
        read_written(output, &run);
        for (gsize k = 0; k < run.count; k++) {
            gboolean inside = column < reach.columns && row < reach.rows;
            if (inside ? !run.written[k] && (output->writers != NULL || run.wrong[k])
                       : run.written[k])
                return FALSE;
            any |= run.written[k];
            if (++column == reach.stride) {
                column = 0;
                row++;
            }
        }
    }
    return any;
}

static gboolean too_few_threads(Output *output, const char *elements)
{
    const Array *array = output->device;
    GridReach reach = reach_of(output, output->grid);
    if (!wrote_only(output, reach))
        return FALSE;
    gsize block = dim3_volume(output->block);
    if (!is_one_dimensional(output))
        return set_diagnosis(output, DIAGNOSIS_TOO_FEW_THREADS,
                             "%s %s: the grid is %zu threads wide and %zu high, but the matrix has "
                             "%zu columns and %zu rows.",
                             no_writer_phrase(output), elements, reach.columns, reach.rows,
                             array->shape[1], array->shape[0]);
    return set_diagnosis(
        output, DIAGNOSIS_TOO_FEW_THREADS, "%s %s: the grid has %zu thread%s for %zu elements.%s",
        no_writer_phrase(output), elements, reach.columns, plural(reach.columns), array->count,
        output->grid.x > 1 && array->count / block == output->grid.x
            ? " Integer division rounds down."
            : "");
}

static gboolean unwritten(Output *output)
{
    for (ElementRun run = {0}; next_run(output, &run);) {
        if (memchr(run.wrong, 1, run.count) == NULL)
            continue;
        read_written(output, &run);
        for (gsize k = 0; k < run.count; k++)
            if (run.wrong[k] & run.written[k])
                return FALSE;
    }
    g_autofree char *elements = describe_mismatches(output);
    if (too_few_threads(output, elements))
        return TRUE;
    if (dim3_volume(output->grid) > 1 && wrote_only(output, reach_of(output, (Dim3){1, 1, 1})))
        return set_diagnosis(
            output, DIAGNOSIS_FIRST_BLOCK_ONLY,
            "Only the elements for block 0 are right. %s %s. Does the index use blockIdx?",
            no_writer_phrase(output), elements);
    return set_diagnosis(output, DIAGNOSIS_NOT_WRITTEN, "%s %s.", no_writer_phrase(output),
                         elements);
}

/* The other blocks wrote their parts, but from the wrong place. */
static gboolean first_block_right(Output *output)
{
    GridReach reach = reach_of(output, (Dim3){1, 1, 1});
    gsize count = output->device->count, rows = count / reach.stride;
    gsize inside = MIN(reach.columns, reach.stride) * MIN(reach.rows, rows);
    /* A few of the others may be right by chance. */
    if (dim3_volume(output->grid) < 2 || inside < LEAST_EVIDENCE ||
        output->mismatches < MAX((count - inside) * 9 / 10, LEAST_EVIDENCE))
        return FALSE;
    for (gsize row = 0; row < MIN(reach.rows, rows); row++)
        if (mismatch_from(output, row * reach.stride) <
            row * reach.stride + MIN(reach.columns, reach.stride))
            return FALSE;
    return set_diagnosis(output, DIAGNOSIS_FIRST_BLOCK_ONLY,
                         "Only the elements for block 0 are right. Does every index use blockIdx?");
}

static gboolean input_changed(Output *output)
{
    return output->host == output->before &&
           set_diagnosis(output, DIAGNOSIS_INPUT_CHANGED,
                         "The kernel changed %s, but the reference does not change it.",
                         output->device->name);
}

static gboolean constant_offset(Output *output)
{
    const Array *device = output->device, *host = output->host;
    double offset = value_at(device, 0) - value_at(host, 0);
    if (output->mismatches < MAX(device->count, LEAST_EVIDENCE) || !isfinite(offset) ||
        offset == 0 || device->defined != NULL)
        return FALSE;
    for (ElementRun run = {0}; next_run(output, &run);) {
        read_values(output, &run);
        for (gsize k = 0; k < run.count; k++)
            if (run.device[k] - run.host[k] != offset)
                return FALSE;
    }
    return set_diagnosis(output, DIAGNOSIS_CONSTANT_OFFSET,
                         "Every element of %s is %g %s than the host's.", device->name,
                         fabs(offset), offset > 0 ? "more" : "less");
}

/* Whether device[i] is host[i + shift] wherever both exist, and that explains most mismatches. */
static gboolean is_shifted_by(const Output *output, gssize shift)
{
    const Array *device = output->device, *host = output->host;
    gsize explained = 0, end = device->count - (gsize)MAX(shift, 0);
    guint8 wrong[COMPARISON_RUN];
    for (gsize i = (gsize)MAX(0, -shift); i < end; i += COMPARISON_RUN) {
        gsize count = MIN(COMPARISON_RUN, end - i);
        if (mark_mismatches(device, i, host, i + (gsize)shift, count, output->tolerance, wrong) > 0)
            return FALSE;
        explained += mark_mismatches(device, i, host, i, count, output->tolerance, wrong);
    }
    return explained >= LEAST_EVIDENCE && explained * 2 > output->mismatches;
}

static gsize last_mismatch(const Output *output)
{
    guint8 wrong[COMPARISON_RUN];
    for (gsize end = output->device->count;; end -= COMPARISON_RUN) {
        gsize count = MIN(COMPARISON_RUN, end), first = end - count;
        if (mark_mismatches(output->device, first, output->host, first, count, output->tolerance,
                            wrong) > 0)
            return first + (gsize)((guint8 *)memrchr(wrong, 1, count) - wrong);
    }
}

/* A shift is checked on the whole array only if it explains the first or the last mismatch. At most
 * MOST_SHIFTS are checked.
 */
static gboolean shifted(Output *output)
{
    const Array *array = output->device;
    gssize count = (gssize)array->count, first = (gssize)mismatch_from(output, 0);
    gssize last = (gssize)last_mismatch(output);
    for (gssize size = 1, tried = 0; size < MIN(count, FARTHEST_SHIFT) && tried < MOST_SHIFTS;
         size++) {
        for (gssize sign = 1; sign >= -1; sign -= 2) {
            gssize probe = sign > 0 ? first : last, source = probe + sign * size;
            if (source < 0 || source >= count || !same_value(output, (gsize)probe, (gsize)source))
                continue;
            tried++;
            if (is_shifted_by(output, sign * size))
                return set_diagnosis(
                    output, DIAGNOSIS_SHIFTED,
                    "The values are shifted by %zd: the device's %s[i] is the host's %s[i %c %zd].",
                    size, array->name, array->name, sign > 0 ? '+' : '-', size);
        }
    }
    return FALSE;
}

static gboolean is_transposed(const Output *output, gsize rows, gsize columns)
{
    /* In strips of columns, so that both arrays are read from the cache. */
    for (gsize left = 0; left < columns; left += STRIP)
        for (gsize row = 0; row < rows; row++)
            for (gsize column = left; column < MIN(left + STRIP, columns); column++)
                if (!same_value(output, column * rows + row, row * columns + column))
                    return FALSE;
    return TRUE;
}

/* A 1-D array may hold a matrix of any shape, so each is tried; most fail at their second element.
 */
static gboolean transposed(Output *output)
{
    const Array *array = output->device;
    for (gsize side = 2; side * side <= array->count &&
                         output->mismatches > (array->rank == 2 ? 1 : LEAST_EVIDENCE);
         side++) {
        gsize other = array->count / side;
        if (side * other != array->count ||
            (array->rank == 2 && side != MIN(array->shape[0], array->shape[1])))
            continue;
        if (is_transposed(output, side, other) || is_transposed(output, other, side))
            return set_diagnosis(
                output, DIAGNOSIS_TRANSPOSED,
                "The device's %s is the host's transposed: rows and columns are swapped.",
                array->name);
    }
    return FALSE;
}

/* The geometric mean of the host's values, which a few large values do not change much. */
static double typical_size(const Array *host)
{
    double exponents = 0, counted = 0;
    for (gsize i = 0; i < host->count; i += host->count / 1024 + 1) {
        double value = value_at(host, i);
        if (isfinite(value) && value != 0) {
            exponents += ilogb(value);
            counted++;
        }
    }
    return counted > 0 ? exp2(exponents / counted) : 0;
}

static gboolean rounding(Output *output)
{
    ElementType type = output->device->type;
    if (!element_is_floating(type))
        return FALSE;
    static const double bounds[ELEMENT_TYPE_COUNT] = {
        [ELEMENT_HALF] = 1e-2,   [ELEMENT_BF16] = 4e-2,  [ELEMENT_E4M3] = 0x1p-3,
        [ELEMENT_E5M2] = 0x1p-2, [ELEMENT_FLOAT] = 1e-4, [ELEMENT_DOUBLE] = 1e-10};
    double bound = bounds[type], exact_below = ldexp(1, element_precision(type));
    double least = typical_size(output->host) / 10, worst = 0;
    gboolean all_whole = TRUE;
    for (ElementRun run = {0}; next_run(output, &run);) {
        read_values(output, &run);
        for (gsize k = 0; k < run.count; k++) {
            double device = run.device[k], host = run.host[k];
            if (!run.wrong[k])
                continue;
            if (!(fabs(device - host) <= bound * MAX(fabs(host), least)) || isinf(host))
                return FALSE;
            worst = MAX(worst, fabs(device - host));
            all_whole = all_whole && device == floor(device) && host == floor(host) &&
                        fabs(host) < exact_below;
        }
    }
    if (element_is_fp8(type))
        return set_diagnosis(output, DIAGNOSIS_ROUNDING,
                             "The values are only one step of fp8 apart, but too many are. Check "
                             "the scale, and that the conversion rounds to the nearest value.");
    /* Whole numbers that the type holds exactly are not rounded. */
    return !all_whole &&
           set_diagnosis(
               output, DIAGNOSIS_ROUNDING,
               "The differences are at most %.2g, which is small enough to be rounding: float "
               "results depend on the order of the operations. `set tolerance` can allow for it.",
               worst);
}

/* A stale element holds the expected value, so the launch's table does not show what is wrong. */
static void explain_stale(Output *output)
{
    const guint8 *stale = output->tolerance.stale;
    g_autofree char *first = array_describe_element(
        output->device, (gsize)((const guint8 *)memchr(stale, 1, output->device->count) - stale));
    if (!unwritten(output))
        set_diagnosis(output, DIAGNOSIS_NOT_WRITTEN, "No thread wrote %s.", first);
    g_autofree char *start = output->explanation;
    set_diagnosis(
        output, output->diagnosis,
        "%s Values that an earlier launch left do not count. If the launches work together, "
        "put them in one { } group.",
        start);
}

void diagnose(Output *output)
{
    if (output->tolerance.stale != NULL) {
        explain_stale(output);
        return;
    }
    gboolean (*const tests[])(Output *) = {input_changed, unwritten, constant_offset,  transposed,
                                           shifted,       rounding,  first_block_right};
    for (gsize i = 0; i < G_N_ELEMENTS(tests) && !tests[i](output); i++)
        continue;
}
