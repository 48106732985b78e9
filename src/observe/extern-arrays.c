/* Warns about two extern __shared__ arrays that are used as if they were separate.
 *
 * Two names for one array are legal. They are correct when they are two types for the same data, or
 * when they serve two phases of the kernel. The mistake shows when a thread reads through a name
 * whose data was overwritten through the other name, and either the old data was never read or both
 * names read the new data. */
#include "observe/naming.h"
#include "observe/observers.h"
#include "ptx/names.h"

typedef struct {
    const Instruction *write; /* the last write */
    /* The name whose data was here until a write through another name replaced it. */
    const PtxSymbol *overwritten;
    const Instruction *overwritten_read;
    guint16 overwritten_reader;
    /* Read through the name that wrote it; read through another name. */
    guint8 is_read, is_read_by_other;
    guint8 was_overwritten_read;
} Byte;

typedef struct {
    Byte *bytes;
} BlockNotes;

typedef struct {
    Observer observer;
    Report *report;
    const Region *region;
    GPtrArray *blocks;
} AliasObserver;

static const char *name_of(const PtxSymbol *array)
{
    g_autofree char *name = source_name(array->name);
    return g_intern_string(name);
}

static void warn(const AliasObserver *self, const Block *block, const Byte *byte, guint32 offset)
{
    const Run *run = block->worker->run;
    Mistake mistake = {CAUSE_EXTERN_ARRAYS_OVERLAP, byte->overwritten_read->place,
                       byte->write->place, self->region};
    Finding *finding = report_note(self->report, block, byte->overwritten_reader / WARP_SIZE,
                                   1u << byte->overwritten_reader % WARP_SIZE, mistake);
    if (finding == NULL)
        return;
    guint32 size = MAX(type_bits(byte->overwritten_read->form.types[0]) / 8, 1);
    finding->spot = spot_at(run, self->region, offset, size);
    finding->spot.name = name_of(byte->overwritten);
    finding->spot.shape = (Shape){size, 1, {self->region->bytes / size}};
    finding->details = (Details){.names = {finding->spot.name, name_of(byte->write->through)}};
    finding->advice_details = finding->details;
}

static void note_write(Byte *byte, const Instruction *instruction)
{
    const PtxSymbol *earlier = byte->write != NULL ? byte->write->through : NULL;
    /* Data that is read through one name and written back through it has only changed its type. */
    if (instruction->through == NULL || earlier == NULL || byte->overwritten_read != NULL ||
        byte->is_read_by_other)
        *byte = (Byte){instruction};
    else if (earlier != instruction->through)
        *byte = (Byte){instruction, earlier, .was_overwritten_read = byte->is_read};
    else
        byte->write = instruction;
}

/* Returns whether this read shows the mistake. */
static gboolean note_read(Byte *byte, const Instruction *instruction, guint32 thread)
{
    if (byte->write == NULL)
        return FALSE;
    if (instruction->through == byte->write->through) {
        byte->is_read = TRUE;
    } else if (instruction->through != NULL && instruction->through == byte->overwritten) {
        byte->overwritten_read = instruction;
        byte->overwritten_reader = (guint16)thread;
    } else {
        byte->is_read_by_other = TRUE;
    }
    return byte->overwritten_read != NULL && (byte->is_read || !byte->was_overwritten_read);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    AliasObserver *self = (AliasObserver *)observer;
    if (access->region != self->region)
        return;
    Byte *bytes =
        ((BlockNotes *)block_notes(self->blocks, access_owner(warp, access), sizeof(BlockNotes)))
            ->bytes;
    FOR_LANES_IN (lane, access->lanes) {
        gboolean has_warned = FALSE;
        for (guint32 at = access->offsets[lane]; at < access->offsets[lane] + access->size; at++) {
            if (access->kind != ACCESS_WRITE &&
                note_read(&bytes[at], access->op->instruction, warp_thread(warp, lane)) &&
                !has_warned) {
                warn(self, warp->block, &bytes[at], at);
                has_warned = TRUE;
            }
            if (access->kind != ACCESS_READ)
                note_write(&bytes[at], access->op->instruction);
        }
    }
}

static void on_block_started(Observer *observer, Block *block)
{
    AliasObserver *self = (AliasObserver *)observer;
    BlockNotes *notes = block_notes(self->blocks, block, sizeof(BlockNotes));
    g_free(notes->bytes);
    notes->bytes = g_new0(Byte, self->region->bytes);
}

static void block_notes_free(gpointer notes)
{
    g_free(((BlockNotes *)notes)->bytes);
    g_free(notes);
}

static void alias_observer_free(Observer *observer)
{
    g_ptr_array_unref(((AliasObserver *)observer)->blocks);
    g_free(observer);
}

void add_alias_observer(Run *run, guint worker, Report *report)
{
    for (guint i = 0; i < run->code->shared->len; i++) {
        Region *region = run->regions->pdata[i];
        if (!region->variable->has_aliases)
            continue;
        AliasObserver self = {
            {.block_started = on_block_started, .access = on_access, .free = alias_observer_free},
            report,
            region,
            g_ptr_array_new_with_free_func(block_notes_free)};
        region->is_watched = TRUE;
        g_ptr_array_add(run->observers[worker], g_memdup2(&self, sizeof self));
    }
}
