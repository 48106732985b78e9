#include "exec/history-cursor.h"

#include <math.h>
#include <string.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "device/program-module.h"
#include "exec/history-private.h"
#include "exec/history-search.h"

typedef struct {
    Array *array; /* NULL once it has been released */
    guint32 module;
    gboolean is_argument;
} Slot;

struct HistoryCursor {
    History *history;
    GPtrArray *saved; /* Array: the values of the history's arguments; NULL unless in place */
    GArray *slots;    /* Slot for each array */
    GArray *live;     /* guint32: the index of each that has not been released */
    guint entry;      /* the next to apply */
    guint launch;     /* the index of the next ENTRY_LAUNCH from there */
};

static void slot_clear(gpointer slot)
{
    g_clear_pointer(&((Slot *)slot)->array, array_unref);
}

static void restart(HistoryCursor *cursor)
{
    const GPtrArray *modules = cursor->history->modules;
    for (guint i = 0; i < modules->len; i++)
        if (((const HistoryModule *)modules->pdata[i])->code != NULL)
            device_module_reset(((const HistoryModule *)modules->pdata[i])->code);
    g_array_set_size(cursor->slots, 0);
    g_array_set_size(cursor->live, 0);
    cursor->entry = cursor->launch = 0;
}

HistoryCursor *history_cursor_new(History *history, gboolean in_place)
{
    HistoryCursor *cursor = g_new(HistoryCursor, 1);
    *cursor = (HistoryCursor){
        history_ref(history),
        in_place ? g_ptr_array_new_with_free_func((GDestroyNotify)array_unref) : NULL,
        g_array_new(FALSE, FALSE, sizeof(Slot)), g_array_new(FALSE, FALSE, sizeof(guint32))};
    g_array_set_clear_func(cursor->slots, slot_clear);
    restart(cursor);
    return cursor;
}

static Array *find_by_address(const GPtrArray *arrays, guint64 address)
{
    for (guint i = 0; i < arrays->len; i++)
        if (((const Array *)arrays->pdata[i])->address == address)
            return arrays->pdata[i];
    return NULL;
}

void history_cursor_free(HistoryCursor *cursor)
{
    for (guint i = 0; cursor->saved != NULL && i < cursor->saved->len; i++) {
        const Array *saved = cursor->saved->pdata[i];
        array_assign(find_by_address(cursor->history->arguments, saved->address), saved);
    }
    g_clear_pointer(&cursor->saved, g_ptr_array_unref);
    g_array_unref(cursor->slots);
    g_array_unref(cursor->live);
    history_unref(cursor->history);
    g_free(cursor);
}

static Array *find_array(const HistoryCursor *cursor, guint32 index)
{
    return index < cursor->slots->len ? g_array_index(cursor->slots, Slot, index).array : NULL;
}

static Array *take_argument(HistoryCursor *cursor, Array *argument, GError **error)
{
    if (cursor->saved != NULL && find_by_address(cursor->saved, argument->address) != NULL)
        return array_ref(argument);
    Array *copy = array_copy(argument, error);
    if (copy == NULL || cursor->saved == NULL)
        return copy;
    g_ptr_array_add(cursor->saved, copy);
    return array_ref(argument);
}

static gboolean has_sound_shape(const HistoryEntry *head)
{
    if (head->array.type >= ELEMENT_TYPE_COUNT || head->array.rank < 0 ||
        head->array.rank > ARRAY_MAX_RANK)
        return FALSE;
    gsize bytes = element_size(head->array.type);
    for (int axis = 0; axis < head->array.rank; axis++)
        if (!g_size_checked_mul(&bytes, bytes, head->array.shape[axis]))
            return FALSE;
    return bytes == head->bytes && head->array.record_bytes <= ARRAY_MAX_BYTES;
}

static gboolean add_array(HistoryCursor *cursor, const StoredEntry *entry, GError **error)
{
    const HistoryEntry *head = &entry->head;
    Array *argument = find_by_address(cursor->history->arguments, head->array.address);
    Slot slot = {argument != NULL ? take_argument(cursor, argument, error)
                                  : array_new_at(entry->name, head->array.type, head->array.rank,
                                                 head->array.shape, head->array.address, error),
                 head->module, argument != NULL};
    if (slot.array == NULL)
        return FALSE;
    if (argument == NULL)
        slot.array->symbol = g_strdup(entry->symbol);
    if (head->array.is_undefined)
        array_undefine_all(slot.array);
    g_array_append_val(cursor->slots, slot);
    g_array_append_val(cursor->live, head->index);
    return TRUE;
}

static gboolean describe_array(HistoryCursor *cursor, const StoredEntry *entry, GError **error)
{
    const HistoryEntry *head = &entry->head;
    if (entry->name == NULL || !has_sound_shape(head))
        return history_fail_damaged(error);
    if (head->index == cursor->slots->len && !add_array(cursor, entry, error))
        return FALSE;
    Array *array = find_array(cursor, head->index);
    if (array == NULL || array->bytes != head->bytes)
        return history_fail_damaged(error);
    if (g_array_index(cursor->slots, Slot, head->index).is_argument)
        return TRUE;
    g_free(array->name);
    array->name = g_strdup(entry->name);
    array->type = head->array.type;
    array->rank = head->array.rank;
    memcpy(array->shape, head->array.shape, sizeof array->shape);
    array->count = array->bytes / element_size(array->type);
    array->record_bytes = head->array.record_bytes;
    return TRUE;
}

static void release_array(HistoryCursor *cursor, guint32 index)
{
    for (guint i = cursor->live->len; i-- > 0;) {
        if (g_array_index(cursor->live, guint32, i) == index) {
            slot_clear(&g_array_index(cursor->slots, Slot, index));
            g_array_remove_index(cursor->live, i);
            return;
        }
    }
}

static gboolean holds_range(const Array *array, guint64 offset, guint64 bytes)
{
    return array != NULL && offset % HISTORY_ALIGNMENT == 0 && offset <= array->bytes &&
           bytes <= array->bytes - offset && bytes > 0;
}

/* `bits` is NULL if all the bytes are defined. */
static void put_bytes(Array *array, gsize offset, gsize bytes, const guint8 *data,
                      const guint8 *bits)
{
    memmove(array->data + offset, data, bytes);
    if (bits != NULL && array->defined == NULL) {
        array_undefine_all(array);
        memset(array->defined, 0xff, (array->bytes + 7) / 8);
    }
    if (bits != NULL)
        memmove(array->defined + offset / 8, bits, (bytes + 7) / 8);
    else if (array->defined != NULL)
        memset(array->defined + offset / 8, 0xff, (bytes + 7) / 8);
    if (offset + bytes == array->bytes)
        array_settle_defined(array);
}

static gboolean apply_write(const HistoryCursor *cursor, const StoredEntry *entry, GError **error)
{
    const HistoryEntry *head = &entry->head;
    Array *array = find_array(cursor, head->index);
    gsize size;
    const guint8 *data = g_bytes_get_data(entry->payload, &size);
    if (!holds_range(array, head->offset, head->bytes) ||
        (size != head->bytes && size != head->bytes + (head->bytes + 7) / 8))
        return history_fail_damaged(error);
    put_bytes(array, head->offset, head->bytes, data,
              size > head->bytes ? data + head->bytes : NULL);
    return TRUE;
}

static gboolean apply_copy(const HistoryCursor *cursor, const HistoryEntry *head, GError **error)
{
    Array *to = find_array(cursor, head->index);
    const Array *from = find_array(cursor, head->from);
    if (!holds_range(to, head->offset, head->bytes) ||
        !holds_range(from, head->from_offset, head->bytes))
        return history_fail_damaged(error);
    put_bytes(to, head->offset, head->bytes, from->data + head->from_offset,
              from->defined != NULL ? from->defined + head->from_offset / 8 : NULL);
    return TRUE;
}

static const StoredEntry *current_entry(const HistoryCursor *cursor)
{
    return &g_array_index(cursor->history->entries, StoredEntry, cursor->entry);
}

/* Variables of two files may have one symbol, and the last in the list is the one that counts. */
static GPtrArray *list_arrays(const HistoryCursor *cursor)
{
    GPtrArray *arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (int wants_own = FALSE; wants_own <= TRUE; wants_own++) {
        for (guint i = 0; i < cursor->live->len; i++) {
            const Slot *slot =
                &g_array_index(cursor->slots, Slot, g_array_index(cursor->live, guint32, i));
            gboolean is_own =
                slot->array->symbol != NULL && slot->module == current_entry(cursor)->head.module;
            if (is_own == wants_own)
                g_ptr_array_add(arrays, array_ref(slot->array));
        }
    }
    return arrays;
}

static gboolean describe_launch(const HistoryCursor *cursor, RecordedLaunch *recorded,
                                GError **error)
{
    if (!history_describe(cursor->history, cursor->launch, recorded, error))
        return FALSE;
    recorded->launch.arrays = list_arrays(cursor);
    return TRUE;
}

/* Only the checkers keep track of which bytes have been written. */
static gboolean has_undefined(const GPtrArray *arrays)
{
    for (guint i = 0; i < arrays->len; i++)
        if (((const Array *)arrays->pdata[i])->defined != NULL)
            return TRUE;
    return FALSE;
}

static gboolean run_launch(const HistoryCursor *cursor, GError **error)
{
    History *history = cursor->history;
    RecordedLaunch recorded;
    if (!describe_launch(cursor, &recorded, error))
        return FALSE;
    /* The probe chooses the -G build, which is the one that the program ran. */
    Probe probe = {.checks = has_undefined(recorded.launch.arrays), .is_real = TRUE};
    g_autoptr(LaunchResult) result = device_replay(
        history->device, recorded.module, &recorded.launch,
        &(LaunchOptions){.schedule = history->schedule, .may_log_writes = TRUE}, &probe, error);
    array_unref((Array *)recorded.launch.parameters);
    g_ptr_array_unref(recorded.launch.arrays);
    return result != NULL;
}

static gboolean apply_entry(HistoryCursor *cursor, GError **error)
{
    const StoredEntry *entry = current_entry(cursor);
    const GArray *launches = cursor->history->launch_entries;
    switch (entry->head.kind) {
    case ENTRY_ARRAY:
        return describe_array(cursor, entry, error);
    case ENTRY_RELEASE:
        release_array(cursor, entry->head.index);
        return TRUE;
    case ENTRY_WRITE:
        return apply_write(cursor, entry, error);
    case ENTRY_COPY:
        return apply_copy(cursor, &entry->head, error);
    case ENTRY_LAUNCH:
        if (g_array_index(launches, LaunchEntry, cursor->launch).entry != cursor->entry)
            return history_fail_damaged(error);
        if (!g_array_index(launches, LaunchEntry, cursor->launch).results_follow &&
            !run_launch(cursor, error))
            return FALSE;
        cursor->launch++;
        return TRUE;
    default:
        return TRUE;
    }
}

static void list_reached(const HistoryCursor *cursor, GPtrArray *reached)
{
    gsize bytes;
    const guint8 *payload = g_bytes_get_data(current_entry(cursor)->payload, &bytes);
    const HistoryEntry *head = &current_entry(cursor)->head;
    guint32 index;
    for (gsize at = head->bytes + head->launch.texture_bytes; at + sizeof index <= bytes;
         at += sizeof index) {
        memcpy(&index, payload + at, sizeof index);
        Array *array = find_array(cursor, index);
        if (array != NULL && array->symbol == NULL)
            g_ptr_array_add(reached, array);
    }
}

gboolean history_cursor_seek(HistoryCursor *cursor, guint index, RecordedLaunch *recorded,
                             GPtrArray *reached, GError **error)
{
    guint goal = g_array_index(cursor->history->launch_entries, LaunchEntry, index).entry;
    if (goal == NO_ENTRY)
        return history_describe(cursor->history, index, recorded, error);
    if (goal < cursor->entry)
        restart(cursor);
    BUSY busy = busy_begin("going to launch %u", index + 1);
    for (; cursor->entry < goal; cursor->entry++) {
        busy_report(cursor->launch, index);
        if (!interrupt_check(error) || !apply_entry(cursor, error))
            return FALSE;
    }
    if (!describe_launch(cursor, recorded, error))
        return FALSE;
    if (reached != NULL)
        list_reached(cursor, reached);
    return TRUE;
}

void history_cursor_keep_results(HistoryCursor *cursor)
{
    cursor->entry++;
    cursor->launch++;
}

static gsize stride_of(const Array *array, const SoughtValue *sought)
{
    return array->record_bytes != 0 ? array->record_bytes : element_size(sought->value.type);
}

gboolean array_holds_sought(const Array *array, const SoughtValue *sought, gsize *offset)
{
    gsize size = element_size(sought->value.type), stride = stride_of(array, sought);
    gsize end = sought->is_anywhere ? array->bytes : MIN(sought->offset + size, array->bytes);
    gboolean wants_nan = isnan(scalar_to_double(sought->value));
    for (gsize at = sought->is_anywhere ? sought->offset % stride : sought->offset;
         at + size <= end; at += stride) {
        double number = scalar_to_double(scalar_from(sought->value.type, array->data + at));
        if ((wants_nan ? isnan(number) : isinf(number)) &&
            array_element_defined(array, at / element_size(array->type))) {
            *offset = at;
            return TRUE;
        }
    }
    return FALSE;
}

static const Array *find_live(const HistoryCursor *cursor, guint64 address)
{
    for (guint i = 0; i < cursor->live->len; i++) {
        const Array *array = find_array(cursor, g_array_index(cursor->live, guint32, i));
        if (array->address == address)
            return array;
    }
    return NULL;
}

/* Applies the entries before *goal, which becomes the last one that made the value appear. */
static gboolean watch_entries(HistoryCursor *cursor, guint *goal, SoughtValue *sought,
                              ValueAppearance *appearance, gboolean *is_copy, GError **error)
{
    const SoughtValue watched = *sought;
    gboolean was_there = FALSE;
    *is_copy = FALSE;
    restart(cursor);
    for (guint end = *goal; cursor->entry < end; cursor->entry++) {
        if (!interrupt_check(error) || !apply_entry(cursor, error))
            return FALSE;
        const HistoryEntry *head = &current_entry(cursor)->head;
        const Array *array = find_live(cursor, watched.address);
        gsize offset;
        gboolean is_there = array != NULL && array_holds_sought(array, &watched, &offset);
        if (is_there && !was_there) {
            *goal = cursor->entry;
            *is_copy = head->kind == ENTRY_COPY;
            if (*is_copy) {
                array = find_array(cursor, head->from);
                offset = offset - head->offset + head->from_offset;
            }
            *sought = (SoughtValue){array->address, offset, watched.value};
            gboolean may_be_result =
                cursor->launch > 0 &&
                (head->kind == ENTRY_LAUNCH ||
                 g_array_index(cursor->history->launch_entries, LaunchEntry, cursor->launch - 1)
                     .results_follow);
            *appearance =
                (ValueAppearance){cursor->launch, may_be_result, g_intern_string(array->name),
                                  offset / stride_of(array, sought)};
        }
        was_there = is_there;
    }
    return was_there ||
           fail(error, ERROR_UNSUPPORTED, "the earlier launches gave other values this time");
}

gboolean history_find_appearance(History *history, guint index, SoughtValue *sought,
                                 ValueAppearance *appearance, GError **error)
{
    BUSY busy = busy_begin("looking through the earlier launches");
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history, FALSE);
    guint goal = g_array_index(history->launch_entries, LaunchEntry, index).entry;
    if (goal == NO_ENTRY)
        return fail(error, ERROR_UNSUPPORTED, "the record of launches was full by then");
    for (gboolean is_copy = TRUE; is_copy;)
        if (!watch_entries(cursor, &goal, sought, appearance, &is_copy, error))
            return FALSE;
    return TRUE;
}
