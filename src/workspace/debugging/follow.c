/* `why` follows a value back to where it came from, and `trace` follows a thread forwards. */
#include "lang/fields.h"
#include "lang/inner-pointers.h"
#include "probe/trace.h"
#include "probe/why.h"
#include "workspace/debugging/debugging.h"
#include "workspace/debugging/earlier-launches.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/picking.h"

static const Output *find_output(const LaunchEvent *last, const Array *array)
{
    for (guint i = 0; i < last->outputs->len; i++)
        if (arrays_correspond(((const Output *)last->outputs->pdata[i])->device, array))
            return last->outputs->pdata[i];
    return NULL;
}

/* A field is asked about through the word of the struct at which it starts. */
static ElementQuery query_for(const Array *array, gsize index)
{
    Array *whole = (Array *)array_whole(array);
    return (ElementQuery){whole->name, whole, {(gint64)array_index_in_whole(array, index)}, 1};
}

/* The first output that differs from the reference; or NULL. `name` may be NULL, for any array. */
static const Output *find_mismatch(const LaunchEvent *last, const char *name)
{
    for (guint i = 0; last != NULL && i < last->outputs->len; i++) {
        const Output *output = last->outputs->pdata[i];
        if (output->mismatches > 0 &&
            (name == NULL || g_str_equal(array_whole(output->device)->name, name)))
            return output;
    }
    return NULL;
}

static gboolean ask_about_first_mismatch(const LaunchEvent *last, ElementQuery *question,
                                         GError **error)
{
    const Output *output = find_mismatch(last, NULL);
    if (output == NULL)
        return fail(error, ERROR_INPUT,
                    "the last launch has no mismatch to explain; name an element, as in why c[37]");
    *question = query_for(output->device,
                          next_mismatch(output->device, output->host, 0, output->tolerance));
    return TRUE;
}

/* A mismatch belongs to a whole call or group, so a pick must not hide it. `name` is the array that
 * the question names, or NULL. */
static void leave_pick_for_mismatch(Workspace *workspace, const char *name)
{
    PickInPlace pick = pick_in_place(workspace);
    if (find_mismatch(pick.whole, name) == NULL ||
        find_mismatch(workspace_last_launch(workspace), name) != NULL ||
        (pick.was_asked_for && name != NULL))
        return;
    leave_pick(workspace);
    if (pick.was_asked_for && pick.whole->members->len > 1)
        sink_note(workspace->sink, "This is about all %u launches, and not only launch %u.",
                  pick.whole->members->len, pick.number);
}

static gboolean ask_about_field(const Scope *scope, const Expr *element, ElementQuery *question,
                                GError **error)
{
    g_autoptr(Expr) flat = flatten_field(element);
    g_autoptr(Array) array = scope_need_values(scope, flat->name, flat->place, error);
    gsize index;
    if (array == NULL || !evaluate_subscripts(scope, array, flat, &index, error))
        return FALSE;
    *question = query_for(array, index);
    gsize offset;
    Array *outer = find_outer_array(scope, array, &offset);
    if (outer != NULL) {
        offset += array_index_in_whole(array, index) * element_size(array_whole(array)->type);
        *question = query_for(outer, offset / element_size(outer->type));
    }
    return TRUE;
}

static gboolean ask_about(const Scope *scope, const Expr *element, ElementQuery *question,
                          GError **error)
{
    if (is_field(scope, element))
        return ask_about_field(scope, element, question, error);
    const Array *array = element->name != NULL ? scope_find_array(scope, element->name) : NULL;
    if (array != NULL && array->record != NULL) {
        g_autofree char *first = array_describe_element(array, 0);
        return fail_at(error, ERROR_INPUT, element->place, "name a field, as in why %s", first);
    }
    if ((element->kind != EXPR_NAME && element->kind != EXPR_INDEX) ||
        element->parts->len > ARRAY_MAX_RANK)
        return fail_at(error, ERROR_INPUT, element->place, "expected an element, as in why c[37]");
    if (inner_pointer_offset(scope_find(scope, element->name)) != 0)
        return ask_about_field(scope, element, question, error);
    *question = (ElementQuery){element->name, scope_find_array(scope, element->name),
                               .n_subscripts = element->parts->len};
    for (guint i = 0; i < element->parts->len; i++)
        if (!evaluate_integer(scope, expr_part(element, i), "the index", G_MININT64, G_MAXINT64,
                              &question->subscripts[i], error))
            return FALSE;
    return TRUE;
}

static NamedValue element_reading(const Array *array, gsize index)
{
    return (NamedValue){array_whole(array)->name,
                        array_element_defined(array, index) ? READING_NUMBER : READING_UNSET,
                        array_get(array, index)};
}

/* why_answer has already checked the subscripts. */
/* FALSE if host code wrote the value, which has then been explained. */
static gboolean compare(const Workspace *workspace, const ElementQuery *question, WhyEvent *event,
                        Arena *arena)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    const Array *array = question->array;
    gsize index = 0;
    for (guint axis = 0; axis < question->n_subscripts; axis++)
        index = index * array->shape[axis] + (gsize)question->subscripts[axis];
    const RecordField *field =
        array->record != NULL
            ? record_field_at(array->record, index * element_size(array->type), &index)
            : NULL;
    g_autoptr(Array) values = field != NULL ? array_copy_field(array, field, NULL) : NULL;
    array = values != NULL ? values : array;
    const Output *output = find_output(last, array);
    NamedValue actual = element_reading(array, index), replayed = event->cause->reading;
    if (actual.kind != replayed.kind ||
        (actual.kind == READING_NUMBER && actual.value.bytes != replayed.value.bytes))
        event->actual = arena_copy(arena, &actual, sizeof actual);
    if (output != NULL && output->host != NULL &&
        !elements_match(array, index, output->host, index, output->tolerance)) {
        NamedValue host = element_reading(output->host, index);
        event->host = arena_copy(arena, &host, sizeof host);
    }
    return event->actual == NULL || !note_value_from_host(workspace, array, index);
}

COMMAND(why)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    gboolean is_named = scanner.token.kind != LEX_END && !g_str_equal(call->text, "all");
    g_autofree char *name = is_named ? scanner_text(&scanner) : NULL;
    leave_pick_for_mismatch(workspace, name);
    InspectedLaunch subject;
    if (!inspect_last_launch(workspace, &subject, error))
        return FALSE;
    g_autoptr(Expr) element = is_named ? parse_expression(&scanner, error) : NULL;
    ElementQuery question;
    ThreadChoice choice = {.who.member = subject.launch->members->len - 1};
    if (!(is_named ? element != NULL && ask_about(workspace->scope, element, &question, error)
                   : ask_about_first_mismatch(subject.launch, &question, error)) ||
        !parse_thread_choice(workspace, &scanner, "block launch all", &choice, error))
        return FALSE;
    /* If a block is named, the question is about shared memory. */
    if (choice.has_block || choice.has_member)
        question.array = NULL;
    question.block = choice.who;
    g_auto(Arena) arena = {0};
    WhyEvent event = {subject.launch->members, .is_whole = choice.is_whole};
    NonFiniteInput input;
    if (!why_answer(&subject, &question, &event, &input, &arena, error))
        return FALSE;
    if (question.array != NULL && !compare(workspace, &question, &event, &arena))
        return TRUE;
    emit_why(workspace->sink, &event);
    return input.array == NULL || follow_earlier_launches(workspace, input, error);
}

COMMAND(trace)
{
    Workspace *workspace = data;
    InspectedLaunch subject;
    Scanner scanner = scan_arguments(call);
    ThreadChoice choice = {0};
    if (!inspect_last_launch(workspace, &subject, error) ||
        !parse_thread_choice(workspace, &scanner, "thread warp block launch all", &choice, error))
        return FALSE;
    if (!choice.has_thread && !choice.has_warp)
        return fail(error, ERROR_INPUT,
                    "name a thread or a warp, as in `trace thread 5 block 2` or `trace warp 0`");
    g_auto(Arena) arena = {0};
    TraceEvent event = {subject.launch->members, choice.who, choice.has_warp,
                        .is_whole = choice.is_whole};
    if (!trace_follow(&subject, &event, &arena, error))
        return FALSE;
    emit_trace(workspace->sink, &event);
    return TRUE;
}
