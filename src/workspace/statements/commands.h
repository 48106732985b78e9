/* The workspace's table of commands, and the commands that involve several features. */
#pragma once

#include "workspace/core/handler.h"

void workspace_add_commands(Workspace *workspace);

/* dispatch.c */
COMMAND(run);
COMMAND(save);
COMMAND(source);
COMMAND(reference);
COMMAND(expect);
COMMAND(ignore);
