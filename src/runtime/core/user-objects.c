#include "runtime/core/user-objects.h"

UserObject *user_object_new(Runtime *runtime, UserObject fields)
{
    UserObject *object = g_memdup2(&fields, sizeof fields);
    g_hash_table_add(runtime->user_objects, object);
    return object;
}

UserObject *user_object_find(Call *call, const void *handle)
{
    UserObject *object = g_hash_table_lookup(call->runtime->user_objects, handle);
    if (object == NULL)
        call_refuse(call, CALL_INVALID_VALUE, "there is no such user object");
    return object;
}

void user_object_release(Runtime *runtime, UserObject *object, guint64 count)
{
    object->n_references -= MIN(count, object->n_references);
    if (object->n_references == 0 && g_hash_table_remove(runtime->user_objects, object))
        object->destroy(object->data);
}

guint64 user_objects_held(GHashTable *holder, const UserObject *object)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(holder, object));
}

void user_objects_set_held(GHashTable *holder, UserObject *object, guint64 count)
{
    g_hash_table_insert(holder, object, GSIZE_TO_POINTER(count));
}

static void retain_in(gpointer object, gpointer count, gpointer holder)
{
    ((UserObject *)object)->n_references += GPOINTER_TO_SIZE(count);
    user_objects_set_held(holder, object,
                          user_objects_held(holder, object) + GPOINTER_TO_SIZE(count));
}

void user_objects_retain_all(GHashTable *to, GHashTable *from)
{
    g_hash_table_foreach(from, retain_in, to);
}

static void release(gpointer object, gpointer count, gpointer runtime)
{
    user_object_release(runtime, object, GPOINTER_TO_SIZE(count));
}

void user_objects_release_all(Runtime *runtime, GHashTable *holder)
{
    g_hash_table_foreach(holder, release, runtime);
    g_hash_table_unref(holder);
}
