/* The files of its course that a lesson needs. */
#pragma once

#include "lesson/lesson.h"

/* Whether the name of `file`, without its folder, stands in `text` as a word. */
gboolean text_names_file(const GString *text, const char *file);

/* Copies into the course `folder` the starter, the reference, and each file that they or `text`
 * name, but never the solution or a mistake. The text of each file is added to `text`. */
gboolean named_files_copy(const Lesson *lesson, GString *text, const char *folder, GError **error);
