#include "runtime/core/hazard.h"

#include <string.h>

#include "runtime/core/graph-order.h"
#include "runtime/core/site.h"

enum { MOST_POLLED_PLACES = 1024 };

struct Hazards {
    GPtrArray *used; /* each Allocation that has uses */
    guint64 next_order;
};

Hazards *hazards_new(void)
{
    Hazards *hazards = g_new0(Hazards, 1);
    hazards->used = g_ptr_array_new();
    hazards->next_order = 1;
    return hazards;
}

static void keep(Runtime *runtime, Use *use, guint64 order)
{
    Allocation *allocation = use->allocation;
    if (allocation->uses == NULL) {
        allocation->uses = uses_new();
        g_ptr_array_add(runtime->hazards->used, allocation);
    }
    use->moment = queue_next_serial(runtime);
    use->order = order;
    use->old = NULL;
    use->undo_log = NULL;
    g_ptr_array_add(allocation->uses, use_ref(use));
}

static gboolean are_in_one_graph(GraphRun a, GraphRun b)
{
    return a.serial != 0 && a.serial == b.serial;
}

/* The later nodes of a large graph may not have been queued when the use was kept. */
static gboolean is_old(const Use *use, guint64 oldest)
{
    const GraphRun *run = &use->graph_run;
    return use->moment <= oldest && (run->order == NULL || run->serial + run->n_steps <= oldest);
}

void hazards_forget_old(Runtime *runtime)
{
    Hazards *hazards = runtime->hazards;
    const GPtrArray *pending = queue_pending(runtime);
    guint64 oldest = pending->len > 0 ? ((const Work *)pending->pdata[0])->serial : G_MAXUINT64;
    for (guint i = hazards->used->len; i-- > 0;) {
        Allocation *allocation = hazards->used->pdata[i];
        GPtrArray *uses = allocation->uses;
        guint n_old = 0;
        while (n_old < uses->len && is_old(uses->pdata[n_old], oldest))
            n_old++;
        g_ptr_array_remove_range(uses, 0, n_old);
        if (uses->len == 0) {
            g_clear_pointer(&allocation->uses, g_ptr_array_unref);
            g_ptr_array_remove_index_fast(hazards->used, i);
        }
    }
}

static gboolean may_use(const Work *work, const Allocation *allocation)
{
    for (guint i = 0; i < work->spans->len; i++)
        if (g_array_index(work->spans, Span, i).allocation == allocation)
            return TRUE;
    return work->may_use_any;
}

/* Whether queued work that may use the allocation is in no order with `work`, or with the host. */
static gboolean has_unordered_work(Runtime *runtime, const Work *work, const Allocation *allocation)
{
    if (work != NULL && work->graph_run.order != NULL &&
        !graph_order_leads_all(work->graph_run.order, work->graph_run.step))
        return TRUE;
    const GPtrArray *pending = queue_pending(runtime);
    for (guint i = 0; i < pending->len; i++) {
        const Work *other = pending->pdata[i];
        if ((work == NULL || !work_follows(other, work->serial)) && may_use(other, allocation))
            return TRUE;
    }
    return FALSE;
}

/* A callback may synchronise with the host's other threads by means that we do not see. */
static gboolean is_unordered(const Use *use, const Work *work)
{
    const GraphRun *run = &work->graph_run;
    if (run->order != NULL && are_in_one_graph(*run, use->graph_run))
        return !graph_order_follows(run->order, run->step, use->graph_run.step);
    return work->serial < use->moment && (use->serial == 0 ? !work->wakes_host && !work->has_waited
                                                           : !work_follows(work, use->serial));
}

static guint count_uses(const Allocation *allocation)
{
    return allocation->uses != NULL ? allocation->uses->len : 0;
}

gboolean hazard_is_possible(const Work *work, const Allocation *allocation)
{
    Runtime *runtime = work->runtime;
    if (allocation == NULL || !runtime->settings.checks)
        return FALSE;
    for (guint i = 0; i < count_uses(allocation); i++)
        if (is_unordered(allocation->uses->pdata[i], work))
            return TRUE;
    return has_unordered_work(runtime, work, allocation);
}

Use *hazard_host_use(Runtime *runtime, Allocation *allocation, const void *code)
{
    for (guint i = count_uses(allocation); i-- > 0;) {
        Use *use = allocation->uses->pdata[i];
        if (use->moment != queue_next_serial(runtime))
            break;
        if (use->code == code)
            return use;
    }
    if (!has_unordered_work(runtime, NULL, allocation))
        return NULL;
    g_autoptr(Use) use = use_new(allocation, USE_ACCESSES, NULL);
    use->code = code;
    use->place = site_here(runtime);
    keep(runtime, use, runtime->hazards->next_order++);
    queue_run_when_idle(runtime);
    return use;
}

void hazard_note_free(Call *call, Allocation *allocation)
{
    Runtime *runtime = call->runtime;
    g_autoptr(Use) use = use_new(allocation, USE_FREES, NULL);
    use->name = call->function;
    use->place = call_place(call);
    keep(runtime, use, runtime->hazards->next_order++);
}

gboolean hazards_find_polling(Runtime *runtime, gboolean excuse)
{
    Hazards *hazards = runtime->hazards;
    gboolean found = FALSE;
    for (guint a = 0; a < hazards->used->len; a++) {
        const GPtrArray *uses = ((const Allocation *)hazards->used->pdata[a])->uses;
        for (guint i = 0; i < uses->len; i++) {
            Use *use = uses->pdata[i];
            guint64 n_repeats = __atomic_load_n(&use->n_repeats, __ATOMIC_RELAXED);
            gboolean polls = n_repeats > use->n_repeats_seen && use->n_new <= MOST_POLLED_PLACES &&
                             byteset_is_empty(&use->bytes[TOUCH_WRITE]);
            use->n_repeats_seen = n_repeats;
            use->is_excused |= polls && excuse;
            found |= polls;
        }
    }
    return found;
}

typedef struct {
    const Use *use;
    Touch touch;
} Side;

static FindingCause choose_cause(const Use *early, const Use *late)
{
    if (are_in_one_graph(early->graph_run, late->graph_run))
        return early->kind == late->kind ? CAUSE_NODES_HAVE_NO_ORDER : CAUSE_NODE_OUTLIVES_MEMORY;
    if (late->kind == USE_FREES)
        return late->serial == 0 ? CAUSE_FREE_DOES_NOT_WAIT : CAUSE_FREE_OVERTAKES;
    if (early->kind == USE_ALLOCATES)
        return CAUSE_USE_BEFORE_ALLOCATION;
    if (early->kind == USE_FREES)
        return CAUSE_FREED_IN_OTHER_STREAM;
    return late->serial == 0 ? CAUSE_HOST_DOES_NOT_WAIT : CAUSE_STREAM_DOES_NOT_WAIT;
}

/* The finding is at the one of the two that came later in the program. */
static Finding *describe(Side other, Side own, gsize offset)
{
    static const AccessKind accesses[] = {ACCESS_WRITE, ACCESS_ATOMIC, ACCESS_READ, ACCESS_READ};
    gboolean is_own_later = other.use->serial != 0 && other.use->serial < own.use->serial;
    Side early = is_own_later ? other : own, late = is_own_later ? own : other;
    Finding *finding = finding_with(choose_cause(early.use, late.use), late.use->place,
                                    (Details){.names = {late.use->name, early.use->name}});
    finding->other = early.use->place;
    finding->first.access = accesses[late.touch];
    finding->second.access = accesses[early.touch];
    if (finding->cause == CAUSE_STREAM_DOES_NOT_WAIT && early.use->is_staged)
        finding->advice = ADVICE_WAIT_FOR_STAGED_COPY;
    if (are_in_one_graph(early.use->graph_run, late.use->graph_run) &&
        late.use->graph_run.is_captured)
        finding->advice = ADVICE_CAPTURE_EDGE;
    return allocation_describe_at(own.use->allocation, (gint64)offset, finding);
}

static gboolean is_atomic(Touch touch)
{
    return touch == TOUCH_ATOMIC_READ || touch == TOUCH_ATOMIC_WRITE;
}

/* The host's loop of compare-and-swap starts from a plain read of what it goes on to update. */
static gboolean host_updates(const Allocation *allocation, gsize offset)
{
    for (guint i = 0; i < count_uses(allocation); i++) {
        const Use *use = allocation->uses->pdata[i];
        if (use->serial == 0 && byteset_has(&use->bytes[TOUCH_ATOMIC_WRITE], offset))
            return TRUE;
    }
    return FALSE;
}

static gboolean find_conflict(Side other, Side own, gsize *at)
{
    if (MIN(other.touch, own.touch) >= TOUCH_READ ||
        (is_atomic(other.touch) && is_atomic(own.touch)))
        return FALSE;
    const Use *use = own.use;
    gboolean may_agree = other.touch == own.touch && other.use->kind == USE_ACCESSES;
    gboolean may_start_swap =
        other.use->serial == 0 && other.touch == TOUCH_READ && own.touch == TOUCH_ATOMIC_WRITE;
    for (*at = 0; byteset_find_common(&other.use->bytes[other.touch], &use->bytes[own.touch], at);
         ++*at)
        if (!(may_agree && use_has_kept_value(use, *at)) &&
            !(may_start_swap && host_updates(use->allocation, *at)))
            return TRUE;
    return FALSE;
}

static Finding *compare(const Use *other, const Use *own)
{
    if (other->kind != USE_ACCESSES && own->kind != USE_ACCESSES)
        return NULL;
    for (Touch i = 0; i < TOUCH_COUNT; i++) {
        for (Touch k = 0; !byteset_is_empty(&other->bytes[i]) && k < TOUCH_COUNT; k++) {
            Side a = {other, i}, b = {own, k};
            gsize at;
            if (find_conflict(a, b, &at))
                return describe(a, b, at);
        }
    }
    return NULL;
}

/* A loop of compare-and-swap looks like polling too, but it changes what it reads. So only the host
 * is taken to set a flag that the kernel goes on to change. */
static gboolean signals(const Use *writer, const Use *poller)
{
    if (writer->kind != USE_ACCESSES || byteset_is_empty(&poller->polled))
        return FALSE;
    for (gsize at = 0; byteset_find_common(&writer->bytes[TOUCH_WRITE], &poller->polled, &at);
         at++) {
        gsize word = at - at % sizeof(guint32),
              size = MIN(sizeof(guint32), poller->polled.bytes - word);
        if (writer->serial == 0 || poller->old == NULL ||
            memcmp(poller->old + word, poller->allocation->data + word, size) == 0)
            return TRUE;
    }
    return byteset_find_common(&writer->bytes[TOUCH_ATOMIC_WRITE], &poller->polled, &(gsize){0});
}

/* One side sets a flag for which a kernel waits. Gives the order of the last use that does so:
 * everything that happened until then is in order with the work. */
static guint64 find_last_signal(const Work *work, const GPtrArray *uses)
{
    guint64 order = 0;
    for (guint u = 0; u < uses->len; u++) {
        const Use *own = uses->pdata[u];
        for (guint i = 0; i < count_uses(own->allocation); i++) {
            const Use *other = own->allocation->uses->pdata[i];
            if (work->serial < other->moment && !work_follows(work, other->serial) &&
                (signals(other, own) || (work->has_waited && signals(own, other))))
                order = MAX(order, other->order);
        }
    }
    return order;
}

void hazards_check(const Work *work, const GPtrArray *uses, GPtrArray *findings)
{
    Runtime *runtime = work->runtime;
    guint64 last_signal = find_last_signal(work, uses), order = runtime->hazards->next_order++;
    for (guint u = 0; runtime->settings.checks && u < uses->len; u++) {
        Use *own = uses->pdata[u];
        Finding *finding = NULL;
        for (guint i = 0; finding == NULL && i < count_uses(own->allocation); i++) {
            const Use *other = own->allocation->uses->pdata[i];
            if (other->order > last_signal && !other->is_excused && is_unordered(other, work))
                finding = compare(other, own);
        }
        if (finding != NULL)
            g_ptr_array_add(findings, finding);
        if (has_unordered_work(runtime, work, own->allocation))
            keep(runtime, own, order);
    }
}

void hazards_check_and_report(const Work *work, const GPtrArray *uses)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    hazards_check(work, uses, findings);
    for (guint i = 0; i < findings->len; i++)
        send_finding(work->runtime, work->name, findings->pdata[i]);
}

void hazard_check_lifetime(const Work *work, Allocation *allocation, UseKind kind)
{
    g_autoptr(GPtrArray) uses = uses_new();
    if (hazard_is_possible(work, allocation))
        g_ptr_array_add(uses, use_new(allocation, kind, work));
    hazards_check_and_report(work, uses);
}

static gboolean span_holds(const Span *span, gsize offset)
{
    gsize within = offset - span->offset;
    return within < span_length(span) && within % span->pitch < span->width;
}

Finding *hazard_explain_unwritten(const Work *work, Allocation *allocation, gsize offset)
{
    const GPtrArray *pending = queue_pending(work->runtime);
    for (guint i = 0; i < pending->len; i++) {
        const Work *other = pending->pdata[i];
        gboolean may_be_first =
            other->serial < work->serial || (are_in_one_graph(other->graph_run, work->graph_run) &&
                                             !work_follows(other, work->serial));
        for (guint s = 0; may_be_first && s < other->spans->len; s++) {
            const Span *span = &g_array_index(other->spans, Span, s);
            if (span->allocation != allocation || !span->writes || !span_holds(span, offset))
                continue;
            g_autoptr(Use) write = use_new(allocation, USE_ACCESSES, other);
            g_autoptr(Use) read = use_new(allocation, USE_ACCESSES, work);
            return describe((Side){write, TOUCH_WRITE}, (Side){read, TOUCH_READ}, offset);
        }
    }
    return NULL;
}
