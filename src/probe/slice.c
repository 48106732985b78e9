#include "probe/slice.h"

#include <string.h>

#include "ptx/locals.h"

/* A variable that the slice uses. Until `is_final`, an older entry may show that it got the same
 * value earlier. */
typedef struct {
    guint position;
    gboolean is_final;
} SliceVariable;

typedef struct {
    const Recording *recording;
    guint lane;
    gboolean follows_branches;
    GHashTable *needed; /* the registers whose last write has not been found yet; see key_for() */
    GHashTable *local;  /* the same for bytes of local memory */
    GHashTable *known_variables; /* SourceVariable -> SliceVariable */
    /* Instruction -> the position plus one, among the sources, of the load that follows a gap. */
    GHashTable *after_gaps;
    Slice *slice;
} Walk;

static gpointer key_for(const RecordEntry *entry, ValueId id)
{
    return GSIZE_TO_POINTER((gsize)id * MAX_CALL_DEPTH + entry->depth);
}

static gboolean is_needed(const Walk *walk, const RecordEntry *entry, ValueId id)
{
    return g_hash_table_contains(walk->needed, key_for(entry, id));
}

static void need_sources(Walk *walk, const RecordEntry *entry, guint first, guint end)
{
    for (guint k = first; k < MIN(end, entry->instruction->n_sources); k++) {
        ValueId id = entry->instruction->sources[k];
        if (id != NO_VALUE && code_value(walk->recording->code, id)->kind == VALUE_REGISTER)
            g_hash_table_add(walk->needed, key_for(entry, id));
    }
}

static guint32 part_bytes(const RecordEntry *entry)
{
    return opcode_is_access(entry->instruction->form.opcode)
               ? type_bits(entry->instruction->form.types[0]) / 8
               : entry->recorded->size;
}

static gpointer local_byte(const Walk *walk, const RecordedValues *recorded, guint32 skip)
{
    return GSIZE_TO_POINTER((gsize)recorded->start + (gsize)walk->lane * recorded->stride +
                            (gsize)recorded->offsets[walk->lane] + skip);
}

static void add_source(Walk *walk, guint32 index, guint32 skip)
{
    const RecordEntry *entry = recording_entry(walk->recording, index);
    GArray *sources = walk->slice->sources;
    guint later = GPOINTER_TO_UINT(g_hash_table_lookup(walk->after_gaps, entry->instruction));
    /* If the loads on both sides of a gap count, so do those in it. */
    if (later != 0 && g_array_index(sources, Source, later - 1).entry != index) {
        Source *source = &g_array_index(sources, Source, later - 1);
        source->n_dropped = recording_entry(walk->recording, source->entry)->n_dropped;
    }
    g_array_append_val(sources, ((Source){index, skip, 0}));
    g_hash_table_insert(walk->after_gaps, (gpointer)entry->instruction,
                        GUINT_TO_POINTER(entry->n_dropped > 0 ? sources->len : 0));
}

static void visit_load(Walk *walk, const RecordEntry *entry, guint32 index)
{
    const RecordedValues *recorded = entry->recorded;
    guint32 part = part_bytes(entry);
    for (guint k = entry->instruction->n_results; k-- > 0;) {
        guint32 skip = part < recorded->size ? k * part : 0;
        if (!is_needed(walk, entry, entry->instruction->results[k]))
            continue;
        if (recorded->region_info->space == SPACE_LOCAL && !recorded->is_out_of_bounds)
            for (guint32 i = 0; i < part; i++)
                g_hash_table_add(walk->local, local_byte(walk, recorded, skip + i));
        else if (recorded->region_info->name != NULL)
            add_source(walk, index, skip);
        if (part == recorded->size)
            return;
    }
}

static void visit_local_store(Walk *walk, const RecordEntry *entry)
{
    for (guint32 skip = 0; skip < entry->recorded->size; skip++) {
        guint source = SOURCE_DATA + skip / part_bytes(entry);
        if (g_hash_table_remove(walk->local, local_byte(walk, entry->recorded, skip)))
            need_sources(walk, entry, source, source + 1);
    }
    walk->slice->has_gaps |= entry->n_dropped > 0 && g_hash_table_size(walk->local) > 0;
}

static void visit_variable(Walk *walk, const RecordEntry *entry, guint32 index)
{
    const SourceVariable *variable = instruction_assigns(entry->instruction);
    GArray *variables = walk->slice->variables;
    SliceVariable *known_variable = g_hash_table_lookup(walk->known_variables, variable);
    if (known_variable == NULL && is_needed(walk, entry, entry->instruction->sources[0])) {
        SliceVariable first = {variables->len, !variable->moves};
        g_hash_table_insert(walk->known_variables, (gpointer)variable,
                            g_memdup2(&first, sizeof first));
        g_array_append_val(variables, index);
    } else if (known_variable != NULL && !known_variable->is_final) {
        guint32 *known = &g_array_index(variables, guint32, known_variable->position);
        gsize size = entry->recorded->size;
        known_variable->is_final =
            memcmp(entry->recorded->bytes + walk->lane * size,
                   recording_entry(walk->recording, *known)->recorded->bytes + walk->lane * size,
                   size) != 0;
        *known = known_variable->is_final ? *known : index;
    }
}

static void visit_op(Walk *walk, const RecordEntry *entry)
{
    const Instruction *instruction = entry->instruction;
    gboolean matters = walk->follows_branches && instruction->n_targets > 1;
    for (guint k = 0; k < instruction->n_results; k++)
        matters |= g_hash_table_remove(walk->needed, key_for(entry, instruction->results[k]));
    walk->slice->has_gaps |=
        matters && entry->n_dropped > 0 && instruction->n_sources > 1 &&
        (type_is_float(instruction->form.types[0]) || opcode_is_access(instruction->form.opcode));
    /* The first source of a shuffle is skipped, because the value comes from another lane. */
    if (matters)
        need_sources(walk, entry, instruction->form.opcode == OP_SHFL, G_MAXUINT);
}

static void visit_entry(Walk *walk, const RecordEntry *entry, guint32 index)
{
    const RecordedValues *recorded = entry->recorded;
    if (entry->kind == ENTRY_OP && recorded != NULL)
        visit_variable(walk, entry, index);
    else if (entry->kind == ENTRY_OP)
        visit_op(walk, entry);
    else if (entry->kind == ENTRY_ACCESS && recorded->kind != ACCESS_WRITE)
        visit_load(walk, entry, index);
    else if (entry->kind == ENTRY_ACCESS && recorded->region_info->space == SPACE_LOCAL)
        visit_local_store(walk, entry);
    else if (entry->kind == ENTRY_COLLECTIVE && recorded != NULL &&
             is_needed(walk, entry, entry->instruction->results[0]))
        add_source(walk, index, 0);
}

/* Marks the sources of the write as needed, and returns the entry at which the backward walk
 * starts. */
static guint32 start_at(Walk *walk, guint32 index, guint32 skip)
{
    const RecordEntry *entry = recording_entry(walk->recording, index);
    Opcode opcode = entry->instruction->form.opcode;
    if (opcode_copies_memory(opcode)) {
        const RecordEntry *read = recording_entry(walk->recording, entry->previous);
        if (read->kind == ENTRY_ACCESS && read->instruction == entry->instruction &&
            (read->lanes >> walk->lane & 1) && skip < read->recorded->size)
            add_source(walk, entry->previous, skip);
        return NO_ENTRY;
    }
    /* Find this lane's own op. The source lane of a shuffle may have run a different shuffle
     * instruction. */
    while ((entry->kind != ENTRY_OP || !(entry->lanes >> walk->lane & 1)) &&
           entry->previous != NO_ENTRY)
        entry = recording_entry(walk->recording, entry->previous);
    if (entry->instruction->form.opcode != opcode)
        return NO_ENTRY;
    if (opcode == OP_ST) {
        guint data = SOURCE_DATA + skip / part_bytes(entry);
        need_sources(walk, entry, 0, SOURCE_DATA);
        need_sources(walk, entry, data, data + 1);
    } else {
        need_sources(walk, entry, 0, opcode == OP_SHFL ? 1 : G_MAXUINT);
    }
    return entry->previous;
}

static Slice walk_back(const Recording *recording, guint32 from, guint lane, guint32 skip,
                       gboolean branches)
{
    Slice slice = {g_array_new(FALSE, FALSE, sizeof(Source)),
                   g_array_new(FALSE, FALSE, sizeof(guint32)), branches};
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) local = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known_variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) after_gaps = g_hash_table_new(NULL, NULL);
    Walk walk = {recording, lane, branches, needed, local, known_variables, after_gaps, &slice};
    for (guint32 index = start_at(&walk, from, skip); index != NO_ENTRY; slice.n_walked++) {
        const RecordEntry *entry = recording_entry(recording, index);
        if (entry->lanes >> lane & 1)
            visit_entry(&walk, entry, index);
        index = entry->previous;
    }
    return slice;
}

Slice slice_find(const Recording *recording, guint32 entry, guint lane, guint32 skip)
{
    Slice slice = walk_back(recording, entry, lane, skip, FALSE);
    if (slice.sources->len > 0)
        return slice;
    Slice wider = walk_back(recording, entry, lane, skip, TRUE);
    gboolean is_better = wider.sources->len > 0;
    slice_clear(is_better ? &slice : &wider);
    return is_better ? wider : slice;
}

void slice_clear(Slice *slice)
{
    g_array_unref(slice->sources);
    g_array_unref(slice->variables);
}
