#include "workspace/workspace.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/typed-code.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/stale.h"
#include "workspace/core/settings.h"
#include "workspace/debugging/stepper.h"
#include "workspace/exec/last-program.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/next-launch.h"
#include "workspace/launch/picking.h"
#include "workspace/pictures/save.h"
#include "workspace/speed/versions.h"
#include "workspace/statements/commands.h"
#include "workspace/values/origins.h"

static void create_parts(Workspace *workspace)
{
    workspace->scope = scope_new();
    workspace->settings = settings_new();
    workspace->origins = variable_origins_new();
    workspace->loaded_files = loaded_files_new();
    workspace->typed_code = typed_code_new();
    workspace->reference = reference_new();
    workspace->stale_values = stale_values_new();
    workspace->next_launch = next_launch_new();
    workspace->last_launch = last_launch_new();
    workspace->versions = versions_new();
    workspace->picking = picking_new();
    workspace->last_program = last_program_new();
    workspace->last_pictures = last_pictures_new();
    workspace->stepper = stepper_new();
}

static void free_parts(Workspace *workspace)
{
    stepper_free(workspace->stepper);
    last_pictures_free(workspace->last_pictures);
    last_program_free(workspace->last_program);
    picking_free(workspace->picking);
    versions_free(workspace->versions);
    last_launch_free(workspace->last_launch);
    next_launch_free(workspace->next_launch);
    stale_values_free(workspace->stale_values);
    reference_free(workspace->reference);
    typed_code_free(workspace->typed_code);
    loaded_files_free(workspace->loaded_files);
    variable_origins_free(workspace->origins);
    settings_free(workspace->settings);
    scope_free(workspace->scope);
}

Workspace *workspace_new(Device *device, Sink *sink)
{
    Workspace *workspace = g_new(Workspace, 1);
    *workspace = (Workspace){.device = device,
                             .sources = source_store_new(),
                             .commands = command_table_new(),
                             .stepping_commands = command_table_new(),
                             .typed = g_string_new(NULL)};
    create_parts(workspace);
    workspace_set_sink(workspace, sink);
    workspace_add_commands(workspace);
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    free_parts(workspace);
    command_table_free(workspace->commands);
    command_table_free(workspace->stepping_commands);
    g_string_free(workspace->typed, TRUE);
    source_store_unref(workspace->sources);
    g_free(workspace);
}

void workspace_reset(Workspace *workspace)
{
    free_parts(workspace);
    create_parts(workspace);
}

SourceStore *workspace_sources(const Workspace *workspace)
{
    return workspace->sources;
}

void workspace_share_sources(Workspace *workspace, const Workspace *other)
{
    source_store_unref(workspace->sources);
    workspace->sources = workspace->output.sources = source_store_ref(other->sources);
}

void workspace_listen(Workspace *workspace, Listener *listener, gpointer data)
{
    workspace->listener = listener;
    workspace->listener_data = data;
}

CommandTable *workspace_commands(Workspace *workspace)
{
    return workspace->commands;
}

void workspace_define(Workspace *workspace, const char *name, int value)
{
    scope_define(workspace->scope, name,
                 (Variable){.kind = VARIABLE_NUMBER, .number = scalar_from_int(value)});
}

void workspace_set_seed(Workspace *workspace, guint64 seed)
{
    workspace->scope->seed = seed;
}

gboolean workspace_evaluate(Workspace *workspace, const char *expression, Place origin,
                            double *value, GError **error)
{
    g_autoptr(Expr) expr = parse_whole_expression(expression, origin, error);
    Scalar number;
    if (expr == NULL || !evaluate(workspace->scope, expr, &number, error))
        return FALSE;
    *value = scalar_to_double(number);
    return TRUE;
}
