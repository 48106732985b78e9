#include "observe/naming.h"

#include <string.h>

char *name_thread(const Run *run, guint64 block, guint32 thread)
{
    const Launch *launch = run->launch;
    g_autofree char *in_block =
        dim3_describe_position(launch->block, dim3_position(launch->block, thread));
    g_autofree char *in_grid =
        dim3_describe_position(launch->grid, dim3_position(launch->grid, block));
    if (run->n_blocks == 1)
        return g_strdup_printf("thread %s", in_block);
    return g_strdup_printf("thread %s of block %s", in_block, in_grid);
}

char *name_lanes(guint32 lanes)
{
    guint first = first_lane(lanes), count = (guint)__builtin_popcount(lanes);
    if (count == 1)
        return g_strdup_printf("lane %u", first);
    if (lanes >> first == ALL_LANES >> (WARP_SIZE - count))
        return g_strdup_printf("lanes %u to %u", first, first + count - 1);
    GString *text = g_string_new("lanes ");
    guint shown = 0;
    FOR_LANES_IN (lane, lanes)
        if (shown++ < 4)
            g_string_append_printf(text, shown > 1 ? ", %u" : "%u", lane);
    return g_string_free(g_string_append(text, count > 4 ? ", ..." : ""), FALSE);
}

static gint64 floor_divide(gint64 a, gint64 b)
{
    return a / b - (a % b < 0);
}

/* A stray index is charged to the first dimension, the only one that an address can tell. */
static void append_indexes(GString *text, const Shape *shape, gint64 index, gint64 span)
{
    gint64 stride = 1;
    for (int axis = 1; axis < shape->rank; axis++)
        stride *= (gint64)shape->sides[axis];
    for (int axis = 0; axis < shape->rank; axis++) {
        gint64 position = floor_divide(index, stride);
        index -= position * stride;
        g_string_append_printf(text, "[%" G_GINT64_FORMAT, position);
        if (axis + 1 < shape->rank)
            stride /= (gint64)shape->sides[axis + 1];
        else if (span > 1)
            g_string_append_printf(text, "..%" G_GINT64_FORMAT, position + span - 1);
        g_string_append_c(text, ']');
    }
}

static char *describe_extent(const Shape *shape, gint64 n_elements)
{
    GString *text = g_string_new(NULL);
    if (shape->rank < 2)
        g_string_printf(text, "%" G_GINT64_FORMAT, n_elements);
    for (int axis = 0; shape->rank >= 2 && axis < shape->rank; axis++)
        g_string_append_printf(text, axis > 0 ? " x %zu" : "%zu", shape->sides[axis]);
    return g_string_free(g_string_append(text, n_elements == 1 ? " element" : " elements"), FALSE);
}

char *name_element(const char *name, const Shape *shape, gint64 index, gint64 span)
{
    if (strchr(name, ' ') != NULL)
        return g_strdup_printf("element %" G_GINT64_FORMAT " of %s", index, name);
    GString *element = g_string_new(name);
    if (shape->rank == 0 && index != 0)
        g_string_printf(element, "(&%s)[%" G_GINT64_FORMAT "]", name, index);
    append_indexes(element, shape, index, span);
    return g_string_free(element, FALSE);
}

Spot name_spot(const Run *run, const Region *region, gint64 offset, guint32 size)
{
    Shape shape = region_shape(run, region, size);
    gint64 element_bytes = (gint64)shape.element_bytes;
    Spot spot = {.index = floor_divide(offset, element_bytes),
                 .n_elements = region->bytes / element_bytes,
                 .rank = shape.rank};
    const char *name = region->array == run->launch->parameters ? "the kernel's arguments"
                       : region->name != NULL                   ? region->name
                                                                : "the thread's local memory";
    spot.name = g_strdup(name);
    spot.extent = describe_extent(&shape, spot.n_elements);
    spot.element = name_element(name, &shape, spot.index, size / element_bytes);
    return spot;
}

void spot_clear(Spot *spot)
{
    g_free(spot->name);
    g_free(spot->element);
    g_free(spot->extent);
}

void finding_point_at(Finding *finding, const Spot *spot)
{
    finding->variable = g_strdup(spot->name);
    finding->index = spot->index;
}
