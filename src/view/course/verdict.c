/* Verdicts, and answers that could not be given one. */
#include <string.h>

#include "view/course/verdict.h"
#include "view/render.h"

char *verdict_case_name(const VerdictEvent *event, guint index)
{
    guint hidden = 0;
    for (guint i = 0; i <= index; i++)
        hidden += event->cases[i].name == NULL;
    const char *name = event->cases[index].name;
    return name != NULL ? g_strdup(name) : g_strdup_printf("hidden case %u", hidden);
}

/* Each line gets a margin, so nothing that an answer prints can look like a verdict. */
static void text_evidence(Terminal *terminal, const char *evidence)
{
    for (const char *line = evidence; *line != '\0';) {
        gsize length = strcspn(line, "\n");
        terminal_print(terminal, STYLE_DIM, length > 0 ? "| " : "|");
        terminal_write(terminal, STYLE_PLAIN, line, length);
        terminal_end_line(terminal);
        line += length + (line[length] != '\0');
    }
}

static void append_file(GString *text, const char *file)
{
    g_autofree char *name = text_on_one_line(file);
    if (file != NULL)
        g_string_append_printf(text, " %s", name);
}

/* The evidence comes first and the verdict last, where it cannot scroll off the screen. */
void text_verdict(Terminal *terminal, const VerdictEvent *event)
{
    if (event->launch != NULL)
        text_launch(terminal, event->launch);
    if (event->program != NULL)
        text_program_faults(terminal, event->program);
    if (event->estimate != NULL)
        text_estimate(terminal, event->estimate);
    if (event->evidence != NULL)
        text_evidence(terminal, event->evidence);
    else if (event->place.file != NULL)
        text_error(terminal, &(ProblemEvent){event->place, event->message});
    terminal_print(terminal, event->passed ? STYLE_GOOD : STYLE_BAD, "%s",
                   event->passed ? "PASS" : "FAIL");
    terminal_print(terminal, STYLE_BOLD, " %s", event->lesson);

    g_autoptr(GString) rest = g_string_new(NULL);
    append_file(rest, event->file);
    if (event->reason != NULL)
        g_string_append_printf(rest, " [%s]", event->reason);
    if (event->test_case != NULL)
        g_string_append_printf(rest, " with %s", event->test_case);
    if (event->message != NULL && event->place.file == NULL)
        g_string_append_printf(rest, ": %s", event->message);
    Score score = verdict_score(event);
    if (event->n_cases > 0)
        g_string_append_printf(rest, " (%g/%g)", score.earned, score.most);
    if (event->starter.most > 0)
        g_string_append_printf(rest, "; the starter earns %g/%g", event->starter.earned,
                               event->starter.most);
    terminal_paragraph(terminal, STYLE_PLAIN, 5, rest->str);
    if (event->note != NULL) {
        terminal_move_to(terminal, 5);
        terminal_paragraph(terminal, event->speed.seconds > 0 ? STYLE_PLAIN : STYLE_DIM, 5,
                           event->note);
    }
}

json_t *encode_points(double points)
{
    enum { SURELY_EXACT = 1 << 30 };
    return points < SURELY_EXACT && points == (int)points ? json_integer((int)points)
                                                          : encode_real(points);
}

static void set_speed(json_t *object, const SpeedResult *speed)
{
    if (speed->seconds > 0)
        set_real(object, "estimated_seconds", speed->seconds);
    if (speed->target_seconds > 0)
        set_real(object, "target_seconds", speed->target_seconds);
    set_text(object, "tier", speed->tier);
}

static void encode_cases(json_t *object, const VerdictEvent *event)
{
    Score score = verdict_score(event);
    json_object_set_new(object, "score", encode_points(score.earned));
    json_object_set_new(object, "max_score", encode_points(score.most));
    json_t *cases = add_array(object, "cases");
    for (guint i = 0; i < event->n_cases; i++) {
        const CaseResult *result = &event->cases[i];
        g_autofree char *name = verdict_case_name(event, i);
        json_t *each = append_object(cases);
        set_text(each, "name", name);
        set_boolean(each, "hidden", result->name == NULL);
        json_object_set_new(each, "points", encode_points(result->points));
        json_object_set_new(each, "score", encode_points(score_of_case(result)));
        set_speed(each, &result->speed);
        set_text(each, "result", result->reason != NULL ? result->reason : "pass");
        set_text(each, "message", result->message);
    }
}

void encode_verdict(json_t *object, const VerdictEvent *event)
{
    set_text(object, "lesson", event->lesson);
    set_text(object, "student", event->student);
    set_text(object, "file", event->file);
    set_boolean(object, "passed", event->passed);
    set_text(object, "backend", event->on_gpu ? "gpu" : "sim");
    set_text(object, "reason", event->reason);
    set_text(object, "case", event->test_case);
    set_text(object, "message", event->message);
    set_text(object, "note", event->note);
    if (event->place.file != NULL)
        set_place(add_object(object, "place"), event->place);
    set_speed(object, &event->speed);
    if (event->estimate != NULL)
        encode_estimate(add_object(object, "estimate"), event->estimate);
    if (event->n_cases > 0)
        encode_cases(object, event);
    if (event->starter.most > 0) {
        json_object_set_new(object, "starter_score", encode_points(event->starter.earned));
        json_object_set_new(object, "starter_max_score", encode_points(event->starter.most));
    }
    if (event->launch != NULL) {
        set_findings(object, event->launch->result->findings);
        encode_launch(add_object(object, "launch"), event->launch);
    }
    if (event->program != NULL) {
        set_findings(object, event->program->findings);
        encode_program(add_object(object, "program"), event->program);
    }
    set_text(object, "evidence", event->evidence);
    if (event->details != NULL) {
        json_t *details = json_loads(event->details, JSON_ALLOW_NUL, NULL);
        /* Only the process that judged the answer has the source line. */
        json_object_update_missing(json_object_get(object, "place"),
                                   json_object_get(details, "place"));
        json_object_update_missing_new(object, details);
    }
}

void text_ungraded(Terminal *terminal, const UngradedEvent *event)
{
    terminal_print(terminal, STYLE_WARNING, event->file != NULL ? "NOT GRADED" : "NOT VERIFIED");
    terminal_print(terminal, STYLE_BOLD, " %s", event->lesson);
    g_autoptr(GString) rest = g_string_new(NULL);
    append_file(rest, event->file);
    terminal_paragraph(terminal, STYLE_PLAIN, 5, rest->str);
}

void encode_ungraded(json_t *object, const UngradedEvent *event)
{
    set_text(object, "lesson", event->lesson);
    set_text(object, "student", event->student);
    set_text(object, "file", event->file);
    set_text(object, "message", event->message);
}
