/* `estimate`: how long a launch would take on the GPU that `set model` names. */
#include "workspace/speed/versions.h"

COMMAND(estimate)
{
    Workspace *workspace = data;
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_text(workspace, call->text, call->place, COUNT_NOTHING, &estimate, error))
        return FALSE;
    add_version(workspace, &estimate);
    emit_estimate(workspace->sink, &estimate.event);
    return TRUE;
}
