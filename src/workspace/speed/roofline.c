/* `roofline`: where the launches that have been estimated stand against a GPU's limits. */
#include "workspace/core/settings.h"
#include "workspace/speed/versions.h"

/* RooflinePoint of the latest versions that this model has estimated. */
static GArray *find_points(const Workspace *workspace, const GpuModel *model)
{
    const GPtrArray *versions = all_versions(workspace);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(RooflinePoint));
    for (guint i = versions->len; i-- > 0 && points->len < MOST_ROOFLINE_POINTS;) {
        const Version *version = versions->pdata[i];
        if (g_str_equal(version->model, model->name))
            g_array_prepend_val(points, version->point);
    }
    return points;
}

static gboolean add_launch(Workspace *workspace, const Invocation *call, GError **error)
{
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_text(workspace, call->text, call->place, COUNT_NOTHING, &estimate, error))
        return FALSE;
    add_version(workspace, &estimate);
    return TRUE;
}

COMMAND(roofline)
{
    Workspace *workspace = data;
    if (g_str_equal(call->text, "clear")) {
        forget_versions(workspace);
        return TRUE;
    }
    const GpuModel *model = settings_model(workspace, error);
    RooflineEvent event = {0};
    if (model == NULL || !label_model(model, &event.model, error))
        return FALSE;
    g_autoptr(GArray) earlier = find_points(workspace, model);
    if ((*call->text != '\0' || earlier->len == 0) && !add_launch(workspace, call, error))
        return FALSE;
    g_autoptr(GArray) points = find_points(workspace, model);
    event.points = (const RooflinePoint *)points->data;
    event.n_points = points->len;
    event.bytes_per_second = gpu_model_bandwidth(model);
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        event.flops_per_second[precision] = gpu_model_peak_flops(model, precision);
    emit_roofline(workspace->sink, &event);
    return TRUE;
}
