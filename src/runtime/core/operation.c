#include "runtime/core/operation.h"

#include <string.h>

#include "runtime/core/clock.h"
#include "runtime/core/context.h"
#include "runtime/core/garbage.h"
#include "runtime/core/hazard.h"
#include "runtime/core/operation-repeats.h"
#include "runtime/core/results.h"
#include "runtime/core/snapshot.h"
#include "runtime/core/timers.h"
#include "runtime/core/written.h"

/* A GPU rarely notices a small overrun. After a larger one, the device has failed. */
enum { SMALL_OVERRUN = 1 << 21, MOST_TIMES_TOO_LARGE = 8 };

/* Less work than this costs no more than looking for a repeat. */
#define LEAST_REPEATED_FLOPS 1e7

/* This takes one core some ten seconds. */
#define LONG_FLOPS 5e11

enum { IS_READ = 1, IS_WRITTEN = 2 };

typedef struct {
    Allocation *allocation; /* NULL for other memory */
    gint64 offset;
} Location;

typedef struct {
    Operand operand;
    Location location;
    guint8 *padded; /* the copy of one that overruns; or NULL */
} OpenOperand;

struct OperationRun {
    const Work *work;
    GArray *open;         /* OpenOperand */
    GHashTable *use_of;   /* each Allocation so far -> its Use, or NULL if it needs none */
    GPtrArray *uses;      /* Use */
    GPtrArray *old_bytes; /* what those point to */
    guint reported;       /* 1 << FindingKind */
    double bytes_read, bytes_written;
    GHashTable *accesses; /* each Allocation so far -> IS_READ and IS_WRITTEN */
    gboolean is_repeat, updates;
};

static Location locate(Runtime *runtime, const void *pointer)
{
    guint64 address = GPOINTER_TO_SIZE(pointer);
    Allocation *allocation = allocation_near(runtime, address);
    if (allocation == NULL)
        return (Location){0};
    gboolean by_device_view = allocation->kind == MEMORY_REGISTERED && allocation->array != NULL &&
                              is_cuda_address(runtime, address);
    guint64 start = by_device_view ? allocation->array->address : allocation->address;
    return (Location){allocation, (gint64)(address - start)};
}

/* The part of the elements that is inside the allocation. */
static Span clip(const Operand *operand, Location location, ElementRun elements)
{
    gint64 size = (gint64)operand->element->size, bytes = (gint64)location.allocation->bytes;
    gint64 start = location.offset + elements.start * size, end = start + elements.count * size;
    start = CLAMP(start, 0, bytes);
    end = CLAMP(end, start, bytes);
    return span_of_bytes(location.allocation, (gsize)start, (gsize)(end - start), operand->writes);
}

static Span clip_whole(const Operand *operand, Location location)
{
    double extent = MIN(operand_extent(operand), (double)G_MAXUINT32);
    return clip(operand, location, (ElementRun){0, (gint64)extent});
}

/* A batch reports each kind of mistake once. */
static void report(OperationRun *run, Finding *finding)
{
    if (run->reported >> finding->kind & 1) {
        g_free(finding);
        return;
    }
    run->reported |= 1u << finding->kind;
    send_finding(run->work->runtime, run->work->name, finding);
}

static Finding *describe(const OperationRun *run, FindingCause cause, const Operand *operand,
                         Location location)
{
    Finding *finding = finding_with(cause, run->work->place, operand->details);
    finding->details.names[0] = run->work->name;
    finding->details.names[1] = operand->name;
    finding->advice_details = finding->details;
    finding->first.access = operand->writes ? ACCESS_WRITE : ACCESS_READ;
    if (location.allocation == NULL)
        return finding;
    allocation_describe_at(location.allocation, location.offset, finding);
    gsize size = operand->element->size;
    finding->spot.shape = (Shape){size, 1, {location.allocation->bytes / size}};
    return finding;
}

static void *fail_device(OperationRun *run, CallStatus status, Finding *finding)
{
    report(run, finding);
    runtime_set_error(run->work->runtime, status);
    return NULL;
}

static Finding *check_pointer(const OperationRun *run, const Operand *operand, Location location)
{
    const Allocation *allocation = location.allocation;
    guint64 address = GPOINTER_TO_SIZE(operand->pointer);
    if (allocation == NULL) {
        Finding *finding =
            describe(run,
                     address == 0                                   ? CAUSE_OPERAND_IS_NULL
                     : is_cuda_address(run->work->runtime, address) ? CAUSE_OPERAND_IS_WILD
                                                                    : CAUSE_OPERAND_ON_HOST,
                     operand, location);
        if (finding->cause == CAUSE_OPERAND_ON_HOST && operand->if_on_host != ADVICE_NONE)
            finding->advice = operand->if_on_host;
        return finding;
    }
    const Context *context = run->work->stream->context;
    if (allocation->array != NULL && !allocation_is_visible_to(allocation, context)) {
        Finding *finding = describe(run, CAUSE_OPERAND_ON_OTHER_DEVICE, operand, location);
        finding->details.numbers[0] = allocation->context->number;
        finding->details.numbers[1] = context->number;
        finding->advice_details = finding->details;
        return finding;
    }
    if (allocation->array != NULL)
        return NULL;
    Finding *finding = describe(run, CAUSE_COPY_USES_FREED, operand, location);
    finding->other = allocation->freed;
    return finding;
}

static Finding *describe_overrun(const OperationRun *run, const Operand *operand, Location location)
{
    double last = MIN(operand_extent(operand), 0x1p56) - 1;
    if (location.offset >= 0)
        location.offset += (gint64)last * (gint64)operand->element->size;
    Finding *finding = describe(run, operand->overrun, operand, location);
    if (operand->if_overrun != ADVICE_NONE)
        finding->advice = operand->if_overrun;
    return finding;
}

static void check_written(OperationRun *run, const Operand *operand, Span span)
{
    gsize at = span.offset;
    if (run->reported >> FINDING_UNINITIALIZED_READ & 1 ||
        !written_find_missing(span.allocation, &at, span.offset + span.width))
        return;
    Finding *finding = hazard_explain_unwritten(run->work, span.allocation, at);
    if (finding == NULL) {
        finding = describe(run, CAUSE_OPERAND_UNWRITTEN, operand,
                           (Location){span.allocation, (gint64)at});
        finding->more_advice[0] = operand->if_unwritten;
        written_advise(span.allocation, finding);
    }
    report(run, finding);
    run->reported |= 1u << FINDING_UNINITIALIZED_READ;
}

/* NULL unless other work, or the host, may use the same allocation meanwhile. */
static Use *find_use(OperationRun *run, Allocation *allocation, gboolean writes)
{
    gpointer found = NULL;
    if (!g_hash_table_lookup_extended(run->use_of, allocation, NULL, &found)) {
        allocation->was_in_launch = TRUE;
        results_note_launch(run->work, allocation, NULL);
        if (hazard_is_possible(run->work, allocation))
            g_ptr_array_add(run->uses, found = use_new(allocation, USE_ACCESSES, run->work));
        g_hash_table_insert(run->use_of, allocation, found);
    }
    Use *use = found;
    if (use != NULL && writes && use->old == NULL && allocation->uses != NULL) {
        g_ptr_array_add(run->old_bytes, g_memdup2(allocation->data, allocation->bytes));
        use->old = run->old_bytes->pdata[run->old_bytes->len - 1];
    }
    return use;
}

static void note_accesses(OperationRun *run, const Operand *operand, Location location)
{
    Allocation *allocation = location.allocation;
    if (allocation->type == NULL && operand->element->kind != CTYPE_POINTER)
        allocation_set_element(allocation, operand->element, NULL);
    Use *use = find_use(run, allocation, operand->writes);
    guint accesses = GPOINTER_TO_UINT(g_hash_table_lookup(run->accesses, allocation)) |
                     (operand->reads ? IS_READ : 0) | (operand->writes ? IS_WRITTEN : 0);
    g_hash_table_insert(run->accesses, allocation, GUINT_TO_POINTER(accesses));
    run->updates |= accesses == (IS_READ | IS_WRITTEN);
    if (operand->writes && !run->is_repeat)
        snapshots_prepare_write(allocation, clip_whole(operand, location).width);
    gboolean must_be_written =
        operand->reads && !operand->is_only_copied && run->work->runtime->settings.checks;
    for (gint64 i = 0, n_runs = operand_count_runs(operand); i < n_runs; i++) {
        Span span = clip(operand, location, operand_run(operand, i));
        if (span.width == 0)
            continue;
        run->bytes_read += operand->reads ? (double)span.width : 0;
        run->bytes_written += operand->writes ? (double)span.width : 0;
        if (must_be_written)
            check_written(run, operand, span);
        if (use != NULL && operand->reads)
            byteset_add(&use->bytes[TOUCH_READ], span.offset, span.width);
        if (use != NULL && operand->writes)
            byteset_add(&use->bytes[TOUCH_WRITE], span.offset, span.width);
    }
}

static guint8 *in_padded(const OpenOperand *open, const Span *span)
{
    return open->padded + ((gint64)span->offset - open->location.offset);
}

void *operation_open(OperationRun *run, const Operand *operand)
{
    static gint64 nothing[2];
    Runtime *runtime = run->work->runtime;
    double bytes = operand_extent(operand) * (double)operand->element->size;
    if (runtime_error(runtime) != CALL_SUCCESS)
        return NULL;
    if (bytes == 0)
        return nothing;
    OpenOperand open = {*operand, locate(runtime, operand->pointer)};
    Allocation *allocation = open.location.allocation;
    gint64 offset = open.location.offset;
    Finding *fault = check_pointer(run, operand, open.location);
    if (fault != NULL)
        return fail_device(run, CALL_ILLEGAL_ADDRESS, fault);
    /* The program is ending, so a registered array on its stack may be gone. */
    if (allocation->kind == MEMORY_REGISTERED && queue_is_abandoned(runtime))
        return NULL;
    gsize alignment = MAX(operand->alignment, operand->element->size);
    if (GPOINTER_TO_SIZE(operand->pointer) % alignment != 0) {
        fault = describe(run, CAUSE_OPERAND_MISALIGNED, operand, open.location);
        fault->spot.size = (guint32)alignment;
        return fail_device(run, CALL_MISALIGNED_ADDRESS, fault);
    }
    if (offset < 0 || (double)offset + bytes > (double)allocation->bytes) {
        fault = describe_overrun(run, operand, open.location);
        if (bytes <= SMALL_OVERRUN + MOST_TIMES_TOO_LARGE * (double)allocation->bytes)
            open.padded = g_try_malloc0((gsize)bytes);
        if (open.padded == NULL)
            return fail_device(run, CALL_ILLEGAL_ADDRESS, fault);
        report(run, fault);
        /* The wrong layout explains any unwritten elements that it includes. */
        run->reported |= 1u << FINDING_UNINITIALIZED_READ | 1u << FINDING_RACE;
        Span inside = clip_whole(operand, open.location);
        if (inside.width > 0)
            memcpy(in_padded(&open, &inside), span_row(&inside, 0), inside.width);
    }
    note_accesses(run, operand, open.location);
    g_array_append_val(run->open, open);
    return open.padded != NULL ? open.padded : allocation->data + offset;
}

static void finish_writes(OperationRun *run, const OpenOperand *open)
{
    const Operand *operand = &open->operand;
    for (gint64 i = 0, n_runs = operand_count_runs(operand); i < n_runs; i++) {
        Span span = clip(operand, open->location, operand_run(operand, i));
        if (span.width == 0)
            continue;
        if (open->padded != NULL)
            memcpy(span_row(&span, 0), in_padded(open, &span), span.width);
        if (span.allocation->kind != MEMORY_DEVICE)
            garbage_touch_span(run->work->runtime, &span);
        written_set(&span);
    }
}

gboolean operation_is_repeat(const OperationRun *run)
{
    return run->is_repeat;
}

void operation_close_all(OperationRun *run)
{
    for (guint i = 0; i < run->open->len; i++) {
        OpenOperand *open = &g_array_index(run->open, OpenOperand, i);
        if (open->operand.writes && !run->is_repeat &&
            runtime_error(run->work->runtime) == CALL_SUCCESS)
            finish_writes(run, open);
        g_free(open->padded);
    }
    g_array_set_size(run->open, 0);
}

void operation_copy_written(OperationRun *run, const Operand *to, const Operand *from,
                            gboolean reversed)
{
    Runtime *runtime = run->work->runtime;
    Location target = locate(runtime, to->pointer), source = locate(runtime, from->pointer);
    Span whole = clip_whole(from, source);
    gsize at = whole.offset;
    operation_close_all(run);
    if (!written_find_missing(source.allocation, &at, whole.offset + whole.width))
        return;
    gint64 count = to->length * operand_count_runs(to);
    gint64 to_step = to->n_axes > 0 ? to->axes[0].step : 1;
    gint64 from_step = from->n_axes > 0 ? from->axes[0].step : 1;
    for (gint64 i = 0; i < count; i++) {
        Span into = clip(to, target, (ElementRun){(reversed ? count - 1 - i : i) * to_step, 1});
        Span out_of = clip(from, source, (ElementRun){i * from_step, 1});
        if (into.width > 0 && into.width == out_of.width)
            written_copy(&into, &out_of);
    }
}

void operation_check_overlap(OperationRun *run, const Operand *output, const Operand *other,
                             FindingCause cause)
{
    Runtime *runtime = run->work->runtime;
    guint64 address = runtime->settings.checks ? operands_find_overlap(output, other) : 0;
    if (address == 0)
        return;
    Finding *finding = describe(run, cause, output, locate(runtime, GSIZE_TO_POINTER(address)));
    finding->details.names[2] = other->name;
    report(run, finding);
}

static void announce_long_run(const Operation *operation)
{
    const Work *work = &operation->work;
    g_autofree char *note = g_strdup_printf(
        "%s on line %d needs %.0f billion floating-point operations, and one CPU core does some 50 "
        "billion a second. Make its sizes smaller if that takes too long.",
        work->name, work->place.line, operation->flops / 1e9);
    send_note(work->runtime, note);
}

static void run_operation(Work *work)
{
    Runtime *runtime = work->runtime;
    const Operation *operation = (const Operation *)work;
    if (runtime_error(runtime) != CALL_SUCCESS || runtime->settings.experiment.skip_launches)
        return;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(OpenOperand));
    g_autoptr(GHashTable) use_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) uses = uses_new(), old_bytes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) accesses = g_hash_table_new(NULL, NULL);
    g_autoptr(GBytes) key =
        operation->argument_bytes > 0 && operation->flops >= LEAST_REPEATED_FLOPS
            ? g_bytes_new(operation->arguments, operation->argument_bytes)
            : NULL;
    OperationRun run = {work,
                        open,
                        use_of,
                        uses,
                        old_bytes,
                        .accesses = accesses,
                        .is_repeat = key != NULL && operation_repeats_find(runtime, key)};
    if (!run.is_repeat && operation->flops > LONG_FLOPS)
        announce_long_run(operation);
    operation->compute(operation, &run);
    operation_close_all(&run);
    if (key != NULL && !run.is_repeat && !run.updates && runtime_error(runtime) == CALL_SUCCESS)
        operation_repeats_add(runtime, key, accesses);
    hazards_check_and_report(work, uses);
    clock_time_operation((Operation *)work, run.bytes_read + run.bytes_written);
}

void *operation_new(Call *call, Stream *stream, gsize size,
                    void (*compute)(const Operation *operation, OperationRun *run))
{
    Operation *operation = work_new(call, stream, size, run_operation);
    operation->compute = compute;
    return operation;
}

void operation_declare(Operation *operation, const Operand *operand)
{
    Location location = locate(operation->work.runtime, operand->pointer);
    Span span = location.allocation != NULL ? clip_whole(operand, location) : (Span){0};
    if (span.width > 0)
        work_use(&operation->work, span);
}

guint64 operation_queue(Call *call, Operation *operation, const char *summary)
{
    Work *work = &operation->work;
    call_record(call, 0, "%s%s", summary, work->stream->suffix);
    call->kernel = call->function;
    call->facts.action = ACTION_LAUNCH;
    call->facts.author = AUTHOR_OTHER_LIBRARY;
    for (guint i = 0; i < work->spans->len; i++)
        call->facts.uses_managed |=
            g_array_index(work->spans, Span, i).allocation->kind == MEMORY_MANAGED;
    guint64 serial = queue_add(call, work);
    if (serial != 0)
        timers_note_launch(work);
    return serial;
}
