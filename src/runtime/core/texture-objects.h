/* Texture and surface objects. A handle is a number from 1, and is never used twice.
 *
 * A launch sees the objects that exist when it is issued. So, as on a GPU, a program may destroy an
 * object without waiting for the kernels that use it. */
#pragma once

#include "base/texture.h"
#include "runtime/core/allocation.h"

TextureObjects *texture_objects_new(void);

/* Gives the object its handle. It takes `description`, which is what the program passed. */
guint64 texture_objects_add(Call *call, TextureObject object, void *description);
void texture_objects_destroy(Call *call, guint64 handle, gboolean is_surface);

/* Destroys those of the current device. */
void texture_objects_reset(Call *call);

/* NULL unless such an object exists. */
const void *texture_objects_description(Runtime *runtime, guint64 handle, gboolean is_surface);

/* For a Launch; NULL if there is no object. The caller unrefs it. */
Array *texture_objects_table(Runtime *runtime);

/* Calls `visit` for each allocation that an object uses, and says whether one is a surface. */
void texture_objects_visit_memory(Runtime *runtime,
                                  void (*visit)(void *data, Allocation *memory, gboolean may_write),
                                  void *data);

/* For a kernel's CAUSE_NO_SUCH_OBJECT: says what became of the object, or of its memory. */
void texture_objects_explain(Runtime *runtime, const Launch *launch, Finding *finding);
