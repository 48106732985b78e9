/* What the commands that look inside a launch share. */
#pragma once

#include "probe/stepping.h"
#include "workspace/debugging/warp-expression.h"

/* thread-choice.c */

/* Fails before the first launch. */
gboolean inspect_last_launch(Workspace *workspace, InspectedLaunch *subject, GError **error);

/* Which of `thread`, `warp`, `block` and `launch` a command named. */
typedef struct {
    gboolean has_thread, has_warp, has_block, has_member, is_whole;
    ThreadId who; /* for a warp, its first thread */
} ThreadChoice;

/* Reads to the end any of `words`, each followed by its number, except `all`. Fields that are not
 * named keep their values. */
gboolean parse_thread_choice(Workspace *workspace, Scanner *scanner, const char *words,
                             ThreadChoice *choice, GError **error);

/* follow.c */
COMMAND(why);
COMMAND(trace);

/* lanes.c: expressions in the kernel's own variables. */

/* Keeps those of `lanes` in which `condition` is neither zero nor unknown. */
gboolean lanes_where_true(WarpEvaluator *evaluator, const Expr *condition, guint32 *lanes,
                          GError **error);

/* Appends a LanesEvent for each number in `expr`: one, or a struct's fields. With `has_arrays`, a
 * struct's short arrays count too. Names are in the evaluator's arena. */
gboolean lanes_evaluate(WarpEvaluator *evaluator, const Expr *expr, const char *label,
                        gboolean has_arrays, GArray *events, GError **error);

/* A copy of the array that `expr` stands for, or of which it is a part; otherwise NULL, with
 * *error set only on failure. *part gets the subscripts as numbers. Both are those of `lane`. */
Array *lanes_snapshot(WarpEvaluator *evaluator, guint lane, const Expr *expr, Expr **part,
                      GError **error);

/* commands.c */
void workspace_add_inside_commands(Workspace *workspace);
