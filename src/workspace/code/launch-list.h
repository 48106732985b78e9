/* From the text of a launch, a group or a loop to the list of launches that it stands for. */
#pragma once

#include "workspace/core/handler.h"

/* As parse_launches, with each loop unrolled for the workspace's numbers. */
GPtrArray *read_launches(Workspace *workspace, const char *text, Place place, GError **error);

/* Unrolls the loops of a list from either function, for the numbers as they are now. */
gboolean refresh_launches(Workspace *workspace, GPtrArray **launches, GError **error);
