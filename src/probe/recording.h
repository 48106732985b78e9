/* A recording holds what one block did, in order, with the values; see also thinning.h. `trace`
 * reads it forwards, and `why` reads it backwards. */
#pragma once

#include "probe/inspected-launch.h"
#include "probe/last-writers.h"
#include "probe/region-info.h"

/* The entry of an access or a collective follows the ENTRY_OP of its instruction. */
typedef enum { ENTRY_OP, ENTRY_ACCESS, ENTRY_COLLECTIVE } EntryKind;

/* The values that the lanes loaded, stored or assigned to a variable. */
typedef struct {
    /* The region that is accessed, or that a pointer variable points into; or NULL. */
    const RegionInfo *region_info;
    gint64 *offsets;           /* into the region; for a shuffle, the lane that each lane read */
    WriterBlock *last_writers; /* a global read: who wrote each lane's first element; may be NULL */
    /* An atomic: the value that each lane found, and the element's value after all lanes. */
    guint64 *returned, *left;
    /* The region's host address during the run, which distinguishes call frames. */
    const guint8 *start;
    guint64 step;    /* see Anchor */
    gsize allocated; /* the bytes that it takes, with its lists */
    guint32 stride;
    AccessKind kind;
    guint32 size;
    guint32 unset;      /* the lanes that read unwritten memory, or shuffled from an absent lane */
    guint32 n_barriers; /* the number of barriers that the block had passed */
    gboolean is_out_of_bounds; /* the access was skipped */
    guint8 bytes[];            /* `size` for each lane; for an atomic, its operand */
} RecordedValues;

#define NO_ENTRY G_MAXUINT32

typedef struct {
    const Instruction *instruction;
    RecordedValues *recorded; /* may be NULL */
    guint32 lanes;
    guint32 previous; /* the index of the same warp's previous entry */
    guint8 kind, warp;
    guint16 depth; /* the number of active calls that were not inlined */
    guint32
        n_dropped; /* the entries like it that thinning dropped, since the last one that it kept */
} RecordEntry;

/* The moment that a question is about: the block's last write to an element, or else one op. */
typedef struct {
    const Array *array;
    const char *shared; /* the name of a shared variable, in place of `array` */
    guint32 offset;
    guint64 step; /* the number of ops that the block has run, with that op; or 0 */
    guint warp;
} Anchor;

static inline gboolean anchor_is_in(const Anchor *anchor, const Region *region)
{
    return anchor->array != NULL ? region->array == anchor->array
                                 : anchor->shared != NULL && region->space == SPACE_SHARED &&
                                       g_strcmp0(region->name, anchor->shared) == 0;
}

typedef struct {
    guint member;
    guint64 block;
    guint32 warps;       /* a mask of the warps to record */
    gsize limit;         /* in bytes */
    gboolean is_thinned; /* once it is large */
    Anchor anchor;

    guint32 anchor_entry;       /* NO_ENTRY if that moment did not come */
    guint64 n_anchor_writes[2]; /* stores, then atomics */
    GHashTable *dropped_writes; /* by RegionInfo */
    gsize used, ample;          /* bytes; it is not thinned while it takes less than `ample` */
    Arena arena;
    const KernelCode *code;
    GArray *entries;
    GArray *writes;          /* guint32: the entries that write shared or global memory */
    GArray *barriers;        /* the Place of each barrier that the block passed */
    GPtrArray *region_infos; /* by the index of the region; NULL for one that was not touched */
    gboolean is_started, is_finished, is_full;
} Recording;

Recording *recording_new(guint member, guint64 block, guint32 warps, gsize limit);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* Frees the values of an entry that is being dropped. */
void recording_release(Recording *recording, const RecordEntry *entry);

typedef enum {
    RECORD_ALONE,    /* run only the one recorded block, which must not read other blocks' writes */
    RECORD_IN_ORDER, /* also run the blocks that come before the recorded ones */
    RECORD_WITH_WRITERS, /* the same, and also record who wrote each global element that is read */
} RecordMode;

/* Replays as much of the launch as it takes to fill in the recordings. */
gboolean recordings_make(const InspectedLaunch *inspected, Recording **recordings,
                         guint n_recordings, RecordMode mode, GError **error);

static inline const RecordEntry *recording_entry(const Recording *recording, guint32 index)
{
    return &g_array_index(recording->entries, RecordEntry, index);
}

/* The number that starts `skip` bytes into a lane's access, with the name of its element. */
NamedValue access_value(Arena *arena, const RecordEntry *entry, guint lane, guint32 skip);

/* The variable that an ENTRY_OP with recorded values assigns. */
NamedValue variable_value(Arena *arena, const RecordEntry *entry, guint lane);

/* What a lane got from a shuffle, under the name "lane 3". */
NamedValue shuffle_value(Arena *arena, const Recording *recording, const RecordEntry *entry,
                         guint lane);
