/* malloc and free in a kernel. Each heap block is an array with its own address window. */
#include "sim/memory.h"

enum {
    BLOCK_OVERHEAD = 16,
    MALLOC_COST = 256,
    MAX_BLOCKS_PER_LAUNCH = 1 << 21, /* a freed block keeps its window until the launch ends */
};

static gsize footprint(gsize bytes)
{
    return round_up(bytes, BLOCK_OVERHEAD) + BLOCK_OVERHEAD;
}

Region *run_add_heap_block(Run *run, Array *array)
{
    Region *region = run_add_array(run, array, SPACE_GLOBAL);
    region->is_heap = TRUE;
    run->heap_bytes += footprint(array->bytes);
    return region;
}

guint64 heap_allocate(Warp *warp, const Op *op, gsize bytes)
{
    Run *run = warp->run;
    gsize most = run->settings.limits.heap_bytes;
    if (bytes > most || run->heap_bytes + footprint(bytes) > most ||
        run->regions->len > MAX_BLOCKS_PER_LAUNCH)
        return 0;
    g_autofree char *name =
        g_strdup_printf("the memory allocated on line %d", op->instruction->place.line);
    g_autoptr(Array) array = array_new(name, ELEMENT_UCHAR, 1, &bytes, NULL);
    if (array == NULL)
        return 0;
    array_poison(array);
    Region *region = run_add_heap_block(run, array);
    region->is_writable = region->is_watched = TRUE;
    return array->address;
}

HANDLER(run_malloc)
{
    FOR_LANES_IN (lane, warp->mask) {
        lane_set(warp, op->instruction->results[0], lane,
                 heap_allocate(warp, op, source_get(warp, op, 0, lane)));
        warp->fuel -= MALLOC_COST;
    }
    warp->changes++;
    return op + 1;
}

void heap_release(Warp *warp, const Op *op, guint lane, guint64 address)
{
    Region *region = run_find_array(warp->run, address);
    if (region != NULL && region->is_heap && !region->is_freed &&
        region->array->address == address) {
        region->is_freed = TRUE;
        warp->run->heap_bytes -= footprint(region->bytes);
    } else if (address != 0) {
        warp_fault(warp,
                   (Fault){FAULT_BAD_FREE, op, 1u << lane, .region = region, .address = address});
    }
}

HANDLER(run_heap_free)
{
    FOR_LANES_IN (lane, warp->mask)
        heap_release(warp, op, lane, source_get(warp, op, 0, lane));
    warp->changes++;
    return op + 1;
}
