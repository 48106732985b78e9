/* Finds the answers among the files and folders that `check` is given. */
#pragma once

#include "lesson/format/lesson.h"

typedef struct {
    char *student; /* the name of the subfolder; NULL for a lone file */
    char *folder;  /* that subfolder; NULL for a lone file */
    char *file;    /* the answer; with a `reason`, perhaps only its folder */
    /* Why it fails without being compiled, if it does. */
    const char *reason;
    char *message;
    GError *tool_error;   /* why it cannot be graded, if it cannot */
    gboolean is_baseline; /* it is the lesson's own code, built again to test the tools */
} Submission;

/* Submission, for each file, and for each subfolder and file of each folder, but not for a header
 * that an answer includes, or for one of its other files. Those of a folder are sorted by name.
 * With `one_student`, a folder is always one student's. */
GPtrArray *submissions_find(const Lesson *lesson, const char *const *arguments,
                            gboolean one_student);
