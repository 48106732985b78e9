/* Judges an answer to a lesson's exercise. */
#pragma once

#include "lesson/format/lesson.h"
#include "lesson/judging/judging-workspaces.h"
#include "lesson/judging/speed.h"
#include "lesson/judging/verdict.h"

/* Runs the cases until one fails, which the workspace then holds. Any fault of the file at `path`
 * is in the verdict. An error means a problem in the lesson or in cudalearn, not in the answer. */
gboolean judge_answer(const JudgingWorkspaces *workspaces, const Lesson *lesson, const char *path,
                      Verdict *verdict, GError **error);

/* Judges the answer on one case. A fault that belongs to no case leaves `test_case` NULL. */
gboolean judge_one_case(const JudgingWorkspaces *workspaces, const Lesson *lesson,
                        const TestCase *test, const char *path, Verdict *verdict, GError **error);

/* Sets *figures to those of the lesson's solution.cu on this case, which `workspaces` then keeps.
 * It is NULL if the case does not use them, or if this copy of the course has no solution. */
gboolean judge_solution_figures(const JudgingWorkspaces *workspaces, const Lesson *lesson,
                                const TestCase *test, const SpeedFigures **figures, GError **error);

/* The points that the answer earns when every case is tried, as under `cudalearn check`. */
gboolean judge_score(const JudgingWorkspaces *workspaces, const Lesson *lesson, const char *path,
                     Score *score, GError **error);

/* The message of a verdict that has passed. The caller frees it. */
char *judge_pass_message(const Lesson *lesson);

/* The name of the case in a verdict. A hidden case does not show its name. */
const char *judge_case_name(const TestCase *test);

/* Fills the workspace with the data of the first case that is not hidden, and loads the answer, so
 * that the learner can launch it by hand. */
gboolean judge_prepare_exercise(Workspace *workspace, const Lesson *lesson, const char *path,
                                GError **error);
