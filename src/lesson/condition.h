/* Judges the `require:` lines of an exercise on the last launch of a workspace. */
#pragma once

#include "lesson/exercise.h"
#include "lesson/verdict.h"
#include "workspace/workspace.h"

/* Whether the launch must be profiled for it. Any other condition needs the checkers. */
gboolean condition_needs_counters(const Condition *condition);

/* Fails the verdict unless it holds. An error is the lesson's. */
gboolean condition_judge(const Condition *condition, Workspace *workspace, Verdict *verdict,
                         GError **error);

/* The same for an expression whose names the caller has defined. It needs no launch. */
gboolean condition_judge_expression(const Condition *condition, Workspace *workspace,
                                    Verdict *verdict, GError **error);
