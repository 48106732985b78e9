/* The old contents of those parts of an array that have been written. It takes the place of a copy
 * of the whole array, where that would cost far more than the writes. */
#pragma once

#include "base/array.h"

typedef struct UndoLog UndoLog;

/* The array must outlive it, and must neither gain nor lose its `defined`. */
UndoLog *undo_log_new(Array *array);
void undo_log_free(UndoLog *log);

/* Call it before those bytes, or their bits in `defined`, change. Any thread may call it. */
void undo_log_save(UndoLog *log, gsize offset, gsize bytes);

gsize undo_log_saved_bytes(const UndoLog *log);
guint8 undo_log_old_byte(const UndoLog *log, gsize offset);

/* The range from the first byte that differs from its old value to the last; empty if none does. */
void undo_log_find_difference(const UndoLog *log, gsize *start, gsize *end);

/* Whether neither a byte nor its bit in `defined` differs. */
gboolean undo_log_is_unchanged(const UndoLog *log);

/* Puts the old contents into `array`: the log's own, or a copy of it. */
void undo_log_restore(const UndoLog *log, Array *array);

/* Exchanges the contents that it has saved with those of the array. */
void undo_log_exchange(UndoLog *log);
