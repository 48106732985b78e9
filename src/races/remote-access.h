/* Checks that a block is running whenever another block of its cluster uses its shared memory. */
#pragma once

#include "observe/report.h"
#include "races/ordering.h"

/* One resident block's. */
typedef struct {
    guint64 phase;  /* of the cluster's barrier, when a thread of the block last waited there */
    GArray *visits; /* the last access to this block by each warp of the others */
} RemoteAccesses;

void remote_accesses_start(RemoteAccesses *accesses);
void remote_accesses_clear(RemoteAccesses *accesses);

typedef struct {
    Report *report;
    const Warp *warp;
    const Access *access;
    Ordering *ordering; /* of the warp's block */
    /* If its clock is not 0: the access is over when this is, as for an arrival at an mbarrier. */
    Fact end;
} RemoteAccess;

/* `own` belongs to the block that makes the access, and `owner` to the block that it reaches. */
void remote_accesses_note(const RemoteAccesses *own, RemoteAccesses *owner, RemoteAccess access);

/* The block exits, so every access to it must be over. */
void remote_accesses_finish(const RemoteAccesses *owner, const Block *block, Ordering *ordering,
                            Report *report);
