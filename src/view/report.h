/* Verdicts in the formats of other tools. report.c is the sink, and each format has a file. */
#pragma once

#include <jansson.h>

#include "view/view.h"

typedef struct {
    double earned, most;
} Score;

/* A verdict without cases is worth one point. */
Score verdict_score(const VerdictEvent *event);

/* The caller frees it. */
char *verdict_case_name(const VerdictEvent *event, guint index);

json_t *encode_points(double points);

/* `text`, or "" for NULL, as it would reach a terminal: valid UTF-8 with no control character but
 * \n. The second has no \n either. The caller frees each. */
char *report_plain(const char *text);
char *report_one_line(const char *text);

/* An answer or a lesson. */
typedef struct {
    const VerdictEvent *verdict; /* NULL when it could not be judged */
    const char *lesson, *student, *file;
    const char *name;     /* the first of student, file and lesson that there is */
    const char *message;  /* may be NULL */
    const char *evidence; /* may be NULL */
    int line;             /* of the fault; 0 when it has none */
} Row;

typedef struct {
    FILE *out;
    guint rows;
    GString *body; /* for a format that must know its totals first */
    json_t *document;
    guint tests, failures, errors;
} Report;

struct ReportFormat {
    const char *name;
    void (*add)(Report *report, const Row *row);
    /* `fatal` is why there are no more rows, or NULL if there are no more to come. */
    void (*finish)(Report *report, const char *fatal);
};

extern const ReportFormat report_tap, report_junit, report_csv, report_gradescope;
