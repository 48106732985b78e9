#include "runtime/core/lifetime.h"

#include <unistd.h>

#include "base/quota.h"
#include "formats/textfile.h"
#include "runtime/core/allocation.h"
#include "runtime/core/capture.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/experiment.h"
#include "runtime/core/garbage.h"
#include "runtime/core/hazard.h"
#include "runtime/core/history.h"
#include "runtime/core/host-heap.h"
#include "runtime/core/host-mapping.h"
#include "runtime/core/lineage.h"
#include "runtime/core/queue.h"
#include "runtime/core/registry.h"
#include "runtime/core/repeats.h"
#include "runtime/core/results.h"
#include "runtime/core/site.h"
#include "runtime/core/streams.h"
#include "runtime/core/texture-objects.h"
#include "runtime/core/timers.h"
#include "runtime/core/watch.h"

static void read_sources(SourceStore *texts, char *const *files)
{
    for (; *files != NULL; files++) {
        g_autofree char *text = textfile_read(*files, SOURCE_MAX_BYTES, NULL);
        if (text != NULL)
            source_store_add(texts, *files, text);
    }
}

Runtime *runtime_new(const RuntimeSettings *settings)
{
    if (settings->experiment.history || settings->experiment.is_call)
        array_use_distant_windows();
    Runtime *runtime = g_new(Runtime, 1);
    *runtime = (Runtime){.settings = *settings,
                         .texts = source_store_new(),
                         .pid = getpid(),
                         .device = device_open(BACKEND_SIM, NULL, settings->threads, NULL),
                         .contexts = contexts_new(settings->n_devices),
                         .allocations = allocations_new(),
                         .clock = clock_new(settings),
                         .garbage_watch = garbage_watch_new(),
                         .hazards = hazards_new(),
                         .history = history_sender_new(settings),
                         .graphs = graphs_new(),
                         .host_heap = host_heap_new(),
                         .host_mappings = host_mappings_new(),
                         .host_watch = host_watch_new(),
                         .lineages = lineages_new(),
                         .queue = queue_new(),
                         .registry = registry_new(),
                         .repeats = repeats_new(),
                         .sites = sites_new(),
                         .stream_events = stream_events_new(),
                         .texture_objects = texture_objects_new(),
                         .cuda_arrays = g_hash_table_new(NULL, NULL),
                         .streams = streams_new()};
    runtime->captures = g_ptr_array_new();
    runtime->graph_execs = g_hash_table_new(NULL, NULL);
    runtime->pools = g_hash_table_new(NULL, NULL);
    runtime->user_objects = g_hash_table_new(NULL, NULL);
    read_sources(runtime->texts, settings->sources);
    read_sources(runtime->texts, settings->headers);
    g_rec_mutex_init(&runtime->lock);
    return runtime;
}

void runtime_reset(Call *call)
{
    Runtime *runtime = call->runtime;
    call_record(call, 0, "waits for all work, and frees all memory");
    Context *context = context_current(runtime);
    queue_wait_for_all(runtime);
    g_autoptr(GPtrArray) live =
        g_ptr_array_copy((GPtrArray *)allocations_live(runtime), NULL, NULL);
    for (guint i = live->len; i-- > 0;) {
        Allocation *allocation = live->pdata[i];
        if (allocation->is_variable || allocation->context != context)
            continue;
        experiment_note_freed_by_reset(runtime);
        allocation->freed = call_place(call);
        allocation_set_freed(allocation, TRUE);
        allocation_release(runtime, allocation);
    }
    registry_reset(runtime);
    texture_objects_reset(call);
    repeats_forget(runtime);
    captures_reset(runtime);
    streams_reset(runtime);
    stream_events_reset(runtime);
    context_reset(runtime, context);
    runtime_forget_error(runtime);
}

static void report_leak(Runtime *runtime, const Allocation *first, guint count, gsize bytes)
{
    Finding *finding =
        finding_with(count > 1 ? CAUSE_MANY_NEVER_FREED : CAUSE_NEVER_FREED, first->made,
                     (Details){{count - 1, (gint64)bytes}, {NULL, allocation_kind_name(first)}});
    if (first->kind == MEMORY_PINNED)
        finding->advice = ADVICE_FREE_PINNED_MEMORY;
    if (first->is_cuda_array)
        finding->advice = ADVICE_FREE_ARRAY;
    finding->spot = (Spot){first->name, .bytes = first->bytes};
    send_finding(runtime, "exit", finding);
}

static void report_leaks(Runtime *runtime)
{
    g_autoptr(GPtrArray) left =
        g_ptr_array_copy((GPtrArray *)allocations_live(runtime), NULL, NULL);
    for (guint i = 0; i < left->len; i++) {
        const Allocation *first = left->pdata[i];
        if (first == NULL || first->is_variable || first->kind == MEMORY_REGISTERED)
            continue;
        guint count = 0;
        gsize bytes = 0;
        for (guint k = i; k < left->len; k++) {
            const Allocation *other = left->pdata[k];
            if (other == NULL || other->made.file != first->made.file ||
                other->made.line != first->made.line)
                continue;
            count++;
            bytes += other->bytes;
            left->pdata[k] = NULL;
        }
        report_leak(runtime, first, count, bytes);
    }
}

void runtime_finish(Runtime *runtime, int status)
{
    g_auto(Call) call = call_begin(runtime, "exit");
    queue_abandon(runtime);
    if (!contexts_have_failed(runtime)) {
        timers_finish(runtime);
        garbage_release(runtime, 0, G_MAXSIZE);
    }
    if (status == 0 && !contexts_have_failed(runtime)) {
        for (guint i = 0; i < allocations_live(runtime)->len; i++)
            results_finish(runtime, allocations_live(runtime)->pdata[i]);
        report_leaks(runtime);
    }
    experiment_send_leftovers(runtime);
}
