#include "exec/message-handler.h"

#include <stdlib.h>

#include "compile/unit.h"
#include "exec/long-run.h"
#include "exec/status-use.h"
#include "findings/finding.h"
#include "findings/words.h"

struct MessageHandler {
    const RunOptions *options;
    Execution *execution;
    Sink *sink;
    GHashTable *names; /* a real path -> the learner's name for the file; both interned */
    GHashTable *texts; /* the learner's name for a file -> its text, which the executable owns */
    GHashTable *said;  /* what has been reported, so that a loop reports it once */
    GQueue held;       /* Message; the first is a refusal */
    GQueue unnoticed;  /* the refusals among those */
    gboolean work_was_lost;  /* a copy or a launch was refused, and the program went on */
    int injected;            /* the error that an experiment has caused; or 0 */
    GHashTable *status_uses; /* see find_status_use() */
    Finding *thrown_away;    /* of the first refusal whose error was fetched and ignored; or NULL */
    LongRun long_run;
    char *last_note; /* may be NULL */
    GError *failure;
};

MessageHandler *message_handler_new(const Executable *executable, const RunOptions *options,
                                    Execution *execution, Sink *sink)
{
    MessageHandler *handler = g_new(MessageHandler, 1);
    *handler = (MessageHandler){options,
                                execution,
                                sink,
                                g_hash_table_new(NULL, NULL),
                                g_hash_table_new(NULL, NULL),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    handler->status_uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint u = 0; u < executable->units->len; u++) {
        const GPtrArray *files = ((const Unit *)executable->units->pdata[u])->files;
        for (guint i = 0; i < files->len; i++) {
            const UnitFile *file = files->pdata[i];
            g_autofree char *real = realpath(file->path, NULL);
            g_hash_table_insert(handler->names, (gpointer)g_intern_string(real),
                                (gpointer)file->name);
            g_hash_table_insert(handler->texts, (gpointer)file->name, file->text);
        }
    }
    return handler;
}

void message_handler_free(MessageHandler *handler)
{
    g_hash_table_unref(handler->names);
    g_hash_table_unref(handler->texts);
    g_hash_table_unref(handler->said);
    g_queue_clear_full(&handler->held, (GDestroyNotify)message_free);
    g_queue_clear(&handler->unnoticed);
    g_hash_table_unref(handler->status_uses);
    g_free(handler->thrown_away);
    long_run_clear(&handler->long_run);
    g_free(handler->last_note);
    g_clear_error(&handler->failure);
    g_free(handler);
}

static void rename_place(const MessageHandler *handler, Place *place)
{
    if (place->file == NULL)
        return;
    const char *name = g_hash_table_lookup(handler->names, place->file);
    if (name == NULL) {
        g_autofree char *real = realpath(place->file, NULL);
        name = g_hash_table_lookup(handler->names, g_intern_string(real));
    }
    place->file = name != NULL ? name : place->file;
}

static gboolean is_new(MessageHandler *handler, const char *what, Place place)
{
    return g_hash_table_add(handler->said,
                            g_strdup_printf("%s %p %d", what, (void *)place.file, place.line));
}

static StatusUse find_status_use(MessageHandler *handler, const Message *message)
{
    Place place = message->place;
    rename_place(handler, &place);
    char *key = g_strdup_printf("%p %p %d", (void *)message->name, (void *)place.file, place.line);
    gpointer use;
    if (!g_hash_table_lookup_extended(handler->status_uses, key, NULL, &use))
        use = GUINT_TO_POINTER(
            status_use_at(g_hash_table_lookup(handler->texts, place.file), place, message->name));
    g_hash_table_insert(handler->status_uses, key, use);
    return (StatusUse)GPOINTER_TO_UINT(use);
}

static void rename_places(const MessageHandler *handler, Finding *finding)
{
    rename_place(handler, &finding->place);
    rename_place(handler, &finding->other);
    rename_place(handler, &finding->allocated);
}

static void show_warning(MessageHandler *handler, const Finding *warning)
{
    g_autofree char *what = g_strdup_printf("warning %u", warning->cause);
    g_autofree char *text = finding_paragraph(warning);
    if (is_new(handler, what, warning->place))
        emit_warning(handler->sink, &(ProblemEvent){warning->place, text});
}

/* Whether it follows from a copy or a launch that did not happen. */
static gboolean is_echo(const Finding *finding)
{
    return finding->kind == FINDING_UNINITIALIZED_READ || finding->cause == CAUSE_GARBAGE_UNSEEN ||
           finding->cause == CAUSE_GARBAGE_PASSED_ON || finding->cause == CAUSE_RESULTS_OVERWRITTEN;
}

/* Shows the warnings, and leaves the message with the findings that are worth showing. */
static void sift_findings(MessageHandler *handler, Message *message)
{
    for (guint i = 0; i < message->findings->len;) {
        Finding *finding = message->findings->pdata[i];
        gboolean is_refusal = message->kind == MESSAGE_REFUSAL;
        gboolean is_hidden =
            is_echo(finding) && (handler->work_was_lost || handler->thrown_away != NULL);
        /* The error that was thrown away turns out to matter, so report it. */
        if (finding->kind == FINDING_UNINITIALIZED_READ && handler->thrown_away != NULL &&
            !handler->work_was_lost) {
            *finding = *handler->thrown_away;
            is_refusal = TRUE;
            is_hidden = FALSE;
        }
        rename_places(handler, finding);
        if (finding->kind == FINDING_WARNING && !is_hidden)
            show_warning(handler, finding);
        if (is_hidden || finding->kind == FINDING_WARNING ||
            !is_new(handler, finding_kind_name(finding->kind), finding->place)) {
            g_ptr_array_remove_index(message->findings, i);
            continue;
        }
        handler->work_was_lost |= is_refusal && finding->kind != FINDING_DOUBLE_FREE;
        i++;
    }
}

static void show_launch(MessageHandler *handler, const Message *message)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(GroupMember));
    GroupMember step = {message->name, message->grid, message->block, (guint32)message->bytes,
                        message->seconds};
    g_array_append_val(steps, step);
    g_autoptr(GString) output = g_string_new(message->text), nothing = g_string_new(NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    LaunchResult result = {.checked = !handler->options->unchecked,
                           .cut_short = message->cut_short,
                           .seconds = message->seconds,
                           .output = output,
                           .findings = message->findings,
                           .changes = none};
    if (handler->execution->history != NULL && message->findings->len > 0)
        history_blame(handler->execution->history, (guint)message->code,
                      message->findings->pdata[0]);
    emit_launch(handler->sink, &(LaunchEvent){.members = steps,
                                              .result = &result,
                                              .inputs = none,
                                              .outputs = none,
                                              .host_output = nothing});
}

static void show_call(const MessageHandler *handler, const Message *message, const char *summary)
{
    if (summary != NULL || message->findings->len > 0)
        emit_call(handler->sink, &(CallEvent){message->name, message->place, summary,
                                              message->bytes, message->findings});
}

/* No kind of finding fits some refusals, such as that of a device that does not exist. */
static void show_refusal(MessageHandler *handler, const Message *message, gboolean had_finding)
{
    g_autofree char *summary = g_strconcat("refused: ", message->text, NULL);
    show_call(handler, message, summary);
    if (message->code == 0 || had_finding || find_status_use(handler, message) == STATUS_IS_TESTED)
        return;
    g_autoptr(Finding) warning = finding_new(CAUSE_ERROR_NOT_CHECKED, message->place);
    warning->details = (Details){.names = {message->name, NULL, message->text}};
    show_warning(handler, warning);
}

static void show(MessageHandler *handler, Message *message)
{
    gboolean had_finding = message->findings->len > 0;
    rename_place(handler, &message->place);
    sift_findings(handler, message);
    switch (message->kind) {
    case MESSAGE_CALL:
    case MESSAGE_FINDINGS:
        show_call(handler, message, message->text);
        break;
    case MESSAGE_REFUSAL:
        show_refusal(handler, message, had_finding);
        break;
    case MESSAGE_LAUNCH:
        show_launch(handler, message);
        break;
    case MESSAGE_NOTE:
        if (is_new(handler, message->text, (Place){0}))
            sink_note(handler->sink, "%s", message->text);
        break;
    case MESSAGE_LAST_NOTE:
        g_free(handler->last_note);
        handler->last_note = g_steal_pointer(&message->text);
        break;
    case MESSAGE_CRASH:
        emit_error(handler->options->is_rehearsal ? NULL : handler->sink,
                   &(ProblemEvent){message->place, message->text});
        handler->execution->crash_place = message->place;
        handler->execution->crash_reason = g_intern_string(message->text);
        g_free(handler->execution->crash);
        handler->execution->crash =
            message->place.file == NULL
                ? g_strdup(message->text)
                : g_strdup_printf("line %d: %s", message->place.line, message->text);
        break;
    case MESSAGE_UNSUPPORTED:
        if (handler->failure == NULL)
            fail_at(&handler->failure, ERROR_UNSUPPORTED, message->place, "%s", message->text);
        break;
    default:
        break;
    }
    while (message->findings->len > 0)
        g_ptr_array_add(handler->execution->findings,
                        g_ptr_array_steal_index(message->findings, 0));
    message_free(message);
}

/* Fetching an error and dropping it is how a program clears one that it expects. It cannot have
 * expected a mistake, though, unless it looked at the call's own status; and a launch has none. */
static void check_fetch(MessageHandler *handler, Message *fetch, const Message *refusal)
{
    if (refusal->findings->len == 0 || find_status_use(handler, fetch) != STATUS_IS_DROPPED)
        return;
    const Finding *finding = refusal->findings->pdata[0];
    if (finding->kind != FINDING_INVALID_LAUNCH &&
        find_status_use(handler, refusal) != STATUS_IS_DROPPED)
        return;
    Finding *warning = finding_new(CAUSE_ERROR_THROWN_AWAY, fetch->place);
    warning->other = refusal->place;
    warning->details = (Details){.names = {fetch->name, NULL, g_intern_string(refusal->text)}};
    g_ptr_array_add(fetch->findings, warning);
    if (handler->thrown_away == NULL && finding->kind != FINDING_DOUBLE_FREE)
        handler->thrown_away = g_memdup2(finding, sizeof *finding);
}

/* A refusal that has been noticed loses its code and its finding. */
static void notice(MessageHandler *handler, Message *fetch)
{
    for (GList *link = handler->unnoticed.head, *next; link != NULL; link = next) {
        Message *refusal = link->data;
        next = link->next;
        if (refusal->code != fetch->code)
            continue;
        check_fetch(handler, fetch, refusal);
        refusal->code = 0;
        g_ptr_array_set_size(refusal->findings, 0);
        g_queue_delete_link(&handler->unnoticed, link);
    }
}

static void release(MessageHandler *handler)
{
    while (g_queue_peek_head(&handler->held) != g_queue_peek_head(&handler->unnoticed))
        show(handler, g_queue_pop_head(&handler->held));
}

static void add_to_timeline(MessageHandler *handler, const Message *message)
{
    enum { MOST_CALLS = 1 << 20, MOST_SECONDS = 1 << 30 };
    Execution *execution = handler->execution;
    TimedCall call = {message->name, message->place};
    const TimedWork *work = &call.work;
    execution->is_timeline_cut |= execution->timed->len == MOST_CALLS;
    rename_place(handler, &call.place);
    if (!execution->is_timeline_cut && call.name != NULL &&
        message_read_data(message, &call.work, sizeof call.work) && work->kind < WORK_KIND_COUNT &&
        work->bound < BOUND_COUNT && work->start >= 0 && work->end > work->start &&
        work->end < MOST_SECONDS)
        g_array_append_val(execution->timed, call);
}

static void add_to_record(MessageHandler *handler, const Message *message)
{
    RunRecord *record = &handler->execution->record;
    RecordedCall call = {message->name, .place = message->place};
    guint index = (guint)message->code - 1;
    if (message->kind == MESSAGE_FACTS && record->calls->len == RECORD_MAX_CALLS) {
        record->is_cut = TRUE;
    } else if (message->kind == MESSAGE_FACTS) {
        call.kernel = g_intern_string(message->text);
        rename_place(handler, &call.place);
        if (call.function != NULL && message_read_data(message, &call.facts, sizeof call.facts))
            g_array_append_val(record->calls, call);
    } else if (message->kind == MESSAGE_COUNTERS && index < record->calls->len) {
        message_read_data(message, g_array_index(record->calls, RecordedCall, index).counters,
                          sizeof call.counters);
    } else if (message->kind == MESSAGE_TIMED) {
        add_to_timeline(handler, message);
    } else if (message->kind == MESSAGE_INJECTED) {
        record->failure_fired = TRUE;
        handler->injected = message->code;
    } else if (message->kind == MESSAGE_LEFTOVERS) {
        message_read_data(message, &record->leftovers, sizeof record->leftovers);
    } else if (message->kind == MESSAGE_NOTICE) {
        record->failure_noticed |= message->code == handler->injected &&
                                   find_status_use(handler, message) != STATUS_IS_DROPPED;
    }
}

void message_handler_take(MessageHandler *handler, Message *message)
{
    History *history = handler->execution->history;
    if (message->kind == MESSAGE_HISTORY) {
        rename_place(handler, &message->place);
        if (history != NULL)
            history_take(history, message);
        message_free(message);
        return;
    }
    if (message->kind == MESSAGE_PROGRESS) {
        /* A run with a limit on its time is a trial, or is being judged. */
        rename_place(handler, &message->place);
        long_run_update(&handler->long_run, message,
                        handler->options->seconds == 0 ? handler->sink : NULL);
        message_free(message);
        return;
    }
    add_to_record(handler, message);
    g_queue_push_tail(&handler->held, message);
    if (message->kind == MESSAGE_REFUSAL && message->code >= 0)
        g_queue_push_tail(&handler->unnoticed, message);
    if (message->kind == MESSAGE_NOTICE)
        notice(handler, message);
    if (!handler->options->is_rehearsal)
        release(handler);
}

/* After a rehearsal, all of whose messages are still held. */
static gboolean needs_simulator(const MessageHandler *handler)
{
    gboolean has_mistake = FALSE, has_launched = FALSE, was_refused = FALSE;
    for (const GList *link = handler->held.head; link != NULL; link = link->next) {
        const Message *message = link->data;
        has_mistake |= findings_have_mistake(message->findings);
        has_launched |= message->kind == MESSAGE_LAUNCH;
        was_refused |= message->kind == MESSAGE_UNSUPPORTED;
    }
    return !was_refused && !handler->execution->timed_out &&
           (has_mistake || (handler->execution->is_unrepeatable && !has_launched));
}

gboolean message_handler_finish(MessageHandler *handler, GError **error)
{
    if (handler->options->is_rehearsal && needs_simulator(handler)) {
        handler->execution->needs_simulator = TRUE;
        return TRUE;
    }
    g_queue_clear(&handler->unnoticed);
    release(handler);
    if (handler->last_note != NULL)
        sink_note(handler->sink, "%s", handler->last_note);
    if (handler->failure != NULL && handler->options->is_rehearsal)
        handler->execution->refusal = g_strdup(handler->failure->message);
    if (handler->failure == NULL || handler->options->is_rehearsal)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&handler->failure));
    return FALSE;
}
