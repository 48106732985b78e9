/* The events about lessons and the set-up. Include events/event.h for them. view/course/course.c
 * and view/course/verdict.c render them, and view/draw/markdown.c defines text_page. */
#pragma once

#include "base/source.h"

typedef struct LaunchEvent LaunchEvent;
typedef struct ProgramEvent ProgramEvent;
typedef struct EstimateEvent EstimateEvent;

/* A row of the course's list. */
typedef struct {
    const char *id, *title;
    const char *part;       /* the heading above it; may be NULL */
    gboolean first_of_part; /* the row above has another heading */
    guint number;           /* from 1 */
    gboolean done, current;
    guint step;                 /* where it was left, from 1; 0 if it was never opened */
    guint part_done, part_size; /* lessons under its heading */
    const char *summary;        /* the line that follows the last row; NULL for the others */
} LessonEvent;

/* The line at the top of a lesson that has been opened. Its text follows in `page` events. */
typedef struct {
    const char *id, *title;
    guint number, total; /* both 0 for a lesson outside the course */
    const char *device;  /* device_summary() */
} HeadingEvent;

/* A statement of a lesson, about to run as if it had been typed. */
typedef struct {
    const char *text; /* one or more lines */
    gboolean first;   /* of the statements in one block */
} StatementEvent;

/* The line that ends a step of a lesson. */
typedef struct {
    const char *lesson;
    guint number, total; /* from 1 */
    const char *advice;  /* what the learner can do now */
} StepEvent;

typedef struct {
    double earned, most;
} Score;

/* How an answer did in a timed case, which is one with a target time or with tiers. */
typedef struct {
    double seconds;        /* the estimate; 0 if there is none, or the case is hidden */
    double target_seconds; /* of the requirement or the tier that it missed; otherwise 0 */
    const char *tier;      /* the last that it reached; interned, or NULL */
    guint tiers_missed;
    double points_missed; /* of those tiers */
} SpeedResult;

/* How an answer did in one case. */
typedef struct {
    const char *name;               /* NULL when the case is hidden */
    double points;                  /* with those of all its tiers */
    const char *reason;             /* NULL when it passed */
    const char *message, *evidence; /* may be NULL */
    SpeedResult speed;
} CaseResult;

typedef struct {
    const char *lesson;
    const char *file; /* may be NULL */
    gboolean passed;
    const char *reason;          /* a stable name for why it failed; NULL when it passed */
    const char *message;         /* the same in words; may be NULL */
    const char *test_case;       /* the case that failed; may be NULL */
    Place place;                 /* of a compile error or a bad launch line; otherwise zero */
    const LaunchEvent *launch;   /* the launch that failed, with its findings; may be NULL */
    gboolean on_gpu;             /* a GPU gave the results that were judged */
    const char *note;            /* such as what only the simulator judged; may be NULL */
    const ProgramEvent *program; /* the run that failed; may be NULL */
    Score starter;     /* `verify`: the points of the lesson's starter; all zero if it has none */
    SpeedResult speed; /* of the timed case in which it did worst */
    const EstimateEvent *estimate; /* of the case that failed, if that decided it; may be NULL */

    /* Only `cudalearn check` sets the rest. It judges in another process, so in place of `launch`
     * and `program` it has their text, and their JSON object. Each may be NULL. */
    const char *student;
    const CaseResult *cases;
    guint n_cases;
    const char *evidence, *details;
} VerdictEvent;

/* An answer or a lesson has no verdict, for the reason in the `error` just before. */
typedef struct {
    const char *lesson;
    const char *student, *file; /* may be NULL */
    const char *message;
} UngradedEvent;

typedef struct {
    const char *name; /* "NVRTC" */
    gboolean found;
    gboolean required;  /* FALSE when cudalearn works without it */
    const char *detail; /* what was found, or why not */
    const char *advice; /* what to do about it; may be NULL */
} DoctorEvent;

#define COURSE_EVENTS(X)         \
    X(lesson, LessonEvent)       \
    X(heading, HeadingEvent)     \
    X(statement, StatementEvent) \
    X(step, StepEvent)           \
    X(verdict, VerdictEvent)     \
    X(ungraded, UngradedEvent)   \
    X(doctor, DoctorEvent)
