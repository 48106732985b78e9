#include "races/shadow.h"

#include <string.h>

#include "base/pages.h"

Shadow *shadow_new(gsize bytes, guint granule_bits, gboolean is_contended)
{
    Shadow *shadow = g_new0(Shadow, 1);
    shadow->granule_bits = granule_bits;
    shadow->n_granules = (bytes >> granule_bits) + 1;
    if (is_contended)
        shadow->locks = g_new0(atomic_bool, (shadow->n_granules >> SHADOW_LOCK_BITS) + 1);
    return shadow;
}

static void free_cells(const Shadow *shadow, Cell *cells)
{
    (shadow->is_sparse ? sparse_pages_free : pages_free)(cells, shadow->n_granules * sizeof(Cell));
}

static void drop_plane(Shadow *shadow, Plane plane)
{
    free_cells(shadow, shadow->planes[plane]);
    shadow->planes[plane] = NULL;
}

void shadow_free(Shadow *shadow)
{
    for (Plane plane = 0; plane < PLANE_COUNT; plane++)
        drop_plane(shadow, plane);
    g_free(shadow->locks);
    g_free(shadow);
}

void shadow_wipe(Shadow *shadow)
{
    for (Plane plane = 0; plane < PLANE_COUNT; plane++)
        if (shadow->planes[plane] != NULL)
            memset(shadow->planes[plane], 0, shadow->n_granules * sizeof(Cell));
}

Cell *shadow_plane(Shadow *shadow, Plane plane)
{
    Cell *cells = shadow->planes[plane];
    if (cells != NULL)
        return cells;
    Cell *made =
        (shadow->is_sparse ? sparse_pages_new : pages_new)(shadow->n_granules * sizeof(Cell));
    if (atomic_compare_exchange_strong(&shadow->planes[plane], &cells, made))
        return made;
    free_cells(shadow, made);
    return cells;
}

typedef struct {
    WriteMap map;
    Shadow *shadow;
    gsize element_bytes;
    guint thread_shift;
    guint32 threads_per_block;
} ShadowMap;

static gboolean find_writer(const WriteMap *map, gsize index, Writer *writer)
{
    static const Plane planes[] = {PLANE_LAST, PLANE_ATOMICS, PLANE_ATOMICS + 1};
    const ShadowMap *self = (const ShadowMap *)map;
    const Shadow *shadow = self->shadow;
    gsize first = index * self->element_bytes >> shadow->granule_bits;
    gsize last = ((index + 1) * self->element_bytes - 1) >> shadow->granule_bits;
    Cell found = 0;
    gboolean several = FALSE;
    for (gsize p = 0; p < G_N_ELEMENTS(planes); p++) {
        const Cell *cells = shadow->planes[planes[p]];
        for (gsize g = first; cells != NULL && g <= last; g++) {
            if (cells[g] == 0 || cell_kind(cells[g]) == ACCESS_READ)
                continue;
            found = found != 0 ? found : cells[g];
            several |= (cells[g] & CELL_SEVERAL) || (cells[g] ^ found) >> self->thread_shift != 0;
        }
    }
    guint64 thread = found >> self->thread_shift;
    *writer = (Writer){thread / self->threads_per_block,
                       (guint32)(thread % self->threads_per_block), several};
    return found != 0;
}

static void free_map(WriteMap *map)
{
    shadow_free(((ShadowMap *)map)->shadow);
    g_free(map);
}

WriteMap *shadow_into_write_map(Shadow *shadow, const Array *array, guint thread_shift,
                                guint32 threads_per_block)
{
    for (Plane plane = PLANE_READS; plane < PLANE_COUNT; plane++)
        if (plane != PLANE_ATOMICS && plane != PLANE_ATOMICS + 1)
            drop_plane(shadow, plane);
    ShadowMap *self = g_new(ShadowMap, 1);
    *self = (ShadowMap){{find_writer, free_map},
                        shadow,
                        element_size(array->type),
                        thread_shift,
                        threads_per_block};
    return &self->map;
}
