/* A launch's time on a GPU, and the rates that follow from it. */
#include "view/speed/speed.h"

/* Under this, starting and ending the kernel is much of its time. */
static const double short_seconds = 20e-6;

static double bytes_per_second(const TimeEvent *event)
{
    return (event->workload->bytes_read + event->workload->bytes_written) / event->timing.median;
}

static int decimals(double rate)
{
    return rate >= 100 ? 0 : rate >= 1 ? 1 : 3;
}

static void text_rates(Terminal *terminal, const TimeEvent *event)
{
    const Workload *workload = event->workload;
    const char *about = workload->sampled ? "about " : "";
    g_autofree char *read = g_format_size((guint64)workload->bytes_read);
    g_autofree char *written = g_format_size((guint64)workload->bytes_written);
    g_autofree char *flops = count_text((guint64)workload->flops);
    double memory = bytes_per_second(event) / 1e9;
    double arithmetic = workload->flops / event->timing.median / 1e9;
    text_labelled(terminal, "memory", "%.*f GB/s, for %s%s read and %s written", decimals(memory),
                  memory, about, read, written);
    text_labelled(terminal, "a copy", "%.0f GB/s on this GPU, so the launch reaches %.0f%% of that",
                  event->timing.copy_rate / 1e9,
                  100 * bytes_per_second(event) / event->timing.copy_rate);
    if (workload->flops > 0)
        text_labelled(terminal, "arithmetic", "%.*f GFLOP/s, for %s%s flops", decimals(arithmetic),
                      arithmetic, about, flops);
}

static void text_members(Terminal *terminal, const TimeEvent *event)
{
    g_autofree char *first = member_text(event->members);
    g_autofree char *title =
        event->n_members > 1
            ? g_strdup_printf("%u launches on %s", event->n_members, event->gpu_name)
            : g_strdup_printf("%s on %s", first, event->gpu_name);
    terminal_paragraph(terminal, STYLE_BOLD, 2, title);
    if (event->n_members > 1)
        text_member_times(terminal, event->members, NULL, event->n_members);
}

void text_time(Terminal *terminal, const TimeEvent *event)
{
    const Timing *timing = &event->timing;
    g_autofree char *median = seconds_text(timing->median);
    g_autofree char *lower = seconds_text(timing->lower_quartile);
    g_autofree char *upper = seconds_text(timing->upper_quartile);
    g_autofree char *fastest = seconds_text(timing->fastest);
    g_autofree char *slowest = seconds_text(timing->slowest);
    if (event->function != NULL)
        terminal_print(terminal, STYLE_BOLD, "%s on %s\n", event->function, event->gpu_name);
    else
        text_members(terminal, event);
    text_labelled(terminal, "median", "%s, of %u runs after %u to warm up", median, timing->runs,
                  timing->warm_ups);
    text_labelled(terminal, "spread", "half in %s to %s, all in %s to %s", lower, upper, fastest,
                  slowest);
    if (event->workload != NULL) {
        text_rates(terminal, event);
    } else if (event->function != NULL) {
        text_labelled(terminal, "includes", "%s", "its allocations, copies and host code");
    } else {
        text_labelled(terminal, "a copy", "%.0f GB/s on this GPU", timing->copy_rate / 1e9);
        text_labelled(terminal, "no rates", "the simulator could not count the launch's work: %s",
                      event->note);
    }
    if (timing->median < short_seconds * event->n_members)
        terminal_paragraph(
            terminal, STYLE_DIM, 0,
            "Every launch has a few microseconds of overhead, so this time says little "
            "about the kernel. Give it millions of elements.");
}

void set_timing(json_t *object, const Timing *timing)
{
    set_real(object, "seconds", timing->median);
    set_real(object, "fastest", timing->fastest);
    set_real(object, "lower_quartile", timing->lower_quartile);
    set_real(object, "upper_quartile", timing->upper_quartile);
    set_real(object, "slowest", timing->slowest);
    set_integer(object, "runs", timing->runs);
    set_integer(object, "warm_ups", timing->warm_ups);
    set_real(object, "copy_gb_per_second", timing->copy_rate / 1e9);
}

void encode_time(json_t *object, const TimeEvent *event)
{
    set_text(object, "function", event->function);
    if (event->function == NULL)
        set_member(object, &event->members[event->n_members - 1]);
    json_t *group = event->n_members > 1 ? add_array(object, "launches") : NULL;
    for (guint i = 0; group != NULL && i < event->n_members; i++) {
        json_t *member = append_object(group);
        set_member(member, &event->members[i]);
        set_real(member, "seconds", event->members[i].seconds);
    }
    set_text(object, "device", event->gpu_name);
    set_timing(object, &event->timing);
    set_text(object, "note", event->note);
    const Workload *workload = event->workload;
    if (workload == NULL)
        return;
    set_count(object, "bytes_read", (guint64)workload->bytes_read);
    set_count(object, "bytes_written", (guint64)workload->bytes_written);
    set_count(object, "flops", (guint64)workload->flops);
    set_boolean(object, "sampled", workload->sampled);
    set_real(object, "gb_per_second", bytes_per_second(event) / 1e9);
    set_real(object, "gflops", workload->flops / event->timing.median / 1e9);
}
