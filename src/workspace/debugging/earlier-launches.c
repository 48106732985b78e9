#include "workspace/debugging/earlier-launches.h"

#include <math.h>

#include "exec/history-search.h"
#include "workspace/code/recorded-launch.h"
#include "workspace/core/settings.h"
#include "workspace/debugging/debugging.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/picked-launch.h"
#include "workspace/launch/picking.h"

/* Each step replays the program, and a stencil moves a NaN by one element in each launch. So only
 * the first steps follow one element. The later ones go to the first such value in its array. */
enum { EXACT_STEPS = 4, MOST_STEPS = 12 };

typedef struct {
    History *history;
    SoughtValue sought;
    ValueAppearance appearance;
    guint n_steps;
    gboolean has_skipped; /* it has gone to a value that may not be the source of the last one */
    gboolean is_from_host;
    gboolean is_done;
} Trail;

static const char *kind_of(const Trail *trail)
{
    return isnan(scalar_to_double(trail->sought.value)) ? "NaN" : "infinity";
}

static const char *subject_of(const Trail *trail)
{
    return trail->has_skipped ? "The first" : "That";
}

static void note_host(const Workspace *workspace, Trail *trail)
{
    const ValueAppearance *appearance = &trail->appearance;
    sink_note(workspace->sink,
              "%s %s came from the host: host code or a library call put it in %s[%zu] before "
              "launch %u.",
              subject_of(trail), kind_of(trail), appearance->array, appearance->index,
              appearance->n_launches + 1);
    trail->is_from_host = trail->is_done = TRUE;
}

/* NULL unless the launch that is in place has left the value there. */
static const Array *find_holder(const Workspace *workspace, const SoughtValue *sought)
{
    const PreparedLaunch *prepared = last_launch_members(workspace)->pdata[0];
    gsize offset;
    for (guint i = 0; i < prepared->launch.arrays->len; i++) {
        const Array *array = prepared->launch.arrays->pdata[i];
        if (array->address == sought->address && array_holds_sought(array, sought, &offset))
            return array;
    }
    return NULL;
}

/* The launch after which the value appeared is in place. One that only passed it on is not shown.
 */
static gboolean explain_launch(Workspace *workspace, Trail *trail, GError **error)
{
    const Array *array = find_holder(workspace, &trail->sought);
    if (array == NULL) {
        note_host(workspace, trail);
        return TRUE;
    }
    InspectedLaunch subject;
    if (!inspect_last_launch(workspace, &subject, error))
        return FALSE;
    g_auto(Arena) arena = {0};
    ElementQuery question = {
        array->name, array, {(gint64)(trail->sought.offset / element_size(array->type))}, 1};
    WhyEvent event = {subject.launch->members};
    NonFiniteInput input;
    if (!why_answer(&subject, &question, &event, &input, &arena, error))
        return FALSE;
    guint number = trail->appearance.n_launches;
    const char *kernel = inspected_member(&subject, 0)->kernel;
    trail->is_done = input.array == NULL || trail->n_steps >= MOST_STEPS;
    if (input.array == NULL || event.n_origins > 1) {
        sink_note(workspace->sink, "\n%s %s comes from launch %u (%s). `pick %u` goes there.",
                  subject_of(trail), kind_of(trail), number, kernel, number);
        emit_why(workspace->sink, &event);
        trail->has_skipped = FALSE;
    } else if (trail->is_done) {
        sink_note(workspace->sink,
                  "Launch %u (%s) already passed on such a value. To follow it further, type "
                  "`pick %u` and `why %s`.",
                  number, kernel, number, event.cause->reading.name);
    }
    if (input.array != NULL)
        trail->sought = (SoughtValue){input.array->address, input.offset, input.value};
    return TRUE;
}

static gboolean visit_launch(Workspace *workspace, Trail *trail, GError **error)
{
    PickedLaunch *earlier =
        picked_launch_new(workspace, trail->history, trail->appearance.n_launches - 1, error);
    gboolean is_explained = FALSE;
    if (earlier != NULL && picked_launch_enter(workspace, earlier, error)) {
        is_explained = explain_launch(workspace, trail, error);
        picked_launch_leave(workspace, earlier);
    }
    g_clear_pointer(&earlier, picked_launch_free);
    return is_explained;
}

/* The value is in the input of the launch with that number. */
static gboolean step_back(Workspace *workspace, Trail *trail, guint number, GError **error)
{
    trail->sought.is_anywhere = ++trail->n_steps > EXACT_STEPS;
    trail->has_skipped |= trail->sought.is_anywhere;
    if (!history_find_appearance(trail->history, number - 1, &trail->sought, &trail->appearance,
                                 error))
        return FALSE;
    if (!trail->appearance.may_be_result) {
        note_host(workspace, trail);
        return TRUE;
    }
    return visit_launch(workspace, trail, error);
}

/* Finds a number that the launch changed from finite, or from unset, to a NaN or an infinity. */
static gboolean find_new_value(const Change *change, SoughtValue *sought)
{
    const Array *array = change->array;
    gboolean is_typed = element_is_floating(array->type);
    if (!is_typed && array->address != sought->address)
        return FALSE;
    ElementType type = is_typed ? array->type : sought->value.type;
    gsize size = element_size(type);
    for (gsize at = 0; at + size <= array->bytes; at += size) {
        Scalar now = scalar_from(type, array->data + at);
        Scalar before = scalar_from(type, change->before->data + at);
        double number = scalar_to_double(now);
        /* A small negative integer in a struct has the bits of a negative NaN. */
        if (isfinite(number) || now.bytes == before.bytes ||
            (array->record_bytes != 0 && isnan(number) && signbit(number)))
            continue;
        if (isfinite(scalar_to_double(before)) ||
            !array_element_defined(change->before, at / element_size(array->type))) {
            *sought = (SoughtValue){array->address, at, now};
            return TRUE;
        }
    }
    return FALSE;
}

/* *number becomes that of the first launch that wrote a NaN or an infinity before the host did, or
 * stays 0. */
static gboolean find_first_writer(Workspace *workspace, Trail *trail, guint *number, GError **error)
{
    g_autoptr(HistoryCursor) cursor = history_cursor_new(trail->history, FALSE);
    LaunchOptions options = {.budget = settings_launch_options(workspace).budget};
    for (guint i = 0; *number == 0 && i < trail->appearance.n_launches; i++) {
        g_autoptr(PreparedLaunch) prepared = prepare_at_cursor(cursor, i, error);
        g_autoptr(LaunchResult) result =
            prepared != NULL ? device_launch(history_device(trail->history), prepared->module,
                                             &prepared->launch, &options, error)
                             : NULL;
        if (result == NULL)
            return FALSE;
        for (guint k = 0; *number == 0 && k < result->changes->len; k++)
            if (find_new_value(result->changes->pdata[k], &trail->sought))
                *number = i + 1;
        launch_result_undo(result);
    }
    return TRUE;
}

static gboolean follow_trail(Workspace *workspace, Trail *trail, guint number, GError **error)
{
    for (; !trail->is_done; number = trail->appearance.n_launches)
        if (!step_back(workspace, trail, number, error))
            return FALSE;
    return TRUE;
}

/* Host code is not recorded, and often computes its values from the results of a launch. */
static gboolean look_before_host(Workspace *workspace, Trail *trail, GError **error)
{
    guint number = 0;
    if (!find_first_writer(workspace, trail, &number, error))
        return FALSE;
    if (number == 0)
        return TRUE;
    sink_note(workspace->sink, "The host may have computed it from the results of a launch.");
    trail->appearance.n_launches = number;
    trail->has_skipped = TRUE;
    return visit_launch(workspace, trail, error) && follow_trail(workspace, trail, number, error);
}

gboolean follow_earlier_launches(Workspace *workspace, NonFiniteInput input, GError **error)
{
    PickInPlace pick = pick_in_place(workspace);
    if (pick.history == NULL) {
        if (pick.number > 1)
            sink_note(workspace->sink,
                      "After `pick all`, `why` follows it through the whole group.");
        return TRUE;
    }
    Trail trail = {pick.history, {input.array->address, input.offset, input.value}};
    release_pick(workspace);
    return follow_trail(workspace, &trail, pick.number, error) &&
           (!trail.is_from_host || look_before_host(workspace, &trail, error));
}
