#include "base/undo-log.h"

#include <string.h>

enum { LINE_BYTES = 512 };

typedef struct {
    gsize start, bytes;
    guint8 data[LINE_BYTES], defined[LINE_BYTES / 8];
} Line;

struct UndoLog {
    Array *array;
    GMutex lock;
    GHashTable *lines; /* Line, by its number */
    guint8 *is_saved;  /* a bit for each line, which may be read without the lock */
};

#define FOR_LINES(line, log)                         \
    GHashTableIter iterator;                         \
    g_hash_table_iter_init(&iterator, (log)->lines); \
    for (Line * line; g_hash_table_iter_next(&iterator, NULL, (gpointer *)&line);)

UndoLog *undo_log_new(Array *array)
{
    UndoLog *log = g_new0(UndoLog, 1);
    log->array = array;
    g_mutex_init(&log->lock);
    log->lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    log->is_saved = g_malloc0(array->bytes / LINE_BYTES / 8 + 1);
    return log;
}

void undo_log_free(UndoLog *log)
{
    g_mutex_clear(&log->lock);
    g_hash_table_unref(log->lines);
    g_free(log->is_saved);
    g_free(log);
}

static gsize defined_bytes(const Line *line)
{
    return (line->bytes + 7) / 8;
}

static void read_line(Line *line, const Array *array)
{
    memcpy(line->data, array->data + line->start, line->bytes);
    if (array->defined != NULL)
        memcpy(line->defined, array->defined + line->start / 8, defined_bytes(line));
}

static void write_line(const Line *line, Array *array)
{
    memcpy(array->data + line->start, line->data, line->bytes);
    if (array->defined != NULL)
        memcpy(array->defined + line->start / 8, line->defined, defined_bytes(line));
}

static gboolean is_saved(const UndoLog *log, gsize number)
{
    return __atomic_load_n(&log->is_saved[number / 8], __ATOMIC_ACQUIRE) >> number % 8 & 1;
}

static void save_line(UndoLog *log, gsize number)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->lock);
    if (is_saved(log, number))
        return;
    Line *line = g_new(Line, 1);
    line->start = number * LINE_BYTES;
    line->bytes = MIN(LINE_BYTES, log->array->bytes - line->start);
    read_line(line, log->array);
    g_hash_table_insert(log->lines, GSIZE_TO_POINTER(number), line);
    __atomic_fetch_or(&log->is_saved[number / 8], (guint8)(1u << number % 8), __ATOMIC_RELEASE);
}

void undo_log_save(UndoLog *log, gsize offset, gsize bytes)
{
    for (gsize number = offset / LINE_BYTES; number * LINE_BYTES < offset + bytes; number++)
        if (!is_saved(log, number))
            save_line(log, number);
}

gsize undo_log_saved_bytes(const UndoLog *log)
{
    return (gsize)g_hash_table_size(log->lines) * LINE_BYTES;
}

guint8 undo_log_old_byte(const UndoLog *log, gsize offset)
{
    const Line *line = g_hash_table_lookup(log->lines, GSIZE_TO_POINTER(offset / LINE_BYTES));
    return line != NULL ? line->data[offset % LINE_BYTES] : log->array->data[offset];
}

void undo_log_find_difference(const UndoLog *log, gsize *start, gsize *end)
{
    *start = G_MAXSIZE;
    *end = 0;
    FOR_LINES (line, log) {
        const guint8 *now = log->array->data + line->start;
        if (memcmp(line->data, now, line->bytes) == 0)
            continue;
        gsize first = 0, last = line->bytes - 1;
        while (first < last && line->data[first] == now[first])
            first++;
        while (last > first && line->data[last] == now[last])
            last--;
        *start = MIN(*start, line->start + first);
        *end = MAX(*end, line->start + last + 1);
    }
    *start = MIN(*start, *end);
}

gboolean undo_log_is_unchanged(const UndoLog *log)
{
    const Array *array = log->array;
    FOR_LINES (line, log) {
        if (memcmp(line->data, array->data + line->start, line->bytes) != 0 ||
            (array->defined != NULL &&
             memcmp(line->defined, array->defined + line->start / 8, defined_bytes(line)) != 0))
            return FALSE;
    }
    return TRUE;
}

void undo_log_restore(const UndoLog *log, Array *array)
{
    FOR_LINES (line, log) {
        write_line(line, array);
    }
}

void undo_log_exchange(UndoLog *log)
{
    FOR_LINES (line, log) {
        Line saved = *line;
        read_line(line, log->array);
        write_line(&saved, log->array);
    }
}
