/* A launch: its size, what it printed, its arrays, its verdict and its findings. */
#include <string.h>

#include "base/words.h"
#include "view/launch/side-by-side.h"
#include "view/render.h"
#include "view/speed/speed.h"

/* The tables leave room on a screen of 24 lines for the statement, the heading, a verdict of
 * three lines and the next prompt. */
enum {
    TABLE_LINES = 17,
    TABLE_LINES_BESIDE_MORE = 8,
    MOST_TABLES = 3,
    MOST_HEADINGS = 6,
    FULL_FINDINGS = 2,
    MOST_FINDINGS = 5
};
enum { MOST_OUTPUT_LINES = 2000, MISMATCHES_IN_JSON = 10 };

static void append_size(GString *text, Dim3 size, const char *noun)
{
    g_autofree char *sides = dim3_describe_position(size, size);
    g_string_append_printf(text, "%s %s%s", sides, noun, dim3_volume(size) == 1 ? "" : "s");
}

static void append_threads(GString *text, const GroupMember *member)
{
    append_size(text, member->grid, "block");
    g_string_append(text, " x ");
    append_size(text, member->block, "thread");
    double threads = (double)dim3_volume(member->grid) * (double)dim3_volume(member->block);
    g_string_append_printf(text, " = %.0f thread%s", threads, plural(threads));
    if (member->shared_bytes > 0)
        g_string_append_printf(text, ", %u shared bytes", member->shared_bytes);
}

static void end_heading(Terminal *terminal, const LaunchEvent *event, GString *text, double seconds)
{
    if (event->schedule != 0)
        g_string_append_printf(text, ", in schedule %" G_GUINT64_FORMAT, event->schedule);
    /* The simulator's time says nothing about a GPU's. */
    if (event->result->on_gpu && !event->result->cut_short && event->function == NULL)
        g_string_append_printf(text, ", %.3f ms on the GPU", seconds * 1e3);
    terminal_paragraph(terminal, STYLE_BOLD, 2, text->str);
}

static void text_member(Terminal *terminal, const LaunchEvent *event, const GroupMember *member)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (event->members->len > 1 || event->function != NULL)
        g_string_printf(text, "%s: ", member->kernel);
    append_threads(text, member);
    end_heading(terminal, event, text, member->seconds);
}

/* A loop, or a long group, gets one heading for all its launches. */
static gboolean has_one_heading(const GArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (i == MOST_HEADINGS || g_array_index(members, GroupMember, i).iteration != NULL)
            return TRUE;
    return FALSE;
}

/* "55 launches of step", or "12 launches: 8 of scan, 4 of add". */
static void append_kernels(GString *text, const GArray *members)
{
    const char *kernels[MOST_HEADINGS];
    guint counts[MOST_HEADINGS + 1] = {0}, n_kernels = 0;
    for (guint i = 0; i < members->len; i++) {
        const char *kernel = g_array_index(members, GroupMember, i).kernel;
        guint k = 0;
        while (k < n_kernels && kernels[k] != kernel)
            k++;
        if (k == n_kernels && k < MOST_HEADINGS)
            kernels[n_kernels++] = kernel;
        counts[k]++;
    }
    g_string_append_printf(text, "%u launch%s", members->len, members->len == 1 ? "" : "es");
    if (n_kernels == 1)
        g_string_append_printf(text, " of %s", kernels[0]);
    for (guint k = 0; n_kernels > 1 && k < n_kernels; k++)
        g_string_append_printf(text, "%s %u of %s", k == 0 ? ":" : ",", counts[k], kernels[k]);
    if (counts[MOST_HEADINGS] > 0)
        g_string_append_printf(text, ", and %u of others", counts[MOST_HEADINGS]);
}

static void text_headings(Terminal *terminal, const LaunchEvent *event)
{
    const GroupMember *members = (const GroupMember *)event->members->data;
    if (event->members->len == 0)
        terminal_print(terminal, STYLE_BOLD, "%s %s\n", event->function,
                       event->result->on_gpu ? "ran on the GPU" : "launched no kernel");
    if (!has_one_heading(event->members)) {
        for (guint i = 0; i < event->members->len; i++)
            text_member(terminal, event, &members[i]);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    append_kernels(text, event->members);
    gboolean same_size = TRUE;
    for (guint i = 1; i < event->members->len; i++)
        same_size &= memcmp(&members[i].grid, &members->grid, sizeof(Dim3)) == 0 &&
                     memcmp(&members[i].block, &members->block, sizeof(Dim3)) == 0 &&
                     members[i].shared_bytes == members->shared_bytes;
    if (same_size) {
        g_string_append(text, event->members->len > 1 ? ", each of " : ", with ");
        append_threads(text, members);
    }
    end_heading(terminal, event, text, event->result->seconds);
}

static int count_printed(const GString *output)
{
    return (int)count_lines(output) + (output->len > 0 && output->str[output->len - 1] != '\n');
}

static void text_printed(Terminal *terminal, const GString *output)
{
    gsize shown = 0;
    for (int lines = 0; shown < output->len && lines < MOST_OUTPUT_LINES; shown++)
        lines += output->str[shown] == '\n';
    terminal_write(terminal, STYLE_PLAIN, output->str, shown);
    terminal_end_line(terminal);
    if (shown < output->len)
        terminal_print(terminal, STYLE_DIM, "... and %d more lines\n",
                       count_printed(output) - MOST_OUTPUT_LINES);
}

static gboolean has_mismatch(const LaunchEvent *event)
{
    return event->comparison != NULL && !event->comparison->passed;
}

static gboolean has_findings_or_profile(const LaunchResult *result)
{
    return result->findings->len > 0 || result->profile != NULL;
}

/* The lines of the screen that are left for all the tables. */
static int room_for_tables(const LaunchEvent *event)
{
    const LaunchResult *result = event->result;
    if (has_findings_or_profile(result))
        return TABLE_LINES_BESIDE_MORE;
    int taken = (has_one_heading(event->members) ? 1 : (int)event->members->len - 1) +
                count_printed(result->output);
    taken += event->host_output->len > 0 ? 1 + count_printed(event->host_output) : 0;
    taken += result->note != NULL ? 2 : 0;
    return MAX(TABLE_LINES - taken, TABLE_LINES_BESIDE_MORE);
}

typedef struct {
    const Output *outputs[MOST_TABLES];
    int count;
    int lines; /* for each */
} TableChoice;

/* After a mismatch, only the arrays that have one. */
static TableChoice choose_tables(const LaunchEvent *event)
{
    TableChoice choice = {0};
    int room = room_for_tables(event), most = MIN(MOST_TABLES, room / 5);
    for (guint i = 0; i < event->outputs->len && choice.count < most; i++) {
        const Output *output = event->outputs->pdata[i];
        if (!has_mismatch(event) || output->mismatches > 0)
            choice.outputs[choice.count++] = output;
    }
    choice.lines = room / MAX(choice.count, 1) - 1;
    return choice;
}

static void text_tables(Terminal *terminal, const LaunchEvent *event)
{
    TableChoice choice = choose_tables(event);
    for (int i = 0; i < choice.count; i++) {
        const Output *output = choice.outputs[i];
        terminal_print(terminal, STYLE_PLAIN, "\n");
        if (output->device->rank > 1)
            text_matrix(terminal, output, choice.lines);
        else
            text_elements(terminal, output, event->inputs, event->outputs->len > 1, choice.lines);
    }
}

/* Of all the outputs, the largest error relative to what is allowed; 0 if there is none. */
static LargestError largest_error(const LaunchEvent *event, const Array **array)
{
    LargestError largest = {0};
    for (guint i = 0; i < event->outputs->len; i++) {
        const Output *output = event->outputs->pdata[i];
        LargestError own = find_largest_error(output->device, output->host, output->tolerance);
        if (own.error > 0 &&
            (largest.error == 0 || own.error / own.allowed > largest.error / largest.allowed)) {
            largest = own;
            *array = output->device;
        }
    }
    return largest;
}

/* Beside a mismatch, an error that is allowed would only mislead. */
static void text_largest_error(Terminal *terminal, const LaunchEvent *event)
{
    const Array *array = NULL;
    LargestError largest = largest_error(event, &array);
    if (largest.error == 0 || (has_mismatch(event) && largest.error <= largest.allowed))
        return;
    g_autofree char *element = array_describe_element(array, largest.index);
    g_autofree char *text =
        g_strdup_printf("The largest difference is %.3g, in %s. The tolerance there is %.3g.",
                        largest.error, element, largest.allowed);
    terminal_paragraph(terminal, STYLE_DIM, 0, text);
}

static void text_mismatch(Terminal *terminal, const LaunchEvent *event)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, " %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT,
                    event->comparison->mismatches, event->comparison->elements);
    const char *explanation = NULL;
    for (guint i = 0; i < event->outputs->len; i++) {
        const Output *output = event->outputs->pdata[i];
        if (output->mismatches > 0 && event->outputs->len > 1)
            g_string_append_printf(text, ", %zu in %s", output->mismatches, output->device->name);
        if (explanation == NULL)
            explanation = output->explanation;
    }
    if (explanation != NULL)
        g_string_append_printf(text, ". %s", explanation);
    terminal_print(terminal, STYLE_BAD, "MISMATCH:");
    terminal_paragraph(terminal, STYLE_PLAIN, 0, text->str);
}

static void text_comparison(Terminal *terminal, const LaunchEvent *event)
{
    guint64 elements = event->comparison->elements;
    if (has_mismatch(event)) {
        text_mismatch(terminal, event);
    } else if (event->result->findings->len > 0) {
        terminal_paragraph(
            terminal, STYLE_PLAIN, 0,
            "The values agree with the host's this time, but the kernel is still wrong.");
    } else {
        terminal_print(terminal, STYLE_GOOD, "match:");
        if (elements == 0)
            terminal_print(terminal, STYLE_PLAIN,
                           " neither the kernel nor the reference changed any array\n");
        else
            terminal_print(terminal, STYLE_PLAIN,
                           " %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT "\n", elements, elements);
    }
    if (event->result->findings->len == 0)
        text_largest_error(terminal, event);
}

/* The root cause must not scroll off the screen, so the later ones get only their headlines. */
static void text_findings(Terminal *terminal, const GPtrArray *findings)
{
    for (guint i = 0; i < MIN(findings->len, MOST_FINDINGS); i++) {
        if (i <= FULL_FINDINGS)
            terminal_print(terminal, STYLE_PLAIN, "\n");
        (i < FULL_FINDINGS ? text_finding : text_headline)(terminal, findings->pdata[i]);
    }
    if (findings->len > MOST_FINDINGS)
        terminal_print(terminal, STYLE_DIM, "... and %u more; fix these first\n",
                       findings->len - MOST_FINDINGS);
}

static gboolean is_changed_variable(const Change *change)
{
    const Array *array = change->array;
    return array->symbol != NULL && memcmp(array->data, change->before->data, array->bytes) != 0;
}

/* Names the __device__ variables that changed, and gives whether there are any. */
static gboolean text_variables(Terminal *terminal, const LaunchResult *result)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        if (is_changed_variable(change))
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", change->array->name);
    }
    if (names->len == 0)
        return FALSE;
    g_string_prepend(names, "Changed on the device, for `show` to print: ");
    terminal_paragraph(terminal, STYLE_DIM, 0, names->str);
    return TRUE;
}

static void text_values(Terminal *terminal, const LaunchEvent *event)
{
    const LaunchResult *result = event->result;
    gboolean more = has_findings_or_profile(result);
    /* Findings and counters come first; a wrong or racing value is still worth a few lines. */
    if (result->findings->len < FULL_FINDINGS &&
        (!more || has_mismatch(event) || (event->comparison == NULL && result->profile == NULL)))
        text_tables(terminal, event);
    if (event->comparison != NULL)
        text_comparison(terminal, event);
    if (!more && !text_variables(terminal, result) && event->comparison == NULL &&
        event->outputs->len == 0 && result->output->len == 0)
        terminal_paragraph(terminal, STYLE_DIM, 0, "No array changed.");
}

void text_launch(Terminal *terminal, const LaunchEvent *event)
{
    const LaunchResult *result = event->result;
    text_headings(terminal, event);
    text_printed(terminal, result->output);
    if (event->host_output->len > 0) {
        terminal_paragraph(terminal, STYLE_DIM, 0, "The reference printed:");
        text_printed(terminal, event->host_output);
    }
    if (!result->cut_short)
        text_values(terminal, event);
    if (result->profile != NULL)
        text_profile(terminal, result->profile, event->review);
    text_findings(terminal, result->findings);
    if (result->note != NULL)
        terminal_paragraph(terminal, STYLE_DIM, 0, result->note);
}

static void encode_member(json_t *object, const GroupMember *member, double seconds)
{
    set_member(object, member);
    set_text(object, "iteration", member->iteration);
    json_object_set_new(object, "seconds", encode_real(seconds));
}

static void encode_output(json_t *object, const Output *output)
{
    set_text(object, "name", output->device->name);
    set_count(object, "elements", output->device->count);
    set_count(object, "mismatches", output->mismatches);
    set_text(object, "diagnosis", diagnosis_name(output->diagnosis));
    set_text(object, "message", output->explanation);
    if (element_is_floating(output->device->type)) {
        LargestError largest = find_largest_error(output->device, output->host, output->tolerance);
        if (largest.error == 0)
            largest.allowed = allowed_error(output->host, 0, output->tolerance);
        json_object_set_new(object, "largest_error", encode_real(largest.error));
        json_object_set_new(object, "allowed_error", encode_real(largest.allowed));
        set_count(object, "largest_error_index", largest.index);
    }
    json_t *first = add_array(object, "first");
    for (gsize shown = 0, index = 0; shown < MIN(output->mismatches, MISMATCHES_IN_JSON);
         shown++, index++) {
        index = next_mismatch(output->device, output->host, index, output->tolerance);
        json_t *mismatch = append_object(first);
        set_count(mismatch, "index", index);
        json_object_set_new(mismatch, "device", encode_element(output->device, index));
        json_object_set_new(mismatch, "host", encode_element(output->host, index));
    }
}

static void encode_comparison(json_t *object, const LaunchEvent *event)
{
    set_boolean(object, "passed", event->comparison->passed);
    set_count(object, "elements", event->comparison->elements);
    set_count(object, "mismatches", event->comparison->mismatches);
    json_t *arrays = add_array(object, "arrays");
    for (guint i = 0; i < event->outputs->len; i++)
        encode_output(append_object(arrays), event->outputs->pdata[i]);
}

/* Every output gets a table, also those for which the screen has no room. */
static void set_tables(json_t *object, const LaunchEvent *event)
{
    int lines = choose_tables(event).lines;
    json_t *tables = add_array(object, "tables");
    for (guint i = 0; i < event->outputs->len; i++) {
        const Output *output = event->outputs->pdata[i];
        json_t *table = append_object(tables);
        set_array(table, output->device);
        set_boolean(table, "writers_known", output->writers != NULL || output->untouched);
        if (output->device->rank > 1)
            encode_matrix(table, output, lines);
        else
            encode_elements(table, output, event->inputs, lines);
    }
}

static void set_changed_variables(json_t *object, const LaunchResult *result)
{
    json_t *variables = add_array(object, "changed_variables");
    for (guint i = 0; result->changes != NULL && i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        if (is_changed_variable(change))
            set_text(append_object(variables), "name", change->array->name);
    }
}

void encode_launch(json_t *object, const LaunchEvent *event)
{
    const LaunchResult *result = event->result;
    const GroupMember *members = &g_array_index(event->members, GroupMember, 0);
    if (event->members->len > 0)
        encode_member(object, &members[event->members->len - 1], result->seconds);
    set_text(object, "function", event->function);
    json_t *group =
        event->members->len > 1 || event->function != NULL ? add_array(object, "launches") : NULL;
    for (guint i = 0; group != NULL && i < event->members->len; i++)
        encode_member(append_object(group), &members[i], members[i].seconds);
    set_text(object, "backend", result->on_gpu ? "gpu" : "sim");
    set_boolean(object, "checked", result->checked);
    set_boolean(object, "finished", !result->cut_short);
    set_text(object, "note", result->note);
    set_bytes(object, "output", result->output->str, result->output->len);
    if (event->host_output->len > 0)
        set_bytes(object, "host_output", event->host_output->str, event->host_output->len);
    set_findings(object, result->findings);
    if (event->schedule != 0)
        set_count(object, "schedule", event->schedule);
    if (!result->cut_short) {
        set_tables(object, event);
        set_changed_variables(object, result);
    }
    if (event->comparison != NULL)
        encode_comparison(add_object(object, "comparison"), event);
    if (result->profile != NULL)
        set_profile(object, result->profile, event->review);
}
