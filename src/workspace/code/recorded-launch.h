/* The launches of a `call` or a whole program, in the form that typed launches have. The history
 * must outlive them. */
#pragma once

#include "exec/history-cursor.h"
#include "workspace/code/prepared-launch.h"

/* With the program's memory as it was then; see history_cursor_seek(). */
PreparedLaunch *prepare_at_cursor(HistoryCursor *cursor, guint index, GError **error);

/* Only to describe it: its arrays are `given` (Array), and none of the program's own. */
PreparedLaunch *prepare_without_memory(History *history, guint index, const GPtrArray *given,
                                       GError **error);

/* Stands for a launch that has no text. It borrows `prepared`, which may be NULL. */
LaunchSyntax *syntax_of_recorded(const char *kernel, const PreparedLaunch *prepared);
