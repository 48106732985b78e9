#include "runtime/core/operation-repeats.h"

#include "runtime/core/snapshot.h"

enum { MOST_RECORDS = 8 };

typedef struct {
    GBytes *key;
    GPtrArray *allocations;
    GPtrArray *snapshots; /* one for each, from after the operation */
} Record;

/* A ring. */
struct OperationRepeats {
    Record records[MOST_RECORDS];
    guint next;
};

static Record *find_record(Runtime *runtime, GBytes *key)
{
    OperationRepeats *repeats = runtime->operation_repeats;
    for (guint i = 0; repeats != NULL && i < MOST_RECORDS; i++)
        if (repeats->records[i].key != NULL && g_bytes_equal(repeats->records[i].key, key))
            return &repeats->records[i];
    return NULL;
}

gboolean operation_repeats_find(Runtime *runtime, GBytes *key)
{
    const Record *record = find_record(runtime, key);
    for (guint i = 0; record != NULL && i < record->snapshots->len; i++)
        if (((const Allocation *)record->allocations->pdata[i])->array == NULL ||
            !snapshot_matches((Snapshot **)&record->snapshots->pdata[i]))
            return FALSE;
    return record != NULL;
}

void operation_repeats_add(Runtime *runtime, GBytes *key, GHashTable *allocations)
{
    if (runtime->operation_repeats == NULL)
        runtime->operation_repeats = g_new0(OperationRepeats, 1);
    OperationRepeats *repeats = runtime->operation_repeats;
    Record *record = find_record(runtime, key);
    if (record == NULL)
        record = &repeats->records[repeats->next++ % MOST_RECORDS];
    g_clear_pointer(&record->key, g_bytes_unref);
    g_clear_pointer(&record->allocations, g_ptr_array_unref);
    g_clear_pointer(&record->snapshots, g_ptr_array_unref);
    *record = (Record){g_bytes_ref(key), g_ptr_array_new(),
                       g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_unref)};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, allocations);
    for (gpointer allocation; g_hash_table_iter_next(&iterator, &allocation, NULL);) {
        g_ptr_array_add(record->allocations, allocation);
        g_ptr_array_add(record->snapshots, snapshot_take(runtime, allocation, FALSE));
    }
}
