/* Judges an answer to a lesson's exercise. */
#pragma once

#include "lesson/bench.h"
#include "lesson/lesson.h"
#include "lesson/verdict.h"

/* Runs the cases until one fails, which the workspace then holds. Any fault of the file at `path`
 * is in the verdict. An error is the lesson's or the tool's. */
gboolean judge_answer(const Bench *bench, const Lesson *lesson, const char *path, Verdict *verdict,
                      GError **error);

/* Fills the workspace with the data of the first case that is not hidden, and loads the answer, so
 * that the learner can launch it by hand. */
gboolean judge_lay_out(Workspace *workspace, const Lesson *lesson, const char *path,
                       GError **error);
