/* An answer in several files: its main file, and those that the exercise's `files:` names. */
#pragma once

#include "lesson/format/lesson.h"

/* Whether the last part of `path` is one of those names, in upper or lower case. */
gboolean answer_is_other_file(const Lesson *lesson, const char *path);

/* The main file MAIN.cu, and then where each other file belongs: MAIN/NAME. The caller frees the
 * array. */
GPtrArray *answer_file_names(const Lesson *lesson, const char *main_path);

/* The paths of the other files that the answer has. Each is where it belongs, or beside the main
 * file. A mistake or an alternative of the lesson that has no such file takes the solution's.
 * The caller frees the array. */
GPtrArray *answer_other_files(const Lesson *lesson, const char *main_path);
