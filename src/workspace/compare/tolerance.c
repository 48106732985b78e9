/* The default tolerance for floats, which depends on the data.
 *
 * It starts from a fixed fraction of each value. Only if that is not enough is the reference run
 * again on altered inputs, to measure how many terms each result has and how large they are. The
 * error of a sum grows with both, also when the terms cancel. Each element gets its own bound, so a
 * large element never hides an error in a small one. */
#include "workspace/compare/tolerance.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/patch.h"
#include "lang/builtins.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/compare/computation.h"
#include "workspace/core/settings.h"

enum {
    SAMPLES = 1024,
    MANY_RESULTS = 64,
    MOST_TRUNCATED = 1 << 16, /* terms: more than any matrix product has */
    LONG_SUM = 16,            /* terms */
    TOO_FAR = 1000, /* times the allowed error: more rounds of measuring will not explain it */
};

/* The most that a long sum is assumed to drift, as a fraction, when its drift cannot be measured.
 */
#define MOST_DRIFT 0.025

/* A fraction of a typical result. With a larger one, a wrong 0 could match the difference of two
 * large values. */
#define MOST_FOR_SHORT_SUM 0.01

/* Tensor cores may add products of fp8 in about 14 bits, and cut off the rest. */
#define FP8_SUM_ERROR 0x1p-11

/* One step of an fp8 type is 6% to 25%, so only this share of the elements may be a step off. Those
 * of a right kernel are the few that lie near the middle between two values. */
#define MOST_ROUNDED_APART 0.125

Tolerance tolerance_for(const Workspace *workspace, ElementType type)
{
    static const Tolerance defaults[ELEMENT_TYPE_COUNT] = {
        [ELEMENT_HALF] = {2e-3, 1e-4},     [ELEMENT_BF16] = {1.6e-2, 1e-4},
        [ELEMENT_E4M3] = {0x1p-3, 0x1p-9}, [ELEMENT_E5M2] = {0x1p-2, 0x1p-16},
        [ELEMENT_FLOAT] = {1e-5, 1e-6},    [ELEMENT_DOUBLE] = {1e-12, 1e-13}};
    if (settings_has_tolerance(workspace))
        return settings_tolerance(workspace);
    return defaults[element_is_floating(type) ? type : ELEMENT_DOUBLE];
}

static double value_at(const Array *array, gsize index)
{
    return scalar_to_double(array_get(array, index));
}

static void set_value(Array *array, gsize index, double value)
{
    array_set(array, index, scalar_convert(scalar_from(ELEMENT_DOUBLE, &value), array->type));
}

/* Sums of the narrow types are kept in floats. */
static double rounding_unit(ElementType type)
{
    return type == ELEMENT_DOUBLE ? 0x1p-53 : 0x1p-24;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median size of the values that are finite and not 0, from a sample; 0 if there are none. */
static double typical_size(const Array *array)
{
    double sizes[SAMPLES];
    gsize count = 0;
    for (gsize i = 0; i < array->count && count < SAMPLES; i++) {
        double size = fabs(value_at(array, i));
        if (isfinite(size) && size > 0) {
            sizes[count++] = size;
            i += array->count / SAMPLES;
        }
    }
    qsort(sizes, count, sizeof *sizes, compare_reals);
    return count > 0 ? sizes[(count - 1) / 2] : 0;
}

Tolerance tolerance_for_values(const Workspace *workspace, const Array *host)
{
    Tolerance tolerance = tolerance_for(workspace, host->type);
    if (settings_has_tolerance(workspace) || !element_is_floating(host->type))
        return tolerance;
    double typical = typical_size(host);
    double least_step = scalar_to_double((Scalar){host->type, 1});
    if (typical > 0)
        tolerance.absolute = CLAMP(tolerance.relative * typical, least_step, tolerance.absolute);
    return tolerance;
}

GPtrArray *perturbed_arrays(const Computation *computation)
{
    g_autoptr(GPtrArray) wholes = computation_arrays(computation);
    GPtrArray *arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (guint i = 0; i < wholes->len; i++)
        array_list_fields(wholes->pdata[i], arrays, NULL);
    for (guint i = arrays->len; i-- > 0;) {
        const Array *array = arrays->pdata[i];
        if (!element_is_floating(array->type) || typical_size(array) == 0)
            g_ptr_array_remove_index(arrays, i);
    }
    return arrays;
}

/* The longest of `arrays` other than `except`; NULL if there is none. */
static Array *longest(const GPtrArray *arrays, const Array *except)
{
    Array *best = NULL;
    for (guint i = 0; i < arrays->len; i++) {
        Array *array = arrays->pdata[i];
        if ((except == NULL || !arrays_correspond(array, except)) &&
            (best == NULL || array->count > best->count))
            best = array;
    }
    return best;
}

/* The sum of the sizes of its values, or infinity unless they are all whole numbers. */
static double whole_total(const Array *array, double *largest)
{
    double total = 0;
    for (gsize i = 0; i < array->count; i++) {
        double size = array_element_defined(array, i) ? fabs(value_at(array, i)) : 0;
        if (size != floor(size))
            return INFINITY;
        total += size;
        *largest = MAX(*largest, size);
    }
    return total;
}

/* Small whole numbers add up exactly, in any order. */
static gboolean is_exact(const GPtrArray *inputs, const Array *host)
{
    double limit = 1 / rounding_unit(host->type), largest = 0;
    if (isinf(whole_total(host, &largest)))
        return FALSE;
    for (guint i = 0; i < inputs->len; i++)
        if (whole_total(inputs->pdata[i], &largest) / (double)host->count >= limit)
            return FALSE;
    return inputs->len > 0 && largest < limit;
}

static void put_nan(Array *array, G_GNUC_UNUSED gconstpointer how)
{
    set_value(array, array->count / 2, NAN);
}

/* A NaN in one element of the input spreads to each result that has it as a term. */
static gboolean count_terms(const Computation *source, Array *input, const Array *array,
                            const Array *host, double *terms, GError **error)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new(), results = NULL;
    g_ptr_array_add(only, input);
    if (!computation_run_altered(source, only, put_nan, NULL, &results, error))
        return FALSE;
    const Array *spread = result_in(results, array);
    double reached = 0;
    for (gsize i = 0; results != NULL && i < host->count; i++)
        reached += isnan(value_at(spread, i)) && !isnan(value_at(host, i));
    *terms = MAX(*terms, (double)input->count * reached / (double)host->count);
    return TRUE;
}

static gboolean is_near(double value, double other, double relative)
{
    return fabs(value - other) <= relative * fabs(other);
}

/* In a very long sum, a plain loop rounds small terms always the same way, and its error grows
 * faster than random errors would. If the host's last value is the sum or the mean of the last
 * terms x[i] * y[i] (y may be NULL), this gives that error as a fraction; otherwise NaN. */
static double drift_of_plain_loop(const Array *x, const Array *y, gsize terms, const Array *host,
                                  double relative)
{
    double exact = 0, sizes = 0, wanted = value_at(host, host->count - 1);
    float plain = 0;
    for (gsize i = x->count - terms; i < x->count; i++) {
        double term = value_at(x, i) * (y != NULL ? value_at(y, i % y->count) : 1);
        exact += term;
        sizes += fabs(term);
        plain += (float)term;
    }
    gboolean is_it = FALSE;
    for (int mean = 0; mean < 2; mean++)
        is_it |= is_near(wanted * (mean ? (double)terms : 1), plain, relative) ||
                 is_near(wanted * (mean ? (double)terms : 1), exact, relative);
    return is_it && sizes > 0 ? fabs(plain - exact) / sizes : NAN;
}

static double largest_drift(const GPtrArray *inputs, const Array *x, double terms,
                            const Array *host, double relative)
{
    /* The last value of a running sum has twice as many terms as the average one. */
    gsize count = 2 * terms >= (double)x->count - 2 ? x->count : (gsize)terms;
    double drift = NAN;
    for (guint i = 0; i <= inputs->len; i++)
        drift = fmax(drift, drift_of_plain_loop(x, i < inputs->len ? inputs->pdata[i] : NULL, count,
                                                host, relative));
    /* For other terms, this is the drift of values that are spread over a few powers of ten. */
    return !isnan(drift) ? drift : MIN(pow(terms * rounding_unit(host->type), 2) / 4, MOST_DRIFT);
}

/* The most values that the launches can have added up: an array's elements, or their threads. */
static double most_values(const GPtrArray *members)
{
    double most = 0;
    for (guint i = 0; i < members->len; i++) {
        const Launch *launch = &((const PreparedLaunch *)members->pdata[i])->launch;
        const Array *array = longest(launch->arrays, NULL);
        most = MAX(most, (double)dim3_volume(launch->grid) * (double)dim3_volume(launch->block));
        most = MAX(most, array != NULL ? (double)array->count : 0);
    }
    return most;
}

static double largest_size(const Array *array)
{
    Interval span = {0, 0};
    span_take(&span, array, 0, array->count);
    return MAX(-span.low, span.high);
}

/* A smaller change than this would be rounded away in the least precise input. */
static double perturbation_step(const GPtrArray *inputs)
{
    double step = PERTURBATION;
    for (guint i = 0; i < inputs->len; i++) {
        ElementType type = ((const Array *)inputs->pdata[i])->type;
        if (element_is_fp8(type))
            step = MAX(step, ldexp(2, -element_precision(type)));
    }
    return step;
}

/* Tensor cores cut off the extra bits of their float sums instead of rounding them, so the error
 * grows with the number of terms. An H200 loses up to a third of this on positive terms. */
static double truncation_of_products(const GPtrArray *inputs, double terms)
{
    guint narrow = 0;
    for (guint i = 0; i < inputs->len; i++)
        narrow += element_is_narrow(((const Array *)inputs->pdata[i])->type);
    return narrow >= 2 ? MIN(terms, MOST_TRUNCATED) * rounding_unit(ELEMENT_FLOAT) / 4 : 0;
}

gboolean plan_rounding(const Computation *source, const GPtrArray *members, const Array *array,
                       const Array *host, RoundingPlan *plan, GError **error)
{
    *plan = (RoundingPlan){.relative = tolerance_for(source->workspace, host->type).relative};
    if (settings_has_tolerance(source->workspace) || !element_is_floating(host->type))
        return TRUE;
    g_autoptr(GPtrArray) inputs = perturbed_arrays(source);
    if (is_exact(inputs, host))
        return TRUE;
    Array *input = longest(inputs, inputs->len > 1 ? array : NULL);
    double terms = input != NULL ? (double)input->count : most_values(members);
    terms = MAX(terms / (double)host->count, 1);
    if (input != NULL && !count_terms(source, input, array, host, &terms, error))
        return FALSE;
    /* Rounding errors add up like a random walk. This is six standard deviations of a plain loop.
     */
    double growth =
        2 * rounding_unit(host->type) * sqrt(terms) + truncation_of_products(inputs, terms);
    plan->relative = MAX(plan->relative, growth);
    if (input == NULL)
        return TRUE;
    if (host->type == ELEMENT_FLOAT && terms >= LONG_SUM)
        plan->relative += 2 * largest_drift(inputs, input, terms, host, plan->relative);
    plan->step = perturbation_step(inputs);
    double error_of_input = 2 * growth;
    if (element_is_narrow(host->type))
        error_of_input =
            ldexp(2, -MAX(element_precision(host->type), element_precision(ELEMENT_BF16)));
    else if (plan->step > PERTURBATION)
        error_of_input = MAX(error_of_input, FP8_SUM_ERROR);
    plan->gain = error_of_input / plan->step;
    plan->most = terms < LONG_SUM ? MOST_FOR_SHORT_SUM * typical_size(host) : DBL_MAX;
    /* With so few bits, what is measured is several per cent even where no terms cancel. */
    if (element_precision(host->type) <= element_precision(ELEMENT_BF16) &&
        host->count >= MANY_RESULTS)
        plan->most = MIN(plan->most, PERTURBATION * largest_size(host));
    plan->stretch = (gsize)MAX(terms / 2, 1);
    return TRUE;
}

guint64 perturbation_seed(const Array *array)
{
    return (guint64)g_str_hash(array->name) * PERTURBATION_ROUNDS;
}

typedef struct {
    guint round;
    gsize stretch;
    double step;
} Perturbation;

static void perturb(Array *array, gconstpointer data)
{
    const Perturbation *how = data;
    guint64 bits[CHUNK];
    for (gsize i = 0; i < array->count; i++) {
        if (i % CHUNK == 0)
            random_bits(bits, perturbation_seed(array) + how->round, i);
        gboolean up = (how->round == 0 ? i / how->stretch : bits[i % CHUNK]) & 1;
        if (array_element_defined(array, i))
            set_value(array, i, value_at(array, i) * (up ? 1 + how->step : 1 - how->step));
    }
}

/* Whether some values differ, and all that do are numbers within `times` their tolerance. */
static gboolean may_be_rounding(const Array *device, const Array *host, Tolerance tolerance,
                                double times)
{
    gsize first = next_mismatch(device, host, 0, tolerance);
    guint8 wrong[COMPARISON_RUN];
    gboolean any_number = FALSE;
    for (gsize start = first; start < host->count; start += COMPARISON_RUN) {
        gsize count = MIN(COMPARISON_RUN, host->count - start);
        mark_mismatches(device, start, host, start, count, tolerance, wrong);
        for (gsize i = start; i < start + count; i++) {
            double gap = wrong[i - start] ? fabs(value_at(device, i) - value_at(host, i)) : NAN;
            if (isfinite(gap) && gap > times * allowed_error(host, i, tolerance))
                return FALSE;
            any_number |= isfinite(gap);
        }
    }
    return any_number;
}

/* `usual` is what `source` gives for `array` with its inputs as they are. */
static gboolean measure(const Computation *source, RoundingPlan plan, const Array *array,
                        const Array *usual, const Array *device, const Array *host,
                        Tolerance *tolerance, GError **error)
{
    g_autoptr(GPtrArray) inputs = perturbed_arrays(source);
    tolerance->rounding = g_new0(double, host->count);
    for (guint round = 0; round < PERTURBATION_ROUNDS &&
                          may_be_rounding(device, host, *tolerance, round < 3 ? INFINITY : TOO_FAR);
         round++) {
        g_autoptr(GPtrArray) results = NULL;
        if (!computation_run_altered(source, inputs, perturb,
                                     &(Perturbation){round, plan.stretch, plan.step}, &results,
                                     error))
            return FALSE;
        if (results == NULL)
            break;
        const Array *moved = result_in(results, array);
        for (gsize i = 0; i < host->count; i++) {
            double change = plan.gain * fabs(value_at(moved, i) - value_at(usual, i));
            if (isfinite(change))
                tolerance->rounding[i] = CLAMP(change, tolerance->rounding[i], plan.most);
        }
    }
    return TRUE;
}

gboolean allow_for_rounding(const Computation *source, const Computation *launches,
                            const Array *array, const Array *device, const Array *host,
                            Tolerance *tolerance, GError **error)
{
    if (settings_has_tolerance(source->workspace) || !element_is_floating(host->type))
        return TRUE;
    if (element_is_fp8(host->type) && (double)count_mismatches(device, host, (Tolerance){0}) >
                                          MOST_ROUNDED_APART * (double)host->count + 2) {
        tolerance->relative = tolerance->absolute = 0;
        return TRUE;
    }
    if (!may_be_rounding(device, host, *tolerance, INFINITY))
        return TRUE;
    /* A reference that is a list or a file has no inputs. Then the launch itself is measured. */
    g_autoptr(GPtrArray) inputs = perturbed_arrays(source);
    const Computation *measured = inputs->len > 0 ? source : launches;
    const Array *usual = measured == source ? host : device;
    RoundingPlan plan;
    if (!plan_rounding(measured, launches->members, array, host, &plan, error))
        return FALSE;
    tolerance->relative = plan.relative;
    return plan.gain == 0 || measure(measured, plan, array, usual, device, host, tolerance, error);
}
