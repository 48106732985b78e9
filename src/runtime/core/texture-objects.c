#include "runtime/core/texture-objects.h"

#include <string.h>

#include "runtime/core/context.h"

typedef struct {
    TextureObject object;
    void *description;  /* NULL once it is destroyed */
    Allocation *memory; /* NULL if its pointer leads to none */
    Context *context;
    Place destroyed;
    gboolean was_reset;
} Entry;

struct TextureObjects {
    GPtrArray *all;  /* Entry, by the handle minus one */
    GPtrArray *live; /* in the same order */
    Array *table;    /* of the live ones; NULL until a launch needs it */
};

TextureObjects *texture_objects_new(void)
{
    TextureObjects *objects = g_new(TextureObjects, 1);
    *objects = (TextureObjects){g_ptr_array_new(), g_ptr_array_new()};
    return objects;
}

static const char *kind_name(gboolean is_surface)
{
    return is_surface ? "surface" : "texture";
}

guint64 texture_objects_add(Call *call, TextureObject object, void *description)
{
    Runtime *runtime = call->runtime;
    TextureObjects *objects = runtime->texture_objects;
    Allocation *memory = allocation_near(runtime, object.address);
    if (memory != NULL && memory->array != NULL && !is_cuda_address(runtime, object.address))
        object.address += memory->array->address - memory->address;
    object.handle = objects->all->len + 1;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){object, description, memory, context_current(runtime)};
    g_ptr_array_add(objects->all, entry);
    g_ptr_array_add(objects->live, entry);
    g_clear_pointer(&objects->table, array_unref);
    call_record(call, 0, "a %s over %s", kind_name(object.is_surface),
                memory != NULL ? memory->name : "host memory");
    return object.handle;
}

static Entry *find_entry(Runtime *runtime, guint64 handle)
{
    const GPtrArray *all = runtime->texture_objects->all;
    return handle - 1 < all->len ? all->pdata[handle - 1] : NULL;
}

static void destroy(Call *call, Entry *entry)
{
    TextureObjects *objects = call->runtime->texture_objects;
    g_clear_pointer(&entry->description, g_free);
    entry->destroyed = call_place(call);
    g_ptr_array_remove(objects->live, entry);
    g_clear_pointer(&objects->table, array_unref);
}

/* The real runtime returns no error for any handle. */
void texture_objects_destroy(Call *call, guint64 handle, gboolean is_surface)
{
    Entry *entry = find_entry(call->runtime, handle);
    if (entry != NULL && entry->description != NULL) {
        destroy(call, entry);
        return;
    }
    if (handle == 0 || (entry != NULL && entry->was_reset))
        return;
    const char *wanted = is_surface ? "a surface object" : "a texture object";
    Finding *finding =
        call_finding(call, entry != NULL ? CAUSE_DESTROYED_TWICE : CAUSE_NO_SUCH_TEXTURE_HANDLE,
                     (Details){.names = {NULL, entry != NULL ? kind_name(is_surface) : wanted}});
    finding->other = entry != NULL ? entry->destroyed : (Place){0};
    send_finding(call->runtime, call->function, finding);
}

void texture_objects_reset(Call *call)
{
    const GPtrArray *live = call->runtime->texture_objects->live;
    for (guint i = live->len; i-- > 0;) {
        Entry *entry = live->pdata[i];
        entry->was_reset = entry->context == context_current(call->runtime);
        if (entry->was_reset)
            destroy(call, entry);
    }
}

const void *texture_objects_description(Runtime *runtime, guint64 handle, gboolean is_surface)
{
    const Entry *entry = find_entry(runtime, handle);
    return entry != NULL && entry->object.is_surface == is_surface ? entry->description : NULL;
}

Array *texture_objects_table(Runtime *runtime)
{
    TextureObjects *objects = runtime->texture_objects;
    if (objects->table == NULL && objects->live->len > 0) {
        gsize bytes = objects->live->len * sizeof(TextureObject);
        objects->table = array_new("the texture objects", ELEMENT_UCHAR, 1, &bytes, NULL);
        for (guint i = 0; objects->table != NULL && i < objects->live->len; i++)
            ((TextureObject *)objects->table->data)[i] = ((Entry *)objects->live->pdata[i])->object;
    }
    return objects->table != NULL ? array_ref(objects->table) : NULL;
}

void texture_objects_visit_memory(Runtime *runtime,
                                  void (*visit)(void *data, Allocation *memory, gboolean may_write),
                                  void *data)
{
    const GPtrArray *live = runtime->texture_objects->live;
    for (guint i = 0; i < live->len; i++) {
        const Entry *entry = live->pdata[i];
        if (entry->memory != NULL && !entry->memory->is_freed &&
            allocation_is_visible_to(entry->memory, context_current(runtime)))
            visit(data, entry->memory, entry->object.is_surface);
    }
}

static gboolean launch_has(const Launch *launch, guint64 handle)
{
    for (gsize i = 0;
         launch->textures != NULL && i < launch->textures->bytes / sizeof(TextureObject); i++)
        if (((const TextureObject *)launch->textures->data)[i].handle == handle)
            return TRUE;
    return FALSE;
}

void texture_objects_explain(Runtime *runtime, const Launch *launch, Finding *finding)
{
    const Entry *entry = find_entry(runtime, (guint64)finding->details.numbers[0]);
    if (entry == NULL || entry->object.is_surface != (finding->details.numbers[1] != 0))
        return;
    if (!launch_has(launch, entry->object.handle)) {
        if (entry->description != NULL)
            return;
        finding_set_cause(finding, CAUSE_OBJECT_DESTROYED);
        finding->other = entry->destroyed;
    } else if (entry->memory != NULL && entry->memory->is_freed) {
        finding_set_cause(finding, CAUSE_OBJECT_MEMORY_FREED);
        finding->other = entry->memory->freed;
        allocation_describe(entry->memory, finding);
    } else {
        finding_set_cause(finding, CAUSE_OBJECT_OVER_OTHER_MEMORY);
    }
}
