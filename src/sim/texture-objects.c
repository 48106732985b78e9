/* Finds the object and the memory behind a handle. */
#include <stdlib.h>

#include "sim/texture.h"

static int compare_handles(const void *handle, const void *object)
{
    guint64 a = *(const guint64 *)handle, b = ((const TextureObject *)object)->handle;
    return (a > b) - (a < b);
}

static const TextureObject *find_object(const Launch *launch, guint64 handle)
{
    const Array *table = launch->textures;
    return table != NULL ? bsearch(&handle, table->data, table->bytes / sizeof(TextureObject),
                                   sizeof(TextureObject), compare_handles)
                         : NULL;
}

static guint32 lanes_with_handle(const Warp *warp, const Op *op, guint32 pending, guint64 handle)
{
    const guint64 *handles = (const guint64 *)(warp->registers + op->a);
    guint32 lanes = 0;
    FOR_LANES (lane)
        lanes |= (guint32)(handles[lane] == handle) << lane;
    return lanes & pending;
}

gboolean texture_bind_next(Warp *warp, const Op *op, guint32 *pending, BoundTexture *bound)
{
    Opcode opcode = op->instruction->form.opcode;
    gboolean is_surface = opcode == OP_SULD || opcode == OP_SUST;
    while (*pending != 0) {
        guint64 handle = source_get(warp, op, 0, first_lane(*pending));
        guint32 lanes = lanes_with_handle(warp, op, *pending, handle);
        *pending &= ~lanes;
        const TextureObject *object = find_object(warp->run->launch, handle);
        gboolean exists = object != NULL && object->is_surface == is_surface;
        Region *region = exists ? run_find_array(warp->run, object->address) : NULL;
        if (region != NULL) {
            *bound = (BoundTexture){object, region,
                                    (guint32)(object->address - region->array->address), lanes};
            return TRUE;
        }
        /* The runtime knows whether the object was destroyed, or its memory freed. */
        Finding finding = {
            .cause = CAUSE_NO_SUCH_OBJECT,
            .details = {{(gint64)handle, is_surface}, {is_surface ? "surface" : "texture"}}};
        warp_end_lanes(warp, (Fault){FAULT_DESCRIBED, op, lanes,
                                     opcode == OP_SUST ? ACCESS_WRITE : ACCESS_READ,
                                     .finding = &finding});
    }
    return FALSE;
}

const Op *texture_continue(Warp *warp, const Op *op, guint32 lanes)
{
    if (LIKELY(warp->mask == lanes))
        return warp_after_observers(warp, op);
    if (warp->mask != 0)
        path_set_add(&warp->ready, (Path){op + 1, warp->mask, warp->depth});
    return warp_resume(warp);
}
