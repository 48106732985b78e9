/* CUDA's user objects: the program's own resources, which graphs can keep alive. A handle is the
 * object's address. A holder is a hash table that says how many references it has to each. */
#pragma once

#include "runtime/core/call.h"

typedef struct {
    void (*destroy)(void *data);
    void *data;
    guint64 n_references;
} UserObject;

UserObject *user_object_new(Runtime *runtime, UserObject fields);

/* Refuses the call, and gives NULL, if the handle is not valid. */
UserObject *user_object_find(Call *call, const void *handle);

/* With its last reference, it is destroyed. The struct stays, in case the program has released a
 * reference that a graph had. */
void user_object_release(Runtime *runtime, UserObject *object, guint64 count);

guint64 user_objects_held(GHashTable *holder, const UserObject *object);
void user_objects_set_held(GHashTable *holder, UserObject *object, guint64 count);

/* Gives `to` references of its own to all that `from` has. */
void user_objects_retain_all(GHashTable *to, GHashTable *from);

/* Frees the holder too. */
void user_objects_release_all(Runtime *runtime, GHashTable *holder);
