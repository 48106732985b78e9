#include "runtime/core/queue.h"

#include "runtime/core/capture.h"
#include "runtime/core/clock.h"
#include "runtime/core/experiment.h"
#include "runtime/core/hazard.h"
#include "runtime/core/watch.h"

enum {
    IDLE_TIME = 2 * G_USEC_PER_SEC,
    POLLING_TICK = 2 * G_TIME_SPAN_MILLISECOND, /* once the host is known to poll */
    LONGEST_WAIT = 10 * G_USEC_PER_SEC,         /* for the host to set a kernel's flag */
};

struct Queue {
    GPtrArray *pending;
    guint64 next_serial;
    guint64 n_actions; /* the launches, copies and memsets that have run */
    gboolean is_running, is_abandoned;
    GThread *idle_thread; /* see queue_run_when_idle() */
};

Queue *queue_new(void)
{
    Queue *queue = g_new0(Queue, 1);
    queue->pending = g_ptr_array_new();
    queue->next_serial = 1;
    return queue;
}

const GPtrArray *queue_pending(Runtime *runtime)
{
    return runtime->queue->pending;
}

guint64 queue_next_serial(Runtime *runtime)
{
    return runtime->queue->next_serial;
}

gboolean queue_is_abandoned(Runtime *runtime)
{
    return runtime->queue->is_abandoned;
}

void *work_new(Call *call, Stream *stream, gsize size, void (*run)(Work *work))
{
    Work *work = g_rc_box_alloc0(size);
    *work = (Work){.runtime = call->runtime,
                   .name = call->function,
                   .stream = stream,
                   .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
                   .run = run,
                   .size = size,
                   .place = call_place(call)};
    return work;
}

Work *work_copy(Work *original)
{
    Work *work = g_rc_box_dup(original->size, original);
    work->original = g_rc_box_acquire(original);
    work->awaited = NULL;
    return work;
}

static void work_clear(gpointer pointer)
{
    Work *work = pointer;
    g_clear_pointer(&work->awaited, g_array_unref);
    if (work->original != NULL) {
        work_unref(work->original);
        return;
    }
    if (work->clear != NULL)
        work->clear(work);
    g_array_unref(work->spans);
}

void work_unref(Work *work)
{
    g_rc_box_release_full(work, work_clear);
}

void work_await(Work *work, guint64 serial)
{
    if (serial == 0 || serial + QUEUE_DEPTH < work->runtime->queue->next_serial)
        return;
    if (work->awaited == NULL)
        work->awaited = g_array_new(FALSE, FALSE, sizeof serial);
    g_array_append_val(work->awaited, serial);
}

void work_use(Work *work, Span span)
{
    if (span.allocation != NULL)
        g_array_append_val(work->spans, span);
}

gboolean work_follows(const Work *work, guint64 serial)
{
    return serial <= work->serial && work->serial - serial < QUEUE_DEPTH &&
           work->follows[work->serial - serial];
}

Work *queue_find(Runtime *runtime, guint64 serial)
{
    Queue *queue = runtime->queue;
    for (guint i = queue->pending->len; i-- > 0;)
        if (((Work *)queue->pending->pdata[i])->serial == serial)
            return queue->pending->pdata[i];
    return NULL;
}

/* The legacy default stream runs in order with every stream of its device that is not
 * non-blocking. */
static gboolean are_in_order(const Stream *a, const Stream *b)
{
    return (a == b && !a->is_unordered) ||
           ((a->is_legacy || b->is_legacy) && a->context == b->context && !a->is_non_blocking &&
            !b->is_non_blocking);
}

static DeviceSet devices_of(const Work *work)
{
    return work->joins | context_bit(work->stream->context);
}

static gboolean follows_directly(const Work *work, const Work *earlier)
{
    for (guint i = 0; work->awaited != NULL && i < work->awaited->len; i++)
        if (g_array_index(work->awaited, guint64, i) == earlier->serial)
            return TRUE;
    return work->follows_all || are_in_order(work->stream, earlier->stream) ||
           (work->joins & devices_of(earlier)) != 0 || (earlier->joins & devices_of(work)) != 0;
}

static void find_predecessors(Work *work)
{
    Queue *queue = work->runtime->queue;
    work->follows[0] = TRUE;
    for (guint i = queue->pending->len; i-- > 0;) {
        const Work *earlier = queue->pending->pdata[i];
        gsize gap = work->serial - earlier->serial;
        if (gap >= QUEUE_DEPTH || work->follows[gap] || !follows_directly(work, earlier))
            continue;
        for (gsize d = 0; d + gap < QUEUE_DEPTH; d++)
            work->follows[d + gap] |= earlier->follows[d];
    }
}

static void note_blocked(Work *work, gint64 now)
{
    if (!work->is_stuck || now - work->last_tried > 2 * IDLE_TIME)
        work->stuck_since = now;
    work->last_tried = now;
    work->has_waited = TRUE;
    work->must_end = now - work->stuck_since > LONGEST_WAIT;
}

/* Gives whether it has finished, and has been freed. */
static gboolean run_work(Work *work)
{
    Queue *queue = work->runtime->queue;
    work->is_blocked = work->is_stuck = FALSE;
    Context *callers = context_switch(work->runtime, work->stream->context);
    if (work->run != NULL)
        work->run(work);
    context_switch(work->runtime, callers);
    if (work->is_blocked) {
        note_blocked(work, g_get_monotonic_time());
        return FALSE;
    }
    double end = MAX(work->start, work->end);
    clock_reach(work->runtime, end);
    g_ptr_array_remove(queue->pending, work);
    queue->n_actions += work->action != ACTION_NONE && work->action != ACTION_ALLOCATION;
    for (guint i = 0; i < queue->pending->len; i++) {
        Work *later = queue->pending->pdata[i];
        if (work_follows(later, work->serial))
            later->start = MAX(later->start, end);
    }
    work_unref(work);
    return TRUE;
}

static gboolean follows_any(const Work *work, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++)
        if (work_follows(work, ((const Work *)others->pdata[i])->serial))
            return TRUE;
    return FALSE;
}

/* Runs `goal` and the work that it follows, as far as they can go; with no goal, all work. Returns
 * whether anything made progress. */
static gboolean advance(Runtime *runtime, const Work *goal)
{
    Queue *queue = runtime->queue;
    g_autoptr(GPtrArray) blocked = g_ptr_array_new();
    gboolean has_moved = FALSE;
    queue->is_running = TRUE;
    for (guint i = 0; i < queue->pending->len;) {
        Work *work = queue->pending->pdata[i];
        gboolean is_last = work == goal;
        if ((goal != NULL && !work_follows(goal, work->serial)) || follows_any(work, blocked)) {
            i++;
        } else if (run_work(work)) {
            has_moved = TRUE;
        } else {
            has_moved |= !work->is_stuck;
            g_ptr_array_add(blocked, work);
            i++;
        }
        if (is_last)
            break;
    }
    queue->is_running = FALSE;
    hazards_forget_old(runtime);
    watch_refresh(runtime);
    return has_moved;
}

static gboolean has_other_threads(Runtime *runtime)
{
    Queue *queue = runtime->queue;
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    guint count = 0;
    while (threads != NULL && g_dir_read_name(threads) != NULL)
        count++;
    guint n_ours = 1 + (queue->idle_thread != NULL);
    /* A kernel that waits keeps the thread of its coroutine. */
    for (guint i = 0; i < queue->pending->len; i++)
        n_ours += ((const Work *)queue->pending->pdata[i])->has_waited;
    return threads == NULL || count > n_ours;
}

/* Nothing that is queued can go on. Only another thread of the host could change that. */
static void wait_for_other_threads(Runtime *runtime)
{
    Queue *queue = runtime->queue;
    if (!queue->is_abandoned && has_other_threads(runtime)) {
        call_pause(runtime);
        return;
    }
    for (guint i = 0; i < queue->pending->len; i++)
        ((Work *)queue->pending->pdata[i])->must_end =
            ((Work *)queue->pending->pdata[i])->is_blocked;
}

static void run_up_to(Runtime *runtime, guint64 serial)
{
    for (const Work *goal;
         !runtime->queue->is_running && (goal = queue_find(runtime, serial)) != NULL;)
        if (!advance(runtime, goal) && !advance(runtime, NULL))
            wait_for_other_threads(runtime);
}

static void run_all(Runtime *runtime)
{
    Queue *queue = runtime->queue;
    while (!queue->is_running && queue->pending->len > 0)
        if (!advance(runtime, NULL))
            wait_for_other_threads(runtime);
}

guint64 queue_add(Call *call, Work *work)
{
    work->action = call->facts.action;
    if (work->stream->collected != NULL)
        g_ptr_array_add(work->stream->collected, work);
    else if (work->stream->capture != NULL)
        capture_add(call, work);
    else
        return queue_enter(call, work);
    return 0;
}

guint64 queue_enter(Call *call, Work *work)
{
    Runtime *runtime = call->runtime;
    Queue *queue = runtime->queue;
    while (!queue->is_running && queue->pending->len > 0 &&
           queue->next_serial - ((Work *)queue->pending->pdata[0])->serial >= QUEUE_DEPTH) {
        for (guint i = MAX(queue->pending->len / 2, 1); i > 0 && queue->pending->len > 0; i--)
            run_up_to(runtime, ((Work *)queue->pending->pdata[0])->serial);
    }
    work->serial = queue->next_serial++;
    work->start = clock_now(runtime);
    if (work->enter != NULL)
        work->enter(work);
    find_predecessors(work);
    for (guint i = 0; i < queue->pending->len; i++) {
        const Work *earlier = queue->pending->pdata[i];
        if (earlier->action != ACTION_NONE && earlier->action != ACTION_ALLOCATION &&
            !work_follows(work, earlier->serial))
            call->facts.overlaps |= 1u << earlier->action;
    }
    g_ptr_array_add(queue->pending, work);
    watch_refresh(runtime);
    if (work->wakes_host)
        queue_run_when_idle(runtime);
    return work->serial;
}

guint64 queue_last_of(Runtime *runtime, const Stream *stream)
{
    Queue *queue = runtime->queue;
    for (guint i = queue->pending->len; i-- > 0;) {
        const Work *work = queue->pending->pdata[i];
        if (work->stream == stream || (stream->is_legacy && are_in_order(stream, work->stream)) ||
            (work->joins & context_bit(stream->context)) != 0)
            return work->serial;
    }
    return 0;
}

CallStatus queue_try(Runtime *runtime, guint64 serial)
{
    const Work *goal = runtime->queue->is_running ? NULL : queue_find(runtime, serial);
    if (goal == NULL)
        return runtime_status(runtime);
    experiment_note_wait();
    if (!advance(runtime, goal))
        advance(runtime, NULL);
    return runtime_status(runtime);
}

/* Only the last piece of such a copy is still on its way when the call returns. So it has arrived
 * once the host has waited for other work. */
static void finish_staged_copies(Runtime *runtime)
{
    const GPtrArray *pending = runtime->queue->pending;
    for (guint i = pending->len; i-- > 0;) {
        const Work *work = i < pending->len ? pending->pdata[i] : NULL;
        if (work != NULL && work->is_staged)
            advance(runtime, work);
    }
}

CallStatus queue_wait(Runtime *runtime, guint64 serial)
{
    const Work *work = queue_find(runtime, serial);
    if (work == NULL)
        return runtime_status(runtime);
    const Context *context = work->stream->context;
    experiment_note_wait();
    guint64 n_actions = runtime->queue->n_actions;
    run_up_to(runtime, serial);
    if (runtime->queue->n_actions > n_actions)
        finish_staged_copies(runtime);
    return context_status(context);
}

CallStatus queue_wait_for_stream(Runtime *runtime, const Stream *stream)
{
    for (guint64 serial;
         !runtime->queue->is_running && (serial = queue_last_of(runtime, stream)) != 0;)
        queue_wait(runtime, serial);
    return context_status(stream->context);
}

static gboolean names_allocation(const Work *work, const Allocation *allocation)
{
    for (guint i = 0; i < work->spans->len; i++)
        if (g_array_index(work->spans, Span, i).allocation == allocation)
            return TRUE;
    return FALSE;
}

/* Waits for the work on those devices, and for any other work that names the allocation. */
static void wait_for_devices(Runtime *runtime, DeviceSet devices, const Allocation *allocation)
{
    const GPtrArray *pending = runtime->queue->pending;
    for (guint i = 0; !runtime->queue->is_running && i < pending->len;) {
        const Work *work = pending->pdata[i++];
        if ((devices_of(work) & devices) != 0 || names_allocation(work, allocation)) {
            queue_wait(runtime, work->serial);
            i = 0;
        }
    }
}

CallStatus queue_wait_for_device(Runtime *runtime, const Context *context)
{
    if (runtime->settings.n_devices == 1)
        return queue_wait_for_all(runtime);
    wait_for_devices(runtime, context_bit(context), NULL);
    return context_status(context);
}

CallStatus queue_wait_for_users(Runtime *runtime, const Allocation *allocation)
{
    if (runtime->settings.n_devices == 1)
        return queue_wait_for_all(runtime);
    DeviceSet devices = 0;
    for (guint i = 0; i < runtime->settings.n_devices; i++)
        if (allocation_is_visible_to(allocation, &runtime->contexts[i]))
            devices |= context_bit(&runtime->contexts[i]);
    wait_for_devices(runtime, devices, allocation);
    return runtime_status(runtime);
}

CallStatus queue_wait_for_all(Runtime *runtime)
{
    if (runtime->queue->pending->len > 0)
        experiment_note_wait();
    run_all(runtime);
    return runtime_status(runtime);
}

void queue_abandon(Runtime *runtime)
{
    runtime->queue->is_abandoned = TRUE;
    run_all(runtime);
}

static gboolean has_callback(Runtime *runtime)
{
    Queue *queue = runtime->queue;
    for (guint i = 0; i < queue->pending->len; i++)
        if (((const Work *)queue->pending->pdata[i])->wakes_host)
            return TRUE;
    return FALSE;
}

/* A GPU would have gone ahead by itself: the host may be polling a flag that a kernel sets, or
 * waiting on a condition that a callback signals. */
static gpointer run_when_idle(gpointer data)
{
    Runtime *runtime = data;
    Queue *queue = runtime->queue;
    guint64 seen = 0;
    for (gulong tick = IDLE_TIME;; g_usleep(tick)) {
        g_auto(Call) call = call_begin(runtime, __func__);
        gboolean is_idle = seen == queue->next_serial && !queue->is_abandoned;
        gboolean polls = hazards_find_polling(runtime, is_idle);
        if (is_idle && (polls || (tick == IDLE_TIME && has_callback(runtime)))) {
            advance(runtime, NULL);
            tick = polls ? POLLING_TICK : tick;
        } else {
            tick = MIN(tick + tick / 4, IDLE_TIME);
        }
        seen = queue->next_serial;
    }
    return NULL;
}

void queue_run_when_idle(Runtime *runtime)
{
    Queue *queue = runtime->queue;
    if (queue->idle_thread == NULL)
        queue->idle_thread = g_thread_try_new("device", run_when_idle, runtime, NULL);
}
