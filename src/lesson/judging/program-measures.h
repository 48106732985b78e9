/* What a whole program or a host function did, as numbers for an exercise's `require:` lines.
 * docs/teacher/lesson-format.md describes each. */
#pragma once

#include "lesson/format/exercise.h"
#include "runtime/record.h"
#include "workspace/workspace.h"

/* Gives each name that the condition uses its value for the last run, which was recorded. */
void program_define_measures(Workspace *workspace, const Condition *condition);

/* The same for the record of a `call`, whose counters come from its profile instead. */
void call_define_measures(Workspace *workspace, const RunRecord *record,
                          const Condition *condition);
