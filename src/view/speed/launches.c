/* The list of a call's, a program's or a group's launches, and the one that is picked. */
#include <string.h>

#include "base/words.h"
#include "view/speed/speed.h"

/* They leave room on the screen for a heading and a hint. */
enum { MOST_ROWS = SCREEN_LINES - 3, WIDEST_LAUNCH = 44 };

/* The launches of one kernel from one line. */
typedef struct {
    guint first, second, third, last, count; /* numbers, from 1 */
    gboolean steps_vary, sizes_vary, streams_vary;
} Row;

static const ListedLaunch *launch_at(const LaunchesEvent *event, guint number)
{
    return &event->launches[number - 1];
}

static void add_to_row(Row *row, const LaunchesEvent *event, guint number)
{
    const ListedLaunch *first = launch_at(event, row->first), *next = launch_at(event, number);
    row->second = row->count++ == 1 ? number : row->second;
    row->third = row->count == 3 ? number : row->third;
    row->steps_vary |= number - row->last != row->second - row->first;
    row->last = number;
    row->sizes_vary |= memcmp(&first->member.grid, &next->member.grid, sizeof(Dim3)) != 0 ||
                       memcmp(&first->member.block, &next->member.block, sizeof(Dim3)) != 0;
    row->streams_vary |= first->stream != next->stream;
}

/* A launch that is picked or has a finding keeps a row of its own. */
static GArray *make_rows(const LaunchesEvent *event, guint first, guint last)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_autoptr(GHashTable) by_site = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean folds = last - first >= MOST_ROWS;
    for (guint number = first; number <= last; number++) {
        const ListedLaunch *launch = launch_at(event, number);
        gboolean is_alone = !folds || number == event->picked || launch->finding != NULL;
        g_autofree char *site = g_strdup_printf("%p %p %d", (void *)launch->member.kernel,
                                                (void *)launch->place.file, launch->place.line);
        gpointer index;
        if (!is_alone && g_hash_table_lookup_extended(by_site, site, NULL, &index)) {
            add_to_row(&g_array_index(rows, Row, GPOINTER_TO_UINT(index)), event, number);
            continue;
        }
        if (!is_alone)
            g_hash_table_insert(by_site, g_steal_pointer(&site), GUINT_TO_POINTER(rows->len));
        Row row = {number, number, number, number, 1};
        g_array_append_val(rows, row);
    }
    return rows;
}

static char *numbers_text(const Row *row)
{
    if (row->count == 1)
        return g_strdup_printf("%u", row->first);
    if (row->count == 2)
        return g_strdup_printf("%u, %u", row->first, row->last);
    if (row->last - row->first + 1 == row->count)
        return g_strdup_printf("%u..%u", row->first, row->last);
    if (row->count == 3)
        return g_strdup_printf("%u, %u, %u", row->first, row->second, row->last);
    if (row->count == 4)
        return g_strdup_printf("%u, %u, %u, %u", row->first, row->second, row->third, row->last);
    return row->steps_vary ? g_strdup_printf("some of %u..%u", row->first, row->last)
                           : g_strdup_printf("%u, %u, ..., %u", row->first, row->second, row->last);
}

static void add_remark(GString *remarks, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_remark(GString *remarks, const char *format, ...)
{
    g_string_append(remarks, remarks->len > 0 ? ", " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(remarks, format, arguments);
    va_end(arguments);
}

static void add_place(GString *remarks, Place place)
{
    if (place.file == NULL || is_typed_in(place))
        return;
    g_autofree char *file = g_path_get_basename(place.file);
    add_remark(remarks, "%s:%d", file, place.line);
}

static char *remarks_text(const LaunchesEvent *event, const Row *row)
{
    const ListedLaunch *launch = launch_at(event, row->first);
    GString *remarks = g_string_new(NULL);
    add_place(remarks, launch->place);
    if (row->count > 1)
        add_remark(remarks, "%u times%s", row->count, row->sizes_vary ? ", sizes vary" : "");
    else if (launch->member.iteration != NULL)
        add_remark(remarks, "%s", launch->member.iteration);
    if (row->streams_vary)
        add_remark(remarks, "several streams");
    else if (launch->stream != 0)
        add_remark(remarks, "stream %u", launch->stream);
    return g_string_free(remarks, FALSE);
}

static void text_row(Terminal *terminal, const LaunchesEvent *event, const Row *row,
                     int numbers_width, int launch_width)
{
    const ListedLaunch *launch = launch_at(event, row->first);
    g_autofree char *numbers = numbers_text(row), *text = member_text(&launch->member);
    g_autofree char *remarks = remarks_text(event, row);
    gboolean is_picked = row->first == event->picked;
    int launch_column = 2 + numbers_width + 2, remarks_column = launch_column + launch_width + 2;
    terminal_print(terminal, STYLE_BOLD, "%s%*s  ", is_picked ? "> " : "  ", numbers_width,
                   numbers);
    terminal_flow(terminal, is_picked ? STYLE_BOLD : STYLE_PLAIN, launch_column + 2, text);
    terminal_print(terminal, STYLE_PLAIN, "  ");
    terminal_move_to(terminal, remarks_column);
    terminal_flow(terminal, STYLE_DIM, remarks_column, remarks);
    if (launch->finding != NULL) {
        terminal_print(terminal, STYLE_PLAIN, "%s", *remarks != '\0' ? "  " : "");
        terminal_flow(terminal, STYLE_BAD, remarks_column, launch->finding);
    }
    terminal_trim(terminal);
    terminal_end_line(terminal);
}

static void text_rows(Terminal *terminal, const LaunchesEvent *event, const GArray *rows)
{
    int numbers_width = 0, launch_width = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        g_autofree char *numbers = numbers_text(row);
        g_autofree char *text = member_text(&launch_at(event, row->first)->member);
        numbers_width = MAX(numbers_width, text_width(numbers));
        if (text_width(text) <= WIDEST_LAUNCH)
            launch_width = MAX(launch_width, text_width(text));
    }
    for (guint i = 0; i < rows->len; i++)
        text_row(terminal, event, &g_array_index(rows, Row, i), numbers_width, launch_width);
}

void text_launches(Terminal *terminal, const LaunchesEvent *event)
{
    g_autofree char *subject =
        event->subject != NULL ? g_path_get_basename(event->subject) : g_strdup("The group");
    g_autofree char *heading =
        g_strdup_printf("%s made %s%u launch%s", subject, event->is_cut ? "more than " : "",
                        event->n_launches, event->n_launches == 1 ? "" : "es");
    terminal_paragraph(terminal, STYLE_BOLD, 2, heading);
    if (event->n_launches == 0)
        return;
    guint first = MAX(event->first, 1), last = event->last != 0 ? event->last : event->n_launches;
    g_autoptr(GArray) rows = make_rows(event, first, last);
    text_rows(terminal, event, rows);
    if (rows->len <= last - first)
        terminal_print(terminal, STYLE_DIM, "`launches %u..%u` lists those one by one.\n", first,
                       first + MOST_ROWS / 2);
}

static void set_launch(json_t *object, const ListedLaunch *launch, guint number)
{
    set_count(object, "number", number);
    set_member(object, &launch->member);
    set_place(object, launch->place);
    set_count(object, "stream", launch->stream);
    set_text(object, "finding", launch->finding);
}

void encode_launches(json_t *object, const LaunchesEvent *event)
{
    set_text(object, "subject", event->subject);
    set_count(object, "count", event->n_launches);
    set_boolean(object, "complete", !event->is_cut);
    if (event->picked != 0)
        set_count(object, "picked", event->picked);
    json_t *launches = add_array(object, "launches");
    guint last = event->last != 0 ? event->last : event->n_launches;
    for (guint number = MAX(event->first, 1); number <= last; number++)
        set_launch(append_object(launches), launch_at(event, number), number);
}

void text_pick(Terminal *terminal, const PickEvent *event)
{
    g_autofree char *launch = member_text(&event->launch->member);
    g_autoptr(GString) heading = g_string_new(NULL);
    g_string_printf(heading, "Launch %u of %u: %s", event->number, event->n_launches, launch);
    add_place(heading, event->launch->place);
    if (event->launch->member.iteration != NULL)
        add_remark(heading, "%s", event->launch->member.iteration);
    terminal_paragraph(terminal, STYLE_BOLD, 2, heading->str);
    int width = 0;
    for (guint i = 0; i < event->n_arguments; i++)
        width = MAX(width, text_width(event->arguments[i].name));
    for (guint i = 0; i < event->n_arguments; i++) {
        const PickedArgument *argument = &event->arguments[i];
        terminal_print(terminal, STYLE_PLAIN, "  %-*s = ", width, argument->name);
        terminal_flow(terminal, STYLE_PLAIN, width + 5, argument->value);
        if (argument->array != NULL) {
            g_autofree char *array = g_strdup_printf("  (%s)", argument->array);
            terminal_flow(terminal, STYLE_DIM, width + 5, array);
        }
        terminal_end_line(terminal);
    }
}

void encode_pick(json_t *object, const PickEvent *event)
{
    set_launch(object, event->launch, event->number);
    set_count(object, "count", event->n_launches);
    json_t *arguments = add_array(object, "arguments");
    for (guint i = 0; i < event->n_arguments; i++) {
        json_t *argument = append_object(arguments);
        set_text(argument, "name", event->arguments[i].name);
        set_text(argument, "value", event->arguments[i].value);
        set_text(argument, "array", event->arguments[i].array);
    }
}
