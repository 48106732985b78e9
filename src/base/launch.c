#include "base/launch.h"

#include "base/undo-log.h"

void change_free(Change *change)
{
    if (change->undo_log != NULL)
        undo_log_free(change->undo_log);
    else
        array_unref(change->before != NULL ? change->before : change->after);
    array_unref(change->array);
    if (change->writers != NULL)
        change->writers->free(change->writers);
    g_free(change);
}

LaunchResult *launch_result_new(void)
{
    LaunchResult *result = g_new0(LaunchResult, 1);
    result->output = g_string_new(NULL);
    result->findings = g_ptr_array_new_with_free_func(g_free);
    result->warnings = g_ptr_array_new_with_free_func(g_free);
    result->changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
    return result;
}

void launch_result_free(LaunchResult *result)
{
    g_free(result->note);
    g_string_free(result->output, TRUE);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->warnings);
    g_ptr_array_unref(result->changes);
    g_clear_pointer(&result->hidden.changes, g_ptr_array_unref);
    g_clear_pointer(&result->hidden.heap, g_ptr_array_unref);
    g_clear_pointer(&result->hidden.other_heap, g_ptr_array_unref);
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

Change *launch_result_add_undo_log(LaunchResult *result, Array *array)
{
    Change *change = g_new(Change, 1);
    *change = (Change){.array = array_ref(array), .undo_log = undo_log_new(array)};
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

static void undo(const GPtrArray *changes)
{
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (change->undo_log != NULL) {
            undo_log_restore(change->undo_log, change->array);
            continue;
        }
        g_assert(change->before != NULL);
        array_assign(change->array, change->before);
    }
}

static void assign_list(GPtrArray *to, const GPtrArray *from)
{
    g_ptr_array_set_size(to, 0);
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, array_ref(from->pdata[i]));
}

void launch_result_undo(const LaunchResult *result)
{
    undo(result->changes);
    if (result->hidden.changes == NULL)
        return;
    undo(result->hidden.changes);
    assign_list(result->hidden.heap, result->hidden.other_heap);
}

typedef enum { BACKWARDS, FORWARDS } Direction;

static void swap_values(Array *a, Array *b)
{
    Array held = *a;
    a->data = b->data;
    a->defined = b->defined;
    a->pointers = b->pointers;
    b->data = held.data;
    b->defined = held.defined;
    b->pointers = held.pointers;
}

static void move(const GPtrArray *changes, Direction direction)
{
    for (guint i = 0; i < changes->len; i++) {
        Change *change = changes->pdata[i];
        if (change->undo_log != NULL) {
            undo_log_exchange(change->undo_log);
            continue;
        }
        Array *kept = direction == BACKWARDS ? change->before : change->after;
        g_assert(kept != NULL);
        swap_values(change->array, kept);
        change->before = direction == BACKWARDS ? NULL : kept;
        change->after = direction == BACKWARDS ? kept : NULL;
    }
}

static void move_hidden(const HiddenChanges *hidden, Direction direction)
{
    if (hidden->changes == NULL)
        return;
    move(hidden->changes, direction);
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    assign_list(held, hidden->heap);
    assign_list(hidden->heap, hidden->other_heap);
    assign_list(hidden->other_heap, held);
}

void launch_result_rewind(const LaunchResult *result)
{
    move(result->changes, BACKWARDS);
    move_hidden(&result->hidden, BACKWARDS);
}

void launch_result_redo(const LaunchResult *result)
{
    move(result->changes, FORWARDS);
    move_hidden(&result->hidden, FORWARDS);
}

void launch_result_take_hidden(LaunchResult *result, LaunchResult *rehearsal)
{
    move_hidden(&rehearsal->hidden, FORWARDS);
    result->hidden = rehearsal->hidden;
    rehearsal->hidden = (HiddenChanges){0};
}
