/* The commands that involve several features, such as `run`, which runs a kernel or a program. */
#include "workspace/code/kernels.h"
#include "workspace/code/loaded-files.h"
#include "workspace/compare/reference.h"
#include "workspace/data/show.h"
#include "workspace/exec/last-program.h"
#include "workspace/launch/launching.h"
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
        workspace_last_launch(workspace) != NULL)
        sink_note(workspace->sink, "Type `run` to compare the last launch with this.");
    return TRUE;
}

COMMAND(reference)
{
    return set_reference(data, call, error) && suggest_run(data, call);
}

COMMAND(expect)
{
    return set_expectation(data, call, error) && suggest_run(data, call);
}
