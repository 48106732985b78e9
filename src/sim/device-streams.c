#include "sim/device-streams.h"

struct DeviceStream {
    guint number;
    gboolean is_event, is_destroyed;
    guint end;           /* the number of its last child, plus one */
    GHashTable *awaited; /* see ChildGrid. Children share it, so it is replaced and not changed. */
};

struct DeviceStreams {
    guint64 first_handle;
    GPtrArray *all;
    GHashTable *implicit; /* a block, or a thread -> its default stream */
};

static void stream_free(gpointer pointer)
{
    g_clear_pointer(&((DeviceStream *)pointer)->awaited, g_hash_table_unref);
    g_free(pointer);
}

DeviceStreams *device_streams_new(guint grid)
{
    DeviceStreams *streams = g_new(DeviceStreams, 1);
    *streams =
        (DeviceStreams){((guint64)grid + 1) << 32, g_ptr_array_new_with_free_func(stream_free),
                        g_hash_table_new(NULL, NULL)};
    return streams;
}

void device_streams_free(DeviceStreams *streams)
{
    g_ptr_array_unref(streams->all);
    g_hash_table_unref(streams->implicit);
    g_free(streams);
}

static DeviceStream *add_stream(DeviceStreams *streams, gboolean is_event)
{
    DeviceStream *stream = g_new(DeviceStream, 1);
    *stream = (DeviceStream){streams->all->len, is_event};
    g_ptr_array_add(streams->all, stream);
    return stream;
}

guint64 device_streams_create(DeviceStreams *streams, gboolean is_event)
{
    return streams->first_handle + add_stream(streams, is_event)->number;
}

static DeviceStream *find_created(DeviceStreams *streams, guint64 handle, gboolean is_event)
{
    guint64 number = handle - streams->first_handle;
    DeviceStream *stream = number < streams->all->len ? streams->all->pdata[number] : NULL;
    return stream != NULL && stream->is_event == is_event && !stream->is_destroyed ? stream : NULL;
}

gboolean device_streams_destroy(DeviceStreams *streams, guint64 handle, gboolean is_event)
{
    DeviceStream *stream = find_created(streams, handle, is_event);
    if (stream != NULL)
        stream->is_destroyed = TRUE;
    return stream != NULL;
}

DeviceStream *device_streams_find(DeviceStreams *streams, guint64 handle, guint64 block,
                                  guint32 thread)
{
    if (handle > STREAM_FIRE_AND_FORGET)
        return find_created(streams, handle, FALSE);
    if (handle > STREAM_PER_THREAD)
        return add_stream(streams, FALSE);
    gpointer key = GSIZE_TO_POINTER(block << 16 | (handle == STREAM_PER_THREAD ? thread + 1 : 0));
    if (!g_hash_table_contains(streams->implicit, key))
        g_hash_table_insert(streams->implicit, key, add_stream(streams, FALSE));
    return g_hash_table_lookup(streams->implicit, key);
}

DeviceStream *device_streams_find_event(DeviceStreams *streams, guint64 handle)
{
    return find_created(streams, handle, TRUE);
}

void device_stream_add(DeviceStream *stream, ChildGrid *child)
{
    child->stream = stream->number;
    child->awaited = stream->awaited != NULL ? g_hash_table_ref(stream->awaited) : NULL;
    stream->end = child->number + 1;
}

static guint awaited_end(GHashTable *awaited, guint stream)
{
    return awaited != NULL
               ? GPOINTER_TO_UINT(g_hash_table_lookup(awaited, GUINT_TO_POINTER(stream)))
               : 0;
}

static void keep_later(gpointer stream, gpointer end, gpointer awaited)
{
    if (GPOINTER_TO_UINT(end) > awaited_end(awaited, GPOINTER_TO_UINT(stream)))
        g_hash_table_insert(awaited, stream, end);
}

void device_stream_wait(DeviceStream *stream, const DeviceStream *event)
{
    g_autoptr(GHashTable) before = stream->awaited;
    stream->awaited = g_hash_table_new(NULL, NULL);
    if (before != NULL)
        g_hash_table_foreach(before, keep_later, stream->awaited);
    if (event->awaited != NULL)
        g_hash_table_foreach(event->awaited, keep_later, stream->awaited);
    keep_later(GUINT_TO_POINTER(event->number), GUINT_TO_POINTER(event->end), stream->awaited);
}

void device_event_record(DeviceStream *event, const DeviceStream *stream)
{
    g_clear_pointer(&event->awaited, g_hash_table_unref);
    device_stream_wait(event, stream);
}

gboolean child_grid_follows(const ChildGrid *later, const ChildGrid *earlier)
{
    return later->stream == earlier->stream
               ? earlier->number < later->number
               : earlier->number < awaited_end(later->awaited, earlier->stream);
}
