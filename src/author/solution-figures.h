/* A packed course has no solution to compare an answer's speed with, so it gets the solution's
 * figures as variables of its cases. */
#pragma once

#include "lesson/format/lesson.h"

/* Adds those variables to the lines of `document`, which is the lesson's file. */
gboolean solution_figures_record(const Lesson *lesson, Document *document, guint64 seed,
                                 GError **error);
