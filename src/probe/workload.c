/* An array counts for the bytes that threads access, but at most for its size in each direction.
 * Data that is read twice needs to cross the memory bus only once. */
#include "probe/workload.h"

#include "observe/observers.h"

typedef struct {
    guint64 read, written;
} Bytes;

typedef struct {
    Observer observer;
    GArray *tally; /* Bytes, by the index of the region */
} TrafficObserver;

static void on_access(Observer *observer, Warp *warp G_GNUC_UNUSED, const Access *access)
{
    GArray *tally = ((TrafficObserver *)observer)->tally;
    if (access->region->space != SPACE_GLOBAL || access->region->index >= tally->len)
        return;
    Bytes *traffic = &g_array_index(tally, Bytes, access->region->index);
    guint64 bytes = (guint64)__builtin_popcount(access->lanes) * access->size;
    traffic->read += access->kind != ACCESS_WRITE ? bytes : 0;
    traffic->written += access->kind != ACCESS_READ ? bytes : 0;
}

static void observer_free(Observer *observer)
{
    g_free(observer);
}

static void begin(Probe *probe, Run *run)
{
    WorkloadProbe *self = (WorkloadProbe *)probe;
    g_ptr_array_set_size(self->tallies, 0);
    for (guint i = 0; i < run->n_workers; i++) {
        GArray *tally = g_array_new(FALSE, TRUE, sizeof(Bytes));
        g_ptr_array_add(self->tallies, g_array_set_size(tally, run->regions->len));
        TrafficObserver *observer = g_new(TrafficObserver, 1);
        *observer = (TrafficObserver){{.access = on_access, .free = observer_free}, tally};
        g_ptr_array_add(run->observers[i], observer);
    }
    /* A block that waits for another needs the blocks before it to have run. */
    if (code_may_poll(run->code))
        self->blocks = run->n_blocks;
    if (self->blocks >= run->n_blocks)
        return;
    run_spread_blocks(run);
    run->next_block = run->n_blocks - self->blocks;
}

static void end(Probe *probe, Run *run, LaunchResult *result)
{
    WorkloadProbe *self = (WorkloadProbe *)probe;
    double scale = (double)run->n_blocks / (double)MIN(self->blocks, run->n_blocks);
    self->instructions = result->profile->totals[COUNTER_INSTRUCTIONS];
    profile_scale(result->profile, scale);
    self->workload = (Workload){.flops = (double)result->profile->totals[COUNTER_FLOPS],
                                .sampled = self->blocks < run->n_blocks};
    for (guint index = 0; index < ((GArray *)self->tallies->pdata[0])->len; index++) {
        double read = 0, written = 0, size = ((const Region *)run->regions->pdata[index])->bytes;
        for (guint i = 0; i < self->tallies->len; i++) {
            const Bytes *own = &g_array_index((GArray *)self->tallies->pdata[i], Bytes, index);
            read += (double)own->read;
            written += (double)own->written;
        }
        self->workload.bytes_read += MIN(read * scale, size);
        self->workload.bytes_written += MIN(written * scale, size);
    }
}

WorkloadProbe workload_probe(guint64 blocks)
{
    return (WorkloadProbe){
        .probe = {.optimised = TRUE, .profile = TRUE, .begin = begin, .end = end},
        .blocks = blocks,
        .tallies = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

void workload_probe_clear(WorkloadProbe *probe)
{
    g_ptr_array_unref(probe->tallies);
}
