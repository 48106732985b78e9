#include "probe/loop-reads.h"

#include <math.h>

enum { FEWEST_READS = 16 };

static LoopReads *find_or_add(GArray *loops, LoopReads wanted)
{
    for (guint i = 0; i < loops->len; i++) {
        LoopReads *each = &g_array_index(loops, LoopReads, i);
        if (each->array == wanted.array && same_line(each->place, wanted.place))
            return each;
    }
    g_array_append_val(loops, wanted);
    return &g_array_index(loops, LoopReads, loops->len - 1);
}

void summarise_loops(const InspectedLaunch *inspected, const Recording *recording,
                     const Slice *slice, guint lane, Cause *cause, Arena *arena)
{
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(LoopReads));
    for (guint i = slice->sources->len; i-- > 0;) {
        Source source = g_array_index(slice->sources, Source, i);
        const RecordEntry *entry = recording_entry(recording, source.entry);
        const RecordedValues *recorded = entry->recorded;
        if (entry->kind != ENTRY_ACCESS || recorded->kind != ACCESS_READ)
            continue;
        Scalar value = scalar_from(
            region_info_access_type(recorded->region_info, entry->instruction, recorded->size),
            recorded->bytes + (gsize)lane * recorded->size + source.skip);
        LoopReads *loop =
            find_or_add(loops, (LoopReads){recorded->region_info->name, entry->instruction->place,
                                           0, !slice->has_gaps, value, value});
        loop->count += 1 + source.n_dropped;
        loop->has_range &= !recorded->is_out_of_bounds && !(recorded->unset >> lane & 1) &&
                           !isnan(scalar_to_double(value));
        if (scalar_to_double(value) < scalar_to_double(loop->least))
            loop->least = value;
        if (scalar_to_double(value) > scalar_to_double(loop->most))
            loop->most = value;
    }
    LoopReads *kept = arena_new(arena, LoopReads, loops->len);
    cause->loops = kept;
    for (guint i = 0; i < loops->len; i++) {
        LoopReads loop = g_array_index(loops, LoopReads, i);
        if (loop.count < FEWEST_READS || loop.array == NULL)
            continue;
        loop.array = arena_strdup(arena, loop.array);
        loop.place = inspected->locate(inspected, loop.place);
        loop.place.column = 0;
        kept[cause->n_loops++] = loop;
    }
}
