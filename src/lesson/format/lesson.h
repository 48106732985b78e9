/* A lesson, read from its Markdown file. docs/teacher/lesson-format.md describes the format. */
#pragma once

#include "lesson/format/exercise.h"

typedef enum { PART_TEXT, PART_QUESTION, PART_EXAMPLE, PART_EXCERPT, PART_STATEMENTS } PartKind;

typedef enum {
    PART_MODE_SHOWN,  /* shown and run */
    PART_MODE_BRIEF,  /* the same, but only the last statement shows its output */
    PART_MODE_QUIET,  /* run, but not shown */
    PART_MODE_TRY,    /* shown for the learner to type; only `verify` runs it */
    PART_MODE_VERIFY, /* not shown; only `verify` runs it */
} PartMode;

typedef struct {
    PartKind kind;
    PartMode mode;
    gboolean once;      /* it is not run again to prepare a later step */
    Passage body;       /* Markdown, CUDA or statements */
    char *file;         /* what an example is loaded as, or an excerpt is taken from */
    char *fails;        /* the reason for which it is meant to fail; NULL when it is not */
    Passage output;     /* what it must show */
    gboolean any_order; /* of the lines of `output` */
} Part;

/* A step of a lesson. It fills at most one screen. */
typedef struct {
    GPtrArray *parts; /* Part */
} LessonStep;

typedef struct {
    char *id, *title;
    const char *path;     /* interned */
    char *folder;         /* that holds the file */
    char *kernels;        /* the folder of its starter, solution, reference and mistakes */
    GPtrArray *steps;     /* LessonStep; at least one */
    Exercise *exercise;   /* set in the last step; NULL when there is none */
    SourceStore *sources; /* has the text of its file */
} Lesson;

Lesson *lesson_load(const char *path, GError **error);
void lesson_free(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_free)

/* Fails if the lesson has no exercise. */
gboolean lesson_require_exercise(const Lesson *lesson, GError **error);

/* The path of a file in its folder of kernels. The caller frees it. */
char *lesson_file(const Lesson *lesson, const char *name);

/* The paths of the files that `data:` gives a case. It fails if one of them, or a file of
 * `provided:`, cannot be read. The caller frees the array. */
GPtrArray *lesson_data_files(const Lesson *lesson, const TestCase *test, GError **error);

/* The subfolders of that folder for wrong answers, and for other right answers. */
#define LESSON_MISTAKES "mistakes"
#define LESSON_ALTERNATIVES "alternatives"

/* The .cu files in a subfolder, or for "" in the folder itself, sorted and named as lesson_file
 * takes them. The caller frees the array. */
GPtrArray *lesson_sources(const Lesson *lesson, const char *subfolder);

/* Whether the prompt runs it, rather than only `verify`. */
gboolean part_runs_at_prompt(const Part *part);

/* "increment" for "lessons/increment.md". The caller frees it. */
char *lesson_id_of_path(const char *path);
