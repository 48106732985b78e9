/* `estimate`: how long a launch would take on the GPU that `set model` names. */
#include "workspace/speed/versions.h"

COMMAND(estimate)
{
    Workspace *workspace = data;
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_text(workspace, call->text, call->place, COUNT_NOTHING, &estimate, error))
        return FALSE;
    add_version(workspace, &estimate);
    double microseconds = estimate_round(estimate_seconds(&estimate.event) * 1e6);
    if (workspace_array(workspace, ESTIMATED_US) == NULL)
        workspace_define_real(workspace, ESTIMATED_US, microseconds);
    emit_estimate(workspace->sink, &estimate.event);
    return TRUE;
}
