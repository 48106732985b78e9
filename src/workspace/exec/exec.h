/* Whole programs in a workspace: what the `exec` statement does, for lessons and the editor.
 * The program that was chosen last is current until a kernel is loaded or launched. */
#pragma once

#include "exec/execution.h"
#include "workspace/workspace.h"

/* A source file as an exercise runs it. */
typedef struct {
    const char *path;
    /* A program in the lesson's folder, or NULL. With one, `path` is built as a library, and the
     * host gets the library's name as its first argument. */
    const char *host;
    const char *arguments; /* as after the -- of `exec`; may be NULL */
    const char *input;     /* as after its <; may be NULL */
    Place arguments_place, input_place;
} ProgramChoice;

/* Makes it the current program, which `run` runs. Nothing is built yet. */
gboolean workspace_choose_program(Workspace *workspace, const ProgramChoice *choice,
                                  GError **error);

/* A program that `cudalearn exec --debug` has stopped. The lists end with NULL, and may be NULL. */
typedef struct {
    const char *const *files, *const *flags, *const *libraries, *const *arguments;
    guint n_devices;
    Execution *execution; /* with its history */
} StoppedProgram;

/* Takes the execution. The program becomes the current one, and the launch of its finding, or else
 * its last launch, is picked. */
gboolean workspace_adopt_program(Workspace *workspace, const StoppedProgram *stopped,
                                 GError **error);

/* Puts the file at `path` in the place of the current program's. FALSE if none is current. */
gboolean workspace_swap_program(Workspace *workspace, const char *path);

/* Builds each of `paths` (strings) as workspace_choose_program would, several at once, so
 * that later runs find them in the cache. Those runs report any errors. */
void workspace_prebuild(Workspace *workspace, const GPtrArray *paths, const char *host);

/* Runs the current program, for at most `seconds` unless that is 0. The result lasts until the
 * next run or a reset. */
const ProgramEvent *workspace_exec(Workspace *workspace, double seconds, GError **error);

/* Sets the experiment for later runs of the current program on the simulator. At first it is empty.
 */
void workspace_set_experiment(Workspace *workspace, Experiment experiment);

/* The record of the last run. It has no calls if the run was on a GPU. It lasts as long as the
 * result. */
const RunRecord *workspace_program_record(const Workspace *workspace);

/* The signal that ended the last run, or 0. */
int workspace_program_signal(const Workspace *workspace);

/* How often the last run called a function of the timeline, such as "cudaMemcpy". Only the
 * simulator counts.
 */
guint workspace_count_calls(const Workspace *workspace, const char *function);
