/* Follows a NaN or an infinity from a picked launch back to the launch that made it. */
#pragma once

#include "probe/why.h"
#include "workspace/core/handler.h"

/* Emits where `input` came from, if the running command is about a picked launch. That launch is
 * then no longer in place. */
gboolean follow_earlier_launches(Workspace *workspace, NonFiniteInput input, GError **error);
