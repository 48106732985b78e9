/* A device has three engines: the multiprocessors, and one for copies in each direction. Work
 * starts when its stream and its engine are both free. A kernel keeps the multiprocessors for the
 * share of its time in which it fills them, so small kernels of different streams run side by side.
 */
#include "runtime/core/clock.h"

#include "events/event.h"
#include "runtime/core/launch-times.h"

typedef enum { ENGINE_COMPUTE, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT } Engine;

struct Clock {
    GpuModel *model; /* NULL if the program never asks for a time */
    gboolean is_needed, has_said_so;
    double now;
    double free_at[MOST_DEVICES][ENGINE_COUNT];
    LaunchTimes *launch_times;
};

Clock *clock_new(const RuntimeSettings *settings)
{
    Clock *clock = g_new0(Clock, 1);
    if (*settings->model != '\0')
        clock->model = gpu_model_parse(settings->model, settings->model_name, NULL);
    clock->is_needed = clock->model != NULL && settings->experiment.timeline;
    clock->launch_times = launch_times_new();
    return clock;
}

double clock_now(Runtime *runtime)
{
    return runtime->clock->now;
}

void clock_reach(Runtime *runtime, double time)
{
    runtime->clock->now = MAX(runtime->clock->now, time);
}

void clock_note_timed_event(Runtime *runtime)
{
    runtime->clock->is_needed = runtime->clock->model != NULL;
}

void clock_note_reading(Runtime *runtime)
{
    const GpuModel *model = runtime->clock->model;
    if (model == NULL || runtime->settings.experiment.rough_times || runtime->clock->has_said_so)
        return;
    g_autofree char *label =
        model_text(&(ModelLabel){model->name, model->device.name, model->typical_error, TRUE});
    g_autofree char *note =
        g_strdup_printf("The times between events are estimates for an %s (%s). Long host code "
                        "counts as its time on this machine.",
                        model->device.name, label);
    send_message(runtime, &(Message){MESSAGE_LAST_NOTE, .text = note});
    runtime->clock->has_said_so = TRUE;
}

/* `timed` gets its times and its place from the work. */
static void schedule(Work *work, Engine engine, double seconds, double share, TimedWork timed)
{
    Runtime *runtime = work->runtime;
    double *free_at = &runtime->clock->free_at[work->stream->context->number][engine];
    work->start = MAX(work->start, *free_at);
    work->end = work->start + seconds;
    *free_at = work->start + seconds * share;
    if (!runtime->settings.experiment.timeline)
        return;
    timed.start = work->start;
    timed.end = work->end;
    timed.stream = work->stream->number;
    timed.device = work->stream->context->number;
    send_data(runtime, (Message){MESSAGE_TIMED, work->name, work->place}, &timed, sizeof timed);
}

static double in_seconds(const GpuModel *model, double cycles)
{
    return cycles / (model->clock_mhz * 1e6);
}

/* For work that runs as one kernel, at the limits of the GPU. */
static double time_at_limits(const GpuModel *model, double bytes, double arithmetic_seconds)
{
    return in_seconds(model, model->launch_cycles) +
           MAX(bytes / gpu_model_bandwidth(model), arithmetic_seconds);
}

void clock_time_launch(Work *work, const Kernel *kernel, const Launch *launch,
                       const GPtrArray *reached)
{
    const Clock *clock = work->runtime->clock;
    if (!clock->is_needed)
        return;
    LaunchTime time = {.share = 1};
    TimedWork timed = {WORK_KERNEL};
    timed.is_rough = work->runtime->settings.experiment.rough_times ||
                     !launch_times_find(clock->launch_times, kernel, launch, clock->model, &time);
    if (timed.is_rough) {
        double bytes = 0;
        for (guint i = 0; i < reached->len; i++)
            bytes += (double)((const Allocation *)reached->pdata[i])->bytes;
        time = (LaunchTime){time_at_limits(clock->model, bytes, 0), 1};
    }
    timed.bound = time.bound;
    schedule(work, ENGINE_COMPUTE, time.seconds, time.share, timed);
}

static gboolean is_pageable(const Span *span)
{
    return span->allocation == NULL;
}

void clock_time_transfer(Work *work, const Span *to, const Span *from)
{
    const GpuModel *model = work->runtime->clock->model;
    if (!work->runtime->clock->is_needed)
        return;
    gsize bytes = to->width * to->rows;
    gboolean to_host = span_is_on_host(to), from_host = from != NULL && span_is_on_host(from);
    gboolean is_between_devices = from != NULL && !to_host && !from_host &&
                                  to->allocation->context != from->allocation->context;
    TimedWork timed = {from == NULL           ? WORK_MEMSET
                       : to_host && from_host ? WORK_COPY_WITHIN_HOST
                       : to_host              ? WORK_COPY_TO_HOST
                       : from_host            ? WORK_COPY_TO_DEVICE
                       : is_between_devices   ? WORK_COPY_BETWEEN_DEVICES
                                              : WORK_COPY_WITHIN_DEVICE,
                       .bytes = bytes,
                       .is_pageable = is_pageable(to) || (from != NULL && is_pageable(from))};
    if (!to_host && !from_host && !is_between_devices) {
        double seconds = time_at_limits(model, (double)bytes * (from != NULL ? 2 : 1), 0);
        schedule(work, ENGINE_COMPUTE, seconds,
                 1 - in_seconds(model, model->launch_cycles) / seconds, timed);
        return;
    }
    /* The driver moves pageable memory through a pinned buffer, so that is two copies. */
    double cycles = timed.is_pageable
                        ? 2 * model->copy_latency + (double)bytes / model->pageable_copy_bytes
                        : model->copy_latency + (double)bytes / model->pinned_copy_bytes;
    schedule(work, from_host ? ENGINE_TO_DEVICE : ENGINE_TO_HOST, in_seconds(model, cycles), 1,
             timed);
}

static double peak_flops(const GpuModel *model, ArithmeticUnits units)
{
    /* Tensor cores multiply TF32 at half their rate for halves, and doubles at twice that of the
     * FP64 units. */
    static const struct {
        Precision precision;
        double factor;
    } rates[] = {[UNITS_FP32] = {PRECISION_FP32, 1},
                 [UNITS_FP64] = {PRECISION_FP64, 1},
                 [UNITS_TENSOR_FP64] = {PRECISION_FP64, 2},
                 [UNITS_TENSOR_TF32] = {PRECISION_TENSOR, 0.5},
                 [UNITS_TENSOR_FP16] = {PRECISION_TENSOR, 1}};
    return gpu_model_peak_flops(model, rates[units].precision) * rates[units].factor;
}

void clock_time_operation(Operation *operation, double bytes)
{
    const Clock *clock = operation->work.runtime->clock;
    if (!clock->is_needed)
        return;
    double arithmetic = operation->flops / peak_flops(clock->model, operation->units);
    schedule(&operation->work, ENGINE_COMPUTE, time_at_limits(clock->model, bytes, arithmetic), 1,
             (TimedWork){WORK_LIBRARY, .is_rough = TRUE});
}
