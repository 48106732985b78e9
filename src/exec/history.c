/* The entries come from the learner's process, so none of their numbers is trusted. */
#include "exec/history.h"

#include <string.h>

#include "base/error.h"
#include "base/quota.h"
#include "base/texture.h"
#include "compile/unit.h"
#include "device/program-module.h"
#include "exec/history-private.h"

enum { MOST_LAUNCHES = 1 << 20, HASHED_WORDS = 512 };

/* It looks at words from all over the bytes. Equal hashes are then told apart by comparing. */
static guint hash_payload(gconstpointer payload)
{
    gsize bytes;
    const guint8 *data = g_bytes_get_data((GBytes *)payload, &bytes);
    guint64 hash = bytes, word;
    gsize step = (bytes / sizeof word / HASHED_WORDS | 1) * sizeof word;
    for (gsize at = 0; at < bytes; at += step) {
        word = 0;
        memcpy(&word, data + at, MIN(sizeof word, bytes - at));
        hash = (hash ^ word ^ hash >> 29) * 0x9e3779b97f4a7c15u;
    }
    return (guint)(hash >> 32);
}

History *history_new(const Executable *executable, guint64 budget, guint64 schedule)
{
    History *history = g_rc_box_new(History);
    *history =
        (History){.executable = executable_ref(executable),
                  .device = device_open(BACKEND_SIM, NULL, 0, NULL),
                  .budget = budget,
                  .schedule = schedule,
                  .launches = g_array_new(FALSE, FALSE, sizeof(ListedLaunch)),
                  .launch_entries = g_array_new(FALSE, FALSE, sizeof(LaunchEntry)),
                  .entries = g_array_new(FALSE, FALSE, sizeof(StoredEntry)),
                  .payloads = g_hash_table_new_full(hash_payload, g_bytes_equal,
                                                    (GDestroyNotify)g_bytes_unref, NULL),
                  .modules = g_ptr_array_new_with_free_func((GDestroyNotify)history_module_free),
                  .textures = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)array_unref),
                  .kernels = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                  .arguments = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref)};
    return history;
}

static void history_clear(gpointer data)
{
    History *history = data;
    g_ptr_array_unref(history->modules);
    g_ptr_array_unref(history->arguments);
    g_hash_table_unref(history->kernels);
    g_hash_table_unref(history->textures);
    g_hash_table_unref(history->payloads);
    g_array_unref(history->entries);
    g_array_unref(history->launch_entries);
    g_clear_pointer(&history->record.calls, g_array_unref);
    g_array_unref(history->launches);
    device_free(history->device);
    executable_free(history->executable);
}

History *history_ref(History *history)
{
    return g_rc_box_acquire(history);
}

void history_unref(History *history)
{
    g_rc_box_release_full(history, history_clear);
}

void history_keep_record(History *history, const RunRecord *record)
{
    history->record = *record;
    g_array_ref(record->calls);
}

const RunRecord *history_record(const History *history)
{
    return &history->record;
}

static GBytes *keep_payload(History *history, GBytes *payload)
{
    GBytes *known = g_hash_table_lookup(history->payloads, payload);
    if (known != NULL)
        return known;
    gsize bytes;
    const void *data = g_bytes_get_data(payload, &bytes);
    known = g_bytes_new(data, bytes);
    g_hash_table_add(history->payloads, known);
    history->bytes += bytes;
    return known;
}

static void add_launch(History *history, const Message *message, const HistoryEntry *head)
{
    history->n_running++;
    history->is_cut |= history->launches->len == MOST_LAUNCHES;
    if (history->is_cut || message->name == NULL)
        return;
    ListedLaunch launch = {{message->name, message->grid, message->block, (guint32)message->bytes},
                           message->place,
                           head->launch.stream};
    LaunchEntry entry = {history->is_full ? NO_ENTRY : history->entries->len};
    g_array_append_val(history->launches, launch);
    g_array_append_val(history->launch_entries, entry);
}

static void end_launch(History *history, const HistoryEntry *head)
{
    history->n_running -= history->n_running > 0;
    if (head->index < history->launch_entries->len)
        g_array_index(history->launch_entries, LaunchEntry, head->index).results_follow =
            head->results_follow;
}

void history_take(History *history, const Message *message)
{
    gsize bytes;
    const void *data = g_bytes_get_data(message->data, &bytes);
    StoredEntry entry = {.name = message->name, .symbol = g_intern_string(message->text)};
    if (bytes < sizeof entry.head)
        return;
    memcpy(&entry.head, data, sizeof entry.head);
    g_autoptr(GBytes) payload =
        g_bytes_new_from_bytes(message->data, sizeof entry.head, bytes - sizeof entry.head);
    history->is_full |= history->is_cut || history->bytes > quota_array_bytes() / 2;
    if (entry.head.kind == ENTRY_END) {
        end_launch(history, &entry.head);
        return;
    }
    if (entry.head.kind == ENTRY_LAUNCH)
        add_launch(history, message, &entry.head);
    if (history->is_full)
        return;
    entry.payload = keep_payload(history, payload);
    history->bytes += sizeof entry;
    g_array_append_val(history->entries, entry);
    if (entry.head.kind == ENTRY_MODULE) {
        HistoryModule module = {history, entry.payload, entry.head.from};
        g_ptr_array_add(history->modules, g_memdup2(&module, sizeof module));
    }
}

void history_blame(History *history, guint number, const Finding *finding)
{
    if (number > 0 && number <= history->launches->len)
        g_array_index(history->launches, ListedLaunch, number - 1).finding =
            finding_kind_name(finding->kind);
}

gboolean history_is_in_launch(const History *history)
{
    return history->n_running > 0;
}

const GArray *history_launches(const History *history)
{
    return history->launches;
}

gboolean history_is_cut(const History *history)
{
    return history->is_cut;
}

void history_add_argument(History *history, Array *array)
{
    g_ptr_array_add(history->arguments, array_ref(array));
}

gboolean history_find_copy(const History *history, const Array *argument, gsize offset,
                           HistoryCopy *copy)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    guint32 target = G_MAXUINT32;
    guint n_launches = 0;
    *copy = (HistoryCopy){0};
    for (guint i = 0; i < history->entries->len; i++) {
        const StoredEntry *entry = &g_array_index(history->entries, StoredEntry, i);
        const HistoryEntry *head = &entry->head;
        n_launches += head->kind == ENTRY_LAUNCH;
        if (head->kind == ENTRY_ARRAY) {
            g_hash_table_insert(names, GUINT_TO_POINTER(head->index), (gpointer)entry->name);
            target = head->array.address == argument->address ? head->index : target;
        }
        if (head->kind == ENTRY_COPY && head->index == target &&
            offset - head->offset < head->bytes)
            *copy = (HistoryCopy){g_hash_table_lookup(names, GUINT_TO_POINTER(head->from)),
                                  head->from_offset + offset - head->offset, n_launches};
    }
    return copy->source != NULL;
}

const char *history_edited_file(const History *history)
{
    const GPtrArray *units = history->executable->units;
    for (guint i = 0; i < units->len; i++)
        if (unit_is_stale(units->pdata[i]))
            return unit_main(units->pdata[i])->name;
    return NULL;
}

Device *history_device(const History *history)
{
    return history->device;
}

static const KernelSignature *find_kernel(DeviceModule *module, const StoredEntry *entry)
{
    const GPtrArray *kernels = device_module_kernels(module);
    for (guint i = 0; i < kernels->len; i++) {
        const KernelSignature *kernel = kernels->pdata[i];
        if (g_strcmp0(kernel->symbol, entry->symbol) == 0 &&
            kernel->parameter_bytes == entry->head.bytes &&
            entry->head.bytes <= g_bytes_get_size(entry->payload))
            return kernel;
    }
    return NULL;
}

/* The runtime has shortened the name, which for a library's template can fill a screen. */
static const KernelSignature *with_name(History *history, const KernelSignature *kernel,
                                        const char *name)
{
    KernelSignature *renamed = g_hash_table_lookup(history->kernels, kernel);
    if (renamed == NULL) {
        renamed = g_memdup2(kernel, sizeof *kernel);
        renamed->name = name;
        g_hash_table_insert(history->kernels, (gpointer)kernel, renamed);
    }
    return renamed;
}

static gboolean is_sound_texture(const TextureObject *object)
{
    enum { MOST_LEVELS = 32, MOST_TEXELS = 1 << 30 };
    const TextureLayout *layout = &object->layout;
    guint32 bytes = layout->format.channel_bytes;
    gboolean is_sound = object->resource <= RESOURCE_PITCHED &&
                        layout->format.kind <= TEXELS_FLOAT && layout->format.n_channels - 1 < 4 &&
                        (bytes == 1 || bytes == 2 || bytes == 4) && layout->rank - 1 < 3 &&
                        layout->n_levels - 1 < MOST_LEVELS;
    for (gsize axis = 0; axis < G_N_ELEMENTS(layout->sides); axis++)
        is_sound &=
            layout->sides[axis] <= MOST_TEXELS && object->sampler.edges[axis] <= EDGE_BORDER;
    return is_sound;
}

/* The history owns the table. */
static const Array *find_textures(History *history, const StoredEntry *entry, GError **error)
{
    gsize size, bytes = entry->head.launch.texture_bytes;
    const guint8 *payload = g_bytes_get_data(entry->payload, &size);
    Array *table = g_hash_table_lookup(history->textures, entry->payload);
    if (table != NULL)
        return table;
    if (bytes > size - entry->head.bytes || bytes % sizeof(TextureObject) != 0) {
        history_fail_damaged(error);
        return NULL;
    }
    g_autoptr(Array) made = array_new("textures", ELEMENT_UCHAR, 1, &bytes, error);
    if (made == NULL)
        return NULL;
    memcpy(made->data, payload + entry->head.bytes, bytes);
    for (gsize i = 0; i < bytes / sizeof(TextureObject); i++) {
        if (!is_sound_texture((const TextureObject *)made->data + i)) {
            history_fail_damaged(error);
            return NULL;
        }
    }
    g_hash_table_insert(history->textures, entry->payload, array_ref(made));
    return made;
}

gboolean history_describe(History *history, guint index, RecordedLaunch *recorded, GError **error)
{
    guint at = g_array_index(history->launch_entries, LaunchEntry, index).entry;
    if (at == NO_ENTRY)
        return fail_too_large(error,
                              "launch %u cannot be run again: by then, the program had sent more "
                              "than %zu MiB to the device; try a smaller input",
                              index + 1, (gsize)(quota_array_bytes() / 2 >> 20));
    const StoredEntry *entry = &g_array_index(history->entries, StoredEntry, at);
    const HistoryEntry *head = &entry->head;
    if (head->module >= history->modules->len)
        return history_fail_damaged(error);
    DeviceModule *module = history_module_code(history->modules->pdata[head->module], error);
    if (module == NULL)
        return FALSE;
    const KernelSignature *kernel = find_kernel(module, entry);
    if (kernel == NULL)
        return history_fail_damaged(error);
    kernel = with_name(history, kernel, entry->name);
    const Array *textures = NULL;
    if (head->launch.texture_bytes > 0 && (textures = find_textures(history, entry, error)) == NULL)
        return FALSE;
    Array *parameters = array_new("arguments", ELEMENT_UCHAR, 1, &kernel->parameter_bytes, error);
    if (parameters == NULL)
        return FALSE;
    if (parameters->bytes > 0)
        memcpy(parameters->data, g_bytes_get_data(entry->payload, NULL), parameters->bytes);
    const GroupMember *member = &g_array_index(history->launches, ListedLaunch, index).member;
    *recorded = (RecordedLaunch){module,
                                 kernel,
                                 {.kernel = kernel->symbol,
                                  .grid = member->grid,
                                  .block = member->block,
                                  .shared_bytes = member->shared_bytes,
                                  .parameters = parameters,
                                  .is_cooperative = head->launch.is_cooperative,
                                  .textures = textures,
                                  .has_opted_in = head->launch.has_opted_in,
                                  .opted_in_bytes = head->launch.opted_in_bytes}};
    device_module_set_limits(module, head->launch.limits, history->budget);
    return TRUE;
}

gboolean history_fail_damaged(GError **error)
{
    return fail(error, ERROR_INPUT,
                "the record of the program's launches is damaged; its host code may have written "
                "outside an array");
}
