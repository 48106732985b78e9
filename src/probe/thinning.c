#include "probe/thinning.h"

#include <string.h>

/* The executions of one instruction that are kept. The warp that a question is about keeps more. */
enum { FIRST_KEPT = 8, LAST_KEPT = 32, FIRST_KEPT_IN_FOCUS = 64, LAST_KEPT_IN_FOCUS = 512 };

enum { GRANULE_BYTES = 4 };

/* The writes to one region that were dropped. */
typedef struct {
    guint64 first_step, last_step;
    guint8 granules[]; /* a bit for each that they touched */
} DroppedWrites;

/* One warp's entries of one instruction and kind, while they are walked backwards. */
typedef struct {
    guint32 n_earlier, n_later;
    guint32 later_lanes;
    guint32 next_kept;
    gboolean is_before_anchor;
} Executions;

void dropped_writes_free(gpointer dropped)
{
    g_free(dropped);
}

static RecordEntry *entry_at(Recording *recording, guint32 index)
{
    return &g_array_index(recording->entries, RecordEntry, index);
}

static Executions *series_of(Executions *all, const Recording *recording, const RecordEntry *entry)
{
    return &all[2 * (entry->instruction - code_instruction(recording->code, 0)) +
                (entry->kind != ENTRY_OP)];
}

static void choose_in_warp(Recording *recording, guint32 last, Executions *all, guint8 *is_kept)
{
    for (guint32 i = last; i != NO_ENTRY; i = entry_at(recording, i)->previous)
        series_of(all, recording, entry_at(recording, i))->n_earlier++;
    for (guint32 i = last; i != NO_ENTRY; i = entry_at(recording, i)->previous) {
        const RecordEntry *entry = entry_at(recording, i);
        Executions *series = series_of(all, recording, entry);
        gboolean is_in_focus = entry->warp == recording->anchor.warp;
        if (!series->is_before_anchor && recording->anchor_entry != NO_ENTRY &&
            i <= recording->anchor_entry)
            *series = (Executions){series->n_earlier, .next_kept = series->next_kept,
                                   .is_before_anchor = TRUE};
        series->n_earlier--;
        is_kept[i] = series->n_earlier < (is_in_focus ? FIRST_KEPT_IN_FOCUS : FIRST_KEPT) ||
                     series->n_later++ < (is_in_focus ? LAST_KEPT_IN_FOCUS : LAST_KEPT) ||
                     (entry->lanes & ~series->later_lanes) != 0;
        series->later_lanes |= entry->lanes;
        if (is_kept[i])
            series->next_kept = i;
        else
            entry_at(recording, series->next_kept)->n_dropped += entry->n_dropped + 1;
        if (series->n_earlier == 0)
            *series = (Executions){0};
    }
}

static gboolean is_shared_write(const RecordEntry *entry)
{
    return entry->kind == ENTRY_ACCESS && entry->recorded->kind != ACCESS_READ &&
           !entry->recorded->is_out_of_bounds && entry->recorded->region_info->space != SPACE_LOCAL;
}

static void note_dropped_write(Recording *recording, const RecordEntry *entry)
{
    const RecordedValues *recorded = entry->recorded;
    DroppedWrites *dropped = g_hash_table_lookup(recording->dropped_writes, recorded->region_info);
    if (dropped == NULL) {
        dropped = g_malloc0(sizeof *dropped + recorded->region_info->bytes / GRANULE_BYTES / 8 + 1);
        dropped->first_step = recorded->step;
        g_hash_table_insert(recording->dropped_writes, (gpointer)recorded->region_info, dropped);
    }
    dropped->first_step = MIN(dropped->first_step, recorded->step);
    dropped->last_step = MAX(dropped->last_step, recorded->step);
    FOR_LANES_IN (lane, entry->lanes) {
        gint64 last = (recorded->offsets[lane] + recorded->size - 1) / GRANULE_BYTES;
        for (gint64 each = recorded->offsets[lane] / GRANULE_BYTES; each <= last; each++)
            dropped->granules[each / 8] |= (guint8)(1 << each % 8);
    }
}

void recording_thin(Recording *recording, guint32 latest[WARP_SIZE])
{
    guint32 count = recording->entries->len, n_kept = 0;
    g_autofree guint8 *is_kept = g_malloc0(count);
    g_autofree Executions *all = g_new0(Executions, 2 * recording->code->instructions->len);
    FOR_LANES (warp) {
        choose_in_warp(recording, latest[warp], all, is_kept);
        latest[warp] = NO_ENTRY;
    }
    g_array_set_size(recording->writes, 0);
    for (guint32 i = 0; i < count; i++) {
        RecordEntry entry = *entry_at(recording, i);
        if (!is_kept[i]) {
            if (is_shared_write(&entry))
                note_dropped_write(recording, &entry);
            recording_release(recording, &entry);
            continue;
        }
        entry.previous = latest[entry.warp];
        latest[entry.warp] = n_kept;
        if (i == recording->anchor_entry)
            recording->anchor_entry = n_kept;
        if (is_shared_write(&entry))
            g_array_append_val(recording->writes, n_kept);
        *entry_at(recording, n_kept++) = entry;
    }
    g_array_set_size(recording->entries, n_kept);
}

gboolean recording_may_lack_write(const Recording *recording, const RegionInfo *region_info,
                                  gint64 offset, guint64 after, guint64 before)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, recording->dropped_writes);
    gint64 granule = offset / GRANULE_BYTES;
    for (gpointer key, value; g_hash_table_iter_next(&each, &key, &value);) {
        const DroppedWrites *dropped = value;
        if (region_infos_match(key, region_info))
            return dropped->last_step > after && dropped->first_step < before &&
                   (dropped->granules[granule / 8] >> granule % 8 & 1);
    }
    return FALSE;
}
