#include "simulation/undo-logging.h"

#include "base/undo-log.h"
#include "sim/observer.h"

enum { SMALLEST_ARRAY = 128 << 10, BYTES_FOR_A_THREAD = 256 };

typedef struct {
    Observer observer;
    GPtrArray *logs; /* by the index of the region; NULL for a region that has none */
} UndoLogObserver;

gboolean undo_logging_is_cheaper(const Launch *launch, const Array *array)
{
    return array->bytes >= SMALLEST_ARRAY &&
           array->bytes / BYTES_FOR_A_THREAD / dim3_volume(launch->block) >=
               dim3_volume(launch->grid);
}

static void on_access(Observer *observer, Warp *warp G_GNUC_UNUSED, const Access *access)
{
    if (access->kind == ACCESS_READ || !access->region->is_sparse)
        return;
    UndoLog *log = ((UndoLogObserver *)observer)->logs->pdata[access->region->index];
    if (access_is_one_run(access)) {
        undo_log_save(log, access->offsets[0], (gsize)access->size * WARP_SIZE);
        return;
    }
    FOR_LANES_IN (lane, access->lanes)
        undo_log_save(log, access->offsets[lane], access->size);
}

static void observer_free(Observer *observer)
{
    g_ptr_array_unref(((UndoLogObserver *)observer)->logs);
    g_free(observer);
}

void undo_logging_begin(Run *run, const LaunchResult *result)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        if (change->undo_log == NULL)
            continue;
        Region *region = run_find_array(run, change->array->address);
        region->is_sparse = region->is_watched = TRUE;
        g_ptr_array_set_size(logs, (int)run->regions->len);
        logs->pdata[region->index] = change->undo_log;
    }
    for (guint i = 0; logs->len > 0 && i < run->n_workers; i++) {
        UndoLogObserver observer = {{.access = on_access, .free = observer_free},
                                    g_ptr_array_ref(logs)};
        g_ptr_array_add(run->observers[i], g_memdup2(&observer, sizeof observer));
    }
}
