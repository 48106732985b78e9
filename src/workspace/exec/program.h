/* The inside of a whole program, for this folder only. exec.c chooses it, and exec-run.c runs it.
 */
#pragma once

#include "exec/execution.h"
#include "workspace/exec/exec.h"
#include "workspace/exec/last-program.h"

/* The lists hold strings, and end with NULL. */
typedef struct {
    GPtrArray *files, *flags, *libraries;
    GPtrArray *arguments; /* one that names a number stands for its value */
    Expr *input;          /* a list of numbers and arrays, or NULL */
    gboolean timeline, profile;
    gboolean runs_here; /* in the current folder, and not in a temporary one */
    guint n_devices;    /* see RunOptions */
    Experiment experiment;

    /* These describe its last run. */
    Execution *execution;
    GHashTable *calls; /* a function's name, interned -> how often the simulator saw it called */
    ProgramEvent event;
} WholeProgram;

struct LastProgram {
    WholeProgram *program; /* NULL before the first */
};

void whole_program_free(WholeProgram *program);

WholeProgram *program_from_choice(const Workspace *workspace, const ProgramChoice *choice,
                                  GError **error);
void program_forget_run(WholeProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WholeProgram, whole_program_free)

/* The source file that the learner would edit. */
const char *program_main_file(const WholeProgram *program);

/* exec-run.c: runs the current program, and keeps its launches for `launches` and `pick`. */
gboolean run_for_statement(Workspace *workspace, GError **error);

/* Emits only its timeline. It runs again for that, on the simulator. */
gboolean time_program(Workspace *workspace, gboolean shows_lanes, GError **error);

/* printed.c: a line of text for each of `list`. The caller frees it. */
char *format_input(const Scope *scope, const Expr *list, GError **error);
