/* What differs when the answer is a host function, which the exercise's `call:` runs. */
#pragma once

#include "lesson/format/lesson.h"
#include "lesson/judging/verdict.h"
#include "workspace/workspace.h"

/* Loads the answer whose main file is `path`, with its other files and those that the lesson
 * provides. */
gboolean function_load(Workspace *workspace, const Lesson *lesson, const char *path,
                       GError **error);

/* The reason of a verdict for an error from the call. */
const char *function_failure_reason(const GError *cause);

/* Defines the names that the case's conditions use for the CUDA calls of the last `call`. In a
 * timed case, it fails the verdict if the work may have been done on the host or by a library,
 * where no estimate sees it. */
void function_judge_calls(const Exercise *exercise, const TestCase *test, Workspace *workspace,
                          Verdict *verdict);

/* Judges `no-leak`, if that is among the conditions, and removes it. */
void function_judge_leaks(GPtrArray *conditions, Workspace *workspace, Verdict *verdict);
