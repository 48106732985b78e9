/* The commands that involve several features, such as `run`, which runs a kernel or a program. */
#include "workspace/code/kernels.h"
#include "workspace/code/loaded-files.h"
#include "workspace/compare/reference.h"
#include "workspace/data/show.h"
#include "workspace/exec/last-program.h"
#include "workspace/launch/launching.h"
#include "workspace/launch/picked-launch.h"
#include "workspace/launch/picking.h"
#include "workspace/pictures/save.h"
#include "workspace/statements/commands.h"

COMMAND(run)
{
    return current_program_file(data) != NULL ? command_exec(data, call, error)
                                              : workspace_run_again(data, FALSE, error);
}

COMMAND(save)
{
    return saves_picture(call) ? save_picture(data, call, error)
                               : command_save_values(data, call, error);
}

COMMAND(source)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_autofree char *name = *call->text != '\0' ? parse_word(&scanner, "a name", error)
                                                : g_strdup(current_path(workspace));
    if (*call->text != '\0' && (name == NULL || !parse_end(&scanner, error)))
        return FALSE;
    return show_program_source(workspace, name, call->folder) ||
           show_loaded_source(workspace, name, error);
}

const char *workspace_source_file(const Workspace *workspace)
{
    if (current_path(workspace) == NULL)
        return current_program_file(workspace);
    return current_file_on_disk(workspace);
}

static gboolean suggest_run(Workspace *workspace, const Invocation *call)
{
    if (is_typed_in(call->place) && has_reference(workspace) &&
        workspace_last_launch(workspace) != NULL && current_program_file(workspace) == NULL)
        sink_note(workspace->sink, "Type `run` to compare the last launch with this.");
    return TRUE;
}

/* A picked launch is compared at once, since `run` would run the whole program. */
static gboolean use_reference(Workspace *workspace, const Invocation *call, GError **error)
{
    if (pick_in_place(workspace).number == 0)
        return suggest_run(workspace, call);
    if (compare_picked_launch(workspace, error))
        return TRUE;
    drop_newest_reference(workspace);
    return FALSE;
}

static COMMAND(reference_in_place)
{
    return set_reference(data, call, error) && use_reference(data, call, error);
}

static COMMAND(expect_in_place)
{
    return set_expectation(data, call, error) && use_reference(data, call, error);
}

static COMMAND(ignore_in_place)
{
    return set_ignored(data, call, error) &&
           (pick_in_place(data).number == 0 || compare_picked_launch(data, error));
}

COMMAND(reference)
{
    return run_comparison(data, &(Command){{"reference"}, command_reference_in_place}, call, error);
}

COMMAND(expect)
{
    return run_comparison(data, &(Command){{"expect"}, command_expect_in_place}, call, error);
}

COMMAND(ignore)
{
    return run_comparison(data, &(Command){{"ignore"}, command_ignore_in_place}, call, error);
}
