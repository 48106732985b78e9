/* The state that the stepper collects while a block runs. A PausedWarp reads it. */
#pragma once

#include "probe/paused-warp.h"
#include "probe/region-info.h"
#include "ptx/locals.h"

/* A variable's value in each lane. */
typedef struct {
    guint32 known, by_address;
    guint64 bits[WARP_SIZE];
} VariableValues;

enum { KEPT_CALLS = 16 };

typedef struct {
    /* The earliest and latest instruction run on the current line; NULL at first. */
    const Instruction *first, *last;
    guint32 lanes; /* the lanes that ran `last` */
    guint32 seen;  /* the lanes that have reached the current line */
    guint depth;   /* the number of active calls that were not inlined */
    const Instruction
        *calls[KEPT_CALLS]; /* the last before each recent call, by call level; or NULL */
    gboolean is_resumed;    /* the warp has returned to this line from a call */
    gboolean is_at_barrier;
    GPtrArray *variables; /* VariableValues or NULL, indexed by variable_slot() */
} WarpNotes;

typedef struct {
    gboolean is_followed;
    guint64 tick;
    WarpNotes warps[WARP_SIZE];
    guint8 *is_written; /* for each byte of shared memory */
    /* For each shared variable, an instruction that accessed it, or NULL. */
    const Instruction **accesses;
} BlockNotes;

struct PausedWarp {
    const InspectedLaunch *inspected;
    guint member;
    Warp *warp;
    gboolean is_running; /* this warp was running when the launch paused */
    const BlockNotes *notes;
    Arena *arena;
    /* caches for this run: Region -> RegionInfo, and Region -> CType. */
    GHashTable *region_infos, *types;
};

static inline guint variable_slot(const KernelCode *code, const SourceVariable *variable,
                                  guint depth)
{
    return depth * code->n_named + variable->number;
}
