/* Gradescope's results.json: a test for each case. Every text is marked as plain, since Gradescope
 * would read some as HTML. If anything could not be graded, there is no score at all. */
#include "view/render.h"
#include "view/report/report.h"

static void set_plain(json_t *object, const char *key, const char *text)
{
    g_autofree char *plain = text_escaped(text);
    set_text(object, key, plain);
}

static void add_test(ReportFile *report, const ReportRow *row, const char *name,
                     const CaseResult *result)
{
    json_t *tests = json_object_get(report->document, "tests");
    json_t *test = append_object(tests != NULL ? tests : add_array(report->document, "tests"));
    gboolean passed = result->reason == NULL;
    g_autoptr(GString) output = g_string_new(result->evidence);
    if (!passed)
        g_string_append_printf(output, "[%s] ", result->reason);
    g_string_append(output, result->message != NULL ? result->message : "");
    set_plain(test, "name", name);
    json_object_set_new(test, "score", encode_points(score_of_case(result)));
    json_object_set_new(test, "max_score", encode_points(result->points));
    set_text(test, "status", passed ? "passed" : "failed");
    set_text(test, "visibility", result->name != NULL ? "visible" : "after_published");
    set_plain(test, "output", output->str);
    set_plain(add_object(test, "extra_data"), "answer", row->name);
}

static void give_up(ReportFile *report, const char *why)
{
    g_autofree char *output = g_strconcat("This was not graded: ", why, NULL);
    set_plain(report->document, "output", output);
    report->errors++;
}

static void add(ReportFile *report, const ReportRow *row)
{
    const VerdictEvent *verdict = row->verdict;
    if (verdict == NULL) {
        give_up(report, row->message);
        return;
    }
    if (verdict->n_cases == 0)
        add_test(report, row, row->name,
                 &(CaseResult){row->name, 1, verdict->reason, row->message, row->evidence});
    for (guint i = 0; i < verdict->n_cases; i++) {
        g_autofree char *name = verdict_case_name(verdict, i);
        add_test(report, row, name, &verdict->cases[i]);
    }
}

static void finish(ReportFile *report, const char *fatal)
{
    json_t *document = report->document, *test;
    if (fatal != NULL)
        give_up(report, fatal);
    double score = 0;
    gsize index;
    json_array_foreach(json_object_get(document, "tests"), index, test) score +=
        json_number_value(json_object_get(test, "score"));
    if (report->errors > 0)
        json_object_del(document, "tests");
    else
        json_object_set_new(document, "score", encode_points(score));
    set_text(document, "output_format", "text");
    set_text(document, "test_output_format", "text");
    set_text(document, "test_name_format", "text");
    json_dumpf(document, report->out, JSON_ENSURE_ASCII | JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', report->out);
}

const ReportFormat report_gradescope = {"gradescope", add, finish};
