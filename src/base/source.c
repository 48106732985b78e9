#include "base/source.h"

#include <string.h>

static GHashTable *texts;
static GMutex texts_lock;

void source_remember(const char *file, const char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&texts_lock);
    if (texts == NULL)
        texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_replace(texts, g_strdup(file), g_strdup(text));
}

void source_forget_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&texts_lock);
    g_clear_pointer(&texts, g_hash_table_unref);
}

char *source_text(const char *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&texts_lock);
    return texts != NULL && file != NULL ? g_strdup(g_hash_table_lookup(texts, file)) : NULL;
}

char *source_line(Place place)
{
    g_autofree char *text = source_text(place.file);
    const char *start = place.line > 0 ? text : NULL;
    for (int line = 1; start != NULL && line < place.line; line++) {
        start = strchr(start, '\n');
        if (start != NULL)
            start++;
    }
    return start != NULL ? g_strndup(start, strcspn(start, "\r\n")) : NULL;
}
