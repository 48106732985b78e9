/* Counts, times and launches in the words and fields that every report about speed uses. */
#include "view/speed/speed.h"

enum { LABEL_WIDTH = 12 };

void text_labelled(Terminal *terminal, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(terminal, STYLE_BOLD, "%-*s", LABEL_WIDTH, label);
    terminal_paragraph(terminal, STYLE_PLAIN, LABEL_WIDTH, text);
}

char *count_text(guint64 count)
{
    if (count < 100000)
        return g_strdup_printf("%u", (guint)count);
    const char *unit = "kMGTP";
    for (count = (count + 500) / 1000; count >= 10000 && unit[1] != '\0'; unit++)
        count = (count + 500) / 1000;
    return g_strdup_printf("%u%c", (guint)count, *unit);
}

char *seconds_text(double seconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    double value = seconds * 1e6;
    gsize unit = 0;
    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    return g_strdup_printf("%.*f %s", value < 9.995 ? 2 : value < 99.95, value, units[unit]);
}

char *rate_text(double rate, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    gsize prefix = 0;
    for (; rate >= 999.5 && prefix + 1 < G_N_ELEMENTS(prefixes); prefix++)
        rate /= 1000;
    return g_strdup_printf("%.3g %s%s", rate, prefixes[prefix], unit);
}

void set_model(json_t *object, const ModelLabel *model)
{
    set_text(object, "model", model->name);
    set_text(object, "device", model->gpu_name);
    set_real(object, "typical_error", model->typical_error);
    set_boolean(object, "tested", model->is_tested);
}

char *member_text(const GroupMember *member)
{
    g_autofree char *grid = dim3_describe_position(member->grid, member->grid);
    g_autofree char *block = dim3_describe_position(member->block, member->block);
    if (member->shared_bytes > 0)
        return g_strdup_printf("%s<<<%s, %s, %u>>>", member->kernel, grid, block,
                               member->shared_bytes);
    return g_strdup_printf("%s<<<%s, %s>>>", member->kernel, grid, block);
}

enum { MOST_MEMBER_LINES = 8 };

/* Launches that share a line. */
typedef struct {
    guint longest, count;
    double seconds;
    gboolean sizes_differ;
} MemberLine;

static GArray *gather_lines(const GroupMember *members, guint count)
{
    gboolean shares = count > MOST_MEMBER_LINES;
    for (guint i = 0; i < count; i++)
        shares |= members[i].iteration != NULL;
    GArray *lines = g_array_new(FALSE, TRUE, sizeof(MemberLine));
    for (guint i = 0; i < count; i++) {
        guint k = shares ? 0 : i;
        while (k < lines->len &&
               members[g_array_index(lines, MemberLine, k).longest].kernel != members[i].kernel)
            k++;
        if (k == lines->len)
            g_array_append_val(lines, ((MemberLine){.longest = i}));
        MemberLine *line = &g_array_index(lines, MemberLine, k);
        g_autofree char *own = member_text(&members[i]),
                        *other = member_text(&members[line->longest]);
        line->sizes_differ |= !g_str_equal(own, other);
        line->longest = members[i].seconds > members[line->longest].seconds ? i : line->longest;
        line->seconds += members[i].seconds;
        line->count++;
    }
    return lines;
}

void text_member_times(Terminal *terminal, const GroupMember *members, const char *const *labels,
                       guint count)
{
    g_autoptr(GArray) lines = gather_lines(members, count);
    for (guint i = 0; i < MIN(lines->len, MOST_MEMBER_LINES); i++) {
        const MemberLine *line = &g_array_index(lines, MemberLine, i);
        const GroupMember *longest = &members[line->longest];
        g_autofree char *launch =
            line->sizes_differ ? g_strdup(longest->kernel) : member_text(longest);
        g_autofree char *time = seconds_text(line->seconds);
        g_autofree char *times =
            line->count > 1 ? g_strdup_printf(", %u times", line->count) : g_strdup("");
        text_labelled(terminal, "", "%-8s %s%s%s%s", time, launch, times,
                      labels != NULL ? ": " : "", labels != NULL ? labels[line->longest] : "");
        count -= line->count;
    }
    if (count > 0)
        text_labelled(terminal, "", "... and %u more", count);
}

void set_member(json_t *object, const GroupMember *member)
{
    set_text(object, "kernel", member->kernel);
    json_object_set_new(object, "grid", encode_dim3(member->grid));
    json_object_set_new(object, "block", encode_dim3(member->block));
    set_integer(object, "shared_bytes", member->shared_bytes);
}

void set_counters(json_t *object, const guint64 *counts)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        set_count(object, counter_name(counter), counts[counter]);
}
