/* Finds the answers among the files and folders that `check` is given. */
#pragma once

#include <glib.h>

typedef struct {
    char *student; /* the name of the subfolder; NULL for a lone file */
    char *folder;  /* that subfolder; NULL for a lone file */
    char *file;    /* the answer; with a `reason`, perhaps only its folder */
    /* Why it fails without being compiled, if it does. */
    const char *reason;
    char *message;
    GError *trouble; /* why it cannot be graded, if it cannot */
} Submission;

/* Submission, for each file, and for each subfolder and .cu file of each folder. Those of a folder
 * are sorted by name. */
GPtrArray *roster_read(const char *lesson, const char *const *arguments);
