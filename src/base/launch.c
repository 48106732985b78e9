#include "base/launch.h"

static void change_free(Change *change)
{
    array_unref(change->array);
    array_unref(change->before);
    if (change->writers != NULL)
        change->writers->free(change->writers);
    g_free(change);
}

LaunchResult *launch_result_new(void)
{
    LaunchResult *result = g_new0(LaunchResult, 1);
    result->output = g_string_new(NULL);
    result->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    result->changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    return result;
}

void launch_result_free(LaunchResult *result)
{
    g_free(result->note);
    g_string_free(result->output, TRUE);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->changes);
    g_clear_pointer(&result->profile, profile_free);
    g_free(result);
}

Change *launch_result_add_change(LaunchResult *result, Array *array, GError **error)
{
    Array *before = array_copy(array, error);
    if (before == NULL)
        return NULL;
    Change *change = g_new(Change, 1);
    *change = (Change){.array = array_ref(array), .before = before};
    g_ptr_array_add(result->changes, change);
    return change;
}

Change *launch_result_find_change(const LaunchResult *result, const Array *array)
{
    for (guint i = 0; i < result->changes->len; i++) {
        Change *change = result->changes->pdata[i];
        if (change->array == array)
            return change;
    }
    return NULL;
}

void launch_result_undo(const LaunchResult *result)
{
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        array_assign(change->array, change->before);
    }
}

void launch_result_exchange(const LaunchResult *result)
{
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        Array *array = change->array, *before = change->before, held = *array;
        array->data = before->data;
        array->defined = before->defined;
        array->pointers = before->pointers;
        before->data = held.data;
        before->defined = held.defined;
        before->pointers = held.pointers;
    }
}
