#include "events/event.h"

char *model_text(const ModelLabel *model)
{
    return g_strdup_printf("model %s; typical error %.0f%%%s", model->name,
                           100 * model->typical_error, model->is_tested ? "" : " on other GPUs");
}

LineCost *line_cost_find(const GArray *lines, Place place)
{
    for (guint i = 0; i < lines->len; i++)
        if (same_line(g_array_index(lines, LineCost, i).place, place))
            return &g_array_index(lines, LineCost, i);
    return NULL;
}

double estimate_round(double time)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", time), NULL);
}

double estimate_seconds(const EstimateEvent *event)
{
    double seconds = 0;
    for (guint i = 0; i < event->n_launches; i++)
        seconds += event->launches[i].member.seconds;
    return seconds;
}

const Estimate *estimate_longest(const EstimateEvent *event)
{
    const Estimate *longest = event->launches;
    for (guint i = 1; i < event->n_launches; i++)
        if (event->launches[i].member.seconds > longest->member.seconds)
            longest = &event->launches[i];
    return longest;
}
