/* `why`: a tree of causes. Text shows as much of it as fits a screen: first the path to whatever
 * looks wrong, then the levels nearest the top. */
#include <math.h>
#include <string.h>

#include "view/debugging/threads.h"
#include "view/draw/table.h"

enum { INDENT = 2, DEEPEST_INDENT = 24, FEW_INPUTS = 4, MOST_TRIED = 64, MOST_VARIABLES = 8 };

typedef struct {
    Terminal *terminal;
    const WhyEvent *event;
    GHashTable *shown; /* Cause; NULL for all */
    GArray *quoted;    /* Place: the source lines that have been printed */
    gboolean is_partial;
} Printer;

static gboolean looks_wrong(const Cause *cause)
{
    return cause->kind == CAUSE_UNSET || cause->kind == CAUSE_OUTSIDE ||
           cause->kind == CAUSE_ABSENT_LANE || cause->is_racing || cause->rival != NULL;
}

static void put(Printer *printer, int indent, Style style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
static void put(Printer *printer, int indent, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_move_to(printer->terminal, indent);
    terminal_flow(printer->terminal, style, indent + 2 * INDENT, text);
}

/* FALSE if the line has been printed before. */
static gboolean quote(Printer *printer, int indent, Place place)
{
    for (guint i = 0; i < printer->quoted->len; i++) {
        const Place *known = &g_array_index(printer->quoted, Place, i);
        if (known->file == place.file && known->line == place.line)
            return FALSE;
    }
    g_array_append_val(printer->quoted, place);
    g_autofree char *line = bare_line(printer->terminal, place);
    terminal_end_line(printer->terminal);
    terminal_move_to(printer->terminal, indent);
    terminal_print(printer->terminal, STYLE_DIM, "%d | ", place.line);
    terminal_clip(printer->terminal, STYLE_CODE, line);
    terminal_end_line(printer->terminal);
    return TRUE;
}

/* "written by thread 3 at line 5" */
static char *element_write_text(const WhyEvent *event, const ElementWrite *write,
                                const ThreadId *beside)
{
    g_autofree char *who = thread_text(event->members, write->who, beside);
    g_autofree char *value = scalar_format(write->value, USUAL_DIGITS);
    if (write->atomic != NULL)
        return g_strdup_printf("%s of %s by %s at line %d", write->atomic, value, who,
                               write->place.line);
    return g_strdup_printf("written by %s at line %d", who, write->place.line);
}

static void put_writer(Printer *printer, int indent, const Cause *cause, const ThreadId *reader)
{
    const WhyEvent *event = printer->event;
    if (cause->write.place.file == NULL) {
        g_autofree char *block = block_text(event->members, cause->write.who);
        put(printer, indent, STYLE_PLAIN, ", written by %s", block);
    } else {
        g_autofree char *write = element_write_text(event, &cause->write, reader);
        put(printer, indent, STYLE_PLAIN, cause->write.atomic != NULL ? ", after %s" : ", %s",
            write);
    }
    if (cause->n_updates > 1)
        put(printer, indent, STYLE_PLAIN, ", the last of %" G_GUINT64_FORMAT " atomics",
            cause->n_updates);
    if (cause->barrier.file != NULL)
        put(printer, indent, STYLE_DIM, " (barrier at line %d)", cause->barrier.line);
    if (cause->is_racing)
        put(printer, indent, STYLE_BAD, ", with no barrier before this read");
}

static void put_origin(Printer *printer, int indent, const Cause *cause, const ThreadId *reader)
{
    g_autofree char *giver = thread_text(printer->event->members, cause->write.who, reader);
    if (cause->kind == CAUSE_WRITE)
        put_writer(printer, indent, cause, reader);
    else if (cause->kind == CAUSE_SHUFFLE)
        put(printer, indent, STYLE_PLAIN, ", shuffled from %s at line %d", giver,
            cause->write.place.line);
    else if (cause->kind == CAUSE_INPUT)
        put(printer, indent, STYLE_DIM, ", its value before the launch");
    else if (cause->kind == CAUSE_OUTSIDE)
        put(printer, indent, STYLE_BAD, " is out of bounds: %s", cause->extent);
    else
        put(printer, indent, STYLE_BAD, "%s",
            cause->kind == CAUSE_UNSET ? " is unset: nothing had written it"
                                       : " did not take part in the shuffle");
    if (cause->rival != NULL) {
        g_autofree char *rival = thread_text(printer->event->members, cause->rival->who, reader);
        put(printer, indent, STYLE_BAD, "; %s writes it later, at line %d, with no barrier between",
            rival, cause->rival->place.line);
    }
}

static void put_value(Printer *printer, int indent, const NamedValue *reading)
{
    g_autofree char *value = reading_text(reading);
    put(printer, indent, STYLE_BOLD, reading->kind == READING_NUMBER ? "%s = %s" : "%s",
        reading->name, value);
}

static void put_variables(Printer *printer, int indent, const Cause *cause)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* The latest are the nearest to the value. */
    guint first =
        printer->shown != NULL ? cause->n_variables - MIN(cause->n_variables, MOST_VARIABLES) : 0;
    printer->is_partial |= first > 0;
    for (guint i = first; i < cause->n_variables; i++) {
        g_autofree char *value = reading_text(&cause->variables[i]);
        g_string_append_printf(text, "%s %s = %s",
                               i > first   ? ","
                               : first > 0 ? "with ...,"
                                           : "with",
                               cause->variables[i].name, value);
        if (cause == printer->event->cause)
            g_string_append_printf(text, " (line %d)", cause->variables[i].place.line);
    }
    if (text->len > 0)
        put(printer, indent, STYLE_DIM, "%s", text->str);
    terminal_end_line(printer->terminal);
}

static void put_fold(Printer *printer, int indent, guint64 *count)
{
    if (*count > 0)
        put(printer, indent, STYLE_DIM, "... %" G_GUINT64_FORMAT " more", *count);
    terminal_end_line(printer->terminal);
    printer->is_partial |= *count > 0;
    *count = 0;
}

static gboolean is_shown(const Printer *printer, const Cause *cause)
{
    return printer->shown == NULL || g_hash_table_contains(printer->shown, cause);
}

static void put_loops(Printer *printer, int indent, const Cause *cause)
{
    for (guint i = 0; i < cause->n_loops; i++) {
        const LoopReads *loop = &cause->loops[i];
        g_autofree char *least = scalar_format(loop->least, USUAL_DIGITS);
        g_autofree char *most = scalar_format(loop->most, USUAL_DIGITS);
        put(printer, indent, STYLE_DIM, "from %s%" G_GUINT64_FORMAT " reads of %s at line %d",
            cause->has_gaps ? "about " : "", loop->count, loop->array, loop->place.line);
        if (loop->has_range)
            put(printer, indent, STYLE_DIM,
                g_str_equal(least, most) ? ", all %s" : ", between %s and %s", least, most);
        terminal_end_line(printer->terminal);
    }
    if (cause->has_gaps)
        put(printer, indent, STYLE_DIM,
            "only the first and last iterations of its long loop were followed");
    terminal_end_line(printer->terminal);
}

static void put_inputs(Printer *printer, int indent, const Cause *cause)
{
    guint64 hidden = 0;
    gboolean any = FALSE;
    for (guint i = 0; i < cause->n_inputs; i++)
        any |= is_shown(printer, cause->inputs[i]);
    printer->is_partial |= !any && cause->n_inputs > 0;
    if (any)
        put_loops(printer, indent, cause);
    if (any && cause->by_branch)
        put(printer, indent, STYLE_DIM, "the branches before this write had read");
    terminal_end_line(printer->terminal);
    for (guint i = 0; any && i < cause->n_inputs; i++) {
        const Cause *input = cause->inputs[i];
        hidden += (i == cause->n_inputs / 2 ? cause->n_left_out : 0) + !is_shown(printer, input);
        if (!is_shown(printer, input))
            continue;
        put_fold(printer, indent, &hidden);
        quote(printer, indent, input->reading.place);
        terminal_move_to(printer->terminal, indent);
        terminal_print(printer->terminal, STYLE_DIM, "<- ");
        put_value(printer, indent, &input->reading);
        put_origin(printer, indent, input, &cause->write.who);
        terminal_end_line(printer->terminal);
        int deeper = MIN(indent + INDENT + 1, DEEPEST_INDENT);
        if (input->write.place.file != NULL && quote(printer, deeper, input->write.place))
            put_variables(printer, deeper, input);
        put_inputs(printer, deeper, input);
    }
    put_fold(printer, indent, &hidden);
}

static void put_non_finite(Printer *printer, const Cause *origin, gboolean is_first)
{
    gboolean is_nan = isnan(scalar_to_double(origin->reading.value));
    const char *subject = !is_first ? "That infinity" : is_nan ? "The NaN" : "The infinity";
    const char *name = origin->reading.name;
    g_autofree char *who = thread_text(printer->event->members, origin->write.who, NULL);
    g_autofree char *value = reading_text(&origin->reading);
    int line = origin->write.place.line;
    if (origin->kind == CAUSE_ARGUMENT) {
        put(printer, 0, STYLE_BAD, "%s was in the input: it is an argument of the launch\n",
            subject);
        return;
    }
    if (origin->kind == CAUSE_INPUT)
        put(printer, 0, STYLE_BAD, "%s was in the input: %s was %s before the launch", subject,
            name, value);
    else if (origin->kind == CAUSE_UNSET)
        put(printer, 0, STYLE_BAD, "%s comes from %s, which nothing had written", subject, name);
    else if (origin->kind == CAUSE_CONSTANT)
        put(printer, 0, STYLE_BAD, "%s is a constant in the code", subject);
    else if (name != NULL)
        put(printer, 0, STYLE_BAD, "%s was first made by %s", subject, name);
    else
        put(printer, 0, STYLE_BAD, "%s was first made by a library function", subject);
    put(printer, 0, STYLE_PLAIN,
        origin->kind == CAUSE_OPERATION ? ", in %s at line %d" : ", and %s used it at line %d", who,
        line);
    terminal_end_line(printer->terminal);
    quote(printer, INDENT, origin->write.place);
    put_variables(printer, INDENT, origin);
    put_inputs(printer, INDENT, origin);
}

static void put_earlier(Printer *printer)
{
    const WhyEvent *event = printer->event;
    if (event->n_earlier == 0)
        return;
    const ElementWrite *write = &event->earlier[event->n_earlier - 1];
    /* Among atomics, a plain store is the one to look at. */
    for (guint i = 0; i < event->n_earlier; i++)
        if (event->earlier[i].atomic == NULL)
            write = &event->earlier[i];
    g_autofree char *value = scalar_format(write->value, USUAL_DIGITS);
    g_autofree char *text = element_write_text(event, write, NULL);
    put(printer, 0, STYLE_PLAIN, "It was written %" G_GUINT64_FORMAT " times",
        event->n_stores + event->n_atomics);
    if (event->n_stores > 0 && event->n_atomics > 0)
        put(printer, 0, STYLE_PLAIN, ", %" G_GUINT64_FORMAT " of them by a plain store",
            event->n_stores);
    if (write->atomic != NULL)
        put(printer, 0, STYLE_PLAIN, ". The write before it: %s.", text);
    else
        put(printer, 0, STYLE_PLAIN, ". The value before that was %s, %s.", value, text);
    terminal_end_line(printer->terminal);
}

static void put_unwritten(Printer *printer)
{
    const WhyEvent *event = printer->event;
    const NamedValue *reading = &event->cause->reading;
    g_autofree char *value = reading_text(reading);
    put(printer, 0, STYLE_BOLD, "No thread wrote %s.", reading->name);
    put(printer, 0, STYLE_PLAIN, " It is %s, as before the launch.", value);
    terminal_end_line(printer->terminal);
    if (event->nearest == NULL)
        return;
    ThreadId who = event->nearest_write.who;
    const GroupMember *member = member_of(event->members, who);
    gboolean is_last =
        who.block + 1 == dim3_volume(member->grid) && who.thread + 1 == dim3_volume(member->block);
    g_autofree char *writer = thread_text(event->members, who, NULL);
    put(printer, 0, STYLE_PLAIN,
        "The nearest element that was written is %s, by %s%s:", event->nearest, writer,
        is_last ? ", the last thread of the grid" : "");
    quote(printer, INDENT, event->nearest_write.place);
}

static void put_comparisons(Printer *printer)
{
    const WhyEvent *event = printer->event;
    if (event->host != NULL) {
        g_autofree char *host = event->host->kind == READING_NUMBER
                                    ? scalar_format(event->host->value, ALL_DIGITS)
                                    : reading_text(event->host);
        put(printer, 0, STYLE_WARNING, "The host's result is %s.", host);
        terminal_end_line(printer->terminal);
    }
    if (event->actual != NULL) {
        g_autofree char *actual = event->actual->kind == READING_NUMBER
                                      ? scalar_format(event->actual->value, ALL_DIGITS)
                                      : reading_text(event->actual);
        put(printer, 0, STYLE_WARNING,
            "This is a replay, and the launch itself left %s: the order of threads, or the "
            "rounding "
            "of an optimised build, changes this value.",
            actual);
        terminal_end_line(printer->terminal);
    }
}

static void put_answer(Terminal *terminal, const WhyEvent *event, GHashTable *shown)
{
    g_autoptr(GArray) quoted = g_array_new(FALSE, FALSE, sizeof(Place));
    Printer printer = {terminal, event, shown, quoted};
    const Cause *cause = event->cause;
    if (cause->kind != CAUSE_WRITE) {
        put_unwritten(&printer);
    } else {
        put_value(&printer, 0, &cause->reading);
        put_writer(&printer, 0, cause, NULL);
        quote(&printer, INDENT, cause->write.place);
        if (event->n_origins == 0 || shown == NULL)
            put_variables(&printer, INDENT, cause);
        put_inputs(&printer, INDENT, cause);
        if (!cause->is_followed)
            put(&printer, INDENT, STYLE_DIM,
                "Its block runs for too long to show where its inputs came from.\n");
    }
    for (guint i = 0; i < event->n_origins; i++)
        put_non_finite(&printer, event->origins[i], i == 0);
    put_earlier(&printer);
    put_comparisons(&printer);
    if (printer.is_partial && shown != NULL)
        put(&printer, 0, STYLE_DIM, "`why %s all` goes further.", cause->reading.name);
    terminal_end_line(terminal);
}

static gboolean fits(const Terminal *terminal, const WhyEvent *event, GHashTable *shown)
{
    g_autoptr(Terminal) trial = terminal_new_like(terminal);
    put_answer(trial, event, shown);
    return count_lines(trial->text) <= SCREEN_LINES;
}

/* Appends the shortest path down to a cause that looks wrong, within `depth` levels. */
static gboolean find_suspect(const Cause *cause, guint depth, GPtrArray *path)
{
    for (guint i = 0; depth > 0 && i < cause->n_inputs; i++) {
        g_ptr_array_add(path, cause->inputs[i]);
        if (looks_wrong(cause->inputs[i]) || find_suspect(cause->inputs[i], depth - 1, path))
            return TRUE;
        g_ptr_array_set_size(path, (int)path->len - 1);
    }
    return FALSE;
}

/* The causes, the most worth showing first. */
static GPtrArray *rank_causes(const Cause *root)
{
    GPtrArray *order = g_ptr_array_new();
    for (guint depth = 1; depth < SCREEN_LINES && !find_suspect(root, depth, order); depth++) {
    }
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (gpointer)root);
    for (guint next = 0; next < queue->len && order->len < MOST_TRIED; next++) {
        const Cause *cause = queue->pdata[next];
        for (guint i = 0; i < cause->n_inputs; i++) {
            if (cause->n_inputs > FEW_INPUTS + 2 && i >= FEW_INPUTS / 2 &&
                i < cause->n_inputs - FEW_INPUTS / 2)
                continue;
            g_ptr_array_add(queue, cause->inputs[i]);
            g_ptr_array_add(order, cause->inputs[i]);
        }
    }
    return order;
}

void text_why(Terminal *terminal, const WhyEvent *event)
{
    g_autoptr(GHashTable) shown = event->is_whole ? NULL : g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) order =
        rank_causes(event->n_origins > 0 ? event->origins[event->n_origins - 1] : event->cause);
    for (guint i = 0; shown != NULL && i < order->len; i++) {
        if (g_hash_table_add(shown, order->pdata[i]) && !fits(terminal, event, shown)) {
            g_hash_table_remove(shown, order->pdata[i]);
            break;
        }
    }
    put_answer(terminal, event, shown);
}

static void set_element_write(json_t *object, const GArray *members, const ElementWrite *write)
{
    set_who(object, members, write->who);
    if (write->place.file == NULL) {
        json_object_del(object, "thread");
        return;
    }
    set_place(object, write->place);
    set_text(object, "atomic", write->atomic);
    json_object_set_new(object, "value", encode_scalar(write->value));
}

static void set_reading(json_t *object, const char *key, const NamedValue *reading)
{
    set_text(object, key, reading->name);
    json_object_set_new(object, "value", encode_reading(reading));
    set_place(object, reading->place);
}

static void set_loop(json_t *object, const LoopReads *loop)
{
    set_text(object, "array", loop->array);
    set_place(object, loop->place);
    set_count(object, "reads", loop->count);
    if (!loop->has_range)
        return;
    json_object_set_new(object, "min", encode_scalar(loop->least));
    json_object_set_new(object, "max", encode_scalar(loop->most));
}

static void set_cause(json_t *object, const GArray *members, const Cause *cause)
{
    static const char *const kinds[] = {"write",     "shuffle",  "absent-lane",
                                        "input",     "unset",    "out-of-bounds",
                                        "operation", "constant", "argument"};
    set_reading(object, cause->kind == CAUSE_OPERATION ? "operation" : "element", &cause->reading);
    set_text(object, "origin", kinds[cause->kind]);
    if (cause->kind == CAUSE_WRITE || cause->kind == CAUSE_SHUFFLE)
        set_element_write(add_object(object, "writer"), members, &cause->write);
    if (cause->kind == CAUSE_OUTSIDE)
        set_text(object, "extent", cause->extent);
    if (cause->n_updates > 0)
        set_count(object, "updates", cause->n_updates);
    if (cause->barrier.file != NULL)
        set_place(add_object(object, "barrier"), cause->barrier);
    if (cause->is_racing)
        set_boolean(object, "unordered", TRUE);
    if (cause->rival != NULL)
        set_element_write(add_object(object, "later_writer"), members, cause->rival);
    if (!cause->is_followed)
        return;
    json_t *variables = add_array(object, "variables"), *inputs = add_array(object, "inputs");
    for (guint i = 0; i < cause->n_variables; i++)
        set_reading(append_object(variables), "name", &cause->variables[i]);
    for (guint i = 0; i < cause->n_inputs; i++)
        set_cause(append_object(inputs), members, cause->inputs[i]);
    json_t *loops = cause->n_loops > 0 ? add_array(object, "loops") : NULL;
    for (guint i = 0; i < cause->n_loops; i++)
        set_loop(append_object(loops), &cause->loops[i]);
    if (cause->has_gaps)
        set_boolean(object, "iterations_left_out", TRUE);
    if (cause->by_branch)
        set_boolean(object, "by_branch", TRUE);
    if (cause->n_left_out > 0)
        set_count(object, "inputs_left_out", cause->n_left_out);
}

void encode_why(json_t *object, const WhyEvent *event)
{
    set_cause(object, event->members, event->cause);
    json_t *origins = event->n_origins > 0 ? add_array(object, "non_finite") : NULL;
    for (guint i = 0; i < event->n_origins; i++) {
        json_t *origin = append_object(origins);
        set_cause(origin, event->members, event->origins[i]);
        set_element_write(add_object(origin, "at"), event->members, &event->origins[i]->write);
    }
    set_launches(object, event->members);
    set_count(object, "stores", event->n_stores);
    set_count(object, "atomics", event->n_atomics);
    json_t *earlier = add_array(object, "earlier");
    for (guint i = 0; i < event->n_earlier; i++)
        set_element_write(append_object(earlier), event->members, &event->earlier[i]);
    if (event->nearest != NULL) {
        json_t *nearest = add_object(object, "nearest");
        set_text(nearest, "element", event->nearest);
        set_element_write(nearest, event->members, &event->nearest_write);
    }
    if (event->host != NULL)
        json_object_set_new(object, "host", encode_reading(event->host));
    if (event->actual != NULL)
        json_object_set_new(object, "launch_value", encode_reading(event->actual));
}
