/* What threads pass to each other through flags, tickets and locks. */
#pragma once

#include "races/ordering.h"

/* Why two accesses are a race. */
typedef enum {
    CONFLICT_NONE,
    CONFLICT_NO_FENCE_AFTER_TICKET, /* only a warning: NVIDIA's own last-block pattern has none */
    CONFLICT_NO_FENCE_AFTER_FLAG,
    CONFLICT_NO_FENCE_AFTER_LOCK,
    CONFLICT_EARLIER_HOLDER, /* the same mistake, by the thread that held the lock before */
    CONFLICT_UNORDERED,
    CONFLICT_EQUAL_AFTER_READ, /* the stores are equal, but one thread read before its own */
    CONFLICT_SAME_TURN,        /* two threads waited for one value of a flag, and both changed it */
    CONFLICT_READ_ONLY_PATH,
    CONFLICT_COPY_IN_FLIGHT,
    CONFLICT_UNKNOWN, /* the store of knowledge has forgotten the answer */
} Conflict;

/* One worker's, for the words of global memory. */
typedef struct GridSignals GridSignals;

GridSignals *grid_signals_new(void);
void grid_signals_free(GridSignals *grid);

/* One resident block's. */
typedef struct {
    GridSignals *grid;
    Ordering *ordering;
    GHashTable *released;          /* word -> the Knowledge that this block has released there */
    GHashTable *seen;              /* word -> what its waiting threads last read there */
    struct LockState *lock_states; /* for each thread; NULL until one takes a lock or waits */
    guint n_unfenced; /* threads that have taken a lock, and not yet fenced for the grid */
} Signals;

void signals_start(Signals *signals, GridSignals *grid, Ordering *ordering);
void signals_clear(Signals *signals);

void signals_fence(Signals *signals, const Warp *warp, const Form *form);

/* After an atomic or volatile access has been checked. `owner` is that of the block whose shared
 * memory it reaches, or else `signals`. */
void signals_communicate(Signals *signals, Signals *owner, const Warp *warp, const Access *access,
                         const Traits *traits);

/* After any access, while `n_unfenced` is not 0. */
void signals_note_unfenced(Signals *signals, const Warp *warp, const Access *access);

/* Whether the thread has waited at the lane's word for the value that it holds now. */
gboolean signals_has_seen(const Signals *signals, guint32 self, const Access *access);

/* For a thread that changes a flag straight after waiting at it. Enters `mark` for this site and
 * the value that it waited for, and gives the mark that was there before, or 0. */
guint64 signals_take_turn(Signals *signals, guint32 self, const Access *access, guint site,
                          guint64 mark);

/* Whether a chain of fences and signals puts what `thread` did at `clock` before what `self` does
 * now. `is_strong` says that this is volatile or atomic. */
Conflict signals_order(Signals *signals, guint32 self, gboolean is_strong, guint32 thread,
                       guint64 clock);
