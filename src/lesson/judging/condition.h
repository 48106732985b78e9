/* Judges the `require:` lines of an exercise on the last launch of a workspace. */
#pragma once

#include "lesson/format/exercise.h"
#include "lesson/judging/verdict.h"
#include "workspace/workspace.h"

/* Whether the condition is judged on the optimised build. The others are judged on the build with
 * checks. */
gboolean condition_needs_optimised(const Condition *condition);

/* Whether that launch must be profiled for it. */
gboolean condition_needs_counters(const Condition *condition);

/* Fails the verdict at the first of `conditions` that does not hold. An error means a problem in
 * the lesson. */
gboolean conditions_judge(const GPtrArray *conditions, Workspace *workspace, Verdict *verdict,
                          GError **error);

/* Judges one expression whose names the caller has defined. It needs no launch. */
gboolean condition_judge_expression(const Condition *condition, Workspace *workspace,
                                    Verdict *verdict, GError **error);

/* Whether the lesson or an earlier condition has given `name` a value. */
gboolean condition_is_defined(Workspace *workspace, const char *name);

/* Gives `name` a value for the conditions, unless the lesson has a variable of that name. */
void condition_define(Workspace *workspace, const char *name, guint64 value);
