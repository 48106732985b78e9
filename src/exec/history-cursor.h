/* Rebuilds a program's device memory as it was just before one of its launches. Only one cursor of
 * a history may be in use at a time, because they share the memory that kernels allocate. */
#pragma once

#include "exec/history.h"

typedef struct HistoryCursor HistoryCursor;

/* With `in_place`, it works in the arrays of history_add_argument() themselves, and gives them
 * their values back when it is freed. Otherwise all its arrays are its own. */
HistoryCursor *history_cursor_new(History *history, gboolean in_place);
void history_cursor_free(HistoryCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryCursor, history_cursor_free)

/* Goes to the launch with that index, from 0, and describes it. Going back starts again from the
 * beginning. The caller releases the launch's `parameters` and `arrays`. `reached`, which may be
 * NULL, gets each Array that the launch's arguments lead to.
 *
 * Before the next move, the caller must undo all that it did to the arrays. */
gboolean history_cursor_seek(HistoryCursor *cursor, guint index, RecordedLaunch *recorded,
                             GPtrArray *reached, GError **error);

/* The caller has run the launch at the cursor, to its end, and leaves its results in the arrays. */
void history_cursor_keep_results(HistoryCursor *cursor);
