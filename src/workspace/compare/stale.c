/* Values that an earlier launch left in an array must not count as results of this one.
 *
 * Whether code writes an element, and whether it reads the array, is found by running it twice:
 * once with every value of the array raised, and once with every value lowered. That works for a C
 * reference and on a GPU too. It is done only when an element may be stale, so it costs a first
 * launch nothing.
 */
#include "workspace/compare/stale.h"

#include <math.h>
#include <string.h>

#include "workspace/compare/computation.h"
#include "workspace/compare/reference.h"

typedef struct {
    guint64 address; /* tells an array from a later one of the same name */
    guint8 marks[];  /* one for each element that holds what a launch left */
} LeftoverMarks;

struct StaleValues {
    GHashTable *by_name; /* an array's name (interned) -> LeftoverMarks */
};

StaleValues *stale_values_new(void)
{
    StaleValues *stale_values = g_new0(StaleValues, 1);
    stale_values->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return stale_values;
}

void stale_values_free(StaleValues *stale_values)
{
    g_hash_table_unref(stale_values->by_name);
    g_free(stale_values);
}

typedef enum { EFFECT_KEEPS, EFFECT_OVERWRITES, EFFECT_USES } Effect;

static gboolean same_element(const Array *one, const Array *other, gsize index)
{
    return array_get(one, index).bytes == array_get(other, index).bytes;
}

static guint8 *find_leftovers(const Workspace *workspace, const Array *array)
{
    LeftoverMarks *known = g_hash_table_lookup(workspace->stale_values->by_name, array->name);
    return known != NULL && known->address == array->address ? known->marks : NULL;
}

static void mark_changes(const Change *change, guint8 *marks)
{
    guint8 changed[COMPARISON_RUN];
    for (gsize first = 0; first < change->array->count; first += COMPARISON_RUN) {
        gsize count = MIN(COMPARISON_RUN, change->array->count - first);
        if (mark_mismatches(change->array, first, change->before, first, count, (Tolerance){0},
                            changed) > 0)
            for (gsize k = 0; k < count; k++)
                marks[first + k] |= changed[k];
    }
}

void remember_leftovers(Workspace *workspace, const LaunchResult *result)
{
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        const Array *array = change->array;
        if (workspace_array(workspace, array->name) != array)
            continue;
        if (find_leftovers(workspace, array) == NULL) {
            LeftoverMarks *fresh = g_malloc0(sizeof *fresh + array->count);
            fresh->address = array->address;
            g_hash_table_insert(workspace->stale_values->by_name,
                                (gpointer)g_intern_string(array->name), fresh);
        }
        mark_changes(change, find_leftovers(workspace, array));
    }
}

void forget_leftovers(Workspace *workspace, const Array *array, gsize first, gsize count)
{
    guint8 *marks = find_leftovers(workspace, array);
    if (marks != NULL)
        memset(marks + first, 0, count);
}

/* A clearly larger or smaller value, for a direction of 1 or -1. */
static Scalar moved(Scalar value, int direction)
{
    if (!element_is_floating(value.type))
        return scalar_convert((Scalar){ELEMENT_ULLONG, value.bytes + (guint64)direction},
                              value.type);
    double real = scalar_to_double(value);
    real = isfinite(real) ? real + direction * MAX(fabs(real), 1) : direction;
    return scalar_convert(scalar_from(ELEMENT_DOUBLE, &real), value.type);
}

static void move_all(Array *array, gconstpointer direction)
{
    for (gsize i = 0; i < array->count; i++)
        if (array_element_defined(array, i))
            array_set(array, i, moved(array_get(array, i), *(const int *)direction));
}

static gboolean others_differ(const GPtrArray *one, const GPtrArray *other, const Array *except)
{
    for (guint i = 0; i < one->len; i++) {
        const Array *array = one->pdata[i], *twin = find_copy(other, array);
        gboolean is_own =
            array->address == except->address &&
            (array->field == except->field || array->field == NULL || except->field == NULL);
        if (!is_own && (twin == NULL || memcmp(array->data, twin->data, array->bytes) != 0))
            return TRUE;
    }
    return FALSE;
}

/* *effects gets an Effect for each element, or NULL if the computation fails on other values.
 * *reads says whether any of its results depends on the array. */
static gboolean find_effects(const Computation *computation, Array *array, guint8 **effects,
                             gboolean *reads, GError **error)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new(), raised = NULL, lowered = NULL;
    g_ptr_array_add(only, array);
    *reads = TRUE;
    if (!computation_run_altered(computation, only, move_all, &(int){1}, &raised, error) ||
        (raised != NULL &&
         !computation_run_altered(computation, only, move_all, &(int){-1}, &lowered, error)))
        return FALSE;
    if (lowered == NULL)
        return TRUE;
    const Array *high = result_in(raised, array), *low = result_in(lowered, array);
    *effects = g_malloc(array->count);
    for (gsize i = 0; i < array->count; i++) {
        Scalar value = array_get(array, i);
        (*effects)[i] = same_element(high, low, i) ? EFFECT_OVERWRITES
                        : array_get(high, i).bytes == moved(value, 1).bytes &&
                                array_get(low, i).bytes == moved(value, -1).bytes
                            ? EFFECT_KEEPS
                            : EFFECT_USES;
    }
    *reads = memchr(*effects, EFFECT_USES, array->count) != NULL ||
             others_differ(raised, lowered, array) || others_differ(lowered, raised, array);
    return TRUE;
}

/* Clears the marks of the elements that have a different effect. Returns whether any mark is left.
 */
static gboolean keep_marks_with(guint8 *marks, const guint8 *effects, Effect effect, gsize count)
{
    for (gsize i = 0; i < count; i++)
        marks[i] &= effects != NULL && effects[i] == effect;
    return memchr(marks, 1, count) != NULL;
}

/* Keeps the marks of the elements that it overwrites, or none if it reads the array. */
static gboolean keep_overwritten(const Computation *computation, Array *array, guint8 *marks,
                                 GError **error)
{
    g_autofree guint8 *effects = NULL;
    gboolean reads;
    if (computation->members == NULL && reference_call(computation->workspace) == NULL) {
        /* A formula gives every element, and reads just the arrays that it names. */
        g_autoptr(GPtrArray) named = computation_arrays(computation);
        if (g_ptr_array_find(named, array_whole(array), NULL))
            memset(marks, 0, array->count);
        return TRUE;
    }
    if (!find_effects(computation, array, &effects, &reads, error))
        return FALSE;
    keep_marks_with(marks, reads ? NULL : effects, EFFECT_OVERWRITES, array->count);
    return TRUE;
}

/* One launch may clear an array for the next to fill in, just as `bins = 0` does. */
static gboolean was_only_cleared(const Array *before, const Array *after)
{
    gsize size = element_size(before->type);
    return memcmp(before->data, before->data + size, before->bytes - size) == 0 &&
           memcmp(before->data, after->data, before->bytes) != 0;
}

/* The marks are for the words of the whole array, and a field may have several. */
static gboolean is_leftover(const guint8 *marks, const Array *array, gsize index)
{
    return array->field == NULL
               ? marks[index]
               : memchr(marks + array_index_in_whole(array, index), 1,
                        element_size(array->type) / element_size(array->whole->type)) != NULL;
}

gboolean find_stale(const Computation *launches, Array *array, const Array *device,
                    const Array *host, const WriteMap *writers, Tolerance *tolerance,
                    GError **error)
{
    const guint8 *leftovers = find_leftovers(launches->workspace, array_whole(array));
    Computation reference = computation_of_reference(launches->workspace);
    if (leftovers == NULL || was_only_cleared(array, device) ||
        !computation_may_write(&reference, array))
        return TRUE;
    g_autofree guint8 *marks = g_malloc(array->count), *effects = NULL;
    Writer writer;
    for (gsize i = 0; i < array->count; i++)
        marks[i] = is_leftover(leftovers, array, i) && same_element(array, device, i) &&
                   (writers == NULL || !writers->find(writers, i, &writer)) &&
                   elements_match(device, i, host, i, *tolerance);
    if (memchr(marks, 1, array->count) != NULL &&
        !keep_overwritten(&reference, array, marks, error))
        return FALSE;
    if (memchr(marks, 1, array->count) == NULL)
        return TRUE;
    gboolean reads;
    if (!find_effects(launches, array, &effects, &reads, error))
        return FALSE;
    if (keep_marks_with(marks, effects, EFFECT_KEEPS, array->count))
        tolerance->stale = g_steal_pointer(&marks);
    return TRUE;
}

gboolean alter_leftovers(const Computation *launches, const LaunchResult *latest, Array *array,
                         Array **original, GError **error)
{
    const guint8 *leftovers = find_leftovers(launches->workspace, array);
    const Change *change = latest != NULL ? launch_result_find_change(latest, array) : NULL;
    if ((leftovers == NULL && change == NULL) || !computation_may_write(launches, array))
        return TRUE;
    g_autofree guint8 *marks =
        leftovers != NULL ? g_memdup2(leftovers, array->count) : g_malloc0(array->count);
    if (change != NULL)
        mark_changes(change, marks);
    if (memchr(marks, 1, array->count) != NULL && !keep_overwritten(launches, array, marks, error))
        return FALSE;
    if (memchr(marks, 1, array->count) == NULL)
        return TRUE;
    *original = array_copy(array, error);
    for (gsize i = 0; *original != NULL && i < array->count; i++)
        if (marks[i])
            array_set(array, i, moved(array_get(array, i), 1));
    return *original != NULL;
}
