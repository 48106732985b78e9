/* Judges the conditions and tiers that use a launch's estimate. */
#pragma once

#include "lesson/format/exercise.h"
#include "lesson/judging/verdict.h"
#include "workspace/workspace.h"

typedef enum {
    FIGURE_TIME,
    FIGURE_REGISTERS,
    FIGURE_SPILLED_BYTES,
    FIGURE_OCCUPANCY,
    FIGURE_COUNT
} SpeedFigure;

/* What a condition can ask about an estimate. */
typedef struct {
    double values[FIGURE_COUNT];
} SpeedFigures;

/* Whether the condition uses a figure of the answer or of the solution. A variable of the lesson
 * hides the answer's figure of the same name. */
gboolean speed_is_needed(const Condition *condition, Workspace *workspace);

/* Whether the case compares a figure with the solution's. */
gboolean speed_uses_solution(const Exercise *exercise, const TestCase *test);

/* The figures of a launch or a group, which does not change the arrays. */
gboolean speed_estimate(Workspace *workspace, const Passage *launch, SpeedFigures *figures,
                        GError **error);

/* Statements that give the solution's figures their values, each with a semicolon after it. The
 * caller frees the text. */
char *speed_declare_solution(const SpeedFigures *solution);

/* Judges `conditions`, and then the tiers of the case, on the last launch. `solution` may be NULL.
 * An error means a problem in the lesson or in cudalearn. */
gboolean speed_judge(const TestCase *test, const GPtrArray *conditions,
                     const SpeedFigures *solution, Workspace *workspace, Verdict *verdict,
                     GError **error);
