/* Finds the missing synchronise: two uses of one byte, one of them a write, in no fixed order.
 *
 * The host, and work that has run, leave a Touch on the allocation while other work is queued. That
 * work is compared with them when it runs, since only then is it known what a kernel uses. */
#pragma once

#include "base/launch.h"
#include "runtime/queue.h"

typedef struct {
    Span span;
    Place place;
    const char *name; /* the work's; NULL for the host */
    guint64 serial;   /* the work's; 0 for the host */
    guint64 moment;   /* the work that had been issued by then has smaller serials */
    guint repeats;    /* how often the host did just the same again */
} Touch;

void hazard_note_host(Allocation *allocation, gsize offset, gboolean writes, Place place);

/* For a copy or a memset that is about to run. */
void hazards_check_spans(const Work *work);

/* A kernel's reads are not recorded. But while it runs, the bytes that others write in no order
 * with it count as unwritten, so the checker reports the use of any; the second call puts that
 * finding into the right words. */
typedef struct Blind Blind;
Blind *hazards_before_kernel(const Work *work);
void hazards_after_kernel(const Work *work, Blind *blind, LaunchResult *result);

/* If older work that has yet to run may write the byte, the finding for `work`'s reading it. */
Finding *hazard_explain_unwritten(const Work *work, Allocation *allocation, gsize offset);

/* The host has been silent for long. If it is reading one place again and again, it is waiting for
 * a flag, which is a way to synchronise. */
void hazards_excuse_polling(void);

void hazards_forget_old(void);
