/* The files of its course that a lesson needs. */
#pragma once

#include "lesson/lesson.h"

/* Copies into the course `folder` the starter, the reference, and each file that they or `text`
 * name; a solution only `with_solutions`. The text of each file is added to `text`. */
gboolean named_files_copy(const Lesson *lesson, GString *text, gboolean with_solutions,
                          const char *folder, GError **error);
