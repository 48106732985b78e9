/* Changes to memory are sent just before the next launch, so nothing is sent for those that no
 * launch can see. */
#include "runtime/core/history.h"

#include <string.h>

#include "runtime/history-entry.h"

enum {
    PIECE_BYTES = 1 << 18, /* of a write; cudalearn keeps equal pieces once */
    PAGE_BYTES = 1 << 12,  /* the unit in which mapped memory is compared */
    /* Until this much has been sent, a launch's results are sent too, which saves running it. */
    MOST_RESULT_BYTES = 32 << 20,
};

/* What cudalearn knows of one allocation. */
typedef struct {
    Allocation *allocation;
    guint64 address; /* of its array */
    guint32 index;
    char *name; /* NULL until it has been described */
    ElementType type;
    gsize record_bytes;
    gsize start, end;          /* the bytes that have changed since */
    guint64 n_writes;          /* by launches, copies and memsets */
    guint8 *shadow;            /* of memory that the host can write: the bytes that cudalearn has */
    gboolean is_shadow_behind; /* launches have changed the memory since */
} Tracked;

struct HistorySender {
    GHashTable *by_array; /* Tracked, by its array's address */
    GPtrArray *tracked;   /* the same, the oldest first */
    GPtrArray *modules;   /* ProgramModule, as they were sent */
    guint32 n_arrays, n_launches;
    gsize result_bytes;
    guint64 last_serial, next_serial; /* of the last launch, and of the queue when that began */
    gboolean continues;               /* see continues_series() */
};

HistorySender *history_sender_new(const RuntimeSettings *settings)
{
    if (!settings->experiment.history)
        return NULL;
    HistorySender *sender = g_new(HistorySender, 1);
    *sender = (HistorySender){g_hash_table_new(NULL, NULL), g_ptr_array_new(), g_ptr_array_new()};
    return sender;
}

static void send_entry(Runtime *runtime, Message message, const HistoryEntry *entry,
                       const void *payload, gsize bytes, const void *more, gsize more_bytes)
{
    g_autoptr(GByteArray) data =
        g_byte_array_sized_new((guint)(sizeof *entry + bytes + more_bytes));
    g_byte_array_append(data, (const guint8 *)entry, sizeof *entry);
    g_byte_array_append(data, payload, (guint)bytes);
    g_byte_array_append(data, more, (guint)more_bytes);
    message.kind = MESSAGE_HISTORY;
    send_data(runtime, message, data->data, data->len);
}

static void send_bare(Runtime *runtime, const HistoryEntry *entry)
{
    send_entry(runtime, (Message){0}, entry, NULL, 0, NULL, 0);
}

static void mark_changed(Tracked *tracked, gsize start, gsize end)
{
    if (start == end)
        return;
    tracked->start = tracked->start < tracked->end ? MIN(tracked->start, start) : start;
    tracked->end = MAX(tracked->end, end);
}

static Tracked *track(HistorySender *sender, Allocation *allocation)
{
    gpointer key = GSIZE_TO_POINTER(allocation->array->address);
    Tracked *tracked = g_hash_table_lookup(sender->by_array, key);
    if (tracked != NULL && tracked->allocation == allocation)
        return tracked;
    tracked = g_new(Tracked, 1);
    *tracked = (Tracked){allocation, .address = allocation->array->address};
    if (allocation->is_variable)
        mark_changed(tracked, 0, allocation->bytes);
    g_hash_table_insert(sender->by_array, key, tracked);
    g_ptr_array_add(sender->tracked, tracked);
    return tracked;
}

static guint32 send_module(Runtime *runtime, ProgramModule *module)
{
    GPtrArray *modules = runtime->history->modules;
    guint index;
    if (g_ptr_array_find(modules, module, &index))
        return index;
    send_entry(runtime, (Message){0},
               &(HistoryEntry){ENTRY_MODULE, modules->len, .from = registry_source_index(module)},
               module->text, strlen(module->text), NULL, 0);
    g_ptr_array_add(modules, module);
    return modules->len - 1;
}

/* `module` is the index of a variable's module. */
static void send_description(Runtime *runtime, Tracked *tracked, guint32 module)
{
    const Allocation *allocation = tracked->allocation;
    const Array *array = allocation->array;
    if (tracked->name != NULL && g_str_equal(tracked->name, array->name) &&
        tracked->type == array->type && tracked->record_bytes == array->record_bytes)
        return;
    if (tracked->name == NULL)
        tracked->index = runtime->history->n_arrays++;
    g_free(tracked->name);
    tracked->name = g_strdup(array->name);
    tracked->type = array->type;
    tracked->record_bytes = array->record_bytes;
    gboolean starts_undefined =
        allocation->kind == MEMORY_DEVICE && !allocation->is_variable && runtime->settings.checks;
    HistoryEntry entry = {
        ENTRY_ARRAY, tracked->index, module, .bytes = array->bytes,
        .array = {array->address, array->type, starts_undefined, array->record_bytes, array->rank}};
    memcpy(entry.array.shape, array->shape, sizeof array->shape);
    send_entry(runtime, (Message){.name = array->name, .text = array->symbol}, &entry, NULL, 0,
               NULL, 0);
}

static void send_bytes(Runtime *runtime, const Tracked *tracked, gsize start, gsize end)
{
    const Array *array = tracked->allocation->array;
    start -= start % HISTORY_ALIGNMENT;
    end =
        MIN(end + (HISTORY_ALIGNMENT - end % HISTORY_ALIGNMENT) % HISTORY_ALIGNMENT, array->bytes);
    for (gsize bytes; start < end; start += bytes) {
        bytes = MIN(end - start, PIECE_BYTES);
        send_entry(runtime, (Message){0},
                   &(HistoryEntry){ENTRY_WRITE, tracked->index, .offset = start, .bytes = bytes},
                   array->data + start, bytes,
                   array->defined != NULL ? array->defined + start / 8 : NULL,
                   array->defined != NULL ? (bytes + 7) / 8 : 0);
    }
}

/* The host writes mapped memory without a call, so we have to look for its changes. */
static void send_differences(Runtime *runtime, Tracked *tracked)
{
    const Array *array = tracked->allocation->array;
    if (tracked->shadow != NULL && runtime->history->continues)
        return;
    if (tracked->is_shadow_behind) {
        memcpy(tracked->shadow, array->data, array->bytes);
        send_bytes(runtime, tracked, 0, array->bytes);
        tracked->is_shadow_behind = FALSE;
        return;
    }
    if (tracked->shadow == NULL)
        tracked->shadow = g_malloc0(array->bytes);
    for (gsize start = 0, end = 0; start < array->bytes; start = end + PAGE_BYTES) {
        for (end = start; end < array->bytes && memcmp(array->data + end, tracked->shadow + end,
                                                       MIN(PAGE_BYTES, array->bytes - end)) != 0;)
            end = MIN(end + PAGE_BYTES, array->bytes);
        memcpy(tracked->shadow + start, array->data + start, end - start);
        send_bytes(runtime, tracked, start, end);
    }
}

static void send_changes(Runtime *runtime, Tracked *tracked, guint32 module)
{
    send_description(runtime, tracked, module);
    if (tracked->allocation->kind != MEMORY_DEVICE)
        send_differences(runtime, tracked);
    else if (tracked->start < tracked->end)
        send_bytes(runtime, tracked, tracked->start, tracked->end);
    tracked->start = tracked->end = 0;
}

static void forget_released(Runtime *runtime)
{
    HistorySender *sender = runtime->history;
    guint kept = 0;
    for (guint i = 0; i < sender->tracked->len; i++) {
        Tracked *tracked = sender->tracked->pdata[i];
        if (tracked->allocation->array != NULL) {
            sender->tracked->pdata[kept++] = tracked;
            continue;
        }
        if (tracked->name != NULL)
            send_bare(runtime, &(HistoryEntry){ENTRY_RELEASE, tracked->index});
        if (g_hash_table_lookup(sender->by_array, GSIZE_TO_POINTER(tracked->address)) == tracked)
            g_hash_table_remove(sender->by_array, GSIZE_TO_POINTER(tracked->address));
        g_free(tracked->name);
        g_free(tracked->shadow);
        g_free(tracked);
    }
    g_ptr_array_set_size(sender->tracked, (int)kept);
}

static gboolean is_device_array(const Span *span)
{
    return span != NULL && span->allocation != NULL && span->allocation->array != NULL &&
           span->allocation->kind == MEMORY_DEVICE;
}

static gboolean is_plain_range(const Span *span)
{
    return is_device_array(span) && span->rows == 1 && !span->allocation->is_variable &&
           span->offset % HISTORY_ALIGNMENT == 0 &&
           (span->width % HISTORY_ALIGNMENT == 0 ||
            span->offset + span->width == span->allocation->bytes);
}

void history_note_write(const Span *to, const Span *from)
{
    Runtime *runtime = is_device_array(to) ? to->allocation->runtime : NULL;
    if (runtime == NULL || runtime->history == NULL)
        return;
    Tracked *target = track(runtime->history, to->allocation);
    target->n_writes++;
    if (!is_plain_range(to) || !is_plain_range(from) || from->allocation == to->allocation) {
        mark_changed(target, to->offset, to->offset + span_length(to));
        return;
    }
    /* A loop that copies its results back in each iteration would otherwise send them all. */
    Tracked *source = track(runtime->history, from->allocation);
    send_changes(runtime, source, 0);
    send_description(runtime, target, 0);
    send_bare(runtime, &(HistoryEntry){ENTRY_COPY, target->index, .from = source->index,
                                       .offset = to->offset, .from_offset = from->offset,
                                       .bytes = to->width});
}

/* Pinned memory is mostly a buffer for copies, which no kernel sees. */
static gboolean kernels_may_use(const Allocation *allocation)
{
    return !allocation->is_variable &&
           (allocation->kind < MEMORY_PINNED || allocation->was_in_launch);
}

/* Whether the launch runs straight after the one that was issued before it. The host has then done
 * nothing that it may see, so mapped memory need not be compared. */
static gboolean continues_series(const Work *work)
{
    const HistorySender *sender = work->runtime->history;
    return work->serial == sender->last_serial + 1 &&
           queue_next_serial(work->runtime) == sender->next_serial;
}

guint history_begin_launch(const Work *work, const Kernel *kernel, const Launch *launch,
                           DeviceLimits limits, const GPtrArray *reached)
{
    Runtime *runtime = work->runtime;
    HistorySender *sender = runtime->history;
    if (sender == NULL)
        return 0;
    guint32 module = send_module(runtime, kernel->module);
    sender->continues = continues_series(work);
    sender->last_serial = work->serial;
    sender->next_serial = queue_next_serial(runtime);
    forget_released(runtime);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    registry_make_variables(kernel->module);
    registry_list_variables(kernel->module, variables);
    for (guint i = 0; i < variables->len; i++)
        send_changes(runtime, track(sender, variables->pdata[i]), module);
    const GPtrArray *live = allocations_live(runtime);
    for (guint i = 0; i < live->len; i++)
        if (kernels_may_use(live->pdata[i]))
            send_changes(runtime, track(sender, live->pdata[i]), 0);

    g_autoptr(GByteArray) rest = g_byte_array_new();
    guint32 texture_bytes = launch->textures != NULL ? (guint32)launch->textures->bytes : 0;
    if (texture_bytes > 0)
        g_byte_array_append(rest, launch->textures->data, texture_bytes);
    for (guint i = 0; i < reached->len; i++) {
        Allocation *allocation = reached->pdata[i];
        if (allocation->array == NULL)
            continue;
        /* It may be a variable of another module, whose address the host has passed. */
        send_changes(runtime, track(sender, allocation), G_MAXUINT32);
        g_byte_array_append(rest, (const guint8 *)&track(sender, allocation)->index,
                            sizeof(guint32));
    }
    send_entry(runtime,
               (Message){.name = kernel->name,
                         .place = work->place,
                         .text = (char *)kernel->signature->symbol,
                         .bytes = launch->shared_bytes,
                         .grid = launch->grid,
                         .block = launch->block},
               &(HistoryEntry){
                   ENTRY_LAUNCH, sender->n_launches, module, .bytes = launch->parameters->bytes,
                   .launch = {work->stream->number, launch->opted_in_bytes, texture_bytes,
                              launch->has_opted_in, launch->is_cooperative, limits}},
               launch->parameters->data, launch->parameters->bytes, rest->data, rest->len);
    return ++sender->n_launches;
}

/* The heap of malloc in a kernel, and the compiler's own variables, cannot be sent. */
static gboolean changes_hidden_memory(const LaunchResult *result)
{
    const HiddenChanges *hidden = &result->hidden;
    return hidden->changes != NULL &&
           hidden->changes->len + hidden->heap->len + hidden->other_heap->len > 0;
}

static gboolean is_followed_by_launch(const Work *work)
{
    const Work *next = queue_find(work->runtime, work->serial + 1);
    return next != NULL && next->run == work->run && next->stream == work->stream;
}

static void catch_up_shadows(const HistorySender *sender)
{
    for (guint i = 0; i < sender->tracked->len; i++) {
        Tracked *tracked = sender->tracked->pdata[i];
        if (tracked->is_shadow_behind && tracked->allocation->array != NULL)
            memcpy(tracked->shadow, tracked->allocation->data, tracked->allocation->bytes);
        tracked->is_shadow_behind = FALSE;
    }
}

void history_end_launch(const Work *work, guint number, const LaunchResult *result)
{
    Runtime *runtime = work->runtime;
    HistorySender *sender = runtime->history;
    if (sender == NULL)
        return;
    gsize bytes = 0;
    for (guint i = 0; i < result->changes->len; i++)
        bytes += ((const Change *)result->changes->pdata[i])->array->bytes;
    /* A kernel that waited for the host or for another kernel cannot run alone. */
    gboolean results_follow =
        work->has_waited ||
        (!changes_hidden_memory(result) && sender->result_bytes + bytes <= MOST_RESULT_BYTES);
    sender->result_bytes += results_follow ? bytes : 0;

    for (guint i = 0; i < result->changes->len; i++) {
        const Array *array = ((const Change *)result->changes->pdata[i])->array;
        Tracked *tracked = g_hash_table_lookup(sender->by_array, GSIZE_TO_POINTER(array->address));
        if (tracked == NULL || tracked->name == NULL)
            continue;
        tracked->n_writes++;
        if (tracked->shadow == NULL && results_follow)
            mark_changed(tracked, 0, array->bytes);
        tracked->is_shadow_behind |= tracked->shadow != NULL && !results_follow;
    }
    /* Results in mapped memory are found by comparing it. */
    if (results_follow)
        sender->last_serial = G_MAXUINT64;
    else if (!is_followed_by_launch(work))
        catch_up_shadows(sender);
    send_bare(runtime, &(HistoryEntry){ENTRY_END, number - 1, .results_follow = results_follow});
}

guint64 history_count_writes(Allocation *allocation)
{
    HistorySender *sender = allocation->runtime->history;
    return sender != NULL ? track(sender, allocation)->n_writes : 0;
}
