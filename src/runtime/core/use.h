/* What the host, or one piece of work, has done to one allocation. */
#pragma once

#include "runtime/core/byteset.h"
#include "runtime/core/queue.h"

typedef enum { USE_ACCESSES, USE_ALLOCATES, USE_FREES } UseKind;

typedef enum { TOUCH_WRITE, TOUCH_ATOMIC_WRITE, TOUCH_READ, TOUCH_ATOMIC_READ, TOUCH_COUNT } Touch;

/* Counted by reference. */
typedef struct Use {
    Allocation *allocation;
    UseKind kind;
    const char *name; /* of the work or the call; NULL for the host's own code */
    Place place;
    guint64 serial; /* the work's; 0 for the host */
    GraphRun graph_run;
    gboolean is_staged; /* by a cudaMemcpy that returned before its data had arrived */

    ByteSet bytes[TOUCH_COUNT];
    ByteSet polled;     /* a kernel may have waited for these to change */
    struct Use *source; /* the use whose sets these are, if they are not its own */

    /* While hazard.c compares it: what the work's writes replaced, from the offset `old_start` on.
     * NULL if that is not known, or if `undo_log` has it. */
    const guint8 *old;
    gsize old_start;
    const struct UndoLog *undo_log;

    /* Once hazard.c keeps it. */
    guint64 moment; /* the work that had been issued by then has smaller serials */
    guint64 order;  /* in which the uses happened; those of one piece of work share it */

    /* The host's: its instruction, and how often that came to new bytes and to the same again. */
    const void *code;
    guint64 n_new, n_repeats, n_repeats_seen;
    gboolean is_excused; /* it polls */
} Use;

/* `work` is NULL for the host. To allocate or to free is to write all of it. */
Use *use_new(Allocation *allocation, UseKind kind, const Work *work);
Use *use_ref(Use *use);
void use_unref(Use *use);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Use, use_unref)

/* A list that owns its uses. */
GPtrArray *uses_new(void);

Use *use_of_span(const Span *span, const Work *work);

/* For work that does just what earlier work did, perhaps to another allocation of that size. */
Use *use_repeat(Use *earlier, Allocation *allocation, const Work *work);

gboolean use_is_empty(const Use *use);

/* Whether the byte is known to have had its present value before the work too. */
gboolean use_has_kept_value(const Use *use, gsize offset);
