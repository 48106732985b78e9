/* From the text of a launch, a group or a loop to the list of launches that it stands for. */
#pragma once

#include "workspace/core/handler.h"

/* As parse_launches, with each loop unrolled for the workspace's numbers. */
GPtrArray *read_launches(Workspace *workspace, const char *text, Place place, GError **error);

/* Unrolls the loops of such a list again, because the numbers may have changed. */
gboolean refresh_launches(Workspace *workspace, GPtrArray **launches, GError **error);
